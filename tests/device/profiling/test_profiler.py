import csv
import itertools
import json
import math
import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from opsrepo.device.profiling.shared_memory import PAGE, Cache, Channel, Footprint
from opsrepo.model.errors import UsageError
from opsrepo.model.profile import Profile
from opsrepo.model.soc import DEFAULT_SOC
from opsrepo.profiles.comparison import comparison, read_figures
from opsrepo.verify.profile.report import write_profile
from tests.support.kernels import out
from tests.support.profiles import profile_of

TIMING = DEFAULT_SOC.timing
TILE, TILES = 2048, 6

KERNELS = """
KERNEL(pipeline) {
    constexpr int TILE = 2048, TILES = 6;
    TPipe pipe;
    TQue<TPosition::VECIN, 1> in;
    TQue<TPosition::VECOUT, 1> done;
    pipe.InitBuffer(in, Int(c), TILE * 4);  // <- buffers
    pipe.InitBuffer(done, Int(c), TILE * 4);
    for (int at = GetBlockIdx() * TILES * TILE, tile = 0; tile < TILES; ++tile, at += TILE) {
        auto x = in.AllocTensor<float>();
        DataCopy(x, Global<float>(a)[at], TILE);  // <- load
        in.EnQue(x);
        x = in.DeQue<float>();
        auto y = done.AllocTensor<float>();
        Exp(y, x, TILE);  /* <script>alert(1)</script> */  // <- exp
        done.EnQue(y);
        in.FreeTensor(x);
        y = done.DeQue<float>();
        DataCopy(Global<float>(b)[at], y, TILE);  // <- store
        done.FreeTensor(y);
    }
}

KERNEL(uneven) {
    Bench t;
    auto x = t.New<float>(6400);
    Duplicate(x, 1.0f, GetBlockIdx() == 0 ? 6400 : 64);
    if (Int(a)) SyncAll();
    Duplicate(x, 2.0f, 64);
}

// Each block reads its own 64 KiB, or all read the same, as often as c says.
KERNEL(stream) {
    LocalTensor<float> x(TPosition::VECIN, 0, 16384);
    auto from = Global<float>(a);
    if (Int(c, 2)) from.SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE);
    for (int round = 0; round < Int(c); ++round) {
        DataCopy(x, from[Int(c, 1) * GetBlockIdx() * 16384], 16384), PipeBarrier<PIPE_MTE2>();
    }
}

// Each block reads 96 rows 40 times. c holds their length, their start, and whether all blocks read the same.
KERNEL(rows) {
    LocalTensor<uint8_t> x(TPosition::VECIN, 0, 96 * 512);
    auto from = Global<uint8_t>(a);
    from.SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE);
    for (int round = 0; round < 40; ++round) {
        const int at = Int(c, 1) + (Int(c, 2) ? 0 : GetBlockIdx() * 96 * 1024);
        DataCopyPad(x, from[at], DataCopyExtParams(96, Int(c), 1024 - Int(c), 0, 0), {}), PipeBarrier<PIPE_MTE2>();
    }
}

KERNEL(crumbs) {
    LocalTensor<float> x(TPosition::VECIN, 0, 32 * 200);
    for (int at = 0; at < 32 * 200; at += 32) DataCopy(x[at], Global<float>(a)[GetBlockIdx() * 32 * 200 + at], 32);
}

KERNEL(banks) {
    Bench t;
    auto x = t.New<float>(24000);
    Duplicate(x, 1.0f, 24000);
    Add(x[16384], x, x[8192 + Int(a)], 6400);  // <- sum
    Duplicate(x, 2.0f, 64, 100, Int(b), 1);  // <- strided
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
    return build_kernels(KERNELS)


def pipeline(kernels, buffers, blocks=1):
    length = blocks * TILES * TILE
    return profile_of(
        kernels,
        "pipeline",
        np.zeros(length, np.float32),
        out(length, np.float32),
        buffers,
        cores=blocks,
    )


def test_copy_and_compute_overlap_with_two_buffers_and_not_with_one(kernels):
    single, double = pipeline(kernels, 1), pipeline(kernels, 2)
    assert single.slowest.overlap == 0
    assert double.slowest.overlap > 0.8
    assert double.cycles < single.cycles


def test_counts_are_exact_and_cycles_follow_the_published_rates(kernels):
    profile = pipeline(kernels, 2, blocks=3)
    costs = {cost.line: cost for cost in profile.costs}
    load, exp, store = (costs[kernels.line(name)] for name in ("load", "exp", "store"))
    moved = 3 * TILES * TILE * 4
    assert [(cost.pipe, cost.calls) for cost in (load, exp, store)] == [("MTE2", 18), ("V", 18), ("MTE3", 18)]
    assert (load.bytes_in, load.bytes_out, store.bytes_in, store.bytes_out) == (moved, 0, 0, moved)
    assert exp.cycles == moved // 4 // 32 + 18 * TIMING.vector_start
    assert moved / 110 < load.cycles <= moved / 110 + 18 * (TIMING.miss_latency + 2)
    assert moved / 64 < store.cycles <= moved / 64 + 18 * (TIMING.write_latency + 2)
    assert [(b.start, b.end, b.line) for b in profile.slowest.buffers[:2]] == [
        (0, 8192, kernels.line("buffers")),
        (8192, 16384, kernels.line("buffers")),
    ]


def test_blocks_beyond_the_cores_wait_their_turn(kernels):
    profile = pipeline(kernels, 2, blocks=49)
    first = min(profile.blocks, key=lambda block: block.start + block.cycles)
    assert (profile.blocks[48].core, profile.blocks[48].start) == (first.core, first.start + first.cycles)
    assert 0.5 < profile.balance < 0.75


def test_uneven_work_shows_and_a_barrier_makes_cores_wait(kernels):
    free, joined = (profile_of(kernels, "uneven", barrier, cores=2) for barrier in (0, 1))
    assert free.blocks[0].cycles - free.blocks[1].cycles == 6400 // 64 - 1
    slow, quick = joined.blocks
    assert quick.start + quick.spans[-1].start >= slow.start + slow.spans[0].end


def stream(kernels, rounds, is_own, bypasses=0, **options):
    return profile_of(
        kernels, "stream", np.zeros(48 * 16384, np.float32), None, [rounds, is_own, bypasses], cores=48, **options
    )


def test_cores_share_the_memorys_bandwidth_and_the_cache_spares_it(kernels):
    nbytes = 40 * 48 * 65536
    cached, bypassed = (stream(kernels, 40, 1, bypasses) for bypasses in (0, 1))
    assert bypassed.estimated_microseconds == pytest.approx(nbytes / TIMING.memory_gb_per_second / 1000, rel=0.1)
    assert bypassed.bound[0] == "the memory's bandwidth" and cached.bound[0] == "the L2 cache's bandwidth"
    assert 1 < cached.estimated_microseconds / (nbytes / TIMING.l2_gb_per_second / 1000) < 1.3


def test_data_that_does_not_fit_the_cache_comes_from_the_memory_again(kernels):
    small = replace(DEFAULT_SOC, l2_bytes=1 << 20)
    shared, own = (stream(kernels, 4, is_own, soc=small).bounds["the memory's bandwidth"] for is_own in (0, 1))
    assert own / shared == pytest.approx(4 * 48, rel=0.05)


@pytest.mark.parametrize(
    ("length", "start", "is_shared", "factor"),
    [(512, 0, 0, 1), (512, 32, 0, 2), (480, 32, 0, 1), (128, 0, 0, 2), (512, 0, 1, TIMING.same_address)],
)
def test_unaligned_short_and_shared_rows_cost_the_memory_more(kernels, length, start, is_shared, factor):
    profile = profile_of(
        kernels, "rows", np.zeros(48 * 96 * 1024, np.uint8), None, [length, start, is_shared], cores=48
    )
    nbytes = 48 * 40 * (96 * length + TIMING.transfer_overhead_bytes) * factor
    seconds = (profile.cycles - TIMING.launch - TIMING.block_start) / DEFAULT_SOC.mhz / 1e6
    assert seconds == pytest.approx(nbytes / TIMING.memory_gb_per_second / 1e9, rel=0.05)


def test_the_overhead_of_a_tiny_copy_is_limited_by_its_size(kernels):
    profile = profile_of(kernels, "crumbs", np.zeros(48 * 32 * 200, np.float32), cores=48)
    copying = 48 * 200 * 128 * (1 + TIMING.most_overhead) * DEFAULT_SOC.mhz / TIMING.memory_gb_per_second / 1000
    assert profile.cycles == pytest.approx(TIMING.launch + TIMING.block_start + copying + TIMING.miss_latency, rel=0.05)


@given(st.integers(0, 2000), st.integers(1, 9), st.integers(1, 1500), st.integers(0, 700))
def test_a_row_wastes_the_sectors_that_its_length_does_not_need(start, count, length, gap):
    firsts = [start + row * (length + gap) for row in range(count)]
    touched = sum(len({address // 512 for address in range(first, first + length)}) for first in firsts)
    footprint = Footprint(count * length, 0, None, False, True, (count, length, length + gap))
    assert footprint.wasted_bytes(start, TIMING) == 512 * (touched - count * math.ceil(length / 512))


@pytest.mark.parametrize(("gap", "stride", "ways"), [(64, 1, (1, 1)), (0, 16, (2, 8)), (128, 4, (2, 2))])
def test_blocks_in_one_group_of_banks_take_turns(kernels, gap, stride, ways):
    costs = {cost.line: cost.cycles for cost in profile_of(kernels, "banks", gap, stride).costs}
    assert [costs[kernels.line(name)] for name in ("sum", "strided")] == [100 * n + TIMING.vector_start for n in ways]


def test_a_high_level_api_costs_the_instructions_of_its_formula(kernels):
    """1 / (1 + exp(-x)) is two simple instructions and two slow ones."""
    costs = {cost.line: cost.cycles for cost in profile_of(kernels, "formula").costs}
    assert costs[kernels.line("sigmoid")] == 2 * 4096 // 64 + 2 * 4096 // 32 + 4 * TIMING.vector_start


@given(st.lists(st.tuples(st.integers(0, 5000), st.integers(1, 20_000)), min_size=1, max_size=30))
def test_a_channel_is_never_quicker_than_its_rate_nor_slower_than_a_queue(requests):
    channel = Channel()
    ends = [channel.take(start, nbytes / 10) for start, nbytes in requests]
    total, starts = sum(nbytes for _, nbytes in requests) / 10, [start for start, _ in requests]
    assert all(end >= start + nbytes / 10 - 1e-6 for end, (start, nbytes) in zip(ends, requests, strict=True))
    assert total - 1e-6 <= max(ends) <= max(starts) + total + 1e-6


@given(st.lists(st.integers(1, 3 * PAGE), min_size=1, max_size=20), st.booleans())
def test_the_cache_moves_each_byte_once_and_writes_back_only_what_overflows(lengths, writes):
    total, size = sum(lengths), 8 * PAGE
    cache, starts = Cache(size, 0, total), itertools.accumulate([0, *lengths])
    moved = [cache.use(at, Footprint(n, n, None, writes, True))[1] for at, n in zip(starts, lengths, strict=False)]
    assert sum(moved) == (max(total - size, 0) if writes else total)


def test_a_long_launch_keeps_its_sums_when_its_timeline_stops(kernels, monkeypatch):
    monkeypatch.setattr("opsrepo.device.profiling.profiler.MAX_SPANS", 4)
    (block,) = pipeline(kernels, 2).blocks
    assert (len(block.spans), block.truncated, block.bytes_in) == (4, True, TILES * TILE * 4)


def test_the_trace_and_the_report(kernels, tmp_path, monkeypatch):
    profile = Profile.from_json(json.loads(json.dumps(pipeline(kernels, 2, blocks=2).to_json())))
    (tmp_path / "kernels.cpp").write_text(KERNELS)
    monkeypatch.chdir(tmp_path)
    write_profile(profile, tmp_path)
    write_profile(profile, tmp_path)
    spans = [event for event in json.loads((tmp_path / "trace.json").read_text())["traceEvents"] if event["ph"] == "X"]
    assert len(spans) == 2 * 3 * TILES
    for thread in {span["tid"] for span in spans}:
        lane = [span for span in spans if span["tid"] == thread]
        assert all(one["ts"] + one["dur"] <= following["ts"] + 1e-9 for one, following in itertools.pairwise(lane))
    page = (tmp_path / "report.html").read_text()
    assert "Times are estimates" in page
    assert "&lt;script&gt;alert(1)" in page
    assert not re.search(r"<script|src=|href=|url\(", page)


def test_the_tables_have_msprofs_names(kernels, tmp_path):
    profile = pipeline(kernels, 2, blocks=2)
    write_profile(profile, tmp_path)
    [basic], pipes = (
        [*csv.DictReader((tmp_path / f"{name}.csv").read_text().splitlines())]
        for name in ("OpBasicInfo", "PipeUtilization")
    )
    assert float(basic["Task Duration(us)"]) == pytest.approx(profile.cycles / 1850, abs=0.001)
    assert (basic["Block Dim"], basic["Source"]) == ("2", "estimated by opsrepo")
    assert [(row["block_id"], row["aic_time(us)"]) for row in pipes] == [("0", "NA"), ("1", "NA")]
    assert float(pipes[0]["aiv_vec_time(us)"]) == pytest.approx(
        TILES * (TILE / 32 + TIMING.vector_start) / 1850, abs=0.001
    )


def test_two_profiles_are_compared_even_if_one_is_of_the_first_release(kernels, tmp_path):
    for buffers in (1, 2):
        write_profile(pipeline(kernels, buffers), tmp_path / str(buffers))
    single, double = (read_figures(tmp_path / name) for name in "12")
    assert re.search(r"Estimated time +[\d.]+ +[\d.]+ +-\d\d%\n.*V vector.* \+0%", comparison(single, double), re.S)
    trace = json.loads((tmp_path / "1/trace.json").read_text())
    del trace["otherData"]["microseconds"]
    (tmp_path / "1/trace.json").write_text(json.dumps(trace))
    old = read_figures(tmp_path / "1")
    assert old.times["Exp"] == pytest.approx(single.times["Exp"], abs=0.01) and "first release" in comparison(
        old, double
    )


@pytest.mark.parametrize("text", ["", "[]", '{"otherData": {"microseconds": {"x": 1}}}', '{"otherData": 3}'])
def test_a_damaged_profile_is_named(tmp_path, text):
    (tmp_path / "trace.json").write_text(text)
    with pytest.raises(UsageError, match=r"trace\.json is damaged"):
        read_figures(tmp_path)


def test_a_report_that_is_not_ours_is_kept(kernels, tmp_path):
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(UsageError, match="not a profile of opsrepo's"):
        write_profile(pipeline(kernels, 1), tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
