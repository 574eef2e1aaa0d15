"""Buffers that together need more of a memory than the SoC has."""

from opsrepo.device.checks import Checker
from opsrepo.device.core import Buffer, Core
from opsrepo.device.observer import Subject

_ROWS_SHOWN = 24


class UbOverflow(Checker):
    kind = "ub-overflow"
    subject = Subject.PROGRAM

    def buffer_added(self, core: Core, buffer: Buffer) -> None:
        soc, findings, space = self.context.soc, self.context.findings, buffer.space
        size = space.size(soc)
        # Only the buffer that crosses the end is reported: all the later ones are beyond it for the same reason.
        if not buffer.start <= space.start + size < buffer.end or findings.repeats(self.kind, buffer.site):
            return
        buffers = [each for each in core.buffers.values() if each.space is space]
        table = [f"{'offset':>9} {'bytes':>9}  {'position':8} declared at"]
        table += [f"{'...':>9}"] * (len(buffers) > _ROWS_SHOWN)
        table += [
            f"{row.start - space.start:>9,} {row.end - row.start:>9,}  {row.position:8} {findings.where(row.site)}"
            for row in buffers[-_ROWS_SHOWN:]
        ]
        subject = "InitBuffer" if core.plan.name.startswith("Init") else "this array"
        total = buffer.end - space.start
        message = f"{subject} brings the buffers to {total:,} bytes, but {soc.name} has {size:,} of {space}"
        self.report(buffer.site, message, *table)
