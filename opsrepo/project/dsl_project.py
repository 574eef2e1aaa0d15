"""A TBE DSL project, which has an operator for each type that its .ini files describe."""

import os
import sys
from functools import cached_property
from pathlib import Path

from opsrepo.model.errors import UsageError
from opsrepo.model.names import snake_case
from opsrepo.model.soc import DEFAULT_SOC, SOC_VARIABLE, Soc, find_soc
from opsrepo.project.dsl_operator import DslOperator
from opsrepo.project.op_info import Section, read_sections
from opsrepo.project.operator import Operator
from opsrepo.project.recipe import matching
from opsrepo.project.repository import DSL_INFORMATION
from opsrepo.project.standalone import StandaloneProject


class DslProject(StandaloneProject):
    @cached_property
    def include_dirs(self) -> tuple[Path, ...]:
        return (self.root, *filter(Path.is_dir, (self.root / "op_proto" / name for name in ("", "inc", "util"))))

    @cached_property
    def _information(self) -> list[Path]:
        found = matching(self.root / DSL_INFORMATION, "ai_core/*/*", "aicore/*/*")
        return [path for path in found if path.suffix.lower() == ".ini"]

    @cached_property
    def _operators(self) -> list[Operator]:
        by_name: dict[str, list[Section]] = {}
        for section in (section for path in self._information for section in read_sections(path)):
            by_name.setdefault(snake_case(section.type), []).append(section)
        root, system = self.root, self.system
        return [
            DslOperator(name, root, "main", "", root, system, sections=(*by_name[name],)) for name in sorted(by_name)
        ]

    def whole_tree(self, experimental: bool) -> list[Operator]:
        """A project may describe a built-in operator anew, and bring no code for it."""
        if not self._operators:
            raise UsageError(f"{self.root / DSL_INFORMATION}: no ai_core/SOC/NAME.ini here describes an operator.")
        usable = [each for each in self._operators if not isinstance(each, DslOperator) or self._has_code(each)]
        for operator in (each for each in self._operators if usable and each not in usable):
            print(f"opsrepo: warning: left out {operator.name}, which has no file in tbe/impl.", file=sys.stderr)
        return usable or self._operators

    def _has_code(self, operator: DslOperator) -> bool:
        stems = (each.get("opFile.value", operator.name) for each in operator.sections)
        return any(operator.kernel_source(stem, DEFAULT_SOC).is_file() for stem in stems)

    def _lookup(self, name: str, experimental: bool) -> Operator | None:
        return super()._lookup(snake_case(name) if name.isidentifier() else name, experimental)

    def _default_soc(self) -> Soc:
        described = [soc for path in self._information if (soc := find_soc(path.parent.name))]
        preferred = (*map(find_soc, (os.environ.get(SOC_VARIABLE, ""), *self.options.compute_units)), DEFAULT_SOC)
        return next((soc for soc in preferred if soc and soc in described), next(iter(described), DEFAULT_SOC))
