"""What a direct launch wrote. No definition names its outputs, so an idle kernel would pass every check."""

import contextlib
import io
import sys

from opsrepo.device.context import LaunchContext
from opsrepo.device.device import Device, Launch, LaunchResult
from opsrepo.device.observer import Observer, Subject
from opsrepo.device.plan import Access, Plan, Step, each


class _Echo(io.StringIO):
    """Keeps what it passes on to standard output."""

    def __init__(self) -> None:
        super().__init__()
        self._stdout = sys.stdout

    def write(self, text: str) -> int:
        print(text, end="", file=self._stdout, flush=True)
        return super().write(text)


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


def launch_watched(device: Device, launch: Launch, written: set[int]) -> tuple[LaunchResult, bool]:
    """Adds the allocations that the kernel stored to. Returns also whether it stored or printed anything."""
    with contextlib.redirect_stdout(_Echo()) as printed:
        result = device.launch(launch, [lambda context: WrittenAllocations(context, written)])
    return result, bool(written or printed.tell())
