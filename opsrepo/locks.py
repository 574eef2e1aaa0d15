"""Locks between processes and between threads. The system releases one when its holder dies."""

import contextlib
import fcntl
import os
from pathlib import Path
from typing import BinaryIO


def locked(path: Path, mode: int = fcntl.LOCK_EX) -> BinaryIO:
    """The lock is held until the result is closed. Its holder may remove the file."""
    while True:
        path.parent.mkdir(parents=True, exist_ok=True)
        with contextlib.ExitStack() as undo:
            file = undo.enter_context(path.open("ab"))
            fcntl.flock(file, mode)
            if os.fstat(file.fileno()).st_nlink:
                undo.pop_all()
                return file
