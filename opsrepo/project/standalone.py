"""A standalone project, as msopgen writes it, seen as a repository whose operators share one folder."""

import os
from functools import cached_property
from pathlib import Path

from opsrepo.model.errors import UsageError, did_you_mean
from opsrepo.model.names import snake_case
from opsrepo.model.soc import DEFAULT_SOC, SOC_VARIABLE, Soc, find_soc
from opsrepo.project.compile_settings import CompileSettings
from opsrepo.project.operator import Operator, Tree
from opsrepo.project.repository import Repository
from opsrepo.project.settings import Settings
from opsrepo.project.standalone_operator import StandaloneOperator, ascend_c_operators
from opsrepo.project.standalone_options import ProjectOptions


class StandaloneProject(Repository):
    def __init__(self, options: ProjectOptions) -> None:
        self.options = options
        self.root = options.root
        super().__init__(options.root, Settings(vendor=options.vendor, soc=self._default_soc()))

    @cached_property
    def operators_root(self) -> Path:
        return self.root

    @cached_property
    def include_dirs(self) -> tuple[Path, ...]:
        """A header beside a source wins over these, so host and kernel may each have one of the same name."""
        return (self.root, *filter(Path.is_dir, (self.root / name for name in ("op_kernel", "include", "common"))))

    def compile_settings(self, soc: Soc) -> CompileSettings:
        return CompileSettings()

    @cached_property
    def _operators(self) -> list[Operator]:
        return [*ascend_c_operators(self.options)]

    def operators(self, tree: Tree | None = None) -> list[Operator]:
        return list(self._operators) if tree in (None, "main") else []

    def whole_tree(self, experimental: bool) -> list[Operator]:
        if not self._operators:
            raise UsageError(f"{self.root}: no host source holds an OP_ADD, so there is no operator.")
        return [self.find(each.name) for each in self._operators]

    def _lookup(self, name: str, experimental: bool) -> Operator | None:
        found = [each for each in self._operators if each.name == name]
        found = found or [each for each in self._operators if name in _spellings(each)]
        if len(found) > 1 and found[0].name == found[1].name:
            files = " and ".join(str(source.source) for each in found for source in each.definitions)
            raise UsageError(f"{files} define the same operator. Move one out of op_host/, since all there are built.")
        return found[0] if len(found) == 1 else None

    def _explain_unknown(self, name: str) -> str:
        names = [each.name for each in self._operators]
        hint = did_you_mean(snake_case(name.removeprefix("aclnn")), names)
        return f"no operator named '{name}' in {self.root}.{hint} It has {', '.join(names) or 'none'}."

    def _default_soc(self) -> Soc:
        """Of the project's SoCs that its definitions name too: the shell's, else the usual one, else the first."""
        listed = [soc for soc in map(find_soc, self.options.compute_units) if soc]
        named = [soc for each in self._operators if isinstance(each, StandaloneOperator) for soc in each.source.socs]
        usable = [soc for soc in listed if soc in named] or listed or named or [DEFAULT_SOC]
        preferred = (find_soc(os.environ.get(SOC_VARIABLE, "")), DEFAULT_SOC)
        return next((soc for soc in preferred if soc and soc in usable), usable[0])


def _spellings(operator: Operator) -> set[str]:
    own = operator.spellings if isinstance(operator, StandaloneOperator) else set()
    return {*own, ".", str(operator.folder)}
