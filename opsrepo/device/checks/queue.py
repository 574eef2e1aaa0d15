"""Tensors used after FreeTensor, and tensors never freed. What a queue itself refuses, isa/sync/queues.py reports."""

from opsrepo.device.checks import Checker
from opsrepo.device.core import Buffer, Core
from opsrepo.device.memory.footprints import describe
from opsrepo.device.observer import Subject, Touching
from opsrepo.device.plan import Access, Plan, Step
from opsrepo.device.values import LocalTensor


class QueueUse(Checker):
    kind = "queue"
    subject = Subject.PROGRAM
    wants = Touching.MEMORY

    def before(self, plan: Plan) -> Step | None:
        users = {a.tensor.buffer: a for a in plan.accesses if isinstance(a.tensor, LocalTensor) and a.tensor.buffer}

        def check(core: Core) -> None:
            for number in users:
                buffer = core.buffers.get(number)
                if buffer is None or buffer.state == "free":
                    self._report_use(plan, users[number], buffer)

        return check if users else None

    def _report_use(self, plan: Plan, access: Access, buffer: Buffer | None) -> None:
        findings, subject = self.context.findings, describe(plan.name, access)
        if findings.repeats(self.kind, access.site, about="freed"):
            return
        if buffer is None:
            self.report(
                access.site, f"{subject} uses a buffer whose TPipe or pool was reset or destroyed", about="freed"
            )
        else:
            freed = f"it was freed at {findings.where(buffer.changed_at or buffer.site)}"
            self.report(access.site, f"{subject} uses a tensor after FreeTensor", freed, about="freed")

    def buffer_dropped(self, core: Core, buffer: Buffer) -> None:
        site = buffer.changed_at or buffer.site
        if buffer.state == "enqueued":
            self.report(site, "this tensor is never dequeued", "the flag that EnQue sets is left for the next kernel")
        elif buffer.queued and buffer.state == "held":
            self.report(site, "this tensor is never freed", "call FreeTensor, or use a TBuf", severity="warning")

    def core_finished(self, core: Core) -> None:
        for buffer in core.buffers.values():
            self.buffer_dropped(core, buffer)
