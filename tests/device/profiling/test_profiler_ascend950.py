"""What the profiler charges for SIMT threads and for registers. Expected cycles are worked out from the parameters."""

import math

import numpy as np
import pytest

from opsrepo.model.soc import soc_named
from tests.support.kernels import inout, out
from tests.support.profiles import profile_of
from tests.support.threads import THREADS

SOC = soc_named("ascend950")
TIMING = SOC.timing

KERNELS = r"""
#include "simt_api/asc_simt.h"

THREADS(count, 256) { asc_atomic_add(x + GLOBAL_ID % n * m, 1); }
THREADS(count_twice, 256) { for (int round = 0; round < n; ++round) asc_atomic_add(x, 1); }
THREADS(count_wide, 256) { asc_atomic_add((int64_t*)x + GLOBAL_ID % n * m, 1); }
THREADS(tickets, 256) { y[GLOBAL_ID] = asc_atomic_add(x + GLOBAL_ID % n * m, 1); }
THREADS(count_in_ub, 256) {
    if (!ID) s[0] = 0;
    asc_syncthreads();
    for (int round = 0; round < n; ++round) asc_atomic_add(s, 1);
}

THREADS(sines, 256) {
    volatile float angle = m, sine;
    for (int round = 0; round < n; ++round) sine = sinf(angle);
}

THREADS(sum, 32) { for (int at = ID; at < n; at += 32) z[at] = x[at] + y[at]; }
THREADS(gather, 32) { for (int at = ID; at < n; at += 32) z[at] = y[x[at]]; }
THREADS(first_lane, 32) { for (int at = 0; at < n && !ID; at += 32) z[at] = x[at]; }
THREADS(long_gather, 1024) { for (int at = ID; at < n; at += 1024) z[at] = y[x[at]]; }

__simd_vf__ inline void Divide(int64_t* values, uint16_t count) {
    Reg::RegTensor<int64_t> value;
    auto all = Reg::CreateMask<int64_t>();
    for (uint16_t at = 0; at < count; ++at) {
        Reg::LoadAlign(value, values + 32 * at), Reg::Div(value, value, value, all);
        Reg::StoreAlign(values + 32 * at, value, all);
    }
}
KERNEL(divide) {
    Bench t;
    auto x = t.In<int64_t>(a, 320);
    asc_vf_call<Divide>((int64_t*)x.GetPhyAddr(), 10);
    PipeBarrier<PIPE_ALL>();
    Div(x, x, x, 320);
}

KERNEL(rewrite) {
    Bench t;
    auto x = t.New<float>(16384);
    Duplicate(x, 1.0f, 16384), PipeBarrier<PIPE_ALL>();
    for (int round = 0; round < 4; ++round) DataCopy(Global<float>(a), x, 16384), PipeBarrier<PIPE_MTE3>();
}

KERNEL(formula) {
    Bench t;
    auto x = t.New<float>(4096), y = t.New<float>(4096);
    Duplicate(x, 1.0f, 4096);
    Sigmoid(y, x, 4096);  // <- sigmoid
}
"""


@pytest.fixture(scope="module")
def kernels(build_kernels):
    # Only an optimising compiler drops a value that is not used.
    return build_kernels(THREADS + KERNELS, soc=SOC, flags=("-O1",))


def busy(profile):
    return max(block.busy["V"] for block in profile.blocks)


def counted(kernels, name, n, m=1, cores=1):
    tickets = out(256 * cores, np.int32) if name == "tickets" else None
    return profile_of(kernels, name, inout(np.zeros(1024, np.int32)), tickets, None, [n, m], cores=cores)


@pytest.mark.parametrize(
    ("name", "targets", "step", "cycles"),
    [
        ("count", 1, 1, 256 * TIMING.merged_atomic),
        ("count", 32, 1, 8 * TIMING.merged_atomic),
        ("count", 8, 1, 32 * TIMING.merged_atomic),
        ("count_twice", 2, 1, 512 * TIMING.merged_atomic),
        ("count_wide", 16, 1, 256 * TIMING.single_atomic),
        ("tickets", 32, 1, TIMING.first_thread_load + 256 * TIMING.single_atomic),
        ("tickets", 32, 32, TIMING.first_thread_load + 8 * TIMING.single_atomic),
    ],
)
def test_atomic_updates_queue_at_their_line(kernels, name, targets, step, cycles):
    profile = counted(kernels, name, targets, step)
    assert busy(profile) == cycles


def test_all_blocks_join_one_queue(kernels):
    one, four = (counted(kernels, "count", 1, cores=cores).cycles for cores in (1, 4))
    assert four - one == 3 * 256 * TIMING.merged_atomic


def test_an_atomic_update_of_ub_takes_a_turn_for_each_lane(kernels):
    few, many = (busy(counted(kernels, "count_in_ub", rounds)) for rounds in (1, 5))
    assert many - few == 4 * 256 * TIMING.ub_atomic


@pytest.mark.parametrize(("angle", "more"), [(3, 0), (-100_000, TIMING.large_angle)])
def test_a_sine_costs_more_for_a_large_angle(kernels, angle, more):
    profile = counted(kernels, "sines", 5, angle, cores=2)
    assert busy(profile) == TIMING.thread_barrier + 5 * 8 * (TIMING.long_function + more)


def moved(kernels, name, count):
    index = np.random.default_rng(0).permutation(count).astype(np.int32)
    return profile_of(kernels, name, index, index, inout(index), [count, 0])


@pytest.mark.parametrize(("name", "waits"), [("sum", 1), ("gather", 2), ("first_lane", 1)])
def test_a_warp_waits_once_for_loads_that_do_not_depend_on_each_other(kernels, name, waits):
    cycles = busy(moved(kernels, name, 32 * 1000))
    # The lane in which the log fills up counts twice.
    assert cycles == pytest.approx(1000 * waits * TIMING.miss_latency, rel=0.04)


def test_a_block_costs_the_same_when_its_log_comes_in_parts(kernels):
    """32 warps make 64 rounds of two loads and a store. Nearly every lane of the gather has its own line."""
    serving = 32 * 64 * (2 + 32) * (TIMING.touched_line + TIMING.fetched_line)
    expected = math.hypot(64 * 2 * TIMING.miss_latency, serving)
    assert busy(moved(kernels, "long_gather", 64 * 1024)) == pytest.approx(expected, rel=0.05)


def test_a_kernel_that_calls_threads_starts_later(kernels):
    assert counted(kernels, "sines", 0).blocks[0].start == TIMING.mixed_launch
    assert profile_of(kernels, "formula").blocks[0].start == TIMING.launch


def test_a_division_of_64_bit_integers_is_long(kernels):
    """Ten registers go through a vector function, and then through the basic API."""
    in_registers = 10 * (1 + 4 + 1) * TIMING.register_operation
    expected = 2 * (TIMING.vector_start + 10 * TIMING.long_division) + in_registers
    assert busy(profile_of(kernels, "divide", np.ones(320, np.int64))) == pytest.approx(expected, abs=2)


def test_a_high_level_api_keeps_its_steps_in_registers(kernels):
    """1 / (1 + exp(-x)) is a load, two simple steps, two slow ones and a store."""
    costs = {cost.line: cost.cycles for cost in profile_of(kernels, "formula").costs}
    expected = TIMING.vector_start + 4 * 64 * TIMING.register_operation + 2 * 4096 / TIMING.slow_elements
    assert costs[kernels.line("sigmoid")] == expected


def test_a_write_takes_only_a_part_of_the_l2_caches_bandwidth(kernels):
    microseconds = 4 * 65536 * TIMING.l2_write_share / TIMING.l2_gb_per_second / 1000
    assert profile_of(kernels, "rewrite", out(16384)).bounds["the L2 cache's bandwidth"] == round(
        microseconds * SOC.mhz
    )
