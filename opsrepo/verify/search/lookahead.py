"""Runs a search's next cases on further devices. The search still takes the results in order, and decides alone."""

import contextvars
import threading
from collections.abc import Iterable
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from dataclasses import replace
from queue import SimpleQueue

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


class _Helper:
    """A device and its thread. Python waits for an executor's threads as it exits, and a reference may never return."""

    def __init__(self, judge: Judge) -> None:
        limit = min(judge.memory_limit, _MEMORY_LIMIT)
        self._judge = replace(judge, operator=judge.operator.on_another_device(), memory_limit=limit)
        self._waiting: SimpleQueue[tuple[Case, Future[CaseResult]] | None] = SimpleQueue()
        self._has_ended = False
        # The context holds what a reference set as it was imported, such as the precision of `decimal`.
        self._thread = threading.Thread(target=contextvars.copy_context().run, args=(self._serve,), daemon=True)
        self._thread.start()

    def submit(self, case: Case) -> Future[CaseResult]:
        future: Future[CaseResult] = Future()
        self._waiting.put((case, future))
        return future

    def end(self, error: type[BaseException] | None, *details: object) -> None:
        """After Ctrl-C or an error, it does not wait for a reference."""
        self._has_ended = True
        self._waiting.put(None)
        self._judge.operator.device.retire()
        if error is None:
            self._thread.join()

    def _serve(self) -> None:
        # This starts the device. If it cannot start, the first case says so.
        with suppress(Exception):
            self._judge.operator.probe([], infer=False)
        while (work := self._waiting.get()) and not self._has_ended:
            case, future = work
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(self._judge.judge(case))
                except BaseException as error:
                    future.set_exception(error)


class Lookahead(ExitStack):
    """Cases are known by their place in the search's list, and the devices take turns."""

    def __init__(self, judge: Judge, devices: int) -> None:
        """`devices` counts the search's own. The others start now."""
        super().__init__()
        self._helpers = [_Helper(judge) for _ in range(min(devices, MOST_DEVICES) - 1)]
        self._started: dict[int, Future[CaseResult]] = {}
        for helper in self._helpers:
            self.push(helper.end)

    def wanted_after(self, place: int, count: int) -> Iterable[int]:
        """The places, of `count` in all, whose cases could start."""
        devices = len(self._helpers) + 1
        places = range(place + 1, min(place + _ROUNDS_AHEAD * devices, count))
        return [each for each in places if each % devices and each not in self._started]

    def start(self, place: int, case: Case) -> None:
        self._started[place] = self._helpers[place % (len(self._helpers) + 1) - 1].submit(case)

    def result(self, place: int) -> CaseResult | None:
        """None if the search must run that case itself."""
        started = self._started.pop(place, None)
        if started is None or started.cancel() or started.result().status in _LEFT_TO_THE_SEARCH:
            return None
        return started.result()

    def drop_waiting(self) -> None:
        self._started = {place: each for place, each in self._started.items() if not each.cancel()}
