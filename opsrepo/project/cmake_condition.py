"""Evaluates the condition of a CMake if()."""

import operator
import os
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import zip_longest

from opsrepo.project.cmake_syntax import Argument, consult

MAX_CONDITION_WORDS = 1000

_TRUE = {"ON", "YES", "TRUE", "Y"}
_FALSE = {"", "0", "OFF", "NO", "FALSE", "N", "IGNORE", "NOTFOUND"}
_NUMBER = re.compile(r"[-+]?\d+(\.\d*)?")
_ORDERS: dict[str, Callable[..., bool]] = {
    "EQUAL": operator.eq,
    "LESS": operator.lt,
    "GREATER": operator.gt,
    "LESS_EQUAL": operator.le,
    "GREATER_EQUAL": operator.ge,
}


def is_false(value: str) -> bool:
    return value.upper() in _FALSE or value.endswith("-NOTFOUND")


def holds(words: Sequence[Argument], variables: Mapping[str, str], targets: Collection[str] | None = None) -> bool:
    """`words` are already expanded. Raises ValueError for a test that is not understood.

    Without `targets`, all exist: operators ask about the build system's own targets and macros before they use them.
    """
    if len(words) > MAX_CONDITION_WORDS:
        raise ValueError(f"the condition has more than {MAX_CONDITION_WORDS:,} words")
    remaining = list(words)
    while (closing := _index(remaining, ")")) is not None:
        opening = max(i for i in range(closing) if remaining[i] == Argument("(", "plain"))
        inner = holds(remaining[opening + 1 : closing], variables, targets)
        remaining[opening : closing + 1] = [Argument(str(int(inner)), "plain")]
    terms: list[bool] = []
    joiners: list[str] = []
    while ends := [i for i in (_index(remaining, "AND"), _index(remaining, "OR")) if i is not None]:
        terms.append(_test(remaining[: min(ends)], variables, targets))
        joiners.append(remaining[min(ends)].text)
        remaining = remaining[min(ends) + 1 :]
    terms.append(_test(remaining, variables, targets))
    # CMake gives AND and OR the same precedence, and joins neighbours in pairs until one term is left.
    while joiners:
        pairs = (terms[i : i + 2] for i in range(0, len(terms), 2))
        terms = [(all if joiner == "AND" else any)(pair) for pair, joiner in zip_longest(pairs, joiners[::2])]
        joiners = joiners[1::2]
    return terms[0]


def _index(words: list[Argument], keyword: str) -> int | None:
    wanted = Argument(keyword, "plain")
    return words.index(wanted) if wanted in words else None


def _test(words: list[Argument], variables: Mapping[str, str], targets: Collection[str] | None) -> bool:
    def value(word: Argument) -> str:
        return variables.get(word.text, word.text) if word.form == "plain" else word.text

    match [word.text for word in words]:
        case []:
            return False
        case ["NOT", _, *_]:
            return not _test(words[1:], variables, targets)
        case [word] if _NUMBER.fullmatch(word):
            return float(word) != 0
        case [word]:
            return word.upper() in _TRUE or (words[0].form == "plain" and not is_false(variables.get(word, "")))
        case ["DEFINED", name]:
            return name in variables
        case ["EXISTS" | "IS_DIRECTORY" as question, path]:
            consult(path)
            return os.path.exists(path) if question == "EXISTS" else os.path.isdir(path)
        case ["TARGET", name]:
            return targets is None or name in targets
        case ["COMMAND", _]:
            return True
        case [_, "STREQUAL", _]:
            return value(words[0]) == value(words[2])
        case [_, "IN_LIST", name]:
            return value(words[0]) in variables.get(name, "").split(";")
        case [_, "MATCHES", pattern]:
            return re.search(pattern, value(words[0])) is not None
        case [_, order, _] if order in _ORDERS:
            sides = value(words[0]), value(words[2])
            return all(map(_NUMBER.fullmatch, sides)) and _ORDERS[order](*map(float, sides))
        case unknown:
            raise ValueError(f"the test '{' '.join(unknown)}' is not one that opsrepo reads")
