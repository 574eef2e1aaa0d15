"""Declares instructions that apply one NumPy function lane by lane, in all their call forms."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from opsrepo.device.call import Call
from opsrepo.device.declarations import DTypes, Planner, instruction
from opsrepo.device.isa.vector.complex_numbers import on_complex32
from opsrepo.device.isa.vector.lanes import Lanes, vector_forms
from opsrepo.device.isa.vector.rounding import saturated
from opsrepo.device.isa.vector.saturation import halves_saturate
from opsrepo.device.isa.vector.tables import Tabulated
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Access, Step
from opsrepo.device.values import COMPLEX32, Array, dtype_name

Function = Callable[..., Any]

DST = "const LocalTensor<T>& dst"
SRC = "const LocalTensor<T>& src"
SRC0_SRC1 = "const LocalTensor<T>& src0, const LocalTensor<T>& src1"
UNARY_STRIDES = "const UnaryRepeatParams& repeatParams"
BINARY_STRIDES = "const BinaryRepeatParams& repeatParams"

LANE_FUNCTIONS: dict[str, Function] = {}
"""What each instruction that is declared here computes, by its name. The TBE DSL computes with these too."""


def unary(name: str, function: Function, dtypes: DTypes) -> None:
    """dst = function(src)"""
    LANE_FUNCTIONS[name] = function
    forms = vector_forms(name, f"{DST}, {SRC}", UNARY_STRIDES)
    instruction(*forms, pipe=Pipe.V, dtypes=dtypes)(lanewise(function, "src"))


def binary(name: str, function: Function, dtypes: DTypes) -> None:
    """dst = function(src0, src1)"""
    LANE_FUNCTIONS[name] = function
    forms = vector_forms(name, f"{DST}, {SRC0_SRC1}", BINARY_STRIDES)
    instruction(*forms, pipe=Pipe.V, dtypes=dtypes)(lanewise(function, "src0", "src1"))


def with_scalar(name: str, function: Function, dtypes: DTypes) -> None:
    """dst = function(src, scalarValue)"""
    LANE_FUNCTIONS[name] = function
    forms = vector_forms(name, f"{DST}, {SRC}, [[live]] const T& scalarValue", UNARY_STRIDES)
    instruction(*forms, pipe=Pipe.V, dtypes=dtypes)(lanewise(function, "src", scalar="scalarValue"))


def lanewise(function: Function, *sources: str, scalar: str | None = None, on_950: Function | None = None) -> Planner:
    """The planner of `dst = function(*sources, scalar)`, given the parameters' names. "dst" may be a source."""
    tabulated = functools.cache(lambda source, target: Tabulated(function, source, target))

    def plan(call: Call) -> Step | None:
        applied = heeding_ascend950(call, on_950 or function) if call.soc.isa == "ascend950" else function
        tensors = [getattr(call, name) for name in sources]
        lanes = Lanes(call, max(tensor.dtype.itemsize for tensor in (call.dst, *tensors)))
        reads = [lanes.read(tensor) for tensor in tensors]
        scalars = [np.asarray(getattr(call, scalar)).astype(tensors[0].dtype, copy=False)] if scalar else []
        dst = lanes.write(call.dst, flow=_clearing_flow(function, reads, scalars))
        # Kernels join the bit masks of comparisons with Add, of which only the first bytes may be defined.
        dst.carries = function is np.add and all(each.dtype == dst.dtype for each in reads) and dst.dtype.kind in "iu"
        if applied is not function:
            return lanes.map(applied, dst, reads, *scalars)
        if len(reads) == 1 and not scalars and reads[0].dtype == np.float16 and function is not np.abs:
            return lanes.map(tabulated(reads[0].dtype, dst.dtype), dst, reads)
        return lanes.map(function, dst, reads, *scalars)

    return plan


def heeding_ascend950(call: Call, function: Function) -> Function:
    """`function` with the rules that ascend950 adds: those of its own dtypes, and the saturation of float16."""
    dtype = call.dst.dtype
    if call.has("mask") and (dtype == COMPLEX32 or call.get("U", dtype).itemsize == dtype.itemsize in (1, 8)):
        call.unsupported(f"{call.name} takes {dtype_name(dtype)} only with a count, and not with a mask")
    call.heeds_saturation = True
    if COMPLEX32 in (dtype, call.get("U", dtype)):
        return on_complex32(function, dtype)
    if dtype == np.float16 and halves_saturate(call):
        return lambda *operands: saturated(np.asarray(function(*operands), dtype))
    return function


def _clearing_flow(function: Function, reads: list[Access], scalars: list[Array]) -> Function | None:
    """Kernels clear integers with `x - x` or `x * 0`, which is 0 whatever x held. In floats it may be NaN."""
    if not reads or reads[0].dtype.kind not in "iu":
        return None
    if function is np.multiply and scalars:
        return lambda marks: marks * (scalars[0] != 0)
    if function is np.subtract and len(reads) == 2:
        first, second = reads
        if first.start == second.start and np.array_equal(first.runs()[0], second.runs()[0]):
            return lambda *marks: 0
    return None


def in_double(function: Callable[..., Array]) -> Function:
    """Computes in float64, so that storing rounds once and no result depends on the host's vector library."""
    return lambda *operands: function(*(operand.astype(np.float64) for operand in operands))
