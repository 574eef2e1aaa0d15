"""Prices a workload with a chip's parameters."""

import math

from opsrepo.device.pipes import Pipe
from opsrepo.device.values import round_up
from opsrepo.device.workload import Workload
from opsrepo.model.timing import Timing


def issue_cycles(work: Workload, timing: Timing) -> float:
    """Of the scalar pipe, which starts every instruction."""
    return work.issues * timing.issue + work.queue_calls * timing.queue_call


def pipe_cycles(work: Workload, pipe: Pipe, timing: Timing) -> float:
    """Until the pipe can take the next instruction, if the memory keeps up."""
    rate = timing.read_rate if pipe is Pipe.MTE2 else timing.write_rate
    copying = sum(count * (timing.burst + round_up(nbytes) / rate) for count, nbytes in work.bursts)
    if pipe is Pipe.FIX:
        return max(work.fixpipe_bytes / timing.fixpipe_rate, copying)
    return (
        copying
        + work.awaited_loads * timing.hit_latency
        + work.scalar_accesses * timing.scalar_access
        + work.matmul_steps * timing.matmul_step
        + work.vector_starts * timing.vector_start
        + work.repeats
        + work.conflicts
        + work.slow_elements / timing.slow_elements
        + work.reduced_repeats * timing.reduced_repeat
        + work.gathered_elements / timing.gathered_elements
        + work.sorted_elements / timing.sorted_elements
        + work.register_operations * timing.register_operation
        + work.long_divisions * timing.long_division
        + work.l0_loads * timing.load_start
        + work.l0a_bytes / timing.l0a_rate
        + work.l0b_bytes / timing.l0b_rate
        + work.fractal_pairs
        + _thread_cycles(work, timing)
    )


def _thread_cycles(work: Workload, timing: Timing) -> float:
    serving = work.touched_lines * timing.touched_line + work.fetched_lines * timing.fetched_line
    serving += work.bank_turns * timing.bank_turn + work.ub_atomics * timing.ub_atomic
    serving += work.long_functions * timing.long_function + work.large_angles * timing.large_angle
    # Some warps wait while others are served, so the two overlap in part.
    return math.hypot(work.thread_loads * timing.miss_latency, serving) + work.thread_barriers * timing.thread_barrier
