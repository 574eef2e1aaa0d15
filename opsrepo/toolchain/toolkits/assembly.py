"""Assembles the emulated toolkit that users' own builds see through ASCEND_HOME_PATH."""

import json
import os
import shlex
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path

from opsrepo.files import write_file
from opsrepo.model.errors import UsageError
from opsrepo.model.soc import DEFAULT_SOC, Soc
from opsrepo.model.version import VERSION
from opsrepo.package.ddk import write_ddk
from opsrepo.package.installer import atomic, built_in, compatibility, trees, vendor
from opsrepo.package.integrity import lost_files
from opsrepo.package.vendors import refusals_as_errors
from opsrepo.toolchain.compiler import Compiler
from opsrepo.toolchain.host_side.graph import GRAPH
from opsrepo.toolchain.host_side.library import HOST, HOST_INCLUDE_DIRS, host_archive
from opsrepo.toolchain.kernels.harness import HARNESS
from opsrepo.toolchain.parts import BASE_INCLUDE, Part
from opsrepo.toolchain.toolkits import spellings
from opsrepo.toolchain.toolkits.acl import ACL, write_device_launcher
from opsrepo.toolchain.toolkits.commands import write_commands
from opsrepo.toolchain.toolkits.python_modules import write_python_modules

_OPAPI_MEMBERS = (*(f"libopapi_{name}.so" for name in ("math", "nn", "cv", "transformer")), "libnnopbase.so")
"""PyTorch extensions look in libopapi.so for the built-in operators, and for aclCreateTensor and its kin."""


def link_index_library(compiler: Compiler, members: Iterable[str], output: Path) -> None:
    """A library with no code of its own. The loader searches its members in its place, and skips a missing one."""
    flags = [flag for member in members for flag in ("-Xlinker", f"--auxiliary={member}")]
    compiler.link(["-shared", "-nostdlib", "-x", "c++", os.devnull, *flags], output)


def _build_umbrella(compiler: Compiler, folder: Path) -> None:
    link_index_library(compiler, vendor.LIBRARY_SLOTS, folder / "opp" / vendor.LIBRARY_LINKS / vendor.UMBRELLA_LIBRARY)
    link_index_library(compiler, _OPAPI_MEMBERS, folder / "lib64" / "libopapi.so")


def _build_spellings(compiler: Compiler, folder: Path) -> None:
    spellings.write_empty_libraries(folder / "lib64")


def _build_tiling(compiler: Compiler, folder: Path) -> None:
    for headers in (BASE_INCLUDE, HOST_INCLUDE_DIRS[0], HOST.ensure(compiler) / "include"):
        for file in (each for each in headers.rglob("*") if each.is_file() and each.suffix != ".gch"):
            write_file(folder / "include" / file.relative_to(headers), file.read_bytes())
    write_file(library := folder / "lib64" / "libtiling_api.a", host_archive(compiler).read_bytes())
    compiler.run(["ar", "dD", library, "describe_main.o"], f"cannot write {library.name}")


PARTS = (
    Part("tiling", (Path(__file__), *HOST.inputs), _build_tiling),
    ACL,
    GRAPH,
    HARNESS,
    Part("vendors", (Path(__file__), Path(vendor.__file__)), _build_umbrella),
    Part("spellings", (Path(spellings.__file__),), _build_spellings),
)
"""Whatever these hold under `_PUBLISHED` appears at the same path in the toolkit."""

_PUBLISHED = ("include", "lib64", "opp", "python")
_PYTHON = "python/site-packages"


def python_folder(toolkit: Path) -> Path:
    return toolkit / _PYTHON


def register_runtime(toolkit: Path) -> None:
    """Creates the bare toolkit, and records the runtime that installers check packages against. Compiles nothing."""
    with refusals_as_errors():
        built_in.create_toolkit(toolkit)
    with atomic.changing(toolkit):
        _update_marker(toolkit)


def is_current(compiler: Compiler, toolkit: Path) -> bool:
    return trees.toolkit_facts(toolkit).get("parts") == [part.folder(compiler).name for part in PARTS]


def ensure_toolkit(compiler: Compiler, toolkit: Path) -> None:
    """Builds what is missing. Files are copied out of the cache, so programs keep running when that is pruned."""
    register_runtime(toolkit)
    keys = [part.folder(compiler).name for part in PARTS]
    with atomic.changing(toolkit):
        facts = trees.toolkit_facts(toolkit)
        old_files = [str(name) for name in facts.get("files", [])]
        if not is_current(compiler, toolkit) or lost_files(toolkit, old_files):
            files = _published_files(compiler)
            for name, source in files.items():
                write_file(toolkit / name, source.read_bytes(), executable=os.access(source, os.X_OK))
            for name in set(old_files) - set(files):
                if name.split("/")[0] in _PUBLISHED and ".." not in name:
                    (toolkit / name).unlink(missing_ok=True)
            spellings.link_other_folders(toolkit, files)
            _update_marker(toolkit, parts=keys, files=sorted(files))
        write_python_modules(python_folder(toolkit))
        write_device_launcher(toolkit)
        write_commands(toolkit)
        write_ddk(toolkit)
        for name in ("set_env.sh", "bin/setenv.bash"):
            write_file(toolkit / name, _environment_script(toolkit))
    with refusals_as_errors():
        vendor.refresh_library_links(toolkit / "opp")


def toolkit_environment(toolkit: Path, soc: Soc | None, environ: Mapping[str, str]) -> dict[str, str]:
    """The variables to set. Applying them twice gives what applying them once does."""
    variables = _folder_variables(toolkit) | ({compatibility.SOC_VARIABLE: soc.name} if soc else {})
    for name, (first, *last) in _search_paths(toolkit).items():
        others = [entry for entry in environ.get(name, "").split(":") if entry and entry not in (first, *last)]
        variables[name] = ":".join([first, *others, *last])
    return variables


def _folder_variables(toolkit: Path) -> dict[str, str]:
    return {
        "ASCEND_HOME_PATH": str(toolkit),
        "ASCEND_TOOLKIT_HOME": str(toolkit),
        # What the run.sh of CANN's samples read, or else they look in /usr/local.
        "ASCEND_HOME_DIR": str(toolkit),
        "ASCEND_INSTALL_PATH": str(toolkit),
        "ASCEND_OPP_PATH": str(toolkit / "opp"),
        "ASCEND_TENSOR_COMPILER_INCLUDE": str(toolkit / "include"),
        "DDK_PATH": str(toolkit),
        "NPU_HOST_LIB": str(toolkit / built_in.arch_folder() / "devlib"),
    }


def _search_paths(toolkit: Path) -> dict[str, list[str]]:
    """For each variable, the folder that goes ahead of the user's, then any that go behind them."""
    return {
        "PATH": [str(toolkit / "bin")],
        "PYTHONPATH": [str(python_folder(toolkit))],
        # Installed vendors come last, so that a set_env.bash wins whether it was sourced before or after.
        "LD_LIBRARY_PATH": [str(toolkit / "lib64"), str(toolkit / "opp" / vendor.LIBRARY_LINKS)],
    }


def _environment_script(toolkit: Path) -> bytes:
    """What projects' own scripts source. It leaves the choice of SoC as it is."""
    lines = [f"export {name}={shlex.quote(value)}" for name, value in _folder_variables(toolkit).items()]
    for name, (first, *last) in _search_paths(toolkit).items():
        behind = "".join(shlex.quote(f":{folder}") for folder in last)
        lines.append(f'export {name}={shlex.quote(first)}"${{{name}:+:${name}}}"{behind}')
    return os.fsencode("\n".join(["# Source this file to use opsrepo's emulated toolkit.", *lines, ""]))


def _published_files(compiler: Compiler) -> dict[str, Path]:
    return {
        file.relative_to(folder).as_posix(): file
        for folder in compiler.each(lambda part: part.ensure(compiler), PARTS)
        for top in _PUBLISHED
        for file in (folder / top).rglob("*")
        if file.is_file()
    }


def _update_marker(toolkit: Path, **changes: object) -> None:
    facts = trees.toolkit_facts(toolkit)
    if facts.get("format", trees.TOOLKIT_FORMAT) != trees.TOOLKIT_FORMAT:
        raise UsageError(
            f"{toolkit} was made by a newer opsrepo. Upgrade opsrepo, or set OPSREPO_HOME to a new folder."
        )
    facts.update(format=trees.TOOLKIT_FORMAT, version=VERSION, python=sys.executable, default_soc=DEFAULT_SOC.name)
    write_file(toolkit / trees.TOOLKIT_MARKER, json.dumps({**facts, **changes}, indent=1, sort_keys=True) + "\n")
