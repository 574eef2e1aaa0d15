"""What the CMake files of a repository's root and classes give to all the operators below them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from opsrepo.model.soc import Soc
from opsrepo.project.cmake import CMAKE_LISTS, Function, Skimmed, skim
from opsrepo.project.compile_settings import INCLUDE_CALLS, CompileSettings
from opsrepo.project.kernel_config import KernelConfig
from opsrepo.project.kernel_options import OPTION_CALLS, GivenOptions, options_among

_ROOT_VARIABLES = (
    "CMAKE_SOURCE_DIR", "PROJECT_SOURCE_DIR", "OPS_MATH_DIR", "OPS_NN_DIR", "OPS_CV_DIR", "OPS_TRANSFORMER_DIR",
)  # fmt: skip
"""Operators name the root by these, also where they were copied into a repository with no CMake files of its own."""


@dataclass(frozen=True)
class Inherited:
    """By the folders below one CMakeLists.txt."""

    cmake: Skimmed
    settings: CompileSettings
    kernel_options: tuple[GivenOptions, ...] = ()


class BuildSystem:
    def __init__(self, root: Path, is_shared: Callable[[Path], bool] = lambda _: False) -> None:
        """`is_shared` tells the subdirectories to follow: those that hold no operator."""
        self.root = root
        self.kernel_config = KernelConfig(root)
        self._is_shared = is_shared
        self._known: dict[tuple[Path, Soc], Inherited] = {}

    def inherited(self, folder: Path, soc: Soc) -> Inherited:
        """From the root down to `folder`."""
        if (folder, soc) not in self._known:
            is_top = folder == self.root or not folder.is_relative_to(self.root)
            outer = self._start(soc) if is_top else self.inherited(folder.parent, soc)
            self._known[folder, soc] = self._read(folder, outer, soc)
        return self._known[folder, soc]

    def _start(self, soc: Soc) -> Inherited:
        variables = {
            "ASCEND_COMPUTE_UNIT": soc.name,
            "BUILD_OPEN_PROJECT": "ON",
            "BUILD_WITH_INSTALLED_DEPENDENCY_CANN_PKG": "ON",
            "ENABLE_CUSTOM": "ON",
            "OPHOST_NAME": "ophost",
            **dict.fromkeys(_ROOT_VARIABLES, str(self.root)),
        }
        return Inherited(Skimmed(variables=variables), CompileSettings())

    def _read(self, folder: Path, outer: Inherited, soc: Soc) -> Inherited:
        cmake = skim(folder / CMAKE_LISTS, outer.cmake, self._is_shared)
        settings = CompileSettings()
        settings.add(outer.settings)
        settings.add_folders(cmake.calls, self.root)
        settings.add_flags((call for call in cmake.calls if call.directory == folder), self.root)
        settings.add_shared_macros(cmake.calls, self.root)
        # The targets that all operators share are made by a function, when the first one needs them.
        for name, function in cmake.functions.items():
            sets_folders = any(command.name in INCLUDE_CALLS for command in function.body)
            if sets_folders and not function.parameters and name not in outer.cmake.functions:
                calls = cmake.calls_of(name)
                settings.add_folders(calls, self.root)
                settings.add_shared_macros(calls, self.root)
        giving = _giving_options(cmake.functions)
        expanded = (cmake.calls_of(call.name, call.values) if call.name in giving else [call] for call in cmake.calls)
        given = options_among((call for calls in expanded for call in calls), soc)
        return Inherited(cmake, settings, (*outer.kernel_options, *given))


def _giving_options(functions: Mapping[str, Function]) -> set[str]:
    """The names of those that lead to one of OPTION_CALLS."""
    found = set(OPTION_CALLS)
    while more := {name for name, each in functions.items() if any(c.name in found for c in each.body)} - found:
        found |= more
    return found - OPTION_CALLS.keys()
