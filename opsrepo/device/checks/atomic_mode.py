"""A kernel that ends with an atomic mode on. The mode is the core's, and outlasts the kernel.

It is a warning, because the next kernel comes to no harm if it makes a TPipe or calls InitSocState first.
"""

from typing import cast

from opsrepo.device.checks import Checker
from opsrepo.device.core import Core
from opsrepo.device.observer import Subject
from opsrepo.device.values import Site


class AtomicMode(Checker):
    kind = "event"
    subject = Subject.PROGRAM

    def core_finished(self, core: Core) -> None:
        if operation := core.registers.get("atomic_operation"):
            self.report(
                cast(Site, core.registers["atomic_site"]),
                f"{operation} is still in force when the kernel ends",
                "a later kernel's copies on this core may then be atomic too: call SetAtomicNone after the last copy",
                severity="warning",
                about="atomic",
            )
