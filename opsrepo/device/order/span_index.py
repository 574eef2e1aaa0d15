"""Finds, among thousands of things in memory, the few that reach into a range."""

from array import array
from typing import Generic, TypeVar

import numpy as np

Item = TypeVar("Item")


class SpanIndex(Generic[Item]):
    def __init__(self) -> None:
        self._items: list[Item] = []
        self._lows, self._highs = array("q"), array("q")

    def add(self, item: Item, low: int, high: int) -> None:
        self._items.append(item)
        self._lows.append(low)
        self._highs.append(high)

    def meeting(self, start: int, end: int) -> list[Item]:
        """In the order in which they were added."""
        found = np.flatnonzero((np.asarray(self._lows) < end) & (np.asarray(self._highs) > start))
        return [self._items[at] for at in found.tolist()]
