"""Kernels that are compiled for cube cores too, and kernels with arrays in UB."""

import pytest

from opsrepo.toolchain.errors.missing_apis import MissingApi
from opsrepo.toolchain.kernels.cube_branches import first_cube_branch
from opsrepo.toolchain.kernels.ub_arrays import rewrite_ub_arrays

MIXED = """
__aicore__ inline int Kind()
{
#ifdef __DAV_C220_CUBE__
    return 100;
#else
    return 1;
#endif
}
ENTRY
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    if (TILING_KEY_IS(1)) {
        Answer(y, Kind());
    } else if (TILING_KEY_IS(2)) {
        KERNEL_TASK_TYPE(2, KERNEL_TYPE_MIX_AIC_1_1);
        auto result = reinterpret_cast<__gm__ int64_t*>(y);
        if ASCEND_IS_AIC {
            AscendC::WriteGmByPassDCache<int64_t>(result, Kind());
            AscendC::CrossCoreSetFlag<2, PIPE_FIX>(0);
        } else {
            AscendC::CrossCoreWaitFlag(0);
            Answer(y, AscendC::ReadGmByPassDCache(result) + Kind());
        }
    }
}"""
UNTYPED = """template <class T> __aicore__ void Work(GM_ADDR y, T tensor) {{
    if ASCEND_IS_AIC {{ {} }}
    Answer(y, 3);
}}
ENTRY {{ Work(y, AscendC::LocalTensor<half>()); }}"""


def test_a_mixed_kernel_is_compiled_for_each_kind_of_core(shop):
    assert shop.build(MIXED).warnings == ""
    assert shop.answers() == {1: 1, 2: 101}


def test_a_cube_branch_in_a_kernel_with_no_type_is_never_dropped_in_silence(shop):
    assert shop.build(UNTYPED.format("return;")).warnings == ""
    assert "probe.cpp:3: warning: this branch for cube cores" in shop.build(UNTYPED.format("Answer(y, 4);")).warnings
    assert shop.answers() == {0: 3}


PRODUCT = """ENTRY {{
    __ca__ half left[256]; __cb__ half right[256]; __cc__ float sums[256];
    if ASCEND_IS_AIC {{
        create_ca_matrix(left, 0x10001, half(2)), create_cb_matrix(right, 0x10001, half(3)), pipe_barrier(PIPE_ALL);
        mad(sums, left, right, 16, 16, 16, 0, false, false, true), pipe_barrier(PIPE_ALL);
        AscendC::WriteGmByPassDCache<int64_t>((__gm__ int64_t*)y, 1);
    }}
    {}
}}"""


@pytest.mark.parametrize(
    ("more", "kernel_type"),
    [
        ("", "AIC_ONLY"),
        ("AscendC::SyncAll<false>();", "MIX_AIC_1_0"),
        ("__ubuf__ float own[64]; vector_dup(own, 1, 1, 1, 1, 8, 8);", "MIX_AIC_1_2"),
    ],
)
def test_a_kernel_with_cube_instructions_and_no_type_gets_one(shop, more, kernel_type):
    assert shop.build(PRODUCT.format(more)).warnings == ""
    assert shop.info.kernel_types == {0: kernel_type} and shop.answers() == {0: 1}


REGISTERED = """#if {}
#define ASCENDC_CUBE_ONLY
#endif
#include "lib/matmul_intf.h"
using Half = AscendC::MatmulType<AscendC::TPosition::GM, CubeFormat::ND, half>;
ENTRY {{
    AscendC::TPipe pipe; AscendC::Matmul<Half, Half, Half> mm; AscendC::GlobalTensor<half> all;
    REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), mm);
    mm.SetTensorA(all), mm.SetTensorB(all), mm.IterateAll(all);
}}"""


@pytest.mark.parametrize(("is_cube_only", "kernel_type"), [(0, "MIX_AIC_1_2"), (1, "AIC_ONLY")])
def test_a_matmul_kernels_type_goes_by_the_branch_that_is_compiled(shop, is_cube_only, kernel_type):
    shop.build(REGISTERED.format(is_cube_only))
    assert shop.info.kernel_types == {0: kernel_type}


def test_a_matmul_that_is_never_used_starts_no_cube_cores(shop):
    shop.build(REGISTERED.format(0).replace("ENTRY", "template <int> __aicore__ void Unused()") + "\nENTRY {}")
    assert shop.info.kernel_types == {}


@pytest.mark.parametrize(
    ("code", "is_found"),
    [
        ("if ASCEND_IS_AIV { f({1}); } else { g(); }", True),
        ("if (g_coreType == AIV) f(); else g();", True),
        ("if ASCEND_IS_AIV { f(); return; } g();", True),
        ("#ifdef __DAV_C220_VEC__\nf();\n#else\ng();\n#endif", True),
        ("if ASCEND_IS_AIV { f(); } g();", False),
        ("if ASCEND_IS_AIV { f(); } else { return; }", False),
        ("if (g_coreType == AIC) return; // ASCEND_IS_AIC", False),
    ],
)
def test_the_spellings_of_a_cube_branch(tmp_path, code, is_found):
    (tmp_path / "k.h").write_text(f"void k() {{\n{code}\n}}")
    assert (first_cube_branch([tmp_path / "k.h"], is_mixed=True) is not None) == is_found


ARRAYS = """template <class T, int Count> __aicore__ T Last()
{{
    __ubuf__ T values[Count], grid[2]
        [Count];
    for (int i = 0; i < Count; ++i) values[i] = i, grid[1][i] = 10 * i;
    vadd(grid[0], values, grid[1], 1, 1, 1, 1, 8, 8, 8);
    return grid[0][Count - 1] + sizeof(grid);
}}
ENTRY
{{
    __ubuf__ alignas(32) int32_t kept[{} * sizeof(char)];
    kept[0] = 1000;
    AscendC::TPipe pipe;
    AscendC::TBuf<> buffer;
    pipe.InitBuffer(buffer, 256);
    AscendC::Duplicate(buffer.Get<int32_t>(), 0, 64);
    extern __ubuf__ int32_t rest[];
    {}
}}"""


def test_arrays_live_in_ub_beside_a_pipes_buffers(shop):
    shop.build(
        ARRAYS.replace("    extern __ubuf__ int32_t rest[];\n", "").format(
            8, "Answer(y, Last<int32_t, 64>() + kept[0]);"
        )
    )
    assert shop.answers() == {0: 693 + 512 + 1000}
    shop.build(ARRAYS.format(8, "rest[0] = 5, Answer(y, rest[0] + kept[0] + (rest - kept));"))
    assert shop.answers() == {0: 1005 + 8 + 64}


def test_arrays_that_do_not_fit(shop):
    shop.build(ARRAYS.format(50_000, "Answer(y, 0);"))
    first = shop.launch()[0][0]
    assert (first.kind, first.line) == ("ub-overflow", 12)


def test_an_allocator_starts_above_the_arrays_and_none_may_follow_it(shop):
    array, tensor = (
        "__ubuf__ int32_t p[8]; p[0] = 5;",
        "AscendC::LocalMemAllocator<>().Alloc<int32_t>(8).SetValue(0, 6);",
    )
    shop.build(f"ENTRY {{ {array} {tensor} Answer(y, p[0]); }}")
    assert shop.answers() == {0: 5}
    shop.build(f"ENTRY {{ {tensor} {array} Answer(y, p[0]); }}")
    assert [finding.kind for finding in shop.launch()[0]] == ["unsupported"]


def test_a_kernel_may_define_the_qualifier_as_the_chips_compiler_does_and_include_the_tiler(shop):
    top = '#include "tiling/tiling_api.h"\n#define __aicore__ [aicore]\n'
    shop.build(top + "inline __aicore__ int Rows() { return TCubeTiling().M + 7; }\nENTRY { Answer(y, Rows()); }")
    assert shop.answers() == {0: 7}


def test_a_template_is_found_by_its_arguments_namespace(shop):
    tensor = "AscendC::LocalTensor<int> own(AscendC::TPosition::VECCALC, 0, 8);"
    shop.build(f"ENTRY {{ {tensor}\nDuplicate<int>(own, 6, 8); Answer(y, own.GetValue(7)); }}")
    assert shop.answers() == {0: 6}


def test_an_extern_array_may_be_declared_outside_a_function(shop):
    top = "namespace own { extern __ubuf__ int32_t rest[]; inline __aicore__ void Put() { rest[1] = 5; } }"
    body = "__ubuf__ int32_t kept[8]; own::Put();"
    shop.build(f"{top}\nENTRY {{ {body} Answer(y, own::rest[1] + (own::rest - kept)); }}")
    assert shop.answers() == {0: 5 + 8}


def test_an_array_outside_a_function_fails_by_name(shop):
    with pytest.raises(MissingApi, match=r"probe.cpp:2: error: \[unsupported\] .* __ubuf__ array outside a function"):
        shop.build("namespace own { __ubuf__ float shared[8]; }\nENTRY { Answer(y, 0); }")


@pytest.mark.parametrize(
    "code",
    ["void f(__ubuf__ float a[8]);", "void f() { __ubuf__ float* a[2]; }", "void f() { x = ((__ubuf__ int*)p)[1]; }",
     "void f() { g(sizeof(__ubuf__ unsigned int[2])); }"],
)  # fmt: skip
def test_other_uses_of_the_qualifier_only_lose_it(code):
    assert rewrite_ub_arrays(code) == code.replace("__ubuf__", "")
