"""Answers what the opdev classes ask during a first phase. Built packages ask by these names, so the names stay."""

import inspect
import math
from collections.abc import Mapping, Sequence
from enum import IntEnum
from typing import Any

import numpy as np

import opsrepo.runtime.opdev.built_in  # noqa: F401
from opsrepo.model.dtype import DTYPE_BY_CODE, DTYPE_BY_NAME
from opsrepo.model.errors import did_you_mean
from opsrepo.model.formats import FORMAT_NAMES, PLAIN_FORMATS
from opsrepo.model.platform_info import platform_sections
from opsrepo.model.tensor import TensorSpec
from opsrepo.runtime import fractals
from opsrepo.runtime.ascendcl.aclnn_arguments import Kind, decode_scalar, encode_shapes, require_live
from opsrepo.runtime.opdev import type_rules
from opsrepo.runtime.opdev.program import Program
from opsrepo.runtime.opdev.recorder import DSA, Launch, Recorder
from opsrepo.runtime.opdev.table import LEVEL0
from opsrepo.runtime.opdev.tensors import Group, Tensor, flattened, members
from opsrepo.runtime.opdev.values import from_bytes, overflows
from opsrepo.runtime.session import Session
from opsrepo.runtime.status import CallError, Status

Reply = dict[str, Any]

_RECORDING = frozenset({"ai_core", "ai_cpu", "dsa", "level0"})
_UNDEFINED = DTYPE_BY_NAME["undefined"]


class Role(IntEnum):
    """OpsrepoRole of sdk/acl/include/opsrepo/aclnn_call.h."""

    INPUT = 0
    ATTRIBUTE = 1
    OUTPUT = 2
    WORKSPACE = 3
    OUTPUT_SHAPE = 4
    ATTRIBUTE_NAME = 5
    OPTION = 6
    REFERENCE = 7


def answer(
    session: Session,
    program: Program | None,
    method: str,
    name: str | None,
    file: str | None,
    line: int,
    arguments: Sequence[tuple[int, int, Any]],
    moved: Sequence[Mapping[str, Any]],
) -> Reply:
    if method.startswith("_") or not hasattr(_Question, method):
        raise CallError(Status.INNER, f"this package asks for '{method}', which needs a newer opsrepo.")
    if program is None and method in {*_RECORDING, "infer_shape"}:
        raise CallError(Status.PARAM_NULLPTR, f"{name} is called with a null executor.")
    program = program or Program(session)
    try:
        question = _Question(Recorder(program, file, line), name or "", arguments)
        for fields in moved:
            program.tensor("a moved tensor", fields)
        reply = getattr(question, method)()
    except CallError as error:
        located = CallError(error.status, f"{file}:{line}: {error}") if file else error
        if method in _RECORDING:
            program.failure = program.failure or located
        raise located from None
    return reply if isinstance(reply, dict) else {"numbers": [int(number) for number in reply or ()]}


class _Question:
    """Each public method is one kind of question. It returns numbers, nothing, or a whole reply."""

    def __init__(self, recorder: Recorder, name: str, arguments: Sequence[tuple[int, int, Any]]) -> None:
        self._recorder = recorder
        self._program = recorder.program
        self._name = name
        self._by_role: dict[int, list[Any]] = {role: [] for role in Role}
        for role, kind, value in arguments:
            label = f"{Role(role).name.lower()} {len(self._by_role[role])}" + (f" of {name}" if name else "")
            self._by_role[role].append(self._decode(label, Kind(kind), value))
        self._values = self._by_role[Role.INPUT]

    def platform(self) -> list[int]:
        soc = self._program.session.soc
        return [soc.opdev_version, soc.npu_arch, soc.cube_cores, soc.vector_cores]

    def soc_spec(self) -> list[int]:
        section, key = self._values
        return [*platform_sections(self._program.session.soc).get(section, {}).get(key, "").encode()]

    def promote(self) -> list[int]:
        return [type_rules.promote(*self._values).code]

    def can_cast(self) -> list[int]:
        return [type_rules.can_cast(*self._values)]

    def overflows(self) -> list[int]:
        scalar, dtype = self._values
        return [overflows(_number(scalar), dtype)]

    def is_private_format(self) -> list[int]:
        return [self._values[0] in FORMAT_NAMES and FORMAT_NAMES[self._values[0]] not in PLAIN_FORMATS]

    def broadcast(self) -> list[int]:
        """Whether the shapes broadcast, and then the result."""
        try:
            return [True, *np.broadcast_shapes(*self._values)]
        except ValueError:
            return [False]

    def weight_size(self) -> list[int]:
        """The elements of a matrix product's weight, once it is padded to fractals."""
        shape, dtype = self._values
        if not 2 <= len(shape) <= 6 or min(shape) <= 0 or dtype.bits not in (8, 16):
            message = f"a weight has 2 to 6 positive extents and 8 or 16 bits, unlike {dtype.name}{list(shape)}."
            raise CallError(Status.PARAM_INVALID, message)
        spec = fractals.stored(TensorSpec(dtype, tuple(shape), format="FRACTAL_NZ"), is_output=False)
        return [math.prod(spec.storage_shape or ())]

    def is_contiguous(self) -> list[int]:
        return [self._values[0].is_contiguous]

    def fits_storage(self) -> list[int]:
        return [self._values[0].fits_storage]

    def are_dense_alike(self) -> list[int]:
        layouts = {(tensor.shape, tensor.strides) if tensor else None for tensor in self._values}
        return [len(layouts) <= 1 and None not in layouts and all(map(_is_dense, self._values))]

    def use_embedded(self) -> None:
        self._program.embedded.append(self._name)

    def forbid_repeating(self) -> None:
        self._program.can_repeat = False

    def relate(self) -> None:
        if None in self._values:
            raise CallError(Status.PARAM_NULLPTR, "AddTensorRelation is given a null tensor.")
        out, middle = self._values
        self._program.relations[middle.storage] = out.storage

    def workspace_size(self) -> list[int]:
        size = self._program.answered_size = self._program.workspace_size
        return [size]

    def answered(self) -> None:
        self._program.answered_size, self._program.answered_executor = self._values

    def release(self) -> None:
        self._program.released = True
        for among, role in (("inputs", Role.INPUT), ("outputs", Role.OUTPUT)):
            groups = self._by_role[role]
            self._program.parameters[among] = [group if isinstance(group, list) else [group] for group in groups]

    def ai_core(self) -> None:
        self._recorder.ai_core(self._launch())

    def ai_cpu(self) -> None:
        self._recorder.ai_cpu(self._launch())

    def dsa(self) -> None:
        self._recorder.built_in(self._launch(), DSA)

    def infer_shape(self) -> Reply:
        launch = self._launch()
        pairs = zip(flattened(launch.outputs), self._recorder.infer_shapes(launch), strict=True)
        return {"reshaped": encode_shapes({tensor.handle: shape for tensor, shape in pairs})}

    def require_level0(self) -> None:
        if self._name not in LEVEL0:
            raise CallError(
                Status.INNER,
                f"it calls {self._values[0]}, which no operator of its repository defines, and the built-in layer "
                "lacks."
                f"{did_you_mean(self._name, LEVEL0)}",
            )

    def level0(self) -> Reply:
        function = LEVEL0[self._name]
        if not _accepts(function, self._values):
            if None in self._values:
                message = f"argument {self._values.index(None)} of l0op::{self._name} is null."
                raise CallError(Status.PARAM_NULLPTR, message)
            given = ", ".join(str(value) for value in self._values)
            raise CallError(Status.PARAM_INVALID, f"the built-in l0op::{self._name} has no form that takes ({given}).")
        result = function(self._recorder, *self._values)
        if isinstance(result, bool):
            return {"numbers": [int(result)]}
        tensors = [tensor.encode() for tensor in members(result)]
        # A toolkit that `env` made before an upgrade reads "tensor".
        return {"tensors": tensors, **({"tensor": tensors[0]} if len(tensors) == 1 else {})}

    def _launch(self) -> Launch:
        workspaces = flattened([*map(self._group, self._by_role[Role.WORKSPACE])])
        if len(workspaces) > 1:
            message = f"OP_WORKSPACE gives {self._name} {len(workspaces)} tensors, but a kernel has one workspace."
            raise CallError(Status.PARAM_INVALID, message)
        attributes = [
            _number(value) if isinstance(value, TensorSpec) else value for value in self._by_role[Role.ATTRIBUTE]
        ]
        inputs, outputs = ([*map(self._group, self._by_role[role])] for role in (Role.INPUT, Role.OUTPUT))
        decides_shapes, names = bool(self._by_role[Role.OUTPUT_SHAPE]), self._by_role[Role.ATTRIBUTE_NAME]
        workspace, references = next(iter(workspaces), None), self._by_role[Role.REFERENCE]
        return Launch(self._name, inputs, outputs, attributes, decides_shapes, names, workspace, references)

    def _group(self, value: Any) -> Group:
        """DSA launches pass plain numbers and scalars as inputs."""
        if isinstance(value, int | float):
            array = np.array([value])
            value = TensorSpec(DTYPE_BY_NAME[array.dtype.name], (1,), value=array.tobytes())
        if isinstance(value, TensorSpec):
            return self._program.allocate(value.dtype, value.shape, data=value.value)
        if value is None or all(isinstance(each, Tensor) for each in (value if isinstance(value, list) else [value])):
            group: Group = value
            return group
        message = f"{self._name} is given {value!r} as a tensor. Pass it through executor->ConvertToTensor."
        raise CallError(Status.PARAM_INVALID, message)

    def _decode(self, label: str, kind: Kind, value: Any) -> Any:
        if value is None or kind == Kind.STRING:
            return value
        require_live(label, value)
        if kind == Kind.TENSOR:
            return self._program.tensor(label, value)
        if kind == Kind.SCALAR:
            return decode_scalar(label, value)
        if kind in (Kind.TENSOR_LIST, Kind.SCALAR_LIST):
            member = Kind.TENSOR if kind == Kind.TENSOR_LIST else Kind.SCALAR
            return [self._decode(f"{label}[{index}]", member, each) for index, each in enumerate(value)]
        return DTYPE_BY_CODE.get(value, _UNDEFINED) if kind == Kind.DATA_TYPE else value


def _number(scalar: TensorSpec) -> Any:
    return from_bytes(scalar.value or b"", scalar.dtype).item()


def _is_dense(tensor: Tensor) -> bool:
    expected = 1
    for stride, extent in sorted(zip(tensor.strides, tensor.shape, strict=True)):
        if extent != 1 and stride != expected:
            return False
        expected *= extent
    return True


def _accepts(function: Any, values: Sequence[Any]) -> bool:
    """Another repository's function of the same name may have other parameters."""
    signature = inspect.signature(function)
    try:
        bound = signature.bind(None, *values)
    except TypeError:
        return False
    for name, value in list(bound.arguments.items())[1:]:
        wanted = signature.parameters[name].annotation
        choices = wanted.__args__ if " | " in str(wanted) else [wanted]
        if not any(isinstance(value, getattr(choice, "__origin__", choice)) for choice in choices):
            return False
    return True
