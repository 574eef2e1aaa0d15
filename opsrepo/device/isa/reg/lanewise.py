"""The two usual kinds of work: computing lane by lane under a mask, and moving lanes about."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from opsrepo.device.isa.reg.work import UNSIGNED, Batch, Line, Results, Work, byte_marks, joined
from opsrepo.device.isa.vector.complex_numbers import as_dtype, on_complex32
from opsrepo.device.isa.vector.rounding import saturated
from opsrepo.device.isa.vector.saturation import halves_saturate
from opsrepo.device.values import COMPLEX32, Array

Function = Callable[..., Any]
Operands = Callable[[str], Array]
"""Gives an operand's lanes as unsigned integers, or their marks in that shape."""

FLOATS = "float16 float32"
INTEGERS = "int8 uint8 int16 uint16 int32 uint32 int64 uint64"
NUMBERS = f"{INTEGERS} {FLOATS} bfloat16"
COMPLEX = "complex32 complex64"


def merges(line: Line, can_merge: bool) -> bool:
    """Whether inactive lanes keep their values."""
    mode = line.constants.get("mode")
    if mode == "MERGING" and not can_merge:
        line.unsupported(f"{line.name} has no MaskMergeMode::MERGING", "compute with ZEROING, then Select or Move")
    return mode == "MERGING"


def under_mask(line: Line, values: Callable[[Batch], Array], marks: Callable[[Batch], Array], merging: bool) -> Work:
    """For one result, of which `values` and `marks` give all lanes."""
    lanes, size = line["dstReg"].lanes, line["dstReg"].dtype.itemsize
    if "mask" not in line.operands:
        return Work(values, marks, keeps_lanes=True)

    def compute(batch: Batch) -> Array:
        result, active = values(batch), batch.active(lanes)
        if active is None:
            return result
        bits = result.view(UNSIGNED[size])
        return np.where(active, bits, batch.bits("dstReg")) if merging else bits * active

    def follow(batch: Batch) -> Array:
        result, active = marks(batch), batch.active(lanes)
        result = result if result.dtype.itemsize == size else byte_marks(result, size)
        if active is not None:
            result = np.where(active, result, batch.mark_bits("dstReg")) if merging else result * active
        return result if batch.masks_are_fixed else joined(result, byte_marks(batch.choice_marks(lanes), size))

    return Work(compute, follow, reads_results=merging, keeps_lanes=True, is_masked=not merging)


def any_marks(names: Sequence[str]) -> Callable[[Batch], Array]:
    return lambda batch: functools.reduce(np.maximum, map(batch.marks, names))


def lanewise(
    line: Line,
    function: Function,
    *sources: str,
    can_merge: bool = False,
    can_saturate: bool = True,
) -> Work:
    """`function` takes the sources, among which `scalarValue` may be. By default they are the operands named src..."""
    sources = sources or tuple(name for name in line.operands if name.startswith("src"))
    registers = [name for name in sources if name != "scalarValue"]
    dtype, scalar_dtype = line["dstReg"].dtype, line[registers[0]].dtype
    if scalar_dtype == COMPLEX32:
        function = on_complex32(function, dtype)
    saturates = can_saturate and dtype == np.float16 and halves_saturate(line.call)

    def values(batch: Batch) -> Array:
        result = function(*[batch.scalar(scalar_dtype) if name == "scalarValue" else batch[name] for name in sources])
        result = result if result.dtype == dtype else as_dtype(result, dtype)
        return saturated(result) if saturates else result

    work = under_mask(line, values, any_marks(registers), merges(line, can_merge))
    work.reads_results |= "dstReg" in sources
    return work


def moving(move: Callable[[Operands, Batch], Results], *, keeps_lanes: bool = False) -> Work:
    """`move` only copies the lanes that it is given, or puts zeros. So it moves their marks too."""
    return Work(
        lambda batch: move(batch.bits, batch), lambda batch: move(batch.mark_bits, batch), keeps_lanes=keeps_lanes
    )


def defined(compute: Callable[[Batch], Array]) -> Work:
    """For a result that depends on no register."""
    return Work(compute, lambda batch: np.zeros((1, 1), np.uint8))
