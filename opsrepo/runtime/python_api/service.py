"""Serves the Python API: operators are called by their definition, with no aclnn layer in between."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from opsrepo.device.device import Device
from opsrepo.device.observer import ObserverFactory
from opsrepo.model.finding import Finding
from opsrepo.model.profile import Profile
from opsrepo.model.tensor import UNKNOWN_RANK
from opsrepo.runtime import executor
from opsrepo.runtime.ascendcl.streams import Streams
from opsrepo.runtime.host.library import HostLibrary
from opsrepo.runtime.operand import Operand
from opsrepo.runtime.python_api.calls import Answer, OperatorCall
from opsrepo.runtime.python_api.last_core import follow_last_core
from opsrepo.runtime.python_api.output_writes import OutputWrites
from opsrepo.runtime.python_api.recycling import Recycler
from opsrepo.runtime.python_api.tile_loops import TileLoops
from opsrepo.runtime.registry import LoadedOperator, OperatorRegistry
from opsrepo.runtime.session import Session
from opsrepo.runtime.status import CallError, Status
from opsrepo.toolchain.host_side.faults import HostError
from opsrepo.toolchain.kernels.harness import find_harness

if TYPE_CHECKING:
    from opsrepo.runtime.host.dsl_operator import DslOperator


class DirectService:
    """`operator` is always a build folder, an operator type, and whether its inference library was built."""

    def __init__(self, session: Session, streams: Streams) -> None:
        self._session = session
        self._tensors, self._workspaces = Recycler(session.memory), Recycler(session.memory)
        self._registries: dict[str, OperatorRegistry] = {}
        self._libraries: dict[str, HostLibrary] = {}
        self._profiled: tuple[Device, list[Profile]] | None = None
        """While launches are profiled: the usual device, and their profiles."""

    def describe(self, operator: Sequence[Any]) -> dict[str, Any]:
        loaded, inference = self._find(operator), self._inference(operator)
        definition, tiling = loaded.definition, loaded.tiling_library
        provided = inference.provides(definition.type) if inference else frozenset()
        return {
            "infers_shapes": "infer_shape" in provided or all(output.shape_follows for output in definition.outputs),
            "infers_dtypes": "infer_dtype" in provided,
            "tiling_values": sorted(tiling.value_inputs(definition)) if tiling else [],
            "inference_values": sorted(inference.value_inputs(definition, "infer_shape")) if inference else [],
        }

    def infer_dtypes(self, operator: Sequence[Any], call: Any) -> dict[str, Any]:
        asked, library = OperatorCall.from_json(call), self._inference(operator)
        assert library is not None
        definition = self._find(operator).definition
        try:
            dtypes = library.infer_dtypes(definition, asked.inputs, asked.outputs, asked.attributes)
        except HostError as error:
            if error.finding is None:
                raise
            return {"crash": vars(error.finding)}
        return {"dtypes": [[dtype.name for dtype in members] for members in dtypes]}

    def stated_shapes(self, operator: Sequence[Any], call: Any) -> list[list[tuple[int, ...]]] | None:
        """None if inference fails."""
        asked, loaded = OperatorCall.from_json(call), self._find(operator)
        library = self._inference(operator) or loaded.tiling_library
        assert library is not None
        try:
            return _stated(library, loaded, asked)
        except HostError:
            return None

    def probe(
        self, operator: Sequence[Any], calls: Sequence[Any], infer: bool, tile: bool, library: str | None
    ) -> list[Any]:
        """Runs host code alone, on many calls. `library` stands in for the operator's tiling library."""
        loaded = self._find(operator)
        if library and library not in self._libraries:
            self._libraries[library] = HostLibrary(Path(library), self._session.soc, loaded.package.source_root)
        tiling = self._libraries[library] if library else loaded.tiling_library
        answers = []
        for call in map(OperatorCall.from_json, calls):
            answer = Answer(call)
            try:
                if infer:
                    answer = self._inferred(operator, call)
                if tile and tiling:
                    call = answer.call
                    result = tiling.tile(
                        loaded.definition, call.inputs, call.outputs, call.attributes, tiler_variant=call.tiler_variant
                    )
                    answer = replace(answer, tiling=result)
            except HostError as error:
                answer = (
                    replace(answer, findings=(error.finding,)) if error.finding else replace(answer, refusal=str(error))
                )
            answers.append(answer.to_json())
        return answers

    def allocate(self, sizes: Sequence[int], filled: Sequence[int] = (), free_first: Sequence[int] = ()) -> list[int]:
        self.free(free_first)
        return self._tensors.allocate(sizes, filled)

    def free(self, addresses: Sequence[int]) -> None:
        self._tensors.free(addresses)

    def run(
        self, operator: Sequence[Any], call: Any, addresses: Sequence[int], writes: bool = False, rounds: bool = False
    ) -> dict[str, Any]:
        """With `writes`, the reply tells which core wrote each part of the outputs; with `rounds`, if any loops."""
        recorded, tiles = OutputWrites(), TileLoops()
        reply = self.launch(operator, call, addresses, [recorded.observer] * writes + [tiles.observer] * rounds)
        return {**reply, "writes": recorded.spans, "loops": tiles.loops}

    def last_core(self, operator: Sequence[Any], call: Any) -> dict[str, Any]:
        return follow_last_core(self._session, self._find(operator), OperatorCall.from_json(call))

    def launch(
        self,
        operator: Sequence[Any],
        call: Any,
        addresses: Sequence[int],
        observers: Iterable[ObserverFactory],
        are_copies: bool = True,
    ) -> dict[str, Any]:
        """`addresses` has one entry for each input tensor, then for each output. For services that watch a launch.

        `are_copies` says that the caller has just filled the inputs, unseen.
        """
        loaded, asked, session = self._find(operator), OperatorCall.from_json(call), self._session
        answer, launched = Answer(asked), False
        if executor.has_no_work(loaded.definition, asked.outputs):
            return {**answer.to_json(), "launched": False}
        places = iter(addresses)
        inputs, outputs = (
            [[Operand(s, next(places)) for s in m] for m in side] for side in (asked.inputs, asked.outputs)
        )
        for operand in (operand for members in inputs for operand in members if are_copies):
            session.memory.mark_written(operand.start, operand.spec.nbytes)
        with session.collecting() as findings:
            try:
                plan = executor.prepare(
                    session, loaded, asked.column, asked.inputs, asked.outputs, asked.attributes, asked.tiler_variant
                )
                answer = replace(answer, tiling=plan.tiling)
                with self._workspace(plan.workspace_size) as workspace:
                    launched = True
                    shapes = executor.launch(session, plan, inputs, outputs, workspace, observers).shapes
                reshaped = [[shapes.get(i, spec.shape) for spec in members] for i, members in enumerate(asked.outputs)]
                answer = replace(answer, call=asked.with_output_shapes(reshaped))
            except executor.TilingRefused as error:
                answer = replace(answer, refusal=str(error))
            except CallError as error:
                if not any(finding.severity == "error" for finding in findings):
                    findings.append(_finding_for(loaded, asked.column, error))
        return {**replace(answer, findings=tuple(findings)).to_json(), "launched": launched}

    def begin_profile(self) -> None:
        from opsrepo.runtime.profiling import ProfilingDevice

        session = self._session
        self._profiled = session.device, []
        session.device = ProfilingDevice(session.soc, session.memory, find_harness(), self._profiled[1].append)

    def end_profile(self) -> dict[str, Any] | None:
        """That of the last launch since `begin_profile`."""
        (self._session.device, profiles), self._profiled = self._profiled or (self._session.device, []), None
        return profiles[-1].to_json() if profiles else None

    @contextmanager
    def _workspace(self, nbytes: int) -> Iterator[int]:
        addresses = self._workspaces.allocate([nbytes] if nbytes else [])
        try:
            yield addresses[0] if addresses else 0
        finally:
            self._workspaces.free(addresses)

    def _inferred(self, operator: Sequence[Any], call: OperatorCall) -> Answer:
        """An output with an unknown extent keeps the shape that it came with."""
        loaded = self._find(operator)
        library = self._inference(operator) or loaded.tiling_library
        assert library is not None
        shapes = _stated(library, loaded, call)
        unset: tuple[int, ...] = ()
        if isinstance(library, HostLibrary) and any(UNKNOWN_RANK in members for members in shapes):
            plain = library.infer_shapes(loaded.definition, call.inputs, call.outputs, call.attributes)
            unset = tuple(at for at, members in enumerate(shapes) if members != plain[at])
            # A reduction that appends its extents one by one leaves a scalar alone.
            shapes = plain if len(unset) == sum(map(bool, shapes)) else shapes
        known = [
            [shape if min(shape, default=0) >= 0 else spec.shape for shape, spec in zip(found, members, strict=True)]
            for found, members in zip(shapes, call.outputs, strict=True)
        ]
        return Answer(call.with_output_shapes(known), inferred=known == shapes, unset=unset)

    def _find(self, operator: Sequence[Any]) -> LoadedOperator:
        folder, op_type, _ = operator
        if folder not in self._registries:
            self._registries[folder] = OperatorRegistry(self._session.soc, [Path(folder)])
        return self._registries[folder].find(op_type)

    def _inference(self, operator: Sequence[Any]) -> "HostLibrary | DslOperator | None":
        """Older operators keep their inference functions in their tiling file."""
        loaded = self._find(operator)
        for library in (loaded.inference_library if operator[2] else None, loaded.tiling_library):
            if library and library.provides(loaded.definition.type) - {"tiling"}:
                return library
        return None


def _stated(
    library: "HostLibrary | DslOperator", operator: LoadedOperator, call: OperatorCall
) -> list[list[tuple[int, ...]]]:
    """Only C++ can leave an output alone."""
    infer = library.stated_shapes if isinstance(library, HostLibrary) else library.infer_shapes
    return infer(operator.definition, call.inputs, call.outputs, call.attributes)


def _finding_for(operator: LoadedOperator, column: int, error: CallError) -> Finding:
    """For a fault that the runtime sees, at no particular line."""
    kernel = operator.kernel(column)[1]
    file = str((operator.package.source_root or Path()) / kernel.source)
    kind = "host-fault" if error.status == Status.TILING_ERROR else "kernel-fault"
    return Finding(file, kernel.line, "error", kind, str(error))
