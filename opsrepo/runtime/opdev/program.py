"""What the first phase of a hand-written aclnn function has recorded, and how the second phase runs it."""

import itertools
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from opsrepo.device.memory.global_memory import GlobalMemory
from opsrepo.model.dtype import DType
from opsrepo.model.formats import PLAIN_FORMATS
from opsrepo.runtime.ascendcl.aclnn_arguments import AclnnCall, decode_tensor, flat_index
from opsrepo.runtime.ascendcl.streams import Stream
from opsrepo.runtime.executor import PreparedLaunch
from opsrepo.runtime.journal import BuiltInRecord
from opsrepo.runtime.opdev.tensors import Group, Shape, Storage, Tensor, flattened, members
from opsrepo.runtime.opdev.values import Array, cast, from_bytes, stored_as, widened
from opsrepo.runtime.operand import Operand, Operands, device_spans, row_major_strides
from opsrepo.runtime.session import Session
from opsrepo.runtime.status import CallError, Status

_ON_DEVICE, _IN_WORKSPACE, _ON_HOST = range(3)
"""OpsrepoPlacement of sdk/acl/include/opsrepo/opdev_call.h."""
_PADDING, _ALIGNMENT = 32, 512

Launcher = Callable[[PreparedLaunch, AclnnCall, int | None], Mapping[int, Shape]]
"""The number is the address of the launch's own workspace."""


@dataclass(frozen=True)
class KernelStep:
    inputs: Sequence[Group]
    outputs: Sequence[Group]
    plan: PreparedLaunch
    workspace: Tensor | None = None


@dataclass(frozen=True)
class AiCpuStep:
    inputs: Sequence[Group]
    outputs: Sequence[Group]
    op_type: str
    launch: Callable[[Operands, Operands], list[list[Shape]]]
    """Returns the outputs' shapes."""


@dataclass(frozen=True)
class BuiltInStep:
    inputs: Sequence[Group]
    outputs: Sequence[Group]
    op_type: str
    engine: str
    compute: Callable[..., Array | list[Array]] | None
    """From an array, or a list of them, for each input. None copies the one input's bytes."""


class Program:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.steps: list[KernelStep | AiCpuStep | BuiltInStep] = []
        self.embedded: list[str] = []
        """The ids of the static library's operators. With any, no installed package counts."""
        self.failure: CallError | None = None
        """The first launch that could not be recorded. Many operators never look at that status."""
        self.released = False
        self.answered_size: int | None = None
        """What the first phase left in *workspaceSize; failing that, what GetWorkspaceSize last told it."""
        self.answered_executor = True
        """Whether it left this executor in *executor."""
        self.repeatable = False
        self.can_repeat = True
        self.relations: dict[Storage, Storage] = {}
        """From AddTensorRelation: by storage, the one whose address it takes in a repeatable executor."""
        self.parameters: dict[str, list[list[Tensor | None]]] = {"inputs": [], "outputs": []}
        self._storages: dict[int, Storage] = {}
        self._new_ids = itertools.count(-1, -1)

    def tensor(self, name: str, fields: Mapping[str, Any]) -> Tensor:
        operand = decode_tensor(name, fields)
        spec = operand.spec
        strides = operand.strides or row_major_strides(spec.shape)
        if len(strides) != len(spec.shape):
            raise CallError(Status.PARAM_INVALID, f"'{name}' ({spec}) has {len(strides)} strides.")
        storage = self._storage(fields, spec.dtype)
        storage_shape = tuple(fields["storage_shape"]) or spec.shape
        tensor = Tensor(
            storage, spec.dtype, spec.shape, strides, operand.offset, spec.format, storage_shape, fields["handle"]
        )
        may_show = self.session.soc.isa == "ascend950" and storage.data is None and spec.format in PLAIN_FORMATS
        return replace(tensor, shows_strides=may_show and fields.get("shows_strides", False))

    def allocate(self, dtype: DType, shape: Sequence[int], layout: str = "ND", data: bytes | None = None) -> Tensor:
        """In the workspace; or on the host, with `data`."""
        storage = Storage(next(self._new_ids), data=data)
        self._storages[storage.id] = storage
        return Tensor(storage, dtype, tuple(shape), row_major_strides(shape), 0, layout, tuple(shape))

    def sizes(self) -> dict[Storage, int]:
        """The bytes of each storage in the workspace: what is written, or for one that nothing writes, what is read."""
        sizes: dict[Storage, int] = {}
        read = [step.inputs for step in self.steps]
        written = [[*step.outputs, getattr(step, "workspace", None)] for step in self.steps]
        for tensors in (read, written):
            ends: dict[Storage, int] = {}
            for tensor in (tensor for groups in tensors for tensor in flattened(groups)):
                ends[tensor.storage] = max(ends.get(tensor.storage, 0), tensor.end)
            sizes |= ends
        return {storage: size for storage, size in sizes.items() if storage.in_workspace}

    def dropped(self) -> set[Storage]:
        """Outputs that nothing reads, of launches that are made for another output. An attribute may turn them off."""
        read = {tensor.storage for step in self.steps for tensor in flattened(step.inputs)}
        found = set()
        for step in self.steps:
            outputs = {tensor.storage for tensor in flattened(step.outputs)}
            if (unread := {each for each in outputs - read if each.in_workspace}) != outputs:
                found |= unread
        return found

    @property
    def workspace_size(self) -> int:
        sharing = [step for step in self.steps if isinstance(step, KernelStep) and not step.workspace]
        kernels = max((step.plan.workspace_size for step in sharing), default=0)
        return kernels + sum(-(-(size + _PADDING) // _ALIGNMENT) * _ALIGNMENT for size in self.sizes().values())

    def require_complete(self) -> None:
        if self.failure:
            raise CallError(self.failure.status, f"its first phase went on after a launch had failed: {self.failure}")
        if not self.released:
            raise CallError(Status.INNER, "its first phase never called ReleaseTo for this executor.")
        if self.answered_size is not None and self.answered_size < self.workspace_size:
            raise CallError(
                Status.INNER,
                f"its first phase answered a workspace size of {self.answered_size:,}, although the launches that it "
                f"recorded need {self.workspace_size:,} bytes. After the last of them, write: "
                "*workspaceSize = uniqueExecutor->GetWorkspaceSize();",
            )

    def require_handed_over(self) -> None:
        """For a second phase that is given no executor, after this first phase."""
        if not self.released or not self.answered_executor:
            fault = "overwrote *executor after" if self.released else "returned without"
            raise CallError(
                Status.PARAM_NULLPTR,
                f"it is given no executor, because its first phase {fault} uniqueExecutor.ReleaseTo(executor), having "
                f"recorded {len(self.steps)} launch{'' if len(self.steps) == 1 else 'es'}. A first phase that succeeds "
                "must hand over its executor, and one that fails must not be followed by the second.",
            )

    def rebind(self, among: str, index: int, address: int, member: int | None = None) -> None:
        groups = [group for role, listed in self.parameters.items() if among in (role, "all") for group in listed]
        tensors = [tensor for group in groups for tensor in group]
        if member is not None:
            index = flat_index([*map(len, groups)], index, member)
        tensor = tensors[index] if index < len(tensors) else None
        if tensor is None:
            message = f"the executor has no tensor {index} among the {len(tensors)} that L2_DFX_PHASE_1 lists."
            raise CallError(Status.PARAM_INVALID, message)
        tensor.storage.address = address

    def run(self, launch: Launcher, queue: Stream) -> dict[int, Shape]:
        """Returns the shapes that kernels decided, by handle.

        Each intermediate tensor gets an allocation of its own instead of its place in the workspace, so that it starts
        out poisoned, and a kernel that overruns it is seen.
        """
        for middle, out in self.relations.items() if self.repeatable else ():
            if not middle.in_workspace and (out.target or out).address is not None:
                middle.target = out.target or out
        memory, dropped = self.session.memory, self.dropped()
        shapes: dict[int, Shape] = {}
        with ExitStack() as allocations:
            addresses = {}
            for storage, size in self.sizes().items():
                addresses[storage] = memory.allocate(size)
                allocations.callback(memory.free, addresses[storage])
            for step in self.steps:
                inputs, outputs = (
                    [[_placed(tensor, addresses, dropped) for tensor in members(group)] for group in groups]
                    for groups in (step.inputs, step.outputs)
                )
                if isinstance(step, KernelStep):
                    own = None
                    if step.workspace:
                        workspace = _placed(step.workspace, addresses)
                        workspace.check_resident(memory, "OP_WORKSPACE")
                        own = workspace.start
                    decided = launch(step.plan, AclnnCall(step.plan.column, inputs, outputs, []), own)
                    shapes |= {members(step.outputs[index])[0].handle: shape for index, shape in decided.items()}
                    continue
                for role, operands in (("an input", inputs), ("an output", outputs)):
                    for operand in itertools.chain(*operands):
                        operand.check_resident(memory, f"{role} of {step.op_type}")
                if isinstance(step, AiCpuStep):
                    results = zip(flattened(step.outputs), itertools.chain(*step.launch(inputs, outputs)), strict=True)
                    shapes |= {tensor.handle: shape for tensor, shape in results if shape != tensor.shape}
                else:
                    self.session.journal.built_in(BuiltInRecord(step.op_type, step.engine))
                    _run_built_in(memory, step, inputs, outputs[0])
                queue.queue(step.op_type, device_spans(inputs), device_spans(outputs))
        return shapes

    def _storage(self, fields: Mapping[str, Any], dtype: DType) -> Storage:
        if fields["placement"] == _ON_HOST:
            return Storage(fields["storage"], data=bytes.fromhex(fields["bytes"]))
        known = self._storages.get(fields["storage"])
        storage = self._storages[fields["storage"]] = known or Storage(fields["storage"])
        if fields["placement"] == _ON_DEVICE:
            if known and known.in_workspace:
                # Moved into the caller's memory, so it follows that when a repeatable executor gets new addresses.
                # The address is a guess at whose memory that is, for code that gives no relation.
                same = (each for each in self._storages.values() if each.address == fields["address"])
                storage.target = next(same, None)
            storage.offset = dtype.bytes_for(fields["storage_offset"])
            storage.address = None if storage.target else fields["address"]
        return storage


def _placed(tensor: Tensor, addresses: Mapping[Storage, int], dropped: Collection[Storage] = ()) -> Operand:
    storage = tensor.storage
    if storage.data is not None:
        return Operand(tensor.spec)
    if storage.in_workspace:
        return replace(tensor.at(addresses[storage]), is_dropped=storage in dropped)
    base = (storage.target or storage).address
    return tensor.at(base + storage.offset if base else 0)


def _run_built_in(memory: GlobalMemory, step: BuiltInStep, inputs: list[list[Operand]], outputs: list[Operand]) -> None:
    if step.compute is None:
        _copy(memory, inputs[0][0], outputs[0])
        return
    arrays = [[_load(memory, operand) for operand in group] for group in inputs]
    pairs = zip(step.inputs, arrays, strict=True)
    shaped = [each if isinstance(group, list) else next(iter(each), None) for group, each in pairs]
    try:
        with np.errstate(all="ignore"):
            computed = step.compute(*shaped)
        results = computed if isinstance(computed, list) else [np.asarray(computed)]
        for result, output in zip(results, outputs, strict=True):
            stored = cast(result, output.spec.dtype).reshape(output.spec.shape)
            _elements(memory, output).view(stored.dtype)[...] = stored
            _mark_written(memory, output)
    except (ValueError, TypeError, IndexError) as error:
        given = ", ".join(map(str, flattened(step.inputs)))
        wanted = ", ".join(str(output.spec) for output in outputs)
        raise CallError(
            Status.RUNTIME_ERROR, f"the built-in {step.op_type} cannot make {wanted} of {given}: {error}"
        ) from None


def _elements(memory: GlobalMemory, operand: Operand) -> Array:
    return replace(operand, spec=replace(operand.spec, storage_shape=None)).elements(memory)


def _load(memory: GlobalMemory, operand: Operand) -> Array:
    spec = operand.spec
    if spec.value is not None:
        return from_bytes(spec.value, spec.dtype).reshape(spec.shape)
    return widened(_elements(memory, operand).view(stored_as(spec.dtype)))


def _copy(memory: GlobalMemory, source: Operand, destination: Operand) -> None:
    if source.address is not None and source.is_contiguous and destination.is_contiguous:
        memory.copy(destination.start, source.start, min(source.spec.nbytes, destination.spec.nbytes))
        return
    target = _elements(memory, destination)
    value = source.spec.value
    elements = _elements(memory, source) if value is None else np.frombuffer(value, target.dtype)
    target[...] = elements.reshape(target.shape)
    _mark_written(memory, destination)


def _mark_written(memory: GlobalMemory, operand: Operand) -> None:
    first, end = operand.span()
    if operand.strides is None or operand.is_contiguous:
        memory.mark_written(first, end - first)
        return
    width = operand.spec.dtype.bits // 8
    written = memory.written.read(first, end).copy()
    strides = (*(stride * width for stride in operand.strides), 1)
    np.ndarray((*operand.spec.shape, width), np.bool_, written, operand.start - first, strides)[...] = True
    memory.written.write(first, written)
