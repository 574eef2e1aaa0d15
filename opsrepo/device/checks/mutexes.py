"""A mutex that is still locked when the kernel ends."""

from opsrepo.device.checks import Checker
from opsrepo.device.core import Core
from opsrepo.device.isa.ascend950.mutexes import Mutexes
from opsrepo.device.observer import Subject


class HeldMutexes(Checker):
    kind = "event"
    subject = Subject.PROGRAM

    def core_finished(self, core: Core) -> None:
        for mutex, (_, site) in core.unit(Mutexes).held.items():
            self.report(site, f"mutex {mutex} is never unlocked", "the next kernel that locks it would wait for ever")
