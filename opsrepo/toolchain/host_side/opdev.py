"""Builds hand-written aclnn code, and links the library that holds an operator's aclnn functions."""

import re
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from opsrepo.codegen.level0 import level0_source
from opsrepo.files import write_file
from opsrepo.toolchain.compiler import Argument, Compiled, Compiler
from opsrepo.toolchain.host_side.library import HOST_INCLUDE_DIRS, repository_flags
from opsrepo.toolchain.parts import BASE_INCLUDE, SDK, Part, compile_sdk_sources
from opsrepo.toolchain.symbols import linked_symbols
from opsrepo.toolchain.toolkits.acl import ACL, ACL_INCLUDE

_INCLUDE = SDK / "opdev" / "include"
_SOURCES = SDK / "opdev" / "src"
_PRELUDE = "opsrepo/opdev/prelude.h"

INCLUDE_DIRS = (_INCLUDE, _INCLUDE / "aclnn", ACL_INCLUDE, ACL_INCLUDE / "aclnn", *HOST_INCLUDE_DIRS)
_CODE_FLAGS = ("-O0", "-g1", "-ffunction-sections", "-fdata-sections", "-pthread")
"""The precompiled header is used only where these match."""

_NEEDS_SUPPORT = re.compile(r"_ZN?K?(2op|4l0op|7opsrepo|\d+acl[A-Z]|14UniqueExecutor|19CommonOpExecutorRun)")
_LEVEL0 = "_ZN4l0op"
_IN_PRELUDE = ("opdev/*.h", "aclnn/*.h", "aclnn/opdev/*.h", "acl/*.h", "securec.h")


def toolkit_flags(compiler: Compiler, folder: Path, precompiled: bool = True) -> list[str]:
    return [
        *_CODE_FLAGS,
        *(f"-I{directory}" for directory in (*([folder / "include"] if precompiled else []), *INCLUDE_DIRS)),
        *OPDEV.prefix_maps(compiler),
    ]


def _build(compiler: Compiler, folder: Path) -> None:
    flags = toolkit_flags(compiler, folder)
    compiler.compile(_INCLUDE / _PRELUDE, folder / "include" / f"{_PRELUDE}.gch", ["-c", *flags])
    compile_sdk_sources(compiler, sorted(_SOURCES.glob("*.cpp")), folder, [*flags, "-g0", "-include", _PRELUDE])


OPDEV = Part("opdev", (Path(__file__), SDK / "opdev", ACL_INCLUDE, SDK / "host" / "include", BASE_INCLUDE), _build)
"""The precompiled header, and the objects of the opdev classes. Each library gets its own copy of those, so that only
the C functions of opsrepo/opdev_call.h lie between a stored package and the toolkit."""


def _replaces_ours(folder: Path) -> bool:
    """Whether it has its own copy of a header that is precompiled. The prelude is then read anew, and finds that."""
    names = (header.relative_to(folder) for pattern in _IN_PRELUDE for header in folder.glob(pattern))
    return any((ours / name).is_file() for name in names for ours in INCLUDE_DIRS)


def opdev_flags(compiler: Compiler, root: Path, include_dirs: Iterable[Path]) -> list[str]:
    """For a compiler that runs in `root`. A repository's own header wins over ours of the same name."""
    # This folder declares level-0 functions. It may also hold stand-ins for the core headers, which must not win.
    stub = root / "common" / "stub" / "op_api"
    include_dirs = [*include_dirs, *([] if _replaces_ours(stub) else [stub])]
    return [
        *repository_flags(root, include_dirs),
        *toolkit_flags(compiler, OPDEV.folder(compiler), precompiled=not any(map(_replaces_ours, include_dirs))),
        f"-I{stub}",
        "-include",
        _PRELUDE,
        *compiler.flags,
    ]


def compile_api_source(
    compiler: Compiler, source: Path, output: Path, root: Path, include_dirs: Iterable[Path]
) -> Compiled:
    OPDEV.ensure(compiler)
    return compiler.compile(source, output, ["-c", *opdev_flags(compiler, root, include_dirs)], cwd=root)


def weaken(compiler: Compiler, original: Path, output: Path) -> None:
    """Copies an object, so that the copy's definitions yield to others of the same name."""
    options = [f"--weaken-symbol={name}" for name in sorted(linked_symbols(compiler, [original], "--defined-only"))]
    with tempfile.TemporaryDirectory(prefix="opsrepo-weak-") as folder:
        write_file(Path(folder, "options"), "\n".join(options))
        compiler.run(["objcopy", f"@{folder}/options", original, Path(folder, "copy.o")], f"cannot copy {original}")
        write_file(output, Path(folder, "copy.o").read_bytes())


def class_objects(compiler: Compiler) -> list[Path]:
    return sorted((OPDEV.ensure(compiler) / "objects").glob("[!.]*.o"))


def support_objects(compiler: Compiler, objects: Sequence[Path], work_dir: Path) -> list[Path]:
    """What must be linked with these: the opdev classes, and a way to each built-in function that they call."""
    if not objects:
        return []
    missing = linked_symbols(compiler, objects, "--undefined-only")
    if not any(map(_NEEDS_SUPPORT.match, missing)):
        return []
    support = class_objects(compiler)
    called = sorted(
        name for name in missing - linked_symbols(compiler, objects, "--defined-only") if name.startswith(_LEVEL0)
    )
    if not called:
        return support
    signatures = compiler.run(["c++filt", *called], "cannot read the names of l0op functions").splitlines()
    write_file(work_dir / "level0.cpp", level0_source(dict(zip(called, signatures, strict=True))))
    compiler.compile(Path("level0.cpp"), work_dir / "level0.o", ["-c", f"-I{_INCLUDE}"], cwd=work_dir)
    return [work_dir / "level0.o", *support]


def link_api_library(compiler: Compiler, objects: Sequence[Path], output: Path) -> None:
    """It names the toolkit's libraries without a path, so that it runs against whichever the program loads."""
    flags: list[Argument] = ["-shared", "-pthread", f"-Wl,-soname,{output.name},--no-undefined,--gc-sections"]
    flags += ["-Xlinker", f"--version-script={_SOURCES / 'exports.map'}", "-Wl,-Bsymbolic-functions"]
    libraries = [f"-L{ACL.folder(compiler) / 'lib64'}", "-lnnopbase", "-Wl,--as-needed", "-lascendcl", "-ldl"]
    objects = list(dict.fromkeys(objects))
    with tempfile.TemporaryDirectory(prefix="opsrepo-link-") as work_dir:
        support = support_objects(compiler, objects, Path(work_dir))
        compiler.link([*objects, *support, *flags, *libraries], output)
