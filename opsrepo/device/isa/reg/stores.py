"""Stores to UB, the barrier between them and loads, and a vector function's scalar accesses."""

from collections.abc import Callable

import numpy as np

from opsrepo.device.isa.reg.addressing import (
    ON,
    POST_UPDATE,
    UPDATES,
    addressed,
    element_places,
    in_blocks,
    lanes_in_blocks,
)
from opsrepo.device.isa.reg.forms import SINGLE, Form, T, U, enum, operation
from opsrepo.device.isa.reg.lanewise import Operands
from opsrepo.device.isa.reg.loads import distribution
from opsrepo.device.isa.reg.work import UNSIGNED, VL, Batch, Line, Transfer, Work, byte_marks, joined, woven
from opsrepo.device.values import BLOCK, Array

enum(
    "StoreDist",
    """DIST_NORM_B8 DIST_NORM_B16 DIST_NORM_B32 DIST_FIRST_ELEMENT_B8 DIST_FIRST_ELEMENT_B16 DIST_FIRST_ELEMENT_B32
    DIST_PACK_B16 DIST_PACK_B32 DIST_INTLV_B8 DIST_INTLV_B16 DIST_PACK_B64 DIST_INTLV_B32 DIST_PACK4_B32
    DIST_MRG4CHN_B8 DIST_MRG2CHN_B8 DIST_MRG2CHN_B16 DIST_NORM""",
)
enum("MemType", "VEC_STORE VEC_LOAD SCALAR_STORE SCALAR_LOAD VEC_ALL SCALAR_ALL")

_UREG = "UnalignRegForStore& ureg"
_NORM = "StoreDist dist = StoreDist::DIST_NORM"


def _storing(transfer: Transfer, data: Callable[[Operands], Array] = lambda get: get("srcReg")) -> Work:
    return Work(lambda batch: data(batch.bits), lambda batch: data(batch.mark_bits), transfer=transfer)


def _masked(transfer: Transfer, lanes: int, data: Callable[[Operands], Array] = lambda get: get("srcReg")) -> Work:
    """The data has `lanes` equal parts, each with a bit of the mask."""
    size = transfer.span // lanes
    transfer.active, transfer.controls = lambda batch: batch.chosen(lanes), [*transfer.controls, "mask"]

    def follow(batch: Batch) -> Array:
        doubts = batch.choice_marks(lanes)
        if "index" in transfer.controls:
            doubts = np.maximum(doubts, batch.marks("index")[:, :lanes])
        return joined(np.ascontiguousarray(data(batch.mark_bits)).view(UNSIGNED[size]), byte_marks(doubts, size))

    return Work(lambda batch: data(batch.bits), follow, transfer=transfer, is_masked=True)


@operation(
    *addressed(
        f"template <{T}, {{post}}{_NORM}, typename U> void StoreAlign({{pointer}}, U& srcReg{{offset}}, MaskReg& mask)",
        "dstAddr",
    ),
    older="DataCopy",
)
def store(line: Line) -> Work:
    source, (kind, size) = line["srcReg"], distribution(line)
    if source.parts == 2:
        if kind != "NORM":
            line.unsupported(f"{line.name} of RegTraitNumTwo has no StoreDist::{line.dist}")
        return _masked(Transfer(True, 2 * VL, BLOCK), source.lanes)
    size = size or source.dtype.itemsize
    if kind == "FIRST_ELEMENT":
        return _storing(Transfer(True, size, size), lambda get: get("srcReg").view(UNSIGNED[size])[:, :1])
    lanes = source.lanes if source.dtype.itemsize == 8 else VL // size
    if kind == "NORM":
        return _masked(Transfer(True, VL, BLOCK), lanes)
    if kind not in ("PACK", "PACK4"):
        line.unsupported(f"{line.name} of one register has no StoreDist::{line.dist}")
    kept = size // (4 if kind == "PACK4" else 2)
    transfer = Transfer(True, VL // size * kept, BLOCK)
    return _masked(transfer, lanes, lambda get: get("srcReg").view(UNSIGNED[size]).astype(UNSIGNED[kept]))


@operation(
    *addressed(
        f"""template <{T}, StoreDist dist, typename U>
        void StoreAlign({{pointer}}, U& srcReg0, U& srcReg1{{offset}}, MaskReg& mask)""",
        "dstAddr",
        can_update=False,
    ),
    older="DataCopy",
)
def store_two(line: Line) -> Work:
    kind, size = distribution(line)
    if kind != "INTLV" or line["srcReg0"].parts == 2:
        line.unsupported(f"{line.name} of two registers takes only DIST_INTLV, and RegTraitNumOne")
    unit = UNSIGNED[size]
    return _storing(
        Transfer(True, 2 * VL, BLOCK), lambda get: woven(get("srcReg0").view(unit), get("srcReg1").view(unit))
    )


def _storing_bits(transfer: Transfer) -> Work:
    step = VL // 8 // transfer.span
    return Work(
        lambda batch: np.packbits(batch.bits("src")[:, ::step], 1, bitorder="little"),
        lambda batch: batch.mark_bits("src")[:, ::step].reshape(-1, transfer.span, 8).max(2),
        transfer=transfer,
    )


@operation(
    *addressed(
        """template <typename T, {post}MaskDist dist = MaskDist::DIST_NORM>
        void StoreAlign({pointer}, MaskReg& src{offset})""",
        "dstAddr",
        stride_unit="1",
    ),
    older="DataCopy",
)
def store_mask(line: Line) -> Work:
    if line.dist == "DIST_DS":
        line.unsupported(f"{line.name} of a mask has no MaskDist::DIST_DS")
    span = VL // 8 if line.dist == "DIST_NORM" else VL // 16
    return _storing_bits(Transfer(True, span, span))


@operation(
    *in_blocks(
        f"""template <{T}, DataCopyMode dataMode, {{post}}typename U>
        void StoreAlign({{pointer}}, U& srcReg, uint32_t dataBlockStride{{offset}}, MaskReg& mask)""",
        "dstAddr",
    ),
    older="DataCopy",
)
def store_blocks(line: Line) -> Work:
    lanes = lanes_in_blocks(line, "srcReg")
    block, within = np.divmod(np.arange(0, VL, VL // lanes), BLOCK)
    return _masked(Transfer(True, VL, BLOCK, lambda batch: batch.numbers[:, None] * BLOCK * block + within), lanes)


@operation(
    Form(
        f"""template <{T}, {U}, typename S, typename V>
        void Scatter(__ubuf__ T* baseAddr, S& srcReg, V& index, MaskReg& mask)""",
        at="baseAddr",
        types="T:srcReg U:index",
    ),
    dtypes="uint16 uint32 uint64",
    of="index",
    older="DataCopyScatter",
)
def scatter(line: Line) -> Work:
    """Of 8-bit elements, those in the even lanes."""
    size = line["srcReg"].dtype.itemsize
    step = 2 if size == 1 else 1
    if line["index"].dtype.itemsize not in (size * step, min(size * step, 4)):
        line.unsupported(f"{line.name} of {8 * size}-bit elements needs indices of {8 * size * step} bits")
    lanes = line["srcReg"].lanes // step
    transfer = Transfer(True, lanes * size, size, element_places(line, lanes, size), controls=["index"])
    work = _masked(transfer, lanes, lambda get: get("srcReg")[:, ::step])
    # The indices of 64-bit elements do not lie where their lanes do.
    work.is_masked, work.cycles = line["index"].lanes == lanes, VL // BLOCK
    return work


_UNALIGNED = f"template <{T}, {POST_UPDATE}, typename U> void StoreUnAlign"


@operation(
    Form(
        f"{_UNALIGNED}(__ubuf__ T*& dstAddr, U& srcReg, {_UREG}, uint32_t count)",
        at="dstAddr",
        number="count * sizeof(T)",
        then=f"if ({UPDATES}) dstAddr += count",
    ),
    Form(
        f"{_UNALIGNED}(__ubuf__ T*& dstAddr, U& srcReg, {_UREG}, AddrReg& areg)",
        at=f"{ON}(dstAddr, areg.bytes)",
        number=f"::min(areg.step, {VL}u)",
        then=f"areg.bytes += ::min(areg.step, {VL}u)",
        given=SINGLE,
    ),
    older="DataCopyUnAlign",
)
@operation(
    Form(f"template <{T}, typename U> void Store(__ubuf__ T* dstAddr, U& srcReg)", at="dstAddr", number=str(VL)),
    Form(
        f"template <{T}, typename U> void Store(__ubuf__ T* dstAddr, U& srcReg, uint32_t count)",
        at="dstAddr",
        number="count * sizeof(T)",
    ),
)
def store_unaligned(line: Line) -> Work:
    work = _storing(Transfer(True, VL * line["srcReg"].parts, is_counted=True))
    work.role = "store" if "ureg" in line.operands else ""
    return work


@operation(
    Form(f"{_UNALIGNED}(__ubuf__ T* dstAddr, U& srcReg, {_UREG})", at="dstAddr", given={"squeezed": "1", **SINGLE}),
    older="DataCopyUnAlign",
)
def store_squeezed(line: Line) -> Work:
    work = _storing(Transfer(True, VL, is_counted=True))
    work.role = "store squeezed"
    return work


_MASK_BYTES = f"{VL // 8} / sizeof(T)"


@operation(
    Form(
        f"template <typename T> void StoreUnAlign(__ubuf__ T*& dstAddr, MaskReg& src, {_UREG})",
        at="dstAddr",
        number=_MASK_BYTES,
        then=f"dstAddr = {ON}(dstAddr, {_MASK_BYTES})",
        given={"size": "sizeof(T)"},
    ),
    older="DataCopyUnAlign",
)
def store_mask_unaligned(line: Line) -> Work:
    if line.size not in (2, 4):
        line.unsupported(f"{line.name} of a mask takes only pointers to types of 16 or 32 bits")
    span = VL // 8 // line.size
    work = _storing_bits(Transfer(True, span, span, is_counted=True))
    work.role = "store"
    return work


def _marker(role: str) -> Callable[[Line], Work]:
    return lambda line: Work(lambda batch: (), lambda batch: (), role=role)


operation(
    Form(
        f"template <typename T, {POST_UPDATE}> void StoreUnAlignPost(__ubuf__ T*& dstAddr, {_UREG}, int32_t stride)",
        at=f"{UPDATES} ? dstAddr : dstAddr + stride",
        then=f"if ({UPDATES}) dstAddr += stride",
    ),
    Form(
        f"template <typename T> void StoreUnAlignPost(__ubuf__ T*& dstAddr, {_UREG}, AddrReg& areg)",
        at=f"{ON}(dstAddr, areg.bytes)",
    ),
    older="DataCopyUnAlignPost",
)(_marker("finish"))
operation(
    Form(
        f"template <typename T> void StoreUnAlignPost(__ubuf__ T* dstAddr, {_UREG})",
        at="dstAddr",
        given={"squeezed": "1"},
    ),
    older="DataCopyUnAlignPost",
)(_marker("finish squeezed"))
operation("template <SpecialPurposeReg spr> void ClearSpr()")(_marker("clear"))


# Scalar code reaches UB at once, so it must not pass what is still on the tape.
@operation(
    Form(
        "template <MemType src, MemType dst> void LocalMemBar()",
        then="if (dst == MemType::SCALAR_STORE || dst == MemType::SCALAR_LOAD || dst == MemType::SCALAR_ALL) "
        "::opsrepo::reg::Flush()",
    )
)
def barrier(line: Line) -> Work:
    units, accesses = zip(line.src.split("_"), line.dst.split("_"), strict=True)
    if "VEC" not in units or not (accesses == ("ALL", "ALL") or ("STORE" in accesses and "ALL" not in accesses)):
        line.unsupported(f"there is no LocalMemBar from {line.src} to {line.dst}")
    return _marker("barrier")(line)


@operation("void ScalarLoad()", "void ScalarStore()", is_public=False)
def scalar_access(line: Line) -> Work:
    transfer = Transfer(line.name == "ScalarStore", 0, is_counted=True)
    return Work(lambda batch: (), lambda batch: (), transfer=transfer, role="scalar")
