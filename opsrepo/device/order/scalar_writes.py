"""What scalar code has written to global memory. Cores that each work out the same table there do not race."""

from opsrepo.device.core import Core
from opsrepo.device.memory.bitmap import Bitmap
from opsrepo.device.memory.footprints import all_bits, any_bit, set_bits
from opsrepo.device.plan import Access

_LONGEST_REMEMBERED = 4096
_MOST_REMEMBERED = 4096


class ScalarWrites:
    def __init__(self) -> None:
        self._values: dict[tuple[int, int], bytes] = {}
        self._by_core: dict[int, Bitmap] = {}
        self._written: Bitmap | None = None
        self._changed: Bitmap | None = None
        """The bytes that were written again, and perhaps with another value."""

    def repeats(self, write: Access) -> bool:
        """Whether a scalar write has put the values there that the last one did."""
        return self._values.get((write.start, write.end)) == write.load().tobytes()

    def note(self, core: Core, write: Access) -> None:
        """Of every write to global memory."""
        new_bitmap = core.context.memory.new_bitmap
        if self._written and any_bit(self._written, write) and not (write.is_scalar and self.repeats(write)):
            self._changed = self._changed or new_bitmap()
            set_bits(self._changed, write)
        if write.is_scalar and write.nbytes <= _LONGEST_REMEMBERED:
            if len(self._values) >= _MOST_REMEMBERED:
                self._values.clear()
            self._values[write.start, write.end] = write.load().tobytes()
            self._written = self._written or new_bitmap()
            if core.index not in self._by_core:
                self._by_core[core.index] = new_bitmap()
            set_bits(self._written, write)
            set_bits(self._by_core[core.index], write)

    def is_own(self, core: Core, read: Access) -> bool:
        """Whether scalar code reads what it wrote itself, and no core has given those bytes another value since."""
        own = self._by_core.get(core.index)
        return bool(
            read.is_scalar and own and all_bits(own, read) and not (self._changed and any_bit(self._changed, read))
        )
