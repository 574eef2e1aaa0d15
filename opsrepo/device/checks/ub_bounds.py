"""Operands that run past their buffer, and buffers that lie in an instruction's scratch space.

Forbidden overlap of operands depends on their lanes, so isa/vector/lanes.py reports it.
"""

from opsrepo.device.checks import Checker, each
from opsrepo.device.core import Core
from opsrepo.device.memory.footprints import describe
from opsrepo.device.observer import Subject
from opsrepo.device.plan import Access, Plan, Step
from opsrepo.device.values import LocalTensor


class UbBounds(Checker):
    kind = "ub-bounds"
    subject = Subject.PROGRAM

    def before(self, plan: Plan) -> Step | None:
        return each(self._watch(plan, access) for access in plan.accesses)

    def _watch(self, plan: Plan, access: Access) -> Step | None:
        tensor = access.tensor
        if not isinstance(tensor, LocalTensor):
            return None
        if access.undefined and tensor.raw and tensor.offset == self.context.soc.scratch_offset:
            return lambda core: self._check_scratch(core, plan, access)
        if tensor.raw or (tensor.buffer_start <= access.start and access.end <= tensor.buffer_end):
            return None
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
