"""Lets a child of fork() use the API, whatever another thread of its parent was doing."""

# Imported for its own fork handler, which must run after ours: it takes a lock that a build needs to finish.
import concurrent.futures.thread  # noqa: F401
import contextlib
import functools
import os
import threading
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

Value = TypeVar("Value")

_changed = threading.Condition()
_busy: list[int] = []
"""The threads that a fork must wait for."""


@contextlib.contextmanager
def delaying_forks() -> Iterator[None]:
    """For builds, imports and starts of processes. A child would keep their locks and pipes, and stall both sides."""
    thread = threading.get_ident()
    with _changed:
        _busy.append(thread)
    try:
        yield
    finally:
        with _changed:
            _busy.remove(thread)
            _changed.notify_all()


def unlocked_cached_property(compute: Callable[[Any], Value]) -> "functools.cached_property[Value]":
    """Before Python 3.12, one holds a lock of the whole class while it computes, which a child would inherit."""
    made = functools.cached_property(compute)
    vars(made)["lock"] = contextlib.nullcontext()
    return made


def _wait() -> None:
    _changed.acquire()
    _changed.wait_for(lambda: set(_busy) <= {threading.get_ident()})


def _start_afresh() -> None:
    global _changed
    _changed = threading.Condition()
    _busy[:] = [thread for thread in _busy if thread == threading.get_ident()]


os.register_at_fork(before=_wait, after_in_parent=lambda: _changed.release(), after_in_child=_start_afresh)
