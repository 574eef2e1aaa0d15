"""Reads that miss a newer value, because scalar access to global memory goes through a cache that copies bypass."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice, repeat

import numpy as np

from opsrepo.device.checks import Checker, each
from opsrepo.device.context import LaunchContext
from opsrepo.device.core import Core, Signal
from opsrepo.device.memory.footprints import actor, any_bit
from opsrepo.device.observer import Subject, Touching
from opsrepo.device.options import DeviceOptions
from opsrepo.device.order.core_clocks import CoreClocks
from opsrepo.device.order.pipe_clocks import PipeClocks
from opsrepo.device.order.scalar_writes import ScalarWrites
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Access, Plan, Step
from opsrepo.device.values import CACHE_LINE, Site, round_up

CACHE_LINES = 512
"""The lines that a core used before its last so many count as evicted."""
_CACHE_BYTES = CACHE_LINES * CACHE_LINE
_WHOLE_LINE = (1 << CACHE_LINE) - 1
_REMEDY = "DataCacheCleanAndInvalid"

Masks = dict[int, int]
"""For each line's number, a bit for each byte."""
Marks = dict[int, tuple[int, Site]]
"""The same, with where the bytes were last written."""


@dataclass
class _Cache:
    lines: dict[int, Site] = field(default_factory=dict)
    """Where each was last used, oldest first."""
    dirty: Marks = field(default_factory=dict)
    outdated: Marks = field(default_factory=dict)

    def drop(self, line: int) -> None:
        for table in (self.lines, self.dirty, self.outdated):
            table.pop(line, None)

    def use(self, masks: Masks, site: Site, writes: bool) -> None:
        if len(masks) >= CACHE_LINES:
            # A long loop evicts all else, and doing that line by line would take longer than the loop.
            self.lines = {}
            self.dirty, self.outdated = (
                {line: marks[line] for line in masks.keys() & marks.keys()} for marks in (self.dirty, self.outdated)
            )
        for line in masks.keys() & self.lines.keys():
            del self.lines[line]
        self.lines.update(dict.fromkeys(masks, site))
        if writes:
            _mark(self.dirty, masks, site)
            for line in masks.keys() & self.outdated.keys():
                old, where = self.outdated[line]
                self.outdated[line] = old & ~masks[line], where
        for line in list(islice(self.lines, max(0, len(self.lines) - CACHE_LINES))):
            self.drop(line)


class ScalarCache(Checker):
    kind = "core-overlap"
    subject = Subject.DATA
    wants = Touching.GLOBAL_MEMORY

    @classmethod
    def is_wanted(cls, options: DeviceOptions) -> bool:
        return options.wants("core-overlap") or options.wants("pipe-race")

    def __init__(self, context: LaunchContext) -> None:
        super().__init__(context)
        self._clocks = context.shared(CoreClocks)
        self._long_runs: dict[int, Access] = {}
        """By core: a run of new lines that has evicted all else. It is spelt out only if something may meet it."""
        self._caches: dict[int, _Cache] = {}
        """Of the cores that have used theirs and not ended. Ending writes a cache back."""
        self._dirty_at_signal: dict[int, list[tuple[int, Marks]]] = {}
        """For each core, by its scalar unit's count. A waiter cannot rely on what was cleaned after the signal."""
        self._ever_cached, self._ever_dirty = context.memory.new_bitmap(), context.memory.new_bitmap()

    def core_finished(self, core: Core) -> None:
        self._caches.pop(core.index, None)
        self._long_runs.pop(core.index, None)

    def _spell_out(self) -> None:
        for index, access in self._long_runs.items():
            self._caches[index] = _Cache()
            self._caches[index].use(_last_masks(access), access.site, access.writes)
        self._long_runs.clear()

    def cores_signalled(self, core: Core, pipe: Pipe, signal: Signal) -> None:
        self._spell_out()
        if cache := self._caches.get(core.index):
            past = self._dirty_at_signal.setdefault(core.index, [(0, {})])
            if cache.dirty != past[-1][1]:
                past.append((core.unit(PipeClocks).issued[Pipe.S], cache.dirty.copy()))

    def cache_cleaned(self, core: Core, address: int | None) -> None:
        self._spell_out()
        if core.index not in self._caches:
            return
        if address is None:
            self._caches[core.index] = _Cache()
        else:
            self._caches[core.index].drop(address // CACHE_LINE)

    def before(self, plan: Plan) -> Step | None:
        return each(self._watch(plan, access) for access in plan.accesses if not access.is_local)

    def _watch(self, plan: Plan, access: Access) -> Step:
        cached = access.is_scalar and (access.writes or self.context.tensors.changeable_around(access.start)[2])
        # A scalar access does not move.
        start, end = max(access.start, access.end - _CACHE_BYTES) & -CACHE_LINE, round_up(access.end, CACHE_LINE)
        is_long = cached and access.dense and access.span >= _CACHE_BYTES
        masks = _last_masks(access) if cached and not is_long else None

        def check(core: Core) -> None:
            if self._long_runs and any_bit(self._ever_cached, access):
                self._spell_out()
            if self._caches or self._dirty_at_signal:
                if access.reads:
                    self._check_read(core, plan, access)
                elif access.writes and any_bit(self._ever_cached, access):
                    self._outdate(core, access)
            if cached:
                if is_long and not self._ever_cached.any(start, end):
                    self._long_runs[core.index] = access
                    self._caches.pop(core.index, None)
                else:
                    self._spell_out()
                    if core.index not in self._caches:
                        self._caches[core.index] = _Cache()
                    self._caches[core.index].use(masks or _last_masks(access), access.site, access.writes)
                self._ever_cached.set(start, end)
                if access.writes:
                    self._ever_dirty.set(start, end)

        return check

    def _outdate(self, core: Core, access: Access) -> None:
        caches = [cache for index, cache in self._caches.items() if index != core.index or not access.is_scalar]
        masks = _masks(access, access.start) if caches else {}
        for cache in caches:
            _mark(cache.outdated, {line: masks[line] for line in masks.keys() & cache.lines.keys()}, access.site)

    def _unflushed(self, core: Core) -> Iterator[Marks]:
        """What was in other cores' caches when they last signalled this one."""
        seen = self._clocks.seen.get(core.index)
        for other, past in self._dirty_at_signal.items():
            if seen is not None and other != core.index:
                yield past[bisect_right(past, seen[other, Pipe.S], key=lambda each: each[0]) - 1][1]

    def _check_read(self, core: Core, plan: Plan, access: Access) -> None:
        findings, cache = self.context.findings, self._caches.get(core.index)
        dirty: list[tuple[str, str, Marks]] = []
        if any_bit(self._ever_dirty, access):
            dirty += [("core-overlap", "another", marks) for marks in self._unflushed(core) if marks]
            if cache and cache.dirty and not access.is_scalar:
                dirty.append(("pipe-race", "this", cache.dirty))
        outdated = cache.outdated if cache and access.is_scalar else {}
        if not (dirty or outdated) or self.context.shared(ScalarWrites).is_own(core, access):
            return
        reader, masks = actor(plan.name, access), _masks(access, access.start)
        for kind, whose, marks in dirty:
            if (line := _first_shared(masks, marks)) is not None:
                findings.add(
                    kind,
                    access.site,
                    f"{reader} reads global memory whose new value may still be in {whose} core's scalar cache",
                    f"scalar code wrote it at {findings.where(marks[line][1])}; call {_REMEDY} after that",
                    about=_REMEDY,
                )
        if cache and (line := _first_shared(masks, outdated)) is not None:
            cached_at, written_at = map(findings.where, (cache.lines[line], outdated[line][1]))
            findings.add(
                "pipe-race",
                access.site,
                f"{reader} may get an old value from the scalar cache",
                f"it was cached at {cached_at} and overwritten at {written_at}",
                f"call {_REMEDY} before reading it again",
                severity="warning",
            )


def _last_masks(access: Access) -> Masks:
    return _masks(access, max(access.start, access.end - _CACHE_BYTES))


def _masks(access: Access, start: int) -> Masks:
    """Of the access's bytes from `start` on."""
    if not access.dense:
        addresses = access.start + access.byte_offsets()
        lines, offsets = np.divmod(addresses[addresses >= start], CACHE_LINE)
        numbers, places = np.unique(lines, return_inverse=True)
        bits = np.zeros(len(numbers), np.uint64)
        np.bitwise_or.at(bits, places, np.uint64(1) << offsets.astype(np.uint64))
        return dict(zip(numbers.tolist(), bits.tolist(), strict=True))
    first, last = start // CACHE_LINE, (access.end - 1) // CACHE_LINE
    masks = dict.fromkeys(range(first, last + 1), _WHOLE_LINE)
    masks[first] &= _WHOLE_LINE << start % CACHE_LINE
    masks[last] &= _WHOLE_LINE >> -access.end % CACHE_LINE
    return masks


def _mark(marks: Marks, masks: Masks, site: Site) -> None:
    joined = {line: (masks[line] | marks[line][0], site) for line in masks.keys() & marks.keys()}
    marks.update(zip(masks, zip(masks.values(), repeat(site)), strict=True))
    marks.update(joined)


def _first_shared(masks: Masks, marks: Marks) -> int | None:
    return min((line for line in masks.keys() & marks.keys() if masks[line] & marks[line][0]), default=None)
