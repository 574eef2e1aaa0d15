"""JSON whose objects, lists and strings know their place, so that a fault in a value can name its line."""

import json
import json.scanner
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from opsrepo.files import read_text
from opsrepo.model.errors import UsageError

MAX_JSON_BYTES = 1024 * 1024
_STRING = r'("(?:[^"\\\n]|\\.)*"?)'
_STRING_OR_COMMENT = re.compile(_STRING + r"|//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_STRING_OR_TRAILING_COMMA = re.compile(_STRING + r"|,(?=\s*[\]}])", re.DOTALL)


def without_comments(text: str) -> str:
    """Nor trailing commas: the vendor's manuals show both. Blanks take their place, so that lines and columns hold."""
    for pattern in (_STRING_OR_COMMENT, _STRING_OR_TRAILING_COMMA):
        text = pattern.sub(lambda match: match[1] or re.sub(r"[^\n]", " ", match[0]), text)
    return text


class LocatedJson:
    def __init__(self, path: Path, *, comments: bool = False) -> None:
        self.path = path
        text = read_text(path, MAX_JSON_BYTES)
        self._text = without_comments(text) if comments else text
        self._offsets: dict[int, tuple[object, int]] = {}
        """By id. It holds each value too, so that no id is reused."""
        decoder: Any = json.JSONDecoder(object_pairs_hook=self._without_repeats)
        decoder.parse_object = self._noting(decoder.parse_object)
        decoder.parse_array = self._noting(decoder.parse_array)
        decoder.parse_string = self._noting_string(decoder.parse_string)
        # Only the scanner that is written in Python calls the functions above.
        decoder.scan_once = vars(json.scanner)["py_make_scanner"](decoder)
        try:
            self.document: Any = decoder.decode(self._text)
        except json.JSONDecodeError as error:
            raise UsageError(f"{path}:{error.lineno}:{error.colno}: not valid JSON: {error.msg}.") from None
        except (ValueError, RecursionError):
            raise UsageError(f"{path}: not usable JSON: it is nested too deeply, or a number is too long.") from None

    def place(self, *values: object) -> str:
        """FILE:LINE:COLUMN of the first of `values` that is an object, a list or a string of the document."""
        for value in values:
            if id(value) in self._offsets:
                before = self._text[: self._offsets[id(value)][1]]
                line, column = before.count("\n") + 1, len(before) - before.rfind("\n")
                return f"{self.path}:{line}:{column}"
        return f"{self.path}:1:1"

    def _without_repeats(self, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for key, value in pairs:
            if key in found and found[key] != value:
                place = self.place(value, found[key], *found.values())
                raise UsageError(f"{place}: {key[:60]!r} is given twice, with different values. Keep one.")
            found[key] = value
        return found

    def _noting(self, parse: Callable[..., tuple[Any, int]]) -> Callable[..., tuple[Any, int]]:
        def parse_and_note(text_and_start: tuple[str, int], *rest: object) -> tuple[Any, int]:
            value, end = parse(text_and_start, *rest)
            self._offsets[id(value)] = value, text_and_start[1] - 1
            return value, end

        return parse_and_note

    def _noting_string(self, parse: Callable[..., tuple[str, int]]) -> Callable[..., tuple[str, int]]:
        def parse_and_note(text: str, start: int, *rest: object) -> tuple[str, int]:
            plain, end = parse(text, start, *rest)
            value = _String(plain)
            self._offsets[id(value)] = value, start - 1
            return value, end

        return parse_and_note


class _String(str):
    """Unlike plain strings, equal ones are never one object."""
