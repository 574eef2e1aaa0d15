"""The graph API's libraries, and the building of operators' inference code against it."""

import os
import shutil
import subprocess
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from opsrepo.files import copy_tree
from opsrepo.model import wire
from opsrepo.model.prototype import Prototype
from opsrepo.toolchain.compiler import Argument, Compiler
from opsrepo.toolchain.host_side.faults import TIME_LIMIT_SECONDS, HostError, fault_finding
from opsrepo.toolchain.host_side.library import link_describing_program, link_host_library
from opsrepo.toolchain.parts import BASE_INCLUDE, SDK, Part, compile_sdk_sources
from opsrepo.toolchain.processes import run_tool
from opsrepo.toolchain.toolkits.acl import ACL, ACL_INCLUDE

LIBRARIES = ("graph", "ge_runner", "graph_base", "ge_compiler")
"""As CANN's link line names them. The first holds all the code, and the others lead to it."""

_INCLUDE = SDK / "graph" / "include"
_BUILT_IN_PROTOTYPES = SDK / "graph" / "op_proto"
_SOURCES = SDK / "graph" / "src"
_ARCHIVE = "libopsrepo_graph.a"

GRAPH_INCLUDE_DIRS = (_INCLUDE, _INCLUDE / "graph", _INCLUDE / "ge", BASE_INCLUDE / "graph", _BUILT_IN_PROTOTYPES)
"""For programs. They name a header with or without its folder."""

GUARD_FLAGS = (f"-I{_SOURCES}", f"-I{SDK / 'host' / 'src'}")
"""For sources that include served_call.h."""

_FLAGS = (f"-I{_INCLUDE}", "-ffunction-sections", "-fdata-sections", "-Wno-attributes")


def _build_core(compiler: Compiler, folder: Path) -> None:
    # One translation unit each, since parsing the standard headers is most of the work.
    units = {"nodes": ("tensor", "operator", "describe"), "entry": ("inference_entry",), "survey": ("survey_main",)}
    flags = [*_FLAGS, *GUARD_FLAGS, f"-I{SDK / 'host' / 'include'}"]
    nodes, entry, survey = compile_sdk_sources(compiler, _units(folder, units), folder, flags)
    compiler.archive([nodes, survey], folder / _ARCHIVE)
    entry.rename(folder / "entry.o")
    shutil.rmtree(folder / "objects")


def _units(folder: Path, units: Mapping[str, Sequence[str]]) -> list[Path]:
    (folder / "objects").mkdir()
    for name, members in units.items():
        (folder / "objects" / f"{name}.cpp").write_text("".join(f'#include "{each}.cpp"\n' for each in members))
    return [folder / "objects" / f"{name}.cpp" for name in units]


GRAPH_CORE = Part("graph-core", (Path(__file__), SDK / "graph", SDK / "base", SDK / "host"), _build_core)
"""Operator, Tensor and the rest, which programs and inference libraries both hold."""


def _build(compiler: Compiler, folder: Path) -> None:
    units = {"client": ("graph", "session"), "transport": ("json", "request")}
    folders = (_SOURCES, ACL_INCLUDE, SDK / "base" / "src", SDK / "acl" / "src")
    objects = compile_sdk_sources(compiler, _units(folder, units), folder, [*_FLAGS, *(f"-I{f}" for f in folders)])
    core, acl, lib64 = GRAPH_CORE.ensure(compiler), ACL.ensure(compiler) / "lib64", folder / "lib64"
    first, *others = (lib64 / f"lib{name}.so" for name in LIBRARIES)
    shared = ["-shared", "-pthread", "-Wl,-rpath,$ORIGIN"]
    # With --as-needed, a program that calls only the graph API does not name libascendcl. In the cache that is not
    # beside this library.
    beside = f"-Wl,-rpath,$ORIGIN/{os.path.relpath(acl, lib64)}"
    code: list[Argument] = [*objects, core / _ARCHIVE, f"-L{acl}", "-lascendcl", f"-Wl,-z,defs,-soname,{first.name}"]
    compiler.link([*shared, beside, *code], first)
    for library in others:
        nothing = ["-nostdlib", "-x", "c++", os.devnull, f"-Wl,-soname,{library.name},--no-as-needed"]
        compiler.link([*shared, *nothing, f"-L{lib64}", f"-l{LIBRARIES[0]}"], library)
    shutil.rmtree(folder / "objects")
    for source, target in (
        (_INCLUDE, "include"),
        (BASE_INCLUDE / "graph", "include/graph"),
        (_BUILT_IN_PROTOTYPES, "opp/built-in/op_proto/inc"),
    ):
        copy_tree(source, folder / target)


GRAPH = Part("graph", (*GRAPH_CORE.inputs, *ACL.inputs), _build)


def graph_archive(compiler: Compiler) -> Path:
    """The static library with Operator and Tensor, for programs that link it directly."""
    return GRAPH_CORE.ensure(compiler) / _ARCHIVE


def link_inference_library(compiler: Compiler, objects: Iterable[Path], output: Path) -> None:
    """A host library that also serves the inference functions which take a ge::Operator."""
    core = GRAPH_CORE.ensure(compiler)
    link_host_library(compiler, [core / "entry.o", *objects, core / _ARCHIVE], output)


@dataclass(frozen=True)
class Survey:
    prototypes: dict[str, Prototype]
    inferred: dict[str, frozenset[str]]
    """By operator type: which of `shape` and `dtype` have a function."""


def survey(compiler: Compiler, objects: Sequence[Path], types: Iterable[str], program: Path, root: Path) -> Survey:
    """What the objects register, for the given types and for those that they have a prototype of."""
    core = GRAPH_CORE.ensure(compiler)
    link_describing_program(compiler, [core / "entry.o", *objects, core / _ARCHIVE], program)
    output = program.with_suffix(".out")
    try:
        command: list[Argument] = [program, output, str(TIME_LIMIT_SECONDS), *types]
        status, _ = run_tool(command, seconds=3 * TIME_LIMIT_SECONDS)
        if status != 0 or not output.is_file():
            raise HostError(f"ended with status {status} while the global variables were being initialised.")
        reply = wire.decode(output.read_bytes())
        if "fault" in reply:
            raise HostError.of(fault_finding(reply["fault"], "the prototype", program, root, str(program)))
    except subprocess.TimeoutExpired:
        raise HostError("the initialiser of a global variable never returned.") from None
    finally:
        output.unlink(missing_ok=True)
        program.unlink()
    return Survey(
        {each["type"]: Prototype.from_json(each) for each in reply["prototypes"]},
        {name: frozenset(aspect for aspect in found if found[aspect]) for name, found in reply["functions"].items()},
    )
