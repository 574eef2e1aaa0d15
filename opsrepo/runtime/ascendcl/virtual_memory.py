"""Addresses and the memory behind them, managed apart: each public method serves one ACL function."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from opsrepo.device.memory.global_memory import OutOfDeviceMemory
from opsrepo.model.soc import MIB
from opsrepo.runtime.ascendcl.streams import Handles, Streams
from opsrepo.runtime.session import Session
from opsrepo.runtime.status import CallError, Status

GRANULARITY = 2 * MIB
_ON_DEVICE = 1
"""Of aclrtMemLocationType."""


@dataclass
class _Block:
    size: int
    content: tuple[NDArray[np.uint8], NDArray[np.bool_]] | None = None
    """Between two mappings: its bytes, and which of them were written."""
    is_freed: bool = False
    """Then it ends with its mapping."""


class VirtualMemoryService:
    def __init__(self, session: Session, streams: Streams) -> None:
        self._memory, self._streams = session.memory, streams
        self._blocks: Handles[_Block] = Handles("handle of physical memory", Status.RT_PARAM_INVALID)
        self._mapped: dict[int, _Block] = {}
        """By address."""

    def granularity(self, location: int) -> int:
        if location != _ON_DEVICE:
            raise CallError(Status.RT_FEATURE_NOT_SUPPORT, "opsrepo emulates only ACL_MEM_LOCATION_TYPE_DEVICE here.")
        return GRANULARITY

    def allocate(self, size: int, location: int) -> int:
        self._streams.current_context()
        self.granularity(location)
        _require(size > 0, "the size is 0.")
        try:
            self._memory.charge(size)
        except OutOfDeviceMemory as error:
            raise CallError(Status.RT_MEMORY_ALLOCATION, str(error)) from None
        return self._blocks.add(_Block(size))

    def free(self, handle: int) -> None:
        block = self._blocks.remove(handle)
        block.is_freed = True
        if not self._is_mapped(block):
            self._memory.used -= block.size

    def reserve(self, size: int, wanted: int) -> int:
        _require(size > 0, "the size is 0.")
        if wanted:
            raise CallError(Status.RT_FEATURE_NOT_SUPPORT, "opsrepo chooses the address. Pass a null expectPtr.")
        try:
            return self._memory.reserve_range(size)
        except OutOfDeviceMemory as error:
            raise CallError(Status.RT_MEMORY_ALLOCATION, str(error)) from None

    def release(self, address: int) -> None:
        _require(address in self._memory.ranges, f"{address:#x} is not from aclrtReserveMemAddress, or was released.")
        _require(not self._mapped_in(address), "memory is still mapped there. Call aclrtUnmapMem first.")
        self._memory.release_range(address)

    def map(self, address: int, size: int, offset: int, handle: int) -> None:
        block, start = self._blocks[handle], self._range_holding(address, size)
        _require(offset == 0 and size == block.size, f"the whole block is mapped: {block.size:,} bytes from offset 0.")
        _require((size | (address - start)) % GRANULARITY == 0, f"sizes and places are multiples of {GRANULARITY:,}.")
        is_taken = any(at < address + size and address < at + each.size for at, each in self._mapped.items())
        _require(not is_taken, "other memory is mapped there. Call aclrtUnmapMem first.")
        if self._is_mapped(block):
            raise CallError(Status.RT_FEATURE_NOT_SUPPORT, "opsrepo cannot map one block at two addresses at once.")
        self._mapped[address] = block
        self._memory.poison(address, size)
        if block.content:
            self._memory.view(address, size)[:] = block.content[0]
            self._memory.written.write(address, block.content[1])
        block.content = None
        self._fit(start)

    def unmap(self, address: int) -> None:
        _require(address in self._mapped, f"no mapping starts at {address:#x}.")
        block = self._mapped.pop(address)
        end = address + block.size
        self._streams.order.use_at_once("aclrtUnmapMem unmaps", address, end, is_write=True)
        if block.is_freed:
            self._memory.used -= block.size
        else:
            block.content = self._memory.view(address, block.size).copy(), self._memory.written.read(address, end)
        self._memory.discard(address, block.size)
        self._fit(self._range_holding(address, block.size))

    def _is_mapped(self, block: _Block) -> bool:
        return any(each is block for each in self._mapped.values())

    def _range_holding(self, address: int, size: int) -> int:
        holding = [at for at, extent in self._memory.ranges.items() if at <= address <= at + extent - size]
        _require(bool(holding), f"the {size:,} bytes at {address:#x} are not within a reserved range.")
        return holding[0]

    def _mapped_in(self, start: int) -> list[int]:
        return [at for at in self._mapped if 0 <= at - start < self._memory.ranges[start]]

    def _fit(self, start: int) -> None:
        ends = (at + self._mapped[at].size for at in self._mapped_in(start))
        self._memory.open_range(start, max(ends, default=start) - start)


def _require(condition: bool, message: str) -> None:
    if not condition:
        raise CallError(Status.RT_PARAM_INVALID, message)
