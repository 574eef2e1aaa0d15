"""What an install put into a tree, and which operators it took away."""

from __future__ import annotations

import json
import posixpath
from pathlib import Path
from typing import NamedTuple

from . import atomic
from .archive import Package
from .errors import Refusal
from .trees import MANIFEST_NAME

RECORD_NAME = "opsrepo-installed.json"
RECORD_FORMAT = 1
MAX_RECORD_BYTES = 64 * 1024 * 1024

_MALFORMED = (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError, OverflowError)


class Record(NamedTuple):
    files: dict[str, tuple[int, int]]
    """The size and CRC-32 of each."""
    dropped: dict[str, str]
    """Operators that earlier installs at this place had: the name of each one's source folder, by type."""


def read_record(folder: Path) -> Record:
    """Empty for a tree that was only unpacked, or that an installer without records made."""
    path = folder / RECORD_NAME
    if not path.exists():
        return Record({}, {})
    try:
        if path.stat().st_size > MAX_RECORD_BYTES:
            raise Refusal(f"{path} is larger than the {MAX_RECORD_BYTES:,} bytes that are read.")
        document = json.loads(path.read_bytes())
        if document["format"] > RECORD_FORMAT:
            raise Refusal(f"{path} was written by a newer opsrepo. Upgrade opsrepo.")
        files = {name: (int(size), int(checksum)) for name, (size, checksum) in document["files"].items()}
        return Record(files, {name: str(source) for name, source in document["dropped"].items()})
    except _MALFORMED:
        raise Refusal(f"{path} is damaged. Install the package again.") from None


def usable_record(folder: Path) -> Record:
    """For all but `doctor`: a package works without its record."""
    try:
        return read_record(folder)
    except Refusal:
        return Record({}, {})


def write_record(package: Package, tree: Path, replaced: Path) -> None:
    """For `tree`, which is about to take the place of `replaced`."""
    ever, now = {**usable_record(replaced).dropped, **operators_in(replaced)}, operators_in(tree)
    document = {
        "format": RECORD_FORMAT,
        # The installer writes that script itself.
        "files": {name: facts for name, facts in package.checksums.items() if name != "bin/set_env.bash"},
        "dropped": {name: source for name, source in ever.items() if name not in now},
    }
    atomic.write_durably(tree / RECORD_NAME, json.dumps(document, sort_keys=True).encode())


def operators_in(tree: Path) -> dict[str, str]:
    """The name of each one's source folder, by type. Empty if the tree has no usable manifest."""
    try:
        entries = json.loads((tree / MANIFEST_NAME).read_bytes())["operators"]
        return {name: posixpath.basename(entry["folder"]) for name, entry in entries.items()}
    except _MALFORMED:
        return {}
