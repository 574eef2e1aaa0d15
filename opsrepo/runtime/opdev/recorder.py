"""Adds launches to a program: a package's kernel where there is one, and else the built-in layer."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from opsrepo.model.definition import Attribute, OperatorDefinition, Parameter
from opsrepo.model.dtype import DType
from opsrepo.model.errors import did_you_mean
from opsrepo.model.finding import Finding
from opsrepo.model.tensor import TensorSpec
from opsrepo.runtime import executor
from opsrepo.runtime.host.arguments import ABSENT
from opsrepo.runtime.opdev.program import AiCpuStep, BuiltInStep, KernelStep, Program
from opsrepo.runtime.opdev.table import KERNELS, Kernel
from opsrepo.runtime.opdev.tensors import Group, Shape, Tensor, flattened, members
from opsrepo.runtime.operand import row_major_strides
from opsrepo.runtime.registry import LoadedOperator
from opsrepo.runtime.status import CallError, Status
from opsrepo.toolchain.host_side.faults import HostError

AI_CORE, AI_CPU, DSA = "AI Core", "AI CPU", "DSA"

_NUMBERS: dict[str, Callable[[Any], Any]] = {"int": int, "float": float, "bool": bool}


@dataclass(frozen=True)
class Launch:
    op_type: str
    inputs: Sequence[Group]
    outputs: Sequence[Group]
    attributes: Sequence[Any] = ()
    """A data type is a DType."""
    decides_shapes: bool = False
    """It has an OP_OUTSHAPE."""
    attribute_names: Sequence[str] = ()
    """Only a launch for the AI CPU gives them."""
    workspace: Tensor | None = None
    """From OP_WORKSPACE. The kernel gets it in place of what tiling asks for."""
    references: Sequence[int] = ()
    """From SetRef: the places, among the input tensors, of those that the AI CPU kernel updates."""


class Recorder:
    def __init__(self, program: Program, file: str | None = None, line: int = 0) -> None:
        """The place is that of the launch macro. A built-in function has none."""
        self.program = program
        self._session = program.session
        self._file = file
        self._line = line

    def apply(
        self, op_type: str, inputs: Sequence[Group], dtype: DType, shape: Sequence[int], *attributes: Any
    ) -> Tensor:
        """For built-in functions: launches an operator into a new tensor."""
        layout = next((tensor.format for tensor in flattened(inputs) if tensor.shape == tuple(shape)), "ND")
        output = self.program.allocate(dtype, shape, layout)
        self.ai_core(Launch(op_type, inputs, [output], attributes))
        return output

    def copy(self, name: str, source: Tensor, destination: Tensor) -> Tensor:
        """The only step that follows strides."""
        if destination.size:
            self.program.steps.append(BuiltInStep([source], [destination], name, AI_CORE, None))
        return destination

    def ai_core(self, launch: Launch) -> None:
        operator = self._operator(launch.op_type)
        if operator is None or not operator.definition.column_count:
            self.built_in(launch, AI_CORE)
            return
        definition = operator.definition
        if self._file and operator.package.source_root:
            self._file = str(operator.package.source_root / self._file)
        try:
            inputs, outputs = (
                _padded(definition, "inputs", launch.inputs),
                _padded(definition, "outputs", launch.outputs),
            )
            column = executor.select_column(definition, _specs([*inputs, *outputs]), (), operator.entry.any_format)
        except CallError as refusal:
            # On the chip too, what a vendor's kernel does not take goes to the built-in one.
            if launch.op_type not in KERNELS:
                raise
            cause = str(refusal).partition(". It takes:")[0].rstrip(".")
            self._warn("built-in-kernel", f"{cause}, so the built-in {launch.op_type} runs in its place")
            self.built_in(launch, AI_CORE)
            return
        if launch.decides_shapes != any(output.shape_depends_on_compute for output in definition.outputs):
            message = f"OP_OUTSHAPE must go with OutputShapeDependOnCompute() in the definition of {definition.type}."
            raise CallError(Status.PARAM_INVALID, message)
        if executor.has_no_work(definition, _specs(outputs)):
            return
        as_seen = partial(self._as_kernel_sees, definition.type)
        inputs = [*map(partial(as_seen, takes_views=True), inputs, definition.inputs)]
        outputs = [*map(as_seen, outputs, definition.outputs)]
        attributes = _attributes(definition, launch.attributes)
        try:
            plan = executor.prepare(self._session, operator, column, _specs(inputs), _specs(outputs), attributes)
        except executor.TilingRefused as refusal:
            hints = (
                f"\n    {tensor} has the storage shape {list(shape)}, which is what tiling sees."
                for tensor in flattened([*inputs, *outputs])
                if (shape := (tensor.spec.room,) if tensor.shows_strides else tensor.spec.storage_shape)
            )
            raise executor.TilingRefused(refusal.status, f"{refusal}{''.join(hints)}") from None
        self._check_views(definition, inputs, plan.tiling.views_read)
        if workspace := launch.workspace:
            size = workspace.spec.nbytes if workspace.storage.data is None else 0
            if size < plan.workspace_size:
                message = (
                    f"OP_WORKSPACE has {size:,} bytes of device memory, but tiling asks for {plan.workspace_size:,}."
                )
                raise CallError(Status.PARAM_INVALID, message)
            plan = replace(plan, tiling=replace(plan.tiling, workspace_sizes=(size,)))
        self.program.steps.append(KernelStep(inputs, outputs, plan, workspace))

    def ai_cpu(self, launch: Launch) -> None:
        operator = self._operator(launch.op_type)
        if operator is None or operator.entry.ai_cpu is None:
            self.built_in(launch, AI_CPU)
            return
        from opsrepo.runtime.host import ai_cpu

        info = operator.entry.ai_cpu.info
        prototype = operator.entry.prototype or info.signature
        inputs, outputs = (
            [self._as_kernel_sees(launch.op_type, group) for group in _padded(prototype.as_definition(), role, given)]
            for role, given in (("inputs", launch.inputs), ("outputs", launch.outputs))
        )
        ai_cpu.check_dtypes(info, prototype, _specs(inputs), _specs(outputs))
        if len(launch.attribute_names) != len(launch.attributes):
            message = f"OP_ATTR_NAMES must name each of the {len(launch.attributes)} attributes of {launch.op_type}."
            raise CallError(Status.PARAM_INVALID, message)
        attributes = {attribute.name: attribute.default for attribute in prototype.attributes if not attribute.required}
        attributes |= dict(zip(launch.attribute_names, map(_plain, launch.attributes), strict=True))
        # The kernel reads device memory, so tensors on the host are copied there first.
        inputs = [self._on_device(group) for group in inputs]
        run = partial(
            ai_cpu.launch,
            self._session,
            operator,
            prototype,
            attributes=attributes,
            is_fallback=operator.definition.column_count > 0,
            may_change_inputs=True,
        )
        self.program.steps.append(AiCpuStep(inputs, outputs, launch.op_type, run))

    def built_in(self, launch: Launch, engine: str) -> None:
        kernel = self._kernel(launch.op_type, engine)
        written = {tensor.storage for tensor in flattened(launch.outputs)}
        for place, tensor in enumerate(flattened(launch.inputs)):
            if place in launch.references and tensor.storage not in written:
                raise CallError(
                    Status.FIND_KERNEL_ERROR,
                    f"SetRef({place}) says that {launch.op_type} updates its input {place}, but the built-in "
                    f"{launch.op_type} writes only its outputs. Name that tensor in OP_OUTPUT too.",
                )
        # Launches for the AI CPU name their tensors' types again, as attributes.
        attributes = [value for value in launch.attributes if not isinstance(value, DType)]
        try:
            (output,) = [flattened(launch.outputs)] if kernel.outputs > 1 else launch.outputs
            bound = inspect.signature(kernel.compute).bind(output, *launch.inputs, *attributes)
            absent = (name for name, value in bound.arguments.items() if value is None)
            if launch.decides_shapes or len(launch.outputs) != kernel.outputs or set(absent) - {kernel.optional}:
                raise TypeError
        except (TypeError, ValueError):
            raise CallError(
                Status.FIND_KERNEL_ERROR,
                f"the built-in {launch.op_type} does not take these {len(launch.inputs)} inputs, "
                f"{len(launch.outputs)} outputs and {len(attributes)} attributes.",
            ) from None
        if any(tensor.size for tensor in members(output)):
            inputs = [self._as_kernel_sees(launch.op_type, group, takes_views=True) for group in launch.inputs]
            outputs = [self._as_kernel_sees(launch.op_type, output)]
            self.program.steps.append(
                BuiltInStep(
                    inputs,
                    outputs,
                    launch.op_type,
                    engine,
                    lambda *arrays: kernel.compute(output, *arrays, *attributes),
                )
            )

    def infer_shapes(self, launch: Launch) -> list[Shape]:
        """For each tensor among the outputs."""
        operator = self._operator(launch.op_type)
        kernel = KERNELS.get(launch.op_type) if operator is None else None
        if kernel and kernel.elementwise:
            return [broadcast_shape(launch.op_type, flattened(launch.inputs))] * len(flattened(launch.outputs))
        if kernel and kernel.shape and len(flattened(launch.outputs)) == kernel.outputs and None not in launch.inputs:
            try:
                return [tuple(kernel.shape(*launch.inputs, *launch.attributes))] * kernel.outputs
            except TypeError:
                message = f"the built-in {launch.op_type} infers no shape from these inputs and attributes."
                raise CallError(Status.INFERSHAPE_ERROR, message) from None
        library = operator.inference_library if operator else None
        if operator is None or library is None:
            message = f"no package has shape inference for {launch.op_type}, nor has the built-in layer."
            raise CallError(Status.INFERSHAPE_ERROR, message)
        definition = operator.definition
        inputs, outputs = _padded(definition, "inputs", launch.inputs), _padded(definition, "outputs", launch.outputs)
        try:
            attributes = _attributes(definition, launch.attributes)
            shapes = library.infer_shapes(definition, _specs(inputs), _specs(outputs), attributes)
        except HostError as error:
            self._session.report([error.finding] if error.finding else [])
            raise CallError(Status.INFERSHAPE_ERROR, str(error)) from None
        return [shape for group in shapes for shape in group]

    def _operator(self, op_type: str) -> LoadedOperator | None:
        registry = self._session.operators
        if self.program.embedded:
            packages = (registry.embedded[name] for name in self.program.embedded)
            return next((package[op_type] for package in packages if op_type in package), None)
        return registry.find(op_type) if registry.provides(op_type) else None

    def _kernel(self, op_type: str, engine: str) -> Kernel:
        if op_type in KERNELS:
            return KERNELS[op_type]
        if engine == AI_CORE:
            raise CallError(
                Status.KERNEL_PKG_NOT_FOUND,
                f"no package provides the operator {op_type}, and the built-in layer lacks it."
                f"{did_you_mean(op_type, KERNELS)} Install its package, or give its definition "
                f'.AddConfig("{self._session.soc}").',
            )
        message = f"these arguments take the {engine} path, and the built-in layer lacks {op_type}."
        raise CallError(Status.FIND_KERNEL_ERROR, message)

    def _as_kernel_sees(
        self, op_type: str, group: Group, parameter: Parameter | None = None, takes_views: bool = False
    ) -> Group:
        """A launch passes only an address. Unlike a generated function, it makes nothing contiguous."""
        if group is None or (parameter and parameter.contiguity == "ignore"):
            return group
        if isinstance(group, list):
            return flattened([self._as_kernel_sees(op_type, tensor, takes_views=takes_views) for tensor in group])
        if group.is_contiguous or (takes_views and group.shows_strides):
            return group
        self._warn(
            "not-contiguous",
            f"{op_type} is given {group} with strides {list(group.strides)}, and takes it for contiguous. Pass inputs "
            "through l0op::Contiguous, and results through l0op::ViewCopy",
        )
        return replace(group, strides=row_major_strides(group.shape))

    def _check_views(self, definition: OperatorDefinition, inputs: Sequence[Group], read: Sequence[int]) -> None:
        """The kernel gets a view where it lies, and only tiling can tell it the strides."""
        given = (
            (each, tensor) for each, group in zip(definition.inputs, inputs, strict=False) for tensor in members(group)
        )
        for index, (parameter, tensor) in enumerate(given):
            if tensor.shows_strides and not (tensor.is_contiguous or index in read or parameter.contiguity == "ignore"):
                self._warn(
                    "not-contiguous",
                    f"{definition.type} is given {tensor} with strides {list(tensor.strides)} as '{parameter.name}', "
                    "but its tiling never asks for them. Call GetInputStride there, or l0op::Contiguous first",
                )

    def _on_device(self, group: Group) -> Group:
        if isinstance(group, list):
            return flattened([self._on_device(tensor) for tensor in group])
        if group is None or group.storage.data is None:
            return group
        return self.copy("CopyToNpu", group, self.program.allocate(group.dtype, group.shape, group.format))

    def _warn(self, kind: str, message: str) -> None:
        if self._file:
            self._session.report(
                [Finding(file=self._file, line=self._line, severity="warning", kind=kind, message=message)]
            )
        else:
            self._session.warn(f"{message}.")


def broadcast_shape(op_type: str, tensors: Sequence[Tensor]) -> Shape:
    try:
        return np.broadcast_shapes(*(tensor.shape for tensor in tensors))
    except ValueError:
        message = f"{op_type} cannot broadcast {' with '.join(map(str, tensors))}."
        raise CallError(Status.PARAM_INVALID, message) from None


def _specs(groups: Sequence[Group]) -> list[list[TensorSpec]]:
    return [[tensor.spec for tensor in members(group)] for group in groups]


def _padded(definition: OperatorDefinition, role: str, given: Sequence[Group]) -> list[Group]:
    parameters: Sequence[Parameter] = getattr(definition, role)
    if len(given) > len(parameters):
        message = f"{definition.type} is given {len(given)} {role}, but its definition has {len(parameters)}."
        raise CallError(Status.PARAM_INVALID, message)
    groups = [*given, *[None] * (len(parameters) - len(given))]
    for parameter, group in zip(parameters, groups, strict=True):
        if group is None and parameter.presence != "optional":
            raise CallError(Status.PARAM_NULLPTR, f"'{parameter.name}' of {definition.type} is null or left out.")
    return groups


def _plain(value: Any) -> Any:
    return value.code if isinstance(value, DType) else value


def _attributes(definition: OperatorDefinition, given: Sequence[Any]) -> list[Any]:
    """OP_ATTR decides what tiling is passed, so there may be more or fewer than the definition lists."""
    values = [*map(_plain, given)]
    rest = values[len(definition.attributes) :]
    if any(attribute.default is None for attribute in definition.attributes[len(values) :]):
        rest = [ABSENT]
    return [*map(partial(_attribute, definition), definition.attributes, values), *rest]


def _attribute(definition: OperatorDefinition, attribute: Attribute, value: Any) -> Any:
    if value is None or (attribute.type == "string" and isinstance(value, str)):
        return value
    if attribute.type in _NUMBERS and isinstance(value, int | float):
        return _NUMBERS[attribute.type](value)
    if attribute.type.removeprefix("list_") in _NUMBERS.keys() - {attribute.type} and isinstance(value, list):
        return [*map(_NUMBERS[attribute.type.removeprefix("list_")], value)]
    message = (
        f"OP_ATTR gives {value!r} for '{attribute.name}' of {definition.type}, which is defined as {attribute.type}."
    )
    raise CallError(Status.PARAM_INVALID, message)
