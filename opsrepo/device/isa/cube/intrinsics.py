"""The compiler's intrinsics for the Atlas A2's cube unit, on raw pointers. They share the tensor API's planners."""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numpy as np

from opsrepo.device.call import Call
from opsrepo.device.declarations import Planner, instruction
from opsrepo.device.isa.cube import copies, fixpipe, image_loads, loads, mmad
from opsrepo.device.isa.cube.layouts import SIDE
from opsrepo.device.isa.cube.operands import cube_dtypes, placed, pointer_into
from opsrepo.device.isa.movement.copies import copy_rows
from opsrepo.device.memory.spaces import Space
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Step
from opsrepo.device.values import BLOCK, INT4, Tensor

_SPACES = {"gm": Space.GM, "cbuf": Space.L1, "ca": Space.L0A, "cb": Space.L0B, "cc": Space.L0C, "fbuf": Space.FIXPIPE}
_TU = "template <typename T, typename U> void"
_BURSTS = "uint16_t nBurst, uint16_t lenBurst, uint16_t srcGap, uint16_t dstGap"
_REPEATS = "uint16_t startIndex, uint8_t repeatTimes, uint16_t srcStride"
_MAD = "__cc__ T* dst, const __ca__ U* fm, const __cb__ S* filter"
_SIZES = """uint16_t m, uint16_t k, uint16_t n, uint8_t unitFlag, bool kDirectionAlign, bool cmatrixSource,
    bool cmatrixInitVal"""


def _intrinsic(*forms: str, pipe: Pipe = Pipe.MTE1) -> Callable[[Planner], Planner]:
    return instruction(*forms, pipe=pipe, dtypes=cube_dtypes(on_950=""), namespace="")


def _between(name: str, parameters: str) -> str:
    """The name says which memories the pointers are in."""
    source, target = _route(name)
    return f"{_TU} {name}(__{target}__ T* dst, const __{source}__ U* src, {parameters})"


def _route(name: str) -> list[str]:
    return [word for word in name.split("_") if word in _SPACES]


def _ends(call: Call) -> tuple[Any, Any]:
    source, target = _route(call.name)
    dst, src = placed(call, call.dst, _SPACES[target]), placed(call, call.src, _SPACES[source])
    return (dst.view(INT4), src.view(INT4)) if call.name.endswith("_s4") else (dst, src)


def _given(call: Call, **more: object) -> SimpleNamespace:
    return SimpleNamespace(**{**more, **call.plan.arguments})


@_intrinsic(
    _between("copy_gm_to_cbuf", f"uint8_t sid, {_BURSTS}, pad_t padMode = PAD_NONE"),
    _between("copy_cbuf_to_gm", f"uint8_t sid, {_BURSTS}"),
)
def copy_blocks(call: Call) -> Step:
    if call.get("padMode", "PAD_NONE") != "PAD_NONE":
        call.unsupported(f"{call.name} is not emulated with a padMode")
    dst_pitch, src_pitch = ((call.lenBurst + gap) * BLOCK for gap in (call.dstGap, call.srcGap))
    return copy_rows(call, *_ends(call), call.nBurst, call.lenBurst * BLOCK, dst_pitch, src_pitch)


@_intrinsic(
    *(
        _between(
            f"copy_gm_to_cbuf_multi_nd2nz_{size}",
            """uint8_t sid, uint16_t ndNum, uint16_t nValue, uint16_t dValue, uint16_t srcNdMatrixStride,
            uint16_t srcDValue, uint16_t dstNzC0Stride, uint16_t dstNzNStride, uint16_t dstNzMatrixStride""",
        )
        for size in ("b8", "b16", "b32s")
    )
)
def copy_to_nz(call: Call) -> Step | None:
    dtype = f"u{int(call.name.rpartition('_b')[2].rstrip('s')) // 8}"
    dst, src = _ends(call)
    return copies.copy_to_nz(call, dst.view(dtype), src.view(dtype), _given(call))


@_intrinsic(
    f"template <typename U> void copy_cbuf_to_bt(uint64_t dst, const __cbuf__ U* src, uint16_t widens, {_BURSTS})",
    _between("copy_cbuf_to_fbuf", _BURSTS),
)
def copy_to_table(call: Call) -> Step | None:
    if call.has("widens"):
        dst: Tensor = pointer_into(Space.BIAS, "dst", np.dtype(np.float32), call.dst)
        src = placed(call, call.src, Space.L1).view(np.float16 if call.widens else np.float32)
    else:
        dst, src = (each.view(np.uint64) for each in _ends(call))
    return copies.copy_to_table(call, dst, src, call.nBurst, call.lenBurst, call.srcGap, call.dstGap)


@_intrinsic(
    *(
        _between(f"load_cbuf_to_{target}", f"{_REPEATS}, {rest}")
        for target in ("ca", "cb", "ca_s4", "cb_s4")
        for rest in (
            "uint16_t dstGap, uint8_t sid, bool ifTranspose, int32_t addrMode",
            "uint8_t sid, bool ifTranspose, int32_t addrMode = 0",
        )
    ),
    *(
        _between(f"load_gm_to_{target}", f"{_REPEATS}, uint16_t dstGap, uint8_t sid, int32_t addrMode = 0")
        for target in ("ca", "cb", "cbuf")
    ),
)
def load_fractals(call: Call) -> Step | None:
    dst, src = _ends(call)
    if call.addrMode and call.get("ifTranspose"):
        call.unsupported(f"{call.name} is not emulated to transpose in descending order")
    given = _given(call, dstGap=0, ifTranspose=False)
    return loads.load_fractals(call, dst, src.view(dst.dtype), given, bool(call.addrMode))


@_intrinsic(
    *(
        _between(f"load_cbuf_to_{target}", f"{_REPEATS}, uint16_t dstGap, bool addrMode, uint16_t dstFracGap")
        for target in ("ca_transpose", "cb_transpose", "cb_transpose_s4")
    )
)
def load_squares(call: Call) -> Step | None:
    dst, src = _ends(call)
    if call.addrMode:
        call.unsupported(f"{call.name} is not emulated in descending order")
    return loads.load_squares(call, dst, src.view(dst.dtype), _given(call))


@_intrinsic(
    *(_between(f"img2colv2_cbuf_to_{target}", image_loads.WINDOW_PARAMETERS) for target in ("ca", "cb", "ca_s4"))
)
def load_image(call: Call) -> Step | None:
    dst, src = _ends(call)
    return image_loads.load_image(call, dst, src.view(dst.dtype), _given(call))


@_intrinsic(
    *(
        f"{_TU} create_{target}_matrix{suffix}(__{target}__ T* dst, int64_t config, U value)"
        for target in ("cbuf", "ca", "cb")
        for suffix in ("", "_bf16")
    )
)
def fill(call: Call) -> Step | None:
    dst = placed(call, call.dst, _SPACES[_route(call.name)[0]]).view(call.U)
    repeats, blocks, gap = (call.config >> at & 0x7FFF for at in (0, 16, 32))
    return copies.fill(call, dst, repeats, blocks, gap, call.value)


@instruction(
    *(
        f"template <typename T, typename U, typename S> void mad({_MAD}, {bias}{_SIZES})"
        for bias in ("", "uint64_t bias, ")
    ),
    pipe=Pipe.M,
    dtypes=mmad.DTYPES,
    namespace="",
)
@_intrinsic(f"template <typename T, typename U, typename S> void mad_s4({_MAD}, {_SIZES})", pipe=Pipe.M)
def multiply(call: Call) -> Step | None:
    fm, weights = (each.view(INT4) if call.name == "mad_s4" else each for each in (call.fm, call.filter))
    bias = pointer_into(Space.BIAS, "bias", call.T, call.bias) if call.has("bias") and call.cmatrixSource else None
    return mmad.multiply(call, call.dst, fm, weights, _given(call), bias)


@_intrinsic(
    *(
        _between(
            f"copy_matrix_cc_to_{target}",
            """uint8_t sid, uint16_t nSize, uint16_t mSize, uint32_t dstStride, uint16_t srcStride, uint8_t unitFlag,
            QuantMode_t quantPre, uint8_t reluPre, bool channelSplit, bool nz2ndEn""",
        )
        for target in ("gm", "cbuf")
    ),
    pipe=Pipe.FIX,
)
def drain(call: Call) -> Step | None:
    return fixpipe.drain_by_registers(call, _given(call))


@_intrinsic(
    *(
        f"void set_{name}(uint64_t config)"
        for name in ("fmatrix", "fmatrix_b", "padding", "l3d_rpt", "l1_3d_size", "nd_para", "quant_pre", "fpc")
    ),
    pipe=Pipe.S,
)
def set_register(call: Call) -> None:
    bits = call.config
    low, middle, high = (bits >> at & 0xFFFF for at in (0, 16, 32))
    image = (low, middle, *bits.to_bytes(8, "little")[4:])
    name, value = {
        "set_fmatrix": ("left_image", image),
        "set_fmatrix_b": ("right_image", image),
        "set_padding": ("image_padding", bits.to_bytes(8, "little")[:4]),
        "set_l3d_rpt": ("image_repeat", (low, middle & 0xFF, middle >> 8 & 1)),
        "set_l1_3d_size": ("image_boundary", bits),
        "set_nd_para": ("fixpipe_matrices", (low, middle * SIDE, high)),
        "set_quant_pre": ("fixpipe_word", bits),
        "set_fpc": ("fixpipe_words", (bits >> 8 & 0xFF) << 7),
    }[call.name]
    call.set_registers(**{name: value})
    if call.name == "set_fpc" and bits >> 63:
        call.order_after.append(fixpipe.clear_unit_flags)
