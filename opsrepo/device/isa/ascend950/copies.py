"""The settings of loop mode, and NDDMA, which copies an array of up to five dimensions into UB."""

from collections import deque
from typing import Any, NamedTuple

import numpy as np

from opsrepo.device.call import Call
from opsrepo.device.core import Core
from opsrepo.device.declarations import enum, instruction, on_ascend950, struct, verbatim
from opsrepo.device.isa.movement.loop_mode import REGISTERS, Loops
from opsrepo.device.memory.footprints import gather
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Access, Step, Strided
from opsrepo.device.values import BLOCK, Array, Site
from opsrepo.model.soc import KIB

_UNSET = 0xFFFF
_CACHE_BYTES = 32 * KIB
_READS_KEPT = 64

enum("DataCopyMVType", "UB_TO_OUT OUT_TO_UB")
struct(
    "LoopModeParams",
    """uint32_t loop1Size; uint32_t loop2Size; uint64_t loop1SrcStride; uint64_t loop1DstStride;
    uint64_t loop2SrcStride; uint64_t loop2DstStride""",
)


@instruction(
    "void SetLoopModePara(const LoopModeParams& loopParams, DataCopyMVType type)", pipe=Pipe.S, dtypes=on_ascend950()
)
def set_loop_mode(call: Call) -> None:
    def field(loop: int, name: str, bits: int) -> int:
        value: int = getattr(call.loopParams, f"loop{loop}{name}")
        call.check_range(f"loop{loop}{name}", value, 0, 2**bits - 1)
        return value % (1 << bits)

    def strides(side: str, bits: int) -> tuple[int, int]:
        outer, inner = (field(loop, f"{side}Stride", bits) if sizes[2 - loop] > 1 else 0 for loop in (2, 1))
        return outer, inner

    near, far = ("Dst", "Src") if call.type == "OUT_TO_UB" else ("Src", "Dst")
    sizes = field(2, "Size", 21), field(1, "Size", 21)
    loops = Loops(sizes, strides(far, 40), strides(near, 21), call.plan.site)
    for loop, stride in zip((2, 1), loops.local_strides, strict=True):
        if stride % BLOCK:
            message = (
                f"SetLoopModePara's loop{loop}{near}Stride is {stride:,} bytes, which is not whole {BLOCK}-byte blocks"
            )
            call.complain("misaligned", message)
    call.set_registers(**{REGISTERS[call.type]: None if sizes == (1, 1) else loops})


@instruction("void ResetLoopModePara(DataCopyMVType type)", pipe=Pipe.S, dtypes=on_ascend950())
def reset_loop_mode(call: Call) -> None:
    call.set_registers(**{REGISTERS[call.type]: None})


struct(
    "NdDmaConfig",
    f"bool isNearestValueMode; uint16_t loopLpSize = {_UNSET}; uint16_t loopRpSize = {_UNSET}; bool ascOptimize",
    constructors=(),
    members=f"static constexpr uint16_t unsetPad = {_UNSET};",
)
struct(
    "MultiCopyLoopInfo",
    """uint64_t loopSrcStride[dim]; uint32_t loopDstStride[dim]; uint32_t loopSize[dim]; uint8_t loopLpSize[dim];
    uint8_t loopRpSize[dim]""",
    template="template <uint8_t dim>",
    members='static_assert(dim >= 1 && dim <= 5, "NDDMA copies 1 to 5 dimensions");',
)
struct(
    "MultiCopyParams",
    "MultiCopyLoopInfo<dim> loopInfo; T constantValue",
    constructors=(),
    template="template <typename T, uint8_t dim>",
)
verbatim("""using MultiCopyConfig = NdDmaConfig;
template <uint8_t dim> using NdDmaLoopInfo = MultiCopyLoopInfo<dim>;
template <typename T, uint8_t dim> using NdDmaParams = MultiCopyParams<T, dim>;
inline constexpr NdDmaConfig kDefaultNdDmaConfig = {}, kDefaultMultiCopyConfig = {};""")


@instruction(
    """template <typename T, uint8_t dim, const NdDmaConfig& config = kDefaultNdDmaConfig> void DataCopy(
    const LocalTensor<T>& dst, const GlobalTensor<T>& src, const MultiCopyParams<T, dim>& multiCopyParams)""",
    pipe=Pipe.MTE2,
    dtypes=on_ascend950(),
)
def copy_array(call: Call) -> Step | None:
    info, config, bits = call.multiCopyParams.loopInfo, call.config, np.dtype(f"u{call.T.itemsize}")
    sizes = _axes(call, "loopSize", 20, [2] * call.dim)
    if not all(sizes):
        return None
    left, right = (
        getattr(info, name)[::-1] if getattr(config, name) == _UNSET else [getattr(config, name)] * call.dim
        for name in ("loopLpSize", "loopRpSize")
    )
    padded = [sum(parts) for parts in zip(left, sizes, right, strict=True)]
    src = call.read(call.src.view(bits), Strided(sizes, _axes(call, "loopSrcStride", 40, sizes)))
    strides = _axes(call, "loopDstStride", 20, padded)
    layout = Strided(padded, strides)
    value = np.array(call.multiCopyParams.constantValue, call.T).view(bits)
    if padded != sizes and bits.itemsize == 8 and (config.isNearestValueMode or value):
        call.complain("truncated-count", "DataCopy can pad 64-bit elements only with a constant 0")

    def pad(values: Array, constant: Any = 0) -> Array:
        if padded == sizes:
            return values
        widths = list(zip(left, right, strict=True))
        return (
            np.pad(values, widths, "edge")
            if config.isNearestValueMode
            else np.pad(values, widths, constant_values=constant)
        )

    dst = call.write(call.dst.view(bits), layout, alignment=bits.itemsize, flow=pad)
    if layout.count > call.soc.ub_bytes or layout.overlaps_itself():
        message = "DataCopy's loopDstStride has it write some elements more than once, and any of the values may stay"
        call.complain("ub-bounds", message, severity="warning")
    elif _interleaves(padded, strides):
        message = "DataCopy's loopDstStride ascends, so no loop may start among the elements of the loops inside it"
        call.complain("ub-bounds", message, severity="warning")

    def run(core: Core) -> None:
        if core.context.tensors.changeable_around(src.start)[2]:
            core.unit(_Cache).read(core, src)
        dst.store(pad(src.load(), value))

    return run


def _axes(call: Call, name: str, bits: int, sizes: list[int]) -> list[int]:
    """A field of the loops, outermost first. It is 0 for an axis whose size makes it moot."""
    given = getattr(call.multiCopyParams.loopInfo, name)[::-1]
    values = [value if size > 1 else 0 for value, size in zip(given, sizes, strict=True)]
    call.check_range(name, max(values), 0, 2**bits - 1)
    return [value % 2**bits for value in values]


def _interleaves(sizes: list[int], strides: list[int]) -> bool:
    """Whether the strides grow outwards, and yet one is within the reach of those inside it."""
    steps = [stride for size, stride in zip(sizes, strides, strict=True) if size > 1][::-1]
    reaches = np.cumsum([(size - 1) * stride for size, stride in zip(sizes, strides, strict=True) if size > 1][::-1])
    return steps == sorted(steps) and bool((steps[1:] <= reaches[:-1]).any())


class _Read(NamedTuple):
    access: Access
    start: int
    data: Array


class _Cache:
    """A core's latest reads of memory that may change, as far as they surely fit in NDDMA's cache."""

    def __init__(self) -> None:
        self.reads: deque[_Read] = deque(maxlen=_READS_KEPT)

    def read(self, core: Core, src: Access) -> None:
        while self.reads and sum(len(each.data) for each in self.reads) + src.nbytes > _CACHE_BYTES:
            self.reads.popleft()
        for earlier in self.reads:
            if earlier.start < src.end and src.start < earlier.start + earlier.access.span:
                changed = _bytes_at(core, earlier.access, earlier.start) != earlier.data
                if (
                    changed.any()
                    and np.isin(
                        earlier.start + earlier.access.byte_offsets()[changed], src.start + src.byte_offsets()
                    ).any()
                ):
                    _complain_of_stale_data(core, earlier.access.site)
        if src.nbytes <= _CACHE_BYTES:
            self.reads.append(_Read(src, src.start, _bytes_at(core, src, src.start).copy()))


def _bytes_at(core: Core, access: Access, start: int) -> Array:
    memory = core.context.memory
    return gather(access, memory.bytes[start - memory.base :])


def _complain_of_stale_data(core: Core, earlier: Site) -> None:
    core.complain(
        "pipe-race",
        "DataCopy may get old data from NDDMA's cache",
        f"this core read those bytes at {core.context.findings.where(earlier)}, and they have changed since",
        "call NdDmaDci() before this copy",
    )


@instruction("void NdDmaDci()", pipe=Pipe.S, dtypes=on_ascend950())
def invalidate_cache(call: Call) -> Step:
    return lambda core: core.unit(_Cache).reads.clear()
