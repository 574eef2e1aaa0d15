"""For mssanitizer: device memory that a program never frees, or that none of its kernels touches."""

import os
from collections.abc import Callable

from opsrepo.device.context import LaunchContext
from opsrepo.device.memory.bitmap import Bitmap
from opsrepo.device.memory.footprints import set_bits
from opsrepo.device.memory.global_memory import GlobalMemory
from opsrepo.device.observer import Observer, Subject
from opsrepo.device.plan import Access, Plan, Step, each
from opsrepo.model.finding import Finding
from opsrepo.model.kernel import Place
from opsrepo.runtime.environment import AUDIT_VARIABLE

LEAK, UNUSED = "leak", "unused-memory"


class _Touches(Observer):
    subject = Subject.DATA

    def __init__(self, context: LaunchContext, touched: Bitmap) -> None:
        super().__init__(context)
        self._touched = touched

    def after(self, plan: Plan) -> Step | None:
        return each(self._note(access) for access in plan.accesses if not access.is_local)

    def _note(self, access: Access) -> Step:
        return lambda core: set_bits(self._touched, access)


class MemoryAudit:
    def __init__(self, memory: GlobalMemory, caller: Callable[[], Place | None]) -> None:
        self._kinds = os.environ.get(AUDIT_VARIABLE, "").split()
        self._caller = caller
        self._touched = memory.new_bitmap()
        self._live: dict[int, tuple[int, Place]] = {}

    def observers(self) -> list[Callable[[LaunchContext], Observer]]:
        return [lambda context: _Touches(context, self._touched)] if UNUSED in self._kinds else []

    def allocated(self, address: int, size: int) -> None:
        if self._kinds:
            self._touched.clear(address, address + size)
            self._live[address] = size, self._caller() or Place("<the program>", 1)

    def freed(self, address: int) -> list[Finding]:
        if address not in self._live:
            return []
        size, place = self._live.pop(address)
        if UNUSED not in self._kinds or self._touched.all(address, address + size):
            return []
        unused = size - int(self._touched.read(address, address + size).sum())
        return [Finding(*place, "warning", UNUSED, f"no kernel touches {unused:,} of these {size:,} bytes")]

    def at_exit(self) -> list[Finding]:
        leaks = [
            Finding(*place, "error", LEAK, f"these {size:,} bytes of device memory are never freed")
            for size, place in self._live.values()
            if LEAK in self._kinds
        ]
        return [*leaks, *(finding for address in list(self._live) for finding in self.freed(address))]
