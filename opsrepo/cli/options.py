"""The options of every command that selects operators."""

import argparse
import math
import os
from typing import TYPE_CHECKING

from opsrepo.model.soc import DEFAULT_SOC, SOCS, Soc, soc_named

if TYPE_CHECKING:
    from opsrepo.build.context import BuildContext
    from opsrepo.project.repository import Repository
    from opsrepo.toolchain.compiler import Compiler

MAX_JOBS = 1024


def add_selection_options(parser: argparse.ArgumentParser) -> None:
    socs = ", ".join(soc.name for soc in SOCS)
    parser.add_argument("--soc", help=f"one of {socs} (default: the repository's setting, else the first)")
    parser.add_argument("--experimental", action="store_true", help="prefer the experimental tree")
    parser.add_argument(
        "-j", "--jobs", type=_jobs, metavar="N", help="compilers or cases to run at once (default: one per CPU)"
    )


def add_ops_option(parser: argparse.ArgumentParser, default: str = "all") -> None:
    parser.add_argument("--ops", type=name_list, action="extend", default=[], metavar="A,B", help=f"default: {default}")


def add_compiler_options(parser: argparse.ArgumentParser) -> None:
    """For commands that compile, spelled as in CANN's build.sh."""
    group = parser.add_argument_group("compiler options")
    group.add_argument("-O", dest="optimisation", choices=list("0123"), help="for the operator's own sources")
    group.add_argument("--build-type", type=str.capitalize, choices=["Release", "Debug"], help="Debug is -O0 -g")
    group.add_argument(
        "--rule_launch",
        metavar="COMMAND",
        help="a launcher for each compilation, such as distcc (default: OPSREPO_LAUNCHER)",
    )
    group.add_argument(
        "--ccache", type=str.lower, choices=["on", "true", "off", "false", "disable"], help="default: off"
    )
    group.add_argument(
        "-v",
        "--verbose",
        action="store_true",
        help="print each command that the build runs, and the compiler's errors in full",
    )


def name_list(text: str) -> list[str]:
    """For `--ops a,b`."""
    names = [name.strip() for name in text.split(",") if name.strip()]
    if not names:
        raise argparse.ArgumentTypeError("needs at least one name")
    return names


def positive_number(text: str) -> float:
    if not 0 < number_or_nan(text) <= 1e6:
        raise argparse.ArgumentTypeError(f"'{text}' is not a number above 0, up to a million")
    return number_or_nan(text)


def number_or_nan(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan


def _jobs(text: str) -> int:
    if not (text.isascii() and text.isdigit() and 1 <= int(text[:9]) <= MAX_JOBS):
        raise argparse.ArgumentTypeError(f"'{text}' is not a number from 1 to {MAX_JOBS}")
    return int(text)


def open_repository(options: argparse.Namespace) -> "Repository":
    from opsrepo.project.repository import Repository

    return Repository.open(options.directory)


def chosen_soc(options: argparse.Namespace, repository: "Repository") -> Soc:
    return repository.settings.soc if options.soc is None else soc_named(options.soc)


def device_soc(options: argparse.Namespace) -> Soc:
    """For commands about installed packages, which follow the shell's choice where there is one."""
    from opsrepo.package import vendors
    from opsrepo.package.installer.compatibility import SOC_VARIABLE

    if options.soc is None and os.environ.get(SOC_VARIABLE):
        return vendors.device_soc(os.environ)
    return chosen_soc(options, open_repository(options))


def is_soc_chosen(options: argparse.Namespace) -> bool:
    """By the command, the shell or the repository. If not, the packages of standalone projects may choose."""
    from opsrepo.package.installer.compatibility import SOC_VARIABLE

    return bool(options.soc or os.environ.get(SOC_VARIABLE)) or device_soc(options) != DEFAULT_SOC


def build_context(options: argparse.Namespace) -> "BuildContext":
    from opsrepo.build.context import BuildContext

    repository = open_repository(options)
    return BuildContext(repository, chosen_soc(options, repository), build_compiler(options))


def build_compiler(options: argparse.Namespace) -> "Compiler":
    from opsrepo.toolchain.compiler import Compiler

    flags, verbose = _compiler_flags(options), vars(options).get("verbose", False)
    if wants_coverage(options):
        from opsrepo.toolchain.coverage import CoverageCompiler

        return CoverageCompiler(options.jobs, flags, verbose)
    return Compiler(options.jobs, flags, _launcher(options), verbose)


def wants_coverage(options: argparse.Namespace) -> bool:
    return bool(vars(options).get("cov") or vars(options).get("lcov"))


def _compiler_flags(options: argparse.Namespace) -> list[str]:
    level = vars(options).get("optimisation")
    debug = ["-O0", "-g"] if vars(options).get("build_type") == "Debug" else []
    return [*debug, *([f"-O{level}"] if level else [])]


def _launcher(options: argparse.Namespace) -> list[str] | None:
    """None leaves the choice to the environment."""
    from opsrepo.toolchain.launcher import launcher_from

    named, ccache = vars(options).get("rule_launch"), vars(options).get("ccache")
    if named is None and ccache is None:
        return None
    launcher = launcher_from(named or "", "--rule_launch")
    wanted = ccache in ("on", "true") and "ccache" not in map(os.path.basename, launcher)
    return [*launcher_from("ccache" * wanted, "--ccache"), *launcher]
