"""A poll's reads race with the write that they wait for, and must. That is known only when the loop has ended."""

from collections.abc import Hashable, Iterable

from opsrepo.device.findings import Findings
from opsrepo.device.values import Site

Read = tuple[Site, int]
"""A line, and an address that it reads."""

_MOST_READS = 4096


class PolledReads:
    def __init__(self) -> None:
        self._polled: dict[Site, set[range]] = {}
        self._reads_behind: dict[Hashable, set[Read]] = {}
        """For each finding that a poll may yet explain."""

    def has_site(self, site: Site) -> bool:
        return site in self._polled

    def explain(self, reads: Iterable[Read]) -> bool:
        return all(any(address in place for place in self._polled.get(site, ())) for site, address in reads)

    def may_explain(self, finding: Hashable) -> bool:
        return len(self._reads_behind.get(finding, ())) < _MOST_READS

    def note_finding(self, finding: Hashable, reads: Iterable[Read]) -> None:
        """`finding` is a key of `Findings`, and stands only if one of these reads is not a poll's."""
        self._reads_behind.setdefault(finding, set()).update(reads)

    def add(self, findings: Findings, site: Site, flags: set[range]) -> None:
        """The line has polled these bytes."""
        self._polled.setdefault(site, set()).update(flags)
        for finding, reads in list(self._reads_behind.items()):
            if self.may_explain(finding) and self.explain(reads):
                findings.withdraw(finding)
                del self._reads_behind[finding]
