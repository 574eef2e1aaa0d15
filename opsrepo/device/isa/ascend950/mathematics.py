"""The high-level functions of ascend950 that work element by element. All but SinCos work in registers alone."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np

from opsrepo.device.call import Call
from opsrepo.device.declarations import DTypes, instruction, on_ascend950
from opsrepo.device.isa.highlevel.composite import Composite, Function
from opsrepo.device.isa.highlevel.forms import REUSE, TMP, config, forms
from opsrepo.device.isa.highlevel.lanewise import ANY_COUNT, each_element, highest
from opsrepo.device.isa.vector.arithmetic import fused_multiply_add
from opsrepo.device.isa.vector.elementwise import LANE_FUNCTIONS
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Step
from opsrepo.device.values import BLOCK, Array, LocalTensor, round_up

_FLOATS = "float16 float32"
_INTEGERS = "int8 uint8 int16 uint16 int32 uint32 int64 uint64"
_NUMBERS = f"{_INTEGERS} {_FLOATS} bfloat16"
_TO_BOOL = on_ascend950(" ".join(f"bool:{name}" for name in f"bool {_NUMBERS}".split()), of="T:U")
_EITHER = "[[live]] const Left& {}, [[live]] const Right& {}"
"""Two operands, each a tensor or a scalar."""


def _config(name: str, fields: str = "") -> str:
    words = "SINCOS" if name == "SinCos" else re.sub(r"(?<=.)(?=[A-Z])", "_", name).upper()
    return config(f"{name}Config", f"bool isReuseSource; {fields}", f"DEFAULT_{words}_CONFIG")


def _plan(call: Call, function: Function, *operands: Any, flow: Callable[..., Any] | None = None) -> Step | None:
    """Scalars among the operands take the type of the first source tensor, or else of dst."""
    api, tensors = Composite(call), [each for each in operands if isinstance(each, LocalTensor)]
    for tensor in tensors:
        api.read(tensor, call.count)
    api.write(call.dst, call.count)
    api.works_on_itself()
    dtype = tensors[0].dtype if call.dst.dtype == np.bool_ else call.dst.dtype

    def given(arrays: tuple[Array, ...], scalar: Callable[[Array], Any]) -> list[Any]:
        loaded = iter(arrays)
        return [next(loaded) if isinstance(each, LocalTensor) else scalar(each) for each in operands]

    def follow(*marks: Array) -> Any:
        return flow(*given(marks, lambda _: np.uint8(0))) if flow else highest(*marks)

    return api.step(lambda *arrays: function(*given(arrays, lambda each: each.astype(dtype))), flow=follow, exact=True)


def _declare(name: str, function: Function, sources: str, dtypes: DTypes, work: str = "") -> None:
    """`sources` are such as "T:src0 T:src1"."""
    template = f"{_config(name)}, typename T{', typename U' * ('U:' in sources)}"
    parameters = ", ".join(["T:dst", *sources.split(), *work.split(), "uint32_t count"])
    names = [each.partition(":")[2] for each in sources.split()]
    instruction(*forms(name, template, parameters), pipe=Pipe.V, dtypes=dtypes)(
        lambda call: _plan(call, function, *map(call.get, names))
    )


def _tests(names: str) -> str:
    """Pairs of dst and src: the answer is a bool, or of the source's type."""
    return " ".join(f"bool:{name} {name}:{name}" for name in names.split())


_declare("BitwiseNot", np.invert, "T:src", on_ascend950(_INTEGERS))
_declare("LogicalNot", lambda x: x == 0, "U:src", _TO_BOOL)
for _name, _function in (("And", np.bitwise_and), ("Or", np.bitwise_or), ("Xor", np.bitwise_xor)):
    _declare(f"Bitwise{_name}", _function, "T:src0 T:src1", on_ascend950(_INTEGERS))
    _declare(f"Logical{_name}", lambda x, y, join=_function: join(x != 0, y != 0), "U:src0 U:src1", _TO_BOOL)
_declare("IsNan", np.isnan, "U:src", on_ascend950(_tests(_FLOATS), of="T:U"), TMP)
_declare("IsInf", np.isinf, "U:src", on_ascend950(_tests(_FLOATS), of="T:U"), TMP)
_declare("Rint", np.rint, "T:src", on_ascend950(_FLOATS), TMP)
_declare("Fma", fused_multiply_add, "T:src0 T:src1 T:src2", on_ascend950(_FLOATS), TMP)

instruction(
    *forms("IsFinite", "typename T, typename U", "U:dst, T:src, uint32_t count"),
    pipe=Pipe.V,
    dtypes=on_ascend950(_tests(f"{_FLOATS} bfloat16"), of="U:T"),
)(lambda call: _plan(call, np.isfinite, call.src))

instruction(
    *forms("Hypot", REUSE, f"T:dstTensor, T:src0Tensor, T:src1Tensor, {ANY_COUNT}"),
    pipe=Pipe.V,
    dtypes=on_ascend950(f"{_FLOATS} bfloat16"),
)(each_element(np.hypot, "src0Tensor", "src1Tensor"))


@instruction(
    *(
        form
        for name in ("LogicalAnds", "LogicalOrs")
        for form in forms(
            name,
            f"{_config(name, 'int8_t scalarTensorIndex = 1')}, typename T, typename Left, typename Right",
            f"T:dst, {_EITHER.format('src0', 'src1')}, uint32_t count",
        )
    ),
    pipe=Pipe.V,
    dtypes=on_ascend950("bool"),
)
def logic_with_scalar(call: Call) -> Step | None:
    join = np.logical_and if call.name == "LogicalAnds" else np.logical_or
    first, second = call.src0, call.src1
    if not isinstance(first, LocalTensor) and not isinstance(second, LocalTensor):
        call.unsupported(f"{call.name} takes no two scalars")
    if not isinstance(first, LocalTensor) or not isinstance(second, LocalTensor):
        return _plan(call, lambda x, y: join(x != 0, y != 0), first, second)
    api, (vector, scalar) = Composite(call), (first, second) if call.config.scalarTensorIndex else (second, first)
    api.read(vector, call.count)
    api.read(scalar, 1).access.alignment = scalar.dtype.itemsize
    api.write(call.dst, call.count)
    api.works_on_itself()
    return api.step(lambda x, y: join(x != 0, y != 0), flow=highest, exact=True)


@instruction(
    *forms(
        "Clamp",
        f"{_config('Clamp')}, typename T, typename Left, typename Right",
        f"T:dst, T:src, {_EITHER.format('min', 'max')}, uint32_t count",
    ),
    pipe=Pipe.V,
    dtypes=on_ascend950(_NUMBERS),
)
def clamp(call: Call) -> Step | None:
    larger, smaller = LANE_FUNCTIONS["Max"], LANE_FUNCTIONS["Min"]
    return _plan(call, lambda x, low, high: smaller(larger(x, low), high), call.src, call.min, call.max)


@instruction(
    *forms(
        "Where",
        "typename T, typename Left, typename Right, typename V",
        f"T:dst, {_EITHER.format('src0', 'src1')}, V:condition, uint32_t count",
    ),
    pipe=Pipe.V,
    dtypes=on_ascend950(" ".join(f"{name}:bool" for name in f"bool {_NUMBERS}".split()), of="T:V"),
)
def where(call: Call) -> Step | None:
    condition, window = call.condition.view(np.uint8), call.context.window

    def flow(first: Array, second: Array, marks: Array) -> Any:
        return highest(np.where(window[condition.offset :][: len(marks)], first, second), marks)

    return _plan(call, lambda x, y, picks: np.where(picks, x, y), call.src0, call.src1, condition, flow=flow)


@instruction(
    *forms("SinCos", f"{_config('SinCos')}, typename T", f"T:dst0, T:dst1, T:src, {TMP}, uint32_t count"),
    pipe=Pipe.V,
    dtypes=on_ascend950(_FLOATS),
)
def sine_and_cosine(call: Call) -> Step | None:
    api = Composite(call)
    api.read(call.src, call.count)
    api.write(call.dst0, call.count)
    api.write(call.dst1, call.count)
    api.exact_work_bytes(8 * round_up(call.count, 32) + BLOCK)
    return api.step(lambda x: (np.sin(x), np.cos(x)), flow=lambda marks: (marks, marks))
