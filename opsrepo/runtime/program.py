"""The device process for a program that launches kernels itself.

Such a kernel is a function of the program, so the program is loaded here and its ACL calls come by a callback.
"""

import argparse
import ctypes
import mmap
import os
import signal
import sys
import traceback
from pathlib import Path
from typing import NoReturn

from opsrepo.model import wire
from opsrepo.model.errors import OpsrepoError
from opsrepo.package.vendors import device_soc
from opsrepo.runtime.program_service import ProgramService
from opsrepo.runtime.server import Server
from opsrepo.runtime.session import Session
from opsrepo.toolchain.acl import acl_libraries
from opsrepo.toolchain.compiler import Compiler
from opsrepo.toolchain.program import ENTRY_POINT

_Answer = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_char_p)
_LIBC = ctypes.CDLL(None)
_NO_ACCESS = 0


class ProgramServer(Server):
    def __init__(self, session: Session, settings: argparse.Namespace) -> None:
        super().__init__(session)
        self._services["program"] = ProgramService(session, self._streams, settings)
        self._hides_memory = settings.mode == "npu"
        self._window = mmap.mmap(session.memory.fd, session.memory.size)
        self._callback = _Answer(self._answer_in_process)
        self._reply = ctypes.create_string_buffer(0)

    def attach(self) -> None:
        memory = self._session.memory
        attach = ctypes.CDLL(os.fspath(acl_libraries(Compiler())[0])).OpsrepoAttachDevice
        attach.argtypes = (_Answer, ctypes.c_size_t, ctypes.c_size_t, ctypes.c_void_p)
        attach(self._callback, memory.base, memory.size, ctypes.addressof(ctypes.c_char.from_buffer(self._window)))
        self._protect(_NO_ACCESS)

    def _protect(self, access: int) -> None:
        """As with a real card, host code that dereferences a device pointer must fault. Copies use the window."""
        if self._hides_memory:
            memory = self._session.memory
            _LIBC.mprotect(ctypes.c_size_t(memory.base), ctypes.c_size_t(memory.size), access)

    def _answer_in_process(self, request: bytes) -> int:
        try:
            self._protect(mmap.PROT_READ | mmap.PROT_WRITE)
            self._reply = ctypes.create_string_buffer(wire.encode(self.answer(wire.decode(request))))
            sys.stdout.flush()
            self._protect(_NO_ACCESS)
        except BaseException:
            # ctypes would swallow it, and the program would carry on.
            traceback.print_exc()
            os._exit(1)
        return ctypes.addressof(self._reply)


def _run(settings: argparse.Namespace) -> NoReturn:
    server = ProgramServer(Session.from_environment(device_soc(os.environ)), settings)
    server.attach()
    for number in (signal.SIGINT, signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    try:
        program = ctypes.CDLL(os.fspath(settings.program))
    except OSError as error:
        raise OpsrepoError(f"cannot load the program: {error}") from None
    words = list(map(os.fsencode, settings.words))
    program[ENTRY_POINT](len(words), (ctypes.c_char_p * (len(words) + 1))(*words))
    raise AssertionError("the program's start-up code ends the process")


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--mode", choices=["cpu", "npu"], required=True)
    parser.add_argument("--root", type=Path, required=True, help="what the names of its sources are relative to")
    parser.add_argument("--quiet", action="store_true", help="findings go only to the journal")
    parser.add_argument("--auto-sync", action=argparse.BooleanOptionalAction, default=True)
    parser.add_argument("program", type=Path)
    parser.add_argument("words", nargs=argparse.REMAINDER, help="its name and its arguments")
    try:
        _run(parser.parse_args())
    except OpsrepoError as error:
        sys.exit(f"opsrepo: error: {error}")
