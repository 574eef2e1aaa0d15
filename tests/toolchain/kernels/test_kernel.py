import re
from dataclasses import replace

import pytest

from opsrepo.codegen.kernel_entry import KernelUnit
from opsrepo.model.errors import OpsrepoError
from opsrepo.model.tiling import TilingField, TilingStruct
from opsrepo.toolchain.compiler import CompileError
from opsrepo.toolchain.kernels.library import KernelBuild
from opsrepo.toolchain.kernels.twins import Twins
from tests.support.cli import ROOT
from tests.support.workshop import PROBE, Workshop, X, Y, spelled_out


def test_each_selected_key_runs_its_own_instance(shop):
    compiled = shop.build(
        """
        ARGS_DECL(Probe, DATATYPE_DECL(T, C_DT_FLOAT, C_DT_FLOAT16, INPUT(0)), UINT_DECL(n, 2, LIST, 1, 3, 2),
                  BOOL_DECL(flag, 0, 1),);
        SEL(ARGS_SEL(BOOL_SEL(flag, true), DATATYPE_SEL(T, C_DT_FLOAT, C_DT_FLOAT16), UINT_SEL(n, UI_RANGE, 1, 2, 3)),
        #if ORIG_DTYPE_X == DT_FLOAT16 && FORMAT_Y == FORMAT_FRACTAL_NZ
            ARGS_SEL(DATATYPE_SEL(T, C_DT_FLOAT16), UINT_SEL(n, LIST, 1), BOOL_SEL(flag, 0),),
        #endif
        );
        struct Data { int32_t first; };
        __aicore__ inline int First(GM_ADDR tiling) { GET_TILING_DATA(data, tiling); return data.first; }
        template <typename T, uint32_t n, bool flag> ENTRY
        {
            REGISTER_TILING_DEFAULT(Data);
            static_assert(sizeof(T) == sizeof(DTYPE_X));
            Answer(y, TILING_KEY_IS(1) ? First(tiling) : sizeof(T) * 100 + n * 10 + flag);
        }
        """,
        column=1,
    )
    assert shop.answers() == {1: 7, 1 + 256 + 1024: 231, 1 + 512 + 1024: 221}
    assert (shop.info.source, shop.info.line) == ("op_kernel/probe.cpp", 12)
    assert {path.name for path in compiled.inputs if path.is_relative_to(shop.root)} == {"probe.cpp", "prelude.h"}


def test_an_undeclared_name_in_a_selection_is_left_out(shop):
    compiled = shop.build(
        """ARGS_DECL(Probe, UINT_DECL(n, 2, LIST, 5, 6, 7)); constexpr int SEVEN = 7;
        SEL(ARGS_SEL(UINT_SEL(n, LIST, 5, FORGOTTEN, SEVEN)));
        template <uint32_t n> ENTRY { Answer(y, n); }"""
    )
    assert shop.answers() == {0: 5, 2: 7}
    assert "probe.cpp:3: warning: 'FORGOTTEN' is not declared" in compiled.warnings


BRANCHES = """
#define BIG 10000000000000000000UL
constexpr int SHIFTED = 1 << 4;
extern "C" ENTRY
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    if (TILING_KEY_IS(BIG)) {
        Answer(y, __LINE__);
    } else if (TILING_KEY_IS(SHIFTED + 1)) {
        KERNEL_TASK_TYPE(17, KERNEL_TYPE_MIX_AIV_1_0);
        Answer(y, 1);
    } else if (TILING_KEY_LIST(2, 3)) {  // not TILING_KEY_IS(4)
        Answer(y, sizeof(__FILE__));
    }
}
void start(void* stream, uint8_t* p) { probe<<<1, nullptr,
    stream>>>(p, p, p, p); }
static_assert(__LINE__ == 19);
"""


def test_branches_name_the_keys_and_the_build_is_the_same_in_any_folder(shop, compiler, tmp_path):
    shop.build(BRANCHES)
    name_bytes = len("op_kernel/probe.cpp") + 1
    assert shop.answers() == {2: name_bytes, 3: name_bytes, 17: 1, 10**19: 9}
    assert [shop.info.kernel_type(key) for key in (2, 17)] == ["AIV_ONLY", "MIX_AIV_1_0"]
    elsewhere = Workshop(compiler, tmp_path / "elsewhere")
    elsewhere.build(BRANCHES)
    assert elsewhere.library.read_bytes() == shop.library.read_bytes()
    assert elsewhere.info == shop.info


def test_a_key_used_as_a_constant_gives_each_key_its_own_functions(shop):
    shop.build(
        """
        struct Narrow { int32_t value; };
        struct Wide { int32_t skipped, value; };
        int64_t not_inline = 100;
        struct Scale {
            __attribute__((noinline)) Scale() {
        #if TILING_KEY_VAR == 1
                factor = 1;
        #else
                factor = -1;
        #endif
            }
            int64_t factor;
        };
        ENTRY
        {
            REGISTER_TILING_DEFAULT(Narrow);
            REGISTER_TILING_FOR_TILINGKEY("TILING_KEY_VAR > 1", Wide);
            GET_TILING_DATA(data, tiling);
            if constexpr (TILING_KEY_IS(1) || TILING_KEY_IS(2)) Answer(y, Scale().factor * data.value + not_inline);
        }
        """
    )
    assert shop.answers() == {1: 107, 2: 92}


def test_structs_that_the_host_registers_are_written_for_the_kernel(shop):
    inner = TilingStruct("Inner", 4, (TilingField("value", "int32_t", 0, 0),))
    padded = TilingStruct("Padded", 8, (TilingField("bytes", "uint8_t", 0, 3), TilingField("value", "int32_t", 4, 0)))
    outer = TilingStruct("Outer", 4, (TilingField("inner", inner, 0, 0),))
    shop.build(
        """
        static_assert(sizeof(Padded) == 8 && sizeof(Outer) == 4);
        __aicore__ inline int64_t Read(const Padded& data) { return data.bytes[0] * 10 + data.value; }
        __aicore__ inline int64_t Read(const Outer& data) { return data.inner.value; }
        ENTRY {
            GET_TILING_DATA(data, tiling);
            if (TILING_KEY_IS(1) || TILING_KEY_IS(2)) Answer(y, Read(data));
            if (TILING_KEY_LIST(3, 4, 5)) Answer(y, -Read(data));
        }
        """,
        tiling_structs=lambda: {"Probe": padded, "Probe_2": outer, "InnerOp": inner, "Other_1": outer},
    )
    assert shop.answers() == {1: 78, 2: 7, 3: -78, 4: -78, 5: -78}
    shop.build(
        "ENTRY { GET_TILING_DATA(data, tiling); if (TILING_KEY_LIST(1, 2)) Answer(y, data.value); }",
        tiling_structs=lambda: {"Probe": padded, "Probe_2": outer, "InnerOp": inner},
    )
    assert shop.answers() == {1: 8, 2: 8}


def test_a_kernel_may_include_acl_and_use_the_number_words_that_cann_leaks(shop):
    shop.build("#include <acl/acl.h>\nENTRY { Answer(y, SIXTEEN * 100 + EIGHT * 10 + ACL_FLOAT16); }")
    assert shop.answers() == {0: 1681}


@pytest.mark.parametrize(("value", "answers", "links"), [("5", [5, 5], 1), ("sizeof(DTYPE_X)", [4, 2], 2)])
@pytest.mark.parametrize(
    "body",
    [
        "Answer(y, VALUE);",
        "TILING_KEY_IS(3);\n#if TILING_KEY_VAR == 3\nAnswer(y, VALUE);\n#endif\n",
        "KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIC_ONLY);\n#ifdef __DAV_C220_CUBE__\nAnswer(y, VALUE);\n#endif\n",
    ],
    ids=["plain", "for one key", "for cube cores"],
)
def test_columns_with_the_same_code_are_compiled_once(shop, monkeypatch, body, value, answers, links):
    twins, linked, link = Twins(), [], KernelBuild.link
    monkeypatch.setattr(KernelBuild, "link", lambda *arguments: linked.append(1) or link(*arguments))
    for column, answer in enumerate(answers):
        shop.library = shop.library.with_name(f"probe_{column}.o")
        shop.build(f"ENTRY {{ {body.replace('VALUE', value)} }}", column, twins=twins)
        assert (list(shop.answers().values()), shop.info.column) == ([answer], PROBE.describe_column(column))
    assert len(linked) == links


def test_a_kernel_may_keep_a_name_that_the_toolkit_has_but_does_not_document(shop):
    built = shop.build("using namespace AscendC; constexpr int PAD_SIZE = 9; ENTRY { Answer(y, PAD_SIZE); }")
    assert shop.answers() == {0: 9} and "undocumented" in built.warnings


def test_leaving_out_undocumented_names_keeps_the_cube_tiling(shop):
    source = (
        "using namespace AscendC; constexpr int PAD_SIZE = 9; ENTRY { ::TCubeTiling t; Answer(y, PAD_SIZE + t.M); }"
    )
    shop.build(source)
    assert shop.answers() == {0: 9}


def test_a_kernel_may_have_a_cube_tiling_of_its_own(shop):
    built = shop.build("struct TCubeTiling { int own = 4; }; ENTRY { Answer(y, TCubeTiling().own); }")
    assert shop.answers() == {0: 4} and "TCubeTiling" in built.warnings


def test_a_clash_is_reported_if_leaving_out_names_does_not_help(shop):
    source = "using namespace AscendC; constexpr int PAD_SIZE = 9; ENTRY { Answer(y, PAD_SIZE + AscendC::F32_INF); }"
    with pytest.raises(CompileError, match=r"PAD_SIZE.* ambiguous"):
        shop.build(source)


def test_a_kernel_may_have_its_own_copy_with_a_count_where_the_toolkit_has_none(shop):
    own = "template <class T> int Copy(const LocalTensor<T>&, const LocalTensor<T>&, uint32_t n) { return n; }"
    built = shop.build(f"using namespace AscendC; {own} ENTRY {{ LocalTensor<half> t; Answer(y, Copy(t, t, 7ul)); }}")
    assert shop.answers() == {0: 7} and not built.warnings


def test_a_member_may_take_the_name_of_its_type_but_no_other_error_is_forgiven(shop):
    source = "struct Size { int n = 3; }; struct Tile { Size Size; }; ENTRY { Answer(y, Tile().Size.n); %s }"
    shop.build(source % "")
    assert shop.answers() == {0: 3}
    with pytest.raises(OpsrepoError):
        shop.build(source % "int* pointer = 8;")


MIXED_CHOICES = """
#define AT_LEAST_ZERO(v) ((v) > 0 ? (v) : 0)
template <class T, int N> T Same(T value) { return value; }
template <class T, int N> constexpr int NUMBER = N;
template <class T> float Widened(T* value) {
    return std::is_same<T, float>::value ?
        *value : static_cast<float>(*value);
}
ENTRY {
    half big = 2048;
    auto narrow = big < 0 ? big : 2049, alike = AT_LEAST_ZERO(big);  // 2049 is a tie between two halves
    auto wide = big < 0 ? big : big > 0 ? 2049.0f : Same<half, 1>(big), last = 1.0f;
    static_assert(sizeof(narrow) == 2 && sizeof(wide) == 4);
    half chosen = 0, other = 0;
    (big > 0 ? chosen : other) += big < 0 ? big : NUMBER<std::is_same<int, int>, 5>;
    Answer(y, int(chosen) + int(narrow) + int(alike) + wide + last + Widened(&big) + (big > 0 ? bfloat16_t(3) : '?'));
    %s
}
"""


def test_a_choice_between_a_16_bit_float_and_another_number_has_their_common_type(shop):
    shop.build(MIXED_CHOICES % "")
    assert shop.answers() == {0: 5 + 2048 + 2048 + 2049 + 1 + 2048 + 3}


def test_another_error_beside_such_a_choice_is_shown_alone_at_its_line(shop):
    with pytest.raises(CompileError) as failure:
        shop.build(MIXED_CHOICES % "big.missing = 1;")
    [error] = re.findall(r".*error: .*", str(failure.value))
    assert "missing" in error and "big.missing = 1" in str(failure.value)


def test_a_dependency_s_headers_are_found_as_in_an_installed_package(shop):
    other = shop.root / "math" / "other" / "op_kernel"
    (other / "arch").mkdir(parents=True)
    (other / "arch" / "a.h").write_text('#include "register/tilingdata_base.h"\n#include "../../other/b.h"\n')
    (other / "b.h").write_text("constexpr int NAME_BYTES = sizeof(__FILE__);\n")
    compiled = shop.build('#include "../other/arch/a.h"\nENTRY { Answer(y, NAME_BYTES); }', neighbours={"other": other})
    assert shop.answers() == {0: len("math/other/op_kernel/b.h") + 1}
    assert other / "b.h" in compiled.inputs


def test_a_key_header_without_a_guard_may_be_included_twice(shop):
    shop.source.with_name("key.h").write_text(spelled_out(f"{N}SEL({ONE});"))
    plan = shop.plan('#include "key.h"\n#include "key.h"\ntemplate <int n> ENTRY {}')
    assert [instance.template_arguments for instance in plan.instances] == [("1",)]


def test_a_column_that_no_selection_serves_has_no_keys(shop):
    text = "ARGS_DECL(P, DATATYPE_DECL(T, OUTPUT(0))); SEL(ARGS_SEL(DATATYPE_SEL(T, 0))); template <class T> ENTRY {}"
    assert "probe.cpp:2: warning: no kernel is selected for x=float16" in shop.build(text, column=1).warnings
    assert shop.info.keys == ()


def test_a_kernel_that_names_no_key_has_key_0(shop):
    assert [instance.key for instance in shop.plan("ENTRY {}").instances] == [0]


def test_group_settings(shop):
    plan = shop.plan(
        """
        ARGS_DECL(Probe, FORMAT_DECL(f, C_FORMAT_ND, C_FORMAT_FRACTAL_NZ, OUTPUT(0)), DTYPE_DECL(t, 10, 20));
        SEL(ARGS_SEL(FORMAT_SEL(f, 29), DTYPE_SEL(t, 10), DETERMINISTIC_SEL(true), TILING_STRUCT_SEL(Twin)),
            ARGS_SEL(FORMAT_SEL(f, 2, 29), DTYPE_SEL(t, 10), KERNEL_TYPE_SEL(ASCENDC_TPL_MIX_AIV_1_0)),
            ARGS_SEL(FORMAT_SEL(f, 2, 29), DTYPE_SEL(t, 20), TILING_STRUCT_SEL(ns::Pair<1, 2>)));
        template <int f, int t> ENTRY {
            KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY); REGISTER_TILING_DEFAULT(Plain); GET_TILING_DATA(d, tiling);
        }
        """,
        column=1,
    )
    assert [(i.key, i.kernel_type, i.tiling_struct) for i in plan.instances] == [
        (29 + 10 * 256, "MIX_AIV_1_0", "Plain"),
        (29 + 20 * 256, "AIV_ONLY", "ns::Pair<1, 2>"),
    ]
    assert plan.needs_constant_key


def test_fields_need_no_comma_between_them_and_may_stand_behind_their_group(shop):
    text = "ARGS_DECL(P, UINT_DECL(n, 2, LIST, 1, 2) BOOL_DECL(b, 0, 1));"
    text += "SEL(ARGS_SEL(UINT_SEL(n, LIST, 2)), BOOL_SEL(b, 0, 1));"
    plan = shop.plan(f"{text} template <int n, bool b> ENTRY {{}}")
    assert [instance.key for instance in plan.instances] == [1, 1 + 4]


def test_a_kernel_type_can_be_a_field(shop):
    text = "ARGS_DECL(P, KERNEL_TYPE_DECL(k, 0, 7)); SEL(ARGS_SEL(SHARED_KERNEL_TYPE_SEL(k, 0, 7)));"
    plan = shop.plan(f"{text} template <int k> ENTRY {{}}")
    assert {i.key: i.kernel_type for i in plan.instances} == {0: "AIV_ONLY", 7: "MIX_AIC_1_2"}


def test_a_shape_that_depends_on_the_computation_adds_an_argument(shop):
    definition = replace(PROBE, outputs=(replace(Y, shape_depends_on_compute=True),))
    with pytest.raises(OpsrepoError, match="GM_ADDR y, GM_ADDR shape_out, GM_ADDR workspace"):
        shop.plan("ENTRY {}", definition=definition)


def test_an_output_that_is_also_an_input_has_ref_macros():
    assert KernelUnit(replace(PROBE, outputs=(X,)), 1, "").macros == {
        "DTYPE_X": "half",
        "ORIG_DTYPE_X": "DT_FLOAT16",
        "FORMAT_X": "FORMAT_FRACTAL_NZ",
        "DTYPE_X_REF": "half",
        "ORIG_DTYPE_X_REF": "DT_FLOAT16",
        "FORMAT_X_REF": "FORMAT_FRACTAL_NZ",
    }


def test_the_manual_s_example(shop):
    manual = (ROOT / "docs/reference/tiling-keys.md").read_text()
    example = re.search(r"```cpp\n(.*?)```", manual, re.DOTALL)[1].replace("ASCENDC_TPL_", "")
    plan = shop.plan(f"{example}template <typename D_T, uint32_t tiles> ENTRY {{}}", column=1)
    assert {i.key: i.template_arguments for i in plan.instances} == {257: ("half", "4"), 513: ("half", "16")}


N = "ARGS_DECL(P, UINT_DECL(n, 2, LIST, 1, 2, 3));\n"
ONE = "ARGS_SEL(UINT_SEL(n, LIST, 1))"
WIDE = "UI_RANGE, 1, 0, 4000000000"


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        (f"{N}SEL({ONE},\n{ONE});", 4, "key 0 (n=1) is selected twice; the first time is at"),
        (f"{N}SEL(ARGS_SEL(\nUINT_SEL(n, LIST, 4)));", 4, "n=4 is selected but not declared"),
        (f"{N}SEL(ARGS_SEL(UINT_SEL(N, LIST, 1)));", 3, "no field 'N'. Did you mean 'n'?"),
        (f"{N}SEL(ARGS_SEL());", 3, "selects nothing for n"),
        (f"{N}SEL({ONE} {ONE});", 3, "comma missing"),
        (f"{N}SEL({ONE};\n{ONE});", 4, "key 0 (n=1) is selected twice"),
        (f"{N}SEL(ARGS_SEL(UINT_SEL(n, UI_RANGE, 1, 3)));", 3, "ranges of 'n' are malformed"),
        (N, 2, "no ASCENDC_TPL_SEL"),
        (N + N, 3, "there is another at"),
        ("ARGS_DECL(P, UINT_DECL(n, 64, LIST, 1), BOOL_DECL(b, 0)); SEL();", 2, "take 65 bits"),
        ("ARGS_DECL(P,\nUINT_DECL(n, 1, LIST, 1, 2, 3)); SEL();", 3, "need 2 bits"),
        ("ARGS_DECL(P, DTYPE_DECL(t, 256)); SEL();", 2, "cannot hold 256"),
        ("ARGS_DECL(P, DATATYPE_DECL(T, INPUT(1))); SEL();", 2, "follows input 1, but Probe has 1"),
        (f"ARGS_DECL(P, UINT_DECL(n, 32, {WIDE}));\nSEL(ARGS_SEL(UINT_SEL(n, {WIDE})));", 3, "4,000,000,001 kernel"),
        (f"{N}SEL({ONE});\nENTRY {{}}", 4, "0 template parameters, but ASCENDC_TPL_ARGS_DECL declares 1"),
        ("template <int n>\nENTRY {}", 3, "Include the operator's tiling-key header"),
        ("\n__global__ __aicore__ void prob(GM_ADDR x) {}", 3, "named 'probe', and this source has only prob"),
        ("void probe() {}", 1, "this source has none"),
        ("__global__ __aicore__ void probe(GM_ADDR x, GM_ADDR y) {}", 2, "takes 2 arguments, but Probe passes 4"),
        ("ENTRY { KERNEL_TASK_TYPE_DEFAULT(KERNEL_AIV_ONLY); }", 2, "Did you mean 'KERNEL_TYPE_AIV_ONLY'?"),
        ("ENTRY { TILING_KEY_LIST(1, 2); KERNEL_TASK_TYPE(1, KERNEL_TYPE_AIV_ONLY); }", 2, "key 2 has none"),
        ("ENTRY {\nGET_TILING_DATA(data, tiling); }", 3, "Add REGISTER_TILING_DEFAULT"),
        ("ENTRY {\nif (TILING_KEY_IS(x[0])) {} }", 3, "A tiling key must be"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else None,
)
def test_mistakes_name_their_line(shop, text, line, words):
    with pytest.raises(OpsrepoError) as refusal:
        shop.plan(text)
    assert f"{shop.source}:{line}:" in str(refusal.value)
    assert words in str(refusal.value)


def test_a_compile_error_names_the_source_and_leaves_no_library(shop):
    with pytest.raises(OpsrepoError, match=r"(?s)cannot compile .*probe\.cpp for x=float32.*probe\.cpp:2:.*missing"):
        shop.build("ENTRY { missing(); }")
    assert not shop.library.exists()


def test_a_class_templates_static_member_can_be_an_apis_settings(shop):
    shop.build(
        """
        template <class T> struct Sums {
            static constexpr AscendC::CumSumConfig settings{true, false, true};
            __aicore__ void Run(AscendC::LocalTensor<T> tensor);
        };
        template <class T> __aicore__ void Sums<T>::Run(AscendC::LocalTensor<T> tensor)
        {
            AscendC::CumSum<T, settings>(tensor, tensor, tensor, {1, 8});
        }
        ENTRY
        {
            if (x) Sums<float>().Run({});
            Answer(y, 5);
        }
        """
    )
    assert shop.answers() == {0: 5}
