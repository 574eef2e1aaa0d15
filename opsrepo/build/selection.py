"""Which operators a command builds: those that were asked for, with their dependencies, if they suit the SoC."""

from collections.abc import Sequence
from dataclasses import dataclass

from opsrepo.build.context import BuildContext
from opsrepo.build.engine.runner import Progress
from opsrepo.build.failures import Failures
from opsrepo.build.operators.dsl import operator_build
from opsrepo.build.operators.graph import GraphBuild
from opsrepo.build.operators.operator import OperatorBuild
from opsrepo.model.errors import UsageError
from opsrepo.project.operator import Operator
from opsrepo.toolchain.kernels.sdk import kernel_part
from opsrepo.toolchain.toolkits.acl import ACL


@dataclass(frozen=True)
class Selection:
    builds: list[OperatorBuild]
    """Those that are configured for the SoC."""
    skipped: list[Operator]
    """Those that are not."""
    dependencies: frozenset[str]
    """The names of those that were not asked for."""


def select_builds(
    context: BuildContext,
    names: Sequence[str],
    experimental: bool,
    progress: Progress | None = None,
    ai_cpu: bool = True,
    failures: Failures | None = None,
) -> Selection:
    """An operator that is named must suit the SoC. Of a whole tree, those that do not are left out.

    With `failures`, one whose CMake files or definition are at fault goes there, and does not stop the others.
    """
    repository, failed = context.repository, failures or Failures(context)
    asked = repository.chosen(names, experimental)
    is_required = bool(names) or len(asked) == 1
    candidates = [each for each in asked if is_required or each.may_suit(context.soc, ai_cpu)]
    usable = [each for each in candidates if _is_readable(context, each, failed)]
    builds = [operator_build(context, each) for each in repository.with_dependencies(usable, experimental)]
    context.needs(kernel_part(context.soc), ACL)
    failed.run({build.operator: [build.define_step()] for build in builds}, progress)
    if failed.errors and not failures:
        raise failed.error(len({*candidates, *(build.operator for build in builds)}), "")
    builds = [build for build in builds if build.operator not in failed.errors]
    suited = [build for build in builds if GraphBuild(build, ai_cpu).has_kernels]
    for build in builds:
        if is_required and build not in suited and build.operator in asked:
            build.require_configured()
    if not suited and not failed.errors:
        raise UsageError(f"none of the {len(asked)} operators is configured for {context.soc}. Pass another --soc.")
    every = dict.fromkeys((*asked, *(build.operator for build in builds)))
    taken = {*(build.operator for build in suited), *failed.errors}
    return Selection(
        suited, [each for each in every if each not in taken], frozenset(each.name for each in every.keys() - asked)
    )


def _is_readable(context: BuildContext, operator: Operator, failures: Failures) -> bool:
    try:
        for each in context.related(operator):
            operator_build(context, each).define_step()
    except UsageError as error:
        failures.errors[operator] = error
    return operator not in failures.errors
