"""Starts programs and forks that end with this process, however it ends.

Each has a lifeline: a pipe whose writing end only this process holds. When that closes, the system sends a signal.
"""

import contextlib
import fcntl
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from multiprocessing.process import BaseProcess

# Linux schedules a new session apart, which undoes the user's `nice`. Python 3.10 has no other safe way.
_OWN_GROUP: dict[str, Any] = {"process_group": 0} if sys.version_info >= (3, 11) else {"start_new_session": True}

_tools: set["subprocess.Popen[bytes]"] = set()
_tools_lock = threading.Lock()


def tie(lifeline: int, target: int, ending: int = signal.SIGKILL) -> None:
    """`lifeline` is the reading end. `target` is a process or, if negative, a group. A reused number is never hit."""
    with contextlib.suppress(ProcessLookupError):
        fcntl.fcntl(lifeline, fcntl.F_SETOWN, target)
    fcntl.fcntl(lifeline, fcntl.F_SETSIG, ending)
    fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)


@contextlib.contextmanager
def tied(
    command: Sequence[str | Path], group: bool = False, ending: int = signal.SIGKILL, **options: Any
) -> Iterator["subprocess.Popen[bytes]"]:
    """The program is ended when the block ends, or when this process dies.

    With `group` its children are ended too, but it must not use the terminal.
    """
    lifeline, held = os.pipe()
    with (
        open(lifeline, "rb"),
        open(held, "wb") as holder,
        subprocess.Popen(command, pass_fds=[lifeline], **(_OWN_GROUP if group else {}), **options) as process,
    ):
        tie(lifeline, -process.pid if group else process.pid, ending)
        try:
            yield process
        finally:
            holder.close()
            process.kill()


@contextlib.contextmanager
def tied_fork(work: Callable[[], object], group: bool = False) -> Iterator["BaseProcess"]:
    """As `tied`, for a fork of this process that does `work`."""
    import multiprocessing

    def start() -> None:
        if group:
            os.setpgid(0, 0)
        tie(lifeline, -os.getpid() if group else os.getpid())
        holder.close()
        work()

    lifeline, held = os.pipe()
    with open(lifeline, "rb"), open(held, "wb") as holder:
        child = multiprocessing.get_context("fork").Process(target=start)
        child.start()
        try:
            yield child
        finally:
            holder.close()
            child.kill()
            child.join()


def run_tool(
    command: Sequence[str | Path],
    cwd: Path | None = None,
    environment: dict[str, str] | None = None,
    seconds: float | None = None,
) -> tuple[int, bytes]:
    """Returns its exit status and what it printed. Past `seconds`, it raises TimeoutExpired."""
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    # A compiler removes its temporary files on SIGTERM.
    with tied(command, group=True, ending=signal.SIGTERM, cwd=cwd, env=environment, **streams) as process:
        with _tools_lock:
            _tools.add(process)
        try:
            printed, _ = process.communicate(timeout=seconds)
        finally:
            with _tools_lock:
                _tools.remove(process)
    return process.returncode, printed


def end_tools() -> None:
    """For Ctrl-C, which reaches only the main thread and the terminal's own process group."""
    with _tools_lock:
        for process in _tools:
            if process.returncode is None:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGTERM)
