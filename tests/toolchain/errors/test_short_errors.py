"""What a learner sees of a failed compile, with each compiler."""

import re
import shutil
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from opsrepo.model.soc import DEFAULT_SOC
from opsrepo.toolchain.compiler import CompileError
from opsrepo.toolchain.errors.missing_apis import VERBOSE_VARIABLE, MissingApi, advised, explain, full_text
from opsrepo.toolchain.errors.missing_names import slip_of
from opsrepo.toolchain.kernels.sdk import kernel_flags, kernel_part
from opsrepo.toolchain.toolkits.acl import ACL_INCLUDE

START = """#include "kernel_operator.h"
#include "acl/acl.h"
using namespace AscendC;
LocalTensor<float> a; LocalTensor<half> h; GlobalTensor<float> gm;
"""


@pytest.fixture(params=["g++", "clang++"])
def refused(request, compiler, tmp_path):
    """The given code starts at line 5 of k.cpp."""
    if not shutil.which(request.param):
        pytest.skip(f"{request.param} is not installed")
    kernel_part(DEFAULT_SOC).ensure(compiler)
    flags = [flag for flag in kernel_flags(compiler, DEFAULT_SOC) if flag.startswith(("-I", "-D"))]

    def run(code, start=START):
        (tmp_path / "k.cpp").write_text(start + code)
        command = [request.param, "-std=c++17", "-fsyntax-only", *flags, f"-I{ACL_INCLUDE}", "k.cpp"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode
        return explain(f"cannot compile k.cpp:\n{done.stderr}", tmp_path)

    return run


@pytest.mark.parametrize(
    ("code", "line", "words"),
    [
        ("void f() { DataCopy(a, gm); }", 5, "DataCopy(LocalTensor<T> dst, GlobalTensor<T> src, uint32_t count)\n"),
        ("template <class T> void f(T x) {\nAdd(a, x, h, 8); }\nvoid g() { f(a); }", 6, "both float and half"),
        ("void f() { TQue<TPosition::VECIN, 0> q;\nq.AllocTensor<float>(); }", 6, "a queue of depth 0 fills"),
        ("void f() {\nKERNEL_TASK_TYPE_DEFAULT(0); GET_TILING_DATA_MEMBER(int, m, t, 0); }", 6, ""),
        ("void f() { DataCpy(a, gm, 8); AscendC::Addd(a); a.GetVaule(0); aclrtMaloc(); }", 5, "'DataCopy'?"),
        ("LocalTensor<DTYPE_X> x; int y = FORMAT_Y;", 5, "-DDTYPE_X=float -DFORMAT_Y=FORMAT_ND"),
    ],
)
def test_the_users_own_line_comes_first_and_little_follows(refused, code, line, words):
    error = refused(code)
    _, first, quoted, *rest = str(error).splitlines()
    assert re.match(rf"k.cpp:{line}:\d+: error: ", first) and quoted == f"{line:5} | {code.splitlines()[line - 5]}"
    assert words in str(error) and len(rest) < 10 and not isinstance(error, MissingApi)
    assert not re.search(r"Site|OPSREPO_(?!VERBOSE)|opsrepo[:/]", str(error))


def test_further_errors_are_counted_and_kept(refused, monkeypatch):
    error = advised(refused("void f() {\nint i = 0\nint j; }\nint k = second;\nint l = third;"), "Advice.")
    assert "    6 | int i = 0\n" in str(error) and "third" not in str(error) and "third" in full_text(error)
    assert re.search(r"\n2 more errors\. .*OPSREPO_VERBOSE=1\.\nAdvice\.$", str(error))
    monkeypatch.setenv(VERBOSE_VARIABLE, "1")
    assert "third" in str(refused("int k = second, l = third;", start=""))


def test_the_toolkits_names_are_unsupported_even_after_a_mistake(refused):
    lacking = {
        "void a1() { LoadImageToLocal(1); }": "LoadImageToLocal is for a part of the cube unit",
        "template <class T> void a2(T x) { PhiloxRandom(x); } void a3() { a2(a); }": "later chips",
        "void a4() { aclrtcCreateProg(); }": "aclrtcCreateProg is for run-time compilation",
        "void a5() { rtGetTeleport(); }": "opsrepo has no rtGetTeleport",
        "void a6() { asc_teleport(); }": "opsrepo has no asc_teleport",
        "void a7() { AscendC::Te::MakeTensor(); }": "Te is for the tensor API",
        "extern __global__ __aicpu__ int a8(void*);": "__aicpu__ is for AI CPU kernels",
        "__global__ __launch_bounds__(256) void a9() {}": "SIMT programming",
    }
    findings = sorted(refused("\n".join(["int own = misspelt;", *lacking])).findings, key=lambda each: each.line)
    assert [each.line for each in findings] == list(range(6, 6 + len(lacking)))
    assert all(words in each.message for each, words in zip(findings, lacking.values(), strict=True))


def test_a_name_that_lacks_only_its_header_or_namespace_is_the_users_mistake(refused):
    code = "void f(AscendC::LocalTensor<float> a) { TPipe p; a.SetGlobalBuffer(0); aclrtMalloc(); blockIdx = 0; }"
    assert not isinstance(refused(code, start='#include "kernel_operator.h"\n'), MissingApi)


@pytest.mark.parametrize(
    ("header", "words"),
    [
        ("acl/acl_rt_compile.h", "run-time compilation"),
        ("graph/custom_op.h", "framework plugins"),
        ("parser/onnx_parser.h", "framework plugins"),
        ("simt_api/asc_teleport.h", "SIMT"),
        ("tensor_api/tensor.h", "the tensor API"),
        ("acl/acl_teleport.h", "opsrepo has no header"),
        *((header, None) for header in ("acl/acll.h", "kernel_operater.h", "my_matmul.h", "lib/mine.h")),
    ],
)
def test_whose_a_missing_header_is(refused, header, words):
    error = refused(f'#include "{header}"\n', start="")
    assert words in error.findings[0].message if words else not isinstance(error, MissingApi)


@pytest.mark.parametrize("debug", ["-g", "-g0"])
def test_what_the_linker_misses(compiler, tmp_path, debug):
    source = tmp_path / "m.cpp"
    source.write_text(
        'namespace AscendC { void MyHelper(); } extern "C" int aclrtTeleport(), aclrtMaloc();\n'
        "int main() { AscendC::MyHelper();\nreturn aclrtTeleport() + aclrtMaloc(); }\n"
    )
    with pytest.raises(CompileError) as raised:
        compiler.link([source, debug], tmp_path / "m")
    error = explain(f"{raised.value}\nAdvice.", tmp_path)
    assert "error: undefined reference to 'AscendC::MyHelper()'" in str(error).splitlines()[1]
    assert [each.message for each in error.findings] == ["opsrepo has no aclrtTeleport"]
    assert error.findings[0].line == 3 or debug == "-g0"
    assert str(error).endswith("=1.\nAdvice.")


@given(st.integers(0, 9), st.sampled_from(["lost", "added", "wrong", "swapped"]))
def test_any_one_slip_is_known_for_one(at, kind):
    name = "DataCopyPad"
    middle = {"lost": "", "added": f"q{name[at]}", "wrong": "q", "swapped": name[at + 1] + name[at]}[kind]
    typed = name[:at] + middle + name[at + 1 + (kind == "swapped") :]
    assert (slip_of(typed, [name]), slip_of(f"{typed}xy", [name])) == (name, None)


def test_the_toolkits_own_variants_are_no_slips():
    assert not slip_of("aclrtSetThing", ["aclrtGetThing"]) and not slip_of("aclrtThingV3", ["aclrtThingV2"])
