"""Activation functions, each by its documented formula."""

import math
from typing import Any

import numpy as np

from opsrepo.device.call import Call
from opsrepo.device.declarations import Planner, instruction
from opsrepo.device.isa.highlevel.composite import Function
from opsrepo.device.isa.highlevel.forms import FLOATS, REUSE, TMP, forms, supported
from opsrepo.device.isa.highlevel.lanewise import ANY_COUNT, GIVEN_COUNT, each_element, unary
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Step
from opsrepo.device.values import Array


def _sigmoid(x: Array) -> Any:
    return 1 / (1 + np.exp(-x))


def _swish(x: Array, beta: Any = 1) -> Any:
    return x * _sigmoid(beta * x)


def _gelu(x: Array) -> Any:
    """The tanh approximation, as a sigmoid."""
    return x * _sigmoid(math.sqrt(8 / math.pi) * (x + 0.044715 * x**3))


def _faster_gelu_v2(x: Array) -> Any:
    tail = 0.1444 * (np.minimum(np.abs(0.7071 * x), 1.769) - 1.769) ** 2
    return x * np.where(x < 0, tail, 1 - tail)


unary("Sigmoid", _sigmoid, on_itself=True)

_LOCALS = "T:dstLocal, T:srcLocal"
instruction(*forms("Silu", REUSE, f"{_LOCALS}, uint32_t dataSize"), pipe=Pipe.V, dtypes=FLOATS)(
    each_element(_swish, "srcLocal", rereads=["float16", "float32"])
)
instruction(
    *forms("Swish", REUSE, f"{_LOCALS}, uint32_t dataSize, [[live]] T scalarValue"), pipe=Pipe.V, dtypes=FLOATS
)(each_element(_swish, "srcLocal", "scalarValue", rereads=["float16", "float32"]))

_GELU_TEMPLATE = "typename T, bool highPrecision = false, bool highPerformance = false"
_GELU_OPERANDS = f"{_LOCALS}, {TMP}, uint32_t dataSize"


def _gelu_planner(function: Function) -> Planner:
    return each_element(function, "srcLocal", family="Gelu", in_place=True)


for _name, _function in (("Gelu", _gelu), ("FasterGelu", lambda x: _swish(x, 1.702))):
    instruction(*forms(_name, _GELU_TEMPLATE, _GELU_OPERANDS), pipe=Pipe.V, dtypes=FLOATS)(_gelu_planner(_function))

_v2_in_float = _gelu_planner(_faster_gelu_v2)
_v2_in_half = _gelu_planner(lambda x: np.where(x == 0, np.nan, _faster_gelu_v2(x)))


@instruction(*forms("FasterGeluV2", _GELU_TEMPLATE, _GELU_OPERANDS), pipe=Pipe.V, dtypes=FLOATS)
def faster_gelu_v2(call: Call) -> Step | None:
    """The sign is x / |x|, after adding 1e-12 to x. A half cannot hold that, so zero gives 0 / 0."""
    in_half = call.T.name == "float16" and not call.highPrecision and call.soc.isa == "ascend910b"
    return (_v2_in_half if in_half else _v2_in_float)(call)


# In float, the gate is worked out in dst. Narrower types go through the work space.
_IN_DST: dict[str, Any] = {"rereads": ["float32"], "on_itself": True}
_GATED = "T:dstTensor, T:srcTensor0, T:srcTensor1"
instruction(*forms("GeGLU", REUSE, f"{_GATED}, {ANY_COUNT}"), pipe=Pipe.V, dtypes=FLOATS)(
    each_element(lambda x, gate: x * _gelu(gate), "srcTensor0", "srcTensor1", **_IN_DST)
)
instruction(
    *forms("SwiGLU", REUSE, f"{_GATED}, [[live]] const float& scalarValue, {ANY_COUNT}"), pipe=Pipe.V, dtypes=FLOATS
)(each_element(lambda x, gate, beta: x * _swish(gate, beta), "srcTensor0", "srcTensor1", "scalarValue", **_IN_DST))
instruction(
    *forms("ReGlu", REUSE, f"{_GATED}, {GIVEN_COUNT}"),
    pipe=Pipe.V,
    dtypes=supported("float16 bfloat16 float32", ascend310p="float16 float32"),
)(
    each_element(
        lambda x, gate: x * np.maximum(gate, 0), "srcTensor0", "srcTensor1", reread_operands=slice(1), **_IN_DST
    )
)
