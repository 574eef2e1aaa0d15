"""Graph mode for C++ programs: each public method serves one call of sdk/graph/src/session.cpp."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from opsrepo.files import write_file
from opsrepo.model.errors import OpsrepoError
from opsrepo.model.formats import FORMAT_CODES
from opsrepo.runtime.ascendcl.streams import Handles, Streams
from opsrepo.runtime.graph.compiled import CompiledGraph
from opsrepo.runtime.graph.inference import is_static
from opsrepo.runtime.graph.messages import Described, read_graph, read_spec
from opsrepo.runtime.graph.nodes import Graph
from opsrepo.runtime.graph.picture import dump_picture, svg
from opsrepo.runtime.graph.view import listing, view_of
from opsrepo.runtime.operand import Operand
from opsrepo.runtime.session import Session
from opsrepo.runtime.status import CallError, Status

_DEVICE_OPTION = "ge.exec.deviceId"
_HARMLESS_OPTIONS = frozenset({_DEVICE_OPTION, "ge.graphRunMode"})


@dataclass
class Added:
    graph: Graph
    compiled: CompiledGraph | None = None
    pictured: int | None = None
    """How many schedules it had made when its picture was last drawn."""


class GraphService:
    def __init__(self, session: Session, streams: Streams) -> None:
        self._session = session
        self._memory = session.memory
        self._initialised = False
        self._sessions: Handles[dict[int, Added]] = Handles("session", Status.UNINITIALIZE)
        self._warnings: dict[str, None] = {}
        self._upload_sizes: dict[int, int] = {}

    def initialise(self, options: Mapping[str, str]) -> None:
        self._check_options(options)
        self._initialised = True

    def finalise(self) -> None:
        self._initialised = False
        for handle in list(self._sessions):
            self.close(handle)

    def take_warnings(self) -> str:
        warnings, self._warnings = self._warnings, {}
        return "\n".join(warnings)

    def open(self, options: Mapping[str, str]) -> int:
        self._require_initialised()
        self._check_options(options)
        return self._sessions.add({})

    def close(self, session: int) -> None:
        """Also for one that GEFinalize has closed: programs delete their sessions before or after it."""
        for added in self._sessions.pop(session, {}).values():
            if added.compiled:
                added.compiled.close()

    def make_room(self, sizes: Sequence[int]) -> list[int]:
        """For the tensors of the caller's next request."""
        addresses: list[int] = []
        try:
            for size in sizes:
                addresses.append(self._memory.allocate(size))
                self._upload_sizes[addresses[-1]] = size
        except OpsrepoError as error:
            with self._consuming(addresses):
                raise CallError(Status.RT_MEMORY_ALLOCATION, str(error)) from None
        return addresses

    def release(self, addresses: Sequence[int]) -> None:
        for address in addresses:
            self._memory.free(address)

    def add(
        self, session: int, graph_id: int, graph: Described, options: Mapping[str, str], uploads: Sequence[int]
    ) -> None:
        read = self._read(graph, uploads)
        self._check_options(options)
        graphs = self._graphs(session)
        if graph_id in graphs:
            raise CallError(
                Status.PARAM_INVALID, f"the session has a graph {graph_id} already. Call RemoveGraph first."
            )
        graphs[graph_id] = Added(read)

    def remove(self, session: int, graph_id: int) -> None:
        if compiled := self._added(session, graph_id).compiled:
            compiled.close()
        del self._sessions[session][graph_id]

    def compile(self, session: int, graph_id: int) -> None:
        with self._compiled(self._added(session, graph_id)):
            pass

    def run(self, session: int, graph_id: int, inputs: Sequence[Described], uploads: Sequence[int]) -> list[Any]:
        with self._consuming(uploads), self._compiled(self._added(session, graph_id)) as compiled:
            outputs = compiled.run([self._input(index, each, uploads[index]) for index, each in enumerate(inputs)])
        return [
            {
                "dtype": output.spec.dtype.code,
                "shape": output.spec.shape,
                "format": FORMAT_CODES[output.spec.format],
                "address": output.address,
                "size": output.spec.nbytes,
            }
            for output in outputs
        ]

    def dump(self, graph: Described, path: str, uploads: Sequence[int]) -> None:
        read = self._read(graph, uploads)
        try:
            view = view_of(read, CompiledGraph(self._session, read, self._warn))
        except OpsrepoError as error:
            view = view_of(read, None, error)
        stem = path.removesuffix(".txt")
        try:
            write_file(Path(f"{stem}.txt"), listing(view))
            write_file(Path(f"{stem}.svg"), svg(view))
        except OSError as error:
            raise CallError(Status.INVALID_FILE, f"{stem}.txt: cannot be written: {error.strerror}.") from None

    def _require_initialised(self) -> None:
        if not self._initialised:
            raise CallError(Status.UNINITIALIZE, "called before GEInitialize, or after GEFinalize.")

    def _graphs(self, session: int) -> dict[int, Added]:
        self._require_initialised()
        return self._sessions[session]

    def _added(self, session: int, graph_id: int) -> Added:
        graphs = self._graphs(session)
        if graph_id not in graphs:
            raise CallError(Status.PARAM_INVALID, f"the session has no graph {graph_id}: no AddGraph of it succeeded.")
        return graphs[graph_id]

    def _check_options(self, options: Mapping[str, str]) -> None:
        if options.get(_DEVICE_OPTION, "0").strip() != "0":
            message = f"{_DEVICE_OPTION} is '{options[_DEVICE_OPTION]}'. The emulator has only device 0."
            raise CallError(Status.RT_INVALID_DEVICEID, message)
        for name in sorted(options.keys() - _HARMLESS_OPTIONS):
            self._warn(f"the graph option {name} has no effect on the emulator.")

    def _warn(self, message: str) -> None:
        self._warnings[message] = None
        self._session.warn(message)

    @contextmanager
    def _consuming(self, uploads: Sequence[int]) -> Iterator[None]:
        try:
            yield
        finally:
            for address in uploads:
                del self._upload_sizes[address]
                self._memory.free(address)

    def _read(self, graph: Described, uploads: Sequence[int]) -> Graph:
        with self._consuming(uploads):
            return read_graph(
                graph, lambda at: self._memory.view(uploads[at], self._upload_sizes[uploads[at]]).tobytes()
            )

    def _input(self, index: int, described: Described, address: int) -> Operand:
        spec, size = read_spec(described), self._upload_sizes[address]
        if is_static(spec):
            if size < spec.nbytes:
                raise CallError(
                    Status.PARAM_INVALID,
                    f"input {index} is described as {spec}, which is {spec.nbytes:,} bytes, but it holds {size:,}.",
                )
            if size > spec.nbytes:
                elements = self._memory.view(address, spec.nbytes).copy()
                self._memory.reuse(address, spec.nbytes)
                self._memory.view(address, spec.nbytes)[:] = elements
            self._memory.mark_written(address, spec.nbytes)
        return Operand(spec, address)

    @contextmanager
    def _compiled(self, added: Added) -> Iterator[CompiledGraph]:
        try:
            added.compiled = added.compiled or CompiledGraph(self._session, added.graph, self._warn)
            yield added.compiled
        except OpsrepoError as error:
            dump_picture(added.graph, added.compiled, error, self._warn)
            added.pictured = None
            raise
        if added.pictured != added.compiled.schedules_made:
            dump_picture(added.graph, added.compiled, None, self._warn)
            added.pictured = added.compiled.schedules_made
