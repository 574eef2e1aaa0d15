"""SetFlag and WaitFlag that do not pair up. A flag is one bit for each pair of pipes and id."""

from collections.abc import Hashable
from dataclasses import dataclass, field

from opsrepo.device.checks import Checker
from opsrepo.device.core import Buffer, Core
from opsrepo.device.isa.sync.event_ids import EVENT_IDS, queues_use_mutexes
from opsrepo.device.observer import Subject
from opsrepo.device.pipes import Pipe
from opsrepo.device.values import Site

Flag = tuple[Pipe, Pipe, int]

_CROSS_CORE_COUNT = 15


@dataclass
class _Flags:
    raised: dict[Flag, Site] = field(default_factory=dict)
    awaited: dict[Flag, Site] = field(default_factory=dict)
    """A wait stalls only its own pipe, so its set may still follow."""


class _Owed(dict[tuple[int, int], list[Site]]):
    """By core and cross-core flag: where it was set, as often as that core has not yet waited for it."""


def _name(flag: Flag) -> str:
    return f"{flag[0].name}_{flag[1].name} id {flag[2]}"


class Events(Checker):
    kind = "event"
    subject = Subject.PROGRAM
    hears_queues = False

    def signalled(self, core: Core, source: Pipe, target: Pipe, token: Hashable) -> None:
        if type(token) is not int:
            return
        flags, flag = core.unit(_Flags), (source, target, token)
        if flag in flags.raised:
            earlier = f"it was set at {self.context.findings.where(flags.raised[flag])}"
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

    def cross_core_flag_owed(self, core: Core, flag: int, waiter: int) -> None:
        sites = self.context.shared(_Owed).setdefault((waiter, flag), [])
        sites.append(core.plan.site)
        if len(sites) > _CROSS_CORE_COUNT:
            message = (
                f"cross-core flag {flag} is set {len(sites)} times with no wait, but counts to {_CROSS_CORE_COUNT}"
            )
            self.report(core.plan.site, message)

    def cross_core_flag_awaited(self, core: Core, flag: int) -> None:
        del self.context.shared(_Owed)[core.index, flag][0]

    def buffer_added(self, core: Core, buffer: Buffer) -> None:
        if (
            not buffer.queued
            or buffer.position == "VECCALC"
            or len(core.buffers) <= EVENT_IDS
            or queues_use_mutexes(core)
        ):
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

    def launch_finished(self) -> None:
        for (waiter, flag), sites in self.context.shared(_Owed).items():
            if sites:
                message = (
                    f"CrossCoreSetFlag on flag {flag} has no CrossCoreWaitFlag on {self.context.topology.name(waiter)}"
                )
                self.report(sites[0], message, "the documentation leaves that undefined", severity="warning")
