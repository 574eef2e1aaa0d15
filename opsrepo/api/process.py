"""The device process behind the Python API. It starts on first use, and again after it has died."""

import contextlib
import mmap
import os
import signal
import socket
import subprocess
import tempfile
import threading
import weakref
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TextIO

import numpy as np
from numpy.typing import NDArray

from opsrepo.api.arrays import Array, array_type
from opsrepo.api.forks import delaying_forks
from opsrepo.files import decode_text
from opsrepo.model import wire
from opsrepo.model.errors import OpsrepoError
from opsrepo.model.tensor import TensorSpec
from opsrepo.runtime.status import CallError, Status

MAX_PRINTED_BYTES = 1 << 20
_MOST_FREED_LATER = 1 << 20
_devices: "weakref.WeakSet[DeviceProcess]" = weakref.WeakSet()


class DeviceDied(OpsrepoError):
    """The message says how the process ended."""


class DeviceProcess:
    def __init__(
        self, launcher: Callable[[], Path], environment: Mapping[str, str], terminal: TextIO | None = None
    ) -> None:
        """`terminal` is for a launcher that is a debugger: it prints there, reads our input, and is never killed."""
        self.lock = threading.RLock()
        """Hold it across calls that must meet the same process."""
        self.launcher = launcher
        self.environment = environment
        self._terminal = terminal
        self._connection: _Connection | None = None
        self._printed = ""
        self._done_with: list[int] = []
        """The next allocation frees these, which spares a small call a message."""
        _devices.add(self)

    @property
    def pid(self) -> int | None:
        return self._connection.process.pid if self._connection and self._connection.is_open else None

    def revive(self) -> None:
        """Between pieces of work: a process that was killed while idle is nobody's fault."""
        if self._connection and (not self._connection.is_open or self._connection.process.poll() is not None):
            self.stop()

    def call(self, method: str, **arguments: Any) -> Any:
        with self.lock:
            if self._connection is None:
                with delaying_forks():
                    self._connection = _Connection(self.launcher(), self.environment, self._terminal)
            connection = self._connection
            try:
                connection.send({"call": method, "function": method, "thread": 0, "arguments": arguments})
                reply = connection.receive()
            except ConnectionError:
                ending = connection.ending()
                self.stop()
                raise DeviceDied(f"the device process {ending}") from None
            except BaseException:
                # After Ctrl-C the reply is still to come, and the kernel may never end.
                self.stop()
                raise
        if reply["status"] != Status.SUCCESS:
            raise CallError(Status(reply["status"]), reply["message"])
        return reply["value"]

    @contextlib.contextmanager
    def allocated(self, sizes: Sequence[int], filled: Sequence[int] = ()) -> Iterator[list[int]]:
        """Poisoned device memory, but for the positions in `filled`. Addresses added to the list are freed with it."""
        with self.lock:
            done, self._done_with = self._done_with, []
            addresses, pid = self.call("direct.allocate", sizes=sizes, filled=filled, free_first=done), self.pid
        try:
            yield addresses
        finally:
            if self.pid == pid and len(addresses) == len(sizes) and sum(sizes) <= _MOST_FREED_LATER:
                self._done_with += addresses
            elif self.pid == pid:
                self.call("direct.free", addresses=addresses)

    def tensor(self, address: int, spec: TensorSpec) -> Array:
        """A view of device memory."""
        assert self._connection is not None
        elements = self._connection.memory[address - self._connection.base :][: spec.nbytes]
        return elements.view(array_type(spec.dtype)).reshape(spec.storage_shape or spec.shape)

    def take_printed(self) -> str:
        """What operators have printed since this was last asked."""
        printed, self._printed = self._printed, ""
        return printed + (self._connection.take_printed() if self._connection else "")

    def stop(self) -> None:
        with self.lock, delaying_forks():
            self._printed = self.take_printed()
            if self._connection:
                self._connection.close()
            self._connection, self._done_with = None, []

    def retire(self) -> None:
        """Ends the process even while another thread waits for it. No other starts."""

        def refuse() -> Path:
            raise OpsrepoError("the device is no longer in use.")

        self.launcher = refuse
        if connection := self._connection:
            connection.process.kill()
        self.stop()

    def disown(self) -> None:
        """In a child of fork(), where the thread that held the lock does not exist."""
        if self._connection:
            self._connection.disown()
        self.lock, self._connection, self._printed, self._done_with = threading.RLock(), None, "", []


class _Connection:
    def __init__(self, launcher: Path, environment: Mapping[str, str], terminal: TextIO | None) -> None:
        self._socket, theirs = socket.socketpair()
        lifeline, held = os.pipe()
        self._lifeline = os.fdopen(held, "wb")
        self._output = tempfile.TemporaryFile("a+b", buffering=0)  # noqa: SIM115
        with theirs, os.fdopen(lifeline, "rb"):
            self.process = subprocess.Popen(
                [launcher, str(theirs.fileno()), str(lifeline)],
                pass_fds=(theirs.fileno(), lifeline),
                env=environment,
                stdin=None if terminal else subprocess.DEVNULL,
                stdout=terminal or self._output,
                stderr=None if terminal else self._output,
            )
        self._files = (self._socket, self._lifeline, self._output)
        self.close = weakref.finalize(self, _end, self.process, self._files, terminal is not None)
        try:
            greeting = self.receive()
            if greeting["status"] != Status.SUCCESS:
                raise OpsrepoError(greeting["message"])
            _, (descriptor,), *_ = socket.recv_fds(self._socket, 1, 1)
        except ConnectionError:
            raise OpsrepoError(f"the device process {self.ending()} as it started.\n{self.take_printed()}") from None
        self.base: int = greeting["base"]
        with os.fdopen(descriptor, "rb"):
            self.memory: NDArray[np.uint8] = np.frombuffer(mmap.mmap(descriptor, greeting["size"]), np.uint8)

    @property
    def is_open(self) -> bool:
        return self.close.alive

    def send(self, message: object) -> None:
        self._socket.sendall(wire.frame(message), socket.MSG_NOSIGNAL)

    def receive(self) -> Any:
        return wire.read_frame(self._socket.recv)

    def ending(self) -> str:
        try:
            status = self.process.wait(5)
        except subprocess.TimeoutExpired:
            return "stopped answering"
        return f"was ended by a signal ({signal.strsignal(-status)})" if status < 0 else f"exited with status {status}"

    def take_printed(self) -> str:
        if not self.is_open or not (data := os.pread(self._output.fileno(), MAX_PRINTED_BYTES, 0)):
            return ""
        self._output.truncate(0)
        # The device shares this position. Left behind the end, its next text would follow a run of zero bytes.
        self._output.seek(0)
        return decode_text(data)

    def disown(self) -> None:
        self.close.detach()
        for file in self._files:
            file.close()


def _end(process: "subprocess.Popen[bytes]", files: tuple[Any, ...], is_debugger: bool) -> None:
    if is_debugger:
        # The device exits once its socket closes, and the user then quits.
        files[0].close()
    else:
        process.kill()
    process.wait()
    for file in files:
        with contextlib.suppress(OSError):
            file.close()


def _after_fork() -> None:
    """A child gets a device of its own, and must not keep its parent's alive."""
    for device in list(_devices):
        device.disown()


os.register_at_fork(after_in_child=_after_fork)
