"""What programs are compiled against, and linked with."""

import functools
import re
from collections.abc import Iterable
from pathlib import Path

from opsrepo.model.soc import Soc
from opsrepo.toolchain.compiler import Argument, Compiler
from opsrepo.toolchain.host_side.library import HOST, HOST_INCLUDE_DIRS, host_archive
from opsrepo.toolchain.kernels.sdk import LOG_COPIES, kernel_archive, kernel_flags, kernel_part
from opsrepo.toolchain.parts import SDK, Part, compile_sdk_sources
from opsrepo.toolchain.run_path import runtime_libraries
from opsrepo.toolchain.symbols import make_weak
from opsrepo.toolchain.toolkits.acl import ACL, ACL_INCLUDE, acl_libraries

PROGRAM_SOURCES = SDK / "program" / "src"
SOURCE_SUFFIXES = (".cpp", ".cc", ".cxx", ".asc", ".cce")
CPU_STYLE_MACROS = ("-DASCENDC_CPU_DEBUG=1", "-D__CCE_KT_TEST__=1")

_INCLUDE = SDK / "program" / "include"
_ARCHIVE = "libopsrepo_program.a"
_SUPPORT = "support.o"


def _build(compiler: Compiler, folder: Path) -> None:
    sources = [PROGRAM_SOURCES / name for name in ("start.cpp", "no_main.cpp")]
    flags = ["-fvisibility=hidden", *(f"-I{each}" for each in (SDK / "host" / "src", *HOST_INCLUDE_DIRS))]
    compiler.archive(compile_sdk_sources(compiler, sources, folder, flags), folder / _ARCHIVE)


PROGRAM = Part("program", (Path(__file__), PROGRAM_SOURCES, SDK / "host", SDK / "base"), _build)
"""Runs a program's main so that a crash leaves its line."""


def _build_support(soc: Soc, compiler: Compiler, folder: Path) -> None:
    kernel_part(soc).ensure(compiler)
    flags = [*kernel_flags(compiler, soc), f"-I{_INCLUDE}", f"-I{ACL_INCLUDE}", "-g0", "-fno-sanitize=all", "-w"]
    module = compile_sdk_sources(compiler, [PROGRAM_SOURCES / "module.cpp"], folder, flags)
    merge_objects(compiler, [*module, "-Wl,--whole-archive", kernel_archive(compiler, soc)], folder / _SUPPORT)
    # Each object of a program carries a copy.
    make_weak(compiler, folder / _SUPPORT)


@functools.cache
def support_part(soc: Soc) -> Part:
    kernel = kernel_part(soc)
    inputs = (Path(__file__), SDK / "program", ACL_INCLUDE / "opsrepo", *kernel.inputs)
    return Part(f"{kernel.name}-support", inputs, functools.partial(_build_support, soc), kernel.generated)


def parts_for_sources(soc: Soc) -> tuple[Part, ...]:
    return HOST, kernel_part(soc), support_part(soc)


def program_parts(soc: Soc) -> tuple[Part, ...]:
    return *parts_for_sources(soc), ACL, PROGRAM


def host_include_flags(compiler: Compiler) -> list[str]:
    return [f"-I{folder}" for folder in (HOST.folder(compiler) / "include", *HOST_INCLUDE_DIRS)]


def program_flags(compiler: Compiler, soc: Soc) -> list[str]:
    """For sources that hold kernels, host code, or both."""
    return [
        # A library's functions are for others to call.
        *(flag for flag in kernel_flags(compiler, soc) if flag != "-fvisibility=hidden"),
        "-fvisibility-inlines-hidden",
        "-fexceptions",
        "-fthreadsafe-statics",
        "-pthread",
        "-DOPSREPO_PROGRAM",
        f'-DOPSREPO_SOC_NAME="{soc.name}"',
        *(f"-I{folder}" for folder in (_INCLUDE, ACL_INCLUDE, ACL_INCLUDE / "aclnn")),
        *host_include_flags(compiler),
    ]


def type_code_flags(given: Iterable[str]) -> list[str]:
    """DT_FLOAT and its kin as macros. They would break host code's ge::DT_FLOAT, so only if a flag needs them."""
    wanted = any(re.match(r"-D\w+=(DT|FORMAT)_", flag) for flag in given)
    return ["-include", "opsrepo/kernel_type_codes.h"] if wanted else []


def merge_objects(compiler: Compiler, inputs: Iterable[Argument], output: Path) -> None:
    compiler.link(["-r", "-nostdlib", "-no-pie", "-Wl,--build-id=none", *inputs], output)


def support_for_kernels(compiler: Compiler, soc: Soc) -> list[Argument]:
    """Follows objects of Ascend C, in a link or a merge."""
    return [LOG_COPIES, support_part(soc).folder(compiler) / _SUPPORT]


def guarded_main(compiler: Compiler) -> list[Argument]:
    """Ends a program's link line. Under a journal, `main` then runs so that a crash leaves its source line."""
    archives = [PROGRAM.ensure(compiler) / _ARCHIVE, host_archive(compiler)]
    return ["-Wl,--wrap=main,--undefined=__wrap_main,--undefined=main", "-pthread", *archives]


def link_program(compiler: Compiler, soc: Soc, inputs: Iterable[Argument], output: Path) -> None:
    """One that opsrepo runs itself, with the cache's libraries."""
    lib64 = acl_libraries(compiler)[0].parent
    ending = [*support_for_kernels(compiler, soc), *guarded_main(compiler), *runtime_libraries(lib64, output)]
    compiler.link([*inputs, *ending], output)
