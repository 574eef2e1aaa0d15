"""Which elements a vector instruction works on, in its count, mask and repeat forms."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from opsrepo.device.call import Call
from opsrepo.device.declarations import struct
from opsrepo.device.findings import Fault
from opsrepo.device.isa.operands import MASKS, complain_of_chaining, is_atlas_a2
from opsrepo.device.isa.vector.masks import FULL_MASK, counted_lanes, current_mask, first_lanes, in_counter_mode
from opsrepo.device.plan import Access, Index, Layout, Step
from opsrepo.device.values import BLOCK, REPEAT, Array, LocalTensor

struct(
    "UnaryRepeatParams",
    """uint16_t dstBlkStride = 1; uint16_t srcBlkStride = 1; uint8_t dstRepStride = 8; uint8_t srcRepStride = 8;
    uint32_t blockNumber = 8; bool repeatStrideMode = false; bool strideSizeMode = false; bool halfBlock = false""",
    constructors=[
        "dstBlkStride srcBlkStride dstRepStride srcRepStride",
        "dstBlkStride srcBlkStride dstRepStride srcRepStride halfBlock",
    ],
)
struct(
    "BinaryRepeatParams",
    """uint8_t dstBlkStride = 1; uint8_t src0BlkStride = 1; uint8_t src1BlkStride = 1;
    uint8_t dstRepStride = 8; uint8_t src0RepStride = 8; uint8_t src1RepStride = 8;
    uint32_t blockNumber = 8; bool repeatStrideMode = false; bool strideSizeMode = false""",
    constructors=["dstBlkStride src0BlkStride src1BlkStride dstRepStride src0RepStride src1RepStride"],
)

Strides = tuple[int, int]
"""From block to block, and from repeat to repeat; both in blocks, start to start."""


def vector_forms(name: str, operands: str, strides: str, template: str = "typename T") -> list[str]:
    """The count form, the contiguous-mask form and the bitwise-mask form of an instruction."""
    head = f"template <{template}, bool isSetMask = true> void {name}({operands}"
    masked = [f"{head}, {mask}, uint8_t repeatTime, {strides})" for mask in MASKS]
    return [f"{head}, int32_t count)", *masked]


_ACCUMULATING = ("add", "sub", "mul", "max", "min", "addrelu", "subrelu")


class Lanes:
    """The active lanes of one call, repeat by repeat. Making it also applies the call's effect on the mask.

    `itemsize` is that of the widest operand, which sets the lanes in a repeat. The call has `count`, or `repeatTime`
    and perhaps `mask`; without `mask`, or with `isSetMask` false, the mask register counts.
    """

    def __init__(self, call: Call, itemsize: int, *, count: int | None = None, repeats: int | None = None) -> None:
        self.call = call
        self.per_repeat = REPEAT // itemsize
        self.mask = (1 << self.per_repeat) - 1
        self.total: int | None = None
        """The number of elements, if it is a count that decides and not a mask."""
        count = call.get("count") if count is None and repeats is None else count
        if count is not None and not call.get("isSetMask", True) and is_atlas_a2(call) and not in_counter_mode(call):
            # The count is then unused, and the instruction is issued for one repeat.
            count, repeats = None, 1
        self.is_count_form = count is not None
        if count is not None:
            self.total = self._counted(count)
        elif in_counter_mode(call):
            self.total = self._masked(counter=True) % 2**32
        else:
            self.mask &= self._masked(counter=False)
        if self.total is None:
            self.repeats: int = call.repeatTime if repeats is None else repeats
            self.count = self.repeats * self.mask.bit_count()
        else:
            self.repeats, self.count = -(-self.total // self.per_repeat), self.total

    def _counted(self, count: int) -> int:
        call = self.call
        if call.soc.isa == "ascend950":
            # Its count forms work in registers, and neither use the mask nor change it.
            call.check_range("count", count, 0, 2**31 - 1)
            return max(count, 0)
        if not call.get("isSetMask", True):
            return current_mask(call) % 2**32 if in_counter_mode(call) else max(count, 0)
        call.set_registers(counter_mode=False, mask=FULL_MASK)
        call.check_range("count", count, 0, 2**31 - 1)
        return max(count, 0)

    def _masked(self, counter: bool) -> int:
        call = self.call
        if not call.has("mask") or not call.get("isSetMask", True):
            return current_mask(call)
        mask: int
        if isinstance(call.mask, list):
            mask = call.mask[0] if counter else call.mask[1] << 64 | call.mask[0]
        else:
            mask = counted_lanes(call, call.mask) if counter else first_lanes(call, call.mask, self.per_repeat)
        call.set_registers(mask=mask)
        return mask

    def positions(self) -> tuple[Index, Index]:
        """The repeat and the lane of each active element."""
        return _positions(self.per_repeat, self.mask, self.repeats, self.count)

    def strides(self, tensor: LocalTensor) -> Strides:
        """From `repeatParams` or from the call's own parameters, by the operand's name; else a dense tensor's."""
        parameters = self.call.get("repeatParams")
        if parameters is None:
            dense = max(self.per_repeat * tensor.dtype.itemsize // BLOCK, 1)
            return self.call.get(f"{tensor.name}BlkStride", 1), self.call.get(f"{tensor.name}RepStride", dense)
        return getattr(parameters, f"{tensor.name}BlkStride", 1), getattr(parameters, f"{tensor.name}RepStride")

    def layout(self, tensor: LocalTensor, strides: Strides | None = None) -> Layout:
        per_block = BLOCK // tensor.dtype.itemsize
        if self.is_count_form and strides is None:
            return self.count
        if self.repeats > 2**16:
            raise Fault("ub-bounds", f"{self.call.name} is given {self.count:,} elements, far more than UB holds")
        block, repeat = strides or self.strides(tensor)
        return _layout(self.per_repeat, self.mask, self.repeats, self.count, per_block, block, repeat)

    def read(self, tensor: LocalTensor, strides: Strides | None = None) -> Access:
        return self.call.read(tensor, self.layout(tensor, strides))

    def write(self, tensor: LocalTensor, strides: Strides | None = None, **flow: Any) -> Access:
        if (strides or self.strides(tensor))[0] == 0 and self.mask >> (BLOCK // tensor.dtype.itemsize) and self.count:
            message = f"{self.call.name}'s {tensor.name} has a block stride of 0, so its blocks overwrite each other"
            self.call.complain("ub-bounds", message, severity="warning")
        return self.call.write(tensor, self.layout(tensor, strides), **flow)

    def map(self, function: Callable[..., Any], dst: Access, sources: Sequence[Access], *scalars: Any) -> Step | None:
        """The step that stores `function(*sources, *scalars)` in `dst`, lane by lane."""
        if not self.count:
            return None
        chained = [self._reads_earlier_repeats(dst, source) for source in sources]
        if any(chained):
            return self._repeat_by_repeat(function, dst, sources, scalars)
        if dst.view is None or any(source.view is None for source in sources):
            return lambda core: dst.store(function(*[source.load() for source in sources], *scalars))
        out, operands = dst.view, [*(source.view for source in sources), *scalars]
        if isinstance(function, np.ufunc) and len(operands) <= 2:
            # Unpacking the operands in each call would cost a third of a short instruction.
            first, second = operands[0], operands[-1]
            if len(operands) == 1:
                return lambda core: function(first, out=out)
            return lambda core: function(first, second, out=out)

        def run(core: object) -> None:
            out[:] = function(*operands)

        return run

    def check_overlap(self, dst: Access, *sources: Access) -> None:
        """The complaints of `map`, for an instruction that computes all its repeats at once."""
        for source in sources if self.count else ():
            self._reads_earlier_repeats(dst, source)

    def _reads_earlier_repeats(self, dst: Access, source: Access) -> bool:
        """Also complains of overlap that the chip forbids: within a repeat, operands are identical or disjoint."""
        if dst.end <= source.start or source.end <= dst.start:
            return False
        if dst.dense and source.dense and dst.start == source.start and dst.span == source.span:
            return False
        repeat = self.positions()[0]
        low = min(dst.start, source.start)
        written, read = (
            (access.start - low + access.byte_offsets()).reshape(self.count, -1) for access in (dst, source)
        )
        first_writer = np.full(max(dst.end, source.end) - low, self.repeats)
        np.minimum.at(first_writer, written.ravel(), np.repeat(repeat, written.shape[1]))
        writer = first_writer[read]
        chained = bool((writer < repeat[:, None]).any())
        in_place = np.array_equal(written, read)
        operands = f"{self.call.name}'s {source.tensor.name} and {dst.tensor.name}"
        if chained and not self._accumulates(dst, source, in_place):
            complain_of_chaining(self.call, dst, source)
        elif not in_place and not self._may_share(dst, source) and (writer == repeat[:, None]).any():
            message = f"{operands} overlap partly within a repeat"
            self.call.complain("ub-bounds", message, "they must be the same or disjoint", severity="warning")
        return chained

    def _may_share(self, dst: Access, source: Access) -> bool:
        """Results may replace their sources from the same start, unless they are wider. Cast widens from the end."""
        if dst.dtype.itemsize <= source.dtype.itemsize:
            return dst.start == source.start
        return self.call.plan.operation == "Cast" and self.is_count_form and source.start >= dst.start + source.span

    def _accumulates(self, dst: Access, source: Access, in_place: bool) -> bool:
        """The chip forwards a result to instructions that read dst by nature, and for a few, to the next src1."""
        if source.tensor.name == dst.tensor.name:
            return in_place
        if source.tensor.name != "src1" or self.call.plan.operation.lower().lstrip("v") not in _ACCUMULATING:
            return False
        assert isinstance(dst.tensor, LocalTensor) and isinstance(source.tensor, LocalTensor)
        stands_still = not self.is_count_form and 0 in (self.strides(dst.tensor)[1], self.strides(source.tensor)[1])
        return stands_still and dst.dtype in (np.float16, np.float32, np.int32)

    def _repeat_by_repeat(
        self, function: Callable[..., Any], dst: Access, sources: Sequence[Access], scalars: Sequence[Any]
    ) -> Step:
        lanes = self.mask.bit_count()
        parts = [slice(first, first + lanes) for first in range(0, self.count, lanes)]
        (out, out_index), *inputs = [access.indexed() for access in (dst, *sources)]

        def run(core: object) -> None:
            for part in parts:
                out[out_index[part]] = function(*[values[index[part]] for values, index in inputs], *scalars)

        return run


def strided(tensor: LocalTensor, repeats: int, length: int, strides: Strides) -> Layout:
    """The first `length` elements of each repeat, whatever the mask. A repeat may be longer than 256 bytes."""
    per_block, (block, repeat) = BLOCK // tensor.dtype.itemsize, strides
    if (block == 1 or length <= per_block) and (repeats <= 1 or repeat * per_block == length):
        return repeats * length
    if repeats * length > 2**24:
        raise Fault("ub-bounds", f"{tensor.name} is given {repeats * length:,} elements, far more than UB holds")
    lane = np.arange(length)
    index: Array = (np.arange(repeats)[:, None] * repeat + lane // per_block * block) * per_block + lane % per_block
    return index.ravel()


@functools.lru_cache(maxsize=64)
def _positions(per_repeat: int, mask: int, repeats: int, count: int) -> tuple[Index, Index]:
    lanes = np.flatnonzero(np.unpackbits(np.frombuffer(mask.to_bytes(32, "little"), np.uint8), bitorder="little"))
    return np.repeat(np.arange(repeats), len(lanes))[:count], np.tile(lanes, repeats)[:count]


@functools.lru_cache(maxsize=256)
def _layout(per_repeat: int, mask: int, repeats: int, count: int, per_block: int, block: int, repeat: int) -> Layout:
    is_prefix = mask & (mask + 1) == 0
    if block == 1 and is_prefix and (repeats <= 1 or repeat * per_block == mask.bit_length()):
        return count
    repeat_of, lane = _positions(per_repeat, mask, repeats, count)
    index: Array = (repeat_of * repeat + lane // per_block * block) * per_block + lane % per_block
    return index
