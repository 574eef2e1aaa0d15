"""Reads the rows that sdk/kernel/src/tape.cpp wrote, and works out which result each operand holds."""

import struct
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from opsrepo.device.call import Call
from opsrepo.device.findings import Fault
from opsrepo.device.isa.reg.forms import SINGLE, Operation, register_interface
from opsrepo.device.isa.reg.work import Line, Operand, Work
from opsrepo.device.plan import Index
from opsrepo.device.values import COMPLEX32, Array, KernelMemory, Site, dtype_name

RESULTS = 4
"""Of a row, at most. A result's number is its row's times this, and its place among them."""

_ROW = np.dtype(
    [
        ("form", "u8"), ("file", "u8"), ("line", "u4"), ("address", "i4"), ("number", "u4"), ("variable", "u4"),
        ("handles", "u4", 8),
    ]
)  # fmt: skip
_FORM = struct.Struct("=QII10q")
_TENSOR = struct.Struct("=II")
_COUNT_BITS = 3


@dataclass(eq=False)
class Use:
    """The rows of one line."""

    line: Line
    work: Work
    rows: Index
    columns: list[int]
    """Of the handles that it reads."""
    has_scalar: bool
    earlier: dict[int, set[int]] = field(default_factory=dict)
    """For each of those columns, the uses that it reads results of. -1 stands for what is not from this tape."""
    is_fixed: bool = False
    """Whether its results are the same at each execution, as those of UpdateMask are."""

    @property
    def results(self) -> list[Operand]:
        return [each for name, each in self.line.operands.items() if each.is_result and name != "ureg"]


@dataclass(frozen=True)
class Unwritten:
    """An operand that holds no result of this vector function."""

    line: Line
    name: str


class _Forms(dict[int, tuple[Operation, dict[str, Operand], dict[str, Any]]]):
    """By their addresses in the launch's code."""


class Tape:
    def __init__(self, call: Call) -> None:
        memory: KernelMemory = call.memory
        table = np.frombuffer(memory.read(call.rows, call.rowCount * _ROW.itemsize), _ROW)
        self.count, self.first, self.is_last = len(table), call.firstRow, call.isLast
        self.addresses, self.numbers = table["address"].astype(np.int64), table["number"].astype(np.int64)
        self.variables = table["variable"].copy()
        tensors = memory.read(call.tensors, _TENSOR.size * call.tensorCount) if call.tensorCount else b""
        self.static_tensors: list[tuple[int, int]] = list(_TENSOR.iter_unpack(tensors))
        """The start and the length of each that the kernel has taken a pointer into."""
        self.sources: Index = table["handles"].astype(np.int64) - RESULTS * (self.first + 1)
        """The number of the result in each column. Those of `inputs` follow the rows' own."""
        self.inputs: dict[Unwritten | int, int] = {}
        """What is read and is not a result of these rows, with its number. An integer is a handle of earlier rows."""
        self.is_unwritten: Array = table["handles"] == 0

        keys = table["form"] * np.uint64(0x9E3779B97F4A7C15) + (table["file"] << np.uint64(17)) + table["line"]
        order = np.argsort(keys, kind="stable")
        groups = np.split(order, np.flatnonzero(np.diff(keys[order])) + 1)
        self.uses = [_use(call, table[rows[0]], rows) for rows in sorted(groups, key=lambda rows: rows[0])]
        self.use_of = np.empty(self.count, np.int64)
        has_scalar = np.zeros(self.count, np.bool_)
        for number, use in enumerate(self.uses):
            self.use_of[use.rows], has_scalar[use.rows] = number, use.has_scalar
        self.scalar_places: Index = np.cumsum(has_scalar) - 1
        for use in self.uses:
            self._connect(use)

    def _connect(self, use: Use) -> None:
        for column in use.columns:
            sources = self.sources[use.rows, column]
            is_own = sources >= 0
            use.earlier[column] = set(self.use_of[sources[is_own] // RESULTS].tolist())
            if is_own.all():
                continue
            use.earlier[column].add(-1)
            name = next(name for name, each in reversed(use.line.operands.items()) if each.column <= column)
            for source in np.unique(sources[~is_own]).tolist():
                key = source + RESULTS * (self.first + 1) or Unwritten(use.line, name)
                number = self.inputs.setdefault(key, RESULTS * self.count + len(self.inputs))
                self.sources[use.rows[sources == source], column] = number
        work = use.work
        is_pure = not (work.transfer or work.role or work.doubt or use.has_scalar)
        use.is_fixed = is_pure and self.are_fixed(use, *use.line.operands)

    def are_fixed(self, use: Use, *names: str) -> bool:
        """Whether those operands are the same at each execution."""
        operands = [use.line[name] for name in names]
        columns = (column for each in operands for column in range(each.column, each.column + each.parts))
        return all(other >= 0 and self.uses[other].is_fixed for each in columns for other in use.earlier.get(each, ()))

    def line_of(self, row: int) -> Line:
        return self.uses[int(self.use_of[row])].line

    def rows_with(self, *roles: str) -> Array:
        """Whether each row has one of these."""
        return np.array([use.work.role in roles for use in self.uses])[self.use_of]


def _use(call: Call, row: Any, rows: Index) -> Use:
    site = call.memory.site(int(row["file"]), int(row["line"]))
    forms = call.context.shared(_Forms)
    if (address := int(row["form"])) not in forms:
        forms[address] = _form(call, address, site)
    operation, operands, constants = forms[address]
    line = Line(operation.form.signature.name, site, operands, constants)
    line.call = call
    work = operation.planner(line)
    del line.call
    read = [each for name, each in operands.items() if name != "ureg" and (work.reads_results or not each.is_result)]
    columns = [each.column + part for each in read for part in range(each.parts)]
    return Use(line, work, rows, columns, bool(operation.form.scalar_type))


def _form(call: Call, address: int, site: Site) -> tuple[Operation, dict[str, Operand], dict[str, Any]]:
    memory: KernelMemory = call.memory
    interface = register_interface()
    text, count, _, *words = _FORM.unpack(memory.read(address, _FORM.size))
    if (operation := interface.operations.get(descriptor := memory.text(text))) is None:
        advice = "upgrade opsrepo, or build the operator again"
        raise Fault("unsupported", f"this release of opsrepo lacks Reg::{descriptor}", advice, site=site)
    operands, column = {}, 0
    for each, word in zip(operation.form.operands, words, strict=False):
        operands[each.name] = Operand(
            memory.dtype(word), word & _COUNT_BITS, column, each.is_result, len(each.type) > 2
        )
        column += word & _COUNT_BITS
    constants = {
        each.name: interface.enumerators.get(each.type, {}).get(word, word)
        for each, word in zip(operation.form.constants, words[count:], strict=False)
    }
    name, allowed = operation.form.signature.name, operation.dtypes.on(call.soc)
    if (
        allowed != ["*"]
        and (given := ":".join(dtype_name(operands[n].dtype) for n in operation.dtypes.of)) not in allowed
    ):
        raise Fault("unsupported", f"Reg::{name} does not take {given}", f"it takes {', '.join(allowed)}", site=site)
    for dtype in (each.dtype for each in operands.values() if each.parts == 2):
        if dtype.itemsize != 8 and dtype != COMPLEX32:
            raise Fault("unsupported", f"RegTraitNumTwo is not for {dtype_name(dtype)}", site=site)
        if SINGLE.items() <= operation.form.given.items():
            raise Fault("unsupported", f"this form of Reg::{name} does not take RegTraitNumTwo", site=site)
    return operation, operands, constants
