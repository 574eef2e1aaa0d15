"""What steps have made, kept by the content of all that went into them and shared between checkouts.

A step's key covers what is known before it runs. Under it lies one entry for each state of the headers that the
compiler then reported. An entry is a checksummed file with a line of JSON, and the outputs one after another.
"""

import contextlib
import functools
import io
import json
import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from opsrepo.build.state import headers_in
from opsrepo.checksummed import read_checksummed, write_checksummed
from opsrepo.files import write_file
from opsrepo.fingerprints import digest_of, file_digest
from opsrepo.toolchain.cache import steps_folder

_MAX_ENTRIES_PER_KEY = 16
_ROOT = "\0root\0"


@dataclass(frozen=True)
class StepRecord:
    inputs: Sequence[str]
    searched: Mapping[str, str]
    """By folder, what `headers_in` gave."""
    outputs: Sequence[str]
    warnings: str


class StepCache:
    """A cache that cannot be read or written only costs time."""

    def __init__(self, build_dir: Path) -> None:
        self._build_dir = build_dir
        self._root = str(build_dir.parent.parent)
        self._root_pattern = re.compile(rf"(?:(?<![\w./-])|(?<=-[IL])){re.escape(self._root)}(?![\w.-])")

    def key(self, name: str, settings: str, inputs: Iterable[Path]) -> str:
        return digest_of(name, self._build_dir.name, self._portable(settings), self._digests(map(str, inputs)))[:32]

    def restore(self, key: str) -> StepRecord | None:
        """Writes the outputs, if an entry suits the files as they are now."""
        known = functools.cache(file_digest)
        for entry in _newest_first(steps_folder() / key):
            try:
                found = self._read(entry, known)
            except (OSError, ValueError, KeyError, TypeError, AttributeError):
                continue
            if found:
                kept, contents = found
                for path, (data, executable) in zip(kept.outputs, contents, strict=True):
                    write_file(Path(path), data, executable=executable)
                with contextlib.suppress(OSError):
                    os.utime(entry)
                return kept
        return None

    def pack(self, kept: StepRecord) -> tuple[str, bytes]:
        """An entry's name and content. It is made apart from `store`, so that edits can be ruled out in between."""
        contents = [Path(path).read_bytes() for path in kept.outputs]
        # An example's executable names its checkout, and "../x.h" is another file in another checkout.
        is_bound = any(os.fsencode(self._root) in data for data in contents)
        root = self._root if is_bound or not all(path.startswith(f"{self._root}/") for path in kept.inputs) else None
        searched = {self._portable(folder): names for folder, names in kept.searched.items()}
        conditions = {"root": root, "inputs": self._digests(kept.inputs), "searched": searched}
        outputs = [
            [os.path.relpath(path, self._build_dir), len(data), os.access(path, os.X_OK)]
            for path, data in zip(kept.outputs, contents, strict=True)
        ]
        header = json.dumps({**conditions, "outputs": outputs, "warnings": self._portable(kept.warnings)})
        return digest_of(conditions)[:32], b"".join([header.encode(), b"\n", *contents])

    def store(self, key: str, name: str, content: bytes) -> None:
        folder = steps_folder() / key
        write_checksummed(folder / name, content)
        with contextlib.suppress(OSError):
            for entry in _newest_first(folder)[_MAX_ENTRIES_PER_KEY:]:
                entry.unlink()

    def _read(self, entry: Path, known: Callable[[str], str]) -> tuple[StepRecord, list[tuple[bytes, bool]]] | None:
        # Most entries do not suit, and their line of JSON shows that.
        with entry.open("rb") as file:
            _, line = file.readline(), file.readline()
        header = json.loads(line)
        inputs = {self._local(name): wanted for name, wanted in header["inputs"].items()}
        if header["root"] not in (None, self._root) or any(known(path) != wanted for path, wanted in inputs.items()):
            return None
        searched = {self._local(folder): names for folder, names in header["searched"].items()}
        if any(headers_in(folder) != names for folder, names in searched.items()):
            return None
        body = io.BytesIO(read_checksummed(entry) or b"")
        if body.readline() != line:
            return None
        contents = [(body.read(size), executable) for _, size, executable in header["outputs"]]
        outputs = [os.path.normpath(self._build_dir / name) for name, *_ in header["outputs"]]
        if not all(path.startswith(f"{self._build_dir}/") for path in outputs):
            return None
        return StepRecord(list(inputs), searched, outputs, self._local(header["warnings"])), contents

    def _digests(self, paths: Iterable[str]) -> dict[str, str]:
        return {self._portable(path): file_digest(path) for path in paths}

    def _portable(self, text: str) -> str:
        return self._root_pattern.sub(_ROOT, text)

    def _local(self, text: str) -> str:
        return text.replace(_ROOT, self._root)


def _newest_first(folder: Path) -> list[Path]:
    try:
        return sorted(folder.glob("[!.]*"), key=lambda entry: -entry.stat().st_mtime_ns)
    except OSError:
        return []
