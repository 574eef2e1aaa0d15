"""Reads Python-style literals as data. Nothing is ever evaluated."""

import ast
import math
from typing import Any

MAX_LITERAL_LENGTH = 1 << 16

_WORDS = {
    "true": True, "false": False, "none": None, "null": None,
    "inf": math.inf, "infinity": math.inf, "nan": math.nan,
}  # fmt: skip
_TYPED = str.maketrans("‘’“”（），：［］｛｝−\u00a0\u3000", "''\"\"(),:[]{}-  ")
"""What word processors and Chinese keyboards put in place of plain punctuation."""


class LiteralError(ValueError):
    """The message says what is wrong with the text."""


def plain_punctuation(text: str) -> str:
    return text.translate(_TYPED)


def read_literal(text: str) -> Any:
    """Tuples come back as lists. A bare word that is no constant, such as float16, is a string."""
    if len(text) > MAX_LITERAL_LENGTH:
        raise LiteralError(f"it is longer than {MAX_LITERAL_LENGTH:,} characters")
    try:
        return _value(ast.parse(plain_punctuation(text).strip(), mode="eval").body)
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError) as error:
        raise LiteralError(
            str(error) if isinstance(error, LiteralError) else "it is not a well-formed literal"
        ) from None


def _value(node: ast.expr | None) -> Any:
    match node:
        case ast.Constant(value=int() | float() | str() | None as value):
            return value
        case ast.Name(id=word):
            return _WORDS.get(word.lower(), word)
        case ast.Tuple(elts=items) | ast.List(elts=items):
            return [_value(item) for item in items]
        case ast.Dict(keys=keys, values=values):
            return {_value(key): _value(value) for key, value in zip(keys, values, strict=True)}
        case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign, operand=operand):
            return -_value(operand) if isinstance(sign, ast.USub) else +_value(operand)
        case ast.Call(
            func=ast.Name(id="float"), args=[ast.Constant(value=str() | int() | float() as number)], keywords=[]
        ):
            return float(number)
    raise LiteralError("it holds an expression, and only numbers, strings, lists and dictionaries are read")
