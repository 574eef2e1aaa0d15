"""Loads from UB. A contiguous one has no mask, so the last of a loop usually reads past its data."""

import re
from collections.abc import Callable

import numpy as np

from opsrepo.device.isa.reg.addressing import ON, POST_UPDATE, addressed, element_places, in_blocks, lanes_in_blocks
from opsrepo.device.isa.reg.forms import SINGLE, Form, T, enum, operation
from opsrepo.device.isa.reg.work import UNSIGNED, VL, Batch, Line, Results, Transfer, Work, byte_marks, joined
from opsrepo.device.values import BLOCK, Array

enum(
    "LoadDist",
    """DIST_NORM DIST_BRC_B8 DIST_BRC_B16 DIST_BRC_B32 DIST_US_B8=6 DIST_US_B16 DIST_DS_B8 DIST_DS_B16 DIST_BDINTLV
    DIST_DINTLV_B8 DIST_DINTLV_B16 DIST_UNPACK_B8 DIST_UNPACK_B16 DIST_BLK DIST_E2B_B16 DIST_E2B_B32 DIST_UNPACK_B32
    DIST_DINTLV_B32 DIST_UNPACK4_B8 DIST_SPLT4CHN_B8 DIST_SPLT2CHN_B8 DIST_SPLT2CHN_B16""",
)

_BLOCKS = VL // BLOCK
_UREG = "UnalignRegForLoad& ureg"


def _loading(transfer: Transfer, arrange: Callable[[Array], Results] = lambda data: data) -> Work:
    return Work(lambda batch: arrange(batch.data), lambda batch: arrange(batch.data), transfer=transfer)


def distribution(line: Line) -> tuple[str, int]:
    """Such as ("UNPACK", 2) for DIST_UNPACK_B16."""
    match = re.fullmatch(r"DIST_(\w+?)(?:_B(\d+))?", str(line.dist))
    return (match[1], int(match[2] or 0) // 8) if match else ("", 0)


@operation(
    *addressed(
        f"""template <{T}, {{post}}LoadDist dist = LoadDist::DIST_NORM, typename U>
        void LoadAlign(U& dstReg, {{pointer}}{{offset}})""",
        "srcAddr",
    ),
    older="DataCopy",
)
def load(line: Line) -> Work:
    if line["dstReg"].parts == 2:
        return _loading(Transfer(False, 2 * VL, BLOCK))
    kind, size = distribution(line)
    unit = UNSIGNED[size or 1]
    ways: dict[str, tuple[int, Callable[[Array], Array]]] = {
        "NORM": (VL, lambda data: data),
        "BRC": (size, lambda data: data.view(unit).repeat(VL // size, 1)),
        "US": (VL // 2, lambda data: data.view(unit).repeat(2, 1)),
        "DS": (2 * VL, lambda data: data.view(unit)[:, ::2]),
        "UNPACK": (VL // 2, lambda data: data.view(unit).astype(UNSIGNED[2 * size])),
        "UNPACK4": (VL // 4, lambda data: data.astype(np.uint32)),
        "BLK": (BLOCK, lambda data: np.tile(data, _BLOCKS)),
        "E2B": (_BLOCKS * size, lambda data: data.view(unit).repeat(BLOCK // size, 1)),
    }
    if kind not in ways:
        line.unsupported(f"{line.name} into one register has no LoadDist::{line.dist}")
    span, arrange = ways[kind]
    return _loading(Transfer(False, span, min(span, BLOCK), spreads=kind in ("BRC", "BLK", "E2B")), arrange)


@operation(
    *addressed(
        f"""template <{T}, {{post}}LoadDist dist, typename U>
        void LoadAlign(U& dstReg0, U& dstReg1, {{pointer}}{{offset}})""",
        "srcAddr",
    ),
    older="DataCopy",
)
def load_two(line: Line) -> Work:
    kind, size = distribution(line)
    if kind != "DINTLV" or line["dstReg0"].parts == 2:
        line.unsupported(f"{line.name} into two registers takes only DIST_DINTLV, and RegTraitNumOne")
    unit = UNSIGNED[size]
    return _loading(Transfer(False, 2 * VL, BLOCK), lambda data: (data.view(unit)[:, ::2], data.view(unit)[:, 1::2]))


@operation(
    *addressed(
        """template <typename T, {post}MaskDist dist = MaskDist::DIST_NORM>
        void LoadAlign(MaskReg& dst, {pointer}{offset})""",
        "srcAddr",
        stride_unit="1",
    ),
    older="DataCopy",
)
def load_mask(line: Line) -> Work:
    span = {"DIST_NORM": VL // 8, "DIST_US": VL // 16, "DIST_DS": VL // 4}[line.dist]

    def compute(batch: Batch) -> Array:
        bits = np.unpackbits(batch.data, 1, bitorder="little")
        return bits.repeat(2, 1) if span < VL // 8 else bits[:, :: 8 * span // VL]

    return Work(compute, lambda batch: batch.data, transfer=Transfer(False, span, min(span, BLOCK)))


def _scattered(transfer: Transfer, unit: int, widened: int, doubts: Callable[[Batch], Array]) -> Work:
    """Inactive units are 0. `doubts` gives the marks of what chose each unit."""
    assert transfer.active is not None
    active, dtype = transfer.active, UNSIGNED[min(unit, 8)]

    def kept(batch: Batch) -> Array:
        data: Array = batch.data.view(dtype) * active(batch).repeat(unit // dtype.itemsize, 1)
        return data.astype(UNSIGNED[widened]) if widened > unit else data

    def follow(batch: Batch) -> Array:
        marks = kept(batch)
        return joined(marks, byte_marks(doubts(batch).repeat(unit // dtype.itemsize, 1), marks.itemsize))

    return Work(kept, follow, transfer=transfer, cycles=_BLOCKS)


@operation(
    *in_blocks(
        f"""template <{T}, DataCopyMode dataMode, {{post}}typename U>
        void LoadAlign(U& dstReg, {{pointer}}, uint32_t dataBlockStride{{offset}}, MaskReg& mask)""",
        "srcAddr",
    ),
    older="DataCopy",
)
def load_blocks(line: Line) -> Work:
    """A block is loaded whole if any of its lanes is active."""
    lanes = lanes_in_blocks(line, "dstReg")
    transfer = Transfer(
        False,
        VL,
        BLOCK,
        units=lambda batch: batch.numbers[:, None] * BLOCK * np.arange(_BLOCKS),
        active=lambda batch: batch.chosen(lanes).reshape(-1, _BLOCKS, lanes // _BLOCKS).max(2),
        controls=["mask"],
    )
    return _scattered(transfer, BLOCK, 0, lambda batch: batch.choice_marks(_BLOCKS))


@operation(
    Form(
        """template <typename T0 = DefaultType, typename T1, typename T2 = DefaultType, typename T3, typename T4>
        void Gather(T3& dstReg, __ubuf__ T1* baseAddr, T4& index, MaskReg& mask)""",
        at="baseAddr",
        given={"size": "sizeof(T1)"},
        types="T0:dstReg T2:index",
    ),
    dtypes="uint16 uint32 uint64",
    of="index",
    older="DataCopyGather",
)
def gather(line: Line) -> Work:
    lanes, size, widened = line["dstReg"].lanes, line.size, line["dstReg"].dtype.itemsize
    if widened != max(size, 2) or line["index"].dtype.itemsize not in (widened, min(widened, 4)):
        line.unsupported(
            f"{line.name} of {8 * size}-bit elements needs a result and indices of {8 * max(size, 2)} bits"
        )
    places = element_places(line, lanes, size)
    # The documentation asks for a base on a block, but shipped kernels give any element's address.
    transfer = Transfer(False, lanes * size, size, places, lambda batch: batch.chosen(lanes), ["index", "mask"])
    return _scattered(transfer, size, widened, lambda batch: _index_marks(batch, lanes))


def _index_marks(batch: Batch, lanes: int) -> Array:
    return batch.chosen_marks(batch.marks("index")[:, :lanes])


@operation(
    Form(
        f"""template <{T}, typename U, typename S>
        void GatherB(U& dstReg, __ubuf__ T* baseAddr, S& index, MaskReg& mask)""",
        at="baseAddr",
        given=SINGLE,
    ),
    dtypes="uint32",
    of="index",
    older="DataCopyGatherB",
)
def gather_blocks(line: Line) -> Work:
    """The mask goes with the indices: the bit of each of the first eight says whether its block is loaded."""
    lanes = line["index"].lanes
    transfer = Transfer(
        False,
        VL,
        BLOCK,
        units=element_places(line, _BLOCKS, 1),
        active=lambda batch: batch.chosen(lanes)[:, :_BLOCKS],
        controls=["index", "mask"],
    )
    return _scattered(transfer, BLOCK, 0, lambda batch: _index_marks(batch, lanes)[:, :_BLOCKS])


@operation(
    Form(f"template <typename T> void LoadUnAlignPre({_UREG}, __ubuf__ T* srcAddr)", at="srcAddr"),
    Form(
        f"template <typename T> void LoadUnAlignPre({_UREG}, __ubuf__ T* srcAddr, AddrReg& areg)",
        at=f"{ON}(srcAddr, areg.bytes)",
    ),
    older="DataCopyUnAlignPre",
)
def prepare(line: Line) -> Work:
    return Work(lambda batch: (), lambda batch: (), role="prepare")


@operation(
    Form(
        f"""template <{T}, {POST_UPDATE}, typename U>
        void LoadUnAlign(U& dstReg, {_UREG}, __ubuf__ T*& srcAddr, uint32_t stride)""",
        at="srcAddr",
        number="stride * sizeof(T)",
        then="srcAddr += static_cast<int32_t>(stride)",
    ),
    Form(
        f"template <{T}, typename U> void LoadUnAlign(U& dstReg, {_UREG}, __ubuf__ T* srcAddr)",
        at="srcAddr",
        number=str(VL),
        given=SINGLE,
    ),
    Form(
        f"""template <{T}, typename U>
        void LoadUnAlign(U& dstReg, {_UREG}, __ubuf__ T*& srcAddr, AddrReg& areg, uint32_t inc)""",
        at=f"{ON}(srcAddr, areg.bytes)",
        number=str(VL),
        then="areg.bytes += inc * sizeof(T)",
        given=SINGLE,
    ),
    older="DataCopyUnAlign",
)
@operation(Form(f"template <{T}, typename U> void Load(U& dstReg, __ubuf__ T* srcAddr)", at="srcAddr", given=SINGLE))
def load_unaligned(line: Line) -> Work:
    if line.constants.get("postMode") == "POST_MODE_NORMAL":
        line.unsupported(f"{line.name} with a stride has only POST_MODE_UPDATE")
    work = _loading(Transfer(False, VL * line["dstReg"].parts))
    work.role = "load" if "ureg" in line.operands else ""
    return work
