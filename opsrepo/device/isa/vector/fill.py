"""Instructions that fill a tensor with a constant or a sequence."""

from typing import Any

import numpy as np

from opsrepo.device.call import Call
from opsrepo.device.declarations import DTypes, instruction
from opsrepo.device.isa.operands import COPYABLE
from opsrepo.device.isa.vector.elementwise import DST
from opsrepo.device.isa.vector.lanes import Lanes, vector_forms
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Step
from opsrepo.device.values import Array

_SEQUENCES = "float16 float32 int16 int32"


@instruction(
    *vector_forms(
        "Duplicate", f"{DST}, [[live]] const T& scalarValue", "uint16_t dstBlockStride, uint8_t dstRepeatStride"
    ),
    pipe=Pipe.V,
    dtypes=DTypes(COPYABLE, ascend950="*"),
)
def duplicate(call: Call) -> Step:
    strides = (call.dstBlockStride, call.dstRepeatStride) if call.has("mask") else None
    dst, value = Lanes(call, call.T.itemsize).write(call.dst, strides), call.scalarValue
    return lambda core: dst.store(value)


@instruction(
    *vector_forms(
        "CreateVecIndex", f"{DST}, [[live]] const T& firstValue", "uint16_t dstBlkStride, uint8_t dstRepStride"
    ),
    pipe=Pipe.V,
    dtypes=DTypes(_SEQUENCES, ascend950=f"{_SEQUENCES} int8 int64"),
)
def create_vec_index(call: Call) -> Step:
    lanes = Lanes(call, call.T.itemsize)
    dst, first = (
        lanes.write(call.dst, (call.dstBlkStride, call.dstRepStride) if call.has("mask") else None),
        call.firstValue,
    )

    def run(core: object) -> None:
        repeat, lane = lanes.positions()
        dst.store(_progression(first, 1, repeat * lanes.per_repeat + lane, dst.dtype))

    return run


@instruction(
    *(
        f"template <typename T> void {name}({DST}, [[live]] T firstValue, [[live]] T diffValue, int32_t count)"
        for name in ("ArithProgression", "Arange")
    ),
    pipe=Pipe.V,
    dtypes=DTypes(_SEQUENCES, ascend950=f"{_SEQUENCES} int64"),
)
def arithmetic_progression(call: Call) -> Step:
    dst, first, step = Lanes(call, call.T.itemsize).write(call.dst), call.firstValue, call.diffValue
    return lambda core: dst.store(_progression(first, step, np.arange(dst.count), dst.dtype))


def _progression(first: Any, step: Any, index: Array, dtype: np.dtype[Any]) -> Array:
    values: Array = first + index * step if dtype.kind == "i" else float(first) + index * float(step)
    return values.astype(dtype)
