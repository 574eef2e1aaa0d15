"""Lays out what a kernel is called with: inputs, outputs, a shape buffer if needed, workspace and tiling."""

import math
import struct
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial

import numpy as np

from opsrepo.device.launch import KernelArgument, Role
from opsrepo.model.definition import OperatorDefinition, Parameter
from opsrepo.model.tiling import Tiling
from opsrepo.runtime import fractals
from opsrepo.runtime.operand import Operand, Operands
from opsrepo.runtime.session import Session
from opsrepo.runtime.status import CallError, Status

_MAX_RANK = 8
_SHAPE_RECORD = struct.Struct(f"<{1 + _MAX_RANK}Q")
_RANK_BITS = 0x7FFFFFFF
"""Bit 31 of a reported rank only says that the record has 64-bit fields."""
_NO_DIMENSION = 0xFFFFFFFF


class KernelArguments(ExitStack):
    """Owns the device memory that the runtime itself needs for one launch."""

    def __init__(self, session: Session, definition: OperatorDefinition, column: int, tiling: Tiling) -> None:
        super().__init__()
        self.in_order: list[KernelArgument] = []
        self._session = session
        self._memory = session.memory
        self._definition = definition
        self._column = column
        self._tiling = tiling
        self._to_copy_back: list[tuple[Operand, Operand]] = []
        self._reshaped: dict[int, Operand | None] = {}
        self._shape_buffer = 0

    def add_tensors(self, inputs: Operands, outputs: Operands) -> None:
        in_place: dict[str, KernelArgument] = {}
        results = {each.name: members for each, members in zip(self._definition.outputs, outputs, strict=True)}
        for parameter, members in zip(self._definition.inputs, inputs, strict=True):
            # Hand-written aclnn code may launch with another tensor as the output of the same name.
            updated = parameter.name in results and _starts(results[parameter.name]) in ([], _starts(members))
            self.in_order.append(self._parameter(parameter, members, "inout" if updated else "input"))
            if updated:
                in_place[parameter.name] = self.in_order[-1]
        for index, (parameter, members) in enumerate(zip(self._definition.outputs, outputs, strict=True)):
            self.in_order.append(in_place.get(parameter.name) or self._parameter(parameter, members, "output"))
            if parameter.shape_depends_on_compute:
                self._reshaped[index] = members[0] if members else None
        if self._reshaped:
            nbytes = _SHAPE_RECORD.size * len(self._reshaped)
            self._shape_buffer = self._allocate(nbytes)
            self.in_order.append(KernelArgument("output shapes", "shape", self._shape_buffer, nbytes))

    def add_tiling(self, workspace: int) -> None:
        # Kernels load tiling data in whole 8-byte words.
        data = self._tiling.data + bytes(-len(self._tiling.data) % 8)
        self.in_order.append(KernelArgument("workspace", "workspace", workspace, self._tiling.workspace_bytes))
        self.in_order.append(KernelArgument("tiling", "tiling", self._upload(data), len(data)))

    def copy_back(self) -> None:
        """Returns the in-place tensors that were made contiguous to where they came from."""
        for original, copy in self._to_copy_back:
            original.elements(self._memory)[...] = copy.elements(self._memory)

    def computed_shapes(self) -> dict[int, tuple[int, ...]]:
        records = self._memory.view(self._shape_buffer, _SHAPE_RECORD.size * len(self._reshaped)).tobytes()
        shapes = {}
        for (index, operand), (rank, *dims) in zip(
            self._reshaped.items(), _SHAPE_RECORD.iter_unpack(records), strict=True
        ):
            if operand is not None:
                shapes[index] = tuple(dims[: rank & _RANK_BITS])
                if rank & _RANK_BITS > _MAX_RANK or math.prod(shapes[index]) > operand.spec.size:
                    name = self._definition.outputs[index].name
                    raise CallError(
                        Status.RUNTIME_ERROR,
                        f"the kernel must write the shape of '{name}' (its rank, then each extent) to the argument "
                        f"after its outputs. It wrote none, or one larger than {operand.spec}.",
                    )
        return shapes

    def _parameter(self, parameter: Parameter, members: Sequence[Operand], role: Role) -> KernelArgument:
        if not members:
            return KernelArgument(parameter.name, role, 0, 0)
        if parameter.presence != "dynamic" or parameter.passed_as != "tensor":
            return self._tensor(parameter, parameter.name, members[0], role)
        tensors = tuple(self._tensor(parameter, f"{parameter.name}[{i}]", m, role) for i, m in enumerate(members))
        table = _tensor_list_table([member.spec.shape for member in members], [tensor.address for tensor in tensors])
        return KernelArgument(parameter.name, "list", self._upload(table), len(table), members=tensors)

    def _tensor(self, parameter: Parameter, name: str, operand: Operand, role: Role) -> KernelArgument:
        spec = operand.spec
        operand.check_resident(self._memory, name)
        address, nbytes = operand.start, spec.nbytes
        takes_strides = parameter.contiguity == "ignore" or spec.strides is not None
        if operand.address is None:
            address = self._upload(spec.value or b"")
        elif not operand.is_contiguous and role != "output" and not takes_strides:
            address = self._make_contiguous(name, operand, role)
        elif not operand.is_contiguous:
            nbytes = max(operand.span()[1] - address, 0)
            if not takes_strides:
                self._session.warn(
                    f"output '{name}' of {self._definition.type} is not contiguous. As on the chip, the kernel is "
                    "not told, and writes it as if it were."
                )
        if role == "output" and parameter.initial_patterns and self._tiling.need_atomic:
            pattern = np.frombuffer(bytes.fromhex(parameter.initial_patterns[self._column]), np.uint8)
            self._memory.view(address, spec.nbytes)[:] = np.resize(pattern, spec.nbytes)
            self._memory.mark_written(address, spec.nbytes)
            role = "inout"
        padding = partial(fractals.is_padding, spec) if fractals.is_nz(spec.format) else None
        has_init_value = bool(parameter.initial_patterns)
        return KernelArgument(
            name, role, address, nbytes, spec.dtype, (), has_init_value, padding, spec.shape, operand.is_dropped
        )

    def _make_contiguous(self, name: str, operand: Operand, role: Role) -> int:
        if not any(parameter.contiguity == "auto" for parameter in self._definition.inputs):
            raise CallError(
                Status.INNER,
                f"'{name}' is not contiguous. Pass a contiguous tensor, or add .AutoContiguous() to the input in "
                f"the definition of {self._definition.type}.",
            )
        copy = Operand(operand.spec, self._upload(operand.elements(self._memory).tobytes()))
        if role == "inout":
            self._to_copy_back.append((operand, copy))
        return copy.start

    def _allocate(self, nbytes: int) -> int:
        address = self._memory.allocate(nbytes)
        self.callback(self._memory.free, address)
        return address

    def _upload(self, data: bytes) -> int:
        address = self._allocate(len(data))
        self._memory.view(address, len(data))[:] = np.frombuffer(data, np.uint8)
        self._memory.mark_written(address, len(data))
        return address


def _starts(members: Sequence[Operand]) -> list[int]:
    return [member.start for member in members]


def _tensor_list_table(shapes: Sequence[Sequence[int]], addresses: Sequence[int]) -> bytes:
    """The offset of the pointers; each tensor's rank, with the count above it, and extents; then the pointers."""
    words = [word for shape in shapes for word in (len(shape) | len(shapes) << 32, *(shape or [_NO_DIMENSION]))]
    words = [8 * (1 + len(words)), *words, *addresses]
    return struct.pack(f"<{len(words)}Q", *words)
