"""Makes a failed compile or link into a short error, and tells an API that we lack from code that is simply wrong."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from opsrepo.model.errors import OpsrepoError
from opsrepo.model.finding import Finding
from opsrepo.toolchain.compiler import VERBOSE_VARIABLE, CompileError
from opsrepo.toolchain.errors.diagnostics import Diagnostic, read_refusal
from opsrepo.toolchain.errors.missing_areas import AREAS, is_among
from opsrepo.toolchain.errors.missing_names import (
    our_names,
    slip_of,
    why_header_lacks,
    why_name_lacks,
    why_symbol_lacks,
)
from opsrepo.toolchain.errors.short_errors import excerpt, told
from opsrepo.toolchain.errors.type_macros import type_macro_advice

_MISSED_NAME = (
    r"'(?P<name>\w+)' is not a member of '(?P<scope>[\w:]+)",
    r"'(?P<name>\w+)' in namespace '(?P<scope>[\w:]+)' does not name",
    r"'(?P<scope>[\w:]+)::(?P<name>\w+)' has not been declared",
    r"no \w+ named '(?P<name>\w+)' in (?:namespace )?'(?P<scope>[\w:]+)",
    r"'(?:const )?(?:class|struct) (?P<scope>[\w:]+).*' has no member named '(?P<name>\w+)'",
    r"'(?:::)?(?P<name>\w+)' (?:was not declared|has not been declared|does not name a|is not a namespace-name)",
    r"no arguments to '(?P<name>\w+)' that depend on a template parameter",
    r"(?:undeclared identifier|unknown type name|no template named) '(?P<name>\w+)'",
    r"(?:incomplete type|undefined template).*?[' ](?:AscendC|matmul|Ops::Base)(?:::\w+)*::(?P<name>\w+)<",
    r"'(?:AscendC|matmul|Ops::Base)(?:::\w+)*::(?P<name>\w+)<.*' has (?:initializer but )?incomplete type",
)
_MISSED_HEADER = re.compile(r"'?(\S+?)(?:: No such file|' file not found)")
_NOT_UNDERSTOOD = re.compile(r"expected |C\+\+ requires a type|variable (or field .* void|has incomplete type 'void')")
_FOR_CPU_DEBUGGING = r"no member named '(ToFile|Print|GetBaseAddr)'"
_FINDINGS_SHOWN = 10


class Explained(CompileError):
    """Its message is for people. Code that reads the compiler's words takes `full_text`."""

    def __init__(self, message: str, printed: str = "") -> None:
        super().__init__(message)
        self.printed = printed or message


class MissingApi(Explained):
    def __init__(self, message: str, findings: list[Finding], printed: str = "") -> None:
        super().__init__(message, printed)
        self.findings = findings


def full_text(error: Exception) -> str:
    return error.printed if isinstance(error, Explained) else str(error)


def advised(error: CompileError, advice: str) -> CompileError:
    """The same error, with a further line if `advice` is not empty."""
    message, printed = (f"{text}\n{advice}".rstrip() for text in (error, full_text(error)))
    if isinstance(error, MissingApi):
        return MissingApi(message, error.findings, printed)
    return Explained(message, printed) if isinstance(error, Explained) else CompileError(message)


def explain(message: str, root: Path, *, on_host: bool = False, macros: Collection[str] | None = None) -> Explained:
    """The error for a failed compile or link that ran in `root`.

    `on_host` is for sources that hold no kernel. `macros` are those that the build defines for an operator's kernel.
    """
    refusal = read_refusal(message)
    if not refusal.errors:
        return Explained(message)
    findings: dict[str, Finding] = {}
    others = []
    for error in refusal.errors:
        if reason := _why_lacking(error, root, on_host):
            place = error.place(root)
            file = os.path.normpath(root / place.file)
            findings.setdefault(reason, Finding(file, place.line or 1, "error", "unsupported", reason))
        else:
            others.append(error)
    shown, first = list(findings.values())[:_FINDINGS_SHOWN], refusal.errors[0]
    missed = (found["name"] for error in others if (found := _missed_name(error)))
    advice = [] if on_host else list(filter(None, [type_macro_advice(missed, macros)]))
    if os.environ.get(VERBOSE_VARIABLE, "") not in ("", "0"):
        lines = [message, *map(str, shown), *advice]
    else:
        if others and others[0] is first:
            told_of = [*told(first, root), *_spelling(first), *advice, *map(str, shown)]
            others.remove(first)
        else:
            told_of = [str(shown[0]), *excerpt(first, root), *map(str, shown[1:]), *advice]
        lines = [*refusal.heading, *told_of, _the_rest(others, len(findings) - len(shown)), *refusal.advice]
    text = "\n".join(lines)
    return MissingApi(text, shown, message) if shown else Explained(text, message)


def shortened(error: OpsrepoError, root: Path) -> OpsrepoError:
    """For any error of a build. Kernels have explained theirs already, so the compiler's are about host code."""
    is_raw = type(error) is CompileError and str(error).startswith(("cannot compile ", "cannot link "))
    return explain(str(error), root, on_host=True) if is_raw else error


def _the_rest(errors: Sequence[Diagnostic], findings: int) -> str:
    count = len(errors) + findings
    more = f"{count} more error{'s' * (count > 1)}. " if count else ""
    return f"{more}For all of the compiler's output, pass -v or set {VERBOSE_VARIABLE}=1."


def _missed_name(error: Diagnostic) -> re.Match[str] | None:
    return next(filter(None, (re.search(pattern, error.said.text) for pattern in _MISSED_NAME)), None)


def _suggestion(error: Diagnostic) -> str:
    found = re.search(r"did you mean (?:simply )?'([\w:]+)'", error.said.text)
    return found[1] if found else ""


def _spelling(error: Diagnostic) -> Iterator[str]:
    """g++ suggests nothing from a namespace that is only in use. Short words are near to too many of ours."""
    name = found["name"] if (found := _missed_name(error)) else ""
    if len(name) > 5 and name[0].isupper() and not _suggestion(error) and (meant := slip_of(name, our_names())):
        yield f"    Did you mean '{meant}'?"


def _why_lacking(error: Diagnostic, root: Path, on_host: bool) -> str | None:
    text = error.said.text
    if "explicit specialization in non-namespace scope" in text:
        return "g++ lacks explicit specialisations inside a class, which the chip's compiler has. Set CXX=clang++"
    if text == "Segmentation fault":
        return "g++ crashes here, as g++ 12 does on a static member as a template's reference argument. Set CXX=clang++"
    if lacking := re.search(r"opsrepo lacks: ([^\"]*)", text):
        return f"opsrepo does not emulate {lacking[1]}"
    if (member := re.search(_FOR_CPU_DEBUGGING, text)) and re.search(r"AscendC::(LocalTensor|TPipe)\b", text):
        return f"{member[1]} exists only in CPU debugging. Put it under #ifdef ASCENDC_CPU_DEBUG"
    if header := _MISSED_HEADER.match(text):
        return why_header_lacks(header[1], on_host)
    if symbol := re.match(r"undefined reference to '(.*)'", text):
        return why_symbol_lacks(symbol[1])
    if found := _missed_name(error):
        scope = found.groupdict().get("scope") or ""
        return why_name_lacks(found["name"], scope, _suggestion(error), on_host)
    if _NOT_UNDERSTOOD.match(text):
        # The compiler does not name a qualifier, a macro or a namespace that it stumbles over.
        line = "".join(excerpt(error, root)).partition("//")[0]
        words = re.findall(r"\b__\w+__\b|\b[A-Z_]{5,}(?=\()|(?<=namespace )[\w:]+(?=;)", line)
        parts = (word.rpartition("::") for word in words)
        for_one_soc = " ".join(area.names for area in AREAS if area.only_on)
        unknown = ((name, scope) for scope, _, name in parts if name not in our_names() or is_among(name, for_one_soc))
        reasons = (why_name_lacks(name, scope, "", on_host) for name, scope in unknown)
        return next(filter(None, reasons), None)
    return None
