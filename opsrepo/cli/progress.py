"""Shows a build on standard error: a bar on a terminal, and a plain line for each step elsewhere."""

import os
import sys
import threading
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import rich.progress

    from opsrepo.build.engine.runner import Progress
    from opsrepo.build.engine.step import Step


def build_progress() -> "Progress":
    return Bar() if sys.stderr.isatty() and os.environ.get("TERM") != "dumb" else Lines()


class Lines:
    def __init__(self) -> None:
        self._lock = threading.Lock()

    def begin(self, total: int) -> None:
        """Lines are not counted: which steps have work to do is known only as they come up."""

    def started(self, step: "Step") -> None:
        self._print(f"{step.kind:<9} {step.subject}")

    def finished(self, step: "Step", warnings: str) -> None:
        if warnings:
            self._print(warnings)

    def end(self) -> None:
        sys.stderr.flush()

    def _print(self, text: str) -> None:
        with self._lock:
            print(text, file=sys.stderr)


class Bar:
    """Appears with the first step that has work to do, so a build with none does not even import rich."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._bar: rich.progress.Progress | None = None
        self._running: list[Step] = []
        self._total = self._done = 0

    def begin(self, total: int) -> None:
        self._total, self._done = total, 0

    def started(self, step: "Step") -> None:
        with self._lock:
            self._bar = self._bar or self._show()
            self._running.append(step)
            self._update()

    def finished(self, step: "Step", warnings: str) -> None:
        with self._lock:
            self._done += 1
            self._running = [running for running in self._running if running is not step]
            if self._bar and warnings:
                self._bar.console.out(warnings, highlight=False)
            self._update()

    def end(self) -> None:
        if self._bar:
            self._bar.stop()
            self._bar = None

    def _show(self) -> "rich.progress.Progress":
        from rich import progress
        from rich.console import Console

        columns = (progress.BarColumn(24), progress.MofNCompleteColumn(), progress.TimeElapsedColumn())
        description = progress.TextColumn("{task.description}", markup=False)
        bar = progress.Progress(*columns, description, console=Console(stderr=True), transient=True)
        bar.add_task("", total=self._total)
        bar.start()
        return bar

    def _update(self) -> None:
        if self._bar:
            description = f"{self._running[0].kind} {self._running[0].subject}" if self._running else ""
            self._bar.update(self._bar.task_ids[0], completed=self._done, description=description)
