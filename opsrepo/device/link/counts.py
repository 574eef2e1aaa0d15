"""Writes out the line counts of libraries that were built with --cov. A device process is killed, and never exits."""

import ctypes

DUMP, RESET = "opsrepo_dump_counts_call_v1", "opsrepo_reset_counts_call_v1"
"""gcov's own two functions, under names that every kind of library exports."""

_unsaved: set["LineCounts"] = set()


class LineCounts:
    def __init__(self, library: ctypes.CDLL) -> None:
        self._functions = [library[DUMP], library[RESET]] if hasattr(library, DUMP) else []

    def touch(self) -> None:
        """Code of the library is about to run."""
        if self._functions:
            _unsaved.add(self)

    def save(self) -> None:
        for function in self._functions:
            function()


def save_counts() -> None:
    while _unsaved:
        _unsaved.pop().save()
