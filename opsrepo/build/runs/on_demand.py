"""Compiles only the dtype columns that a run from the working tree launches, and the host libraries that it loads."""

import contextlib
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from opsrepo.build.engine.runner import Progress, run_steps
from opsrepo.build.engine.step import Step
from opsrepo.build.operators.kernels import Column
from opsrepo.build.operators.operator import Kind, OperatorBuild
from opsrepo.build.runs.lean_libraries import finish_library, first_steps
from opsrepo.checksummed import read_checksummed, write_checksummed
from opsrepo.fingerprints import digest_of, file_digest
from opsrepo.model.finding import Finding
from opsrepo.runtime.environment import KERNEL_SERVER_VARIABLE
from opsrepo.runtime.kernel_requests import serving_kernels


class OnDemand:
    """The device asks for each library before it loads it, so one that is stale never runs."""

    def __init__(
        self, builds: Sequence[OperatorBuild], examples: Sequence[Path], progress: Progress | None = None
    ) -> None:
        self._examples = digest_of(*map(file_digest, examples))
        self._progress = progress
        self._columns = {each.library: (build, each) for build in builds for each in build.kernels.columns()}
        self._host_libraries: dict[Path, tuple[OperatorBuild, Kind]] = {}
        self._fresh: set[Path] = set()
        self._compiling = threading.Lock()
        self.seconds = 0.0
        """How long runs have waited for the compiler."""

    def steps(self, all_columns: bool) -> list[Step]:
        """What to compile ahead, beside the rest of the build: all, or those that these examples launched before."""
        wanted: dict[OperatorBuild, list[Column]] = {}
        for library, (build, column) in self._columns.items():
            if all_columns or (library not in self._fresh and self._was_launched(library)):
                wanted.setdefault(build, []).append(column)
                self._fresh.add(library)
        return [step for build, columns in wanted.items() for step in build.kernels.column_steps(columns)]

    def catch_up(self) -> None:
        """Compiles those that these examples launched before, while a program and its device start."""
        self._compiling.acquire()
        if steps := self.steps(all_columns=False):
            run_steps(next(iter(self._columns.values()))[0].context, steps, self._progress)
        # Not after a failure: the program then waits for its kernel until it is ended.
        self._compiling.release()

    def defer(self, build: OperatorBuild, kind: Kind) -> None:
        """That host library is built when the device first asks for it."""
        if library := build.library(kind):
            self._host_libraries[library] = build, kind

    def compile(self, library: Path) -> None:
        with self._compiling:
            self._compile(library)

    def _compile(self, library: Path) -> None:
        if library in self._columns:
            self._compile_column(library)
        elif library in self._host_libraries:
            (build, kind), started = self._host_libraries[library], time.monotonic()
            run_steps(build.context, first_steps(build, kind), self._progress)
            finish_library(build, kind, self._progress)
            self.seconds += time.monotonic() - started
            del self._host_libraries[library]

    def _compile_column(self, library: Path) -> None:
        build, column = self._columns[library]
        if library not in self._fresh:
            started = time.monotonic()
            run_steps(build.context, build.kernels.column_steps([column]), self._progress)
            self.seconds += time.monotonic() - started
            self._fresh.add(library)
        write_checksummed(_mark(library), b"", self._examples)

    def compile_one(self) -> None:
        """Shows whether the first operator's kernel compiles, when nothing has launched it."""
        for library in list(self._columns)[:1]:
            self.compile(library)

    def host_code(self) -> list[Finding]:
        """The errors in those of the first operator's columns that are compiled."""
        for first, _ in list(self._columns.values())[:1]:
            return first.kernels.host_code(each for each in first.kernels.columns() if each.library in self._fresh)
        return []

    @contextlib.contextmanager
    def serving(self, environment: Mapping[str, str]) -> Iterator[dict[str, str]]:
        """Yields the environment for a program. A kernel that did not compile is raised when the block ends."""
        with serving_kernels(self.compile) as address:
            yield {**environment, KERNEL_SERVER_VARIABLE: address}

    def _was_launched(self, library: Path) -> bool:
        return read_checksummed(_mark(library), self._examples) is not None


def _mark(library: Path) -> Path:
    return library.parent.parent / "launched" / library.stem
