import numpy as np
import pytest

from tests.support.kernels import inout, out

F16, I8, U8, I16, I32, F32 = np.float16, np.int8, np.uint8, np.int16, np.int32, np.float32
CXX = {F16: "half", I8: "int8_t", U8: "uint8_t", I16: "int16_t", I32: "int32_t", F32: "float"}

# The call; x, y and the expected z, which starts as 2.
EXAMPLES = [
    ("AddRelu(z, x, y, 4)", F16([1, -2, 3, -6]), [1, 3, -4, 5], F16([2, 1, 0, 0])),
    ("SubRelu(z, x, y, 4, 1, {})", I16([1, -2, 3, -6]), [1, 3, -4, -7], I16([0, 0, 7, 1])),
    ("MulAddRelu(z, x, y, 4)", F32([1, -2, 3, -6]), [1, 3, -4, 13], F32([3, 0, 2, 1])),
    ("FusedMulAddRelu(z, x, y, 4)", F32([1, -2, 3, -6]), [1, 3, -4, 13], F32([3, 0, 2, 1])),
    # 2 * 60000 overflows before the sum could bring it back, and 1025 * 3 loses its last bit.
    ("FusedMulAdd(z, x, y, 1)", F16([60000]), [-60000], F16([np.inf])),
    ("MulAddRelu(z, x, y, 1)", F16([60000]), [-60000], F16([np.inf])),
    ("MulAddDst(z, x, y, 1)", F16([1025]), [3], F16([3078])),
    ("MulAddDst(z, x, y, 2)", F16([1025, 60000]), [3, 2], F32([3077, 120002])),
    ("Axpy(z, x, half(3), 1)", F16([1025]), [0], F16([3078])),
    ("AddReluCast(z, x, y, 4)", F16([1, 1, 3, 200]), [0, 0.5, -4, 1], I8([1, 2, 0, 127])),
    ("AddReluCast(z, x, y, 2)", I16([30000, 5]), [30000, -6], I8([127, 0])),
    ("SubReluCast(z, x, y, 3, 1, {1, 1, 1, 4, 8, 8})", F32([2050, 2, 3]), [1, 0.5, 4], F16([2048, 1.5, 0])),
    ("MulCast(z, x, y, 4)", F16([1, -2, 3, -60]), [1, 3, -4, 5], I8([1, -6, -12, -128])),
    ("SetDeqScale(half(0.1)), AddDeqRelu(z, x, y, 3)", I32([70, 28, -9]), [19, 42, 3], F16([8.9, 7, 0])),
    ("SetDeqScale(half(2)), AddDeqRelu<true>(z, x, y, 2, 1, {})", I32([70, -9]), [19, 3], F16([178, 0])),
    ("SetDeqScale(half(0.25)), CastDequant(z, x, 2)", I32([10, -131072]), [0, 0], F16([2.5, -32768])),
    (
        "SetDeqScale(0.5f, -3, true), CastDeq<int8_t, int16_t, false, false>(z, x, 4)",
        I16([10, -8, 1000, -1000]),
        [0] * 4,
        I8([2, -7, 127, -128]),
    ),
]
CASES = "\n".join(
    f"""case {number}: {{
        auto x = t.In<{CXX[x.dtype.type]}>(a, {len(x)}), y = t.In<{CXX[x.dtype.type]}>(b, {len(x)});
        auto z = t.In<{CXX[z.dtype.type]}>(c, {len(x)});
        {call}, t.Out(c, z, {len(x)});
    }} break;"""
    for number, (call, x, _, z) in enumerate(EXAMPLES)
)
KERNELS = (
    f"KERNEL(example) {{ Bench t; switch (Int(d)) {{ {CASES} }} }}"
    + """
KERNEL(scale_for_each_lane) {
    Bench t;
    auto x = t.In<int16_t>(a, 32);
    auto z = t.In<uint8_t>(b, 64);
    float scales[16];
    int16_t offsets[16];
    bool signs[16] = {};
    for (int lane = 0; lane < 16; ++lane) scales[lane] = lane, offsets[lane] = 1;
    SetDeqScale(t.New<uint64_t>(16), VdeqInfo(scales, offsets, signs));
    CastDequant<uint8_t, int16_t, true, true>(z, x, 32);
    t.Out(b, z, 64);
}
KERNEL(bilinear) {
    Bench t;
    auto x = t.New<half>(512), weights = t.New<half>(32), z = t.New<half>(256);
    auto offsets = t.New<int32_t>(32);
    ArithProgression(x, half(1), half(1), 512), ArithProgression(weights, half(2), half(1), 32);
    ArithProgression(offsets, 0, 32, 32);
    auto work = t.New<uint8_t>(2048);
    BilinearInterpolation(z, x, offsets.ReinterpretCast<uint32_t>(), weights, 128, 2, Int(b), 1, 128, 2, work);
    t.Out(a, z, 256);
}
"""
)


@pytest.fixture(scope="module")
def kernels(build_kernels):
    return build_kernels(KERNELS)


@pytest.mark.parametrize("number", range(len(EXAMPLES)), ids=[example[0] for example in EXAMPLES])
def test_known_answers(kernels, number):
    _, x, y, expected = EXAMPLES[number]
    z = inout(np.full_like(expected, 2))
    kernels.run("example", x, np.array(y, x.dtype), z, number)
    assert z.tolist() == expected.tolist()


def test_quantised_lanes_have_their_own_scales_and_fill_half_blocks(kernels):
    z = inout(np.zeros(64, U8))
    kernels.run("scale_for_each_lane", np.repeat(I16([2, 20]), 16), z)
    blocks = [[0] * 16 + [min(value * lane + 1, 255) for lane in range(16)] for value in (2, 20)]
    assert z.reshape(2, 32).tolist() == blocks


def test_bilinear_interpolation_documented_example(kernels):
    z = out(256, F16)
    kernels.run("bilinear", z, 0)
    assert [*z[:4], z[-1]] == [389, 394, 399, 404, 4096]
    kernels.run("bilinear", z, 1)
    assert [z[0], z[16]] == [1 * 2 + 129 * 10, 17 * 3 + 145 * 11]
