"""Precompiles the #include lines with which a source begins. They are most of the work of compiling it."""

import functools
import re
from collections.abc import Sequence
from pathlib import Path

from opsrepo.files import write_file
from opsrepo.fingerprints import digest_of
from opsrepo.model.soc import Soc
from opsrepo.toolchain.cache import prune_daily
from opsrepo.toolchain.compiler import CompileError, Compiler
from opsrepo.toolchain.host_side.library import HOST
from opsrepo.toolchain.kernels.simt_functions import PURE_SIMT
from opsrepo.toolchain.parts import SDK, Part
from opsrepo.toolchain.programs.parts import support_part

_INCLUDE = re.compile(r'(?:\s|//.*\n|/\*(?:[^*]|\*(?!/))*\*/)*#[ \t]*include[ \t]*[<"]([\w./-]+)[>"]')
_CHANGES_CODE = re.compile(r"-(?:O|g|f|m|std=|D_GLIBCXX)")
_HEADER = "prelude.h"


def prelude_flags(
    compiler: Compiler, soc: Soc, source: Path, text: str, ours: Sequence[str], theirs: Sequence[str]
) -> list[str]:
    """They go before all others. `ours` are the toolkit's flags, and `theirs` the user's."""
    names = _leading_headers(text, [source.parent, *_folders(theirs)], _folders(ours))
    is_long = PURE_SIMT in ours or any(name == "kernel_operator.h" or name.startswith("simt_api/") for name in names)
    # clang++ would not take it, and a launcher may compile on another computer.
    if not is_long or compiler.is_clang or compiler.launcher or "-include" in theirs:
        return []
    flags = [*ours, *(flag for flag in theirs if _CHANGES_CODE.match(flag) and flag != "-std=c++17")]
    lines = "".join(f"#include <{name}>\n" for name in ["opsrepo/program.h", *names])
    key = digest_of(lines, flags)
    support = support_part(soc)
    inputs = (Path(__file__), SDK / "acl" / "include", SDK / "graph" / "include", *support.inputs, *HOST.inputs)
    part = Part("prelude", inputs, functools.partial(_build, lines, flags), lambda: key)
    try:
        return ["-include", str(part.ensure(compiler) / _HEADER)]
    except CompileError:
        # The source's own compilation will say why, at its own line.
        return []


def _build(lines: str, flags: Sequence[str], compiler: Compiler, folder: Path) -> None:
    # Each takes tens of megabytes, and a user of bisheng may never run a build of ours.
    prune_daily()
    write_file(folder / _HEADER, lines)
    compiler.compile(folder / _HEADER, folder / f"{_HEADER}.gch", ["-c", *flags])


def _folders(flags: Sequence[str]) -> list[Path]:
    return [Path(found[1]) for flag in flags if (found := re.match(r"-(?:I|iquote|isystem|idirafter)(.+)", flag))]


def _leading_headers(text: str, their_folders: Sequence[Path], our_folders: Sequence[Path]) -> list[str]:
    """The toolkit's and the standard library's, up to the first other line: that may change what follows."""
    names, at = [], 0
    while found := _INCLUDE.match(text, at):
        name, at = found[1], found.end()
        is_known = re.fullmatch(r"\w+", name) or any((folder / name).is_file() for folder in our_folders)
        if not is_known or any((folder / name).is_file() for folder in their_folders):
            break
        names.append(name)
    return names
