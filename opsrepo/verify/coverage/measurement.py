"""Collects the counts of one run, and has gcov turn them into lines."""

import os
import re
import subprocess
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from opsrepo.files import decode_text, read_text
from opsrepo.model.errors import OpsrepoError
from opsrepo.model.soc import Soc
from opsrepo.project.operator import Operator
from opsrepo.toolchain.coverage import READER_VARIABLE, CoverageCompiler, notes_in
from opsrepo.verify.coverage.lines import Coverage, FileCoverage
from opsrepo.verify.coverage.sources import is_measured, unmeasured_sources

_ROW = re.compile(rb"^ *(?:-: *0:Source:(.*)|(-?\d+|#+|=+)\*?: *(\d+):)", re.MULTILINE)
_UNREADABLE = re.compile(rb"\.gc(?:no|da):(?:version|stamp mismatch|corrupted)|Invalid \.gc(?:no|da) File")
"""After these, a reader may still exit with 0, and say that nothing ran."""
_NO_STATEMENT = re.compile(r"[\s{};]*(?://|$)|\s*(?:\w*TILING_DATA_(?:FIELD_)?DEF|REGISTER_TILING_DATA_CLASS)")
"""A lone brace has code only for destructors and exceptions. That of these macros is the toolkit's."""


class Measurement:
    def __init__(self, folder: Path, compiler: CoverageCompiler) -> None:
        """`folder` is new, so no earlier run has counts in it."""
        self._folder = folder
        self._compiler = compiler
        self._reader = compiler.reader()
        self.variables = {"GCOV_PREFIX": str(folder), "GCOV_PREFIX_STRIP": "1000"}
        """For the processes that run operators."""

    def read(self, binaries: Iterable[Path], operators: Sequence[Operator], root: Path, soc: Soc) -> Coverage:
        """The code in `binaries` that has left no counts never ran."""
        notes = {name: content for binary in set(binaries) for name, content in notes_in(binary).items()}
        for name, content in notes.items():
            (self._folder / f"{name}.gcno").write_bytes(content)
        counts: dict[Path, Counter[int]] = {}
        for by_file in self._compiler.each(lambda name: self._counts(name, root), notes):
            for path, lines in by_file.items():
                counts.setdefault(path, Counter()).update(lines)
        files = [_file(path, counts[path], root) for path in _own(counts, operators)]
        files = [each for each in files if each.counts]
        known = {each.path for each in files}
        lacking = (path for each in operators for path in unmeasured_sources(each, soc, known))
        return Coverage(files, [os.path.relpath(path, root) for path in lacking])

    def _counts(self, name: str, root: Path) -> dict[Path, dict[int, int]]:
        command = [*self._reader, "--stdout", str(self._folder / f"{name}.gcno")]
        done = subprocess.run(command, cwd=root, env={**os.environ, "LC_ALL": "C"}, capture_output=True)
        if done.returncode or _UNREADABLE.search(done.stderr):
            raise OpsrepoError(
                f"{self._reader[0]} cannot read the line counts:\n{decode_text(done.stderr).strip()}\n"
                f"If it is not of the compiler's version, name the one that is in {READER_VARIABLE}."
            )
        found: dict[Path, dict[int, int]] = {}
        lines: dict[int, int] = {}
        for source, count, line in _ROW.findall(done.stdout):
            if source:
                lines = found.setdefault((root / os.fsdecode(source)).resolve(), {})
            else:
                # A template's lines come again for each instance. A crash can leave a derived count below 0.
                number = int(count) if count.isdigit() and int(count) < 2**62 else 0
                lines[int(line)] = max(lines.get(int(line), 0), number)
        return found


def _own(paths: Iterable[Path], operators: Sequence[Operator]) -> Iterator[Path]:
    return (path for path in sorted(paths) if path.is_file() and any(is_measured(path, each) for each in operators))


def _file(path: Path, counts: Counter[int], root: Path) -> FileCoverage:
    text = read_text(path).removesuffix("\n").split("\n")
    code = {at: counts[at] for at, line in enumerate(text, 1) if at in counts and not _NO_STATEMENT.match(line)}
    return FileCoverage(path, os.path.relpath(path, root), text, code)
