"""Fills registers, and moves lanes within and between them."""

import numpy as np

from opsrepo.device.isa.reg.arithmetic import BINARY
from opsrepo.device.isa.reg.forms import MODE, Form, T, U, enum, operation
from opsrepo.device.isa.reg.lanewise import FLOATS, Operands, merges, moving, under_mask
from opsrepo.device.isa.reg.masks import deinterleaved, interleaved
from opsrepo.device.isa.reg.work import UNSIGNED, Batch, Line, Work, byte_marks, joined, lane_marks, larger, padded
from opsrepo.device.values import Array

enum("GatherMaskMode", "NO_STORE_REG STORE_REG")

_NARROW = "int8 uint8 int16 uint16 int32 uint32"
_RESIZING = f"template <{T}, {U}, HighLowPart part = HighLowPart::LOWEST, typename S, typename V>"
_BOTH_TYPES = "T:dstReg U:srcReg"


@operation(
    f"template <{T}, typename U, typename S> void Duplicate(S& dstReg, U scalarValue)",
    f"template <{T}, {MODE}, typename U, typename S> void Duplicate(S& dstReg, U scalarValue, MaskReg& mask)",
)
def fill(line: Line) -> Work:
    bits, lanes = UNSIGNED[line["dstReg"].dtype.itemsize], line["dstReg"].lanes
    no_marks = np.zeros((1, lanes), bits)
    return under_mask(
        line, lambda batch: batch.scalar(bits).repeat(lanes, 1), lambda batch: no_marks, merges(line, True)
    )


@operation(
    f"""template <{T}, HighLowPart pos = HighLowPart::LOWEST, {MODE}, typename S>
    void Duplicate(S& dstReg, S& srcReg, MaskReg& mask)"""
)
def broadcast(line: Line) -> Work:
    lanes = line["dstReg"].lanes
    lane = [0 if line.pos == "LOWEST" else lanes - 1] * lanes
    work = under_mask(
        line,
        lambda batch: batch.bits("srcReg").take(lane, 1),
        lambda batch: batch.mark_bits("srcReg").take(lane, 1),
        merges(line, True),
    )
    work.keeps_lanes = work.is_masked = False
    return work


@operation(
    f"""template <{T}, MaskMergeMode mode = MaskMergeMode::MERGING, typename U>
    void Move(U& dstReg, U& srcReg, MaskReg mask)""",
    f"template <{T}, typename U> void Move(U& dstReg, U& srcReg)",
    older="Copy",
)
def move(line: Line) -> Work:
    if line.constants.get("mode", "MERGING") != "MERGING":
        line.unsupported(f"{line.name} has only MaskMergeMode::MERGING")
    return under_mask(line, lambda batch: batch.bits("srcReg"), lambda batch: batch.mark_bits("srcReg"), True)


@operation(f"template <{T}, typename U> void Select({BINARY})")
def select(line: Line) -> Work:
    lanes, size = line["dstReg"].lanes, line["dstReg"].dtype.itemsize

    def pick(get: Operands, batch: Batch) -> Array:
        return np.where(batch.chosen(lanes), get("srcReg0"), get("srcReg1"))

    return Work(
        lambda batch: pick(batch.bits, batch),
        lambda batch: joined(pick(batch.mark_bits, batch), byte_marks(batch.choice_marks(lanes), size)),
        keeps_lanes=True,
    )


@operation(
    *(
        f"template <{T}, typename U> void {name}(U& dstReg0, U& dstReg1, U& srcReg0, U& srcReg1)"
        for name in ("Interleave", "DeInterleave")
    )
)
def two_by_two(line: Line) -> Work:
    if line["dstReg0"].dtype.itemsize == 8 and line["dstReg0"].parts == 1:
        line.unsupported(f"{line.name} of 64-bit elements needs RegTraitNumTwo")
    function = interleaved if line.name == "Interleave" else deinterleaved
    return moving(lambda get, batch: function(get("srcReg0"), get("srcReg1")))


@operation(
    Form(f"{_RESIZING} void Pack(S& dstReg, V& srcReg)", types=_BOTH_TYPES),
    dtypes=" ".join(f"uint{bits}:{sign}int{2 * bits}" for bits in (8, 16, 32) for sign in ("", "u")),
    of="dstReg:srcReg",
)
def pack(line: Line) -> Work:
    dtype, lanes = line["dstReg"].dtype, line["dstReg"].lanes
    place = (lanes - line["srcReg"].lanes) * (line.part == "HIGHEST")
    return moving(lambda get, batch: padded(get("srcReg").astype(dtype), lanes, place))


@operation(
    Form(f"{_RESIZING} void UnPack(S& dstReg, V& srcReg)", types=_BOTH_TYPES),
    dtypes=" ".join(f"{sign}int{2 * bits}:{sign}int{bits}" for bits in (8, 16, 32) for sign in ("", "u")),
    of="dstReg:srcReg",
)
def unpack(line: Line) -> Work:
    dtype, lanes = line["dstReg"].dtype, line["dstReg"].lanes
    part = slice(-lanes, None) if line.part == "HIGHEST" else slice(lanes)
    return Work(lambda batch: batch["srcReg"][:, part].astype(dtype), lambda batch: batch.marks("srcReg")[:, part])


@operation(
    Form(
        f"template <{T}, {U}, typename S, typename V> void Gather(S& dstReg, S& srcReg, V& indexReg)",
        types="T:dstReg U:indexReg",
    ),
    dtypes="uint8 uint16 uint32",
    of="indexReg",
)
def gather(line: Line) -> Work:
    lanes, size = line["dstReg"].lanes, line["dstReg"].dtype.itemsize
    if line["indexReg"].lanes != lanes:
        line.unsupported("Gather between registers needs indices as wide as its elements")

    def pick(get: Operands, batch: Batch) -> Array:
        return np.take_along_axis(get("srcReg"), batch.bits("indexReg") & lanes - 1, 1)

    return Work(
        lambda batch: pick(batch.bits, batch),
        lambda batch: joined(pick(batch.mark_bits, batch), byte_marks(batch.marks("indexReg"), size)),
    )


@operation(
    f"""template <{T}, GatherMaskMode store = GatherMaskMode::NO_STORE_REG, typename U>
    void Squeeze(U& dstReg, U& srcReg, MaskReg& mask)""",
    dtypes=f"{_NARROW} {FLOATS}",
    older="GatherMask",
)
def squeeze(line: Line) -> Work:
    lanes = line["dstReg"].lanes

    def close_up(get: Operands, batch: Batch) -> Array:
        chosen = batch.chosen(lanes)
        return np.take_along_axis(get("srcReg") * chosen, np.argsort(~chosen, 1, kind="stable"), 1)

    def follow(batch: Batch) -> Array:
        # An undefined bit leaves it open what comes from its place on.
        doubts = np.maximum.accumulate(batch.choice_marks(lanes), 1)
        places = np.arange(lanes) >= (batch.chosen(lanes) & (doubts == 0)).sum(1, keepdims=True)
        return larger(lane_marks(close_up(batch.mark_bits, batch)), doubts[:, -1:] * places)

    role = "squeeze" if line.store == "STORE_REG" else ""
    return Work(lambda batch: close_up(batch.bits, batch), follow, is_masked=True, role=role)


@operation(f"template <{T}, typename U> void Unsqueeze(U& dstReg, MaskReg& mask)", dtypes=_NARROW, older="PrefixSum")
def count_earlier_lanes(line: Line) -> Work:
    dtype, lanes = line["dstReg"].dtype, line["dstReg"].lanes
    return Work(
        lambda batch: padded(batch.chosen(lanes)[:, :-1].cumsum(1, dtype), lanes, 1),
        lambda batch: padded(np.maximum.accumulate(batch.choice_marks(lanes)[:, :-1], 1), lanes, 1),
    )
