"""Workspace bytes that a launch gives only one value. Cores that each stage the same data there do not race."""

import numpy as np
from numpy.typing import NDArray

from opsrepo.device.context import LaunchContext
from opsrepo.device.memory.footprints import all_bits, any_bit, gather, read_bits, set_bits, write_bits
from opsrepo.device.plan import Access
from opsrepo.device.values import Array


class SingleValues:
    def __init__(self, context: LaunchContext) -> None:
        self._memory = context.memory
        self._written = context.memory.new_bitmap()
        self._varied = context.memory.new_bitmap()
        """The bytes that were read before their first write, or may have got a second value."""
        self._rewrites: list[tuple[Access, NDArray[np.bool_], Array]] = []

    def holds(self, access: Access, chosen: NDArray[np.bool_]) -> bool:
        """Whether these of its bytes have one value, which is all that any read has seen."""
        return bool((read_bits(self._written, access) & ~read_bits(self._varied, access))[chosen].all())

    def before(self, access: Access) -> None:
        if all_bits(self._varied, access):
            return
        if access.atomic or (access.writes and access.is_scalar):
            set_bits(self._varied, access)
        elif access.writes:
            if any_bit(self._written, access):
                self._rewrites.append((access, read_bits(self._written, access), self._bytes(access).copy()))
            set_bits(self._written, access)
        elif not all_bits(self._written, access):
            self._vary(access, ~read_bits(self._written, access))

    def after(self) -> None:
        for access, written, old in self._rewrites:
            if (written & (self._bytes(access) != old)).any():
                # The whole of it, since a workspace that is reused is then soon passed over.
                set_bits(self._varied, access)
        self._rewrites.clear()

    def _vary(self, access: Access, chosen: NDArray[np.bool_]) -> None:
        if chosen.all():
            set_bits(self._varied, access)
        else:
            write_bits(self._varied, access, chosen | read_bits(self._varied, access))

    def _bytes(self, access: Access) -> Array:
        return gather(access, self._memory.view(access.start, access.span))
