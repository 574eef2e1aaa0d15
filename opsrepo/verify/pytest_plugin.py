"""Fixtures for an operator's own tests. pytest loads this everywhere, so it imports nothing until one is used."""

import inspect
import os
import shlex
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from opsrepo.api import Operator, Workbench
    from opsrepo.verify.reports.report import Report


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("opsrepo")
    group.addoption(
        "--opsrepo-root", metavar="DIR", help="the operator repository (default: the one that holds the test)"
    )
    group.addoption("--opsrepo-soc", metavar="SOC", help="the chip to emulate (default: the repository's setting)")


@pytest.fixture(scope="session")
def _opsrepo_workbenches() -> Iterator[dict[Path, "Workbench"]]:
    opened: dict[Path, Workbench] = {}
    yield opened
    for bench in opened.values():
        bench.close()


@pytest.fixture(scope="module")
def opsrepo_repo(request: pytest.FixtureRequest, _opsrepo_workbenches: dict[Path, "Workbench"]) -> "Workbench":
    """The repository that holds the test file. All its tests share one device process."""
    from opsrepo import api

    option = request.config.getoption
    bench = api.open(option("--opsrepo-root") or request.path.parent, option("--opsrepo-soc"))
    return _opsrepo_workbenches.setdefault(bench.root, bench)


@pytest.fixture(scope="module")
def opsrepo_op(request: pytest.FixtureRequest, opsrepo_repo: "Workbench") -> "Operator":
    """The operator whose folder holds the test file, as a function."""
    from opsrepo.project.repository import Repository

    for operator in Repository.open(opsrepo_repo.root).operators():
        if request.path.resolve().is_relative_to(operator.folder):
            return opsrepo_repo.op(operator.relative_folder)
    pytest.fail(f"{request.path} is not in an operator's folder. Use opsrepo_repo.op(NAME).", pytrace=False)


@pytest.fixture(scope="module")
def opsrepo_check(request: pytest.FixtureRequest) -> Callable[..., "Report"]:
    """opsrepo_check(operator, reference=None, **options) runs `check`, and fails the test unless values agree."""
    from opsrepo.api.arrays import Spec, dtype_of
    from opsrepo.verify.cases.reference import LibraryReference, Reference, find_reference
    from opsrepo.verify.reports.report import Verdict
    from opsrepo.verify.reports.text import report_text
    from opsrepo.verify.search.check import check_operator
    from opsrepo.verify.search.options import CheckOptions
    from opsrepo.verify.search.request import request_from_table
    from opsrepo.verify.search.spelling import parse_shape, select_columns

    def check(
        operator: "Operator | str", reference: Any = None, dtype: Any = None, shape: Any = None, **options: Any
    ) -> "Report":
        built = (request.getfixturevalue("opsrepo_repo").op(operator) if isinstance(operator, str) else operator).built
        command = ["opsrepo", "-C", str(built.source.root), "check", built.source.relative_folder, f"--soc={built.soc}"]
        found: Reference | None
        if callable(reference):
            name = getattr(reference, "__name__", "function")
            found = (Reference if inspect.isfunction(reference) else LibraryReference)(name, reference)
            spelled = _spelling(reference)
        else:
            found, spelled = find_reference(built, reference), reference
        command += ["--reference", spelled] if spelled else []
        columns = select_columns(
            built.definition, dtype if dtype is None or isinstance(dtype, str) else dtype_of(dtype).name
        )
        if shape is not None:
            shape = parse_shape(shape) if isinstance(shape, str) else Spec(shape).shape
        stated = {name: options.pop(name) for name in ("attributes", "ranges", "elements") if name in options}
        asked = replace(request_from_table(built, found, options.pop("shapes", {}), shape), **stated)
        report = check_operator(built, CheckOptions(found, columns, asked, command=command, **options))
        if report.featured and callable(reference) and not spelled:
            file, _, test = os.environ.get("PYTEST_CURRENT_TEST", "").rpartition(" (")[0].partition("::")
            replay = shlex.join(["pytest", f"{request.config.rootpath / file}::{test}"])
            report = replace(report, featured=replace(report.featured, replay=replay))
        if report.verdict != (Verdict.NOT_COMPARED if reference == "none" else Verdict.PASSED):
            pytest.fail(report_text(report), pytrace=False)
        return report

    return check


def _spelling(function: Any) -> str | None:
    """For --reference. None for a function that only the test can reach, such as a lambda."""
    name = getattr(function, "__name__", "")
    if inspect.isfunction(function):
        return f"{function.__code__.co_filename}:{name}" if function == function.__globals__.get(name) else None
    module = getattr(function, "__module__", None) or "numpy"
    return f"{module}:{name}" if getattr(sys.modules.get(module), name, None) is function else None
