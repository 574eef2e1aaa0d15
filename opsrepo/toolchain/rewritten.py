"""Compiles a source that holds Ascend C which is not C++. The user's files are never changed."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from opsrepo.files import replacing, write_file
from opsrepo.toolchain.compiler import COMMON_FLAGS, Argument, Compiled, Compiler
from opsrepo.toolchain.ub_arrays import KEEP_QUALIFIER, rewrite_ub_arrays


def compile_rewritten(
    compiler: Compiler,
    unit: Path,
    output: Path,
    flags: Sequence[Argument],
    cwd: Path,
    rewrite: Callable[[str], str] = str,
) -> Compiled:
    """Makes an object. The preprocessor goes first, and its line markers keep every line where the user wrote it."""
    expanded = output.with_suffix(".ii")
    try:
        read = compiler.compile(unit, expanded, ["-E", KEEP_QUALIFIER, *flags], cwd)
        write_file(expanded, os.fsencode(rewrite(rewrite_ub_arrays(os.fsdecode(expanded.read_bytes())))))
        with replacing(output) as temporary:
            arguments: list[Argument] = [*COMMON_FLAGS, "-c", expanded, *_without_preprocessor(flags), "-o", temporary]
            warnings = compiler.launch(arguments, f"cannot compile {unit}", cwd)
    finally:
        expanded.unlink(missing_ok=True)
    return Compiled(read.inputs, "\n".join(filter(None, [read.warnings, warnings])))


def _without_preprocessor(flags: Sequence[Argument]) -> list[str]:
    words = list(map(str, flags))
    pairs = zip(["", *words], words, strict=False)
    return [word for before, word in pairs if before != "-include" and not word.startswith(("-I", "-D", "-U", "-i"))]
