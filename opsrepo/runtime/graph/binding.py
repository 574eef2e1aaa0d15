"""Ties a node to the package that provides its operator, and checks it against the prototype."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar, cast

from opsrepo.model.definition import Attribute, AttributeType, OperatorDefinition, Parameter
from opsrepo.model.errors import did_you_mean
from opsrepo.model.prototype import Port, Prototype, PrototypeAttribute, stored_type
from opsrepo.model.tensor import TensorSpec
from opsrepo.runtime.graph.nodes import GraphError, Node, Source
from opsrepo.runtime.registry import LoadedOperator

Item = TypeVar("Item")

_UNREADABLE_TYPES = ("tensor", "list_tensor", "list_string")
"""Tiling and InferShape contexts cannot hold these. An empty string keeps the later attributes in their places."""


@dataclass(eq=False)
class Value:
    """A tensor that flows through the graph."""

    node: Node
    name: str
    spec: TensorSpec | None = None
    """As known before a run: dimensions may be negative, and only a constant has its `value`."""


@dataclass(eq=False)
class BoundNode:
    """A node that runs a kernel. Its tensors are listed by the prototype's ports."""

    node: Node
    operator: LoadedOperator
    prototype: Prototype
    inputs: list[list[Value]]
    outputs: list[list[Value]]
    stated: list[list[TensorSpec | None]]
    attributes: dict[str, Any]
    """Every attribute of the prototype."""
    definition: OperatorDefinition
    """The operator's, with those of the prototype's attributes that it lacks."""
    input_ports: Sequence[int | None]
    output_ports: Sequence[int | None]
    """For each of the definition's parameters, the port that it is."""

    @property
    def arguments(self) -> list[Any]:
        """The attributes, for the definition."""
        hidden = {each.name for each in self.prototype.attributes if each.type in _UNREADABLE_TYPES}
        return ["" if each.name in hidden else self.attributes.get(each.name) for each in self.definition.attributes]

    @property
    def decides_shapes(self) -> bool:
        """Whether only running its kernel tells an output's shape."""
        ai_cpu = self.operator.entry.ai_cpu
        on_ai_core = any(output.shape_depends_on_compute for output in self.definition.outputs)
        return on_ai_core or (ai_cpu is not None and ai_cpu.info.decides_shapes)

    def defined_inputs(self, by_port: Sequence[Sequence[Item]]) -> list[list[Item]]:
        return [[] if port is None else list(by_port[port]) for port in self.input_ports]

    def defined_outputs(self, by_port: Sequence[Sequence[Item]]) -> list[list[Item]]:
        return [[] if port is None else list(by_port[port]) for port in self.output_ports]

    def outputs_by_port(self, defined: Sequence[Sequence[Item]]) -> list[list[Item]]:
        return [list(defined[self.output_ports.index(port)]) for port in range(len(self.outputs))]


def select(values: Sequence[Value], source: Source, user: Node | None) -> list[Value]:
    """Those of a node's outputs that `source` names."""
    if source.output is None:
        return list(values)
    chosen = [value for index, value in enumerate(values) if source.output in (index, value.name)]
    if not chosen:
        names = ", ".join(value.name for value in values) or "none"
        raise GraphError(user, f"{source.node} has no output {source.output!r}. Its outputs are: {names}.")
    return chosen[:1]


def bind(
    node: Node, operator: LoadedOperator, made: Mapping[Node, Sequence[Value]], warn: Callable[[str], None]
) -> BoundNode:
    """`made` holds the outputs of the nodes before this one."""
    prototype = node.prototype or operator.entry.prototype or Prototype.of(operator.definition)
    for side, given, ports in (("input", node.inputs, prototype.inputs), ("output", node.outputs, prototype.outputs)):
        names = [port.name for port in ports]
        if unknown := [name for name in given if name not in names]:
            hint = did_you_mean(unknown[0], names) or f" It has: {', '.join(names) or 'none'}."
            raise GraphError(node, f"it has no {side} '{unknown[0]}'.{hint}")
    inputs = [
        [select(made[source.node], source, node)[0] for source in _sources(node, port)] for port in prototype.inputs
    ]
    stated = [node.outputs.get(port.name, [] if port.presence == "dynamic" else [None]) for port in prototype.outputs]
    outputs = [
        [Value(node, f"{port.name}{index}" if port.presence == "dynamic" else port.name) for index in range(len(specs))]
        for port, specs in zip(prototype.outputs, stated, strict=True)
    ]
    definition = operator.definition if operator.definition.column_count else prototype.as_definition()
    return BoundNode(
        node,
        operator,
        prototype,
        inputs,
        outputs,
        stated,
        _attributes(node, prototype, definition, warn),
        _with_attributes(definition, prototype.attributes),
        _match(node, operator, "input", definition.inputs, prototype.inputs, inputs),
        _match(node, operator, "output", definition.outputs, prototype.outputs, outputs),
    )


def _sources(node: Node, port: Port) -> list[Source]:
    members = node.inputs.get(port.name, [] if port.presence == "dynamic" else [None])
    if port.presence == "dynamic" and None in members:
        missing = members.index(None)
        raise GraphError(
            node,
            f"member {missing} of its input '{port.name}' is not connected. "
            f"Call set_dynamic_input_{port.name}({missing}, ...).",
        )
    if port.presence != "dynamic" and len(members) != 1:
        raise GraphError(node, f"its input '{port.name}' takes one tensor, not {len(members)}.")
    if port.presence == "required" and members[0] is None:
        raise GraphError(node, f"its required input '{port.name}' is not connected. Call set_input_{port.name}.")
    return [member for member in members if member is not None]


def _attributes(
    node: Node, prototype: Prototype, definition: OperatorDefinition, warn: Callable[[str], None]
) -> dict[str, Any]:
    values = {each.name: node.attributes.get(each.name, each.default) for each in prototype.attributes}
    for each in prototype.attributes:
        if each.required and values[each.name] is None:
            raise GraphError(node, f"its required attribute '{each.name}' is not set. Call set_attr_{each.name}.")
    defined = {each.name for each in definition.attributes}
    for name in node.attributes.keys() - values.keys() - defined:
        # By convention, those that begin with an underscore are hints for the real graph compiler.
        if not name.startswith("_"):
            warn(f"{node}: it has no attribute '{name}', so that is ignored.{did_you_mean(name, values)}")
    return {**node.attributes, **values}


def _with_attributes(definition: OperatorDefinition, attributes: Sequence[PrototypeAttribute]) -> OperatorDefinition:
    defined = {each.name for each in definition.attributes}
    extra = [
        Attribute(
            each.name,
            cast(AttributeType, "string" if each.type in _UNREADABLE_TYPES else stored_type(each.type)),
            each.required,
        )
        for each in attributes
        if each.name not in defined
    ]
    return replace(definition, attributes=(*definition.attributes, *extra)) if extra else definition


def _match(
    node: Node,
    operator: LoadedOperator,
    side: str,
    parameters: Sequence[Parameter],
    ports: Sequence[Port],
    values: Sequence[Sequence[Value]],
) -> list[int | None]:
    """By position, as a kernel takes them; by name where the two lists differ in length."""
    names = [port.name for port in ports]
    by_name = [names.index(each.name) if each.name in names else None for each in parameters]
    matched: list[int | None] = list(range(len(ports))) if len(ports) == len(parameters) else by_name
    counts = [0 if port is None else len(values[port]) for port in matched]
    unfit = [
        each.name
        for each, count in zip(parameters, counts, strict=True)
        if (count == 0 and each.presence == "required") or (count > 1 and each.presence != "dynamic")
    ]
    unfit += [name for port, name in enumerate(names) if port not in matched and (values[port] or side == "output")]
    if unfit:
        raise GraphError(
            node,
            f"its {side} '{unfit[0]}' does not fit: the prototype has ({_listed(ports)}), but the definition in "
            f"{operator.package.name} has ({_listed(parameters)}). Make the two agree.",
        )
    return matched


def _listed(ports: Sequence[Port | Parameter]) -> str:
    return ", ".join(port.name if port.presence == "required" else f"{port.presence} {port.name}" for port in ports)
