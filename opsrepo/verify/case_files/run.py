"""Finds an operator's case files, and runs their cases."""

import functools
import shlex
import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from opsrepo.api.arrays import numpy_type
from opsrepo.api.built import BuiltOperator
from opsrepo.files import read_text
from opsrepo.model.errors import UsageError
from opsrepo.model.names import folded
from opsrepo.model.soc import Soc
from opsrepo.project.examples import is_for_another_chip
from opsrepo.project.operator import Operator
from opsrepo.project.repository import Repository
from opsrepo.runtime.status import CallError
from opsrepo.verify.case_files.binding import BoundCase, bind
from opsrepo.verify.case_files.error_report import ErrorReports
from opsrepo.verify.case_files.expectation import find_expectation
from opsrepo.verify.case_files.listed import ListedCase
from opsrepo.verify.case_files.msopst import read_msopst
from opsrepo.verify.case_files.ttk import read_ttk
from opsrepo.verify.cases.compare import Tolerances
from opsrepo.verify.cases.reference import Reference, find_reference, matching_formula
from opsrepo.verify.cases.result import CaseResult, Status
from opsrepo.verify.cases.trial import MEMORY_LIMIT, Judge
from opsrepo.verify.cases.user_code import ReferenceFault
from opsrepo.verify.reports.report import Report, kernel_place, key_coverage
from opsrepo.verify.search.spelling import column_text


@dataclass(frozen=True)
class FileOptions:
    reference: str | None = None
    seed: int = 0
    tolerances: Tolerances = field(default_factory=Tolerances)
    threshold: tuple[float, float] | None = None
    """Overrides that of every msopst case."""
    memory_limit: int = MEMORY_LIMIT
    draw: bool = False
    command: Sequence[str] = ()
    """What a replay starts with."""
    error_reports: ErrorReports | None = None


def case_files(operator: Operator, soc: Soc) -> list[Path]:
    """Those under tests/st. Another architecture's are used only when there are no others."""
    found = [path for path in sorted((operator.folder / "tests" / "st").rglob("*")) if _is_case_file(path)]
    return [path for path in found if not is_for_another_chip(path, soc)] or found


def _is_case_file(path: Path) -> bool:
    name = path.name.lower()
    if not path.is_file() or name.startswith((".", "~$")):
        return False
    if name.endswith(".json"):
        return (
            name != "st_report.json"
            and ("_case" in name or "output_desc" in read_text(path, 1 << 28)[:100_000].lower())
            and not name.startswith("atk_")
        )
    return name.startswith("ttk_kernel") and name.endswith(".csv")


def read_cases(path: Path, seed: int = 0) -> list[ListedCase]:
    if path.suffix.lower() in (".xls", ".xlsx", ".ods"):
        raise UsageError(f"{path}: is a workbook. Save it as CSV.")
    return read_msopst(path, seed) if path.suffix.lower() == ".json" else read_ttk(path)


def selected(cases: Sequence[ListedCase], names: Collection[str]) -> list[ListedCase]:
    return [case for case in cases if not names or case.name in names or case.family in names]


def operator_for(repository: Repository, case: ListedCase, path: Path, experimental: bool) -> str:
    """The folder of the operator that a case names; that which holds its file, if the name is its own or missing."""

    operators = repository.operators()
    holders = [each for each in operators if path.resolve().is_relative_to(each.folder)]
    holder = holders[0] if len(holders) == 1 else None
    named = [each for each in operators if folded(each.name) == folded(case.operator)]
    if holder and (holder in named or not named):
        return holder.relative_folder
    try:
        return repository.find(named[0].name if named else case.operator, experimental).relative_folder
    except UsageError as error:
        raise UsageError(f"{case.place}: {error}") from None


def run_cases(
    operator: BuiltOperator,
    path: Path,
    cases: Sequence[ListedCase],
    options: FileOptions,
    on_case: Callable[[int, int], None] = lambda done, total: None,
    own: Collection[int] | None = None,
) -> Report:
    """`own` are the positions of a shard's cases. It runs others only until one case has shown something."""
    started, runner = time.perf_counter(), CaseRunner(operator, path, options)
    # A malformed case is refused before any has run.
    bound = [runner.bound(case) for case in cases]
    own = range(len(cases)) if own is None else own
    order = sorted(range(len(cases)), key=lambda at: at not in own)
    cases, bound = [cases[at] for at in order], [bound[at] for at in order]
    operator.build_columns(each.case.call.column for each in bound[: len(own)] if isinstance(each, BoundCase))
    results: list[CaseResult] = []
    for index, (listed, each) in enumerate(zip(cases, bound, strict=True)):
        if index >= len(own) and any(result.is_evidence for result in results):
            break
        on_case(index, len(own))
        results.append(replace(runner.run(listed, each), borrowed=index >= len(own)))
    featured = None
    for status in (Status.FAILED, Status.REFERENCE_FAULT, *([Status.PASSED] if options.draw else [])):
        if (
            featured is None
            and (at := next((i for i, each in enumerate(results) if each.status == status), None)) is not None
        ):
            featured = runner.run(cases[at], bound[at], draw=True) if results[at].launched else results[at]
    unused = sorted({name for each in bound if isinstance(each, BoundCase) for name in each.unused})
    notes = [f"{operator.definition.type} has no attribute {', '.join(unused)}, so that was ignored"] * bool(unused)
    notes += [
        f"these cases were written for {path.parent.name}, so a refusal is no failure"
    ] * runner.is_for_another_chip
    # Only these were compiled, and an operator may have dozens.
    columns = sorted({result.call.column for result in results if result.call and result.launched})
    if columns and len(columns) < (count := operator.definition.column_count):
        notes.append(
            f"kernels ran for {len(columns)} of its {count} dtype combinations, and only their keys are counted"
        )
    shown = (
        path.resolve().relative_to(operator.source.root)
        if path.resolve().is_relative_to(operator.source.root)
        else path
    )
    return Report(
        operator=operator.source.name,
        soc=operator.soc.name,
        subject=str(shown),
        reference=", ".join(runner.used) or None,
        results=results,
        featured=featured,
        keys=key_coverage(operator, columns, results),
        notes=notes,
        kernel=kernel_place(operator, results),
        seconds=time.perf_counter() - started,
    )


class CaseRunner:
    def __init__(self, operator: BuiltOperator, path: Path, options: FileOptions) -> None:
        self._operator, self._path, self._options = operator, path, options
        self._reference = functools.cache(self._load_reference)
        self.is_for_another_chip = is_for_another_chip(path, operator.soc)
        self.used: dict[str, None] = {}

    def bound(self, listed: ListedCase) -> BoundCase | CaseResult:
        soc, options = self._operator.soc, self._options
        dtypes = [tensor.dtype for members in (*listed.inputs, *listed.outputs) for tensor in members]
        unheld = next((f"NumPy cannot hold {dtype}" for dtype in dtypes if numpy_type(dtype) is None), "")
        other_socs = f"it is not for {soc}" if soc not in listed.socs else ""
        if reason := listed.skipped or other_socs or unheld:
            return CaseResult(listed.name, Status.SKIPPED, reason)
        if listed.is_msopst and options.threshold:
            listed = replace(listed, threshold=options.threshold)
        try:
            return bind(listed, self._operator.definition, options.seed, options.memory_limit)
        except CallError as error:
            head, *accepted = str(error).splitlines()
            return CaseResult(listed.name, Status.REFUSED, head.removesuffix(" It takes:"), ("it takes:", *accepted))
        except UsageError as error:
            if listed.expects_failure or self.is_for_another_chip:
                return CaseResult(listed.name, Status.REFUSED, str(error))
            raise UsageError(f"{listed.place}: {error}") from None

    def run(self, listed: ListedCase, bound: BoundCase | CaseResult, draw: bool = False) -> CaseResult:
        options = self._options
        if isinstance(bound, CaseResult):
            result = bound
        else:
            reference = self._reference("" if options.reference else listed.expectation)
            judge = Judge(self._operator, reference, options.tolerances, options.memory_limit)
            # A case is drawn in a second run.
            if options.error_reports and not (draw or listed.expects_failure):
                judge = replace(judge, on_wrong=functools.partial(options.error_reports.write, listed.name))
            result = judge.judge(bound.case, bound.tolerances, draw)
            result = replace(result, group=column_text(self._operator.definition, bound.case.call.column))
        result = self._against_expectation(listed, result)
        if result.status in (Status.FAILED, Status.REFERENCE_FAULT):
            words = [*options.command, str(self._path.resolve()), "--ops", self._operator.source.relative_folder]
            words += [f"--threshold={list(options.threshold)}"] if options.threshold else []
            result = replace(result, replay=shlex.join([*words, f"--case={listed.name}", "--seed", str(options.seed)]))
        return replace(result, reason=listed.place)

    def _against_expectation(self, listed: ListedCase, result: CaseResult) -> CaseResult:
        """A file's case is a claim that the operator takes it, so here a refusal fails, unless it is expected."""
        if listed.expects_failure and result.status in (Status.REFUSED, Status.FAILED):
            return replace(result, status=Status.REFUSED, message=f"as expected: {result.message}", launched=False)
        if listed.expects_failure and result.status in (Status.PASSED, Status.NOT_COMPARED):
            return replace(result, status=Status.FAILED, message="it was expected to fail, but did not")
        if result.status == Status.REFUSED and not self.is_for_another_chip:
            return replace(result, status=Status.FAILED, message=f"the operator refused it: {result.message}")
        return result

    def _load_reference(self, expectation: str) -> Reference | None:
        try:
            found = find_expectation(expectation, self._path) if expectation else None
        except UsageError as error:
            raise ReferenceFault(f"{self._path}: calc_expect_func_file: {error}") from None
        reference = found or find_reference(self._operator, self._options.reference) or self._namesake()
        self.used.update({reference.name: None} if reference else {})
        return reference

    def _namesake(self) -> Reference | None:
        """The real tools have references of their own: ttk for common operators, and msopst for those in the DSL."""
        is_due = self._operator.source.is_dsl or self._path.suffix.lower() != ".json"
        return matching_formula(self._operator.definition) if is_due and not self._options.reference else None
