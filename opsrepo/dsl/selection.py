"""Comparisons, the logic on their results, and choosing by them."""

from collections.abc import Callable
from typing import Any

import numpy as np

from opsrepo.device.isa.operands import pack_bits
from opsrepo.device.isa.vector.compare import TESTS
from opsrepo.device.values import Array
from opsrepo.dsl.elementwise import Operation
from opsrepo.dsl.operands import lanewise, require_tensor
from opsrepo.dsl.tensor import Const, DslError, Extent, Tensor, filled, is_scalar

_LOGIC: dict[str, Callable[..., Any]] = {
    "logic_and": np.logical_and,
    "logic_or": np.logical_or,
    "logic_not": np.logical_not,
}


def _choice(name: str, what: str, value: object, known: Any) -> None:
    if value not in list(known):
        raise DslError(f"the {what} of {name} is {value!r:.80}. Give one of {', '.join(known)}.")


def _compared(name: str, lhs: Tensor, rhs: Any, operation: str) -> Tensor:
    _choice(name, "operation", operation, [each.lower() for each in TESTS])
    return lanewise(name, TESTS[operation.upper()], require_tensor(name, lhs), rhs, dtype="bool")


def vcmp(lhs: Tensor, rhs: Any, operation: str = "lt", mode: str = "bool") -> Tensor:
    """The mode `bit` packs eight results into each uint8."""
    _choice("vcmp", "mode", mode, ("bool", "bit"))
    truths = _compared("vcmp", lhs, rhs, operation)
    if mode == "bool":
        return truths
    if not lhs.shape or lhs.shape[-1] % 8:
        raise DslError(f"vcmp in the mode 'bit' needs a last extent that is a multiple of 8, but was given {lhs}.")
    shape = [*lhs.shape[:-1], Extent(lhs.shape[-1] // 8)]
    return Tensor("pack", shape, "uint8", [truths], lambda bits: pack_bits(bits).reshape(shape))


def vlogic(lhs: Tensor, rhs: Tensor | None = None, operation: str = "logic_and") -> Tensor:
    _choice("vlogic", "operation", operation, _LOGIC)
    operands = (lhs,) if operation == "logic_not" else (lhs, rhs)
    return lanewise("vlogic", _LOGIC[operation], *(require_tensor("vlogic", each) for each in operands))


def vsel(condition: Tensor, lhs: Any, rhs: Any) -> Tensor:
    condition = require_tensor("vsel", condition)
    if condition.dtype not in ("bool", "uint8") or not condition.shape:
        raise DslError(f"the condition of vsel is bool, or uint8 with eight bits to an element, but not {condition}.")
    if condition.dtype == "uint8":
        shape = [*condition.shape[:-1], Extent(condition.shape[-1] * 8)]
        condition = Tensor("unpack", shape, "bool", [condition], _unpack_bits)
    stated = next((each.dtype for each in (lhs, rhs) if isinstance(each, Const)), "float16")
    return _selected("vsel", condition, lhs, rhs, stated)


def vcmpsel(lhs: Tensor, rhs: Any = None, operation: str = "lt", slhs: Any = None, srhs: Any = None) -> Tensor:
    """`slhs` where the comparison holds, else `srhs`. The defaults are the documented ones."""
    condition = _compared("vcmpsel", lhs, 2.0 if rhs is None else rhs, operation)
    if srhs is None:
        srhs = rhs if isinstance(rhs, Tensor) else 0.0
    return _selected("vcmpsel", condition, lhs if slhs is None else slhs, srhs, lhs.dtype)


def _unpack_bits(packed: Array) -> Array:
    return np.unpackbits(packed, axis=-1, bitorder="little")


def _selected(name: str, condition: Tensor, lhs: Any, rhs: Any, dtype_of_scalars: str) -> Tensor:
    if is_scalar(lhs) and is_scalar(rhs):
        lhs = filled(lhs, dtype_of_scalars, condition.shape)
    result = lanewise(name, lambda left, right, truths: np.where(truths, left, right), lhs, rhs)
    if result.shape != condition.shape:
        raise DslError(
            f"the condition of {name} covers the shape {condition.shape}, but its values have {result.shape}."
        )
    result.inputs = [*result.inputs, condition]
    return result


OPERATIONS: dict[str, Operation] = {"vcmp": vcmp, "vlogic": vlogic, "vsel": vsel, "vcmpsel": vcmpsel}
