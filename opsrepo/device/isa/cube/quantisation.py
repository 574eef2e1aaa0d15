"""What the Fixpipe does to the values that it takes from L0C: ReLU, scaling and narrowing."""

from typing import Any, NamedTuple

import numpy as np

from opsrepo.device.values import Array
from opsrepo.model.soc import Soc


class Mode(NamedTuple):
    source: str
    targets: tuple[str, ...]
    words: str
    """How many quantisation words it takes: "none", "one", or "columns" for one for each column."""
    is_for_950: bool = False


def _scaled(name: str, source: str, targets: str, is_for_950: bool = False) -> dict[str, Mode]:
    kinds = ((name, "one"), (f"V{name}", "columns"))
    return {spelling: Mode(source, tuple(targets.split()), words, is_for_950) for spelling, words in kinds}


MODES = {
    "F322F16": Mode("float32", ("float16",), "none"),
    "F322BF16": Mode("float32", ("bfloat16",), "none"),
    **_scaled("DEQF16", "int32", "float16"),
    **_scaled("REQ8", "int32", "int8 uint8"),
    **_scaled("QF322B8_PRE", "float32", "int8 uint8"),
    **_scaled("QS322BF16_PRE", "int32", "bfloat16", is_for_950=True),
    **_scaled("QF322F16_PRE", "float32", "float16", is_for_950=True),
    **_scaled("QF322BF16_PRE", "float32", "bfloat16", is_for_950=True),
    **_scaled("QF322F32_PRE", "float32", "float32", is_for_950=True),
    **_scaled("QF322FP8_PRE", "float32", "float8_e4m3fn", is_for_950=True),
}
"""By the enumerators of QuantMode_t, apart from NoQuant."""


def modes_for(source: np.dtype[Any], target: np.dtype[Any], soc: Soc) -> list[str]:
    """Those that make the one dtype from the other."""
    present = ((name, mode) for name, mode in MODES.items() if soc.isa == "ascend950" or not mode.is_for_950)
    fitting = [name for name, mode in present if mode.source == source.name and target.name in mode.targets]
    return ["NoQuant"] * (source == target) + fitting


def scales_of(words: Array) -> Array:
    """The chip keeps ten bits of each fraction."""
    return (words & 0xFFFF_E000).astype(np.uint32).view(np.float32)


def has_bad_scale(words: Array) -> bool:
    """Whether one is infinite, NaN or subnormal, which the chip does not take."""
    sizes = np.abs(scales_of(words))
    return bool((~np.isfinite(sizes) | ((sizes > 0) & (sizes < np.finfo(np.float32).tiny))).any())


def quantise(values: Array, target: np.dtype[Any], soc: Soc, words: Array | None = None, relu: bool = False) -> Array:
    """`values` are L0C's. `words` are uint64, and broadcast against them; with none, it is a plain conversion."""
    if relu:
        values = np.maximum(values, 0)
    if words is None:
        return values.astype(target, copy=False)
    fields = words.astype(np.int64)
    if values.dtype.kind == "i" and soc.isa != "ascend950" and (shifts := fields >> 36 & 1).any():
        values = np.where(shifts, np.clip(values >> (fields >> 32 & 0xF) + 1, -(2**15), 2**15 - 1), values)
    scaled: Array = values.astype(np.float32) * scales_of(words)
    if target.kind not in "iu":
        return scaled.astype(target)
    offsets = (fields >> 37 & 0xFF) - (fields >> 37 & 0x100)
    # The word says whether the result is signed, whatever the tensor's dtype.
    low = -128 * (fields >> 46 & 1)
    whole = np.rint(np.clip(np.nan_to_num(scaled), -256, 255)).astype(np.int16)
    narrow: Array = np.clip(whole + offsets, low, low + 255).astype(target)
    return narrow
