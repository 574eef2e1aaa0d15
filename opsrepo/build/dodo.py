"""The build as plain doit tasks, for `doit list`, `info`, `clean` and `run`. A repository's dodo.py loads these."""

import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from doit import Globals
from doit.exceptions import InvalidDodoFile

from opsrepo.build.cleaning import empty, output_folders
from opsrepo.build.context import BuildContext
from opsrepo.build.engine.step import Step, StepTask
from opsrepo.build.operators.dsl import operator_build
from opsrepo.build.operators.graph import GraphBuild
from opsrepo.build.operators.operator import OperatorBuild
from opsrepo.build.packaging.packages import PackageBuild, PackageOptions, package_identity, written_packages
from opsrepo.build.runs.graph_examples import graph_example_steps, graph_operators
from opsrepo.build.runs.working_tree import eager_steps
from opsrepo.build.state import ContentChecker
from opsrepo.model.errors import OpsrepoError
from opsrepo.model.soc import soc_named
from opsrepo.pasted import refuse_pasted_flags
from opsrepo.project.operator import Operator
from opsrepo.project.repository import Repository
from opsrepo.supported import require_supported_platform
from opsrepo.toolchain.compiler import Compiler

KINDS = {
    "toolkit": "build the emulated toolkit into the cache",
    "define": "compile each operator's definition and have it describe itself",
    "tiling": "compile tiling sources",
    "inference": "compile shape and dtype inference sources",
    "graph": "read each operator's prototype, and compare it with its definition and inference",
    "aicpu": "compile AI CPU kernels",
    "kernel": "compile each operator's kernel, once for each dtype combination",
    "aclnn": "generate and compile the aclnn functions",
    "link": "link each operator's libraries",
    "example": "compile the examples",
    "package": "write the custom package of the default tree into build_out/",
}


def load(dodo_file: str, soc: str | None = None) -> dict[str, Any]:
    """The names that dodo.py must define: DOIT_CONFIG and a task creator for each kind of step."""
    try:
        require_supported_platform()
        refuse_pasted_flags(sys.argv[1:])
        repository = Repository.open(Path(dodo_file).parent)
        context = BuildContext(repository, soc_named(soc) if soc else repository.settings.soc, Compiler())
        steps = _all_steps(context)
    except OpsrepoError as error:
        raise InvalidDodoFile(str(error)) from None
    config = {
        "backend": "opsrepo",
        "dep_file": str(context.build_dir / "state"),
        "check_file_uptodate": ContentChecker,
        "par_type": "thread",
        "num_process": context.compiler.jobs,
    }
    kinds = dict.fromkeys([*KINDS, *(step.kind for step in steps)])
    return {
        "DOIT_CONFIG": config,
        **{f"task_{kind}": _creator(partial(_tasks, context, steps, kind)) for kind in kinds},
        "task_leftovers": lambda: {
            "doc": "for `doit clean`: all else in build/, and the packages in build_out/",
            "actions": None,
            "clean": [_Leftovers(repository).remove],
        },
    }


class _Leftovers:
    """Steps write more than their targets, and other commands and SoCs write there too."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository

    def __repr__(self) -> str:
        return "build/ and build_out/"

    def remove(self) -> None:
        try:
            for folder in output_folders(self._repository, ["build"]):
                empty(folder)
            for package in written_packages(self._repository.root):
                package.unlink()
        except (OpsrepoError, OSError) as error:
            print(f"opsrepo: warning: {error}", file=sys.stderr)


def _creator(tasks: Callable[[], Iterator[dict[str, Any]]]) -> Callable[[], Iterator[dict[str, Any]]]:
    """doit takes only plain functions."""
    return lambda: tasks()


def _all_steps(context: BuildContext) -> list[Step]:
    """Those of `run_example` for every operator and of `pkg --kind custom`, from the functions that plan these."""
    repository, soc, steps = context.repository, context.soc, []
    for operator in repository.operators():
        operators = context.related(operator)
        own, sources = operator_build(context, operator), operator.examples_to_run("eager", soc)
        steps += eager_steps([own, *_likely(context, operators[1:], False)], sources)[0]
        sources = operator.examples_to_run("graph", soc)
        graphs = map(GraphBuild, [own, *_likely(context, graph_operators(context, operators, sources)[1:])])
        steps += [*graph_example_steps([*graphs], sources)[0], own.kernel_step()]
    has_tree = repository.operators("main") or repository.operators("experimental")
    if has_tree and (builds := _likely(context, repository.select())):
        package = PackageBuild(context, package_identity(context, "custom"), builds, PackageOptions())
        steps += package.all_steps(lambda name: Globals.dep_manager.get_values(name))
    return list({step.name: step for step in (*context.toolkit_steps(), *steps)}.values())


def _likely(context: BuildContext, operators: Sequence[Operator], ai_cpu: bool = True) -> list[OperatorBuild]:
    """A command builds the definitions to learn which operators suit the SoC. `doit list` must compile nothing."""
    return [operator_build(context, each) for each in operators if each.may_suit(context.soc, ai_cpu)]


def _tasks(context: BuildContext, steps: list[Step], kind: str) -> Iterator[dict[str, Any]]:
    yield {"name": None, "doc": KINDS.get(kind)}
    for step in steps:
        if step.kind == kind:
            remembered = Globals.dep_manager.get_values(step.name)
            yield {"name": step.subject, **StepTask(step, remembered, context.build_dir).fields()}
