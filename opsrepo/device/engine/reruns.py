"""Finds out whether never-written data that scalar code has read matters, by running the launch again with other data.

What C++ does with a value cannot be followed. But a kernel whose outputs change with it is wrong, whatever it did.
"""

from collections.abc import Callable

import numpy as np

from opsrepo.device.context import LaunchContext
from opsrepo.device.launch import LaunchResult
from opsrepo.device.memory.global_memory import POISON
from opsrepo.device.undefined_uses import UndefinedUses
from opsrepo.device.values import Array
from opsrepo.model.soc import MIB

MAX_BYTES = 8 * MIB
"""Of all the arguments together. They are copied before every launch, in case a rerun is needed."""

_FILLINGS = (0x00, 0x7B, 0xFB)
"""In every signed type these make zero, a large number and a negative one."""


class Reruns:
    def __init__(self, context: LaunchContext) -> None:
        """Call it before the launch."""
        self._context = context
        memory, regions = context.memory, [region for region in context.tensors.regions if region.end > region.start]
        self._regions = regions if sum(region.end - region.start for region in regions) <= MAX_BYTES else []
        self._views = [memory.view(region.start, region.padded_end - region.start) for region in self._regions]
        self._before = self._contents()
        self._unwritten_workspace = {
            region: ~memory.written.read(region.start, region.end)
            for region in self._regions
            if region.argument.role == "workspace"
        }

    def _contents(self) -> list[Array]:
        return [view.copy() for view in self._views]

    def _restore(self, contents: list[Array]) -> None:
        for view, content in zip(self._views, contents, strict=True):
            view[:] = content

    def judge(self, run_with: Callable[[int], LaunchResult]) -> None:
        """Turns the warning into an error if the data matters. `run_with` takes the byte that fresh memory holds."""
        uses = self._context.shared(UndefinedUses)
        if not uses or not self._regions:
            return
        after = self._contents()
        try:
            effects = (self._effect(run_with, filling, after) for filling in _FILLINGS)
            effect = next(filter(None, effects), None)
            # A kernel that keeps state between launches differs anyway.
            if effect and not self._effect(run_with, POISON, after):
                self._report(uses, effect)
        finally:
            self._restore(after)

    def _effect(self, run_with: Callable[[int], LaunchResult], filling: int, expected: list[Array]) -> str | None:
        self._restore(self._before)
        for region, view in zip(self._regions, self._views, strict=True):
            size = region.end - region.start
            view[size:] = filling
            if (unwritten := self._unwritten_workspace.get(region)) is not None:
                view[:size][unwritten & ~self._context.memory.differs_from_fresh(view[:size], region.end)] = filling
        if not run_with(filling).completed:
            return f"if its bytes are {filling:#04x}, the kernel does not run to its end"
        for region, view, old in zip(self._regions, self._views, expected, strict=True):
            changed = (view != old)[: region.end - region.start]
            if region.argument.role in ("output", "inout") and changed.any():
                return f"if its bytes are {filling:#04x}, byte {int(np.argmax(changed)):,} of {region} is different"
        return None

    def _report(self, uses: UndefinedUses, effect: str) -> None:
        findings = self._context.findings
        first, *others = (each for each, _ in sorted(uses.values(), key=lambda each: not each[1]))
        details = [f"{first.reader} hands it to scalar code at {findings.where(first.read_at)}", effect]
        details += [f"or the cause is a similar read at {findings.where(other.read_at)}" for other in others[:3]]
        findings.promote(first.kind, first.site, f"{first.what}, and the result depends on it", *details)
