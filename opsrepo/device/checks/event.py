"""SetFlag and WaitFlag that do not pair up. A flag is one bit for each pair of pipes and id."""

from collections.abc import Hashable
from dataclasses import dataclass, field

from opsrepo.device.checks import Checker
from opsrepo.device.core import Buffer, Core
from opsrepo.device.isa.event_ids import EVENT_IDS
from opsrepo.device.pipes import Pipe
from opsrepo.device.values import Site

Flag = tuple[Pipe, Pipe, int]

_CROSS_CORE_COUNT = 15


@dataclass
class _Flags:
    raised: dict[Flag, Site] = field(default_factory=dict)
    awaited: dict[Flag, Site] = field(default_factory=dict)
    """A wait stalls only its own pipe, so its set may still follow."""
    cross_core: dict[int, list[Site]] = field(default_factory=dict)
    """Where each flag was set, as often as it has not been awaited."""


def _name(flag: Flag) -> str:
    return f"{flag[0].name}_{flag[1].name} id {flag[2]}"


class Events(Checker):
    kind = "event"
    on_retrace = "skip"
    hears_queues = False

    def signalled(self, core: Core, source: Pipe, target: Pipe, token: Hashable) -> None:
        if type(token) is not int:
            return
        flags, flag = core.unit(_Flags), (source, target, token)
        if flag in flags.raised:
            earlier = f"it was set at {self.machine.findings.where(flags.raised[flag])}"
            self.report(core.plan.site, f"{_name(flag)} is set again with no WaitFlag between", earlier)
        if flags.awaited.pop(flag, None) is None:
            flags.raised[flag] = core.plan.site

    def awaited(self, core: Core, source: Pipe, target: Pipe, token: Hashable) -> None:
        if type(token) is not int:
            return
        flags, flag = core.unit(_Flags), (source, target, token)
        if flags.raised.pop(flag, None) is not None:
            return
        if target is Pipe.S or flag in flags.awaited:
            self._report_wait(flag, flags.awaited.get(flag, core.plan.site))
        else:
            flags.awaited[flag] = core.plan.site

    def _report_wait(self, flag: Flag, site: Site) -> None:
        self.report(site, f"WaitFlag on {_name(flag)} has no SetFlag, and would wait for ever")

    def cross_core_flag_set(self, core: Core, pipe: Pipe, flag: int) -> None:
        sites = core.unit(_Flags).cross_core.setdefault(flag, [])
        sites.append(core.plan.site)
        if len(sites) > _CROSS_CORE_COUNT:
            message = (
                f"cross-core flag {flag} is set {len(sites)} times with no wait, but counts to {_CROSS_CORE_COUNT}"
            )
            self.report(core.plan.site, message)

    def cross_core_flag_awaited(self, core: Core, flag: int) -> None:
        del core.unit(_Flags).cross_core[flag][0]

    def buffer_added(self, core: Core, buffer: Buffer) -> None:
        if not buffer.queued or buffer.position == "VECCALC" or len(core.buffers) <= EVENT_IDS:
            return
        if sum(other.queued and other.position == buffer.position for other in core.buffers.values()) == EVENT_IDS + 1:
            message = (
                f"the {buffer.position} queues have more than {EVENT_IDS} buffers, which can use up their event ids"
            )
            self.report(buffer.site, message, "use fewer buffers, or TBufs", severity="warning")

    def core_finished(self, core: Core) -> None:
        flags = core.unit(_Flags)
        for flag, site in flags.awaited.items():
            self._report_wait(flag, site)
        for flag, site in flags.raised.items():
            message = f"SetFlag on {_name(flag)} has no WaitFlag"
            self.report(site, message, "the flag stays set, and lets a wait in the next kernel through too early")
        for number, sites in flags.cross_core.items():
            if sites:
                message = f"CrossCoreSetFlag on flag {number} has no CrossCoreWaitFlag on this core"
                self.report(sites[0], message, "the documentation leaves that undefined", severity="warning")
