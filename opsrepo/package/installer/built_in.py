"""Installs and removes a full package, the built-in layer of a toolkit.

Its files are spread over the toolkit, yet must change in one step. So they all live in one folder,
share/info/<name>, and the toolkit's own paths are links into that folder's files/.
"""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from pathlib import Path

from . import atomic, trees
from .archive import Package
from .errors import Refusal
from .record import write_record
from .vendor import no_toolkit

LINKED = "files/"


def choose_toolkit(install_path: Path | None, environ: Mapping[str, str]) -> Path:
    if install_path is not None:
        return install_path if trees.is_our_toolkit(install_path) else install_path / trees.TOOLKIT_FOLDER
    toolkit = trees.toolkit_of(trees.opp_dir(environ))
    if toolkit is None:
        raise no_toolkit(trees.opp_dir(environ), environ)
    return toolkit


def create_toolkit(toolkit: Path) -> None:
    """Makes the marker and the bare folders, unless they are there. Refuses a folder that holds anything else."""
    trees.refuse_unlistable(toolkit)
    trees.refuse_real_toolkit(toolkit)
    if not trees.is_our_toolkit(toolkit):
        toolkit = Path(os.path.realpath(toolkit))
        with atomic.changing(toolkit.parent):
            if not trees.is_our_toolkit(toolkit):
                _create_marked_folder(toolkit)
    for folder in ("opp/built-in", "opp/vendors", trees.BUILT_IN_STORE):
        (toolkit / folder).mkdir(parents=True, exist_ok=True)


def _create_marked_folder(toolkit: Path) -> None:
    if not trees.is_vacant(toolkit):
        raise trees.foreign_toolkit(toolkit)
    new = atomic.scratch_for(toolkit)
    for name in ("bin", "include", "lib64"):
        (new / arch_folder() / name).mkdir(parents=True)
        (new / name).symlink_to(f"{arch_folder()}/{name}")
    (new / arch_folder() / "devlib").symlink_to("lib64")
    atomic.write_durably(new / trees.TOOLKIT_MARKER, json.dumps({"format": trees.TOOLKIT_FORMAT}).encode())
    os.rename(new, toolkit)


def arch_folder() -> str:
    return f"{os.uname().machine}-linux"


def installed_path(name: str, file: str) -> str:
    """Where in a toolkit a file of the package `name` appears."""
    return file[len(LINKED) :] if file.startswith(LINKED) else f"{trees.BUILT_IN_STORE}/{name}/{file}"


def install(package: Package, toolkit: Path, *, upgrade: bool = False) -> Path:
    store = toolkit / trees.BUILT_IN_STORE / package.name
    if upgrade and trees.is_vacant(store):
        raise Refusal(f"{package.name} is not installed in {toolkit}, so there is nothing to upgrade. Use --full.")
    create_toolkit(toolkit)
    with atomic.changing(store.parent):
        trees.refuse_foreign_tree(store)
        files = [file for file in package.files if file.startswith(LINKED)]
        links = {toolkit / installed_path(package.name, file): store / file for file in files}
        for link in links:
            if os.path.exists(link) and not _leads_into(link, store):
                owner = os.path.realpath(link)
                raise Refusal(f"{link} belongs to something else ({owner}). Uninstall or move that first.")
        try:
            package.unpack(atomic.scratch_for(store))
            write_record(package, atomic.scratch_for(store), store)
            # A new link leads nowhere until the folder is replaced, which is as if it were not there.
            for link, target in links.items():
                atomic.replace_link(link, os.path.relpath(target, link.parent))
            atomic.replace_folder(store)
        finally:
            _remove_dead_links(toolkit, store)
    return store


def uninstall(toolkit: Path, name: str) -> Path:
    store = toolkit / trees.BUILT_IN_STORE / name
    if trees.is_vacant(store):
        raise Refusal(f"{name} is not installed in {toolkit}.")
    if not trees.is_our_toolkit(toolkit):
        raise trees.foreign_toolkit(toolkit)
    with atomic.changing(store.parent):
        trees.refuse_foreign_tree(store)
        atomic.discard_folder(store)
        _remove_dead_links(toolkit, store)
    return store


def _leads_into(link: Path, store: Path) -> bool:
    return link.is_symlink() and store in Path(os.path.normpath(link.parent / os.readlink(link))).parents


def _remove_dead_links(toolkit: Path, store: Path) -> None:
    kept = {toolkit / arch_folder() / "include", toolkit / arch_folder() / "lib64", toolkit / "opp" / "built-in"}
    for top in kept:
        for folder, _, names in os.walk(top, topdown=False):
            for link in (Path(folder, name) for name in names):
                if _leads_into(link, store) and (atomic.is_scratch(link) or not link.exists()):
                    link.unlink()
            if Path(folder) not in kept and not os.listdir(folder):
                os.rmdir(folder)
