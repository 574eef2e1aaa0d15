"""Sort, Extract and TopK. Sorted data is in pairs of 32-bit words: the score, then its index."""

from typing import Any

import numpy as np

from opsrepo.device.call import Call
from opsrepo.device.declarations import instruction, struct
from opsrepo.device.isa.highlevel.composite import Composite, padded, refuse
from opsrepo.device.isa.highlevel.forms import FLOATS, forms, supported
from opsrepo.device.isa.operands import forbid_overlap
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Step
from opsrepo.device.values import Array, LocalTensor, round_up

RADIX_DTYPES = "float16 float32 bfloat16 int8 uint8 int16 uint16 int32 uint32 int64 uint64"
_RUN = 32
"""Scores that one repeat sorts."""


def largest_first(scores: Array) -> Array:
    """The order of each row. NaN comes before all else, and equal scores keep their order."""
    order: Array = np.lexsort((-scores, ~np.isnan(scores)))
    return order


def radix_order(values: Array, descends: bool) -> Array:
    """The order of each row by its bits: -0 is below +0, and a NaN lies beyond the infinity of its sign."""
    keys = values.view(f"u{values.itemsize}")
    sign = keys.dtype.type(1 << 8 * values.itemsize - 1)
    if values.dtype.kind != "u":
        keys = keys ^ sign if values.dtype.kind == "i" else np.where(keys & sign, ~keys, keys ^ sign)
    return np.argsort(~keys if descends else keys, kind="stable")


def _repeats(call: Call) -> int:
    if call.soc.isa == "ascend310p":
        call.unsupported(f"{call.name} works on region proposals on {call.soc.name}, which opsrepo does not emulate")
    call.check_range("repeatTime", call.repeatTime, 0, 255)
    return max(int(call.repeatTime), 0)


@instruction(
    *forms("Sort", "typename T, bool isFullSort", "T:dst, T:concat, uint32_t:index, T:tmp, int32_t repeatTime"),
    pipe=Pipe.V,
    dtypes=FLOATS,
)
def sort(call: Call) -> Step | None:
    api, repeats = Composite(call), _repeats(call)
    shape = (1, repeats * _RUN) if call.isFullSort else (repeats, _RUN)
    scores = api.read(call.concat, *shape)
    api.read(call.index, *shape)
    api.write(call.dst.view(np.uint32), *shape, 2)
    if call.isFullSort and repeats > 1:
        # Runs are merged back and forth between dst and tmp, whatever size the tensors claim.
        call.clobber(call.tmp, 8 * repeats * _RUN)
        call.cleanup.append(lambda core: core.drain(Pipe.V))

    def in_order(first: Array, second: Array) -> Array:
        return np.take_along_axis(np.stack([first, second], -1), largest_first(scores.load())[..., None], 1)

    bits = np.dtype(f"u{call.T.itemsize}")
    return api.step(lambda score, index: in_order(score.view(bits), index), flow=in_order, exact=True)


@instruction(
    *forms("Extract", "typename T", "T:dstValue, uint32_t:dstIndex, T:sorted, int32_t repeatTime"),
    pipe=Pipe.V,
    dtypes=FLOATS,
)
def extract(call: Call) -> Step | None:
    api, count, per_word = Composite(call), _repeats(call) * _RUN, 4 // call.T.itemsize
    index_count = _indices_of_halves(call, count) if api.on_a2 and per_word == 2 else count
    paired = max(count, min(index_count, _room(call.sorted) // 8))
    api.read(call.sorted, index=api.grid(call.sorted, count) * 2 * per_word)
    pairs = api.read(call.sorted.view(np.uint32), paired, 2)
    values = api.write(call.dstValue, count)
    api.write(call.dstIndex, paired)
    api.spoil_padding(call.dstIndex, index_count, np.arange(paired))
    if api.on_a2:
        # Two GatherMasks with no use for their mask: first of the scores, then of the indices.
        forbid_overlap(call, values.access, pairs.access)
        api.leaves_mask(0)
    return api.step(lambda scores, words: (scores, words[:, 1]), in_place=True, exact=True)


def _room(tensor: LocalTensor) -> int:
    return tensor.buffer_end - tensor.offset


def _indices_of_halves(call: Call, count: int) -> int:
    """The Atlas A2 gathers twice as many as there are scores. These are the ones that stay in their buffer."""
    room = _room(call.dstIndex) // 4
    if count <= room < 2 * count:
        message = f"Extract of {count:,} halves writes {2 * count:,} indices, but its dstIndex has room for {room:,}"
        call.complain("ub-bounds", message, "the chip overwrites what follows that buffer", severity="warning")
    return max(count, min(2 * count, room))


struct("TopKInfo", "int32_t outter = 1; int32_t inner; int32_t n", constructors=())


@instruction(
    *forms(
        "TopK",
        """typename T, bool isInitIndex = false, bool isHasfinish = false, bool isReuseSrc = false,
        TopKMode topkMode = TopKMode::TOPK_NORMAL, const TopKConfig& config = defaultTopKConfig""",
        """T:dstValueLocal, int32_t:dstIndexLocal, T:srcLocal, int32_t:srcIndexLocal, bool:finishLocal,
        ?uint8_t:tmpLocal, int32_t k, const TopkTiling& tiling, const TopKInfo& topKInfo, bool isLargest = true""",
    ),
    pipe=Pipe.V,
    dtypes=supported(ascend950=RADIX_DTYPES),
)
def top_k(call: Call) -> Step | None:
    if call.config.algo == "RADIX_SELECT":
        return _radix_select(call)
    if call.T not in (np.float16, np.float32):
        call.unsupported(f"TopK takes {call.T} only with TopKAlgo::RADIX_SELECT")
    api, k, small = Composite(call), call.k, call.topkMode == "TOPK_NSMALL"
    rows, inner, n = call.topKInfo.outter, call.topKInfo.inner, call.topKInfo.n
    if not 1 <= k <= n <= inner or inner % _RUN or inner > (_RUN if small else 4096) or rows < 0:
        rule = f"1 <= k <= n <= inner must hold, and inner be {_RUN if small else 'a multiple of 32, up to 4,096'}"
        raise refuse(call, f"k is {k:,}, n is {n:,} and inner is {inner:,}", rule)
    if small and call.isHasfinish:
        call.unsupported("TopK has no finishLocal in TOPK_NSMALL mode")
    # The padding after n is sorted too: the caller must fill it with values that lose.
    scores = api.read(call.srcLocal, rows, inner)
    # Sorted pairs, twice if runs are merged; indices, unless they are given; short rows negated; two patterns.
    pairs = 8 + (not call.isLargest) * call.T.itemsize if small else 16
    api.fixed_work_bytes((pairs + 4 * (not call.isInitIndex)) * inner * (rows if small else 1) + 64 * small)
    has_indices, has_finish = call.isInitIndex, call.isHasfinish
    if has_indices:
        api.read(call.srcIndexLocal, rows if small else 1, inner)
    if has_finish:
        finished = api.read(call.finishLocal, rows, 1)
    for result in (call.dstValueLocal, call.dstIndexLocal):
        api.write(result, rows, k, pitch=k if small else padded(k, result))
    sign = 1 if _wants_largest(call) else -1

    def pick(values: Array, indices: Array) -> tuple[Array, Array]:
        order = largest_first(sign * scores.load())[:, :k]
        return np.take_along_axis(values, order, 1), np.take_along_axis(indices, order, 1)

    def select(values: Array, *others: Array) -> Any:
        best, indices = pick(values, others[0] if has_indices else np.arange(inner)[None])
        return best, np.where(finished.load(), n, indices) if has_finish else indices

    def flow(values: Array, *others: Array) -> Any:
        best, indices = pick(values, np.maximum(values, others[0]) if has_indices else values)
        return best, np.maximum(indices, others[-1]) if has_finish else indices

    return api.step(select, flow=flow, exact=True)


def _wants_largest(call: Call) -> bool:
    return bool({"UNSET": call.isLargest, "LARGEST": True, "SMALLEST": False}[call.config.order])


def _radix_select(call: Call) -> Step | None:
    """It looks only at the first n of a row. Results that need not be sorted keep their order."""
    if call.soc.isa != "ascend950" or call.isHasfinish:
        call.unsupported("TopK has RADIX_SELECT only on ascend950, and without finishLocal")
    api, k, small, size = Composite(call), call.k, call.topkMode == "TOPK_NSMALL", call.T.itemsize
    rows, inner, n = call.topKInfo.outter, call.topKInfo.inner, call.topKInfo.n
    if not 1 <= k <= n <= inner or inner % _RUN or (small and inner != _RUN) or rows < 0:
        rule = f"1 <= k <= n <= inner must hold, and inner be {_RUN if small else 'a multiple of 32'}"
        raise refuse(call, f"k is {k:,}, n is {n:,} and inner is {inner:,}", rule)
    scores, has_indices = api.read(call.srcLocal, rows, n, pitch=inner), call.isInitIndex
    if has_indices:
        api.read(call.srcIndexLocal, rows if small else 1, n, pitch=inner)
    for result in (call.dstValueLocal, call.dstIndexLocal):
        api.write(result, rows, k, pitch=k if small else padded(k, result))
    # opsrepo/host/register_api_tiling.h has the same terms.
    copies = 1 + (not call.isReuseSrc and (call.T.kind != "u" or not _wants_largest(call)))
    indices = 0 if has_indices else 4 * inner * (rows if small else 1)
    sorting = radix_work_bytes(k, size, size + 4) if call.config.sorted else 0
    api.exact_work_bytes(copies * size * inner + max(4 * inner, 512) + indices + sorting)
    if call.isReuseSrc and (call.T.kind != "u" or not _wants_largest(call)):
        api.spoil(scores)

    def pick(values: Array, indices: Array) -> tuple[Array, Array]:
        order = radix_order(scores.load(), _wants_largest(call))[:, :k]
        order = order if call.config.sorted else np.sort(order)
        return np.take_along_axis(values, order, 1), np.take_along_axis(indices, order, 1)

    def flow(values: Array, *others: Array) -> Any:
        return pick(values, np.maximum(values, others[0]) if others else values)

    return api.step(lambda x, *given: pick(x, given[0] if given else np.arange(n)[None]), flow=flow, exact=True)


def radix_work_bytes(count: int, itemsize: int, copied: int) -> int:
    """`copied` is the bytes of each element that go back and forth between passes. Bytes need only one pass."""
    return round_up(count, _RUN) * (7 + (copied if itemsize > 1 else 0)) + 512
