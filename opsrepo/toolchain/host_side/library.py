"""Builds an operator's host code: its definition, tiling and inference."""

import contextlib
import functools
import json
import os
import re
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from opsrepo.files import decode_text, write_file
from opsrepo.model import wire
from opsrepo.model.definition import OperatorDefinition
from opsrepo.model.platform_info import platform_sections
from opsrepo.model.soc import SOCS, Soc
from opsrepo.model.tiling import TilingStruct
from opsrepo.toolchain.compiler import Compiled, CompileError, Compiler
from opsrepo.toolchain.errors.missing_apis import explain
from opsrepo.toolchain.host_side.faults import TIME_LIMIT_SECONDS, HostError, fault_finding
from opsrepo.toolchain.host_side.op_def import DefinitionError, read_definition
from opsrepo.toolchain.host_side.relocatable import compile_relocatable
from opsrepo.toolchain.parts import BASE_INCLUDE, PACKAGE, SDK, Part, as_one
from opsrepo.toolchain.processes import run_tool
from opsrepo.toolchain.toolkits.acl import ACL_INCLUDE

ENTRY_POINT = "opsrepo_host_call_v1"

_SOURCES = SDK / "host" / "src"
_INCLUDE = SDK / "host" / "include"
_PRELUDE = "opsrepo/host/prelude.h"
_OUR_NAMES = {PACKAGE: "opsrepo/"}
_ARCHIVE = "libopsrepo_host.a"
_ALONE_ARCHIVE = "libopsrepo_host_alone.a"
"""Answers in the place of opdev and ACL. Programs that have those libraries must not link it."""
_OPDEV_INCLUDE = SDK / "opdev" / "include"

HOST_INCLUDE_DIRS = (
    _INCLUDE,
    _INCLUDE / "op_common",
    _INCLUDE / "op_common" / "op_host",
    _INCLUDE / "exe_graph",
    SDK / "graph" / "include",
    BASE_INCLUDE,
)
"""Like the real toolkit's, these nest, so that log/log.h and op_common/log/log.h are one header."""

_ACLNN_INCLUDE_DIRS = (_OPDEV_INCLUDE, _OPDEV_INCLUDE / "aclnn", ACL_INCLUDE, ACL_INCLUDE / "aclnn")
"""They come last, since opdev has a log/log.h of its own."""

_CODE_FLAGS = (
    "-O1",
    "-gdwarf-4",  # addr2line misses inlined calls in the version 5 that clang writes
    "-g1",
    "-fvisibility=hidden",
    "-ffunction-sections",
    "-fdata-sections",
    "-fsanitize=integer-divide-by-zero",
    "-pthread",
)
"""The precompiled header is used only where these match. The archive supplies the sanitizer's one handler.
Without optimisation, a `static const` member that has no definition would link in the real toolkit but not here."""

_KEEP_LINES = ("-fno-tree-ter", "-fno-tree-sink", "-fno-inline-functions-called-once")
"""Or g++ moves a load to the line that uses its result, and a crash is blamed on that line."""


def toolkit_flags(compiler: Compiler, folder: Path) -> list[str]:
    return [
        *_CODE_FLAGS,
        *(() if compiler.is_clang else _KEEP_LINES),
        *(f"-I{directory}" for directory in (folder / "include", *HOST_INCLUDE_DIRS, *_ACLNN_INCLUDE_DIRS)),
        *HOST.prefix_maps(compiler),
    ]


def _build(compiler: Compiler, folder: Path) -> None:
    from opsrepo.codegen.high_level import write_host_headers

    write_host_headers(folder / "include")
    platforms = json.dumps([platform_sections(soc) for soc in SOCS], separators=(",", ":"))
    write_file(folder / "include" / "known_platforms.h", f'const char KNOWN_PLATFORMS[] = R"({platforms})";\n')
    flags = toolkit_flags(compiler, folder)
    compiler.compile(_INCLUDE / _PRELUDE, folder / "include" / f"{_PRELUDE}.gch", ["-c", *flags])
    alone = sorted(_SOURCES.glob("alone/*.cpp"))
    # Most stay members of their own, so that a program may bring its own version of one.
    groups = [sorted(_SOURCES.glob(f"{name}_*.cpp")) for name in ("atvoss", "matmul")]
    single = sorted(set(_SOURCES.glob("*.cpp")).difference(*groups))
    units = dict([*map(as_one, groups), *map(as_one, [SDK / "base" / "src" / "json.cpp", *single, *alone])])
    objects = {source: folder / "objects" / f"{source.stem}.o" for source in units}
    flags += ["-Wall", "-Wextra", "-g0", "-include", _PRELUDE]

    def compile_unit(source: Path) -> None:
        compile_relocatable(compiler, source, objects[source], [*flags, *units[source]], folder, _OUR_NAMES)

    compiler.each(compile_unit, units)
    compiler.archive([objects.pop(source) for source in alone], folder / _ALONE_ARCHIVE)
    compiler.archive(objects.values(), folder / _ARCHIVE)


HOST = Part(
    "host",
    (
        SDK / "host",
        SDK / "base",
        ACL_INCLUDE,
        *(_OPDEV_INCLUDE / "aclnn" / "opdev" / name for name in ("platform.h", "op_log.h")),
        Path(__file__),
        Path(__file__).with_name("relocatable.py"),
        PACKAGE / "model" / "soc.py",
        PACKAGE / "model" / "platform_info.py",
        PACKAGE / "model" / "high_level.py",
        PACKAGE / "model" / "cube_tiling.py",
        PACKAGE / "model" / "shared_types.py",
        PACKAGE / "codegen" / "atvoss_spellings.py",
        PACKAGE / "codegen" / "high_level.py",
        PACKAGE / "codegen" / "templates" / "high_level",
    ),
    _build,
)


def repository_flags(root: Path, include_dirs: Iterable[Path]) -> list[str]:
    """Finds its headers, and keeps its own place out of the objects."""
    return [f"-ffile-prefix-map={root}=.", f"-ffile-prefix-map={root}/=", *(f"-I{folder}" for folder in include_dirs)]


def host_flags(compiler: Compiler, root: Path, include_dirs: Iterable[Path], more: Iterable[str] = ()) -> list[str]:
    """For a compiler that runs in `root`. A repository's own header wins over ours of the same name.

    `more` comes before the prelude and the user's flags.
    """
    folders = list(include_dirs)
    # The precompiled prelude has read ours already. Named by its path, it is read afresh and finds the repository's.
    has_own = any(os.path.isfile(f"{folder}/{name}") for folder in folders for name in _replaceable_in_prelude())
    return [
        *repository_flags(root, folders),
        *toolkit_flags(compiler, HOST.folder(compiler)),
        *more,
        "-include",
        str(_INCLUDE / _PRELUDE) if has_own else _PRELUDE,
        *compiler.flags,
    ]


@functools.cache
def _replaceable_in_prelude() -> frozenset[str]:
    """Not securec.h: a copy of that only declares, and needs the definitions in ours."""
    names = [_PRELUDE]
    for name in names:
        header = next(folder / name for folder in HOST_INCLUDE_DIRS if (folder / name).is_file())
        names += sorted({*re.findall(r'#include "(.+)"', header.read_text(encoding="utf-8"))} - {*names})
    return frozenset(name for name in names if not name.startswith("opsrepo/")) - {"securec.h"}


def host_archive(compiler: Compiler) -> Path:
    """The static library that host objects need, for programs that link them directly."""
    return HOST.ensure(compiler) / _ARCHIVE


def compile_host_source(
    compiler: Compiler, source: Path, output: Path, root: Path, include_dirs: Iterable[Path], more: Iterable[str] = ()
) -> Compiled:
    HOST.ensure(compiler)
    names = {root: "", **{path: f"{name}/" for path, name in HOST.short_names(compiler).items()}}
    flags = host_flags(compiler, root, include_dirs, more)
    try:
        return compile_relocatable(compiler, source, output, flags, root, names)
    except CompileError as error:
        if "Ops::" in str(error):
            # A repository may have a header of the toolkit's name with other content, and list the toolkit first.
            with contextlib.suppress(CompileError):
                ours = toolkit_flags(compiler, HOST.folder(compiler))
                return compile_relocatable(compiler, source, output, [*ours, *flags], root, names)
        if "expected unqualified-id" in str(error):
            # The toolkit's headers leave INT_MAX and its kin free, so an operator may declare them.
            with contextlib.suppress(CompileError):
                return compile_relocatable(compiler, source, output, [*flags, "-DOPSREPO_WITHOUT_CLIMITS"], root, names)
        if re.search(r"fatal error: '?nlohmann/", str(error)):
            raise CompileError(
                f"{error}\nThis source needs nlohmann/json. Install it (Debian, Ubuntu: apt install "
                "nlohmann-json3-dev; openEuler: dnf install nlohmann-json-devel)."
            ) from None
        raise explain(str(error), root, on_host=True) from None


def link_host_library(compiler: Compiler, objects: Iterable[Path], output: Path) -> None:
    """Links a library that needs only the C++ runtime and exports only entry points such as ENTRY_POINT."""
    compiler.link(
        [
            "-shared",
            "-pthread",
            *objects,
            HOST.ensure(compiler) / _ALONE_ARCHIVE,
            host_archive(compiler),
            f"-Wl,--undefined={ENTRY_POINT},--no-undefined,--gc-sections,--wrap=exit",
            "-Xlinker",
            f"--version-script={_SOURCES / 'exports.map'}",
        ],
        output,
    )


def link_describing_program(compiler: Compiler, objects: Iterable[Path], program: Path) -> None:
    """One that only lists what the objects register. The functions that they name need not be found for that."""
    flags = ["-no-pie", "-pthread", "-Wl,--unresolved-symbols=ignore-all,--gc-sections"]
    compiler.link([*objects, host_archive(compiler), *flags], program)


def definition_object(source: Path, work_dir: Path) -> Path:
    """Where `describe_operators` leaves the compiled source. See OperatorDefinition.sets_functions."""
    return work_dir / f"{source.stem}.o"


def describe_operators(
    compiler: Compiler, source: Path, work_dir: Path, root: Path, include_dirs: Iterable[Path], soc: Soc
) -> tuple[list[OperatorDefinition], Compiled]:
    """Compiles and runs a source that holds OP_ADD, and returns its definitions in the order of their OP_ADD."""
    compiled_source = definition_object(source, work_dir)
    compiled = compile_host_source(compiler, source, compiled_source, root, include_dirs)
    recorded = recorded_definitions(compiler, compiled_source, root, source)
    return [read_definition(calls, soc, root) for calls in recorded.values()], compiled


def recorded_definitions(compiler: Compiler, compiled_source: Path, root: Path, source: Path) -> dict[str, Any]:
    """The builder calls of each definition, for every SoC and not yet checked, by operator type."""
    registrations = _registrations(compiler, [compiled_source], compiled_source.with_suffix(".describe"), root, source)
    recorded: dict[str, Any] = {}
    for entry in registrations:
        if "definition" in entry:
            if entry["type"] in recorded:
                raise DefinitionError(f"{source}: OP_ADD({entry['type']}) appears twice. Remove one.")
            recorded[entry["type"]] = entry["definition"]
    for entry in registrations:
        if "config" in entry and entry["type"] in recorded:
            recorded[entry["type"]]["configs"].setdefault(entry["soc"], entry["config"])
    return recorded


def describe_tiling_structs(
    compiler: Compiler, objects: Sequence[Path], work_dir: Path, root: Path
) -> dict[str, TilingStruct]:
    """The layouts that host objects pass to REGISTER_TILING_DATA_CLASS, by its first argument: Op, Op_KEY or NameOp."""
    if not objects:
        return {}
    registrations = _registrations(compiler, objects, work_dir / "tiling_structs.describe", root, objects[0])
    return {e["type"]: TilingStruct.from_json(e["tiling_struct"]) for e in registrations if "tiling_struct" in e}


def _registrations(compiler: Compiler, objects: Iterable[Path], program: Path, root: Path, source: Path) -> list[Any]:
    link_describing_program(compiler, objects, program)
    output = program.with_name(f"{program.name}.json")
    try:
        command = [os.path.abspath(program), str(output), str(TIME_LIMIT_SECONDS)]
        status, printed = run_tool(command, seconds=3 * TIME_LIMIT_SECONDS)
        if status != 0 or not output.is_file() or not output.stat().st_size:
            raise DefinitionError(
                f"{source}: ended with status {status} while it was being loaded. Look at the initialisers "
                f"of its global variables, and for calls of exit.\n{decode_text(printed)}".rstrip()
            )
        reply = wire.decode(output.read_bytes())
        if reply["fault"]:
            raise HostError.of(fault_finding(reply["fault"], "the definition", program, root, str(source)))
    except subprocess.TimeoutExpired:
        raise DefinitionError(f"{source}: the initialiser of one of its global variables never returned.") from None
    finally:
        output.unlink(missing_ok=True)
        program.unlink()
    registrations: list[Any] = reply["registrations"]
    return registrations
