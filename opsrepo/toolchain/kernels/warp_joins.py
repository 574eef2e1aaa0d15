"""Marks where the lanes of a warp part and join again, around calls of warp functions.

Threads run in turn, so a warp function must know which lanes to wait for. That follows from the statements around it.
"""

import re
from collections.abc import Iterator, Sequence

from opsrepo.toolchain.cpp_text import split_arguments

_WARP_FUNCTIONS = (
    r"asc_(?:shfl\w*|reduce_(?:add|max|min)|ballot|any|all|activemask)|Warp\w+Sync|WarpActiveMask|Uni|coalesced_threads"
    r"|binary_partition|shfl\w*|ballot|any|all|sync"
)
_BLANK = re.compile(r"(?:\s|\[\[.*?\]\])*")
_CONTROL = re.compile(r"(if|for|while|switch)\b(?:\s*constexpr)?\s*\(")
_LABEL = re.compile(r"(?:case\b.*?|\w+\s*)(?<!:):(?!:)", re.DOTALL)
_ELSE = re.compile(r"\s*else\b")
_DO = re.compile(r"do\b")
_END_OR_BRACKET = re.compile(r"[;({\[}]")


def joined_statements(code: str, functions: Sequence[tuple[str, int]]) -> Iterator[range]:
    """Each function is its name and the offset of its opening brace. `code` has no literals or directives."""
    bodies = [(name, start, split_arguments(code, start + 1)[1]) for name, start in functions]
    names: set[str] = set()
    while True:
        call = re.compile(rf"\b(?:{'|'.join([_WARP_FUNCTIONS, *names])})\s*[(<]")
        callers = [each for each in bodies if call.search(code, each[1], each[2])]
        if (found := {name for name, _, _ in callers if name}) <= names:
            break
        names |= found
    for _, start, end in callers:
        statements = [range(start + 1, end - 1)]
        _statement(code, start, statements)
        yield from (each for each in statements if call.search(code, each.start, each.stop))


def _statement(code: str, at: int, found: list[range]) -> int:
    """Returns its end. Adds each branch, loop and choice within it, and each of their parts."""
    start = at = _skip(code, at)
    if code.startswith("{", at):
        at += 1
        while (at := _skip(code, at)) < len(code) and code[at] != "}":
            at = _statement(code, at, found)
        return at + 1
    if control := _CONTROL.match(code, at):
        at = split_arguments(code, control.end())[1]
        # No jump may pass a declaration, so the body of a switch gets none.
        at = _statement(code, at, found) if control[1] == "switch" else _part(code, at, found)
        if control[1] == "if" and (otherwise := _ELSE.match(code, at)):
            at = _part(code, otherwise.end(), found)
    elif loop := _DO.match(code, at):
        at = _simple(code, _part(code, loop.end(), found))
    elif label := _LABEL.match(code, at):
        return label.end()
    else:
        return _simple(code, at)
    found.append(range(start, at))
    return at


def _part(code: str, at: int, found: list[range]) -> int:
    end = _statement(code, at, found)
    found.append(range(_skip(code, at), end))
    return end


def _simple(code: str, at: int) -> int:
    while (token := _END_OR_BRACKET.search(code, at)) and token[0] in "({[":
        at = max(split_arguments(code, token.end())[1], token.end())
    return token.end() - (token[0] == "}") if token else len(code)


def _skip(code: str, at: int) -> int:
    blank = _BLANK.match(code, at)
    return blank.end() if blank else at
