"""The high-level APIs that only ascend950 has."""

import ml_dtypes
import numpy as np
import pytest

from opsrepo.model.soc import soc_named
from tests.support.kernels import out

KERNELS = """
KERNEL(floats) {
    Bench t;
    auto x = t.In<float>(a, 8), y = t.In<float>(b, 8), z = t.New<float>(64);
    auto bits = t.New<bool>(160);
    Rint(z, x, 8), Clamp(z[8], x, -1, y, 8), Fma(z[16], x, y, y, 8), Hypot(z[24], x, y, 8), SinCos(z[32], z[40], y, 8);
    IsInf(z[48], x, 8), IsFinite(bits, x, 8), IsNan(bits[32], x, 8), LogicalXor(bits[64], x, y, 8);
    LogicalAnds(bits[96], x, y[1], 8), LogicalOrs(bits[128], 0.0f, x, 8), PipeBarrier<PIPE_V>();
    Where(z[56], x, 7, bits, 8);
    t.Out(c, z, 64);
    for (int row = 0; row < 5; ++row) t.Out(d + 8 * row, bits[32 * row], 8);
}
// b holds the scene and the three extents.
KERNEL(permuted) {
    Bench t;
    const uint32_t count = Int(b, 1) * Int(b, 2) * Int(b, 3);
    auto x = t.In<uint8_t>(a, count), y = t.New<uint8_t>(count);
    ConfusionTransposeTiling tiling{uint32_t(Int(b, 1)), uint32_t(Int(b, 2)), uint32_t(Int(b, 3))};
    Transpose(y, x, TransposeType(Int(b)), tiling);
    t.Out(c, y, count);
}
KERNEL(from_float4) {
    Bench t;
    auto x = t.In<uint8_t>(a, 2048).ReinterpretCast<fp4x2_e2m1_t>();
    auto scales = t.In<uint8_t>(b, 128).ReinterpretCast<fp8_e8m0_t>();
    auto y = t.New<half>(4096);
    AscendAntiQuant<fp4x2_e2m1_t, half, false>(y, x, scales, 64, {0, 0, 2, 64});
    t.Out(c, y, 4096);
}
KERNEL(bits) {
    Bench t;
    auto x = t.In<int64_t>(a, 4), y = t.New<int64_t>(8);
    BitwiseNot(y, x, 4), PipeBarrier<PIPE_V>(), BitwiseXor(y[4], y, x, 4);
    t.Out(b, y, 8);
}
KERNEL(philox) {
    Bench t;
    auto words = t.New<uint32_t>(32);
    auto fractions = t.New<float>(8);
    const uint32_t word = Int(a);
    PhiloxRandom<10>(words, {word, word}, {word, word, word, word}, 16);
    PhiloxRandom<10>(words[16], {word, word}, {word, word, word, word}, PhiloxRandomParams{8, 2, 4});
    PhiloxRandom<10>(words[24], {word, word}, {0, 0, 0, 0}, 8);
    PhiloxRandom<10>(fractions, {word, word}, {0, 0, 0, 0}, 7);
    t.Out(b, words, 32), t.Out(c, fractions, 7);
}
constexpr SortConfig DOWN = {SortType::RADIX_SORT, true}, MERGED = {SortType::MERGE_SORT, false};
TYPED(sort, int8_t, float, uint64_t) {
    Bench t;
    auto x = t.In<T>(a, 40), y = t.New<T>(40);
    auto indices = t.New<uint32_t>(40);
    auto work = t.New<uint8_t>(Int(d));
    Sort<T, false, DOWN>(y, indices, x, work, 40);  // <- sort
    t.Out(b, y, 40), t.Out(c, indices, 40);
}
KERNEL(merge) {
    Bench t;
    auto x = t.In<float>(a, 32), y = t.New<float>(Int(c));
    Sort<float, false, MERGED>(y, x, 32);  // <- merge
    t.Out(b, y, 32);
}
constexpr TopKConfig SMALLEST = {TopKAlgo::RADIX_SELECT, TopKOrder::SMALLEST, true};
KERNEL(top) {
    Bench t;
    auto x = t.In<int16_t>(a, 64), y = t.New<int16_t>(32);
    auto indices = t.New<int32_t>(16);
    TopK<int16_t, false, false, false, TopKMode::TOPK_NORMAL, SMALLEST>(y, indices, x, {}, {}, 3, {}, {2, 32, 20});
    for (int row = 0; row < 2; ++row) t.Out(b + 6 * row, y[16 * row], 3), t.Out(c + 12 * row, indices[8 * row], 3);
}
KERNEL(broadcast) {
    Bench t;
    auto x = t.In<int64_t>(a, 6), y = t.New<int64_t>(24);
    const uint32_t to[] = {2, 4, 3}, from[] = {2, 1, 3};
    BroadcastTiling tiling;
    GetBroadcastTilingInfo<int64_t>(3, to, from, false, tiling);
    Broadcast(y, x, to, from, &tiling);
    t.Out(b, y, 24);
}
constexpr QuantizeConfig BY_GROUP = {QuantizePolicy::PER_GROUP, true, RoundMode::CAST_FLOOR};
constexpr AntiQuantizeConfig BY_ROW = {AntiQuantizePolicy::PER_TOKEN, false};
TYPED(quantise, int8_t, fp8_e4m3fn_t, fp4x2_e2m1_t) {
    Bench t;
    auto x = t.In<float>(a, 128), scales = t.In<float>(b, 4), y = t.New<float>(128);
    auto narrow = t.New<T>(128);
    Quantize<BY_GROUP>(narrow, x, scales, 1.0f, {2, 64, 32}), PipeBarrier<PIPE_V>();
    AntiQuantize<BY_ROW>(y, narrow, scales, scales, {2, 64});
    t.Out(c, y, 128);
}
constexpr AscendDeQuantConfig DOWNWARDS = {false, 0};
constexpr AscendDeQuantPolicy GROUPS = AscendDeQuantPolicy::PER_GROUP;
KERNEL(dequantise) {
    Bench t;
    auto x = t.In<int32_t>(a, 40 * 8);
    auto scales = t.In<float>(b, 16), y = t.New<float>(40 * 8);
    AscendDequant<float, int32_t, float, DOWNWARDS, GROUPS>(y, x, scales, scales, {40, 8, 40 * 8, 32});
    t.Out(c, y, 40 * 8);
}
"""


@pytest.fixture(scope="module")
def kernels(build_kernels):
    return build_kernels(KERNELS, soc=soc_named("ascend950"))


def test_functions_of_each_element(kernels):
    x, y = np.float32([0, 2.5, -3.5, np.inf, np.nan, 3, 0, 1]), np.float32([0, 2, 1, 1, 1, 4, -2, 0])
    z, bits = out((8, 8)), out((5, 8), np.bool_)
    kernels.run("floats", x, y, z, bits)
    wanted = [np.rint(x), np.clip(x, -1, y), x * y + y, np.hypot(x, y), np.sin(y), np.cos(y), np.isinf(x)]
    np.testing.assert_allclose(z, [*wanted, np.where(np.isfinite(x), x, 7)], rtol=2e-7)
    assert np.array_equal(bits, [np.isfinite(x), np.isnan(x), np.logical_xor(x, y), x != 0, x != 0])


def test_bitwise_functions(kernels):
    y = out(8, np.int64)
    kernels.run("bits", [0, 1, 2**40, -5], y)
    assert y.tolist() == [-1, -2, -(2**40) - 1, 4, -1, -1, -1, -1]


@pytest.mark.parametrize(
    ("word", "published"),
    [(0, "6627e8d5 e169c58d bc57ac4c 9b00dbd8"), (2**32 - 1, "408f276d 41c83b0e a20bc7c6 6d5451fd")],
)
def test_philox_gives_the_known_answers_of_its_authors(kernels, word, published):
    words, fractions = out((8, 4), np.uint32), out(7)
    kernels.run("philox", word, words, fractions)
    assert " ".join(f"{each:08x}" for each in words[0]) == published
    assert np.array_equal(words[4:6], words[0:4:2])
    # The counter of all ones carries over to 0.
    assert np.array_equal(words[6:], words[1:3] if word else words[:2])
    assert np.array_equal(fractions * 2**23, words[6:].ravel()[:7] % 2**23)


@pytest.mark.parametrize(("name", "dtype"), [("int8_t", np.int8), ("float", np.float32), ("uint64_t", np.uint64)])
def test_a_radix_sort_is_stable(kernels, name, dtype):
    x, y, indices = np.random.default_rng(0).integers(-9, 9, 40).astype(dtype), out(40, dtype), out(40, np.uint32)
    kernels.run(f"sort<{name}>", x, y, indices, 2048)
    assert indices.tolist() == sorted(range(40), key=lambda index: -x[index].item())
    assert np.array_equal(y, x[indices])
    assert kernels.launch(f"sort<{name}>", x, y, indices, 512).places == [("ub-bounds", kernels.line("sort"))]


def test_a_merge_sort_needs_eight_bytes_for_each_result(kernels):
    x, y = np.random.default_rng(0).permutation(32).astype(np.float32), out(32)
    kernels.run("merge", x, y, 64)
    assert y.tolist() == list(range(32))
    assert ("ub-bounds", kernels.line("merge")) in kernels.launch("merge", x, y, 32).places


def test_radix_selection_leaves_the_padding_out(kernels):
    x = np.random.default_rng(0).permutation(64).astype(np.int16).reshape(2, 32) - 30
    x[:, 20:] = -99
    y, indices = out((2, 3), np.int16), out((2, 3), np.int32)
    kernels.run("top", x, y, indices)
    assert np.array_equal(y, np.sort(x[:, :20])[:, :3]) and np.array_equal(indices, np.argsort(x[:, :20])[:, :3])


def test_broadcast_of_three_dimensions(kernels):
    x, y = np.arange(6).reshape(2, 1, 3), out((2, 4, 3), np.int64)
    kernels.run("broadcast", x, y)
    assert np.array_equal(y, x.repeat(4, 1))


@pytest.mark.parametrize("name", ["int8_t", "fp8_e4m3fn_t", "fp4x2_e2m1_t"])
def test_quantising_by_groups_and_back_by_rows(kernels, name):
    x, scales, y = np.arange(128, dtype=np.float32).reshape(2, 64) / 16, np.float32([1, 2, 0.5, 4]), out((2, 64))
    kernels.run(f"quantise<{name}>", x, scales, y)
    scaled, steps = x * scales.repeat(32).reshape(2, 64), np.array([0, 0.5, 1, 1.5, 2, 3, 4, 6])
    narrow = {
        "int8_t": np.floor(scaled + 1),
        "fp8_e4m3fn_t": (scaled + 1).astype(ml_dtypes.float8_e4m3fn).astype(float),
        "fp4x2_e2m1_t": steps[np.searchsorted(steps, scaled, "right") - 1],
    }[name]
    assert np.array_equal(y, narrow * scales[:2, None])


def test_dequantising_groups_of_rows(kernels):
    x, scales, y = np.arange(320, dtype=np.int32).reshape(40, 8), np.arange(16, dtype=np.float32), out((40, 8))
    kernels.run("dequantise", x, scales, y)
    assert np.array_equal(y, x * scales.reshape(2, 8).repeat(32, 0)[:40])


@pytest.mark.parametrize(("scene", "axes"), [(13, (0, 2, 1)), (14, (1, 0, 2)), (15, (2, 1, 0))])
def test_three_axes_are_permuted(kernels, scene, axes):
    x, y = np.arange(96, dtype=np.uint8).reshape(2, 3, 16), out(96, np.uint8)
    kernels.run("permuted", x, np.int64([scene, *x.shape]), y)
    assert np.array_equal(y, x.transpose(axes).ravel())


def test_pairs_of_rows_are_interleaved_in_strips(kernels):
    x, y = np.arange(128, dtype=np.uint8).reshape(4, 32), out(128, np.uint8)
    kernels.run("permuted", x, np.int64([16, 1, 4, 32]), y)
    assert y.reshape(4, 32)[:, :4].tolist() == [[0, 32, 1, 33], [64, 96, 65, 97], [16, 48, 17, 49], [80, 112, 81, 113]]


def test_each_32_rows_of_float4_share_their_powers_of_two(kernels):
    exponents, y = np.arange(128) % 5, out(4096, np.float16)
    # The nibbles 3 and 15 are 1.5 and -6.
    kernels.run("from_float4", np.full(2048, 0xF3, np.uint8), np.uint8(exponents + 125), y)
    scales = np.repeat(2.0 ** (exponents.reshape(2, 64) - 2), 32, 0)
    assert np.array_equal(y.reshape(64, 64), np.tile([1.5, -6], 32) * scales)
