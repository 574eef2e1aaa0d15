"""Has each SIMT function check its launch bound, which C++ has no way to ask of a function."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from opsrepo.files import read_text
from opsrepo.toolchain.cpp_text import blank, code_only, split_arguments

PURE_SIMT = "-D__NPU_COMPILER_INTERNAL_PURE_SIMT__"
"""What --enable-simt comes to: every kernel is then a thread function."""

_THREADS, _BOUND = "opsrepo_threads", "opsrepo_bound"
"""The attributes that sdk/kernel/include/opsrepo/qualifiers.h leaves."""
_DEFAULT_BOUND, _LARGEST_BOUND = "1024", "2048"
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


def with_bound_checks(preprocessed: str, kernels_are_threads: bool = False) -> str:
    """Each stays on its line. For `kernels_are_threads`, __global__ must have been kept."""
    mark = re.compile(rf"\b(?:{_THREADS}{'|__global__' * kernels_are_threads})\b")
    if not mark.search(preprocessed):
        return preprocessed
    functions = list(_functions(blank(r"(?m)^#.*", code_only(preprocessed)), mark))
    # A bound on a declaration alone may name other template parameters than the definition has.
    declared = {each.name for each in functions if each.bound and each.body is None}
    pieces, done = [], 0
    for name, bound, body in functions:
        if body is not None and body > done:
            bound = bound or (_LARGEST_BOUND if name in declared else _DEFAULT_BOUND)
            pieces += [preprocessed[done:body], f"::opsrepo::simt::CheckBound<({bound})>();"]
            done = body
    return "".join([*pieces, preprocessed[done:]])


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
