"""Reads the errors out of what g++, clang++ or the linker printed."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from opsrepo.package.locations import cache_dir, toolkit_dir
from opsrepo.toolchain.compiler import is_system_header
from opsrepo.toolchain.parts import PACKAGE

_AT = r"(?P<file>[^\s:][^:]*(?::[^\s\d:][^:]*)*):(?P<line>\d+)(?::(?P<column>\d+))?"
_MESSAGE = re.compile(rf"{_AT}: (?:(?:fatal |internal compiler )?(?P<kind>error|warning|note): |  )\s*(?P<text>.*)")
_INCLUDED = re.compile(rf"(?:In file included| +) from {_AT}[,:]")
_SCOPE = re.compile(r"\S.*?: (In [a-z ]+(?: '.*)?|At global scope):")
_GNU_LINKER = re.compile(
    r"(?:\S*ld[.\w]*: )?(?:[^:]+\.o:)?(?P<file>[^:]*?):?(?:(?P<line>\d+)|\(\.\S+\))?(?::\(\.\S+\))?: "
    r"(?P<text>(?:undefined reference to|multiple definition of) .*)"
)
_LLVM_LINKER = re.compile(r"\S*lld: error: undefined (?:\w+ )?symbol: (.*)")
_LLVM_PLACE = re.compile(r">>> referenced by (?:.* \()?(?P<file>[^:]+):(?P<line>\d+)\)?")
_OTHER_OUTPUT = re.compile(
    r" *(\d+|\+\+\+)? \||[ ~]*\^|>>> |compilation terminated|\d+ (warning|error)s? .*generated|fatal error: too many"
    r"|(collect2|cc1plus|\S*clang\S*|\S*ld[.\w]*): |.*: more undefined references"
)
_LEADS_HERE = re.compile(r"in expansion of macro|in instantiation of|.* requested here|in call to|while substituting")


@dataclass
class Message:
    file: str
    line: int
    """0 if the linker does not know it."""
    column: int
    text: str


@dataclass
class Diagnostic:
    said: Message
    trail: list[Message] = field(default_factory=list)
    """The macros and templates that lead to it, from the innermost."""
    includers: list[Message] = field(default_factory=list)
    notes: list[Message] = field(default_factory=list)

    def place(self, root: Path) -> Message:
        """The nearest in the user's own files."""
        return next((each for each in (self.said, *self.trail, *self.includers) if is_users(each, root)), self.said)


@dataclass(frozen=True)
class Refusal:
    heading: list[str]
    """Ours, such as `cannot compile FILE:`."""
    errors: list[Diagnostic]
    advice: list[str]
    """What we added after the compiler's words."""


def is_users(message: Message, root: Path) -> bool:
    path = os.path.normpath(root / message.file)
    ours = (PACKAGE, cache_dir(), toolkit_dir())
    is_ours = path.endswith(".opsrepo.cpp") or any(path.startswith(f"{folder}/") for folder in ours)
    return not (is_ours or is_system_header(path, str(root)))


def read_refusal(message: str) -> Refusal:
    lines = message.splitlines()
    start = int(message.startswith("cannot "))
    reader = _Reader()
    understood = [at for at in range(start, len(lines)) if reader.take(re.sub("[‘’]", "'", lines[at]))]
    distinct: dict[str, Diagnostic] = {}
    for each in reader.errors:
        distinct.setdefault(repr([each.said, *each.trail[:1]]), each)
    return Refusal(lines[:start], list(distinct.values()), lines[max(understood, default=len(lines)) + 1 :])


class _Reader:
    """g++ says what leads to an error before it, once for all that share it. clang++ says so in notes."""

    def __init__(self) -> None:
        self.errors: list[Diagnostic] = []
        self._open: Diagnostic | None = None
        self._scope = ""
        self._trail: list[Message] = []
        self._includers: list[Message] = []
        self._was_including = False

    def take(self, line: str) -> bool:
        """False for a line that is not known to be the compiler's."""
        was_including, self._was_including = self._was_including, False
        if _OTHER_OUTPUT.match(line) and not re.search("undefined (reference to|.*symbol:)|multiple definition", line):
            if (found := _LLVM_PLACE.fullmatch(line)) and self._open and not self._open.said.line:
                self._open.said.file, self._open.said.line = found["file"], int(found["line"])
        elif found := _INCLUDED.fullmatch(line):
            known = self._includers if was_including else []
            # clang++ starts from the outermost, with the same words on each line.
            self._includers = [*known, _message(found)] if line[0] == " " else [_message(found), *known]
            self._was_including = True
        elif found := _MESSAGE.fullmatch(line):
            self._take_message(found["kind"], _message(found))
        elif found := _SCOPE.fullmatch(line):
            self._scope, self._trail = found[1], []
        elif found := _LLVM_LINKER.fullmatch(line):
            self._take_message("error", Message("", 0, 0, f"undefined reference to '{found[1]}'"))
        elif found := _GNU_LINKER.fullmatch(line):
            text = found["text"].replace("`", "'")
            self._take_message("error", Message(found["file"], int(found["line"] or 0), 0, text))
        else:
            return False
        return True

    def _take_message(self, kind: str | None, message: Message) -> None:
        if kind is None:
            self._trail.append(message)
            if self._scope:
                message.text = f"i{self._scope[1:]}, required from here"
        elif kind != "note":
            self._open = Diagnostic(message, list(self._trail), self._includers) if kind == "error" else None
            self.errors += [self._open] if self._open else []
        elif self._open and not self._open.notes and _LEADS_HERE.match(message.text):
            self._open.trail.insert(len(self._open.trail) - len(self._trail), message)
        elif self._open and not message.text.startswith(("in definition of macro", "expanded from", "(skipping")):
            self._open.notes.append(message)


def _message(found: re.Match[str]) -> Message:
    return Message(found["file"], int(found["line"]), int(found["column"] or 0), found.groupdict().get("text", ""))
