"""What each core of a launch did, in order and without times."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import NamedTuple

from opsrepo.device.pipes import Pipe
from opsrepo.device.profiling.shared_memory import Footprint
from opsrepo.device.workload import Workload


@dataclass(eq=False, slots=True)
class Job:
    """One distinct call, in one pipe."""

    cost: int
    """Its index in `Profile.costs`."""
    pipe: Pipe
    work: Workload
    buffers: tuple[int, ...] = ()
    footprints: tuple[Footprint, ...] = ()
    """In global memory."""
    waits_for_buffers: bool = False


@dataclass(slots=True)
class Transfer:
    """One execution of a job that has footprints."""

    job: Job
    starts: tuple[int, ...]
    traffic: tuple[float, float] | None = None
    """Once the L2 cache has seen it: the bytes that it lacked, and all that this moved to or from the memory."""


class Flag(NamedTuple):
    is_set: bool
    """Otherwise it is awaited."""
    source: Pipe
    target: Pipe
    token: Hashable


class Barrier(NamedTuple):
    pipe: Pipe | None
    cost: int | None = None
    """For one that the kernel asked for by itself."""


class Message(NamedTuple):
    """Between cores."""

    pipe: Pipe
    signal: int
    awaited: int = 0
    """How many sendings it waits for. 0 if it is one."""


Entry = Job | Transfer | Flag | Barrier | Message


@dataclass
class BlockTrace:
    is_cube: bool
    entries: list[Entry] = field(default_factory=list)
