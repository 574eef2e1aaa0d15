"""Writes into SIMT functions what C++ cannot tell of them: their launch bound, and where a warp's lanes join."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from opsrepo.files import read_text
from opsrepo.toolchain.cpp_text import blank, split_arguments, without_directives
from opsrepo.toolchain.kernels.warp_joins import joined_statements

PURE_SIMT = "-D__NPU_COMPILER_INTERNAL_PURE_SIMT__"
"""What --enable-simt comes to: every kernel is then a thread function."""

_MARKS = (("opsrepo_threads", "__global__"), ("opsrepo_callee", "__aicore__"))
_BOUND = "opsrepo_bound"
"""The attributes are those that sdk/kernel/include/opsrepo/qualifiers.h leaves."""
_BEFORE_A_LOOP = r"(?m)^#pragma (?:\w+ )?(?:unroll|nounroll|loop)\b.*"
_DEFAULT_BOUND, _LARGEST_BOUND = "1024", "2048"
_NUMBER = re.compile(r"[( ]*\d\w*[ )]*")
_PUNCTUATION = re.compile(r"[({;]")
_ATTRIBUTE = re.compile(r"__attribute__\s*\($")
_NAME = re.compile(r"(\w+)\s*(?:<[^(]*>\s*)?\($")


class _Function(NamedTuple):
    name: str
    bound: str | None
    body: int | None
    """The offset just past its brace."""


def has_thread_functions(files: Iterable[Path]) -> bool:
    return any("__simt_vf__" in read_text(file) for file in files)


def rewrite_thread_functions(preprocessed: str, is_pure: bool = False) -> str:
    """Everything stays on its line. For a source that `is_pure` SIMT, __global__ and __aicore__ must have been kept."""
    entry, callee = (rf"\b(?:{ours}{f'|{kept}' * is_pure})\b" for ours, kept in _MARKS)
    if not re.search(entry, preprocessed) and not re.search(callee, preprocessed):
        return preprocessed
    code = without_directives(preprocessed)
    entries, callees = (list(_functions(code, re.compile(mark))) for mark in (entry, callee))
    bodies = {each.body: each.name for each in (*callees, *entries) if each.body is not None}
    joined = list(joined_statements(code, [(name, body - 1) for body, name in bodies.items()]))
    # Where several meet, one ends before the next begins.
    insertions = [(each.stop, 0, "}") for each in joined]
    insertions += [(body, 1, f"::opsrepo::simt::CheckBound<({bound})>();") for body, bound in _bounds(entries).items()]
    insertions += [
        (each.start, 2, f"{{ const ::opsrepo::simt::Join opsrepoJoin{number}({number});")
        for number, each in enumerate(sorted(joined, key=lambda each: (each.start, -each.stop)), 1)
    ]
    pieces, done = [], 0
    for at, _, text in sorted(insertions, key=lambda each: each[:2]):
        pieces += [preprocessed[done:at], text]
        done = at
    text = "".join([*pieces, preprocessed[done:]])
    return blank(_BEFORE_A_LOOP, text) if joined else text


def _bounds(entries: list[_Function]) -> dict[int, str]:
    def declared(name: str) -> str:
        bounds = {each.bound for each in entries if each.name == name and each.bound and each.body is None}
        # One that is not a plain number may name template parameters that the definition lacks.
        if len(bounds) > 1 or not all(map(_NUMBER.fullmatch, bounds)):
            return _LARGEST_BOUND
        return min(bounds, default=_DEFAULT_BOUND)

    return {body: bound or declared(name) for name, bound, body in entries if body is not None}


def _functions(code: str, mark: re.Pattern[str]) -> Iterator[_Function]:
    for found in mark.finditer(code):
        start = at = max(code.rfind(stop, 0, found.start()) for stop in ";{}") + 1
        name = ""
        while (token := _PUNCTUATION.search(code, at)) and token[0] == "(":
            if not _ATTRIBUTE.search(code, at, token.end()) and (named := _NAME.search(code, at, token.end())):
                name = named[1]
            at = split_arguments(code, token.end())[1]
        if token and token.start() > found.start():
            bound = re.compile(rf"\b{_BOUND}\s*\(").search(code, start, token.start())
            text = bound and " ".join(code[bound.end() : split_arguments(code, bound.end())[1] - 1].split())
            yield _Function(name, text, token.end() if token[0] == "{" else None)
