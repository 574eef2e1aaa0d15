"""Finds the kernels that a preprocessed source defines, by the words that kept_words.h let through."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from opsrepo.toolchain.cpp_text import blank, join_template_arguments, split_arguments, without_directives

_PLAIN_WORDS = r"__(?:aicore|host|host_aicore|global|vector|cube|kfc_workspace|ubuf|cbuf|ca|cb|cc|fbuf)__"
_CALLED_WORDS = r"__mix__|__schedmode__|KERNEL_TASK_TYPE(?:_DEFAULT)?"
_KEPT_WORD = re.compile(rf"\b(?:{_PLAIN_WORDS}\b|(?:{_CALLED_WORDS})\s*\()")
_CORE_WORD = re.compile(r"\b__(?:vector|cube|mix)__\b")
_NAME_OR_END = re.compile(r"(\w+)\s*(<(?:[^;{}()]|\([^;{}()]*\))*>\s*)?\(|[;{}]")
_NOT_A_NAME = re.compile(rf"{_CALLED_WORDS}|__attribute__|alignas|decltype|sizeof|__launch_bounds__")
_BACK_FROM_HEADER = re.compile(r'\n# \d+ ".*" 2\b')
_TYPE_WORDS = {"void", "bool", "char", "short", "int", "long", "signed", "unsigned", "float", "double"}
_SAYS_NO_TYPE = r"\b(?:const|volatile|struct|class|enum|union|typename|__restrict(?:__)?|__kfc_workspace__)\b"
_ATTRIBUTE = r"\[\[.*?\]\]|\b__attribute__\s*\(\((?:[^()]|\([^()]*\))*\)\)"


@dataclass(frozen=True)
class Parameter:
    declaration: str
    """Without a default."""
    name: str | None
    is_pack: bool
    is_workspace: bool


@dataclass(frozen=True)
class Kernel:
    name: str
    is_template: bool
    parameters: tuple[Parameter, ...]
    start: int
    end: int
    """The offsets just past the two braces of its body."""
    cores: tuple[str, str] | None
    """How many cube and vector cores its qualifier asks for, as C++."""
    is_mixed: bool
    """Whether that qualifier is __mix__."""
    schedule_mode: str | None
    task_types: dict[str | None, str]
    """By the C++ of a tiling key. None is the default. As in an operator, the first for each counts."""


def without_kept_words(text: str) -> str:
    """Everything else keeps its line and its column."""
    (code, _), pieces, done = _code_from_first_word(text), [], 0
    while found := _KEPT_WORD.search(code, done):
        end = split_arguments(code, found.end())[1] if found[0].endswith("(") else found.end()
        blanked = blank(r"(?m)^(?!# \d).*", text[found.start() : end])
        pieces += [text[done : found.start()], blanked]
        done = end
    return "".join([*pieces, text[done:]])


def _code_from_first_word(text: str) -> tuple[str, int]:
    """Without literals and line markers, and where that starts. Most of the text is headers that come before."""
    first = found.start() if (found := _KEPT_WORD.search(text)) else len(text)
    # Where a header has just ended, since any later line may lie in a raw string.
    skipped = max((found.start() for found in _BACK_FROM_HEADER.finditer(text, 0, first)), default=0)
    return " " * skipped + without_directives(text[skipped:]), skipped


def find_kernels(preprocessed: str) -> list[Kernel]:
    code, skipped = _code_from_first_word(preprocessed)
    declarations = list(_declarations(code, skipped))
    bodies = [range(start, end) for _, _, _, start, end in declarations if start]
    outside = dict(each for at, each in _task_types(code, skipped, len(code)) if not any(at in b for b in bodies))
    kernels = []
    for name, head, parameters, start, end in declarations:
        # A qualifier may stand on an earlier declaration alone.
        earlier = (other for same, other, _, body, _ in declarations if same == name and not body)
        heads = " ".join([head, *(_CORE_WORD.sub("", each) if _CORE_WORD.search(head) else each for each in earlier)])
        if start:
            mix, schedule = (_arguments_of(word, heads) for word in ("__mix__", "__schedmode__"))
            cores = (mix[0], mix[-1]) if mix else ("1", "0") if "__cube__" in heads else None
            kernels.append(
                Kernel(
                    name,
                    bool(re.search(r"\btemplate\b", head)),
                    tuple(_parameter(each) for each in parameters if each != "void"),
                    start,
                    end,
                    cores or (("0", "1") if "__vector__" in heads else None),
                    bool(mix),
                    schedule[0] if schedule else None,
                    dict(reversed([each for _, each in _task_types(code, start, end)])) or outside,
                )
            )
    return kernels


def _declarations(code: str, offset: int) -> Iterator[tuple[str, str, list[str], int, int]]:
    """Each one's name, the text before its parameters, those, and the limits of its body if it has one."""
    for word in re.compile(r"\b__global__\b").finditer(code, offset):
        at = word.end()
        while (found := _NAME_OR_END.search(code, at)) and found[1] and _NOT_A_NAME.fullmatch(found[1]):
            at = split_arguments(code, found.end())[1]
        if found and found[1]:
            head = code[max(offset, *(code.rfind(stop, offset, word.start()) + 1 for stop in ";{}")) : found.end()]
            parameters, at = split_arguments(code, found.end())
            opening = re.compile(r"[;{]").search(code, at)
            body = (opening.end(), split_arguments(code, opening.end())[1]) if opening and opening[0] == "{" else (0, 0)
            if not body[0] or code[body[1] - 1] == "}":
                yield found[1], head, join_template_arguments(parameters), *body


def _arguments_of(word: str, code: str) -> list[str]:
    found = re.search(rf"\b{word}\s*\(", code)
    return join_template_arguments(split_arguments(code, found.end())[0]) if found else []


def _task_types(code: str, start: int, end: int) -> Iterator[tuple[int, tuple[str | None, str]]]:
    for found in re.compile(r"\bKERNEL_TASK_TYPE(?:_DEFAULT)?\s*\(").finditer(code, start, end):
        *key, spelled = split_arguments(code, found.end())[0] or [""]
        name = spelled.rpartition("::")[2].strip("() ").removeprefix("KERNEL_TYPE_")
        yield found.start(), (", ".join(key) or None, name)


def _parameter(text: str) -> Parameter:
    declaration = re.split(r"(?<![=!<>])=(?!=)", re.sub(_ATTRIBUTE, "", text))[0].strip()
    bare = re.sub(r"(\s*\[[^\]]*\])+$", "", re.sub(_SAYS_NO_TYPE, " ", declaration)).strip()
    named = re.fullmatch(r".*(?:[*&>.]|\w\s)\s*(\w+)", bare) or re.fullmatch(r".*?\(\s*[*&]\s*(\w+)\s*\).*", bare)
    name = named[1] if named and named[1] not in _TYPE_WORDS else None
    return Parameter(without_kept_words(declaration), name, "..." in bare, "__kfc_workspace__" in declaration)
