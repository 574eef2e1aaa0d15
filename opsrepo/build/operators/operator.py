"""The steps that turn one operator's sources into libraries and a working-tree manifest."""

import json
import os
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Literal

from opsrepo.build.context import BuildContext, Place, header_names
from opsrepo.build.engine.step import Step, StepResult
from opsrepo.build.operators.common import common_steps
from opsrepo.build.operators.kernels import Kernels
from opsrepo.build.operators.legacy_library import add_legacy_library
from opsrepo.files import read_text, write_file
from opsrepo.model.definition import OperatorDefinition
from opsrepo.model.errors import UsageError, did_you_mean
from opsrepo.model.soc import find_soc
from opsrepo.package.layout import Layout
from opsrepo.package.manifest import Manifest, PackagedOperator
from opsrepo.project.binary_config import binary_configs, places_of_any_format, with_listed_columns
from opsrepo.project.compile_settings import Role
from opsrepo.project.kernel_options import EVERY_TYPE
from opsrepo.project.operator import Operator
from opsrepo.toolchain.compiler import Compiled
from opsrepo.toolchain.host_side.graph import GRAPH_CORE, link_inference_library
from opsrepo.toolchain.host_side.library import (
    HOST,
    compile_host_source,
    definition_object,
    describe_operators,
    host_flags,
    link_host_library,
)

Kind = Literal["tiling", "inference"]


@dataclass(frozen=True)
class Defined:
    definition: OperatorDefinition
    aclnn: str
    """Its ACLNNTYPE."""


def _may_infer(source: Path) -> bool:
    """Fusion passes and fallbacks are plug-ins of the real graph compiler. Graphs run here as they are written."""
    return "fusion_pass" not in source.parts[-3:-1] and not source.stem.endswith(("_fallback", "_pass"))


def _host_commands(sources: Sequence[Path], place: Place) -> dict[Path, list[str]]:
    return dict.fromkeys(sources, host_flags(place.compiler, *place.root_and_includes))


class OperatorBuild:
    """Making a step runs nothing. What depends on the definitions reads them when it runs, after `define`."""

    def __init__(self, context: BuildContext, operator: Operator) -> None:
        self.context = context
        self.operator = operator
        self.subject = operator.relative_folder
        self.folder = context.build_dir / self.subject
        self.definitions_file = self.folder / "definitions.json"
        self.tiling_sources = operator.tiling_sources(context.soc)
        self.inference_sources = (*operator.inference_sources, *filter(_may_infer, operator.graph_sources))
        self.kernels = Kernels(self)
        self.tiling_library = self.folder / "libcust_opmaster_rt2.0.so"
        self._places: dict[Role, Place] = {}
        self._lent: dict[Kind, list[tuple[OperatorBuild, Path]]] = {}
        self._describe_dir = self.folder / "describe"
        self._definition_objects = [definition_object(each.source, self._describe_dir) for each in operator.definitions]

    @cached_property
    def inference_library(self) -> Path | None:
        has_sources = self.inference_sources or self.lent_sources("inference")
        return self.folder / "libinference.so" if has_sources else None

    def sources(self, kind: Kind) -> Sequence[Path]:
        return self.tiling_sources if kind == "tiling" else self.inference_sources

    def lent_sources(self, kind: Kind) -> list[tuple["OperatorBuild", Path]]:
        """Its dependencies' sources that register something for it, as one file may for a whole family."""
        if kind not in self._lent:
            texts = (read_text(each.source) for each in self.operator.definitions if self.dependencies)
            types = [name for text in texts for name in re.findall(r"\bOP_ADD\s*\(\s*(\w+)", text)]
            names_it = re.compile(rf'\b[A-Z][A-Z_0-9]+\s*\(\s*"?(?:{"|".join(types)})"?\s*[,)]')
            sources = ((build, source) for build in self.dependencies for source in build.sources(kind) if types)
            self._lent[kind] = [(build, source) for build, source in sources if names_it.search(read_text(source))]
        return self._lent[kind]

    def all_definitions(self) -> list[Defined]:
        entries = json.loads(self.definitions_file.read_bytes())
        return [Defined(OperatorDefinition.from_json(entry["definition"]), entry["aclnn"]) for entry in entries]

    def definitions(self) -> list[Defined]:
        """Those that are configured for the SoC."""
        return [each for each in self.all_definitions() if self.context.soc.name in each.definition.socs]

    def require_configured(self) -> None:
        if self.definitions():
            return
        soc = self.context.soc
        if not self.operator.definitions:
            raise UsageError(f"{self.operator.folder}: has no op_host/*_def.cpp, so it defines no AI Core operator.")
        named = list(dict.fromkeys(name for each in self.all_definitions() for name in each.definition.socs))
        usable = [name for name in named if find_soc(name)]
        raise UsageError(
            f"{self.operator.definitions[0].source}: {self.operator.name} is not configured for {soc}, only for "
            f"{', '.join(named) or 'no SoC'}. "
            + (f"Pass --soc {usable[0]}, or add" if usable else "Add")
            + f' .AddConfig("{soc}") to its definition.'
        )

    def object_of(self, source: Path) -> Path:
        return self.folder / "objects" / f"{os.path.relpath(source, self.operator.folder).replace('../', '__/')}.o"

    def packaged(self) -> dict[str, PackagedOperator]:
        return {
            each.definition.type: PackagedOperator(
                definition=each.definition,
                folder=self.subject,
                tiling_library=self.tiling_library,
                inference_library=self.inference_library
                or (self.tiling_library if each.definition.sets_functions else None),
                kernels=self.kernels.libraries(each.definition),
                auto_sync=self.operator.auto_sync(self.context.soc, each.definition.type),
                any_format=places_of_any_format(self.operator.folder, self.context.soc, each.definition),
            )
            for each in self.definitions()
        }

    def write_manifest(self) -> Path:
        """Makes the build folder a package that the runtime can load, and returns it."""
        context = self.context
        Manifest("working-tree", "the working tree", context.soc.name, self.packaged(), context.root).write(self.folder)
        return self.folder

    def define_step(self) -> Step:
        context, sources = self.context, self.operator.definitions
        place, given = context.place("host", [self.operator]), self.operator.given_kernel_options(context.soc)

        def define() -> StepResult:
            entries, compiled = [], []
            for source, aclnn in sources:
                definitions, read = describe_operators(
                    place.compiler, source, self._describe_dir, *place.root_and_includes, context.soc
                )
                definitions = [
                    replace(each, kernel_macros=self.operator.kernel_macros(context.soc, each.type))
                    for each in definitions
                ]
                if self.operator.api_sources:
                    definitions = [with_listed_columns(self.operator.folder, context.soc, each) for each in definitions]
                entries += [{"definition": definition.to_json(), "aclnn": aclnn} for definition in definitions]
                compiled.append(read)
            write_file(self.definitions_file, json.dumps(entries))
            return StepResult.of([*compiled, Compiled(frozenset(), self._option_warnings())])

        configs = binary_configs(self.operator.folder, context.soc) if self.operator.api_sources else []
        table = self.operator.system.kernel_config.path
        return Step(
            "define",
            self.subject,
            define,
            inputs=[*(each.source for each in sources), *filter(Path.is_file, [table]), *configs],
            outputs=[self.definitions_file, *self._definition_objects],
            after=context.needs(HOST),
            settings=context.settings(
                HOST, extra=[*(each.aclnn for each in sources), self.header_names, place.key, given]
            ),
            cached=True,
            editor_commands=lambda: _host_commands([each.source for each in sources], place),
        )

    def _option_warnings(self) -> str:
        operator, soc = self.operator, self.context.soc
        warnings = [
            text for each in self.definitions() for text in operator.kernel_options(soc, each.definition.type).warnings
        ]
        types = [each.definition.type for each in self.all_definitions()]
        for given in operator.given_kernel_options(soc) if self.definitions() else ():
            if given.op_type not in (EVERY_TYPE, *types) and given.directory.is_relative_to(operator.folder):
                warnings.append(
                    f"{given.where}: warning: [kernel-option] these options are for '{given.op_type}', which this "
                    f"folder does not define, so they have no effect.{did_you_mean(given.op_type, types)}"
                )
        return "\n".join(dict.fromkeys(warnings))

    def kernel_step(self) -> Step:
        return self.kernels.whole_step()

    def package_steps(self) -> list[Step]:
        """They make `package_files`."""
        return []

    def package_files(self, layout: Layout) -> dict[str, Path]:
        """What its language adds to a package, by path in that."""
        return {}

    def object_steps(self, kind: str, sources: Sequence[Path]) -> list[Step]:
        return [self._object_step(kind, source) for source in sources]

    def registering_steps(self, kind: Kind) -> list[Step]:
        """They make the objects that are linked whole."""
        lent = (build._object_step(kind, source) for build, source in self.lent_sources(kind))
        return [*self.object_steps(kind, self.sources(kind)), *lent]

    def tiling_steps(self) -> list[Step]:
        return self.library_steps("tiling")

    def tiling_archives(self) -> list[Path]:
        """What its tiling may call, in the order of a link: its DEPENDENCIES' code, then the repository's."""
        return [path for step in reversed(self.tiling_steps()) for path in step.outputs if path.suffix == ".a"]

    def inference_steps(self) -> list[Step]:
        return self.library_steps("inference")

    def library(self, kind: Kind) -> Path | None:
        return self.tiling_library if kind == "tiling" else self.inference_library

    def dependency_sources(self, kind: Kind) -> list[tuple["OperatorBuild", Path]]:
        """What its library of that kind may call, if it has one."""
        return [(build, source) for build in self.dependencies for source in build.sources(kind) if self.library(kind)]

    def inference_objects(self) -> list[Path]:
        """All that may register an inference function. After `define`."""
        registering = self._registering_objects(with_tiling=True) if self._sets_functions() else []
        return [*(step.outputs[0] for step in self.registering_steps("inference")), *registering]

    @cached_property
    def header_names(self) -> str:
        return " ".join(header_names(self.operator.folder, ("tests", "docs", "build", "build_out")))

    def place(self, role: Role) -> Place:
        """In CANN's build an operator shares its targets with its dependencies, and so their include folders."""
        if role not in self._places:
            self._places[role] = self.context.place(role, self.context.related(self.operator))
        return self._places[role]

    @property
    def host_place(self) -> tuple[Path, tuple[Path, ...]]:
        """The root and the include folders for its tiling and inference."""
        return self.place("host").root_and_includes

    def _object_step(self, kind: str, source: Path) -> Step:
        context, output, place = self.context, self.object_of(source), self.place("host")
        extra = [self.header_names, place.key]
        return Step(
            kind,
            f"{self.subject}/{os.path.relpath(source, self.operator.folder)}",
            lambda: StepResult.of([compile_host_source(place.compiler, source, output, *place.root_and_includes)]),
            inputs=[source],
            outputs=[output],
            after=context.needs(HOST),
            settings=context.settings(HOST, *([GRAPH_CORE] if kind == "inference" else []), extra=extra),
            cached=True,
            editor_commands=lambda: _host_commands([source], place),
        )

    def library_steps(self, kind: Kind, only: Collection[Path] | None = None) -> list[Step]:
        """Its DEPENDENCIES' sources, or `only` some, go into an archive. The link takes what the operator calls."""
        context, is_tiling = self.context, kind == "tiling"
        if (library := self.library(kind)) is None:
            return []
        own, others = self.registering_steps(kind), self.dependency_sources(kind)
        borrowed = [build._object_step(kind, source) for build, source in others if only is None or source in only]
        objects, members = ([step.outputs[0] for step in steps] for steps in (own, borrowed))
        common = common_steps(context, for_api=False)
        shared = [step.outputs[0] for step in common]
        registering = self._registering_objects(with_tiling=not is_tiling)
        parts = (HOST,) if is_tiling else (HOST, GRAPH_CORE)
        archives = [library.with_suffix(".a")] if members else []

        def link() -> StepResult | None:
            for archive in archives:
                context.compiler.archive(members, archive)
            linked = [*objects, *(registering if self._sets_functions() else ()), *archives, *shared]
            (link_host_library if is_tiling else link_inference_library)(context.compiler, linked, library)
            return add_legacy_library(context.compiler, library) if is_tiling else None

        step = Step(
            "link",
            f"{self.subject}/{library.name}",
            link,
            inputs=[*objects, *registering, *members, *shared, self.definitions_file],
            outputs=[library, *archives],
            after=context.needs(*parts),
            settings=context.settings(*parts),
            cached=True,
        )
        return [*own, *self.object_steps("tiling", () if is_tiling else self.tiling_sources), *borrowed, *common, step]

    def sources_with_tiling(self) -> list[Path]:
        """A standalone project keeps its tiling beside its definition."""
        lent = (source for _, source in self.lent_sources("tiling"))
        return [*self.tiling_sources, *lent, *(self.operator.defining_files if self._sets_functions() else ())]

    def _registering_objects(self, with_tiling: bool) -> list[Path]:
        return [*self._definition_objects, *map(self.object_of, self.tiling_sources if with_tiling else ())]

    def _sets_functions(self) -> bool:
        """A definition that calls SetTiling or SetInferShape registers them itself, so it is linked too."""
        return any(each.definition.sets_functions for each in self.definitions())

    @cached_property
    def dependencies(self) -> list["OperatorBuild"]:
        """Direct or not, and configured for the SoC or not."""
        return [OperatorBuild(self.context, each) for each in self.context.related(self.operator)[1:]]
