"""Makes masks, and computes with them. An element's bit is that of its first byte; the others are 0."""

from collections.abc import Callable

import numpy as np

from opsrepo.device.isa.reg.forms import Form, T, enum, operation
from opsrepo.device.isa.reg.lanewise import NUMBERS, Operands, any_marks, defined, moving
from opsrepo.device.isa.reg.work import UNSIGNED, VL, Batch, Line, Results, Work, larger, padded, spaced, woven
from opsrepo.device.isa.vector.compare import TESTS
from opsrepo.device.isa.vector.masks import current_mask
from opsrepo.device.values import Array

enum("MaskPattern", "ALL VL1 VL2 VL3 VL4 VL8 VL16 VL32 VL64 VL128 M3 M4 H Q ALLF=15")

_TRAIT = "::opsrepo::reg::RegisterCount regTrait = RegTraitNumOne"
_LANES = f"{VL} * static_cast<uint32_t>(regTrait) / static_cast<uint32_t>(sizeof(T))"
_PART = "template <HighLowPart part = HighLowPart::LOWEST>"


@operation(
    Form(
        f"template <typename T, {_TRAIT}> MaskReg UpdateMask(uint32_t& count)",
        given={"lanes": _LANES},
        number=f"::min(count, {_LANES})",
        then=f"count -= ::min(count, {_LANES})",
    )
)
def update_mask(line: Line) -> Work:
    lanes = line.lanes
    return defined(lambda batch: spaced(np.arange(lanes) < batch.numbers[:, None], VL // lanes))


@operation(
    Form(
        f"template <typename T, MaskPattern mode = MaskPattern::ALL, {_TRAIT}> MaskReg CreateMask()",
        given={"lanes": _LANES},
    )
)
def create_mask(line: Line) -> Work:
    lanes, pattern = line.lanes, line.mode
    if pattern in ("M3", "M4"):
        chosen = np.arange(lanes) % int(pattern[1]) == 0
    else:
        counts = {"ALL": lanes, "H": lanes // 2, "Q": lanes // 4, "ALLF": 0}
        chosen = np.arange(lanes) < (counts[pattern] if pattern in counts else int(pattern[2:]))
    return defined(lambda batch: spaced(chosen[None], VL // lanes))


@operation(Form("template <typename T> MaskReg MoveMask()", given={"size": "sizeof(T)"}))
def move_mask(line: Line) -> Work:
    if line.size not in (2, 4):
        line.unsupported("MoveMask takes only types of 16 or 32 bits")
    mask = current_mask(line.call)
    bits = np.array([[mask >> byte // line.size & 1 for byte in range(VL)]], np.uint8)
    return defined(lambda batch: bits)


@operation(f"template <{T}, int16_t offset, typename U> void MaskGenWithRegTensor(MaskReg& dst, U& srcReg)")
def from_register(line: Line) -> Work:
    size = line["srcReg"].dtype.itemsize
    if size not in (2, 4) or not 0 <= line.offset < 8 * size:
        line.unsupported(f"{line.name} takes types of 16 or 32 bits, and an offset below that number")
    nbytes = VL // 8 // size
    part = slice(line.offset * nbytes, (line.offset + 1) * nbytes)
    return Work(
        lambda batch: np.unpackbits(batch.bits("srcReg").view(np.uint8)[:, part], 1, bitorder="little").repeat(size, 1),
        lambda batch: batch.mark_bits("srcReg").view(np.uint8)[:, part],
    )


def _unless_decided(batch: Batch, names: tuple[str, ...], deciding: int) -> Array:
    """A defined bit with that value decides the result, whatever the others hold."""
    marks = any_marks(names)(batch)
    for name in names:
        marks = marks * ((batch.bits(name) != deciding) | (batch.marks(name) != 0))
    return marks


def _logic(name: str, older: str, sources: str, function: Callable[..., Array], deciding: int = -1) -> None:
    names = tuple(sources.split())
    parameters = "".join(f"MaskReg& {each}, " for each in names)

    def follow(batch: Batch) -> Array:
        marks = _unless_decided(batch, names, deciding) if deciding >= 0 else any_marks(names)(batch)
        result = function(*map(batch.bits, names))
        # Where the result is a defined 0 anyway, the mask does not matter.
        return larger(marks * batch.bits("mask"), batch.marks("mask") * ((result != 0) | (marks != 0)))

    operation(f"void {name}(MaskReg& dst, {parameters}MaskReg& mask)", older=older)(
        lambda line: Work(
            lambda batch: function(*map(batch.bits, names)) & batch.bits("mask"), follow, keeps_lanes=True
        )
    )


_logic("Not", "MaskNot", "src", lambda bits: bits ^ 1)
_logic("Move", "MaskMov", "src", lambda bits: bits)
_logic("And", "MaskAnd", "src0 src1", np.bitwise_and, deciding=0)
_logic("Or", "MaskOr", "src0 src1", np.bitwise_or, deciding=1)
_logic("Xor", "MaskXor", "src0 src1", np.bitwise_xor)


@operation("void Move(MaskReg& dst, MaskReg& src)", older="MaskMov")
def move(line: Line) -> Work:
    return moving(lambda get, batch: get("src"), keeps_lanes=True)


@operation("void Select(MaskReg& dst, MaskReg& src0, MaskReg& src1, MaskReg& mask)", older="MaskSel")
def select(line: Line) -> Work:
    def pick(get: Operands, batch: Batch) -> Array:
        return np.where(batch.chosen(VL), get("src0"), get("src1"))

    return Work(
        lambda batch: pick(batch.bits, batch),
        lambda batch: np.maximum(pick(batch.marks, batch), batch.marks("mask")),
        keeps_lanes=True,
    )


def interleaved(first: Array, second: Array) -> Results:
    both, lanes = woven(first, second), first.shape[1]
    return both[:, :lanes], both[:, lanes:]


def deinterleaved(first: Array, second: Array) -> Results:
    both = np.concatenate(np.broadcast_arrays(first, second), 1)
    return both[:, ::2], both[:, 1::2]


def _two_by_two(name: str, function: Callable[[Array, Array], Results]) -> None:
    text = f"template <typename T> void {name}(MaskReg& dst0, MaskReg& dst1, MaskReg& src0, MaskReg& src1)"

    @operation(Form(text, given={"size": "sizeof(T)"}), older=f"Mask{name}")
    def plan(line: Line) -> Work:
        if line.size > 4:
            line.unsupported(f"{line.name} of masks takes only types of up to 32 bits")
        group = UNSIGNED[line.size]
        return moving(lambda get, batch: function(get("src0").view(group), get("src1").view(group)))


_two_by_two("Interleave", interleaved)
_two_by_two("DeInterleave", deinterleaved)


@operation(f"{_PART} void Pack(MaskReg& dst, MaskReg& src)", older="MaskPack")
def pack(line: Line) -> Work:
    place = VL // 2 * (line.part == "HIGHEST")
    return moving(lambda get, batch: padded(get("src")[:, ::2], VL, place))


@operation(f"{_PART} void UnPack(MaskReg& dst, MaskReg& src)", older="MaskUnPack")
def unpack(line: Line) -> Work:
    place = VL // 2 * (line.part == "HIGHEST")
    return moving(lambda get, batch: spaced(get("src")[:, place : place + VL // 2], 2))


_COMPARING = f"template <{T}, CMPMODE mode = CMPMODE::EQ, typename U"


@operation(
    f"{_COMPARING}> void Compare(MaskReg& dst, U& srcReg0, U& srcReg1, MaskReg& mask)", dtypes=NUMBERS, of="srcReg0"
)
@operation(
    f"{_COMPARING}, typename S> void Compares(MaskReg& dst, U& srcReg, S scalarValue, MaskReg& mask)",
    dtypes=NUMBERS,
    of="srcReg",
    older="CompareScalar",
)
def compare(line: Line) -> Work:
    names = [name for name in line.operands if name.startswith("src")]
    dtype, lanes = line[names[0]].dtype, line[names[0]].lanes
    test = np.not_equal if line.mode == "NE" else TESTS[line.mode]

    def compute(batch: Batch) -> Array:
        results = test(batch[names[0]], batch[names[1]] if names[1:] else batch.scalar(dtype))
        return mask_of(results, batch)

    return Work(
        compute, lambda batch: mask_marks(any_marks(names)(batch), batch, lanes), keeps_lanes=True, is_masked=True
    )


def mask_of(results: Array, batch: Batch) -> Array:
    """The mask with a bit for each lane that is true and active."""
    lanes = results.shape[1]
    active = batch.active(lanes)
    return (results if active is None else results & active).astype(UNSIGNED[VL // lanes])


def mask_marks(marks: Array, batch: Batch, lanes: int) -> Array:
    return spaced(batch.chosen_marks(marks), VL // lanes)
