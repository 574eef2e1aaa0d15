"""What doit remembers between builds, and how it tells that a file has changed."""

import json
import os
import shutil
from pathlib import Path
from typing import Any

from doit.dependency import FileChangedChecker

from opsrepo.checksummed import read_checksummed, write_checksummed
from opsrepo.fingerprints import digest, digest_of, file_digest, stamp, stamp_of
from opsrepo.toolchain.header_search import ANYWHERE, ending_with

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
    return digest_of(names)[:16]


def state_name(task: str) -> str:
    return digest(os.fsencode(task))[:24]


class ContentChecker(FileChangedChecker):  # type: ignore[misc]
    """Compares content, but only once the stamp differs. doit's own checker trusts an equal modification time."""

    def check_modified(self, file_path: str, file_stat: os.stat_result, state: list[Any]) -> bool:
        return bool(stamp_of(file_stat) != state[0] and file_digest(file_path) != state[1])

    def get_state(self, dep: str, current_state: list[Any] | None) -> list[Any]:
        """doit asks some time after the step. An edit in between must not pass for what the step read."""
        content, current = file_digest(dep), stamp(dep)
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
            write_checksummed(Path(self._path(task)), json.dumps(self._tasks[task]).encode())
        self._changed.clear()

    def _path(self, task: str) -> str:
        return f"{self.name}/{state_name(task)}.json"

    def _state(self, task: str) -> dict[str, Any]:
        if task not in self._tasks:
            self._tasks[task] = json.loads(read_checksummed(self._path(task)) or b"{}")
        return self._tasks[task]
