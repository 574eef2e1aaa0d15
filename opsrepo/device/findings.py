"""Collects a launch's findings, and merges those that repeat across cores and iterations."""

import os
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field

from opsrepo.device.launch import Launch
from opsrepo.device.options import DeviceOptions
from opsrepo.device.values import Site
from opsrepo.model.finding import Finding, Severity

MAX_FINDINGS = 200


class Fault(Exception):
    """The launch cannot go on. It is reported at the running instruction, whichever checks are on."""

    def __init__(self, kind: str, message: str, *details: str, site: Site | None = None) -> None:
        super().__init__(message)
        self.kind, self.message, self.details, self.site = kind, message, details, site


@dataclass
class _Merged:
    site: Site
    severity: Severity
    kind: str
    message: str
    details: Sequence[str]
    cores: set[int] = field(default_factory=set)


class Findings:
    def __init__(self, launch: Launch, options: DeviceOptions, core_name: Callable[[int], str]) -> None:
        self._core_name = core_name
        self._launch = launch
        self._options = options
        self._merged: dict[Hashable, _Merged] = {}
        self.core: int | None = None
        """The core that is running."""

    def add(
        self, kind: str, site: Site, message: str, *details: str, severity: Severity = "error", about: Hashable = None
    ) -> None:
        """Findings of one kind, severity and line that are `about` the same thing are one; the first speaks for all."""
        if self._options.wants(kind):
            self._merge(self.key(kind, site, severity, about), _Merged(site, severity, kind, message, details))

    def key(self, kind: str, site: Site, severity: Severity, about: Hashable) -> Hashable:
        # Several addresses in the code may be one line.
        return kind, site.file, site.line, severity, about

    def withdraw(self, key: Hashable) -> None:
        self._merged.pop(key, None)

    def add_fault(self, fault: Fault, site: Site) -> None:
        self._merge(fault, _Merged(fault.site or site, "error", fault.kind, fault.message, fault.details))

    def repeats(self, kind: str, site: Site, severity: Severity = "error", about: Hashable = None) -> bool:
        """Counts the running core in and returns True if this finding is known, which saves wording it again."""
        merged = self._merged.get(self.key(kind, site, severity, about))
        if merged is not None and self.core is not None:
            merged.cores.add(self.core)
        return merged is not None

    def promote(self, kind: str, site: Site, message: str, *details: str) -> None:
        """An error, which takes the place of the warning at its line if there is one."""
        key = self.key(kind, site, "warning", None)
        merged = self._merged.setdefault(key, _Merged(site, "error", kind, message, details))
        merged.severity, merged.message, merged.details = "error", message, details

    def demote(self, key: Hashable, reason: str) -> None:
        """Makes a warning of an error that has turned out to do no harm."""
        if merged := self._merged.get(key):
            merged.severity, merged.details = "warning", (*merged.details, reason)

    def concern(self, core: int) -> bool:
        return any(core in merged.cores for merged in self._merged.values())

    def _merge(self, key: Hashable, merged: _Merged) -> None:
        merged = self._merged.setdefault(key, merged)
        if self.core is not None:
            merged.cores.add(self.core)

    def where(self, site: Site) -> str:
        """A site as users should see it."""
        return f"{self.file_of(site)}:{site.line or self._launch.line}"

    def file_of(self, site: Site) -> str:
        root = self._launch.source_root
        return os.path.normpath(os.path.join(root or "", site.file))

    def all(self) -> list[Finding]:
        kept = list(self._merged.values())
        if len(kept) > MAX_FINDINGS:
            kept = sorted(kept, key=lambda merged: merged.severity != "error")[:MAX_FINDINGS]
        return list(dict.fromkeys(map(self._finding, kept)))

    def _finding(self, merged: _Merged) -> Finding:
        details = list(merged.details)
        if merged.cores:
            others = len(merged.cores) - 1
            details.append(f"on {self._core_name(min(merged.cores))}" + (f" and {others} more" if others else ""))
        file, line = self.file_of(merged.site), merged.site.line or self._launch.line
        return Finding(file, line, merged.severity, merged.kind, merged.message, tuple(details))
