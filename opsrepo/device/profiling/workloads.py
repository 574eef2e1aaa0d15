"""Reads an instruction's workload from its footprints."""

import math
import re

import numpy as np

from opsrepo.device.memory.access import Index, Rows, Strided
from opsrepo.device.memory.spaces import Space
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Access, Plan
from opsrepo.device.profiling.high_level import high_level_workload
from opsrepo.device.values import BLOCK, CACHE_LINE, REPEAT
from opsrepo.device.workload import Workload
from opsrepo.model.timing import Timing

_SLOW = re.compile(r"Exp|Ln|Sqrt|Rsqrt|Div|Reciprocal")
_REDUCTION = re.compile(r"(Whole|Repeat)?Reduce(Sum|Max|Min|Repeat)")
_QUEUE_CALL = re.compile(r"(?:Alloc|Free)Tensor|(?:En|De)Que|InitBuffer")
_FRACTAL_BYTES, _FRACTAL_ROWS = 512, 16


def scalar_workload(access: Access) -> Workload:
    """Each line of global memory is fetched once, and the scalar unit waits for it."""
    lines = 0 if access.is_local or access.writes else min(access.count, math.ceil(access.span / CACHE_LINE))
    return Workload(issues=0, scalar_accesses=access.count, awaited_loads=lines)


def workload_of(plan: Plan, timing: Timing) -> Workload:
    accesses = [each for each in plan.accesses if not each.undefined] or plan.accesses
    if not accesses:
        return Workload(queue_calls=bool(_QUEUE_CALL.fullmatch(plan.operation)))
    if plan.pipe is Pipe.S:
        return Workload(scalar_accesses=max(each.count for each in accesses))
    if plan.pipe is Pipe.V:
        return (
            high_level_workload(plan.operation, accesses, timing.fuses_formulas)
            if plan.is_high_level
            else _vector(plan, accesses, timing.bank_groups)
        )
    if plan.pipe is Pipe.M:
        return Workload(fractal_pairs=_fractal_pairs(accesses))
    bursts = tuple(_rows(each) for each in accesses if not each.is_local)
    widest = max(each.nbytes for each in accesses)
    if plan.pipe is Pipe.FIX:
        return Workload(bursts, fixpipe_bytes=widest)
    if plan.pipe is Pipe.MTE1:
        to_l0b = any(each.space is Space.L0B for each in accesses)
        return Workload(l0_loads=1, l0a_bytes=widest * (not to_l0b), l0b_bytes=widest * to_l0b)
    return Workload(bursts or ((1, widest),))


def _rows(access: Access) -> tuple[int, int]:
    layout = access.layout
    if access.dense:
        return 1, access.nbytes
    length = layout.nbytes if isinstance(layout, Rows) else getattr(layout, "run", 1) * access.dtype.itemsize
    if isinstance(layout, np.ndarray):
        count = 1 + int(np.count_nonzero(np.diff(np.sort(layout, axis=None)) > 1))
        return count, access.nbytes // count
    return access.nbytes // length, length


def _vector(plan: Plan, accesses: list[Access], bank_groups: int) -> Workload:
    elements = max(each.count for each in [each for each in accesses if each.writes] or accesses)
    repeats = math.ceil(max(each.nbytes for each in accesses) / REPEAT)
    if plan.operation == "Div" and accesses[0].dtype.name in ("int64", "uint64"):
        return Workload(vector_starts=1, long_divisions=repeats)
    if _SLOW.fullmatch(plan.operation):
        return Workload(vector_starts=1, slow_elements=elements)
    if plan.operation in ("Gather", "Scatter"):
        return Workload(vector_starts=1, gathered_elements=elements)
    if plan.operation in ("Sort32", "MrgSort"):
        return Workload(vector_starts=1, sorted_elements=elements)
    if _REDUCTION.fullmatch(plan.operation):
        return Workload(vector_starts=1, reduced_repeats=repeats)
    sides = ([each for each in accesses if each.writes is writes] for writes in (True, False))
    queue = max(_longest_queue(side, bank_groups) for side in sides)
    return Workload(vector_starts=1, repeats=repeats, conflicts=repeats * (queue - 1))


def _longest_queue(accesses: list[Access], bank_groups: int) -> int:
    """In the first repeat. A group of banks serves one block in a cycle, to readers and to writers."""
    blocks = {block for each in accesses for block in ((each.start + _first_offsets(each)) // BLOCK).tolist()}
    return int(np.bincount(np.array([*blocks], np.int64) % bank_groups, minlength=1).max(initial=1))


def _first_offsets(access: Access) -> Index:
    """From its start, of the first repeat's blocks."""
    layout, per_block = access.layout, max(BLOCK // access.dtype.itemsize, 1)
    numbers = np.arange(0, min(access.count, REPEAT // BLOCK * per_block), per_block)
    if isinstance(layout, np.ndarray):
        return np.asarray(layout.ravel()[numbers] * access.dtype.itemsize - access.lead)
    if isinstance(layout, Strided):
        return np.asarray(np.dot(layout.strides, np.unravel_index(numbers, layout.shape)) * access.dtype.itemsize)
    if isinstance(layout, Rows):
        return numbers // layout.nbytes * layout.pitch + numbers % layout.nbytes
    return numbers * access.dtype.itemsize


def _fractal_pairs(accesses: list[Access]) -> int:
    """Of a fractal of A and one of B. Floats count twice."""
    right = next((each for each in accesses if each.space is Space.L0B), None)
    if right is None:
        return math.ceil(max(each.nbytes for each in accesses) / REPEAT)
    result = next(each for each in accesses if each.writes)
    rows = result.shape[1] if len(result.shape) == 3 else 1
    pairs = math.ceil(rows / _FRACTAL_ROWS) * math.ceil(right.nbytes / _FRACTAL_BYTES)
    return pairs * (2 if right.dtype.itemsize == 4 else 1)
