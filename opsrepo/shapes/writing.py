"""Writes named shapes as options of `check`, and as a golden file's `__shapes__`."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from opsrepo.shapes.expression import LEAD, Expression
from opsrepo.shapes.named import Formula, Limit, NamedShapes, Pattern
from opsrepo.shapes.reading import Entry


def entries_of(named: NamedShapes) -> Iterator[Entry]:
    """Reading them gives the same again."""
    for name, members in named.tensors.items():
        yield Entry("shape", name, "+".join(_pattern(each, len(members) > 1) for each in members) or "none")
    yield from (Entry("shape", name, _limit(limit)) for name, limit in named.limits.items())
    for name, extent in named.pins.items():
        yield Entry("shape", name, (",".join(map(str, extent)) or "scalar") if name == LEAD else str(extent))
    for name, value in named.attributes.items():
        if isinstance(value, Formula):
            value = f"[{_listed(value.items)}]" if value.is_list else value.items[0].text
        yield Entry("attr", name, value)
    yield from (Entry("range", name, _listed(ends)) for name, ends in named.ranges.items())
    yield from (Entry("elements", name, _listed(items)) for name, items in named.elements.items())


def option_words(named: NamedShapes) -> list[str]:
    return [word for each in entries_of(named) for word in (f"--{each.kind}", f"{each.name}={value_text(each.value)}")]


def value_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))


def declaration(alternatives: Sequence[NamedShapes]) -> str:
    """A line of Python."""
    tables = [_python(_table(named)) for named in alternatives]
    return f"__shapes__ = {tables[0] if len(tables) == 1 else '[' + ', '.join(tables) + ']'}"


def _table(named: NamedShapes) -> dict[str, Any]:
    by_name: dict[str, dict[str, Any]] = {}
    for entry in entries_of(named):
        by_name.setdefault(entry.name, {})[entry.kind] = entry.value
    return {name: each if each.keys() - {"shape", "attr"} else next(iter(each.values())) for name, each in by_name.items()}


def _python(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_python(key)}: {_python(each)}" for key, each in value.items()) + "}"
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str) else repr(value)


def _pattern(pattern: Pattern, is_member: bool) -> str:
    return ",".join(f"({word})" if is_member and "+" in word else word for word in pattern.words) or "scalar"


def _limit(limit: Limit) -> str:
    return f"{limit.low}..{'' if limit.high is None else limit.high}" + f":{limit.step}" * (limit.step > 1)


def _listed(items: Sequence[Expression]) -> str:
    return ",".join(each.text for each in items)
