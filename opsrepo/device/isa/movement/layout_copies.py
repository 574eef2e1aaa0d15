"""The forms of DataCopy that take slices, or that convert between the ND and NZ layouts on the way."""

import math
import re
from types import SimpleNamespace

import numpy as np

from opsrepo.device.call import Call
from opsrepo.device.declarations import INTERNAL, DTypes, instruction, struct, verbatim
from opsrepo.device.findings import Fault
from opsrepo.device.isa.cube.copies import copy_to_nz
from opsrepo.device.isa.cube.operands import take_route
from opsrepo.device.isa.movement.atomics import atomic_mode
from opsrepo.device.isa.operands import COPYABLE, ceil_div, is_atlas_a2
from opsrepo.device.memory.access import space_of
from opsrepo.device.memory.spaces import Space
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Index, Step
from opsrepo.device.values import BLOCK, INT4, GlobalTensor, round_up

struct(
    "SliceInfo",
    "uint32_t startIndex; uint32_t endIndex = 31; uint32_t stride; uint32_t burstLen = 32; uint32_t shapeValue",
    constructors=["startIndex endIndex stride burstLen", "startIndex endIndex stride burstLen shapeValue"],
)
verbatim(
    "template <class Wide> using WiderOn950 = std::conditional_t<__NPU_ARCH__ == 3510, Wide, uint16_t>;",
    namespace="opsrepo",
)
struct(
    "Nd2NzParams",
    """uint16_t ndNum; uint16_t nValue; opsrepo::WiderOn950<uint32_t> dValue;
    opsrepo::WiderOn950<uint64_t> srcNdMatrixStride; opsrepo::WiderOn950<uint64_t> srcDValue; uint16_t dstNzC0Stride;
    uint16_t dstNzNStride; opsrepo::WiderOn950<uint32_t> dstNzMatrixStride""",
)
struct(
    "Nz2NdParamsFull",
    """uint16_t ndNum = 1; uint16_t nValue; uint16_t dValue; uint16_t srcNdMatrixStride = 1; uint16_t srcNStride;
    uint16_t dstDStride; uint16_t dstNdMatrixStride = 1""",
)

_IN = "template <typename T> void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src"
_OUT = "template <typename T> void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src"
_DTYPES = DTypes(f"{COPYABLE} int8 uint8", ascend950="*", ascend310b="")
_FRACTAL = 16
_ROWS_AT_ONCE = 255
_MOST_SLICE_ROWS = 1536


def _check_size(call: Call, *extents: int) -> None:
    if math.prod(extents) > call.soc.ub_bytes:
        raise Fault("ub-bounds", f"DataCopy is given {math.prod(extents):,} elements, far more than UB holds")


def _copy(call: Call, to: Index, origin: Index) -> Step:
    take_route(call, call.dst, call.src)
    src = call.read(call.src, origin.ravel())
    dst = call.write(call.dst, to.ravel())
    atomic = atomic_mode(call, dst)
    if atomic is None:
        return lambda core: dst.store(src.load())
    combine, dtype = atomic
    return lambda core: dst.store(combine(dst.load().view(dtype), src.load().view(dtype)).view(dst.dtype))


def _sliced(call: Call, slices: list[SimpleNamespace], carried: SimpleNamespace | None) -> Index:
    """The first slice is of the innermost axis, in bursts of whole blocks. `stride` is the gap between bursts.

    If src's first slice has no shapeValue, both tensors' own shapes count, with the innermost axis first too.
    """
    index, pitch, rows = np.zeros(1, np.int64), 1, 1
    lengths = [piece.shapeValue for piece in slices]
    if carried and slices and not call.srcSliceInfo[0].shapeValue:
        lengths = carried.shape + [0] * len(slices)
    for axis, piece in enumerate(slices):
        burst = piece.burstLen * BLOCK // call.T.itemsize if axis == 0 else 1
        bursts, rest = divmod(piece.endIndex - piece.startIndex + 1 + piece.stride, max(burst + piece.stride, 1))
        if axis == 0 and rest:
            call.complain("truncated-count", "DataCopy's first slice does not end where one of its bursts does")
        if axis + 1 < len(slices) and not lengths[axis]:
            advice = "give every SliceInfo a shapeValue, or none and call SetShapeInfo on both tensors"
            raise Fault("truncated-count", f"DataCopy's slices give axis {axis} no length", advice)
        _check_size(call, len(index), bursts, burst)
        along = piece.startIndex + np.arange(bursts)[:, None] * (burst + piece.stride) + np.arange(burst)
        index, pitch = (along.reshape(-1, 1) * pitch + index).ravel(), pitch * lengths[axis]
        rows *= bursts if axis else 1
    call.check_range("count of rows in a slice", rows, 0, _MOST_SLICE_ROWS)
    return index


_SLICES = "const SliceInfo dstSliceInfo[dimValue], const SliceInfo srcSliceInfo[dimValue], uint32_t dimValue = 1"
_SHAPES = "[[derived]] ShapeInfo dstShape = dst.GetShapeInfo(), [[derived]] ShapeInfo srcShape = src.GetShapeInfo()"


@instruction(*(f"{head}, {_SLICES}, {_SHAPES})" for head in (_IN, _OUT)), pipe=Pipe.MTE2, dtypes=_DTYPES)
# Only the first release's packages issue it without the shapes.
@instruction(
    re.sub(r"\w+Tensor|SliceInfo(?= )", r"AscendC::\g<0>", f"{_IN}, {_SLICES})"),
    pipe=Pipe.MTE2,
    dtypes=_DTYPES,
    namespace=INTERNAL,
)
def copy_slices(call: Call) -> Step:
    call.check_range("dimValue", call.dimValue, 1, 8)
    to = _sliced(call, call.dstSliceInfo, call.get("dstShape"))
    origin = _sliced(call, call.srcSliceInfo, call.get("srcShape"))
    if len(to) != len(origin):
        call.complain("truncated-count", f"DataCopy's slices hold {len(origin):,} elements in src, {len(to):,} in dst")
    elif len(to):
        _check_bursts(call, origin if isinstance(call.dst, GlobalTensor) else to)
    return _copy(call, to[: len(origin)], origin[: len(to)])


def _check_bursts(call: Call, in_ub: Index) -> None:
    """Each burst is a copy of whole blocks, as many as src's slice says."""
    blocks, per_block = call.srcSliceInfo[0].burstLen, BLOCK // call.T.itemsize
    if call.dstSliceInfo[0].burstLen != blocks and call.dstSliceInfo[0].stride:
        call.complain("truncated-count", f"DataCopy uses src's burstLen of {blocks:,} for dst too, not dst's own")
    if (in_ub[::per_block] % per_block).any():
        message = f"a burst of DataCopy's slice in UB is not on a {BLOCK}-byte boundary"
        call.complain("misaligned", message, "its startIndex, stride and shapeValue must be whole blocks")


@instruction(
    f"{_IN}, const Nd2NzParams& nd2nzParams)".replace("<typename T>", "<typename T, bool enableSmallC0 = false>"),
    """template <typename T> void DataCopy(const LocalTensor<T>& dst, const LocalTensor<T>& src,
    const Nd2NzParams& nd2nzParams)""",
    pipe=Pipe.MTE2,
    dtypes=DTypes(f"{COPYABLE} int4 int8 uint8", ascend950="*", ascend310b=""),
)
def copy_to_fractals(call: Call) -> Step | None:
    """Each row is cut into blocks, and the last is filled with zeros."""
    if space_of(call.dst) is not Space.UB or space_of(call.src) is not Space.GM:
        return copy_to_nz(call, call.dst, call.src, call.nd2nzParams)
    if call.T == INT4 or call.get("enableSmallC0"):
        call.unsupported("DataCopy with Nd2NzParams takes int4 and enableSmallC0 only on the way to L1")
    shape, per_block = call.nd2nzParams, BLOCK // call.T.itemsize
    extents = shape.ndNum, shape.nValue, ceil_div(shape.dValue, per_block) * per_block
    _check_size(call, *extents)
    matrix, row, column = np.indices(extents)
    block = row * shape.dstNzNStride + column // per_block * shape.dstNzC0Stride
    to = matrix * shape.dstNzMatrixStride + block * per_block + column % per_block
    origin = matrix * shape.srcNdMatrixStride + row * shape.srcDValue + column
    if is_atlas_a2(call) and to.size:
        return _copy_by_strips(call, to[..., : shape.dValue], origin[..., : shape.dValue])
    copy = _copy(call, to[..., : shape.dValue], origin[..., : shape.dValue])
    padding = call.write(call.dst, to[..., shape.dValue :].ravel(), sources=())
    call.cleanup.append(lambda core: padding.store(0))
    return copy


def _copy_by_strips(call: Call, documented_to: Index, documented_origin: Index) -> Step:
    """The Atlas A2 has a DataCopyPad for each strip of columns, which is not all that the documentation says.

    A strip of floats is two blocks wide. The matrix strides are added once, for every matrix alike. The rest of a
    row's last block repeats that block's first element.
    """
    shape, per_block = call.nd2nzParams, BLOCK // call.T.itemsize
    width = _FRACTAL if np.float32 == call.T else per_block
    row, column = np.indices((shape.nValue, ceil_div(shape.dValue, per_block) * per_block))
    (strip, lane), (batch, row) = np.divmod(column, width), np.divmod(row, _ROWS_AT_ONCE)
    blocks = shape.dstNzNStride if width > per_block else max(shape.dstNzNStride // BLOCK, 1)
    if shape.dstNzNStride * per_block < width <= shape.dValue and shape.nValue > 1:
        message = f"DataCopy's dstNzNStride is {shape.dstNzNStride}, but it moves {call.T} in rows of {width} elements"
        call.complain("truncated-count", message, f"those need a stride of at least {width // per_block}")
    pitch = np.where(width > per_block and (strip + 1) * width > shape.dValue, width, blocks * per_block)
    to = shape.dstNzMatrixStride + strip * shape.dstNzC0Stride * per_block + batch * _ROWS_AT_ONCE * width
    to += row * pitch + lane
    origin = shape.srcNdMatrixStride + batch * _ROWS_AT_ONCE * shape.dValue + row * shape.srcDValue
    origin += np.where(column < shape.dValue, column, strip * width)
    if (to[:, : shape.dValue] != documented_to).any() or (origin[:, : shape.dValue] != documented_origin).any():
        call.complain(
            "unsupported",
            f"on {call.soc.name}, DataCopy to UB does not place these Nd2NzParams' elements as documented",
            "it does for one matrix of at most 255 rows, with no matrix strides, a dstNzNStride of 1, and no float32",
            severity="warning",
        )
    return _copy(call, to, origin)


@instruction(
    f"{_OUT}, const Nz2NdParamsFull& nz2ndParams)",
    pipe=Pipe.MTE3,
    dtypes=DTypes(COPYABLE, ascend950="*", ascend310b=""),
)
def copy_from_fractals(call: Call) -> Step:
    shape = call.nz2ndParams
    rest = shape.dValue % _FRACTAL
    # The Atlas A2 copies a last, narrow strip too, and rightly if its rows take up as many blocks as a whole one's.
    copies_rest = is_atlas_a2(call) and round_up(rest * call.T.itemsize) == _FRACTAL * call.T.itemsize
    if rest:
        message = f"DataCopy's dValue is {shape.dValue:,}, not a multiple of {_FRACTAL}"
        call.complain("truncated-count", message, severity="warning" if copies_rest else "error")
    extents = shape.ndNum, shape.nValue, shape.dValue if copies_rest else shape.dValue - rest
    _check_size(call, *extents)
    matrix, row, column = np.indices(extents)
    run = matrix * shape.srcNdMatrixStride * _FRACTAL + column // _FRACTAL * shape.srcNStride + row
    to = matrix * shape.dstNdMatrixStride + row * shape.dstDStride + column
    return _copy(call, to, run * _FRACTAL + column % _FRACTAL)
