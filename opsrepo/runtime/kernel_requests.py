"""How a device process has a working tree's kernel compiled at its first launch, by whoever started the run."""

import contextlib
import os
import socket
import struct
import threading
from collections.abc import Callable, Iterator
from pathlib import Path

from opsrepo.runtime.status import CallError, Status

_READY = b"ready"
_CREDENTIALS = struct.Struct("3i")


def request_kernel(address: str, library: Path) -> None:
    """Returns once the library is up to date."""
    with socket.socket(socket.AF_UNIX) as connection, contextlib.suppress(OSError):
        connection.connect(f"\0{address}")
        connection.sendall(os.fsencode(library))
        connection.shutdown(socket.SHUT_WR)
        if connection.recv(len(_READY)) == _READY:
            return
    what = f"{library.parent.name}'s {library.name}" if library.suffix == ".so" else f"the kernel {library.stem}"
    raise CallError(Status.FIND_KERNEL_ERROR, f"{what} could not be built.")


@contextlib.contextmanager
def serving_kernels(build: Callable[[Path], None]) -> Iterator[str]:
    """Yields the address for `request_kernel`. What `build` first raises is raised when the block ends."""
    # An abstract name leaves no file behind, however the run ends.
    address = f"opsrepo-kernels-{os.urandom(12).hex()}"
    failures: dict[bytes, Exception] = {}

    def answer(connection: socket.socket) -> None:
        _, user, _ = _CREDENTIALS.unpack(connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))
        if user != os.geteuid():
            return
        with connection.makefile("rb") as incoming:
            library = incoming.read()
        if library and library not in failures:
            try:
                build(Path(os.path.normpath(os.fsdecode(library))))
            except Exception as error:
                failures[library] = error
            else:
                connection.sendall(_READY, socket.MSG_NOSIGNAL)

    def serve() -> None:
        with contextlib.suppress(OSError):
            while True:
                with listener.accept()[0] as connection, contextlib.suppress(OSError):
                    answer(connection)

    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(f"\0{address}")
        listener.listen()
        thread = threading.Thread(target=serve, daemon=True)
        thread.start()
        try:
            yield address
        finally:
            listener.shutdown(socket.SHUT_RDWR)
        thread.join()
    for error in failures.values():
        raise error
