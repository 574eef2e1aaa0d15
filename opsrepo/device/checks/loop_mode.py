"""A kernel that ends in loop mode. The mode is the core's, and repeats the copies of the next kernel too.

It is a warning, because that kernel comes to no harm if it makes a TPipe or calls InitSocState first.
"""

from opsrepo.device.checks import Checker
from opsrepo.device.core import Core
from opsrepo.device.isa.movement.loop_mode import REGISTERS, Loops
from opsrepo.device.observer import Subject


class LoopMode(Checker):
    kind = "event"
    subject = Subject.PROGRAM

    def core_finished(self, core: Core) -> None:
        for direction, register in REGISTERS.items():
            if isinstance(loops := core.registers.get(register), Loops):
                self.report(
                    loops.site,
                    "this loop mode is still in force when the kernel ends",
                    f"it repeats every later copy that way: call ResetLoopModePara(DataCopyMVType::{direction})",
                    severity="warning",
                )
