import itertools
import json
import re

import numpy as np
import pytest

from opsrepo.device.profiling.profiler import Profiler
from opsrepo.model.errors import UsageError
from opsrepo.model.profile import Profile
from opsrepo.verify.profile.report import write_profile
from tests.support.kernels import out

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
"""


@pytest.fixture(scope="module")
def kernels(build_kernels):
    return build_kernels(KERNELS)


def profile_of(kernels, *arguments, **options):
    profilers = []
    kernels.run(*arguments, observers=[lambda machine: profilers.append(Profiler(machine)) or profilers[0]], **options)
    return profilers[0].profile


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
    assert (load.cycles, exp.cycles, store.cycles) == (moved // 32, moved // 4 // 32, moved // 64)
    assert [(b.start, b.end, b.line) for b in profile.slowest.buffers[:2]] == [
        (0, 8192, kernels.line("buffers")),
        (8192, 16384, kernels.line("buffers")),
    ]


def test_blocks_beyond_the_cores_wait_their_turn(kernels):
    profile = pipeline(kernels, 2, blocks=49)
    assert (profile.blocks[48].core, profile.blocks[48].start) == (0, profile.blocks[0].cycles)
    assert profile.balance == pytest.approx(49 / 96)


def test_uneven_work_shows_and_a_barrier_makes_cores_wait(kernels):
    free, joined = (profile_of(kernels, "uneven", barrier, cores=2) for barrier in (0, 1))
    assert free.balance < 0.6
    assert joined.blocks[1].spans[-1].start >= joined.blocks[0].spans[0].end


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


def test_a_report_that_is_not_ours_is_kept(kernels, tmp_path):
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(UsageError, match="not a profile of opsrepo's"):
        write_profile(pipeline(kernels, 1), tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
