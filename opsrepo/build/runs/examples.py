"""Compiles an operator's examples into ordinary executables."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from opsrepo.build.engine.step import Step, StepResult
from opsrepo.build.operators.operator import OperatorBuild
from opsrepo.files import read_text
from opsrepo.toolchain.compiler import Argument
from opsrepo.toolchain.host_side import opdev
from opsrepo.toolchain.parts import BASE_INCLUDE, Part
from opsrepo.toolchain.programs.example_prelude import EXAMPLE_FLAGS, EXAMPLE_PRELUDE, prelude_flags, suits_prelude
from opsrepo.toolchain.run_path import run_path_flags
from opsrepo.toolchain.toolkits.acl import ACL, ACL_INCLUDE, acl_libraries

_BUILT_IN_APIS = ACL_INCLUDE.parent / "built_in"
_USES_OPDEV = re.compile(r"^[ \t]*#[ \t]*include.*opdev/(?!op_errno)", re.MULTILINE)


@dataclass(frozen=True)
class Linkage:
    """What an example is built against, besides ACL."""

    name: str
    """Keeps the executables of different linkages apart."""
    include_dirs: Sequence[Path]
    libraries: Sequence[Path]
    parts: Sequence[Part] = ()
    after: Sequence[str] = ()
    built_in_prototypes: Sequence[Path] = ()
    """Headers whose operators CANN's own headers declare, since they are in its built-in package."""


def executable_of(build: OperatorBuild, source: Path, linkage: Linkage) -> Path:
    return (
        build.folder
        / "examples"
        / linkage.name
        / source.relative_to(build.operator.folder / "examples").with_suffix("")
    )


def example_step(build: OperatorBuild, source: Path, linkage: Linkage) -> Step:
    context, executable = build.context, executable_of(build, source, linkage)
    include_dirs = [*linkage.include_dirs, ACL_INCLUDE, ACL_INCLUDE / "aclnn", BASE_INCLUDE]
    flags = [*EXAMPLE_FLAGS, *(f"-I{folder}" for folder in include_dirs), *context.compiler.flags]
    # Last of all, so that a repository's own header of the same name wins.
    uses_opdev = source.is_file() and bool(_USES_OPDEV.search(read_text(source)))
    flags += [f"-idirafter{folder}" for folder in (_BUILT_IN_APIS, *(opdev.INCLUDE_DIRS if uses_opdev else ()))]
    if os.uname().machine == "x86_64" and not context.compiler.is_clang:
        # Examples are often written on Arm servers, where g++ has this name for the same type.
        flags.append("-D__fp16=_Float16")
    link_flags = _link_flags([*linkage.libraries, *acl_libraries(context.compiler)], executable)
    parts = (ACL, *linkage.parts, *([opdev.OPDEV] if uses_opdev else []))
    prelude = prelude_flags(context.compiler) if suits_prelude(context.compiler, source) else []
    parts += (EXAMPLE_PRELUDE,) if prelude else ()
    forced = [word for header in _unincluded(linkage.built_in_prototypes, source) for word in ("-include", str(header))]
    compile_flags = [*flags, *prelude, *forced]
    toolkit = [*map(context.folder_of, parts)]

    def compile_and_link() -> StepResult:
        classes = [*opdev.class_objects(context.compiler), "-Wl,--gc-sections"] if uses_opdev else []
        linked: list[Argument] = [*map(str, classes), *link_flags]
        return StepResult.of([context.compiler.compile(source, executable, compile_flags, context.root, linked)])

    return Step(
        "example",
        f"{build.subject}/{executable.relative_to(build.folder / 'examples')}",
        compile_and_link,
        inputs=[source, *(each for each in linkage.libraries if each.parent.parent not in toolkit)],
        outputs=[executable],
        after=[*context.needs(*parts), *linkage.after],
        settings=context.settings(*parts, extra=[*flags, *forced, *link_flags, build.header_names]),
        cached=True,
        editor_commands=lambda: {source: flags + forced},
    )


def _unincluded(prototypes: Sequence[Path], source: Path) -> list[Path]:
    """Unless the example declares operators itself."""
    declares = prototypes and re.search(r"^[ \t]*(REG_OP\b|#[ \t]*include.*_proto)", read_text(source), re.MULTILINE)
    return [] if declares else list(prototypes)


def _link_flags(libraries: Sequence[Path], executable: Path) -> list[Argument]:
    # RPATH, unlike RUNPATH, beats LD_LIBRARY_PATH, which may name a real CANN or an installed vendor.
    flags: list[Argument] = ["-pthread", "-Wl,--disable-new-dtags"]
    for folder in dict.fromkeys(library.parent for library in libraries):
        flags += [f"-L{folder}", *run_path_flags(folder, executable)]
    return [*flags, *(f"-l{library.stem.removeprefix('lib')}" for library in libraries), "-ldl"]
