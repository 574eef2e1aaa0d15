"""Arithmetic on the names of dimensions, such as 2*N or min(M,N)-1. The text is never run."""

import ast
import operator
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

MAX_LENGTH = 400
LEAD = "..."
"""Stands for any number of leading axes."""

Extents = Mapping[str, Any]
Number = int | float | Fraction

_OPERATORS: dict[type, Callable[[Any, Any], Number]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: lambda above, below: Fraction(above) / Fraction(below),
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
}
_TYPED = str.maketrans({**dict(zip("（），［］−×\u00a0\u3000", "(),[]-*  ", strict=True)), "…": LEAD})


class Malformed(ValueError):
    def __init__(self, problem: str, text: str, column: int = 0) -> None:
        super().__init__(problem)
        self.text, self.column = text, column


@dataclass(frozen=True)
class Expression:
    text: str
    names: tuple[str, ...] = field(compare=False)
    value: Callable[[Extents], Number] = field(compare=False)
    """May raise ZeroDivisionError."""


def read_expressions(text: str, may_lead: bool = False) -> list[Expression]:
    """Between commas, in brackets or none. With `may_lead`, the first may be LEAD."""
    text = text.translate(_TYPED).strip()
    if len(text) > MAX_LENGTH:
        raise Malformed(f"it is longer than {MAX_LENGTH} characters", f"{text[:40]}...")
    try:
        body = ast.parse(text, mode="eval").body
    except (SyntaxError, ValueError, MemoryError, RecursionError) as error:
        column = (getattr(error, "offset", 0) or len(text) + 1) - 1
        raise Malformed("write numbers and names between commas, such as M,2*N", text, column) from None
    nodes = body.elts if isinstance(body, ast.Tuple | ast.List) else [body]
    leads = may_lead and bool(nodes) and isinstance(nodes[0], ast.Constant) and nodes[0].value is Ellipsis
    return [Expression(LEAD, (), lambda _: 0)] * leads + [_expression(node, text) for node in nodes[leads:]]


def _expression(node: ast.expr, text: str) -> Expression:
    names: dict[str, None] = {}

    def refusal(part: ast.expr, problem: str) -> Malformed:
        return Malformed(problem, text, len(text.encode()[: part.col_offset].decode(errors="ignore")))

    def compiled(part: ast.expr) -> Callable[[Extents], Number]:
        match part:
            case ast.Constant(value=int() | float() as number) if abs(number) < 2**63:
                return lambda _: number
            case ast.Name(id=name):
                if re.fullmatch(r"[A-Z](x([A-Z]|[0-9]+))+", name):
                    raise refusal(part, f"put commas between extents, as in {name.replace('x', ',')}")
                names[name] = None
                return lambda extents: extents[name]
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                inner = compiled(operand)
                return lambda extents: -inner(extents)
            case ast.BinOp(left=left, op=sign, right=right) if type(sign) in _OPERATORS:
                apply, first, second = _OPERATORS[type(sign)], compiled(left), compiled(right)
                return lambda extents: apply(first(extents), second(extents))
            case ast.Call(func=ast.Name(id="min" | "max" as which), args=[_, *_] as arguments, keywords=[]):
                choose, parts = min if which == "min" else max, [*map(compiled, arguments)]
                return lambda extents: choose(each(extents) for each in parts)
            case ast.Constant(value=value) if value is Ellipsis:
                raise refusal(part, f"{LEAD} can only be the start of a shape")
        raise refusal(part, "an extent holds only names, numbers below 2^63, + - * / // %, min and max")

    value = compiled(node)
    return Expression(ast.unparse(node).replace(" ", ""), tuple(names), value)
