"""One emulated chip, the operators it can run, and where its findings go."""

import functools
import os
import socket
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from opsrepo.device.device import Device
from opsrepo.device.memory.global_memory import GlobalMemory
from opsrepo.model.finding import Finding
from opsrepo.model.soc import Soc
from opsrepo.runtime.ascendcl.memory_audit import MemoryAudit
from opsrepo.runtime.callers import calling_line
from opsrepo.runtime.environment import PROFILE_REPORT_VARIABLE, PROFILE_VARIABLE
from opsrepo.runtime.journal import JOURNAL_VARIABLE, JournalWriter, News
from opsrepo.runtime.recording import Recorder
from opsrepo.runtime.registry import OperatorRegistry
from opsrepo.toolchain.kernels.harness import find_harness


def _open_device(soc: Soc, memory: GlobalMemory) -> Device:
    harness = find_harness()
    folder, report = map(os.environ.get, (PROFILE_VARIABLE, PROFILE_REPORT_VARIABLE))
    if not (folder or report):
        return Device(soc, memory, harness)
    from opsrepo.runtime.profiling import LongestReport, ProfilingDevice

    return ProfilingDevice(soc, memory, harness, Path(folder) if folder else LongestReport(Path(report or "")))


def _subject(finding: Finding) -> object:
    return finding.file, finding.line, finding.kind, finding.severity


class Session:
    def __init__(self, soc: Soc, operators: OperatorRegistry, journal: JournalWriter | None = None) -> None:
        self.soc = soc
        self.operators = operators
        self.journal = journal or JournalWriter()
        self.memory = GlobalMemory(soc)
        self.device = _open_device(soc, self.memory)
        self.recorder = Recorder.from_environment(self.memory)
        self.deterministic = 0
        """The level of ACL_OPT_DETERMINISTIC, which tiling is told."""
        self.connection: socket.socket | None = None
        """To the program, if this is its device process."""
        self.caller: tuple[int, tuple[int, ...]] = 0, ()
        """The thread that made the latest request, and its return addresses."""
        self._line_of = functools.cache(calling_line)
        self.audit = MemoryAudit(self.memory, lambda: self._line_of(*self.caller))
        self.has_direct_launches = False
        self.untouched_outputs: dict[tuple[int, int], Finding] | None = None
        """See `Launch`. PyTorch's npu device keeps these."""
        self.errors = 0
        """How many were reported."""
        self._said: set[object] = set()
        self._collected: list[Finding] | None = None

    @classmethod
    def from_environment(cls, soc: Soc) -> "Session":
        return cls(soc, OperatorRegistry.from_environment(soc), JournalWriter(os.environ.get(JOURNAL_VARIABLE)))

    @contextmanager
    def collecting(self) -> Iterator[list[Finding]]:
        """Findings go to the list, and nowhere else: the caller presents them."""
        self._collected = []
        try:
            yield self._collected
        finally:
            self._collected = None

    def report(self, findings: Iterable[Finding]) -> None:
        if self._collected is not None:
            self._collected += findings
            return
        for finding in findings:
            if self._say_once(_subject(finding), str(finding)):
                self.journal.finding(finding)
                self.errors += finding.severity == "error"

    def keep_news(self) -> None:
        self.journal.news = self.journal.news or News()

    def take_news(self) -> News:
        """The caller now answers for these errors."""
        news, self.journal.news, self.errors = self.journal.news or News(), News(), 0
        # A later test that makes the same error must hear of it too.
        self._said -= {_subject(finding) for finding in news.findings if finding.severity == "error"}
        return news

    def warn(self, message: str) -> None:
        """About the calling program, which has no line to point at."""
        self._say_once(message, f"opsrepo: warning: {message}")

    def warn_at_caller(self, kind: str, message: str, why: str) -> None:
        if not self.device.options.wants(kind):
            return
        if place := self._line_of(*self.caller):
            self.report([Finding(*place, "warning", kind, message, (why,))])
        elif news := self.journal.news:
            news.warnings = list(dict.fromkeys([*news.warnings, f"[{kind}] {message}: {why}"]))
        else:
            self.warn(f"[{kind}] {message}: {why}. Build the program with -g to see the line.")

    def _say_once(self, subject: object, text: str) -> bool:
        if subject in self._said:
            return False
        self._said.add(subject)
        print(text, file=sys.stderr, flush=True)
        return True
