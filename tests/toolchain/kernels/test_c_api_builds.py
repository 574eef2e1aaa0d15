"""The C API and its `__ubuf__` arrays in an operator's kernel, and in a program."""

import pytest

from opsrepo.cli.main import main
from opsrepo.toolchain.errors.missing_apis import MissingApi

KERNEL = """#include "c_api/asc_simd.h"
struct Both {{ int32_t ones[8], sums[8]; }};
ENTRY
{{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_1);
    __ubuf__ Both both{{}};
    __ubuf__ int32_t twos[ASC_C_API_DATABLOCK_NUM];
    asc_duplicate_sync(both.ones, 1, 8), asc_duplicate_sync(twos, 2, 8);
    asc_add_sync(both.sums, both.ones, twos, {});
    asc_copy_ub2gm_align((__gm__ int32_t*)y, both.sums, 8);
}}"""

PROGRAM = """#include "acl/acl.h"
#include "c_api/asc_simd.h"
__vector__ __global__ void fill(__gm__ float* y)
{
    __ubuf__ float first[64], second[64];
    asc_duplicate(first, 1, 72);
    asc_copy_ub2gm_sync(y, first, 256);
}
int main()
{
    float* y;
    aclInit(nullptr), aclrtSetDevice(0), aclrtMalloc((void**)&y, 256, ACL_MEM_MALLOC_HUGE_FIRST);
    fill<<<1, 0, nullptr>>>(y);
    aclrtSynchronizeDevice();
}"""


def test_a_mixed_kernel_leaves_the_vector_work_to_vector_cores(shop):
    assert shop.build(KERNEL.format(8)).warnings == ""
    assert shop.answers() == {0: 3 << 32 | 3}
    shop.build(KERNEL.format(9))
    assert {(finding.kind, finding.line) for finding in shop.launch()[0]} == {("ub-bounds", 10)}


def test_a_cube_branch_is_not_dropped_in_silence(shop):
    with pytest.raises(MissingApi, match=r"probe.cpp:3: error: \[unsupported\] .*asc_get_l0c2gm_relu"):
        shop.build('#include "c_api/asc_simd.h"\nENTRY { if ASC_IS_AIC { asc_get_l0c2gm_relu(); } Answer(y, 0); }')


def test_a_programs_faults_are_found_at_their_lines(tmp_path, monkeypatch, capfd):
    (tmp_path / "fill.asc").write_text(PROGRAM)
    monkeypatch.chdir(tmp_path)
    assert main(["launch", "--mode", "npu", "fill.asc"]) == 1
    said = "".join(capfd.readouterr())
    assert "fill.asc:6: error: [ub-bounds] asc_duplicate's dst covers bytes 0 to 288 of a buffer of 256" in said
    assert "fill.asc:7: error: [pipe-race]" in said
