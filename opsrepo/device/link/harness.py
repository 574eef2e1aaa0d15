"""The Python side of sdk/kernel/src/harness.cpp, which runs kernels on fibers."""

import ctypes
import functools
import os
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from ctypes import c_double, c_int64, c_size_t, c_uint64, c_void_p
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from opsrepo.device.memory import thread_runs
from opsrepo.device.memory.address_limit import OutOfAddresses
from opsrepo.device.memory.spaces import WINDOW_BYTES

FINISHED, CRASHED, LOG_FULL, IDLE, WATCHED, THREAD_LOG, STRAY_SCALAR = range(7)
"""Why a kernel stopped. Any larger number is the length of a record."""
SLOTS = 4096
"""How many records the harness remembers. Slot 0 holds none."""

_RUN_WORDS = 5
_LOG_RUNS = 1 << 15
_WATCHED_LINES = 4096
_WRITES = 2


class State(ctypes.Structure):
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
        ("global_start", c_uint64),
        ("global_bytes", c_uint64),
        ("address_limit", c_uint64),
        ("log_pointer", c_uint64),
        ("pointed_at", c_uint64),
        ("is_cube_core", c_uint64),
        ("for_threads", c_uint64 * 4),
        ("launch_number", c_uint64),
        ("stack_end", c_uint64),
        ("thread_counts", c_uint64 * len(thread_runs.Counts._fields)),
        ("ub_bytes", c_uint64),
        ("expected", c_uint64),
        ("stop", c_uint64),
        ("slot", c_uint64),
        ("is_familiar", c_uint64),
        ("run_count", c_uint64),
        ("read_start", c_uint64),
        ("read_end", c_uint64),
        ("signal", c_uint64),
        ("fault_address", c_uint64),
        ("in_stack_guard", c_uint64),
        ("frame_count", c_uint64),
        ("frames", c_uint64 * 64),
        ("stack_top", c_uint64),
        ("stack_bottom", c_uint64),
        ("watched", ctypes.c_uint8 * _WATCHED_LINES),
        ("runs", c_uint64 * (_RUN_WORDS * _LOG_RUNS)),
        ("overwritten", c_uint64 * _LOG_RUNS),
        ("thread_stop", c_uint64),
        ("thread_run_count", c_uint64),
        ("block_threads", c_uint64),
        ("thread_runs", ctypes.c_uint8 * (thread_runs.RUN.itemsize * thread_runs.CAPACITY)),
    )


class Harness(ABC):
    """There is one window of local memory and one set of signal handlers, so one launch holds `lock` at a time.

    Addresses are those that the kernel sees, which may be in another process.
    """

    def __init__(self, library: ctypes.PyDLL, state_address: int, window_address: int, resume_method: str) -> None:
        library.opsrepo_state_bytes.restype = c_size_t
        assert library.opsrepo_state_bytes() == ctypes.sizeof(State)
        self.state = State.from_address(state_address)
        self.lock = threading.Lock()
        self.resume = _as_built_in(library, resume_method)
        """Runs the selected fiber. Returns the slot of a familiar record, or 0 if `last_stop` must be read."""
        self.last_stop = memoryview(self.state).cast("B")[State.stop.offset : State.signal.offset].cast("Q")
        self.record: Any = (ctypes.c_char * State.record.size).from_buffer(self.state.record)
        self.result = memoryview(self.state.result).cast("B").cast("Q")
        self.addresses = memoryview(self.state.addresses).cast("B").cast("Q")
        self.exchange = memoryview(self.state).cast("B")[State.result.offset : State.open_runs.offset]
        """The record and its reply. A core may be suspended while it still needs them."""
        self.runs = np.frombuffer(self.state.runs, np.int64).reshape(-1, _RUN_WORDS)
        self.window = np.frombuffer(memoryview((ctypes.c_uint8 * WINDOW_BYTES).from_address(window_address)), np.uint8)
        self._watched: dict[int, set[int]] = {}
        """The lines that share each entry of the harness's table."""
        self.idle_fibers: list[int] = []

    @abstractmethod
    def begin(self, loop_seconds: float) -> None:
        """Catches crashes and endless loops until `end`."""

    @abstractmethod
    def end(self) -> None: ...

    @abstractmethod
    def select(self, fiber: int, entry: int | None) -> None:
        """Chooses the fiber that `resume` runs. With an entry it starts afresh."""

    @abstractmethod
    def read(self, address: int, nbytes: int) -> bytes: ...

    @abstractmethod
    def read_text(self, address: int) -> bytes:
        """Up to the first zero."""

    @abstractmethod
    def write(self, address: int, data: bytes) -> None: ...

    @abstractmethod
    def place(self, data: bytes) -> int:
        """The address of a copy, which lasts until `end`."""

    @abstractmethod
    def _new_fiber(self) -> int | None: ...

    def stack(self) -> bytes:
        """That of the core which has just stopped, with its registers."""
        return self.read(self.state.stack_top, self.state.stack_bottom - self.state.stack_top)

    def overwritten(self, address: int, nbytes: int) -> bytes:
        """What was there before the logged write that began at this address."""
        runs = self.runs[: self.state.run_count]
        found = np.flatnonzero((runs[:, 0] == address) & (runs[:, 3] >> 8 & _WRITES != 0))
        return int(self.state.overwritten[found[0]]).to_bytes(8, "little")[:nbytes] if len(found) else b""

    def thread_log(self) -> thread_runs.ThreadLog:
        """A copy, at a THREAD_LOG stop."""
        rows = np.frombuffer(self.state.thread_runs, thread_runs.RUN, self.state.thread_run_count)
        is_event = rows["flags"] >> thread_runs.EVENT_SHIFT != 0
        state, counts = self.state, thread_runs.Counts(*self.state.thread_counts)
        return thread_runs.ThreadLog(rows[~is_event], rows[is_event], state.thread_stop, state.block_threads, counts)

    def watch(self, lines: NDArray[np.int64]) -> None:
        """Has the kernel stop before scalar code uses one of these cache lines."""
        np.frombuffer(self.state.watched, np.uint8)[lines % _WATCHED_LINES] = 1
        self._watched = {}
        for line in lines.tolist():
            self._watched.setdefault(line % _WATCHED_LINES, set()).add(line)

    def unwatch(self, line: int) -> None:
        sharing = self._watched.get(line % _WATCHED_LINES, set())
        sharing.discard(line)
        self.state.watched[line % _WATCHED_LINES] = bool(sharing)

    def take_fiber(self) -> int:
        fiber = self.idle_fibers.pop() if self.idle_fibers else self._new_fiber()
        if not fiber:
            raise OutOfAddresses("the stack of a core")
        return fiber


class LocalHarness(Harness):
    """For kernel libraries that this process loads."""

    def __init__(self, library: Path) -> None:
        # PyDLL keeps the interpreter's lock across a call, which is the cheapest way in and out.
        self._library = ctypes.PyDLL(os.fspath(library))
        self._library.opsrepo_open.restype = self._library.opsrepo_new_fiber.restype = c_void_p
        self._library.opsrepo_select.argtypes = (c_void_p, c_void_p)
        self._library.opsrepo_begin.argtypes = (c_double,)
        address = self._library.opsrepo_open()
        if not address:
            raise OutOfAddresses("the device's UB")
        super().__init__(self._library, address, State.from_address(address).ub, "opsrepo_resume_method")
        self._placed: list[object] = []

    def begin(self, loop_seconds: float) -> None:
        self._library.opsrepo_begin(loop_seconds)

    def end(self) -> None:
        self._library.opsrepo_end()
        self._placed.clear()

    def select(self, fiber: int, entry: int | None) -> None:
        self._library.opsrepo_select(fiber, entry)

    def read(self, address: int, nbytes: int) -> bytes:
        return ctypes.string_at(address, nbytes)

    def read_text(self, address: int) -> bytes:
        return ctypes.string_at(address)

    def write(self, address: int, data: bytes) -> None:
        ctypes.memmove(address, data, len(data))

    def place(self, data: bytes) -> int:
        self._placed.append(copy := bytearray(data + b"\0"))
        return ctypes.addressof(ctypes.c_char.from_buffer(copy))

    def _new_fiber(self) -> int | None:
        fiber: int | None = self._library.opsrepo_new_fiber()
        return fiber


def _as_built_in(library: ctypes.PyDLL, method: str) -> Callable[[], int]:
    """A call through ctypes would cost as much as a queue's instruction. Both functions are of the stable ABI."""
    describe = ctypes.PYFUNCTYPE(c_void_p, c_void_p)((method, library))
    make = ctypes.PYFUNCTYPE(ctypes.py_object, c_void_p, c_void_p, c_void_p)(("PyCFunction_NewEx", ctypes.pythonapi))
    built_in: Callable[[], int] = make(describe(ctypes.pythonapi.PyLong_FromLong), None, None)
    return built_in


@functools.cache
def open_harness(library: Path) -> Harness:
    return LocalHarness(library)
