"""Where the compiler looked for headers and found none, and the last place to look: the whole repository."""

import contextlib
import functools
import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path

from opsrepo.model.errors import OpsrepoError

ANYWHERE = "/**/"
"""Joins a root and a header's name, to stand for every file below the root that ends so."""

_MISSING = re.compile(
    r"^(?P<file>.+?):\d+:(?:\d+:)? fatal error: '?(?P<name>.+?)(?:: No such file or directory|' file not found)",
    re.MULTILINE,
)
_ASKED_FOR = re.compile(rb'__has_include\s*\(\s*["<]([^">\n]+)')
_INCLUDED = re.compile(rb'#\s*include\s*["<]([^">\n]+)')
_FOLDER_FLAG = re.compile(r"-(?:I|iquote|idirafter)(.+)")
_NOT_SEARCHED = frozenset({"build", "build_out", "tests", "test", "docs", "scripts", "__pycache__"})
"""Tests have stand-ins for the toolkit's headers, and scripts have templates."""
_CANDIDATES_SHOWN = 8


@dataclass
class Searches:
    """Those of one build step."""

    folders: set[str] = field(default_factory=set)
    """A new header in one of these could change the result."""
    notes: set[str] = field(default_factory=set)
    found: set[Path] = field(default_factory=set)


_current: ContextVar[Searches] = ContextVar("searches")


class AmbiguousHeader(OpsrepoError):
    pass


@contextlib.contextmanager
def recording() -> Iterator[Searches]:
    token = _current.set(searches := Searches())
    try:
        yield searches
    finally:
        _current.reset(token)


def include_searches(folders: Iterable[str]) -> None:
    """Those of another step, whose result the running one uses."""
    _current.get(Searches()).folders.update(folders)


def found_folders() -> list[Path]:
    """Those that `folder_of_missing` has given to the running step."""
    return sorted(_current.get(Searches()).found)


def folder_of_missing(printed: str, root: Path) -> Path | None:
    """The folder in which the header that stopped the compiler would be found, if only one file can be meant."""
    missing = _MISSING.search(printed)
    if not missing or os.path.isabs(name := os.path.normpath(missing["name"])):
        return None
    searches, includer = _current.get(Searches()), root / missing["file"]
    if name.startswith(".."):
        searches.folders.add(os.path.normpath(includer.parent / name / ".."))
        return None
    found = _at_most_one(root, name)
    if not found:
        return None
    folder = found[0].removesuffix(name).rstrip("/") or "."
    searches.notes.add(
        f"opsrepo: note: {name} is on no include path, so {found[0]} is used: no other file matches. "
        f'To choose it yourself, add "{folder}" to include_dirs under [tool.opsrepo].'
    )
    searches.found.add(root / folder)
    return root / folder


def refuse_lucky_finds(folders: Sequence[Path], read: Collection[Path], root: Path) -> None:
    """A folder that was added for one header must not decide, in silence, between the candidates for another."""
    for folder in folders:
        inside = {path.relative_to(folder).as_posix() for path in read if path.is_relative_to(folder)}
        outside = [path for path in read if path.is_relative_to(root) and not path.is_relative_to(folder)]
        asked = {os.fsdecode(name) for path in outside for name in _INCLUDED.findall(path.read_bytes())}
        for name in sorted(inside & asked):
            if not any(str(path).endswith(f"/{name}") for path in outside):
                _at_most_one(root, name)


def _at_most_one(root: Path, name: str) -> list[str]:
    _current.get(Searches()).folders.add(f"{root}{ANYWHERE}{name}")
    found = ending_with(str(root), name)
    if len(found) > 1:
        more = [f"and {len(found) - _CANDIDATES_SHOWN} more"] if len(found) > _CANDIDATES_SHOWN else []
        raise AmbiguousHeader(
            f"{name} is on no include path, and could be {', '.join([*found[:_CANDIDATES_SHOWN], *more])}. "
            f"Name the right folder in include_dirs, under [tool.opsrepo] in {root / 'pyproject.toml'}."
        )
    return found


def ending_with(root: str, name: str) -> list[str]:
    """Relative to the root."""
    return sorted(path for path in _files(root).get(os.path.basename(name), ()) if f"/{path}".endswith(f"/{name}"))


def forget_files() -> None:
    """Before a build, in a process that has made one already."""
    _files.cache_clear()


@functools.cache
def _files(root: str) -> dict[str, list[str]]:
    by_name: dict[str, list[str]] = {}
    for folder, subfolders, names in os.walk(root):
        is_environment = folder != root and "pyvenv.cfg" in names
        subfolders[:] = [
            each for each in subfolders if each[0] != "." and each not in _NOT_SEARCHED and not is_environment
        ]
        for name in names:
            by_name.setdefault(name, []).append(f"{folder}/{name}"[len(root) + 1 :])
    return by_name


def record_misses(flags: Iterable[object], read: Iterable[Path], root: Path) -> None:
    """Notes the folders in which a header that was read, or one that `__has_include` asked for, was sought first."""
    if (searches := _current.get(None)) is None:
        return
    top, built = f"{root}/", f"{root}/build/"
    given = (found[1] for flag in flags if (found := _FOLDER_FLAG.fullmatch(str(flag))))
    path = [f"{each}/" for each in dict.fromkeys(given) if f"{each}/".startswith(top) and not each.startswith(built)]
    files = [each for each in map(str, read) if each.startswith(top) and not each.startswith(built)]
    beside = [*{f"{os.path.dirname(file)}/" for file in files}]
    for position, folder in enumerate(path):
        inside = {os.path.dirname(file[len(folder) :]) for file in files if file.startswith(folder)}
        searches.folders.update(_joined([*beside, *path[:position]], inside))
    asked = {os.path.dirname(name) for file in files for name in _asked_for(file)}
    searches.folders.update(_joined([*beside, *path], asked))


def _joined(folders: Sequence[str], subfolders: set[str]) -> Iterator[str]:
    return (os.path.normpath(folder + each) for folder in folders for each in subfolders)


def _asked_for(file: str) -> list[str]:
    try:
        return [*map(os.fsdecode, _ASKED_FOR.findall(Path(file).read_bytes()))]
    except OSError:
        return []
