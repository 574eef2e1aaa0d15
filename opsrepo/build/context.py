"""What all the steps of one build share."""

import os
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path

from opsrepo.build.engine.step import Step
from opsrepo.build.state import HEADER_SUFFIXES
from opsrepo.fingerprints import digest_of, fingerprint
from opsrepo.model.soc import Soc
from opsrepo.project.compile_settings import Role
from opsrepo.project.operator import Operator
from opsrepo.project.repository import Repository
from opsrepo.toolchain.compiler import Compiler
from opsrepo.toolchain.host_side.library import HOST
from opsrepo.toolchain.part_folder import INVENTORY
from opsrepo.toolchain.parts import PACKAGE, SDK, Part

_BUILD_LOGIC = tuple(
    PACKAGE / name for name in ("build", "codegen", "dsl/kernel_file.py", "model", "project", "sdk", "toolchain")
)


def header_names(top: Path, leave_out: Collection[str] = ()) -> list[str]:
    """For `settings`: a new header can take the place of one that the compiler found elsewhere."""
    found = []
    for folder, subfolders, names in os.walk(top):
        subfolders[:] = [name for name in subfolders if name not in leave_out]
        found += [f"{folder}/{name}" for name in names if name.endswith(HEADER_SUFFIXES) and name[0] != "."]
    return sorted(name.removeprefix(f"{top}/") for name in found)


@dataclass(frozen=True)
class Place:
    """How one kind of host code is compiled."""

    compiler: Compiler
    root: Path
    include_dirs: tuple[Path, ...]
    key: str
    """For the step's `settings`."""

    @property
    def root_and_includes(self) -> tuple[Path, tuple[Path, ...]]:
        return self.root, self.include_dirs


@dataclass
class BuildContext:
    repository: Repository
    soc: Soc
    compiler: Compiler
    parts: dict[str, Part] = field(default_factory=dict, init=False)
    """The parts of the toolkit that some step needs, by the name of the step that builds each."""
    files_read: set[str] = field(default_factory=set, init=False)
    folders_searched: set[str] = field(default_factory=set, init=False)
    files_made: dict[str, list[int] | None] = field(default_factory=dict, init=False)
    """By the steps that have run or were up to date, with the stamp that each left."""
    notes_shown: set[str] = field(default_factory=set, init=False)
    _whole_parts: set[str] = field(default_factory=set, init=False)
    _part_folders: dict[str, Path] = field(default_factory=dict, init=False)
    _shadowing: dict[Path, list[str]] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        self.compiler = self.compiler.for_repository(self.root)

    @cached_property
    def root(self) -> Path:
        return self.repository.root

    @cached_property
    def build_dir(self) -> Path:
        """Builds with other flags have folders of their own, so that they may run at once."""
        return self.root / "build" / (self.soc.name + re.sub(r"[^\w-]", "_", "".join(self.compiler.flags))[:80])

    @property
    def root_and_includes(self) -> tuple[Path, tuple[Path, ...]]:
        """The root and the include folders, as the toolchain's functions take them."""
        return self.root, self.repository.include_dirs

    def place(self, role: Role, operators: Sequence[Operator] = ()) -> Place:
        """For the code of the first operator, which may include from the others; with none, for the shared code."""
        every = [each.compile_settings(self.soc) for each in operators if not each.problem]
        every = every or [self.repository.compile_settings(self.soc)]
        named = (folder for settings in every for folder in settings.include_dirs[role])
        # The aclnn flags end with this folder, whose stand-ins for the toolkit's headers must not win.
        named = (folder for folder in dict.fromkeys(named) if folder != self.root / "common" / "stub" / "op_api")
        repository = self.repository
        folders = dict.fromkeys(
            (*repository.settings.include_dirs, *filter(Path.is_dir, named), *repository.include_dirs)
        )
        flags = [*dict.fromkeys(every[0].flags[role])]
        shadowing = self._shadowing_digest(folders)
        key = " ".join([*map(str, folders), *flags, shadowing])
        return Place(self.compiler.with_flags(flags), self.root, tuple(folders), key)

    def related(self, operator: Operator) -> list[Operator]:
        """The operator, then its dependencies, direct or not."""
        if not self.repository.dependencies_of(operator):
            return [operator]
        return self.repository.select([operator.relative_folder], operator.tree == "experimental")

    def needs(self, *parts: Part) -> list[str]:
        """For a step's `after`."""
        named = {f"toolkit:{part.name}": part for part in parts}
        self.parts.update(named)
        return list(named)

    def folder_of(self, part: Part) -> Path:
        if part.name not in self._part_folders:
            self._part_folders[part.name] = part.folder(self.compiler)
        return self._part_folders[part.name]

    def settings(self, *parts: Part, extra: Iterable[object] = ()) -> str:
        """For a step's `settings`. A part's folder name is the fingerprint of its sources and of the compiler."""
        return " ".join([self._common_settings, *(self.folder_of(part).name for part in parts), *map(str, extra)])

    def toolkit_steps(self) -> list[Step]:
        """The host's part comes first: it takes longest, and begins with a step that keeps only one core busy."""
        return [self._toolkit_step(part) for part in sorted(self.parts.values(), key=lambda part: part is not HOST)]

    def has_part(self, part: Part) -> bool:
        """Looks at all its files only once."""
        if part.name not in self._whole_parts and part.is_built(self.compiler):
            self._whole_parts.add(part.name)
        return part.name in self._whole_parts and (self.folder_of(part) / INVENTORY).exists()

    def _toolkit_step(self, part: Part) -> Step:
        def build() -> None:
            part.ensure(self.compiler)

        return Step(
            "toolkit",
            part.name,
            build,
            outputs=[self.folder_of(part) / INVENTORY],
            shared=lambda: self.has_part(part),
        )

    @cached_property
    def _common_settings(self) -> str:
        compiler = self.compiler
        include_dirs = map(str, self.repository.include_dirs)
        return " ".join(
            [
                fingerprint(_BUILD_LOGIC)[:16],
                compiler.identity,
                *compiler.flags,
                *include_dirs,
                self._shadowing_digest(self.repository.include_dirs),
            ]
        )

    def _shadowing_digest(self, folders: Iterable[Path]) -> str:
        return digest_of(*map(self._shadowing_headers, folders))[:16]

    def _shadowing_headers(self, folder: Path) -> list[str]:
        """Those that could take the place of the toolkit's, which a precompiled header keeps out of a step's inputs."""
        if folder not in self._shadowing:
            names = sorted(os.listdir(folder)) if folder.is_dir() else []
            found = [name for name in names if name.endswith(HEADER_SUFFIXES) and name[0] != "."]
            found += [
                f"{name}/{each}" for name in names if name in toolkit_folders() for each in header_names(folder / name)
            ]
            self._shadowing[folder] = found
        return self._shadowing[folder]


@cache
def toolkit_folders() -> frozenset[str]:
    """The names with which the toolkit's headers begin."""
    patterns = ("*/include/*", "host/include/op_common/*", "host/include/exe_graph/*", "*/include/aclnn/*")
    return frozenset(path.name for pattern in patterns for path in SDK.glob(pattern) if path.is_dir()) - {
        "opsrepo",
        "build",
    }
