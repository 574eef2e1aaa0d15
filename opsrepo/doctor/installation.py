"""opsrepo's folders, the emulated toolkit, installed packages, and the shell's variables."""

import os
import shlex
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from opsrepo.device.options import CHECKS_VARIABLE, KINDS, DeviceOptions
from opsrepo.doctor.diagnosis import Diagnosis
from opsrepo.model.errors import OpsrepoError
from opsrepo.model.version import VERSION
from opsrepo.package import vendors
from opsrepo.package.installer import trees
from opsrepo.package.installer.record import read_record
from opsrepo.package.integrity import InstalledFiles, lost_files
from opsrepo.package.locations import cache_dir, home_dir, toolkit_dir
from opsrepo.package.manifest import Manifest
from opsrepo.project.build_script import cann_script
from opsrepo.project.repository import Repository

MIN_FREE_BYTES = 500 * 1024**2

_NEVER_EDITED = (".so", ".o", ".json")
_USE_OURS = 'eval "$(opsrepo env)"'


def examine_folders() -> Iterator[Diagnosis]:
    for subject, folder in (("home", home_dir()), ("cache", cache_dir())):
        if fault := _fault_of(folder) or _unlistable(folder):
            fix = f"set OPSREPO_{subject.upper()} to a folder of your own"
            yield Diagnosis("problem", subject, f"{folder}: {fault}", fix)
        else:
            yield Diagnosis("ok", subject, str(folder))


def _fault_of(folder: Path) -> str | None:
    existing = next(each for each in (folder, *folder.parents) if os.path.lexists(each))
    if not os.path.isdir(existing):
        return f"{existing} is not a folder"
    if not os.access(existing, os.W_OK | os.X_OK):
        return f"you cannot write to {existing}"
    if os.statvfs(existing).f_flag & os.ST_NOEXEC:
        return "it is mounted noexec, so libraries there cannot load"
    free = shutil.disk_usage(existing).free
    return f"only {free >> 20} MiB are free" if free < MIN_FREE_BYTES else None


def _unlistable(folder: Path) -> str | None:
    return "no search path can name a folder with ':' or ';' in it" if {*str(folder)} & {*":;\n"} else None


def examine_toolkit() -> Iterator[Diagnosis]:
    toolkit = trees.toolkit_of(trees.opp_dir(os.environ)) or toolkit_dir()
    facts = trees.toolkit_facts(toolkit)
    again = "opsrepo env" + ("" if toolkit == toolkit_dir() else f" --install-path {shlex.quote(str(toolkit.parent))}")
    lost = lost_files(toolkit, facts.get("files") or ())
    if not trees.is_our_toolkit(toolkit) and not trees.is_vacant(toolkit):
        yield Diagnosis("problem", "toolkit", f"{toolkit} is not opsrepo's", "set OPSREPO_HOME to a new folder")
    elif "files" not in facts:
        yield Diagnosis("note", "toolkit", "not assembled; it is only for programs that you build yourself", _USE_OURS)
    elif lost:
        yield Diagnosis("problem", "toolkit", f"{toolkit} has lost {lost[0]}, or it is damaged", again)
    elif not os.path.exists(python := str(facts.get("python"))):
        yield Diagnosis("problem", "toolkit", f"{toolkit} starts {python}, which is gone", again)
    elif facts.get("version") != VERSION or python != sys.executable:
        yield Diagnosis("note", "toolkit", f"{toolkit} runs opsrepo {facts.get('version')} in {python}", again)
    else:
        yield Diagnosis("ok", "toolkit", str(toolkit))


def examine_packages() -> Iterator[Diagnosis]:
    soc = vendors.served_soc(os.environ)
    candidates = vendors.all_candidates(os.environ)
    for candidate in candidates:
        if candidate.ignored:
            fix = f"`opsrepo which OP` shows the search order; remove it from {candidate.rule}"
            unlisted = "install it again, or add it to that line"
            text = f"{candidate.folder} is ignored: {candidate.ignored}"
            yield Diagnosis("note", "package", text, unlisted if candidate.rule == "no rule" else fix)
            continue
        remove = f"opsrepo uninstall {shlex.quote(candidate.folder.name)}"
        try:
            manifest = vendors.load(candidate, soc)
            with vendors.refusals_as_errors():
                read_record(candidate.folder)
        except OpsrepoError as error:
            yield Diagnosis("problem", "package", str(error), f"or remove it: {remove}")
        else:
            yield from _examine_files(candidate.folder, manifest, remove)
    if not candidates:
        yield Diagnosis("ok", "package", "none is installed")


def _examine_files(folder: Path, manifest: Manifest, remove: str) -> Iterator[Diagnosis]:
    files = InstalledFiles(folder)
    faults = dict(files.faults(manifest))
    edited = [path for path in faults if path.suffix not in _NEVER_EDITED and os.path.exists(path)]
    if broken := [path for path in faults if path not in edited]:
        more = f" (and {len(broken) - 1} more)" if broken[1:] else ""
        fix = f"install the package again, or: {remove}"
        yield Diagnosis("problem", "package", f"{broken[0]} {faults[broken[0]]}{more}", fix)
        return
    count = len(manifest.operators)
    depth = "" if files.recorded else "; it has no checksums, so only missing and shortened files would show"
    yield Diagnosis("ok", "package", f"{folder}: {count} operator{'s'[: count != 1]}{depth}")
    for path in edited:
        yield Diagnosis("note", "package", f"{path} has changed since it was installed", "installing again undoes that")


def examine_environment() -> Iterator[Diagnosis]:
    found = list(_shadows())
    yield from found or [Diagnosis("ok", "environment", "no other CANN comes before the emulated toolkit")]
    if len(DeviceOptions.from_environment().checks) < len(KINDS):
        yield Diagnosis("note", "environment", f"{CHECKS_VARIABLE} turns checks off", f"unset {CHECKS_VARIABLE}")


def _shadows() -> Iterator[Diagnosis]:
    """Where a program that the user builds, or an install, would meet a real CANN first."""
    named = "ASCEND_OPP_PATH" if os.environ.get("ASCEND_OPP_PATH") else "ASCEND_HOME_PATH"
    for name, folder in {
        "ASCEND_HOME_PATH": trees.absolute(os.environ.get("ASCEND_HOME_PATH", "")) / "opp",
        named: trees.opp_dir(os.environ),
    }.items():
        if os.environ.get(name) and trees.toolkit_of(folder) is None:
            text = f"{name} names {os.environ[name]}, which is not opsrepo's toolkit and may be a real CANN"
            yield Diagnosis("problem", "environment", text, f"{_USE_OURS} in this shell; that CANN is left as it is")
    library, header = "libascendcl.so", "acl/acl.h"
    for name, file in (("LD_LIBRARY_PATH", library), ("CPATH", header), ("CPLUS_INCLUDE_PATH", header)):
        holders = [Path(entry) for entry in os.environ.get(name, "").split(":") if os.path.exists(f"{entry}/{file}")]
        if holders and not any(map(trees.is_our_toolkit, holders[0].resolve().parents)):
            fix = _USE_OURS if file == library else f"remove {holders[0]} from {name}"
            yield Diagnosis("problem", "environment", f"{name} finds another toolkit's {holders[0] / file} first", fix)


def examine_repository(directory: str) -> Iterator[Diagnosis]:
    repository = Repository.open(directory)
    operators = repository.operators()
    if script := cann_script(repository.root):
        yield Diagnosis("note", "repository", script.text, script.instead)
    if not operators:
        fix = "`opsrepo init DIR` makes a repository, and `opsrepo genop experimental/math/NAME` an operator"
        yield Diagnosis("note", "repository", f"{repository.root} holds no operators", fix)
        return
    plural = "s"[: len(operators) != 1]
    yield Diagnosis(
        "ok", "repository", f"{repository.root}: {len(operators)} operator{plural}, {repository.settings.soc}"
    )
    if fault := _fault_of(repository.root / "build"):
        yield Diagnosis("problem", "repository", f"{repository.root / 'build'}: {fault}", "work in a copy elsewhere")
    for operator in operators:
        if operator.problem:
            yield Diagnosis("problem", "repository", operator.problem)
