"""Accesses to UB that the kernel has forbidden itself with CheckLocalMemoryIA. The chip raises an exception."""

from opsrepo.device.checks import Checker
from opsrepo.device.context import LaunchContext
from opsrepo.device.core import Core
from opsrepo.device.isa.scalar.watches import Watch, Watches
from opsrepo.device.memory.footprints import actor, touches, verb
from opsrepo.device.memory.spaces import Space
from opsrepo.device.observer import Subject, Touching
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Access, Plan, Step

_UNITS = {Pipe.S: "Scalar", Pipe.V: "Vector"}


class WatchedUb(Checker):
    kind = "ub-bounds"
    subject = Subject.PROGRAM
    wants = Touching.MEMORY

    def __init__(self, context: LaunchContext) -> None:
        super().__init__(context)
        # Plans are made before any watch is set. Only kernels that have the instruction should pay for a step in each.
        self._is_needed = context.may_issue("CheckLocalMemoryIA")

    def before(self, plan: Plan) -> Step | None:
        if not self._is_needed:
            return None
        unit = _UNITS.get(plan.pipe, "Mte")
        uses = [
            (access, f"is{unit}{'Write' if access.writes else 'Read'}")
            for access in plan.accesses
            if access.space is Space.UB and (access.reads or access.writes)
        ]

        def check(core: Core) -> None:
            for watch in core.unit(Watches).values():
                for access, kind in uses:
                    if kind in watch.kinds and watch.start < watch.end and touches(access, watch.start, watch.end):
                        self._report(plan, access, watch)

        return check if uses else None

    def _report(self, plan: Plan, access: Access, watch: Watch) -> None:
        self.report(
            access.site,
            f"{actor(plan.name, access)} {verb(access)} in bytes {watch.start:,} to {watch.end:,} of UB, "
            "which CheckLocalMemoryIA forbids",
            f"that is at {self.context.findings.where(watch.site)}; the chip raises an exception here",
            about="watched",
        )

    def core_finished(self, core: Core) -> None:
        for watch in core.unit(Watches).values():
            message = "this CheckLocalMemoryIA is still in force when the kernel ends"
            advice = "it may stop a later kernel on this core: call it again with isEnable false"
            self.report(watch.site, message, advice, severity="warning")
