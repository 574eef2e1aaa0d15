"""Reads the operator prototypes that msopgen takes: a JSON list of {op, language, input_desc, output_desc, attr}."""

import json
import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NoReturn, TypeVar, get_args

from opsrepo.model.definition import Attribute, AttributeType, OperatorDefinition, Parameter, Presence
from opsrepo.model.dtype import DType, dtype_named
from opsrepo.model.errors import UsageError, did_you_mean
from opsrepo.model.formats import format_named
from opsrepo.model.names import CPP_KEYWORDS, pascal_case, snake_case
from opsrepo.project.located_json import LocatedJson

Language = Literal["cpp", "py"]
Word = TypeVar("Word", bound=str)

MAX_NAME_LENGTH = 100
MAX_LIST_LENGTH = 256

_OPERATOR_KEYS = ("op", "language", "input_desc", "output_desc", "attr")
_TENSOR_KEYS = ("name", "param_type", "format", "type")
_ATTRIBUTE_KEYS = ("name", "param_type", "type", "default_value")
_ATTRIBUTE_TYPES: dict[str, AttributeType] = {
    **{name.replace("_", ""): name for name in get_args(AttributeType)},
    **dict.fromkeys(("int32", "int64"), "int"),
    "float32": "float",
    "str": "string",
}
_ZEROS = {"int": 0, "float": 0.0, "bool": False, "string": ""}
_LARGEST_FLOAT32 = 3.4028235e38


@dataclass(frozen=True)
class Requested:
    definition: OperatorDefinition
    """It names no SoC."""
    language: Language | None
    place: str
    """FILE:LINE:COLUMN of its name."""

    @property
    def name(self) -> str:
        return snake_case(self.definition.type)


def read_prototypes(path: Path, only: str | None = None) -> list[Requested]:
    """Every operator in the file, or the one whose type is `only`. All of the file is checked either way."""
    found = _Reader(LocatedJson(path, comments=True)).operators()
    chosen = [each for each in found if only is None or snake_case(only) == each.name]
    if not chosen:
        raise UsageError(f"{path}: has no operator '{only}', only {', '.join(e.definition.type for e in found)}.")
    return chosen


class _Reader:
    def __init__(self, source: LocatedJson) -> None:
        self._source = source

    def fail(self, problem: str, *near: object) -> NoReturn:
        raise UsageError(f"{self._source.place(*near)}: {problem}")

    def operators(self) -> list[Requested]:
        document = self._source.document
        entries = [document] if isinstance(document, dict) else document
        if not isinstance(entries, list) or not 0 < len(entries) <= MAX_LIST_LENGTH:
            self.fail(f'expected a list of 1 to {MAX_LIST_LENGTH} operators, such as [{{"op": ...}}].', document)
        found: dict[str, Requested] = {}
        for entry in entries:
            requested = self.operator(self.record(entry, "an operator", _OPERATOR_KEYS, entries))
            if found.setdefault(requested.name, requested) is not requested:
                self.fail(f"'{entry['op']}' is already described at {found[requested.name].place}.", entry["op"])
        return list(found.values())

    def operator(self, entry: Mapping[str, Any]) -> Requested:
        name = self.name(entry, "op")
        inputs, outputs = (self.records(entry, key, _TENSOR_KEYS) for key in ("input_desc", "output_desc"))
        attributes = self.records(entry, "attr", _ATTRIBUTE_KEYS)
        if not outputs:
            self.fail(f'{name} has no output. Describe one in "output_desc".', entry)
        definition = OperatorDefinition(
            name if name[0].isupper() else pascal_case(snake_case(name)),
            tuple(map(self.tensor, inputs)),
            tuple(map(self.tensor, outputs)),
            tuple(map(self.attribute, attributes)),
        )
        for group in ([*inputs, *attributes], [*outputs, *attributes]):
            self.require_distinct(group)
        first = definition.parameters[0]
        for record, parameter in zip([*inputs, *outputs], definition.parameters, strict=True):
            if len(parameter.dtypes) != len(first.dtypes):
                self.fail(
                    f"the type list of '{parameter.name}' has length {len(parameter.dtypes)}, but that of "
                    f"'{first.name}' has length {len(first.dtypes)}. Entry i of every list makes one combination, "
                    "so give them equal lengths, repeating entries where needed.",
                    record["type"],
                )
        language = self.word(entry, "language", get_args(Language)) if entry.get("language") else None
        return Requested(definition, language, self._source.place(entry["op"]))

    def record(self, value: object, what: str, keys: Iterable[str], holder: object) -> Mapping[str, Any]:
        """Other keys are passed over, as msopgen does, unless they look like a slip for one that is missing."""
        if not isinstance(value, dict):
            self.fail(f"{what} must be an object, in braces.", value, holder)
        missing = [key for key in keys if key not in value]
        for key in (key for key in value if key not in keys and key not in ("shape", "desc", "description")):
            if hint := did_you_mean(key[:60], missing):
                self.fail(f"{what} has no key {key[:60]!r}.{hint}", value[key], value)
        return value

    def records(self, entry: Mapping[str, Any], key: str, keys: Iterable[str]) -> list[Mapping[str, Any]]:
        values = entry.get(key) or []
        values = [values] if isinstance(values, dict) else values
        if not isinstance(values, list) or len(values) > MAX_LIST_LENGTH:
            self.fail(f'"{key}" must be a list of at most {MAX_LIST_LENGTH} objects.', values, entry)
        return [self.record(value, f'an entry of "{key}"', keys, values) for value in values]

    def text(self, record: Mapping[str, Any], key: str) -> str:
        if key not in record:
            self.fail(f'"{key}" is missing here.', record)
        if not isinstance(record[key], str):
            self.fail(f'"{key}" must be a string in quotes.', record[key], record)
        return str(record[key].strip())

    def name(self, record: Mapping[str, Any], key: str) -> str:
        name = self.text(record, key)
        if not re.fullmatch(rf"[A-Za-z]\w{{,{MAX_NAME_LENGTH - 1}}}", name, re.ASCII):
            self.fail(
                f"{name[:60]!r} is not an identifier. Start it with a letter, and use up to {MAX_NAME_LENGTH} "
                "ASCII letters, digits and '_'.",
                record[key],
            )
        if name in CPP_KEYWORDS:
            self.fail(f"'{name}' is a C++ keyword, not an identifier. Choose another name.", record[key])
        return name

    def require_distinct(self, records: Iterable[Mapping[str, Any]]) -> None:
        """Whatever the letter case, since kernels learn of dtypes through DTYPE_NAME."""
        seen = set()
        for record in records:
            if (name := record["name"].strip().upper()) in seen:
                self.fail(f"the name '{record['name']}' is used twice. Rename one.", record["name"])
            seen.add(name)

    def word(self, record: Mapping[str, Any], key: str, known: tuple[Word, ...]) -> Word:
        """The first of `known` if the key is absent."""
        word = (self.text(record, key).lower() if key in record else "") or known[0]
        if word not in known:
            self.fail(f'"{key}" is {word[:60]!r}, not one of {", ".join(known)}.', record[key])
        return word

    def strings(self, record: Mapping[str, Any], key: str) -> list[str]:
        values = [record[key]] if isinstance(record.get(key), str) else record.get(key)
        usable = isinstance(values, list) and 0 < len(values) <= MAX_LIST_LENGTH
        if not usable or not all(isinstance(value, str) for value in values or ()):
            self.fail(f"'{record['name']}' needs \"{key}\": a list of 1 to {MAX_LIST_LENGTH} strings.", values, record)
        return list(values or ())

    def tensor(self, record: Mapping[str, Any]) -> Parameter:
        name = self.name(record, "name")
        dtypes = tuple(map(self.dtype, self.strings(record, "type")))
        formats = tuple(map(self.format, self.strings(record, "format"))) if "format" in record else ("ND",)
        if not isinstance(record.get("format"), list):
            formats *= len(dtypes)
        if len(formats) != len(dtypes):
            self.fail(
                f"the format list of '{name}' has length {len(formats)}, but its type list has length {len(dtypes)}. "
                f'Entries match by position: give each type its format, or write "format": "{formats[0]}" for all.',
                record["format"],
            )
        return Parameter(name, self.word(record, "param_type", get_args(Presence)), dtypes, formats)

    def dtype(self, spelling: str) -> DType:
        try:
            dtype = dtype_named(spelling[:60])
        except UsageError as error:
            self.fail(f"{error} Usual ones are fp16, float, bf16, int8, int32, int64 and bool.", spelling)
        if dtype.kernel_type is None:
            self.fail(f"an AI Core kernel cannot take the dtype '{spelling}'.", spelling)
        return dtype

    def format(self, spelling: str) -> str:
        try:
            return format_named(spelling)
        except UsageError as error:
            self.fail(str(error), spelling)

    def attribute(self, record: Mapping[str, Any]) -> Attribute:
        name, spelling = self.name(record, "name"), self.text(record, "type")
        kind = _ATTRIBUTE_TYPES.get(re.sub(r"[_()\[\] ]", "", spelling.lower()))
        if kind is None:
            known = ", ".join(get_args(AttributeType))
            self.fail(f"unknown attribute type {spelling[:60]!r}. The types are {known}.", record["type"])
        required = self.word(record, "param_type", ("required", "optional")) == "required"
        given = record.get("default_value")
        if required or given in (None, ""):
            return Attribute(name, kind, required, None if required else _ZEROS.get(kind, []))
        try:
            return Attribute(name, kind, False, _value(kind, given))
        except (ValueError, OverflowError, RecursionError):
            self.fail(f"the default_value of '{name}' is not of its type, {kind}.", given, record)


def _value(kind: str, given: object) -> object:
    """Prototypes often quote their numbers, and write lists as C++ does."""
    if isinstance(given, str):
        if kind == "string":
            return given.encode().decode()
        given = json.loads(given.lower().translate(str.maketrans("{}()", "[][]")))
    if kind.startswith("list_"):
        return [_value(kind.removeprefix("list_"), each) for each in (given if isinstance(given, list) else [given])]
    if isinstance(given, int | float):
        if kind == "bool" and given in (0, 1):
            return bool(given)
        if kind == "float" and not (math.isfinite(given) and abs(given) > _LARGEST_FLOAT32):
            return float(given)
        if kind == "int" and given == int(given) and -(2**63) <= given < 2**63:
            return int(given)
    raise ValueError(kind)
