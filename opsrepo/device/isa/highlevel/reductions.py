"""Reductions along one axis of a matrix."""

from collections.abc import Callable
from typing import Any

import numpy as np

from opsrepo.device.call import Call
from opsrepo.device.declarations import Planner, instruction, struct, verbatim
from opsrepo.device.isa.highlevel.composite import Composite, padded, refuse
from opsrepo.device.isa.highlevel.forms import FLOATS, FROM_A2, REUSE, TMP, forms, supported
from opsrepo.device.isa.highlevel.lanewise import DST_SRC, GIVEN_COUNT
from opsrepo.device.isa.vector.reductions import tree_sum
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Step
from opsrepo.device.values import BLOCK, REPEAT, Array, round_up

verbatim(
    "struct AR { static constexpr ReducePattern value = ReducePattern::AR; };\n"
    "struct RA { static constexpr ReducePattern value = ReducePattern::RA; };",
    namespace="AscendC::Pattern::Reduce",
)


_ROWS_AT_ONCE = 248


def _folded(count: int) -> int:
    """What is left after the first step of a reduction by halves: the largest power of two below `count`."""
    return 1 << (count - 1).bit_length() - 1 if count > 1 else 0


def _partial_results(call: Call, rows: int, columns: int) -> int:
    """Their bytes. They go to the work space, or with isReuseSource over the source."""
    size, pitch = call.T.itemsize, padded(columns, call.srcTensor)
    if call.axes == "RA":
        return int(_folded(rows) * pitch * size)
    if call.name in ("ReduceSum", "ReduceMean"):
        starts = range(0, rows if columns * size > REPEAT else 0, _ROWS_AT_ONCE)
        ends = (start * REPEAT + min(rows - start, _ROWS_AT_ONCE) * _folded(columns) * size for start in starts)
        return int(max(ends, default=0))
    if call.name == "ReduceProd":
        return int((rows - 1) * BLOCK + max(_folded(columns) * size, BLOCK))
    return 0 if columns * size <= BLOCK else rows * (BLOCK if columns * size < REPEAT else REPEAT)


def _by_pattern(reduce_rows: Callable[[Array], Any]) -> Planner:
    def plan(call: Call) -> Step | None:
        api, (rows, columns), by_row = Composite(call), call.srcShape, call.axes == "AR"
        if not rows or not columns:
            raise refuse(call, f"srcShape is ({rows}, {columns}), which is empty")
        if not call.srcInnerPad and call.soc.isa == "ascend910b" and padded(columns, call.srcTensor) != columns:
            call.unsupported(f"{call.name} needs rows padded to whole blocks on {call.soc.name}, and srcInnerPad true")
        pitch = padded(columns, call.srcTensor) if call.srcInnerPad else columns
        source = api.read(call.srcTensor, rows, columns, pitch=pitch)
        api.write(call.dstTensor, rows if by_row else columns)
        partial = _partial_results(call, rows, columns)
        if by_row and call.T.name == "uint8" and call.name in ("ReduceAny", "ReduceAll"):
            # Each row is widened to half, with or without isReuseSource.
            api.fixed_work_bytes(2 * pitch + rows * BLOCK)
        else:
            api.fixed_work_bytes((by_row and call.name == "ReduceProd") * REPEAT + (not call.isReuseSource) * partial)
            if call.isReuseSource and (partial or not api.on_a2):
                api.spoil(source)
        return api.step(
            lambda x: reduce_rows(x if by_row else x.T),
            in_place=call.isReuseSource,
            flow=lambda marks: marks.max(int(by_row)),
            exact=True,
        )

    return plan


_WIDE_INTEGERS = "int32 uint32 int64 uint64"
_ORDERED = f"int8 uint8 int16 uint16 float16 bfloat16 float32 {_WIDE_INTEGERS}"
_BY_PATTERN: list[tuple[str, Callable[[Array], Any], str, str]] = [
    ("ReduceSum", tree_sum, "float32", f"float32 {_WIDE_INTEGERS}"),
    ("ReduceMean", lambda x: tree_sum(x) / x.shape[1], "float32", ""),
    ("ReduceProd", lambda x: x.prod(1), "float32", ""),
    ("ReduceMax", lambda x: x.max(1), "float16 float32", _ORDERED),
    ("ReduceMin", lambda x: x.min(1), "float16 float32", _ORDERED),
    ("ReduceAny", lambda x: x.max(1), "uint8 float32", ""),
    ("ReduceAll", lambda x: x.min(1), "uint8 float32", ""),
]
for _name, _reduce, _dtypes, _on_950 in _BY_PATTERN:
    instruction(
        *forms(
            _name,
            "class T, class pattern, bool isReuseSource = false, ReducePattern axes = pattern::value",
            f"{DST_SRC}, {TMP}, const uint32_t srcShape[2], bool srcInnerPad",
        ),
        pipe=Pipe.V,
        dtypes=supported(_dtypes, lacking=FROM_A2, ascend950=_on_950 or _dtypes),
    )(_by_pattern(_reduce))


for _name in ("SumParams", "MeanParams"):
    struct(_name, "uint32_t outter = 1; uint32_t inner; uint32_t n", constructors=())


@instruction(
    *forms(
        "Sum",
        "typename T, int32_t reduceDim = -1, bool isReuseSource = false, bool isBasicBlock = false",
        f"{DST_SRC}, {TMP}, const SumParams& params",
    ),
    *forms(
        "Mean",
        "typename T, typename accType = T, bool isReuseSource = false, bool isBasicBlock = false, "
        "int32_t reduceDim = -1",
        f"{DST_SRC}, {TMP}, const MeanParams& params",
    ),
    pipe=Pipe.V,
    dtypes=FLOATS,
)
def sum_rows(call: Call) -> Step | None:
    api, shape, accumulator = Composite(call), call.params, call.get("accType", call.T)
    if not 1 <= shape.n <= shape.inner:
        raise refuse(call, f"n is {shape.n:,}, outside the range 1..{shape.inner:,} that inner allows")
    if accumulator not in (call.T, np.float32):
        call.unsupported(f"Mean cannot accumulate {call.T} in {accumulator}")
    api.whole_blocks("inner", shape.inner, call.srcTensor)
    api.read(call.srcTensor, shape.outter, shape.n, pitch=shape.inner)
    api.write(call.dstTensor, shape.outter)
    lanes = REPEAT // accumulator.itemsize
    repeats = -(-shape.n // lanes)
    if accumulator != call.T:
        api.fixed_work_bytes((shape.inner + repeats) * 4)
    else:
        api.fixed_work_bytes((repeats > 1) * repeats * call.T.itemsize)
        if repeats > 1:
            while repeats > lanes:
                repeats = -(-repeats // lanes)
            # The count of the last step stays behind, and is now taken for bits.
            api.leaves_mask(shape.outter if call.name == "Mean" else repeats)
    divisor = np.float64(shape.n if call.name == "Mean" else 1)
    return api.step(lambda x: tree_sum(x.astype(accumulator)) / divisor)


@instruction(
    *forms("ReduceXorSum", REUSE, f"T:dstTensor, T:src0Tensor, T:src1Tensor, {GIVEN_COUNT}"),
    pipe=Pipe.V,
    dtypes=supported("int16"),
)
def reduce_xor_sum(call: Call) -> Step | None:
    api = Composite(call)
    sources = [api.read(tensor, call.calCount) for tensor in (call.src0Tensor, call.src1Tensor)]
    api.write(call.dstTensor, 1)
    whole = (2 if call.isReuseSource else 3) * round_up(call.calCount, 32) * 2
    api.work_bytes(whole, failing=whole)
    if call.isReuseSource:
        api.spoil(sources[1])
    return api.step(
        lambda x, y: np.clip((x ^ y).sum(dtype=np.int64), -(2**15), 2**15 - 1),
        flow=lambda x, y: np.maximum(x, y).max(initial=0),
        exact=True,
    )
