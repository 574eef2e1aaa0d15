"""Builds programs that launch kernels themselves. They are libraries, which the device's process loads and runs."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from opsrepo.codegen.render import c_string, header_name
from opsrepo.files import write_file
from opsrepo.model.soc import Soc
from opsrepo.toolchain.acl import ACL, ACL_INCLUDE, acl_libraries
from opsrepo.toolchain.compiler import Argument, Compiled, CompileError, Compiler
from opsrepo.toolchain.cpp_text import KernelLaunch, read_source, rewrite_launches
from opsrepo.toolchain.host import HOST, HOST_INCLUDE_DIRS, host_archive
from opsrepo.toolchain.kernel_sdk import KERNEL_INCLUDE, kernel_flags, kernel_libraries, kernel_part
from opsrepo.toolchain.missing_apis import explain
from opsrepo.toolchain.parts import SDK, Part, compile_sdk_sources, own_files
from opsrepo.toolchain.rewritten import compile_rewritten
from opsrepo.toolchain.run_path import run_path_flags
from opsrepo.toolchain.ub_arrays import declares_ub_arrays

PROGRAM_SOURCES = SDK / "program" / "src"
ENTRY_POINT = "__wrap_main"
SOURCE_SUFFIXES = (".cpp", ".cc", ".cxx", ".asc", ".cce")
CPU_STYLE_MACROS = ("-DASCENDC_CPU_DEBUG=1", "-D__CCE_KT_TEST__=1")

_INCLUDE = SDK / "program" / "include"
_ARCHIVE = "libopsrepo_program.a"
_KNOWN_TO_COMPILERS = SOURCE_SUFFIXES[:3]
_FILE_CHANGE = re.compile(r'^(?=# \d+ ".*" [12]\b)', re.MULTILINE)
_LINE_MARKER = re.compile(r'^# \d+ ".*$', re.MULTILINE)


def _build(compiler: Compiler, folder: Path) -> None:
    folders = (_INCLUDE, KERNEL_INCLUDE, ACL_INCLUDE, SDK / "host" / "src", *HOST_INCLUDE_DIRS)
    sources = [*sorted(PROGRAM_SOURCES.glob("*.cpp")), SDK / "acl" / "src" / "request.cpp"]
    flags = ["-fvisibility=hidden", *(f"-I{each}" for each in folders)]
    compiler.archive(compile_sdk_sources(compiler, sources, folder, flags), folder / _ARCHIVE)


PROGRAM = Part(
    "program", (Path(__file__), SDK / "program", SDK / "host", SDK / "base", SDK / "acl", SDK / "kernel"), _build
)


def program_parts(soc: Soc) -> tuple[Part, ...]:
    return HOST, kernel_part(soc), ACL, PROGRAM


def host_include_flags(compiler: Compiler) -> list[str]:
    return [f"-I{folder}" for folder in (HOST.folder(compiler) / "include", *HOST_INCLUDE_DIRS)]


def program_flags(compiler: Compiler, soc: Soc) -> list[str]:
    """For sources that hold kernels, host code, or both."""
    return [
        *kernel_flags(compiler, soc),
        "-fexceptions",
        "-fthreadsafe-statics",
        "-pthread",
        "-DOPSREPO_PROGRAM",
        *(f"-I{folder}" for folder in (_INCLUDE, ACL_INCLUDE, ACL_INCLUDE / "aclnn")),
        *host_include_flags(compiler),
    ]


def type_code_flags(given: Iterable[str]) -> list[str]:
    """DT_FLOAT and its kin as macros. They would break host code's ge::DT_FLOAT, so only if a flag needs them."""
    wanted = any(re.match(r"-D\w+=(DT|FORMAT)_", flag) for flag in given)
    return ["-include", "opsrepo/kernel_type_codes.h"] if wanted else []


def compile_program_source(
    compiler: Compiler, source: Path, output: Path, flags: Sequence[Argument], cwd: Path, ending: str = ""
) -> Compiled:
    """Makes an object of the source and `ending`. The source, its headers and its macros may hold <<<>>>."""
    text = read_source(source)
    unit = source
    if ending or source.suffix not in _KNOWN_TO_COMPILERS:
        unit = output.with_suffix(".opsrepo.cpp")
        write_file(unit, os.fsencode(f"#include {header_name(source.name)}\n") + ending.encode())
        flags = [f"-iquote{source.parent}", *flags]
    try:
        if "<<<" not in text and not declares_ub_arrays([source]):
            try:
                compiled = compiler.compile(unit, output, ["-c", *flags], cwd)
                if not declares_ub_arrays(own_files(compiled.inputs)):
                    return compiled
            except CompileError as error:
                if "<<<" not in str(error):
                    raise
        return compile_rewritten(compiler, unit, output, flags, cwd, _with_launch_calls)
    except CompileError as error:
        raise explain(str(error).replace(str(unit), str(source), 1), cwd) from None


def _with_launch_calls(preprocessed: str) -> str:
    pieces = _FILE_CHANGE.split(preprocessed)
    return "".join(rewrite_launches(piece, _launch_call).replace("\\\n", "\n") for piece in pieces)


def _launch_call(launch: KernelLaunch) -> str:
    def spelled(code: str) -> str:
        return c_string(" ".join(_LINE_MARKER.sub("", code).split()))

    # NULL would become a long on its way through a template.
    arguments = re.sub(r"\b__null\b", "nullptr", launch.arguments)
    return (
        f"::opsrepo::program::OnStream(::opsrepo::program::Caller(), {spelled(launch.kernel)}, {spelled(arguments)}, "
        f"[&](auto... opsrepoArguments) {{ {launch.kernel}(opsrepoArguments...); }}, {launch.configuration})"
        f"({arguments})"
    )


def guarded_main(compiler: Compiler) -> list[Argument]:
    """Ends a link line, of a program or a library. `main` then runs so that a crash leaves its source line."""
    archives = [PROGRAM.ensure(compiler) / _ARCHIVE, host_archive(compiler)]
    return [f"-Wl,--wrap=main,--undefined={ENTRY_POINT},--undefined=main", "-pthread", *archives]


def link_program(compiler: Compiler, soc: Soc, inputs: Iterable[Argument], output: Path) -> None:
    libraries = acl_libraries(compiler)
    compiler.link(
        [
            *("-shared", "-Wl,-z,defs,-Bsymbolic,--as-needed,--undefined=opsrepo_find_kernel"),
            *inputs,
            *guarded_main(compiler),
            *kernel_libraries(compiler, soc),
            *libraries,
            # RPATH, unlike RUNPATH, beats LD_LIBRARY_PATH, which may name a real CANN.
            *("-Wl,--disable-new-dtags", *run_path_flags(libraries[0].parent, output), "-ldl"),
        ],
        output,
    )
