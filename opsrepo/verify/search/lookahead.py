"""Runs a search's next cases on further devices. The search still takes the results in order, and decides alone."""

from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace

from opsrepo.model.soc import MIB
from opsrepo.verify.cases.case import Case
from opsrepo.verify.cases.result import CaseResult, Status
from opsrepo.verify.cases.trial import Judge

MOST_DEVICES = 4
"""Making and comparing the data holds Python's lock, so more would mostly wait."""
_ROUNDS_AHEAD = 8
_MEMORY_LIMIT = 64 * MIB
"""Larger cases run one at a time."""
_LEFT_TO_THE_SEARCH = (Status.TOO_LARGE, Status.REFERENCE_FAULT, Status.SKIPPED)
"""The last two may only mean that the reference needs the main thread."""


class Lookahead(ExitStack):
    """Cases are known by their place in the search's list, and the devices take turns."""

    def __init__(self, judge: Judge, devices: int) -> None:
        """`devices` counts the search's own. The others start now."""
        super().__init__()
        self._helpers: list[tuple[Judge, ThreadPoolExecutor]] = []
        self._started: dict[int, Future[CaseResult]] = {}
        for _ in range(min(devices, MOST_DEVICES) - 1):
            twin, thread = judge.operator.on_another_device(), ThreadPoolExecutor(1)
            self.callback(thread.shutdown, cancel_futures=True)
            self.callback(twin.device.retire)
            thread.submit(twin.probe, [], infer=False)
            limit = min(judge.memory_limit, _MEMORY_LIMIT)
            self._helpers.append((replace(judge, operator=twin, memory_limit=limit), thread))

    def wanted_after(self, place: int, count: int) -> Iterable[int]:
        """The places, of `count` in all, whose cases could start."""
        devices = len(self._helpers) + 1
        places = range(place + 1, min(place + _ROUNDS_AHEAD * devices, count))
        return [each for each in places if each % devices and each not in self._started]

    def start(self, place: int, case: Case) -> None:
        judge, thread = self._helpers[place % (len(self._helpers) + 1) - 1]
        self._started[place] = thread.submit(judge.judge, case)

    def result(self, place: int, otherwise: Callable[[], CaseResult]) -> CaseResult:
        started = self._started.pop(place, None)
        if started is None or started.cancel() or started.result().status in _LEFT_TO_THE_SEARCH:
            return otherwise()
        return started.result()

    def drop_waiting(self) -> None:
        self._started = {place: each for place, each in self._started.items() if not each.cancel()}
