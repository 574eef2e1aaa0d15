"""doit's runner, made to keep the steps that take much memory from all running at once."""

from collections.abc import Collection
from typing import Any

from doit.runner import JobHold, JobTaskPickle, MThreadRunner


class Scheduler(MThreadRunner):  # type: ignore[misc]
    """At most half of the workers run the steps named in `large`. The others go on with the rest meanwhile."""

    def __init__(self, state: Any, reporter: Any, keep_going: bool, workers: int, large: Collection[str]) -> None:
        super().__init__(state, reporter, keep_going, num_process=workers)
        self._large = large
        self._large_running: set[str] = set()
        self._ready: list[Any] = []

    def get_next_job(self, completed: Any) -> Any:
        """A task, a `JobHold` for a worker that must wait, or None for one that may end."""
        if completed:
            self._large_running.discard(completed.task.name)
        while isinstance(job := super().get_next_job(completed), JobTaskPickle):
            self._ready.append(job)
            if chosen := self._take():
                return chosen
            completed = None
        if self._stop_running or not self._ready:
            return job
        # doit has counted the worker as waiting only if it told it to.
        self.free_proc -= isinstance(job, JobHold)
        if chosen := self._take():
            return chosen
        self.free_proc += 1
        return JobHold()

    def _take(self) -> Any:
        has_room = len(self._large_running) < max(1, self.num_process // 2)
        job = next((each for each in self._ready if has_room or each.name not in self._large), None)
        if job:
            self._ready.remove(job)
            if job.name in self._large:
                self._large_running.add(job.name)
        return job
