"""A repository that the tests of the Python API and of `check` share, so that each operator is built once.

Besides two of our operators it holds Blend, which has one of everything that a definition can state:

    total[i] = scale * (parts[0][i] + parts[1][i] + ...) + bias[i] * gain, negated if `negate`
    count    = [the number of parts]
    state[i] += 1
"""

from tests.support.cli import repository_with

DEFINITION = """
#include "register/op_def_registry.h"
namespace ops {
class Blend : public OpDef {
public:
    explicit Blend(const char* name) : OpDef(name)
    {
        Input("parts").ParamType(DYNAMIC).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        Input("state").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        Input("scale").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND}).Scalar();
        Input("bias").ParamType(OPTIONAL).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        Output("total").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        Output("count").ParamType(REQUIRED).DataType({ge::DT_INT32}).Format({ge::FORMAT_ND});
        Output("state").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        Attr("gain").AttrType(OPTIONAL).Float(2.0f);
        Attr("negate").AttrType(OPTIONAL).Bool(false);
        Attr("mischief").AttrType(OPTIONAL).String("none");
        AICore().AddConfig("ascend910b");
    }
};
OP_ADD(Blend);
}
"""

DATA = """
#include <cstdint>
struct BlendOptions { float gain; bool negate; };
struct BlendTilingData { int64_t length; int32_t parts; int16_t flags[2]; BlendOptions options; };
"""

TILING = """
#include <signal.h>
#include <string>
#include "log/log.h"
#include "register/op_impl_registry.h"
#include "../op_kernel/blend_data.h"

static ge::graphStatus Tile(gert::TilingContext* context)
{
    const int64_t length = context->GetOutputShape(0)->GetStorageShape().GetShapeSize();
    OP_CHECK_IF(length > 200, OP_LOGE(context, "at most 200 elements"), return ge::GRAPH_FAILED);
    auto* data = context->GetTilingData<BlendTilingData>();
    const std::string mischief = context->GetAttrs()->GetStr(2);
    if (mischief == "die") raise(SIGKILL);
    if (mischief == "divide") data->length = 7 / (length - length % 1000);  // divides
    *data = {length, 0, {context->GetOptionalInputShape(3) != nullptr, mischief == "null"},
             {*context->GetAttrs()->GetFloat(0), *context->GetAttrs()->GetBool(1)}};
    while (context->GetDynamicInputShape(0, data->parts) != nullptr) ++data->parts;
    data->length -= mischief == "short";
    context->SetBlockDim(1);
    context->SetTilingKey(0);
    context->GetWorkspaceSizes(1)[0] = 0;
    return ge::GRAPH_SUCCESS;
}
IMPL_OP_OPTILING(Blend).Tiling(Tile);
"""

KERNEL = """
#include "kernel_operator.h"
#include "blend_data.h"
using namespace AscendC;

template <typename T> __aicore__ inline GlobalTensor<T> At(GM_ADDR address)
{
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(address));
    return tensor;
}

extern "C" __global__ __aicore__ void blend(GM_ADDR parts, GM_ADDR state, GM_ADDR scale, GM_ADDR bias, GM_ADDR total,
                                            GM_ADDR count, GM_ADDR stateOut, GM_ADDR workspace, GM_ADDR tiling)
{
    REGISTER_TILING_DEFAULT(BlendTilingData);
    GET_TILING_DATA(data, tiling);
    if (TILING_KEY_IS(7)) return;
    if (!TILING_KEY_IS(0)) return;
    if (data.flags[1]) *reinterpret_cast<volatile int*>(data.flags[1] * 8L) = 1;  // crashes
    auto* table = reinterpret_cast<__gm__ uint64_t*>(parts);
    for (int64_t i = 0; i < data.length; ++i) {
        float sum = 0;
        for (int part = 0; part < data.parts; ++part) {
            sum += At<float>(reinterpret_cast<GM_ADDR>(table[table[0] / 8 + part])).GetValue(i);
        }
        sum *= At<float>(scale).GetValue(0);
        if (data.flags[0]) sum += At<float>(bias).GetValue(i) * data.options.gain;
        At<float>(total).SetValue(i, data.options.negate ? -sum : sum);
        At<float>(stateOut).SetValue(i, At<float>(state).GetValue(i) + 1);
    }
    At<int32_t>(count).SetValue(0, data.parts);
}
"""

GOLDEN = """
import numpy as np

__golden__ = {"kernel": {"blend": "blend"}}
__shapes__ = {"parts": "...+...", "state": "...", "bias": "..."}


def blend(parts, state, scale, bias=None, *, gain, negate, **kwargs):
    total = scale[0] * sum(parts) + (0 if bias is None else bias * np.float32(gain))
    return -total if negate else total, np.array([len(parts)]), state + 1
"""

FILES = {
    "CMakeLists.txt": "add_all_modules_sources(OPTYPE blend ACLNNTYPE aclnn)\n",
    "op_host/blend_def.cpp": DEFINITION,
    "op_host/blend_tiling.cpp": TILING,
    "op_kernel/blend_data.h": DATA,
    "op_kernel/blend.cpp": KERNEL,
    "tests/assets/golden.py": GOLDEN,
}


def shared_repository(tmp_path_factory):
    root = tmp_path_factory.getbasetemp() / "shared 仓库"
    if root.exists():
        return root
    repository_with(root, "add_custom", "arange")
    for name, text in FILES.items():
        path = root / "ops/experimental/math/blend" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return root


def line_of(text, marker):
    return next(number for number, line in enumerate(text.splitlines(), 1) if marker in line)
