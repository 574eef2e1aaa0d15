"""Turns the builder calls that an OpDef recorded into a checked OperatorDefinition for one SoC."""

import itertools
import math
import struct
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

from opsrepo.model.definition import Attribute, OperatorDefinition, Parameter, Presence
from opsrepo.model.dtype import DTYPE_BY_CODE, DType
from opsrepo.model.errors import OpsrepoError, did_you_mean
from opsrepo.model.formats import FORMAT_CODES, FORMAT_NAMES
from opsrepo.model.soc import Soc, find_soc

Record = dict[str, Any]
"""The calls made on one Input, Output or Attr, by name, with "name", "file" and "line"."""

MAX_COLUMNS = 20_000

_OPTIONAL, _REQUIRED = 1, 2
_PRESENCES: dict[int, Presence] = {_OPTIONAL: "optional", _REQUIRED: "required", 3: "dynamic", 4: "optional"}
"""By ops::Option. The last is VIRTUAL: an input that hand-written aclnn code may supply, unseen by its caller."""
_TILING_SCOPE = 1
_SCALAR_TYPES = "QqIiHhBbfe"
"""The `struct` code of each ScalarType."""
_ZEROS = {"int": 0, "float": 0.0, "bool": False, "string": ""}
_ASPECTS = ("DataType", "Format")


class DefinitionError(OpsrepoError):
    """An OpDef that compiles but contradicts itself."""


def read_definition(described: Mapping[str, Any], soc: Soc, root: Path) -> OperatorDefinition:
    """For a SoC that the definition does not name, the parameters are those of the first SoC that it does name."""
    return _Reader(described, root).definition(soc)


@dataclass(frozen=True)
class _Cell:
    """One aspect, DataType or Format, of the parameter at `index`."""

    index: int
    aspect: str


class _Reader:
    def __init__(self, described: Mapping[str, Any], root: Path) -> None:
        self.described = described
        self.calls: Record = described["calls"]
        self.root = root
        self.inputs: list[Record] = []
        self.records: list[Record] = []
        """The inputs, then the outputs."""

    def fail(self, record: Record, problem: str) -> NoReturn:
        place = f"{self.root / record['file']}:{record['line']}"
        subject = self.calls["name"] if record is self.calls else f"'{record['name']}' of {self.calls['name']}"
        raise DefinitionError(f"{place}: {subject} {problem}")

    def definition(self, soc: Soc) -> OperatorDefinition:
        configs = self.described["configs"]
        own = next((config for name, config in configs.items() if find_soc(name) == soc), None)
        overrides: Record = own or next(iter(configs.values()), {"inputs": [], "outputs": []})
        self.inputs = self.overridden("inputs", overrides)
        self.records = self.inputs + self.overridden("outputs", overrides)
        values, queries = self.columns()
        parameters = [self.parameter(index, values) for index in range(len(self.records))]
        ai_core = self.described["ai_core"]
        return OperatorDefinition(
            type=self.calls["name"],
            inputs=tuple(parameters[: len(self.inputs)]),
            outputs=tuple(parameters[len(self.inputs) :]),
            attributes=tuple(map(self.attribute, self.merged(self.described["attributes"]))),
            socs=tuple(configs),
            config=own["calls"] if own else {},
            launch_with_empty_outputs=ai_core.get("LaunchWithZeroEleOutputTensors", False),
            strict_formats=bool(self.calls.get("FormatMatchMode")),
            binary_columns=_binary_columns(values, queries),
            sets_functions=any(call.startswith(("SetTiling", "SetInfer")) for call in (*self.calls, *ai_core)),
            ai_cpu_config=self.described["ai_cpu"] if "AICPU" in self.calls else None,
        )

    def merged(self, records: Iterable[Record]) -> list[Record]:
        """Naming a parameter again continues its description; giving it a type again is a slip of copy and paste.

        An attribute may be stated twice with one type, as some shipped definitions do for each of their SoCs.
        """
        by_name: dict[str, Record] = {}
        for record in records:
            if not record["name"]:
                self.fail(record, "has no name. Give it one.")
            first = by_name.setdefault(record["name"], record)
            if first is not record:
                is_repeated = "type" in first and first["type"] == record.get("type")
                if not is_repeated and all(r.keys() & {"DataType", "DataTypeList", "type"} for r in (first, record)):
                    self.fail(record, f"is already declared on line {first['line']}. Rename or remove one of the two.")
                by_name[record["name"]] = {**first, **record, "file": first["file"], "line": first["line"]}
        return list(by_name.values())

    def overridden(self, side: str, overrides: Mapping[str, Any]) -> list[Record]:
        by_name = {record["name"]: record for record in self.merged(self.described[side])}
        for override in self.merged(overrides[side]):
            common = dict(by_name.get(override["name"], {}))
            for aspect in _ASPECTS:
                forms = {aspect, f"{aspect}List", f"Follow{aspect}"}
                if forms & override.keys():
                    common = {call: value for call, value in common.items() if call not in forms}
                    common.pop(f"{aspect}ForBinQuery", None)
            by_name[override["name"]] = {**common, **override}
        return list(by_name.values())

    def input_index(self, record: Record, name: str, call: str) -> int:
        names = [record["name"] for record in self.inputs]
        if name not in names:
            hint = did_you_mean(name or "", names) or f" Its inputs are: {', '.join(names)}."
            self.fail(record, f'calls {call}("{name}"), which is not an input.{hint}')
        return names.index(name)

    def source_of(self, cell: _Cell) -> _Cell:
        """The cell that states this one's values, at the end of any chain of Follow."""
        seen = {cell}
        while True:
            record = self.records[cell.index]
            stated = record.keys() & {cell.aspect, f"{cell.aspect}List"}
            if f"Follow{cell.aspect}" in record:
                index = self.input_index(record, record[f"Follow{cell.aspect}"], "Follow")
            elif not stated and cell.aspect == "DataType" and isinstance(record.get("To"), str):
                index = self.input_index(record, record["To"], "To")
            else:
                return cell
            cell = _Cell(index, cell.aspect)
            if cell in seen:
                self.fail(
                    record,
                    f"follows itself, in a cycle. Give one of these inputs its own {cell.aspect}.",
                )
            seen.add(cell)

    def stated(self, cell: _Cell) -> tuple[list[int], bool]:
        """The codes that a cell lists, and whether they combine freely with all others instead of making columns."""
        record, aspect = self.records[cell.index], cell.aspect
        if aspect in record and f"{aspect}List" in record:
            self.fail(record, f"has both {aspect} and {aspect}List. Keep one.")
        if record.get(aspect):
            return record[aspect], False
        if record.get(f"{aspect}List"):
            return record[f"{aspect}List"], True
        if aspect == "Format":
            return [FORMAT_CODES["ND"]], True
        if isinstance(record.get("To"), int):
            return [record["To"]], True
        self.fail(record, "has no dtypes. Call DataType, DataTypeList or Follow on it.")

    def columns(self) -> tuple[dict[_Cell, list[int]], dict[_Cell, list[int]]]:
        """Every cell's code in each column: as stated, and as used to look for a kernel binary."""
        cells = [_Cell(index, aspect) for index in range(len(self.records)) for aspect in _ASPECTS]
        sources = {cell: self.source_of(cell) for cell in cells}
        stated = {source: self.stated(source) for source in sources.values()}
        parallel = {cell: codes for cell, (codes, is_free) in stated.items() if not is_free}
        free = [cell for cell in stated if cell not in parallel]
        lengths = [self.common_length(parallel), *(len(stated[cell][0]) for cell in free)]
        if math.prod(lengths) > MAX_COLUMNS:
            self.fail(
                self.calls,
                f"has {math.prod(lengths):,} dtype and format combinations; the limit is {MAX_COLUMNS:,}. "
                "Tie parameters together with Follow, or list the real combinations with DataType.",
            )
        choices = list(itertools.product(*map(range, lengths)))

        def spread(cell: _Cell, codes: Sequence[int]) -> list[int]:
            axis = 0 if cell in parallel else 1 + free.index(cell)
            return [codes[choice[axis]] for choice in choices]

        values = {cell: spread(source, stated[source][0]) for cell, source in sources.items()}
        queries = {cell: spread(source, self.query(source, stated[source][0])) for cell, source in sources.items()}
        return values, queries

    def common_length(self, parallel: Mapping[_Cell, Sequence[int]]) -> int:
        lengths = [len(codes) for codes in parallel.values()]
        usual = max(lengths, key=lengths.count, default=1)
        for cell, codes in parallel.items():
            if len(codes) != usual:
                other = next(other for other in parallel if len(parallel[other]) == usual)
                self.fail(
                    self.records[cell.index],
                    f"has a {cell.aspect} list of length {len(codes)}, but the {other.aspect} list of "
                    f"'{self.records[other.index]['name']}' has length {usual}. Entry i of every list makes one "
                    f"combination, so give them equal lengths, or use {cell.aspect}List for values that go with all.",
                )
        return usual

    def query(self, cell: _Cell, codes: list[int]) -> list[int]:
        record, call = self.records[cell.index], f"{cell.aspect}ForBinQuery"
        query: list[int] = record.get(call) or codes
        if len(query) != len(codes):
            self.fail(record, f"has {len(query)} entries in {call} for {len(codes)} in {cell.aspect}. Give one each.")
        return query

    def dtype(self, record: Record, code: int) -> DType:
        if code not in DTYPE_BY_CODE:
            self.fail(record, f"lists dtype number {code}, which is none of the ge::DT_* values.")
        return DTYPE_BY_CODE[code]

    def parameter(self, index: int, values: Mapping[_Cell, list[int]]) -> Parameter:
        record = self.records[index]
        is_input = index < len(self.inputs)
        presence = _PRESENCES.get(record.get("ParamType", _REQUIRED))
        if presence is None:
            self.fail(record, "has a ParamType that is not supported. Use REQUIRED, OPTIONAL or DYNAMIC.")
        formats = values[_Cell(index, "Format")]
        if unknown := set(formats) - FORMAT_NAMES.keys():
            self.fail(record, f"lists format number {min(unknown)}, which is none of the ge::FORMAT_* values.")
        dtypes = tuple(self.dtype(record, code) for code in values[_Cell(index, "DataType")])
        target = record.get("To")
        if isinstance(target, str):
            self.input_index(record, target, "To")
        if "FollowShape" in record:
            self.input_index(record, record["FollowShape"], "Follow")
        need, scope = record.get("ValueDepend", (None, None)) if is_input else (None, None)
        initial = record.get("InitValue")
        return Parameter(
            name=record["name"],
            presence=presence,
            dtypes=dtypes,
            formats=tuple(FORMAT_NAMES[code] for code in formats),
            passed_as=record.get("passed_as", "tensor") if is_input else "tensor",
            converted_to=self.dtype(record, target) if isinstance(target, int) else target,
            value_depend="required" if need == _REQUIRED else "optional" if need == _OPTIONAL else None,
            value_depend_in_tiling_only=scope == _TILING_SCOPE,
            contiguity=record.get("contiguity"),
            shape_depends_on_compute=record.get("OutputShapeDependOnCompute", False),
            initial_value=initial[0][1] if initial else None,
            initial_patterns=self.initial_patterns(index, dtypes) if initial else (),
            dtype_follows=record.get("FollowDataType"),
            shape_follows=None if is_input else self.followed_shape(record),
            version=record.get("Version", 0),
        )

    def followed_shape(self, record: Record) -> str | None:
        """Along a chain of Follow, the shape is that of the chain's first input."""
        name, seen = record.get("FollowShape"), set()
        while name is not None and name not in seen:
            seen.add(name)
            name = self.inputs[self.input_index(record, name, "Follow")].get("FollowShape", name)
        return name

    def initial_patterns(self, index: int, dtypes: Sequence[DType]) -> tuple[str, ...]:
        record = self.records[index]
        try:
            patterns = [_pattern(_SCALAR_TYPES[kind], value) for kind, value in record["InitValue"]]
        except (IndexError, OverflowError, ValueError, struct.error):
            self.fail(record, "has an InitValue that does not fit its ScalarType. Choose a wider type.")
        codes, _ = self.stated(self.source_of(_Cell(index, "DataType")))
        if len(patterns) == 1:
            patterns *= len(codes)
        if len(patterns) != len(codes):
            self.fail(record, f"has {len(patterns)} InitValue entries for {len(codes)} dtypes. Give one each.")
        by_code = dict(zip(codes, patterns, strict=True))
        if [by_code[code] for code in codes] != patterns:
            self.fail(record, "has different InitValue entries for the same dtype. Make them agree.")
        return tuple(by_code[dtype.code] for dtype in dtypes)

    def attribute(self, record: Record) -> Attribute:
        if "type" not in record:
            self.fail(record, "has no type. Call Int, Float, Bool, String or one of the List forms on it.")
        required = record.get("AttrType") != _OPTIONAL
        default = record["default"]
        if default is None and not required:
            default = _ZEROS.get(record["type"], [])
        elif default is not None and record["type"] in ("float", "list_float"):
            default = [*map(_as_written, default)] if isinstance(default, list) else _as_written(default)
        return Attribute(record["name"], record["type"], required, default, record.get("Version", 0))


def _pattern(code: str, value: float) -> str:
    return struct.pack(f"<{code}", value if code in "fe" else int(value)).hex()


def _as_written(value: float) -> float:
    """The shortest decimal that is the same float32: 0.1, not 0.10000000149011612."""
    if not math.isfinite(value):
        return value
    shorter = (float(f"{value:.{digits}g}") for digits in range(1, 10))
    return next((x for x in shorter if abs(x) < 3.4028235e38 and _pattern("f", x) == _pattern("f", value)), value)


def _binary_columns(values: Mapping[_Cell, list[int]], queries: Mapping[_Cell, list[int]]) -> tuple[int, ...]:
    """A column whose query names no existing column keeps its own binary."""
    if values == queries:
        return ()
    columns = {codes: column for column, codes in enumerate(zip(*values.values(), strict=True))}
    return tuple(columns.get(codes, column) for column, codes in enumerate(zip(*queries.values(), strict=True)))
