"""A device that leaves a profile of each launch in a folder, for whoever started it."""

import itertools
import json
from collections.abc import Iterable
from pathlib import Path

from opsrepo.device.context import LaunchContext
from opsrepo.device.device import Device
from opsrepo.device.launch import Launch, LaunchResult
from opsrepo.device.link.program_code import ProgramCode
from opsrepo.device.memory.global_memory import GlobalMemory
from opsrepo.device.observer import ObserverFactory
from opsrepo.device.profiling.profiler import Profiler
from opsrepo.files import write_file
from opsrepo.model.soc import Soc


class ProfilingDevice(Device):
    def __init__(self, soc: Soc, memory: GlobalMemory, harness: Path, folder: Path) -> None:
        super().__init__(soc, memory, harness)
        self._folder = folder
        self._numbers = itertools.count()

    def launch(
        self, launch: Launch, observers: Iterable[ObserverFactory] = (), program: ProgramCode | None = None
    ) -> LaunchResult:
        profilers = []

        def profiler(context: LaunchContext) -> Profiler:
            profilers.append(Profiler(context))
            return profilers[-1]

        result = super().launch(launch, [*observers, profiler], program)
        if result.completed:
            profile = profilers[-1].profile
            profile.title = _title(profilers[-1].context.launch)
            write_file(self._folder / f"{next(self._numbers):08}.json", json.dumps(profile.to_json()))
        return result


def _title(launch: Launch) -> str:
    tensors = [
        f"{a.name} {a.dtype} × {8 * a.nbytes // a.dtype.bits:,}" for a in launch.arguments if a.dtype and a.dtype.bits
    ]
    return f"{Path(launch.source).stem}, key {launch.key}: {'; '.join(tensors)}"
