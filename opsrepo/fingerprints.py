"""How opsrepo tells that something has changed: a stamp costs little, and a digest compares content."""

import functools
import hashlib
import os
from pathlib import Path


def stamp(path: str | Path) -> list[int] | None:
    """Changes with every write, even one that restores the size and the modification time. None if missing."""
    try:
        return stamp_of(os.stat(path))
    except OSError:
        return None


def stamp_of(status: os.stat_result) -> list[int]:
    return [status.st_ctime_ns, status.st_mtime_ns, status.st_size, status.st_ino]


def digest(data: bytes) -> str:
    """Packages and reports store these, so it stays SHA-256."""
    return hashlib.sha256(data).hexdigest()


def file_digest(path: str | Path) -> str:
    with open(path, "rb", buffering=0) as file:
        return digest(file.read())


def digest_of(*facts: object) -> str:
    """For plain data, whose `repr` shows all of it."""
    return digest(ascii(facts).encode())


@functools.cache
def fingerprint(inputs: tuple[Path, ...]) -> str:
    """A digest of files and folders that ship with opsrepo, and so do not change while it runs."""
    return digest_of([(file[len(top) :], _shipped_digest(file)) for top in map(str, inputs) for file in _files(top)])


_shipped_digest = functools.cache(file_digest)


@functools.cache
def _files(top: str) -> list[str]:
    if not os.path.isdir(top):
        return [top]
    walked = (os.path.join(folder, name) for folder, _, names in os.walk(top) for name in names)
    return sorted(file for file in walked if "__pycache__" not in file)
