"""Conflicting accesses by a core's pipes, with nothing to order them. Each pipe has a vector clock."""

import itertools
from collections.abc import Hashable

import numpy as np

from opsrepo.device.checks import Checker
from opsrepo.device.context import LaunchContext
from opsrepo.device.core import Buffer, Core, Parcel, Signal
from opsrepo.device.memory.bitmap import Bitmap
from opsrepo.device.memory.footprints import actor, any_bit, overlap, share_bytes, verb
from opsrepo.device.memory.spaces import WINDOW_BYTES, Space
from opsrepo.device.observer import Subject, Touching
from opsrepo.device.options import DeviceOptions
from opsrepo.device.order.core_clocks import CoreClocks
from opsrepo.device.order.pipe_clocks import PipeClocks, history_number
from opsrepo.device.order.pipe_history import History
from opsrepo.device.pipes import DEPTH, Pipe
from opsrepo.device.plan import Access, Plan, Step
from opsrepo.device.routes import ROUTES, queue_pipes
from opsrepo.device.values import LocalTensor
from opsrepo.model.finding import Severity

_FOLD_EVERY = 64
_FEW_RACES = 2
_QUEUES = {
    (source if target is Space.GM else target, frozenset(queue_pipes(source, target) or ())): name
    for source, target, name in (
        (Space.GM, Space.UB, "TQue<VECIN>"),
        (Space.UB, Space.GM, "TQue<VECOUT>"),
        (Space.UB, Space.UB, "TQueBind<VECIN, VECOUT>"),
        (Space.GM, Space.L1, "TQue<A1> or TQue<B1>"),
        (Space.L1, Space.L0A, "TQue<A2>"),
        (Space.L1, Space.L0B, "TQue<B2>"),
        (Space.L1, Space.BIAS, "TQue<C2>"),
        (Space.L0C, Space.GM, "TQue<CO1>"),
    )
}
"""The queue to suggest, by the memory and the two pipes."""
_STORING = sorted({pipe for (_, target), pipe in ROUTES.items() if target is Space.GM})
_MAX_VERDICTS = 2**15


class PipeRace(Checker):
    kind = "pipe-race"
    subject = Subject.PROGRAM
    wants = Touching.MEMORY

    @classmethod
    def is_wanted(cls, options: DeviceOptions) -> bool:
        """It keeps the clocks, which the order between cores rests on too."""
        return options.wants(cls.kind) or options.wants("core-overlap")

    def __init__(self, context: LaunchContext) -> None:
        super().__init__(context)
        self._clocks = PipeClocks()
        self._verdicts: dict[tuple[Access, Access, int], bool] = {}
        self._known_done: dict[Parcel, list[int]] = {}
        """How much of the receiver's work each was sent after."""
        self._automatic = context.launch.auto_sync
        self._has_scalar_atomics = context.soc.isa == "ascend950"
        self._vectors_in_order = self._automatic or context.soc.isa == "ascend950"

    def core_started(self, core: Core) -> None:
        self._clocks = core.unit(PipeClocks)
        self._clocks.pipes = tuple(map(int, core.place.kind.pipes))

    def core_resumed(self, core: Core) -> None:
        self._clocks = core.unit(PipeClocks)

    def signalled(self, core: Core, source: Pipe, target: Pipe, token: Hashable) -> None:
        clocks = self._clocks
        if source in clocks.pipes:
            clock = clocks.flags[source, target, token] = clocks.known[source].copy()
            clock[source] = clocks.issued[source]
            if clocks.early_waits and (source, target, token) in clocks.early_waits:
                clocks.early_waits.remove((source, target, token))
                self.awaited(core, source, target, token)

    def awaited(self, core: Core, source: Pipe, target: Pipe, token: Hashable) -> None:
        clocks = self._clocks
        clock = clocks.flags.pop((source, target, token), None)
        if clock is None:
            if target and type(token) is int:
                clocks.early_waits.add((source, target, token))
        elif target in clocks.pipes:
            if target:
                clocks.join(target, clock)
            else:
                clocks.join_all(clock)

    def queue_signalled(self, core: Core, source: Pipe, target: Pipe, buffer: Buffer) -> None:
        """A buffer has one flag at a time, which is never awaited early."""
        clocks = self._clocks
        clock = clocks.flags[buffer] = clocks.known[source].copy()
        clock[source] = clocks.issued[source]

    def queue_awaited(self, core: Core, source: Pipe, target: Pipe, buffer: Buffer) -> None:
        clocks = self._clocks
        if clock := clocks.flags.pop(buffer, None):
            known = clocks.known[target]
            for other in clocks.pipes:
                if clock[other] > known[other]:
                    known[other] = clock[other]

    def buffer_dropped(self, core: Core, buffer: Buffer) -> None:
        self._clocks.flags.pop(buffer, None)

    def drained(self, core: Core, pipe: Pipe | None) -> None:
        clocks = self._clocks
        if pipe is None:
            clocks.join_all(clocks.issued)
        else:
            clocks.known[pipe][pipe] = clocks.issued[pipe]

    def cores_signalled(self, core: Core, pipe: Pipe, signal: Signal) -> None:
        self.context.shared(CoreClocks).signal(core, pipe, signal)

    def cores_awaited(self, core: Core, pipe: Pipe, signal: Signal) -> None:
        self.context.shared(CoreClocks).wait(core, pipe, signal)

    def cross_core_flag_set(self, core: Core, pipe: Pipe, flag: int) -> None:
        for storing in _STORING:
            stores = self._clocks.histories[history_number(storing, is_local=False, writes=True)].recent
            if stores and pipe in self._clocks.pipes and stores[0][0] > self._clocks.stamp(pipe)[storing]:
                where = self.context.findings.where(stores[0][3].site)
                self.report(
                    core.plan.site,
                    f"CrossCoreSetFlag on PIPE_{pipe.name} does not wait for an earlier copy to global memory",
                    f"that is at {where}; if another core reads it, use PIPE_{storing.name}",
                    severity="warning",
                )

    def parcel_sent(self, core: Core, parcel: Parcel) -> None:
        seen = self.context.shared(CoreClocks).known_to(core, parcel.plan.pipe)
        self._known_done[parcel] = [0] * len(Pipe) if seen is None else seen[parcel.receiver].tolist()

    def parcel_received(self, core: Core, parcel: Parcel) -> None:
        new, done = parcel.access, self._known_done.pop(parcel)
        for pipe, writes in itertools.product(self._clocks.pipes, (False, True)):
            history = self._clocks.histories[history_number(pipe, True, writes)]
            rivals = [
                (old, plan)
                for number, _, _, old, plan in history.recent
                if number > done[pipe] and share_bytes(new, old)
            ]
            rivals += [(each.access, each.plan) for each in history.lines_after(done[pipe]) if any_bit(each.bytes, new)]
            for old, plan in rivals[:1]:
                self.report(
                    new.site,
                    f"{parcel.plan.name} writes another core's {new.space}, which {actor(plan.name, old)} may be using",
                    f"that is on pipe {plan.pipe.name}, at {self.context.findings.where(old.site)}",
                    "missing between them: CrossCoreSetFlag and CrossCoreWaitFlag",
                    about=old.site,
                )

    def _can_race(self, first: int, second: int) -> bool:
        """The scalar pipe orders itself. Auto-sync orders it with the others, and the vector pipe with itself."""
        if first == second == Pipe.V:
            return not self._vectors_in_order
        return Pipe.S not in (first, second) if self._automatic else not first == second == Pipe.S

    def _may_meet_atomics(self, plan: Plan, other: int) -> bool:
        """Auto-sync does not order the scalar unit's atomic operations with the other pipes."""
        return (
            self._has_scalar_atomics
            and (plan.pipe is Pipe.S) != (other == Pipe.S)
            and not all(access.is_local for access in plan.accesses)
        )

    def before(self, plan: Plan) -> Step | None:
        if not plan.accesses:
            return None
        pipe = int(plan.pipe)
        if pipe == Pipe.S and self._automatic and not (self._has_scalar_atomics and plan.accesses[0].atomic):
            return self._synchronise_scalar(plan)
        rivals = [
            (other, _threats(plan, other))
            for other in self._clocks.pipes
            if self._can_race(pipe, other) or self._may_meet_atomics(plan, other)
        ]
        own = [(access, history_number(pipe, access.is_local, access.writes)) for access in plan.accesses]

        def check(core: Core) -> None:
            clocks = self._clocks
            known, issued, histories = clocks.known[pipe], clocks.issued, clocks.histories
            for other, threats in rivals:
                done = known[other]
                if issued[other] <= done:
                    continue
                for new, which in threats:
                    races = 0
                    for number, low, high, old, earlier in histories[which].recent:
                        if number <= done:
                            break
                        if low < new.end and new.start < high and self._overlap(new, old, low):
                            self._report(plan, new, earlier, old, issued[other] - number >= DEPTH)
                            races += 1
                    else:
                        if histories[which].periods:
                            self._search_past(plan, new, histories[which], done)
                    # A loop with no barrier would else meet each of its last DEPTH rounds in every round.
                    if races > _FEW_RACES and new.is_local:
                        histories[which].drop_repeats()
            number = issued[pipe] = issued[pipe] + 1
            for new, which in own:
                histories[which].recent.appendleft((number, new.start, new.end, new, plan))
            if number - clocks.folded_at[pipe] >= _FOLD_EVERY:
                clocks.folded_at[pipe] = number
                self._fold(pipe)

        return check

    def _fold(self, pipe: int) -> None:
        clocks = self._clocks
        settled = min((clocks.known[other][pipe] for other in clocks.pipes if self._can_race(pipe, other)), default=0)
        standing = clocks.held_counts(pipe)
        # With auto-sync, the scalar unit waits for recent work even if every other pipe has done so.
        up_to = clocks.issued[pipe] - DEPTH
        for is_local, new_bitmap in ((False, self.context.memory.new_bitmap), (True, lambda: Bitmap(0, WINDOW_BYTES))):
            for writes in (False, True):
                clocks.histories[history_number(pipe, is_local, writes)].fold(
                    up_to, min(settled, up_to), standing, new_bitmap
                )

    def _search_past(self, plan: Plan, new: Access, history: History, done: int) -> None:
        for covered in history.lines_after(done):
            if covered.low < new.end and new.start < covered.high and any_bit(covered.bytes, new):
                self._report(plan, new, covered.plan, covered.access, is_distant=True)

    def _overlap(self, new: Access, old: Access, low: int) -> bool:
        if new.dense and old.dense:
            return True
        key = (new, old, new.start - low)
        if key not in self._verdicts:
            if len(self._verdicts) >= _MAX_VERDICTS:
                self._verdicts.clear()
            self._verdicts[key] = overlap(new, new.start, old, low)
        return self._verdicts[key]

    def _report(self, plan: Plan, new: Access, earlier: Plan, old: Access, is_distant: bool) -> None:
        findings, about = self.context.findings, (old.site, earlier.pipe)
        # A distant plan is any one of its line's.
        is_repeat = not is_distant and _repeats_load(plan, earlier)
        # Threads take long to start, and shipped kernels rely on that.
        is_late = plan.threads is not None and earlier.pipe is Pipe.S
        is_mild = is_repeat or is_late or (is_distant and earlier.pipe == plan.pipe)
        severity: Severity = "warning" if is_mild else "error"
        if (old.atomic and old.atomic == new.atomic) or findings.repeats(self.kind, new.site, severity, about):
            return
        if severity == "warning" and findings.repeats(self.kind, new.site, "error", about):
            return
        if earlier.pipe == plan.pipe:
            remedy = f"PipeBarrier<PIPE_{plan.pipe.name}>()"
        else:
            remedy = f"SetFlag and WaitFlag on HardEvent::{earlier.pipe.name}_{plan.pipe.name}"
            if queue := _QUEUES.get((new.space, frozenset((earlier.pipe, plan.pipe)))):
                remedy += f", or passing the tensor through a {queue}"
        other = actor(earlier.name, old).removeprefix("a ")
        self.report(
            new.site,
            f"{actor(plan.name, new)} {verb(new)} {new.space} that an earlier {other} "
            f"may still be {'writing' if old.writes else 'reading'}",
            f"this is on pipe {plan.pipe.name}; that is on {earlier.pipe.name}, at {findings.where(old.site)}",
            f"missing between them: {remedy}" + ("" if self._automatic else " (auto-sync is off)"),
            *[f"that pipe has been given {DEPTH} or more instructions since, which may hide this"] * is_distant,
            *["both load the same data to the same place, so either may come last"] * is_repeat,
            *["threads take long to start, which hides this"] * is_late,
            severity=severity,
            about=about,
        )

    def _synchronise_scalar(self, plan: Plan) -> Step:
        """Does what the compiler would: makes the scalar unit wait for any pipe that may be using the same buffer.

        That wait also orders whatever is issued afterwards, and kernels rely on it.
        """
        buffers = {(*_whole_buffer(access), access.is_local, not access.reads) for access in plan.accesses}
        lasting = [buffer for buffer in buffers if buffer[2]]

        def conflicts(pipe: int, clocks: PipeClocks) -> bool:
            for buffer in buffers:
                start, end, is_local, writes = buffer
                done = clocks.known[0][pipe]
                if buffer in clocks.examined:
                    done = max(done, clocks.examined[buffer][pipe])
                for wrote in (True, False) if writes else (True,):
                    history = clocks.histories[history_number(pipe, is_local, wrote)]
                    for number, low, high, _, _ in history.recent:
                        if number <= done:
                            break
                        if start < high and low < end:
                            return True
                    if history.periods and any(
                        start < covered.high and covered.low < end and covered.bytes.any(start, end)
                        for covered in history.lines_after(done)
                    ):
                        return True
            return False

        def synchronise(core: Core) -> None:
            clocks = self._clocks
            known = clocks.known[0]
            for pipe in clocks.pipes[1:]:
                if clocks.issued[pipe] > known[pipe] and conflicts(pipe, clocks):
                    clocks.join_all(clocks.stamp(pipe))
            for buffer in lasting:
                clocks.examined[buffer] = clocks.issued.copy()

        return synchronise


def _threats(plan: Plan, other: int) -> list[tuple[Access, int]]:
    """Each access of a plan, with each of the other pipe's histories that it can conflict with."""
    # A read is over before anything that the same pipe, or the scalar unit, starts after it.
    reads_last = other not in (Pipe.S, plan.pipe)
    return [
        (access, history_number(other, access.is_local, wrote))
        for access in plan.accesses
        for wrote in ((True, False) if access.writes and reads_last else (True,))
    ]


def _repeats_load(plan: Plan, earlier: Plan) -> bool:
    """Whether two loads from L1 are one and the same. A write to their source between them races, or orders them."""
    return (
        plan.pipe is earlier.pipe is Pipe.MTE1
        and bool(plan.record and earlier.record)
        and any(access.reads for access in plan.accesses)
        # An array holds a value that differs from call to call.
        and not any(isinstance(value, np.ndarray) for value in plan.arguments.values())
        and (plan.operation, plan.guard, plan.arguments) == (earlier.operation, earlier.guard, earlier.arguments)
    )


def _whole_buffer(access: Access) -> tuple[int, int]:
    tensor = access.tensor
    if isinstance(tensor, LocalTensor):
        return min(tensor.buffer_start, access.start), max(tensor.buffer_end, access.end)
    return access.start, access.end
