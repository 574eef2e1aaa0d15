"""The Ascend C operators of a standalone project, which share its op_host/ and op_kernel/."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from opsrepo.files import read_text
from opsrepo.model.names import snake_case
from opsrepo.model.soc import Soc, find_soc
from opsrepo.project.build_system import BuildSystem
from opsrepo.project.cmake import CMAKE_LISTS, evaluate
from opsrepo.project.compile_settings import CompileSettings
from opsrepo.project.kernel_options import EVERY_TYPE, OPTION_CALLS, GivenOptions, KernelOptions, suits
from opsrepo.project.operator import Operator
from opsrepo.project.recipe import DefinitionSource, Recipe, matching
from opsrepo.project.standalone_options import ProjectOptions

_COMMENT = re.compile(r'"(?:\\.|[^"\\\n])*"|(//[^\n]*|/\*.*?(?:\*/|\Z))', re.DOTALL)
_SOURCE_KEYWORDS = ("OP_TYPE", "KERNEL_DIR", "KERNEL_FILE", "COMPUTE_UNIT")


@dataclass(frozen=True)
class HostSource:
    """Patterns only sort the files. What they define comes from the compiler."""

    path: Path
    code: str

    @classmethod
    def read(cls, path: Path) -> "HostSource":
        return cls(path, _COMMENT.sub(lambda found: " " if found[1] else found[0], read_text(path)))

    @property
    def types(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(re.findall(r"\bOP_ADD\s*\(\s*(\w+)", self.code)))

    @property
    def registered_types(self) -> set[str]:
        return set(re.findall(r"\bIMPL_OP\w*\s*\(\s*(\w+)", self.code))

    @property
    def socs(self) -> list[Soc]:
        return [soc for soc in map(find_soc, re.findall(r'\bAddConfig\s*\(\s*"(\w+)"', self.code)) if soc]

    @property
    def only_infers(self) -> bool:
        return bool(self.registered_types) and not re.search(r"\.\s*Tiling\s*\(", self.code)


@dataclass(frozen=True)
class StandaloneOperator(Operator):
    """Its folder is the project's."""

    source: HostSource = field(repr=False, compare=False, kw_only=True)
    helpers: tuple[HostSource, ...] = field(repr=False, compare=False, kw_only=True)
    """The host sources that hold no definition."""
    options: ProjectOptions = field(repr=False, compare=False, kw_only=True)
    has_siblings: bool = field(compare=False, kw_only=True)

    @property
    def relative_folder(self) -> str:
        """Only its name tells it from the project's other operators."""
        return self.name

    @property
    def spellings(self) -> set[str]:
        return {self.name, self.source.path.stem, *self.source.types, *map(snake_case, self.source.types)}

    def owns(self, source: Path) -> bool:
        recipe = self._declared
        return source in (self.source.path, *recipe.tiling_sources, *recipe.inference_sources)

    def examples(self, mode: Literal["eager", "graph"]) -> list[Path]:
        found = super().examples(mode)
        own = re.compile(rf"\b(?:aclnn|op::)(?:{'|'.join(self.source.types)})\b")
        return [path for path in found if not self.has_siblings or own.search(read_text(path))]

    def kernel_source(self, stem: str, soc: Soc) -> Path:
        recipe = self._recipe(soc)
        return _part(self.root, "op_kernel") / recipe.kernel_folder / (recipe.kernel_file or f"{stem}.cpp")

    def compile_settings(self, soc: Soc) -> CompileSettings:
        return CompileSettings()

    def kernel_options(self, soc: Soc, op_type: str | None = None) -> KernelOptions:
        return super().kernel_options(soc, op_type or self.source.types[0])

    def _recipe(self, soc: Soc) -> Recipe:
        if soc not in self._recipes:
            self._recipes[soc] = self._read_recipe(soc)
        return self._recipes[soc]

    def _read_recipe(self, soc: Soc) -> Recipe:
        source = self.source
        recipe = Recipe(declared=True, definitions=[DefinitionSource(source.path, "aclnn")])
        for helper in self.helpers:
            if not helper.registered_types or helper.registered_types & {*source.types}:
                (recipe.inference_sources if helper.only_infers else recipe.tiling_sources).append(helper.path)
        # A definition's object is linked only if it sets functions, but this one registers them beside it.
        if source.registered_types and not re.search(r"\bSet(Tiling|Infer\w+)\s*\(", source.code):
            recipe.tiling_sources.append(source.path)
        self._read_kernel_lists(recipe, soc)
        return recipe

    def _read_kernel_lists(self, recipe: Recipe, soc: Soc) -> None:
        lists = _part(self.root, "op_kernel") / CMAKE_LISTS
        if not lists.is_file() or not re.search(r"OPTIONS|TILING_KEYS|KERNEL_(FILE|DIR)", read_text(lists)):
            return
        variables = {"ENABLE_BINARY_PACKAGE": "True", "ENABLE_SOURCE_PACKAGE": "True", **self.options.values}
        for call in evaluate(lists, {**variables, "ASCEND_COMPUTE_UNIT": soc.name, "CMAKE_SOURCE_DIR": str(self.root)}):
            if call.name in OPTION_CALLS:
                options = GivenOptions.of(call, soc)
                recipe.kernel_options += (
                    [options] if options and options.op_type in (EVERY_TYPE, *self.source.types) else []
                )
            elif call.name == "npu_op_kernel_sources":
                given = call.by_keyword(_SOURCE_KEYWORDS)
                if suits(given["COMPUTE_UNIT"], soc) and {*given["OP_TYPE"]} <= {*self.source.types}:
                    recipe.kernel_folder = next(iter(given["KERNEL_DIR"]), recipe.kernel_folder)
                    recipe.kernel_file = next(iter(given["KERNEL_FILE"]), recipe.kernel_file)


def _part(root: Path, name: str) -> Path:
    """A flat project keeps host and kernel sources at its top."""
    return root / name if (root / "op_host").is_dir() else root


def ascend_c_operators(options: ProjectOptions) -> Iterator[StandaloneOperator]:
    """One for each host source that holds an OP_ADD."""
    root = options.root
    if (root / "op_host").is_dir():
        sources = list(map(HostSource.read, filter(_is_built, matching(root / "op_host", "**/*.cpp", "**/*.cc"))))
    else:
        sources = [
            each for each in map(HostSource.read, matching(root, "*.cpp")) if each.types or each.registered_types
        ]
    defining = [source for source in sources if source.types]
    helpers = tuple(source for source in sources if not source.types)
    for source in defining:
        name = snake_case(source.types[0]) if len(source.types) == 1 else source.path.stem
        yield StandaloneOperator(
            *(name, root, "main", root.name, root, BuildSystem(root)),
            source=source,
            helpers=helpers,
            options=options,
            has_siblings=len(defining) > 1,
        )


def _is_built(path: Path) -> bool:
    """CMake takes the files of op_host/ itself, and those of a subfolder only if it is told of that."""
    if path.parent.name == "op_host":
        return path.is_file()
    host = next(parent for parent in path.parents if parent.name == "op_host")
    inside = path.relative_to(host).parts
    if any(part.startswith(".") for part in inside) or not (host / CMAKE_LISTS).is_file():
        return False
    named = rf"^[^#\n]*(GLOB_RECURSE|(?<![\w.]){re.escape(inside[0])}[/\s)])"
    return re.search(named, read_text(host / CMAKE_LISTS), re.MULTILINE) is not None
