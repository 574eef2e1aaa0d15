"""Device memory for calls that come again and again. Fresh pages cost more than most kernels do."""

from collections.abc import Sequence
from contextlib import ExitStack

from opsrepo.device.memory.global_memory import GlobalMemory
from opsrepo.model.soc import MIB

_MOST_KEPT = 256 * MIB


class Recycler:
    """It keeps what was given back until the next request, which takes those of about its sizes."""

    def __init__(self, memory: GlobalMemory) -> None:
        self._memory = memory
        self._kept: list[tuple[int, int]] = []
        """Rooms and addresses."""
        self._rooms: dict[int, int] = {}
        """Of those that are in use, by address."""

    def allocate(self, sizes: Sequence[int], filled: Sequence[int] = ()) -> list[int]:
        """As fresh memory is. `filled` are the positions of those that the caller overwrites at once."""
        found = {}
        for at, size in enumerate(sizes):
            if kept := next((each for each in self._kept if each[0] == _room(size)), None):
                self._kept.remove(kept)
                found[at], self._rooms[kept[1]] = kept[1], kept[0]
                self._memory.refresh(kept[1], size, is_filled=at in filled)
        while self._kept:
            self._memory.free(self._kept.pop()[1])
        with ExitStack() as undo:
            undo.callback(lambda: self.free(list(found.values())))
            for at in (at for at in range(len(sizes)) if at not in found):
                found[at] = self._memory.allocate(sizes[at], room=_room(sizes[at]))
                self._rooms[found[at]] = _room(sizes[at])
            undo.pop_all()
        return [found[at] for at in range(len(sizes))]

    def free(self, addresses: Sequence[int]) -> None:
        for address in addresses:
            room = self._rooms.pop(address, None)
            if room is not None and room + sum(each for each, _ in self._kept) <= _MOST_KEPT:
                self._kept.append((room, address))
            else:
                self._memory.free(address)


def _room(size: int) -> int:
    """A search's cases grow slowly, so each can use the pages of the last."""
    return 1 << (size - 1).bit_length() if 0 < size <= _MOST_KEPT // 8 else size
