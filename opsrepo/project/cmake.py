"""Follows CMake files far enough to learn which build macros they call, and with what.

Variables, lists, globs, conditions, loops, functions and subdirectories are evaluated. Any other command is reported as
a call. A variable that such a command may have set is unknown, and using it where it matters is an error, not a guess.

A repository's build system also downloads, probes the computer and runs scripts. It is skimmed: what cannot be followed
is passed over.
"""

import contextlib
import functools
import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from opsrepo.model.errors import UsageError
from opsrepo.project.cmake_condition import holds
from opsrepo.project.cmake_syntax import UNKNOWN, Argument, Command, consult, read_commands
from opsrepo.project.cmake_variables import assign, items

CMAKE_LISTS = "CMakeLists.txt"
MAX_STEPS = 100_000
MAX_VALUE_LENGTH = 1024 * 1024

_NOT_BUILT = {"tests", "examples", "docs"}
PASSED_OVER = "(passed over)"
"""The name of a call that stands for a command which skimming could not evaluate. Its one value is that command's."""

_BLOCKS = {"if", "foreach", "while", "function", "macro"}
_REFERENCE = re.compile(r"(?<!\\)\$(ENV)?\{([^${}]*)\}")
_SPECIAL = re.compile(r"[$;\\\x01]")
_SIMPLE_REFERENCE = re.compile(r"([^$\\\x01]*)\$\{([\w.]*)\}([^$\\\x01]*)")
_folder = functools.lru_cache(maxsize=64)(Path)
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}


@dataclass(frozen=True)
class CommandCall:
    name: str
    values: tuple[str, ...]
    directory: Path
    where: str
    inner: tuple["CommandCall", ...] = ()
    """The calls that it makes in turn, if the repository's build system defines it."""

    @property
    def arguments(self) -> tuple[str, ...]:
        if any(UNKNOWN in value for value in self.values):
            raise UsageError(
                f"{self.where}: an argument of {self.name}() is computed by CMake code that opsrepo does not "
                "evaluate. Write the value out, or give it with set()."
            )
        return self.values

    def by_keyword(self, keywords: Sequence[str]) -> dict[str, list[str]]:
        """Like CMake, passes over words before the first keyword: real operators have them."""
        given: dict[str, list[str]] = {keyword: [] for keyword in keywords}
        current = None
        for word in items(";".join(self.arguments)):
            if word in given:
                current = given[word]
            elif word.upper() in given:
                raise UsageError(
                    f"{self.where}: write '{word}' as {word.upper()}; CMake's keywords are case-sensitive."
                )
            elif current is not None:
                current.append(word)
        return given

    def known(self) -> "CommandCall":
        """Without the arguments that are unknown."""
        return replace(self, values=tuple(value for value in self.values if UNKNOWN not in value))


@dataclass(frozen=True)
class Function:
    parameters: Sequence[str]
    body: Sequence[Command]
    is_macro: bool


@dataclass(frozen=True)
class Skimmed:
    calls: Sequence[CommandCall] = ()
    variables: Mapping[str, str] = field(default_factory=dict)
    functions: Mapping[str, Function] = field(default_factory=dict)

    def calls_of(self, name: str, arguments: Sequence[str] = ()) -> list[CommandCall]:
        """What one of its functions calls, from a folder that holds nothing."""
        variables = {**self.variables, "CMAKE_CURRENT_SOURCE_DIR": os.devnull}
        return _Reader(self.functions, skims=True).calls_of(name, [*arguments], variables)


class _Jump(Exception):
    """return(), break() or continue()."""

    def __init__(self, command: Command) -> None:
        self.command = command


class _TooLong(UsageError):
    pass


def evaluate(
    path: Path, variables: Mapping[str, str], provided: Mapping[str, Function] | None = None
) -> list[CommandCall]:
    """The calls that the file, and the subdirectories it adds, make to commands other than CMake's own logic.

    `provided` holds the functions of the repository's build system.
    """
    reader = _Reader(provided or {}, enters=lambda folder: folder.name not in _NOT_BUILT)
    try:
        reader.run_file(path, {**variables, "CMAKE_CURRENT_SOURCE_DIR": str(path.parent)})
    except RecursionError:
        raise UsageError(f"{path}: blocks, includes or subdirectories are nested without end.") from None
    return reader.calls


def skim(path: Path, outer: Skimmed, enters: Callable[[Path], bool]) -> Skimmed:
    """Reads a file of the build system, and the subdirectories that `enters` accepts. Its functions are not run."""
    variables = {**outer.variables, "CMAKE_CURRENT_SOURCE_DIR": str(path.parent)}
    reader = _Reader({}, skims=True, enters=lambda folder: folder.name not in _NOT_BUILT and enters(folder))
    reader.expands = False
    with contextlib.suppress(UsageError, RecursionError):
        reader.run_file(path, variables)
    known = {name: value for name, value in variables.items() if value != UNKNOWN}
    return Skimmed(reader.calls, known, {**outer.functions, **reader.defined})


class _Reader:
    def __init__(
        self, provided: Mapping[str, Function], skims: bool = False, enters: Callable[[Path], bool] = lambda _: False
    ) -> None:
        self.calls: list[CommandCall] = []
        self.defined: dict[str, Function] = dict(provided) if skims else {}
        self.expands = True
        self._provided = provided
        self._skims = skims
        self._enters = enters
        self._targets: set[str] = set()
        self._parents: list[dict[str, str]] = []
        self._steps = 0

    def run_file(self, path: Path, variables: dict[str, str]) -> None:
        variables["CMAKE_CURRENT_LIST_DIR"] = str(path.parent)
        self._run_body(read_commands(path), variables)

    def calls_of(self, name: str, words: list[str], variables: Mapping[str, str]) -> list[CommandCall]:
        with contextlib.suppress(UsageError, RecursionError, _Jump):
            self._call(self.defined[name], words, dict(variables))
        return self.calls

    def _run_body(self, commands: Sequence[Command], variables: dict[str, str]) -> None:
        try:
            self._run(commands, variables)
        except _Jump as jump:
            if jump.command.name != "return":
                raise UsageError(f"{jump.command.where}: {jump.command.name}() outside a loop.") from None

    def _run(self, commands: Sequence[Command], variables: dict[str, str]) -> None:
        index = 0
        while index < len(commands):
            start, command = index, commands[index]
            self._count_step(command)
            index += 1
            try:
                if command.name in _BLOCKS:
                    branches, index = _split_block(commands, start)
                    self._run_block(branches, variables)
                else:
                    self._run_command(command, variables)
            except (ValueError, re.error) as error:
                if not self._skims:
                    raise UsageError(f"{command.where}: {command.name}(): {error}.") from None
                for each in commands[start:index]:
                    self.calls.append(CommandCall(PASSED_OVER, (each.name,), each.file.parent, each.where))
            except UsageError as error:
                if not self._skims or isinstance(error, _TooLong):
                    raise

    def _count_step(self, command: Command) -> None:
        self._steps += 1
        if self._steps > MAX_STEPS:
            raise _TooLong(f"{command.where}: more than {MAX_STEPS:,} CMake commands run for one operator.")

    def _run_block(self, branches: list[tuple[Command, Sequence[Command]]], variables: dict[str, str]) -> None:
        head, body = branches[0]
        if head.name == "while":
            raise ValueError("opsrepo does not evaluate this loop; use foreach()")
        if head.name == "foreach":
            self._run_loop(head, body, variables)
        elif head.name == "if":
            for test, body in branches:
                words = _expand(test, variables)
                if any(UNKNOWN in word.text + variables.get(word.text, "") for word in words):
                    raise ValueError("the condition depends on CMake code that opsrepo does not evaluate")
                if test.name == "else" or holds(words, variables, self._targets if self._skims else None):
                    self._run(body, variables)
                    return
        elif names := [word.text for word in _expand(head, variables)]:
            self.defined[names[0].lower()] = Function(names[1:], body, head.name == "macro")

    def _run_loop(self, head: Command, body: Sequence[Command], variables: dict[str, str]) -> None:
        values: Sequence[object]
        match [word.text for word in _expand(head, variables)]:
            case [name, "RANGE", stop]:
                values = range(int(stop) + 1)
            case [name, "RANGE", start, stop, *step]:
                values = range(int(start), int(stop) + 1, int(step[0]) if step else 1)
            case [name, "IN", "LISTS", *lists]:
                values = [item for each in lists for item in items(variables.get(each, ""))]
            case [name, "IN", "ITEMS", *listed] | [name, *listed]:
                values = listed
            case _:
                raise ValueError("the loop has no variable")
        with _restoring(variables, name):
            for value in values:
                self._count_step(head)
                variables[name] = str(value)
                try:
                    self._run(body, variables)
                except _Jump as jump:
                    if jump.command.name == "return":
                        raise
                    if jump.command.name == "break":
                        return

    def _run_command(self, command: Command, variables: dict[str, str]) -> None:
        words = [word.text for word in _expand(command, variables)]
        here = _folder(variables["CMAKE_CURRENT_SOURCE_DIR"])
        match [command.name, *words]:
            case ["return" | "break" | "continue", *_]:
                raise _Jump(command)
            case [name, *_] if name in ("else", "elseif") or (name[:3] == "end" and name[3:] in _BLOCKS):
                raise ValueError("no block is open here")
            case ["message", "FATAL_ERROR", *text]:
                raise ValueError("".join(text).rstrip("."))
            case ["add_subdirectory", folder, *_]:
                if self._enters(inner := Path(os.path.normpath(here / folder))):
                    with self._scope(variables) as own:
                        self.run_file(inner / CMAKE_LISTS, own | {"CMAKE_CURRENT_SOURCE_DIR": str(inner)})
            case ["include", file, *_] if _is_file(here / file):
                with _restoring(variables, "CMAKE_CURRENT_LIST_DIR"):
                    self.run_file(here / file, variables)
            case ["set" | "unset", *assigned, "PARENT_SCOPE"] if assigned:
                assign(command.name, assigned, here, self._parents[-1] if self._parents else {})
            case [name, *_] if name in self.defined and self.expands:
                # Reported as well: a project may carry its own copy of a macro that opsrepo knows by name.
                self.calls.append(CommandCall(name, tuple(words), here, command.where))
                self._call(self.defined[name], words, variables)
            case [name, *_] if not assign(name, words, here, variables):
                self._targets.update(words[:1] if name.endswith("_library") else ())
                inner_calls = self._inner_calls(name, words, variables)
                self.calls.append(CommandCall(name, tuple(words), here, command.where, inner_calls))

    def _inner_calls(self, name: str, words: list[str], variables: Mapping[str, str]) -> tuple[CommandCall, ...]:
        if self._skims or name not in self._provided:
            return ()
        return tuple(_Reader(self._provided, skims=True).calls_of(name, words, variables))

    def _call(self, function: Function, words: list[str], variables: dict[str, str]) -> None:
        if len(words) < len(function.parameters):
            raise ValueError(f"it takes {len(function.parameters)} arguments, and was given {len(words)}")
        given = {
            **dict(zip(function.parameters, words, strict=False)),
            **{f"ARGV{position}": word for position, word in enumerate(words)},
            "ARGC": str(len(words)),
            "ARGV": ";".join(words),
            "ARGN": ";".join(words[len(function.parameters) :]),
        }
        if function.is_macro:
            self._run([_with_arguments(command, given) for command in function.body], variables)
        else:
            with self._scope(variables) as own:
                self._run_body(function.body, own | given)

    @contextlib.contextmanager
    def _scope(self, variables: dict[str, str]) -> Iterator[dict[str, str]]:
        self._parents.append(variables)
        try:
            yield dict(variables)
        finally:
            self._parents.pop()


@contextlib.contextmanager
def _restoring(variables: dict[str, str], name: str) -> Iterator[None]:
    before = variables.get(name)
    try:
        yield
    finally:
        variables.pop(name, None)
        variables.update({} if before is None else {name: before})


def _is_file(path: Path) -> bool:
    consult(path)
    return os.path.isfile(path)


def _with_arguments(command: Command, given: Mapping[str, str]) -> Command:
    """A macro's arguments are no variables: they are written into its text."""

    def written(argument: Argument) -> Argument:
        if argument.form == "bracket" or "${" not in argument.text:
            return argument
        text = _REFERENCE.sub(lambda found: given.get(found[2], found[0]), argument.text)
        if len(text) > MAX_VALUE_LENGTH:
            raise ValueError(f"a value grows past {MAX_VALUE_LENGTH:,} characters")
        return Argument(text, argument.form)

    return Command(command.name, tuple(map(written, command.arguments)), command.file, command.line)


def _split_block(commands: Sequence[Command], start: int) -> tuple[list[tuple[Command, Sequence[Command]]], int]:
    """The block's branches as (head, body), and the index after its end."""
    opener = commands[start].name
    branches: list[tuple[Command, Sequence[Command]]] = []
    head, depth = start, 0
    for index in range(start, len(commands)):
        name = commands[index].name
        depth += (name == opener) - (name == f"end{opener}")
        if depth == 0 or (depth == 1 and opener == "if" and name in ("elseif", "else")):
            branches.append((commands[head], commands[head + 1 : index]))
            head = index
        if depth == 0:
            return branches, index + 1
    raise ValueError(f"no end{opener}() closes it")


def _expand(command: Command, variables: Mapping[str, str]) -> list[Argument]:
    words: list[Argument] = []
    for argument in command.arguments:
        if argument.form == "bracket" or (argument.text and not _SPECIAL.search(argument.text)):
            words.append(argument)
            continue
        text = _substitute(argument.text, variables)
        words += [Argument(item, argument.form) for item in ([text] if argument.form == "quoted" else items(text))]
    return words


def _substitute(text: str, variables: Mapping[str, str]) -> str:
    if simple := _SIMPLE_REFERENCE.fullmatch(text):
        return simple[1] + variables.get(simple[2], "") + simple[3]
    values: list[str] = []

    def restore(marked: str) -> str:
        return re.sub("\1(\\d+)\1", lambda mark: values[int(mark[1])], marked)

    # Values are set aside until the end, so that a `$` or a backslash inside one stays text.
    def set_aside(reference: re.Match[str]) -> str:
        # The environment reads as empty: it must not change what a package holds.
        values.append("" if reference[1] else variables.get(restore(reference[2]), ""))
        if sum(map(len, values)) > MAX_VALUE_LENGTH:
            raise ValueError(f"a value grows past {MAX_VALUE_LENGTH:,} characters")
        return f"\1{len(values) - 1}\1"

    text, replaced = text.replace("\1", ""), 1
    while replaced:
        text, replaced = _REFERENCE.subn(set_aside, text)
    return restore(re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), text, flags=re.DOTALL))
