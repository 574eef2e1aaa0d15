"""Sums, maxima and minima of pairs, blocks, repeats and whole tensors, in the order in which the chip adds."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from opsrepo.device.call import Call
from opsrepo.device.core import Core
from opsrepo.device.declarations import DTypes, enum, instruction
from opsrepo.device.isa.operands import ceil_div, forbid_chaining, is_atlas_a2, repeat_count, work_buffer
from opsrepo.device.isa.vector.elementwise import DST, SRC
from opsrepo.device.isa.vector.lanes import Lanes
from opsrepo.device.isa.vector.masks import expect_normal_mode, leave_mask
from opsrepo.device.memory.global_memory import POISON
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Step
from opsrepo.device.values import BLOCK, Array, round_up

enum("ReduceType", "NONE SUM MAX MIN")
enum("ReduceOrder", "ORDER_VALUE_INDEX ORDER_INDEX_VALUE ORDER_ONLY_VALUE ORDER_ONLY_INDEX")

_FLOATS = "float16 float32"
_ORDERED_950 = f"{_FLOATS} int16 uint16 int32 uint32"
_FILLS_MASKED_GROUPS = ("ascend950", "ascend310b")
_ORDERS = {
    "ascend310b": ("ORDER_VALUE_INDEX", "ORDER_ONLY_VALUE"),
    "ascend310p": ("ORDER_VALUE_INDEX", "ORDER_INDEX_VALUE"),
}

_MASKS = ("int32_t mask", "const uint64_t mask[]")
_STRIDES = "int32_t dstRepStride, int32_t srcBlkStride, int32_t srcRepStride"
_ORDER = "ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX"
_NAMED = "template <typename T, bool isSetMask = true> void"
_TYPED = "template <ReduceType reduceType, typename T, typename U, bool isSetMask = true> void"
_TYPED_OPERANDS = f"{DST}, const LocalTensor<U>& src"


@dataclass
class ReductionRegisters:
    """What the last reductions left for the scalar unit to read."""

    total: bytes = field(default=bytes([POISON] * 8))
    extreme: bytes = field(default=bytes([POISON] * 8))
    index: int = -1


def tree_sum(values: Array) -> Array:
    """Adds neighbours along the last axis, then neighbouring sums, and so on, rounding each time."""
    while values.shape[-1] > 1:
        pairs = values[..., :-1:2] + values[..., 1::2]
        values = np.concatenate([pairs, values[..., -1:]], axis=-1) if values.shape[-1] % 2 else pairs
    return values[..., 0]


class _Groups:
    """A call's source lanes, as rows of `size` neighbours. Masked lanes hold a value that changes no result."""

    def __init__(self, call: Call, lanes: Lanes, kind: str, size: int) -> None:
        self.kind, self.size = kind, size
        self.source = lanes.read(call.src)
        self.dtype = call.dst.dtype
        self._length = lanes.repeats * lanes.per_repeat
        self._places: Array | slice = slice(lanes.count)
        if lanes.total is None and lanes.count < self._length:
            repeat, lane = lanes.positions()
            self._places = repeat * lanes.per_repeat + lane
        self.active = self._rows(np.ones(lanes.count, np.bool_), False)

    def _rows(self, values: Array, filler: Any) -> Array:
        if len(values) == self._length:
            return values.reshape(-1, self.size)
        padded = np.full(self._length, filler, values.dtype)
        padded[self._places] = values
        return padded.reshape(-1, self.size)

    def load(self) -> Array:
        if self.kind == "SUM":
            neutral: Any = -0.0
        elif self.dtype.kind in "iu":
            neutral = np.iinfo(self.dtype).min if self.kind == "MAX" else np.iinfo(self.dtype).max
        else:
            neutral = -np.inf if self.kind == "MAX" else np.inf
        return self._rows(self.source.load().astype(self.dtype, copy=False), neutral)

    def reduce(self, rows: Array) -> Array:
        reduced: Array = tree_sum(rows) if self.kind == "SUM" else rows.max(-1) if self.kind == "MAX" else rows.min(-1)
        return reduced

    def find(self, rows: Array, extremes: Array) -> Array:
        """The lowest lane of each row that holds its extreme."""
        lanes: Array = (((rows == extremes[:, None]) | (rows != rows)) & self.active).argmax(axis=1)
        return lanes

    def marks(self, marks: Array) -> Array:
        rows: Array = self._rows(marks, 0).max(axis=1)
        return rows


def _kind(call: Call) -> str:
    kind: str = call.get("reduceType") or call.name[-3:].upper()
    if kind not in (("SUM",) if "Pair" in call.name else ("SUM", "MAX", "MIN")):
        call.unsupported(f"{call.name} has no ReduceType::{kind}")
    widens = kind == "SUM" and call.soc.isa == "ascend950" and call.src.dtype.kind == call.dst.dtype.kind != "f"
    if call.src.dtype != call.dst.dtype and not widens:
        call.unsupported(f"{call.name} cannot reduce {call.src.dtype} into {call.dst.dtype}", "give both one dtype")
    return kind


def _repeated_lanes(call: Call) -> Lanes:
    for name in ("dstRepStride", "srcBlkStride", "srcRepStride"):
        call.check_range(name, call.get(name), 0, 2**16 - 1)
    return Lanes(call, call.src.dtype.itemsize, repeats=repeat_count(call, call.repeatTime))


@instruction(
    *(
        f"{_NAMED} {name}({DST}, {SRC}, int32_t repeatTime, {mask}, {_STRIDES})"
        for name in ("BlockReduceSum", "BlockReduceMax", "BlockReduceMin", "PairReduceSum")
        for mask in _MASKS
    ),
    *(
        f"{_TYPED} {name}({_TYPED_OPERANDS}, {mask}, int32_t repeatTime, {_STRIDES})"
        for name in ("ReduceDataBlock", "ReducePairElem")
        for mask in _MASKS
    ),
    pipe=Pipe.V,
    dtypes=DTypes(_FLOATS),
)
def reduce_blocks_or_pairs(call: Call) -> Step | None:
    return reduce_groups(call, _kind(call), 2 if "Pair" in call.name else BLOCK // call.T.itemsize)


def reduce_groups(call: Call, kind: str, size: int) -> Step | None:
    """One result for each `size` neighbouring lanes. dstRepStride counts in the results of one repeat."""
    lanes = _repeated_lanes(call)
    if not lanes.count:
        return None
    groups, per_repeat = _Groups(call, lanes, kind, size), lanes.per_repeat // size
    written = np.flatnonzero(groups.active.any(axis=1) | (call.soc.isa in _FILLS_MASKED_GROUPS))
    dst = call.write(
        call.dst,
        _densely(written // per_repeat * per_repeat * call.dstRepStride + written % per_repeat),
        alignment=min(per_repeat * call.T.itemsize, BLOCK),
        flow=lambda marks: groups.marks(marks)[written],
    )
    forbid_chaining(
        call, dst, groups.source, lanes.repeats, (int((written < per_repeat).sum()), lanes.mask.bit_count())
    )
    return lambda core: dst.store(groups.reduce(groups.load())[written])


def _densely(index: Array) -> Array | int:
    return len(index) if np.array_equal(index, np.arange(len(index))) else index


@instruction(
    *(
        f"{_NAMED} WholeReduce{kind}({DST}, {SRC}, {mask}, int32_t repeatTime, {_STRIDES}{order})"
        for kind, order in (("Sum", ""), ("Max", f", {_ORDER}"), ("Min", f", {_ORDER}"))
        for mask in _MASKS
    ),
    *(f"{_TYPED} ReduceRepeat({_TYPED_OPERANDS}, {mask}, int32_t repeatTime, {_STRIDES}, {_ORDER})" for mask in _MASKS),
    f"""{_NAMED} RepeatReduceSum({DST}, {SRC}, int32_t repeatTime, int32_t mask, int32_t dstBlkStride,
    int32_t srcBlkStride, int32_t dstRepStride, int32_t srcRepStride)""",
    pipe=Pipe.V,
    dtypes=DTypes(_FLOATS, ascend950=_ORDERED_950),
)
def whole_reduce(call: Call) -> Step | None:
    kind = _kind(call)
    if kind != "SUM" and call.order not in _ORDERS.get(call.soc.isa, (call.order,)):
        call.unsupported(f"{call.name} has no {call.order} on {call.soc.name}")
    return reduce_repeats(call, kind, "ONLY_VALUE" if kind == "SUM" else call.order.removeprefix("ORDER_"))


def reduce_repeats(call: Call, kind: str, order: str) -> Step | None:
    """One result for each repeat, which is also the unit of dstRepStride. An index is a lane, in raw bits."""
    lanes = _repeated_lanes(call)
    if not lanes.count:
        return None
    groups = _Groups(call, lanes, kind, lanes.per_repeat)
    word = np.dtype(np.uint32 if order == "ONLY_INDEX" else f"u{call.T.itemsize}")
    width = 1 if order.startswith("ONLY") else 2
    index = (np.arange(lanes.repeats)[:, None] * call.dstRepStride * width + np.arange(width)).ravel()
    dst = call.write(
        call.dst.view(word),
        _densely(index),
        alignment=width * word.itemsize,
        flow=lambda marks: np.repeat(groups.marks(marks), width),
    )
    forbid_chaining(call, dst, groups.source, lanes.repeats, (width, lanes.mask.bit_count()))
    if kind != "SUM":
        call.write_register("extreme", [groups.source])

    def run(core: Core) -> None:
        rows = groups.load()
        values = groups.reduce(rows)
        if kind == "SUM":
            return dst.store(values.view(word))
        found = groups.find(rows, values)
        best = int(values.argmax() if kind == "MAX" else values.argmin())
        registers = core.unit(ReductionRegisters)
        registers.extreme, registers.index = values[best].tobytes(), best * groups.size + int(found[best])
        parts = [found.astype(word) if part == "INDEX" else values.view(word) for part in order.split("_")[-width:]]
        dst.store(np.stack(parts, axis=1).ravel())

    return run


def _tensor_forms(name: str, template: str, tail: str = "") -> list[str]:
    head = f"void {name}({DST}, {SRC}, const LocalTensor<T>& sharedTmpBuffer"
    masked = [f"{head}, {mask}, int32_t repeatTime, int32_t srcRepStride{tail})" for mask in _MASKS]
    return [
        f"template <{template}> {head}, int32_t count{tail})",
        *(f"template <typename T> {form}" for form in masked),
    ]


def _tensor_lanes(call: Call) -> Lanes:
    if call.has("repeatTime"):
        call.check_range("srcRepStride", call.srcRepStride, 0, 2**16 - 1)
        call.check_range("repeatTime", call.repeatTime, 0, 2**31 - 1)
        return Lanes(call, call.T.itemsize, repeats=max(call.repeatTime, 0))
    return Lanes(call, call.T.itemsize)


@instruction(
    *_tensor_forms("ReduceSum", "typename T, bool isSetMask = true"),
    pipe=Pipe.V,
    dtypes=DTypes(_FLOATS, ascend950=f"{_FLOATS} int64 uint64"),
)
def reduce_sum(call: Call) -> Step | None:
    lanes = _tensor_lanes(call)
    if is_atlas_a2(call) and 0 in (call.get("count"), call.get("mask")):
        leave_mask(call, None)
        return None
    if not lanes.count:
        return None
    groups = _Groups(call, lanes, "SUM", lanes.per_repeat)
    # The Atlas A2's count form adds up the repeats in a register, which the scalar unit then stores.
    in_register = call.has("count") and is_atlas_a2(call)
    spoil = work_buffer(call, call.sharedTmpBuffer, 0 if in_register else round_up(lanes.repeats * call.T.itemsize))
    dst = call.write(call.dst, 1, alignment=call.T.itemsize)
    fills_register = in_register or not is_atlas_a2(call)
    if fills_register:
        call.write_register("sum", [groups.source])

    def run(core: Core) -> None:
        sums = groups.reduce(groups.load())
        total = np.add.accumulate(sums)[-1] if in_register else tree_sum(sums)[()]
        spoil()
        dst.store(total)
        if fills_register:
            core.unit(ReductionRegisters).total = total.tobytes()

    if is_atlas_a2(call):
        # The repeats' sums are summed in counter mode. If that leaves several, the vector unit makes the last sum.
        sums_left = ceil_div(lanes.repeats, lanes.per_repeat)
        if in_register or sums_left == 1:
            call.cleanup.append(_store_by_scalar_unit)
        if not in_register and lanes.repeats > 1:
            expect_normal_mode(call)
            call.set_registers(mask=lanes.repeats if sums_left == 1 else (1 << sums_left) - 1)
    return run


def _store_by_scalar_unit(core: Core) -> None:
    core.order(Pipe.V, Pipe.S)
    core.order(Pipe.S, Pipe.V)
    core.order(Pipe.S, Pipe.MTE3)


@instruction(
    *(
        form
        for name in ("ReduceMax", "ReduceMin")
        for form in _tensor_forms(name, "typename T", ", bool calIndex = false")
    ),
    pipe=Pipe.V,
    dtypes=DTypes(_FLOATS, ascend950=f"{_ORDERED_950} int64 uint64"),
)
def reduce_extreme(call: Call) -> Step | None:
    lanes, kind = _tensor_lanes(call), _kind(call)
    if is_atlas_a2(call):
        leave_mask(call, _last_extreme_mask(call, lanes))
    if not lanes.count:
        return None
    source, word = lanes.read(call.src), np.dtype(f"u{call.T.itemsize}")
    spoil = work_buffer(call, call.sharedTmpBuffer, _extreme_work_bytes(call, lanes))
    width = 2 if call.calIndex else 1
    dst = call.write(call.dst.view(word), width, alignment=width * word.itemsize, flow=lambda marks: marks.max())
    call.write_register("extreme", [source])
    if is_atlas_a2(call):
        if lanes.is_count_form or lanes.repeats > 1:
            expect_normal_mode(call)
        # One instruction gives the value and index of a lone repeat, and the scalar unit has no part in that.
        if not call.calIndex or lanes.repeats > 1:
            call.cleanup.append(_store_by_scalar_unit)
    # An index counts from the start of src, past masked lanes and the gaps between repeats.
    places = source.layout if isinstance(source.layout, np.ndarray) else None
    if call.calIndex and source.span // word.itemsize > 2 ** (8 * word.itemsize):
        call.complain("truncated-count", f"{call.name} of {call.T} cannot give an index above 65,535")
    # After several rounds, the register's index is one among the last round's results, which is of no use.
    loses_index = is_atlas_a2(call) and lanes.repeats > 1

    def run(core: Core) -> None:
        values = source.load()
        best = int(values.argmax() if kind == "MAX" else values.argmin())
        value, index = values[best], best if places is None else int(places[best])
        spoil()
        dst.store(np.array([value.view(word), index], np.uint64)[:width].astype(word))
        registers = core.unit(ReductionRegisters)
        registers.extreme, registers.index = value.tobytes(), -1 if loses_index else index

    return run


def _body_and_tail(call: Call, lanes: Lanes) -> tuple[int, bool]:
    """The repeats of the first round, and whether the Atlas A2 reduces a last, partial repeat apart from them."""
    has_tail = is_atlas_a2(call) and lanes.is_count_form and lanes.repeats > 1 and lanes.count % lanes.per_repeat > 0
    return lanes.repeats - has_tail, has_tail


def _last_extreme_mask(call: Call, lanes: Lanes) -> int | None:
    """The last round compares the body's extreme with the tail's, or else the values of (value, index) pairs."""
    repeats, has_tail = _body_and_tail(call, lanes)
    if not lanes.count:
        return None
    if has_tail:
        return 0b11
    if repeats == 1:
        return (1 << lanes.count) - 1 if lanes.is_count_form else lanes.total or lanes.mask
    pairs, per_round = repeats, lanes.per_repeat // 2
    if not call.calIndex or pairs > per_round:
        pairs = ceil_div(pairs, per_round)
    while pairs > per_round:
        pairs = ceil_div(pairs, per_round)
    return int("01" * pairs, 2)


def _extreme_work_bytes(call: Call, lanes: Lanes) -> int:
    """Each round leaves a value and an index for each repeat. Finding the index needs every round's results."""
    if call.soc.isa == "ascend950":
        return 0
    repeats, has_tail = _body_and_tail(call, lanes)
    if repeats == 1 and call.calIndex and is_atlas_a2(call):
        return BLOCK if has_tail else 0
    rounds = [2 * repeats]
    while call.calIndex and (len(rounds) < 2 or rounds[-1] > 2):
        rounds.append(2 * ceil_div(rounds[-1], lanes.per_repeat))
    return sum(round_up(results * call.T.itemsize) for results in rounds)


@instruction(
    *(f"template <typename T> T {name}()" for name in ("GetAccVal", "GetReduceRepeatSumSpr")),
    pipe=Pipe.S,
    dtypes=DTypes(_FLOATS, ascend310p="", ascend310b=""),
)
def get_sum(call: Call) -> Step:
    call.returns(call.read_register("sum"))
    return lambda core: core.reply(int.from_bytes(core.unit(ReductionRegisters).total, "little"))


@instruction(
    *(
        f"template <typename T> void {name}(T& maxMinValue{index})"
        for name in ("GetReduceMaxMinCount", "GetReduceRepeatMaxMinSpr")
        for index in ("", ", T& maxMinIndex")
    ),
    pipe=Pipe.S,
    dtypes=DTypes(_FLOATS, ascend950="", ascend310b=""),
)
def get_extreme(call: Call) -> Step:
    dtype, value, index = call.T, call.maxMinValue, call.get("maxMinIndex")
    if index is None and call.soc.isa == "ascend910b":
        call.unsupported(f"{call.name} has no form with one argument on {call.soc.name}", "pass one for the index too")
    call.returns(call.read_register("extreme"))

    def run(core: Core) -> None:
        registers = core.unit(ReductionRegisters)
        core.order(Pipe.V, Pipe.S)
        value.assign(np.frombuffer(registers.extreme.ljust(8, b"\0"), dtype, 1)[0])
        if index is not None:
            index.assign(np.array([registers.index]).view(dtype)[0])

    return run
