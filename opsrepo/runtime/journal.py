"""What happened during a run, written by the device process for whoever started the program.

A program may ignore a failure and exit with 0, so its own status is not enough for a verdict.
"""

import json
import os
from collections import Counter
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from opsrepo.model.finding import Finding

JOURNAL_VARIABLE = "OPSREPO_JOURNAL"


@dataclass(frozen=True)
class LaunchRecord:
    op_type: str
    package: str
    key: int
    block_dim: int
    dtypes: str


@dataclass(frozen=True)
class BuiltInRecord:
    """Work that NumPy did in place of the toolkit. It is never a launch of anybody's kernel."""

    op_type: str
    engine: str
    """Where the chip would run it: AI Core, AI CPU or DSA."""

    def __str__(self) -> str:
        return self.op_type if self.engine == "AI Core" else f"{self.op_type} ({self.engine})"


@dataclass(frozen=True)
class Refusal:
    function: str
    status: int
    message: str
    fatal: bool
    """Whether work that the program asked for was lost. A refused first phase may be a test of bad arguments."""


@dataclass
class Journal:
    findings: list[Finding] = field(default_factory=list)
    launches: list[LaunchRecord] = field(default_factory=list)
    built_ins: list[BuiltInRecord] = field(default_factory=list)
    fallbacks: list[LaunchRecord] = field(default_factory=list)
    """AI CPU kernels that hand-written aclnn code chose over the same operator's AI Core kernel."""
    refusals: list[Refusal] = field(default_factory=list)
    unfinished: int = 0
    """Launches that began and never ended: the device process died in them."""

    @classmethod
    def read(cls, path: Path) -> "Journal":
        journal = cls()
        for line in path.read_text("ascii").splitlines(keepends=True):
            if not line.endswith("\n"):
                break
            kind, fields = json.loads(line)
            if kind == "finding":
                journal.findings.append(Finding.from_json(fields))
            elif kind == "refusal":
                journal.refusals.append(Refusal(**fields))
            elif kind == "launch":
                journal.launches.append(LaunchRecord(**fields))
            elif kind == "fallback":
                journal.fallbacks.append(LaunchRecord(**fields))
            elif kind == "built-in":
                journal.built_ins.append(BuiltInRecord(**fields))
            journal.unfinished += {"launch": 1, "fallback": 1, "end": -1}.get(kind, 0)
        return journal


@dataclass
class News:
    """For a Python program, which asks while it runs and reads no file."""

    findings: list[Finding] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)
    """Of work that the program asked for."""
    warnings: list[str] = field(default_factory=list)
    """About its own calls, whose lines Python knows."""

    def to_json(self) -> dict[str, Any]:
        return {**vars(self), "findings": [vars(finding) for finding in self.findings]}


class JournalWriter:
    """Unbuffered, since the device is killed the moment its program ends. With no path it writes nothing."""

    def __init__(self, path: str | None = None) -> None:
        self._descriptor = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600) if path else None
        self.news: News | None = None
        self.counts: Counter[tuple[str, str]] = Counter()
        """Of launches, by "kernel" or "built-in" and the operator."""

    def finding(self, finding: Finding) -> None:
        self._write("finding", asdict(finding))
        if self.news:
            self.news.findings.append(finding)

    def refusal(self, refusal: Refusal) -> None:
        self._write("refusal", vars(refusal))
        if self.news and refusal.fatal:
            self.news.refusals.append(f"{refusal.function} failed with status {refusal.status:d}: {refusal.message}")

    def launch(self, launch: LaunchRecord, is_fallback: bool = False) -> None:
        self._write("fallback" if is_fallback else "launch", vars(launch))
        self.counts["kernel", launch.op_type] += 1

    def built_in(self, record: BuiltInRecord) -> None:
        self._write("built-in", vars(record))
        self.counts["built-in", record.op_type] += 1

    def effect_of_launch(self, has_worked: bool) -> None:
        self._write("effect", {"has_worked": has_worked})

    def end_of_launch(self) -> None:
        self._write("end", {})

    def _write(self, kind: str, fields: dict[str, Any]) -> None:
        if self._descriptor is not None:
            os.write(self._descriptor, json.dumps([kind, fields]).encode() + b"\n")
