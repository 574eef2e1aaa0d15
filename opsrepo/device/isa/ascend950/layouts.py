"""The high-level APIs of ascend950 that move elements: Sort with a SortConfig, and Broadcast of any rank."""

from typing import Any

import numpy as np

from opsrepo.device.call import Call
from opsrepo.device.declarations import instruction, on_ascend950, verbatim
from opsrepo.device.isa.highlevel.composite import Composite, refuse
from opsrepo.device.isa.highlevel.forms import TMP, forms
from opsrepo.device.isa.highlevel.sorting import RADIX_DTYPES, largest_first, radix_order, radix_work_bytes
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Step
from opsrepo.device.values import Array, round_up

_SORT = "bool isReuseSource = false, SortConfig::Code config = DEFAULT_SORT_CONFIG"
_AMOUNT = f"{TMP}, uint32_t calCount"


@instruction(
    *forms("Sort", f"typename T, {_SORT}", f"T:dstTensor, ?uint32_t:dstIndexTensor, T:srcTensor, {_AMOUNT}"),
    *forms(
        "Sort",
        f"typename T, typename U, {_SORT}",
        f"T:dstTensor, U:dstIndexTensor, T:srcTensor, U:srcIndexTensor, {_AMOUNT}",
    ),
    pipe=Pipe.V,
    dtypes=on_ascend950(RADIX_DTYPES),
)
def sort(call: Call) -> Step | None:
    api, count = Composite(call), call.calCount
    merges, descends = map(bool, divmod(call.config, 2))
    index_type = call.get("U", np.dtype(np.uint32))
    if index_type.kind not in "iu" or index_type.itemsize < 4:
        call.unsupported(f"Sort does not take indices of {index_type}")
    sources = [api.read(call.get(name), count) for name in ("srcTensor", "srcIndexTensor") if call.has(name)]
    api.write(call.dstTensor, count)
    if call.has("dstIndexTensor"):
        api.write(call.dstIndexTensor, count)
    if merges:
        _prepare_merging(api, index_type)
    else:
        api.exact_work_bytes(_radix_work(call, index_type))
        for source in sources if call.isReuseSource and call.T.itemsize > 1 else ():
            api.spoil(source)

    def in_order(values: Array, indices: Array) -> tuple[Array, Array]:
        keys = sources[0].load()
        order = largest_first(keys if descends else -keys) if merges else radix_order(keys, descends)
        return values[order], indices[order]

    def flow(values: Array, *given: Array) -> Any:
        return in_order(values, np.maximum(values, given[0]) if given else values)

    return api.step(lambda x, *given: in_order(x, given[0] if given else np.arange(count)), flow=flow, exact=True)


def _prepare_merging(api: Composite, index_type: np.dtype[Any]) -> None:
    """Pairs of a score and its index are merged back and forth between dst and the work space."""
    call = api.call
    if call.T not in (np.float16, np.float32) or index_type != np.uint32:
        call.unsupported("MERGE_SORT takes only float16 and float32, with indices of uint32")
    if call.calCount % 32:
        raise refuse(call, f"calCount is {call.calCount:,}, but MERGE_SORT needs a multiple of 32")
    api.exact_work_bytes(8 * call.calCount)
    api.spoil_padding(call.dstTensor, 8 * call.calCount // call.T.itemsize, np.arange(call.calCount))


def _radix_work(call: Call, index_type: np.dtype[Any]) -> int:
    size: int = call.T.itemsize
    copied = 0 if call.isReuseSource else size + index_type.itemsize * call.has("srcIndexTensor")
    if call.has("srcIndexTensor") or not call.has("dstIndexTensor"):
        return radix_work_bytes(call.calCount, size, copied)
    return radix_work_bytes(call.calCount, size, copied + 4) - (size == 1) * 2 * round_up(call.calCount, 32)


verbatim("""struct BroadcastTiling {
    uint32_t oriRank, rank, dstSize, srcSize, loopNum = 0;
    uint32_t oriSrcShape[9], oriDstShape[9], dstShape[9], dstStride[9], srcStride[10];
};
template <typename T, int Rank = -1, uint32_t* = nullptr, uint32_t* = nullptr>
void GetBroadcastTilingInfo(uint32_t rank, const uint32_t* dstShape, const uint32_t* srcShape, bool,
                            BroadcastTiling& tiling)
{
    tiling = {rank, rank, 1, 1};
    for (uint32_t axis = 0; axis < rank && axis < 9; ++axis) {
        tiling.dstSize *= tiling.oriDstShape[axis] = tiling.dstShape[axis] = dstShape[axis];
        tiling.srcSize *= tiling.oriSrcShape[axis] = srcShape[axis];
    }
}""")


@instruction(
    """template <typename T, int constRank = -1, uint32_t* = nullptr, uint32_t* = nullptr,
    bool constSrcInnerPad = false>
    void Broadcast(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t* dstShape,
    const uint32_t* srcShape, BroadcastTiling* tiling, [[derived]] uint32_t rank = (*tiling).oriRank,
    [[derived]] Shape target = (*tiling).oriDstShape, [[derived]] Shape source = (*tiling).oriSrcShape)""",
    pipe=Pipe.V,
    dtypes=on_ascend950(),
)
def broadcast(call: Call) -> Step | None:
    if call.constSrcInnerPad:
        call.unsupported("Broadcast's constSrcInnerPad is reserved", "pass false")
    if not 1 <= call.rank <= 9 or call.constRank not in (-1, call.rank):
        raise refuse(call, f"tiling has rank {call.rank}", "it must be 1 to 9, and equal constRank if that is given")
    source, target = tuple(call.source[: call.rank]), tuple(call.target[: call.rank])
    if any(size not in (1, wanted) for size, wanted in zip(source, target, strict=True)):
        raise refuse(call, f"srcShape {source} does not grow to {target}")
    api, call.heeds_saturation = Composite(call), True
    api.read(call.src, *source)
    api.write(call.dst, *target)
    return api.step(lambda x: x, flow=lambda marks: marks, exact=True)
