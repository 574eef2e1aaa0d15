"""Records which core wrote each part of global memory, for reports that draw tile and core borders."""

from opsrepo.device.context import LaunchContext
from opsrepo.device.core import Core
from opsrepo.device.observer import Observer, Subject
from opsrepo.device.plan import Plan, Step

MAX_SPANS = 20_000


class OutputWrites:
    def __init__(self) -> None:
        self.spans: list[tuple[int, int, int]] = []
        """The core, the first address and the end of each write, in the order they were made."""

    def observer(self, context: LaunchContext) -> Observer:
        return _Recorder(context, self.spans)


class _Recorder(Observer):
    subject = Subject.DATA

    def __init__(self, context: LaunchContext, spans: list[tuple[int, int, int]]) -> None:
        super().__init__(context)
        self._spans = spans

    def after(self, plan: Plan) -> Step | None:
        written = [access for access in plan.accesses if access.writes and not access.is_local]

        def record(core: Core) -> None:
            if len(self._spans) < MAX_SPANS:
                self._spans += [(core.index, int(access.start), int(access.end)) for access in written]

        return record if written else None
