"""Runs an AI CPU kernel: ordinary C++, on copies of its tensors that end at pages which no access may touch."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from opsrepo.files import line_matching
from opsrepo.model.finding import Finding
from opsrepo.model.prototype import AiCpuInfo, Prototype
from opsrepo.model.tensor import Specs, TensorSpec
from opsrepo.runtime.host.fenced_tensor import MARKS, FencedTensor
from opsrepo.runtime.host.guarded_library import GuardedLibrary
from opsrepo.runtime.host.messages import describe_attributes
from opsrepo.runtime.journal import LaunchRecord
from opsrepo.runtime.operand import Operands
from opsrepo.runtime.registry import LoadedOperator
from opsrepo.runtime.session import Session
from opsrepo.runtime.status import CallError, Status
from opsrepo.toolchain.host_side.faults import HostError

_SET_SUBTYPE = 'a kernel that decides its shapes needs "subTypeOfInferShape": "3" in its opInfo'
_FOREVER_SECONDS = 1e9
_LOOP_SECONDS_FACTOR = 6
"""A kernel issues no instructions to show that it is alive, so it gets longer than a loop on an AI Core."""


def check_dtypes(info: AiCpuInfo, prototype: Prototype, inputs: Specs, outputs: Specs) -> None:
    for listed, ports, given in (
        (info.signature.inputs, prototype.inputs, inputs),
        (info.signature.outputs, prototype.outputs, outputs),
    ):
        by_name = {port.name: port for port in listed}
        for index, (port, specs) in enumerate(zip(ports, given, strict=True)):
            stated = by_name.get(port.name) or (listed[index] if len(listed) == len(ports) else None)
            for spec in specs:
                if stated and stated.dtypes and spec.dtype not in stated.dtypes:
                    raise CallError(
                        Status.PARAM_INVALID,
                        f"'{port.name}' is {spec.dtype}, but {info.signature.file} lists only "
                        f"{', '.join(map(str, stated.dtypes))} for the AI CPU kernel.",
                    )


class AiCpuLibrary(GuardedLibrary):
    ENTRY_POINT = "opsrepo_aicpu_call_v1"

    def compute(self, request: dict[str, Any], tensors: Sequence[FencedTensor], source: str) -> list[tuple[int, ...]]:
        """Returns the outputs' shapes."""
        activity = f"the AI CPU kernel of {request['type']}"
        reply = self._exchange(request)
        if "fault" in reply:
            finding = self._finding(reply, activity, fallback_file=source)
            places = (tensor.place_of(reply["fault"]["address"]) for tensor in tensors)
            if reply["fault"]["cause"] == "memory" and (place := next(filter(None, places), None)):
                raise HostError.of(replace(finding, kind="gm-bounds", message=f"{activity} reaches {place}"))
            raise HostError.of(replace(finding, kind="kernel-fault"))
        if "status" not in reply:
            raise CallError(
                Status.FIND_KERNEL_ERROR,
                f'{source} does not call REGISTER_CPU_KERNEL for "{request["type"]}". '
                f"It registers: {', '.join(reply['types']) or 'nothing'}.",
            )
        if reply["status"] != 0:
            raise self._refusal(reply, f"{activity} returned {reply['status']}:", "KERNEL_LOG_ERROR")
        return [tuple(shape) for shape in reply["shapes"]]


class _Launch:
    def __init__(
        self, session: Session, operator: LoadedOperator, prototype: Prototype, inputs: Operands, outputs: Operands
    ) -> None:
        kernel = operator.entry.ai_cpu
        library = operator.library(AiCpuLibrary, kernel.library if kernel else None)
        if kernel is None or library is None:
            raise CallError(Status.FIND_KERNEL_ERROR, f"{operator.package.name} has no AI CPU kernel for it.")
        library.time_limit = _LOOP_SECONDS_FACTOR * session.device.options.loop_seconds or _FOREVER_SECONDS
        self._session, self._library, self._prototype = session, library, prototype
        self._decides_shapes = kernel.info.decides_shapes
        self._source = os.path.join(operator.package.source_root or "", kernel.source)
        self._inputs, self._outputs = (
            [FencedTensor(port.name, operand) for port, members in zip(ports, side, strict=True) for operand in members]
            for ports, side in ((prototype.inputs, inputs), (prototype.outputs, outputs))
        )

    def run(self, attributes: Mapping[str, Any], may_change_inputs: bool) -> list[TensorSpec]:
        memory = self._session.memory
        specs = self._compute(attributes, MARKS)
        watched = self._inputs if may_change_inputs else []
        changed = [(each, each.elements.copy()) for each in watched if (each.elements != self._bytes(each)).any()]
        for output, spec in zip(self._outputs, specs, strict=True):
            memory.view(output.operand.start, spec.nbytes)[:] = output.elements[: spec.nbytes]
            memory.mark_written(output.operand.start, spec.nbytes)
        if self._session.device.options.wants("unwritten-output"):
            self._check_written(attributes, specs)
        # On the chip the kernel has the tensors themselves, and some give their results in their inputs.
        for each, elements in changed:
            self._bytes(each)[:] = elements
            memory.mark_written(each.operand.start, len(elements))
        return specs

    def _bytes(self, tensor: FencedTensor) -> NDArray[np.uint8]:
        return self._session.memory.view(tensor.operand.start, tensor.operand.spec.nbytes)

    def _compute(self, attributes: Mapping[str, Any], marks: NDArray[np.uint8]) -> list[TensorSpec]:
        for each in self._inputs:
            each.elements[:] = self._bytes(each)
        for each in self._outputs:
            each.fill(marks)
        request = {
            "call": "compute",
            "type": self._prototype.type,
            "inputs": [each.describe() for each in self._inputs],
            "outputs": [each.describe() for each in self._outputs],
            "attributes": describe_attributes(self._prototype, attributes),
        }
        shapes = self._library.compute(request, [*self._inputs, *self._outputs], self._source)
        if self._session.device.options.wants("gm-bounds"):
            for place in filter(None, (each.stray_write() for each in (*self._inputs, *self._outputs))):
                self._fail("gm-bounds", f"writes {place}")
        return [self._result(output, shape) for output, shape in zip(self._outputs, shapes, strict=True)]

    def _result(self, output: FencedTensor, shape: tuple[int, ...]) -> TensorSpec:
        room = output.operand.spec
        spec = replace(room, shape=shape)
        if not self._decides_shapes:
            if spec.size != room.size:
                self._fail("kernel-fault", f"sets '{output.name}' to {spec}, but inference gave {room}", _SET_SUBTYPE)
            return room
        if min(shape, default=0) < 0 or spec.size > room.size:
            self._fail("kernel-fault", f"sets '{output.name}' to {spec}, but its largest shape is {room}")
        return spec

    def _check_written(self, attributes: Mapping[str, Any], specs: Sequence[TensorSpec]) -> None:
        """A result may equal the filling by chance, so a second run with another filling decides."""
        suspects = [output.still_holds(MARKS, spec) for output, spec in zip(self._outputs, specs, strict=True)]
        if not any(each.any() for each in suspects) or self._compute(attributes, ~MARKS) != specs:
            return
        for output, spec, suspect in zip(self._outputs, specs, suspects, strict=True):
            if len(gaps := np.flatnonzero(suspect & output.still_holds(~MARKS, spec))):
                message = f"does not write {len(gaps):,} of the {len(suspect):,} elements of '{output.name}'"
                self._fail("unwritten-output", message, f"the first is element {gaps[0]:,}")

    def _fail(self, kind: str, message: str, *details: str) -> NoReturn:
        message = f"the AI CPU kernel of {self._prototype.type} {message}"
        line = line_matching(Path(self._source), rf'REGISTER_CPU_KERNEL\s*\(\s*(?:\w|"{self._prototype.type}")')
        raise HostError.of(Finding(self._source, line, "error", kind, message, details))


def launch(
    session: Session,
    operator: LoadedOperator,
    prototype: Prototype,
    inputs: Operands,
    outputs: Operands,
    attributes: Mapping[str, Any],
    is_fallback: bool = False,
    may_change_inputs: bool = False,
) -> list[list[tuple[int, ...]]]:
    """The tensors are contiguous, and listed by the prototype's ports. Returns the outputs' shapes."""
    ports = zip((*prototype.inputs, *prototype.outputs), (*inputs, *outputs), strict=True)
    dtypes = ", ".join(f"{port.name}={members[0].spec.dtype}" for port, members in ports if members)
    session.journal.launch(LaunchRecord(prototype.type, operator.package.name, 0, 1, dtypes), is_fallback)
    try:
        specs = iter(_Launch(session, operator, prototype, inputs, outputs).run(attributes, may_change_inputs))
    except HostError as error:
        if (finding := error.finding) is None:
            raise
        session.report([finding])
        message = f"its kernel failed at {finding.file}:{finding.line} ({finding.kind})."
        raise CallError(Status.RUNTIME_ERROR, message) from None
    finally:
        session.journal.end_of_launch()
    return [[next(specs).shape for _ in members] for members in outputs]
