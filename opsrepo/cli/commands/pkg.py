"""Build operators into a package in build_out/.

Any of --ops, --vendor_name and --experimental makes it a custom package, which installs as a vendor. With none of
them it is a full package, the built-in layer. Packages are for the emulated device, not for a real NPU.
"""

import argparse
import os
import shlex
import sys
from typing import TYPE_CHECKING

from opsrepo.cli.options import (
    add_compiler_options,
    add_ops_option,
    add_selection_options,
    build_compiler,
    build_context,
    open_repository,
)
from opsrepo.cli.progress import build_progress
from opsrepo.cli.sharing_options import add_changed_option, changed_for_build
from opsrepo.device.options import CHECKS_VARIABLE
from opsrepo.model.errors import UsageError

if TYPE_CHECKING:
    from opsrepo.build.context import BuildContext
    from opsrepo.build.engine.receipt import Receipt
    from opsrepo.package.layout import Identity

EXAMPLE = "pkg --soc ascend910b --ops arange"

_NAMES_SHOWN = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_ops_option(parser)
    parser.add_argument("--vendor_name", metavar="V", help="default: the repository's setting, else custom")
    parser.add_argument("--kind", choices=["custom", "full", "static"], help="overrides the rule above")
    parser.add_argument("--static", action="store_true", help="also write a static library with its headers")
    parser.add_argument("--jit", action="store_true", help="ship kernel sources, and compile each on first launch")
    parser.add_argument(
        "--skip-unsupported",
        action="store_true",
        help="leave out the operators that cannot be built, and name each cause",
    )
    parser.add_argument("--no_force", action="store_true", help="leave out the kernels of DEPENDENCIES")
    parser.add_argument("--noaicpu", action="store_true", help="leave out AI CPU kernels")
    parser.add_argument("--pkg-type", choices=["run"], help="rpm and deb are not made")
    add_changed_option(parser)
    group = parser.add_argument_group("in a standalone project")
    group.add_argument("--preset", metavar="NAME", help="one of CMakePresets.json (default: default)")
    group.add_argument(
        "-D", dest="variables", type=_variable, action="append", default=[], metavar="NAME=VALUE", help="overrides it"
    )
    group.add_argument("--deploy", action="store_true", help="for Kirin: also deploy into $DDK_INSTALL_PATH")
    add_selection_options(parser)
    add_compiler_options(parser)


def _variable(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"write '{text}' as NAME=VALUE")
    return name.partition(":")[0], value


def run(options: argparse.Namespace) -> int:
    from opsrepo.build.engine.receipt import Receipt

    compiler = build_compiler(options)
    choices = {name: value for name, value in vars(options).items() if name not in ("directory", "jobs", "verbose")}
    receipt = Receipt(open_repository(options).root, "pkg", [choices, compiler.identity, os.getenv(CHECKS_VARIABLE)])
    if options.changed is None and (answer := receipt.answer()):
        _report(*answer)
        return 0
    return _build(options, receipt)


def _build(options: argparse.Namespace, receipt: "Receipt") -> int:
    from opsrepo.build.failures import Failures, grouped
    from opsrepo.build.packaging.packages import PackageBuild, PackageOptions
    from opsrepo.build.selection import select_builds
    from opsrepo.project.standalone import StandaloneProject

    context = build_context(options)
    if options.changed is not None:
        options.ops = changed_for_build(options, context)
        if not options.ops:
            return 0
    if isinstance(context.repository, StandaloneProject):
        from opsrepo.cli.project_package import package_project

        return package_project(options, context.repository)
    if options.preset or options.variables or options.deploy:
        raise UsageError(f"--preset, -D and --deploy are for standalone projects, and {context.root} is not one.")
    identity = _identity(context, options)
    progress = build_progress()
    failures = Failures(context)
    selection = select_builds(context, options.ops, options.experimental, progress, not options.noaicpu, failures)
    chosen = PackageOptions(
        static=options.static or options.kind == "static",
        jit=options.jit,
        skip_unsupported=options.skip_unsupported,
        aicpu=not options.noaicpu,
        without_kernels=selection.dependencies if options.no_force else frozenset(),
    )
    package = PackageBuild(context, identity, selection.builds, chosen, failures)
    package.run(progress)
    outputs = [*map(str, package.outputs)]
    answer = outputs, [each.name for each in selection.skipped], context.soc.name, [*grouped(failures.causes())]
    # A step that failed has not told what it read, so nothing could show that it would now pass.
    if not failures.errors:
        receipt.keep(answer, outputs, context.files_read, context.files_made, context.folders_searched)
    _report(*answer)
    return 0


def _report(outputs: list[str], skipped: list[str], soc: str, failed: list[str]) -> None:
    if skipped:
        more = f" and {len(skipped) - _NAMES_SHOWN} more" if len(skipped) > _NAMES_SHOWN else ""
        names = ", ".join(skipped[:_NAMES_SHOWN]) + more
        print(f"opsrepo: warning: left out, because there is no definition for {soc}: {names}", file=sys.stderr)
    if failed:
        print("opsrepo: warning: left out, as they cannot be built:", *failed, sep="\n", file=sys.stderr)
    print("\n".join(outputs))
    print(f"Install it with: opsrepo install {shlex.quote(outputs[0])}", file=sys.stderr)


def _identity(context: "BuildContext", options: argparse.Namespace) -> "Identity":
    from opsrepo.build.packaging.packages import package_identity
    from opsrepo.project.settings import checked_name

    named = options.vendor_name is not None
    if options.kind == "full" and named:
        raise UsageError("a full package is the built-in layer and has no vendor. Leave out --vendor_name or --kind.")
    vendor = checked_name(options.vendor_name, "the vendor name") if named else None
    by_rule = named or options.experimental or bool(options.ops)
    custom = options.kind == "custom" or (options.kind != "full" and by_rule)
    return package_identity(context, "custom" if custom else "full", vendor)
