"""An ATVOSS node that writes to a broadcast operand. Each tile loads that again here, but the chip's may not."""

from opsrepo.device.checks import Checker
from opsrepo.device.context import LaunchContext
from opsrepo.device.core import Core
from opsrepo.device.isa.ascend950.atvoss import KeptOperands
from opsrepo.device.memory.footprints import actor, touches
from opsrepo.device.memory.spaces import Space
from opsrepo.device.observer import Subject, Touching
from opsrepo.device.plan import Plan, Step


class KeptBroadcast(Checker):
    kind = "unsupported"
    subject = Subject.PROGRAM
    wants = Touching.MEMORY

    def __init__(self, context: LaunchContext) -> None:
        super().__init__(context)
        self._is_needed = context.soc.isa == "ascend950" and context.may_issue("KeepBroadcast")

    def before(self, plan: Plan) -> Step | None:
        if not self._is_needed:
            return None
        writes = [access for access in plan.accesses if access.writes and access.space is Space.UB]

        def check(core: Core) -> None:
            for operand, number in core.unit(KeptOperands).items():
                for access in writes:
                    if touches(access, operand.buffer_start, operand.buffer_end):
                        self.report(
                            access.site,
                            f"{actor(plan.name, access)} overwrites an operand that is broadcast from In{number}",
                            "the chip may use it for later tiles without loading it again: give the node a Vec::Copy",
                            severity="warning",
                        )

        return check if writes else None
