"""What ATVOSS's schedules issue beside the classic instructions: a load in any shape, and a reduction of rows."""

from collections.abc import Callable

import numpy as np

from opsrepo.device.call import Call
from opsrepo.device.core import Core
from opsrepo.device.declarations import INTERNAL, enum, instruction, on_ascend950
from opsrepo.device.findings import Fault
from opsrepo.device.isa.vector.reductions import tree_sum
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Step, Strided
from opsrepo.device.values import Array, LocalTensor

enum("Reduction", "SUM PRODUCT MAXIMUM MINIMUM", namespace=INTERNAL)

_REDUCTIONS: dict[str, Callable[[Array], Array]] = {
    "SUM": tree_sum,
    "PRODUCT": lambda rows: rows.prod(1, dtype=rows.dtype),
    "MAXIMUM": lambda rows: rows.max(1),
    "MINIMUM": lambda rows: rows.min(1),
}


@instruction(
    """void CopyInBrc(const AscendC::LocalTensor<uint8_t>& dst, __gm__ uint8_t* src, uint32_t bits, uint32_t rank,
    const uint32_t shape[rank], const int64_t dstStrides[rank], const int64_t srcStrides[rank])""",
    pipe=Pipe.MTE2,
    dtypes=on_ascend950(),
    namespace=INTERNAL,
)
def load_tile(call: Call) -> Step:
    """Strides are in elements. The source repeats along an axis whose stride is 0."""
    if call.bits not in (8, 16, 32, 64):
        call.unsupported(f"ATVOSS cannot broadcast or reduce a tensor of {call.bits}-bit elements")
    if min(*call.srcStrides, *call.dstStrides) < 0:
        raise Fault(
            "kernel-fault", f"a tile's strides are {call.srcStrides} and {call.dstStrides}, but none may be negative"
        )
    dtype = f"u{call.bits // 8}"
    # In the order of memory, the footprint has the longest runs.
    order = sorted(range(call.rank), key=lambda axis: -call.srcStrides[axis])
    sizes = [call.shape[axis] if call.srcStrides[axis] else 1 for axis in order]
    source = call.read(call.src.view(dtype), Strided(sizes, [call.srcStrides[axis] for axis in order]))
    back = tuple(np.argsort(order))
    target = call.write(
        call.dst.view(dtype),
        Strided(call.shape, call.dstStrides),
        sources=[source],
        flow=lambda marks: marks.transpose(back),
    )
    return lambda core: target.store(source.load().transpose(back))


@instruction(
    """template <typename T> void ReduceOp(const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<T>& src,
    Reduction kind, uint32_t rows, uint32_t columns, uint32_t rowStride, uint32_t columnStride)""",
    pipe=Pipe.V,
    namespace=INTERNAL,
    dtypes=on_ascend950("int8 uint8 int16 uint16 int32 uint32 int64 uint64 float16 bfloat16 float32"),
)
def reduce_rows(call: Call) -> Step:
    source = call.read(call.src, Strided((call.rows, call.columns), (call.rowStride, call.columnStride)))
    target = call.write(call.dst, call.rows, flow=lambda marks: marks.max(1))
    reduce = _REDUCTIONS[call.kind]
    return lambda core: target.store(reduce(source.load()))


@instruction("uint64_t ReadUnsetVar(uint32_t index)", pipe=Pipe.S, dtypes=on_ascend950(), namespace=INTERNAL)
def read_unset_variable(call: Call) -> Step:
    message = f"the graph reads Var {call.index}, which was never given a value"
    call.complain("uninitialised", message, "call the schedule's SetVar, or SetScalar in tiling")

    def run(core: Core) -> None:
        core.reply(int.from_bytes(bytes([core.context.poison] * 8)))

    return run


class KeptOperands(dict[LocalTensor, int]):
    """The running node's operands that the chip may keep from tile to tile, each with its input's number."""


@instruction(
    "void KeepBroadcast(const AscendC::LocalTensor<uint8_t>& operand, uint32_t input)",
    "void EndNode()",
    pipe=Pipe.S,
    dtypes=on_ascend950(),
    namespace=INTERNAL,
    bookkeeping=True,
)
def keep_broadcast(call: Call) -> Step:
    if call.name == "EndNode":
        return lambda core: core.unit(KeptOperands).clear()
    return lambda core: core.unit(KeptOperands).update({call.operand: call.input})


@instruction("void RefuseTiling(const char* reason)", pipe=Pipe.S, dtypes=on_ascend950(), namespace=INTERNAL)
def refuse_tiling(call: Call) -> None:
    raise Fault("kernel-fault", f"the tiling data of this ATVOSS schedule {call.reason}")


@instruction("void RefuseGroups()", pipe=Pipe.S, dtypes=on_ascend950(), namespace=INTERNAL)
def refuse_groups(call: Call) -> None:
    call.unsupported(
        "ReduceSch does not emulate keys that share reduced axes among cores", "Tiling4ReduceOp picks none"
    )
