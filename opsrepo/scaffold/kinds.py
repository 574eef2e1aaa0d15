"""The kinds of operator that genop starts from, and the parameters that each has when no prototype gives them."""

from typing import Literal, get_args

from opsrepo.model.definition import OperatorDefinition, Parameter
from opsrepo.model.dtype import dtype_named
from opsrepo.model.names import pascal_case

Kind = Literal["elementwise", "rowwise", "reduction", "matmul"]
KINDS: tuple[Kind, ...] = get_args(Kind)

_FLOATS = "float32 float16"
_PARAMETERS: dict[Kind, dict[str, str]] = {
    "elementwise": dict.fromkeys(("x1", "x2", "y"), f"{_FLOATS} int32"),
    "rowwise": dict.fromkeys(("x", "y"), _FLOATS),
    "reduction": dict.fromkeys(("x", "y"), _FLOATS),
    "matmul": {"a": "float16 float32", "b": "float16 float32", "bias": "float32 float32", "y": "float16 float32"},
}
"""The dtypes of each. The last is the output."""


def own_definition(kind: Kind, name: str) -> OperatorDefinition:
    *inputs, output = (
        Parameter(parameter, "required", tuple(map(dtype_named, dtypes.split())), ("ND",) * len(dtypes.split()))
        for parameter, dtypes in _PARAMETERS[kind].items()
    )
    return OperatorDefinition(pascal_case(name), tuple(inputs), (output,))
