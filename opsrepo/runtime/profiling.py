"""A device that profiles each launch, and the places where those profiles go."""

import itertools
import json
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

from opsrepo.device.context import LaunchContext
from opsrepo.device.device import Device
from opsrepo.device.launch import KernelArgument, Launch, LaunchResult
from opsrepo.device.link.program_code import ProgramCode
from opsrepo.device.memory.global_memory import GlobalMemory
from opsrepo.device.observer import ObserverFactory
from opsrepo.device.profiling.profiler import Profiler
from opsrepo.files import write_file
from opsrepo.model.profile import Profile
from opsrepo.model.sizes import binary_size
from opsrepo.model.soc import Soc
from opsrepo.profiles.folder import present_profile, require_replaceable

Receiver = Callable[[Profile], object]


class ProfilingDevice(Device):
    def __init__(self, soc: Soc, memory: GlobalMemory, harness: Path, folder: Path | Receiver) -> None:
        """A folder gets each profile as a numbered JSON file."""
        super().__init__(soc, memory, harness)
        self._receive = _numbered_files(folder) if isinstance(folder, Path) else folder

    def launch(
        self, launch: Launch, observers: Iterable[ObserverFactory] = (), program: ProgramCode | None = None
    ) -> LaunchResult:
        profilers = []

        def profiler(context: LaunchContext) -> Profiler:
            profilers.append(Profiler(context))
            return profilers[-1]

        result = super().launch(launch, [*observers, profiler], program)
        if result.completed and not launch.addresses_only:
            profile, launch = profilers[-1].profile, profilers[-1].context.launch
            tensors = (_described(each) for each in launch.arguments if each.nbytes and each.role != "tiling")
            profile.kernel = launch.name or Path(launch.source).stem
            profile.title = f"{profile.kernel}, key {launch.key}: {'; '.join(tensors)}".removesuffix(": ")
            self._receive(profile)
        return result


def _described(argument: KernelArgument) -> str:
    if argument.members:
        return f"{argument.name} {len(argument.members)} tensors"
    if argument.dtype and argument.shape is not None:
        return f"{argument.name} {argument.dtype}[{', '.join(map(str, argument.shape))}]"
    return f"{argument.name} {binary_size(argument.nbytes)}"


def _numbered_files(folder: Path) -> Receiver:
    numbers = itertools.count()
    return lambda profile: write_file(folder / f"{next(numbers):08}.json", json.dumps(profile.to_json()))


class LongestReport:
    """Writes and prints the report of each launch that is longer than all before it."""

    def __init__(self, folder: Path) -> None:
        require_replaceable(folder)
        self._folder, self._cycles = folder, 0

    def __call__(self, profile: Profile) -> None:
        if profile.cycles > self._cycles:
            self._cycles = profile.cycles
            print(present_profile(profile, self._folder), file=sys.stderr, flush=True)
