"""A compiler whose code counts the lines that it runs, in gcov's format.

Each object carries its own notes, the map from counters to lines. So a library that was up to date, or came from the
step cache, still tells exactly what it holds, and nothing that an earlier build left is taken for it.
"""

import base64
import os
import re
import shlex
import shutil
import uuid
import zlib
from collections.abc import Sequence
from pathlib import Path

from opsrepo.device.link.counts import DUMP, RESET
from opsrepo.model.errors import UsageError
from opsrepo.package.locations import cache_dir
from opsrepo.toolchain.compiler import Argument, CompileError, Compiler
from opsrepo.toolchain.parts import SDK

READER_VARIABLE = "GCOV"

_FLAG = "--coverage"
_SECTION = ".opsrepo.notes"
_MARK = b"opsrepo-coverage-notes "
_NOTES = re.compile(_MARK + rb"([0-9a-f]{32}) ([\w+/=]+);")
_GCC_FLAGS = (
    # g++ would fold branches away before it places the counters, and lines that never ran would vanish.
    *("-fno-early-inlining", "-fdisable-tree-early_optimizations", "-fkeep-static-functions"),
    # These make up for that later, so that a `static const` member with no definition still links.
    *("-finline-small-functions", "-ftree-pre"),
)
_PASS_NOTE = re.compile(r"^cc1plus: .*tree-early_optimizations.*\n?", re.MULTILINE)
_RUNTIME = (
    _FLAG,
    f"-Wl,--undefined=__gcov_dump,--undefined=__gcov_reset,--defsym={DUMP}=__gcov_dump,--defsym={RESET}=__gcov_reset",
)


class CoverageCompiler(Compiler):
    """The flag gives it a build folder and cache entries of its own. The toolkit's parts are built without it."""

    def __init__(self, jobs: int | None = None, flags: Sequence[str] = (), verbose: bool = False) -> None:
        # A launcher may compile elsewhere, and leave the notes there.
        super().__init__(jobs, [*flags, _FLAG], (), verbose)

    def reader(self) -> list[str]:
        """The gcov command that understands this compiler's files."""
        if given := shlex.split(os.environ.get(READER_VARIABLE, "")):
            command = given
        elif self.is_clang:
            command = [self.run([*self.command, "-print-prog-name=llvm-cov"], "cannot ask the compiler"), "gcov"]
        else:
            folder, name = os.path.split(os.path.realpath(self.command[0]))
            beside, is_named_so = re.subn(r"[gc]\+\+", "gcov", name)
            command = [os.path.join(folder, beside) if is_named_so else "gcov"]
        if shutil.which(command[0]) is None:
            raise UsageError(
                f"--cov needs {command[0]}, which was not found. Install it (Debian, Ubuntu: apt install "
                f"{'llvm' if self.is_clang else 'gcc'}), or name this compiler's gcov in {READER_VARIABLE}."
            )
        return command

    def run(
        self,
        command: Sequence[Argument],
        failure: str,
        cwd: Path | None = None,
        environment: dict[str, str] | None = None,
    ) -> str:
        words = [word for word in command if word != _FLAG]
        if _FLAG in command and ("-c" in words or "-S" in words):
            return self._compile_with_notes(words, failure, cwd)
        links = "-o" in words and not {"-c", "-S", "-E", "-r"} & set(words)
        inputs = (word for word in words if isinstance(word, Path) and word.is_file())
        if links and any(_MARK in path.read_bytes() for path in inputs):
            words += _RUNTIME
        try:
            return super().run(words, failure, cwd, environment)
        except CompileError as error:
            if "libclang_rt.profile" not in str(error):
                raise
            raise UsageError(
                "--cov needs clang's profile library. Install it (Debian, Ubuntu: apt install libclang-rt-dev; "
                "openEuler: dnf install compiler-rt), or use g++."
            ) from None

    def _compile_with_notes(self, words: list[Argument], failure: str, cwd: Path | None) -> str:
        # The counts are named after the output, so its name must be that of no other object.
        at = words.index("-o") + 1
        output = Path(words[at])
        words[at] = made = output.with_name(f"{uuid.uuid4().hex}.o")
        notes = made.with_suffix(".gcno")
        try:
            printed = super().run([*words, *self._counting_flags()], failure, cwd)
            record = b"%s%s %s;" % (_MARK, made.stem.encode(), base64.b64encode(zlib.compress(notes.read_bytes())))
            if "-S" in words:
                with made.open("ab") as assembly:
                    assembly.write(b'\t.section %s\n\t.ascii "%s"\n' % (_SECTION.encode(), record))
            else:
                notes.write_bytes(record)
                super().run(["objcopy", f"--add-section={_SECTION}={notes}", made], failure)
            made.replace(output)
        except CompileError as error:
            raise CompileError(_PASS_NOTE.sub("", str(error))) from None
        finally:
            made.unlink(missing_ok=True)
            notes.unlink(missing_ok=True)
        return _PASS_NOTE.sub("", printed)

    def _counting_flags(self) -> list[str]:
        others = ("/usr/include", SDK, cache_dir() / "toolkit")
        patterns = ("^" + re.sub(r"[^\w/-]+", "[^/]+", f"{folder}/", flags=re.ASCII) for folder in others)
        # Atomic updates would reach the device as a kernel's own atomics.
        flags = [_FLAG, "-fprofile-update=single", f"-fprofile-exclude-files={';'.join(patterns)}"]
        return flags if self.is_clang else [*flags, *_GCC_FLAGS]


def notes_in(binary: Path) -> dict[str, bytes]:
    """For each object in it, by the name that its counts have: the content of its .gcno file."""
    found = _NOTES.findall(binary.read_bytes())
    return {name.decode(): zlib.decompress(base64.b64decode(content)) for name, content in found}
