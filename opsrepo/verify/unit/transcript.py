"""Turns the events of one start of a test program into results."""

import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path

from opsrepo.files import decode_text
from opsrepo.model.finding import Finding
from opsrepo.verify.programs import Event
from opsrepo.verify.unit.commands import command_problem
from opsrepo.verify.unit.results import CaseResult, Problem

_MAX_OUTPUT_BYTES = 64 * 1024
_OUR_GAP = re.compile(r"\bthe built-in\b|\bno package\b")
"""The device lacks what was asked for. A case that expects an error would pass on this one by accident."""


class Transcript:
    """What goes wrong outside a case counts against its suite's cases, or outside a suite against all."""

    def __init__(self, events: Iterable[Event], log: Path, root: Path, crash: Callable[[Event], Finding]) -> None:
        self._log = log
        self._root = root
        self._crash = crash
        self.planned: list[str] | None = None
        self.cases: list[CaseResult] = []
        self._program = CaseResult("")
        self._suite: CaseResult | None = None
        self._case: CaseResult | None = None
        self._printed = self._command_start = 0
        self.fault: Problem | None = None
        self.assertion_failed = False
        for event in events:
            self._follow(event)

    def close(self, ending: Problem | None) -> None:
        """`ending` says why the program did not end as GoogleTest ends it."""
        self._take_output(self._log.stat().st_size)
        unreached = [name for name in self.planned or () if all(case.name != name for case in self.cases)]
        if ending is not None:
            self._current.problems.append(ending)
            if self._case is None and self._suite is not None:
                # Starting again would only run the suite's set-up into the same end.
                self.cases += [CaseResult(name) for name in unreached if name.startswith(f"{self._suite.name}.")]
            elif self._case is None:
                self.cases += map(CaseResult, unreached)
        self._end_suite()
        for case in self.cases:
            _inherit(case, self._program)
        if self._program.problems and not self.cases:
            self._program.name = "(start-up)"
            self.cases.append(self._program)

    @property
    def interrupted(self) -> bool:
        return self.planned is None or self._suite is not None or len(self.cases) < len(self.planned)

    @property
    def _current(self) -> CaseResult:
        return self._case or self._suite or self._program

    def _follow(self, event: Event) -> None:
        if event["kind"] in ("suite", "suite_end", "case", "case_end"):
            self._take_output(event["at"])
        current = self._current
        match event["kind"]:
            case "plan":
                self.planned = event["names"]
            case "suite":
                self._suite = CaseResult(event["name"])
            case "suite_end":
                self._end_suite()
            case "case":
                self._case = CaseResult(event["name"])
                self.cases.append(self._case)
            case "case_end":
                current.seconds = event["milliseconds"] / 1000
                if event["failed"] and not current.problems:
                    current.problems.append(Problem("assertion", "GoogleTest says that it failed."))
                if event["skipped"] and current.skipped is None:
                    current.skipped = "its suite was skipped"
                self._case = None
            case "failure":
                self.assertion_failed = True
                place = f"{os.path.normpath(self._root / event['file'])}:{event['line']}: " if event["file"] else ""
                current.problems.append(Problem("assertion", f"{place}Failure\n{event['text']}".rstrip()))
            case "skip":
                current.skipped = event["text"].strip() or "it called GTEST_SKIP"
            case "command":
                self._command_start = event["at"]
            case "command_end":
                output = self._read(self._command_start, event["at"])
                current.problems += filter(None, [command_problem(event["text"], event["status"], output)])
            case "launch":
                current.launches += 1
            case "finding":
                current.findings.append(event["finding"])
                if event["finding"].severity == "error":
                    current.problems.append(Problem("finding", str(event["finding"])))
            case "refusal" if event["fatal"] or _OUR_GAP.search(event["message"]):
                current.problems.append(Problem("refusal", f"{event['function']} failed: {event['message']}"))
            case "fault":
                finding = self._crash(event)
                current.findings.append(finding)
                self.fault = Problem("timeout" if event["cause"] == "timeout" else "crash", str(finding))

    def _end_suite(self) -> None:
        if self._suite is not None:
            for case in self.cases:
                if case.name.startswith(f"{self._suite.name}."):
                    _inherit(case, self._suite)
        self._suite = self._case = None

    def _take_output(self, end: int) -> None:
        self._current.output += self._read(self._printed, end)
        self._printed = end

    def _read(self, start: int, end: int) -> str:
        """Only the end of a long stretch."""
        with self._log.open("rb") as log:
            start = log.seek(max(start, end - _MAX_OUTPUT_BYTES))
            return decode_text(log.read(max(end - start, 0)))


def _inherit(case: CaseResult, outer: CaseResult) -> None:
    case.problems[:0] = outer.problems
    case.findings[:0] = outer.findings
    if case.problems:
        case.output = outer.output + case.output
