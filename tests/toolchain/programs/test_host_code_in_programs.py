"""What the chip's compiler refuses in a program, whose host code and kernels share a source."""

import re
import shutil

import pytest

from opsrepo.model.errors import OpsrepoError
from opsrepo.model.soc import DEFAULT_SOC
from opsrepo.toolchain.compiler import Compiler
from opsrepo.toolchain.host_code import check
from opsrepo.toolchain.host_code.program import ProgramCheck
from opsrepo.toolchain.programs.parts import parts_for_sources
from opsrepo.toolchain.programs.sources import SourceCompiler
from tests.toolchain import test_host_code as operators

HEADERS = "".join(f"#include <{name}>\n" for name in ("cmath", "iostream", "vector", "kernel_operator.h"))
REFUSED = [
    *(case for case in operators.REFUSED if "std::sqrt" not in case[1]),
    ("", 'std::cout << "n"; return n;', "host's library"),
    ("using namespace std;", "cerr << n; return n;", "host's library"),
    ("using namespace std;", "vector<int> none; return n;", "std::vector"),
    ("using List = std::vector<char>;", "List none; return n;", "std::vector"),
    ("std::vector<long> table(3);", "return table[n];", "std::vector"),
    ("", "return 2 * logf(n) > n;", "logf"),
    ("", "return n > sinf(n);", "sinf"),
    ("int Other(int n);", "return Other(n);", "Other"),
]
ALLOWED = [
    *operators.ALLOWED,
    ("", "return std::sqrt(float(n));"),
    ("__aicore__ int Elsewhere(int n); extern __gm__ int theirs[2];", "return Elsewhere(n) + theirs[n];"),
    ("__host__ __aicore__ inline int Two(int n) { return n; } int Up() { return Two(Both(1)); }", "return Two(n);"),
    ("__aicore__ constexpr int Known(int n) { return n; } int Asks(int n) { return Known(n); }", "return Known(n);"),
    ("std::vector<int> made(3);", "__ubuf__ int a[8]; return a[n];"),
]  # fmt: skip
HOST = """
int main(int n, char**) {
    try { std::cout << std::sqrt(0.1 * std::vector<int>(n).size()); } catch (...) { delete new int; }
    kernel<int><<<1, 0, nullptr>>>(&n);
}
"""


def source(cases):
    functions = (f"{case[0]}\n__aicore__ inline int F{at}(int n) {{ {case[1]} }}\n" for at, case in enumerate(cases))
    total = " + ".join(f"F{at}(*x)" for at in range(len(cases)))
    kernel = f"template <class T> __global__ __vector__ void kernel(__gm__ T* x) {{ *x = {total}; }}"
    return f"{HEADERS}{''.join(functions)}{kernel}{HOST}"


def refusal(compiler, folder, text, *given):
    """What is said, by the text of the line."""
    (path := folder / "a.asc").write_text(text)
    compiler.each(lambda part: part.ensure(compiler), parts_for_sources(DEFAULT_SOC))
    each = SourceCompiler(compiler, DEFAULT_SOC, folder, is_cpu_style=False)
    try:
        said = each.compile(path, folder / "a.o", each.flags_for(path, ["-w", *given])).warnings
    except OpsrepoError as error:
        said = str(error)
    found = re.findall(r"(?m)^a\.asc:(\d+): error: \[host-code\] (.*)", said)
    assert found or not said
    return {text.splitlines()[int(line) - 1]: message for line, message in found}


@pytest.fixture(params=["g++", "clang++"])
def either(request, monkeypatch):
    if not shutil.which(request.param):
        pytest.skip(f"needs {request.param}")
    monkeypatch.setenv("CXX", request.param)
    return Compiler()


def test_each_kind_is_an_error_at_its_line(either, tmp_path, monkeypatch):
    monkeypatch.setattr(check, "_FINDINGS_KEPT", 100)
    found = refusal(either, tmp_path, source(REFUSED))
    said = {line.partition("{ ")[2].removesuffix(" }"): message for line, message in found.items()}
    assert [(body, said.get(body)) for _, body, words in REFUSED if words not in said.get(body, "")] == []
    assert len(found) == len(REFUSED)


def test_what_only_looks_like_host_code_is_clean(either, tmp_path):
    (tmp_path / "first.h").write_text("__aicore__ inline int First(int n) { return n; }")
    text = source([*ALLOWED, ("", "return First(n);")])
    assert refusal(either, tmp_path, text, "-include", str(tmp_path / "first.h")) == {}


@pytest.mark.parametrize("case", REFUSED, ids=lambda case: case[1])
def test_no_kind_is_spared_the_second_compilation(compiler, tmp_path, monkeypatch, case):
    monkeypatch.setattr(ProgramCheck, "_judge", lambda *_: 1 / 0)
    text = re.sub(r"#include.*", "", source([case])).replace("__gm__", "").replace("* TENTH", "* 1e-1")
    program = ProgramCheck(compiler, DEFAULT_SOC, tmp_path, tmp_path / "a.asc", tmp_path)
    program.note(f'# 1 "a.asc"\n{text}', [])
    with pytest.raises(ZeroDivisionError):
        program.warnings()


def test_a_plain_kernel_beside_host_code_is_compiled_once(compiler, tmp_path, monkeypatch):
    monkeypatch.setattr(ProgramCheck, "_judge", lambda *_: pytest.fail("compiled again"))
    body = "AscendC::GlobalTensor<float> from, to; for (int i = 0; i < n; ++i) to.SetValue(i, from(i)); return n;"
    assert refusal(compiler, tmp_path, source([("using namespace std;", body)])) == {}


def test_a_branch_for_cube_cores_is_checked(compiler, tmp_path):
    text = f"{HEADERS}__global__ __mix__(1, 2) void kernel() {{\nif ASCEND_IS_AIC {{ delete new int; }}\n}}"
    assert list(refusal(compiler, tmp_path, text)) == ["if ASCEND_IS_AIC { delete new int; }"]


def test_the_host_cannot_call_a_device_function(compiler, tmp_path):
    calls = ["int Asks() { return Half(4); }", "void Starts() { kernel(); }"]
    text = "\n".join(["__aicore__ int Half(int n) { return n / 2; }", "__global__ __aicore__ void kernel() {}", *calls])
    found = refusal(compiler, tmp_path, text)
    assert list(found) == calls and found[calls[0]] == "Half is a device function, which the host cannot call"


@pytest.mark.parametrize(("flags", "status"), [("", 1), ("--checks no-host-code", 0)])
def test_launch_takes_the_checks_from_its_flag(typed, tmp_path, flags, status):
    kernel = "void Helper() {}\n__global__ __vector__ void kernel() { Helper(); }"
    host = "int main() { aclrtSetDevice(0); kernel<<<1, 0, nullptr>>>(); return aclrtSynchronizeDevice(); }"
    (tmp_path / "a.asc").write_text(f'#include "acl/acl.h"\n{kernel}\n{host}')
    done = typed(f'"$PYTHON" -m opsrepo launch a.asc --mode npu {flags}', tmp_path)
    assert (done.returncode, "[host-code] Helper" in done.stderr) == (status, bool(status)), done.stderr


def test_bisheng_fails_unless_told_not_to_check(typed, tmp_path):
    (tmp_path / "a.asc").write_text(
        "int One() { return 1; }\n__global__ __vector__ void kernel(int* x) { *x = One(); }"
    )
    command = "bisheng -c a.asc --npu-arch=dav-2201"
    done = typed(command, tmp_path)
    assert done.returncode == 1 and not (tmp_path / "a.o").exists()
    assert "a.asc:2: error: [host-code] One is a host" in done.stderr and "OPSREPO_CHECKS=no-host-code" in done.stderr
    done = typed(f"OPSREPO_CHECKS=no-host-code {command} && {command} --run-mode=cpu", tmp_path)
    assert (done.returncode, done.stderr) == (0, "")
