"""`pkg` in a standalone project, where CMakePresets.json gives what flags give in a repository."""

import argparse
import os
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path

from opsrepo.build.context import BuildContext
from opsrepo.build.failures import Failures, grouped
from opsrepo.build.packaging.kirin import platform_files
from opsrepo.build.packaging.packages import PackageBuild, PackageOptions
from opsrepo.build.packaging.standalone import write_autogen
from opsrepo.build.selection import select_builds
from opsrepo.cli.options import build_compiler, chosen_soc
from opsrepo.cli.progress import build_progress
from opsrepo.model.errors import UsageError
from opsrepo.model.soc import KIRIN_9020, Soc, find_soc
from opsrepo.package import ddk
from opsrepo.package.installer import trees
from opsrepo.package.layout import Identity
from opsrepo.package.locations import toolkit_dir
from opsrepo.project.settings import checked_name
from opsrepo.project.standalone import StandaloneProject
from opsrepo.project.standalone_options import ProjectOptions
from opsrepo.toolchain.toolkits.assembly import ensure_toolkit


def package_project(options: argparse.Namespace, project: StandaloneProject) -> int:
    if options.kind == "full":
        raise UsageError("a standalone project makes a custom package. `opsrepo convert` moves it into a repository.")
    if options.variables or options.preset:
        project = type(project)(ProjectOptions(project.root, dict(options.variables), options.preset))
    chosen = _package_options(options, project.options)
    if not options.build_type and project.options.values.get("CMAKE_BUILD_TYPE", "").lower() == "debug":
        options.build_type = "Debug"
    context = BuildContext(project, chosen_soc(options, project), build_compiler(options))
    vendor = project.settings.vendor if options.vendor_name is None else options.vendor_name
    identity = Identity.of_project(checked_name(vendor, "the vendor name"), context.soc)
    deploys = options.deploy and context.soc == KIRIN_9020 and not chosen.library
    platform = _platform_folder(context) if deploys else None
    for note in _notes(project.options, context.soc):
        print(f"opsrepo: note: {note}", file=sys.stderr)
    progress = build_progress()
    failures = Failures(context)
    selection = select_builds(context, options.ops, False, progress, failures=failures)
    package = PackageBuild(context, identity, selection.builds, chosen, failures)
    package.run(progress)
    builds = [each for each in selection.builds if each.operator not in failures.errors]
    if failures.errors:
        lines = grouped(failures.causes())
        print("opsrepo: warning: left out, as they cannot be built:", *lines, sep="\n", file=sys.stderr)
    write_autogen(project.root, builds, None if chosen.library else package.run_file)
    if selection.skipped:
        names = ", ".join(each.name for each in selection.skipped)
        print(f"opsrepo: warning: left out, because there is no definition for {context.soc}: {names}", file=sys.stderr)
    for output in package.outputs:
        print(output)
    if platform:
        ddk.deploy(package.run_file, platform_files(context, identity, builds), platform)
        print(f"Deployed to {platform}")
    elif not chosen.library:
        print(f"Install it with: {shlex.quote(str(package.run_file))}", file=sys.stderr)
    return 0


def _platform_folder(context: BuildContext) -> Path:
    toolkit = trees.toolkit_of(trees.opp_dir(os.environ))
    if toolkit is None and not os.environ.get(ddk.VARIABLE):
        toolkit = toolkit_dir()
        ensure_toolkit(context.compiler, toolkit)
    return ddk.platform_folder(context.soc, os.environ, toolkit or toolkit_dir())


def _package_options(options: argparse.Namespace, settings: ProjectOptions) -> PackageOptions:
    binaries, sources = (settings.flag(f"ENABLE_{kind}_PACKAGE", True) for kind in ("BINARY", "SOURCE"))
    library = settings.flag("ASCEND_PACK_SHARED_LIBRARY")
    if not binaries and (library or not sources):
        raise UsageError(
            f"{settings.place_of('ENABLE_BINARY_PACKAGE')}: set ENABLE_BINARY_PACKAGE to True. "
            + ("A library carries compiled kernels." if library else "Without it or sources, there is no kernel.")
        )
    return PackageOptions(
        static=options.static or options.kind == "static",
        jit=not library and (options.jit or not binaries),
        kernel_sources=sources,
        skip_unsupported=options.skip_unsupported,
        library=settings.install_prefix / "op_api" if library else None,
    )


def _notes(settings: ProjectOptions, soc: Soc) -> Iterator[str]:
    if settings.values.get("ASCEND_CANN_PACKAGE_PATH"):
        place = settings.place_of("ASCEND_CANN_PACKAGE_PATH")
        yield f"{place}: ASCEND_CANN_PACKAGE_PATH is ignored, since the emulated toolkit is used."
    if settings.flag("ENABLE_CROSS_COMPILE"):
        yield f"{settings.place_of('ENABLE_CROSS_COMPILE')}: ENABLE_CROSS_COMPILE is ignored; this builds for here."
    if others := [unit for unit in settings.compute_units if find_soc(unit) != soc]:
        yield f"a package serves one SoC: this one is for {soc}, not {', '.join(others)}. --soc selects another."
