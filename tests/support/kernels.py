"""Many tiny kernels in one translation unit, and a device to run them on.

    KERNELS = '''
    KERNEL(doubled) {                       // GM_ADDR a, b, c, d are the arguments
        Bench t;                            // a TPipe; each of its helpers ends with a full barrier
        auto x = t.In<float>(a, 8);         // a new buffer holding 8 elements of a
        auto y = t.New<float>(8);
        Add(y, x, x, 8);                    // <- sum
        t.Out(b, y, 8);
    }
    '''

    @pytest.fixture(scope="module")
    def kernels(build_kernels): return build_kernels(KERNELS)

    def test_doubled(kernels):
        y = out(8, np.float32)
        kernels.run("doubled", np.arange(8, dtype=np.float32), y)    # fails on any finding
        result = kernels.launch("doubled", ...)                      # for kernels that should have some
        assert result.places == [("misaligned", kernels.line("sum"))]

`TYPED(name, float, half) {...}` makes "name<float>" and "name<half>", with T as the type. A Python int or a list of
them is passed as int64 values, which `Int(c, i)` reads without the checkers' knowing.
"""

import io
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

from opsrepo.device.device import Device, DeviceOptions, KernelArgument, Launch
from opsrepo.device.memory.global_memory import GlobalMemory
from opsrepo.model.dtype import DTYPE_BY_NAME
from opsrepo.model.soc import DEFAULT_SOC, soc_named
from opsrepo.toolchain.kernels.sdk import cube_core_flags, harness_library, kernel_flags, kernel_link_flags, kernel_part
from opsrepo.toolchain.parts import Part

PRELUDE = """
#include "kernel_operator.h"
#include "opsrepo/kernel_entry.h"
using namespace AscendC;

#define KERNEL(name) static void kernel_##name(GM_ADDR a, GM_ADDR b, GM_ADDR c, GM_ADDR d)
#define TYPED(name, ...) template <class T> KERNEL(name)

OPSREPO_OUTLINE int64_t Int(GM_ADDR values, int index = 0) { return reinterpret_cast<int64_t*>(values)[index]; }

template <class T>
GlobalTensor<T> Global(GM_ADDR address) { GlobalTensor<T> tensor; tensor.SetGlobalBuffer((T*)address); return tensor; }

struct Bench {
    TPipe pipe;

    template <class T>
    __attribute__((noinline)) LocalTensor<T> New(uint32_t count) {
        TBuf<> buffer;
        pipe.InitBuffer(buffer, count * sizeof(T));
        return buffer.Get<T>();
    }
    template <class T>
    __attribute__((noinline)) LocalTensor<T> In(GM_ADDR from, uint32_t count) {
        LocalTensor<uint8_t> bytes = New<uint8_t>(count * sizeof(T));
        DataCopyPad(bytes, Global<uint8_t>(from), DataCopyExtParams(1, count * sizeof(T), 0, 0, 0), {});
        PipeBarrier<PIPE_ALL>();
        return bytes.ReinterpretCast<T>();
    }
    template <class T>
    __attribute__((noinline)) void Out(GM_ADDR to, const LocalTensor<T>& tensor, uint32_t count) {
        PipeBarrier<PIPE_ALL>();
        DataCopyPad(Global<uint8_t>(to), tensor.template ReinterpretCast<uint8_t>(),
                    DataCopyExtParams(1, count * sizeof(T), 0, 0, 0));
        PipeBarrier<PIPE_ALL>();
    }
};
"""
FILE = "kernels.cpp"


class Output(np.ndarray):
    """An array that the kernel must fill."""


class DroppedOutput(Output):
    """One that nothing reads."""


class TilingData(np.ndarray):
    pass


class InOut(np.ndarray):
    """An array that the kernel reads and may change."""


@dataclass
class Workspace:
    nbytes: int
    """What tiling asked for, the system's part included."""


def out(shape, dtype=np.float32):
    return np.zeros(shape, dtype).view(Output)


def inout(values):
    return np.array(values).view(InOut)


@dataclass
class Outcome:
    findings: list
    failed: bool
    completed: bool
    printed: str

    @property
    def places(self):
        assert all(finding.file == FILE for finding in self.findings), str(self)
        return [(finding.kind, finding.line) for finding in self.findings]

    def __str__(self):
        return "\n".join(map(str, self.findings))


def precompiled_at_o0(compiler, soc, core_flags):
    """A flag that finds kernel_operator.h precompiled. The toolkit's form serves only -O1, which is slow to compile."""
    kernel = kernel_part(soc)

    def build(compiler, folder):
        # A second #include of the header reads the file beside the precompiled form.
        header = Path(shutil.copy(kernel.folder(compiler) / "include/kernel_operator.h", folder))
        flags = ["-c", *kernel_flags(compiler, soc), *core_flags, "-O0"]
        compiler.compile(header, folder / f"{header.name}.gch", flags)

    name = f"{kernel.name}-{'cube' if core_flags else 'vector'}-O0"
    return f"-I{Part(name, (Path(__file__), *kernel.inputs), build, kernel.generated).ensure(compiler)}"


class Kernels:
    def __init__(self, compiler, folder, source, soc=DEFAULT_SOC, flags=("-O0",), is_mixed=False):
        self.source, self.soc = source, soc
        self.names = re.findall(r"\bKERNEL\((\w+)\)", source) + re.findall(r"(?m)^THREADS\((\w+),", source)
        for name, types in re.findall(r"\bTYPED\((\w+),([^)]*)\)", source):
            self.names += [f"{name}<{type_.strip()}>" for type_ in types.split(",")]
        entries = ", ".join(
            f"{{{key}, [](unsigned char** a) {{ kernel_{name}(a[0], a[1], a[2], a[3]); }}}}"
            for key, name in enumerate(self.names)
        )
        (folder / FILE).write_text(source)
        (folder / "bench.cpp").write_text(f'{PRELUDE}\n#include "{FILE}"\nOPSREPO_KERNEL_TABLE({entries})\n')
        self.harness = harness_library(compiler, soc)
        self.library = folder / "kernels.so"

        def all_flags(*core_flags):
            is_plain = "-O0" in flags and not compiler.is_clang
            first = [precompiled_at_o0(compiler, soc, core_flags)] if is_plain else []
            return [*first, *kernel_flags(compiler, soc), f"-ffile-prefix-map={folder}=.", *flags, *core_flags]

        cube = []
        if is_mixed:
            cube = [folder / "cube.o"]
            text = f'{PRELUDE}\nnamespace {{\n#include "{FILE}"\n}}\nOPSREPO_CUBE_KERNEL_TABLE({entries})\n'
            (folder / "cube.cpp").write_text(text)
            compiler.compile(Path("cube.cpp"), cube[0], ["-c", *all_flags(*cube_core_flags(soc))], folder)
        link_flags = [*cube, *kernel_link_flags(compiler, soc)]
        compiler.compile(Path("bench.cpp"), self.library, all_flags(), folder, link_flags)
        self._memories = {}

    def line(self, mark):
        """The number of the one line that ends with `// <- mark`."""
        [number] = [n for n, text in enumerate(self.source.split("\n"), 1) if text.endswith(f"// <- {mark}")]
        return number

    def launch(self, name, *values, cores=1, soc=None, options=None, observers=(), **launch_options):
        """Runs a kernel, and copies what it wrote back into the arrays that `out` and `inout` made."""
        soc = soc_named(soc) if isinstance(soc, str) else soc or self.soc
        memory = self._memories[soc] = self._memories.get(soc) or GlobalMemory(soc)
        arguments = [_place(memory, label, value) for label, value in zip("abcd", (*values, *[None] * 4), strict=False)]
        printed = io.StringIO()
        device = Device(soc, memory, self.harness, options or DeviceOptions(), printed)
        launch = Launch(self.library, self.names.index(name), cores, arguments, source=FILE, **launch_options)
        result = device.launch(launch, observers)
        for value, argument in zip(values, arguments, strict=False):
            if isinstance(value, Output | InOut):
                value[...] = memory.view(argument.address, argument.nbytes).view(value.dtype).reshape(value.shape)
            if argument.address:
                memory.free(argument.address)
        return Outcome(result.findings, result.failed, result.completed, printed.getvalue())

    def run(self, name, *values, **options):
        outcome = self.launch(name, *values, **options)
        assert not outcome.findings, str(outcome)
        return outcome


def _place(memory, name, value):
    if value is None:
        return KernelArgument(name, "input", 0, 0)
    if isinstance(value, Workspace):
        return KernelArgument(name, "workspace", memory.allocate(value.nbytes) if value.nbytes else 0, value.nbytes)
    role = (
        "tiling"
        if isinstance(value, TilingData)
        else "output"
        if isinstance(value, Output)
        else "inout"
        if isinstance(value, InOut)
        else "input"
    )
    array = np.ascontiguousarray(value)
    address = memory.allocate(array.nbytes)
    if role != "output":
        memory.view(address, array.nbytes)[:] = array.reshape(-1).view(np.uint8)
        memory.mark_written(address, array.nbytes)
    return KernelArgument(
        name,
        role,
        address,
        array.nbytes,
        DTYPE_BY_NAME.get(array.dtype.name),
        is_dropped=isinstance(value, DroppedOutput),
    )


@pytest.fixture(scope="module")
def build_kernels(compiler, tmp_path_factory):
    return lambda source, **options: Kernels(compiler, tmp_path_factory.mktemp("kernels"), source, **options)
