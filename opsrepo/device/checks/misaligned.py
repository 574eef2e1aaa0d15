"""Operands that do not start on the boundary that their instruction needs."""

from opsrepo.device.checks import Checker, each
from opsrepo.device.core import Core
from opsrepo.device.memory.footprints import describe
from opsrepo.device.observer import Subject, Touching
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Access, Plan, Step


class Misaligned(Checker):
    kind = "misaligned"
    subject = Subject.DATA
    wants = Touching.MEMORY

    def before(self, plan: Plan) -> Step | None:
        suspects = (a for a in plan.accesses if a.alignment > 1 and (not a.is_local or a.tensor.offset % a.alignment))
        return each(self._watch(plan, access) for access in suspects)

    def _watch(self, plan: Plan, access: Access) -> Step:
        def check(core: Core) -> None:
            excess, tensor = (access.start - access.lead) % access.alignment, access.tensor
            if excess and not self.context.findings.repeats(self.kind, access.site, about=tensor.name):
                subject, unit = describe(plan.name, access), max(access.alignment // tensor.dtype.itemsize, 1)
                is_plain_copy = not access.is_local and plan.pipe is not Pipe.FIX
                self.report(
                    access.site,
                    f"{subject} starts {excess} bytes past a {access.alignment}-byte boundary",
                    "use DataCopyPad" if is_plain_copy else f"index a {tensor.dtype} tensor by multiples of {unit}",
                    about=tensor.name,
                )

        return check
