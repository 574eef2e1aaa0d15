import functools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.kernels import inout, out

BINARY = {
    "Add": lambda a, b: a + b,
    "Sub": lambda a, b: a - b,
    "Mul": lambda a, b: a * b,
    "Div": lambda a, b: a / b,
    "Max": max,
    "Min": min,
}
WITH_SCALAR = {
    "Adds": lambda a: a + 0.25,
    "Muls": lambda a: a * 0.25,
    "Maxs": lambda a: max(a, 0.25),
    "Mins": lambda a: min(a, 0.25),
    "LeakyRelu": lambda a: a if a > 0 else a / 4,
}
UNARY = {
    "Abs": abs,
    "Relu": lambda a: max(a, 0),
    "Exp": math.exp,
    "Ln": math.log,
    "Sqrt": math.sqrt,
    "Rsqrt": lambda a: a**-0.5,
    "Reciprocal": lambda a: 1 / a,
}
ACCUMULATING = {
    "FusedMulAdd(z, x, y, 20)": lambda x, y, z, rounded: rounded(x * z) + y,
    "MulAddDst(z, x, y, 20)": lambda x, y, z, rounded: rounded(x * y) + z,
    "Axpy(z, x, T(3), 20)": lambda x, y, z, rounded: rounded(3 * x) + z,
    "z = x - y": lambda x, y, z, rounded: x - y,
}
CALLS = [
    *(f"{name}(z, x, y, 20)" for name in BINARY),
    *(f"{name}(z, x, T(0.25), 20)" for name in WITH_SCALAR),
    *(f"{name}(z, x, 20)" for name in UNARY),
    *ACCUMULATING,
]
CASES = "\n".join(f"case {number}: {call}; break;" for number, call in enumerate(CALLS))

KERNELS = (
    f"""
TYPED(each, float, half) {{
    Bench t;
    auto x = t.In<T>(a, 20), y = t.In<T>(b, 20), z = t.In<T>(c, 20);
    switch (Int(d)) {{ {CASES} }}
    t.Out(c, z, 20);
}}
"""
    + """
TYPED(sum, int16_t, int32_t, bfloat16_t, int64_t) {
    Bench t;
    auto x = t.In<T>(a, 2);
    Add(x, x, x, 2);  // <- sum
    t.Out(b, x, 2);
}
KERNEL(strided) {
    Bench t;
    auto x = t.In<float>(a, 1024), z = t.In<float>(b, 1024);
    uint64_t bits[2] = {uint64_t(Int(c, 0)), 0};
    Adds(z, x, 0.5f, bits, Int(c, 1), UnaryRepeatParams(Int(c, 2), Int(c, 3), Int(c, 4), Int(c, 5)));
    t.Out(b, z, 1024);
}
KERNEL(masks) {
    Bench t;
    auto z = t.In<half>(a, 384);
    uint64_t bits[2] = {1, 1ull << 63};
    switch (Int(b)) {
    case 0: Duplicate(z, half(1), 3, 2, 1, 8); break;
    case 1: Duplicate(z, half(1), bits, 2, 1, 8); break;
    case 2: SetVectorMask<half>(2); Duplicate<half, false>(z, half(1), MASK_PLACEHOLDER, 2, 1, 8); break;
    case 3: SetMaskCount(); SetVectorMask<half, MaskMode::COUNTER>(130);
            Duplicate<half, false>(z, half(1), MASK_PLACEHOLDER, 1, 1, 16); SetMaskNorm(); break;
    case 4: for (int n = 1; n < 3; ++n) {
                AscendCUtils::SetMask<half>(n);
                Adds<half, false>(z, z, half(n - 1), 0ul, 1, {});
            }
            static_assert(std::is_same_v<__bf16, bfloat16_t> && AscendCUtils::GetC0Count(4) == B32_DATA_NUM_PER_BLOCK);
            break;
    case 5: SetVectorMask<half>(1); Muls(z, z, half(1), 7); Duplicate<half, false>(z, half(1), 0ul, 1, 1, 8); break;
    case 6: Duplicate(z, half(1), 0); Duplicate(z, half(1), 0ul, 1, 1, 8); Duplicate(z, half(1), 5, 0, 1, 8); break;
    }
    t.Out(a, z, 384);
}
KERNEL(accumulate) {
    Bench t;
    auto x = t.In<float>(a, 192), z = t.New<float>(64);
    Duplicate(z, 0.0f, 64);
    Add(z, x, z, 64, 3, {1, 1, 1, 0, 8, 0});
    t.Out(b, z, 64);
}
TYPED(sequences, int32_t, half) {
    Bench t;
    auto z = t.New<T>(160);
    CreateVecIndex(z, T(-3), 80);
    ArithProgression(z[80], T(5), T(-2), 80);
    t.Out(a, z, 160);
}
"""
)


@pytest.fixture(scope="module")
def kernels(build_kernels):
    return build_kernels(KERNELS)


@pytest.mark.parametrize(("type_", "dtype"), [("float", np.float32), ("half", np.float16)])
@pytest.mark.parametrize("call", CALLS)
def test_each_operation_gives_the_exact_result_rounded(kernels, call, type_, dtype):
    name = call.partition("(")[0]
    x, y, z = np.random.default_rng(1).uniform(-4, 4, (3, 20)).astype(dtype)
    x = abs(x) if name in ("Ln", "Sqrt", "Rsqrt") else x
    formula = ACCUMULATING.get(call) or BINARY.get(name) or WITH_SCALAR.get(name) or UNARY[name]
    if call in ACCUMULATING:
        formula = functools.partial(formula, rounded=lambda product: float(dtype(product)))
    operands = [x, y, z][: 3 if call in ACCUMULATING else 2 if name in BINARY else 1]
    expected = np.array([formula(*map(float, values)) for values in zip(*operands, strict=True)]).astype(dtype)
    result = inout(z)
    kernels.run(f"each<{type_}>", x, y, result, CALLS.index(call))
    np.testing.assert_array_equal(result, expected)


def test_max_and_min_propagate_nan(kernels):
    for name in ("Max", "Min"):
        z = inout(np.zeros(20, np.float32))
        x, y = np.float32([np.nan, 1] * 10), np.float32([1, np.nan] * 10)
        kernels.run("each<float>", x, y, z, CALLS.index(f"{name}(z, x, y, 20)"))
        assert np.isnan(z).all()


def test_integers_wrap(kernels):
    z = out(2, np.int16)
    kernels.run("sum<int16_t>", np.int16([20000, -3]), z)
    assert z.tolist() == [40000 - 65536, -6]


@pytest.mark.parametrize("type_", ["bfloat16_t", "int64_t"])
def test_a_dtype_that_the_soc_lacks_is_named_at_its_line(kernels, type_):
    outcome = kernels.launch(f"sum<{type_}>", np.int64([1, 2]), out(2, np.int64))
    assert outcome.places == [("unsupported", kernels.line("sum"))]
    assert f"Add does not take {type_[:-2]} on ascend910b" in str(outcome)


def test_another_soc_has_that_dtype(kernels):
    z = out(2, np.int64)
    kernels.run("sum<int64_t>", np.int64([2**40, -1]), z, soc="ascend950")
    assert z.tolist() == [2**41, -2]


@given(st.integers(0, 2**63 - 1), st.integers(0, 4), st.integers(1, 2), st.integers(0, 3), st.integers(0, 24))
def test_masks_and_strides_pick_the_documented_elements(kernels, mask, repeats, dst_block, src_block, src_repeat):
    x, z = np.arange(1024, dtype=np.float32), inout(np.full(1024, -1, np.float32))
    expected = np.array(z)
    for repeat in range(repeats):
        for lane in (lane for lane in range(64) if mask >> lane & 1):
            block, within = divmod(lane, 8)
            source = (repeat * src_repeat + block * src_block) * 8 + within
            expected[(repeat * 16 + block * dst_block) * 8 + within] = x[source] + 0.5
    kernels.run("strided", x, z, [mask, repeats, dst_block, src_block, 16, src_repeat])
    np.testing.assert_array_equal(z, expected)


@pytest.mark.parametrize(
    ("case", "written"),
    [
        pytest.param(0, [0, 1, 2, 128, 129, 130], id="contiguous"),
        pytest.param(1, [0, 127, 128, 255], id="bitwise"),
        pytest.param(2, [0, 1, 128, 129], id="mask set beforehand"),
        pytest.param(3, [*range(128), 256, 257], id="counter mode"),
        pytest.param(4, [0, 1], id="mask changed in a loop"),
        pytest.param(5, [*range(128)], id="count form restores the full mask"),
        pytest.param(6, [], id="zero count, mask or repeat"),
    ],
)
def test_mask_state(kernels, case, written):
    z = inout(np.zeros(384, np.float16))
    kernels.run("masks", z, case)
    assert np.flatnonzero(z).tolist() == written


def test_a_zero_repeat_stride_accumulates(kernels):
    z = out(64)
    kernels.run("accumulate", np.arange(192, dtype=np.float32), z)
    assert z.tolist() == [3 * lane + 192 for lane in range(64)]


@pytest.mark.parametrize(("type_", "dtype"), [("int32_t", np.int32), ("half", np.float16)])
def test_sequences(kernels, type_, dtype):
    z = out(160, dtype)
    kernels.run(f"sequences<{type_}>", z)
    assert z.tolist() == [*range(-3, 77), *range(5, -155, -2)]
