"""A function of one 8-bit or 16-bit element has so few results that they can all be worked out ahead."""

from collections.abc import Callable
from typing import Any

import numpy as np

from opsrepo.device.values import Array


class Tabulated:
    """`function`, stored as `target`. The table is made once as many elements have come as it would hold."""

    def __init__(self, function: Callable[[Array], Any], source: np.dtype[Any], target: np.dtype[Any]) -> None:
        self._function, self._source, self._target = function, source, target
        self._bits = np.dtype(f"u{source.itemsize}")
        self._entries = self._still_to_come = 1 << 8 * source.itemsize
        self._table: Array | None = None

    def __call__(self, values: Array) -> Any:
        if self._table is None:
            self._still_to_come -= values.size
            if self._still_to_come > 0:
                return self._function(values)
            self._table = np.empty(self._entries, self._target)
            self._table[...] = self._function(np.arange(self._entries, dtype=self._bits).view(self._source))
        return self._table.take(values.view(self._bits), mode="wrap")
