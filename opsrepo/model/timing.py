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
    simt_launch: int = 500
    simt_block_start: int = 1250
    """These two take the place of `launch` and `block_start` in a kernel that is all SIMT."""
    mixed_launch: int = 4500
    """And this one in a kernel that calls thread functions."""
    issue: int = 2
    queue_call: int = 10
    scalar_access: int = 11

    memory_gb_per_second: int = 1700
    l2_gb_per_second: int = 5000
    l2_write_share: float = 1
    """How much of its time a write takes from the reads of the L2 cache."""
    transfer_overhead_bytes: int = 1200
    """What starting a transfer costs the memory, beside its own bytes."""
    most_overhead: float = 3
    """Its limit for a tiny transfer, as a multiple of those bytes."""
    miss_latency: int = 550
    hit_latency: int = 200
    write_latency: int = 170
    read_rate: int = 110
    write_rate: int = 64
    burst: float = 1.8
    """For each row of a copy, beside its bytes."""
    sector_bytes: int = 512
    """A row that crosses more borders of these than its length needs moves one more."""
    uncached_row_bytes: int = 256
    """The least that a row costs the memory, if it is read past the cache."""
    same_address: float = 1.45
    """How many times as long the memory takes for a read past the cache, while another core makes the same."""

    vector_start: int = 22
    bank_groups: int = 16
    slow_elements: int = 32
    """A cycle's worth, in an exponential, a logarithm, a root or a division."""
    reduced_repeat: int = 7
    gathered_elements: int = 5
    sorted_elements: int = 2
    register_operation: float = 0.5
    long_division: int = 240
    fuses_formulas: bool = False
    """Whether a high-level API keeps its steps in registers."""

    l0a_rate: int = 256
    l0b_rate: int = 128
    load_start: int = 24
    fixpipe_rate: int = 128
    cube_latency: int = 60
    matmul_step: int = 300
    """The scalar work of the Matmul API for each base block."""

    first_thread_load: int = 1200
    """On each core, beside its latency."""
    touched_line: float = 0.5
    fetched_line: float = 2.3
    bank_turn: float = 2.5
    thread_barrier: int = 250
    long_function: int = 10
    large_angle: int = 600
    ub_atomic: float = 1.5
    single_atomic: int = 350
    merged_atomic: int = 100

    median_error: float | None = None
    """Of task times, in the first test on published times that nothing was fitted to. None if there was none."""

    def with_threads(self, is_all_simt: bool) -> "Timing":
        """For a kernel that starts SIMT threads."""
        if is_all_simt:
            return replace(self, launch=self.simt_launch, block_start=self.simt_block_start)
        return replace(self, launch=self.mixed_launch)


ATLAS_A2 = Timing(median_error=0.20)
ASCEND_950 = replace(
    ATLAS_A2,
    memory_gb_per_second=1780,
    l2_write_share=0.5,
    transfer_overhead_bytes=1800,
    scalar_access=10,
    miss_latency=650,
    hit_latency=500,
    read_rate=128,
    write_rate=128,
    burst=0.5,
    sector_bytes=128,
    uncached_row_bytes=128,
    vector_start=35,
    bank_groups=8,
    fuses_formulas=True,
    l0b_rate=256,
    load_start=15,
    cube_latency=90,
    median_error=0.46,
)


def like_atlas_a2(memory_gb_per_second: int) -> Timing:
    """For a chip of which only the memory's bandwidth is published."""
    return Timing(memory_gb_per_second=memory_gb_per_second, l2_gb_per_second=3 * memory_gb_per_second)
