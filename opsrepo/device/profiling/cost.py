"""Estimates an instruction's cycles from its footprint, with the Atlas A2's published rates. None was measured."""

import math
import re

from opsrepo.device.memory.spaces import Space
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Access, Plan, Rows
from opsrepo.device.values import REPEAT, round_up

COPY_BYTES_PER_CYCLE = {Pipe.MTE2: 32, Pipe.MTE3: 64, Pipe.MTE1: 256, Pipe.FIX: 128}

_ELEMENTS_PER_CYCLE = {"Exp": 32, "Ln": 32, "Sqrt": 32, "Div": 32, "Gather": 5, "Sort32": 2, "MrgSort": 2}
_REDUCTION = re.compile(r"(Whole|Repeat)?Reduce(Sum|Max|Min|Repeat)")
_CYCLES_PER_REDUCED_REPEAT = 7


def estimated_cycles(plan: Plan) -> int:
    """The time in the instruction's own pipe. 0 for one that only the scalar pipe sees, such as a queue's."""
    if not plan.accesses:
        return 0
    if plan.is_scalar:
        return sum(access.count for access in plan.accesses)
    if plan.threads:
        return cycles_of_work(Pipe.MTE2, sum(access.nbytes for access in plan.accesses))
    if plan.pipe in COPY_BYTES_PER_CYCLE:
        return math.ceil(max(map(_whole_blocks, plan.accesses)) / COPY_BYTES_PER_CYCLE[plan.pipe])
    if plan.pipe is Pipe.M:
        return _product_cycles(plan)
    operands = [access for access in plan.accesses if not access.undefined] or plan.accesses
    if plan.operation in _ELEMENTS_PER_CYCLE:
        elements = max(access.count for access in [each for each in operands if each.writes] or operands)
        return math.ceil(elements / _ELEMENTS_PER_CYCLE[plan.operation])
    repeats = math.ceil(max(access.nbytes for access in operands) / REPEAT)
    return repeats * (_CYCLES_PER_REDUCED_REPEAT if _REDUCTION.fullmatch(plan.operation) else 1)


def cycles_of_work(pipe: Pipe, amount: int) -> int:
    """For an entry of `Plan.work`."""
    return math.ceil(amount / COPY_BYTES_PER_CYCLE.get(pipe, 1))


def _product_cycles(plan: Plan) -> int:
    """One for each pair of a fractal of A and one of B, and two for floats."""
    right = next((access for access in plan.accesses if access.space is Space.L0B), None)
    if right is None:
        return math.ceil(max(access.nbytes for access in plan.accesses) / REPEAT)
    result = next(access for access in plan.accesses if access.writes)
    rows = result.shape[1] if len(result.shape) == 3 else 1
    return math.ceil(rows / 16) * math.ceil(right.nbytes / 512) * (2 if right.dtype.itemsize == 4 else 1)


def _whole_blocks(access: Access) -> int:
    rows = access.layout if isinstance(access.layout, Rows) else Rows(1, access.nbytes, 0)
    return rows.count * round_up(rows.nbytes)
