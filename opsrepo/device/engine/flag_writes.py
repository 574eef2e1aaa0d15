"""Small writes to global memory that may be flags. Another core is shown each one only when it waits for it.

Cores run one at a time, so a poll often finds its flag set at once, and then looks like any unordered read. Such a
read is therefore given the old value, as it may be on the chip. A poll reads again, and anything else is a race.
"""

from collections import Counter, deque
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from opsrepo.device.context import LaunchContext
from opsrepo.device.core import Core, Signal
from opsrepo.device.engine.late_steps import LateSteps
from opsrepo.device.link.harness import Harness
from opsrepo.device.memory.footprints import actor
from opsrepo.device.observer import Observer, Subject, Touching
from opsrepo.device.order.core_clocks import CoreClocks
from opsrepo.device.order.pipe_clocks import PipeClocks, history_number
from opsrepo.device.order.polled_reads import PolledReads
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Access, Plan, Step, each
from opsrepo.device.values import CACHE_LINE, Site

MAX_FLAG_BYTES = 512
MAX_POLL_BYTES = 48 * MAX_FLAG_BYTES
"""Enough for one read of every core's flag."""
WRITES_PER_LINE = 1024
"""A source line that makes more small writes than this, with none polled, is taken to write data."""
_MOST_PLACES = 256
"""The same for a line that writes to so many addresses."""
_MOST_UNFINISHED = 16

_Span = tuple[int, int, Site]


@dataclass(eq=False)
class _Write:
    core: int
    site: Site
    start: int
    old: bytes
    new: bytes
    pipe: Pipe
    number: int
    """The pipe's count when it is done."""
    unfinished: list[_Span]
    """The same pipe's earlier writes, which it may overtake."""
    signal: Signal | None = None
    """None while it is in the scalar cache."""
    shown_to: set[int] = field(default_factory=set)

    @property
    def end(self) -> int:
        return self.start + len(self.new)


@dataclass
class _OwnWrites:
    cached: list[_Write] = field(default_factory=list)
    uncached: deque[_Span] = field(default_factory=lambda: deque(maxlen=_MOST_UNFINISHED))
    """The scalar unit's, since the last barrier."""


class FlagWrites(Observer):
    subject = Subject.DATA
    wants = Touching.GLOBAL_MEMORY

    def __init__(self, context: LaunchContext, harness: Harness) -> None:
        super().__init__(context)
        self._harness = harness
        self._clocks = context.shared(CoreClocks)
        self._writes: dict[int, deque[_Write]] = {}
        """By cache line, oldest first."""
        self._counts: Counter[Site] = Counter()
        self._hidden: list[_Write] = []
        """Those that are undone in memory for the moment, in the order in which to redo them."""
        self._overtaken: dict[int, list[tuple[_Span, Site]]] = {}
        """By core: writes that it may not see, although it has polled the flag that was set at this line."""
        self._overtaken_steps = LateSteps()
        self._old = b""
        self._awaited: dict[tuple[int, int, int], Callable[[range, bool], None]] = {}
        """By core and bytes: whom to tell of the write that its next read of them is shown."""
        self._set_by_host = [
            each for each in context.tensors.regions if context.memory.written.all(each.start, each.end)
        ]

    def before(self, plan: Plan) -> Step | None:
        accesses = [access for access in plan.accesses if not access.is_local]
        if plan.is_scalar:
            steps = [self._checker(plan, access) for access in accesses if access.reads]
            return each([self.redo, *steps]) if accesses else None
        return each(self._before_access(plan, access) for access in accesses)

    def after(self, plan: Plan) -> Step | None:
        return each(self._after_access(plan, access) for access in plan.accesses if not access.is_local)

    def _before_access(self, plan: Plan, access: Access) -> Step | None:
        def remember(core: Core) -> None:
            old = self._bytes(access.start, access.end)
            self._old = old if self._is_worth_keeping(access, access.start, old) else b""

        def hide(core: Core) -> None:
            if self._writes:
                self._check_overtaken(core, plan, access)
                self.hide(core, access.start, access.end)

        if access.writes:
            return remember if _may_be_flag(access) else None
        return hide if access.span <= MAX_POLL_BYTES else self._checker(plan, access)

    def _checker(self, plan: Plan, access: Access) -> Step | None:
        return self._overtaken_steps.offer(plan, lambda core: self._check_overtaken(core, plan, access))

    def _after_access(self, plan: Plan, access: Access) -> Step | None:
        if not access.writes:
            return self.redo if not plan.is_scalar and access.span <= MAX_POLL_BYTES else None
        if not _may_be_flag(access):
            return None
        if not plan.is_scalar:
            is_uncached = plan.pipe is Pipe.S
            return lambda core: (
                self._add(core, plan, access, access.start, self._old) if self._old or is_uncached else None
            )
        offsets, size = access.runs()
        starts = (access.start + offsets).tolist()

        def add_each(core: Core) -> None:
            for start in starts if self._counts[access.site] < WRITES_PER_LINE else ():
                self._add(core, plan, access, start, self._harness.overwritten(start, size))

        return add_each

    def _bytes(self, start: int, end: int) -> bytes:
        return self.context.memory.view(start, end - start).tobytes()

    def _add(self, core: Core, plan: Plan, access: Access, start: int, old: bytes) -> None:
        own, unfinished = core.unit(_OwnWrites), []
        if plan.pipe is Pipe.S and not plan.is_scalar:
            unfinished = list(own.uncached)
            own.uncached.append((access.start, access.end, access.site))
        if not self._is_worth_keeping(access, start, old):
            return
        is_new_place = start // CACHE_LINE not in self._writes
        self._counts[access.site] += WRITES_PER_LINE // _MOST_PLACES if is_new_place else 1
        clocks, pipe = core.unit(PipeClocks), plan.pipe
        if pipe is not Pipe.S:
            recent = clocks.histories[history_number(pipe, is_local=False, writes=True)].recent
            earlier = islice(recent, 1, 1 + _MOST_UNFINISHED)
            unfinished = [
                (low, high, was.site) for number, low, high, was, _ in earlier if number > clocks.known[pipe][pipe]
            ]
        number, new = clocks.issued[pipe] + (pipe is Pipe.S), self._bytes(start, start + len(old))
        write = _Write(core.index, access.site, start, old, new, pipe, number, unfinished)
        for line in _lines(start, write.end):
            self._writes.setdefault(line, deque(maxlen=WRITES_PER_LINE)).append(write)
        if plan.is_scalar:
            own.cached.append(write)
        else:
            self._send(core, write)

    def _is_worth_keeping(self, access: Access, start: int, old: bytes) -> bool:
        """A flag has a value before it is set. In a floating tensor, that is zero."""
        if not old or self._counts[access.site] >= WRITES_PER_LINE:
            return False
        is_whole = access.is_scalar or access.tensor.dtype.kind in "iu"
        if not (is_whole or not any(old) or start // CACHE_LINE in self._writes):
            return False
        is_poison = old.count(self.context.poison) == len(old)
        if is_poison and not any(each.start <= start < each.end for each in self._set_by_host):
            return False
        # A core that retraces another keeps no clocks to send.
        return not self._harness.state.expected

    def _send(self, core: Core, write: _Write) -> None:
        write.signal = Signal()
        core.signal_cores(write.signal, write.pipe)

    def cache_cleaned(self, core: Core, address: int | None) -> None:
        own = core.unit(_OwnWrites)
        for write in own.cached:
            if address is None or write.start // CACHE_LINE == address // CACHE_LINE:
                self._send(core, write)
        own.cached = [write for write in own.cached if write.signal is None]

    def drained(self, core: Core, pipe: Pipe | None) -> None:
        if pipe is None:
            core.unit(_OwnWrites).uncached.clear()

    def core_started(self, core: Core) -> None:
        self.core_resumed(core)

    def core_resumed(self, core: Core) -> None:
        if self._writes:
            self._harness.watch(np.fromiter(self._writes, np.int64))

    def _unseen(self, core: Core, start: int, end: int) -> list[_Write]:
        """From the first write that the core is not ordered after, oldest first."""
        seen, found = self._clocks.seen.get(core.index), dict[_Write, None]()
        for line in _lines(start, end):
            has_begun = False
            for write in self._writes.get(line, ()):
                if write.start < end and start < write.end and core.index not in write.shown_to:
                    is_ordered = write.core == core.index or (
                        seen is not None and seen[write.core, write.pipe] >= write.number
                    )
                    if has_begun := has_begun or not is_ordered:
                        found[write] = None
        return list(found)

    def hide(self, core: Core, start: int, end: int) -> None:
        """Until the read of these bytes is done."""
        unseen = self._unseen(core, start, end)
        if unseen and (tell := self._awaited.pop((core.index, start, end), None)):
            write = unseen.pop(0)
            tell(range(write.start, write.end), self._show(core, write))
        for write in reversed(unseen):
            # Else something that is not followed here has replaced it.
            if self._bytes(write.start, write.end) == write.new:
                self._store(write.start, write.old)
                self._hidden.insert(0, write)

    def hide_from_scalar_code(self, core: Core, start: int, end: int) -> None:
        self.hide(core, start, end)
        line = start // CACHE_LINE
        if not self._hidden and not self._unseen(core, line * CACHE_LINE, (line + 1) * CACHE_LINE):
            self._harness.unwatch(line)

    def redo(self, core: Core | None = None) -> None:
        while self._hidden:
            write = self._hidden.pop(0)
            self._store(write.start, write.new)

    def _store(self, start: int, content: bytes) -> None:
        self.context.memory.view(start, len(content)).data[:] = content

    def show_at_next_read(self, core: Core, start: int, end: int, tell: Callable[[range, bool], None]) -> bool:
        """Lets a waiting core see one more write, should it read again. Returns whether there is one.

        `tell` is then given the write's bytes, and whether it orders the core.
        """
        self._awaited[core.index, start, end] = tell
        return bool(self._unseen(core, start, end))

    def stop_showing(self, core: Core) -> None:
        self._awaited = {key: tell for key, tell in self._awaited.items() if key[0] != core.index}

    def _show(self, core: Core, write: _Write) -> bool:
        write.shown_to.add(core.index)
        if write.signal is None:
            return False
        self._counts[write.site] = 0
        core.wait_for_cores(write.signal)
        self._overtaken_steps.start()
        overtaken = [(span, write.site) for span in write.unfinished if write.core != core.index]
        self._overtaken[core.index] = [*self._overtaken.get(core.index, ()), *overtaken][-_MOST_PLACES:]
        return True

    def cores_met(self, cores: list[Core]) -> None:
        for core in cores:
            self._overtaken.pop(core.index, None)

    def _check_overtaken(self, core: Core, plan: Plan, access: Access) -> None:
        findings, polled = self.context.findings, self.context.shared(PolledReads)
        for (start, end, site), flag_site in self._overtaken.get(core.index, ()):
            reads = [(access.site, max(start, access.start))]
            if start < access.end and access.start < end and not polled.explain(reads):
                place = self.context.tensors.describe(reads[0][1])
                findings.add(
                    "core-overlap",
                    access.site,
                    f"{actor(plan.name, access)} reads {place}, whose write may arrive after the flag that was polled",
                    f"it is written at {findings.where(site)}, and the flag at {findings.where(flag_site)}",
                    "missing between them: PipeBarrier after a copy, or DataSyncBarrier after WriteGmByPassDCache",
                    about="overtaken",
                )
                polled.note_finding(findings.key("core-overlap", access.site, "error", "overtaken"), reads)


def _may_be_flag(access: Access) -> bool:
    if access.is_scalar:
        # One line may set a flag for each core. Neighbouring elements are data.
        return access.dtype.itemsize <= 8 and (access.count == 1 if access.dense else access.count <= _MOST_PLACES)
    return access.dense and access.span <= MAX_FLAG_BYTES


def _lines(start: int, end: int) -> range:
    return range(start // CACHE_LINE, (end - 1) // CACHE_LINE + 1)
