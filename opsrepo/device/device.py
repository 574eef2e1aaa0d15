"""The emulated device: it runs a kernel library's entry on each core, and says what would go wrong on the chip."""

import functools
import gc
import io
import sys
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from opsrepo.device.checks import checkers
from opsrepo.device.engine.machine import Machine
from opsrepo.device.engine.reruns import Reruns
from opsrepo.device.launch import KernelArgument, Launch, LaunchAgain, LaunchResult
from opsrepo.device.link.harness import open_harness
from opsrepo.device.link.library import load_kernel_library
from opsrepo.device.memory.global_memory import GlobalMemory
from opsrepo.device.observer import ObserverFactory
from opsrepo.device.options import DeviceOptions
from opsrepo.model.soc import Soc

if TYPE_CHECKING:
    from opsrepo.device.link.program_code import ProgramCode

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
        """`harness` is `opsrepo.toolchain.kernels.sdk.harness_library(...)`. Kernels print to `output` or stdout."""
        self.soc = soc
        self.memory = memory
        self.options = options or DeviceOptions.from_environment()
        self._harness = open_harness(harness)
        self._output = output

    def launch(
        self, launch: Launch, observers: Iterable[ObserverFactory] = (), program: "ProgramCode | None" = None
    ) -> LaunchResult:
        """Whatever the kernel does comes back as findings. Only a library that cannot be loaded raises.

        `program` takes the place of the launch's library.
        """
        watching: list[ObserverFactory] = [*(() if launch.addresses_only else checkers(self.options)), *observers]
        with self._harness.lock:
            code = program or load_kernel_library(launch.library)
            start = functools.partial(Machine, code, program.harness if program else self._harness, self.memory)
            output = program.output if program else self._output or sys.stdout
            # Plans are many and long-lived, and the collector would spend more time on them than planning does.
            # This way a launch's objects are also still young when they become garbage, and go at once.
            was_collecting = gc.isenabled()
            gc.disable()
            try:
                return self._run(start, launch, watching, output)
            except LaunchAgain as said:
                return self._run(start, said.launch, watching, output)
            finally:
                if was_collecting:
                    gc.enable()

    def _run(
        self, start: Callable[..., Machine], launch: Launch, watching: list[ObserverFactory], output: TextIO
    ) -> LaunchResult:
        unchecked = replace(self.options, checks=frozenset())
        if launch.addresses_only:
            options = replace(unchecked, instruction_budget=_ADDRESSES_ONLY_BUDGET)
            return start(launch, options, watching, io.StringIO()).run()
        machine = start(launch, self.options, watching, output)
        if not self.options.wants("uninitialised"):
            return machine.run()
        reruns, result = Reruns(machine.context), machine.run()
        if result.failed:
            return result
        reruns.judge(lambda poison: start(launch, unchecked, (), io.StringIO(), poison).run())
        return machine.result(result.completed)
