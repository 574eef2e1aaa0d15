"""The little that opsrepo reads of C++ by itself: comments, brackets, and the <<<>>> launch that g++ cannot parse."""

import codecs
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from opsrepo.files import read_text
from opsrepo.model.errors import UsageError

DIRECTIVE = r"(?m)^#.*"
"""In the preprocessor's output, each is one line."""

_LITERAL = (
    r"""R"(?P<fence>[^\s()\\]{0,16})\(.*?\)(?P=fence)"|"(?:\\.|[^"\\\n])*"|(?<!\w)(?:u8|[LuU])?'(?:\\.|[^'\\\n])*'"""
)
_NOT_CODE = re.compile(rf"//(?:\\\n|[^\n])*|/\*.*?\*/|{_LITERAL}", re.DOTALL)
_PUNCTUATION = re.compile(rf"{_LITERAL}|[()\[\]{{}},]", re.DOTALL)
_LAUNCH = re.compile(
    r"(?<![\w:])(?!operator\b)(?P<kernel>\([^;{}()]*\)|(?:::)?\w+"
    r"(?:(?:::|\.|->)(?!operator\b)\w+|\[[^;\[\]]*\])*"
    r"(?:\s*<(?!<)(?:[^;{}()]|\([^;{}()]*\)){0,400}?>)?)"
    r"\s*<<<(?!<)(?P<configuration>[^;{}]{1,400}?)>>>\s*\("
)


def read_source(source: Path) -> str:
    text = read_text(source)
    with source.open("rb") as file:
        if file.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
            raise UsageError(f"{source}: saved as UTF-16, which compilers do not read. Save it as UTF-8.")
    return text


def code_only(text: str) -> str:
    """Blanks comments and literals. Every other character keeps its offset and its line."""
    return blank(_NOT_CODE, text)


def without_directives(text: str) -> str:
    """As `code_only`, for the preprocessor's output. It also blanks line markers and pragmas."""
    return blank(DIRECTIVE, code_only(text))


def blank(pattern: str | re.Pattern[str], text: str) -> str:
    """Puts spaces in place of each match, and keeps its line breaks."""
    return re.sub(pattern, lambda found: re.sub(r".", " ", found[0]), text)


def split_arguments(text: str, start: int) -> tuple[list[str], int]:
    """The arguments that begin at `start`, just past a bracket, and the offset past the one that closes it.

    As in a braced list, a trailing comma adds no argument.
    """
    arguments = []
    depth = 0
    for token in _PUNCTUATION.finditer(text, start):
        closes = token[0] in (")", "]", "}")
        if depth == 0 and (closes or token[0] == ","):
            arguments.append(" ".join(text[start : token.start()].split()))
            start = token.end()
            if closes:
                break
        depth += (token[0] in ("(", "[", "{")) - closes
    return [argument for argument in arguments if argument], start


def join_template_arguments(pieces: list[str]) -> list[str]:
    """Rejoins what `split_arguments` cut at a comma between angle brackets, as in Pair<1, 2>::value."""
    joined: list[str] = []
    for piece in pieces:
        if joined and len(re.findall(r"(?<!<)<(?![<=])", joined[-1])) > joined[-1].count(">"):
            joined[-1] += f", {piece}"
        else:
            joined.append(piece)
    return joined


@dataclass(frozen=True)
class KernelLaunch:
    """kernel<<<configuration>>>(arguments)"""

    kernel: str
    configuration: str
    arguments: str


def rewrite_launches(text: str, replacement: Callable[[KernelLaunch], str], line_break: str = "\\\n") -> str:
    """Replaces each launch, and leaves everything after it on its own line. Spliced lines keep a #define whole."""
    if "<<<" not in text:
        return text
    code = code_only(text)
    pieces = []
    done = 0
    for found in _LAUNCH.finditer(code):
        _, end = split_arguments(code, found.end())
        kernel, configuration = (text[slice(*found.span(part))] for part in ("kernel", "configuration"))
        new = replacement(KernelLaunch(kernel, configuration, text[found.end() : end - 1]))
        lost_lines = text.count("\n", found.start(), end) - new.count("\n")
        pieces += [text[done : found.start()], new, line_break * lost_lines]
        done = end
    return "".join([*pieces, text[done:]])
