"""The Python side of sdk/kernel/src/remote.cpp: a harness that runs in the process of the user's program."""

import ctypes
import io
import mmap
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from ctypes import c_int, c_uint64, c_void_p
from pathlib import Path

from opsrepo.device.link.harness import Harness, State
from opsrepo.device.memory.spaces import WINDOW_BYTES
from opsrepo.device.values import round_up

_LEAVE, _BEGIN, _END, _NEW_FIBER, _SELECT, _RESUME, _READ, _READ_TEXT, _WRITE, _RESERVE, _PRINT = range(11)
_BUFFER_BYTES = 32 << 10
_WINDOW = 64 << 10
_STATE = _WINDOW + WINDOW_BYTES
_SHARED_BYTES = _STATE + round_up(ctypes.sizeof(State), 64 << 10)
_LONGEST_LOOP_SECONDS = 1e9


class RemoteHarness(Harness):
    def __init__(self, library: Path, file: int, offset: int, socket: int) -> None:
        """Lengthens `file` from `offset`. The program maps that part too, with opsrepo_share."""
        os.ftruncate(file, offset + _SHARED_BYTES)
        self._shared = mmap.mmap(file, _SHARED_BYTES, offset=offset)
        start = ctypes.addressof(ctypes.c_char.from_buffer(self._shared))
        loaded = ctypes.PyDLL(os.fspath(library))
        loaded.opsrepo_connect(c_void_p(start), c_int(socket))
        self._ask: Callable[[int, int, int], int] = ctypes.PYFUNCTYPE(*[c_uint64] * 4)(("opsrepo_ask", loaded))
        super().__init__(loaded, start + _STATE, start + _WINDOW, "opsrepo_remote_resume_method")

    @contextmanager
    def serving(self) -> Iterator[None]:
        """For the time that the program is in opsrepo_serve. Nothing else may be called outside it."""
        try:
            yield
        finally:
            self._ask(_LEAVE, 0, 0)

    def begin(self, loop_seconds: float) -> None:
        self._ask(_BEGIN, round(max(0, min(loop_seconds, _LONGEST_LOOP_SECONDS)) * 1e6), 0)

    def end(self) -> None:
        self._ask(_END, 0, 0)

    def select(self, fiber: int, entry: int | None) -> None:
        self._ask(_SELECT, fiber, entry or 0)

    def read(self, address: int, nbytes: int) -> bytes:
        sizes = ((at, min(nbytes - at, _BUFFER_BYTES)) for at in range(0, nbytes, _BUFFER_BYTES))
        return b"".join(self._shared[: self._ask(_READ, address + at, size)] for at, size in sizes)

    def read_text(self, address: int) -> bytes:
        piece = self._shared[: self._ask(_READ_TEXT, address, _BUFFER_BYTES)]
        return piece + self.read_text(address + len(piece)) if len(piece) == _BUFFER_BYTES else piece

    def write(self, address: int, data: bytes) -> None:
        self._send(_WRITE, address, data)

    def place(self, data: bytes) -> int:
        if not (address := self._ask(_RESERVE, len(data), 0)):
            raise MemoryError
        self.write(address, data)
        return address

    def print(self, text: str) -> None:
        self._send(_PRINT, 0, text.encode(errors="replace"))

    def _new_fiber(self) -> int:
        return self._ask(_NEW_FIBER, 0, 0)

    def _send(self, command: int, address: int, data: bytes) -> None:
        for at in range(0, len(data), _BUFFER_BYTES):
            piece = data[at : at + _BUFFER_BYTES]
            self._shared[: len(piece)] = piece
            self._ask(command, address + at, len(piece))


class ProgramOutput(io.StringIO):
    """The program's own standard output, wherever it has pointed that. Counts what was written."""

    def __init__(self, harness: RemoteHarness) -> None:
        super().__init__()
        self._harness = harness
        self.characters = 0

    def write(self, text: str) -> int:
        self._harness.print(text)
        self.characters += len(text)
        return len(text)
