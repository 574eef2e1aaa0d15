"""Cores that use the same global memory, with nothing to order them."""

import functools
from collections.abc import Iterable

import numpy as np

from opsrepo.device.checks import Checker, each
from opsrepo.device.context import LaunchContext
from opsrepo.device.core import Core, Signal
from opsrepo.device.memory.footprints import actor, any_bit, first_address, gather, read_bits, set_bits, verb
from opsrepo.device.memory.thread_runs import POLLS, SAME_VALUE, UNFENCED
from opsrepo.device.observer import Subject, Touching
from opsrepo.device.order.core_clocks import CoreClocks
from opsrepo.device.order.core_history import LINE, READ, WRITE, AccessSet, CoreHistory, Use, use_of
from opsrepo.device.order.polled_reads import PolledReads
from opsrepo.device.order.scalar_writes import ScalarWrites
from opsrepo.device.order.single_values import SingleValues
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Access, Plan, Step
from opsrepo.device.values import BLOCK, CACHE_LINE, Array, GlobalTensor
from opsrepo.model.finding import Severity

_REREAD = "reread"
"""A scalar read of what that core's scalar code wrote. Only a write of another value can upset it."""
_MOST_SAMPLES = 128
_DOES = {READ: "reads", _REREAD: "reads", WRITE: "writes"}


def _conflict(use: Use, rival: Use) -> bool:
    use, rival = (READ if each == _REREAD else each for each in (use, rival))
    return use in (WRITE, LINE) if use == rival else {use, rival} != {READ, LINE}


@functools.cache
def _rivals_among(uses: tuple[Use, ...]) -> dict[Use, list[Use]]:
    # The bytes themselves say more than the lines around them.
    ordered = sorted(uses, key=lambda use: use == LINE)
    return {use: [rival for rival in ordered if _conflict(use, rival)] for use in uses}


class CoreOverlap(Checker):
    kind = "core-overlap"
    subject = Subject.DATA
    wants = Touching.GLOBAL_MEMORY

    def __init__(self, context: LaunchContext) -> None:
        super().__init__(context)
        self._clocks = context.shared(CoreClocks)
        self._history = CoreHistory(self._clocks, context.memory.new_bitmap)
        self._rivals = _rivals_among((WRITE, READ, _REREAD, LINE))
        self._scalar_writes = context.shared(ScalarWrites)
        self._comparisons: list[tuple[Plan, Access, list[AccessSet], Array, Array]] = []
        self._single_values = SingleValues(context)
        self._writes_beside_reads: list[tuple[Plan, Access, list[AccessSet], Array]] = []
        workspaces = (region for region in context.tensors.regions if region.argument.role == "workspace")
        self._workspace = next((range(region.start, region.end) for region in workspaces), range(0))

    def before(self, plan: Plan) -> Step | None:
        if self.context.core_count == 1:
            return None
        watched = (each for each in plan.accesses if not each.is_local and not each.thread_flags & (POLLS | UNFENCED))
        return each(self._watch(plan, access) for access in watched)

    def after(self, plan: Plan) -> Step | None:
        if plan.threads and self.context.core_count > 1:
            # The threads' flags have been sent by now.
            late = [self._watch(plan, access) for access in plan.accesses if access.thread_flags & UNFENCED]
            return each([*late, self._compare_values])
        if any(access.writes and not access.is_local for access in plan.accesses):
            return self._compare_values
        return None

    def _watch(self, plan: Plan, access: Access) -> Step:
        use, running, pipe = use_of(access), self._history.running, int(plan.pipe)
        if use not in self._rivals:
            self._rivals = _rivals_among((*self._rivals, use))
        lines = _lines_of(access) if access.is_scalar and access.writes else None
        may_reread = access.is_scalar and use is READ
        workspace, note_value = self._workspace, self._single_values.before
        low = high = 0
        matters = True

        def check(core: Core) -> None:
            nonlocal low, high, matters
            if not low <= access.start < high:
                low, high, matters = self.context.tensors.changeable_around(access.start)
            if not matters and use is READ:
                return
            now = _REREAD if may_reread and self._scalar_writes.is_own(core, access) else use
            clash, own = self._clash(core, plan, access, now), running[pipe]
            set_bits(own.bitmap(now), access)
            own.extend(now, access.site, core.index, low, access.start, access.end)
            if lines is not None:
                if not clash:
                    self._clash(core, plan, lines, LINE)
                set_bits(own.bitmap(LINE), lines)
                own.extend(LINE, access.site, core.index, low, lines.start, lines.end)
            if access.writes:
                self._scalar_writes.note(core, access)
            if access.start < workspace.stop and workspace.start < access.end:
                note_value(access)

        return check

    def _clash(self, core: Core, plan: Plan, access: Access, use: Use) -> bool:
        history, found = self._history, False
        ended, closed = history.ended.bits, history.closed.bits
        for rival in self._rivals[use]:
            candidates: Iterable[AccessSet]
            if rival in closed and any_bit(closed[rival], access):
                candidates = (history.ended, *history.unordered_with(core, plan.pipe, access.start, access.end))
            elif rival in ended and any_bit(ended[rival], access):
                candidates = (history.ended,)
            else:
                continue
            parts = [part for part in candidates if rival in part.bits and any_bit(part.bits[rival], access)]
            if not parts or (found and rival is LINE):
                continue
            if (
                {use, rival} == {_REREAD, WRITE}
                and access.is_scalar
                and (access.reads or self._scalar_writes.repeats(access))
            ):
                # The writes themselves are compared with each other.
                continue
            shared = np.logical_or.reduce([read_bits(part.bits[rival], access) for part in parts])
            if {use, rival} == {READ, WRITE} and not access.is_scalar and self._single_values.holds(access, shared):
                if use is WRITE:
                    self._writes_beside_reads.append((plan, access, parts, shared))
                    continue
                if history.known_writes(core, plan.pipe, access)[shared].all():
                    continue
            found = True
            if not use is rival is WRITE:
                self._report(plan, access, use, rival, parts, shared, "error")
                break
            # These may be only a warning, so the search goes on.
            if access.is_scalar or access.thread_flags:
                same = self._scalar_writes.repeats(access) if access.is_scalar else access.thread_flags & SAME_VALUE
                self._report(plan, access, use, rival, parts, shared, "warning" if same else "error")
            else:
                self._comparisons.append((plan, access, parts, shared, self._bytes(access)[shared]))
        return found

    def _bytes(self, access: Access) -> Array:
        return gather(access, self.context.memory.view(access.start, access.span))

    def _compare_values(self, core: Core) -> None:
        """Cores that write equal values get the same result in any order."""
        for plan, access, parts, shared, old in self._comparisons:
            same = np.array_equal(self._bytes(access)[shared], old)
            self._report(plan, access, WRITE, WRITE, parts, shared, "warning" if same else "error")
        self._comparisons.clear()
        self._single_values.after()
        for plan, access, parts, shared in self._writes_beside_reads:
            if not self._single_values.holds(access, shared):
                self._report(plan, access, WRITE, READ, parts, shared, "error")
        self._writes_beside_reads.clear()

    def _report(
        self,
        plan: Plan,
        access: Access,
        use: Use,
        rival: Use,
        parts: list[AccessSet],
        shared: Array,
        severity: Severity,
    ) -> None:
        findings, polled = self.context.findings, self.context.shared(PolledReads)
        key = findings.key(self.kind, access.site, severity, (use, rival))
        may_be_poll = READ in (use, rival) and polled.may_explain(key)
        if not may_be_poll and findings.repeats(self.kind, access.site, severity, (use, rival)):
            return
        address = first_address(access, shared)
        extents = (extent for part in parts for extent in part.extents.values())
        others = [extent for extent in extents if extent.use == rival and extent.low <= address < extent.high]
        if may_be_poll:
            readers = [access.site] if use is READ else [extent.site for extent in others]
            reads = [(site, place) for site in readers for place in _samples(access, shared)]
            if polled.explain(reads):
                return
            polled.note_finding(key, reads)
        cores = {extent.core for extent in others}
        other = self.context.topology.name(min(cores)) if len(cores) == 1 else "another core"
        place, subject = self.context.tensors.describe(address), f"{actor(plan.name, access)} {verb(access)}"
        if LINE in (use, rival):
            message = f"{subject} in the {CACHE_LINE}-byte cache line of {place}, which {other} writes in too"
            remedy = (
                "scalar writes go back as whole lines, and undo the other's bytes: use DataCopyPad, or split by lines"
            )
        else:
            does = _DOES.get(rival, "updates atomically")
            between = "no signal that orders them" if self._clocks.seen else "no SyncAll between"
            message = f"{subject} {place}, which {other} {does}, with {between}"
            remedy = "cores run at the same time on the chip, so either may come first"
            if access.atomic and rival not in _DOES:
                remedy = f"this is under {use} and that under {rival}, so the result depends on which comes first"
        if severity == "warning":
            remedy = "both write the same values here, so the result does not depend on which comes last"
        sites = dict.fromkeys(findings.where(extent.site) for extent in others)
        details = [f"the other access is at {' or '.join(list(sites)[:3])}", remedy]
        self.report(access.site, message, *details, severity=severity, about=(use, rival))

    def core_finished(self, core: Core) -> None:
        self._history.finish(core)

    def core_suspended(self, core: Core) -> None:
        self._history.close(core)

    def cores_signalled(self, core: Core, pipe: Pipe, signal: Signal) -> None:
        self._history.close(core)

    def cores_met(self, cores: list[Core]) -> None:
        if len(cores) > 1:
            self._history.tidy(cores[-1])


def _samples(access: Access, shared: Array) -> list[int]:
    """The addresses of enough of these bytes to tell a flag from the data beside it."""
    chosen = np.flatnonzero(shared)
    chosen = np.append(chosen[:: max(BLOCK, len(chosen) // _MOST_SAMPLES)], chosen[-1])
    addresses: list[int] = (access.start + (chosen if access.dense else access.byte_offsets()[chosen])).tolist()
    return addresses


def _lines_of(access: Access) -> Access:
    """The cache lines under a scalar access, whose place is fixed."""
    first = access.start // CACHE_LINE
    layout: int | Array = (access.end - 1) // CACHE_LINE + 1 - first
    if not access.dense:
        layout = np.unique((access.start + access.runs()[0]) // CACHE_LINE) - first
    tensor = GlobalTensor("tensor", np.dtype(f"V{CACHE_LINE}"), 0, first * CACHE_LINE)
    lines = Access(tensor, layout, access.site, reads=False, writes=True)
    lines.is_scalar = True
    return lines
