"""The operator's own part of a preprocessed kernel: its lines, and where its functions begin and end."""

import bisect
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from opsrepo.model.kernel import Place
from opsrepo.toolchain.compiler import is_system_header
from opsrepo.toolchain.cpp_text import code_only, split_arguments
from opsrepo.toolchain.kernels.scan import LINE_MARKER, unescape_file
from opsrepo.toolchain.parts import own_files

Owner = Literal["operator", "toolkit", "system"]

_MARKS = ("no_instrument_function", "opsrepo_scan_global")
_NO_PARAMETERS = re.compile(r"\b(?:__attribute__|alignas|decltype|sizeof|opsrepo_scan_\w+)\s*\(")
_NAME = re.compile(r"(operator\s*=|~?\w+)\s*\(")
_NAME_OR_OPERATOR = re.compile(r"\boperator\b|(~?\w+)\s*\(")
_NO_FUNCTION = re.compile(r"\b(?:using|typedef|static_assert)\b|^[^(<]*=|=\s*(?:default|delete)\s*$")


@dataclass(frozen=True)
class Definition:
    """A function, or something that looks like one. The offsets are into the outline's code."""

    name: str
    is_marked: bool
    start: int
    body: int
    end: int


class Outline:
    def __init__(self, preprocessed: str, root: Path) -> None:
        self._root = root
        self._owners: dict[str, Owner] = {}
        self._offsets: list[int] = []
        self._places: list[Place] = []
        self.has_library = False
        """Whether a system header declares more than the toolkit's headers bring in."""
        self.code = code_only(self._own_text(preprocessed[preprocessed.index("opsrepo_marks_begin") :]))
        self.definitions = list(self._definitions())
        """Those outside other functions, and the declarations of unmarked ones."""

    def owner(self, file: str) -> Owner:
        if file not in self._owners:
            is_toolkit = file.endswith((".opsrepo.cpp", ">")) or not own_files([Path(file)])
            self._owners[file] = (
                "toolkit" if is_toolkit else "system" if is_system_header(file, str(self._root)) else "operator"
            )
        return self._owners[file]

    def place(self, offset: int) -> Place:
        """With the file's real path, since a dependency's header is read through a link."""
        piece = bisect.bisect_right(self._offsets, offset) - 1
        file, line = self._places[piece]
        return Place(os.path.realpath(self._root / file), line + self.code.count("\n", self._offsets[piece], offset))

    def lines(self) -> dict[Place, str]:
        """Without comments and strings, and with macros expanded."""
        lines: dict[Place, str] = {}
        for start, end in zip(self._offsets, [*self._offsets[1:], len(self.code)], strict=False):
            if self.code[start:end].strip():
                file, first = self.place(start)
                for line, text in enumerate(self.code[start:end].split("\n"), first):
                    lines[Place(file, line)] = lines.get(Place(file, line), "") + text
        return lines

    def names_with(self, word: str) -> set[str]:
        """Of the functions that have this pattern in front of their name, in a declaration or a definition."""
        heads = (_without_attributes(head) for head in re.findall(rf"\b(?:{word})\b[^;{{}}]*", self.code))
        return {found[1] or "operator" for head in heads if (found := _NAME_OR_OPERATOR.search(head))}

    def _own_text(self, text: str) -> str:
        _, *rest = LINE_MARKER.split(text)
        names = {name: unescape_file(name) for name in set(rest[1::3])}
        pieces, offset = [], 0
        for line, name, piece in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
            owner = self.owner(names[name]) if piece.strip() else "toolkit"
            self.has_library |= owner == "system"
            if owner == "operator":
                piece = re.sub(r"(?m)^#.*", "", piece) if "#" in piece else piece
                self._offsets.append(offset)
                self._places.append(Place(names[name], int(line)))
                pieces.append(piece)
                offset += len(piece)
        return "".join(pieces)

    def _definitions(self) -> Iterator[Definition]:
        code, start, stops = self.code, 0, re.compile(r"[;{}]")
        while stop := stops.search(code, start):
            head, end = code[start : stop.start()], stop.end()
            is_marked = any(mark in head for mark in _MARKS)
            if "(" in head and stop[0] != "}" and (found := _NAME.search(head := _without_attributes(head))):
                name = "".join(found[1].split())
                if stop[0] == "{":
                    end = _end_of_function(code, stop.start())
                    yield Definition(name, is_marked, start, stop.start(), end)
                elif not (is_marked or _NO_FUNCTION.search(head)):
                    yield Definition(name, False, start, end, end)
            elif stop[0] == "{" and (is_marked or "operator" in head):
                end = _end_of_function(code, stop.start())
                yield Definition("operator", is_marked, start, stop.start(), end)
            start = end


def _without_attributes(head: str) -> str:
    head = head.replace("__attribute__((no_instrument_function))", "")
    while found := _NO_PARAMETERS.search(head):
        head = head[: found.start()] + head[max(split_arguments(head, found.end())[1], found.end()) :]
    return head


def _end_of_function(code: str, start: int) -> int:
    """The brace at `start` may also open a default argument, or a member's initialiser."""
    depth, goes_on = 0, re.compile(r"\s*[,){]")
    for brace in re.compile(r"[{};]").finditer(code, start):
        depth += (brace[0] == "{") - (brace[0] == "}")
        if depth == 0 and (brace[0] == ";" or not goes_on.match(code, brace.end())):
            return brace.end()
    return len(code)
