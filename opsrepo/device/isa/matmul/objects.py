"""A core's Matmul objects, and what the kernel gives them."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from opsrepo.device.findings import Fault
from opsrepo.device.values import Site, Tensor

if TYPE_CHECKING:
    from opsrepo.device.isa.matmul.direct import Idle

MISUSE = "matmul-use"


class Given(NamedTuple):
    tensor: Tensor
    transposed: bool = False


class Original(NamedTuple):
    """The shapes of the whole matrices."""

    m: int
    n: int
    ka: int
    kb: int
    kc: int = 0
    """C's row, if that is not `n`."""


@dataclass
class Objects:
    by_handle: dict[int, "Idle"] = field(default_factory=dict)
    registered: list["Idle"] = field(default_factory=list)
    site: Site | None = None
    """Of REGIST_MATMUL_OBJ, while the cube core serves."""
    client: int | None = None
    """On a cube core, the vector core whose call it is carrying out."""

    def __getitem__(self, handle: int) -> "Idle":
        if handle not in self.by_handle:
            raise Fault(MISUSE, "this Matmul is used before REGIST_MATMUL_OBJ or Init")
        return self.by_handle[handle]

    @property
    def flags(self) -> range:
        """The cross-core flags that the objects use."""
        return range(2 * len(self.registered) if self.site else 0)
