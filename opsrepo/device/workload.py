"""What an instruction asks of its pipe, in counts that do not depend on the chip's speed. The profiler prices them."""

from typing import NamedTuple

Bursts = tuple[tuple[float, int], ...]
"""So many rows, of so many bytes each."""


class AtomicQueue(NamedTuple):
    """The turns that threads' atomic updates take at one line of global memory."""

    line: int
    single: float
    """Each serves one lane."""
    merged: float
    """Each serves those lanes of a warp that have different addresses."""


class Workload(NamedTuple):
    bursts: Bursts = ()
    """To or from global memory."""
    awaited_loads: float = 0
    """Loads inside the instruction whose latency nothing hides."""

    issues: int = 1
    queue_calls: int = 0
    scalar_accesses: int = 0
    matmul_steps: float = 0

    vector_starts: float = 0
    repeats: float = 0
    conflicts: float = 0
    """Further cycles, in which the blocks of a repeat queue for one group of banks."""
    slow_elements: float = 0
    reduced_repeats: float = 0
    gathered_elements: int = 0
    sorted_elements: float = 0
    register_operations: int = 0
    long_divisions: int = 0
    """Of a register of 64-bit integers."""

    l0_loads: float = 0
    l0a_bytes: float = 0
    l0b_bytes: float = 0
    fixpipe_bytes: int = 0
    fractal_pairs: int = 0

    thread_loads: float = 0
    """Of one warp, from beyond the threads' cache."""
    touched_lines: float = 0
    """Cache lines, counted for each instruction of each warp."""
    fetched_lines: float = 0
    """Those of them that the threads' cache does not serve."""
    bank_turns: float = 0
    thread_barriers: int = 0
    """Their end counts as one."""
    long_functions: float = 0
    large_angles: float = 0
    """These two are calls by whole warps. See `thread_runs.Counts`."""
    ub_atomics: int = 0
    atomic_queues: tuple[AtomicQueue, ...] = ()
