"""One of several runs that share out the same work."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from opsrepo.fingerprints import digest
from opsrepo.package.provenance import source_hashes
from opsrepo.project.operator import Operator

T = TypeVar("T")


@dataclass(frozen=True)
class Shard:
    index: int = 1
    count: int = 1
    work: str = ""
    """A hash of the whole, so that shards of different runs are never merged."""

    def of(self, names: Iterable[object]) -> "Shard":
        return replace(self, work=digest(json.dumps(list(names), default=str).encode())[:16])

    def on(self, operators: Iterable[Operator]) -> "Shard":
        """With their sources in its hash, so that a report from before an edit vouches for nothing after it."""
        sources = ((each.relative_folder, source_hashes(each.root, each.relative_folder)) for each in operators)
        return self.of([self.work, *sources])

    def deal(self, items: Sequence[T]) -> tuple[list[T], list[T]]:
        """Its own and the others', dealt in turn, which evens out a list that grows dearer."""
        own = range(self.index - 1, len(items), self.count)
        return [items[at] for at in own], [each for at, each in enumerate(items) if at not in own]

    def stretch(self, total: int) -> range:
        """Its own positions, side by side, for a list in which neighbours share a build."""
        return range(-(-total * (self.index - 1) // self.count), -(-total * self.index // self.count))

    def __str__(self) -> str:
        return f"shard {self.index}/{self.count}"
