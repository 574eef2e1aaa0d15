"""Cross-core flags that a kernel sets, although Matmul uses them to announce its results."""

from opsrepo.device.checks import Checker
from opsrepo.device.core import Core
from opsrepo.device.isa.matmul.objects import Objects
from opsrepo.device.observer import Subject
from opsrepo.device.pipes import Pipe


class MatmulFlags(Checker):
    kind = "event"
    subject = Subject.PROGRAM

    def cross_core_flag_set(self, core: Core, pipe: Pipe, flag: int) -> None:
        objects = core.unit(Objects)
        if objects.site and flag in objects.flags:
            self.report(
                core.plan.site,
                f"CrossCoreSetFlag uses flag {flag}, but Matmul has flags 0 to {objects.flags[-1]}",
                f"it takes two for each object at {self.context.findings.where(objects.site)}",
                "a wait for either may then end too early: choose a higher flag",
                about="matmul",
            )
