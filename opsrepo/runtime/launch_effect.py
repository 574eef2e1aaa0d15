"""What a direct launch wrote. No definition names its outputs, so an idle kernel would pass every check."""

import contextlib
import io
import sys
import zlib

from opsrepo.device.context import LaunchContext
from opsrepo.device.device import Device, Launch, LaunchResult
from opsrepo.device.observer import Observer, ObserverFactory, Subject
from opsrepo.device.plan import Access, Plan, Step, each


class _Echo(io.StringIO):
    """Keeps what it passes on to standard output."""

    def __init__(self) -> None:
        super().__init__()
        self._stdout = sys.stdout

    def write(self, text: str) -> int:
        print(text, end="", file=self._stdout, flush=True)
        return super().write(text)


class _Stores(Observer):
    subject = Subject.PROGRAM

    def __init__(self, context: LaunchContext, seen: list[Plan]) -> None:
        super().__init__(context)
        self._seen = seen

    def before(self, plan: Plan) -> None:
        if any(not access.is_local and access.writes and access.count for access in plan.accesses):
            self._seen.append(plan)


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


def launch_watched(device: Device, launch: Launch, observer: ObserverFactory) -> tuple[LaunchResult, bool]:
    """With whether the kernel stored or printed anything. A store through a raw pointer shows only in the bytes."""

    def checksums() -> list[int]:
        return [zlib.crc32(device.memory.view(one.address, one.nbytes).data) for one in launch.arguments]

    before = checksums()
    stores: list[Plan] = []
    with contextlib.redirect_stdout(_Echo()) as printed:
        result = device.launch(launch, [observer, lambda context: _Stores(context, stores)])
    return result, bool(stores or printed.tell()) or checksums() != before
