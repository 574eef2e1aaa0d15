"""Splits a CMake file into commands and their raw arguments."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from opsrepo.files import read_text
from opsrepo.model.errors import UsageError

consulted_paths: set[str] = set()
"""The settings and CMake files that this process has read or asked about. They may lie outside the repository."""

UNKNOWN = "\0"
"""Stands in a value for what a command that is not evaluated has put there."""

MAX_CMAKE_BYTES = 1024 * 1024

_TOKEN = re.compile(
    r"""(?P<space>[ \t\n\f\v]+)
      | (?P<comment>\#\[(?P<a>=*)\[.*?\](?P=a)\] | \#(?!\[=*\[)[^\n]*)
      | \[(?P<b>=*)\[\n?(?P<bracket>.*?)\](?P=b)\]
      | "(?P<quoted>(?:[^"\\]|\\.)*)"
      | (?P<parenthesis>[()])
      | (?P<plain>(?!\[=*\[)(?:[^ \t\n\f\v()\#"\\]|\\.)(?:[^ \t\n\f\v()\#"\\]|\\.|"[^"\n()\#\\]*")*)""",
    re.VERBOSE | re.DOTALL,
)
_COMMAND_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")


@dataclass(frozen=True)
class Argument:
    text: str
    form: Literal["plain", "quoted", "bracket"]


@dataclass(frozen=True)
class Command:
    name: str
    """In lower case, since CMake ignores the case of command names."""
    arguments: tuple[Argument, ...]
    file: Path
    line: int

    @property
    def where(self) -> str:
        return f"{self.file}:{self.line}"


def consult(*paths: str | Path) -> None:
    consulted_paths.update(os.path.abspath(path) for path in paths if UNKNOWN not in str(path))


def read_commands(path: Path) -> list[Command]:
    if UNKNOWN in str(path):
        raise ValueError("the file's name is computed by CMake code that opsrepo does not evaluate")
    consult(path)
    return parse_commands(read_text(path, MAX_CMAKE_BYTES), path)


def parse_commands(text: str, path: Path) -> list[Command]:
    commands: list[Command] = []
    name, name_line = "", 0
    arguments: list[Argument] = []
    depth, position, next_line = 0, 0, 1
    while position < len(text):
        line = next_line
        token = _TOKEN.match(text, position)
        if token is None:
            raise UsageError(f"{path}:{line}: a quote, bracket or escape that starts here is never closed.")
        position, next_line = token.end(), line + token[0].count("\n")
        if token["space"] or token["comment"]:
            continue
        if not name:
            if not _COMMAND_NAME.fullmatch(token[0]):
                raise UsageError(f"{path}:{line}: expected a CMake command, found {token[0][:60]!r}.")
            name, name_line = token[0], line
        elif depth == 0:
            if token[0] != "(":
                raise UsageError(f"{path}:{line}: expected '(' after '{name}', found {token[0][:60]!r}.")
            depth = 1
        elif token[0] == ")" and depth == 1:
            commands.append(Command(name.lower(), tuple(arguments), path, name_line))
            name, arguments, depth = "", [], 0
        else:
            depth += {"(": 1, ")": -1}.get(token[0], 0)
            arguments.append(_argument(token))
    if name:
        raise UsageError(f"{path}:{name_line}: '{name}(' has no closing ')'.")
    return commands


def _argument(token: re.Match[str]) -> Argument:
    if token["quoted"] is not None:
        return Argument(token["quoted"], "quoted")
    if token["bracket"] is not None:
        return Argument(token["bracket"], "bracket")
    return Argument(token[0], "plain")
