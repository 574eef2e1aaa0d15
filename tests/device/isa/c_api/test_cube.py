"""The C API's functions for the cube unit, on the Atlas A2 and on ascend950."""

import numpy as np
import pytest

from opsrepo.model.soc import soc_named
from tests.support.cube import CUBE, joined, times, whole_numbers, word
from tests.support.kernels import out

KERNELS = """
#define ARRAY(T, name, count, at) auto& name = opsrepo::UbArray<T[count], __COUNTER__, TPosition::at>()
// A is 16 x 32 and B 32 x 16. A bias and quantisation words follow B. Int(d, 0) names a mistake, Int(d, 1) a form.
KERNEL(product) {
    ARRAY(half, a1, 512, A1); ARRAY(half, b1, 512, B1); ARRAY(float, more, 48, C1);
    ARRAY(half, a2, 512, A2); ARRAY(half, b2, 512, B2); ARRAY(float, sums, 256, CO1);
    ARRAY(uint64_t, unused, 16, C2PIPE2GM); ARRAY(uint64_t, words, 16, C2PIPE2GM);
    const int fractals = Int(d) == 1 ? 3 : 2, form = Int(d, 1);
    const uint64_t mode = form ? VQF322B8_PRE : NoQuant;
    asc_init();
#if __NPU_ARCH__ == 2201
    asc_copy_gm2l1_nd2nz(a1, (half*)a, 1, 16, 32, 0, 32, 16, 1, 0), asc_copy_gm2l1(b1, b, 1024);
    asc_copy_gm2l1_sync(more, b + 1024, 1, 6, 0, 0);
    asc_copy_l12l0a(a2, a1, 0, fractals, 1, 0);  // <- ascend910b load
    asc_copy_l12l0b_trans(b2, b1, 0, 2, 1, 0, false, 0), asc_copy_l12bt(0, more, 0, 1, 1, 0, 0);
    asc_copy_l12fb(words, more + 16, 1, 1, 0, 0), asc_set_l0c_copy_params(1, 0, 0);
#define DRAIN(T) asc_copy_l0c2gm((T*)c, sums, 16, 16, 16, 16, 0, mode, 1, false, true)
#else
    asc_set_gm2l1_nz_para(16ull << 32 | 1 << 16 | 1), asc_copy_gm2l1_nd2nz(a1, (half*)a, 64, 0, 16, 32, 0, false);
    if (form) asc_copy_gm2l1_dn2nz(b1, (half*)b, 32, 0, 16, 32, 0, false);
    else asc_copy_gm2l1(b1, b, 1, 32, 0, 0, 0);
    asc_copy_gm2l1_sync(more, b + 1024, 1, 6, 0, 0, 0);
    asc_copy_l12l0a(a2, a1, 0, 0, 1, fractals, 1, 1);  // <- ascend950 load
    form ? asc_copy_l12l0b(b2, b1, 0, 0, 1, 2, 1, 1) : asc_copy_l12l0b_transpose(b2, b1, 0, 0, 2, 1, 2, 1);
    asc_copy_l12bt(0, more, 64), asc_copy_l12fb(words, more + 16, 1, 2, 0, 0), asc_set_l0c2gm_nz2nd(1, 0, 0);
#define DRAIN(T) asc_copy_l0c2gm((T*)c, sums, 16, 16, 16, 16, 0, 0, 0, mode, 1, false, true, 0, 0, 0, 0, 0, 0, 0, 0)
#endif
    if (Int(d) != 2) asc_sync_notify(PIPE_MTE1, PIPE_M, 3), asc_sync_wait(PIPE_MTE1, PIPE_M, 3);
    asc_mmad_sync(sums, a2, b2, 16, 32, 16, 0, false, true, false);  // <- product
    asc_set_l0c2gm_config(0, (uint64_t)words / 128, false);
    form ? DRAIN(int8_t) : DRAIN(float);
}
"""
A, B, BIAS = whole_numbers(0, np.float16, (16, 32), (32, 16), 16)
SCALES = 2.0 ** -(np.arange(16) % 3)
RIGHT = joined(B, BIAS.astype(np.float32), np.array([word(each, signed=True) for each in SCALES], np.uint64))


@pytest.fixture(scope="module", params=["ascend910b", "ascend950"])
def kernels(build_kernels, request):
    return build_kernels(
        KERNELS, soc=soc_named(request.param), is_mixed=True, flags=("-O0", "-include", "c_api/asc_simd.h")
    )


def test_a_product_with_a_bias_a_relu_and_a_scale_for_each_column(kernels):
    expected = np.maximum(times(A, B) + BIAS, 0)
    kernels.run("product", A, RIGHT, plain := out((16, 16)), [0, 0], **CUBE)
    kernels.run("product", A, RIGHT, narrow := out((16, 16), np.int8), [0, 1], **CUBE)
    assert np.array_equal(plain, expected) and np.array_equal(narrow, np.minimum(np.rint(expected * SCALES), 127))


def test_mistakes_are_found_at_their_lines(kernels):
    def places(mistake):
        return set(kernels.launch("product", A, RIGHT, out((16, 16)), [mistake, 0], **CUBE).places)

    assert ("ub-bounds", kernels.line(f"{kernels.soc.name} load")) in places(1)
    assert places(2) == {("pipe-race", kernels.line("product"))}
