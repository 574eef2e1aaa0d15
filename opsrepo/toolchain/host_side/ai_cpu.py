"""Builds AI CPU kernels."""

import re
from collections.abc import Iterable
from pathlib import Path

from opsrepo.toolchain.compiler import Compiled, CompileError, Compiler
from opsrepo.toolchain.errors.missing_apis import advised, full_text
from opsrepo.toolchain.host_side.graph import GUARD_FLAGS
from opsrepo.toolchain.host_side.library import HOST, compile_host_source, host_flags, link_host_library, toolkit_flags
from opsrepo.toolchain.parts import SDK, Part

_INCLUDE = SDK / "aicpu" / "include"
_EIGEN_FOLDERS = (Path("/usr/local/include/eigen3"), Path("/usr/include/eigen3"))
_PRELUDE = "opsrepo/aicpu/prelude.h"


def _flags(compiler: Compiler) -> list[str]:
    """Kernels instantiate Eigen so often that g++ would take gigabytes if it collected its garbage as late as usual."""
    frugal = () if compiler.is_clang else ("--param=ggc-min-expand=20", "--param=ggc-min-heapsize=400000")
    # Eigen's vector types are of no use to plain loops, and draw pages of warnings.
    return ["-Og", "-DEIGEN_DONT_VECTORIZE", *frugal]


def _build(compiler: Compiler, folder: Path) -> None:
    HOST.ensure(compiler)
    plain = Compiler(compiler.jobs)
    # The sanitizer would write this machine's paths into packages.
    flags = ["-c", "-Wall", *GUARD_FLAGS, *host_flags(plain, folder, [_INCLUDE]), "-g0", "-fno-sanitize=all"]
    compiler.compile(SDK / "aicpu" / "src" / "aicpu.cpp", folder / "entry.o", flags)
    folders = (f"-I{each}" for each in ai_cpu_include_dirs([]))
    flags = ["-c", *folders, *toolkit_flags(plain, HOST.folder(plain)), *_flags(plain)]
    compiler.compile(_INCLUDE / _PRELUDE, folder / "include" / f"{_PRELUDE}.gch", flags)


AI_CPU = Part("aicpu", (Path(__file__), SDK / "aicpu", SDK / "graph" / "src" / "served_call.h", *HOST.inputs), _build)


def ai_cpu_include_dirs(repository_dirs: Iterable[Path], host_dirs: Iterable[Path] = ()) -> list[Path]:
    """Kernels take their half-precision types from Eigen, which comes from the system.

    The folders of host code come last, since they hold other headers of such names as log.h.
    """
    eigen = (folder for folder in _EIGEN_FOLDERS if folder.is_dir())
    return [*dict.fromkeys((*repository_dirs, _INCLUDE, *eigen, *host_dirs))]


def compile_ai_cpu_source(
    compiler: Compiler, source: Path, output: Path, root: Path, include_dirs: Iterable[Path]
) -> Compiled:
    """`include_dirs` come from `ai_cpu_include_dirs`."""
    folder = AI_CPU.ensure(compiler)
    try:
        more = [*_flags(compiler), "-include", _PRELUDE]
        return compile_host_source(compiler, source, output, root, [folder / "include", *include_dirs], more)
    except CompileError as error:
        if re.search(r"fatal error: .*Eigen/", full_text(error)):
            raise advised(
                error,
                "This AI CPU kernel needs Eigen. Install it (Debian, Ubuntu: apt install libeigen3-dev; "
                "openEuler, Fedora: dnf install eigen3-devel), or leave AI CPU kernels out of a package with "
                "--noaicpu.",
            ) from None
        raise


def link_ai_cpu_library(compiler: Compiler, objects: Iterable[Path], output: Path) -> None:
    link_host_library(compiler, [AI_CPU.ensure(compiler) / "entry.o", *objects], output)
