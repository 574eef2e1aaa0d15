"""What kernels are compiled against: the generated instruction headers, and the harness that runs them."""

import functools
import os
from collections.abc import Callable
from pathlib import Path

from opsrepo.checksummed import read_checksummed, write_checksummed
from opsrepo.files import write_file
from opsrepo.fingerprints import digest_of, fingerprint
from opsrepo.model.errors import UsageError
from opsrepo.model.soc import DEFAULT_SOC, Soc
from opsrepo.package.locations import cache_dir
from opsrepo.toolchain.compiler import Compiler
from opsrepo.toolchain.kernels.harness import built_harness
from opsrepo.toolchain.parts import BASE_INCLUDE, PACKAGE, SDK, Part, compile_sdk_sources

KERNEL_INCLUDE = SDK / "kernel" / "include"
LOG_COPIES = "-Wl,--wrap=memcpy,--wrap=memmove,--wrap=memset"
"""Has the linker send these to sdk/kernel/src/pointers.cpp."""

_SOURCES = [SDK / "kernel" / "src" / name for name in ("prebuilt.cpp", "pointers.cpp", "atomics.cpp", "tape.cpp")]
_SIMT_SOURCES = [SDK / "kernel" / "src" / name for name in ("simt_calls.cpp", "simt_counts.cpp", "simt_maths.cpp")]
_ATVOSS_SOURCES = [SDK / "kernel" / "src" / "atvoss.cpp"]
_ARCHIVE = "libopsrepo_kernel.a"
_DECLARATIONS = (
    PACKAGE / "device",
    PACKAGE / "model",
    PACKAGE / "codegen" / "instructions.py",
    PACKAGE / "codegen" / "c_api.py",
    PACKAGE / "codegen" / "registers.py",
    PACKAGE / "codegen" / "templates" / "instructions",
    PACKAGE / "codegen" / "high_level.py",
    PACKAGE / "codegen" / "templates" / "high_level",
    KERNEL_INCLUDE,
)


def _headers() -> dict[str, str]:
    from opsrepo.codegen.instructions import instruction_headers

    return instruction_headers(KERNEL_INCLUDE)


@functools.cache
def _declared() -> str:
    """A hash of the generated headers, which most edits of the device leave alone. Making them is slow."""
    kept = cache_dir() / "toolkit" / f"declarations-{fingerprint(_DECLARATIONS)[:16]}" / "digest"
    if not (digest := read_checksummed(kept)):
        digest = digest_of(_headers()).encode()
        write_checksummed(kept, digest)
    return digest.decode()


def _build(soc: Soc, compiler: Compiler, folder: Path) -> None:
    from opsrepo.codegen.kernel_spellings import write_kernel_spellings

    for name, text in _headers().items():
        write_file(folder / "include" / name, text)
    write_kernel_spellings(folder / "include")
    header = folder / "include" / "kernel_operator.h"
    header.write_bytes((KERNEL_INCLUDE / header.name).read_bytes())

    def precompile(name: str, flags: list[str]) -> None:
        # g++ takes the precompiled form whose flags agree, and else the copy. clang++ would never take one.
        if not compiler.is_clang:
            (forms := header.with_suffix(".h.gch")).mkdir(exist_ok=True)
            compiler.compile(header, forms / f"{name}.gch", ["-c", *kernel_flags(compiler, soc), *flags])

    def build_archive() -> None:
        flags = [*kernel_flags(compiler, soc), "-O2", "-g0", "-fno-sanitize=all", "-fcf-protection=none", "-w"]
        sources = [*_SOURCES, *_SIMT_SOURCES * soc.has_simt, *_ATVOSS_SOURCES * (soc.isa == "ascend950")]
        compiler.archive(compile_sdk_sources(compiler, sources, folder, flags), folder / _ARCHIVE)

    def build_harness() -> None:
        built_harness(compiler)

    steps: list[Callable[[], None]] = [lambda: precompile("vector", []), build_archive] if soc.has_ascend_c else []
    if soc.has_ascend_c and not soc.unified_cores:
        steps.append(lambda: precompile("cube", cube_core_flags(soc)))
    compiler.each(lambda step: step(), [*steps, build_harness])


@functools.cache
def kernel_part(soc: Soc) -> Part:
    inputs = (
        Path(__file__),
        SDK / "kernel",
        BASE_INCLUDE,
        PACKAGE / "model" / "soc.py",
        PACKAGE / "model" / "high_level.py",
        PACKAGE / "codegen" / "atvoss_spellings.py",
        PACKAGE / "codegen" / "kernel_spellings.py",
    )
    name = "kernel" if soc == DEFAULT_SOC else f"kernel-{soc.name}"
    return Part(name, inputs, functools.partial(_build, soc), _declared)


def harness_library(compiler: Compiler, soc: Soc = DEFAULT_SOC) -> Path:
    """What `Device` needs to run kernels. Builds it, and what kernels compile against, unless they are there."""
    kernel_part(soc).ensure(compiler)
    return built_harness(compiler)


def kernel_flags(compiler: Compiler, soc: Soc) -> list[str]:
    """How to compile kernel sources, once `kernel_part` is built."""
    if not soc.has_ascend_c:
        raise UsageError(f"{soc} is older than Ascend C, and runs only TBE DSL operators. Pass another --soc.")
    part = kernel_part(soc)
    macros = {
        "__CCE_AICORE__": soc.cce_aicore,
        "__NPU_ARCH__": soc.npu_arch,
        "OPSREPO_UB_BYTES": soc.ub_bytes,
        "OPSREPO_L1_BYTES": soc.l1_bytes,
        "OPSREPO_L0A_BYTES": soc.l0a_bytes,
        "OPSREPO_L0B_BYTES": soc.l0b_bytes,
        "OPSREPO_L0C_BYTES": soc.l0c_bytes,
        "OPSREPO_BIAS_TABLE_BYTES": soc.bias_table_bytes,
        "OPSREPO_SCRATCH_OFFSET": soc.scratch_offset or soc.ub_bytes,
        "OPSREPO_SYSTEM_WORKSPACE_BYTES": soc.system_workspace_bytes,
        **dict.fromkeys(_CORE_MACROS.get(soc.cce_aicore, ()), 1),
    }
    return [
        f"-I{part.folder(compiler) / 'include'}",
        f"-I{KERNEL_INCLUDE}",
        f"-I{BASE_INCLUDE}",
        f"-idirafter{part.folder(compiler) / 'include' / 'last'}",
        *(f"-D{name}={value}" for name, value in macros.items()),
        *part.prefix_maps(compiler, "opsrepo/toolkit"),
        "-O1",
        # addr2line names the wrong file for some lines of version 5.
        "-gdwarf-4",
        "-g1",
        "-fvisibility=hidden",
        "-fno-exceptions",
        "-fno-threadsafe-statics",
        # Integers wrap on the chip.
        "-fwrapv",
        *_instrumentation(compiler, soc),
        *(() if os.uname().machine == "x86_64" else _TRAP_ON_DIVISION),
        "-Wno-narrowing",
        "-Wno-attributes",
        *(() if compiler.is_clang else ["-Wno-subobject-linkage"]),  # a Matmul type names a constexpr of its source
        "-Wno-unknown-pragmas",
        "-Wno-builtin-declaration-mismatch",
    ]


def _instrumentation(compiler: Compiler, soc: Soc) -> list[str]:
    """Has each access through a pointer call sdk/kernel/src/pointers.cpp."""
    # A tail call of memcpy would lose its line.
    flags = ["-fsanitize=thread", "-fno-optimize-sibling-calls", "-U__SANITIZE_THREAD__", "-U_FORTIFY_SOURCE"]
    if compiler.is_clang:
        options = ["-tsan-instrument-func-entry-exit=0", "-tsan-instrument-read-before-write"]
        options += ["-tsan-distinguish-volatile"] * soc.has_simt
        return [*flags, *(word for option in options for word in ("-mllvm", option))]
    options = ["--param=tsan-instrument-func-entry-exit=0", *["--param=tsan-distinguish-volatile=1"] * soc.has_simt]
    return [*flags, "-Wno-tsan", *options * (compiler.major_version >= 11)]


def cube_core_flags(soc: Soc) -> list[str]:
    """Added to `kernel_flags`, to compile a source for the cube cores."""
    vector = [name for name in _CORE_MACROS[soc.cce_aicore] if "VEC" in name]
    return [
        "-DOPSREPO_CUBE_CORE",
        *(f"-U{name}" for name in vector),
        *(f"-D{name.replace('VEC', 'CUBE')}=1" for name in vector),
    ]


_TRAP_ON_DIVISION = ("-fsanitize=integer-divide-by-zero", "-fsanitize-undefined-trap-on-error")
"""x86_64 traps by itself, where aarch64 would quietly give 0."""

_CORE_MACROS = {
    200: ("__DAV_M200__",),
    220: ("__DAV_C220_VEC__", "__DAV_VEC__"),
    300: ("__DAV_M300__",),
    310: ("__DAV_C310__", "__DAV_VEC__"),
}


def kernel_libraries(compiler: Compiler, soc: Soc) -> list[str]:
    """What a link needs, after any object that was compiled with `kernel_flags`."""
    return [LOG_COPIES, "-Wl,--undefined=opsrepo_logs_pointers", str(kernel_archive(compiler, soc))]


def kernel_archive(compiler: Compiler, soc: Soc) -> Path:
    return kernel_part(soc).folder(compiler) / _ARCHIVE


def kernel_link_flags(compiler: Compiler, soc: Soc) -> list[str]:
    """These make a library that the device can load."""
    return ["-shared", "-Wl,--as-needed", "-Wl,-z,defs", "-Wl,-Bsymbolic", *kernel_libraries(compiler, soc)]
