"""One unit of the build, and what makes it stale."""

import contextlib
import os
import re
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, BinaryIO

from doit.exceptions import TaskFailed
from doit.task import Task

from opsrepo.build.engine.step_cache import StepCache, StepRecord
from opsrepo.build.state import HEADER_SUFFIXES, StampedPath, headers_in, state_name
from opsrepo.fingerprints import stamp
from opsrepo.locks import locked
from opsrepo.model.errors import OpsrepoError
from opsrepo.package.locations import cache_dir, explained
from opsrepo.toolchain.cache import size_limit
from opsrepo.toolchain.compiler import Argument, Compiled
from opsrepo.toolchain.header_search import include_searches, recording
from opsrepo.toolchain.parts import PACKAGE


@dataclass(frozen=True)
class StepResult:
    """What a step learned by running."""

    inputs: frozenset[Path] = frozenset()
    outputs: frozenset[Path] = frozenset()
    warnings: str = ""
    searched: frozenset[Path] = frozenset()
    """Folders in which a new header could take the place of one that was read."""

    @classmethod
    def of(cls, compiled: Sequence[Compiled], outputs: Sequence[Path] = ()) -> "StepResult":
        inputs = frozenset(path for each in compiled for path in each.inputs)
        warnings = "\n".join(dict.fromkeys(filter(None, (each.warnings for each in compiled))))
        return cls(inputs, frozenset(outputs), warnings, frozenset(path.parent for path in inputs))


@dataclass(frozen=True)
class Step:
    kind: str
    """Steps of one kind are the subtasks of one doit task."""
    subject: str
    action: Callable[[], StepResult | None]
    inputs: Sequence[Path] = ()
    outputs: Sequence[Path] = ()
    after: Sequence[str] = ()
    """Names of steps that must come first. Those that make `inputs` need not be listed."""
    settings: str = ""
    """Everything else that the outputs depend on: flags, the compiler, opsrepo's own files."""
    shared: Callable[[], bool] | None = None
    """For outputs that lie in the cache and belong to every repository: whether they are whole. None is cleaned."""
    cached: bool = False
    """The action does nothing but write its outputs, so those of an earlier run anywhere may stand in for it."""
    large: bool = False
    """It may take a gigabyte of memory or more."""
    editor_commands: Callable[[], Mapping[Path, Sequence[Argument]]] = dict
    """Flags by source, for compile_commands.json."""

    @property
    def name(self) -> str:
        return f"{self.kind}:{self.subject}"


class StepFailed(TaskFailed):  # type: ignore[misc]
    def __init__(self, error: OpsrepoError) -> None:
        super().__init__(str(error))
        self.error = error


class StepTask:
    """A step as doit runs it. `remembered` is what its last successful run returned."""

    def __init__(self, step: Step, remembered: Mapping[str, Any], build_dir: Path) -> None:
        self._step = step
        # The state of a checkout that was moved or copied names the files of the old one.
        self._remembered = remembered if remembered.get("build_dir") == str(build_dir) else {}
        self._build_dir = build_dir

    def fields(self) -> dict[str, Any]:
        step = self._step
        # A header that has gone is left out, and doit sees that the list differs.
        headers = filter(os.path.exists, self._remembered.get("inputs", ()))
        return {
            "actions": [self.run],
            "file_dep": [*map(str, step.inputs), *headers],
            "targets": list(dict.fromkeys([*map(str, step.outputs), *self._remembered.get("outputs", ())])),
            "task_dep": list(step.after),
            "uptodate": [step.shared]
            if step.shared
            else [self.same_settings, self.outputs_untouched, self.inputs_remain, self.no_new_headers],
            "clean": [] if step.shared else True,
            # Capturing swaps sys.stdout for the whole process, which threads would undo for each other.
            "io": {"capture": False},
        }

    def __repr__(self) -> str:
        return self._step.name

    def same_settings(self) -> bool:
        return bool(self._remembered.get("settings") == self._step.settings)

    def outputs_untouched(self) -> bool:
        """False after a build that wrote an output and was killed before it could say so."""
        return all(stamp(path) == known for path, known in self._remembered.get("outputs", {}).items())

    def inputs_remain(self) -> bool:
        """False when an earlier step of this build removed a generated header, which doit would take for an error."""
        return all(map(os.path.exists, self._remembered.get("inputs", ())))

    def no_new_headers(self) -> bool:
        return all(headers_in(folder) == known for folder, known in self._remembered.get("searched", {}).items())

    def run(self, task: Task) -> dict[str, Any] | StepFailed:
        step = self._step
        try:
            with self._locked():
                _remove_leftovers(step.outputs)
                made, seen, is_settled = self._make()
                outputs = {path: stamp(path) for path in made.outputs}
        except OpsrepoError as error:
            return StepFailed(error)
        except OSError as error:
            return StepFailed(OpsrepoError(("" if error.filename else f"{step.subject}: ") + explained(error)))
        task.file_dep = seen
        return {
            "build_dir": str(self._build_dir),
            "settings": step.settings if is_settled else None,
            "inputs": made.inputs,
            "searched": made.searched,
            "outputs": outputs,
            "warnings": made.warnings,
        }

    def run_inside(self) -> Compiled:
        """From another step's action. The step cache spares it the work, or later spares the step itself."""
        with self._locked():
            made, _, _ = self._make()
        include_searches(made.searched)
        return Compiled(frozenset([*self._step.inputs, *map(Path, made.inputs)]))

    def _make(self) -> tuple[StepRecord, set[StampedPath], bool]:
        """Also tells whether the inputs stayed as they were. If not, the result serves this build and no other."""
        step, started = self._step, time.time_ns()
        before = [*map(stamp, step.inputs)]
        cache = StepCache(self._build_dir)
        key = cache.key(step.name, step.settings, step.inputs) if step.cached and size_limit() else None
        restored = cache.restore(key) if key else None
        made = restored or self._act()
        sources = [path for path in made.inputs if not path.startswith(f"{self._build_dir}/")]
        made = replace(made, inputs=[*filter(os.path.exists, made.inputs)])
        entry = cache.pack(made) if key and not restored else None
        seen = {*map(StampedPath.now, {*map(str, step.inputs), *made.inputs})}
        edited = any((stamp(path) or [started])[0] >= started for path in sources)
        # A build writes into the root, so a folder's time tells too little: that of its newest header counts.
        changed = (folder for folder in made.searched if (stamp(folder) or [0])[0] >= started)
        edited = edited or any(_gained_header(folder, started) for folder in changed)
        is_settled = not edited and before == [*map(stamp, step.inputs)]
        if key and entry and is_settled:
            cache.store(key, *entry)
        return made, seen, is_settled

    def _act(self) -> StepRecord:
        with recording() as searches:
            made = self._step.action() or StepResult()
        outputs = dict.fromkeys(map(str, (*self._step.outputs, *sorted(made.outputs))))
        # Our own headers are part of `settings`, as one fingerprint: listing them would slow every build.
        ours = (f"{PACKAGE}/", f"{cache_dir() / 'toolkit'}/")
        inputs = sorted(path for path in map(str, made.inputs) if not path.startswith(ours) and path not in outputs)
        generated = (*ours, f"{self._build_dir}/")
        folders = (
            each for each in {*map(str, made.searched), *searches.folders} if not f"{each}/".startswith(generated)
        )
        warnings = "\n".join(filter(None, [*sorted(searches.notes), made.warnings]))
        return StepRecord(inputs, {folder: headers_in(folder) for folder in sorted(folders)}, [*outputs], warnings)

    def _locked(self) -> BinaryIO:
        """Two builds at once take turns at each step."""
        return locked(self._build_dir / "state" / f"{state_name(self._step.name)}.lock")


def _gained_header(folder: str, since: int) -> bool:
    headers = (path for path in Path(folder).glob("*") if path.suffix in HEADER_SUFFIXES)
    return any((stamp(path) or [since])[0] >= since for path in headers)


def _remove_leftovers(outputs: Sequence[Path]) -> None:
    """The unfinished files of a build that was killed."""
    for output in outputs:
        unfinished = re.compile(rf"(\.\d+-\d+\.)+{re.escape(output.name)}(\.[dos])*")
        with contextlib.suppress(OSError):
            for name in filter(unfinished.fullmatch, os.listdir(output.parent)):
                if not os.path.exists(f"/proc/{name[1:].partition('-')[0]}"):
                    os.unlink(output.parent / name)
