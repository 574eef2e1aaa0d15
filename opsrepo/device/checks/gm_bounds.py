"""Accesses outside a tensor, or outside the workspace that tiling asked for."""

from opsrepo.device.checks import Checker, each
from opsrepo.device.context import LaunchContext
from opsrepo.device.core import Core
from opsrepo.device.memory.arguments import Region
from opsrepo.device.memory.footprints import actor, verb
from opsrepo.device.observer import Subject, Touching
from opsrepo.device.plan import Access, Plan, Step
from opsrepo.model.finding import Severity

_FRINGE = 1024
"""How many bytes after a tensor are compared across the launch."""


class GlobalBounds(Checker):
    kind = "gm-bounds"
    subject = Subject.DATA
    wants = Touching.GLOBAL_MEMORY

    def __init__(self, context: LaunchContext) -> None:
        super().__init__(context)
        self._fringes = {
            region: self._fringe(region)
            for region in context.tensors.regions
            if region.argument.role in ("output", "inout", "workspace") and region.ends_its_allocation
        }
        """Where a write through a raw pointer is not seen, an overrun shows only as a change in these bytes."""

    def _fringe(self, region: Region) -> bytes:
        return self.context.memory.view(region.end, _FRINGE).tobytes()

    def launch_finished(self) -> None:
        for region, before in self._fringes.items():
            after = self._fringe(region)
            if after == before:
                continue
            reach = 1 + max(at for at in range(_FRINGE) if after[at] != before[at])
            in_padding = region.end + reach <= region.padded_end
            self.report(
                self.context.source,
                f"a write through a raw pointer goes at least {reach:,} bytes past the end of {region}",
                "its line is not known; a GlobalTensor's SetValue would show it",
                severity="warning" if in_padding else "error",
                about=region,
            )

    def before(self, plan: Plan) -> Step | None:
        return each(self._watch(plan, access) for access in plan.accesses if not access.is_local)

    def _watch(self, plan: Plan, access: Access) -> Step:
        low = high = 0

        def check(core: Core) -> None:
            nonlocal low, high
            if access.start < low or access.end > high:
                region = self.context.tensors.region_near(access.start, access.end)
                if region is None:
                    self._report_stranger(plan, access)
                    return
                # The system's part of the workspace lies before the kernel's, and may be used too.
                low, high = region.start, region.end
                if region.argument.role == "workspace" and region.argument.address + region.argument.nbytes == high:
                    low = region.argument.address
                if access.start < low or access.end > high:
                    self._report(plan, access, region)

        return check

    def _report_stranger(self, plan: Plan, access: Access) -> None:
        # A kernel may follow pointers that it finds in its arguments, but only to memory that was allocated.
        allocation = self.context.memory.allocation_at(access.start)
        # A program's kernel may also be given them by value, as in a struct.
        follows_pointers = self.context.launch.is_declared or any(
            region.argument.role in ("list", "inout") for region in self.context.tensors.regions
        )
        if not (follows_pointers and allocation and access.end <= allocation.padded_end):
            self.report(
                access.site, f"{actor(plan.name, access)} {verb(access)} memory that is in none of the arguments"
            )

    def _report(self, plan: Plan, access: Access, region: Region) -> None:
        if access.writes or not access.reads:
            self._fringes = {each: old for each, old in self._fringes.items() if each.allocation != region.allocation}
        in_padding = access.start >= region.start and access.end <= _end_of_padding(region, access)
        severity: Severity = "warning" if in_padding else "error"
        if self.context.findings.repeats(self.kind, access.site, severity, region):
            return
        size = region.end - region.start
        if access.start < region.start:
            where = f"{region.start - access.start:,} bytes before the start of {region}"
        else:
            where = f"{access.end - region.end:,} bytes past the end of {region}"
        details = [f"it covers bytes {access.start - region.start:,} to {access.end - region.start:,} of {size:,}"]
        if in_padding:
            details.append("that is inside aclrtMalloc's padding, which a tensor from a memory pool may not have")
        if region.argument.role == "workspace":
            details.append(
                f"tiling asked for {region.argument.nbytes:,} bytes; the first "
                f"{self.context.soc.system_workspace_bytes:,} (GetLibApiWorkSpaceSize) are the system's"
            )
        message = f"{actor(plan.name, access)} {verb(access)} up to {where}"
        self.report(access.site, message, *details, severity=severity, about=region)


def _end_of_padding(region: Region, access: Access) -> int:
    allocation = region.allocation
    if allocation is None:
        return region.end
    if region.end >= allocation.end:
        return allocation.padded_end
    # What follows the tensor is somebody's data: harmless to read a little of, but not to write.
    return region.end if access.writes else min(region.end + 32, allocation.padded_end)
