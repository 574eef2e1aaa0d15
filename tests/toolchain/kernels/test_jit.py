import json
from dataclasses import asdict

import pytest

from opsrepo.model.definition import OperatorDefinition, Parameter
from opsrepo.model.dtype import dtype_named
from opsrepo.model.soc import DEFAULT_SOC
from opsrepo.model.tiling import TilingField, TilingStruct
from opsrepo.package.manifest import KernelSources
from opsrepo.toolchain.compiler import CompileError
from opsrepo.toolchain.kernels.jit import jit_kernel
from tests.support.packages import write_tree

KERNEL = """
#include "kernel_operator.h"
extern "C" __global__ __aicore__ void probe(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{
    GET_TILING_DATA(data, tiling);
    static_assert(sizeof(data.inner.length) == 8);
}
"""


def test_a_kernel_gets_the_stored_host_struct_and_is_compiled_once_for_each_content(tmp_path):
    x, y = (Parameter(name, "required", (dtype_named("float32"),), ("ND",)) for name in "xy")
    definition = OperatorDefinition("Probe", (x,), (y,))
    inner = TilingStruct("Inner", 8, (TilingField("length", "int64_t", 0, 0),))
    structs = {"Probe": asdict(TilingStruct("Outer", 8, (TilingField("inner", inner, 0, 0),)))}
    stored = json.dumps(KernelSources(tmp_path, "probe.cpp", (), ("probe.cpp",), (), {}, structs).to_json("."))
    sources = KernelSources.from_json(json.loads(stored), write_tree(tmp_path, {"probe.cpp": KERNEL}))

    library = jit_kernel(sources, definition, 0, DEFAULT_SOC)
    first = library.stat()
    assert jit_kernel(sources, definition, 0, DEFAULT_SOC).stat().st_ino == first.st_ino

    write_tree(tmp_path, {"probe.cpp": KERNEL.replace("== 8", "== 4")})
    with pytest.raises(CompileError, match=r"probe\.cpp:6"):
        jit_kernel(sources, definition, 0, DEFAULT_SOC)


def test_a_package_of_the_first_release_keeps_the_short_tiling_structs_that_its_host_code_writes(tmp_path):
    x, y = (Parameter(name, "required", (dtype_named("float32"),), ("ND",)) for name in "xy")
    names = ("bLength", "sLength", "hLength", "originalHLength")
    norm = TilingStruct("RmsNormTiling", 16, tuple(TilingField(n, "uint32_t", 4 * at, 0) for at, n in enumerate(names)))
    outer = TilingStruct("Outer", 20, (TilingField("inner", norm, 0, 0), TilingField("last", "uint32_t", 16, 0)))
    stored = KernelSources(tmp_path, "probe.cpp", (), ("probe.cpp",), (), {}, {"Probe": asdict(outer)}).to_json(".")
    del stored["whole_api_tilings"]
    kernel = KERNEL.replace("sizeof(data.inner.length) == 8", "sizeof(data) == 20 && sizeof(PadTiling) == 8")
    sources = KernelSources.from_json(json.loads(json.dumps(stored)), write_tree(tmp_path, {"probe.cpp": kernel}))
    assert jit_kernel(sources, OperatorDefinition("Probe", (x,), (y,)), 0, DEFAULT_SOC).is_file()
