"""The C API's copies, reductions, rearrangements and scalar functions against NumPy."""

import numpy as np
import pytest

from tests.support.c_api import PRELUDE, numbers
from tests.support.kernels import inout, out

KERNELS = """
KERNEL(mask_after_a_count) {
    IN(float, x, a, 64);
    asc_set_mask_count();
    asc_add_scalar_sync(x, x, 0, 0b101);
    asc_duplicate(x, -1, 1, 1, 8);
    OUT(a, x);
}
KERNEL(by_address) {
    auto x = (__ubuf__ int32_t*)asc_get_phy_buf_addr(64);
    for (int i = 0; i < 8; ++i) x[i] = i;
    asc_sync();
    asc_set_ctrl(asc_set_nthbit(asc_get_ctrl(), 56));
    asc_set_vector_mask(0, 3);
    asc_mul_scalar(x, x, 10, 1, 1, 1, 8, 8);
    asc_sync();
    asc_copy_ub2gm_sync(a, x, 32);
}
KERNEL(strided_copies) {
    ARRAY(int32_t, x, 16); ARRAY(int32_t, y, 24);
    asc_copy_gm2ub(x, a, 2, 1, 2, 0);
    asc_sync();
    asc_copy_ub2ub(y, x, 2, 1, 0, 1);
    asc_sync();
    asc_copy_ub2gm(b, y, 2, 1, 1, 3);
}
KERNEL(padded_copies) {
    ARRAY(int16_t, x, 32);
    asc_set_copy_pad_val(int16_t(-7));
    asc_copy_gm2ub_align(x, (int16_t*)a, 2, 26, 1, 2, 4, 0);
    OUT(b, x);
    asc_copy_ub2gm_align_sync((int16_t*)c, x, 6);
}
KERNEL(atomic) {
    IN(int32_t, x, a + 32 * asc_get_block_idx(), 8);
    Int(d) ? asc_set_atomic_max_int() : asc_set_atomic_add_int();
    OUT(b, x);
    asc_set_atomic_none();
}
KERNEL(compared) {
    IN(float, x, a, 128); IN(float, y, b, 128); ARRAY(uint8_t, bits, 96);
    asc_duplicate_sync((uint16_t*)bits, 0xFFFF, 48);
    asc_set_vector_mask(0, 0xFFFFFFFF);
    asc_lt_sync(bits, x, y, 2, 1, 1, 1, 8, 8, 8);
    asc_ge_scalar(bits + 32, x, 1, 2, 1, 1, 8, 8);
    asc_set_cmp_mask(bits + 64);
    asc_gt_sync(x, y, 1, 1, 1, 1, 8, 8, 8);
    asc_get_cmp_mask(bits + 64);
    OUT(c, bits);
    asc_select(x, x, y, 100);
    OUT(d, x);
}
KERNEL(reduced) {
    IN(float, x, a, 192); IN(float, y, b, 160);
    asc_pair_reduce_sum(y, x, 128);
    asc_datablock_reduce_min(y + 64, x, 192);
    asc_repeat_reduce_sum(y + 96, x, 150);
    asc_repeat_reduce_max_value_index_sync(y + 104, x, 192);
    float most;
    uint32_t index;
    asc_get_reduce_max_cnt(most, index);
    asc_set_vector_mask(0, 0xFF);
    asc_repeat_reduce_min_only_value(y + 112, x, 3, 2, 1, 8);
    asc_duplicate(y + 120, most, 1), asc_duplicate(y + 128, index, 1);
    OUT(b, y);
}
KERNEL(gathered) {
    IN(uint32_t, x, a, 128); IN(uint32_t, offsets, b, 64); ARRAY(uint32_t, y, 192);
    asc_gather_sync(y, x, offsets, 64);  // <- gather
    asc_shiftright_sync(offsets, offsets, 5, 8), asc_shiftleft_sync(offsets, offsets, 5, 8);
    asc_gather_datablock(y + 64, x, offsets, 8, 1, 1);
    asc_brcb(y + 128, x, 1, 8, 1);
    OUT(c, y);
}
KERNEL(kept) {
    IN(uint32_t, x, a, 128); IN(uint32_t, bits, b, 8); IN(uint32_t, y, c, 192);
    asc_reduce(y + 128, x, nullptr, 2, 1, 2, 8, 0);
    asc_reduce_sync(y, x, bits, 100);
    asc_duplicate(y + 120, asc_get_rsvd_count(), 1);
    OUT(c, y);
}
KERNEL(transposed) {
    IN(uint16_t, x, a, 256); ARRAY(uint16_t, y, 512);
    uint16_t *from[16], *to[16];
    for (int i = 0; i < 16; ++i) from[i] = x + 16 * (15 - i), to[i] = y + 256 + 16 * i;
    asc_transpose(y, x);
    asc_set_va_reg(VA0, to), asc_set_va_reg(VA1, to + 8), asc_set_va_reg(VA2, from);
    if (Int(d)) asc_set_va_reg(VA3, from + 8);
    asc_transto5hd_b16_sync(VA0, VA2, 1, 0, 0);  // <- blocks
    OUT(b, y);
}
KERNEL(sorted) {
    IN(float, x, a, 64); IN(uint32_t, indices, b, 64); ARRAY(float, runs, 128); ARRAY(float, y, 128);
    asc_bitsort_sync(runs, x, indices, 2);
    float* lists[ASC_C_API_MRGSORT_ELEMENT_LEN] = {runs, runs + 64};
    asc_mrgsort4(y, lists, 1, 32, 32, 0, 0, false, 3);
    OUT(c, y);
}
KERNEL(quantised) {
    IN(int16_t, x, a, 32); ARRAY(int8_t, y, 64); ARRAY(uint64_t, table, 16);
    float scales[16]; int16_t offsets[16]; bool signs[16];
    for (int i = 0; i < 16; ++i) scales[i] = 2, offsets[i] = i, signs[i] = true;
    asc_set_deq_scale(3.0f, -1, true);
    asc_deq_int162b8_l_sync(y, x, 32);
    asc_set_deq_scale(table, scales, offsets, signs);
    asc_sync();
    asc_vdeq_int162b8_h(y, x, 32);
    OUT(b, y);
}
KERNEL(packed) {
    IN(half, x, a, 256); ARRAY(uint8_t, nibbles, 128);
    asc_half2int4_rd_sync((int4b_t*)nibbles, x, 256);
    asc_int42half(x, (int4b_t*)nibbles, 256);
    OUT(b, x);
}
KERNEL(scalars) {
    const int64_t values[] = {asc_popc(0b1011), asc_zero_bits_cnt(0b1011), asc_ffs(0b1000), asc_ffz(0b1011), asc_clz(1),
        asc_sflbits(-4), (int64_t)asc_clear_nthbit(7, 1), asc_float2int32_rn(2.5f), asc_float2int32_rna(2.5f),
        asc_float2int32_rd(-2.5f), asc_float2int32_ru(-2.5f), asc_get_block_num()};
    for (int i = 0; i < 12; ++i) ((int64_t*)a)[i] = values[i];
    asc_dcci_entire_out();
}
"""


@pytest.fixture(scope="module")
def kernels(build_kernels):
    return build_kernels(PRELUDE + KERNELS)


def test_a_count_form_leaves_normal_mode_with_its_count_as_the_mask(kernels):
    x = inout(np.ones(64, np.float32))
    kernels.run("mask_after_a_count", x)
    assert np.flatnonzero(x < 0).tolist() == [0, 2]


def test_an_address_serves_scalar_code_and_the_control_register_sets_counter_mode(kernels):
    x = out(8, np.int32)
    kernels.run("by_address", x)
    assert x.tolist() == [0, 10, 20, 3, 4, 5, 6, 7]


def test_bursts_and_gaps_are_in_blocks(kernels):
    x, y = np.arange(32, dtype=np.int32), inout(np.full(40, -1, np.int32))
    kernels.run("strided_copies", x, y)
    assert y.tolist() == [*range(8), *[-1] * 24, *range(24, 32)]


def test_an_aligning_copy_counts_bytes_and_pads_with_elements(kernels):
    rows, start = out(32, np.int16), out(3, np.int16)
    kernels.run("padded_copies", np.arange(28, dtype=np.int16), rows, start)
    assert rows.tolist() == [-7, *range(13), -7, -7, -7, *range(15, 28), -7, -7]
    assert start.tolist() == [-7, 0, 1]


@pytest.mark.parametrize(("maximum", "combine"), [(0, np.add), (1, np.maximum)])
def test_atomic_copies(kernels, maximum, combine):
    x, total = numbers(1, 32, np.int32).reshape(4, 8), inout(np.zeros(8, np.int32))
    kernels.run("atomic", x, total, [0], [maximum], cores=4)
    np.testing.assert_array_equal(total, combine.reduce(x, initial=0))


def test_comparisons_and_selection(kernels):
    x, y, bits, chosen = numbers(2, 128), numbers(3, 128), out(96, np.uint8), out(128)
    kernels.run("compared", x, y, bits, chosen)
    found = np.unpackbits(bits, bitorder="little")
    np.testing.assert_array_equal(found[:128], x < y)
    np.testing.assert_array_equal(found[256:384], x >= 1)
    register = np.concatenate([(x > y)[:32], np.ones(32, bool)])
    np.testing.assert_array_equal(found[512:576], register)
    np.testing.assert_array_equal(chosen[:100], np.where(np.tile(register, 2), x, y)[:100])


def test_reductions(kernels):
    x, y = numbers(4, 192), inout(np.zeros(160, np.float32))
    kernels.run("reduced", x, y)
    rows = x.reshape(3, 64)
    np.testing.assert_array_equal(y[:64], x[:128].reshape(-1, 2).sum(1))
    np.testing.assert_array_equal(y[64:88], x.reshape(-1, 8).min(1))
    np.testing.assert_array_equal(y[96:100], [*rows[:2].sum(1), x[128:150].sum(), 0])
    np.testing.assert_array_equal(y[104:110:2], rows.max(1))
    np.testing.assert_array_equal(y.view(np.uint32)[105:110:2], rows.argmax(1))
    np.testing.assert_array_equal(y[112:118:2], rows[:, :8].min(1))
    assert (y[120], y[128]) == (x.max(), x.argmax())


def test_gathers_take_byte_offsets(kernels):
    x, y = numbers(5, 128, np.uint32), out(192, np.uint32)
    index = np.random.default_rng(5).integers(0, 128, 64, np.uint32)
    kernels.run("gathered", x, 4 * index, y)
    np.testing.assert_array_equal(y, [*x[index], *x.reshape(-1, 8)[index[:8] // 8].ravel(), *np.repeat(x[:8], 8)])
    index[9] = 128
    assert kernels.launch("gathered", x, 4 * index, y).places == [("ub-bounds", kernels.line("gather"))]


def test_lanes_are_kept_by_bits_or_by_a_pattern(kernels):
    x, y, keep = numbers(6, 128, np.uint32), inout(np.zeros(192, np.uint32)), numbers(7, 256) > 0
    kernels.run("kept", x, np.packbits(keep, bitorder="little"), y)
    np.testing.assert_array_equal(y[: y[120]], x[:100][keep[:100]])
    np.testing.assert_array_equal(y[128:], x[1::2])


def test_transposes(kernels):
    x, y = np.arange(256, dtype=np.uint16).reshape(16, 16), out((2, 16, 16), np.uint16)
    kernels.run("transposed", x, y, [0], [1])
    np.testing.assert_array_equal(y, [x.T, x[::-1].T])
    assert kernels.launch("transposed", x, y, [0], [0]).places == [("uninitialised", kernels.line("blocks"))]


def test_sorting_and_merging(kernels):
    x, records = np.random.default_rng(8).permutation(64).astype(np.float32), out((64, 2))
    kernels.run("sorted", x, np.arange(64, dtype=np.uint32), records)
    np.testing.assert_array_equal(records[:, 0], np.arange(64)[::-1])
    np.testing.assert_array_equal(records.view(np.uint32)[:, 1], np.argsort(-x))


def test_quantised_bytes_fill_half_of_each_block(kernels):
    x, y = numbers(9, 32, np.int16).reshape(2, 16), out((2, 32), np.int8)
    kernels.run("quantised", x, y)
    np.testing.assert_array_equal(y, np.hstack([3 * x - 1, 2 * x + np.arange(16)]))


def test_int4_is_packed(kernels):
    x, y = numbers(10, 256, np.float16), out(256, np.float16)
    kernels.run("packed", x, y)
    np.testing.assert_array_equal(y, np.clip(np.floor(x), -8, 7))


def test_scalar_functions(kernels):
    values = out(12, np.int64)
    kernels.run("scalars", values)
    assert values.tolist() == [3, 61, 3, 2, 63, 61, 5, 2, 3, -3, -2, 1]
