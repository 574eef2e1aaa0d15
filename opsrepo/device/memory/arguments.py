"""The global memory that a launch was given: its arguments, and the limits that no access may pass."""

from collections.abc import Callable
from dataclasses import dataclass

from opsrepo.device.findings import Fault
from opsrepo.device.launch import KernelArgument, Launch
from opsrepo.device.memory.access import Access
from opsrepo.device.memory.global_memory import GUARD, Allocation, GlobalMemory
from opsrepo.device.memory.tables_in_code import TablesInCode
from opsrepo.device.values import GlobalTensor


@dataclass(frozen=True)
class Region:
    """The bytes that an argument owns, as the kernel sees them."""

    argument: KernelArgument
    start: int
    end: int
    allocation: Allocation | None

    @property
    def ends_its_allocation(self) -> bool:
        return self.allocation is not None and self.end == self.allocation.end

    @property
    def padded_end(self) -> int:
        """Its end, or that of the allocator's padding if nothing else lies between."""
        return self.allocation.padded_end if self.allocation and self.ends_its_allocation else self.end

    def __str__(self) -> str:
        role = self.argument.role
        if role == "scratch":
            return self.argument.name
        return f"the {role}" if role in ("workspace", "tiling") else f"'{self.argument.name}'"


class LaunchTensors:
    def __init__(self, launch: Launch, memory: GlobalMemory, tables: TablesInCode) -> None:
        self._memory = memory
        self.tables = tables
        self._stand_in = 0
        self._scratch: list[int] = []
        self._limits: dict[int, tuple[int, int, bool]] = {}
        self.system_workspace = self.user_workspace = 0
        self.regions: list[Region] = []
        self.pointers = [self._add(argument) for argument in launch.arguments]
        """What the kernel is called with."""

    def _add(self, argument: KernelArgument) -> int:
        start, end = argument.address, argument.address + argument.nbytes
        if argument.role == "workspace":
            self.system_workspace = start
            start += self._memory.soc.system_workspace_bytes
            if start > end or not argument.address:
                # The kernel's pointer would lie far outside the workspace, perhaps inside another tensor.
                # An empty allocation takes its place, so that any use is reported, and by the right name.
                start = end = self._stand_in = self._stand_in or self._memory.allocate(0, padded=False)
            self.user_workspace = start
        if start:
            self.regions.append(Region(argument, start, end, self._memory.allocation_near(start)))
        for member in argument.members:
            self._add(member)
        return start

    def add_scratch(self, name: str, nbytes: int) -> int:
        """Memory for an API's own use, until the launch ends."""
        self._scratch.append(self._memory.allocate(nbytes, padded=False))
        return self._add(KernelArgument(name, "scratch", self._scratch[-1], nbytes))

    def close(self) -> None:
        self.tables.close()
        while self._scratch:
            self._memory.free(self._scratch.pop())
        if self._stand_in:
            self._memory.free(self._stand_in)

    def region_near(self, start: int, end: int) -> Region | None:
        """The argument that these bytes were most likely meant to be in: of those in that allocation, the nearest."""
        allocation = self._memory.allocation_near(start)
        candidates = [region for region in self.regions if allocation and region.allocation is allocation]
        if len(candidates) == 1:
            return candidates[0]

        def distance(region: Region) -> tuple[int, int]:
            return max(region.start - start, start - region.end + 1, 0), max(end - region.end, 0)

        return min(candidates, key=distance, default=None)

    def changeable_around(self, address: int) -> tuple[int, int, bool]:
        """The limits of the allocation at an address, and whether the kernel is meant to write any of it."""
        allocation = self._memory.allocation_near(address)
        if allocation is None:
            return address, address + 1, True
        if allocation.address not in self._limits:
            roles = {region.argument.role for region in self.regions if region.allocation == allocation}
            constant = bool(roles) and roles <= {"input", "tiling", "list"}
            self._limits[allocation.address] = (*allocation.with_guards, not constant)
        return self._limits[allocation.address]

    def next_border(self, address: int) -> int:
        """Where the next argument starts, or the guard of the allocation at an address ends."""
        later = (region.start for region in self.regions if region.start > address)
        return min([self.changeable_around(address)[1], *later])

    def describe(self, address: int) -> str:
        region = self.region_near(address, address + 1)
        return f"byte {address - region.start:,} of {region}" if region else f"address {address:#x}"

    def placer(self, access: Access, instruction: str, addresses: memoryview) -> Callable[[object], None]:
        """The step that moves a global access to where this execution points, and keeps it within reach."""
        assert isinstance(access.tensor, GlobalTensor)
        slot, offset, span = access.tensor.slot, access.tensor.offset + access.lead, access.span
        low = high = 0

        def place(core: object) -> None:
            nonlocal low, high
            start = access.start = addresses[slot] + offset
            end = access.end = start + span
            if (start < low or end > high) and span:
                low, high = self.reach(access, instruction)

        return place

    def reach(self, access: Access, instruction: str) -> tuple[int, int]:
        """The allocation around an access, with its guards. Beyond them the launch ends."""
        allocation = self._memory.allocation_near(access.start)
        if allocation is not None and access.end <= allocation.padded_end + GUARD:
            return allocation.with_guards
        if allocation is None and self.tables.holds(access.start):
            return self._reach_table(access, instruction)
        what = f"{instruction} {'writes' if access.writes else 'reads'} {access.span:,} bytes"
        region = self.region_near(access.start, access.end)
        if region is not None:
            message = f"{what} from {self.describe(access.start)}, which has {region.end - region.start:,}"
            raise Fault("gm-bounds", message, site=access.site)
        if access.start < 2**32:
            hint = "SetGlobalBuffer was not called, or the argument is an absent optional"
            raise Fault("gm-bounds", f"{what} through a null pointer", hint, site=access.site)
        raise Fault("gm-bounds", f"{what} at an address that is in no tensor", site=access.site)

    def _reach_table(self, access: Access, instruction: str) -> tuple[int, int]:
        copy = self.tables.move(access, instruction)
        if all(region.start != copy.start for region in self.regions):
            self._add(KernelArgument("the kernel's tables", "input", copy.start, len(copy)))
        return copy.start, copy.stop
