"""Reads a .run file: a shell header, then a zip archive whose size and SHA-256 the header states."""

from __future__ import annotations

import errno
import hashlib
import json
import os
import posixpath
import re
import shutil
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

from .errors import Refusal
from .trees import is_folder_name

ARCHIVE_FORMAT = 1
DESCRIPTION = "package.json"
PAYLOAD = "payload/"
MAX_FILES = 200_000
MAX_UNPACKED_BYTES = 16 * 1024**3

_MAX_HEADER_BYTES = 8192
_MAX_DESCRIPTION_BYTES = 1024 * 1024
_SEAL = re.compile(rb"\n# opsrepo package\nheader_bytes=(\d{1,9}) *\narchive_bytes=(\d{1,15})\nsha256=([0-9a-f]{64})\n")
_UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError, AttributeError, RuntimeError)


class Package:
    """A verified package. It reads from `file`, so a rebuild that replaces the path meanwhile changes nothing."""

    def __init__(self, file: IO[bytes], path: Path) -> None:
        self.path = path
        self._verify(file)
        try:
            self._zip = zipfile.ZipFile(file)
            for member in self._zip.infolist():
                # Python expands the other methods with no bound on memory.
                if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) or member.header_offset < 0:
                    raise self._damaged("it is not compressed as opsrepo compresses")
            with self._zip.open(DESCRIPTION) as description:
                self._describe(json.loads(description.read(_MAX_DESCRIPTION_BYTES)))
        except _UNREADABLE as error:
            raise self._damaged(f"its contents cannot be read ({error!r})") from None

    def _damaged(self, reason: str) -> Refusal:
        return Refusal(f"{self.path} is damaged: {reason}. Copy or build it again.")

    def _verify(self, file: IO[bytes]) -> None:
        seal = _SEAL.search(file.read(_MAX_HEADER_BYTES))
        if seal is None:
            raise Refusal(
                f"{self.path} is damaged, or is not a .run package made by `opsrepo pkg`. "
                "A package made by CANN holds code for a real NPU: build its operators from source."
            )
        size, expected = os.fstat(file.fileno()).st_size, int(seal[1]) + int(seal[2])
        if size != expected:
            raise self._damaged(f"it has {size} bytes, not {expected}, so it was truncated or altered")
        file.seek(int(seal[1]))
        digest = hashlib.sha256()
        while chunk := file.read(1 << 20):
            digest.update(chunk)
        if digest.hexdigest() != seal[3].decode():
            raise self._damaged("its checksum does not match")

    def _describe(self, facts: dict[str, Any]) -> None:
        if facts["format"] > ARCHIVE_FORMAT:
            raise Refusal(f"{self.path} was written by a newer opsrepo. Upgrade opsrepo, or rebuild the package.")
        self.kind, self.name, self.version = str(facts["kind"]), str(facts["name"]), str(facts["version"])
        self.soc, self.arch, self.runtime = str(facts["soc"]), str(facts["arch"]), str(facts["runtime"])
        self.soc_aliases = [str(alias) for alias in facts["soc_aliases"]]
        self.standalone = facts.get("standalone") is True
        self.links: dict[str, str] = dict(facts["links"])
        members = [member for member in self._zip.infolist() if member.filename.startswith(PAYLOAD)]
        self._members = {member.filename[len(PAYLOAD) :]: member for member in members}
        self.unpacked_bytes = sum(member.file_size for member in members)
        if len(members) > MAX_FILES or self.unpacked_bytes > MAX_UNPACKED_BYTES:
            raise Refusal(f"{self.path} unpacks to more than {MAX_FILES:,} files or {MAX_UNPACKED_BYTES >> 30} GiB.")
        if self.kind not in ("custom", "full") or not is_folder_name(self.name):
            raise self._damaged(f"{self.name[:80]!r} is not the name of a custom or full package")
        for name in self.files:
            if not name.isprintable():
                raise self._damaged(f"{name[:80]!r} is not a file's name")
            if posixpath.normpath(name) != name or name.startswith("/") or name.split("/")[0] in (".", ".."):
                raise self._damaged(f"the file {name!r} would be outside its folder")
            if any(str(parent) in self.links for parent in Path(name).parents):
                raise self._damaged(f"the file {name!r} would be written through a link")
        for name, target in self.links.items():
            if target not in self._members:
                raise self._damaged(f"the link {name!r} leads to no file of the package")

    @property
    def files(self) -> list[str]:
        return sorted([*self._members, *self.links])

    @property
    def checksums(self) -> dict[str, tuple[int, int]]:
        """The size and CRC-32 of each file that is no link."""
        return {name: (member.file_size, member.CRC) for name, member in self._members.items()}

    def unpack(self, folder: Path, rename: Callable[[str], str] = str) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        if shutil.disk_usage(folder).free < self.unpacked_bytes:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(folder.parent))
        for name in self.files:
            path = folder / rename(name)
            path.parent.mkdir(parents=True, exist_ok=True)
            if name in self.links:
                os.symlink(os.path.relpath(folder / rename(self.links[name]), path.parent), path)
            else:
                self._unpack_file(self._members[name], path)

    def _unpack_file(self, member: zipfile.ZipInfo, path: Path) -> None:
        mode = 0o777 if member.external_attr >> 16 & 0o100 else 0o666
        with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as target:
            try:
                with self._zip.open(member) as source:
                    shutil.copyfileobj(source, target)
            except _UNREADABLE as error:
                raise self._damaged(f"{member.filename} cannot be read ({error!r})") from None
            target.flush()
            os.fsync(target.fileno())
