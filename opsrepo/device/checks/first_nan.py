"""Traces the first NaN and the first infinity to the instruction that made each, or the input that brought it."""

import ml_dtypes
import numpy as np

from opsrepo.device.checks import Checker
from opsrepo.device.context import LaunchContext
from opsrepo.device.core import Core
from opsrepo.device.options import DeviceOptions
from opsrepo.device.plan import Access, Plan, Step
from opsrepo.device.values import Array

_FLOATS = (np.dtype(np.float16), np.dtype(np.float32), np.dtype(ml_dtypes.bfloat16))


def _values(access: Access) -> Array:
    """Copies see rows of bytes, but the values are of the tensor's type."""
    flat, dtype = np.ascontiguousarray(access.load()).reshape(-1).view(np.uint8), access.tensor.dtype
    return flat[: len(flat) - len(flat) % dtype.itemsize].view(dtype).astype(np.float64)


class FirstNan(Checker):
    kind = "nan"

    def __init__(self, context: LaunchContext) -> None:
        super().__init__(context)
        self._to_make: list[np.ufunc] = [np.isnan, np.isinf]
        """The tests for what has not been seen yet."""
        self._to_bring = self._to_make.copy()
        self._operands: list[Array] = []

    @classmethod
    def is_wanted(cls, options: DeviceOptions) -> bool:
        return options.trace_nan

    def before(self, plan: Plan) -> Step | None:
        reads = [a for a in plan.accesses if a.reads and (a.tensor.dtype in _FLOATS or a.tensor.dtype.kind in "iu")]

        def remember(core: Core) -> None:
            self._operands = [_values(access) for access in reads] if self._to_make else []
            for access in reads:
                if not access.is_local and self._to_bring:
                    self._check_input(plan, access)

        return remember if plan.accesses else None

    def _check_input(self, plan: Plan, access: Access) -> None:
        region, values = self.context.tensors.region_near(access.start, access.end), _values(access)
        if region is None or region.argument.role != "input":
            return
        # Beyond the tensor lies poison, which is NaN too.
        inside = max(region.end - access.start, 0) // access.tensor.dtype.itemsize
        for test in list(self._to_bring):
            if len(strange := values[:inside][test(values[:inside])]):
                self._to_bring.remove(test)
                message = f"{plan.name} brings in {strange[0]} from {region}"
                self.report(access.site, message, severity="warning", about=test)

    def after(self, plan: Plan) -> Step | None:
        writes = [a for a in plan.accesses if a.writes and a.tensor.dtype in _FLOATS and not a.undefined]

        def check(core: Core) -> None:
            # An instruction with no operands, such as Duplicate, writes what it was told to.
            for access in writes if self._operands else ():
                for test in list(self._to_make):
                    self._check_result(plan, _values(access), test)

        return check if writes else None

    def _check_result(self, plan: Plan, results: Array, test: np.ufunc) -> None:
        new = test(results)
        for operand in self._operands:
            # An infinity may well give the first NaN.
            old = test(operand) | np.isnan(operand)
            new &= ~old if len(operand) == len(results) else not old.any()
        if new.any():
            self._to_make.remove(test)
            lane = int(np.argmax(new))
            operands = [f"{operand[lane]:g}" for operand in self._operands if len(operand) == len(results)]
            detail = f"in element {lane:,}" + (f", from {' and '.join(operands)}" if operands else "")
            self.report(
                plan.site, f"{plan.name} makes the first {results[lane]}", detail, severity="warning", about=test
            )
