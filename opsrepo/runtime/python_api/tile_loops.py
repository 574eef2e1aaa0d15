"""Tells whether any core of a launch went on to a second tile."""

from opsrepo.device.context import LaunchContext
from opsrepo.device.core import Core
from opsrepo.device.memory.arguments import LaunchTensors
from opsrepo.device.observer import Observer, Subject
from opsrepo.device.plan import Access, Plan, Step, each


class TileLoops:
    def __init__(self) -> None:
        self._first: dict[tuple[int, str, bool], int] = {}
        """By core, tensor and direction: where its first copy began."""
        self._has_second = False

    @property
    def loops(self) -> bool:
        """Also true of a kernel that copies nothing, since it has no tiles to miss."""
        return self._has_second or not self._first

    def observer(self, context: LaunchContext) -> Observer:
        return _Watcher(context, self)

    def note(self, core: Core, tensors: LaunchTensors, access: Access) -> None:
        region = None if self._has_second else tensors.region_near(access.start, access.end)
        if region and region.argument.role in ("input", "output", "inout"):
            key = core.index, region.argument.name, access.writes
            self._has_second = self._first.setdefault(key, access.start) != access.start


class _Watcher(Observer):
    subject = Subject.DATA

    def __init__(self, context: LaunchContext, loops: TileLoops) -> None:
        super().__init__(context)
        self._loops = loops

    def after(self, plan: Plan) -> Step | None:
        def step(access: Access) -> Step:
            return lambda core: self._loops.note(core, self.context.tensors, access)

        return each(step(access) for access in plan.accesses if not access.is_local and not access.is_scalar)
