"""Lets `?:` choose between a 16-bit float and another number, as where those floats are built-in types.

Ours are classes that convert both ways, so C++ cannot tell the result's type. Each operand is told the other's.
"""

import os
import re
from collections.abc import Collection, Iterator

from opsrepo.model.kernel import Place
from opsrepo.toolchain.cpp_text import DIRECTIVE, code_only, without_directives
from opsrepo.toolchain.errors.diagnostics import read_refusal
from opsrepo.toolchain.kernels.scan import LINE_MARKER, unescape_file

_AMBIGUOUS = (
    r"(?:operands to .\?:. have different types|conditional expression is ambiguous).*\b(?:Float16|half|bfloat16_t)\b"
)
_BESIDE = "::opsrepo::Beside"
"""It is in sdk/kernel/include/opsrepo/numbers.h."""
_PLAIN = r"(?:[^;{}()?:<>]|::)"
_TOKEN = re.compile(rf"(?<=\w)<(?:{_PLAIN}|<{_PLAIN}*>)*>|::|[?:,;()\[\]{{}}]")
"""A template's arguments are one token, since they may hold commas."""


def failing_lines(errors: str, message: str = "") -> set[Place]:
    said = (each.said for each in read_refusal(errors).errors)
    return {Place(os.path.normpath(each.file), each.line) for each in said if re.match(message, each.text)}


def mixed_choices(errors: str) -> set[Place]:
    return failing_lines(errors, _AMBIGUOUS)


def with_common_types(preprocessed: str, lines: Collection[Place]) -> str:
    """Rewrites each `?:` that begins on these lines. Everything stays on its line."""
    text = preprocessed
    for at in reversed(list(_question_marks(preprocessed, lines))):
        code = without_directives(text[at + 1 :])
        if code.startswith(_BESIDE):
            continue
        colon = _operand_end(code, 0)
        end = _operand_end(code, colon + 1)
        first, second = text[at + 1 :][:colon], text[at + 1 :][colon + 1 : end]
        text = f"{text[: at + 1]}{_beside(first, second)} : {_beside(second, first)}{text[at + 1 + end :]}"
    return text


def _question_marks(text: str, lines: Collection[Place]) -> Iterator[int]:
    markers, files = list(LINE_MARKER.finditer(text)), {each.file for each in lines}
    for marker, end in zip(markers, [*(each.start() for each in markers[1:]), len(text)], strict=False):
        if (file := unescape_file(marker[2])) in files:
            code = code_only(text[marker.end() : end])
            for found in re.finditer(r"\?", code):
                if Place(file, int(marker[1]) + code.count("\n", 0, found.start())) in lines:
                    yield marker.end() + found.start()


def _operand_end(code: str, start: int) -> int:
    depth = 0
    for token in _TOKEN.finditer(code, start):
        closes = token[0] in (")", "]", "}", ":")
        if depth == 0 and (closes or token[0] in (";", ",")):
            return token.start()
        depth += (token[0] in ("(", "[", "{", "?")) - closes
    return len(code)


def _beside(operand: str, other: str) -> str:
    in_one_line = re.sub(DIRECTIVE, "", other).replace("\n", " ")
    return f"{_BESIDE}<decltype({in_one_line})>({operand})"
