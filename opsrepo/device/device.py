"""The emulated device: it runs a kernel library's entry on each core, and says what would go wrong on the chip."""

import gc
import io
import sys
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TextIO

from opsrepo.device.checks import checkers
from opsrepo.device.engine.machine import Machine
from opsrepo.device.engine.reruns import Reruns
from opsrepo.device.launch import KernelArgument, Launch, LaunchResult
from opsrepo.device.link.harness import open_harness
from opsrepo.device.memory.global_memory import GlobalMemory
from opsrepo.device.observer import ObserverFactory
from opsrepo.device.options import DeviceOptions
from opsrepo.device.topology import WrongKernelType
from opsrepo.model.soc import Soc

__all__ = ["Device", "DeviceOptions", "KernelArgument", "Launch", "LaunchResult"]

_ADDRESSES_ONLY_BUDGET = 300_000


class Device:
    def __init__(
        self,
        soc: Soc,
        memory: GlobalMemory,
        harness: Path,
        options: DeviceOptions | None = None,
        output: TextIO | None = None,
    ) -> None:
        """`harness` is `opsrepo.toolchain.kernel_sdk.harness_library(...)`. Kernels print to `output` or stdout."""
        self.soc = soc
        self.memory = memory
        self.options = options or DeviceOptions.from_environment()
        self._harness = open_harness(harness)
        self._output = output

    def launch(self, launch: Launch, observers: Iterable[ObserverFactory] = ()) -> LaunchResult:
        """Whatever the kernel does comes back as findings. Only a library that cannot be loaded raises."""
        watching: list[ObserverFactory] = [*(() if launch.addresses_only else checkers(self.options)), *observers]
        with self._harness.lock:
            # Plans are many and long-lived, and the collector would spend more time on them than planning does.
            # This way a launch's objects are also still young when they become garbage, and go at once.
            was_collecting = gc.isenabled()
            gc.disable()
            try:
                return self._run(launch, watching)
            except WrongKernelType as said:
                return self._run(replace(launch, kernel_type=said.kernel_type), watching)
            finally:
                if was_collecting:
                    gc.enable()

    def _run(self, launch: Launch, watching: list[ObserverFactory]) -> LaunchResult:
        if launch.addresses_only:
            options = replace(self.options, checks=frozenset(), instruction_budget=_ADDRESSES_ONLY_BUDGET)
            return Machine(launch, self.memory, self._harness, options, watching, io.StringIO()).run()
        machine = Machine(launch, self.memory, self._harness, self.options, watching, self._output or sys.stdout)
        if not self.options.wants("uninitialised"):
            return machine.run()
        reruns, result = Reruns(machine.context), machine.run()
        if result.failed:
            return result
        reruns.judge(lambda poison: self._run_unwatched(launch, poison))
        return machine.result(result.completed)

    def _run_unwatched(self, launch: Launch, poison: int) -> LaunchResult:
        options = replace(self.options, checks=frozenset())
        return Machine(launch, self.memory, self._harness, options, (), io.StringIO(), poison).run()
