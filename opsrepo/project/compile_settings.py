"""The include folders and macros that CMake calls give to host code."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from opsrepo.project.cmake import CommandCall
from opsrepo.project.cmake_condition import is_false
from opsrepo.project.cmake_variables import items

Role = Literal["host", "api"]
"""Definitions, tiling and inference; or hand-written aclnn code."""
ROLES: tuple[Role, ...] = ("host", "api")

INCLUDE_CALLS = ("include_directories", "target_include_directories")
_MACRO_CALLS = ("add_compile_definitions", "target_compile_definitions")
_OPTION_CALLS = ("add_definitions", "add_compile_options", "target_compile_options")
_KEYWORDS = frozenset({"PRIVATE", "PUBLIC", "INTERFACE", "SYSTEM", "BEFORE", "AFTER"})
_OTHER_PROGRAMS = re.compile(r"(onnx|tf)_?plugin|aicpu|(^|_)(ut|llt|tests?|cases|stub)(_|$)")
"""Targets that opsrepo builds in its own way, or not at all."""
_INNERMOST_EXPRESSION = re.compile(r"\$<([^<>:]*):?([^<>]*)>")
_MACRO = re.compile(r"[A-Za-z]\w*(=[^\n]*)?", re.ASCII)
"""Names that begin with an underscore set up the standard library, which must suit the toolkit's built parts."""


@dataclass
class CompileSettings:
    include_dirs: dict[Role, list[Path]] = field(default_factory=lambda: {role: [] for role in ROLES})
    flags: dict[Role, list[str]] = field(default_factory=lambda: {role: [] for role in ROLES})
    """-D and -include."""

    def add(self, other: "CompileSettings") -> None:
        for role in ROLES:
            self.include_dirs[role] += other.include_dirs[role]
            self.flags[role] += other.flags[role]

    def add_folders(self, calls: Iterable[CommandCall], root: Path) -> None:
        """Those outside the repository are the toolkit's, or a download's."""
        for call in calls:
            if call.name in INCLUDE_CALLS:
                roles, words = _roles_and_words(call)
                folders = [Path(os.path.normpath(call.directory / word)) for word in words]
                for role in roles:
                    self.include_dirs[role] += [each for each in folders if each.is_relative_to(root)]

    def add_flags(self, calls: Iterable[CommandCall], root: Path) -> None:
        for call in calls:
            if call.name in (*_MACRO_CALLS, *_OPTION_CALLS):
                roles, words = _roles_and_words(call)
                words = [f"-D{word.removeprefix('-D')}" for word in words] if call.name in _MACRO_CALLS else words
                for role in roles:
                    self.flags[role] += _meaningful(words, root)

    def add_shared_macros(self, calls: Iterable[CommandCall], root: Path) -> None:
        """Of the targets that hold all operators. Tiling and inference share a role, so the first value wins."""
        for call in calls:
            if call.name == "target_compile_definitions" and len((given := _roles_and_words(call))[0]) == 1:
                (role,), words = given
                for flag in _meaningful([f"-D{word.removeprefix('-D')}" for word in words], root):
                    if all(flag.partition("=")[0] != each.partition("=")[0] for each in self.flags[role]):
                        self.flags[role].append(flag)


def _meaningful(words: list[str], root: Path) -> list[str]:
    """The others tune a compiler, or choose its warnings."""
    chosen = []
    for word, following in zip(words, [*words[1:], ""], strict=False):
        header = word.removeprefix("-include") or following
        if word.startswith("-D") and _MACRO.fullmatch(word[2:]):
            chosen.append(word)
        elif word.startswith("-include") and Path(header).is_relative_to(root):
            chosen.append(f"-include{header}")
    return chosen


def _roles_and_words(call: CommandCall) -> tuple[tuple[Role, ...], list[str]]:
    roles, values = ROLES, call.values
    if call.name.startswith("target_"):
        roles, values = _roles_of("".join(values[:1]).lower()), values[1:]
    known = CommandCall(call.name, values, call.directory, call.where).known().values
    words = (word for value in known for word in items(_generated(value)))
    return roles, [word for word in words if word not in _KEYWORDS and "$<" not in word]


def _roles_of(target: str) -> tuple[Role, ...]:
    if _OTHER_PROGRAMS.search(target):
        return ()
    if "opapi" in target:
        return ("api",)
    return ("host",) if re.search("tiling|infer|proto|opmaster|op_?host|graph", target) else ROLES


def _generated(text: str) -> str:
    """The value of a generator expression while C++ is built. Those about the install or other targets give nothing."""

    def value(found: re.Match[str]) -> str:
        match found[1]:
            case "1" | "BUILD_INTERFACE":
                return found[2]
            case "BOOL":
                return str(int(not is_false(found[2])))
            case "NOT":
                return str(int(found[2] == "0"))
            case "IF" if len(parts := found[2].split(",")) == 3:
                return parts[1] if parts[0] == "1" else parts[2]
            case "COMPILE_LANGUAGE":
                return str(int("CXX" in found[2].split(",")))
        return ""

    replaced = 1
    while replaced:
        text, replaced = _INNERMOST_EXPRESSION.subn(value, text)
    return text
