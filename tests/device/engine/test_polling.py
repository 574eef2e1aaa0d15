"""Cores that wait for one another by reading a flag in global memory."""

import numpy as np
import pytest

from opsrepo.device.engine import polls
from opsrepo.device.options import DeviceOptions
from tests.support.kernels import inout, out

UNCACHED, CLEANED, COPIED, POINTER, COUNTING, NEVER_CLEANED = FORMS = range(6)
DOCUMENTED = FORMS[:-1]
RIGHT, LATE_DATA, NO_WAIT_FOR_COPY, NO_LOOP, NEVER_SET, FIXED_ROUNDS = range(6)

KERNELS = """
enum { UNCACHED, CLEANED, COPIED, POINTER, COUNTING, NEVER_CLEANED };
enum { RIGHT, LATE_DATA, NO_WAIT_FOR_COPY, NO_LOOP, NEVER_SET, FIXED_ROUNDS };

void Clean(GlobalTensor<int32_t> flag) { DataCacheCleanAndInvalid<int32_t, CacheLine::SINGLE_CACHE_LINE>(flag); }

void Set(int form, GlobalTensor<int32_t> flag, LocalTensor<int32_t> work, int32_t value) {
    if (form == UNCACHED || form == COUNTING) WriteGmByPassDCache(flag.GetPhyAddr(0), value);
    if (form == CLEANED || form == NEVER_CLEANED) flag.SetValue(0, value), Clean(flag);
    if (form == POINTER) *flag.GetPhyAddr(0) = value, Clean(flag);
    if (form == COPIED) work.SetValue(0, value), DataCopy(flag, work, 8), PipeBarrier<PIPE_ALL>();
}

int32_t Get(int form, GlobalTensor<int32_t> flag, LocalTensor<int32_t> work) {
    if (form == UNCACHED || form == COUNTING) return ReadGmByPassDCache(flag.GetPhyAddr(0));  // <- uncached
    if (form == COPIED) return DataCopy(work, flag, 8), PipeBarrier<PIPE_ALL>(), work.GetValue(0);  // <- copied
    if (form != NEVER_CLEANED) Clean(flag);
    return form == CLEANED ? flag.GetValue(0) : *(volatile int32_t*)flag.GetPhyAddr(0);  // <- scalar
}

// Core Int(d, 1) doubles a into b, and the other adds one to that. Int(d, 0) is the form and Int(d, 2) the mistake.
KERNEL(hand_over) {
    Bench t;
    const int form = Int(d, 0), mistake = Int(d, 2);
    auto work = t.New<int32_t>(8);
    Duplicate(work, 0, 8), PipeBarrier<PIPE_ALL>();
    auto flag = Global<int32_t>(c);
    if (GetBlockIdx() == Int(d, 1)) {
        auto x = t.In<float>(a, 64);
        Muls(x, x, 2.0f, 64), PipeBarrier<PIPE_ALL>();
        if (mistake == LATE_DATA) Set(form, flag, work, 1);
        DataCopy(Global<float>(b), x, 64);
        if (mistake != NO_WAIT_FOR_COPY) PipeBarrier<PIPE_ALL>();
        if (mistake != LATE_DATA && mistake != NEVER_SET) Set(form, flag, work, 1);
        return;
    }
    volatile int64_t tries = 0;
    if (mistake == NO_LOOP) Get(form, flag, work);
    else if (mistake == FIXED_ROUNDS) while (++tries < 300) Get(form, flag, work);
    else while (Get(form, flag, work) != 1) tries = tries + (form == COUNTING);
    auto y = t.In<float>(b, 64);
    Adds(y, y, 1.0f, 64);
    t.Out(b + 256, y, 64);
}

// In each round, every core adds its neighbour's number to its own. A counter, or a flag for each, is the barrier.
KERNEL(rounds) {
    Bench t;
    const int cores = GetBlockNum(), me = GetBlockIdx();
    auto own = t.In<int32_t>(a + 32 * me, 8), work = t.New<int32_t>(8 * cores), other = t.New<int32_t>(8);
    auto slots = Global<int32_t>(c);
    int met = 0;
    auto meet = [&] {
        Duplicate(work, Int(d, 0) ? 1 : met + 1, 8), PipeBarrier<PIPE_ALL>(), ++met;
        if (Int(d, 0)) SetAtomicAdd<int32_t>();
        DataCopy(slots[Int(d, 0) ? 0 : 8 * me], work, 8), SetAtomicNone(), PipeBarrier<PIPE_ALL>();
        for (bool all = false; !all;) {
            DataCopy(work, slots, 8 * cores), PipeBarrier<PIPE_ALL>();
            all = true;
            if (Int(d, 0)) all = work.GetValue(0) >= met * cores;
            else for (int core = 0; core < cores; ++core) all &= work.GetValue(8 * core) >= met;
        }
    };
    for (int round = 0; round < 3; ++round) {
        t.Out(b + 32 * me, own, 8);
        meet();
        DataCopy(other, Global<int32_t>(b)[(me + 1) % cores * 8], 8), PipeBarrier<PIPE_ALL>();
        if (!Int(d, 1)) meet();
        Add(own, own, other, 8);
    }
    t.Out(b + 32 * me, own, 8);
}

KERNEL(overtaken) {
    auto words = (__gm__ int32_t*)c;
    if (GetBlockIdx() == Int(d, 0)) {
        WriteGmByPassDCache(words + 1, 21);
        if (Int(d, 1)) DataSyncBarrier<MemDsbT::DDR>();
        WriteGmByPassDCache(words, 1);
    } else {
        while (!ReadGmByPassDCache(words)) {}
        WriteGmByPassDCache((__gm__ int32_t*)b, 2 * ReadGmByPassDCache(words + 1));  // <- data
    }
}

// Core 0 counts its Int(d, 0) tiles down from -1. Core 1 waits for each, and reads the one Int(d, 1) further on.
KERNEL(stream) {
    auto data = (__gm__ int32_t*)b, count = (__gm__ int32_t*)c;
    for (int tile = 0; tile < Int(d, 0); ++tile) {
        if (GetBlockIdx() == 0) {
            WriteGmByPassDCache(data + tile, tile), DataSyncBarrier<MemDsbT::DDR>();
            WriteGmByPassDCache(count, -2 - tile);
        } else if (tile + Int(d, 1) < Int(d, 0)) {
            while (ReadGmByPassDCache(count) > -2 - tile) {}
            ReadGmByPassDCache(data + tile + Int(d, 1));
        }
    }
}

KERNEL(payload_with_the_flag) {
    Bench t;
    auto box = t.New<int32_t>(24);
    if (GetBlockIdx() == 0) {
        Duplicate(box, 1, 24);
        if (Int(d, 0)) t.Out(c, box, 16);
        t.Out(c + 64, box, 8);
        if (!Int(d, 0)) t.Out(c, box, 16);
    } else {
        do DataCopy(box, Global<int32_t>(c), 24), PipeBarrier<PIPE_ALL>(); while (!box.GetValue(16));
    }
}

KERNEL(broadcast) {
    auto flags = Global<int32_t>(c);
    if (GetBlockIdx() == 0) {
        WriteGmByPassDCache((__gm__ int32_t*)b, 1), DataSyncBarrier<MemDsbT::DDR>();
        for (int core = 1; core < GetBlockNum(); ++core) flags.SetValue(16 * core, 1);
        DataCacheCleanAndInvalid<int32_t, CacheLine::ENTIRE_DATA_CACHE>(flags);
    } else {
        do Clean(flags[16 * GetBlockIdx()]); while (!flags.GetValue(16 * GetBlockIdx()));
        ReadGmByPassDCache((__gm__ int32_t*)b);
    }
}

KERNEL(long_loop) {
    int64_t sum = 0;
    for (int round = 0; round < 2000; ++round) sum += Global<int32_t>(a).GetValue(0), PipeBarrier<PIPE_V>();
    Global<int64_t>(b).SetValue(8 * GetBlockIdx(), sum);
}
"""
X = np.arange(64, dtype=np.float32)


@pytest.fixture(scope="module", params=["-O0", "-O1"])
def kernels(build_kernels, request):
    return build_kernels(KERNELS, flags=[request.param])


def hand_over(kernels, form, writer, mistake, **options):
    y = out(128)
    return kernels.launch(
        "hand_over", X, y, inout(np.zeros(16, np.int32)), [form, writer, mistake], cores=2, **options
    ), y


@pytest.mark.parametrize("form", DOCUMENTED)
@pytest.mark.parametrize("writer", [0, 1])
@pytest.mark.parametrize("options", [DeviceOptions(), DeviceOptions(checks=frozenset())], ids=["checked", "unchecked"])
def test_a_polled_flag_orders_two_cores(kernels, form, writer, options):
    outcome, y = hand_over(kernels, form, writer, RIGHT, options=options)
    assert str(outcome) == ""
    assert y.tolist() == [*(2 * X), *(2 * X + 1)]


@pytest.mark.parametrize("form", DOCUMENTED)
@pytest.mark.parametrize("writer", [0, 1])
@pytest.mark.parametrize("mistake", [LATE_DATA, NO_WAIT_FOR_COPY, NO_LOOP, FIXED_ROUNDS])
def test_a_flag_orders_only_what_was_done_before_it_and_only_if_it_is_awaited(kernels, form, writer, mistake):
    outcome, _ = hand_over(kernels, form, writer, mistake)
    assert outcome.completed and ("error", "core-overlap") in [(each.severity, each.kind) for each in outcome.findings]


@pytest.mark.parametrize("writer", [0, 1])
def test_a_poll_through_the_cache_ends_here_but_orders_nothing(kernels, writer):
    outcome, y = hand_over(kernels, NEVER_CLEANED, writer, RIGHT)
    assert outcome.failed and "[core-overlap]" in str(outcome) and y[64:].tolist() == list(2 * X + 1)


@pytest.mark.parametrize(
    ("form", "line"),
    [
        (UNCACHED, "uncached"),
        (COUNTING, "uncached"),
        (COPIED, "copied"),
        (CLEANED, "scalar"),
        (NEVER_CLEANED, "scalar"),
    ],
)
def test_a_poll_that_nobody_ends_is_a_deadlock_at_its_line(kernels, monkeypatch, form, line):
    monkeypatch.setattr(polls, "PATIENCE_SECONDS", 0.05)
    outcome, _ = hand_over(kernels, form, 1, NEVER_SET)
    assert outcome.places == [("deadlock", kernels.line(line))] and "polls byte 0 of 'c'" in str(outcome)


@pytest.mark.parametrize("is_counter", [False, True])
def test_a_barrier_of_a_kernels_own(kernels, is_counter):
    cores = 5
    expected = x = np.repeat(np.arange(cores, dtype=np.int32) ** 2, 8)
    for _ in range(3):
        expected = expected + np.roll(expected, -8)

    def launch(y, skips_one):
        return kernels.launch(
            "rounds", x, y, inout(np.zeros(8 * cores, np.int32)), [int(is_counter), skips_one], cores=cores
        )

    assert str(launch(y := out(len(x), np.int32), 0)) == ""
    assert y.tolist() == expected.tolist()
    assert "[core-overlap]" in str(launch(y, 1))


@pytest.mark.parametrize("writer", [0, 1])
def test_data_needs_a_barrier_before_its_flag(kernels, writer):
    def launch(y, has_barrier):
        return kernels.launch("overtaken", None, y, inout(np.zeros(8, np.int32)), [writer, has_barrier], cores=2)

    assert (str(launch(y := out(1, np.int32), 1)), y.tolist()) == ("", [42])
    assert launch(y, 0).places == [("core-overlap", kernels.line("data"))]


def test_a_counter_orders_only_the_tiles_that_it_has_reached(kernels):
    kernels.run("stream", None, out(300, np.int32), inout(np.int32([-1])), [300, 0], cores=2)
    assert "[core-overlap]" in str(
        kernels.launch("stream", None, out(3, np.int32), inout(np.int32([-1])), [3, 1], cores=2)
    )


def test_data_that_is_copied_with_the_flag_must_be_written_first(kernels):
    kernels.run("payload_with_the_flag", None, None, inout(np.zeros(24, np.int32)), [1], cores=2)
    assert kernels.launch("payload_with_the_flag", None, None, inout(np.zeros(24, np.int32)), [0], cores=2).failed


def test_one_line_sets_a_flag_for_each_core(kernels):
    kernels.run("broadcast", None, out(1, np.int32), inout(np.zeros(16 * 12, np.int32)), cores=12)


def test_a_long_loop_over_one_value_is_no_deadlock(kernels, monkeypatch):
    monkeypatch.setattr(polls, "PATIENCE_SECONDS", 0)
    kernels.run("long_loop", np.int32([3]), y := inout(np.zeros(16, np.int64)), cores=2)
    assert y[::8].tolist() == [6000, 6000]
