"""Instructions that fill a tensor with a constant or a sequence."""

from typing import Any

import numpy as np

from opsrepo.device.call import Call
from opsrepo.device.declarations import DTypes, instruction
from opsrepo.device.isa.operands import COPYABLE, ceil_div, is_atlas_a2, vector_barrier
from opsrepo.device.isa.vector.elementwise import DST
from opsrepo.device.isa.vector.lanes import Lanes, vector_forms
from opsrepo.device.isa.vector.masks import FULL_MASK, expect_normal_mode, leave_mask
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Access, Step
from opsrepo.device.values import BLOCK, REPEAT, Array, round_up

_SEQUENCES = "float16 float32 int16 int32"


@instruction(
    *vector_forms(
        "Duplicate", f"{DST}, [[live]] const T& scalarValue", "uint16_t dstBlockStride, uint8_t dstRepeatStride"
    ),
    pipe=Pipe.V,
    dtypes=DTypes(COPYABLE, ascend950="*"),
)
def duplicate(call: Call) -> Step:
    call.heeds_saturation = call.soc.isa == "ascend950"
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
    # The Atlas A2 makes the first repeat before it looks at repeatTime.
    lanes = Lanes(call, call.T.itemsize, repeats=1 if is_atlas_a2(call) and call.get("repeatTime") == 0 else None)
    dst, first = (
        lanes.write(call.dst, (call.dstBlkStride, call.dstRepStride) if call.has("mask") else None),
        call.firstValue,
    )
    if is_atlas_a2(call):
        return _index_by_additions(call, lanes, dst)

    def run(core: object) -> None:
        repeat, lane = lanes.positions()
        dst.store(_progression(first, 1, repeat * lanes.per_repeat + lane, dst.dtype))

    return run


def _index_by_additions(call: Call, lanes: Lanes, dst: Access) -> Step:
    """The scalar unit stores the first block, or with a bitwise mask the first repeat.

    Each further block and repeat is an Adds on the one before, so floats are rounded again and again.
    """
    dtype, first, per_block, mask = call.T, call.firstValue, BLOCK // call.T.itemsize, call.get("mask")
    seeded = lanes.per_repeat if isinstance(mask, list) else per_block
    if isinstance(mask, int) and 0 < mask < per_block:
        message = f"CreateVecIndex with a mask of {mask}, less than a block, takes its values from the block before dst"
        call.complain("truncated-count", message, "give it a count, or a bitwise mask")
    last_mask = _last_addition_mask(lanes, seeded, per_block)
    leave_mask(call, last_mask)
    if last_mask is not None:
        expect_normal_mode(call)
    call.setup.append(lambda core: core.order(Pipe.S, Pipe.V))
    places = lanes.positions()

    def run(core: object) -> None:
        repeat = _extended(_progression(first, 1, np.arange(seeded), dtype), 1, lanes.per_repeat // seeded)
        dst.store(_extended(repeat.ravel(), 1, lanes.repeats)[places])

    return run


def _extended(start: Array, step: Any, rows: int) -> Array:
    """Rows of a progression. Each is the one before plus a constant, in the dtype of `start`."""
    terms = np.full((rows, len(start)), _progression(0, step, np.array(len(start)), start.dtype))
    terms[:1] = start
    return np.add.accumulate(terms, dtype=start.dtype)


def _last_addition_mask(lanes: Lanes, seeded: int, per_block: int) -> int | None:
    if lanes.repeats > 1:
        return lanes.mask if lanes.total is None else (2 << (lanes.count - 1) % lanes.per_repeat) - 1
    return (2 << (lanes.count - 1) % per_block) - 1 if lanes.count > seeded else None


@instruction(
    *(
        f"template <typename T> void {name}({DST}, [[live]] T firstValue, [[live]] T diffValue, int32_t count)"
        for name in ("ArithProgression", "Arange")
    ),
    pipe=Pipe.V,
    dtypes=DTypes(_SEQUENCES, ascend950=f"{_SEQUENCES} int64"),
)
def arithmetic_progression(call: Call) -> Step:
    if is_atlas_a2(call):
        return _progression_by_additions(call)
    dst, first, step = Lanes(call, call.T.itemsize).write(call.dst), call.firstValue, call.diffValue
    return lambda core: dst.store(_progression(first, step, np.arange(dst.count), dst.dtype))


def _progression_by_additions(call: Call) -> Step:
    """As CreateVecIndex, but the additions fill whole blocks."""
    call.check_range("count", call.count, 0, 2**31 - 1)
    count, first, step, dtype = max(call.count, 0), call.firstValue, call.diffValue, call.T
    per_block, per_repeat = BLOCK // dtype.itemsize, REPEAT // dtype.itemsize
    if count <= per_block:
        call.runs_on(Pipe.S)
        call.setup.append(lambda core: core.order(Pipe.V, Pipe.S))
        call.cleanup.append(lambda core: core.order(Pipe.S, Pipe.V))
    else:
        count = round_up(count, per_block)
        expect_normal_mode(call)
        last_lanes = per_block if count <= per_repeat else call.count % per_repeat and (count - 1) % per_repeat + 1
        leave_mask(call, (1 << last_lanes) - 1 if last_lanes else FULL_MASK)
        call.setup.append(lambda core: core.order(Pipe.S, Pipe.V))
        vector_barrier(call, call.cleanup)
    dst = call.write(call.dst, count)

    def run(core: object) -> None:
        repeat = _extended(_progression(first, step, np.arange(per_block), dtype), step, per_repeat // per_block)
        dst.store(_extended(repeat.ravel(), step, ceil_div(count, per_repeat)).ravel()[:count])

    return run


def _progression(first: Any, step: Any, index: Array, dtype: np.dtype[Any]) -> Array:
    values: Array = first + index * step if dtype.kind == "i" else float(first) + index * float(step)
    return values.astype(dtype)
