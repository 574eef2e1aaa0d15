"""The helpers that AI CPU kernels include, in a program of their own."""

import os

import pytest

from opsrepo.toolchain.host_side.ai_cpu import ai_cpu_include_dirs, compile_ai_cpu_source
from opsrepo.toolchain.host_side.library import host_archive
from tests.support.cli import run, succeeded

PROGRAM = r"""
#include "cust_op/cust_cpu_utils.h"
#include "utils/eigen_tensor.h"
#include "utils/kernel_util.h"
using namespace aicpu;
static_assert(DT_BFLOAT16 == 27 && std::is_same_v<KernelStatus, uint32_t>);

int main()
{
    int64_t product = 0;
    printf("%d %d %d\n", MulWithoutOverflow(1ll << 32, 1ll << 31, product), CheckInt32MulOverflow(-65536, 32768),
           CheckUint32MulOverflow(65536, 65536));
    printf("%d %d %d\n", IsValueEqual(1.0f, 1.000001f), IsValueEqual(1.0, 1.000001), IsNanVal(Eigen::half(NAN)));
    printf("%s %d\n", FmtToStr(AlignedTo(33, 32)).c_str(), GetSubFormat(0x0304));

    float row[] = {1, 2, 3}, grid[] = {10, 20, 30, 40, 50, 60};
    TTypes<float>::Matrix sums(grid, 2, 3);
    sums = sums + TTypes<float>::UnalignedConstMatrix(row, 1, 3).broadcast(Eigen::array<long, 2>{2, 1});
    printf("%s\n", VectorToString(std::vector<float>(grid, grid + 6)).c_str());
}
"""


@pytest.mark.skipif(not os.path.isdir("/usr/include/eigen3"), reason="needs Eigen")
def test_known_answers(compiler, tmp_path):
    (tmp_path / "main.cpp").write_text(PROGRAM)
    compile_ai_cpu_source(compiler, tmp_path / "main.cpp", tmp_path / "main.o", tmp_path, ai_cpu_include_dirs([]))
    compiler.link([tmp_path / "main.o", host_archive(compiler), "-pthread", "-Wl,--gc-sections"], tmp_path / "main")
    printed = succeeded(run([tmp_path / "main"])).stdout
    assert printed.splitlines() == ["0 1 0", "1 0 1", "[64] 3", "11, 22, 33, 41, 52, 63"]
