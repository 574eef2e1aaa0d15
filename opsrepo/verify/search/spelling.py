"""Shapes, dtypes, attributes and ranges as they are written on the command line."""

import json
import math
import re
from collections.abc import Sequence
from typing import Any

from opsrepo.api.arguments import column_listing
from opsrepo.model.attributes import attribute_value
from opsrepo.model.definition import OperatorDefinition, Parameter
from opsrepo.model.dtype import dtype_named
from opsrepo.model.errors import UsageError, did_you_mean
from opsrepo.model.formats import format_named
from opsrepo.model.tensor import MAX_RANK
from opsrepo.verify.literals import LiteralError, read_literal

Shape = tuple[int, ...]


def parse_shape(text: str) -> Shape:
    """4,8 or 4x8, in any brackets or none. A scalar is `scalar` or empty brackets."""
    inner = re.sub(r"^[(\[（](.*)[)\]）]$", r"\1", text.strip().lower()).strip(" ,，")
    if text.strip() and inner in ("", "scalar"):
        return ()
    words = re.split(r"\s*[,x×*，]\s*|\s+", inner)
    if not all(re.fullmatch(r"[0-9]{1,19}", word) for word in words):
        raise UsageError(f"'{text}' is no shape. Write whole numbers, such as 4096 or 8,2048, or write scalar.")
    shape = tuple(map(int, words))
    if len(shape) > MAX_RANK or math.prod(max(extent, 1) for extent in shape) >= 2**63:
        raise UsageError(f"'{text}' is too large: a shape has at most {MAX_RANK} dimensions and 2^63 - 1 elements.")
    return shape


def shape_text(shape: Shape) -> str:
    return ",".join(map(str, shape)) or "scalar"


def parse_shapes(
    definition: OperatorDefinition, texts: Sequence[str]
) -> tuple[Shape | None, dict[str, tuple[Shape, ...]]]:
    """The shape that has no name, and the members of each named parameter: NAME=S, NAME=S+S or NAME=none."""
    main, named = None, {}
    for text in texts:
        name, equals, rest = text.rpartition("=")
        if not equals:
            if main is not None:
                raise UsageError("--shape is given twice. Name the tensors that differ, as in --shape bias=64.")
            main = parse_shape(text)
            continue
        parameter = _named(name, definition.parameters, f"{definition.type} has no tensor")
        members = () if rest.strip().lower() == "none" else tuple(map(parse_shape, rest.split("+")))
        if len(members) != 1 and parameter.presence != ("dynamic" if members else "optional"):
            raise UsageError(f"--shape {text}: '{name}' is not {'a list' if members else 'optional'}.")
        named[parameter.name] = members
    return main, named


def members_text(members: Sequence[Shape]) -> str:
    return "+".join(map(shape_text, members)) or "none"


def parse_attributes(definition: OperatorDefinition, texts: Sequence[str]) -> dict[str, Any]:
    values = {}
    for name, _, text in (text.partition("=") for text in texts):
        attribute = _named(name, definition.attributes, f"{definition.type} has no attribute")
        try:
            value = text if attribute.type == "string" else read_literal(text)
        except LiteralError:
            value = text
        values[attribute.name] = attribute_value(definition, attribute, value)
    return values


def attribute_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))


def parse_ranges(definition: OperatorDefinition, texts: Sequence[str]) -> dict[str, tuple[float, float]]:
    """LOW,HIGH for every input, under the name "", or NAME=LOW,HIGH. One number is both ends."""
    ranges = {}
    for text in texts:
        name, _, rest = text.rpartition("=")
        if name:
            _named(name, definition.inputs, f"{definition.type} has no input")
        try:
            read = read_literal(rest)
        except LiteralError:
            read = []
        ends = read if isinstance(read, list) else [read]
        if len(ends) not in (1, 2) or not all(isinstance(end, int | float) for end in ends) or ends[0] > ends[-1]:
            raise UsageError(f"--range {text}: write LOW,HIGH or NAME=LOW,HIGH, with the lower number first.")
        ranges[name.strip()] = ends[0], ends[-1]
    return ranges


def select_columns(definition: OperatorDefinition, text: str | None) -> list[int]:
    """`float16` is the dtype of the first input that can have it. Others: `x=float16,y=float32`, or a list in order."""
    columns = list(range(definition.column_count))
    if text is None:
        return columns
    words = [word.strip() for word in text.split(",")]
    if len(words) == 1 and "=" not in text:
        dtype = dtype_named(text)
        holder = next((each for each in definition.parameters if dtype in each.dtypes), None)
        columns = [column for column in columns if holder and holder.dtypes[column] == dtype]
    elif len(words) > len(definition.parameters):
        columns = []
    for position, word in enumerate(words if len(words) > 1 or "=" in text else ()):
        name, _, spelling = word.rpartition("=")
        dtype_name, _, layout = spelling.partition("/")
        if columns:
            parameter = _parameter(definition, name, position)
            dtype, layout = dtype_named(dtype_name), layout and format_named(layout)
            columns = [c for c in columns if parameter.dtypes[c] == dtype and layout in ("", parameter.formats[c])]
    if not columns:
        raise UsageError(f"{definition.type} does not take {text}. It takes:{column_listing(definition)}")
    return columns


def column_text(definition: OperatorDefinition, column: int) -> str:
    """The shortest --dtype that selects this column first, and none that differs from it."""
    parameters = definition.parameters
    spellings = (
        str(parameters[0].dtypes[column]),
        ",".join(str(each.dtypes[column]) for each in parameters),
        ",".join(f"{each.dtypes[column]}/{each.formats[column]}" for each in parameters),
    )
    wanted = {definition.describe_column(column)}
    return next(
        s
        for s in spellings
        if set(map(definition.describe_column, select_columns(definition, s))) == wanted or s is spellings[-1]
    )


def _parameter(definition: OperatorDefinition, name: str, position: int) -> Parameter:
    if not name:
        return definition.parameters[position]
    found: Parameter = _named(name, definition.parameters, f"{definition.type} has no tensor")
    return found


def _named(name: str, candidates: Sequence[Any], problem: str) -> Any:
    by_name = {each.name: each for each in reversed(candidates)}
    if name.strip() not in by_name:
        known = ", ".join(reversed(by_name)) or "none"
        raise UsageError(f"{problem} '{name}'.{did_you_mean(name, by_name)} It has: {known}.")
    return by_name[name.strip()]
