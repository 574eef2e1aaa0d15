"""What a direct launch wrote. No definition names its outputs, so an idle kernel would pass every check."""

from opsrepo.device.context import LaunchContext
from opsrepo.device.observer import Observer, Subject
from opsrepo.device.plan import Access, Plan, Step, each


class WrittenAllocations(Observer):
    subject = Subject.DATA

    def __init__(self, context: LaunchContext, addresses: set[int]) -> None:
        super().__init__(context)
        self._addresses = addresses

    def before(self, plan: Plan) -> Step | None:
        return each(self._watch(access) for access in plan.accesses if not access.is_local and access.writes)

    def _watch(self, access: Access) -> Step:
        low = high = 0

        def note(core: object) -> None:
            nonlocal low, high
            if not low <= access.start < high and (allocation := self.context.memory.allocation_at(access.start)):
                low, high = allocation.address, allocation.end
                self._addresses.add(low)

        return note
