"""What kernels are compiled against: the generated instruction headers, and the harness that runs them."""

import os
from pathlib import Path

from opsrepo.model.errors import UsageError
from opsrepo.model.soc import DEFAULT_SOC, Soc
from opsrepo.toolchain.compiler import Compiler
from opsrepo.toolchain.harness import built_harness
from opsrepo.toolchain.parts import BASE_INCLUDE, PACKAGE, SDK, Part

KERNEL_INCLUDE = SDK / "kernel" / "include"


def _build(compiler: Compiler, folder: Path) -> None:
    from opsrepo.codegen.instructions import write_headers
    from opsrepo.codegen.kernel_spellings import write_kernel_spellings

    def write_instruction_headers() -> None:
        write_headers(folder / "include", KERNEL_INCLUDE)
        write_kernel_spellings(folder / "include")
        # g++ takes the precompiled form when the flags agree, as they do for the default SoC, and else the copy.
        header = folder / "include" / "kernel_operator.h"
        header.write_bytes((KERNEL_INCLUDE / header.name).read_bytes())
        compiler.compile(header, header.with_suffix(".h.gch"), ["-c", *kernel_flags(compiler, DEFAULT_SOC)])

    compiler.each(lambda step: step(), [lambda: built_harness(compiler), write_instruction_headers])


KERNEL = Part(
    "kernel",
    (
        Path(__file__),
        SDK / "kernel",
        BASE_INCLUDE,
        PACKAGE / "model" / "soc.py",
        PACKAGE / "model" / "dtype.py",
        PACKAGE / "device" / "isa",
        PACKAGE / "device" / "declarations.py",
        PACKAGE / "device" / "signatures.py",
        PACKAGE / "model" / "high_level.py",
        PACKAGE / "model" / "cube_tiling.py",
        PACKAGE / "codegen" / "kernel_spellings.py",
        PACKAGE / "codegen" / "instructions.py",
        PACKAGE / "codegen" / "templates" / "instructions",
    ),
    _build,
)


def harness_library(compiler: Compiler) -> Path:
    """What `Device` needs to run kernels. Builds it, and what kernels compile against, unless they are there."""
    KERNEL.ensure(compiler)
    return built_harness(compiler)


def kernel_flags(compiler: Compiler, soc: Soc) -> list[str]:
    """How to compile kernel sources, once `KERNEL` is built."""
    if not soc.has_ascend_c:
        raise UsageError(f"{soc} is older than Ascend C, and runs only TBE DSL operators. Pass another --soc.")
    macros = {
        "__CCE_AICORE__": soc.cce_aicore,
        "__NPU_ARCH__": soc.npu_arch,
        "OPSREPO_UB_BYTES": soc.ub_bytes,
        "OPSREPO_SCRATCH_OFFSET": soc.scratch_offset or soc.ub_bytes,
        "OPSREPO_SYSTEM_WORKSPACE_BYTES": soc.system_workspace_bytes,
        **dict.fromkeys(_CORE_MACROS.get(soc.cce_aicore, ()), 1),
    }
    return [
        f"-I{KERNEL.folder(compiler) / 'include'}",
        f"-I{KERNEL_INCLUDE}",
        f"-I{BASE_INCLUDE}",
        f"-idirafter{KERNEL.folder(compiler) / 'include' / 'last'}",
        *(f"-D{name}={value}" for name, value in macros.items()),
        *KERNEL.prefix_maps(compiler, "opsrepo/toolkit"),
        "-O1",
        # addr2line names the wrong file for some lines of version 5.
        "-gdwarf-4",
        "-g1",
        "-fvisibility=hidden",
        "-fno-exceptions",
        "-fno-threadsafe-statics",
        # Integers wrap on the chip.
        "-fwrapv",
        *(() if os.uname().machine == "x86_64" else _TRAP_ON_DIVISION),
        "-Wno-narrowing",
        "-Wno-attributes",
        "-Wno-unknown-pragmas",
        "-Wno-builtin-declaration-mismatch",
    ]


_TRAP_ON_DIVISION = ("-fsanitize=integer-divide-by-zero", "-fsanitize-undefined-trap-on-error")
"""x86_64 traps by itself, where aarch64 would quietly give 0."""

_CORE_MACROS = {
    200: ("__DAV_M200__",),
    220: ("__DAV_C220_VEC__", "__DAV_VEC__"),
    300: ("__DAV_M300__",),
    310: ("__DAV_C310__", "__DAV_VEC__"),
}


KERNEL_LINK_FLAGS = ("-shared", "-Wl,--as-needed", "-Wl,-z,defs", "-Wl,-Bsymbolic")
"""With `kernel_flags`, these make one compiler call give a library that the device can load."""
