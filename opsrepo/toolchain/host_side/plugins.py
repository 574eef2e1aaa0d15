"""Has a framework plugin say which of a framework's node types it maps to which operator."""

import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from opsrepo.files import decode_text
from opsrepo.toolchain.compiler import Argument, Compiled, CompileError, Compiler
from opsrepo.toolchain.errors.missing_apis import explain
from opsrepo.toolchain.host_side.faults import TIME_LIMIT_SECONDS, HostError
from opsrepo.toolchain.host_side.graph import graph_archive
from opsrepo.toolchain.host_side.library import host_flags, link_describing_program
from opsrepo.toolchain.parts import SDK
from opsrepo.toolchain.processes import run_tool

PLUGIN_SDK = SDK / "plugin"

_FRAMEWORKS = {"0": "caffe", "1": "mindspore", "3": "tensorflow", "4": "android_nn", "5": "onnx"}
_IMPLEMENTATIONS = ("BUILDIN", "TVM", "CUSTOM", "AI_CPU", "CCE", "GELOCAL", "HCCL")


@dataclass(frozen=True)
class TypeMapping:
    op_type: str
    framework: str | None
    origin_op_type: str
    imply_type: str


def describe_plugin(
    compiler: Compiler, source: Path, program: Path, root: Path, include_dirs: Sequence[Path]
) -> tuple[list[TypeMapping], Compiled]:
    """`program` is where to build it."""
    flags: list[Argument] = ["-c", *host_flags(compiler, root, include_dirs), f"-I{PLUGIN_SDK / 'include'}", "-O0"]
    main, code, output = (
        PLUGIN_SDK / "src" / "describe_main.cpp",
        program.with_suffix(".o"),
        program.with_suffix(".out"),
    )
    try:
        compiled = compiler.compile(main, code, [*flags, "-include", source], root)
    except CompileError as error:
        raise explain(str(error).replace(str(main), str(source), 1), root, on_host=True) from None
    link_describing_program(compiler, [code, graph_archive(compiler)], program)
    try:
        if status := run_tool([program, output], seconds=3 * TIME_LIMIT_SECONDS)[0]:
            raise subprocess.CalledProcessError(status, program)
        fields = decode_text(output.read_bytes()).split("\0")[:-1]
    except subprocess.SubprocessError:
        raise HostError(f"{source}: crashed or hung while its global variables were being initialised.") from None
    finally:
        for path in (program, code, output):
            path.unlink(missing_ok=True)
    rows = (fields[at : at + 4] for at in range(0, len(fields), 4))
    return [
        TypeMapping(op, _FRAMEWORKS.get(f), origin, _IMPLEMENTATIONS[int(i)]) for op, f, origin, i in rows
    ], compiled
