import numpy as np
import pytest

from tests.support.kernels import inout, out

KERNELS = """
using Meeting = GroupBarrier<PipeMode::MTE3_MODE>;

// In each round the last two cores hand the first three a block each. `d` is the rounds, and a mistake to make.
KERNEL(handed) {
    Bench t;
    KfcWorkspace space(a - 512);
    space.UpdateKfcWorkspace(512);
    const int id = GetBlockIdx(), mistake = Int(d, 1);
    Meeting barrier(space.GetKfcWorkspace(), mistake == 1 ? 1 : mistake == 2 ? 3 : 2, 3);
    auto x = t.New<int32_t>(16);
    if (mistake == 5) Duplicate(LocalTensor<int32_t>(TPosition::VECCALC, TOTAL_UB_SIZE - 1600, 8), 0, 8);
    for (int round = 0; round < Int(d, 0); ++round) {
        if (id >= 3) {
            if (mistake == 3) barrier.Arrive(id - 3);
            Duplicate(x, 10 * round + id, 8);
            t.Out(b + 64 * round + 32 * (id - 3), x, 8);  // <- give
            if (mistake != 3) barrier.Arrive(mistake == 1 ? 0 : id - 3);  // <- arrive
        } else {
            barrier.Wait(id + (mistake == 4));  // <- wait
            DataCopy(x, Global<int32_t>(b)[16 * round], 16);  // <- take
            t.Out(c + 64 * (3 * round + id), x, 16);
        }
    }
}

KERNEL(everyone) {
    Bench t;
    const int id = GetBlockIdx();
    Meeting barrier(a, 4, 4);
    auto x = t.New<int32_t>(8);
    Duplicate(x, id, 8), PipeBarrier<PIPE_ALL>();
    SetAtomicAdd<int32_t>();
    DataCopy(Global<int32_t>(b), x, 8);
    barrier.Arrive(id), barrier.Wait(id);
    t.Out(c + 32 * id, t.In<int32_t>(b, 8), 8);
    barrier.Arrive(id), barrier.Wait(id);
    if (id == 0) t.Out(b, x, 8), printf("%lu", barrier.GetWorkspaceLen());
}
"""


@pytest.fixture(scope="module")
def kernels(build_kernels):
    return build_kernels(KERNELS)


def hand(kernels, rounds=1, mistake=0, counters=None, **options):
    counters = inout(np.zeros(384, np.int32) if counters is None else counters)
    taken, given = out((rounds, 3, 2, 8), np.int32), inout(np.zeros(16 * rounds, np.int32))
    return kernels.launch("handed", counters, given, taken, [rounds, mistake], cores=5, **options), taken, counters


def test_waiters_get_what_was_written_before_each_round(kernels):
    outcome, taken, counters = hand(kernels, rounds=4)
    assert not outcome.findings, str(outcome)
    assert (taken == 10 * np.arange(4).reshape(4, 1, 1, 1) + [[3], [4]]).all()
    assert counters.reshape(3, 128)[:, [0, 16]].tolist() == [[4 * 2, 4 * 3]] * 3


def test_a_core_may_be_in_both_groups_and_arriving_ends_the_atomic_mode(kernels):
    sums = out(32, np.int32)
    outcome = kernels.run("everyone", inout(np.zeros(512, np.int32)), inout(np.zeros(8, np.int32)), sums, cores=4)
    assert (sums == 0 + 1 + 2 + 3).all() and outcome.printed == "2048"


@pytest.mark.parametrize(
    ("mistake", "kind", "mark"),
    [
        (1, "event", "arrive"),
        (2, "deadlock", "wait"),
        (3, "core-overlap", "take"),
        (4, "truncated-count", "wait"),
        (5, "ub-bounds", "arrive"),
    ],
)
def test_mistakes(kernels, mistake, kind, mark):
    outcome, _, _ = hand(kernels, mistake=mistake)
    assert outcome.failed and (kind, kernels.line(mark)) in outcome.places


def test_memory_that_was_not_zeroed_is_a_warning(kernels):
    outcome, _, _ = hand(kernels, counters=np.full(384, -1, np.int32))
    assert not outcome.failed and {kind for kind, _ in outcome.places} == {"deadlock"}


def test_memory_that_is_too_short(kernels):
    outcome, _, _ = hand(kernels, counters=np.zeros(128, np.int32))
    assert outcome.failed and ("gm-bounds", kernels.line("arrive")) in outcome.places


def test_atlas_a3_has_none(kernels):
    [finding] = hand(kernels, soc="ascend910_93")[0].findings
    assert finding.message == "ascend910_93 has no GroupBarrier"
