"""A copy of a tensor for plain C++ to work on, in which overruns and unwritten elements show."""

import ctypes
import mmap
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from opsrepo.model.tensor import TensorSpec
from opsrepo.runtime.host.messages import describe_tensor
from opsrepo.runtime.operand import Operand

_FENCE = 1 << 20
_ALIGNMENT = 16
"""What malloc gives, and so what vectorised code may assume."""
MARKS = np.frombuffer(bytes.fromhex("a7d9e3ff95cbb1ff"), np.uint8)
"""Fills an output before the launch. As floats of 32 and 64 bits these are NaNs that no arithmetic gives."""


class FencedTensor:
    """Memory for one tensor. Its end is as near to a forbidden page as alignment allows."""

    def __init__(self, name: str, operand: Operand) -> None:
        self.name, self.operand, size = name, operand, operand.spec.nbytes
        room = -(-size // mmap.PAGESIZE) * mmap.PAGESIZE
        whole = np.frombuffer(mmap.mmap(-1, room + 2 * _FENCE, flags=mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS), np.uint8)
        self._base = whole.ctypes.data
        self._room = whole[_FENCE : _FENCE + room]
        self._start = (room - size) // _ALIGNMENT * _ALIGNMENT
        self.address = self._base + _FENCE + self._start
        self.elements = self._room[self._start : self._start + size]
        self._margins = self._room[: self._start], self._room[self._start + size :]
        for margin in self._margins:
            margin[:] = np.resize(MARKS, len(margin))
        for fence in (self._base, self._base + _FENCE + room):
            ctypes.CDLL(None).mprotect(ctypes.c_void_p(fence), ctypes.c_size_t(_FENCE), 0)

    def describe(self) -> dict[str, Any]:
        spec = replace(self.operand.spec, value=None)
        return {**describe_tensor(spec), "name": self.name, "address": self.address, "size": spec.nbytes}

    def place_of(self, address: int) -> str | None:
        """Words for an address that is near the tensor, but outside it."""
        if not 0 <= address - self._base < len(self._room) + 2 * _FENCE:
            return None
        side = "before the start" if address < self.address else "past the end"
        return f"{side} of '{self.name}' ({self.operand.spec}), at byte {address - self.address:,}"

    def stray_write(self) -> str | None:
        for margin in self._margins:
            if len(changed := np.flatnonzero(margin != np.resize(MARKS, len(margin)))):
                return self.place_of(margin.ctypes.data + int(changed[0]))
        return None

    def fill(self, marks: NDArray[np.uint8]) -> None:
        whole = len(self.elements) // 8 * 8
        self.elements[:whole].view(np.uint64)[:] = marks.view(np.uint64)
        self.elements[whole:] = marks[: len(self.elements) - whole]

    def still_holds(self, marks: NDArray[np.uint8], spec: TensorSpec) -> NDArray[np.bool_]:
        """For each element of `spec`, whether it is as `fill` left it."""
        width = max(spec.dtype.bits // 8, 1)
        same = self.elements[: spec.nbytes] == np.tile(marks, spec.nbytes // 8 + 1)[: spec.nbytes]
        return np.asarray(same.reshape(-1, width).all(axis=1))
