"""Compiles with a sanitizer, yet without leaving the names of folders in the object.

A sanitizer records the file of each check, and -ffile-prefix-map does not reach those names. Packages would then
differ with the folder that they were built in. So the names are shortened in the assembly.
"""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from opsrepo.files import replacing
from opsrepo.toolchain.compiler import Argument, Compiled, Compiler

_SOURCE_NAME = rb'(?=[^\n]*\.(?:cpp|cc|h|hpp|inc|inl)"$)'


def compile_relocatable(
    compiler: Compiler, source: Path, output: Path, flags: Iterable[Argument], cwd: Path, names: Mapping[Path, str]
) -> Compiled:
    """Makes an object. `names` gives what to write in place of each folder, with its trailing slash."""
    with replacing(output) as temporary:
        assembly = temporary.with_name(f"{temporary.name}.s")
        try:
            compiled = compiler.compile(source, assembly, ["-S", *flags], cwd)
            text = assembly.read_bytes()
            for folder in sorted(names, key=lambda folder: -len(folder.parts)):
                pattern = rb'^(\t\.(?:string|asciz)\s+")' + re.escape(_escaped(f"{folder}/")) + _SOURCE_NAME
                text = re.sub(pattern, rb"\g<1>" + names[folder].encode(), text, flags=re.MULTILINE)
            assembly.write_bytes(text)
            # clang's assembler records its working directory too.
            command = [*compiler.command, *(["-fdebug-compilation-dir=."] if compiler.is_clang else [])]
            compiler.run([*command, "-c", assembly, "-o", temporary], f"cannot assemble {source}", cwd)
        finally:
            assembly.unlink(missing_ok=True)
    return compiled


def _escaped(text: str) -> bytes:
    """As g++ and clang++ spell it in a string directive."""
    quoted = re.sub(rb'["\\]', rb"\\\g<0>", os.fsencode(text))
    return re.sub(rb"[^ -~]", lambda byte: b"\\%03o" % ord(byte[0]), quoted)
