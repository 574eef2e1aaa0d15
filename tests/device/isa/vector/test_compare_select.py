import operator
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from opsrepo.model.soc import soc_named
from tests.support.kernels import inout, out

MODES = [operator.lt, operator.gt, operator.eq, operator.le, operator.ge, operator.ne]

KERNELS = """
TYPED(compare, float, half, int32_t) {
    Bench t;
    auto x = t.In<T>(a, 256), y = t.In<T>(b, 256);
    auto bits = t.In<uint8_t>(c, 32);
    const auto mode = CMPMODE(Int(d, 1));
    const uint64_t sparse[2] = {0x33333333, 0};
    const int repeats = sizeof(T);
    switch (Int(d)) {
        case 0: Compare(bits, x, y, mode, 256); break;
        case 1: Compare(bits, x, y, mode, 5, repeats, {}); break;
        case 2: Compare(bits, x, y, mode, sparse, repeats, {}); break;
        case 3: bits = x < y; break;
        case 4: CompareScalar(bits, x, T(2), mode, 256); break;
        case 5: Compares(bits, x, T(2), mode, 5, repeats, {}); break;
        case 6: Compare(bits, x, y, mode, 100); break;  // <- ragged
        case 7: Compare(x, y, mode, sparse, {}), GetCmpMask(bits); break;
    }
    t.Out(c, bits, 32);
}
TYPED(select, float, half) {
    Bench t;
    auto x = t.In<T>(a, 256), z = t.In<T>(c, 256), y = t.New<T>(256);
    auto bits = t.In<uint8_t>(b, 32);
    auto held = t.New<uint32_t>(32);
    Duplicate(y, T(-1), 256);
    const int count = Int(d, 1), repeats = sizeof(T);
    const uint64_t odd[2] = {0xAAAAAAAAAAAAAAAA, 0xAAAAAAAAAAAAAAAA};
    switch (Int(d)) {
        case 0: Select(z, bits, x, y, SELMODE::VSEL_TENSOR_TENSOR_MODE, count); break;
        case 1: Select(z, bits, x, T(-1), SELMODE::VSEL_TENSOR_SCALAR_MODE, count); break;
        case 2: Select(z, bits, x, y, SELMODE::VSEL_CMPMASK_SPR, count); break;
        case 3: Select<T, uint8_t, false>(z, bits, x, y, SELMODE::VSEL_TENSOR_TENSOR_MODE, odd, repeats, {}); break;
        case 4: SetCmpMask(bits), Select<T, SELMODE::VSEL_CMPMASK_SPR>(z, x, y, repeats, {}); break;
        case 5: SetCmpMask(y), Select(z, bits, x, repeats, {}); break;
        case 6:
            Duplicate(held, uint32_t(bits.GetPhyAddr()), 32), SetCmpMask(held);
            Select<T, SELMODE::VSEL_TENSOR_TENSOR_MODE>(z, x, y, repeats, {});
            break;
        case 7: Select(z, bits, x, y, SELMODE::VSEL_TENSOR_SCALAR_MODE, count); break;  // <- wrong mode
    }
    t.Out(c, z, 256);
}
KERNEL(padded) {
    Bench t;
    auto x = t.New<float>(64), never = t.New<float>(64), z = t.New<float>(64);
    auto bits = t.New<uint8_t>(32);
    Adds(x, t.In<float>(a, 13), 0.0f, 13);
    CompareScalar(bits, x, 0.0f, CMPMODE::GT, 64);  // <- padding
    Select(z, bits, x, never, SELMODE::VSEL_TENSOR_TENSOR_MODE, 13);  // <- other side
    t.Out(b, z, 13);
}
KERNEL(crowded) {
    Bench t;
    auto bits = t.In<uint8_t>(a, 32);
    t.New<uint8_t>(184 * 1024 - 64);
    auto z = t.New<float>(8), kept = t.New<float>(8);
    Duplicate(kept, 1.0f, 8), Duplicate(z, 2.0f, 8);
    Select(z, bits, z, 0.0f, SELMODE::VSEL_TENSOR_SCALAR_MODE, 8);  // <- scratch
    t.Out(b, kept, 8);
}
TYPED(logic, int16_t, uint16_t, int32_t, uint32_t) {
    Bench t;
    auto x = t.In<T>(a, 16), y = t.In<T>(b, 16), z = t.In<T>(c, 16);
    const T bits = Int(d, 1);
    switch (Int(d)) {
        case 0: And(z, x, y, 16); break;
        case 1: Or(z, x, y, 16); break;
        case 2: z = x & y; break;
        case 3: Not(z, x, 16); break;
        case 4: ShiftLeft(z, x, bits, 16); break;  // <- shift
        case 5: ShiftRight(z, x, bits, 16); break;
        case 6: ShiftRight(z, x, bits, 16, 1, {}, true); break;
    }
    t.Out(c, z, 16);
}
"""
CXX = {np.float32: "float", np.float16: "half", np.int32: "int32_t"}
CXX |= {np.int16: "int16_t", np.uint16: "uint16_t", np.uint32: "uint32_t"}
floats = st.sampled_from([np.float32, np.float16])
seeds = st.integers(0, 2**32)


@pytest.fixture(scope="module")
def kernels(build_kernels):
    return build_kernels(KERNELS)


def packed(bits):
    return [sum(int(bit) << place for place, bit in enumerate(bits[at : at + 8])) for at in range(0, len(bits), 8)]


def compare(kernels, form, mode, x, y, **options):
    bits = inout(np.zeros(32, np.uint8))
    kernels.run(f"compare<{CXX[x.dtype.type]}>", x, y, bits, [form, MODES.index(mode)], **options)
    return bits.tolist()


@pytest.mark.parametrize(("mode", "byte"), list(zip(MODES, [14, 240, 1, 15, 241, 254], strict=True)))
def test_each_mode_packs_lane_0_into_bit_0(kernels, mode, byte):
    x, y = np.float32([2, 3, 5, 7, 11, 13, 17, 19] * 32), np.float32([2, 4, 6, 8, 10, 12, 14, 16] * 32)
    assert compare(kernels, 0, mode, x, y) == [byte] * 32


@given(floats, st.sampled_from([0, 1, 2, 3, 4, 5]), st.sampled_from(MODES), seeds)
def test_every_form_compares_all_lanes_whatever_the_mask(kernels, dtype, form, mode, seed):
    x, y = np.random.default_rng(seed).integers(0, 5, (2, 256)).astype(dtype)
    mode = operator.lt if form == 3 else mode
    expected = [mode(left, 2 if form >= 4 else right) for left, right in zip(x.tolist(), y.tolist(), strict=True)]
    assert compare(kernels, form, mode, x, y) == packed(expected)


def test_nan_is_not_even_unequal(kernels):
    nan = np.full(256, np.nan, np.float32)
    assert [compare(kernels, 0, mode, nan, nan) for mode in MODES] == [[0] * 32] * 6


def test_masks_count_in_the_register_form_and_on_ascend950(kernels):
    x, y = np.zeros(256, np.float32), np.ones(256, np.float32)
    assert compare(kernels, 7, operator.lt, x, y) == [51] * 4 + [0] * 28
    assert compare(kernels, 2, operator.lt, x, y, soc="ascend950") == ([51] * 4 + [0] * 4) * 4


def test_int32_has_only_equality(kernels):
    x = np.arange(256, dtype=np.int32)
    assert compare(kernels, 4, operator.eq, x, x) == [4] + [0] * 31
    outcome = kernels.launch("compare<int32_t>", x, x, inout(np.zeros(32, np.uint8)), [0, 0])
    assert "Compare of int32 has no LT" in str(outcome)


def test_a_derived_soc_has_the_exceptions_of_its_original(kernels):
    x, bits = np.arange(256, dtype=np.int32), inout(np.zeros(32, np.uint8))
    for original, refusal in (("ascend910b", "has no LT on derived"), ("ascend310b", "does not take int32 on derived")):
        soc = replace(soc_named(original), name="derived")
        assert refusal in str(kernels.launch("compare<int32_t>", x, x, bits, [0, 0], soc=soc))


def test_a_count_rounds_down_to_whole_repeats(kernels):
    x, bits = np.zeros(256, np.float32), inout(np.zeros(32, np.uint8))
    outcome = kernels.launch("compare<float>", x, x, bits, [6, 2])
    assert outcome.places == [("truncated-count", kernels.line("ragged"))]
    assert bits.tolist() == [255] * 8 + [0] * 24


def test_select_documented_example(kernels):
    x, z = np.arange(1, 257, dtype=np.float32), inout(np.zeros(256, np.float32))
    kernels.run("select<float>", x, np.uint8([60, 32] * 16), z, [0, 16])
    assert z[:17].tolist() == [-1, -1, 3, 4, 5, 6, -1, -1, -1, -1, -1, -1, -1, 14, -1, -1, 0]


@pytest.mark.parametrize("form", range(7))
@given(floats, st.integers(0, 256), seeds)
def test_select_forms(kernels, form, dtype, count, seed):
    bits = np.random.default_rng(seed).integers(0, 2, 256)
    x, z = np.arange(1, 257).astype(dtype), inout(np.zeros(256, dtype))
    kernels.run(f"select<{CXX[dtype]}>", x, np.uint8(packed(bits)), z, [form, count])
    period = 256 // x.itemsize if form in (2, 4) else 256
    active = range(count) if form < 3 else range(1, 256, 2) if form == 3 else range(256)
    assert z.tolist() == [(i + 1 if bits[i % period] else -1) if i in active else 0 for i in range(256)]


def test_select_refuses_a_mode_that_does_not_fit_src1(kernels):
    x = np.zeros(256, np.float32)
    outcome = kernels.launch("select<float>", x, np.zeros(32, np.uint8), inout(x), [7, 8])
    assert outcome.places == [("unsupported", kernels.line("wrong mode"))]


def test_only_the_chosen_side_of_select_must_be_written(kernels):
    kernels.run("padded", np.ones(13, np.float32), out(13))
    outcome = kernels.launch("padded", np.float32([1] * 12 + [-1]), out(13))
    assert outcome.places == [("uninitialised", kernels.line("other side"))]


def test_select_spoils_the_scratch_space(kernels):
    outcome = kernels.launch("crowded", np.zeros(32, np.uint8), out(8))
    assert outcome.failed
    assert set(outcome.places) == {("ub-bounds", kernels.line("scratch"))}


def logic(kernels, form, x, y=None, bits=0):
    z = inout(np.zeros_like(x))
    kernels.run(f"logic<{CXX[x.dtype.type]}>", x, x if y is None else y, z, [form, bits])
    return z.tolist()


def test_logic_documented_examples(kernels):
    x, y = np.arange(1, 17, dtype=np.int16), np.arange(513, 497, -1, dtype=np.int16)
    assert logic(kernels, 0, x, y)[:3] == [1, 0, 3]
    assert logic(kernels, 1, x, y)[:3] == [513, 514, 511]
    assert logic(kernels, 3, np.int16([9, -2, 8, 0] * 4))[:4] == [-10, 1, -9, -1]
    assert logic(kernels, 6, np.int16([17, 15, -17, -16] * 4), bits=5)[:4] == [1, 0, -1, 0]


def test_a_count_of_and_covers_half_of_32_bit_data(kernels):
    x = np.full(16, 0x70007, np.int32)
    assert logic(kernels, 0, x) == [0x70007] * 8 + [0] * 8
    assert logic(kernels, 2, x) == [0x70007] * 16


@given(st.sampled_from([np.int16, np.uint16, np.int32, np.uint32]), st.integers(0, 32), seeds)
def test_shifts_multiply_and_divide_by_powers_of_two(kernels, dtype, bits, seed):
    limits = np.iinfo(dtype)
    bits = min(bits, limits.bits)
    x = np.random.default_rng(seed).integers(limits.min, limits.max, 16, dtype)
    wrapped = [(value * 2**bits - limits.min) % 2**limits.bits + limits.min for value in x.tolist()]
    assert logic(kernels, 4, x, bits=bits) == wrapped
    assert logic(kernels, 5, x, bits=bits) == [value // 2**bits for value in x.tolist()]


def test_a_shift_beyond_the_width_is_reported(kernels):
    x = np.ones(16, np.int16)
    outcome = kernels.launch("logic<int16_t>", x, x, inout(x), [4, 17])
    assert outcome.places == [("truncated-count", kernels.line("shift"))]
