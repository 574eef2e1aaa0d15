"""Print shell exports for the emulated toolkit, building it if needed.

After `eval "$(opsrepo env)"`, a g++ line or a CMake project builds against $ASCEND_HOME_PATH as it would against
CANN, and a .run file installs there.
"""

import argparse
import os
import shlex
import sys

from opsrepo.cli.options import device_soc, is_soc_chosen

EXAMPLE = "env --soc ascend910b"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--soc", help="the SoC to emulate (default: OPSREPO_SOC, else the repository's)")
    parser.add_argument("--install-path", metavar="DIR", help="the toolkit in DIR/cann, not the one in OPSREPO_HOME")


def run(options: argparse.Namespace) -> int:
    from opsrepo.package.installer import built_in, trees
    from opsrepo.package.locations import toolkit_dir
    from opsrepo.toolchain.compiler import Compiler
    from opsrepo.toolchain.toolkits.assembly import ensure_toolkit, toolkit_environment

    soc = device_soc(options) if is_soc_chosen(options) else None
    toolkit = (
        built_in.choose_toolkit(trees.absolute(options.install_path), {}) if options.install_path else toolkit_dir()
    )
    ensure_toolkit(Compiler(), toolkit)
    variables = toolkit_environment(toolkit, soc, os.environ)
    exports = "".join(f"export {name}={shlex.quote(value)}\n" for name, value in variables.items())
    # As bytes, since the shell must get each path exactly, whatever the locale.
    sys.stdout.buffer.write(os.fsencode(exports))
    return 0
