"""The CMake commands that compute a variable's value."""

import ast
import glob
import operator
import os
import re
from collections.abc import Callable, Sequence
from itertools import pairwise
from pathlib import Path

from opsrepo.project.cmake_syntax import UNKNOWN, consult

_SETS_A_VARIABLE = {"string": -1, "math": 1, "list": -1, "file": -1, "get_filename_component": 0}
"""With the position of the variable among their arguments."""
_ARITHMETIC: dict[type[ast.operator], Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
}
_MAX_EXPRESSION_LENGTH = 200


def items(value: str) -> list[str]:
    return [item for item in value.split(";") if item]


def assign(name: str, words: list[str], here: Path, variables: dict[str, str]) -> bool:
    """Runs a command that sets a variable; false for any other."""
    match [name, *words]:
        case ["unset", variable, *_] | ["set", variable]:
            variables.pop(variable, None)
        case ["set", variable, *values] if "CACHE" in values:
            if variable not in variables or {"FORCE", "INTERNAL"} & {*values}:
                variables[variable] = ";".join(values[: values.index("CACHE")])
        case ["set", variable, *values]:
            variables[variable] = ";".join(values)
        case ["option", variable, _, *default]:
            variables.setdefault(variable, default[0] if default else "OFF")
        case ["list", action, variable, *rest]:
            _list(action, variable, rest, variables)
        case ["string", action, _, *_]:
            _string(action, words[1:], variables)
        case ["math", "EXPR", variable, expression]:
            variables[variable] = _calculated(expression)
        case ["file", "GLOB" | "GLOB_RECURSE" as mode, variable, *rest]:
            variables[variable] = ";".join(_glob(rest, here, recursive=mode == "GLOB_RECURSE"))
        case ["execute_process", *_]:
            for keyword, variable in pairwise(words):
                if keyword.endswith("_VARIABLE"):
                    variables[variable] = UNKNOWN
        case ["file", "RELATIVE_PATH", variable, *_] | ["file", "READ" | "STRINGS", _, variable, *_]:
            variables[variable] = UNKNOWN
        case ["get_filename_component", variable, path, "DIRECTORY" | "PATH"]:
            variables[variable] = os.path.dirname(path.rstrip("/") or path)
        case ["get_filename_component", variable, path, "NAME"]:
            variables[variable] = os.path.basename(path)
        case ["get_filename_component", variable, path, "NAME_WE"]:
            variables[variable] = os.path.basename(path).partition(".")[0]
        case ["get_filename_component", variable, path, "ABSOLUTE" | "REALPATH"]:
            variables[variable] = os.path.normpath(here / path)
        case ["cmake_parse_arguments", prefix, flags, singles, lists, *given] if prefix != "PARSE_ARGV":
            _parse_arguments(prefix, items(flags), items(singles), items(lists), given, variables)
        case [_, _, _, *_] if name in _SETS_A_VARIABLE:
            variables[words[_SETS_A_VARIABLE[name]]] = UNKNOWN
        case _:
            return False
    return True


def _list(action: str, variable: str, rest: list[str], variables: dict[str, str]) -> None:
    held = items(variables.get(variable, ""))
    result: Sequence[str]
    match [action, *rest]:
        case ["APPEND", *values]:
            result = held + values
        case ["PREPEND", *values]:
            result = values + held
        case ["REMOVE_ITEM" | "REMOVE_DUPLICATES" | "REVERSE" | "SORT" | "FILTER", *_] if variable not in variables:
            return
        case ["REMOVE_ITEM", *values]:
            result = [item for item in held if item not in values]
        case ["REMOVE_DUPLICATES"]:
            result = [*dict.fromkeys(held)]
        case ["REVERSE"]:
            result = held[::-1]
        case ["SORT"]:
            result = sorted(held)
        case ["FILTER", mode, "REGEX", pattern]:
            result = [item for item in held if bool(re.search(pattern, item)) == (mode == "INCLUDE")]
        case ["LENGTH" | "FIND" | "GET" | "JOIN" | "SUBLIST", *asked, answer]:
            variable, result = answer, [_answer(action, held, asked)]
        case _:
            result = [UNKNOWN]
    variables[variable] = ";".join(result)


def _answer(action: str, held: list[str], asked: list[str]) -> str:
    if UNKNOWN in "".join(held + asked):
        return UNKNOWN
    match [action, *asked]:
        case ["LENGTH"]:
            return str(len(held))
        case ["FIND", item]:
            return str(held.index(item) if item in held else -1)
        case ["JOIN", glue]:
            return glue.join(held)
        case ["GET", *positions]:
            if not all(-len(held) <= int(position) < len(held) for position in positions):
                raise ValueError(f"the list has {len(held)} items, and no item {' '.join(positions)}")
            return ";".join(held[int(position)] for position in positions)
    return UNKNOWN


def _string(action: str, words: list[str], variables: dict[str, str]) -> None:
    match [action, *words]:
        case ["TOLOWER", text, variable]:
            variables[variable] = text.lower()
        case ["TOUPPER", text, variable]:
            variables[variable] = text.upper()
        case ["STRIP", text, variable]:
            variables[variable] = text.strip()
        case ["APPEND", variable, *texts]:
            variables[variable] = variables.get(variable, "") + "".join(texts)
        case ["JOIN", glue, variable, *texts]:
            variables[variable] = glue.join(texts)
        case ["REPLACE", old, new, variable, *texts]:
            text = "".join(texts)
            variables[variable] = UNKNOWN if UNKNOWN in old else text.replace(old, new) if old else text
        case (
            ["CONCAT" | "PREPEND" | "MD5" | "SHA1" | "SHA256" | "TIMESTAMP", variable, *_]
            | ["REGEX", "REPLACE", _, _, variable, *_]
            | ["REGEX", _, _, variable, *_]
            | [_, *_, variable]
        ):
            variables[variable] = UNKNOWN


def _calculated(expression: str) -> str:
    def value(node: ast.expr) -> int:
        match node:
            case ast.Constant(int(number)):
                return number
            case ast.UnaryOp(ast.USub(), operand):
                return -value(operand)
            case ast.BinOp(left, sign, right) if type(sign) in _ARITHMETIC:
                return _ARITHMETIC[type(sign)](value(left), value(right))
        raise ValueError

    try:
        tree = ast.parse(expression.strip(), mode="eval") if len(expression) <= _MAX_EXPRESSION_LENGTH else None
        return str(value(tree.body)) if tree else UNKNOWN
    except (ValueError, SyntaxError):
        return UNKNOWN


def _parse_arguments(
    prefix: str, flags: list[str], singles: list[str], lists: list[str], given: list[str], variables: dict[str, str]
) -> None:
    found: dict[str, list[str]] = {name: [] for name in (*singles, *lists, "UNPARSED_ARGUMENTS")}
    words, current = [item for word in given for item in items(word)], "UNPARSED_ARGUMENTS"
    for word in words:
        if word in (*flags, *singles, *lists):
            current = "UNPARSED_ARGUMENTS" if word in flags else word
        elif current in singles:
            found[current], current = [word], "UNPARSED_ARGUMENTS"
        else:
            found[current].append(word)
    for name, values in found.items():
        variables.pop(f"{prefix}_{name}", None)
        variables.update({f"{prefix}_{name}": ";".join(values)} if values else {})
    variables.update({f"{prefix}_{flag}": "TRUE" if flag in words else "FALSE" for flag in flags})


def _glob(words: list[str], here: Path, *, recursive: bool) -> list[str]:
    if any(UNKNOWN in word for word in words):
        return [UNKNOWN]
    found: list[str] = []
    base = None
    remaining = iter(words)
    for word in remaining:
        if word == "RELATIVE":
            base = next(remaining, None)
        elif word == "LIST_DIRECTORIES":
            next(remaining, None)
        elif word != "CONFIGURE_DEPENDS":
            # The folder's own name may hold wildcard characters, so it stays out of the pattern.
            folder, pattern = os.path.split(word.removeprefix(f"{here}/"))
            if recursive and folder == "/":
                # An unset variable has left this, and it would search the whole disk.
                return [UNKNOWN]
            consult(here / folder)
            pattern = os.path.join(folder, "**" if recursive else "", pattern)
            found += sorted(str(here / match) for match in glob.glob(pattern, root_dir=here, recursive=recursive))
    return [os.path.relpath(path, base) for path in found] if base else found
