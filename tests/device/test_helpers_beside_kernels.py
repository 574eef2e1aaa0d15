"""One source may hold a kernel and the host code that tiles for it."""

from opsrepo.model.soc import DEFAULT_SOC
from opsrepo.verify.direct_launch import DirectProgram

SOURCE = """
#include "kernel_operator.h"
#include "acl/acl.h"
#include "tiling/tiling_api.h"
using namespace AscendC;

// Head 1 starts at 256, and follows head 0 in each row of the result.
__global__ __aicore__ void interleave(ConfusionTransposeTiling tiling) {
    TPipe pipe;
    TBuf<> buffer;
    pipe.InitBuffer(buffer, 2048);
    auto x = buffer.Get<int16_t>();
    Arange<int16_t>(x, 0, 1, 512);
    Transpose(x[512], x, TransposeType::TRANSPOSE_NZ2ND_0213, tiling);
    AscendC::printf("%d %d\\n", x.GetValue(512 + 16), x.GetValue(512 + 32));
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
