"""Instructions whose scalar may come first or second, and may be an element of a tensor."""

from collections.abc import Callable
from typing import Any

import numpy as np

from opsrepo.device.call import Call
from opsrepo.device.declarations import DTypes, declared, instruction, on_ascend950, struct, verbatim
from opsrepo.device.isa.operands import MASKS, forbid_overlap
from opsrepo.device.isa.vector import arithmetic, compare, select  # noqa: F401
from opsrepo.device.isa.vector.complex_numbers import as_dtype
from opsrepo.device.isa.vector.elementwise import DST, LANE_FUNCTIONS, Function, heeding_ascend950
from opsrepo.device.isa.vector.lanes import Lanes
from opsrepo.device.isa.vector.rounding import convert
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Access, Step
from opsrepo.device.values import Array, LocalTensor

struct("BinaryConfig", "int8_t scalarTensorIndex = 1", constructors=())
verbatim("inline constexpr BinaryConfig DEFAULT_BINARY_CONFIG = {1};\nstruct BinaryDefaultType {};")

_UNUSED = "typename = BinaryDefaultType"
_CONFIG = "const BinaryConfig& config = DEFAULT_BINARY_CONFIG"
_DEDUCED = "typename T, typename Left, typename Right"
_SIDES = "[[live]] const Left& left, [[live]] const Right& right"
_SUMS = "float16 bfloat16 float32 int16 int32 int64 uint64 complex32 complex64"


def _forms(name: str, template: str, operands: str, strides: str = "UnaryRepeatParams") -> list[str]:
    head = f"template <{template}, {_CONFIG}, {_DEDUCED}> void {name}({operands}"
    masked = [f"{head}, {mask}, uint8_t repeatTime, const {strides}& repeatParams)" for mask in MASKS]
    return [f"{head}, {'uint32_t' if 'Mode' in operands else 'int32_t'} count)", *masked]


class _Operands:
    """The vector and the scalar among a call's two sources."""

    def __init__(self, call: Call, vector_name: str = "src") -> None:
        sides = call.left, call.right
        tensors = [isinstance(side, LocalTensor) for side in sides]
        if not any(tensors):
            call.unsupported(f"{call.name} takes no two scalars")
        self.scalar_is_first = call.config.scalarTensorIndex == 0 if all(tensors) else not tensors[0]
        scalar, vector = sides if self.scalar_is_first else sides[::-1]
        self.vector: LocalTensor = vector._replace(name=vector_name)
        self.reads: list[Access] = []
        self.scalar: Callable[[], Array] = lambda: as_dtype(scalar, vector.dtype)
        if isinstance(scalar, LocalTensor):
            self.reads = [call.read(scalar._replace(name="scalar"), 1, alignment=scalar.dtype.itemsize)]
            self.scalar = self.reads[0].load

    def in_order(self, function: Function) -> Function:
        """As a function of the vector alone."""
        if self.scalar_is_first:
            return lambda vector: function(self.scalar(), vector)
        return lambda vector: function(vector, self.scalar())


def _lanewise(call: Call, function: Function, source_dtype: Any = None) -> Step | None:
    operands = _Operands(call)
    if operands.vector.dtype != (source_dtype or call.T):
        call.unsupported(f"{call.name} does not take a source of {operands.vector.dtype} for a dst of {call.T}")
    function, lanes = heeding_ascend950(call, function), Lanes(call, operands.vector.dtype.itemsize)
    src, dst = lanes.read(operands.vector), lanes.write(call.dst)
    forbid_overlap(call, dst, *operands.reads, severity="warning")
    return lanes.map(operands.in_order(function), dst, [src])


def _declare(name: str, function: Function, dtypes: DTypes) -> None:
    forms = _forms(name, f"{_UNUSED}, bool isSetMask = true", f"{DST}, {_SIDES}")
    instruction(*forms, pipe=Pipe.V, dtypes=dtypes)(lambda call: _lanewise(call, function))


for _name in ("Adds", "Muls", "Maxs", "Mins"):
    _declare(_name, LANE_FUNCTIONS[_name], declared(_name).dtypes.only_on("ascend950"))
_declare("Subs", np.subtract, on_ascend950(_SUMS))
_declare("Divs", LANE_FUNCTIONS["Div"], on_ascend950("float16 float32 int64 uint64 complex32 complex64"))
_declare("Ands", np.bitwise_and, on_ascend950("int16 uint16 int64 uint64"))
_declare("Ors", np.bitwise_or, on_ascend950("int16 uint16 int64 uint64"))


@instruction(
    *(_forms(name, f"{_UNUSED}, {_UNUSED}", f"{DST}, {_SIDES}")[0] for name in ("MulsCast", "FusedMulsCast")),
    pipe=Pipe.V,
    dtypes=on_ascend950("float16"),
)
def multiply_and_cast(call: Call) -> Step | None:
    return _lanewise(call, lambda left, right: convert(left * right, call.T, "CAST_ROUND"), np.float32)


@instruction(
    *(
        form
        for name in ("Compares", "CompareScalar")
        for form in _forms(name, f"{_UNUSED}, {_UNUSED}, bool isSetMask = true", f"{DST}, {_SIDES}, CMPMODE cmpMode")
    ),
    pipe=Pipe.V,
    dtypes=on_ascend950("int8 uint8"),
)
def compare_with_scalar(call: Call) -> Step:
    operands = _Operands(call)
    dtype = operands.vector.dtype
    if dtype.name not in declared("Compares").dtypes.on(call.soc):
        call.unsupported(f"{call.name} does not take {dtype} on {call.soc.name}")
    lanes = Lanes(call, dtype.itemsize)
    src, test = lanes.read(operands.vector), operands.in_order(compare.comparison(call, call.cmpMode, dtype))
    return compare.store_bits(call, lanes, lambda: test(src.load()))


@instruction(
    *_forms(
        "Select",
        f"{_UNUSED}, typename U = BinaryDefaultType",
        f"{DST}, const LocalTensor<U>& selMask, {_SIDES}, SELMODE selMode",
    )[:1],
    *_forms(
        "Select",
        f"{_UNUSED}, typename U = BinaryDefaultType, bool = true",
        f"{DST}, const LocalTensor<U>& selMask, {_SIDES}, SELMODE selMode",
        "BinaryRepeatParams",
    )[1:],
    pipe=Pipe.V,
    dtypes=declared("Select").dtypes.only_on("ascend950"),
)
def select_with_scalar(call: Call) -> Step:
    if call.selMode != select.WITH_SCALAR:
        call.unsupported(f"Select has no {call.selMode} for a scalar", f"use {select.WITH_SCALAR}")
    operands, lanes = _Operands(call, "src0"), Lanes(call, call.T.itemsize)
    call.heeds_saturation = True
    bits = select.read_bits(call, lanes, call.selMask, advances=True)
    src = lanes.read(operands.vector._replace(name="src1") if operands.scalar_is_first else operands.vector)

    def flow(vector: Array, mask: Array, scalar: Any = 0) -> Array:
        return np.maximum(np.where(bits.load() != operands.scalar_is_first, vector, scalar), bits.spread(mask))

    dst = lanes.write(call.dst, sources=[src, bits.access, *operands.reads], flow=flow)
    lanes.check_overlap(dst, src)
    chosen = operands.in_order(lambda left, right: np.where(bits.load(), left, right))
    return lambda core: dst.store(chosen(src.load()))
