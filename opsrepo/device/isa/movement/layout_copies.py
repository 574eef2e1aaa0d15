"""The forms of DataCopy that take slices, or that convert between the ND and NZ layouts on the way."""

import math
from types import SimpleNamespace

import numpy as np

from opsrepo.device.call import Call
from opsrepo.device.declarations import DTypes, instruction, struct
from opsrepo.device.findings import Fault
from opsrepo.device.isa.movement.atomics import atomic_mode
from opsrepo.device.isa.operands import COPYABLE, ceil_div
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Index, Step
from opsrepo.device.values import BLOCK, GlobalTensor

struct(
    "SliceInfo",
    "uint32_t startIndex; uint32_t endIndex = 31; uint32_t stride; uint32_t burstLen = 32; uint32_t shapeValue",
    constructors=["startIndex endIndex stride burstLen", "startIndex endIndex stride burstLen shapeValue"],
)
struct(
    "Nd2NzParams",
    """uint16_t ndNum; uint16_t nValue; uint16_t dValue; uint16_t srcNdMatrixStride; uint16_t srcDValue;
    uint16_t dstNzC0Stride; uint16_t dstNzNStride; uint16_t dstNzMatrixStride""",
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


def _check_size(call: Call, *extents: int) -> None:
    if math.prod(extents) > call.soc.ub_bytes:
        raise Fault("ub-bounds", f"DataCopy is given {math.prod(extents):,} elements, far more than UB holds")


def _copy(call: Call, to: Index, origin: Index) -> Step:
    outbound = isinstance(call.dst, GlobalTensor)
    call.runs_on(Pipe.MTE3 if outbound else Pipe.MTE2)
    src = call.read(call.src, origin.ravel())
    dst = call.write(call.dst, to.ravel())
    atomic = atomic_mode(call, dst)
    if atomic is None:
        return lambda core: dst.store(src.load())
    combine, dtype = atomic
    return lambda core: dst.store(combine(dst.load().view(dtype), src.load().view(dtype)).view(dst.dtype))


def _sliced(call: Call, slices: list[SimpleNamespace]) -> Index:
    """The first slice is of the innermost axis, in bursts of whole blocks. `stride` is the gap between bursts."""
    index, pitch = np.zeros(1, np.int64), 1
    for axis, piece in enumerate(slices):
        burst = piece.burstLen * BLOCK // call.T.itemsize if axis == 0 else 1
        bursts, rest = divmod(piece.endIndex - piece.startIndex + 1 + piece.stride, max(burst + piece.stride, 1))
        if axis == 0 and rest:
            call.complain("truncated-count", "DataCopy's first slice does not end where one of its bursts does")
        if axis + 1 < len(slices) and not piece.shapeValue:
            call.unsupported("DataCopy of slices needs each inner axis's length in its SliceInfo's shapeValue")
        _check_size(call, len(index), bursts, burst)
        along = piece.startIndex + np.arange(bursts)[:, None] * (burst + piece.stride) + np.arange(burst)
        index, pitch = (along.reshape(-1, 1) * pitch + index).ravel(), pitch * piece.shapeValue
    return index


@instruction(
    *(
        f"""{head}, const SliceInfo dstSliceInfo[dimValue], const SliceInfo srcSliceInfo[dimValue],
        uint32_t dimValue = 1)"""
        for head in (_IN, _OUT)
    ),
    pipe=Pipe.MTE2,
    dtypes=_DTYPES,
)
def copy_slices(call: Call) -> Step:
    call.check_range("dimValue", call.dimValue, 1, 8)
    to, origin = _sliced(call, call.dstSliceInfo), _sliced(call, call.srcSliceInfo)
    if len(to) != len(origin):
        call.complain("truncated-count", f"DataCopy's slices hold {len(origin):,} elements in src, {len(to):,} in dst")
    return _copy(call, to[: len(origin)], origin[: len(to)])


@instruction(f"{_IN}, const Nd2NzParams& nd2nzParams)", pipe=Pipe.MTE2, dtypes=_DTYPES)
def copy_to_fractals(call: Call) -> Step:
    """Each row is cut into blocks, and the last is filled with zeros."""
    shape, per_block = call.nd2nzParams, BLOCK // call.T.itemsize
    extents = shape.ndNum, shape.nValue, ceil_div(shape.dValue, per_block) * per_block
    _check_size(call, *extents)
    matrix, row, column = np.indices(extents)
    block = row * shape.dstNzNStride + column // per_block * shape.dstNzC0Stride
    to = matrix * shape.dstNzMatrixStride + block * per_block + column % per_block
    origin = matrix * shape.srcNdMatrixStride + row * shape.srcDValue + column
    copy = _copy(call, to[..., : shape.dValue], origin[..., : shape.dValue])
    padding = call.write(call.dst, to[..., shape.dValue :].ravel(), sources=())
    call.cleanup.append(lambda core: padding.store(0))
    return copy


@instruction(
    f"{_OUT}, const Nz2NdParamsFull& nz2ndParams)",
    pipe=Pipe.MTE3,
    dtypes=DTypes(COPYABLE, ascend950="*", ascend310b=""),
)
def copy_from_fractals(call: Call) -> Step:
    shape = call.nz2ndParams
    if shape.dValue % _FRACTAL:
        call.complain("truncated-count", f"DataCopy's dValue is {shape.dValue:,}, not a multiple of {_FRACTAL}")
    extents = shape.ndNum, shape.nValue, shape.dValue // _FRACTAL * _FRACTAL
    _check_size(call, *extents)
    matrix, row, column = np.indices(extents)
    run = matrix * shape.srcNdMatrixStride * _FRACTAL + column // _FRACTAL * shape.srcNStride + row
    to = matrix * shape.dstNdMatrixStride + row * shape.dstDStride + column
    return _copy(call, to, run * _FRACTAL + column % _FRACTAL)
