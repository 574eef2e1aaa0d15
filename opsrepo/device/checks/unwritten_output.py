"""Output bytes that no core wrote. The caller gets whatever was in that memory before."""

import numpy as np

from opsrepo.device.checks import Checker, each
from opsrepo.device.context import LaunchContext
from opsrepo.device.core import Core
from opsrepo.device.memory.arguments import Region
from opsrepo.device.memory.footprints import set_bits
from opsrepo.device.memory.global_memory import POISON
from opsrepo.device.observer import Subject, Touching
from opsrepo.device.plan import Access, Plan, Step
from opsrepo.device.values import Array, Site
from opsrepo.model.finding import Finding
from opsrepo.model.soc import MIB

_LARGEST_SNAPSHOT = 32 * MIB
_CHUNK = 4 * MIB


class UnwrittenOutput(Checker):
    kind = "unwritten-output"
    subject = Subject.DATA
    wants = Touching.GLOBAL_MEMORY

    def __init__(self, context: LaunchContext) -> None:
        super().__init__(context)
        self._written = context.memory.new_bitmap()
        self._sites: dict[int, Site] = {}
        """A line that writes to each allocation."""
        self._before = {region: self._snapshot(region) for region in _outputs_to_fill(context.tensors.regions)}

    def _snapshot(self, region: Region) -> Array | int | None:
        """A write through a raw pointer that is not seen shows as a changed value. None if that costs too much."""
        memory = self.context.memory
        if not memory.written.any(region.start, region.end):
            return POISON
        size = region.end - region.start
        return memory.view(region.start, size).copy() if size <= _LARGEST_SNAPSHOT else None

    def before(self, plan: Plan) -> Step | None:
        return each(self._watch(access) for access in plan.accesses if not access.is_local and not access.reads)

    def _watch(self, access: Access) -> Step:
        low = high = 0

        def note(core: Core) -> None:
            nonlocal low, high
            set_bits(self._written, access)
            if not low <= access.start < high:
                low, high, _ = self.context.tensors.changeable_around(access.start)
                self._sites[low] = access.site

        return note

    def launch_finished(self) -> None:
        for region, before in self._before.items():
            if not self._written.all(region.start, region.end):
                self._examine(region, before)

    def _examine(self, region: Region, before: Array | int | None) -> None:
        size, missing, first = region.end - region.start, 0, None
        memory, dtype = self.context.memory, region.argument.dtype
        unit, noun = (dtype.bits // 8, "element") if dtype and dtype.bits >= 8 else (1, "byte")
        # The poison is a NaN that no arithmetic makes, whereas in an integer it is an ordinary value.
        poison_is_telling = isinstance(before, int) and dtype is not None and "float" in dtype.name
        can_tell = (poison_is_telling or self.context.sees_pointers) and size % unit == 0
        for offset in range(0, size, _CHUNK):
            length = min(_CHUNK, size - offset)
            gaps = ~self._written.read(region.start + offset, region.start + offset + length)
            if region.argument.padding:
                gaps &= ~region.argument.padding(offset, length)
            if before is not None:
                now = memory.view(region.start + offset, length)
                if isinstance(before, np.ndarray):
                    changed = gaps & (now != before[offset : offset + length])
                else:
                    changed = gaps & memory.differs_from_fresh(now, region.start + offset + length)
                if changed.any():
                    if not can_tell:
                        return
                    gaps &= ~np.repeat(changed.reshape(-1, unit).any(axis=1), unit)
            if first is None and gaps.any():
                first = offset + int(np.argmax(gaps))
            missing += int(np.count_nonzero(gaps))
        if not missing or (missing == size and region.argument.is_dropped):
            return
        site = self._sites.get(self.context.tensors.changeable_around(region.start)[0], self.context.source)
        message = f"no core writes {-(-missing // unit):,} of the {size // unit:,} {noun}s of {region}"
        if missing == size and (untouched := self.context.launch.untouched_outputs) is not None:
            place = self.context.findings.file_of(site), site.line
            untouched[region.start, region.end] = Finding(*place, "error", self.kind, message)
            return
        self.report(
            site,
            message,
            f"the first is {noun} {(first or 0) // unit:,}",
            *["its InitValue fills it only if tiling calls SetNeedAtomic(true)"] * region.argument.has_init_value,
            about=region,
        )


def _outputs_to_fill(regions: list[Region]) -> list[Region]:
    # An output whose shape the kernel computes has room to spare, and one that is also an input has its values.
    if any(region.argument.role == "shape" for region in regions):
        return []
    inputs = [region for region in regions if region.argument.role in ("input", "inout")]
    return [
        region
        for region in regions
        if region.argument.role == "output"
        and not any(other.start < region.end and region.start < other.end for other in inputs)
    ]
