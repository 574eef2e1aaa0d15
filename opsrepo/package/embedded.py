"""An operator's manifest and libraries as text, for a static library to carry and send to the device."""

import base64
import io
import posixpath
import tarfile
import zlib
from collections.abc import Mapping
from pathlib import Path

from opsrepo.files import write_file
from opsrepo.fingerprints import digest
from opsrepo.model.errors import UsageError
from opsrepo.package.installer.archive import MAX_FILES
from opsrepo.package.locations import cache_dir
from opsrepo.package.manifest import Manifest
from opsrepo.package.writer import tar_bytes

MAX_EMBEDDED_BYTES = 1024**3
"""Of one operator, unpacked."""


def embed(files: Mapping[str, Path | bytes]) -> bytes:
    """A .tar.gz in base64."""
    return base64.b64encode(tar_bytes(files))


def embedded_id(text: bytes) -> str:
    return digest(text)[:32]


def embedded_folder(text: bytes) -> Path:
    return cache_dir() / "static" / embedded_id(text)


def unpack_embedded(text: bytes) -> Manifest:
    """Libraries can only be loaded from files, so these go to the cache. A missing or altered one is rewritten."""
    folder = embedded_folder(text)
    try:
        with tarfile.open(fileobj=io.BytesIO(base64.b64decode(text)), mode="r:gz") as archive:
            total = 0
            for count, member in enumerate(archive):
                total += member.size
                file = archive.extractfile(member) if member.isfile() else None
                inside = posixpath.normpath(f"/{member.name}") == f"/{member.name}"
                if file is None or not inside or count > MAX_FILES or total > MAX_EMBEDDED_BYTES:
                    raise ValueError(f"unusable member {member.name!r}")
                write_file(folder / member.name, file.read())
    except (ValueError, EOFError, tarfile.TarError, zlib.error) as error:
        raise UsageError(f"the static package in this program is damaged ({error}). Build and link it again.") from None
    except OSError as error:
        raise UsageError(f"{folder}: {error.strerror or error}. Set OPSREPO_CACHE to a folder you can write.") from None
    return Manifest.read(folder)
