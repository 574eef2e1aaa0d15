"""Declares the high-level APIs that work element by element."""

import functools
from collections.abc import Callable, Collection
from typing import Any

import numpy as np

from opsrepo.device.call import Call
from opsrepo.device.core import Core
from opsrepo.device.declarations import DTypes, Planner, instruction
from opsrepo.device.isa.highlevel.composite import Composite, Function, Operand
from opsrepo.device.isa.highlevel.forms import FLOATS, REUSE, TMP, forms
from opsrepo.device.isa.vector.elementwise import in_double
from opsrepo.device.isa.vector.tables import Tabulated
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Step
from opsrepo.device.values import Array, LocalTensor, round_up

ANY_COUNT = f"{TMP}, ?uint32_t calCount"
GIVEN_COUNT = f"{TMP}, uint32_t calCount"
DST_SRC = "T:dstTensor, T:srcTensor"
_ALL = slice(None)


def highest(*marks: Array) -> Any:
    return functools.reduce(np.maximum, marks)


def each_element(
    function: Function,
    *operands: str,
    family: str | None = None,
    in_place: bool = False,
    on_itself: bool = False,
    rereads: Collection[str] = (),
    reread_operands: slice = _ALL,
    reuses: bool = False,
    exact: bool = False,
    limit: float | None = None,
    multiple: int = 1,
    rules: Callable[[Composite, list[Operand]], None] | None = None,
) -> Planner:
    """The planner of `dst = function(*operands)`. A name may be `a|b`: whichever the form has, tensor or scalar.

    `family` names the work space, if the API's own name does not. `limit` is the largest valid magnitude;
    no half is beyond it. `rereads` names the dtypes for which working in place gives wrong values,
    if the result is one of `reread_operands`. The Atlas A2 rounds the count up to `multiple`. `rules` is given the
    sources, and declares the work space and whatever else the options cannot say.
    """
    half = np.dtype(np.float16)
    of_halves = Tabulated(function if exact else in_double(function), half, half)

    def plan(call: Call) -> Step | None:
        values = [next(call.get(name) for name in names.split("|") if call.has(name)) for names in operands]
        tensors = [value for value in values if isinstance(value, LocalTensor)]
        count = call.get("calCount", call.get("dataSize", tensors[0].size))
        api = Composite(call)
        count = round_up(count, multiple) if api.on_a2 else count
        sources = [api.read(tensor, count) for tensor in tensors]
        dst = call.get("dstTensor") or call.dstLocal
        api.write(dst, count)
        if rules:
            rules(api, sources)
        elif call.soc.isa != "ascend950" or _leaves_registers(call):
            api.work(family or call.name, sources[0])
        if dst.dtype.name in rereads and call.soc.isa != "ascend950":
            api.needs_intact(*sources[reread_operands])
        if on_itself or call.soc.isa == "ascend950":
            api.works_on_itself()
        if on_itself and reuses and call.get("isReuseSource") and dst.dtype == np.float32 and api.on_a2:
            # The source then holds a partial result, and dst another.
            api.needs_intact(*sources)
        if reuses and (call.soc.isa != "ascend950" or _leaves_registers(call)):
            api.spoil_if_reused(sources[0])
        if limit and dst.dtype != half and getattr(call.get("config"), "algo", None) != "RADIAN_REDUCTION":
            call.setup.append(_range_check(sources[0], limit))

        def with_scalars(*arrays: Array) -> Any:
            loaded, dtype = iter(arrays), arrays[0].dtype
            return function(*(next(loaded) if isinstance(v, LocalTensor) else np.array(v, dtype) for v in values))

        if len(values) == 1 and tensors[0].dtype == dst.dtype == half:
            return api.step(of_halves, in_place=in_place, flow=highest, exact=True)
        applied = function if len(tensors) == len(values) else with_scalars
        return api.step(applied, in_place=in_place, flow=highest, exact=exact)

    return plan


def _leaves_registers(call: Call) -> bool:
    """Whether it needs work space on ascend950. Most work in registers alone."""
    return call.name in ("Exp", "Lgamma", "Digamma") or getattr(call.get("config"), "algo", "") == "RADIAN_REDUCTION"


def _range_check(source: Operand, limit: float) -> Step:
    def check(core: Core) -> None:
        magnitudes = np.abs(source.load())
        if np.fmax.reduce(magnitudes, initial=0) > limit and np.isfinite(magnitudes[magnitudes > limit]).any():
            message = f"{core.plan.name} is given a value beyond ±{limit:,}, where the chip's result is not valid"
            core.complain("unsupported", message, "the result here is the true one", severity="warning")

    return check


def unary(
    name: str,
    function: Function,
    *,
    tail: str = ANY_COUNT,
    config: str = "",
    dtypes: DTypes = FLOATS,
    **options: Any,
) -> None:
    signatures = forms(name, f"{REUSE}, {config}" if config else REUSE, f"{DST_SRC}, {tail}")
    instruction(*signatures, pipe=Pipe.V, dtypes=dtypes)(each_element(function, "srcTensor", **options))
