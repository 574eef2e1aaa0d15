"""What doit remembers between builds, and how it tells that a file has changed."""

import contextlib
import hashlib
import json
import os
import shutil
import zlib
from pathlib import Path
from typing import Any

from doit.dependency import FileChangedChecker

from opsrepo.files import stamp, stamp_of, write_file
from opsrepo.toolchain.header_search import ANYWHERE, ending_with

_SEAL_BYTES = 11
HEADER_SUFFIXES = (".h", ".hh", ".hpp", ".hxx", ".inc", ".inl", ".tpp")


class StampedPath(str):
    """The path of an input, with the stamp that it had when its step was found to be done."""

    stamp: list[int] | None

    @classmethod
    def now(cls, path: str) -> "StampedPath":
        seen = cls(path)
        seen.stamp = stamp(path)
        return seen


def headers_in(folder: str) -> str:
    """A digest of their names. `#include "x.h"` looks first in the folder of the file that says it."""
    root, anywhere, ending = folder.partition(ANYWHERE)
    try:
        listed = ending_with(root, ending) if anywhere else os.listdir(folder)
    except OSError:
        return ""
    names = sorted(name for name in listed if anywhere or (name.endswith(HEADER_SUFFIXES) and name[0] != "."))
    return hashlib.sha256(os.fsencode("/".join(names))).hexdigest()[:16]


def digest(path: str) -> str:
    with open(path, "rb") as file:
        return hashlib.sha256(file.read()).hexdigest()[:32]


def state_name(task: str) -> str:
    return hashlib.sha256(os.fsencode(task)).hexdigest()[:24]


def _sealed(data: bytes) -> bytes:
    """With a first line that holds the format's version and a checksum."""
    return b"2 %08x\n" % zlib.crc32(data) + data


class ContentChecker(FileChangedChecker):  # type: ignore[misc]
    """Compares content, but only once the stamp differs. doit's own checker trusts an equal modification time."""

    def check_modified(self, file_path: str, file_stat: os.stat_result, state: list[Any]) -> bool:
        return bool(stamp_of(file_stat) != state[0] and digest(file_path) != state[1])

    def get_state(self, dep: str, current_state: list[Any] | None) -> list[Any]:
        """doit asks some time after the step. An edit in between must not pass for what the step read."""
        content, current = digest(dep), stamp(dep)
        return [None, None] if isinstance(dep, StampedPath) and dep.stamp != current else [current, content]


class TaskFiles:
    """A doit backend with one file for each task.

    Building one operator then reads only that operator's state, builds that run at once do not overwrite each
    other's, and a damaged file costs one rebuild.
    """

    desc = "one JSON file for each task"

    def __init__(self, name: str, codec: object = None, module_name: object = None) -> None:
        self.name = name
        self._tasks: dict[str, dict[str, Any]] = {}
        self._changed: set[str] = set()

    def get(self, task: str, key: str) -> Any:
        return self._state(task).get(key)

    def remembered(self, task: str) -> dict[str, Any]:
        """What its last successful run returned."""
        return self.get(task, "_values_:") or {}

    def set(self, task: str, key: str, value: Any) -> None:
        self._state(task)[key] = value
        self._changed.add(task)

    def in_(self, task: str) -> bool:
        return bool(self._state(task))

    def remove(self, task: str) -> None:
        self._tasks[task] = {}
        self._changed.add(task)

    def remove_all(self) -> None:
        shutil.rmtree(self.name, ignore_errors=True)
        self._tasks.clear()
        self._changed.clear()

    def dump(self) -> None:
        for task in self._changed:
            # Outputs are checked against the state, so state that a full disk refuses only costs a rebuild.
            with contextlib.suppress(OSError):
                write_file(Path(self._path(task)), _sealed(json.dumps(self._tasks[task]).encode()))
        self._changed.clear()

    def _path(self, task: str) -> str:
        return f"{self.name}/{state_name(task)}.json"

    def _state(self, task: str) -> dict[str, Any]:
        if task not in self._tasks:
            try:
                with open(self._path(task), "rb") as file:
                    kept = file.read()
                state = json.loads(kept[_SEAL_BYTES:]) if _sealed(kept[_SEAL_BYTES:]) == kept else None
            except (OSError, ValueError):
                state = None
            self._tasks[task] = state if isinstance(state, dict) else {}
        return self._tasks[task]
