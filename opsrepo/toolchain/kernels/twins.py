"""Columns that the compiler cannot tell apart, as when a kernel picks its dtype by tiling key, are compiled once."""

import threading
from collections.abc import Callable, Hashable

from opsrepo.model.finding import Finding
from opsrepo.toolchain.compiler import Compiled

Library = tuple[bytes, Compiled, tuple[Finding, ...]]
"""With the host code that was found in it."""


class Twins:
    """For the columns of one build of one operator. Safe to share between threads."""

    def __init__(self) -> None:
        self._turns: dict[Hashable, threading.Lock] = {}
        self._libraries: dict[Hashable, Library] = {}

    def library(self, essence: Hashable, build: Callable[[], Library]) -> Library:
        """`essence` is all that `build` depends on and that may differ between columns."""
        with self._turns.setdefault(essence, threading.Lock()):
            if essence not in self._libraries:
                self._libraries[essence] = build()
            return self._libraries[essence]
