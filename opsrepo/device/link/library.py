"""Loads a kernel library, and finds its entries."""

import ctypes
import os
from collections import Counter
from ctypes import c_char_p, c_uint32, c_uint64, c_void_p
from pathlib import Path

from opsrepo.device.link.code import Code
from opsrepo.device.link.counts import LineCounts
from opsrepo.device.link.harness import Harness
from opsrepo.device.memory.mappings import mappings_of
from opsrepo.model.errors import OpsrepoError

LINK_VERSION = 1


class _SymbolInfo(ctypes.Structure):
    _fields_ = (("file", c_char_p), ("base", c_void_p), ("symbol", c_char_p), ("address", c_void_p))


def _library_base(address: int) -> int | None:
    info = _SymbolInfo()
    found = ctypes.CDLL(None).dladdr(c_void_p(address), ctypes.byref(info))
    return int(info.base) if found else None


_loads: Counter[Path] = Counter()


class KernelLibrary(Code):
    def __init__(self, path: Path) -> None:
        super().__init__([path])
        self.path = path
        # The loader knows libraries by name, and would hand back an earlier build of the same path.
        _loads[path] += 1
        name = os.path.join(path.absolute().parent, *["."] * (_loads[path] - 1), path.name)
        try:
            library = ctypes.PyDLL(name)
        except OSError as error:
            reason = str(error).removeprefix(f"{name}: ")
            raise OpsrepoError(f"{path}: cannot load the kernel library: {reason}. Build the operator again.") from None
        try:
            version = c_uint32.in_dll(library, "opsrepo_link_version").value
        except ValueError:
            raise OpsrepoError(f"{path}: not a kernel library that opsrepo built.") from None
        if version > LINK_VERSION:
            raise OpsrepoError(f"{path}: built by a later opsrepo. Upgrade opsrepo, or build the operator again.")
        self._counts = LineCounts(library)
        self._find = library.opsrepo_find_kernel
        self._find.argtypes, self._find.restype = (c_void_p, c_uint64), c_void_p
        self.logs_pointers = hasattr(library, "opsrepo_logs_pointers")
        self._find_cube = getattr(library, "opsrepo_find_cube_kernel", None)
        if self._find_cube is not None:
            self._find_cube.argtypes, self._find_cube.restype = (c_uint64,), c_void_p

    def entry(self, harness: Harness, key: int) -> int | None:
        self._counts.touch()
        found: int | None = self._find(ctypes.addressof(harness.state), key)
        return found

    def cube_entry(self, key: int) -> int | None:
        return None if self._find_cube is None else self._find_cube(key)

    def locate(self, address: int) -> tuple[Path, int] | None:
        base = _library_base(address)
        own = _library_base(ctypes.cast(self._find, c_void_p).value or 0)
        return (self.path, address - base) if base is not None and base == own else None

    def mapping_at(self, address: int) -> range:
        return next(place for place, _ in mappings_of("self") if address in place)


_loaded: dict[tuple[int, ...], KernelLibrary] = {}


def load_kernel_library(path: Path) -> KernelLibrary:
    try:
        status = path.stat()
    except OSError as error:
        raise OpsrepoError(f"{path}: cannot read the kernel library: {error.strerror}.") from None
    identity = (status.st_dev, status.st_ino, status.st_mtime_ns)
    if identity not in _loaded:
        _loaded[identity] = KernelLibrary(path)
    return _loaded[identity]
