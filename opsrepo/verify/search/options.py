"""How one run of `check` is to go."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from opsrepo.verify.cases.compare import Tolerances
from opsrepo.verify.cases.reference import Reference
from opsrepo.verify.cases.trial import MEMORY_LIMIT
from opsrepo.verify.search.choice import Data
from opsrepo.verify.search.request import Request
from opsrepo.verify.shard import Shard

PARTS = ("special", "wide", "empty", "overflow", "graph", "variants")
"""What a search can be told to leave out."""


@dataclass(frozen=True)
class CheckOptions:
    reference: Reference | None = None
    columns: Sequence[int] | None = None
    request: Request = field(default_factory=Request)
    data: Data = "ordinary"
    """For a request of one call."""
    tiler_variant: int = 0
    """Likewise."""
    tiling_only: bool = False
    last_core_only: bool = False
    seed: int = 0
    effort: float = 1
    skip: frozenset[str] = frozenset()
    tolerances: Tolerances = field(default_factory=Tolerances)
    memory_limit: int = MEMORY_LIMIT
    time_limit: float = 120
    draw: bool = False
    """Whether to map the errors of the case that is reported."""
    command: Sequence[str] = ()
    """What a replay starts with: the command, with the options that apply to every case."""
    shard: Shard | None = None
    jobs: int = 1
    """How many cases may run at once."""
