"""Runs steps through doit, in parallel, skipping those that are up to date."""

import re
from collections.abc import Collection, Iterable
from typing import Protocol

from doit.control import TaskControl
from doit.dependency import Dependency
from doit.exceptions import BaseFail, UnmetDependency
from doit.reporter import ZeroReporter
from doit.task import Task

from opsrepo.build.compile_commands import update_compile_commands
from opsrepo.build.context import BuildContext
from opsrepo.build.engine.scheduler import Scheduler
from opsrepo.build.engine.step import Step, StepFailed, StepTask
from opsrepo.build.state import ContentChecker, TaskFiles
from opsrepo.model.errors import OpsrepoError
from opsrepo.toolchain.cache import prune_daily
from opsrepo.toolchain.errors.missing_apis import shortened
from opsrepo.toolchain.header_search import forget_files
from opsrepo.toolchain.processes import end_tools


class Progress(Protocol):
    def begin(self, total: int) -> None: ...

    def started(self, step: Step) -> None: ...

    def finished(self, step: Step, warnings: str) -> None:
        """Also for a step that failed or had nothing to do."""

    def end(self) -> None: ...


def _first_fault(message: str) -> str:
    """A fault in a header fails every step that includes it, and every dtype column, at the same place."""
    found = re.search(r"^.+?:\d+:(\d+:)? (fatal )?error: ", message, re.MULTILINE)
    return found[0] if found else message.partition("\n")[2] or message


class BuildFailed(OpsrepoError):
    def __init__(self, failures: dict[str, OpsrepoError], blocked: Collection[str] = ()) -> None:
        """`blocked` names the steps that did not run, as they need one that failed."""
        distinct = {_first_fault(str(error)): error for error in reversed(failures.values())}
        super().__init__("\n".join(map(str, reversed(distinct.values()))))
        self.failures = failures
        self.blocked = blocked
        self.exit_status = min(error.exit_status for error in failures.values())


def run_steps(
    context: BuildContext, steps: Iterable[Step], progress: Progress | None = None, keep_going: bool = False
) -> list[Step]:
    """Returns the steps that had work to do. The parts of the toolkit that they need are built first."""
    forget_files()
    # The large ones start first, or they would be left to run one by one at the end.
    by_name = {step.name: step for step in sorted(steps, key=lambda step: not step.large)}
    by_name = {**{step.name: step for step in context.toolkit_steps()}, **by_name}
    state = Dependency(TaskFiles, str(context.build_dir / "state"), checker_cls=ContentChecker)
    tasks = [
        Task(name, **StepTask(step, state.get_values(name), context.build_dir).fields())
        for name, step in by_name.items()
    ]
    control = TaskControl(tasks)
    control.process(None)
    reporter = _Reporter(by_name, progress, context.notes_shown)
    large = {name for name, step in by_name.items() if step.large}
    runner = Scheduler(state, reporter, keep_going, min(context.compiler.jobs, len(tasks)), large)
    if progress:
        progress.begin(len(tasks))
    try:
        runner.run_all(control.task_dispatcher())
    except KeyboardInterrupt:
        end_tools()
        raise
    finally:
        if progress:
            progress.end()
    if reporter.executed:
        prune_daily()
    # Editors need these most when the code does not compile.
    update_compile_commands(context, reporter.executed, by_name.values())
    if reporter.failures:
        failures = {name: shortened(error, context.root) for name, error in reporter.failures.items()}
        raise BuildFailed(failures, reporter.blocked)
    for task in tasks:
        context.files_read.update(task.file_dep)
        context.folders_searched.update(task.values.get("searched", ()))
        context.files_made |= task.values.get("outputs", {})
    return reporter.executed


class _Reporter(ZeroReporter):  # type: ignore[misc]
    def __init__(self, steps: dict[str, Step], progress: Progress | None, notes_shown: set[str]) -> None:
        self._steps = steps
        self._notes_shown = notes_shown
        self._progress = progress
        self.executed: list[Step] = []
        self.failures: dict[str, OpsrepoError] = {}
        self.blocked: set[str] = set()

    def execute_task(self, task: Task) -> None:
        self.executed.append(self._steps[task.name])
        if self._progress:
            self._progress.started(self._steps[task.name])

    def add_success(self, task: Task) -> None:
        self._finished(task, task.values.get("warnings", ""))

    def skip_uptodate(self, task: Task) -> None:
        self._finished(task)

    def add_failure(self, task: Task, failure: BaseFail) -> None:
        if isinstance(failure, StepFailed):
            self.failures[task.name] = failure.error
        elif isinstance(failure, UnmetDependency):
            self.blocked.add(task.name)
        else:
            self.failures[task.name] = OpsrepoError(f"{task.name}: {failure.get_msg().strip()}")
        self._finished(task)

    def runtime_error(self, message: str) -> None:
        self.failures["build"] = OpsrepoError(message)

    def _finished(self, task: Task, warnings: str = "") -> None:
        lines = [line for line in warnings.splitlines() if line not in self._notes_shown]
        self._notes_shown.update(line for line in lines if line.startswith("opsrepo: note: "))
        if self._progress:
            self._progress.finished(self._steps[task.name], "\n".join(lines))
