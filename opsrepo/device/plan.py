"""A plan is one call, decoded: the bytes that it touches, and the steps that execute it."""

from collections.abc import Callable, Hashable, Iterable
from typing import TYPE_CHECKING, Any

from opsrepo.device.memory.access import Access, Index, Layout, Rows, Strided
from opsrepo.device.memory.thread_runs import ThreadLog
from opsrepo.device.pipes import Pipe
from opsrepo.device.values import Site
from opsrepo.device.workload import Workload

if TYPE_CHECKING:
    from opsrepo.device.core import Core

__all__ = ["Access", "Index", "Layout", "Plan", "Rows", "Step", "Strided", "each"]

Step = Callable[["Core"], object]


def each(steps: Iterable[Step | None]) -> Step | None:
    """One step that runs these."""
    present = [step for step in steps if step is not None]
    if len(present) <= 1:
        return present[0] if present else None
    return lambda core: [step(core) for step in present]


class Plan:
    __slots__ = (
        "accesses",
        "arguments",
        "bookkeeping_steps",
        "data_steps",
        "guard",
        "is_bookkeeping",
        "is_high_level",
        "is_scalar",
        "name",
        "operation",
        "orders_as_bookkeeping",
        "pipe",
        "record",
        "register_accesses",
        "returned",
        "site",
        "site_at",
        "steps",
        "threads",
        "work",
    )  # fmt: skip

    def __init__(self, name: str, pipe: Pipe, site: Site, arguments: dict[str, Any] | None = None) -> None:
        self.name = name
        self.operation = name
        """The instruction that it is, if `name` is only another spelling of that."""
        self.pipe = pipe
        self.site = site
        self.arguments = arguments or {}
        self.accesses: list[Access] = []
        self.register_accesses: list[Access] = []
        """Reads and writes that only never-written data is followed through."""
        self.work: dict[Pipe, Workload] | None = None
        """For the profiler, if the footprints do not tell."""
        self.is_high_level = False
        """Whether the chip's toolkit makes it of many vector instructions."""
        self.returned: list[Access] = []
        """The reads that the value given to scalar code depends on."""
        self.is_scalar = False
        """Whether it stands for the GetValue and SetValue calls since the last instruction, which are done already."""
        self.threads: ThreadLog | None = None
        """If it stands for what SIMT threads have done, which is done already too."""
        self.site_at: Callable[[int], Site]
        """With `threads`: the line of a run's caller."""
        self.guard: dict[str, Hashable] = {}
        """The registers that planning read, with their values. The plan holds while they do."""
        self.steps: list[Step] = []
        self.record = b""
        """What the kernel wrote, if the plan serves every such call."""
        self.is_bookkeeping = False
        self.orders_as_bookkeeping = False
        """Whether all of its flags and barriers are in `bookkeeping_steps`, although it works on data."""
        self.bookkeeping_steps: list[Step] = []
        self.data_steps: list[Step] = []
        """These two share out `steps`. A core that retraces another runs only the second; see engine/retrace.py."""

    def add(self, step: Step | None, is_bookkeeping: bool = False) -> None:
        if step is not None:
            self.steps.append(step)
            (self.bookkeeping_steps if is_bookkeeping else self.data_steps).append(step)
