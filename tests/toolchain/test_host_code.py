"""What the chip's compiler refuses in a kernel, and what only looks like it."""

import shutil

import pytest

from opsrepo.model.kernel import KernelInfo
from opsrepo.model.soc import DEFAULT_SOC, soc_named
from opsrepo.toolchain.compiler import Compiler
from opsrepo.toolchain.host_code import check
from opsrepo.toolchain.host_code.assembly import Assembly
from opsrepo.toolchain.host_code.outline import Outline
from opsrepo.toolchain.host_code.suspicion import may_hold_host_code
from opsrepo.toolchain.kernels.library import build_kernel
from tests.support.workshop import PROBE, Workshop

# What precedes a function, its body, and the words of its finding.
REFUSED = [
    ("#include <vector>", "return std::vector<int>(n, 1)[0];", "std::vector::"),
    ("#include <array>", "std::array<int, 2> a{n, n}; return a[n];", "std::array::operator[]"),
    ("#include <tuple>", "return std::get<0>(std::make_tuple(n));", "is in the host's library"),
    ("#include <algorithm>", "int a[2] = {n, 1}; std::sort(a, a + 2); return a[0];", "std::sort"),
    ("#include <cmath>", "return expf(n);", "expf is in the host's library"),
    ("#include <cmath>", "return fabsf(n);", "fabsf"),
    ("#include <cmath>", "return std::sqrt(float(n));", "std::sqrt"),
    ("#include <cstring>", "int m; memcpy(&m, &n, 4); return m;", "memcpy"),
    ("#include <cstdio>", 'return fopen("a", "r") != nullptr;', "fopen"),
    ("#include <cstdlib>", "free(malloc(n)); return n;", "no heap"),
    ('extern "C" float tanhf(float) noexcept;', "return tanhf(n);", "tanhf"),
    ("", "return __builtin_logf(n);", "logf"),
    ("", "return new int[n] != nullptr;", "no heap"),
    ("", "delete new int(n); return n;", "no heap"),
    ("", "if (n < 0) throw n; return n;", "no exceptions"),
    ("", "try { return n; } catch (...) { return 0; }", "no exceptions"),
    ("#include <typeinfo>", "return typeid(n).name()[0];", "no typeid"),
    ("", "struct V { __aicore__ virtual int F() { return 1; } } v; return v.F();", "no virtual"),
    ("inline int Same(int n) { return n; }", "return Same(n);", "Same is a host function"),
    ("static int Plain(int n) { return n; }", "return n == 12345 ? Plain(n) : 0;", "Plain is a host"),
    ("__host__ inline int Host(int n) { return n; }", "return Host(n);", "Host is a host"),
    ("inline __attribute__((always_inline)) int Forced(int n) { return n; }", "return Forced(n);", "Forced is"),
    ("template <class T> constexpr T Up(T n) { return n + 1; }", "return Up(n);", "Up is a host"),
    ("struct Tiling { int n; int Get() const { return n; } };", "return Tiling{n}.Get();", "Tiling::Get is"),
    ("struct Made { int n; Made(int m) : n{m} {} };", "return Made(n).n;", "Made::Made is"),
    ("struct Sum { int operator+(int n) { return n; } };", "return Sum() + n;", "Sum::operator+ is"),
    ("inline int Far(int n) { return n; }", "int (*far)(int) = Far; return far(n);", "Far is a host"),
    ("", "struct Local { int F() { return 1; } }; return Local().F();", "Local::F is"),
    ("", "double d = n; return d / 3;", "cannot compute with one"),
    ("using Wide = double;", "return *reinterpret_cast<Wide*>(&n);", "cannot compute with one"),
    ("", "return float(n) * 0.1;", "cannot compute with one"),
    ("", "auto tenth = 0.1; return n * tenth;", "cannot compute with one"),
    ("", "n = 0.1 * n; return n;", "cannot compute with one"),
    ("#define TENTH (1e-1)", "return n * TENTH;", "cannot compute with one"),
    ("", "long double d = n; return d * d;", "cannot compute with one"),
]
ALLOWED = [
    ("#include <vector>\ninline int Unused(int n) { return std::vector<int>(n).size(); }", "return n;"),
    ("int NotInline(int n) { if (n) throw n; return *new int(n); }", "return n;"),
    ("constexpr int Twice(int n) { return 2 * n; }", "constexpr int m = Twice(2); int a[Twice(1)] = {m}; return a[n];"),
    ("", "return std::is_same<int, double>::value + std::is_integral<int>() + sizeof(double);"),
    ("", "return n + std::numeric_limits<int>::max() + std::numeric_limits<float>::lowest();"),
    ("#include <algorithm>", "return std::min(n, 1) + max(n, 2) + std::move(n);"),
    ("#include <algorithm>\nstruct Sizes { static const int MOST = 9; };", "return std::min(n, Sizes::MOST);"),
    ("#include <cmath>", "return sqrt(float(n)) + abs(n);"),
    ("", "auto add = [&](auto m) { return m + n; }; return add(1) + [] { return 1; }();"),
    ("struct Implicit { int n = 1; AscendC::TBuf<> b; };", "Implicit a, b(a); a = b; return a.n;"),
    ("struct Kept { int n = 1; Kept() = default; ~Kept() = default;\nKept(char) {} };", "return Kept().n;"),
    ("struct Base { __aicore__ Base(int) {} }; struct Heir : Base { using Base::Base; };", "Heir h(n); return n;"),
    ("const int BITS = 1; const float LATE = *(const float*)&BITS;", "static int count; return LATE + count++;"),
    ("inline bool Fits(int n) { return n < 9; }", "ASCENDC_ASSERT(Fits(n), {}); return n;"),
    ("struct Large { int a[4096]; };", "Large a{}, b = a; __builtin_memcpy(&a, &b, n); return a.a[n];"),
    ("template <class T> struct Late { __aicore__ T F(); }; template <class T> T Late<T>::F() { return 1; }",
     "return Late<int>().F();"),
    ("template <class T> struct Early { T F(); }; template <class T> __aicore__ T Early<T>::F() { return 1; }",
     "return Early<int>().F();"),
    ("template <class T> T Any(T); template <> __aicore__ inline int Any(int n) { return n; }", "return Any(n);"),
    ("inline int* __aicore__ After(int* p) { return p; }", "return *After(&n);"),
    ("__host_aicore__ inline int Both(int n) { return n; }", "return Both(n);"),
    ("const double PI = 3.14159; struct Held { double d = 0.0; };", "Held a, b; a.d = b.d; return n * float(PI);"),
    ("", "float f = n ? 1.0 : 0.1; half h = 0.1; return f * (float)0.1 + float(h) + static_cast<float>(-1.0 / 0.0);"),
    ("", "\n#if __CCE_AICORE__ == 100\nreturn *new int;\n#endif\nreturn n;"),
    ("", "if constexpr (sizeof(n) == 1) { return *new int; } return n;"),
    ("struct Pool { EXTERN_IMPL_BUFPOOL(Pool, AscendC::TPosition::VECCALC, 2); };", "Pool p; p.Init(); return n;"),
    ("#include <cstdio>", 'printf("%f", float(n)); AscendC::printf("%d", n); ascendc_assert(n); return n;'),
]  # fmt: skip
PLAIN = """
#pragma pack(push, 8)
constexpr float SIXTHS[] = {1.0 / 6, 2.0 / 6};
struct Data { int n = 0; float f = 1.0; Data() = default; };
#pragma pack(pop)
template <class T> using Step = void(T);
template <class T, size_t Size = sizeof(T)>
class Kernel {
public:
    __aicore__ inline Kernel(Data data = {}) : a{data.n}, b{2} {}
    __aicore__ inline void Init(GM_ADDR y);
    int a, b;
};
template <class T, size_t Size>
__aicore__ inline void Kernel<T, Size>::Init(GM_ADDR y) { Answer(y, a * (float)0.5 + 1.5f); }  // new double
ENTRY { if (TILING_KEY_IS(1)) Kernel<half>().Init(y); }
void probe_do(uint8_t* x, void* stream) { probe<<<1, nullptr, stream>>>(x, x, x, x); }
"""


def source(cases):
    functions = (f"{case[0]}\n__aicore__ inline int F{at}(int n) {{ {case[1]} }}\n" for at, case in enumerate(cases))
    total = " + ".join(f"F{at}(*x)" for at in range(len(cases)))
    return f"{''.join(functions)}ENTRY {{ if (x) Answer(y, {total}); }}\n"


def line_of(shop, text):
    return next(number for number, line in enumerate(shop.source.read_text().splitlines(), 1) if text in line)


def found(shop):
    return {each.line: each for each in shop.info.host_code}


@pytest.fixture(params=["g++", "clang++"])
def either(request, tmp_path, monkeypatch):
    if not shutil.which(request.param):
        pytest.skip(f"needs {request.param}")
    monkeypatch.setenv("CXX", request.param)
    return Workshop(Compiler(), tmp_path / "算子 a")


def test_each_kind_is_an_error_at_its_line(either, monkeypatch):
    monkeypatch.setattr(check, "_FINDINGS_KEPT", 100)
    either.build(source(REFUSED))
    findings = found(either)
    said = [(body, words, str(findings.pop(line_of(either, body), None))) for _, body, words in REFUSED]
    assert [(body, text) for body, words, text in said if words not in text] == []
    assert {(each.file, each.severity, each.kind) for each in either.info.host_code} == {
        ("op_kernel/probe.cpp", "error", "host-code")
    }
    assert findings == {}


def test_what_only_looks_like_host_code_is_clean(either):
    either.build(source(ALLOWED))
    assert [str(each) for each in either.info.host_code] == []


def test_no_kind_is_spared_the_second_compilation(shop, monkeypatch):
    scans = []
    monkeypatch.setattr(
        check.HostCodeCheck, "scanned", property(lambda _: scans[-1], lambda _, t: scans.append(t)), False
    )
    for case in REFUSED:
        shop.plan(source([case]))
        assert may_hold_host_code(Outline(scans[-1], shop.root), DEFAULT_SOC), case


def test_a_plain_kernel_is_compiled_once(either, monkeypatch):
    monkeypatch.setattr(check.HostCodeCheck, "_judge", lambda *_: pytest.fail("compiled again"))
    either.build(PLAIN)
    assert either.info.host_code == ()


@pytest.mark.parametrize(
    "text",
    [
        "ENTRY { if (TILING_KEY_IS(1) || TILING_KEY_IS(2)) {\n#if TILING_KEY_VAR == 2\ndelete new int;\n#endif\n} }",
        "ENTRY { KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);\n#ifdef __DAV_CUBE__\ndelete new int;\n#endif\n}",
    ],
    ids=["one key", "cube cores"],
)
def test_code_that_the_scan_does_not_see_is_checked(shop, text):
    shop.build(text)
    assert list(found(shop)) == [4]


def test_a_dependencys_header_is_named_by_its_own_path(either):
    (folder := either.root / "other" / "op_kernel").mkdir(parents=True)
    (folder / "shared.h").write_text("\n__aicore__ inline void Leak() { new int; }\n")
    either.build('#include "../other/shared.h"\nENTRY { Leak(); }', neighbours={"other": folder})
    assert [(each.file, each.line) for each in either.info.host_code] == [("other/op_kernel/shared.h", 2)]


def test_a_description_from_before_the_check_is_read(shop):
    shop.build("ENTRY {}")
    earlier = {name: value for name, value in shop.info.to_json().items() if name != "host_code"}
    assert KernelInfo.from_json(earlier) == shop.info


def test_recursion_is_a_warning(shop):
    shop.build(source([("", "return n < 2 ? n : F0(n - 1) + F0(n - 2);")]))
    assert [(each.line, each.severity) for each in shop.info.host_code] == [(3, "warning")]


def test_a_kernel_that_cannot_be_checked_says_so(shop):
    shop.build("#ifndef __OPTIMIZE__\n#error too slow\n#endif\nENTRY { delete new int; }")
    assert "warning: [host-code] this kernel was not checked" in str(found(shop)[5])


@pytest.mark.parametrize(("soc", "lines"), [("ascend910b", [3]), ("ascend310p", [3, 5]), ("ascend950", [])])
def test_scalar_types_depend_on_the_soc(shop, soc, lines):
    shop.plan(source([("", "return n / 3.1;"), ("", "return bfloat16_t(n);")]))
    where = (shop.library, shop.root / "build", shop.root, ())
    build_kernel(shop.compiler, shop.source, PROBE, 0, soc_named(soc), *where)
    assert list(found(shop)) == lines


@pytest.mark.skipif(not shutil.which("clang++"), reason="needs clang++")
def test_assembly_for_aarch64_is_read(tmp_path, monkeypatch):
    monkeypatch.setenv("CXX", "clang++")
    (tmp_path / "a.cpp").write_text(
        'extern "C" { int g(int); int f(float x, double d) {\nx = x * x + 1;\nd = d * d;\nreturn g(x); } }'
    )
    flags = ["-S", "-g1", "-gdwarf-4", "--target=aarch64-linux-gnu", "-finstrument-functions"]
    Compiler().compile(tmp_path / "a.cpp", tmp_path / "a.s", flags)
    function = Assembly((tmp_path / "a.s").read_text()).symbol("f")
    assert function.is_unmarked
    assert [(place.line, operation) for place, operation in function.doubles] == [(3, "computes")]
    assert [(each.place.line, each.is_call) for each in function.references if each.symbol == "g"] == [(4, True)]
