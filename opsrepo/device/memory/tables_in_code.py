"""`__gm__` tables that a kernel's source defines. The chip loads them into global memory along with the code.

Here they lie in the kernel's library, so a read of one is moved to a copy in the device's memory.
"""

from collections.abc import Callable
from typing import Protocol

import numpy as np

from opsrepo.device.findings import Fault
from opsrepo.device.memory.access import Access
from opsrepo.device.memory.global_memory import GlobalMemory


class Code(Protocol):
    def locate(self, address: int) -> object | None:
        """None for an address outside the kernel's library."""

    def mapping_at(self, address: int) -> range: ...


class TablesInCode:
    def __init__(self, library: Code, read: Callable[[int, int], bytes], memory: GlobalMemory) -> None:
        self._read = read
        self._library = library
        self._memory = memory
        self.copies: dict[range, int] = {}
        """For each mapping of the library that was read, where its copy starts."""

    def holds(self, address: int) -> bool:
        return any(address in mapping for mapping in self.copies) or self._library.locate(address) is not None

    def move(self, access: Access, instruction: str) -> range:
        """For an access that `holds` is true of. Returns the addresses of the whole copy."""
        copied = (each for each in self.copies if access.start in each)
        mapping = next(copied, None) or self._library.mapping_at(access.start)
        if access.writes:
            message = f"{instruction} writes to a variable of the kernel's source, which is not among its arguments"
            raise Fault("gm-bounds", message, "a __gm__ table there can only be read", site=access.site)
        if access.end > mapping.stop:
            message = f"{instruction} reads {access.span:,} bytes, which go past the tables in the kernel's source"
            raise Fault("gm-bounds", message, site=access.site)
        if mapping not in self.copies:
            self.copies[mapping] = self._memory.allocate(len(mapping))
            self._memory.mark_written(self.copies[mapping], len(mapping))
        copy, values = self.copies[mapping], self._read(access.start, access.span)
        access.start += copy - mapping.start
        access.end = access.start + access.span
        self._memory.view(access.start, access.span)[:] = np.frombuffer(values, np.uint8)
        return range(copy, copy + len(mapping))

    def close(self) -> None:
        for copy in self.copies.values():
            self._memory.free(copy)
