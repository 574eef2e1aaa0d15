"""Global memory: one sparse shared mapping, which kernels, NumPy and the user's program all see."""

import bisect
import contextlib
import ctypes
import mmap
import os
import weakref
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from opsrepo.device.memory.address_limit import RAISE_LIMIT, most_device_memory
from opsrepo.device.memory.bitmap import Bitmap
from opsrepo.device.values import round_up
from opsrepo.model.errors import OpsrepoError
from opsrepo.model.sizes import binary_size
from opsrepo.model.soc import GIB, KIB, MIB, Soc

POISON = 0xFF
"""What fresh memory holds: NaN in every floating type, -1 in the signed integers."""

MOST_POISONED = GIB
"""Of one allocation. The rest holds zeros and takes no RAM until it is used: some tilings ask for much more."""

GUARD = 256 * KIB
"""Unused room on each side of an allocation. An overrun of up to a whole UB lands there and harms no other tensor."""

_QUARANTINE = 512 * MIB
"""Addresses that are handed out before a freed one is used again, so that a stale pointer points at nothing.

Any address that was ever touched costs page tables, in the user's program too.
"""

_PREFERRED_BASES = (0x12C0_0000_0000, 0x10_0000_0000)
"""Free in any fresh process, so that the user's program can keep the same addresses clear. The second suits 39 bits."""

_MFD_CLOEXEC = 1
_LIBC = ctypes.CDLL(None, use_errno=True)
_LIBC.mmap.restype = ctypes.c_ssize_t
_LIBC.mmap.argtypes = (ctypes.c_size_t, ctypes.c_size_t, ctypes.c_int, ctypes.c_int, ctypes.c_int, ctypes.c_long)
_LIBC.munmap.argtypes = (ctypes.c_size_t, ctypes.c_size_t)


class OutOfDeviceMemory(OpsrepoError):
    pass


class BadDeviceAddress(OpsrepoError):
    pass


@dataclass(frozen=True)
class Allocation:
    address: int
    size: int
    capacity: int
    """The size with the allocator's padding."""

    @property
    def end(self) -> int:
        return self.address + self.size

    @property
    def padded_end(self) -> int:
        return self.address + self.capacity

    @property
    def with_guards(self) -> tuple[int, int]:
        return self.address - GUARD, self.padded_end + GUARD


class GlobalMemory:
    def __init__(self, soc: Soc) -> None:
        self.soc = soc
        whole, most = (soc.memory_bytes // GIB + 32) * GIB, most_device_memory()
        self.size = min(whole, most or whole)
        self._is_limited = most is not None
        self.fd = _memory_file("opsrepo-global-memory")
        weakref.finalize(self, os.close, self.fd)
        os.ftruncate(self.fd, self.size)
        self.bytes = _map(self.fd, self.size)
        self.base: int = self.bytes.ctypes.data
        self.written = self.new_bitmap()
        """The bytes that hold a value which somebody meant."""
        self.used = 0
        self._starts: list[int] = []
        self._allocations: dict[int, Allocation] = {}
        self._reserved: dict[int, int] = {}
        """The capacity that each allocation began with, and may return to."""
        self.ranges: dict[int, int] = {}
        """The size of each that `reserve_range` gave."""
        self._next = self.base

    def new_bitmap(self) -> Bitmap:
        return Bitmap(self.base, self.size, grows=self._is_limited)

    def allocate(self, nbytes: int, padded: bool = True, room: int = 0) -> int:
        """Rounds the size up to 32 bytes, and adds the SoC's padding if `padded`, as aclrtMalloc does.

        `refresh` may later give it any size up to `room`.
        """
        padding = self.soc.malloc_padding_bytes if padded else 0
        capacity, reserved = round_up(nbytes, 32) + padding, round_up(max(nbytes, room), 32) + padding
        self._require_room(nbytes, reserved)
        address = self._reserve(nbytes, reserved)
        self._allocations[address] = Allocation(address, nbytes, capacity)
        self.used += reserved
        self._make_fresh(address, address, address + capacity)
        return address

    def _require_room(self, nbytes: int, capacity: int) -> None:
        # The host must really have the pages: a shared mapping that runs out of them ends the process.
        limit = min(self.soc.memory_bytes, os.sysconf("SC_PHYS_PAGES") * mmap.PAGESIZE)
        if nbytes < 0 or self.used + capacity > limit:
            owner = self.soc.name if limit == self.soc.memory_bytes else "this computer"
            raise OutOfDeviceMemory(
                f"cannot allocate {nbytes:,} bytes of device memory: {owner} has {limit:,}, "
                f"of which {self.used:,} are in use."
            )

    def charge(self, nbytes: int) -> None:
        """Counts memory that has no address yet."""
        self._require_room(nbytes, nbytes)
        self.used += nbytes

    def reserve_range(self, nbytes: int) -> int:
        """Addresses with no memory behind them: an allocation of no bytes, which `open_range` may widen."""
        address = self._reserve(0, nbytes)
        self.ranges[address] = nbytes
        self.open_range(address, 0)
        return address

    def open_range(self, address: int, nbytes: int) -> None:
        self._allocations[address] = Allocation(address, nbytes, nbytes)

    def release_range(self, address: int) -> None:
        self.used += self.ranges.pop(address)
        self.free(address)

    def poison(self, address: int, nbytes: int) -> None:
        self.view(address, round_up(nbytes, mmap.PAGESIZE))[:] = POISON

    def discard(self, address: int, nbytes: int) -> None:
        """Gives whole pages back to the host."""
        _LIBC.madvise(ctypes.c_void_p(address), ctypes.c_size_t(nbytes), mmap.MADV_REMOVE)
        self.written.clear(address, address + nbytes)

    @contextlib.contextmanager
    def untouched(self) -> Iterator[Callable[[int], int]]:
        """Gives an allocator whose memory holds zeros and takes no room until it is touched. All is freed after."""
        addresses: list[int] = []

        def allocate(nbytes: int) -> int:
            addresses.append(self._reserve(nbytes, round_up(nbytes, 32) + self.soc.malloc_padding_bytes))
            return addresses[-1]

        try:
            yield allocate
        finally:
            for address in addresses:
                self.used += self._reserved[address]
                self.free(address)

    def _reserve(self, nbytes: int, capacity: int) -> int:
        address = self._find_room(_extent(capacity)) + GUARD
        bisect.insort(self._starts, address)
        self._allocations[address] = Allocation(address, nbytes, capacity)
        self._reserved[address] = capacity
        return address

    def reuse(self, address: int, nbytes: int) -> None:
        """Makes a padded allocation a fresh one of `nbytes`, at most its first size: poisoned and unwritten."""
        capacity = round_up(nbytes, 32) + self.soc.malloc_padding_bytes
        if capacity > self._reserved.get(address, 0):
            raise BadDeviceAddress(f"cannot reuse {address:#x}: no allocation of {nbytes:,} bytes starts there.")
        self.written.clear(*self._allocations[address].with_guards)
        self._allocations[address] = Allocation(address, nbytes, capacity)
        self._make_fresh(address, address, address + capacity)

    def refresh(self, address: int, nbytes: int, is_filled: bool) -> None:
        """Makes an allocation and its guards as `allocate` leaves them. Bytes that are about to be filled may stay."""
        allocation = Allocation(address, nbytes, round_up(nbytes, 32) + self.soc.malloc_padding_bytes)
        assert allocation.capacity <= self._reserved[address]
        self._allocations[address] = allocation
        end, stale = round_up(allocation.padded_end, mmap.PAGESIZE), allocation.end if is_filled else address
        self.discard(address - GUARD, GUARD)
        self.discard(end, address - GUARD + _extent(self._reserved[address]) - end)
        self.written.clear(address, end)
        self._make_fresh(address, stale, end)

    def _make_fresh(self, allocation: int, start: int, end: int) -> None:
        end = round_up(end, mmap.PAGESIZE)
        border = min(end, round_up(max(start, allocation + MOST_POISONED), mmap.PAGESIZE))
        self.view(start, border - start)[:] = POISON
        if border < end:
            self.discard(border, end - border)

    def differs_from_fresh(self, values: NDArray[np.uint8], end: int) -> NDArray[np.bool_]:
        """For the bytes of one allocation, up to the address `end`."""
        differs: NDArray[np.bool_] = values != POISON
        allocation = self.allocation_near(end)
        return differs & (values != 0) if allocation and end > allocation.address + MOST_POISONED else differs

    def _find_room(self, extent: int) -> int:
        """Goes round a window well above what is in use."""
        quarantine = min(_QUARANTINE, self.size // 8)
        window = min(2 * (self.used + 3 * GUARD * len(self._starts) + extent) + quarantine, self.size)
        for start, limit in ((self._next, window), (self.base, self.size)):
            at = bisect.bisect_left(self._starts, start)
            while at < len(self._starts) and self._starts[at] - GUARD < start + extent:
                start = self._starts[at] - GUARD + _extent(self._reserved[self._starts[at]])
                at += 1
            if start + extent <= self.base + limit:
                self._next = start + extent
                return start
        if self._is_limited:
            raise OutOfDeviceMemory(
                f"cannot allocate device memory: the limit on addresses leaves the device {binary_size(self.size)}, "
                f"and {len(self._starts):,} allocations hold {binary_size(self.used)}. {RAISE_LIMIT}"
            )
        raise OutOfDeviceMemory(f"cannot allocate device memory: {len(self._starts):,} allocations are not freed.")

    def free(self, address: int) -> None:
        if address in self.ranges:
            raise BadDeviceAddress(f"cannot free {address:#x}: it is a reserved range. Call aclrtReleaseMemAddress.")
        allocation = self._allocations.pop(address, None)
        if allocation is None:
            raise BadDeviceAddress(f"cannot free {address:#x}: no allocation starts there, or it was freed already.")
        del self._starts[bisect.bisect_left(self._starts, address)]
        reserved = self._reserved.pop(address)
        self.used -= reserved
        self.discard(address - GUARD, _extent(reserved))

    def allocations(self) -> list[Allocation]:
        return [self._allocations[start] for start in self._starts]

    def allocation_at(self, address: int) -> Allocation | None:
        near = self.allocation_near(address)
        return near if near and near.address <= address < near.address + max(near.capacity, 1) else None

    def allocation_near(self, address: int) -> Allocation | None:
        """The allocation that holds `address`, or whose guard does."""
        index = bisect.bisect_right(self._starts, address + GUARD) - 1
        if index < 0:
            return None
        allocation = self._allocations[self._starts[index]]
        return allocation if address < allocation.padded_end + GUARD else None

    def view(self, address: int, nbytes: int) -> NDArray[np.uint8]:
        offset = address - self.base
        if nbytes and not 0 <= offset <= offset + nbytes <= self.size:
            raise BadDeviceAddress(f"the {nbytes:,} bytes at {address:#x} are not device memory.")
        return self.bytes[offset : offset + nbytes]

    def mark_written(self, address: int, nbytes: int) -> None:
        if len(self.view(address, nbytes)):
            self.written.set(address, address + nbytes)

    def copy(self, destination: int, source: int, nbytes: int) -> None:
        self.view(destination, nbytes)[:] = self.view(source, nbytes)
        if nbytes:
            self.written.copy(destination, source, nbytes)


def _memory_file(name: str) -> int:
    """conda's Pythons are built for an old glibc, and have no os.memfd_create."""
    descriptor: int = _LIBC.memfd_create(name.encode(), _MFD_CLOEXEC)
    if descriptor < 0:
        raise OutOfDeviceMemory(f"cannot make the device's memory: {os.strerror(ctypes.get_errno())}.")
    return descriptor


def _map(fd: int, size: int) -> NDArray[np.uint8]:
    for wanted in (*_PREFERRED_BASES, 0):
        address = _LIBC.mmap(wanted, size, mmap.PROT_READ | mmap.PROT_WRITE, mmap.MAP_SHARED, fd, 0)
        if address == -1:
            raise OpsrepoError(
                f"cannot reserve {binary_size(size)} of addresses for device memory: "
                f"{os.strerror(ctypes.get_errno())}. {RAISE_LIMIT}"
            )
        if address == wanted or not wanted:
            break
        _LIBC.munmap(address, size)
    mapping = (ctypes.c_uint8 * size).from_address(address)
    # Views keep `mapping` alive, so none outlives the memory under it.
    weakref.finalize(mapping, _LIBC.munmap, address, size).atexit = False
    return np.frombuffer(memoryview(mapping), np.uint8)


def _extent(capacity: int) -> int:
    return round_up(capacity, GUARD) + 2 * GUARD
