"""Reductions of a register's active lanes. The results come first, and zeros follow."""

import numpy as np

from opsrepo.device.isa.reg.forms import MODE, Form, T, U, enum, operation
from opsrepo.device.isa.reg.lanewise import FLOATS, merges
from opsrepo.device.isa.reg.work import UNSIGNED, VL, Batch, Line, Work, larger, padded
from opsrepo.device.isa.vector.reductions import tree_sum
from opsrepo.device.isa.vector.rounding import saturated
from opsrepo.device.isa.vector.saturation import halves_saturate
from opsrepo.device.values import BLOCK, Array

enum("PairReduce", "SUM")
enum("HistogramsBinType", "BIN0 BIN1 BIN2 BIN3 BIN4 BIN5 BIN6 BIN7")
enum("HistogramsType", "FREQUENCY ACCUMULATE")

_KIND = "ReduceType type = ReduceType::SUM"
_SAME = f"{T}, {MODE}, typename U> void {{}}(U& dstReg, U srcReg, MaskReg mask)"
_WIDENING = f"{T}, {U}, {MODE}, typename S, typename V> void {{}}(S& dstReg, V srcReg, MaskReg mask)"
_BOTH_TYPES = "T:dstReg U:srcReg"
_PAIRS = (
    " ".join(f"{name}:{name}" for name in f"int16 uint16 int32 uint32 {FLOATS}".split()) + " int32:int16 uint32:uint16"
)
_CYCLES = 4


def _kind(line: Line) -> str:
    kind: str = line.constants.get("type") or line.name[len("Reduce") :][:3].upper()
    if kind == "NONE" or (kind != "SUM" and line["dstReg"].dtype != line["srcReg"].dtype):
        line.unsupported(f"{line.name} has no ReduceType::{kind} for these types")
    return kind


def _ranks(values: Array, is_maximum: bool) -> Array:
    """Integers of which the wanted one is the largest. NaN beats everything, and +0 is more than -0."""
    if values.dtype.kind in "iu":
        return values if is_maximum else ~values
    bits = values.view(f"i{values.itemsize}")
    largest = np.iinfo(bits.dtype).max
    ordered = np.where(bits < 0, bits ^ largest, bits)
    return np.where(np.isnan(values), largest, ordered if is_maximum else ~ordered)


def _reducing(line: Line, kind: str, groups: int, with_index: bool = False) -> Work:
    merges(line, False)
    source, result = line["srcReg"], line["dstReg"]
    lanes, dtype = source.lanes, result.dtype
    limits = (np.iinfo(dtype).min, np.iinfo(dtype).max) if dtype.kind in "iu" else (-np.inf, np.inf)
    filler = source.dtype.type({"SUM": 0, "MAX": limits[0], "MIN": limits[1]}[kind])
    saturates = dtype == np.float16 and halves_saturate(line.call)

    def compute(batch: Batch) -> Array:
        values, active = batch["srcReg"], batch.active(lanes)
        values = (values if active is None else np.where(active, values, filler)).reshape(-1, groups, lanes // groups)
        if kind == "SUM":
            sums = values.sum(2, dtype) if dtype.kind in "iu" else tree_sum(values)
            return padded(saturated(sums) if saturates else sums, result.lanes)
        places = _ranks(values, kind == "MAX").argmax(2)
        extremes = np.take_along_axis(values, places[..., None], 2)[..., 0]
        results = padded(saturated(extremes) if saturates else extremes, result.lanes)
        if with_index:
            results.view(UNSIGNED[dtype.itemsize])[:, 1] = places[:, 0]
        return results

    def follow(batch: Batch) -> Array:
        marks = batch.chosen_marks(batch.marks("srcReg"))
        return padded(marks.reshape(-1, groups, lanes // groups).max(2).repeat(1 + with_index, 1), result.lanes)

    return Work(compute, follow, is_masked=True, cycles=_CYCLES)


@operation(
    Form(f"template <{_KIND}, {_WIDENING.format('Reduce')}", types=_BOTH_TYPES),
    Form(f"template <{_WIDENING.format('ReduceSum')}", types=_BOTH_TYPES),
    *(f"template <{_SAME.format(name)}" for name in ("ReduceMax", "ReduceMin")),
    dtypes=f"{_PAIRS} int64:int64 uint64:uint64",
    of="dstReg:srcReg",
)
def reduce(line: Line) -> Work:
    kind = _kind(line)
    if kind == "SUM" and line["dstReg"].dtype.itemsize == 2 and line["dstReg"].dtype.kind in "iu":
        line.unsupported(f"{line.name} sums 16-bit integers only into 32-bit ones")
    return _reducing(line, kind, 1, with_index=kind != "SUM")


@operation(
    f"template <{_KIND}, {_SAME.format('ReduceDataBlock')}",
    Form(f"template <{_KIND}, {_WIDENING.format('ReduceDataBlock')}", types=_BOTH_TYPES),
    *(f"template <{_SAME.format(f'Reduce{kind}WithDataBlock')}" for kind in ("Sum", "Max", "Min")),
    dtypes=_PAIRS,
    of="dstReg:srcReg",
)
def reduce_blocks(line: Line) -> Work:
    return _reducing(line, _kind(line), VL // BLOCK)


@operation(
    f"template <PairReduce type = PairReduce::SUM, {_SAME.format('PairReduceElem')}",
    f"template <{_SAME.format('PairReduceSum')}",
    dtypes=FLOATS,
)
def reduce_pairs(line: Line) -> Work:
    return _reducing(line, "SUM", line["srcReg"].lanes // 2)


@operation(
    Form(
        f"""template <{T}, {U}, HistogramsBinType mode, HistogramsType type, typename S, typename V>
        void Histograms(V& dstReg, S& srcReg, MaskReg& mask)""",
        types="T:srcReg U:dstReg",
    ),
    dtypes="uint16:uint8",
    of="dstReg:srcReg",
)
def histogram(line: Line) -> Work:
    if line.mode not in ("BIN0", "BIN1"):
        line.unsupported(f"Histograms has no HistogramsBinType::{line.mode} on this SoC")
    bins, is_cumulative = slice(128) if line.mode == "BIN0" else slice(128, None), line.type == "ACCUMULATE"

    def compute(batch: Batch) -> Array:
        values, chosen = np.broadcast_arrays(batch["srcReg"], batch.chosen(VL))
        places = values + 256 * np.arange(len(values))[:, None]
        counts = np.bincount(places[chosen], minlength=256 * len(values)).reshape(-1, 256)
        total: Array = batch["dstReg"] + (counts.cumsum(1) if is_cumulative else counts)[:, bins].astype(np.uint16)
        return total

    def follow(batch: Batch) -> Array:
        return larger(batch.chosen_marks(batch.marks("srcReg")).max(1, keepdims=True), batch.marks("dstReg"))

    return Work(compute, follow, reads_results=True, cycles=_CYCLES)
