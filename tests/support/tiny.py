"""The smallest operator that has every kind of source, for tests that build many times.

y[0] = x[0] * FACTOR + OFFSET. The kernel takes FACTOR from common/inc, and the tiling takes OFFSET from its own header.
"""

import os
import shutil
import uuid
from unittest import mock

import numpy as np

import opsrepo
from opsrepo.cli.main import main

OPERATOR = "ops/math/tiny"
KERNEL = f"{OPERATOR}/op_kernel/tiny.cpp"
FACTOR = "common/inc/factor.h"
OFFSET = f"{OPERATOR}/op_host/offset.h"
TILING = f"{OPERATOR}/op_host/tiny_tiling.cpp"

_FILES = {
    f"{OPERATOR}/CMakeLists.txt": "add_all_modules_sources(OPTYPE tiny ACLNNTYPE aclnn)\n",
    f"{OPERATOR}/op_host/tiny_def.cpp": """
#include "register/op_def_registry.h"
namespace ops {
struct Tiny : OpDef {
    explicit Tiny(const char* name) : OpDef(name)
    {
        Input("x").DataType({ge::DT_INT32}).Format({ge::FORMAT_ND});
        Output("y").DataType({ge::DT_INT32}).Format({ge::FORMAT_ND});
        AICore().AddConfig("ascend910b").AddConfig("ascend310p");
    }
};
OP_ADD(Tiny);
}
""",
    TILING: """
#include "offset.h"
static ge::graphStatus Tile(gert::TilingContext* context)
{
    *context->GetTilingData<int>() = OFFSET;
    context->SetBlockDim(1);
    return ge::GRAPH_SUCCESS;
}
IMPL_OP_OPTILING(Tiny).Tiling(Tile);
""",
    OFFSET: "#define OFFSET 1\n",
    FACTOR: "#define FACTOR 3\n",
    KERNEL: """#include "kernel_operator.h"
#include "factor.h"
extern "C" __global__ __aicore__ void tiny(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{
    AscendC::GlobalTensor<int32_t> in, out;
    in.SetGlobalBuffer(reinterpret_cast<__gm__ int32_t*>(x));
    out.SetGlobalBuffer(reinterpret_cast<__gm__ int32_t*>(y));
    REGISTER_TILING_DEFAULT(int);
    GET_TILING_DATA(offset, tiling);
    out.SetValue(0, in.GetValue(0) * FACTOR + offset);
}
""",
}
READ_LINE = 10


def write_repository(root):
    """A comment makes its sources unlike any that the tests' shared cache has seen."""
    unique = f"// {uuid.uuid4()}\n"
    for name, text in {**_FILES, "pyproject.toml": "[tool.opsrepo]\n"}.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text + unique * name.endswith(".cpp"))
    return root


def copy_sources(root, target):
    shutil.copytree(root, target, ignore=shutil.ignore_patterns("build", "build_out"))
    return target


def package(root, *flags, **environment):
    """The package's bytes, or None if the build fails."""
    with mock.patch.dict(os.environ, {name: str(value) for name, value in environment.items()}):
        if main(["-C", str(root), "pkg", *flags]):
            return None
    (run_file,) = (root / "build_out").glob("cann-*.run")
    return run_file.read_bytes()


def clean_package(root, target, *flags):
    """Of the same sources in a new folder, one compiler at a time, with nothing from the cache but the toolkit."""
    return package(copy_sources(root, target), "-j1", *flags, OPSREPO_CACHE_LIMIT=0)


def call(root, x):
    with opsrepo.open(root) as repository:
        return int(repository.op("tiny")(np.array([x], np.int32), out=(1,))[0])
