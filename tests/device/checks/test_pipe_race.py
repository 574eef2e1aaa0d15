"""Races between the pipes of one core."""

import gc
import sys
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from opsrepo.device.checks import pipe_race
from opsrepo.device.device import DeviceOptions
from opsrepo.device.observer import Observer
from tests.support.faults import MANUAL, MIB, PRELUDE, assert_found_and_twin_silent, each_fault, launch
from tests.support.kernels import out

KERNELS = """
KERNEL(compute_too_soon) {
    Bench t;
    auto x = t.New<float>(72);
    DataCopy(x, X, 72);
    BAD ? Order<HardEvent::V_MTE2>() : Order<HardEvent::MTE2_V>();
    Abs(x, x, 72);  // <- compute_too_soon
    t.Out(b, x, 72);
}
KERNEL(write_during_copy_out) {
    Bench t;
    auto y = t.New<float>(8);
    for (int at = 0; at < 72; at += 8) {
        Duplicate(y, float(at), 8);  // <- write_during_copy_out
        Order<HardEvent::V_MTE3>();
        DataCopy(Y[at], y, 8);  // <- the copy-out
        if (!BAD) Order<HardEvent::MTE3_V>();
    }
}
template <class Queue> void PassThrough(GM_ADDR a, GM_ADDR b) {
    TPipe pipe;
    Queue queue;
    pipe.InitBuffer(queue, 1, 288);
    auto x = queue.template AllocTensor<float>();
    DataCopy(x, X, 72);
    queue.EnQue(x), x = queue.template DeQue<float>();
    DataCopy(Y, x, 72);  // <- wrong_queue
    queue.FreeTensor(x);
}
KERNEL(wrong_queue) {
    if (BAD) return PassThrough<TQue<TPosition::VECIN, 1>>(a, b);
    PassThrough<TQueBind<TPosition::VECIN, TPosition::VECOUT, 1>>(a, b);
}
KERNEL(overlapping_copies) {
    Bench t;
    auto x = t.In<float>(a, 72);
    DataCopy(Y, x, 40);
    if (!BAD) PipeBarrier<PIPE_MTE3>();
    DataCopy(Y[32], x, 40);  // <- overlapping_copies
}
KERNEL(columns) {
    Bench t;
    auto x = t.In<float>(a, 72);
    DataCopyPad(Y, x, {3, 48, 0, 48, 0});
    DataCopyPad(Y[12 - BAD], x, {3, uint32_t(48 + 4 * BAD), 0, uint32_t(48 - 4 * BAD), 0});  // <- columns
}
KERNEL(vector_after_vector) {
    Bench t;
    auto x = t.In<float>(a, 72);
    Abs(x, x, 72);
    if (!BAD) PipeBarrier<PIPE_V>();
    Sqrt(x, x, 72);  // <- vector_after_vector
    t.Out(b, x, 72);
}
KERNEL(scalar_after_vector) {
    Bench t;
    auto x = t.In<float>(a, 72);
    Abs(x, x, 72);
    if (!BAD) Order<HardEvent::V_S>();
    PRINTF("%f", x.GetValue(3));  // <- scalar_after_vector
    t.Out(b, x, 72);
}
KERNEL(copy_after_scalar_write) {
    Bench t;
    auto x = t.New<float>(72);
    for (int i = 0; i < 72; ++i) Global<float>(c).SetValue(i, i);
    if (!BAD) DataCacheCleanAndInvalid<float, CacheLine::ENTIRE_DATA_CACHE>(Global<float>(c));
    DataCopy(x, Global<float>(c), 72);  // <- copy_after_scalar_write
    t.Out(b, x, 72);
}
KERNEL(stale_scalar) {
    Bench t;
    Finish(t, a, b);
    PRINTF("%f", Y.GetValue(0));
    Finish(t, a, b);
    if (!BAD) DataCacheCleanAndInvalid<float, CacheLine::SINGLE_CACHE_LINE>(Y);
    PRINTF("%f", Y.GetValue(0));  // <- stale_scalar
}
KERNEL(scripted) {
    Bench t;
    auto x = t.In<float>(a, 72);
    pipe_t pipes[] = {PIPE_V, PIPE_MTE2, PIPE_MTE3};
    for (int i = 1; i < Int(d); i += 3) {
        int64_t what = Int(d, i), first = Int(d, i + 1), second = Int(d, i + 2);
        if (what == 0) Abs(x[8 * first], x[8 * second], 8);
        if (what == 1) DataCopy(x[8 * first], X, 8);
        if (what == 2) DataCopy(Y[8 * first], x[8 * second], 8);
        if (what == 3) set_flag(pipes[first], pipes[second], 0), wait_flag(pipes[first], pipes[second], 0);
        if (what == 4) pipe_barrier(pipes[first]);
    }
}
KERNEL(long_loop) {
    Bench t;
    auto x = t.New<float>(16);
    for (int i = 0; i < Int(d); ++i) {
        DataCopy(x, X[i % 9 * 8], 8), Order<HardEvent::MTE2_V>();
        Muls(x, x, float(i), 16), Order<HardEvent::V_MTE3>();
        DataCopy(Global<float>(c)[16 * GetBlockIdx()], x, 16), Order<HardEvent::MTE3_MTE2>();
    }
    if (GetBlockIdx() == 0) ALL, Finish(t, a, b);
}
KERNEL(long_loop_with_no_waits) {
    Bench t;
    auto x = t.In<float>(a, 72), y = t.New<float>(8);
    for (int i = 0; i < Int(d); ++i) {
        DataCopy(Global<float>(c)[8 * (Int(d) * GetBlockIdx() + i)], x, 8);
        Abs(y, x, 8), PipeBarrier<PIPE_V>();
        if (i % 150 == 0) Order<HardEvent::MTE3_MTE2>();
    }
    if (GetBlockIdx() == 0) ALL, Finish(t, a, b);
}
// Between the first copy and its rival lie 1,000 others. BAD is 2 for a rival on the same pipe.
KERNEL(distant) {
    Bench t;
    auto x = t.New<float>(72), others = t.New<float>(8000), y = t.New<float>(72);
    DataCopy(x, X, 72);
    if (!BAD) SetFlag<HardEvent::MTE2_V>(0);
    for (int i = 0; i < 1000; ++i) DataCopy(others[8 * i], X, 8);
    if (!BAD) WaitFlag<HardEvent::MTE2_V>(0);
    if (BAD == 2) DataCopy(x, X, 72), ALL;  // <- distant_on_one_pipe
    Abs(y, x, 72);  // <- distant
    t.Out(b, y, 72);
}
"""
FAULTS = [
    ("distant", "pipe-race", "error", "Abs reads UB that an earlier DataCopy may still be writing", {}),
    ("compute_too_soon", "pipe-race", "error", "HardEvent::MTE2_V", {}),
    ("write_during_copy_out", "pipe-race", "error", "HardEvent::MTE3_V", {}),
    ("wrong_queue", "pipe-race", "error", "HardEvent::MTE2_MTE3", {}),
    ("overlapping_copies", "pipe-race", "error", "PipeBarrier<PIPE_MTE3>", {}),
    ("columns", "pipe-race", "error", "writes global memory", {}),
    ("vector_after_vector", "pipe-race", "error", "PipeBarrier<PIPE_V>() (auto-sync is off)", MANUAL),
    ("scalar_after_vector", "pipe-race", "error", "HardEvent::V_S", MANUAL),
    ("copy_after_scalar_write", "pipe-race", "error", "this core's scalar cache", {}),
    ("stale_scalar", "pipe-race", "warning", "old value from the scalar cache", {}),
]


@pytest.fixture(scope="module")
def kernels(build_kernels):
    return build_kernels(PRELUDE + KERNELS)


@each_fault(FAULTS)
def test_the_fault_is_found_at_its_line_and_its_twin_is_silent(kernels, fault):
    assert_found_and_twin_silent(kernels, *fault)


@pytest.mark.parametrize("name", ["vector_after_vector", "scalar_after_vector"])
def test_auto_sync_supplies_these_orders(kernels, name):
    assert str(launch(kernels, name, True)) == ""


def test_a_race_names_both_lines(kernels):
    other = f"that is on MTE3, at kernels.cpp:{kernels.line('the copy-out')}"
    assert other in str(launch(kernels, "write_during_copy_out", True))


def test_a_distant_race_within_one_pipe_is_a_warning(kernels):
    outcome = launch(kernels, "distant", 2)
    assert (outcome.places, outcome.failed) == ([("pipe-race", kernels.line("distant_on_one_pipe"))], False)


@pytest.mark.parametrize("auto_sync", [True, False])
@pytest.mark.parametrize("kernel", ["long_loop", "long_loop_with_no_waits"])
def test_history_does_not_grow_with_a_loop(kernels, kernel, auto_sync):
    def live_objects(iterations):
        counts = []

        class Census(Observer):
            def core_finished(self, core):
                counts.append(sys.getallocatedblocks())

        options = {"cores": 2, "auto_sync": auto_sync, "workspace": 17 * MIB, "observers": [Census]}
        gc.collect()
        before = sys.getallocatedblocks()
        assert str(launch(kernels, kernel, iterations, **options)) == ""
        return max(counts) - before

    live_objects(320)
    assert live_objects(3200) - live_objects(320) < 300


def has_race(script):
    """By sets of predecessors. Steps 0 to 2 are an instruction on V, MTE2 or MTE3; 3 is a flag; 4 is a barrier."""
    issued, done_before = [], [set(), set(), set()]
    for what, first, second in script:
        if what >= 3:
            finished = done_before[first] | {number for number, (pipe, _, _) in enumerate(issued) if pipe == first}
            done_before[second if what == 3 else first] |= finished
            continue
        written, read = ("gm" if what == 2 else "ub", first), None if what == 1 else ("ub", second)
        for number, (pipe, its_written, its_read) in enumerate(issued):
            conflict = its_written in (written, read) or (its_read == written and pipe != what)
            if conflict and number not in done_before[what]:
                return True
        issued.append((what, written, read))
    return False


@settings(max_examples=200)
@given(st.lists(st.tuples(st.sampled_from([0, 1, 2, 3, 3, 3, 4]), st.integers(0, 2), st.integers(0, 2)), min_size=4))
def test_races_are_those_of_the_happens_before_graph(kernels, script):
    words = [3 * len(script), *(word for step in script for word in step)]
    only_races = DeviceOptions(frozenset(["pipe-race"]))
    arguments = np.zeros(72, np.float32), out(72), None, words
    outcome = kernels.launch("scripted", *arguments, auto_sync=False, options=only_races)
    assert outcome.failed == has_race(script)
    with mock.patch.multiple(pipe_race, DEPTH=0, _FOLD_EVERY=1):
        folded = kernels.launch("scripted", *arguments, auto_sync=False, options=only_races)
    assert bool(folded.findings) == has_race(script)


def test_a_check_runs_only_when_it_is_named(kernels):
    for checks in ("off", "queue, Pipe-Race"):
        options = DeviceOptions.from_environment({"OPSREPO_CHECKS": checks})
        assert launch(kernels, "wrong_queue", True, options=options).failed == (checks != "off")
