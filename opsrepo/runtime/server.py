"""The device process. libascendcl starts it with a socket for calls and a pipe that ties it to the program's life."""

import contextlib
import importlib
import os
import signal
import socket
import sys
import traceback
from collections.abc import Mapping
from typing import Any

from opsrepo import startup
from opsrepo.device.link.counts import save_counts
from opsrepo.model import wire
from opsrepo.model.errors import OpsrepoError
from opsrepo.model.soc import SOC_VARIABLE
from opsrepo.package.vendors import served_soc
from opsrepo.runtime.ascendcl.stream_order import StreamOrder
from opsrepo.runtime.ascendcl.streams import Streams
from opsrepo.runtime.journal import Refusal
from opsrepo.runtime.session import Session
from opsrepo.runtime.status import CallError, Status
from opsrepo.toolchain.processes import tie

SERVICES = {
    "acl": "opsrepo.runtime.ascendcl.service:AclService",
    "memory": "opsrepo.runtime.ascendcl.memory:MemoryService",
    "virtual": "opsrepo.runtime.ascendcl.virtual_memory:VirtualMemoryService",
    "aclnn": "opsrepo.runtime.ascendcl.aclnn:AclnnService",
    "graph": "opsrepo.runtime.graph.service:GraphService",
    "program": "opsrepo.runtime.ascendcl.program_service:ProgramService",
    "capture": "opsrepo.runtime.ascendcl.capture:CaptureService",
    "direct": "opsrepo.runtime.python_api.service:DirectService",
    "direct_graph": "opsrepo.runtime.python_api.graphs:DirectGraphService",
    "tensors": "opsrepo.runtime.python_api.tensor_service:TensorService",
}
"""A call is "service.method". A service is made, from the session and the streams, when it is first called."""

_WORK_CALLS = frozenset({"aclnn.run", "graph.make_room", "graph.run", "memory.copy", "memory.fill"}) | {
    *(f"program.{method}" for method in ("open", "allocate", "free", "launch")),
    *(f"capture.{method}" for method in ("begin", "take", "end", "advance")),
}
"""When one of these is refused, the program's results are not what it asked for, whether or not it notices."""


class Server:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._streams = Streams(StreamOrder(session))
        self._services: dict[str, object] = {}

    def answer(self, request: Mapping[str, Any]) -> dict[str, Any]:
        """The fields `errors` and `lost` are for the program's exit status. What it has fetched no longer counts."""
        news, reply = self._session.journal.news, self._answer(request)
        if news and news is not self._session.journal.news and (news.findings or news.refusals):
            return {**reply, "errors": 0, "lost": ""}
        return {**reply, "errors": self._session.errors} if self._session.errors else reply

    def _answer(self, request: Mapping[str, Any]) -> dict[str, Any]:
        self._streams.thread = request["thread"]
        self._session.caller = request["thread"], tuple(request.get("callers", ()))
        self._session.operators.hear(request.get("search_path", []), self._session.warn)
        try:
            service, method = request["call"].split(".")
            return {"status": Status.SUCCESS, "value": getattr(self._service(service), method)(**request["arguments"])}
        except OpsrepoError as error:
            status, message = error.status if isinstance(error, CallError) else Status.INTERNAL_ERROR, str(error)
        except Exception:
            status, message = Status.INTERNAL_ERROR, f"this is a defect in opsrepo.\n{traceback.format_exc()}"
        fatal = request["call"] in _WORK_CALLS or status == Status.INTERNAL_ERROR
        self._session.journal.refusal(Refusal(request["function"], status, message, fatal))
        return {"status": status, "message": message} | (
            {"lost": f"{request['function']} was refused."} if fatal else {}
        )

    def _service(self, name: str) -> object:
        if name not in self._services:
            module, _, class_name = SERVICES[name].partition(":")
            self._services[name] = getattr(importlib.import_module(module), class_name)(self._session, self._streams)
        return self._services[name]


def send(connection: socket.socket, message: object) -> None:
    connection.sendall(wire.frame(message))


def _serve(connection: socket.socket, soc: str) -> None:
    """`soc` is the one that the program names, if any. It ends with a ConnectionError, when the program has gone."""
    try:
        session = Session.from_environment(served_soc({**os.environ, SOC_VARIABLE: soc} if soc else os.environ))
    except (OpsrepoError, OSError) as error:
        refusal = {"status": Status.INTERNAL_ERROR, "message": f"the device cannot start: {error}"}
        send(connection, refusal)
        return
    send(connection, {"status": Status.SUCCESS, "base": session.memory.base, "size": session.memory.size})
    socket.send_fds(connection, [b"m"], [session.memory.fd])
    session.connection = connection
    server = Server(session)
    startup.finish_starting()
    with connection.makefile("rb") as incoming:
        while True:
            reply = server.answer(wire.read_frame(incoming.read))
            sys.stdout.flush()
            save_counts()
            send(connection, reply)


def main() -> None:
    descriptor, lifeline = map(int, sys.argv[1:3])
    # The device ties itself, since its launcher may be a debugger, which must live on.
    tie(lifeline, os.getpid())
    # Ctrl-C reaches the whole process group, and is the program's to handle.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with socket.socket(fileno=descriptor) as connection, contextlib.suppress(ConnectionError):
        _serve(connection, "".join(sys.argv[3:4]))
