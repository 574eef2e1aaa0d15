"""The bytes of device memory that one of PyTorch's views covers."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from opsrepo.device.memory.access import Index, Strided
from opsrepo.device.memory.bitmap import Bitmap
from opsrepo.runtime.ascendcl.stream_order import Span

_MOST_SPANS = 1024


class TensorBytes(NamedTuple):
    start: int
    end: int
    itemsize: int = 1
    shape: Sequence[int] = ()
    """Empty if it is just the bytes from `start` to `end`."""
    strides: Sequence[int] = ()

    def _runs(self) -> tuple[Index, int]:
        axes = sorted((each for each in zip(self.strides, self.shape, strict=True) if each[0]), reverse=True)
        layout = Strided([extent for _, extent in axes], [stride for stride, _ in axes])
        length = layout.run * self.itemsize if self.shape else self.end - self.start
        return self.start + layout.run_starts() * self.itemsize, length

    def spans(self) -> list[Span]:
        """Too many count as one."""
        starts, length = self._runs()
        return [(at, at + length) for at in starts.tolist()] if len(starts) <= _MOST_SPANS else [(self.start, self.end)]

    def is_in(self, marked: Bitmap) -> bool:
        if (is_whole := marked.all(self.start, self.end)) or not self.shape:
            return is_whole
        return bool(marked.read_at(self._elements()).all())

    def mark(self, marked: Bitmap) -> None:
        if not marked.all(self.start, self.end):
            starts, length = self._runs()
            if len(starts) == 1:
                marked.set(self.start, self.end)
            else:
                marked.set_at(starts, length)

    def mark_as(self, source: "TensorBytes", marked: Bitmap) -> None:
        """Each element as that of a view with the same shape."""
        own, is_set = self._elements(), marked.read_at(source._elements())
        marked.clear_at((own[~is_set, None] + np.arange(self.itemsize)).ravel())
        if is_set.any():
            marked.set_at(own[is_set], self.itemsize)

    def _elements(self) -> Index:
        offsets = np.zeros(1, np.int64)
        for extent, stride in zip(self.shape, self.strides, strict=True):
            offsets = (offsets[:, None] + np.arange(extent) * stride).ravel()
        return self.start + offsets * self.itemsize
