"""Compile operators into build/, without packaging or running them."""

import argparse

from opsrepo.cli.options import add_compiler_options, add_ops_option, add_selection_options, build_context
from opsrepo.cli.progress import build_progress
from opsrepo.cli.sharing_options import add_changed_option, changed_for_build

EXAMPLE = "build --opkernel --ops arange"

_PARTS = {"ophost": "tiling", "opgraph": "shape and dtype inference", "opapi": "aclnn functions", "opkernel": "kernels"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_ops_option(parser)
    for part, text in _PARTS.items():
        parser.add_argument(f"--{part}", action="store_true", help=f"the {text} (default: every part)")
    parser.add_argument("--no_force", action="store_true", help="leave out the kernels of DEPENDENCIES")
    add_changed_option(parser)
    add_selection_options(parser)
    add_compiler_options(parser)


def run(options: argparse.Namespace) -> int:
    from opsrepo.build.operators.libraries import build_libraries
    from opsrepo.build.selection import select_builds

    context = build_context(options)
    if options.changed is not None:
        options.ops = changed_for_build(options, context)
        if not options.ops:
            return 0
    progress = build_progress()
    selection = select_builds(context, options.ops, options.experimental, progress)
    parts = {part for part in _PARTS if getattr(options, part)} or set(_PARTS)
    without_kernels = selection.dependencies if options.no_force else frozenset()
    for path in build_libraries(context, selection.builds, parts, without_kernels, progress):
        print(path)
    return 0
