"""The cores that a launch starts: their kinds, and how they are numbered."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from opsrepo.device.memory.spaces import CUBE_SPACES, Space
from opsrepo.device.pipes import Pipe
from opsrepo.device.routes import pipes_for
from opsrepo.model.kernel import cores_per_block
from opsrepo.model.soc import Soc


@dataclass(frozen=True, eq=False)
class CoreKind:
    name: str
    spaces: tuple[Space, ...]

    @cached_property
    def pipes(self) -> tuple[Pipe, ...]:
        return pipes_for(self.spaces)


VECTOR = CoreKind("core", (Space.UB, Space.REGISTERS))
CUBE = CoreKind("cube core", CUBE_SPACES)
UNIFIED = CoreKind("core", (*VECTOR.spaces, *CUBE.spaces))


class CorePlace(NamedTuple):
    kind: CoreKind
    number: int
    """Among the cores of its kind, as GetBlockIdx gives it."""
    block: int
    sub_block: int
    sub_blocks: int


class Topology:
    """Cores have indices: first those with a vector unit, then the cube cores."""

    def __init__(self, soc: Soc, kernel_type: str | None, blocks: int, has_cube_code: bool) -> None:
        self.kernel_type = (kernel_type or "").removeprefix("KERNEL_TYPE_")
        cubes, vectors = cores_per_block(soc, self.kernel_type)
        self.needs_cube_cores = bool(cubes)
        if not has_cube_code:
            # Packages of the first release, and programs that g++ built by itself, hold only the vector cores' code.
            cubes, vectors = 0, max(vectors, 1)
        self._vector_kind = UNIFIED if soc.unified_cores else VECTOR
        self._vectors_per_block = vectors
        self.vector_cores = range(blocks * vectors)
        self.cube_cores = range(blocks * vectors, blocks * (vectors + cubes))
        self.cores = range(self.cube_cores.stop)
        self.kinds = [kind for kind, count in ((self._vector_kind, vectors), (CUBE, cubes)) if count]

    def place(self, index: int) -> CorePlace:
        if index in self.cube_cores:
            block = index - self.cube_cores.start
            return CorePlace(CUBE, block, block, 0, 1)
        return CorePlace(self._vector_kind, index, *divmod(index, self._vectors_per_block), self._vectors_per_block)

    def alike(self, index: int) -> range:
        """All the cores of this one's kind."""
        return self.cube_cores if index in self.cube_cores else self.vector_cores

    def vector_cores_of(self, block: int) -> range:
        return self.vector_cores[block * self._vectors_per_block : (block + 1) * self._vectors_per_block]

    def cube_cores_of(self, block: int) -> range:
        return self.cube_cores[block : block + 1]

    def name(self, index: int) -> str:
        """Such as "core 3", or "cube core 0"."""
        place = self.place(index)
        return f"{place.kind.name} {place.number}"

    def spell(self, indices: list[int]) -> str:
        names = [self.name(index).removeprefix("core ") for index in indices[:8]]
        return ", ".join(names + ["..."] * (len(indices) > 8))
