"""Calls an operator's tiling and inference functions in a built host library."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, TypeVar

from opsrepo.model.definition import OperatorDefinition
from opsrepo.model.dtype import DTYPE_BY_CODE, UNDEFINED, DType
from opsrepo.model.tensor import MAX_RANK, UNKNOWN_RANK, Specs, TensorSpec
from opsrepo.model.tiling import Tiling
from opsrepo.runtime.host.arguments import ABSENT, describe_call, encode_attribute, encode_tensor, undeclared_attribute
from opsrepo.runtime.host.guarded_library import HOST_ENTRY_POINT, GuardedLibrary
from opsrepo.toolchain.host_side.faults import HostError

HostFunction = Literal["tiling", "infer_shape", "infer_shape_range", "infer_dtype"]
Item = TypeVar("Item")


_ACTIVITIES: dict[HostFunction, str] = {
    "tiling": "tiling",
    "infer_shape": "shape inference",
    "infer_shape_range": "shape range inference",
    "infer_dtype": "dtype inference",
}
_HOW_TO_REGISTER = {
    "tiling": "IMPL_OP_OPTILING({}).Tiling(...) in op_host/*_tiling.cpp",
    "infer_shape": "IMPL_OP_INFERSHAPE({}).InferShape(...) in op_host/*_infershape.cpp",
    "infer_shape_range": "IMPL_OP_INFERSHAPE({}).InferShapeRange(...) in op_host/*_infershape.cpp",
    "infer_dtype": "IMPL_OP({}).InferDataType(...) in op_graph/*_graph_infer.cpp",
}


@dataclass(frozen=True)
class _Registered:
    functions: frozenset[HostFunction]
    value_inputs: frozenset[int]
    tiling_value_inputs: frozenset[int]


class HostLibrary(GuardedLibrary):
    ENTRY_POINT = HOST_ENTRY_POINT

    @cached_property
    def _registered(self) -> dict[str, _Registered]:
        return {}

    def provides(self, op_type: str) -> frozenset[HostFunction]:
        """The functions that the library holds. Inference through Follow needs none."""
        return self._registration(op_type).functions

    def value_inputs(self, definition: OperatorDefinition, function: HostFunction = "tiling") -> frozenset[int]:
        """The indices of the inputs whose `TensorSpec.value` that function says it reads."""
        registered = self._registration(definition.type)
        in_tiling = function == "tiling"
        declared = {
            index
            for index, parameter in enumerate(definition.inputs)
            if parameter.value_depend and (in_tiling or not parameter.value_depend_in_tiling_only)
        }
        return registered.value_inputs | declared | (registered.tiling_value_inputs if in_tiling else set())

    def tile(
        self,
        definition: OperatorDefinition,
        inputs: Specs,
        outputs: Specs,
        attributes: Sequence[Any] = (),
        *,
        name: str | None = None,
        deterministic: int = 0,
        tiler_variant: int | None = None,
    ) -> Tiling:
        """An attribute that is None, or past the end of `attributes`, takes its default. `name` is the node's."""
        settings = {"deterministic": deterministic, "tiler_variant": tiler_variant}
        reply = self._run("tiling", definition, inputs, outputs, attributes, name, **settings)
        data = bytes.fromhex(reply["data"])
        if reply["data_size"] != len(data):
            raise HostError(
                f"tiling of {name or definition.type} set the size of its data to {reply['data_size']:,} bytes, "
                f"but the buffer holds {len(data):,}."
            )
        return Tiling(
            key=reply["key"],
            block_dim=reply["block_dim"],
            data=data,
            workspace_sizes=tuple(reply["workspace_sizes"]),
            schedule_mode=reply["schedule_mode"],
            local_memory_size=reply["local_memory_size"],
            need_atomic=reply["need_atomic"],
            tiler_variants=reply.get("tiler_variants", 0),
            views_read=tuple(reply.get("views_read", ())),
        )

    def infer_shapes(
        self,
        definition: OperatorDefinition,
        inputs: Specs,
        outputs: Specs | None = None,
        attributes: Sequence[Any] = (),
        *,
        name: str | None = None,
    ) -> list[list[tuple[int, ...]]]:
        """The shapes of each output parameter. `outputs` gives their number (by default one each) and their dtypes."""
        blank = _without_shapes(definition, outputs)
        followed = _followed(definition, inputs, [output.shape_follows for output in definition.outputs])
        if followed is not None and "infer_shape" not in self.provides(definition.type):
            return [[source.shape] * len(tensors) for source, tensors in zip(followed, blank, strict=True)]
        return self._shapes("infer_shape", definition, inputs, blank, attributes, name)

    def stated_shapes(
        self, definition: OperatorDefinition, inputs: Specs, outputs: Specs, attributes: Sequence[Any]
    ) -> list[list[tuple[int, ...]]]:
        """Like `infer_shapes`, but an output that the function leaves alone has an unknown rank, and is no scalar."""
        shapes = self.infer_shapes(definition, inputs, outputs, attributes)
        if "infer_shape" not in self.provides(definition.type) or not any(() in members for members in shapes):
            return shapes
        # Only those are marked, since a function may append to a shape that it takes to be empty.
        marked = [
            [
                TensorSpec(spec.dtype, () if shape else UNKNOWN_RANK, spec.format)
                for spec, shape in zip(*pair, strict=True)
            ]
            for pair in zip(outputs, shapes, strict=True)
        ]
        return self._shapes("infer_shape", definition, inputs, marked, attributes, None)

    def largest_shapes(
        self, definition: OperatorDefinition, inputs: Specs, outputs: Specs, attributes: Sequence[Any], name: str
    ) -> list[list[tuple[int, ...]]]:
        """The upper ends of the outputs' shape ranges, for inputs of exactly these shapes."""
        blank = _without_shapes(definition, outputs)
        return self._shapes("infer_shape_range", definition, inputs, blank, attributes, name)

    def _shapes(
        self,
        function: HostFunction,
        definition: OperatorDefinition,
        inputs: Specs,
        blank: Specs,
        attributes: Sequence[Any],
        name: str | None,
    ) -> list[list[tuple[int, ...]]]:
        results = self._run(function, definition, inputs, blank, attributes, name)["outputs"]
        if (rank := max((result["rank"] for result in results), default=0)) > MAX_RANK:
            raise HostError(f"shape inference of {name or definition.type} set rank {rank}; the limit is {MAX_RANK}.")
        return _grouped([tuple(result["shape"]) for result in results], blank)

    def infer_dtypes(
        self,
        definition: OperatorDefinition,
        inputs: Specs,
        outputs: Specs | None = None,
        attributes: Sequence[Any] = (),
        *,
        name: str | None = None,
    ) -> list[list[DType]]:
        """An output that the function leaves alone keeps its dtype from `outputs`, by default `undefined`."""
        blank = _without_shapes(definition, outputs)
        followed = _followed(definition, inputs, [output.dtype_follows for output in definition.outputs])
        if followed is not None and "infer_dtype" not in self.provides(definition.type):
            return [[source.dtype] * len(tensors) for source, tensors in zip(followed, blank, strict=True)]
        results = self._run("infer_dtype", definition, inputs, blank, attributes, name)["outputs"]
        if unknown := {result["dtype"] for result in results} - DTYPE_BY_CODE.keys():
            raise HostError(f"dtype inference of {name or definition.type} gave {min(unknown)}, which is no dtype.")
        return _grouped([DTYPE_BY_CODE[result["dtype"]] for result in results], blank)

    def _registration(self, op_type: str) -> _Registered:
        if op_type not in self._registered:
            reply = self._call({"call": "provides", "type": op_type}, f"the definition of {op_type}")
            self._registered[op_type] = _Registered(
                frozenset(function for function in _ACTIVITIES if reply.get(function)),
                _set_bits(reply["value_inputs"]),
                _set_bits(reply["tiling_value_inputs"]),
            )
        return self._registered[op_type]

    def _run(
        self,
        function: HostFunction,
        definition: OperatorDefinition,
        inputs: Specs,
        outputs: Specs,
        attributes: Sequence[Any],
        name: str | None,
        **extra: object,
    ) -> Any:
        if attributes and attributes[-1] is ABSENT:
            attributes = attributes[:-1]
            definition = replace(definition, attributes=definition.attributes[: len(attributes)])
        if surplus := attributes[len(definition.attributes) :]:
            definition = replace(definition, attributes=(*definition.attributes, *map(undeclared_attribute, surplus)))
        values = [*attributes, *[None] * (len(definition.attributes) - len(attributes))]
        request = {
            "call": function,
            "type": definition.type,
            "name": name or definition.type,
            "inputs": [[encode_tensor(spec) for spec in tensors] for tensors in inputs],
            "outputs": [[encode_tensor(spec) for spec in tensors] for tensors in outputs],
            "attributes": [
                encode_attribute(definition, *pair) for pair in zip(definition.attributes, values, strict=True)
            ],
            **extra,
        }
        activity = f"{_ACTIVITIES[function]} of {name or definition.type}"
        reply = self._call(request, activity, lambda: describe_call(definition, inputs, values))
        if "status" not in reply:
            others = [other for other in reply["types"] if function in self.provides(other)]
            misnamed = f" The only one here is registered as {others[0]}." if len(others) == 1 else ""
            raise HostError(
                f"{definition.type} has no {_ACTIVITIES[function]} function. "
                f"Register one with {_HOW_TO_REGISTER[function].format(definition.type)}.{misnamed}"
            )
        if reply["status"] != 0:
            where = f" in {reply['failed_in']}" if "failed_in" in reply else ""
            head = f"{activity} failed{where} for {describe_call(definition, inputs, values)}:"
            raise self._refusal(reply, head, "OP_LOGE")
        return reply


def _without_shapes(definition: OperatorDefinition, outputs: Specs | None) -> Specs:
    if outputs is None:
        return [[TensorSpec(UNDEFINED, ())] for _ in definition.outputs]
    return [[TensorSpec(spec.dtype, (), spec.format) for spec in tensors] for tensors in outputs]


def _followed(definition: OperatorDefinition, inputs: Specs, names: Sequence[str | None]) -> list[TensorSpec] | None:
    """The first tensor of each named input, if all are named and present."""
    present = {p.name: tensors[0] for p, tensors in zip(definition.inputs, inputs, strict=False) if tensors}
    found = [present[name] for name in names if name in present]
    return found if len(found) == len(names) else None


def _grouped(items: Sequence[Item], like: Specs) -> list[list[Item]]:
    remaining = iter(items)
    return [[next(remaining) for _ in tensors] for tensors in like]


def _set_bits(mask: int) -> frozenset[int]:
    return frozenset(index for index in range(mask.bit_length()) if mask >> index & 1)
