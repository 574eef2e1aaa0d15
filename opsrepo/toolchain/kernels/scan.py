"""Reads the markers of sdk/base/include/opsrepo/kernel_scan.h out of a preprocessed kernel."""

import bisect
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from opsrepo.fingerprints import digest
from opsrepo.model.dtype import DTYPES
from opsrepo.model.formats import FORMAT_CODES
from opsrepo.model.kernel import Place
from opsrepo.toolchain.compiler import CompileError
from opsrepo.toolchain.cpp_text import code_only, join_template_arguments, split_arguments

LINE_MARKER = re.compile(r'^# (\d+) "((?:\\.|[^"\\])*)".*\n', re.MULTILINE)
_MARKER = re.compile(r"opsrepo_scan_(\w+)(?:\s*==)?\s*\(")
_FUNCTION = re.compile(r"(?<![\w])(?!__attribute__|aligned\b|visibility\b|section\b)(\w+)\s*\((?!\()|[;{]")
_INTEGER = re.compile(r"(0[xX][0-9a-fA-F]+|0[bB][01]+|0[0-7]*|[1-9][0-9]*)[uUlL]{0,3}")
_TENSOR_INDEX = re.compile(r"([19]00000000) ?\+ ?\( ?([1-9][0-9]*|0)")
_NAMED_CONSTANTS = {
    "false": 0,
    "true": 1,
    **{f"C_{dtype.ge_name}": dtype.code for dtype in DTYPES},
    **{f"C_FORMAT_{name}": code for name, code in FORMAT_CODES.items()},
}
_USES_KEY_AS_CONSTANT = re.compile(
    r"\bTILING_KEY_VAR\b"
    r"|(?:\b(?:constexpr|static_assert)\b[^;{]*?|#\s*(?:el)?if\b(?:\\\n|[^\n])*?|<\s*)\bTILING_KEY_(?:IS|LIST)\b"
    r"|\bTILING_KEY_IS\([^()]*\)\s*>"
)


def source_error(place: Place, message: str) -> CompileError:
    return CompileError(f"{place}: error: {message}")


@dataclass(frozen=True)
class Marker:
    place: Place
    arguments: list[str]


@dataclass(frozen=True)
class Clause:
    """One *_DECL or *_SEL, its values still C++ expressions."""

    place: Place
    kind: str
    name: str
    arguments: list[str]


@dataclass(frozen=True)
class Group:
    """An ARGS_DECL or an ARGS_SEL."""

    place: Place
    clauses: list[Clause]


@dataclass(frozen=True)
class Function:
    """A __global__ function."""

    place: Place
    name: str
    parameters: list[str]
    template_parameters: list[str]


class Scan:
    def __init__(self, preprocessed: str) -> None:
        self._offsets: list[int] = []
        self._places: list[Place] = []
        self._text = self._drop_line_markers(preprocessed[preprocessed.index("opsrepo_scan_begin") :])
        self.markers: dict[str, list[Marker]] = defaultdict(list)
        self.functions: list[Function] = []
        for found in _MARKER.finditer(self._text):
            arguments, end = split_arguments(self._text, found.end())
            if found[1] == "global":
                self.functions += self._function(found.start(), end)
                continue
            # A key header without an include guard says the same things each time it is included.
            marker = Marker(self._place(found.start()), arguments)
            if marker not in self.markers[found[1]]:
                self.markers[found[1]].append(marker)
        self.declarations = [_group(marker.place, marker.arguments) for marker in self.markers["declare"]]
        self.selections = [group for marker in self.markers["select"] for group in _selections(marker)]

    @property
    def digest(self) -> str:
        """Of the source's code, as one column's macros leave it."""
        return digest(os.fsencode(self._text))

    def expressions(self) -> Iterator[tuple[str, Place]]:
        """Everything that stands for a number."""
        for group in self.declarations + self.selections:
            for clause in group.clauses:
                if clause.kind != "tiling_struct":
                    yield from ((argument, clause.place) for argument in clause.arguments)
        # A template's keys come from its selections, so its TILING_KEY_IS may hold whatever C++ allows.
        for marker in self.markers["task_type"] + ([] if self.declarations else self.markers["key"]):
            yield from ((argument, marker.place) for argument in marker.arguments[:1])

    def unselect(self, name: str) -> Place | None:
        """Takes a value out of the selections' lists, and says where it was."""
        clauses = [each for group in self.selections for each in group.clauses if name in each.arguments[1:]]
        for clause in clauses:
            clause.arguments.remove(name)
        return clauses[0].place if clauses else None

    def _drop_line_markers(self, text: str) -> str:
        _, *rest = LINE_MARKER.split(text)
        offset = 0
        for line, file, piece in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
            self._offsets.append(offset)
            self._places.append(Place(unescape_file(file), int(line)))
            offset += len(piece)
        return "".join(rest[2::3])

    def _place(self, offset: int) -> Place:
        piece = bisect.bisect_right(self._offsets, offset) - 1
        file, line = self._places[piece]
        return Place(file, line + self._text.count("\n", self._offsets[piece], offset))

    def _function(self, start: int, end: int) -> list[Function]:
        found = _FUNCTION.search(self._text, end)
        if not found or not found[1]:
            return []
        parameters, _ = split_arguments(self._text, found.end())
        before = self._text[max(self._text.rfind(stop, 0, start) for stop in ";{}") + 1 : start]
        head = re.search(r"\btemplate\s*<(.*)>", before, re.DOTALL)
        template_parameters = split_arguments(f"{head[1]})", 0)[0] if head else []
        place = self._place(found.start())
        return [Function(place, found[1], *map(join_template_arguments, (parameters, template_parameters)))]


def plain_value(expression: str) -> int | None:
    """The value of a literal or of one of the toolkit's constants. Anything else is for the compiler."""
    bare = expression.strip("() ")
    if literal := _INTEGER.fullmatch(bare):
        return int(literal[1], 8 if literal[1].isdigit() and literal[1][0] == "0" else 0)
    if tensor := _TENSOR_INDEX.fullmatch(bare):
        return int(tensor[1]) + int(tensor[2])
    return _NAMED_CONSTANTS.get(bare)


def uses_key_as_constant(source_text: str) -> bool:
    """Read from the source, since an #if leaves no trace in the preprocessor's output."""
    mentioned = re.search(r"TILING_KEY_(?:VAR|IS|LIST)\b", source_text)
    return bool(mentioned and _USES_KEY_AS_CONSTANT.search(code_only(source_text)))


def unescape_file(name: str) -> str:
    def character(escape: re.Match[bytes]) -> bytes:
        return bytes([int(escape[1], 8)]) if len(escape[1]) == 3 else escape[1].replace(b"n", b"\n")

    return os.path.normpath(os.fsdecode(re.sub(rb"\\([0-7]{3}|.)", character, os.fsencode(name))))


def _unwrap(place: Place, text: str, wrapper: str, expected: str) -> tuple[Place, list[str]]:
    opening = re.match(rf"{wrapper} ?\(", text)
    arguments, end = split_arguments(text, opening.end()) if opening else ([], 0)
    if end != len(text):
        raise source_error(place, f"expected only {expected} here, with commas between them. Is a comma missing?")
    return Place(place.file, int(arguments[0])), arguments[1:]


def _selections(marker: Marker) -> list[Group]:
    # CANN reads the groups as text. So shipped headers have a semicolon between some, or a field behind its group.
    groups: list[Group] = []
    for text in filter(None, (each.strip() for argument in marker.arguments for each in argument.split(";"))):
        if groups and text.startswith("opsrepo_field"):
            groups[-1].clauses.extend(_group(groups[-1].place, [text]).clauses)
        else:
            groups.append(_group(*_unwrap(marker.place, text, "opsrepo_group", "ASCENDC_TPL_ARGS_SEL groups")))
    return groups


def _group(place: Place, texts: list[str]) -> Group:
    clauses = []
    # Here too CANN reads text, and a shipped header has no comma between two fields.
    for text in (field for each in texts for field in re.split(r"(?<=\))\s*(?=opsrepo_field\b)", each)):
        at, (kind, name, *arguments) = _unwrap(place, text, "opsrepo_field", "the ASCENDC_TPL_* macros for one field")
        clauses.append(Clause(at, kind, name.strip('"'), join_template_arguments(arguments)))
    return Group(place, clauses)
