"""Reads `__shapes__` from a golden file, without running the file."""

import ast
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, cast

from opsrepo.files import read_text
from opsrepo.model.definition import OperatorDefinition
from opsrepo.model.errors import UsageError
from opsrepo.shapes.expression import LEAD
from opsrepo.shapes.reading import Entry, Kind

MAX_ALTERNATIVES = 16
_FORM = 'write it out as a dictionary, such as {"x": "M,N", "gamma": "N"}, or as a list of those.'


def declared_in(path: Path, definition: OperatorDefinition) -> list[list[Entry]]:
    """The entries of each alternative. None if it declares nothing."""
    text = read_text(path)
    if "__shapes__" not in text:
        return []
    try:
        statements = ast.parse(text).body
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise UsageError(f"{path}:{getattr(error, 'lineno', 1)}: its __shapes__ cannot be read: {error}.") from None
    values = [each.value for each in statements if isinstance(each, ast.Assign | ast.AnnAssign) and _is_ours(each)]
    if not values or values[-1] is None:
        return []
    tables = values[-1].elts if isinstance(values[-1], ast.List | ast.Tuple) else [values[-1]]
    if len(tables) > MAX_ALTERNATIVES:
        raise UsageError(f"{path}:{values[-1].lineno}: __shapes__ has more than {MAX_ALTERNATIVES} alternatives.")
    return [entries for table in tables if (entries := list(_entries(path, table, definition)))]


def _is_ours(statement: ast.Assign | ast.AnnAssign) -> bool:
    targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
    return any(isinstance(each, ast.Name) and each.id == "__shapes__" for each in targets)


def _entries(path: Path, table: ast.expr, definition: OperatorDefinition) -> Iterator[Entry]:
    if not isinstance(table, ast.Dict):
        raise UsageError(f"{path}:{table.lineno}: __shapes__: {_FORM}")
    for key, value in zip(table.keys, table.values, strict=True):
        try:
            name, stated = ast.literal_eval(key or value), ast.literal_eval(value)
        except (ValueError, TypeError):
            raise UsageError(f"{path}:{value.lineno}: __shapes__: {_FORM} Put names in quotes.") from None
        yield from entries_for(definition, name, stated, f"{path}:{value.lineno}: __shapes__[{name!r}]")


def entries_for(definition: OperatorDefinition, name: Any, stated: Any, place: str) -> Iterator[Entry]:
    """Of one key of the dictionary: a tensor, an attribute or a dimension."""
    name = _text(name)
    attribute = next((each for each in definition.attributes if each.name == name), None)
    if isinstance(stated, Mapping):
        for kind, value in stated.items():
            if kind not in ("shape", "range", "elements"):
                raise UsageError(f'{place}: a tensor has "shape", "range" and "elements", and no {kind!r}.')
            yield Entry(cast(Kind, kind), name, _text(value), place)
    elif attribute and all(each.name != name for each in definition.parameters):
        has_names = isinstance(stated, list | tuple) and any(isinstance(each, str) for each in stated)
        yield Entry("attr", name, _text(stated) if has_names and attribute.type != "list_string" else stated, place)
    else:
        yield Entry("shape", name, _text(stated), place)


def _text(value: Any) -> str:
    if isinstance(value, list | tuple):
        return ",".join(map(_text, value)) or "scalar"
    return LEAD if value is Ellipsis else str(value)
