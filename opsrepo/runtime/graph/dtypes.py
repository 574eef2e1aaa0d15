"""What a prototype says about dtypes."""

from collections.abc import Sequence

from opsrepo.model.definition import OperatorDefinition, Parameter
from opsrepo.model.dtype import DType
from opsrepo.model.promotion import promote
from opsrepo.model.prototype import Port, Prototype
from opsrepo.runtime.graph.nodes import GraphError, Node

DTypes = Sequence[Sequence[DType]]


def check_dtypes(node: Node, prototype: Prototype, inputs: DTypes, outputs: DTypes | None = None) -> None:
    sides = [("input", prototype.inputs, inputs), *([("output", prototype.outputs, outputs)] if outputs else [])]
    where = f" ({prototype.file}:{prototype.line})" if prototype.file else ""
    by_symbol: dict[str, tuple[str, DType]] = {}
    for side, ports, given in sides:
        for port, dtype in ((port, dtype) for port, members in zip(ports, given, strict=True) for dtype in members):
            if port.dtypes and dtype not in port.dtypes:
                raise GraphError(
                    node,
                    f"its {side} '{port.name}' is {dtype}, but the prototype{where} takes only "
                    f"{', '.join(map(str, port.dtypes))}.",
                )
            other, shared = by_symbol.setdefault(port.symbol, (port.name, dtype))
            if port.symbol and not port.mixed and dtype != shared:
                raise GraphError(
                    node,
                    f"its {side} '{port.name}' is {dtype} and '{other}' is {shared}, but the prototype{where} "
                    f"gives both the type {port.symbol}.",
                )


def implied_dtypes(prototype: Prototype, output: Port, count: int, inputs: DTypes) -> list[DType] | None:
    """The dtypes of an output's members, if the prototype decides them."""
    by_symbol = {port.symbol: dtypes for port, dtypes in zip(prototype.inputs, inputs, strict=True) if dtypes}
    if output.symbol and output.symbol in by_symbol:
        source = by_symbol[output.symbol]
        return list(source) if output.mixed and len(source) == count else [source[0]] * count
    if promoted := [dtype for symbol in output.promotes for dtype in by_symbol.get(symbol, ())]:
        common = promote(promoted)
        return None if common is None else [common] * count
    return list(output.dtypes) * count if len(output.dtypes) == 1 else None


def dtypes_in_columns(definition: OperatorDefinition, output: Parameter, inputs: DTypes) -> set[DType]:
    """An output's, in those of the definition's columns that take these inputs."""
    given = [(each.dtypes, members[0]) for each, members in zip(definition.inputs, inputs, strict=True) if members]
    return {
        dtype
        for column, dtype in enumerate(output.dtypes)
        if all(actual in listed[column : column + 1] for listed, actual in given)
    }


def is_implied(prototype: Prototype, output: Port) -> bool:
    """Whether `implied_dtypes` can give an answer for this output."""
    shares_symbol = bool(output.symbol) and any(port.symbol == output.symbol for port in prototype.inputs)
    return shares_symbol or bool(output.promotes) or len(output.dtypes) == 1
