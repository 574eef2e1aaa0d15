"""What a capture has taken from its streams: tasks, and the events that order them."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

GLOBAL, THREAD_LOCAL, RELAXED = range(3)
"""Of aclmdlRICaptureMode."""


@dataclass(frozen=True)
class Task:
    stream: int
    name: str
    number: int = 0
    """By which the program knows it, if the program runs it."""
    run: Callable[[int], object] | None = None
    """If the device does. It is given a stream."""


@dataclass(frozen=True, eq=False)
class Mark:
    """An event was recorded."""

    stream: int
    capture: "CapturedModel"
    seen: Counter[int]


@dataclass(frozen=True)
class Wait:
    stream: int
    mark: Mark


@dataclass(eq=False)
class CapturedModel:
    origin: int
    """The stream on which the capture began."""
    mode: int
    thread: int
    is_open: bool = True
    is_destroyed: bool = False
    steps: list[Task | Mark | Wait] = field(default_factory=list)
    _seen: dict[int, Counter[int]] = field(default_factory=dict)
    """For each stream, how many steps of each stream come before its next one."""

    @property
    def streams(self) -> list[int]:
        return list(dict.fromkeys([self.origin, *self._seen]))

    def binds(self, thread: int) -> bool:
        """Whether that thread may not copy or fill at once."""
        return self.mode == GLOBAL or (self.mode == THREAD_LOCAL and thread == self.thread)

    def add(self, task: Task) -> None:
        self._seen.setdefault(task.stream, Counter())[task.stream] += 1
        self.steps.append(task)

    def record(self, stream: int) -> Mark:
        self.steps.append(mark := Mark(stream, self, self._seen.setdefault(stream, Counter()).copy()))
        return mark

    def wait(self, stream: int, mark: Mark) -> None:
        self._seen[stream] = self._seen.get(stream, Counter()) | mark.seen
        self.steps.append(Wait(stream, mark))

    def unjoined(self) -> list[Task]:
        """The last tasks of other streams, where the first stream does not wait for them."""
        joined = self._seen.get(self.origin, Counter())
        last = {step.stream: step for step in self.steps if isinstance(step, Task)}
        return [task for stream, task in last.items() if joined[stream] < self._seen[stream][stream]]
