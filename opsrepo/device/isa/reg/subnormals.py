"""The instructions for quotients, roots, exponentials and logarithms take subnormal operands and results as 0."""

from opsrepo.device.isa.reg.lanewise import Function
from opsrepo.device.isa.reg.work import UNSIGNED
from opsrepo.device.values import Array

_EXPONENT_BITS = {2: 0x7C00, 4: 0x7F80_0000}


def flushed(values: Array) -> Array:
    """Signs are kept."""
    size = values.itemsize
    bits = values.view(UNSIGNED[size])
    exponents = bits & _EXPONENT_BITS[size]
    if exponents.min():
        return values
    result: Array = (bits * (exponents != 0) | bits & 1 << 8 * size - 1).view(values.dtype)
    return result


def flushing(function: Function) -> Function:
    return lambda *sources: flushed(function(*map(flushed, sources)).astype(sources[0].dtype, copy=False))
