"""DataCopy where one side is a memory of the cube unit, and the filling of those memories."""

from types import SimpleNamespace
from typing import Any

import numpy as np

from opsrepo.device.call import Call
from opsrepo.device.declarations import instruction, struct
from opsrepo.device.isa.cube.layouts import FRACTAL_BYTES, c0_of, to_nz
from opsrepo.device.isa.cube.operands import cube_dtypes, is_950, is_four_bits, move, placed, read, take_route, write
from opsrepo.device.isa.operands import ceil_div
from opsrepo.device.memory.access import space_of
from opsrepo.device.memory.spaces import Space
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Step, Strided
from opsrepo.device.values import BLOCK, INT4, Tensor

struct(
    "InitConstValueParams",
    "uint16_t repeatTimes; uint16_t blockNum; uint16_t dstGap; T initValue",
    constructors=["repeatTimes blockNum dstGap initValue", "repeatTimes initValue"],
    template="template <typename T>",
)
struct(
    "Dn2NzParams",
    """uint16_t dnNum; uint16_t nValue; uint32_t dValue; uint64_t srcDnMatrixStride; uint64_t srcDValue;
    uint16_t dstNzC0Stride; uint16_t dstNzNStride; uint32_t dstNzMatrixStride""",
)

TABLES = (Space.BIAS, Space.FIXPIPE)
_MOST_ROWS = 16384


def table_unit(call: Call, space: Space) -> int:
    """The bytes in which a copy to the bias table or the Fixpipe buffer counts its length."""
    return 128 if space is Space.FIXPIPE else BLOCK if is_950(call) else 64


def copy_to_table(
    call: Call, dst: Tensor, src: Tensor, bursts: int, length: int, src_gap: int, dst_gap: int, unit: int = 0
) -> Step | None:
    """From L1. A bias of 16-bit floats is widened on the way, and `length` measures it before that."""
    space, unit = space_of(dst), unit or table_unit(call, space_of(dst))
    take_route(call, dst, src)
    narrow = ("float16", "bfloat16") if is_950(call) else ("float16",)
    if dst.dtype != src.dtype and not (space is Space.BIAS and dst.dtype == np.float32 and src.dtype.name in narrow):
        call.unsupported(f"{call.name} cannot convert {src.dtype} to {dst.dtype} on the way to {space}")
    if space is Space.BIAS and length * unit * dst.dtype.itemsize // src.dtype.itemsize % 64:
        call.complain("truncated-count", f"{call.name} must fill {space} in whole units of 64 bytes")
    if space is Space.FIXPIPE:
        # Shipped kernels have no barrier between this copy and the drain that uses it.
        call.order_after.append(lambda core: core.drain(Pipe.FIX))
    width = length * unit // src.dtype.itemsize
    if not bursts * width:
        return None
    source = read(call, src, Strided((bursts, width), (width + src_gap * BLOCK // src.dtype.itemsize, 1)))
    target = write(call, dst, Strided((bursts, width), (width + dst_gap * unit // dst.dtype.itemsize, 1)), source)
    return lambda core: target.store(source.load())


def copy_to_nz(call: Call, dst: Tensor, src: Tensor, shape: Any, is_by_columns: bool = False) -> Step | None:
    """To L1. Zeros complete each row's last block. The parameters count int4 in pairs."""
    if call.get("enableSmallC0"):
        call.unsupported(f"{call.name} is not emulated with enableSmallC0")
    if dst.dtype == INT4:
        dst, src = dst.view(np.uint8), src.view(np.uint8)
    dst, c0 = placed(call, dst, Space.L1), c0_of(dst.dtype)
    call.check_range("count of matrices", shape.ndNum, 0, 4095)
    for name in ("nValue", "dstNzC0Stride", "dstNzNStride"):
        call.check_range(name, getattr(shape, name), 0, _MOST_ROWS)
    steps = (1, shape.srcDValue) if is_by_columns else (shape.srcDValue, 1)
    origin = Strided((shape.ndNum, shape.nValue, shape.dValue), (shape.srcNdMatrixStride, *steps))
    to = Strided(
        (shape.ndNum, ceil_div(shape.dValue, c0), shape.nValue, c0),
        (shape.dstNzMatrixStride, shape.dstNzC0Stride * c0, shape.dstNzNStride * c0, 1),
    )
    return move(call, dst, to, src, origin, lambda matrices: to_nz(matrices, c0))


@instruction(
    """template <typename T, bool enableSmallC0 = false> void DataCopy(const LocalTensor<T>& dst,
    const GlobalTensor<T>& src, const Dn2NzParams& dn2nzParams)""",
    pipe=Pipe.MTE2,
    dtypes=cube_dtypes("", on_950="*"),
)
def copy_columns_to_nz(call: Call) -> Step | None:
    given = call.dn2nzParams
    if is_four_bits(call.T):
        call.unsupported(f"DataCopy with Dn2NzParams is not emulated for {call.T}")
    shape = SimpleNamespace(**vars(given), ndNum=given.dnNum, srcNdMatrixStride=given.srcDnMatrixStride)
    return copy_to_nz(call, call.dst, call.src, shape, is_by_columns=True)


def fill(call: Call, dst: Tensor, repeats: int, blocks: int, gap: int, value: Any) -> Step | None:
    for name, number in (("repeatTimes", repeats), ("blockNum", blocks), ("dstGap", gap)):
        call.check_range(name, number, 0, 2**15 - 1)
    in_l1 = space_of(dst) is Space.L1
    call.runs_on(Pipe.MTE2 if in_l1 else Pipe.MTE1)
    unit = (BLOCK if in_l1 else FRACTAL_BYTES) // dst.dtype.itemsize
    target = write(call, dst, Strided((repeats, blocks * unit), ((blocks + gap) * unit, 1)))
    return lambda core: target.store(value)


@instruction(
    *(
        f"""template <typename T, typename U = PrimT<T>> void {name}(const LocalTensor<T>& dst,
        const InitConstValueParams<U>& initConstValueParams)"""
        for name in ("Fill", "InitConstValue")
    ),
    pipe=Pipe.MTE1,
    dtypes=cube_dtypes("int16 uint16 float16 bfloat16 int32 uint32 float32"),
)
def fill_with_constant(call: Call) -> Step | None:
    given = call.initConstValueParams
    dst = placed(call, call.dst, *((Space.L1,) if is_950(call) else (Space.L1, Space.L0A, Space.L0B)))
    return fill(call, dst, given.repeatTimes, given.blockNum, given.dstGap, given.initValue)
