"""Builds what a run from the working tree needs, so that it cannot run stale code."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from opsrepo.build.context import BuildContext
from opsrepo.build.engine.runner import Progress, run_steps
from opsrepo.build.engine.step import Step
from opsrepo.build.operators.aclnn import AclnnBuild
from opsrepo.build.operators.borrowing import api_index
from opsrepo.build.operators.dsl import operator_build
from opsrepo.build.operators.graph import GraphBuild, graph_steps
from opsrepo.build.operators.operator import Kind, OperatorBuild
from opsrepo.build.runs.examples import Linkage, example_step, executable_of
from opsrepo.build.runs.lean_libraries import finish_library, first_steps
from opsrepo.build.runs.on_demand import OnDemand
from opsrepo.model.errors import OpsrepoError, first_cause
from opsrepo.project.operator import Operator
from opsrepo.toolchain.kernels.sdk import kernel_part
from opsrepo.toolchain.toolkits.acl import ACL


@dataclass(frozen=True)
class BuiltExamples:
    executables: dict[Path, Path]
    """By source."""
    packages: list[Path]
    """The build folders that stand in for installed packages."""
    op_types: list[str]
    """Those of the operator that the examples belong to."""
    kernels: OnDemand = field(default_factory=lambda: OnDemand([], []))
    """Unless all columns were built, the examples must run inside its `serving`."""


def define(context: BuildContext, operators: Sequence[Operator], progress: Progress | None) -> list[OperatorBuild]:
    """The first half of any build: only the definitions tell which operators suit the SoC."""
    builds = [operator_build(context, operator) for operator in operators]
    context.needs(kernel_part(context.soc), ACL)
    run_steps(context, [build.define_step() for build in builds], progress)
    return builds


def _apis(builds: Sequence[OperatorBuild], sources: Sequence[Path]) -> list[AclnnBuild]:
    """The examples are those of the first operator. The others are its dependencies."""
    return [AclnnBuild(builds[0], sources), *map(AclnnBuild, builds[1:])]


def _header_owners(builds: Sequence[OperatorBuild], sources: Sequence[Path]) -> list[AclnnBuild]:
    """The other operators whose aclnn headers the examples include."""
    context, own = builds[0].context, builds[0].operator
    index = api_index(context)
    known = {header.name for build in builds for header in build.operator.api_headers}
    known |= {f"aclnn_{b.operator.name}.h" for b in builds if any(d.aclnn == "aclnn" for d in b.operator.definitions)}
    names = {Path(name).name for source in sources for name in index.text(source).includes} - known
    owners = (index.header_owner(name, own.tree) for name in sorted(names) if name.startswith("aclnn_"))
    return [AclnnBuild(OperatorBuild(context, owner)) for owner in dict.fromkeys(owners) if owner]


def _host_kinds(apis: Sequence[AclnnBuild]) -> list[Kind]:
    return ["tiling", "inference"] if any(api.infers_shapes for api in apis) else ["tiling"]


def _launched_elsewhere(
    apis: Sequence[AclnnBuild], kinds: Sequence[Kind], progress: Progress | None
) -> list[OperatorBuild]:
    """The other operators that the code may launch, with their libraries of these kinds. Few runs launch them all, so
    one that does not build is left out, and fails only when it is launched."""
    context, built = apis[0].build.context, []
    present = [api.build.operator for api in apis]
    for operator in dict.fromkeys(each for api in apis for each in api.borrowed.kernels if each not in present):
        try:
            (build,) = define(context, [operator], progress)
            if build.definitions():
                if kinds:
                    run_steps(context, _host_steps([build], kinds), progress)
                built.append(build)
        except OpsrepoError as error:
            cause = first_cause(error)
            print(f"opsrepo: warning: {operator.name} is left out, as it does not build:\n{cause}", file=sys.stderr)
    return built


def _host_steps(builds: Sequence[OperatorBuild], kinds: Sequence[Kind]) -> list[Step]:
    libraries = (step for build in builds for kind in kinds for step in build.library_steps(kind))
    return [*(build.define_step() for build in builds), *libraries]


def eager_steps(builds: Sequence[OperatorBuild], sources: Sequence[Path]) -> tuple[list[Step], Linkage]:
    """All that the examples need, apart from kernels. They may be made before `define` has run."""
    return _example_steps(_apis(builds, sources), sources, with_hosts=True)


def _example_steps(apis: Sequence[AclnnBuild], sources: Sequence[Path], with_hosts: bool) -> tuple[list[Step], Linkage]:
    (own, *dependencies), builds = apis, [api.build for api in apis]
    shipping = _header_owners(builds, sources)
    waited_for = [step for api in shipping for step in api.header_steps()]
    folders = [api.include_dir for api in (*apis, *shipping)]
    linkage = Linkage("eager", folders, [own.library], after=[step.name for step in waited_for])
    steps = [*(step for api in apis for step in api.steps()), *waited_for]
    steps += [own.library_step(dependencies), *(example_step(own.build, source, linkage) for source in sources)]
    return [*steps, *_host_steps(builds, _host_kinds(apis) if with_hosts else ())], linkage


def build_eager_examples(
    context: BuildContext,
    operators: Sequence[Operator],
    sources: Sequence[Path],
    progress: Progress | None = None,
    all_columns: bool = True,
    catches_up: bool = False,
) -> BuiltExamples:
    """With `catches_up`, no kernel is compiled yet: the caller uses `OnDemand.catch_up`."""
    own, *dependencies = define(context, operators, progress)
    # Its only kernel is then on the AI CPU, and is launched by hand-written aclnn code.
    on_ai_cpu = own.operator.api_sources and own.operator.aicpu_sources and not own.operator.definitions
    graph = GraphBuild(own) if on_ai_cpu else None
    if not graph:
        own.require_configured()
    others = [build for build in dependencies if build.definitions()]
    apis = _apis([own, *others], sources)
    (steps, linkage), kinds = _example_steps(apis, sources, with_hosts=all_columns), _host_kinds(apis)
    others += _launched_elsewhere(apis, kinds if all_columns else (), progress)
    kernels, lean = OnDemand([own, *others], sources, progress), () if all_columns else kinds
    for kind in lean:
        steps += first_steps(own, kind)
        for build in others:
            kernels.defer(build, kind)
    ahead = [] if catches_up else kernels.steps(all_columns)
    run_steps(context, [*steps, *ahead, *graph_steps([graph] if graph else [])], progress)
    for kind in lean:
        finish_library(own, kind, progress)
    return BuiltExamples(
        {source: executable_of(own, source, linkage) for source in sources},
        [(graph or own).write_manifest(), *(build.write_manifest() for build in others)],
        list((graph or own).packaged()),
        kernels,
    )
