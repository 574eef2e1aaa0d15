"""Gathers, moves, transposes and the copies that change layout."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.kernels import inout, out

CALLS = {
    "gather": "Gather(z, x, offsets, p[1], p[0])",
    "gather repeats": "Gather(z, x, offsets, 0, p[0], 2, 16)",
    "gather in place": "Gather(x, x, offsets, 0, 8)",
    "scatter": "Scatter(z, x, offsets, 0, p[0])",
    "gather blocks": "Gatherb(z, x, offsets, 1, {1, 8})",
    "pattern": "GatherMask(z, x, p[0], p[1], p[2], {1, uint16_t(p[3]), 8, 0}, kept), z.SetValue(511, kept)",
    "own pattern": "GatherMask(z, x, offsets, true, 70, {1, 2, 4, uint8_t(p[0])}, kept), z.SetValue(511, kept)",
    "copy": "Copy(z, x, p[0], 4, {1, 1, 1, 8})",
    "copy counted": "SetMaskCount(), SetVectorMask<T, MaskMode::COUNTER>(p[0]), "
    "Copy<T, false>(z, x, MASK_PLACEHOLDER, 2, {1, 1, 20, 0})",
    "brcb": "Brcb(z, x, 2, {uint16_t(p[0]), uint16_t(p[1])})",
    "transpose": "Transpose(x, x), DataCopy(z, x, 256)",
    "layout": "Transpose(z, x, t.New<uint8_t>(p[2]), {2, uint16_t(p[0]), 2, 8, TransposeType(p[1])})",
    "slices": "DataCopy(z, Global<T>(a), dense, sliced, 2)",
    "to nz": "DataCopy(z, Global<T>(a), Nd2NzParams(1, 4, p[0], 0, 32, 4, 1, 0))",
    "from nz": "DataCopy(Global<T>(c), x, Nz2NdParamsFull(1, 16, 32, 1, 16, 32, 1)); return",
}
CASES = "\n".join(f"case {number}: {call}; break;" for number, call in enumerate(CALLS.values()))
KERNELS = (
    f"""
TYPED(move, uint16_t, uint32_t) {{
    Bench t;
    auto x = t.In<T>(a, 512), z = t.In<T>(c, 512);
    auto offsets = t.In<uint32_t>(b, 256);
    const int64_t* p = (int64_t*)d + 1;
    const SliceInfo sliced[] = {{{{16, 70, 7, 3, 87}}, {{0, 2, 1, 1, 3}}}};
    const SliceInfo dense[] = {{{{0, 47, 0, 3, 48}}, {{0, 1, 0, 1, 2}}}};
    uint64_t kept = 0;
    switch (Int(d)) {{ {CASES} }}
    t.Out(c, z, 512);
}}
"""
    + """
TYPED(blocks, uint8_t, uint16_t, uint32_t) {
    Bench t;
    constexpr int width = 32 / sizeof(T);
    auto x = t.In<T>(a, 32 * width), z = t.In<T>(b, 32 * width);
    auto held = t.New<uint64_t>(32);
    LocalTensor<T> to[16], from[16];
    uint64_t toAddress[16], fromAddress[16];
    for (int i = 0; i < 16; ++i) {
        to[i] = z[i * width], from[i] = x[i * width];
        held(i) = toAddress[i] = to[i].GetPhyAddr(), held(16 + i) = fromAddress[i] = from[i].GetPhyAddr();
    }
    const TransDataTo5HDParams options(true, true, Int(c, 1), Int(c, 2), Int(c, 2));
    if (Int(c) == 0) TransDataTo5HD(to, from, options);
    if (Int(c) == 1) TransDataTo5HD<T>(toAddress, fromAddress, options);
    if (Int(c) == 2) TransDataTo5HD<T>(held, held[16], options);
    t.Out(b, z, 32 * width);
}
KERNEL(half_written) {
    Bench t;
    auto x = t.New<half>(256), z = t.New<half>(256);
    auto offsets = t.In<uint32_t>(a, 1);
    Duplicate(x, half(1), 16);
    Transpose(z, x);  // <- transposed
    Gather(x, z, offsets, 0, 1);
    t.Out(b, x, 1);
}
"""
)
widths = st.sampled_from([np.uint16, np.uint32])


@pytest.fixture(scope="module")
def kernels(build_kernels):
    return build_kernels(KERNELS)


def launch(kernels, call, *parameters, dtype=np.uint16, offsets=(0,), **options):
    """The source counts from 1, and 0 marks what stayed untouched."""
    x, z = np.arange(1, 513, dtype=dtype), inout(np.zeros(512, dtype))
    offsets, chosen = np.resize(np.uint32(offsets), 256), [list(CALLS).index(call), *parameters]
    return kernels.launch(f"move<{x.dtype}_t>", x, offsets, z, chosen, **options), z.tolist()


def move(*arguments, **options):
    outcome, values = launch(*arguments, **options)
    assert not outcome.findings, str(outcome)
    return values


def padded(values):
    return [*values, *[0] * (512 - len(values))]


def test_gather_and_scatter_documented_reversal(kernels):
    offsets, reverse = range(254, -2, -2), padded(range(128, 0, -1))
    assert move(kernels, "gather", 128, 0, offsets=offsets) == reverse
    assert move(kernels, "scatter", 128, offsets=offsets, soc="ascend950") == reverse
    assert "ascend910b has no Scatter" in str(launch(kernels, "scatter", 128)[0])


@given(widths, st.lists(st.integers(0, 499), min_size=1, max_size=256), st.integers(0, 12))
def test_gather_takes_byte_offsets_from_a_base(kernels, dtype, indices, base):
    size = np.dtype(dtype).itemsize
    z = move(kernels, "gather", len(indices), base * size, dtype=dtype, offsets=[i * size for i in indices])
    assert z == padded([index + base + 1 for index in indices])


def test_each_repeat_of_gather_has_its_own_offsets(kernels):
    z = move(kernels, "gather repeats", 2, offsets=range(0, 512, 2))
    assert z == padded([1, 2, *[0] * 254, 129, 130])


@pytest.mark.parametrize(
    ("call", "offset", "kind", "words"),
    [
        ("gather", 3, "misaligned", "not a multiple of 2"),
        ("gather", 2048, "ub-bounds", "of a buffer of 1,024"),
        ("gather", 2**31, "ub-bounds", "leaves UB"),
        ("gather in place", 0, "ub-bounds", "share memory"),
    ],
)
def test_bad_gathers_are_reported(kernels, call, offset, kind, words):
    [finding] = launch(kernels, call, 1, 0, offsets=[offset])[0].findings
    assert finding.kind == kind and words in finding.message


def test_never_written_lanes_are_followed_through_a_transpose_and_a_gather(kernels):
    kernels.run("half_written", np.uint32([32]), out(1, np.float16))
    outcome = kernels.launch("half_written", np.uint32([2]), out(1, np.float16))
    assert outcome.places == [("uninitialised", kernels.line("transposed"))]


def test_gatherb_documented_example(kernels):
    z = move(kernels, "gather blocks", offsets=range(224, -32, -32))
    assert z == padded([first + lane for first in range(113, 0, -16) for lane in range(16)])


@pytest.mark.parametrize(("pattern", "bits"), list(enumerate(["10", "01", "1000", "0100", "0010", "0001", "1"], 1)))
def test_built_in_patterns(kernels, pattern, bits):
    def expected(values):
        kept = [value for value in values if bits[(value - 1) % len(bits)] == "1"]
        return [*padded(kept)[:-1], len(kept)]

    assert move(kernels, "pattern", pattern, False, 0, 4, dtype=np.uint32) == expected(range(1, 257))
    assert move(kernels, "pattern", pattern, True, 300, 1) == expected(range(1, 301))
    assert move(kernels, "pattern", pattern, True, 300, 0) == expected(range(1, 301))
    assert move(kernels, "pattern", pattern, True, 5, 2) == expected([1, 2, 3, 4, 5, 129, 130, 131, 132, 133])


@given(st.lists(st.integers(0, 2**32 - 1), min_size=16, max_size=16), st.integers(0, 1))
def test_a_pattern_in_a_tensor(kernels, words, stride):
    kept = [
        32 * repeat + lane + 1
        for repeat in range(2)
        for lane in range(70)
        if words[8 * stride * repeat + lane // 32] >> lane % 32 & 1
    ]
    assert move(kernels, "own pattern", stride, dtype=np.uint32, offsets=words) == [*padded(kept)[:-1], len(kept)]


def test_copy_packs_columns_and_in_counter_mode_repeats_a_long_row(kernels):
    assert move(kernels, "copy", 8, dtype=np.uint32) == padded([64 * r + c + 1 for r in range(4) for c in range(8)])
    assert move(kernels, "copy counted", 150, dtype=np.uint32) == padded([*range(1, 151), *[0] * 10, *range(1, 151)])


def test_brcb_fills_a_block_with_each_element(kernels):
    assert move(kernels, "brcb", 1, 8) == padded([value for value in range(1, 17) for _ in range(16)])
    assert move(kernels, "brcb", 2, 16) == [each for value in range(1, 17) for each in [value] * 16 + [0] * 16]


def test_transpose_works_in_place(kernels):
    assert move(kernels, "transpose") == padded([16 * row + column + 1 for column in range(16) for row in range(16)])


@given(widths, st.integers(1, 16))
def test_channels_move_last_and_first(kernels, dtype, channels):
    x = np.arange(1, 32 * channels + 1)
    last, first = x.reshape(2, -1, 2, 8).transpose(0, 2, 3, 1), x.reshape(2, 2, 8, -1).transpose(0, 3, 1, 2)
    assert move(kernels, "layout", channels, 11, (channels + 2) * 512, dtype=dtype) == padded(last.ravel())
    assert move(kernels, "layout", channels, 12, (2 * channels + 1) * 512, dtype=dtype) == padded(first.ravel())


def test_transpose_needs_its_documented_work_buffer(kernels):
    assert [finding.kind for finding in launch(kernels, "layout", 3, 11, 4 * 512)[0].findings] == ["ub-bounds"]


@pytest.mark.parametrize("form", range(3))
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.uint32])
def test_sixteen_blocks_transpose(kernels, dtype, form):
    x = (np.arange(1024 // np.dtype(dtype).itemsize) % 251).astype(dtype).reshape(2, 16, -1)
    expected = np.zeros_like(x)
    for repeat in range(2):
        if dtype == np.uint8:
            expected[repeat, :, 16:] = x[repeat, :, 16:].T
        else:
            expected[repeat] = x[repeat].T.reshape(16, -1)
    # One repeat with a stride starts a stride in.
    for repeats, stride, written in ((2, 16, [1, 1]), (1, 0, [1, 0]), (1, 16, [0, 1])):
        z = inout(np.zeros_like(x))
        kernels.run(f"blocks<{x.dtype}_t>", x, z, [form, repeats, stride])
        assert z.tolist() == (expected * np.reshape(written, (2, 1, 1))).tolist()


def test_documented_slices(kernels):
    columns = [*range(16, 40), *range(47, 71)]
    assert move(kernels, "slices", dtype=np.uint32) == padded([87 * r + c + 1 for r in (0, 2) for c in columns])


def test_copies_to_and_from_the_nz_layout(kernels):
    left = [32 * row + column + 1 for row in range(4) for column in range(16)]
    right = [32 * row + 1 + (column if column < 24 else 16) for row in range(4) for column in range(16, 32)]
    assert move(kernels, "to nz", 24) == padded(left + right)
    assert move(kernels, "from nz") == [
        256 * part + 16 * r + c + 1 for r in range(16) for part in (0, 1) for c in range(16)
    ]
