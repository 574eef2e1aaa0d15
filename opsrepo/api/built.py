"""One operator as the working tree or a package supplies it, and the calls that the device process answers for it."""

import contextlib
import copy
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from opsrepo.api import tiling_fields
from opsrepo.api.arrays import Array
from opsrepo.api.errors import FindingsError
from opsrepo.api.forks import unlocked_cached_property
from opsrepo.api.process import DeviceDied, DeviceProcess
from opsrepo.api.supplier import Supplier
from opsrepo.model.dtype import DTYPE_BY_NAME, DType
from opsrepo.model.finding import Finding
from opsrepo.model.kernel import KernelInfo
from opsrepo.model.tensor import TensorSpec
from opsrepo.model.tiling import Tiling, TilingStruct
from opsrepo.runtime import fractals
from opsrepo.runtime.python_api.calls import Answer, OperatorCall, Reach
from opsrepo.runtime.status import CallError

Arrays = Sequence[Sequence[Array]]
"""One list for each parameter of a definition."""
_COMPARED_AT_ONCE = 1 << 16


@dataclass(frozen=True)
class Run(Answer):
    launched: bool = False
    """False for a refusal, for a fault in host code, and when every output is empty."""
    outputs: Arrays = ()
    printed: str = ""
    output_addresses: Sequence[int] = ()
    reply: dict[str, Any] = field(default_factory=dict)
    """All that the device process answered, for services that add to it."""


class BuiltOperator:
    """Probes and runs never raise for a fault in the operator: their answers carry findings and refusals."""

    def __init__(self, tree: Supplier, op_type: str, device: DeviceProcess) -> None:
        self.tree = tree
        self.inference_failure = tree.build_for_calls()
        self.definition = tree.definition(op_type)
        self.device = device
        self.source = tree.source
        self.soc = tree.soc
        self._kernels: dict[int, KernelInfo] = {}
        self._inferred: tuple[OperatorCall, Answer] | None = None
        self.handle = [str(tree.folder), op_type, self.inference_failure is None]

    def on_another_device(self) -> "BuiltOperator":
        """For another thread, once the columns that it will launch are built."""
        twin = copy.copy(self)
        twin.device = DeviceProcess(self.device.launcher, self.device.environment)
        return twin

    @unlocked_cached_property
    def _host(self) -> dict[str, Any]:
        self.device.revive()
        return dict(self.device.call("direct.describe", operator=self.handle))

    @property
    def infers_shapes(self) -> bool:
        return bool(self._host["infers_shapes"])

    @property
    def tiling_value_inputs(self) -> frozenset[int]:
        """The inputs whose elements the tiling function reads."""
        return frozenset(self._host["tiling_values"])

    @property
    def shape_value_inputs(self) -> frozenset[int]:
        """The inputs whose elements shape inference reads."""
        return frozenset(self._host["inference_values"])

    @unlocked_cached_property
    def value_inputs(self) -> frozenset[int]:
        """The inputs whose elements host code may read. Their specs carry a value."""
        scalars = {index for index, each in enumerate(self.definition.inputs) if each.passed_as != "tensor"}
        return frozenset({*scalars, *self.tiling_value_inputs, *self.shape_value_inputs})

    def build_columns(self, columns: Iterable[int]) -> None:
        """A launch compiles its own column. This compiles several at once, and before anything is timed."""
        self.tree.build_columns(self.definition, columns)

    def kernel(self, column: int) -> KernelInfo:
        if column not in self._kernels:
            self._kernels[column] = self.tree.kernel(self.definition, column)
        return self._kernels[column]

    @property
    def kernels(self) -> list[KernelInfo]:
        """By column. It compiles them all."""
        columns = range(self.definition.column_count)
        self.build_columns(columns)
        return [self.kernel(column) for column in columns]

    @unlocked_cached_property
    def _structs(self) -> Sequence[tuple[str | None, TilingStruct]]:
        return self.tree.structs()

    def fields(self, tiling: Tiling) -> dict[str, Any] | None:
        """None if the struct behind the data is not known."""
        layout = tiling_fields.struct_of(tiling, self.definition.type, self._structs)
        return tiling_fields.decode(layout, tiling.data) if layout else None

    def with_values(self, call: OperatorCall, inputs: Arrays) -> OperatorCall:
        def valued(index: int, spec: TensorSpec, array: Array) -> TensorSpec:
            return replace(spec, value=array.tobytes()) if index in self.value_inputs else spec

        pairs = enumerate(zip(call.inputs, inputs, strict=True))
        return replace(call, inputs=[[valued(i, *pair) for pair in zip(s, a, strict=True)] for i, (s, a) in pairs])

    def infer_dtypes(self, call: OperatorCall) -> list[list[DType]] | None:
        if not self._host["infers_dtypes"]:
            return None
        reply = self.device.call("direct.infer_dtypes", operator=self.handle, call=call.to_json())
        if "crash" in reply:
            raise FindingsError([Finding.from_json(reply["crash"])])
        return [[DTYPE_BY_NAME[name] for name in members] for members in reply["dtypes"]]

    def infer_shapes(self, call: OperatorCall) -> Answer:
        """A loop makes the same call again and again, so the last answer is kept if it was a plain one."""
        # 0.0 equals -0.0, but is spelled otherwise.
        if (known := self._inferred) and known[0] == call and repr(known[0].attributes) == repr(call.attributes):
            return known[1]
        (answer,) = self.probe([call], infer=True, tile=False)
        self._inferred = (call, answer) if answer.inferred and not answer.findings else None
        return answer

    def stated_shapes(self, call: OperatorCall) -> list[list[list[int]]]:
        """What inference says of each output: -1 for an open extent, -2 for an open rank. Empty if it says nothing."""
        if not self.infers_shapes or any(spec.value is None for at in self.value_inputs for spec in call.inputs[at]):
            return []
        with self.device.lock, contextlib.suppress(DeviceDied):
            self.device.revive()
            return self.device.call("direct.stated_shapes", operator=self.handle, call=call.to_json()) or []
        return []

    def last_core(self, call: OperatorCall) -> Reach | None:
        """Where the last core reads and writes, for a call of any size. None if that cannot be told."""
        with self.device.lock, contextlib.suppress(DeviceDied, CallError):
            self.build_columns([call.column])
            self.device.revive()
            return Reach.from_json(self.device.call("direct.last_core", operator=self.handle, call=call.to_json()))
        return None

    def probe(
        self, calls: Sequence[OperatorCall], *, infer: bool, tile: bool = True, checked: bool = False
    ) -> list[Answer]:
        """Host code alone, so shapes may have any size. `infer` replaces the outputs' shapes where it can."""
        library = self.tree.checked_library() if checked else None
        options = {"infer": infer and self.infers_shapes, "tile": tile, "library": library and str(library)}
        self.device.revive()
        try:
            encoded = [call.to_json() for call in calls]
            replies = self.device.call("direct.probe", operator=self.handle, calls=encoded, **options)
        except DeviceDied as death:
            if len(calls) > 1:
                halves = calls[: len(calls) // 2], calls[len(calls) // 2 :]
                return [each for half in halves for each in self.probe(half, infer=infer, tile=tile, checked=checked)]
            return [Answer(calls[0], findings=(self._death(death, calls[0].column, "host-fault", "in its host code"),))]
        return [Answer.from_json(call, reply) for call, reply in zip(calls, replies, strict=True)]

    def run(self, call: OperatorCall, inputs: Arrays, method: str = "direct.run", **options: Any) -> Run:
        """Outputs start poisoned. `method` and `options` name a service that watches the launch."""
        call, device = self.with_values(call, inputs), self.device
        with device.lock:
            self.build_columns([call.column])
            device.revive()
            try:
                run = self._run(call, inputs, method, options)
            except DeviceDied as death:
                run = Run(call, findings=(self._death(death, call.column, "kernel-fault", "during this call"),))
            if any(finding.kind == "kernel-fault" for finding in run.errors):
                # A stray pointer may have damaged the process before it hit something.
                device.stop()
            return replace(run, printed=device.take_printed())

    def _run(self, call: OperatorCall, inputs: Arrays, method: str, options: dict[str, Any]) -> Run:
        definition, device = self.definition, self.device
        specs = [*call.inputs, *call.outputs]
        inputs = [list(map(fractals.to_fractals, *pair)) for pair in zip(inputs, call.inputs, strict=True)]
        tensors = [
            (p.name, i, s) for p, each in zip(definition.parameters, specs, strict=True) for i, s in enumerate(each)
        ]
        # An output that has an input's name is that input, updated in place.
        sizes = {(name, index): spec.nbytes for name, index, spec in reversed(tensors)}
        given = {parameter.name for parameter, members in zip(definition.inputs, inputs, strict=True) if members}
        filled = [at for at, (name, _) in enumerate(sizes) if name in given]
        with device.allocated(list(sizes.values()), filled) as allocated:
            by_tensor = dict(zip(sizes, allocated, strict=True))
            addresses = [by_tensor[name, index] for name, index, _ in tensors]
            places = iter(addresses)
            for members, arrays in zip(call.inputs, inputs, strict=True):
                for spec, array in zip(members, arrays, strict=True):
                    device.tensor(next(places), spec)[...] = array
            reply = device.call(method, operator=self.handle, call=call.to_json(), addresses=addresses, **options)
            answer = Answer.from_json(call, reply)
            outputs = [[device.tensor(next(places), spec).copy() for spec in each] for each in answer.call.outputs]
            if call.plain_arrays:
                outputs = [
                    list(map(fractals.from_fractals, *p)) for p in zip(outputs, answer.call.outputs, strict=True)
                ]
            if reply["launched"]:
                answer = replace(answer, findings=(*answer.findings, *self._changed(call, inputs, addresses)))
        written = addresses[sum(map(len, call.inputs)) :]
        return Run(**vars(answer), launched=reply["launched"], outputs=outputs, output_addresses=written, reply=reply)

    def _changed(self, call: OperatorCall, inputs: Arrays, addresses: Sequence[int]) -> Iterator[Finding]:
        """Here the kernel gets copies, which would hide that a program's own tensors are spoiled."""
        places, kernel = iter(addresses), self.kernel(call.column)
        for parameter, members, arrays in zip(self.definition.inputs, call.inputs, inputs, strict=True):
            after = [self.device.tensor(next(places), spec) for spec in members]
            if parameter.name not in self.definition.in_place_names and not all(map(_same_bytes, after, arrays)):
                message = f"the kernel changes its input '{parameter.name}'"
                advice = "if that is meant, give the definition an output of the same name"
                file = str(self.source.root / kernel.source)
                yield Finding(file, kernel.line, "warning", "changed-input", message, (advice,))

    def _death(self, death: DeviceDied, column: int, kind: str, when: str) -> Finding:
        kernel, sources = self.kernel(column), self.tree.tiling_sources()
        file, line = (
            (sources[0], 1) if kind == "host-fault" and sources else (self.source.root / kernel.source, kernel.line)
        )
        last_words = self.device.take_printed().splitlines()[-5:]
        return Finding(str(file), line, "error", kind, f"{death} {when}", tuple(last_words))


def _same_bytes(one: Array, other: Array) -> bool:
    ours, theirs = (np.ascontiguousarray(each, one.dtype).reshape(-1).view(np.uint8) for each in (one, other))
    # In pieces that stay in the processor's cache.
    pieces = (slice(at, at + _COMPARED_AT_ONCE) for at in range(0, max(len(ours), len(theirs)), _COMPARED_AT_ONCE))
    return all(ours[piece].tobytes() == theirs[piece].tobytes() for piece in pieces)
