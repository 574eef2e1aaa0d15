"""Looks for host code in the kernels of a program's source, and for calls of device functions in its host code."""

import functools
import re
from collections.abc import Sequence
from pathlib import Path

from opsrepo.model.errors import OpsrepoError
from opsrepo.model.finding import Finding
from opsrepo.model.soc import Soc
from opsrepo.toolchain.compiler import CompileError, Compiler
from opsrepo.toolchain.host_code.check import EVERY_CALL_KEPT, demangle, not_checked, reported
from opsrepo.toolchain.host_code.outline import Outline
from opsrepo.toolchain.host_code.suspicion import program_may_hold_host_code
from opsrepo.toolchain.kernels.rewritten import compile_preprocessed, preprocess_program
from opsrepo.toolchain.kernels.ub_arrays import rewrite_ub_arrays
from opsrepo.toolchain.programs.definitions import without_kept_words
from opsrepo.toolchain.programs.launches import with_launch_calls

_DEVICE, _HOST = "__attribute__((no_instrument_function))", "__attribute__((opsrepo_host))"
_MARKS = {
    **dict.fromkeys(("__aicore__", "__global__", "__vector__", "__cube__"), _DEVICE),
    "__host__": _HOST,
    "__host_aicore__": f"{_HOST} {_DEVICE}",
}
"""What device_marks.h does for an operator."""
_FIRST = ("-include", "opsrepo/program.h", "-include", "opsrepo/kept_words.h")
"""Ahead of the user's -include, whose functions need their marks too."""
_LAST = (*EVERY_CALL_KEPT, "-DOPSREPO_PROGRAM_MARKS", "-fno-profile-arcs", "-fno-test-coverage", "-w")


class ProgramCheck:
    def __init__(self, compiler: Compiler, soc: Soc, cwd: Path, source: Path, folder: Path) -> None:
        self._compiler, self._soc, self._cwd, self._source, self._folder = compiler, soc, cwd, source, folder
        self._units: list[tuple[str, Sequence[str]]] = []

    def note(self, preprocessed: str, flags: Sequence[str]) -> None:
        """Of the source, once for each kind of core."""
        self._units.append((preprocessed, flags))

    def warnings(self) -> str:
        """Errors are raised."""
        found = reported(each for unit in self._compiler.each(self._examine, enumerate(self._units)) for each in unit)
        lines = "\n".join(map(str, found))
        if any(each.severity == "error" for each in found):
            raise OpsrepoError(f"the chip's compiler would refuse {self._source}:\n{lines}")
        return lines

    def _examine(self, numbered: tuple[int, tuple[str, Sequence[str]]]) -> list[Finding]:
        number, (text, flags) = numbered
        if not any(word in text for word in _MARKS):
            return []
        outline = self._outline(_marked(text))
        if not program_may_hold_host_code(outline, self._soc):
            return []
        try:
            return self._judge(flags, self._folder / f"marked_{number}.ii")
        except CompileError as error:
            return [not_checked(error, outline.place(max(outline.code.find(_DEVICE), 0)), self._cwd)]

    def _judge(self, flags: Sequence[str], scratch: Path) -> list[Finding]:
        from opsrepo.toolchain.host_code.assembly import Assembly
        from opsrepo.toolchain.host_code.rules import Judge
        from opsrepo.toolchain.host_code.sides import Sides

        # Places are compared with the preprocessor's, so they must keep their real names.
        flags = [*_FIRST, *(each for each in flags if not re.match(r"-f\w+-prefix-map=", each)), *_LAST]
        text, _ = preprocess_program(self._compiler, self._source, flags, self._cwd, scratch)
        text, output = _marked(rewrite_ub_arrays(text)), scratch.with_suffix(".s")
        compile_preprocessed(
            self._compiler, with_launch_calls(text, flags), self._source, output, flags, self._cwd, scratch
        )
        assembly, outline = Assembly(output.read_text("utf-8", "surrogateescape")), self._outline(text)
        names = functools.partial(demangle, self._compiler)
        sides = Sides(assembly, outline, self._cwd, names)
        judge = Judge(assembly, sides.device_only, outline, self._soc, self._cwd, names, is_program=True)
        return [*judge.findings(), *judge.calls_from_host(sides.host_only, sides.device_only)]

    def _outline(self, marked: str) -> Outline:
        return Outline(f"opsrepo_marks_begin\n{marked}", self._cwd)


def _marked(preprocessed: str) -> str:
    return without_kept_words(re.sub(rf"\b(?:{'|'.join(_MARKS)})\b", lambda word: _MARKS[word[0]], preprocessed))
