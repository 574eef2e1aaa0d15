"""Conversion between dtypes, and rounding to integers."""

from typing import Any

from opsrepo.device.isa.vector.rounding import convert
from opsrepo.dsl.elementwise import Operation
from opsrepo.dsl.operands import converted, lanewise, require_dtype, require_tensor
from opsrepo.dsl.tensor import DslError, Tensor, numpy_dtype, read_dtype


def cast_to(data: Tensor, dtype: Any, f1628IntegerFlag: bool = True) -> Tensor:
    """The flag promises that floats which become 8-bit integers are whole. Without it they are truncated."""
    data, dtype = require_tensor("cast_to", data), read_dtype(dtype)
    if data.dtype == dtype and not data.stands_for:
        return data
    for each in (data.dtype, dtype):
        require_dtype("cast_to", each)
    return converted(data, dtype, "CAST_TRUNC" if dtype in ("int8", "uint8") and not f1628IntegerFlag else None)


def _rounding(name: str, mode: str) -> Operation:
    def operation(raw_tensor: Tensor, dtype: Any = "int32") -> Tensor:
        if read_dtype(dtype) != "int32":
            raise DslError(f"{name} gives int32, not {dtype}. Call cast_to on its result.")
        tensor = require_tensor(name, raw_tensor)
        return lanewise(name, lambda values: convert(values, numpy_dtype("int32"), mode), tensor, dtype="int32")

    return operation


_MODES = {
    "ceil": "CAST_CEIL",
    "floor": "CAST_FLOOR",
    "round": "CAST_RINT",
    "trunc": "CAST_TRUNC",
    "round_half_up": "CAST_ROUND",
}
OPERATIONS: dict[str, Operation] = {
    "cast_to": cast_to,
    **{name: _rounding(name, mode) for name, mode in _MODES.items()},
}
