"""Looks for host code in the units that a kernel's library was compiled from."""

import functools
import re
import tempfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from opsrepo.model.finding import Finding
from opsrepo.model.kernel import HOST_CODE, Place
from opsrepo.model.soc import Soc
from opsrepo.toolchain.compiler import Argument, CompileError, Compiler
from opsrepo.toolchain.host_code.outline import Outline
from opsrepo.toolchain.host_code.suspicion import may_hold_host_code

Translate = Callable[[str, str, Sequence[Argument]], str]

_MARKED = ("-DOPSREPO_MARKS", "-w")
EVERY_CALL_KEPT = (
    *("-S", "-O0", "-g1", "-finstrument-functions", "-fno-sanitize=all", "-fno-lto", "-fno-builtin"),
    *("-Dalways_inline=unused", "-D__always_inline__=unused"),
    "-DOPSREPO_WITHOUT_ASSERT",  # as in a build for the chip
    "-fno-trapping-math",  # or g++ leaves 1.0 / 0.0 to run time
)
_FINDINGS_KEPT = 20


class HostCodeCheck:
    def __init__(self, compiler: Compiler, soc: Soc, root: Path, translate: Translate) -> None:
        self._compiler, self._soc, self._root, self._translate = compiler, soc, root, translate
        self.scanned = ""
        """The preprocessor's output in the scan for keys."""
        self._units: dict[str, tuple[str, list[Argument]]] = {}

    def note(self, name: str, text: str, flags: Sequence[Argument]) -> None:
        """Of each compilation that succeeds."""
        if name.startswith(("entry", "key_", "cube_key_")):
            self._units[name] = text, [flag for flag in flags if flag != "-c"]

    def findings(self, entry: Place, key_is_constant: bool) -> tuple[Finding, ...]:
        scanned = Outline(self.scanned, self._root)
        is_suspect = may_hold_host_code(scanned, self._soc)

        def examine(name: str) -> list[Finding]:
            text, flags = self._units[name]
            # The scan does not see what an #if keeps for one key, or for cube cores.
            if not (key_is_constant or flags):
                return self._judge(name, scanned, entry) if is_suspect else []
            outline = Outline(self._translate(f"marked_{name}", text, [*flags, "-E", *_MARKED]), self._root)
            return self._judge(name, outline, entry) if may_hold_host_code(outline, self._soc) else []

        return reported(each for findings in self._compiler.each(examine, self._units) for each in findings)

    def _judge(self, name: str, outline: Outline, entry: Place) -> list[Finding]:
        from opsrepo.toolchain.host_code.assembly import Assembly
        from opsrepo.toolchain.host_code.rules import Judge

        text, flags = self._units[name]
        try:
            assembly = Assembly(self._translate(f"marked_{name}", text, [*flags, *_MARKED, *EVERY_CALL_KEPT]))
        except CompileError as error:
            return [not_checked(error, entry, self._root)]
        entries = [each for each in assembly.functions() if re.search(r"opsrepo_(?:cube_)?entry_\d", each)]
        names = functools.partial(demangle, self._compiler)
        return Judge(assembly, entries, outline, self._soc, self._root, names).findings()


def reported(found: Iterable[Finding]) -> tuple[Finding, ...]:
    """The first few, errors first. The last names the way out."""
    kept = sorted({*found}, key=lambda each: (each.severity, each.file, each.line, each.message))[:_FINDINGS_KEPT]
    way_out = "if the chip's compiler takes this, set OPSREPO_CHECKS=no-host-code"
    return (*kept[:-1], *(replace(last, details=(*last.details, way_out)) for last in kept[-1:]))


def not_checked(error: CompileError, entry: Place, root: Path) -> Finding:
    reasons = [line.partition("error: ")[2] for line in str(error).splitlines() if "error: " in line]
    message = "this kernel was not checked for host code, as it compiles only with the compiler's shortcuts"
    return Finding(entry.file.removeprefix(f"{root}/"), entry.line, "warning", HOST_CODE, message, tuple(reasons[:1]))


def demangle(compiler: Compiler, symbols: Sequence[str]) -> list[str]:
    if not symbols:
        return []
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as listing:
        print(*symbols, sep="\n", file=listing, flush=True)
        return compiler.run(["c++filt", "--no-params", f"@{listing.name}"], "cannot read names").splitlines()
