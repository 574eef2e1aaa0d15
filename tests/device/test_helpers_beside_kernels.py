"""One source may hold a kernel and the host code that tiles for it."""

import subprocess

import numpy as np
import pytest

from opsrepo.model.soc import DEFAULT_SOC
from opsrepo.toolchain.host_side.library import HOST, HOST_INCLUDE_DIRS
from opsrepo.toolchain.programs.parts import program_flags, program_parts
from opsrepo.verify.direct_launch import DirectProgram

SOURCE = """
#include "tiling/tiling_api.h"
#include "acl/acl.h"
#include "kernel_operator.h"
#include "utils/debug/asc_printf.h"
using namespace AscendC;

// Head 1 starts at 256, and follows head 0 in each row of the result.
__global__ __aicore__ void interleave(ConfusionTransposeTiling tiling) {
    TPipe pipe;
    TBuf<> buffer;
    pipe.InitBuffer(buffer, 2048);
    auto x = buffer.Get<int16_t>();
    Arange<int16_t>(x, 0, 1, 512);
    Transpose(x[512], x, TransposeType::TRANSPOSE_NZ2ND_0213, tiling);
    ::printf("%d %d\\n", x.GetValue(512 + 16), x.GetValue(512 + 32));
}
int main() {
    const ge::Shape heads({1, 2, 16, 16});
    uint32_t most, least;
    ConfusionTransposeTiling tiling;
    GetTransposeMaxMinTmpSize(heads, 2, 1, most, least);
    GetTransposeTilingInfo(heads, least, 2, 1, tiling);
    aclrtStream stream;
    aclInit(nullptr), aclrtSetDevice(0), aclrtCreateStream(&stream);
    interleave<<<1, nullptr, stream>>>(tiling);
    return aclrtSynchronizeStream(stream);
}
"""


def test_a_helper_tiles_for_a_kernel_in_its_own_source(compiler, tmp_path, capfd):
    (source := tmp_path / "both.asc").write_text(SOURCE)
    program = DirectProgram([source], "npu", DEFAULT_SOC)
    program.build(compiler, tmp_path / "both.so")
    assert program.run(tmp_path / "both.so", [], {}).problem is None
    assert capfd.readouterr().out == "256 16\n"


NAMES = """
static_assert(std::is_same_v<::RmsNormTiling, AscendC::tiling::RmsNormTiling> && sizeof(RmsNormTiling) == 48);
static_assert(!std::is_same_v<::RmsNormTiling, optiling::RmsNormTiling>);
constexpr AscendC::SortConfig descending = {AscendC::SortType::MERGE_SORT, true};
static_assert(AscendC::TopKConfig().algo == AscendC::TopKAlgo::MERGE_SORT && AscendC::ONE_BLK_SIZE == 32);
AscendC::TensorShape shape({1, 2, 8});
"""


@pytest.mark.parametrize("kernel_first", [True, False])
def test_every_host_header_may_come_before_or_after_the_kernels(compiler, tmp_path, kernel_first):
    compiler.each(lambda part: part.ensure(compiler), program_parts(DEFAULT_SOC))
    folders = (HOST.folder(compiler) / "include", *HOST_INCLUDE_DIRS[:1], *HOST_INCLUDE_DIRS[-2:])
    found = {str(path.relative_to(folder)) for folder in folders for path in folder.rglob("*.h")}
    # As in the toolkit, the keys of reductions have a macro C1, which hides the position of that name.
    hosts = sorted(name for name in found if not name.startswith("opsrepo/") and "reduce_tiling_key" not in name)
    names = ["kernel_operator.h", *hosts] if kernel_first else ["tiling/tiling_api.h", *hosts, "kernel_operator.h"]
    (source := tmp_path / "all.cpp").write_text("".join(f'#include "{name}"\n' for name in names) + NAMES)
    assert not compiler.compile(source, tmp_path / "all.o", ["-c", *program_flags(compiler, DEFAULT_SOC)]).warnings


def test_a_source_with_only_the_host_headers_names_the_same_types(compiler, tmp_path):
    (source := tmp_path / "host.cpp").write_text(f'#include "tiling/tiling_api.h"\n{NAMES}')
    flags = [f"-I{folder}" for folder in (HOST.ensure(compiler) / "include", *HOST_INCLUDE_DIRS)]
    assert not compiler.compile(source, tmp_path / "host.o", ["-c", "-Wall", "-Wextra", *flags]).warnings


def test_the_debugging_functions_outside_the_namespace(build_kernels):
    kernels = build_kernels("""KERNEL(dumps) {
        Bench t;
        auto x = t.In<int32_t>(a, 8);
        Adds(x, x, 10, 8);
        TRACE_START(PIPE_V, 1);
        asc_prof_start(), asc_time_stamp(1), asc_prof_stop();
        asc_dump((__gm__ int32_t*)a, 1, 2), asc_dump((__ubuf__ int32_t*)x.GetPhyAddr(), 2, 3);
        TRACE_STOP(PIPE_V, 1);
        const uint64_t before = clock();
        ::printf("%d", clock() >= before);
    }""")
    assert kernels.run("dumps", np.arange(8, dtype=np.int32)).printed.splitlines() == [
        *("DumpTensor: desc=1, block=0, dtype=int32, position=GM", "[0, 1]"),
        *("DumpTensor: desc=2, block=0, dtype=int32, position=UB", "[10, 11, 12]"),
        "1",
    ]


def test_the_bounded_string_functions_split_and_cut_short(compiler, tmp_path):
    (source := tmp_path / "text.cpp").write_text("""#include "securec.h"
        int main() {
            char text[] = ",a,,bc,", cut[4], *rest = NULL;
            for (char* word = strtok_s(text, ",", &rest); word; word = strtok_s(NULL, ",", &rest)) printf("[%s]", word);
            const int length = snprintf_truncated_s(cut, sizeof(cut), "%d", 12345);
            printf("%d %s", length, cut);
        }""")
    compiler.compile(source, tmp_path / "text", [f"-I{HOST_INCLUDE_DIRS[-1]}"])
    assert subprocess.check_output([tmp_path / "text"]) == b"[a][bc]3 123"
