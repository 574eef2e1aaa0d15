"""The parameters of the profiler's model of a chip. docs/internals/profiler-model.md gives the source of each.

Times are in cycles, and a rate is in bytes a cycle for one core, unless its name says otherwise.
"""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Timing:
    launch: int = 2200
    dispatch: int = 20
    """From the start of one core to that of the next."""
    block_start: int = 750
    issue: int = 2
    queue_call: int = 10
    scalar_access: int = 11

    memory_gb_per_second: int = 1700
    l2_gb_per_second: int = 5000
    transfer_overhead_bytes: int = 1200
    """What starting a transfer costs the memory, beside its own bytes."""
    miss_latency: int = 550
    hit_latency: int = 200
    write_latency: int = 170
    read_rate: int = 110
    write_rate: int = 64
    burst: float = 1.8
    """For each row of a copy, beside its bytes."""

    vector_start: int = 22
    bank_groups: int = 16
    slow_elements: int = 32
    """A cycle's worth, in an exponential, a logarithm, a root or a division."""
    reduced_repeat: int = 7
    gathered_elements: int = 5
    sorted_elements: int = 2
    register_operation: float = 0.5

    l0a_rate: int = 256
    l0b_rate: int = 128
    load_start: int = 24
    fixpipe_rate: int = 128
    cube_latency: int = 60
    matmul_step: int = 300
    """The scalar work of the Matmul API for each base block."""

    touched_line: float = 0.5
    fetched_line: float = 2.3
    bank_turn: float = 2.5
    thread_barrier: int = 250

    median_error: float | None = None
    """Of task times, on published measurements that were not used to fit these. None if there are none."""


ATLAS_A2 = Timing(median_error=0.20)
ASCEND_950 = replace(
    ATLAS_A2,
    memory_gb_per_second=1780,
    transfer_overhead_bytes=1800,
    scalar_access=10,
    miss_latency=650,
    hit_latency=500,
    read_rate=128,
    write_rate=128,
    burst=0.5,
    vector_start=35,
    bank_groups=8,
    l0b_rate=256,
    load_start=15,
    cube_latency=90,
    median_error=0.46,
)


def like_atlas_a2(memory_gb_per_second: int) -> Timing:
    """For a chip of which only the memory's bandwidth is published."""
    return Timing(memory_gb_per_second=memory_gb_per_second, l2_gb_per_second=3 * memory_gb_per_second)
