"""The command line of a .run file and of uninstall.sh. `opsrepo install` and `uninstall` come here too."""

from __future__ import annotations

import argparse
import io
import os
import shlex
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from . import built_in, compatibility, trees, vendor
from .archive import Package
from .errors import Refusal
from .record import operators_in


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--install-path", metavar="DIR", help="install under DIR, not into the emulated toolkit")
    parser.add_argument("--quiet", action="store_true", help="print only the result")
    parser.add_argument("--install-for-all", action="store_true", help="let every user read it, whatever the umask")
    parser.add_argument("--force", action="store_true", help="leave the SoC and version checks until it is loaded")
    parser.add_argument("--noexec", action="store_true", help="do not install; goes with --extract")
    modes = parser.add_mutually_exclusive_group()
    for mode, text in {
        "full": "install, replacing an earlier version (the default for a custom package)",
        "upgrade": "replace an earlier version, which must exist",
        "uninstall": "remove what this package installs",
        "list": "list the files",
        "check": "verify the checksum",
    }.items():
        modes.add_argument(f"--{mode}", dest="mode", action="store_const", const=mode, help=text)
    modes.add_argument("--extract", metavar="DIR", help="unpack into DIR, which must be new or empty")


def run_file_main(path: str, arguments: list[str]) -> int:
    name = os.path.basename(path)
    parser = argparse.ArgumentParser(
        prog=name,
        description="Installs operators for opsrepo's emulated device.",
        epilog=f"example: ./{name} --install-path=$HOME".replace("%", "%%"),
        allow_abbrev=False,
    )
    add_options(parser)
    options = parser.parse_args(arguments)
    return _exit_status(lambda: run(Path(path), options, os.environ))


def uninstall_main(folder: str, arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="uninstall.sh", description="Removes the package that this script is in.")
    parser.add_argument("--quiet", action="store_true", help="print only the result")
    quiet = parser.parse_args(arguments).quiet
    return _exit_status(lambda: uninstall(Path(folder), quiet=quiet))


def _exit_status(action: Callable[[], None]) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="surrogateescape")
    try:
        action()
        sys.stdout.flush()
    except Refusal as refusal:
        print(f"error: {refusal}", file=sys.stderr)
        return 2
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        print(f"error: {describe_failure(error)}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


def describe_failure(error: OSError) -> str:
    where = f"{error.filename}: " if error.filename else ""
    return f"{where}{error.strerror or error}. No package was left half installed; fix that and run this again."


def run(path: Path, options: argparse.Namespace, environ: Mapping[str, str], default_mode: str | None = None) -> None:
    """Does what `options` ask with the package at `path`. Raises Refusal or OSError."""
    if options.install_path == "" or options.extract == "":
        raise Refusal("--install-path and --extract need a folder.")
    if options.noexec and not options.extract:
        raise Refusal("--noexec only goes with --extract=DIR.")
    _refuse_idle_options(options)
    if not path.is_file():
        raise Refusal(f"{path}: no such file.")
    with path.open("rb") as file:
        package = Package(file, path)
        if options.extract:
            _extract(package, trees.absolute(options.extract))
        elif options.mode == "list":
            print("\n".join(sorted(_shown_path(package, name) for name in package.files)))
        elif options.mode == "check":
            print(f"{path}: checksum OK. {_summary(package)}; needs opsrepo {package.runtime}.")
        else:
            with _umask(0o022 if options.install_for_all else None):
                change = _change_vendor if package.kind == "custom" else _change_built_in
                change(package, options.mode or default_mode, options, environ)


def _refuse_idle_options(options: argparse.Namespace) -> None:
    action = "extract" if options.extract else options.mode
    idle = {"--force": options.force, "--install-for-all": options.install_for_all}
    if action in ("extract", "list", "check"):
        idle["--install-path"] = options.install_path
    elif action != "uninstall":
        return
    for flag, given in idle.items():
        if given:
            raise Refusal(f"--{action} installs nothing, so {flag} would have no effect. Leave one of them out.")


def uninstall(folder: Path, *, quiet: bool = False) -> None:
    """Removes the vendor, or the full package, whose version.info is in `folder`."""
    if trees.version_info(folder).get("kind") == "full":
        built_in.uninstall(folder.parent.parent.parent, folder.name)
    else:
        vendor.uninstall(folder)
    _report([f"Removed {folder}"], quiet)


def _change_vendor(package: Package, mode: str | None, options: argparse.Namespace, environ: Mapping[str, str]) -> None:
    target = vendor.choose_target(package.name, _install_path(options), environ)
    if mode == "uninstall":
        return uninstall(target.folder, quiet=options.quiet)
    if mode == "upgrade" and trees.is_vacant(target.folder):
        raise Refusal(f"nothing is installed at {target.folder}, so there is nothing to upgrade. Leave --upgrade out.")
    # The default toolkit is in sight only for what goes into it: another folder may be meant for another runtime.
    named = environ.get("ASCEND_OPP_PATH") or environ.get("ASCEND_HOME_PATH")
    toolkit = trees.toolkit_of(trees.opp_dir(environ)) if named or target.listed else None
    _check(package, toolkit, options, environ)
    with _warning_of_dropped(target.folder):
        vendor.install(package, target)
    script = shlex.quote(str(target.folder / "bin" / "set_env.bash"))
    advice = "It is first in vendors/config.ini." if target.listed else f"To use it: source {script}"
    _report([f"Installed {_summary(package)} at {target.folder}", advice], options.quiet)


def _change_built_in(
    package: Package, mode: str | None, options: argparse.Namespace, environ: Mapping[str, str]
) -> None:
    if mode is None:
        raise Refusal("a full package needs one of --full, --upgrade, --uninstall, --check, --list or --extract=DIR.")
    toolkit = built_in.choose_toolkit(_install_path(options), environ)
    if mode == "uninstall":
        return _report([f"Removed {built_in.uninstall(toolkit, package.name)}"], options.quiet)
    _check(package, toolkit, options, environ)
    with _warning_of_dropped(toolkit / trees.BUILT_IN_STORE / package.name):
        built_in.install(package, toolkit, upgrade=mode == "upgrade")
    lines = [f"Installed {_summary(package)} in {toolkit}"]
    if toolkit / "opp" != trees.opp_dir(environ):
        lines.append(f'To use it: eval "$(opsrepo env --install-path {shlex.quote(str(toolkit.parent))})"')
    _report(lines, options.quiet)


@contextmanager
def _warning_of_dropped(folder: Path) -> Iterator[None]:
    before = operators_in(folder)
    yield
    if dropped := sorted(before.keys() - operators_in(folder).keys()):
        print(
            f"warning: an install replaces all of {folder.name}, so it no longer has {', '.join(dropped)}. "
            'A program that calls one may now stop with "undefined symbol". To keep them, build one package with '
            "all the operators, or give each package its own --vendor_name.",
            file=sys.stderr,
        )


def _check(package: Package, toolkit: Path | None, options: argparse.Namespace, environ: Mapping[str, str]) -> None:
    if not options.force:
        compatibility.check_machine(package.path, package.arch)
        compatibility.check_runtime(package.path, package.runtime, toolkit)
        if environ.get(compatibility.SOC_VARIABLE) or not package.standalone:
            compatibility.check_soc(package.path, [package.soc, *package.soc_aliases], toolkit, environ)


def _extract(package: Package, folder: Path) -> None:
    if not trees.is_vacant(folder):
        raise Refusal(f"{folder} is not empty. Give --extract a new folder.")
    trees.refuse_real_toolkit(folder)
    package.unpack(folder, lambda name: _shown_path(package, name))
    if package.kind == "custom":
        vendor.write_set_env(folder / "vendors" / package.name, folder / "vendors" / package.name)
    print(f"Unpacked {package.name} into {folder}")


def _shown_path(package: Package, name: str) -> str:
    if package.kind == "custom":
        return f"vendors/{package.name}/{name}"
    return f"{trees.TOOLKIT_FOLDER}/{built_in.installed_path(package.name, name)}"


def _install_path(options: argparse.Namespace) -> Path | None:
    return trees.absolute(options.install_path) if options.install_path else None


def _summary(package: Package) -> str:
    return f"{package.name} {package.version} for {package.soc}"


def _report(lines: list[str], quiet: bool) -> None:
    print("\n".join([*([] if quiet else lines), "SUCCESS"]))


@contextmanager
def _umask(mask: int | None) -> Iterator[None]:
    previous = None if mask is None else os.umask(mask)
    try:
        yield
    finally:
        if previous is not None:
            os.umask(previous)
