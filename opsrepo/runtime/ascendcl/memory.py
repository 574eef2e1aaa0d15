"""Allocation and copies: each public method serves one ACL function."""

from bisect import bisect_right, insort

from opsrepo.device.memory.global_memory import BadDeviceAddress, OutOfDeviceMemory
from opsrepo.runtime.ascendcl.stream_order import Span
from opsrepo.runtime.ascendcl.streams import Streams
from opsrepo.runtime.session import Session
from opsrepo.runtime.status import CallError, Status

_COPY_KINDS = ("HOST_TO_HOST", "HOST_TO_DEVICE", "DEVICE_TO_HOST", "DEVICE_TO_DEVICE")
_LAST_COPY_KIND = 7
"""Those between leave the direction to the runtime."""


class MemoryService:
    def __init__(self, session: Session, streams: Streams) -> None:
        self._session = session
        self._memory = session.memory
        self._streams = streams
        self._host_starts: list[int] = []
        self._host_sizes: dict[int, int] = {}

    def allocate(self, size: int, padded: bool) -> int:
        self._streams.current_context()
        _refuse_zero(size)
        try:
            address = self._memory.allocate(size, padded)
        except OutOfDeviceMemory as error:
            raise CallError(Status.RT_MEMORY_ALLOCATION, str(error)) from None
        self._session.audit.allocated(address, size)
        return address

    def audit(self) -> None:
        """As the program exits."""
        self._session.report(self._session.audit.at_exit())

    def free(self, address: int) -> None:
        if address == 0:
            raise CallError(Status.INVALID_PARAM, "the pointer is null.")
        allocation = self._memory.allocation_at(address)
        if allocation and allocation.address == address:
            self._streams.order.use_at_once("aclrtFree frees", address, allocation.padded_end, is_write=True)
        try:
            self._memory.free(address)
        except BadDeviceAddress as error:
            raise CallError(Status.RT_PARAM_INVALID, str(error)) from None
        self._session.report(self._session.audit.freed(address))

    def adopt_host(self, address: int, size: int) -> int:
        self._streams.current_context()
        _refuse_zero(size)
        insort(self._host_starts, address)
        self._host_sizes[address] = size
        return address

    def release_host(self, address: int) -> None:
        if address not in self._host_sizes:
            raise CallError(Status.INVALID_PARAM, f"{address:#x} is not from aclrtMallocHost, or was freed already.")
        del self._host_sizes[address], self._host_starts[bisect_right(self._host_starts, address) - 1]

    def total_bytes(self) -> int:
        return self._session.soc.memory_bytes

    def free_bytes(self) -> int:
        return self.total_bytes() - self._memory.used

    def copy(
        self,
        destination: int,
        capacity: int,
        source: int,
        count: int,
        kind: int,
        stream: int | None = None,
        unmapped: bool = False,
    ) -> bool:
        """Returns whether the caller is left to move the bytes, as it is when one side is its own memory."""
        if not self._check_transfer(capacity, count, stream):
            return False
        to_device = self._check_range("destination", destination, count)
        from_device = self._check_range("source", source, count)
        self._check_kind(kind, 2 * from_device + to_device)
        if stream is not None and not (to_device or from_device):
            raise CallError(Status.RT_FEATURE_NOT_SUPPORT, "a copy within the host cannot be queued. Use aclrtMemcpy.")
        if unmapped:
            message = f"the host buffer holds fewer than the {count:,} bytes to copy. Is it shorter than the shape?"
            raise CallError(Status.RT_PARAM_INVALID, message)
        reads, writes = [(source, source + count)] * from_device, [(destination, destination + count)] * to_device
        self._order("aclrtMemcpy", stream, reads, writes)
        # The runtime cannot leave a copy of ordinary host memory to run on, so it waits for the stream.
        host = destination if from_device else source
        if stream is not None and to_device != from_device and self._host_allocation(host) is None:
            self._streams.stream(stream).drain()
        if to_device and from_device:
            self._memory.copy(destination, source, count)
        elif to_device:
            self._memory.mark_written(destination, count)
        elif from_device:
            self._check_written(source, count)
        return not (to_device and from_device)

    def _check_written(self, source: int, count: int) -> None:
        """No definition names a direct launch's outputs, but a program fetches them."""
        session, written = self._session, self._memory.written
        is_tracked = session.has_direct_launches and session.device.options.wants("uninitialised")
        if is_tracked and not session.errors and not written.all(source, source + count):
            unwritten = ~written.read(source, source + count)
            message = f"{unwritten.sum():,} of the {count:,} bytes that are copied to the host were never written"
            why = f"the first is byte {unwritten.argmax():,}; aclrtMalloc does not clear memory, and here it holds 0xFF"
            session.warn_at_caller("unwritten-output", message, why)

    def fill(self, destination: int, capacity: int, count: int, stream: int | None = None) -> None:
        if self._check_transfer(capacity, count, stream) and self._check_range("destination", destination, count):
            self._order("aclrtMemset", stream, [], [(destination, destination + count)])
            self._memory.mark_written(destination, count)

    def _order(self, function: str, stream: int | None, reads: list[Span], writes: list[Span]) -> None:
        if stream is not None:
            self._streams.stream(stream).queue(f"{function}Async", reads, writes)
            return
        for span in reads:
            self._streams.order.use_at_once(f"{function} reads", *span, is_write=False)
        for span in writes:
            self._streams.order.use_at_once(f"{function} writes", *span, is_write=True)

    def _check_transfer(self, capacity: int, count: int, stream: int | None) -> bool:
        self._streams.stream(stream or 0)
        if stream is None:
            self._streams.refuse_during_capture()
        if count > capacity:
            raise CallError(Status.RT_PARAM_INVALID, f"{count:,} bytes do not fit the {capacity:,} of the destination.")
        return count > 0

    def _check_range(self, side: str, address: int, count: int) -> bool:
        """Whether the address is device memory."""
        if address == 0:
            raise CallError(Status.INVALID_PARAM, f"the {side} is null.")
        if not 0 <= address - self._memory.base < self._memory.size:
            self._check_host_range(side, address, count)
            return False
        allocation = self._memory.allocation_at(address)
        if allocation is None:
            raise CallError(Status.RT_PARAM_INVALID, f"the {side}, {address:#x}, was freed or never allocated.")
        end = address + count - allocation.address
        overrun = f"the {side} ends at byte {end:,} of an allocation of {allocation.size:,}"
        if end > allocation.capacity:
            raise CallError(Status.RT_PARAM_INVALID, f"{overrun}.")
        if end > allocation.size:
            self._session.warn(f"{overrun}, inside the allocator's padding.")
        return True

    def _host_allocation(self, address: int) -> int | None:
        at = bisect_right(self._host_starts, address)
        start = self._host_starts[at - 1] if at else None
        return start if start is not None and address < start + self._host_sizes[start] else None

    def _check_host_range(self, side: str, address: int, count: int) -> None:
        """Only what aclrtMallocHost gave has a known size."""
        if (start := self._host_allocation(address)) is not None:
            size, end = self._host_sizes[start], address + count - start
            if size < end:
                message = f"the {side} ends at byte {end:,} of a host allocation of {size:,}."
                raise CallError(Status.RT_PARAM_INVALID, message)

    def _check_kind(self, stated: int, actual: int) -> None:
        if not 0 <= stated <= _LAST_COPY_KIND:
            raise CallError(Status.INVALID_PARAM, f"{stated} is no aclrtMemcpyKind.")
        if stated == actual or stated >= len(_COPY_KINDS):
            return
        if actual == 0:
            raise CallError(
                Status.RT_PARAM_INVALID, f"the kind is {_COPY_KINDS[stated]}, but neither pointer is from aclrtMalloc."
            )
        self._session.warn(f"a copy is called {_COPY_KINDS[stated]}, but its pointers make it {_COPY_KINDS[actual]}.")


def _refuse_zero(size: int) -> None:
    if size == 0:
        raise CallError(Status.INVALID_PARAM, "the size is 0. Pass a null pointer for an empty tensor or workspace.")
