"""What planners and observers may know of the launch in progress. Nothing here runs a kernel."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TextIO, TypeVar

import numpy as np
from numpy.typing import NDArray

from opsrepo.device.findings import Findings
from opsrepo.device.launch import Launch
from opsrepo.device.memory.arguments import LaunchTensors
from opsrepo.device.memory.global_memory import GlobalMemory
from opsrepo.device.options import DeviceOptions
from opsrepo.device.topology import CoreKind, Topology
from opsrepo.device.values import Site
from opsrepo.model.soc import Soc

Shared = TypeVar("Shared")
Listener = Callable[..., Any]


@dataclass(eq=False)
class LaunchContext:
    launch: Launch
    soc: Soc
    options: DeviceOptions
    topology: Topology
    memory: GlobalMemory
    tensors: LaunchTensors
    window: NDArray[np.uint8]
    """The running core's own memory spaces. Cores take turns in it, so plans and their views serve them all."""
    findings: Findings
    output: TextIO
    poison: int
    """The byte that fresh memory holds, and that instructions leave where what they write is undefined."""
    core_kind: CoreKind
    """That of the running core. Each kind has plans of its own."""
    may_issue: Callable[[str], bool]
    """Whether the kernel's code holds an instruction of that name."""
    sees_pointers: bool
    """Whether accesses through raw pointers are among the scalar ones: never in kernels that the first release built.

    Even so, g++ leaves out a struct that goes straight into a call, or comes straight out of one.
    """
    register_defaults: dict[str, Hashable] = field(default_factory=dict)
    """Those read so far. Later cores start with them, and so can use the plans that depend on them."""
    listeners: dict[str, list[Listener]] = field(default_factory=dict)
    """For each method of `Observer`, those that override it. With "queue_" before it, only those that hear queues."""
    _shared: dict[type, Any] = field(default_factory=dict)

    @cached_property
    def source(self) -> Site:
        """The kernel's entry function, for findings that no one line causes."""
        return Site(self.launch.source, self.launch.line)

    @property
    def is_from_first_release(self) -> bool:
        return not self.sees_pointers

    @cached_property
    def core_count(self) -> int:
        return len(self.topology.cores)

    def shared(self, kind: type[Shared]) -> Shared:
        """The launch's one `kind()`, made on first use: state that cores share."""
        if kind not in self._shared:
            self._shared[kind] = kind()
        found: Shared = self._shared[kind]
        return found

    def notify(self, event: str, *arguments: object) -> None:
        """Calls the `Observer` method of that name."""
        for listener in self.listeners[event]:
            listener(*arguments)
