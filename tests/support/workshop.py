"""Builds one kernel source as an operator's, and runs it."""

import json
import re

import numpy as np
import pytest

from opsrepo.device.device import Device
from opsrepo.device.launch import KernelArgument, Launch
from opsrepo.device.memory.global_memory import GlobalMemory
from opsrepo.model.definition import OperatorDefinition, Parameter
from opsrepo.model.dtype import dtype_named
from opsrepo.model.kernel import KernelInfo
from opsrepo.model.soc import DEFAULT_SOC
from opsrepo.toolchain.kernels.library import KernelBuild, build_kernel
from opsrepo.toolchain.kernels.sdk import harness_library, kernel_part

DTYPES = tuple(map(dtype_named, ["float32", "float16"]))
X, Y = (Parameter(name, "required", DTYPES, ("ND", "FRACTAL_NZ")) for name in "xy")
PROBE = OperatorDefinition("Probe", (X,), (Y,))

# One line, so that a case's own text starts on line 2.
PRELUDE = '#include "prelude.h"\n'
HEADER = """#include "kernel_operator.h"
#include "ascendc/host_api/tiling/template_argument.h"
#define ENTRY __global__ __aicore__ void probe(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
#define LIST ASCENDC_TPL_UI_LIST
__aicore__ inline void Answer(GM_ADDR y, int64_t value)
{
    AscendC::GlobalTensor<int64_t> out;
    out.SetGlobalBuffer(reinterpret_cast<__gm__ int64_t*>(y), 1);
    out.SetValue(0, value);
}
"""


def spelled_out(text):
    """Cases leave out the ASCENDC_TPL_ prefix."""
    return re.sub(r"\b(\w+_DECL|\w*SEL|UI_\w+|INPUT|OUTPUT)\b", r"ASCENDC_TPL_\1", text)


class Workshop:
    def __init__(self, compiler, root):
        kernel_part(DEFAULT_SOC).ensure(compiler)
        self.compiler, self.root = compiler, root
        self.source = root / "op_kernel" / "probe.cpp"
        self.library = root / "build" / "probe.o"
        self.source.parent.mkdir(parents=True)
        self.source.with_name("prelude.h").write_text(HEADER)

    def plan(self, text, column=0, definition=PROBE):
        self.source.write_text(PRELUDE + spelled_out(text))
        work = self.root / "build"
        return KernelBuild(self.compiler, self.source, definition, column, DEFAULT_SOC, work, self.root, ()).plan()

    def build(self, text, column=0, **options):
        self.source.write_text(PRELUDE + spelled_out(text))
        work = self.root / "build" / "work"
        return build_kernel(
            self.compiler, self.source, PROBE, column, DEFAULT_SOC, self.library, work, self.root, (), **options
        )

    @property
    def info(self):
        return KernelInfo.from_json(json.loads(self.library.with_suffix(".json").read_text()))

    def answers(self):
        """What each key's kernel gives to Answer()."""
        results = {key: self.launch(key) for key in self.info.keys}
        assert [findings for findings, _ in results.values() if findings] == []
        return {key: answer for key, (_, answer) in results.items()}

    def launch(self, key=0):
        """The findings and the answer. The tiling data is the int32 values 7 and 8."""
        memory = GlobalMemory(DEFAULT_SOC)
        device = Device(DEFAULT_SOC, memory, harness_library(self.compiler))
        y, tiling = memory.allocate(8), memory.allocate(8)
        memory.view(tiling, 8)[:] = np.array([7, 8], np.int32).view(np.uint8)
        memory.mark_written(tiling, 8)
        arguments = [
            KernelArgument("x", "input", 0, 0),
            KernelArgument("y", "output", y, 8),
            KernelArgument("workspace", "workspace", 0, 0),
            KernelArgument("tiling", "tiling", tiling, 8),
        ]
        info = self.info
        launch = Launch(self.library, key, 1, arguments, info.kernel_type(key), source=info.source, line=info.line)
        return device.launch(launch).findings, int(memory.view(y, 8).view(np.int64)[0])


@pytest.fixture
def shop(compiler, tmp_path):
    return Workshop(compiler, tmp_path / "算子 a='b'")
