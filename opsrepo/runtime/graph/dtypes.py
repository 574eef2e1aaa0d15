"""What a prototype says about dtypes."""

from collections.abc import Sequence

from opsrepo.model.definition import OperatorDefinition, Parameter
from opsrepo.model.dtype import DTYPE_BY_NAME, DType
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


def promote(dtypes: Sequence[DType]) -> DType | None:
    """The narrowest type of the highest kind present that holds all of that kind, as in PyTorch."""
    kinds = ("complex", ("float", "bfloat"), ("int", "uint"), "bool")
    highest = next((found for kind in kinds if (found := {d for d in dtypes if d.name.startswith(kind)})), set())
    if not highest:
        return dtypes[0] if len(set(dtypes)) == 1 else None
    widest = max(highest, key=lambda dtype: (dtype.bits, dtype.name.startswith("u")))
    if widest.name.startswith("complex"):
        parts = [2 * dtype.bits for dtype in dtypes if dtype.name.startswith(kinds[1])]
        return DTYPE_BY_NAME[f"complex{max([widest.bits, *parts])}"]
    if widest.name.startswith("uint") and any(dtype.name.startswith("int") for dtype in highest):
        return DTYPE_BY_NAME.get(f"int{2 * widest.bits}")
    ties = sum(dtype.bits == widest.bits for dtype in highest)
    return DTYPE_BY_NAME.get(f"float{2 * widest.bits}") if ties > 1 else widest
