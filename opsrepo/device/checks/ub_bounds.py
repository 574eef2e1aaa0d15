"""Operands that run past their buffer, and buffers that lie in an instruction's scratch space.

Forbidden overlap of operands depends on their lanes, so isa/vector/lanes.py reports it.
"""

from collections.abc import Hashable

from opsrepo.device.checks import Checker, each
from opsrepo.device.context import LaunchContext
from opsrepo.device.core import Buffer, Core
from opsrepo.device.memory.footprints import describe
from opsrepo.device.memory.spaces import CUBE_SPACES, Space
from opsrepo.device.observer import Subject, Touching
from opsrepo.device.plan import Access, Plan, Step
from opsrepo.device.values import LocalTensor

_Owner = tuple[int, int] | None
"""The start and end that a static tensor was declared with. None stands for any other user of memory."""


class UbBounds(Checker):
    kind = "ub-bounds"
    subject = Subject.PROGRAM
    wants = Touching.MEMORY

    def __init__(self, context: LaunchContext) -> None:
        super().__init__(context)
        self._spaces = {*CUBE_SPACES, *[Space.UB] * context.may_issue("RunTape")}
        """Where a static tensor may be overrun without harm. In UB only a vector function's store is let off."""
        self._occupied: set[tuple[_Owner, int, int]] = set()
        """What any core has used of those."""
        self._overruns: dict[Hashable, set[tuple[_Owner, int]]] = {}
        """For each finding, whose accesses it stands for and where they end."""

    def buffer_added(self, core: Core, buffer: Buffer) -> None:
        if buffer.space in self._spaces:
            self._occupied.add((None, buffer.start, buffer.end))

    def launch_finished(self) -> None:
        for key, overruns in self._overruns.items():
            if all(self._is_harmless(owner, end) for owner, end in overruns):
                reason = "nothing else uses that memory in this launch, and the chip is not told a tensor's length"
                self.context.findings.demote(key, reason)

    def _is_harmless(self, owner: _Owner, end: int) -> bool:
        return owner is not None and not any(
            other != owner and low < end and owner[1] < high for other, low, high in self._occupied
        )

    def before(self, plan: Plan) -> Step | None:
        return each(self._watch(plan, access) for access in plan.accesses)

    def _watch(self, plan: Plan, access: Access) -> Step | None:
        tensor = access.tensor
        if not isinstance(tensor, LocalTensor):
            return None
        owner = _static_owner(access, tensor)
        if access.space in self._spaces:
            low, high = owner or (access.start, access.end)
            self._occupied.add((owner, low, max(high, access.end)))
        if access.undefined and tensor.raw and tensor.offset == self.context.soc.scratch_offset:
            return lambda core: self._check_scratch(core, plan, access)
        if tensor.raw or (tensor.buffer_start <= access.start and access.end <= tensor.buffer_end):
            return None
        key = self.context.findings.key(self.kind, access.site, "error", tensor.name)
        can_be_harmless = access.space in CUBE_SPACES or plan.operation == "RunTape"
        self._overruns.setdefault(key, set()).add((owner if can_be_harmless else None, access.end))
        return lambda core: self._report(core, plan, access, tensor)

    def _report(self, core: Core, plan: Plan, access: Access, tensor: LocalTensor) -> None:
        findings = self.context.findings
        if findings.repeats(self.kind, access.site, about=tensor.name):
            return
        start, end = access.start - tensor.buffer_start, access.end - tensor.buffer_start
        size = tensor.buffer_end - tensor.buffer_start
        details = []
        if own := core.buffers.get(tensor.buffer):
            details.append(f"the buffer is declared at {findings.where(own.site)}")
        for other in core.buffers.values():
            if other is not own and max(other.start, access.start) < min(other.end, access.end) and len(details) < 4:
                details.append(f"it runs into the buffer declared at {findings.where(other.site)}")
        message = f"{describe(plan.name, access)} covers bytes {start:,} to {end:,} of a buffer of {size:,}"
        self.report(access.site, message, *details, about=tensor.name)

    def _check_scratch(self, core: Core, plan: Plan, access: Access) -> None:
        """Only a warning: if data is really lost and missed, the `uninitialised` checker makes it an error."""
        findings, where = self.context.findings, f"{access.start:,} to {access.end:,}"
        for buffer in core.buffers.values():
            if max(buffer.start, access.start) < min(buffer.end, access.end):
                if not findings.repeats(self.kind, access.site, "warning", "scratch"):
                    self.report(
                        access.site,
                        f"{plan.name} uses {access.space} bytes {where} as scratch, over a buffer",
                        f"the buffer is declared at {findings.where(buffer.site)}",
                        f"keep buffers below {access.start:,} bytes",
                        severity="warning",
                        about="scratch",
                    )
                return


def _static_owner(access: Access, tensor: LocalTensor) -> _Owner:
    is_static = not tensor.buffer and not tensor.raw
    return (tensor.buffer_start, tensor.buffer_end) if is_static and tensor.buffer_start <= access.start else None
