"""The memory that intermediate tensors share."""

import bisect
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from opsrepo.device.memory.global_memory import GlobalMemory

Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True)
class Lifetime(Generic[Key]):
    tensor: Key
    nbytes: int
    first: int
    last: int
    """The positions of the node that writes it, and of the last that reads it."""


@dataclass(frozen=True)
class MemoryPlan(Generic[Key]):
    lifetimes: Sequence[Lifetime[Key]]
    block_sizes: Sequence[int]
    block_of: dict[Key, int]

    @property
    def nbytes(self) -> int:
        return sum(self.block_sizes)


def plan_memory(lifetimes: Iterable[Lifetime[Key]]) -> MemoryPlan[Key]:
    """Each tensor takes the smallest free block that holds it, or else enlarges the largest.

    There are only as many blocks as tensors that live at once. A node's outputs never share with its inputs.
    """
    in_order = sorted(lifetimes, key=lambda each: (each.first, -each.nbytes))
    by_end = iter(sorted(in_order, key=lambda each: each.last))
    ending = next(by_end, None)
    sizes: list[int] = []
    block_of: dict[Key, int] = {}
    free: list[tuple[int, int]] = []
    for lifetime in in_order:
        while ending is not None and ending.last < lifetime.first:
            bisect.insort(free, (sizes[block_of[ending.tensor]], block_of[ending.tensor]))
            ending = next(by_end, None)
        if free:
            _, block = free.pop(min(bisect.bisect_left(free, (lifetime.nbytes, 0)), len(free) - 1))
        else:
            block = len(sizes)
            sizes.append(0)
        sizes[block] = max(sizes[block], lifetime.nbytes)
        block_of[lifetime.tensor] = block
    return MemoryPlan(in_order, sizes, block_of)


class Arena:
    """Its blocks lie apart, with guards between them, so that an overrun cannot pass for an access to a neighbour."""

    def __init__(self, memory: GlobalMemory) -> None:
        self._memory = memory
        self._blocks: dict[Hashable, tuple[int, int]] = {}
        """Address and size."""

    def take(self, block: Hashable, block_size: int, nbytes: int) -> int:
        """The address for a block's next tensor. To the checkers it is a new allocation of exactly `nbytes`."""
        if block in self._blocks and self._blocks[block][1] < block_size:
            self._memory.free(self._blocks.pop(block)[0])
        if block not in self._blocks:
            self._blocks[block] = self._memory.allocate(block_size), block_size
        address = self._blocks[block][0]
        self._memory.reuse(address, nbytes)
        return address

    def close(self) -> None:
        while self._blocks:
            self._memory.free(self._blocks.popitem()[1][0])
