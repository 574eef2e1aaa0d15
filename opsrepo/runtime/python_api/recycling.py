"""Device memory for calls that come again and again. Fresh pages cost more than most kernels do."""

from collections.abc import Sequence
from contextlib import ExitStack

from opsrepo.device.memory.global_memory import GlobalMemory
from opsrepo.model.soc import MIB

_MOST_KEPT = 256 * MIB


class Recycler:
    """It keeps what was given back until the next request, which takes the sizes that it has again."""

    def __init__(self, memory: GlobalMemory) -> None:
        self._memory = memory
        self._kept: list[tuple[int, int]] = []
        """Sizes and addresses."""

    def allocate(self, sizes: Sequence[int], filled: Sequence[int] = ()) -> list[int]:
        """As fresh memory is. `filled` are the positions of those that the caller overwrites at once."""
        found = {}
        for at, size in enumerate(sizes):
            if kept := next((each for each in self._kept if each[0] == size), None):
                self._kept.remove(kept)
                found[at] = kept[1]
                self._memory.refresh(kept[1], is_filled=at in filled)
        while self._kept:
            self._memory.free(self._kept.pop()[1])
        with ExitStack() as undo:
            undo.callback(lambda: self.free(list(found.values())))
            for at in (at for at in range(len(sizes)) if at not in found):
                found[at] = self._memory.allocate(sizes[at])
            undo.pop_all()
        return [found[at] for at in range(len(sizes))]

    def free(self, addresses: Sequence[int]) -> None:
        for address in addresses:
            allocation = self._memory.allocation_at(address)
            if allocation and allocation.size + sum(size for size, _ in self._kept) <= _MOST_KEPT:
                self._kept.append((allocation.size, address))
            else:
                self._memory.free(address)
