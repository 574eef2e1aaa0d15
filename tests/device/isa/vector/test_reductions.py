import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.kernels import inout, out

CALLS = {
    "sum": "ReduceSum(z, x, work, n)",
    "sum in place": "ReduceSum(x, x, x, n, repeats, 8), Adds(z, x, T(0), 1)",
    "sum register": "ReduceSum(work, x, work, n), z(0) = GetAccVal<T>(), z(1) = GetReduceRepeatSumSpr<T>()",
    "max": "ReduceMax(z, x, work, n, true)",
    "min": "ReduceMin(z, x, x, n)",
    "min of odd lanes": "ReduceMin(z, x, work, odd, repeats, 8, true)",
    "whole sum": "WholeReduceSum(z, x, n, repeats, 2, 1, 8)",
    "repeat sum": "RepeatReduceSum(z, x, repeats, n, 0, 1, 2, 8)",
    "typed sum": "ReduceRepeat<ReduceType::SUM>(z, x, n, repeats, 2, 1, 8)",
    "whole max": "WholeReduceMax(z, x, n, repeats, 1, 1, 8, order)",
    "typed max": "ReduceRepeat<ReduceType::MAX>(z, x, n, repeats, 1, 1, 8, order)",
    "whole min": "WholeReduceMin(z, x, odd, repeats, 1, 1, 8)",
    "extreme register": "WholeReduceMax(work, x, n, repeats, 1, 1, 8), GetReduceMaxMinCount<T>(z(0), z(1))",
    "block sum": "BlockReduceSum(z, x, repeats, n, 1, 1, 8)",
    "block max": "BlockReduceMax(z, x, repeats, n, 1, 1, 8)",
    "block min": "BlockReduceMin(z, x, repeats, n, 1, 1, 8)",
    "typed block max": "ReduceDataBlock<ReduceType::MAX>(z, x, n, repeats, 1, 1, 8)",
    "pair sum": "PairReduceSum(z, x, repeats, n, 1, 1, 8)",
    "typed pair sum": "ReducePairElem<ReduceType::SUM>(z, x, n, repeats, 1, 1, 8)",
}
CASES = "\n".join(f"case {number}: {call}; break;" for number, call in enumerate(CALLS.values()))
KERNELS = (
    f"""
TYPED(reduce, float, half) {{
    Bench t;
    auto x = t.In<T>(a, 512), z = t.In<T>(b, 256), work = t.New<T>(64);
    const int n = Int(c, 1), repeats = Int(c, 2);
    const auto order = ReduceOrder(Int(c, 3));
    const uint64_t odd[2] = {{0xAAAAAAAAAAAAAAAA, 0xAAAAAAAAAAAAAAAA}};
    switch (Int(c)) {{ {CASES} }}
    t.Out(b, z, 256);
}}
"""
    + """
KERNEL(work_size) {
    Bench t;
    auto x = t.New<half>(8320), z = t.New<half>(2), work = t.New<half>(Int(a));
    Duplicate(x, half(1), 8320);
    ReduceMax(z, x, work, 128, 65, 8, true);  // <- work
}
KERNEL(partly_written) {
    Bench t;
    auto x = t.New<float>(128), z = t.New<float>(8);
    Duplicate(x, 1.0f, 100);
    WholeReduceSum(z, x, 64, 2, 1, 1, 8);  // <- partly
    t.Out(a, z, Int(b));
}
"""
)
UNTOUCHED = 99
floats = st.sampled_from([np.float32, np.float16])
seeds = st.integers(0, 2**32)


@pytest.fixture(scope="module")
def kernels(build_kernels):
    return build_kernels(KERNELS)


def reduce(kernels, call, x, n=0, repeats=0, order=0, **options):
    source, z = np.zeros(512, x.dtype), inout(np.full(256, UNTOUCHED, x.dtype))
    source[: len(x)] = x
    name = "reduce<float>" if x.dtype == np.float32 else "reduce<half>"
    kernels.run(name, source, z, [list(CALLS).index(call), n, repeats, order], **options)
    return np.asarray(z)


def raw(values):
    return values.view(f"u{values.itemsize}").tolist()


def small_integers(seed, dtype):
    return np.random.default_rng(seed).integers(-4, 5, 512).astype(dtype)


@given(floats, st.integers(1, 512), seeds)
def test_whole_tensor_reductions(kernels, dtype, count, seed):
    x = small_integers(seed, dtype)
    values = x[:count].tolist()
    assert reduce(kernels, "sum", x, count)[:2].tolist() == [sum(values), UNTOUCHED]
    assert reduce(kernels, "min", x, count)[:2].tolist() == [min(values), UNTOUCHED]
    z = reduce(kernels, "max", x, count)
    assert (z[0], raw(z)[1]) == (max(values), values.index(max(values)))


def test_sums_add_neighbours_first(kernels):
    # Halves are 2 apart above 2048, so a 1 survives only if it first meets another.
    assert reduce(kernels, "sum", np.float16([2048, 0, 1, 1]), 4)[0] == 2050
    assert reduce(kernels, "sum", np.float16([2048, 1, 1, 0]), 4)[0] == 2048


def test_the_count_form_adds_repeats_in_turn_and_the_mask_form_in_a_tree(kernels):
    x = np.zeros(512, np.float16)
    x[[0, 256, 384]] = 2048, 1, 1
    assert reduce(kernels, "sum", x, 512)[0] == 2048
    assert reduce(kernels, "sum in place", x, 128, 4)[0] == 2050


def test_registers_hold_the_last_results(kernels):
    x = np.arange(128, dtype=np.float32)
    assert reduce(kernels, "sum register", x, 101)[:2].tolist() == [5050, 5050]
    z = reduce(kernels, "extreme register", x, 60, 2)
    assert (z[0], raw(z)[1]) == (123, 123)


def test_nan_wins_and_masked_lanes_never_do(kernels):
    assert np.isnan(reduce(kernels, "max", np.float32([1, np.inf, np.nan, 2]), 4)[0])
    assert raw(reduce(kernels, "whole min", np.full(64, np.inf, np.float32), repeats=1))[1] == 1
    x = np.ones(128, np.float32)
    x[[70, 71]] = -9, -2
    z = reduce(kernels, "min of odd lanes", x, repeats=2)
    assert (z[0], raw(z)[1]) == (-2, 71)


@pytest.mark.parametrize("call", ["whole max", "typed max"])
def test_documented_orders_of_value_and_index(kernels, call):
    x = np.repeat(np.float16([1, 2, 3]), 128)
    x[[52, 128 + 100, 256 + 19]] = 11, 12, 13
    a, b, c, rest = raw(np.float16([11, 12, 13, UNTOUCHED]))
    assert [raw(reduce(kernels, call, x, 128, 3, order))[:7] for order in range(4)] == [
        [a, 52, b, 100, c, 19, rest],
        [52, a, 100, b, 19, c, rest],
        [a, b, c, rest, rest, rest, rest],
        [52, 0, 100, 0, 19, 0, rest],
    ]


GROUPED = {
    **dict.fromkeys(["whole sum", "repeat sum", "typed sum"], (sum, 256, 2)),
    **dict.fromkeys(["block max", "typed block max"], (max, 32, 1)),
    **dict.fromkeys(["pair sum", "typed pair sum"], (sum, None, 1)),
    "block sum": (sum, 32, 1),
    "block min": (min, 32, 1),
}


@pytest.mark.parametrize("call", GROUPED)
@given(floats, st.integers(0, 64), st.integers(0, 4), seeds)
def test_groups_reduce_their_active_lanes_and_masked_groups_stay(kernels, call, dtype, mask, repeats, seed):
    function, group_bytes, stride = GROUPED[call]
    x = small_integers(seed, dtype)
    per_repeat, size = 256 // x.itemsize, group_bytes // x.itemsize if group_bytes else 2
    expected = [UNTOUCHED] * 256
    for repeat in range(repeats):
        lanes = x[repeat * per_repeat :][:mask].tolist()
        for group, first in enumerate(range(0, mask, size)):
            expected[repeat * stride * (per_repeat // size) + group] = function(lanes[first : first + size])
    assert reduce(kernels, call, x, mask, repeats).tolist() == expected


def test_ascend950_fills_masked_blocks(kernels):
    z = reduce(kernels, "block max", np.ones(64, np.float32), 32, 1, soc="ascend950")
    assert z[:9].tolist() == [1] * 4 + [-np.inf] * 4 + [UNTOUCHED]


def test_the_work_buffer_needs_its_documented_size(kernels):
    kernels.run("work_size", 176)
    assert kernels.launch("work_size", 160).places == [("ub-bounds", kernels.line("work"))]


def test_unwritten_lanes_spoil_only_their_own_result(kernels):
    kernels.run("partly_written", out(1), 1)
    assert kernels.launch("partly_written", out(2), 2).places == [("uninitialised", kernels.line("partly"))]
