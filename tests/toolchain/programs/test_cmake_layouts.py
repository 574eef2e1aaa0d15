import shutil
from pathlib import Path

import pytest

from tests.support.cli import ROOT, replace_once, succeeded
from tests.support.shell import commands_of, shell

pytestmark = pytest.mark.skipif(not (shutil.which("cmake") and shutil.which("make")), reason="needs CMake and make")


def test_the_documented_project_builds_and_a_fault_fails_it_though_its_values_are_right(tmp_path):
    folder = shutil.copytree(ROOT / "docs/examples/scale", tmp_path / "缩放 demo")
    done = succeeded(shell(commands_of("guides/direct-launch.md")[0], folder))
    assert done.stdout.endswith("All values are right.\n") and done.stderr == ""
    replace_once(folder / "scale.asc", "    PipeBarrier<PIPE_ALL>();  // the", "    // the")
    succeeded(shell("make -C build", folder))
    done = shell("build/demo", folder)
    assert (done.returncode, done.stdout) == (1, "All values are right.\n")
    assert f"{folder}/scale.asc:23: error: [pipe-race]" in done.stderr
    assert done.stderr.endswith("opsrepo: FAILED: 2 errors found.\n")


LIBRARIES = """cmake_minimum_required(VERSION 3.16)
find_package(ASC REQUIRED)
project(libraries LANGUAGES ASC CXX)
add_library(archived STATIC say.asc)
add_library(shared SHARED say.asc)
add_executable(by_bisheng main.cpp)
add_executable(by_cxx main.cpp)
add_executable(loaded main.cpp)
set_target_properties(by_cxx PROPERTIES LINKER_LANGUAGE CXX)
target_link_libraries(by_bisheng archived)
target_link_libraries(by_cxx archived)
target_link_libraries(loaded shared)
"""
SAY = r"""#include "kernel_operator.h"
#include "acl/acl.h"
#include "word.h"
__global__ __vector__ void say()
{
#ifdef ASCENDC_CPU_DEBUG
    AscendC::printf("cpu ");
#endif
    AscendC::printf(WORD " %d\n", __NPU_ARCH__);
}
void Say() { aclrtSetDevice(0), say<<<1, 0, nullptr>>>(); }
"""


@pytest.mark.parametrize(("mode", "prefix"), [("sim", ""), ("cpu", "cpu ")])
def test_libraries_follow_their_headers_and_link_with_either_linker(typed, tmp_path, mode, prefix):
    files = {"CMakeLists.txt": LIBRARIES, "say.asc": SAY, "main.cpp": "void Say(); int main() { Say(); }"}
    for name, text in {**files, "word.h": '#define WORD "one"\n'}.items():
        (tmp_path / name).write_text(text)
    script = f"""
        cmake -B build -DCMAKE_ASC_RUN_MODE={mode} -DCMAKE_ASC_ARCHITECTURES=dav-2201 >log; make -C build >log
        build/by_bisheng; build/by_cxx
        echo '#define WORD "two"' >word.h; make -C build loaded >log; build/loaded"""
    assert succeeded(typed(script, tmp_path)).stdout == f"{prefix}one 2201\n" * 2 + f"{prefix}two 2201\n"


@pytest.mark.parametrize(
    ("mode", "soc", "ending"),
    [
        ("cpu", "Ascend910B1", "workspace 0, 48 cores"),
        ("npu", "Ascend910B1", "workspace 1, 48 cores"),
        ("sim", "Ascend310P3", "workspace 1, 8 cores"),
    ],
)
def test_the_course_layout_runs_through_its_own_script(typed, tmp_path, mode, soc, ending):
    folder = shutil.copytree(Path(__file__).with_name("course"), tmp_path / "course")
    done = succeeded(typed(f"bash run.sh -r {mode} -v {soc}", folder))
    assert done.stdout.endswith(f"result: 40 42, {ending}\n") and done.stderr == ""
    assert (folder / "out/include/kernels/aclrtlaunch_shift.h").exists() == (mode != "cpu")


def test_bisheng_may_be_the_compiler_of_c_too(typed, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.16)\nproject(c C)\nadd_executable(c c.c)"
    )
    (tmp_path / "c.c").write_text("int main(void) { int class = sizeof('a'); return class != sizeof(int); }")
    succeeded(typed("CC=bisheng cmake -B build && make -C build && build/c", tmp_path))


LIKE_AN_EXTENSION = """#define __aicore__ [aicore]
#include "kernel_operator.h"
#include "acl/acl.h"

template <class T>
struct Filler {
    __aicore__ Filler(GM_ADDR y)
    {
        const AscendC::LocalTensor<T> local(AscendC::TPosition::VECCALC, 0, 8);
        Duplicate<T>(local, 6, 8);  // found by its argument's namespace
        AscendC::PipeBarrier<PIPE_ALL>();
        *(__gm__ T*)y = local.GetValue(7);
    }
};
extern "C" __global__ __aicore__ void fill(GM_ADDR y) { Filler<int32_t> filler(y); }

int Fill()
{
    void* y;
    int value;
    aclrtSetDevice(0), aclrtMalloc(&y, 4, ACL_MEM_MALLOC_HUGE_FIRST);
    fill<<<1, nullptr, nullptr>>>(y);
    aclrtSynchronizeDevice(), aclrtMemcpy(&value, 4, y, 4, ACL_MEMCPY_DEVICE_TO_HOST);
    return value;
}
"""


def test_a_library_launches_with_void_pointers_and_is_read_as_the_chips_compiler_reads_it(typed, tmp_path):
    cmake = """cmake_minimum_required(VERSION 3.16)
        project(extension CXX)
        include($ENV{ASCEND_HOME_PATH}/tools/tikcpp/ascendc_kernel_cmake/ascendc.cmake)
        ascendc_library(kernels SHARED fill.cpp)
        add_executable(main main.cpp)
        target_link_libraries(main kernels)"""
    main = '#include <cstdio>\nint Fill(); int main() { printf("%d", Fill()); }'
    for name, text in {"CMakeLists.txt": cmake, "fill.cpp": LIKE_AN_EXTENSION, "main.cpp": main}.items():
        (tmp_path / name).write_text(text)
    script = "cmake -B build -DSOC_VERSION=ascend910b1 >log; make -C build >log; build/main"
    assert succeeded(typed(script, tmp_path)).stdout == "6"
