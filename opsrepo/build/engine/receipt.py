"""Lets a command that is repeated, with nothing changed, give its last answer without planning a build.

Planning reads every CMake file and each step's state. This only compares the stamps of the repository's files, which
for hundreds of operators is many times faster. Any difference at all leaves the decision to the steps.
"""

import json
import os
import sys
import time
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from opsrepo.checksummed import read_checksummed, write_checksummed
from opsrepo.fingerprints import digest_of, stamp, stamp_of
from opsrepo.package.locations import cache_dir
from opsrepo.project.cmake_syntax import consulted_paths
from opsrepo.toolchain.parts import PACKAGE

_MAX_FILES = 200_000


class Receipt:
    def __init__(self, root: Path, command: str, settings: object) -> None:
        """Make it before the build starts. `settings` is all that decides the result, apart from files."""
        self._root = root
        self._path = root / "build" / f"{command}.receipt"
        self._started = time.time_ns()
        self._files = _stamps([root, PACKAGE], {f"{root}/build", f"{root}/build_out", str(cache_dir())})
        self._key = digest_of(sys.version, str(cache_dir()), settings, self._files)

    def answer(self) -> Any:
        """What was given to `keep`, if that still holds; otherwise None."""
        if not (text := read_checksummed(self._path, self._key)):
            return None
        kept = json.loads(text)
        return kept["answer"] if all(stamp(path) == known for path, known in kept["stamps"].items()) else None

    def keep(
        self,
        answer: object,
        outputs: Iterable[str],
        read: Iterable[str],
        made: Mapping[str, list[int] | None],
        searched: Iterable[str] = (),
    ) -> None:
        """`read` may hold files that lie elsewhere, or are hidden. `made` has the stamps that the steps left.

        `searched` are the folders in which a header was looked for. Most do not exist.
        """
        # A build with other flags that ran meanwhile may have put its objects into our outputs.
        if self._files is None or any(stamp(path) != known for path, known in made.items()):
            return
        # Such a folder would appear among the repository's own files.
        elsewhere = (
            each for each in searched if not each.startswith(f"{self._root}/") or "/." in each or os.path.exists(each)
        )
        may_be_absent = {*consulted_paths, *elsewhere}
        unseen = {*read, *may_be_absent} - self._files.keys()
        others = {path: stamp(path) for path in unseen if not path.startswith(f"{self._root}/build/")}
        if all(known[0] < self._started if known else path in may_be_absent for path, known in others.items()):
            text = json.dumps({"answer": answer, "stamps": others | {path: made[path] for path in outputs}}).encode()
            write_checksummed(self._path, text, self._key)


def _stamps(tops: Iterable[Path], leave_out: set[str]) -> dict[str, object] | None:
    """None for a tree that is too large, or that cannot be read whole."""
    starts = list(map(str, tops))
    # Like any folder, a top is known by its entries. Its own stamp changes when the build makes build/.
    found: dict[str, object] = dict.fromkeys(starts, False)
    pending, linked = starts.copy(), set()
    try:
        while pending and len(found) <= _MAX_FILES:
            with os.scandir(folder := pending.pop()) as listing:
                entries = [entry for entry in listing if entry.name[0] != "." and entry.name != "__pycache__"]
            if folder not in starts and any(entry.name in ("pyvenv.cfg", "conda-meta") for entry in entries):
                continue
            for entry in entries:
                if entry.is_file():
                    found[entry.path] = stamp_of(entry.stat())
                elif entry.is_dir() and entry.path not in leave_out:
                    found[entry.path] = target = entry.is_symlink() and os.path.realpath(entry.path)
                    if not target or target not in linked:
                        linked.add(target)
                        pending.append(entry.path)
    except OSError:
        return None
    return None if pending else found
