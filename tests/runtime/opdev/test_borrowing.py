"""Code and kernels that an operator uses from the rest of its repository, without DEPENDENCIES."""

import json
import shutil
import sys
from pathlib import Path

import pytest

from opsrepo.build.context import BuildContext
from opsrepo.build.operators.aclnn import AclnnBuild
from opsrepo.build.operators.operator import OperatorBuild
from opsrepo.project.repository import Repository
from opsrepo.toolchain.host_side.api_text import read_api_text
from opsrepo.toolchain.host_side.opdev import opdev_flags
from opsrepo.toolchain.toolkits.acl import ACL
from tests.support.cli import opsrepo, replace_once, repository_with, run, succeeded
from tests.support.packages import write_tree

PROBE = Path(__file__).parent / "hand_written/probe"
LISTS = "add_all_modules_sources(OPTYPE other ACLNNTYPE aclnn_exclude)"
UNARY = "const aclTensor* {}(const aclTensor* x, aclOpExecutor* executor)"
CALLER = f"""
#include "aclnn_probe.h"
#include "aclnn_kernels/contiguous.h"
namespace l0op {{ {UNARY.format("Helper")}; }}
aclnnStatus aclnnProbeGetWorkspaceSize(const char*, const aclTensor* x, aclTensor* out, uint64_t* size,
                                       aclOpExecutor** made)
{{
    auto recording = CREATE_EXECUTOR();
    l0op::ViewCopy(l0op::Helper(x, recording.get()), out, recording.get());
    *size = recording->GetWorkspaceSize();
    recording.ReleaseTo(made);
    return 0;
}}
aclnnStatus aclnnProbe(void* workspace, uint64_t size, aclOpExecutor* executor, aclrtStream stream)
{{
    return CommonOpExecutorRun(workspace, size, executor, stream);
}}
"""
ANY_POINTER = """
static bool IsNullptr(const aclTensor* tensor, const char*) { return !tensor; }
bool Lacks(aclTensor* x, uint64_t* size) { return IsNullptr(x, "x") || IsNullptr(size, "size"); }
"""


def helper(factor):
    return f"""
#include "opdev/make_op_executor.h"
namespace l0op {{
const aclTensor* Muls(const aclTensor* x, float factor, aclOpExecutor* executor);
const aclTensor* SquaredDiff(const aclTensor* x1, const aclTensor* x2, aclOpExecutor* executor);
{UNARY.format("Helper")} {{ return SquaredDiff(x, Muls(x, {factor}, executor), executor); }}
}}
"""


def test_what_the_text_says():
    text = read_api_text(
        """
        #include "a/b.h"
        // l0op::InComment(x)
        namespace l0op {
        OP_TYPE_REGISTER(Kernel);
        static const std::initializer_list<int> LIST = {1, 2};
        __attribute__((weak)) int Declared(int x = 0);
        static int Hidden() { if (x) { return Declared(); } }
        namespace { int Unnamed() {} }
        const std::tuple<A*, A*> Public(int x)
        { return x.Method() + l0op::Other(x); }
        }
        int l0op::Outside() { return aclnnNextGetWorkspaceSize() + aclnnGetMode(); }
        extern "C" { int aclnnOwnGetWorkspaceSize() {} }
        """
    )
    assert text.exported == {"l0op::Public", "l0op::Outside", "aclnnOwnGetWorkspaceSize"}
    assert text.defined - text.exported == {"l0op::Hidden", "l0op::Unnamed"}
    assert text.called == {"l0op::Other", "aclnnNextGetWorkspaceSize", "aclnnGetMode"}
    assert text.called_plainly & text.declared == {"l0op::Declared"}
    assert (text.includes, text.op_types) == (("a/b.h",), {"Kernel"})


@pytest.mark.parametrize(
    ("name", "soc", "owners", "expected"),
    [
        ("Novel", "ascend950", ["math/other", "experimental/math/other"], ["math/other"]),
        ("Novel", "ascend950", ["experimental/math/other"], ["experimental/math/other"]),
        ("Neg", "ascend910b", ["math/other"], ["math/other"]),
        ("Neg", "ascend950", ["math/other"], []),
        ("ViewCopy", "ascend910b", ["math/other"], []),
        ("Neg", "ascend910b", ["experimental/math/other"], []),
    ],
)
def test_who_provides_a_function(tmp_path, compiler, name, soc, owners, expected):
    files = {"pyproject.toml": "[tool.opsrepo]", "experimental/math/caller/CMakeLists.txt": LISTS}
    files["experimental/math/caller/op_api/aclnn_caller.cpp"] = f"void f() {{ l0op::{name}(); }}"
    for owner in owners:
        files[f"{owner}/CMakeLists.txt"] = LISTS
        files[f"{owner}/op_api/other.cpp"] = f"namespace l0op {{ OP_TYPE_REGISTER({name}); int {name}() {{}} }}"
        files[f"{owner}/op_api/unused.cpp"] = "namespace l0op { int Unused() {} }"
        files[f"{owner}/op_host/other_def.cpp"] = f'AddConfig("{soc}"); OP_ADD({name});'
    write_tree(tmp_path, files)
    repository = Repository.open(tmp_path)
    context = BuildContext(repository, repository.settings.soc, compiler)
    borrowed = AclnnBuild(OperatorBuild(context, repository.find("caller"))).borrowed
    assert [owner.relative_folder for owner, _ in borrowed.sources] == expected
    assert bool(borrowed.kernels) == (bool(expected) and soc == "ascend910b")


def test_a_function_is_found_with_its_kernel_and_again_when_it_moves(tmp_path):
    root = repository_with(tmp_path / "repository", "squared_diff")
    caller = shutil.copytree(PROBE, root / "ops/experimental/math/caller")
    write_tree(caller, {"CMakeLists.txt": LISTS, "op_api/aclnn_probe.cpp": CALLER})
    for file in (caller / "op_kernel_aicpu").iterdir():
        file.write_text(file.read_text().replace("SquaredDiff", "Caller"))
    write_tree(root, {"ops/experimental/math/near/CMakeLists.txt": LISTS})
    write_tree(root, {"ops/experimental/math/near/op_api/near.cpp": helper(2)})
    done = opsrepo(root, "run_example", "caller", "eager")
    assert done.stdout.startswith("out 1 4 9 16 25 36\n"), done.stderr
    assert "kernels: SquaredDiff\n  built-in, in NumPy: Muls" in done.stdout + done.stderr

    write_tree(root, {"ops/math/far/CMakeLists.txt": LISTS, "ops/math/far/op_api/far.cpp": helper(3)})
    assert opsrepo(root, "run_example", "caller", "eager").stdout.startswith("out 4 16 36 64 100 144\n")


def test_a_package_builds_the_globals_of_borrowed_code_once(tmp_path, compiler):
    root = repository_with(tmp_path / "repository", "squared_diff")
    caller = shutil.copytree(PROBE, root / "ops/experimental/math/caller")
    write_tree(caller, {"CMakeLists.txt": LISTS, "op_api/aclnn_probe.cpp": CALLER})
    for file in (caller / "op_kernel_aicpu").iterdir():
        file.write_text(file.read_text().replace("SquaredDiff", "Caller"))
    announced = '#include <cstdio>\nint announced = std::puts("a global is built");\n'
    write_tree(root, {"ops/experimental/math/squared_diff/op_api/lender.cpp": helper(2) + announced})
    succeeded(opsrepo(root, "pkg", "--experimental", "--ops", "caller,squared_diff"))
    (library,) = {path.read_bytes(): path for path in root.glob("build/**/libcust_opapi.so")}.values()
    load = [sys.executable, "-c", f"import ctypes; ctypes.CDLL({str(library)!r})"]
    assert run(load, LD_LIBRARY_PATH=ACL.folder(compiler) / "lib64").stdout == "a global is built\n"


def test_a_repositorys_own_copy_of_a_precompiled_header_wins(tmp_path, compiler):
    write_tree(tmp_path, {"inc/opdev/platform.h": "#pragma once\nnamespace op { constexpr int OWN = 1; }\n"})
    write_tree(tmp_path, {"common/stub/op_api/aclnn_kernels/cast.h": "constexpr int DECLARED = 2;\n"})
    includes = '#include "opdev/make_op_executor.h"\n#include "aclnn_kernels/cast.h"\n'
    (tmp_path / "a.cpp").write_text(includes + "vector<int> own{op::OWN, DECLARED};\n" + ANY_POINTER)
    flags = opdev_flags(compiler, tmp_path, [tmp_path / "inc"])
    succeeded(run([*compiler.command, "-std=c++17", "-fsyntax-only", *flags, tmp_path / "a.cpp"]))


def test_a_launch_takes_the_formats_of_the_binary_list(tmp_path):
    root = repository_with(tmp_path, "squared_diff")
    folder = root / "ops/experimental/math/squared_diff"
    replace_once(folder / "op_host/squared_diff_def.cpp", "ge::FORMAT_ND", "ge::FORMAT_NCHW")
    refused = opsrepo(root, "run_example", "squared_diff", "eager")
    assert refused.returncode == 1 and "x1=float32/NCHW" in refused.stdout + refused.stderr

    listed = {"op_type": "SquaredDiff", "op_list": [{"inputs": [{"format": "ND"}] * 2, "outputs": [{"format": "ND"}]}]}
    write_tree(folder, {"op_host/config/ascend910b/squared_diff_binary.json": json.dumps(listed)})
    succeeded(opsrepo(root, "run_example", "squared_diff", "eager"))


def test_a_run_compiles_only_the_host_code_of_dependencies_that_it_calls(tmp_path):
    root = repository_with(tmp_path, "squared_diff")
    folder, other = root / "ops/experimental/math/squared_diff", root / "ops/experimental/math/other"
    sources = {
        "called": "long Least(); namespace limits { long Cores() { return Least() + 1; } }",
        "indirect": "long Least() { return 1; }",
        "unused": "long Idle() { return 0; }",
        "hidden": "#define DEFINE(a, b) long a##b() { return 3; }\nDEFINE(Dis, guised)",
    }
    write_tree(other, {"CMakeLists.txt": LISTS, **{f"op_host/{name}_tiling.cpp": t for name, t in sources.items()}})
    replace_once(folder / "CMakeLists.txt", "ACLNNTYPE", "DEPENDENCIES other ACLNNTYPE")
    tiling = folder / "op_host/squared_diff_tiling.cpp"
    replace_once(tiling, "namespace optiling {", "namespace limits { long Cores(); }\nnamespace optiling {")
    replace_once(tiling, "std::min(tiles, cores)", "std::min({tiles, cores, limits::Cores()})")

    def compiled():
        succeeded(opsrepo(root, "run_example", "squared_diff", "eager"))
        return {each.name.partition("_")[0] for each in (root / "build").glob("**/other/**/*_tiling.cpp.o")}

    assert compiled() == {"called", "indirect"}
    replace_once(tiling, "namespace limits {", "long Disguised(); namespace limits {")
    replace_once(tiling, "limits::Cores()}", "Disguised()}")
    assert compiled() == set(sources)
