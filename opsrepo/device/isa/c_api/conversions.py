"""Casts, whose names hold both types and the rounding mode, and the conversions that scale."""

from types import SimpleNamespace

import numpy as np

from opsrepo.device.call import Call
from opsrepo.device.declarations import DTypes
from opsrepo.device.isa.c_api.spelling import T, counted, function, strides
from opsrepo.device.isa.vector import cast, fused
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Step

_UNARY = strides("dst src", "uint16_t")
_NARROW_STRIDES = """uint8_t repeat, uint16_t dst_block_stride, uint16_t src_block_stride, uint8_t dst_repeat_stride,
    uint8_t src_repeat_stride"""
_WORDS = {"float32": "float", "float16": "half"}
_SUFFIXES = {"NONE": "", "RINT": "_rn", "FLOOR": "_rd", "CEIL": "_ru", "ROUND": "_rna", "TRUNC": "_rz", "ODD": "_ro"}


def _cast(name: str, source: str, target: str, mode: str) -> None:
    types = (_WORDS.get(each, "int4b_t" if each == "int4" else f"{each}_t") for each in (target, source))
    head = "void {}(__ubuf__ {}* dst, __ubuf__ {}* src".format(name, *types)
    repeats = _NARROW_STRIDES if source == "int4" or "deq" in name else _UNARY
    counted(head, repeats, spells="Cast", roundMode=mode)(cast.cast)


for _pair, _modes in cast.ATLAS_A2_MODES.items():
    _source, _target = _pair.split(":")
    for _mode in _modes if _pair != "int32:float16" else ():
        _stem = f"{_WORDS.get(_source, _source)}2{_WORDS.get(_target, _target)}"
        _cast(f"asc_{_stem}{_SUFFIXES[_mode.removeprefix('CAST_')]}", _source, _target, _mode)
_cast("asc_deq_int322half", "int32", "float16", "CAST_NONE")

for _stem in ("deq", "vdeq"):
    for _half in "hl":
        counted(
            f"{T} asc_{_stem}_int162b8_{_half}(__ubuf__ T* dst, __ubuf__ int16_t* src",
            _NARROW_STRIDES,
            dtypes=DTypes("int8 uint8"),
            U=np.dtype(np.int16),
            isVecDeq=_stem == "vdeq",
            halfBlock=_half == "h",
        )(fused.cast_dequantise)


@function(
    "void asc_set_deq_scale(__ubuf__ uint64_t* tmp, float scales[16], int16_t offsets[16], bool sign_modes[16])",
    pipe=Pipe.S,
)
def set_quantisation_table(call: Call) -> Step | None:
    call.give(vdeq=call.tmp, vdeqInfo=SimpleNamespace(scale=call.scales, offset=call.offsets, sign=call.sign_modes))
    return fused.set_quantisation_table(call)
