"""The C API on ascend950."""

import numpy as np
import pytest

from opsrepo.device.isa.reg.c_api import register_spellings
from tests.support.kernels import out
from tests.support.registers import PRELUDE, SOC, run

_ARGUMENTS = {"M": "m", "A": "ureg", "P": "p", "Q": "p", "addr_reg": "offset", "uint32_t&": "count", "V": "v", "W": "v"}


def _call(spelling):
    kinds = [each.split()[0] for each in spelling.parameters.split(", ") if each]
    arguments = (_ARGUMENTS.get(kind) or _ARGUMENTS.get(kind.rstrip("&"), "1") for kind in kinds)
    return f"{spelling.name}({', '.join(arguments)});"


EVERY_CALL = "\n".join(_call(each) for each in register_spellings() if not each.call.startswith("Cast"))
SOURCE = f"""#include "c_api/asc_simd.h"
{PRELUDE}
void NeverCalled(uint32_t* p, uint32_t count) {{ vector_uint32_t v; vector_bool m; vector_load_unalign ureg;
    addr_reg offset;
{EVERY_CALL}
}}
__simd_vf__ inline void Halve(float* x, half* z, uint32_t count) {{
    vector_float u; vector_half w;
    for (uint16_t i = 0; i < 2; ++i) {{
        vector_bool m = asc_update_mask_b32(count);
        asc_loadalign_postupdate(u, x, asc_get_vf_len() / sizeof(float));
        asc_mul_scalar(u, u, 0.5f, m);
        asc_float2half_rd(w, u, m);
        asc_storealign_pack((uint32_t*)z, (vector_uint32_t&)w, 32 * i, m);
    }}
}}
KERNEL(rows) {{
    float* x = (float*)asc_get_phy_buf_addr(0); half* z = (half*)asc_get_phy_buf_addr(1024);
    asc_init();
    asc_lock(PIPE_MTE2, 1);
    asc_copy_gm2ub_align(x, (float*)a, 10, 40, 0, 0, false, asc_load_l2_cache_mode::NORMAL_FIRST_VICTIM, 48, 40);
    asc_unlock(PIPE_MTE2, 1); asc_lock(PIPE_V, 1);
    Halve(x, z, 100);
    asc_unlock(PIPE_V, 1); asc_lock(PIPE_MTE3, 1);
    asc_copy_ub2gm_align((half*)c, z, 200);
    asc_unlock(PIPE_MTE3, 1);
}}
KERNEL(through_memory) {{ VF(float, char, float) vector_float u, v; vector_bool m = asc_create_mask_b32(PAT_VL4), k;
    asc_loadalign_brc(u, x + 1); asc_storealign(z, u, m);
    asc_mem_bar(VST_VLD);
    asc_load(v, z + 1); asc_gt_scalar(k, v, 0, asc_create_mask_b32(PAT_ALL)); asc_arange(u, 1); asc_reduce_sum(u, u, k);
    asc_storealign_1st(z + 9, u); asc_mem_bar(SS_ALL); END }}
KERNEL(narrow_elements) {{ VF(int8_t, int4b_t, int16_t) vector_int16_t u; vector_int4x2_t v; vector_uint16_t i;
    vector_bool m = asc_create_mask_b8(PAT_ALL); asc_duplicate_scalar(i, 1); asc_gather(u, x, i, m);
    asc_storealign(z, u, m);
    asc_loadalign_postupdate(v, y, 32); asc_loadalign(v, y); asc_storealign((int4b_t*)(z + 128), v, m); END }}
KERNEL(mask_from_register) {{ VF(uint32_t, char, uint32_t) vector_uint32_t u; vector_bool m;
    asc_loadalign(u, x); asc_copy(m, u, 2); asc_duplicate_scalar(u, 1); asc_storealign(z, u, m); END }}
"""


@pytest.fixture(scope="module")
def kernels(build_kernels):
    return build_kernels(SOURCE, soc=SOC)


def test_a_kernel_with_copies_locks_and_a_cast(kernels):
    x, z = np.arange(120, dtype=np.float32) * 2 + 4097, out(100, np.float16)
    kernels.run("rows", x, None, z)
    np.testing.assert_array_equal(z, x.reshape(10, 12)[:, :10].ravel() // 4 * 2)


def test_a_part_of_a_register_becomes_a_mask(kernels):
    z = run(kernels, "mask_from_register", np.uint64([1, 2, 0b1001]), dtype=np.uint32)
    assert np.flatnonzero(z).tolist() == [0, 3]


def test_pointers_to_elements_that_are_narrower_than_the_registers(kernels):
    z = run(kernels, "narrow_elements", np.int8([0, -40]), np.arange(256, dtype=np.int16), np.int16)
    assert z[:256].tolist() == [216] * 128 + list(range(16, 144))


def test_patterns_barriers_and_distributions(kernels):
    assert run(kernels, "through_memory", np.float32([1, 2]))[:10].tolist() == [2, 2, 2, 2, 0, 0, 0, 0, 0, 6]
