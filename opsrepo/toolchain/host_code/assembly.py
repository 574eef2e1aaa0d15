"""Reads what functions refer to out of unoptimised assembly, from g++ or clang++, for x86_64 or aarch64."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from opsrepo.model.kernel import Place
from opsrepo.toolchain.kernels.scan import unescape_file

_STRING = r'"((?:\\.|[^"\\])*)"'
_FILE = re.compile(rf"^\t\.file\s+(\d+) {_STRING}(?: {_STRING})?", re.MULTILINE)
_SYMBOL = re.compile(r'^\t\.type\s+"?([^\s",]+)"?, ?[@%](\w+)', re.MULTILINE)
_ZEROED = re.compile(r'^\t\.l?comm\s+"?([^\s",]+)', re.MULTILINE)
_ALIAS = re.compile(r'^\s*\.set\s+"?([^\s",]+)"?, ?"?([^\s"]+)', re.MULTILINE)
_NAME = r'\(?"?(?P<{}>[^\W\d][\w.$]*)'
_LINE = re.compile(
    r"^\t(?:\.loc\s+(?P<file>\d+) (?P<line>\d+)"
    rf"|(?:callq?|bl)\s+\*?{_NAME.format('called')}"
    rf"|(?:\.quad\s+|\.xword\s+|adrp\s+\w+, (?::got:)?|(?:mov|lea)q\s+(?:\d+\+)?(?=\S*\(%rip)){_NAME.format('named')}"
    r"|(?P<narrows>cvtsd2ss|fcvt\s+s\d+, d)|(?P<widens>cvtss2sd|fcvt\s+d\d+, s)"
    r"|(?P<computes>(?:add|sub|mul|div|u?comi|cmp\w*|cvtsi2)sd|cvtt?sd2si|f(?:add|sub|mul|div|u?com|istt?p)\w*\s+[^sv\s]"
    r"|(?:fcmpe?|[su]cvtf)\s+d|fcvtz[su]\s+\w+, d)"
    r"|(?P<end>\.size))",
    re.MULTILINE,
)
_HOOK = "__cyg_profile_func_enter"


@dataclass(frozen=True)
class Reference:
    symbol: str
    place: Place | None
    is_call: bool


@dataclass
class Symbol:
    """A function, or a variable, which may hold the addresses of functions."""

    place: Place | None = None
    is_unmarked: bool = False
    references: list[Reference] = field(default_factory=list)
    doubles: list[tuple[Place, str]] = field(default_factory=list)
    """The instructions on doubles, each as "narrows", "widens" or "computes"."""


class Assembly:
    def __init__(self, text: str) -> None:
        self._text = text
        self._files = {
            number: os.path.normpath(os.path.join(*(unescape_file(part) for part in parts if part)))
            for number, *parts in _FILE.findall(text)
        }
        self._starts = {found[1]: found.end() for found in _SYMBOL.finditer(text) if found[2] == "function"}
        self._tables = {found[1]: found.end() for found in _SYMBOL.finditer(text) if found[2] != "function"}
        self._zeroed = set(_ZEROED.findall(text))
        self._aliases = dict(_ALIAS.findall(text))

    def functions(self) -> Iterator[str]:
        return iter(self._starts)

    def symbol(self, name: str) -> Symbol | None:
        """None if it is defined elsewhere."""
        name = self._aliases.get(name, name)
        if name in self._zeroed:
            return Symbol()
        if name in self._tables:
            return self._read(self._text.find(":\n", self._tables[name]), is_table=True)
        return self._read(self._starts[name], is_table=False) if name in self._starts else None

    def _read(self, start: int, is_table: bool) -> Symbol:
        symbol, place = Symbol(), None
        following = _SYMBOL.search(self._text, start) if is_table else None
        for found in _LINE.finditer(self._text, start, following.start() if following else len(self._text)):
            kind = found.lastgroup or ""
            if kind == "end" or (is_table and kind != "named"):
                break
            if kind == "line":
                place = Place(self._files[found["file"]], int(found["line"])) if found["line"] != "0" else place
                symbol.place = symbol.place or place
            elif found[kind] == _HOOK:
                symbol.is_unmarked = True
            elif kind in ("called", "named"):
                name: str = found[kind]
                symbol.references.append(Reference(self._aliases.get(name, name), place, kind == "called"))
            elif place:
                symbol.doubles.append((place, kind))
        return symbol
