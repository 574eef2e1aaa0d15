"""Mistakes in kernels that use the C API, and functions that opsrepo lacks."""

import itertools

import numpy as np
import pytest

from opsrepo.model.soc import soc_named
from opsrepo.toolchain.compiler import CompileError
from opsrepo.toolchain.errors.missing_apis import explain
from tests.support.c_api import PRELUDE, numbers
from tests.support.kernels import out

KERNELS = """
KERNEL(ordered) {
    ARRAY(float, x, 64); ARRAY(float, y, 64);
    const int64_t start = asc_get_block_idx() * sizeof(x), how = Int(d);
    asc_init();
    asc_copy_gm2ub(x, a + start, sizeof(x));
    if (how == 1) asc_sync();
    if (how == 2) asc_sync_mte2(0);
    if (how == 3) asc_sync_notify(PIPE_MTE2, PIPE_V, EVENT_ID0), asc_sync_wait(PIPE_MTE2, PIPE_V, EVENT_ID0);
    if (how == 4) asc_sync_pipe(PIPE_MTE2);
    if (how == 5) asc_sync_mte3(0);
    asc_add_sync(y, x, x, 64);  // <- sum
    asc_copy_ub2gm(b + start, y, sizeof(y));
}
KERNEL(unwaited) {
    IN(float, x, a, 64);
    if (Int(d)) asc_rsqrt_sync(x, x, 64); else asc_sqrt(x, x, 64);
    asc_copy_ub2gm(b, x, sizeof(x));  // <- early
}
KERNEL(overrun) {
    ARRAY(float, first, 64);  // <- first
    ARRAY(float, second, 64);
    asc_duplicate_sync(first + Int(d), 1, Int(d, 1));  // <- overrun
}
KERNEL(sized) {
    ARRAY(uint8_t, x, 64);
    asc_copy_gm2ub_sync(x, a, Int(d));  // <- sized
}
KERNEL(unwritten) {
    ARRAY(float, x, 64);
    asc_abs_sync(x, x, 64);
    OUT(a, x);  // <- unwritten
}
KERNEL(exchanged) {
    IN(int32_t, x, a + 32 * asc_get_block_idx(), 8);
    OUT(b + 32 * asc_get_block_idx(), x);
    if (Int(d)) asc_sync_inter_arrive(PIPE_MTE3, 3), asc_sync_inter_wait(PIPE_S, 3);
    asc_copy_gm2ub_sync(x, b + 32 * (1 - asc_get_block_idx()), 32);
    OUT(c + 32 * asc_get_block_idx(), x);
}
KERNEL(saturating) { asc_set_ctrl(0); }  // <- saturating
KERNEL(wrong_dtype) { ARRAY(int32_t, x, 8); asc_div(x, x, x, 8); }  // <- dtype
"""


@pytest.fixture(scope="module")
def kernels(build_kernels):
    return build_kernels(PRELUDE + KERNELS)


@pytest.mark.parametrize("how", [1, 2, 3])
def test_each_way_to_wait_for_a_copy(kernels, how):
    x, y = numbers(how, 8 * 64), out(8 * 64)
    kernels.run("ordered", x, y, [0], [how], cores=8)
    np.testing.assert_array_equal(y, 2 * x)


@pytest.mark.parametrize("how", [0, 4, 5])
def test_a_missing_or_wrong_wait_is_a_race_at_the_users_line(kernels, how):
    result = kernels.launch("ordered", numbers(0, 64), out(64), [0], [how])
    assert result.places == [("pipe-race", kernels.line("sum"))]
    assert "asc_add" in str(result) and "asc_copy_gm2ub" in str(result)


@pytest.mark.parametrize("is_the_toolkits_slip", [0, 1])
def test_what_ends_in_no_barrier_races_with_the_copy_out(kernels, is_the_toolkits_slip):
    result = kernels.launch("unwaited", abs(numbers(0, 64)), out(64), [0], [is_the_toolkits_slip])
    assert result.places == [("pipe-race", kernels.line("early"))]


def test_an_operand_stays_in_its_array(kernels):
    for start, count in itertools.product((0, 8, 56), (8, 56, 57, 64, 65)):
        result = kernels.launch("overrun", [0], [0], [0], [start, count], cores=4)
        assert result.places == [("ub-bounds", kernels.line("overrun"))] * (start + count > 64)
    assert f"declared at kernels.cpp:{kernels.line('first')}" in str(result)


@pytest.mark.parametrize(("size", "kinds"), [(64, []), (52, ["truncated-count"]), (96, ["gm-bounds", "ub-bounds"])])
def test_a_size_is_in_bytes_and_rounds_down(kernels, size, kinds):
    result = kernels.launch("sized", np.zeros(64 if size < 96 else 32, np.uint8), [0], [0], [size])
    assert sorted(result.places) == [(kind, kernels.line("sized")) for kind in kinds]


def test_a_result_from_an_unwritten_array_is_found(kernels):
    assert [finding.kind for finding in kernels.launch("unwritten", out(64)).findings] == ["uninitialised"]


def test_flags_order_cores(kernels):
    x, y = np.arange(16, dtype=np.int32), out(16, np.int32)
    kernels.run("exchanged", x, out(16, np.int32), y, [1], cores=2)
    np.testing.assert_array_equal(y, np.roll(x, 8))
    result = kernels.launch("exchanged", x, out(16, np.int32), y, [0], cores=2)
    assert "core-overlap" in [finding.kind for finding in result.findings]


@pytest.mark.parametrize(("kernel", "mark"), [("saturating", "saturating"), ("wrong_dtype", "dtype")])
def test_what_the_device_cannot_do_ends_the_launch(kernels, kernel, mark):
    assert kernels.launch(kernel).places == [("unsupported", kernels.line(mark))]


def refusals(build_kernels, folder, source, **options):
    with pytest.raises(CompileError) as raised:
        build_kernels(source, **options)
    return [(each.kind, each.line, each.message) for each in explain(str(raised.value), folder).findings]


def test_a_function_that_we_lack_fails_by_name_where_it_is_called(build_kernels, tmp_path):
    source = """#include "cube_compute/cube_compute.h"
#include <asc_simd.h>
inline void NeverCalled() { asc_fill_l1(0, half(1), asc_fill_value_config()); }
KERNEL(k) { asc_mmad((float*)a, (half*)b, (half*)c, 16, 16, 16);
    *a = asc_get_status(); }"""
    assert refusals(build_kernels, tmp_path, source) == [
        ("unsupported", 4, "opsrepo does not emulate asc_mmad in this form, or on this SoC"),
        ("unsupported", 5, "opsrepo does not emulate asc_get_status"),
    ]


def test_so_do_those_of_ascend950(build_kernels, tmp_path):
    source = """#include "c_api/reg_compute/reg_vector.h"
KERNEL(k) { addr_reg offset; asc_update_addr_reg_b32(64);
    asc_brcb((uint32_t*)a, (uint32_t*)b, 1, 8, 1); }"""
    found = refusals(build_kernels, tmp_path, source, soc=soc_named("ascend950"))
    assert [(line, message.split()[4]) for _, line, message in found] == [
        (2, "asc_update_addr_reg_b32"),
        (3, "asc_brcb"),
    ]


def test_other_kernels_do_not_see_it(build_kernels):
    build_kernels("int asc_add, asc_init, VA0; KERNEL(k) {}").run("k")
