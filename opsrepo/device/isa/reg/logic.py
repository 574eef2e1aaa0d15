"""Bitwise logic and shifts."""

import numpy as np

from opsrepo.device.isa.reg.arithmetic import BINARY, scalar_form
from opsrepo.device.isa.reg.forms import MODE, Form, T, U, operation
from opsrepo.device.isa.reg.lanewise import FLOATS, INTEGERS, any_marks, merges, under_mask
from opsrepo.device.isa.reg.work import Batch, Line, Work, joined
from opsrepo.device.values import Array

_FUNCTIONS = {"And": np.bitwise_and, "Or": np.bitwise_or, "Xor": np.bitwise_xor}
_DECIDING = {"And": 0, "Or": 0xFF}
"""The byte that decides the result, whatever the other operand holds. Kernels mask padding away with it."""
_SHIFT_COUNT = np.dtype(np.int16)


@operation(
    f"template <{T}, {MODE}, typename U> void Not(U& dstReg, U& srcReg, MaskReg& mask)", dtypes=f"{INTEGERS} {FLOATS}"
)
def invert(line: Line) -> Work:
    return under_mask(
        line, lambda batch: ~batch.bits("srcReg"), lambda batch: batch.mark_bits("srcReg"), merges(line, False)
    )


@operation(
    *(f"template <{T}, {MODE}, typename U> void {name}({BINARY})" for name in _FUNCTIONS), dtypes=f"bool {INTEGERS}"
)
def bitwise(line: Line) -> Work:
    function, deciding = _FUNCTIONS[line.name], _DECIDING.get(line.name)

    def marks(batch: Batch) -> Array:
        result = joined(batch.mark_bits("srcReg0"), batch.mark_bits("srcReg1"))
        for name in ("srcReg0", "srcReg1") if deciding is not None else ():
            is_open = (batch.bits(name).view(np.uint8) != deciding) | (batch.mark_bits(name).view(np.uint8) != 0)
            result = (result.view(np.uint8) * is_open).view(result.dtype)
        return result

    return under_mask(
        line, lambda batch: function(batch.bits("srcReg0"), batch.bits("srcReg1")), marks, merges(line, False)
    )


@operation(
    *(
        Form(
            f"""template <{T}, {U}, {MODE}, typename S, typename V>
            void {name}(S& dstReg, S& srcReg0, V& srcReg1, MaskReg& mask)""",
            types="T:dstReg U:srcReg1",
        )
        for name in ("ShiftLeft", "ShiftRight")
    ),
    dtypes=" ".join(f"{name}:{name.removeprefix('u')}" for name in INTEGERS.split()),
    of="dstReg:srcReg1",
)
@operation(
    *(
        Form(scalar_form(name), scalar="int16_t", given={"isInt16": "std::is_same<U, int16_t>::value"})
        for name in ("ShiftLefts", "ShiftRights")
    ),
    dtypes=INTEGERS,
)
def shift(line: Line) -> Work:
    """NumPy gives 0 or -1 for a shift past the width, as the chip does."""
    if not line.constants.get("isInt16", True):
        line.unsupported(f"{line.name} takes its count only as an int16_t")
    function = np.left_shift if line.name.startswith("ShiftLeft") else np.right_shift
    names = [name for name in line.operands if name.startswith("src")]
    dtype = line["dstReg"].dtype

    def counts(batch: Batch) -> Array:
        return batch[names[1]] if names[1:] else batch.scalar(_SHIFT_COUNT)

    def values(batch: Batch) -> Array:
        by = counts(batch)
        if by.min() < 0:
            batch.raise_doubt()
        result: Array = function(batch[names[0]], np.clip(by, -1, 64).astype(dtype))
        return result

    def marks(batch: Batch) -> Array:
        found = any_marks(names)(batch)
        return np.where((counts(batch) < 0) & (found == 0), batch.doubt, found) if batch.doubt else found

    work = under_mask(line, values, marks, merges(line, False))
    work.doubt = f"{line.name} shifts by a negative count, which has no defined result"
    return work
