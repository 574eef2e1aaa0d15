"""The libraries that users' programs link: libascendcl and libnnopbase."""

import shlex
import shutil
import sys
from pathlib import Path

from opsrepo.codegen.render import TEMPLATES, render
from opsrepo.files import copy_tree, write_file
from opsrepo.model.dtype import DTYPES
from opsrepo.toolchain.compiler import Compiler
from opsrepo.toolchain.kernels.harness import TOOLKIT_VARIABLE
from opsrepo.toolchain.parts import PACKAGE, SDK, Part, compile_sdk_sources

ACL_INCLUDE = SDK / "acl" / "include"
_SOURCES = SDK / "acl" / "src"


def _build(compiler: Compiler, folder: Path) -> None:
    write_file(folder / "objects" / "dtype_bits.h", render("dtype_bits.h.j2", dtypes=DTYPES))
    shared = [SDK / "base" / "src" / "json.cpp", _SOURCES / "request.cpp"]
    runtime = sorted((_SOURCES / "runtime").glob("*.cpp"))
    nnopbase = sorted((_SOURCES / "nnopbase").glob("*.cpp"))
    flags = ["-fvisibility=hidden", f"-I{ACL_INCLUDE}", f"-I{folder / 'objects'}"]
    in_runtime, in_nnopbase, in_both = compile_sdk_sources(compiler, [runtime, nnopbase, shared], folder, flags)
    lib64 = folder / "lib64"
    for name, own, libraries in (("ascendcl", in_runtime, ["-ldl"]), ("nnopbase", in_nnopbase, ["-lascendcl"])):
        link_flags = [
            "-shared",
            "-pthread",
            f"-Wl,-soname,lib{name}.so,-z,defs,-z,nodelete,-rpath,$ORIGIN",
            f"-L{lib64}",
        ]
        compiler.link([in_both, own, *link_flags, *libraries], lib64 / f"lib{name}.so")
    shutil.rmtree(folder / "objects")
    copy_tree(ACL_INCLUDE, folder / "include")
    write_device_launcher(folder)


ACL = Part(
    "acl",
    (
        Path(__file__),
        SDK / "acl",
        SDK / "base" / "src" / "json.cpp",
        SDK / "base" / "include" / "opsrepo" / "json.h",
        TEMPLATES / "dtype_bits.h.j2",
        PACKAGE / "model" / "dtype.py",
    ),
    _build,
)


def acl_libraries(compiler: Compiler) -> list[Path]:
    return [ACL.folder(compiler) / "lib64" / f"lib{name}.so" for name in ("ascendcl", "nnopbase")]


def write_device_launcher(toolkit: Path) -> Path:
    """Records which Python is the device. libascendcl runs this script, from beside its own lib64 folder."""
    # Replacing sys.path[0] keeps modules in the program's working directory from shadowing ours.
    code = (
        "import sys; sys.path[0] = sys.argv.pop(1); from opsrepo import startup; startup.prepare_process(); "
        "from opsrepo.runtime.server import main; main()"
    )
    command = shlex.join([sys.executable, "-c", code, str(PACKAGE.parent)])
    launcher = toolkit / "bin" / "opsrepo-device"
    # One BLAS thread: NumPy would start a pool on import, which costs every program time.
    variables = f"OPENBLAS_NUM_THREADS=1 {TOOLKIT_VARIABLE}={shlex.quote(str(toolkit))}"
    # Ctrl-C is the program's to handle, even while Python starts.
    write_file(launcher, f'#!/bin/sh\ntrap "" INT\n{variables} exec {command} "$@"\n', executable=True)
    return launcher
