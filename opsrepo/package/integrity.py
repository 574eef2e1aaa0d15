"""Finds damaged files in an installed tree. The loader trusts a library, and crashes on one that is cut short."""

import json
import os
import struct
import zlib
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

from opsrepo.model.errors import OpsrepoError
from opsrepo.package.installer.record import usable_record
from opsrepo.package.manifest import Manifest

_ELF_HEADER = struct.Struct("<4s36xQ10xHH2x")
"""The magic number, and the offset, entry size and length of the section table, which ends the file."""


class InstalledFiles:
    """With no record from the installer, only what is missing, or is no whole library or JSON, can be found."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    @cached_property
    def recorded(self) -> dict[str, tuple[int, int]]:
        return usable_record(self._folder).files

    def fault(self, path: Path, is_library: bool = True) -> str | None:
        """The end of a sentence that starts with the path."""
        installed = self.recorded.get(os.path.relpath(path, self._folder))
        if installed is None and is_library:
            return library_fault(path)
        try:
            content = path.read_bytes()
        except (OSError, ValueError) as error:
            return _unreadable(error)
        if installed and len(content) != installed[0]:
            return f"is damaged: it has {len(content):,} bytes, and had {installed[0]:,} when it was installed"
        if installed and zlib.crc32(content) != installed[1]:
            return "is damaged: its content is not what was installed"
        if not installed and path.suffix == ".json":
            try:
                json.loads(content)
            except (ValueError, RecursionError):
                return "is damaged: it is not JSON"
        return None

    def require_sound(self, path: Path, is_library: bool = True) -> None:
        if fault := self.fault(path, is_library):
            raise OpsrepoError(f"{path} {fault}. Build or install its package again.")

    def faults(self, manifest: Manifest) -> Iterator[tuple[Path, str]]:
        files = {self._folder / name: False for name in self.recorded}
        files.update((path, True) for path in self._folder.rglob("*.so") if not path.is_symlink())
        for each in manifest.operators.values():
            libraries = each.tiling_library, each.inference_library, each.ai_cpu and each.ai_cpu.library
            files.update((path, True) for path in libraries if path)
            files.update((path, not each.is_dsl) for path in each.kernels)
            files.update((path.with_suffix(".json"), False) for path in each.kernels if not self.recorded)
        return ((path, fault) for path, is_library in files.items() if (fault := self.fault(path, is_library)))


def lost_files(folder: Path, names: Iterable[object]) -> list[str]:
    """Those that are missing, or are no whole library."""
    return [
        name
        for name in map(str, names)
        if not os.path.exists(f"{folder}/{name}") or (name.endswith(".so") and library_fault(folder / name))
    ]


def library_fault(path: Path) -> str | None:
    try:
        with path.open("rb") as file:
            header, size = file.read(_ELF_HEADER.size), os.fstat(file.fileno()).st_size
    except OSError as error:
        return _unreadable(error)
    magic, offset, entry_size, count = _ELF_HEADER.unpack(header.ljust(_ELF_HEADER.size, b"\0"))
    if magic != b"\x7fELF":
        return "is damaged: it is not a library"
    if size < max(offset + entry_size * count, _ELF_HEADER.size):
        return f"is damaged: it is cut short at {size:,} bytes"
    return None


def _unreadable(error: Exception) -> str:
    return "is missing" if isinstance(error, FileNotFoundError) else f"cannot be read ({error})"
