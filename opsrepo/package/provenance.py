"""Which sources a package was built from. Hashes, not times, since a package must not depend on when it was built."""

import json
import os
from collections.abc import Iterable
from pathlib import Path

from opsrepo.files import read_text
from opsrepo.fingerprints import file_digest
from opsrepo.model.errors import UsageError
from opsrepo.project.cmake import CMAKE_LISTS
from opsrepo.project.operator import SOURCE_FOLDERS
from opsrepo.project.repository import is_standalone

PROVENANCE_NAME = "opsrepo-sources.json"
"""Beside the manifest: {operator's folder: {file: hash}}, all relative to the repository."""

SOURCE_SUFFIXES = (".cpp", ".cc", ".c", ".h", ".hpp", ".inc", ".json")


def own_sources(root: Path, folder: str) -> list[str]:
    """The files of the operator in `folder` that can go into a package, relative to `root`."""
    folder = _home(root, folder)
    own = (
        os.path.join(parent, name).removeprefix(f"{root}/")
        for part in SOURCE_FOLDERS
        for parent, _, names in os.walk(root / folder / part)
        for name in names
        if name.endswith(SOURCE_SUFFIXES) and not name.startswith(".")
    )
    return [name for name in (os.path.join(folder, CMAKE_LISTS), *own) if (root / name).is_file()]


def _home(root: Path, folder: str) -> str:
    """In a standalone project, `folder` is only the operator's name."""
    return "" if "/" not in folder and is_standalone(root) else folder


def source_hashes(root: Path, folder: str, also: Iterable[str] = ()) -> dict[str, str]:
    """Of an operator's own sources, and of the shared files in `also` that its build read."""
    names = sorted({*own_sources(root, folder), *also})
    return {name: file_digest(root / name) for name in names if (root / name).is_file()}


def changed_sources(package: Path, root: Path, folder: str) -> list[str] | None:
    """The files that differ in the working tree at `root`; None if there is nothing to compare."""
    if _home(root, folder) and not (root / folder / CMAKE_LISTS).is_file():
        return None
    try:
        recorded = dict(json.loads(read_text(package / PROVENANCE_NAME))[folder])
    except (UsageError, ValueError, KeyError, TypeError, RecursionError):
        return None
    current = source_hashes(root, folder, recorded)
    return sorted(name for name in {*recorded, *current} if recorded.get(name) != current.get(name))
