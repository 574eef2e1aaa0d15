"""Compiles a source that holds Ascend C which is not C++. The user's files are never changed.

The preprocessor goes first, and its line markers keep every line where the user wrote it.
"""

import os
import re
from collections.abc import Collection, Sequence
from pathlib import Path

from opsrepo.files import read_text, replacing, write_file
from opsrepo.toolchain.compiler import COMMON_FLAGS, Argument, Compiled, CompileError, Compiler
from opsrepo.toolchain.kernels.mixed_choices import failing_lines, mixed_choices, with_common_types
from opsrepo.toolchain.kernels.simt_functions import rewrite_thread_functions
from opsrepo.toolchain.kernels.ub_arrays import KEEP_QUALIFIERS, declares_ub_arrays, rewrite_ub_arrays

_OWN_QUALIFIER = re.compile(r"^\s*#\s*define\s+__aicore__\s+\[aicore\]", re.MULTILINE)
_BARE_QUALIFIER = re.compile(r"(?<![\w\])])\[aicore\]")
"""What `__aicore__` stands for in the chip's compiler. Some kernels define it so themselves."""


def needs_rewriting(files: Collection[Path]) -> bool:
    return declares_ub_arrays(files) or any(_OWN_QUALIFIER.search(read_text(file)) for file in files)


def compile_rewritten(
    compiler: Compiler, unit: Path, output: Path, flags: Sequence[Argument], cwd: Path, has_arrays: bool
) -> Compiled:
    """Makes an object of a kernel that has SIMT functions, or `needs_rewriting`."""
    scratch = output.with_suffix(".ii")
    text, read = preprocess(compiler, unit, [*KEEP_QUALIFIERS * has_arrays, *flags], cwd, scratch)
    text = rewrite_thread_functions(rewrite_ub_arrays(_BARE_QUALIFIER.sub("", text)))
    warnings = compile_preprocessed(compiler, text, unit, output, flags, cwd, scratch)
    return Compiled(read.inputs, "\n".join(filter(None, [read.warnings, warnings])))


def compile_plain(
    compiler: Compiler, unit: Path, output: Path, flags: Sequence[Argument], cwd: Path, link_flags: Sequence[str]
) -> Compiled:
    """As `Compiler.compile`, for a kernel that is rewritten only if it turns out to have `mixed_choices`."""
    try:
        return compiler.compile(unit, output, flags, cwd, link_flags)
    except CompileError as error:
        if not mixed_choices(str(error)):
            raise
    scratch, compiled = output.with_suffix(".ii"), unit.with_suffix(".o") if link_flags else output
    text, read = preprocess(compiler, unit, [flag for flag in flags if flag not in ("-c", "-S")], cwd, scratch)
    warnings = compile_preprocessed(compiler, text, unit, compiled, flags, cwd, scratch)
    if link_flags:
        compiler.link([compiled, *link_flags, *compiler.flags], output)
        compiled.unlink()
    return Compiled(read.inputs, "\n".join(filter(None, [read.warnings, warnings])))


def header_kept(compiler: Compiler) -> list[str]:
    """Flags for -E. A precompiled header stays one, unless the text may be compiled on another computer."""
    return ["-fpch-preprocess"] * (not compiler.is_clang and not compiler.launcher)


def preprocess(
    compiler: Compiler, unit: Path, flags: Sequence[Argument], cwd: Path, scratch: Path
) -> tuple[str, Compiled]:
    try:
        read = compiler.compile(unit, scratch, ["-E", *header_kept(compiler), *flags], cwd)
        return os.fsdecode(scratch.read_bytes()), read
    finally:
        scratch.unlink(missing_ok=True)


def preprocess_program(
    compiler: Compiler, source: Path, flags: Sequence[Argument], cwd: Path, scratch: Path
) -> tuple[str, Compiled]:
    """A program's text keeps the word __aicore__, however the source defines it."""
    text, read = preprocess(compiler, source, flags, cwd, scratch)
    return _BARE_QUALIFIER.sub("__aicore__", text), read


def compile_preprocessed(
    compiler: Compiler, text: str, unit: Path, output: Path, flags: Sequence[Argument], cwd: Path, scratch: Path
) -> str:
    """Returns the warnings."""
    try:
        return _compile_text(compiler, text, unit, output, flags, cwd, scratch)
    except CompileError as error:
        lines = mixed_choices(str(error))
        if (mended := with_common_types(text, lines)) == text:
            raise
        try:
            return compile_preprocessed(compiler, mended, unit, output, flags, cwd, scratch)
        except CompileError as other:
            # An error in those lines would be about our text.
            raise (error if failing_lines(str(other)) & lines else other) from None


def _compile_text(
    compiler: Compiler, text: str, unit: Path, output: Path, flags: Sequence[Argument], cwd: Path, scratch: Path
) -> str:
    try:
        write_file(scratch, os.fsencode(text))
        with replacing(output) as temporary:
            arguments: list[Argument] = [*COMMON_FLAGS, "-c", scratch, *_without_preprocessor(flags), "-o", temporary]
            return compiler.launch([*arguments, *compiler.own_flags], f"cannot compile {unit}", cwd)
    finally:
        scratch.unlink(missing_ok=True)


def _without_preprocessor(flags: Sequence[Argument]) -> list[str]:
    words = list(map(str, flags))
    pairs = zip(["", *words], words, strict=False)
    return [word for before, word in pairs if before != "-include" and not word.startswith(("-I", "-D", "-U", "-i"))]
