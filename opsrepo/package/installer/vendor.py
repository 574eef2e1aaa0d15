"""Installs and removes a custom package: one folder under vendors/."""

from __future__ import annotations

import os
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from . import atomic, trees
from .archive import Package
from .errors import Refusal
from .priority import CONFIG_NAME, read_priority, with_priority
from .record import write_record

API_LIBRARY = "libcust_opapi.so"
LIBRARY_LINKS = "vendor_lib"
"""In a toolkit's opp folder, and on LD_LIBRARY_PATH from the start, so that a vendor installed later is found."""
UMBRELLA_LIBRARY = "libvendors.so"
LIBRARY_SLOTS = tuple(f"libcust_opapi.{slot}.so" for slot in range(32))
"""Every vendor's library has one name. The umbrella takes that name, and loads whichever of these links exist."""

_SET_ENV = """\
# Source this file to put this vendor's operators ahead of all others.
opsrepo_vendor={folder}
if [ -n "${{BASH_SOURCE:-}}" ]; then
    opsrepo_vendor=$(CDPATH= cd -- "$(dirname -- "$BASH_SOURCE")/.." >/dev/null && pwd)
fi
export ASCEND_CUSTOM_OPP_PATH="$opsrepo_vendor${{ASCEND_CUSTOM_OPP_PATH:+:$ASCEND_CUSTOM_OPP_PATH}}"
export LD_LIBRARY_PATH="$opsrepo_vendor/op_api/lib${{LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}}"
unset opsrepo_vendor
"""


class Target(NamedTuple):
    folder: Path
    listed: bool
    """Whether it goes to the front of config.ini; otherwise set_env.bash makes it visible."""


def choose_target(name: str, install_path: Path | None, environ: Mapping[str, str]) -> Target:
    if install_path is not None:
        return Target(install_path / "vendors" / name, listed=False)
    entries = trees.custom_entries(environ)
    opp = trees.opp_dir(environ)
    in_toolkit = Target(opp / "vendors" / name, listed=True)
    namesakes = [entry for entry in entries if entry.name == name]
    for entry in namesakes:
        if not trees.is_vacant(entry):
            return Target(entry, listed=entry == in_toolkit.folder)
    if len(entries) == 1 and not namesakes and not _looks_like_vendor(entries[0]):
        return Target(entries[0] / "vendors" / name, listed=False)
    if trees.toolkit_of(opp):
        return in_toolkit
    if namesakes:
        return Target(namesakes[0], listed=False)
    raise no_toolkit(opp, environ)


def no_toolkit(opp: Path, environ: Mapping[str, str]) -> Refusal:
    if environ.get("ASCEND_OPP_PATH") or environ.get("ASCEND_HOME_PATH"):
        return trees.foreign_toolkit(opp.parent if opp.name == "opp" else opp)
    return Refusal(f"there is no toolkit to install into. {trees.USE_OUR_TOOLKIT}, or give --install-path=DIR.")


def _looks_like_vendor(folder: Path) -> bool:
    signs = ("version.info", "op_impl", "op_api", trees.MANIFEST_NAME)
    return folder.parent.name == "vendors" or any(os.path.exists(folder / sign) for sign in signs)


def install(package: Package, target: Target) -> None:
    folder, vendors = target.folder, target.folder.parent
    trees.refuse_unlistable(folder)
    trees.refuse_real_toolkit(vendors)
    with atomic.changing(vendors):
        trees.refuse_foreign_tree(folder)
        config = vendors / CONFIG_NAME
        order = list(dict.fromkeys([folder.name, *read_priority(config)])) if target.listed else []
        # Everything that needs room on the disk comes before the first visible change.
        package.unpack(atomic.scratch_for(folder))
        write_set_env(atomic.scratch_for(folder), folder)
        write_record(package, atomic.scratch_for(folder), folder)
        if target.listed:
            atomic.write_durably(atomic.scratch_for(config), with_priority(config, order))
            _link_libraries(vendors, order, arriving=folder.name)
        atomic.replace_folder(folder)
        if target.listed:
            os.replace(atomic.scratch_for(config), config)


def write_set_env(tree: Path, installed_at: Path) -> None:
    script = tree / "bin" / "set_env.bash"
    atomic.write_durably(script, os.fsencode(_SET_ENV.format(folder=shlex.quote(str(installed_at)))))


def uninstall(folder: Path) -> None:
    vendors = folder.parent
    _require_installed(folder)
    with atomic.changing(vendors):
        _require_installed(folder)
        config = vendors / CONFIG_NAME
        before = read_priority(config)
        order = [name for name in before if name != folder.name]
        if order != before:
            if content := with_priority(config, order):
                atomic.replace_file(config, content)
            else:
                config.unlink()
        atomic.discard_folder(folder)
        _link_libraries(vendors, order)


def _require_installed(folder: Path) -> None:
    trees.refuse_foreign_tree(folder)
    if trees.is_vacant(folder):
        raise Refusal(f"nothing is installed at {folder}.")


def refresh_library_links(opp: Path) -> None:
    """Follows a config.ini that was edited by hand."""
    with atomic.changing(opp / "vendors"):
        _link_libraries(opp / "vendors", read_priority(opp / "vendors" / CONFIG_NAME))


def _link_libraries(vendors: Path, order: list[str], arriving: str | None = None) -> None:
    if trees.toolkit_of(vendors.parent) is None:
        return
    links = vendors.parent / LIBRARY_LINKS
    names = [name for name in order if name == arriving or trees.is_our_package(vendors / name)]
    wanted = {
        slot: f"../vendors/{names[index]}/op_api/lib/{API_LIBRARY}"
        for index, slot in enumerate(LIBRARY_SLOTS[: len(names)])
    }
    with atomic.changing(links):
        # From the last slot to the first, so that no vendor is missing while the others move down.
        for slot in reversed(LIBRARY_SLOTS):
            if slot in wanted:
                atomic.replace_link(links / slot, wanted[slot])
            else:
                (links / slot).unlink(missing_ok=True)
        if wanted:
            atomic.replace_link(links / API_LIBRARY, UMBRELLA_LIBRARY)
        else:
            (links / API_LIBRARY).unlink(missing_ok=True)
