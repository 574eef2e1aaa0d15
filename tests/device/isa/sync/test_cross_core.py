import numpy as np
import pytest

from tests.support.kernels import Workspace, inout, out

KERNELS = """
enum Fault { NONE, NO_WAIT, NO_SET, WRONG_PIPE, ONE_STAYS_AWAY, TOO_MANY, CUBE, LATE_WRITE, NO_INIT, THRICE };

// In each round, every core doubles what its neighbour wrote in the last.
template <int Mode>
void PassOn(GM_ADDR b, GM_ADDR c, int fault) {
    Bench t;
    const int own = GetBlockIdx(), cores = Mode ? 4 : GetBlockNum(), other = Mode ? own ^ 1 : (own + 1) % cores;
    auto x = t.New<float>(8);
    Duplicate(x, float(own), 8);
    for (int round = 0; round < 2; ++round) {
        auto shared = Global<float>(c)[8 * cores * round];
        PipeBarrier<PIPE_ALL>();
        DataCopy(shared[8 * own], x, 8);
        if (fault == ONE_STAYS_AWAY && own == 2) return;
        if (fault == WRONG_PIPE) CrossCoreSetFlag<Mode, PIPE_V>(5), PipeBarrier<PIPE_ALL>();  // <- pipe
        else if (fault != NO_SET) CrossCoreSetFlag<Mode, PIPE_MTE3>(5);
        if (fault == NO_WAIT) PipeBarrier<PIPE_ALL>();
        else CrossCoreWaitFlag(5);  // <- wait
        DataCopy(x, shared[8 * other], 8), PipeBarrier<PIPE_ALL>();  // <- read
        Muls(x, x, 2.0f, 8);
    }
    for (int i = 0; fault == TOO_MANY && i < 16; ++i) CrossCoreSetFlag<Mode, PIPE_V>(1);  // <- many
    if (fault == CUBE) CrossCoreSetFlag<2, PIPE_V>(1);  // <- cube
    t.Out(b + 32 * own, x, 8);
}
KERNEL(all_cores) { PassOn<0>(b, c, Int(d)); }
KERNEL(siblings) { PassOn<1>(b, c, Int(d)); }

// The setter writes 7. The other core doubles it.
KERNEL(pair) {
    Bench t;
    const int fault = Int(d), setter = Int(d, 1);
    auto x = t.New<float>(8);
    auto flags = Global<int32_t>(a);
    auto work = t.New<int32_t>(8);
    if (GetBlockIdx() == setter) {
        Duplicate(x, 7.0f, 8), PipeBarrier<PIPE_ALL>();
        DataCopy(Global<float>(b), x, 8);
        if (fault != NO_SET) IBSet(flags, work, setter, 1);
        for (int i = 0; fault == THRICE && i < 2; ++i) IBSet(flags, work, setter, 1);  // <- again
        if (fault == LATE_WRITE) DataCopy(Global<float>(b), x, 8);
    } else {
        if (fault != NO_WAIT) IBWait(flags, work, setter, 1);  // <- pair
        DataCopy(x, Global<float>(b), 8), PipeBarrier<PIPE_ALL>();
        Muls(x, x, 2.0f, 8);
        t.Out(b + 32, x, 8);
    }
}

// For each of two tiles, each core in turn appends its number as a digit.
KERNEL(chain) {
    Bench t;
    auto x = t.New<float>(8);
    auto flags = Global<int32_t>(c);
    auto work = t.New<int32_t>(40);
    if (Int(d) != NO_INIT) InitDetermineComputeWorkspace(flags, work);
    for (int tile = 0; tile < 2; ++tile) {
        if (Int(d) != NO_WAIT) WaitPreBlock(flags, work);  // <- chain
        DataCopy(x, Global<float>(b)[8 * tile], 8), PipeBarrier<PIPE_ALL>();
        Muls(x, x, 10.0f, 8), Adds(x, x, float(GetBlockIdx()), 8), PipeBarrier<PIPE_ALL>();
        DataCopy(Global<float>(b)[8 * tile], x, 8), PipeBarrier<PIPE_ALL>();
        if (Int(d) != NO_SET) NotifyNextBlock(flags, work);
    }
}

// Each core's variables must outlast the turns of the others.
__BLOCK_LOCAL__ __inline__ int visits;
__BLOCK_LOCAL__ static int total = 100;
KERNEL(own_variables) {
    Bench t;
    auto x = t.New<float>(8);
    for (int round = 0; round < 2; ++round) {
        ++visits, total += GetBlockIdx();
        CrossCoreSetFlag<0, PIPE_MTE3>(5), CrossCoreWaitFlag(5);
    }
    Duplicate(x, float(1000 * visits + total), 8);
    t.Out(b + 32 * GetBlockIdx(), x, 8);
}

// Every core updates the same bytes, and the last may do so in another way.
KERNEL(atomics) {
    Bench t;
    auto x = t.In<float>(a, 8);
    const int way = GetBlockIdx() == GetBlockNum() - 1 ? Int(d) : 0;
    way == 0 ? SetAtomicAdd<float>() : way == 1 ? SetAtomicMax<float>() : SetAtomicAdd<int32_t>();
    DataCopy(Global<float>(b), x, 8);  // <- atomic
    SetAtomicNone();
}

// Each core takes the steps that its digits name, from the left: 1 reads the workspace, and 2 or 3 writes that value.
KERNEL(staged) {
    Bench t;
    auto x = t.New<float>(8);
    int64_t steps = Int(d, GetBlockIdx()), place = 1;
    while (place * 10 <= steps) place *= 10;
    for (; place; place /= 10) {
        if (const int step = steps / place % 10; step == 1) {
            DataCopy(x, Global<float>(c), 8);
        } else {
            Duplicate(x, float(step), 8), PipeBarrier<PIPE_ALL>();
            DataCopy(Global<float>(c), x, 8);
        }
        PipeBarrier<PIPE_ALL>();
    }
    t.Out(b + 32 * GetBlockIdx(), x, 8);
}
"""
NONE, NO_WAIT, NO_SET, WRONG_PIPE, ONE_STAYS_AWAY, TOO_MANY, CUBE, LATE_WRITE, NO_INIT, THRICE = range(10)


@pytest.fixture(scope="module")
def kernels(build_kernels):
    return build_kernels(KERNELS)


def launch(kernels, fault, name="all_cores", cores=4, **options):
    y = out((4, 8))
    return kernels.launch(name, None, y, Workspace(17 * 2**20), fault, cores=cores, **options), np.array(y[:, 0])


def test_a_flag_orders_all_cores(kernels):
    outcome, y = launch(kernels, NONE)
    assert (str(outcome), y.tolist()) == ("", [8, 12, 0, 4])


def test_each_core_of_each_launch_has_its_own_block_local_variables(kernels):
    for _ in range(2):
        outcome, y = launch(kernels, NONE, "own_variables")
        assert (str(outcome), y.tolist()) == ("", [2100, 2102, 2104, 2106])


def test_a_flag_orders_the_two_vector_cores_of_a_block(kernels):
    outcome, y = launch(kernels, NONE, "siblings", 2, kernel_type="KERNEL_TYPE_MIX_AIC_1_2")
    assert (str(outcome), y.tolist()) == ("", [0, 4, 8, 12])


@pytest.mark.parametrize(
    ("fault", "kind", "mark", "words"),
    [
        (NO_SET, "deadlock", "wait", "which this core has not set"),
        (ONE_STAYS_AWAY, "deadlock", "wait", "only 3 of 4 cores set flag 5 for this wait; missing: 2"),
        (TOO_MANY, "event", "many", "is set 16 times"),
        (CUBE, "unsupported", "cube", "is between cube and vector cores"),
    ],
)
def test_misuse_is_found_at_its_line(kernels, fault, kind, mark, words):
    outcome = launch(kernels, fault)[0]
    assert set(outcome.places) == {(kind, kernels.line(mark))}
    assert words in str(outcome)


def test_a_flag_on_another_pipe_overtakes_the_copy(kernels):
    outcome = launch(kernels, WRONG_PIPE)[0]
    assert outcome.failed
    assert {("pipe-race", kernels.line("pipe")), ("core-overlap", kernels.line("read"))} <= set(outcome.places)
    assert "does not wait for an earlier copy" in str(outcome)


def test_a_flag_that_nobody_waits_for_orders_nothing(kernels):
    outcome = launch(kernels, NO_WAIT)[0]
    assert outcome.failed
    assert {"core-overlap", "event"} <= {kind for kind, _ in outcome.places}


def pair(kernels, fault, setter, flags=None):
    y, flags = inout(np.zeros((2, 8), np.float32)), np.zeros(32, np.int32) if flags is None else flags
    return kernels.launch("pair", inout(flags), y, None, [fault, setter], cores=2), y[:, 0].tolist()


@pytest.mark.parametrize("setter", [0, 1])
def test_one_core_waits_for_another(kernels, setter):
    outcome, y = pair(kernels, NONE, setter)
    assert (str(outcome), y) == ("", [7, 14])
    assert pair(kernels, NO_SET, setter)[0].places == [("deadlock", kernels.line("pair"))]
    assert pair(kernels, THRICE, setter)[0].places == [("deadlock", kernels.line("again"))]
    for fault in (NO_WAIT, LATE_WRITE):
        assert [kind for kind, _ in pair(kernels, fault, setter)[0].places] == ["core-overlap"]


def test_the_flags_memory_must_be_zeroed_and_large_enough(kernels):
    assert "was not zeroed" in str(pair(kernels, NONE, 0, np.ones(32, np.int32))[0])
    assert "IBWait keeps a flag at byte 96 of 'a', which has 96" in str(
        pair(kernels, NONE, 1, np.zeros(24, np.int32))[0]
    )


def test_a_chain_runs_the_blocks_in_order(kernels):
    def chain(fault):
        y = inout(np.repeat(np.float32([4, 5]), 8))
        return kernels.launch("chain", None, y, Workspace(2**24 + 128), fault, cores=4), y[::8].tolist()

    outcome, y = chain(NONE)
    assert (str(outcome), y) == ("", [40123, 50123])
    assert "core 0 has no NotifyNextBlock" in str(chain(NO_SET)[0])
    assert "was not given to InitDetermineComputeWorkspace" in str(chain(NO_INIT)[0])
    assert {kind for kind, _ in chain(NO_WAIT)[0].places} == {"core-overlap"}


def test_unordered_atomics_must_be_of_one_kind(kernels):
    def update(way):
        return kernels.launch("atomics", np.ones(8, np.float32), inout(np.zeros(8, np.float32)), None, way, cores=5)

    assert not update(0).findings
    for way, name in [(1, "SetAtomicMax<float32>"), (2, "SetAtomicAdd<int32>")]:
        assert update(way).places == [("core-overlap", kernels.line("atomic"))]
        assert f"this is under {name} and that under SetAtomicAdd<float32>" in str(update(way))


@pytest.mark.parametrize(
    ("steps", "is_race"),
    [
        ([21, 21, 21], False),
        ([2121, 2, 221], False),
        ([21, 31], True),
        ([21, 1], True),
        ([1, 21], True),
        ([121, 21], True),
        ([21, 121], True),
        ([213, 3], True),
        ([321, 21], True),
        ([21, 213], True),
    ],
)
def test_cores_may_each_stage_the_same_values_and_read_them_back(kernels, steps, is_race):
    y = out((len(steps), 8))
    outcome = kernels.launch("staged", None, y, Workspace(17 * 2**20), steps, cores=len(steps))
    errors = {finding.kind for finding in outcome.findings if finding.severity == "error"}
    assert ("core-overlap" in errors) == is_race, str(outcome)
    assert is_race or (not errors and (y == 2).all())
