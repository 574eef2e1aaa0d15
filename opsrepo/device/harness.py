"""The Python side of sdk/kernel/src/harness.cpp, which runs kernels on fibers."""

import ctypes
import functools
import os
import threading
from collections import Counter
from collections.abc import Callable
from ctypes import c_char_p, c_double, c_int64, c_size_t, c_uint32, c_uint64, c_void_p
from pathlib import Path
from typing import Any

import numpy as np

from opsrepo.model.errors import OpsrepoError
from opsrepo.model.soc import KIB

LINK_VERSION = 1
FINISHED, CRASHED, LOG_FULL, STRAY_SCALAR = range(4)
"""Why a kernel stopped. Any larger number is the length of a record."""
SLOTS = 4096
"""How many records the harness remembers. Slot 0 holds none."""

_UB_WINDOW_BYTES = 512 * KIB
_RUN_WORDS = 5


class _State(ctypes.Structure):
    _fields_ = (
        ("tiling_key", c_uint64),
        ("block_index", c_int64),
        ("block_count", c_int64),
        ("sub_block_index", c_int64),
        ("sub_block_count", c_int64),
        ("ub", c_uint64),
        ("system_workspace", c_uint64),
        ("user_workspace", c_uint64),
        ("arguments", c_uint64),
        ("result", c_uint64 * 4),
        ("addresses", c_uint64 * 32),
        ("record", c_uint64 * 3072),
        ("open_runs", c_uint64 * 128),
        ("issue", c_uint64),
        ("log_scalar", c_uint64),
        ("tiling", c_uint64),
        ("tiling_end", c_uint64),
        ("ub_bytes", c_uint64),
        ("global_start", c_uint64),
        ("global_end", c_uint64),
        ("cue", c_uint64),
        ("stop", c_uint64),
        ("slot", c_uint64),
        ("is_familiar", c_uint64),
        ("run_count", c_uint64),
        ("signal", c_uint64),
        ("fault_address", c_uint64),
        ("in_stack_guard", c_uint64),
        ("frame_count", c_uint64),
        ("frames", c_uint64 * 64),
        ("runs", c_uint64 * (_RUN_WORDS << 15)),
    )


class Harness:
    """There is one UB window and one set of signal handlers, so one launch holds `lock` at a time."""

    def __init__(self, library: Path) -> None:
        # PyDLL keeps the interpreter's lock across a call, which is the cheapest way in and out.
        self._library = ctypes.PyDLL(os.fspath(library))
        self._library.opsrepo_open.restype = self._library.opsrepo_new_fiber.restype = c_void_p
        self._library.opsrepo_state_bytes.restype = c_size_t
        self._library.opsrepo_select.argtypes = (c_void_p, c_void_p)
        self._library.opsrepo_begin.argtypes = (c_double,)
        address = self._library.opsrepo_open()
        if not address:
            raise OpsrepoError("cannot reserve addresses for the device's UB. Raise the limit that `ulimit -v` shows.")
        assert self._library.opsrepo_state_bytes() == ctypes.sizeof(_State)
        self.state = _State.from_address(address)
        self.lock = threading.Lock()
        self.resume = self._resume_as_built_in()
        """Runs the selected fiber. Returns the slot of a familiar record, or 0 if `last_stop` must be read."""
        self.last_stop = memoryview(self.state).cast("B")[_State.stop.offset : _State.signal.offset].cast("Q")
        self.select: Callable[[int, int | None], None] = self._library.opsrepo_select
        self.begin: Callable[[float], None] = self._library.opsrepo_begin
        self.end: Callable[[], None] = self._library.opsrepo_end
        self.record: Any = (ctypes.c_char * _State.record.size).from_buffer(self.state.record)
        self.result = memoryview(self.state.result).cast("B").cast("Q")
        self.addresses = memoryview(self.state.addresses).cast("B").cast("Q")
        self.runs = np.frombuffer(self.state.runs, np.int64).reshape(-1, _RUN_WORDS)
        self.ub = np.frombuffer(memoryview((ctypes.c_uint8 * _UB_WINDOW_BYTES).from_address(self.state.ub)), np.uint8)
        self.idle_fibers: list[int] = []

    def _resume_as_built_in(self) -> Callable[[], int]:
        """A call through ctypes would cost as much as a queue's instruction. Both functions are of the stable ABI."""
        describe = ctypes.PYFUNCTYPE(c_void_p, c_void_p)(("opsrepo_resume_method", self._library))
        make = ctypes.PYFUNCTYPE(ctypes.py_object, c_void_p, c_void_p, c_void_p)(
            ("PyCFunction_NewEx", ctypes.pythonapi)
        )
        built_in: Callable[[], int] = make(describe(ctypes.pythonapi.PyLong_FromLong), None, None)
        return built_in

    def take_fiber(self) -> int:
        fiber: int | None = self.idle_fibers.pop() if self.idle_fibers else self._library.opsrepo_new_fiber()
        if not fiber:
            raise OpsrepoError("cannot reserve a stack for a core. Raise the limit that `ulimit -v` shows.")
        return fiber


@functools.cache
def open_harness(library: Path) -> Harness:
    return Harness(library)


class _SymbolInfo(ctypes.Structure):
    _fields_ = (("file", c_char_p), ("base", c_void_p), ("symbol", c_char_p), ("address", c_void_p))


def _library_base(address: int) -> int | None:
    info = _SymbolInfo()
    found = ctypes.CDLL(None).dladdr(c_void_p(address), ctypes.byref(info))
    return int(info.base) if found else None


_loads: Counter[Path] = Counter()


class KernelLibrary:
    def __init__(self, path: Path) -> None:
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
        self._find = library.opsrepo_find_kernel
        self._find.argtypes, self._find.restype = (c_void_p, c_uint64), c_void_p

    def entry(self, harness: Harness, key: int) -> int | None:
        found: int | None = self._find(ctypes.addressof(harness.state), key)
        return found

    def offset_of(self, address: int) -> int | None:
        """None for an address in some other library."""
        base = _library_base(address)
        own = _library_base(ctypes.cast(self._find, c_void_p).value or 0)
        return address - base if base is not None and base == own else None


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
