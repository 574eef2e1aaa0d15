"""Reads by SIMT threads that may miss a newer value, because their cache does not see what others write."""

from collections import deque
from dataclasses import dataclass, field

from opsrepo.device.checks import Checker
from opsrepo.device.context import LaunchContext
from opsrepo.device.core import Core
from opsrepo.device.isa.simt.launches import LARGEST_CACHE, STARTS_THREADS
from opsrepo.device.memory import thread_runs as logged
from opsrepo.device.memory.spans import Spans
from opsrepo.device.observer import Subject, Touching
from opsrepo.device.plan import Access, Index, Plan, Step
from opsrepo.device.values import Site

_LINE = 128
_MOST_READS = 64


@dataclass
class _Cached:
    lines: Spans
    site: Site
    outdated: list[tuple[Spans, Site]] = field(default_factory=list)


class ThreadCache(Checker):
    kind = "pipe-race"
    subject = Subject.DATA
    wants = Touching.GLOBAL_MEMORY

    def __init__(self, context: LaunchContext) -> None:
        super().__init__(context)
        self._is_needed = context.soc.has_simt and context.may_issue(STARTS_THREADS)
        self._caches: dict[int, deque[_Cached]] = {}
        """Of the cores that have not ended, oldest first. What does not fit counts as evicted."""
        self._ever_cached = context.memory.new_bitmap()

    def core_finished(self, core: Core) -> None:
        self._caches.pop(core.index, None)

    def before(self, plan: Plan) -> Step | None:
        accesses = [access for access in plan.accesses if not access.is_local] if self._is_needed else []
        if plan.threads is not None:
            log = plan.threads
            return lambda core: self._follow_threads(core, log, accesses)
        writes = [access for access in accesses if access.writes]

        def outdate(core: Core) -> None:
            for access in writes if self._caches else ():
                self._outdate(access, None)

        return outdate if writes else None

    def _follow_threads(self, core: Core, log: logged.ThreadLog, accesses: list[Access]) -> None:
        cache = self._caches.setdefault(core.index, deque(maxlen=_MOST_READS))
        dropped = log.of_kind(logged.INVALIDATED)["start"]
        # The log does not say which came first, so an invalidation counts both before and after the reads.
        _invalidate(cache, dropped)
        for access in accesses:
            if access.writes:
                self._outdate(access, core.index)
            elif not access.thread_flags & logged.UNCACHED:
                self._read(cache, access)
        _invalidate(cache, dropped)

    def _read(self, cache: deque[_Cached], access: Access) -> None:
        where = self.context.findings.where
        for cached in cache:
            for spans, written_at in cached.outdated:
                own = Spans.of(access)
                if spans.meet(*own.only(cached.lines.meet(*own))).any():
                    self.report(
                        access.site,
                        "a thread may get an old value from the threads' cache",
                        f"it was cached at {where(cached.site)} and overwritten at {where(written_at)}",
                        "read it through a volatile pointer or asc_ldcg, or call asc_dcci_single first",
                        severity="warning",
                    )
        if access.nbytes > LARGEST_CACHE:
            cache.clear()
        elif self.context.tensors.changeable_around(access.start)[2]:
            cache.append(_Cached(Spans.of(access, _LINE), access.site))
            self._ever_cached.set(int(cache[-1].lines.starts[0]), int(cache[-1].lines.ends[-1]))
            while sum(each.lines.nbytes for each in cache) > LARGEST_CACHE:
                cache.popleft()

    def _outdate(self, access: Access, own_core: int | None) -> None:
        """A thread's own writes pass through its core's cache."""
        if access.thread_flags & logged.SAME_VALUE or not self._ever_cached.any(access.start, access.end):
            return
        written = None
        for cached in (each for core, cache in self._caches.items() if core != own_core for each in cache):
            if cached.lines.starts[0] < access.end and access.start < cached.lines.ends[-1]:
                written = written or Spans.of(access)
                if (is_cached := cached.lines.meet(*written)).any() and len(cached.outdated) < _MOST_READS:
                    cached.outdated.append((written.only(is_cached), access.site))


def _invalidate(cache: deque[_Cached], addresses: Index) -> None:
    if not len(addresses):
        return
    lines = Spans.union(addresses // _LINE * _LINE, addresses // _LINE * _LINE + _LINE)
    kept = [] if 0 in addresses else list(cache)
    cache.clear()
    for cached in kept:
        if (stays := ~lines.meet(*cached.lines)).any():
            cached.lines = cached.lines.only(stays)
            cache.append(cached)
