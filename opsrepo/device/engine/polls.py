"""Finds a core that waits by reading global memory again and again, and lets the other cores run meanwhile."""

import time
import zlib
from collections import Counter
from dataclasses import dataclass, field

from opsrepo.device.context import LaunchContext
from opsrepo.device.core import Core, Suspended
from opsrepo.device.engine.flag_writes import MAX_POLL_BYTES, FlagWrites
from opsrepo.device.engine.late_steps import LateSteps
from opsrepo.device.link.harness import IDLE, Harness
from opsrepo.device.memory.spaces import Space
from opsrepo.device.observer import Observer, Subject
from opsrepo.device.options import LOOP_SECONDS_VARIABLE
from opsrepo.device.order.polled_reads import PolledReads
from opsrepo.device.plan import Access, Plan, Step, each
from opsrepo.device.values import Site

PATIENCE_SECONDS = 1.0
"""Of processor time, for which all cores may poll or wait before that is a deadlock."""
COUNTED_ROUNDS = 256
"""After so many, a loop is taken to wait although it changes something, as one does that counts its tries."""
_MOST_PLACES = 256

_Place = tuple[Site, int, int]


@dataclass
class _Loop:
    """Reads of places that the core has read before, with no other use of global memory between them."""

    rounds: Counter[_Place] = field(default_factory=Counter)
    state: int | None = None
    """A hash of the core's stack and UB at an earlier round."""
    repeats_itself: bool = False
    fetches_anew: bool = False
    """Whether it gets past the scalar cache, as a poll must."""
    flags: set[range] = field(default_factory=set)
    """The bytes of the writes that it was shown, and that order it."""
    reads_since_news: int = 0
    next_turn: int = 0
    """The round at which it gives way to other cores."""

    def see(self, place: range, orders: bool) -> None:
        self.reads_since_news = 0
        # Else the chip may answer from the cache for ever, and the race with this write stands.
        if orders and self.fetches_anew:
            self.flags.add(place)


@dataclass
class _Reads:
    places: dict[_Place, tuple[int, int]] = field(default_factory=dict)
    """With how often the cache had been cleaned, and scalar code given data, when each was last read."""
    loop: _Loop | None = None


class Polls(Observer):
    subject = Subject.DATA

    def __init__(self, context: LaunchContext, harness: Harness, flags: FlagWrites | None) -> None:
        """Without `flags`, a poll orders nothing."""
        super().__init__(context)
        self._harness = harness
        self._flags = flags
        self._polled = context.shared(PolledReads)
        self._reads = _Reads()
        self._late_steps = LateSteps()
        self._has_reads = self._has_uses = False
        self._cleans = self._scalar_uses = 0
        self._stalled_since: float | None = None

    def core_started(self, core: Core) -> None:
        self._reads = core.unit(_Reads)

    def core_resumed(self, core: Core) -> None:
        self._reads = core.unit(_Reads)

    def core_finished(self, core: Core) -> None:
        self._leave_loop(core)

    def core_suspended(self, core: Core) -> None:
        if core.suspension and not core.suspension.may_end_by_itself:
            self._progress(core)

    def cache_cleaned(self, core: Core, address: int | None) -> None:
        self._cleans += 1

    def after(self, plan: Plan) -> Step | None:
        accesses = [access for access in plan.accesses if not access.is_local]
        if plan.threads or any(access.writes or access.span > MAX_POLL_BYTES for access in accesses):
            return self._late_steps.offer(plan, self._progress)
        uses = self._count_use if plan.is_scalar or plan.returned else None
        step = each([uses, (lambda core: self._read(core, plan, accesses)) if accesses else None])
        # A poll is a small read whose value reaches scalar code.
        self._has_reads, self._has_uses = self._has_reads or bool(accesses), self._has_uses or bool(uses)
        if self._has_reads and self._has_uses:
            self._late_steps.start()
        return step and self._late_steps.offer(plan, step)

    def _count_use(self, core: Core) -> None:
        self._scalar_uses += 1

    def _progress(self, core: Core) -> None:
        if self._reads.places:
            self._reads.places.clear()
            self._leave_loop(core)

    def _leave_loop(self, core: Core) -> None:
        loop, self._reads.loop = self._reads.loop, None
        if loop is None:
            return
        self._stalled_since = None
        if self._flags:
            self._flags.stop_showing(core)
        # A loop that goes on after the value has changed, and then ends anyway, was not waiting for it.
        if loop.flags and loop.reads_since_news <= 2 * len(loop.rounds):
            for site in {site for site, _, _ in loop.rounds}:
                self._polled.add(self.context.findings, site, loop.flags)

    def _read(self, core: Core, plan: Plan, accesses: list[Access]) -> None:
        reads, gives_way = self._reads, False
        for access in accesses:
            place = access.site, access.start, access.end
            last, reads.places[place] = reads.places.get(place), (self._cleans, self._scalar_uses)
            if last is None:
                if reads.loop:
                    self._leave_loop(core)
                if len(reads.places) > _MOST_PLACES:
                    reads.places.clear()
            elif last[1] != self._scalar_uses and not self._harness.state.expected:
                is_cleaned = last[0] != self._cleans
                loop = reads.loop = reads.loop or _Loop()
                loop.fetches_anew |= is_cleaned or not plan.is_scalar
                gives_way |= self._go_round(core, loop, place)
        if gives_way and reads.loop:
            raise self._suspension(core, reads.loop)

    def _go_round(self, core: Core, loop: _Loop, place: _Place) -> bool:
        """Returns whether the core should give way."""
        is_idle = self._harness.state.stop == IDLE
        rounds = loop.rounds[place] = loop.rounds[place] + 1
        loop.reads_since_news += 1
        # Powers of two, since queues hand out their buffers in turn.
        is_sampled = is_idle or (rounds > 2 and rounds.bit_count() == 1)
        if is_sampled and not loop.repeats_itself and place == next(iter(loop.rounds)):
            ub = self.context.window[Space.UB.in_window(self.context.soc)]
            state, loop.state = loop.state, zlib.crc32(ub.data, zlib.crc32(self._harness.stack()))
            loop.repeats_itself = state == loop.state
        if not (loop.repeats_itself or is_idle or rounds >= COUNTED_ROUNDS or self._polled.has_site(place[0])):
            return False
        if self._flags and self._flags.show_at_next_read(core, *place[1:], loop.see):
            return False
        # The value that was shown last has had its chance to end the loop only after a whole round.
        has_news = loop.flags and loop.reads_since_news <= len(loop.rounds)
        if has_news or (rounds < loop.next_turn and not is_idle):
            return False
        loop.next_turn = rounds + min(rounds, COUNTED_ROUNDS)
        return True

    def _suspension(self, core: Core, loop: _Loop) -> Suspended:
        views = [self.context.memory.view(start, end - start) for _, start, end in loop.rounds]
        before = [view.tobytes() for view in views]
        site, start, _ = next(iter(loop.rounds))

        def has_changed() -> bool:
            return any(view.tobytes() != old for view, old in zip(views, before, strict=True))

        def may_end_by_itself() -> bool:
            self._stalled_since = self._stalled_since or time.thread_time()
            is_hopeless = loop.repeats_itself or (loop.fetches_anew and self.context.options.loop_seconds > 0)
            return not is_hopeless or time.thread_time() - self._stalled_since < PATIENCE_SECONDS

        def on_resume(core: Core) -> None:
            if has_changed():
                loop.reads_since_news = 0
                loop.next_turn = 0

        message = f"this loop polls {self.context.tensors.describe(start)}, and no core is left that could end it"
        if not loop.repeats_itself:
            message += f"; if it gives up by itself, set {LOOP_SECONDS_VARIABLE}=0"
        return Suspended(has_changed, lambda: message, on_resume, may_end_by_itself, site)
