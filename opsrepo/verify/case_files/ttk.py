"""Reads ops-math's ttk_kernel_*.csv, also as a spreadsheet saves it."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from opsrepo.files import read_text
from opsrepo.model.errors import UsageError
from opsrepo.verify.case_files.listed import (
    MAX_CASES,
    ListedCase,
    ListedTensor,
    ListedTolerance,
    as_list,
    is_number,
    read_dtype,
    read_format,
    read_shape,
)
from opsrepo.verify.case_files.soc_series import SocSeries, read_soc_series
from opsrepo.verify.cases.values import Values
from opsrepo.verify.literals import LiteralError, read_literal

Item = TypeVar("Item")

_REQUIRED = ("input_shapes", "input_dtypes", "output_dtypes")
_OLDER_NAMES = {
    "stc_inputs": "input_shapes",
    "stc_outputs": "output_shapes",
    "stc_ori_inputs": "input_ori_shapes",
    "stc_ori_outputs": "output_ori_shapes",
    "stc_input_dtypes": "input_dtypes",
    "stc_input_formats": "input_formats",
    "stc_input_as_list_distribution": "input_as_list_distribution",
    "other_runtime_params": "attributes",
    "manual_input_data_binaries": "manual_input_binaries",
    "manual_output_data_binaries": "manual_golden_binaries",
}
_YES = ("", "true", "1", "1.0", "yes", "y", "on", "是", "真")
_NO = ("false", "0", "0.0", "no", "n", "off", "否", "假")
_UNSTATED_ATOL = 1e-8
"""ttk's default for the column, which its generators write into every row. Its usual comparison ignores it."""
_LINES_BEFORE_HEADER = 50
_LAST_LINE = "# the end"
"""Added to a file. Inside a cell, it shows that an open quote has swallowed the rows after it."""


def read_ttk(path: Path) -> list[ListedCase]:
    cases: list[ListedCase] = []
    for line, cells in _rows(path):
        if len(cases) == MAX_CASES:
            raise UsageError(f"{path}: holds more than {MAX_CASES:,} cases. Split it.")
        cases.append(_Row(f"{path}:{line}", cells).case(f"line {line}"))
    if not cases:
        raise UsageError(f"{path}: has a header, but no case.")
    return cases


def _column_name(cell: str) -> str:
    name = re.sub(r"[\s-]+", "_", cell.replace("\ufeff", "").replace("\u200b", "").strip().lower())
    return _OLDER_NAMES.get(name, name)


def _has_paired_brackets(cell: str) -> bool:
    return sum(map(cell.count, "([{")) == sum(map(cell.count, ")]}"))


def _rows(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    lines = read_text(path).rstrip("\x1a\0").split("\n")
    start, delimiter, header = _header(path, lines)
    body = "\n".join([*lines[start + 1 :], _LAST_LINE])
    reader = csv.reader(io.StringIO(body), delimiter=delimiter, skipinitialspace=True)
    line = start + 2
    try:
        for row in reader:
            if row and row[-1].endswith(f"\n{_LAST_LINE}"):
                raise csv.Error("a cell never ends")
            cells = [cell.strip() for cell in row]
            # A remark at the end is free text, and authors leave its commas bare.
            is_remark = header[-1] == "remark" and all(map(_has_paired_brackets, cells[: len(header) - 1]))
            if any(cells[len(header) :]) and not is_remark:
                problem = f"has {len(cells)} cells, but the header has {len(header)}"
                raise UsageError(f"{path}:{line}: {problem}. Put quotes around a cell that holds '{delimiter}'.")
            is_header = list(map(_column_name, cells[: len(header)])) == header
            if any(cells) and not cells[0].startswith("#") and not is_header:
                yield line, dict(zip(header, cells, strict=False))
            line = start + 2 + reader.line_num
    except csv.Error as error:
        raise UsageError(f"{path}:{line}: is not CSV from here on ({error}). Look for a missing quote.") from None


def _header(path: Path, lines: Sequence[str]) -> tuple[int, str, list[str]]:
    """Its index, the delimiter, and the columns. A title may stand above it."""
    best: list[str] = []
    for index, line in enumerate(lines[:_LINES_BEFORE_HEADER]):
        for delimiter in ",;\t|":
            cells = next(csv.reader([line[:10_000].replace("\0", "")], delimiter=delimiter, skipinitialspace=True), [])
            names = list(map(_column_name, cells))
            if all(name in names for name in _REQUIRED):
                if twice := next((name for name in names if name and names.count(name) > 1), None):
                    raise UsageError(f"{path}:{index + 1}: has the column {twice} twice. Remove one.")
                return index, delimiter, names
            best = max(best, [name for name in _REQUIRED if name in names], key=len)
    missing = ", ".join(name for name in _REQUIRED if name not in best)
    raise UsageError(f"{path}: no header row names the columns {missing}, so this is no ttk_kernel case file.")


class _Row:
    def __init__(self, place: str, cells: Mapping[str, str]) -> None:
        self._place, self._cells = place, cells

    def case(self, default_name: str) -> ListedCase:
        cells = self._cells
        case = ListedCase(cells.get("testcase_name") or default_name, self._place, cells.get("op_name", ""), (), ())
        enabled = cells.get("is_enabled", "").lower()
        if enabled not in (*_YES, *_NO):
            raise self._error("is_enabled", "write True or False.")
        if enabled in _NO:
            return replace(case, skipped="it is not enabled")
        if self._read("manual_input_binaries", bool) or self._read("manual_golden_binaries", bool):
            return replace(case, skipped="data from manual_input_binaries and manual_golden_binaries is not read")
        inputs = self._tensors("input")
        ranges = self._read("input_data_ranges", lambda value: _ranges(value, list(map(len, inputs))))
        filled = [
            [replace(tensor, values=values) for tensor, values in zip(members, each, strict=True)]
            for members, each in zip(inputs, ranges, strict=True)
        ]
        return replace(
            case,
            inputs=filled,
            outputs=self._tensors("output"),
            attributes=self._read("attributes", _attributes),
            tolerances=self._tolerances(),
            socs=self._socs(),
        )

    def _socs(self) -> SocSeries:
        try:
            return read_soc_series(self._cells.get("soc_series", ""))
        except UsageError as error:
            raise self._error("soc_series", str(error)) from None

    def _read(self, column: str, convert: Callable[[Any], Item]) -> Item:
        text = self._cells.get(column, "")
        try:
            return convert(read_literal(text) if text else None)
        except LiteralError as error:
            raise self._error(column, f"{error}.") from None
        except UsageError as error:
            raise self._error(column, str(error)) from None

    def _error(self, column: str, problem: str) -> UsageError:
        return UsageError(f"{self._place}: {column} is '{self._cells.get(column, '')[:200]}': {problem}")

    def _tensors(self, side: str) -> list[list[ListedTensor]]:
        dtypes = self._read(
            f"{side}_dtypes", lambda value: [[d and read_dtype(d) for d in as_list(e)] for e in as_list(value)]
        )
        if not dtypes and (side == "output" or not self._cells.get("input_dtypes")):
            raise self._error(f"{side}_dtypes", "it needs a dtype for each tensor, such as ('float32',).")
        shapes = self._read(f"{side}_shapes", lambda value: _shapes(value, len(dtypes)))
        # They matter only for blocked formats, and files leave -1 in them.
        is_dynamic = "-" in self._cells.get(f"{side}_ori_shapes", "")
        originals = () if is_dynamic else self._read(f"{side}_ori_shapes", lambda v: _shapes(v, len(dtypes))) or ()
        formats = self._read(
            f"{side}_formats", lambda value: [list(map(read_format, as_list(e))) for e in as_list(value)]
        )
        if shapes is None and side == "input":
            raise self._error("input_shapes", "it needs a shape for each input, such as ((8, 2048),).")
        # A file may give one dtype for all, or leave out the shapes of inputs whose values are among the attributes.
        count = len(shapes) if shapes and len(dtypes) == 1 else len(dtypes)
        if shapes and len(shapes) > count:
            raise self._error(f"{side}_shapes", f"it has {len(shapes)} shapes, but {side}_dtypes has {len(dtypes)}.")
        entries = []
        for index in range(count):
            kinds, layouts = _at(dtypes, index, []), _at(formats, index, [])
            members = shapes[index] if shapes and index < len(shapes) else [None] * len(kinds)
            known = originals[index] if index < len(originals) else []
            entries.append(
                [
                    ListedTensor(dtype, shape, _at(layouts, member, "ND"), _at(known, member, None))
                    for member, shape in enumerate(members)
                    if (dtype := _at(kinds, member, None))
                ]
            )
        return entries

    def _tolerances(self) -> list[ListedTolerance]:
        text = self._cells.get("absolute_precision", "")
        if re.fullmatch(r"\d+,\d+(e[-+]?\d+)?", text, re.IGNORECASE):
            # A spreadsheet's decimal comma.
            self._cells = {**self._cells, "absolute_precision": text.replace(",", ".")}
        absolute = self._read("absolute_precision", lambda value: list(map(_tolerance, as_list(value))))
        absolute = [None if each == _UNSTATED_ATOL else each for each in absolute]
        pairs = self._read("precision_tolerances", _pairs)
        return [
            ListedTolerance(rtol, _at(absolute, index, None), outliers or 0)
            for index in range(max(len(absolute), len(pairs)))
            for rtol, outliers in [_at(pairs, index, (None, None))]
        ]


def _at(items: Sequence[Any], index: int, default: Any) -> Any:
    """The last item serves the rest."""
    return items[min(index, len(items) - 1)] if items else default


def _is_flat(value: Any) -> bool:
    return not any(isinstance(each, list) for each in as_list(value))


def _shapes(value: Any, tensors: int) -> list[list[tuple[int, ...]]] | None:
    """For each parameter, the shapes of its members. None if they are to be inferred."""
    if value is None or (isinstance(value, str) and value.upper() in ("ELEWISE", "REDUCE")):
        return None
    # Without its trailing comma, ((4, 8)) is one shape, and ((4), (8)) is two.
    if _is_flat(value) and value != [] and not (len(as_list(value)) == tensors > 1):
        value = [value]
    return [[] if e is None else [read_shape(e)] if _is_flat(e) else list(map(read_shape, e)) for e in as_list(value)]


def _ranges(value: Any, lengths: Sequence[int]) -> list[list[Values]]:
    entries = [value] if _is_flat(value) else value
    by_input = [[entry] if _is_flat(entry) else entry for entry in entries]
    return [[_range(_at(_at(by_input, i, []), member, None)) for member in range(n)] for i, n in enumerate(lengths)]


def _range(value: Any) -> Values:
    """The two ends, then any values that must be among the elements."""
    numbers = as_list(value)
    if not all(each is None or isinstance(each, int | float) for each in numbers):
        raise UsageError("a range is (low, high), and may go on with values that must occur.")
    low, high = (_at(numbers[:2], index, None) for index in (0, 1))
    low = min(Values.low, Values.low if high is None else high) if low is None else low
    high = max(Values.high, low) if high is None else high
    infinite = (end for end in (low, high) if abs(end) == float("inf") and low != high)
    return Values(low, high, planted=(*(each for each in numbers[2:] if each is not None), *infinite))


def _attributes(value: Any) -> dict[str, Any]:
    if not isinstance(value or {}, dict):
        raise UsageError("it must be a dictionary, such as {'axis': 0}.")
    return {str(name): each for name, each in (value or {}).items()}


def _pairs(value: Any) -> list[tuple[float | None, float | None]]:
    entries = [as_list(each) for each in ([value] if _is_flat(value) and value else as_list(value))]
    if any(len(each) not in (0, 2) for each in entries):
        raise UsageError("it needs, for each output, the relative tolerance and the share of elements that may differ.")
    return [(_tolerance(_at(each, 0, None)), _tolerance(_at(each, 1, None))) for each in entries]


def _tolerance(value: Any) -> float | None:
    if value is not None and not (is_number(value) and 0 <= value < 1e30):
        raise UsageError("a tolerance is a number from 0 up.")
    return None if value is None else float(value)
