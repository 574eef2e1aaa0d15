import os
import shutil
from pathlib import Path

import numpy as np
import pytest

from opsrepo.cli.main import main
from opsrepo.model.soc import DEFAULT_SOC
from opsrepo.verify.direct_launch import DirectProgram
from tests.support.cli import ROOT, succeeded
from tests.support.shell import commands_of, shell

FAULTY = Path(__file__).with_name("faulty_launches.asc")


def line_of(mark):
    return next(number for number, line in enumerate(FAULTY.read_text().splitlines(), 1) if f"// {mark}" in line)


def test_the_documented_commands_give_sinh_in_both_styles(tmp_path):
    folder = shutil.copytree(ROOT / "docs/examples/sinh", tmp_path / "双曲 it's")
    kernel = folder / "kernel.cpp"
    kernel.write_bytes(b"\xef\xbb\xbf" + "// 双曲正弦\n".encode("gbk") + kernel.read_bytes().replace(b"\n", b"\r\n"))
    before = set(os.listdir(folder))
    done = succeeded(shell(commands_of("guides/direct-launch.md")[-1], folder))
    assert done.stdout == "All 16384 values match np.sinh.\n" * 2
    assert done.stderr == "PASSED main.cpp: 1 launch on an emulated ascend910b.\n" * 2
    assert set(os.listdir(folder)) == before | {"x.bin", "y.bin"}
    x, y = (np.fromfile(folder / name, np.float16) for name in ("x.bin", "y.bin"))
    np.testing.assert_allclose(y, np.sinh(x.astype(np.float64)), rtol=1e-3, atol=1e-6)


@pytest.fixture(scope="module")
def faulty(compiler, tmp_path_factory):
    program, library = DirectProgram([FAULTY], "npu", DEFAULT_SOC), tmp_path_factory.mktemp("launch") / "program"
    program.build(compiler, library)
    return lambda fault: program.run(library, [fault], {})


def test_templates_and_values_pass_through_a_launch_that_keeps_its_lines(faulty, capfd):
    assert faulty("none").problem is None
    assert capfd.readouterr().out == f"synchronised: 0\n-6 at line {line_of('prints')}\n"


def test_a_kernel_is_launched_by_name_with_its_struct_passed_by_address(faulty, capfd):
    assert faulty("named").launches == 2
    assert "\n-60 at line" in capfd.readouterr().out


@pytest.mark.parametrize(
    ("fault", "kind", "mark"),
    [
        ("overrun", "gm-bounds", "loads"),
        ("unwritten", "uninitialised", "loads"),
        ("host", "gm-bounds", "passes"),
        ("dereference", "host-fault", "dereferences"),
    ],
)
def test_a_fault_is_found_at_its_line_whatever_the_exit_status(faulty, capfd, fault, kind, mark):
    assert "error" in faulty(fault).problem
    out, err = capfd.readouterr()
    assert f"{FAULTY}:{line_of(mark)}: error: [{kind}]" in err
    assert kind == "host-fault" or "synchronised: 507035" in out


@pytest.mark.parametrize(
    ("fault", "words"), [("idle", "launched no kernel"), ("key", "no kernel stored"), ("status", "exited with 7")]
)
def test_a_clean_device_is_not_enough(faulty, fault, words):
    assert words in faulty(fault).problem


def test_a_kernel_that_only_prints_or_stores_through_a_pointer_is_not_idle(faulty, capfd):
    assert faulty("raw").problem is faulty("print").problem is None
    assert capfd.readouterr().out == "only words\n"


def test_a_kernel_that_lacks_its_tiling_struct_is_told_how_to_name_one(tmp_path, capsys):
    kernel = tmp_path / "kernel.cpp"
    kernel.write_text('#include "kernel_operator.h"\nvoid entry(GM_ADDR tiling) { GET_TILING_DATA(data, tiling); }')
    assert main(["launch", str(kernel)]) == 1
    assert "write REGISTER_TILING_DEFAULT" in capsys.readouterr().err


def test_a_program_with_no_main_says_so(tmp_path, capfd):
    (tmp_path / "empty.cpp").touch()
    assert main(["launch", str(tmp_path / "empty.cpp")]) == 1
    assert "none of the sources defines main" in capfd.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["gone.cpp"], "no such file"),
        ([str(FAULTY.with_suffix(".h"))], "not a C++ source"),
        ([str(FAULTY), "-D=1"], "-DNAME=VALUE"),
        ([str(FAULTY), "--args='"], "cannot be split"),
        ([str(FAULTY), "--mode=sim"], "invalid choice"),
    ],
)
def test_unusable_input_is_refused(capsys, arguments, words):
    assert main(["launch", *arguments]) == 2
    assert words in capsys.readouterr().err


def test_a_missing_barrier_is_a_race_only_without_auto_sync(tmp_path, capfd):
    source = tmp_path / "main.cpp"
    source.write_text("""#include "kernel_operator.h"
#include "tikicpulib.h"
extern "C" __global__ __aicore__ void twice(GM_ADDR y)
{
    AscendC::LocalTensor<float> tile(AscendC::TPosition::VECCALC, 0, 64);
    AscendC::Duplicate(tile, 1.0f, 64);
    AscendC::Adds(tile, tile, 1.0f, 64);
    AscendC::PipeBarrier<PIPE_ALL>();
    AscendC::GlobalTensor<float> out;
    out.SetGlobalBuffer((__gm__ float*)y);
    AscendC::DataCopy(out, tile, 64);
}
int main() { ICPU_RUN_KF(twice, 1, (uint8_t*)AscendC::GmAlloc(256)); }
""")
    assert main(["launch", str(source)]) == 0
    assert main(["launch", str(source), "--auto-sync", "off"]) == 1
    assert f"{source}:7: error: [pipe-race]" in capfd.readouterr().err


KINDS = """#include "kernel_operator.h"
#include "acl/acl.h"
#include <cstdio>
#include <memory>
__global__ __aicore__ void numbered(GM_ADDR y)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);
    if ASCEND_IS_AIC { BRANCH; }
    __ubuf__ int32_t numbers[8];
    for (int i = 0; i < 8; ++i) numbers[i] = AscendC::GetBlockIdx();
    copy_ubuf_to_gm((__gm__ int32_t*)y + 8 * AscendC::GetBlockIdx(), numbers, 0, 1, 1, 0, 0);
}
int main()
{
    void* y;
    auto host = std::shared_ptr<int32_t[]>(new int32_t[32]), other = host;
    aclInit(nullptr), aclrtSetDevice(0), aclrtMalloc(&y, 128, ACL_MEM_MALLOC_HUGE_FIRST);
    numbered<<<2, nullptr, nullptr>>>((uint8_t*)y);
    aclrtSynchronizeStream(nullptr), aclrtMemcpy(host.get(), 128, y, 128, ACL_MEMCPY_DEVICE_TO_HOST);
    std::printf("%d %d\\n", other[8], other[31]);
}
"""


def test_a_kernel_says_its_type_and_has_an_array_in_ub_and_a_branch_for_cube_cores(compiler, tmp_path, capfd):
    source, library = tmp_path / "kinds.asc", tmp_path / "program"
    source.write_text(KINDS.replace("BRANCH", "return"))
    program = DirectProgram([source], "npu", DEFAULT_SOC)
    program.build(compiler, library)
    assert program.run(library, [], {}).problem is None
    assert capfd.readouterr().out == "1 3\n"
    source.write_text(KINDS.replace("BRANCH", r'AscendC::printf("cube %d\n", (int)AscendC::GetBlockIdx()); return'))
    program.build(compiler, library)
    assert program.run(library, [], {}).problem is None
    assert capfd.readouterr().out == "cube 0\ncube 1\n1 3\n"
