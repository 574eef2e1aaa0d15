"""Holds [thread-race] against brute force, on random programs of a few warps."""

import itertools

import numpy as np
import pytest

from opsrepo.device.device import DeviceOptions
from opsrepo.device.order import thread_conflicts
from opsrepo.model.soc import soc_named
from tests.support.kernels import inout

KERNELS = r"""
#include "simt_api/cooperative_groups.h"
struct Step { int kind, from, to, start, pitch, stride, count; };
enum { READ, READ_BYTE, WRITE, WRITE_PAIR, ADD, WARP, FENCE, BARRIER };

OPSREPO_OUTLINE Step StepAt(GM_ADDR steps, int index) { return ((Step*)steps)[index]; }

__simt_vf__ inline void interpret(int* memory, GM_ADDR steps, int count) {
    const int id = threadIdx.x;
    for (int index = 0, sum = 0; index < count; ++index) {
        const Step step = StepAt(steps, index);
        const bool takes_part = step.from <= id && id < step.to;
        if (step.kind == BARRIER) asc_syncthreads();
        if (step.kind == WARP) asc_any(1);
        if (step.kind == FENCE) cooperative_groups::tiled_partition<32>(cooperative_groups::this_thread_block()).sync();
        for (int round = 0; takes_part && round < step.count; ++round) {
            int* at = memory + step.start + id * step.pitch + round * step.stride;
            if (step.kind == READ) sum += *at;  // <- 0
            if (step.kind == READ_BYTE) sum += *(char*)at;  // <- 1
            if (step.kind == WRITE) *at = id + sum;  // <- 2
            if (step.kind == WRITE_PAIR) __builtin_memset(at, id, step.kind + 5);  // <- 3
            if (step.kind == ADD) asc_atomic_add(at, 1);  // <- 4
        }
    }
}
KERNEL(interpreted) { asc_vf_call<interpret>(dim3(Int(c)), (int*)a, b, int(Int(c, 1))); }
"""
READ, READ_BYTE, WRITE, WRITE_PAIR, ADD, WARP, FENCE, BARRIER = range(8)
WORDS = 2048


@pytest.fixture(scope="module")
def kernels(build_kernels):
    return build_kernels(KERNELS, soc=soc_named("ascend950"))


def random_steps(rng, threads, kinds):
    for kind in rng.choice(kinds, rng.integers(2, 7)):
        first = rng.choice([0, rng.integers(threads)])
        last = rng.choice([threads, min(threads, first + rng.integers(1, 4))])
        pitch, stride = [(1, threads), (2, 2 * threads), (4, 1), (-2, 0), (0, 1)][
            rng.choice(5, p=[0.3, 0.3, 0.2, 0.1, 0.1])
        ]
        yield kind, first, last, 200 + rng.choice([0, 0, 1, 32, 800]), pitch, stride, rng.integers(1, 4)


def races(steps, ordering):
    """Each as the set of its two kinds of step."""
    uses, barriers, meetings = {}, 0, 0
    for kind, first, last, start, pitch, stride, count in steps:
        barriers, meetings = barriers + (kind == BARRIER), meetings + (kind in ordering)
        for thread, turn in itertools.product(range(first, last), range(count * (kind < WARP))):
            for word in range(1 + (kind == WRITE_PAIR)):
                uses.setdefault((barriers, start + thread * pitch + turn * stride + word), set()).add(
                    (kind, thread, meetings)
                )
    return {
        frozenset((kind, other_kind))
        for each in uses.values()
        for (kind, thread, met), (other_kind, other, other_met) in itertools.combinations(each, 2)
        if thread != other
        and max(kind, other_kind) >= WRITE
        and not kind == other_kind == ADD
        and (thread // 32 != other // 32 or met == other_met)
    }


@pytest.mark.parametrize("most_touches", [1 << 21, 40])
def test_a_race_is_found_if_and_only_if_there_is_one(kernels, monkeypatch, most_touches):
    monkeypatch.setattr(thread_conflicts, "_MOST_TOUCHES", most_touches)
    rng, options = np.random.default_rng(most_touches), DeviceOptions(checks=frozenset(["thread-race"]))
    kind_at, outcomes = {kernels.line(kind): kind for kind in range(WARP)}, []
    for _ in range(200):
        threads = rng.choice([2, 32, 40, 70])
        steps = list(random_steps(rng, threads, [READ, READ_BYTE, WRITE, WRITE_PAIR, ADD, WARP, FENCE, BARRIER]))
        memory = inout(np.zeros(WORDS, np.int32))
        found = kernels.launch("interpreted", memory, np.int32(steps), [threads, len(steps)], options=options).findings
        named = {frozenset((kind_at[each.line], kind_at[int(each.details[0].rpartition(":")[2])])) for each in found}
        expected, certain = races(steps, [FENCE]), races(steps, [WARP, FENCE])
        assert named <= expected and bool(named) == bool(expected), (threads, steps)
        assert certain or all(each.severity == "warning" and "no fence" in each.details[1] for each in found)
        outcomes.append(bool(expected))
    assert 0.2 < np.mean(outcomes) < 0.8
