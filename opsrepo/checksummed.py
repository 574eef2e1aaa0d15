"""Files that only save work. One that is missing, damaged or out of date reads as None, and the work is done again.

The first line is a digest of the content and of the key, which is whatever else the content depends on.
"""

import contextlib
from pathlib import Path

from opsrepo.files import write_file
from opsrepo.fingerprints import digest


def checksummed(content: bytes, key: str = "") -> bytes:
    return b"%s\n%s" % (_checksum(content, key), content)


def write_checksummed(path: Path, content: bytes, key: str = "") -> None:
    """A disk that is full or read-only is no error."""
    with contextlib.suppress(OSError):
        write_file(path, checksummed(content, key))


def read_checksummed(path: str | Path, key: str = "") -> bytes | None:
    try:
        with open(path, "rb", buffering=0) as file:
            checksum, _, content = file.read().partition(b"\n")
    except OSError:
        return None
    return content if checksum == _checksum(content, key) else None


def _checksum(content: bytes, key: str) -> bytes:
    return digest(b"%a%s" % (key, content)).encode()
