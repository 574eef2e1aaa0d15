"""The steps that compile an operator's kernel: every dtype column for a package, or single ones for a run."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from opsrepo.build.context import header_names
from opsrepo.build.engine.step import Step, StepResult
from opsrepo.build.operators.kernel_context import HostStructs, kernel_folders
from opsrepo.codegen.kernel_entry import KernelUnit
from opsrepo.codegen.kernel_structs import structs_with_default
from opsrepo.device.options import DeviceOptions
from opsrepo.files import write_file
from opsrepo.model.definition import OperatorDefinition
from opsrepo.model.errors import OpsrepoError
from opsrepo.model.finding import Finding
from opsrepo.model.kernel import HOST_CODE, KernelInfo
from opsrepo.model.names import snake_case
from opsrepo.model.tiling import TilingStruct
from opsrepo.project.binary_config import binary_configs, unlisted_columns
from opsrepo.toolchain.compiler import Compiled
from opsrepo.toolchain.kernels.library import build_kernel, operator_kernel_flags
from opsrepo.toolchain.kernels.sdk import kernel_part
from opsrepo.toolchain.kernels.twins import Twins

if TYPE_CHECKING:
    from opsrepo.build.operators.operator import OperatorBuild


@dataclass(frozen=True)
class Column:
    definition: OperatorDefinition
    index: int
    library: Path

    @property
    def structs_file(self) -> Path:
        """For editors: the tiling structs that host code registers, if the kernel has none of its own."""
        return self.library.with_suffix(".structs")


class Kernels:
    """Both kinds of step make the same libraries. One that already holds the right bytes is left alone."""

    def __init__(self, build: "OperatorBuild") -> None:
        self.build = build
        self.folder = build.folder / "kernels"
        self._context = build.context

    def libraries(self, definition: OperatorDefinition) -> tuple[Path, ...]:
        """By column. Columns may share a library."""
        columns = map(definition.binary_column, range(definition.column_count))
        return tuple(self.folder / f"{definition.type}_{column}.o" for column in columns)

    def columns(self) -> list[Column]:
        """One for each library. After `define`."""
        definitions = [each.definition for each in self.build.definitions()]
        every = [Column(each, *column) for each in definitions for column in enumerate(self.libraries(each))]
        return [column for column in every if column.definition.binary_column(column.index) == column.index]

    def whole_step(self) -> Step:
        """It may be made before `define` has run."""
        return self._step(self.build.subject, None, self._host_structs("structs"))

    def column_steps(self, columns: Iterable[Column]) -> list[Step]:
        structs = self._host_structs("single/structs")
        return [self._step(f"{self.build.subject}/{each.library.stem}", [each], structs) for each in columns]

    def host_code(self, columns: Iterable[Column]) -> list[Finding]:
        """The errors in these columns, which must be built. None if that check is off."""
        descriptions = (each.library.with_suffix(".json").read_bytes() for each in columns)
        found = [each for text in descriptions for each in KernelInfo.from_json(json.loads(text)).host_code]
        errors = {(each.file, each.line): each for each in found if each.severity == "error"}
        if not errors or not DeviceOptions.from_environment().wants(HOST_CODE):
            return []
        return [replace(each, file=str(self._context.root / each.file)) for each in errors.values()]

    def refusal(self) -> OpsrepoError | None:
        """After `whole_step`: why the kernels cannot go into a package."""
        lines = "\n".join(map(str, self.host_code(self.columns())))
        return OpsrepoError(f"the chip's compiler would refuse {self.build.operator.name}:\n{lines}") if lines else None

    def _step(self, subject: str, columns: Sequence[Column] | None, structs: HostStructs) -> Step:
        build, context = self.build, self._context
        neighbours = kernel_folders(context, build.operator)
        configs = binary_configs(build.operator.folder, context.soc)

        def compile_column(column: Column, twins: Twins | None) -> Compiled:
            definition, work_dir = column.definition, build.folder / ("single" if columns else "generated")
            what = (self._source(definition), definition, column.index, context.soc)
            where = (column.library, work_dir, context.root, self.include_dirs(definition))

            def noted_structs() -> Mapping[str, TilingStruct]:
                write_file(column.structs_file, structs_with_default(structs(), snake_case(definition.type)))
                return structs()

            column.structs_file.unlink(missing_ok=True)
            return build_kernel(context.compiler, *what, *where, noted_structs, neighbours, twins)

        def compile_all() -> StepResult:
            wanted = columns or self.columns()
            outputs = [each.library.with_suffix(suffix) for each in wanted for suffix in (".o", ".json")]
            kernels = context.compiler.each(partial(compile_column, twins=Twins() if len(wanted) > 1 else None), wanted)
            outputs += [each.structs_file for each in wanted if each.structs_file.exists()]
            gaps = (unlisted_columns(config, each.definition) for config in configs for each in build.definitions())
            noticed = [Compiled(frozenset(), str(gap)) for gap in gaps if gap]
            return StepResult.of([*kernels, *structs.compiled, *noticed], outputs)

        kernel_folder = build.operator.kernel_source("", context.soc)
        return Step(
            "kernel",
            subject,
            compile_all,
            inputs=[build.definitions_file, *configs],
            after=context.needs(kernel_part(context.soc)),
            settings=context.settings(
                kernel_part(context.soc),
                extra=[
                    kernel_folder,
                    build.header_names,
                    structs.key,
                    *map(str, build.operator.given_kernel_options(context.soc)),
                    *neighbours.values(),
                    *map(header_names, neighbours.values()),
                ],
            ),
            cached=True,
            editor_commands=lambda: {
                self._source(each.definition): self._editor_flags(each) for each in columns or self.columns()
            },
        )

    def include_dirs(self, definition: OperatorDefinition) -> tuple[Path, ...]:
        context = self._context
        named = self.build.operator.kernel_options(context.soc, definition.type).include_dirs
        return (*(each for each in named if each.is_relative_to(context.root)), *context.repository.include_dirs)

    def _host_structs(self, folder: str) -> HostStructs:
        return HostStructs(self.build, self.build.folder / folder)

    def _source(self, definition: OperatorDefinition) -> Path:
        return self.build.operator.kernel_source(definition.kernel_file, self._context.soc)

    def _editor_flags(self, column: Column) -> list[str]:
        """They stand for the lines that the build puts before the source."""
        context, definition, source = self._context, column.definition, self._source(column.definition)
        macros = (f"-D{name}={value}" for name, value in KernelUnit(definition, 0, "").macros.items())
        flags = operator_kernel_flags(
            context.compiler, context.soc, source, context.root, self.include_dirs(definition)
        )
        headers = ["kernel_operator.h", "opsrepo/kernel_type_codes.h", *filter(Path.exists, [column.structs_file])]
        return [*flags, *macros, "-DOPSREPO_KERNEL_ENTRY", *(f"-include{header}" for header in headers)]
