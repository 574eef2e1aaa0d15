"""Orders cores whose SIMT threads signal through global memory, and lets others run while a core's threads poll."""

import itertools
import time

import numpy as np

from opsrepo.device.context import LaunchContext
from opsrepo.device.core import Core, Signal, Suspended
from opsrepo.device.isa.simt.refusals import INVALIDATES
from opsrepo.device.memory import thread_runs as logged
from opsrepo.device.memory.footprints import any_bit, set_bits, share_bytes
from opsrepo.device.memory.spans import Spans
from opsrepo.device.options import LOOP_SECONDS_VARIABLE
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Access, Plan
from opsrepo.device.values import Site

_MOST_WATCHED = 64


class ThreadSignals:
    """A fence and then a flag release what the core's threads did before. Reading that flag acquires it."""

    def __init__(self, context: LaunchContext) -> None:
        self._context = context
        self._flags = context.memory.new_bitmap()
        """What threads have written in a way that others may look for."""
        self._released: dict[tuple[int, int], Signal] = {}
        """By a flag's bytes. Many flags that one line sets count as their whole allocation."""
        self._polling_lines: set[Site] = set()
        self._stalled_since: float | None = None

    def begin(self, plan: Plan) -> None:
        """Before observers see it."""
        # The threads' own order is held by another checker.
        plan.add(lambda core: core.drain(Pipe.V))
        if self._context.core_count == 1:
            return
        accesses = [access for access in plan.accesses if not access.is_local]
        for access in accesses:
            if access.thread_flags & logged.POLLS:
                self._polling_lines.add(access.site)
            is_single_store = access.thread_flags & logged.PAST_CACHE and access.nbytes <= logged.FLAG_BYTES
            if access.writes and (access.atomic or is_single_store or _releases(access)):
                set_bits(self._flags, access)
        for position, access in enumerate(accesses):
            if access.reads and self._polls(access, accesses[position:]):
                access.thread_flags |= logged.POLLS
        if self._released:
            looks = [access for access in accesses if access.thread_flags & (logged.POLLS | logged.ATOMIC)]
            plan.add(lambda core: self._acquire(core, looks))

    def release(self, plan: Plan) -> None:
        """Between what observers do before it and after it."""
        if self._context.core_count > 1 and (flags := list(filter(_releases, plan.accesses))):
            plan.add(lambda core: self._release(core, flags))

    def end(self, plan: Plan) -> None:
        assert plan.threads is not None
        changes = (
            each.writes and not each.thread_flags & (logged.SAME_VALUE | logged.ATOMIC) for each in plan.accesses
        )
        if plan.threads.stop != logged.ALL_POLL or any(changes):
            self._stalled_since = None
        if plan.threads.stop == logged.ALL_POLL:
            plan.add(lambda core: self._give_way(plan))

    def _polls(self, read: Access, later: list[Access]) -> bool:
        if read.site in self._polling_lines:
            return True
        if read.thread_flags & logged.UNCACHED:
            # Whether the flag is set yet depends on which core ran first.
            return read.nbytes <= logged.FLAG_BYTES or any_bit(self._flags, read)
        is_flag = read.nbytes <= logged.FLAG_BYTES and any_bit(self._flags, read) and self._signals_at(read)
        # A poll through the cache would never end unless that is invalidated.
        if is_flag and self._context.may_issue(INVALIDATES):
            return True
        # Threads look at a value to see whether an update is needed, or what to compare it with.
        if any(logged.may_be_needless(each.thread_flags) and share_bytes(read, each) for each in later):
            self._polling_lines.add(read.site)
        return read.site in self._polling_lines

    def _signals_at(self, access: Access) -> list[Signal]:
        if not self._released:
            return []
        starts, ends = np.array(list(self._released)).T
        return list(itertools.compress(self._released.values(), Spans.of(access).meet(starts, ends)))

    def _acquire(self, core: Core, accesses: list[Access]) -> None:
        for signal in dict.fromkeys(signal for access in accesses for signal in self._signals_at(access)):
            core.wait_for_cores(signal)

    def _release(self, core: Core, flags: list[Access]) -> None:
        around = self._context.tensors.changeable_around
        places = (
            (flag.start, flag.end) if flag.nbytes <= logged.FLAG_BYTES else around(flag.start)[:2] for flag in flags
        )
        for place in dict.fromkeys(places):
            core.signal_cores(self._released.setdefault(place, Signal()), Pipe.V)

    def _give_way(self, plan: Plan) -> None:
        assert plan.threads is not None
        context, runs = self._context, plan.threads.runs
        polls = runs[runs["flags"] & (logged.POLLS | logged.UNCACHED) != 0]
        places = np.unique(polls["start"][polls["flags"] & logged.IN_GLOBAL != 0])[:_MOST_WATCHED]
        views = [context.memory.view(place, logged.FLAG_BYTES) for place in places.tolist()]
        before, seconds = [view.tobytes() for view in views], context.options.loop_seconds

        def has_changed() -> bool:
            return any(view.tobytes() != old for view, old in zip(views, before, strict=True))

        def may_end_by_itself() -> bool:
            self._stalled_since = self._stalled_since or time.thread_time()
            return not seconds or time.thread_time() - self._stalled_since < seconds

        message = (
            f"threads have polled for {seconds:g} seconds, and no thread or core is left that could end that; "
            f"if they give up by themselves, raise {LOOP_SECONDS_VARIABLE}"
        )
        site = plan.site_at(int(polls["caller"][-1])) if len(polls) else plan.site
        raise Suspended(has_changed, lambda: message, None, may_end_by_itself, site)


def _releases(access: Access) -> bool:
    flags = access.thread_flags
    is_flag = flags & (logged.ATOMIC | logged.PAST_CACHE | logged.SENDS)
    return bool(flags & logged.AFTER_FENCE and is_flag) and not access.is_local
