"""The cube unit's functions. The Atlas A2 and ascend950 share many names, and give them different parameters."""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numpy as np

from opsrepo.device.call import Call
from opsrepo.device.declarations import DTypes, Planner
from opsrepo.device.isa.c_api.copies import size_in_blocks
from opsrepo.device.isa.c_api.spelling import ALL, TU, T, function
from opsrepo.device.isa.cube import copies, fixpipe, image_loads, loads, mmad
from opsrepo.device.isa.cube.layouts import c0_of
from opsrepo.device.isa.cube.operands import cube_dtypes, is_950, placed, pointer_into
from opsrepo.device.isa.movement.copies import copy_rows
from opsrepo.device.memory.spaces import Space
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Step
from opsrepo.device.values import BLOCK, INT4

ON_A2, ON_950, ON_BOTH = cube_dtypes(on_950=""), cube_dtypes("", on_950="*"), cube_dtypes()

_MEMORIES = {
    "gm": ("__gm__", Space.GM), "l1": ("__cbuf__", Space.L1), "l0a": ("__ca__", Space.L0A),
    "l0b": ("__cb__", Space.L0B), "l0c": ("__cc__", Space.L0C), "fb": ("__fbuf__", Space.FIXPIPE),
}  # fmt: skip
_BURSTS = "uint16_t nBurst, uint16_t lenBurst, uint16_t srcGap, uint16_t dstGap"
_FRACTALS = "uint16_t startIndex, uint8_t repeatTimes, uint16_t srcStride, uint16_t dstGap"
_DRAINED = "uint16_t nSize, uint16_t mSize, uint32_t dstStride, uint16_t srcStride"
_MODE = "[[derived]] QuantMode_t quantPre = static_cast<QuantMode_t>(mode)"

_Between = Callable[[Call, Any, Any], Step | None]
"""A planner that is also given the destination and the source."""


def _copy(names: str, *parameters: str, on: DTypes, elements: str = "T T") -> Callable[[_Between], _Between]:
    """Declares asc_copy_<name>, where a name such as l12l0a_trans begins with its two memories."""

    def declare(planner: _Between) -> _Between:
        for name in names.split():
            route = name.partition("_")[0]
            [(source, target)] = [(a, b) for a in _MEMORIES for b in _MEMORIES if f"{a}2{b}" == route]
            (to, there), (origin, here), (dst, src) = _MEMORIES[target], _MEMORIES[source], elements.split()
            head = {"void": "void", "T": T, "U": TU}[src]
            forms = (f"{head} asc_copy_{name}({to} {dst}* dst, {origin} {src}* src, {each})" for each in parameters)
            function(*forms, dtypes=on, pipe=Pipe.MTE1, sync=ALL)(_with_ends(planner, there, here))
        return planner

    return declare


def _with_ends(planner: _Between, target: Space, source: Space) -> Planner:
    return lambda call: planner(call, placed(call, call.dst, target), placed(call, call.src, source))


def _given(call: Call, **more: object) -> SimpleNamespace:
    return SimpleNamespace(**{**call.plan.arguments, **more})


@_copy("gm2l1", "uint32_t size", on=ON_A2, elements="void void")
@_copy("gm2l1 l12gm", _BURSTS, on=ON_A2, elements="void void")
def copy_blocks(call: Call, dst: Any, src: Any) -> Step:
    size_in_blocks(call)
    dst_pitch, src_pitch = ((call.lenBurst + gap) * BLOCK for gap in (call.dstGap, call.srcGap))
    return copy_rows(call, dst, src, call.nBurst, call.lenBurst * BLOCK, dst_pitch, src_pitch)


@_copy(
    "gm2l1",
    "uint32_t nBurst, uint32_t lenBurst, uint8_t padMode, uint64_t srcStride, uint32_t dstStride",
    on=ON_950,
    elements="void void",
)
def copy_one_burst(call: Call, dst: Any, src: Any) -> Step:
    if call.padMode or call.nBurst > 1:
        call.unsupported(f"{call.name} is emulated on {call.soc.name} only for one burst, with no padding")
    return copy_rows(call, dst, src, call.nBurst, *[call.lenBurst * BLOCK] * 3)


@_copy(
    "gm2l1_nd2nz",
    """uint16_t ndNum, uint16_t nValue, uint16_t dValue, uint16_t srcNdMatrixStride, uint16_t srcDValue,
    uint16_t dstNzC0Stride, uint16_t dstNzNStride, uint16_t dstNzMatrixStride""",
    on=ON_A2,
)
def copy_to_nz(call: Call, dst: Any, src: Any) -> Step | None:
    return copies.copy_to_nz(call, dst, src, _given(call))


@function("void asc_set_gm2l1_nz_para(uint64_t config)", dtypes=ON_950, pipe=Pipe.S)
def set_nz_strides(call: Call) -> None:
    call.set_registers(nz_strides=tuple(call.config >> at & 0xFFFF for at in (0, 16, 32, 48)))


@_copy(
    "gm2l1_nd2nz gm2l1_dn2nz",
    "uint64_t rowBytes, uint8_t cacheMode, uint16_t nValue, uint32_t dValue, uint64_t matrixBytes, bool enableSmallC0",
    on=ON_950,
)
def copy_to_nz_by_register(call: Call, dst: Any, src: Any) -> Step | None:
    count, row, group, matrix = fixpipe.required_setting(call, "nz_strides", "asc_set_gm2l1_nz_para")
    size = call.T.itemsize
    if call.rowBytes % size or call.matrixBytes % size:
        call.unsupported(f"{call.name}'s source strides count bytes, and must be whole elements of {call.T}")
    source = {"srcDValue": call.rowBytes // size, "srcNdMatrixStride": call.matrixBytes // size}
    target = {"dstNzNStride": row, "dstNzC0Stride": group, "dstNzMatrixStride": matrix * c0_of(call.T)}
    shape = _given(call, ndNum=count, **source, **target)
    return copies.copy_to_nz(call, dst, src, shape, is_by_columns=call.name.endswith("dn2nz"))


@_copy("l12fb", _BURSTS, "uint32_t size", on=ON_BOTH, elements="void void")
def copy_words(call: Call, dst: Any, src: Any) -> Step | None:
    size_in_blocks(call)
    bursts = call.nBurst, call.lenBurst, call.srcGap, call.dstGap
    return copies.copy_to_table(call, dst.view(np.uint64), src.view(np.uint64), *bursts, unit=64 * is_950(call))


@function(
    *(
        f"{T} asc_copy_l12bt(uint64_t dst, __cbuf__ T* src, {rest})"
        for rest in (f"bool widens, {_BURSTS}", "uint32_t size")
    ),
    dtypes=ON_BOTH,
    pipe=Pipe.MTE1,
    sync=ALL,
)
def copy_bias(call: Call) -> Step | None:
    size_in_blocks(call)
    dst, src = pointer_into(Space.BIAS, "dst", np.dtype(np.float32), call.dst), placed(call, call.src, Space.L1)
    narrow = call.T if is_950(call) and call.T.name == "bfloat16" else np.float16
    src = src.view(narrow if call.get("widens") else np.float32)
    return copies.copy_to_table(call, dst, src, call.nBurst, call.lenBurst, call.srcGap, call.dstGap)


@_copy("gm2l1 gm2l0a gm2l0b l12l0a l12l0b", _FRACTALS, on=ON_A2)
def load_fractals(call: Call, dst: Any, src: Any) -> Step | None:
    return loads.load_fractals(call, dst, src, _given(call, ifTranspose=False))


@_copy("l12l0a_trans l12l0b_trans", f"{_FRACTALS}, bool descends, uint16_t dstFracGap", on=ON_A2)
@_copy("l12l0b_trans", f"{_FRACTALS}, uint16_t dstFracGap, uint16_t srcFracGap", on=ON_950)
def load_squares(call: Call, dst: Any, src: Any) -> Step | None:
    if call.get("descends"):
        call.unsupported(f"{call.name} is not emulated in descending order")
    return loads.load_squares(call, dst, src, _given(call))


@_copy(
    "l12l0a l12l0b l12l0a_transpose l12l0b_transpose",
    """uint16_t mStartPosition, uint16_t kStartPosition, uint8_t mStep, uint8_t kStep, int16_t srcStride,
    uint16_t dstStride""",
    on=ON_950,
)
def load_window(call: Call, dst: Any, src: Any) -> Step | None:
    call.give(dst=dst, src=src, window=_given(call, ifTranspose=call.name.endswith("transpose")))
    return loads.load_window(call)


@_copy("l12l0a l12l0b", image_loads.WINDOW_PARAMETERS, on=ON_A2)
def load_image(call: Call, dst: Any, src: Any) -> Step | None:
    return image_loads.load_image(call, dst, src, _given(call))


def _product(name: str, switch: str) -> str:
    return f"""template <typename T, typename U, typename S> void {name}(__cc__ T* dst, __ca__ U* fm, __cb__ S* filter,
    uint16_t m, uint16_t k, uint16_t n, uint8_t unitFlag, bool {switch}, bool cmatrixSource, bool cmatrixInitVal)"""


@function(
    *(_product(name, "kDirectionAlign") for name in ("asc_mmad", "asc_mmad_s4")),
    dtypes=cube_dtypes(mmad.TYPES_OF_A2, of="T:U:S", on_950=""),
    pipe=Pipe.M,
    sync=ALL,
)
@function(
    _product("asc_mmad", "disableGemv"),
    dtypes=cube_dtypes("", of="T:U:S", on_950=mmad.TYPES_OF_950),
    pipe=Pipe.M,
    sync=ALL,
)
def multiply(call: Call) -> Step | None:
    if (call.U == INT4) != call.name.endswith("_s4"):
        call.unsupported(f"{call.name} does not take {call.U}", "asc_mmad_s4 is for int4b_t, and asc_mmad for the rest")
    return mmad.multiply(call, call.dst, call.fm, call.filter, _given(call))


@function(
    "void asc_set_l0c2gm_config(uint64_t reluWords, uint64_t words, bool clearsUnitFlags)", dtypes=ON_BOTH, pipe=Pipe.S
)
def set_words(call: Call) -> None:
    """Addresses count 128 bytes."""
    call.set_registers(fixpipe_words=(call.words & 0xFF) << 7)
    if call.clearsUnitFlags:
        call.order_after.append(fixpipe.clear_unit_flags)


@_copy(
    "l0c2gm l0c2l1",
    f"{_DRAINED}, uint8_t unitFlag, uint64_t mode, uint8_t reluPre, bool channelSplit, bool nz2ndEn, {_MODE}",
    on=ON_A2,
    elements="T U",
)
@_copy(
    "l0c2gm",
    f"""{_DRAINED}, uint8_t cacheMode, uint8_t clip_relu_pre, uint8_t unitFlag, uint64_t mode, uint8_t reluPre,
    bool channelSplit, bool nz2ndEn, uint64_t quant_post, uint8_t relu_post, bool clip_relu_post, uint8_t eltwise_op,
    bool eltwise_antq_en, bool c0_pad_en, bool broadcast_en, bool nz2dn_en, {_MODE}""",
    on=ON_950,
    elements="T U",
)
def drain(call: Call, dst: Any, src: Any) -> Step | None:
    further = "clip_relu_pre quant_post relu_post clip_relu_post eltwise_op eltwise_antq_en c0_pad_en broadcast_en"
    for name in filter(call.get, [*further.split(), "nz2dn_en"]):
        call.unsupported(f"{call.name} is not emulated with {name}")
    call.give(dst=dst, src=src)
    return fixpipe.drain_by_registers(call, _given(call), stride_in_elements=is_950(call))
