"""Select, which takes each lane from src0 where its bit is 1, and else from src1."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from opsrepo.device.call import Call
from opsrepo.device.core import Core
from opsrepo.device.declarations import DTypes, enum, instruction
from opsrepo.device.isa.operands import COPYABLE, MASKS, ceil_div, is_atlas_a2, unpack_bits, vector_barrier
from opsrepo.device.isa.vector.compare import CompareRegister, expect_own_register, fill_register
from opsrepo.device.isa.vector.elementwise import BINARY_STRIDES, DST, SRC0_SRC1
from opsrepo.device.isa.vector.lanes import Lanes
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Access, Index, Step
from opsrepo.device.values import Array, LocalTensor

enum("SELMODE", "VSEL_CMPMASK_SPR VSEL_TENSOR_SCALAR_MODE VSEL_TENSOR_TENSOR_MODE")

REUSED_BITS, WITH_SCALAR, WITH_TENSOR = MODES = (
    "VSEL_CMPMASK_SPR",
    "VSEL_TENSOR_SCALAR_MODE",
    "VSEL_TENSOR_TENSOR_MODE",
)
_DTYPES = DTypes("float16 float32", ascend950=f"{COPYABLE} int8 uint8 int64 uint64 complex32 complex64")
_HEAD = f"void Select({DST}, const LocalTensor<U>& selMask, const LocalTensor<T>& src0"
_SECOND = ("const LocalTensor<T>& src1", "[[live]] T src1")


@dataclass
class _Bits:
    """The bytes of a selection mask in UB, and where each active lane's bit is among them."""

    access: Access
    places: Index | slice

    def load(self) -> Array:
        return unpack_bits(self.access.load())[self.places]

    def spread(self, marks: Array) -> Array:
        return np.repeat(marks, 8)[self.places]


def read_bits(call: Call, lanes: Lanes, tensor: LocalTensor, advances: bool) -> _Bits:
    tensor = tensor.view(np.uint8)
    if lanes.total is not None and advances:
        return _Bits(call.read(tensor, ceil_div(lanes.count, 8)), slice(lanes.count))
    repeat, lane = lanes.positions()
    bit = repeat * lanes.per_repeat + lane if advances else lane
    used, place = np.unique(bit // 8, return_inverse=True)
    is_prefix = not len(used) or used[-1] == len(used) - 1
    return _Bits(call.read(tensor, len(used) if is_prefix else used), place * 8 + bit % 8)


def _plan(
    call: Call,
    lanes: Lanes,
    bits: _Bits | Callable[[], Array],
    second: LocalTensor | Callable[[], Any],
    register_marks: Callable[[Array, Array], Array] | None = None,
) -> Step:
    """What is not in UB is given as a function that fetches it.

    `register_marks` gives each lane's mark from those of the compare register, and the bits.
    """
    call.heeds_saturation = call.soc.isa == "ascend950"
    sources = [lanes.read(tensor) for tensor in (call.src0, second) if isinstance(tensor, LocalTensor)]
    load_bits = bits.load if isinstance(bits, _Bits) else bits
    load_first, load_second = sources[0].load, sources[1].load if isinstance(second, LocalTensor) else second

    def flow(*marks: Array) -> Array:
        chosen = np.where(load_bits(), marks[0], marks[1] if len(sources) == 2 else np.uint8(0))
        if register_marks:
            chosen = np.maximum(chosen, register_marks(marks[len(sources)], load_bits()))
        return np.maximum(chosen, bits.spread(marks[-1])) if isinstance(bits, _Bits) else chosen

    others = [call.read_register("compare")] if register_marks else []
    others += [bits.access] if isinstance(bits, _Bits) else []
    dst = lanes.write(call.dst, sources=[*sources, *others], flow=flow)
    lanes.check_overlap(dst, *sources)
    return lambda core: dst.store(np.where(load_bits(), load_first(), load_second()))


@instruction(
    *(f"template <typename T, typename U> {_HEAD}, {src1}, SELMODE selMode, uint32_t count)" for src1 in _SECOND),
    *(
        # The flag is isSetMask, which Select ignores.
        f"template <typename T, typename U, bool = true> {_HEAD}, {src1}, SELMODE selMode, {mask}, "
        f"uint8_t repeatTime, {BINARY_STRIDES})"
        for src1 in _SECOND
        for mask in MASKS
    ),
    pipe=Pipe.V,
    dtypes=_DTYPES,
)
def select(call: Call) -> Step:
    second, mode = call.src1, call.selMode
    has_tensor = isinstance(second, LocalTensor)
    if has_tensor == (mode == WITH_SCALAR):
        wanted = f"{WITH_TENSOR} or {REUSED_BITS}" if has_tensor else WITH_SCALAR
        call.unsupported(f"Select has no {mode} for a {'tensor' if has_tensor else 'scalar'} src1", f"use {wanted}")
    lanes = Lanes(call, call.T.itemsize)
    if is_atlas_a2(call):
        fill_register(call, mode)
        if mode != REUSED_BITS:
            # The scalar, or the bits' 32-bit address, reaches the register by way of 32 copies in the scratch space.
            call.clobber_scratch(32 * (4 if has_tensor else call.T.itemsize))
            vector_barrier(call, call.setup)
        if has_tensor and call.has("count"):
            vector_barrier(call, call.cleanup)
    elif mode != REUSED_BITS and lanes.count:
        call.clobber_scratch()
    bits = read_bits(call, lanes, call.selMask, advances=mode != REUSED_BITS)
    return _plan(call, lanes, bits, second if has_tensor else lambda: second)


@instruction(
    f"template <typename T, typename U> {_HEAD}, uint8_t repeatTime, {BINARY_STRIDES})",
    f"template <typename T, SELMODE selMode> void Select({DST}, {SRC0_SRC1}, uint8_t repeatTime, {BINARY_STRIDES})",
    pipe=Pipe.V,
    dtypes=_DTYPES,
)
def select_with_register(call: Call) -> Step:
    if call.get("selMode") == WITH_SCALAR:
        call.unsupported(f"Select of two tensors has no {WITH_SCALAR}", "pass selMask and src0 instead")
    return select_by_mode(call, call.get("selMode", WITH_SCALAR), call.get("selMask"))


def select_by_mode(call: Call, mode: str, selection: LocalTensor | None) -> Step:
    """The compare register holds the bits, the scalar, or the address of the bits, according to the mode."""
    lanes = Lanes(call, call.T.itemsize)
    expect_own_register(call, mode)
    if mode == WITH_TENSOR:
        address = int(call.volatile().unit(CompareRegister).bytes.view(np.uint32)[0])
        bits = LocalTensor(
            "selection mask (at the address given to SetCmpMask)", np.dtype(np.uint8), address, 0, raw=True
        )
        return _plan(call, lanes, read_bits(call, lanes, bits, advances=True), call.src1)
    # The register is each core's own, and the checkers look before the step runs, so it is copied first of all.
    register = CompareRegister().bytes

    def latch(core: Core) -> None:
        register[:] = core.unit(CompareRegister).bytes

    call.setup.append(latch)
    if mode == REUSED_BITS:
        lane = lanes.positions()[1]
        return _plan(call, lanes, lambda: unpack_bits(register)[lane], call.src1, lambda marks, _: marks[lane // 8])
    assert selection is not None
    scalar = register.view(call.T)
    chosen = read_bits(call, lanes, selection, advances=True)
    return _plan(call, lanes, chosen, lambda: scalar[0], lambda marks, bits: marks[0] * ~bits)
