"""Parts of L0C that an Mmad with unitFlag has released, and no Fixpipe has drained. The bits outlast the kernel."""

from opsrepo.device.checks import Checker
from opsrepo.device.core import Core
from opsrepo.device.isa.cube.unit_flags import UnitFlags
from opsrepo.device.observer import Subject


class UndrainedUnits(Checker):
    kind = "event"
    subject = Subject.PROGRAM

    def core_finished(self, core: Core) -> None:
        for site in dict.fromkeys(core.unit(UnitFlags).full.values()):
            self.report(
                site,
                "this unitFlag of 3 releases a part of L0C that no Fixpipe drains with a unitFlag of 3",
                "the next Mmad with unitFlag waits for ever: drain all of it, or clear the bits with SetFixPipeConfig",
                about="undrained",
            )
