"""A built part's folder in the cache: whether it is whole, and whether a process is using it."""

import contextlib
import fcntl
import json
import os
import shutil
import threading
from pathlib import Path
from typing import BinaryIO

from opsrepo.checksummed import checksummed, read_checksummed, write_checksummed
from opsrepo.files import write_file
from opsrepo.fingerprints import file_digest, stamp
from opsrepo.locks import locked

INVENTORY = ".complete"
"""Written last. Each file's digest, and the stamp that it had when that was taken."""

_held: dict[Path, BinaryIO] = {}
_held_lock = threading.Lock()


def seal(folder: Path) -> None:
    found = (os.path.join(top, name) for top, _, names in os.walk(folder) for name in names if name[0] != ".")
    files = {os.path.relpath(path, folder): [file_digest(path), stamp(path)] for path in found}
    write_file(folder / INVENTORY, checksummed(json.dumps(files).encode()))


def is_whole(folder: Path) -> bool:
    """Reads only files whose stamp has changed, as all have in a cache that CI has restored."""
    if not (inventory := read_checksummed(folder / INVENTORY)):
        return False
    files = json.loads(inventory)
    touched = {name: now for name, (_, known) in files.items() if (now := stamp(f"{folder}/{name}")) != known}
    try:
        if any(file_digest(folder / name) != files[name][0] for name in touched):
            return False
    except OSError:
        return False
    if touched:
        files |= {name: [files[name][0], now] for name, now in touched.items()}
        write_checksummed(folder / INVENTORY, json.dumps(files).encode())
    return True


def hold(folder: Path) -> None:
    """Until this process ends, `remove_unless_held` leaves the folder alone. It also dates the last use."""
    with _held_lock, contextlib.suppress(OSError):
        if folder not in _held:
            _held[folder] = locked(_beside(folder, "use"), fcntl.LOCK_SH)
            os.utime(_held[folder].fileno())


def building(folder: Path) -> BinaryIO:
    return locked(_beside(folder, "lock"))


def last_used(folder: Path) -> float:
    return max((each.stat().st_mtime for each in (folder, _beside(folder, "use")) if each.exists()), default=0)


def remove_unless_held(folder: Path) -> bool:
    try:
        lock = locked(_beside(folder, "use"), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    with lock:
        (folder / INVENTORY).unlink(missing_ok=True)
        shutil.rmtree(folder, ignore_errors=True)
        for kind in ("lock", "use"):
            _beside(folder, kind).unlink(missing_ok=True)
    return True


def _beside(folder: Path, kind: str) -> Path:
    return folder.with_name(f"{folder.name}.{kind}")
