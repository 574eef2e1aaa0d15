import math

import numpy as np
import pytest

from tests.support.kernels import inout

X, Y = [4, 1, 9, 0.25, 16, 2.5, 1, 1], [2, 1, -3, 4, 16, 0.5, 2, 8]
BINARY, UNARY = "1, 1, 1, 1, 8, 8, 8", "1, 1, 1, 8, 8"
UNTOUCHED = 7


def both(function):
    return [function(x, y) for x, y in zip(X, Y, strict=True)]


def bits(*values):
    return np.uint32(values).view(np.float32).tolist()


def bits_of(function):
    words = np.float32([X, Y]).view(np.int32).tolist()
    return bits(*(function(x, y) % 2**32 for x, y in zip(*words, strict=True)))


# The mask covers eight lanes.
EXAMPLES = {
    f"vadd(z, x, y, {BINARY})": both(lambda x, y: x + y),
    f"vsub(z, x, y, {BINARY})": both(lambda x, y: x - y),
    f"vmul(z, x, y, {BINARY})": both(lambda x, y: x * y),
    f"vdiv(z, x, y, {BINARY})": both(lambda x, y: x / y),
    f"vmax(z, x, y, {BINARY})": both(max),
    f"vmin(z, x, y, {BINARY})": both(min),
    f"vmadd(z, x, y, {BINARY})": both(lambda x, y: x * UNTOUCHED + y),
    f"vmaddrelu(z, y, x, {BINARY})": both(lambda x, y: max(y * UNTOUCHED + x, 0)),
    f"vaddrelu(z, y, y, {BINARY})": both(lambda x, y: max(y + y, 0)),
    f"vsubrelu(z, x, y, {BINARY})": both(lambda x, y: max(x - y, 0)),
    f"vabs(z, y, {UNARY})": both(lambda x, y: abs(y)),
    f"vrelu(z, y, {UNARY})": both(lambda x, y: max(y, 0)),
    f"vexp(z, x, {UNARY})": both(lambda x, y: math.exp(x)),
    f"vln(z, x, {UNARY})": both(lambda x, y: math.log(x)),
    f"vsqrt(z, x, {UNARY})": both(lambda x, y: x**0.5),
    f"vrsqrt(z, x, {UNARY})": both(lambda x, y: x**-0.5),
    f"vrec(z, x, {UNARY})": both(lambda x, y: 1 / x),
    f"vadds(z, x, 2, {UNARY})": both(lambda x, y: x + 2),
    f"vmuls(z, x, 2, {UNARY})": both(lambda x, y: x * 2),
    f"vmaxs(z, x, 2, {UNARY})": both(lambda x, y: max(x, 2)),
    f"vmins(z, x, 2, {UNARY})": both(lambda x, y: min(x, 2)),
    f"vmaxs(z, x, 2, {UNARY}, false, false)": both(lambda x, y: max(x, 2)),
    f"vmins(z, x, 2, {UNARY}, false, false)": both(lambda x, y: min(x, 2)),
    f"vmla(z, x, y, {BINARY}, false, false)": both(lambda x, y: x * y + UNTOUCHED),
    "copy_ubuf_to_ubuf((__ubuf__ void*)z, (__ubuf__ void*)y, 0, 1, 1, 0, 0)": Y,
    "copy_gm_to_ubuf((__ubuf__ void*)z, (__gm__ void*)b, 0, 1, 1, 0, 0)": Y,
    f"vlrelu(z, y, 2, {UNARY})": both(lambda x, y: min(y, 2 * y)),
    f"set_vector_mask(0, 0xFFFF), vand(S(z), S(x), S(y), {BINARY})": bits_of(lambda x, y: x & y),
    f"set_vector_mask(0, 0xFFFF), vor(S(z), S(x), S(y), {BINARY})": bits_of(lambda x, y: x | y),
    f"set_vector_mask(0, 0xFFFF), vnot(S(z), S(x), {UNARY})": bits_of(lambda x, y: ~x),
    f"vshl(W(z), W(x), 1, {UNARY})": bits_of(lambda x, y: x << 1),
    f"vshr(W(z), W(x), 3, {UNARY}, false)": bits_of(lambda x, y: x >> 3),
    f"set_mask_count(), set_vector_mask(0, 3), vector_dup(z, 5, {UNARY}), set_mask_norm()": [5, 5, 5],
    "vbrcb(W(w), W(x), 1, 8, 1), copy_ubuf_to_ubuf(z, w + 16, 0, 1, 1, 0, 0)": [9] * 8,
    f"vconv_f322s32c((int32_t*)w, x, {UNARY}), vconv_s322f32(z, (int32_t*)w, {UNARY})": [4, 1, 9, 1, 16, 3, 1, 1],
    f"vconv_f322f32a(z, x, {UNARY})": [4, 1, 9, 0, 16, 3, 1, 1],
    f"vcmp_lt(x, y, {BINARY}), vsel(z, x, y, {BINARY})": both(min),
    f"vcmp_eq(x, y, {BINARY}), get_cmpmask(z)": bits(0b10010, 0, 0, 0),
    f"vcmpvs_gt((uint8_t*)w, x, 3, {UNARY}), set_cmpmask(y), vsel(z, x, w, {BINARY}, 1)": [4, 2, 9, 2, 16, 2, 2, 2],
    f"vcmpv_ge((uint8_t*)TMP_UB_OFFSET, x, y, {BINARY}), vector_dup(W(w), TMP_UB_OFFSET, {UNARY}), set_cmpmask(w), "
    f"vsel(z, x, y, {BINARY}, 2)": both(max),
    "vcmax(z, x, 1, 1, 1, 8, Order_t::VALUE_INDEX)": [16, *bits(4)],
    "vcmin(z, x, 1, 1, 1, 8, ONLY_INDEX)": bits(3),
    "vcadd(z, x, 1, 1, 1, 8, false)": [sum(X)],
    "vcgadd(z, x, 1, 1, 1, 8)": [sum(X)],
    "vcgmax(z, x, 1, 1, 1, 8)": [16],
    "vcgmin(z, x, 1, 1, 1, 8)": [0.25],
    "vcpadd(z, x, 1, 1, 1, 8)": [5, 9.25, 18.5, 2],
    f"vector_dup(W(w), 4, {UNARY}), vgather(W(z), W(w), uint32_t(uint64_t(y)) + 4, 8, 1)": [-3] * 8,
    "set_mask_count(), set_vector_mask(0, 6), vreducev2(W(z), W(x), W(x), 1, 1, 2, 8, 8), z[3] = get_rsvd_cnt()": [
        1, 0.25, 2.5, 3
    ],
    "copy_gm_to_ubuf(z, b, 0, 1, 1, 0, 0)": Y,
    "set_mov_pad_val(GetScalarBitcodeValue(-1.0f)), copy_gm_to_ubuf_align_b32(z, a, 0, 1, 12, 2, 3, 0, 0)": [
        -1, -1, 4, 1, 9, -1, -1, -1
    ],
    "copy_gm_to_ubuf_align_b16(z, a, 0, 1, 32, 0, 0, 0, 0)": X,
    "copy_gm_to_ubuf_align_b8(z, a, 0, 1, 32, 0, 0, 0, 0)": X,
    "copy_ubuf_to_gm(c, y, 0, 1, 1, 0, 0); return": Y,
    "copy_ubuf_to_gm_align_b32(c, x, 0, 2, 4, 0, 0, 0, 4); return": [4, UNTOUCHED, 4],
    "copy_ubuf_to_gm_align_b16(c, x, 0, 1, 8, 0, 0, 0, 0); return": [4, 1],
    "copy_ubuf_to_gm_align_b8(c, x, 0, 1, 8, 0, 0, 0, 0); return": [4, 1],
}  # fmt: skip
CASES = "\n".join(f"case {number}: {call}; break;" for number, call in enumerate(EXAMPLES))
KERNELS = f"""
#define S(pointer) (uint16_t*)(pointer)
#define W(pointer) (uint32_t*)(pointer)
KERNEL(example) {{
    Bench t;
    auto raw = [](const LocalTensor<float>& tensor) {{ return (__ubuf__ float*)tensor.GetPhyAddr(); }};
    auto result = t.In<float>(c, 8);
    float *x = raw(t.In<float>(a, 64)), *y = raw(t.In<float>(b, 64)), *w = raw(t.New<float>(64)), *z = raw(result);
    set_vector_mask(0, 0xFF);
    switch (Int(d)) {{ {CASES} }}
    t.Out(c, result, 8);
}}
"""


@pytest.fixture(scope="module")
def kernels(build_kernels):
    return build_kernels(KERNELS)


@pytest.mark.parametrize("call", EXAMPLES)
def test_known_answers(kernels, call):
    z, expected = inout(np.full(8, UNTOUCHED, np.float32)), EXAMPLES[call]
    kernels.run("example", np.float32(X * 8), np.float32(Y * 8), z, list(EXAMPLES).index(call))
    assert z.tolist() == np.float32(expected + [UNTOUCHED] * (8 - len(expected))).tolist()
