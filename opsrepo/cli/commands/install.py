"""Install a package, as its .run file does.

A custom package goes to the front of the emulated toolkit's vendors, or upgrades the vendor whose set_env.bash was
sourced. A full package becomes the built-in layer.
"""

import argparse
import os
from pathlib import Path

from opsrepo.cli.installing import installer_errors
from opsrepo.cli.options import device_soc, is_soc_chosen

EXAMPLE = "install build_out/cann-ops-math-custom_linux-x86_64.run"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    from opsrepo.package.installer.command import add_options

    parser.add_argument("file", metavar="FILE", help="a .run file made by `pkg`")
    parser.add_argument("--soc", help="the SoC that it must suit (default: OPSREPO_SOC, else the repository's)")
    add_options(parser)


def run(options: argparse.Namespace) -> int:
    from opsrepo.model.errors import UsageError
    from opsrepo.package.installer import command, compatibility, trees
    from opsrepo.package.locations import toolkit_dir
    from opsrepo.toolchain.toolkits.assembly import register_runtime

    file = Path(options.file)
    if not file.exists() and (options.directory / file).exists():
        file = options.directory / file
    if file.name.endswith(".tar.gz"):
        raise UsageError(f"{file}: a static package is not installed. Unpack it with tar, and link its lib64/*.a.")
    environ = dict(os.environ)
    into_toolkit = options.install_path is None and options.mode in (None, "full", "upgrade") and not options.extract
    if options.soc or environ.get(compatibility.SOC_VARIABLE) or (into_toolkit and is_soc_chosen(options)):
        environ[compatibility.SOC_VARIABLE] = device_soc(options).name
    with installer_errors():
        if into_toolkit and trees.opp_dir(environ) == toolkit_dir() / "opp":
            register_runtime(toolkit_dir())
        command.run(file, options, environ, default_mode="full")
    return 0
