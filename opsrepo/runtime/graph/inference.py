"""Gives a node's outputs their dtypes and shapes, through the operator's own functions."""

import posixpath
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from opsrepo.model.dtype import UNDEFINED, DType
from opsrepo.model.tensor import TensorSpec, shape_fits
from opsrepo.runtime.graph.binding import BoundNode
from opsrepo.runtime.graph.dtypes import check_dtypes, dtypes_in_columns, implied_dtypes
from opsrepo.runtime.graph.node_functions import NodeFunctions
from opsrepo.runtime.graph.nodes import GraphError, blaming
from opsrepo.runtime.host.library import HostFunction
from opsrepo.runtime.session import Session
from opsrepo.runtime.status import Status
from opsrepo.toolchain.host_side.faults import HostError

Specs = list[list[TensorSpec]]


def is_static(spec: TensorSpec | None) -> bool:
    return spec is not None and min(spec.shape, default=0) >= 0


def keep_values(specs: Sequence[Sequence[TensorSpec]], ports: frozenset[int]) -> Specs:
    """As on the chip, host code gets only the values that it has asked for."""
    return [
        [spec if spec.value is None or port in ports else replace(spec, value=None) for spec in members]
        for port, members in enumerate(specs)
    ]


class Inference:
    """For one node. It remembers its last answer, so a node whose inputs stay the same is inferred once."""

    def __init__(self, session: Session, step: BoundNode, warn: Callable[[str], None]) -> None:
        self._session = session
        self._step = step
        self._warn = warn
        self._last: tuple[Specs, Specs] | None = None
        operator, definition = step.operator, step.definition
        with self._reporting():
            self._library = operator.inference_library
            self._node_functions = operator.library(NodeFunctions, operator.entry.inference_library)
            self._provided = self._library.provides(definition.type) if self._library else frozenset()
            self._older = self._node_functions.provides(definition.type) if self._node_functions else frozenset()
            for_shapes = self._library.value_inputs(definition, "infer_shape") if self._library else frozenset()
            tiling = operator.tiling_library
            for_tiling = tiling.value_inputs(definition) if tiling else frozenset()
        self.shape_values = self._ports(for_shapes)
        """The ports whose values inference reads."""
        # A dependency that is registered with the inference function holds for tiling too.
        self.tiling_values = self._ports(for_shapes | for_tiling)

    def _ports(self, parameters: frozenset[int]) -> frozenset[int]:
        ports = enumerate(self._step.input_ports)
        return frozenset(port for parameter, port in ports if parameter in parameters and port is not None)

    def before_run(self, inputs: Specs) -> Specs | None:
        """None if the operator cannot cope with what is unknown so far."""
        lacks_values = any(spec.value is None for port in self.shape_values for spec in inputs[port])
        if not lacks_values and all(is_static(spec) for members in inputs for spec in members):
            return self.outputs(inputs)
        try:
            return self._infer(inputs)
        except HostError as error:
            self._warn(
                f"{self._step.node}: inference fails while shapes or values are unknown, which is how the real graph "
                f"compiler first calls it. It is tried again in the run.\n    {error}"
            )
            return None

    def outputs(self, inputs: Specs) -> Specs:
        constants = frozenset(
            port
            for port, members in enumerate(self._step.inputs)
            if self._older and all(value.spec and value.spec.value is not None for value in members)
        )
        inputs = keep_values(inputs, self.shape_values | constants)
        if self._last is None or self._last[0] != inputs:
            with self._reporting():
                self._last = inputs, self._infer(inputs)
        return self._last[1]

    def room_for(self, inputs: Specs, outputs: Specs) -> Specs:
        """The outputs to allocate: for a shape that the kernel decides, the largest that it can be."""
        step = self._step
        if all(is_static(spec) for members in outputs for spec in members):
            return outputs
        bounds: list[list[tuple[int, ...]]] | None = None
        if step.decides_shapes and self._library and "infer_shape_range" in self._provided:
            given = step.defined_inputs(keep_values(inputs, self.shape_values))
            with self._reporting():
                found = self._library.largest_shapes(
                    step.definition, given, step.defined_outputs(outputs), step.arguments, name=step.node.name
                )
            bounds = step.outputs_by_port(found)
        return [
            [
                self._bounded(spec, port, member, bounds[port][member] if bounds else None)
                for member, spec in enumerate(members)
            ]
            for port, members in enumerate(outputs)
        ]

    def _bounded(self, spec: TensorSpec, port: int, member: int, bound: Sequence[int] | None) -> TensorSpec:
        step = self._step
        candidates = [spec]
        if step.decides_shapes:
            stated = step.stated[port][member]
            shapes = [*([tuple(bound)] if bound is not None else []), *([stated.shape] if stated else [])]
            candidates += [replace(spec, shape=shape) for shape in shapes]
        for candidate in filter(is_static, candidates):
            return candidate
        remedy = (
            "Its kernel decides that shape, so register an InferShapeRange function, or state the largest shape."
            if step.decides_shapes
            else "If the shape depends on an input's values, name that input in InputsDataDependency."
        )
        name = step.outputs[port][member].name
        raise GraphError(step.node, f"inference left '{name}' as {spec} in a run. {remedy}", Status.INFERSHAPE_ERROR)

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        with blaming(self._step.node, Status.INFERSHAPE_ERROR):
            try:
                yield
            except HostError as error:
                self._session.report([error.finding] if error.finding else [])
                raise

    def _infer(self, inputs: Specs) -> Specs:
        step = self._step
        check_dtypes(step.node, step.prototype, _dtypes(inputs))
        outputs = [[spec or TensorSpec(UNDEFINED, ()) for spec in members] for members in step.stated]
        if self._node_functions:
            arguments = step.node.name, step.prototype, inputs, outputs, step.attributes
            if "verify" in self._older:
                self._node_functions.run("verify", *arguments)
            if "infer" in self._older:
                outputs = self._node_functions.run("infer", *arguments)
        if "infer" not in self._older:
            inputs = keep_values(inputs, self.shape_values)
            outputs = self._with_shapes(inputs, self._with_dtypes(inputs, outputs))
        for values, specs in zip(step.outputs, outputs, strict=True):
            for value, spec in zip(values, specs, strict=True):
                if spec.dtype == UNDEFINED:
                    problem = f"inference gave its output '{value.name}' no dtype."
                    raise GraphError(step.node, problem, Status.INFERSHAPE_ERROR)
        check_dtypes(step.node, step.prototype, _dtypes(inputs), _dtypes(outputs))
        self._compare_with_stated(outputs)
        return outputs

    def _with_dtypes(self, inputs: Specs, outputs: Specs) -> Specs:
        step = self._step
        if self._library and "infer_dtype" in self._provided:
            found = self._library.infer_dtypes(
                step.definition, step.defined_inputs(inputs), step.defined_outputs(outputs), step.arguments,
                name=step.node.name,
            )  # fmt: skip
            dtypes = step.outputs_by_port(found)
        else:
            dtypes = [self._dtypes_without_function(inputs, port) for port in range(len(outputs))]
        return [
            [replace(spec, dtype=dtype) for spec, dtype in zip(specs, members, strict=True)]
            for specs, members in zip(outputs, dtypes, strict=True)
        ]

    def _dtypes_without_function(self, inputs: Specs, port: int) -> list[DType]:
        step, stated = self._step, self._step.stated[port]
        if followed := self._followed(inputs, port, "infer_dtype"):
            return [followed.dtype] * len(stated)
        implied = implied_dtypes(step.prototype, step.prototype.outputs[port], len(stated), _dtypes(inputs))
        if implied is not None:
            return implied
        missing = self._missing("dtype", "IMPL_OP({}).InferDataType(...)", "op_graph/{}_graph_infer.cpp")
        if None not in stated:
            self._warn(f"{missing} Until then the dtype that the graph states is used.")
            return [spec.dtype for spec in stated if spec]
        output = step.definition.outputs[step.output_ports.index(port)]
        defined = dtypes_in_columns(step.definition, output, step.defined_inputs(_dtypes(inputs)))
        if len(defined) != 1:
            raise missing
        self._warn(f"{missing} Until then the dtype that the definition pairs with the inputs' is used.")
        return [*defined] * len(stated)

    def _with_shapes(self, inputs: Specs, outputs: Specs) -> Specs:
        step = self._step
        if self._library and "infer_shape" in self._provided:
            found = self._library.infer_shapes(
                step.definition, step.defined_inputs(inputs), step.defined_outputs(outputs), step.arguments,
                name=step.node.name,
            )  # fmt: skip
            shapes = step.outputs_by_port(found)
        else:
            shapes = [self._shapes_without_function(inputs, port) for port in range(len(outputs))]
        return [
            [replace(spec, shape=shape) for spec, shape in zip(specs, members, strict=True)]
            for specs, members in zip(outputs, shapes, strict=True)
        ]

    def _shapes_without_function(self, inputs: Specs, port: int) -> list[tuple[int, ...]]:
        stated = self._step.stated[port]
        if followed := self._followed(inputs, port, "infer_shape"):
            return [followed.shape] * len(stated)
        missing = self._missing("shape", "IMPL_OP_INFERSHAPE({}).InferShape(...)", "op_host/{}_infershape.cpp")
        shapes = [spec.shape for spec in stated if spec and spec.shape and is_static(spec)]
        if len(shapes) < len(stated):
            raise missing
        # Some shipped operators leave their inference to a closed library of the toolkit.
        self._warn(f"{missing} Until then the shape that the graph states is used.")
        return shapes

    def _followed(self, inputs: Specs, port: int, function: HostFunction) -> TensorSpec | None:
        """The input that the definition's Follow names for an output."""
        step = self._step
        output = step.definition.outputs[step.output_ports.index(port)]
        name = output.shape_follows if function == "infer_shape" else output.dtype_follows
        given = zip(step.definition.inputs, step.defined_inputs(inputs), strict=True)
        return next((specs[0] for parameter, specs in given if parameter.name == name and specs), None)

    def _missing(self, aspect: str, registration: str, file: str) -> GraphError:
        node, folder = self._step.node, self._step.operator.entry.folder
        if self._step.operator.entry.is_dsl:
            registration, folder, file = "COMMON_INFER_FUNC_REG({}, ...)", "op_proto", f"{folder}.cc"
        return GraphError(
            node,
            f"{node.type} has no {aspect} inference function in {self._step.operator.package.name}. "
            f"{registration.format(node.type)} was expected in {folder}/{file.format(posixpath.basename(folder))}.",
            Status.INFERSHAPE_ERROR,
        )

    def _compare_with_stated(self, outputs: Specs) -> None:
        step = self._step
        for values, stated, specs in zip(step.outputs, step.stated, outputs, strict=True):
            for value, said, spec in zip(values, stated, specs, strict=True):
                # A description with no dimensions is how programs state a dtype alone.
                if said and (said.dtype != spec.dtype or (said.shape and not shape_fits(said.shape, spec.shape))):
                    unset = " A shape that inference does not set is a scalar's." * bool(said.shape and not spec.shape)
                    difference = f"is stated as {said}, but inferred as {spec}"
                    self._warn(f"{step.node}: its output '{value.name}' {difference}.{unset}")


def _dtypes(specs: Specs) -> list[list[DType]]:
    return [[spec.dtype for spec in members] for members in specs]
