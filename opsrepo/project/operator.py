"""One operator folder and the sources that its CMake files select."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import ClassVar, Literal

from opsrepo.files import read_text
from opsrepo.model.errors import UsageError, did_you_mean
from opsrepo.model.names import folded
from opsrepo.model.soc import SOCS, Soc, find_soc
from opsrepo.project.build_system import BuildSystem
from opsrepo.project.cmake import CMAKE_LISTS
from opsrepo.project.compile_settings import CompileSettings
from opsrepo.project.examples import Mode, find_examples, is_for_another_chip
from opsrepo.project.kernel_options import EVERY_TYPE, GivenOptions, KernelOptions
from opsrepo.project.recipe import MODULE_MACROS, DefinitionSource, Recipe, matching, read_recipe

Tree = Literal["main", "experimental", "examples"]

SOURCE_FOLDERS = ("op_host", "op_kernel", "op_kernel_aicpu", "op_graph", "op_api")


@dataclass(frozen=True)
class Operator:
    """Its CMake files are read on first use, and a fault in them is raised then; `problem` asks without raising."""

    is_dsl: ClassVar[bool] = False
    name: str
    folder: Path
    tree: Tree
    category: str
    """The class folder, such as math; `examples` in that tree."""
    root: Path = field(repr=False)
    system: BuildSystem = field(repr=False, compare=False)
    _recipes: dict[Soc, Recipe] = field(default_factory=dict, repr=False, compare=False)

    @property
    def relative_folder(self) -> str:
        """From the repository's root. Unlike the name, it is unique."""
        return self.folder.relative_to(self.root).as_posix()

    @property
    def problem(self) -> str | None:
        """Why the CMake files cannot be used, if they cannot."""
        try:
            self._declared  # noqa: B018
        except UsageError as error:
            return str(error)
        return None

    @property
    def dependencies(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self._declared.dependencies))

    @property
    def definitions(self) -> tuple[DefinitionSource, ...]:
        return tuple(dict.fromkeys(self._declared.definitions))

    @property
    def defining_files(self) -> tuple[Path, ...]:
        return tuple(each.source for each in self.definitions)

    def may_suit(self, soc: Soc, ai_cpu: bool = False) -> bool:
        """False only if its files plainly give it no kernel for the SoC, which spares compiling its definitions."""
        if self.problem or self.folder == self.root or (ai_cpu and self.aicpu_sources):
            return True
        return any(_may_configure(source, soc) for source in self.defining_files)

    def tiling_sources(self, soc: Soc) -> tuple[Path, ...]:
        return tuple(dict.fromkeys(self._recipe(soc).tiling_sources))

    @property
    def host_include_dirs(self) -> tuple[Path, ...]:
        """Those that its own CMake files add."""
        return tuple(dict.fromkeys(self._declared.settings.include_dirs["host"]))

    def compile_settings(self, soc: Soc) -> CompileSettings:
        """From the root's, the class's and its own CMake files, in that order."""
        settings = CompileSettings()
        settings.add(self.system.inherited(self.folder.parent, soc).settings)
        settings.add((self._recipe(soc) if self._recipe(soc).declared else self._declared).settings)
        return settings

    @property
    def inference_sources(self) -> tuple[Path, ...]:
        return tuple(dict.fromkeys(self._declared.inference_sources))

    @property
    def graph_sources(self) -> tuple[Path, ...]:
        return _under(self._declared.graph_folders, "**/*.cpp")

    @property
    def proto_headers(self) -> tuple[Path, ...]:
        return _under(self._declared.graph_folders, "*_proto*.h")

    @property
    def api_sources(self) -> tuple[Path, ...]:
        """Hand-written aclnn code."""
        return tuple(dict.fromkeys((*_under(self._declared.api_folders, "*.cpp"), *self._declared.extra_api_sources)))

    @property
    def api_headers(self) -> tuple[Path, ...]:
        return _under(self._declared.api_folders, "aclnn_*.h", "acl_*.h")

    @property
    def aicpu_sources(self) -> tuple[Path, ...]:
        found = _under(self._declared.aicpu_folders, "*_aicpu.cpp")
        return tuple(dict.fromkeys((*found, *self._declared.extra_aicpu_sources)))

    def kernel_source(self, stem: str, soc: Soc) -> Path:
        """The kernel's entry file, which may be missing. `stem` is the definition's `kernel_file`."""
        return self.folder / "op_kernel" / (self._recipe(soc).kernel_file or f"{stem}.cpp")

    def owns(self, source: Path) -> bool:
        """Whether a source in its folder is meant for it."""
        return True

    def kernel_macros(self, soc: Soc, op_type: str | None = None) -> dict[str, str]:
        return self.kernel_options(soc, op_type).macros

    def auto_sync(self, soc: Soc, op_type: str | None = None) -> bool:
        """Whether CANN's compiler would insert scalar and vector barriers into this kernel."""
        return self.kernel_options(soc, op_type).auto_sync

    def kernel_options(self, soc: Soc, op_type: str | None = None) -> KernelOptions:
        """Without `op_type`, those of any type that it seems to define."""
        stems = [definition.source.name.rpartition("_def")[0] for definition in self.definitions]
        given = self.given_kernel_options(soc)
        general = [each for each in given if each.op_type == EVERY_TYPE]
        names = {*map(folded, stems), folded(self.name)}
        own = [each for each in given if (each.op_type == op_type if op_type else folded(each.op_type) in names)]
        table = self.system.kernel_config.options([op_type] if op_type else stems or [self.name], soc)
        return KernelOptions.of([*table, *general, *own])

    def given_kernel_options(self, soc: Soc) -> list[GivenOptions]:
        """By CMake calls, for whatever operator type."""
        return self._recipe(soc).kernel_options

    def examples(self, mode: Mode) -> list[Path]:
        return find_examples(self.folder, mode)

    def examples_for(self, mode: Mode, soc: Soc) -> list[Path]:
        return [path for path in self.examples(mode) if not is_for_another_chip(path, soc)]

    def examples_to_run(self, mode: Mode, soc: Soc) -> list[Path]:
        """Those for other chips are better than none."""
        return self.examples_for(mode, soc) or self.examples(mode)

    def _recipe(self, soc: Soc) -> Recipe:
        if soc not in self._recipes:
            self._recipes[soc] = read_recipe(self.folder, self.system, soc)
        return self._recipes[soc]

    @cached_property
    def _declared(self) -> Recipe:
        """The recipe of the first SoC that the operator is built for, for what does not depend on the SoC."""
        for soc in SOCS:
            if self._recipe(soc).declared:
                return self._recipe(soc)
        hints = [did_you_mean(name, MODULE_MACROS) for name in self._recipe(SOCS[0]).other_calls if "module" in name]
        raise UsageError(
            f"{self.folder / CMAKE_LISTS}: never calls add_all_modules_sources() or add_modules_sources()."
            + (next(filter(None, hints), "") or f" Add: add_all_modules_sources(OPTYPE {self.name} ACLNNTYPE aclnn)")
        )


def _may_configure(definition: Path, soc: Soc) -> bool:
    """A header of its own, a macro or a variable could name any SoC."""
    try:
        text = read_text(definition)
    except UsageError:
        return True
    named = re.findall(r'\bAddConfig\s*\(\s*(?:"(\w+)"\s*[,)])?', text)
    is_plain = all(named) and not re.search(r'#\s*(define|include\s*"(?!register/))|AICORE_CONFIG', text)
    return not named or not is_plain or soc in map(find_soc, named)


def _under(folders: Iterable[Path], *patterns: str) -> tuple[Path, ...]:
    return tuple(sorted({path for folder in folders for path in matching(folder, *patterns)}))
