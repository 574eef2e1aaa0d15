"""Writes beyond the UB that a launch declared, in a kernel whose SIMT threads have their cache in the rest."""

from opsrepo.device.checks import Checker, each
from opsrepo.device.context import LaunchContext
from opsrepo.device.core import Core
from opsrepo.device.isa.simt.launches import (
    LARGEST_CACHE,
    RESERVED_UB,
    SMALLEST_CACHE,
    STARTS_THREADS,
    StartedThreads,
)
from opsrepo.device.isa.sync.pools import static_arrays
from opsrepo.device.memory.footprints import actor
from opsrepo.device.memory.spaces import Space
from opsrepo.device.observer import Subject, Touching
from opsrepo.device.plan import Access, Plan, Step
from opsrepo.device.values import Site


class _FarWrites(dict[Site, tuple[str, Access]]):
    """Each line's furthest."""


class DeclaredUb(Checker):
    kind = "ub-bounds"
    subject = Subject.PROGRAM
    wants = Touching.MEMORY

    def __init__(self, context: LaunchContext) -> None:
        super().__init__(context)
        self._is_needed = context.soc.has_simt and context.may_issue(STARTS_THREADS)
        self._most = context.soc.ub_bytes - SMALLEST_CACHE
        """That a kernel can have. The SoC's figure is without the reserved part."""

    def before(self, plan: Plan) -> Step | None:
        if not self._is_needed:
            return None
        declared = self.context.launch.ub_bytes
        limit = self._most if declared is None else declared
        writes = (access for access in plan.accesses if access.space is Space.UB and access.writes)
        return each(self._note(plan, access) for access in writes if access.end > limit and not access.undefined)

    def _note(self, plan: Plan, access: Access) -> Step:
        def note(core: Core) -> None:
            far = core.unit(_FarWrites)
            is_further = access.site not in far or far[access.site][1].end < access.end
            if is_further and not any(each.start <= access.start < each.end for each in static_arrays(core)):
                far[access.site] = plan.name, access

        return note

    def core_finished(self, core: Core) -> None:
        if not self._is_needed or (started_at := core.unit(StartedThreads).site) is None:
            return
        declared, static = self.context.launch.ub_bytes, sum(each.end - each.start for each in static_arrays(core))
        limit = self._most if declared is None else declared + static
        if limit > self._most:
            self.context.findings.add(
                "ub-overflow",
                started_at,
                f"the launch declares {limit:,} bytes of UB, but threads need all above {self._most:,} for their cache",
                *[f"{static:,} of them are __ubuf__ arrays"] * bool(static),
                # A flag of the compiler gives the reserved part to the kernel.
                severity="error" if limit > self._most + RESERVED_UB else "warning",
            )
        cache = max(limit, self.context.soc.ub_bytes - LARGEST_CACHE) + RESERVED_UB
        for site, (name, access) in core.unit(_FarWrites).items():
            if access.end > limit:
                self.report(
                    site,
                    f"{actor(name, access)} writes up to byte {access.end:,} of UB, but the kernel has {limit:,}",
                    f"its threads' cache begins at byte {cache:,}, behind {RESERVED_UB:,} that are reserved",
                    "the size is set by SetDynUBufSize or SetLocalMemorySize in tiling, or in <<<>>>",
                    severity="error" if access.end > cache else "warning",
                    about=DeclaredUb,
                )
