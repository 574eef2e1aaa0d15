"""The repository-wide libraries that CANN's build makes for --ophost, --opgraph and --opapi."""

import os
from collections.abc import Collection, Sequence
from pathlib import Path

from opsrepo.build.context import BuildContext
from opsrepo.build.engine.runner import Progress, run_steps
from opsrepo.build.engine.step import Step
from opsrepo.build.operators.aclnn import AclnnBuild, objects_of
from opsrepo.build.operators.graph import GraphBuild
from opsrepo.build.operators.operator import OperatorBuild
from opsrepo.files import read_text, write_file
from opsrepo.toolchain.host_side.opdev import link_api_library
from opsrepo.toolchain.toolkits.acl import ACL
from opsrepo.toolchain.toolkits.assembly import link_index_library


def build_libraries(
    context: BuildContext,
    builds: Sequence[OperatorBuild],
    parts: Collection[str],
    without_kernels: Collection[str] = (),
    progress: Progress | None = None,
) -> list[Path]:
    """Returns the libraries, and the folders that hold kernels."""
    steps: list[Step] = []
    links: list[Step] = []
    kernels = [build for build in builds if "opkernel" in parts and build.operator.name not in without_kernels]
    if "ophost" in parts or "opgraph" in parts:
        steps += [step for build in builds for step in (*build.tiling_steps(), *build.inference_steps())]
    if "opgraph" in parts:
        steps += [step for build in builds for step in GraphBuild(build).steps()]
    if "ophost" in parts:
        links.append(_link_step(context, "ophost", [b.tiling_library for b in builds if not b.operator.is_dsl]))
    if "opgraph" in parts:
        links.append(_link_step(context, "opgraph", [b.inference_library for b in builds if b.inference_library]))
    if "opapi" in parts:
        apis = [AclnnBuild(build) for build in builds]
        steps += [step for api in apis for step in api.steps()]
        links.append(_link_step(context, "opapi", objects_of(apis)))
    for step in links:
        _forget_other_flags(context, step.outputs[0])
    run_steps(context, [*steps, *links, *(build.kernel_step() for build in kernels)], progress)
    return [*(step.outputs[0] for step in links), *(build.folder / "kernels" for build in kernels)]


def _forget_other_flags(context: BuildContext, library: Path) -> None:
    """Builds with any flags put their libraries in one place, as CANN's do."""
    made_in = library.with_name(f".{library.name}.made-in")
    if not made_in.is_file() or read_text(made_in) != context.build_dir.name:
        library.unlink(missing_ok=True)
        write_file(made_in, context.build_dir.name)


def _link_step(context: BuildContext, part: str, inputs: Sequence[Path]) -> Step:
    output = context.build_dir.with_name(context.soc.name) / f"lib{part}_{context.repository.settings.name}.so"

    def link() -> None:
        if part == "opapi":
            link_api_library(context.compiler, inputs, output)
        else:
            members = [f"$ORIGIN/{os.path.relpath(library, output.parent)}" for library in inputs]
            link_index_library(context.compiler, members, output)

    return Step("link", output.name, link, inputs, [output], context.needs(ACL), context.settings(ACL))
