"""A precompiled header for the two lines with which most examples begin. It halves their compilation."""

import re
from pathlib import Path

from opsrepo.files import decode_text, write_file
from opsrepo.toolchain.compiler import Compiler
from opsrepo.toolchain.cpp_text import code_only
from opsrepo.toolchain.parts import Part

EXAMPLE_FLAGS = ("-g1", "-pthread")
"""The precompiled header is used only where these match."""

_HEADER = "opsrepo/example_prelude.h"
_LINES = "#include <iostream>\n#include <vector>\n"
_BEGINNING = re.compile(r"\s*#include *<iostream>\s*#include *<vector>")
_BEGINNING_BYTES = 8192


def _build(compiler: Compiler, folder: Path) -> None:
    write_file(folder / _HEADER, _LINES)
    compiler.compile(folder / _HEADER, folder / f"{_HEADER}.gch", ["-c", *EXAMPLE_FLAGS])


EXAMPLE_PRELUDE = Part("example", (Path(__file__),), _build)


def suits_prelude(compiler: Compiler, source: Path) -> bool:
    """Only if the source says the same itself, so the header neither mends a missing #include nor precedes a macro."""
    try:
        with source.open("rb") as file:
            beginning = decode_text(file.read(_BEGINNING_BYTES))
    except OSError:
        return False
    return not compiler.is_clang and bool(_BEGINNING.match(code_only(beginning)))


def prelude_flags(compiler: Compiler) -> list[str]:
    return [f"-I{EXAMPLE_PRELUDE.folder(compiler)}", "-include", _HEADER]
