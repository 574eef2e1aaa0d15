"""The steps that turn GoogleTest files into programs: one for each op_host file, and one for each AddOpTestCase."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from opsrepo.build.context import BuildContext
from opsrepo.build.engine.step import Step, StepResult
from opsrepo.build.operators.common import common_steps
from opsrepo.build.operators.kernel_context import kernel_folders
from opsrepo.build.operators.operator import OperatorBuild
from opsrepo.codegen.kernel_structs import structs_with_default
from opsrepo.files import read_text, write_file
from opsrepo.model.errors import OpsrepoError, UsageError
from opsrepo.project.operator import Operator
from opsrepo.project.unit_tests import (
    KernelTestGroup,
    helper_include_dirs,
    helper_sources,
    host_test_files,
    kernel_tests,
    unit_test_folder,
)
from opsrepo.toolchain.compiler import Compiled, CompileError
from opsrepo.toolchain.errors.missing_apis import advised, explain, full_text
from opsrepo.toolchain.host_side.library import HOST, describe_tiling_structs, repository_flags
from opsrepo.toolchain.kernels.neighbours import lay_out_neighbours
from opsrepo.toolchain.parts import Part
from opsrepo.toolchain.programs.parts import PROGRAM, program_parts, type_code_flags
from opsrepo.toolchain.programs.sources import SourceCompiler
from opsrepo.toolchain.programs.unit_tests import TestKit, missing_package

Kind = Literal["op_host", "op_kernel", "op_api"]


@dataclass(frozen=True)
class UnitPackage:
    """An operator that a program's device may be asked about. If it does not build, only the cases that ask fail."""

    title: str
    folder: Path
    steps: Sequence[Step]
    is_under_test: bool = False
    """Then the whole program fails without it, since a built-in rule could answer in its place."""


@dataclass(frozen=True)
class UnitProgram:
    operator: Operator
    kind: Kind
    name: str
    sources: Sequence[Path]
    file: Path
    """An executable; for op_kernel, a library that the device's process loads."""
    steps: Sequence[Step]
    """Everything that it needs. The last makes it."""
    declared: bool = True
    copies: Sequence[tuple[Path, Path]] = ()
    packages: Sequence[UnitPackage] = ()


class Helpers:
    """The repository's own support code, built once for all its operators."""

    def __init__(self, context: BuildContext, kit: TestKit) -> None:
        self._context = context
        self._kit = kit
        self._folder = context.build_dir / "tests" / "ut"
        self._sources = helper_sources(context.repository)
        self.archive = self._folder / "libhelpers.a"
        self._errors = self._folder / "helper_errors.txt"

    def repository_flags(self) -> list[str]:
        context = self._context
        folders = (*helper_include_dirs(context.repository), *context.repository.include_dirs)
        return repository_flags(context.root, folders)

    def step(self) -> Step:
        context, parts = self._context, (HOST, self._kit.host_part)
        flags = ["-c", *self.repository_flags(), *self._kit.host_flags(), f"-DBUILD_SOC_VERSION={context.soc}"]
        objects = {source: self._folder / source.parent.name / f"{source.stem}.o" for source in self._sources}

        def compile_one(source: Path) -> Compiled | CompileError:
            try:
                return context.compiler.compile(source, objects[source], flags, context.root)
            except CompileError as error:
                if advice := missing_package(str(error)):
                    raise UsageError(f"{source}: {advice}") from None
                return explain(str(error), context.root, on_host=True)

        def build() -> StepResult:
            # A helper that does not compile fails only the tests that need it.
            results = dict(zip(objects, context.compiler.each(compile_one, objects), strict=True))
            compiled = {objects[source]: each for source, each in results.items() if isinstance(each, Compiled)}
            errors = "\n".join(str(each) for each in results.values() if isinstance(each, CompileError))
            context.compiler.archive(compiled, self.archive)
            write_file(self._errors, errors)
            # The compiler names no headers when it fails, so any of the helpers' own may be the cure.
            headers = (path for folder in helper_include_dirs(context.repository) for path in folder.glob("*.h"))
            return StepResult.of([*compiled.values(), Compiled(frozenset(headers))])

        return Step(
            "helpers",
            "tests/ut",
            build,
            inputs=self._sources,
            outputs=[self.archive, self._errors],
            after=context.needs(*parts),
            settings=context.settings(*parts, extra=self._sources),
        )

    def explain(self, error: CompileError) -> OpsrepoError:
        if advice := missing_package(full_text(error)):
            return UsageError(f"{error}\n{advice}")
        if "undefined " in full_text(error) and (errors := read_text(self._errors)):
            told = explain(full_text(error), self._context.root, on_host=True)
            return advised(told, f"One of the repository's test helpers did not compile either:\n{errors}")
        return error


class UnitTestBuild:
    def __init__(self, context: BuildContext, kit: TestKit, helpers: Helpers, operator: Operator) -> None:
        self._context = context
        self._kit = kit
        self._helpers = helpers
        self._operator = operator
        self._builds = [OperatorBuild(context, each) for each in context.related(operator)]
        self._folder = self._builds[0].folder / "ut"

    def host_programs(self) -> list[UnitProgram]:
        return [self._host_program(source) for source in host_test_files(self._operator, self._context.soc)]

    def kernel_programs(self) -> list[UnitProgram]:
        tests = kernel_tests(self._operator, self._context.soc)
        return [self._kernel_program(group, tests.copies) for group in tests.groups]

    def _host_code(self, inference: bool) -> list[Step]:
        """A step for each object. Definitions are among them, since one may name the tiling function."""
        steps = []
        for build in self._builds:
            steps += build.object_steps("tiling", build.tiling_sources)
            steps += build.object_steps("inference", build.operator.inference_sources if inference else ())
        own = self._builds[0]
        steps += own.object_steps("definition", [each.source for each in own.operator.definitions])
        once_each = {step.outputs[0]: step for step in steps}
        return [*once_each.values(), *common_steps(self._context, for_api=False)]

    def _host_program(self, source: Path) -> UnitProgram:
        context, kit = self._context, self._kit
        name = source.relative_to(unit_test_folder(self._operator)).with_suffix("").as_posix()
        executable, host_code = self._folder / name, self._host_code(inference=True)
        compiled = executable.with_name(f"{executable.name}.o")
        flags = [*self._helpers.repository_flags(), *kit.host_flags(), *context.compiler.flags]

        def build() -> StepResult:
            try:
                read = context.compiler.compile(source, compiled, ["-c", *flags], context.root)
                kit.link_host_test([compiled, *_objects(host_code), self._helpers.archive], executable)
            except CompileError as error:
                raise self._helpers.explain(error) from None
            finally:
                compiled.unlink(missing_ok=True)
            return StepResult.of([read])

        step = self._step(name, build, [source], executable, host_code, (HOST, PROGRAM, kit.host_part), flags)
        return UnitProgram(self._operator, "op_host", name, [source], executable, [*host_code, step])

    def _kernel_program(self, group: KernelTestGroup, copies: Sequence[tuple[Path, Path]]) -> UnitProgram:
        context, kit = self._context, self._kit
        name = f"op_kernel/{group.name}"
        folder = self._folder / (name if group.declared else f"{name}.undeclared")
        program, host_code = folder / "tests", self._host_code(inference=False)
        structs = folder / "tiling_structs.h"
        flags = [
            *self._helpers.repository_flags(),
            *kit.kernel_flags(context.soc),
            f'-DUT_SOC_VERSION="{context.soc.chip}"',
            *type_code_flags(group.flags),
            *group.flags,
            *context.compiler.flags,
        ]

        def build() -> StepResult:
            extra = lay_out_neighbours(folder / "neighbours", kernel_folders(context, self._operator), context.root)
            if "-include" not in group.flags:
                write_file(structs, self._tiling_structs(_objects(host_code), folder))
                extra += ["-include", str(structs)]
            try:
                return StepResult.of(self._link_kernel_test(group, [*flags, *extra], _objects(host_code), program))
            except CompileError as error:
                raise self._helpers.explain(error) from None

        parts = (*program_parts(context.soc), kit.host_part, kit.kernel_part(context.soc))
        step = self._step(
            folder.relative_to(self._folder).as_posix(), build, group.sources, program, host_code, parts, flags
        )
        steps = [*host_code, step]
        return UnitProgram(self._operator, "op_kernel", name, group.sources, program, steps, group.declared, copies)

    def _link_kernel_test(
        self, group: KernelTestGroup, flags: Sequence[str], host_objects: Sequence[Path], program: Path
    ) -> list[Compiled]:
        context = self._context
        objects: dict[Path, Path] = {}
        each = SourceCompiler(context.compiler, context.soc, context.root, is_cpu_style=True)

        def add(sources: Sequence[Path]) -> list[Compiled]:
            objects.update({source: program.with_name(f"{len(objects) + at}.o") for at, source in enumerate(sources)})
            return [*context.compiler.each(lambda source: each.compile(source, objects[source], flags), sources)]

        def link() -> None:
            self._kit.link_kernel_test(context.soc, [*objects.values(), *host_objects, self._helpers.archive], program)

        read = add(list(dict.fromkeys(group.sources)))
        try:
            link()
        except CompileError:
            # Most tests include the kernel, or wrap its classes. The others only declare its entry.
            kernel = self._operator.kernel_source(self._operator.name, context.soc)
            if not kernel.is_file() or any(kernel in one.inputs for one in read):
                raise
            read += add([kernel])
            link()
        return read

    def _tiling_structs(self, host_objects: Sequence[Path], folder: Path) -> str:
        """The kernel's side of what the host declares with BEGIN_TILING_DATA_DEF."""
        folder.mkdir(parents=True, exist_ok=True)
        compiler, root = self._context.compiler, self._context.root
        registered = describe_tiling_structs(compiler, host_objects, folder, root) if host_objects else {}
        return structs_with_default(registered, self._operator.name)

    def _step(
        self,
        name: str,
        action: Callable[[], StepResult],
        sources: Sequence[Path],
        output: Path,
        host_code: Sequence[Step],
        parts: Sequence[Part],
        flags: Sequence[str],
    ) -> Step:
        context, build = self._context, self._builds[0]
        headers = sorted(os.path.relpath(path, context.root) for path in unit_test_folder(self._operator).rglob("*.h"))
        return Step(
            "test",
            f"{build.subject}/{name}",
            action,
            inputs=[*sources, *_objects(host_code), self._helpers.archive],
            outputs=[output],
            after=context.needs(*parts),
            settings=context.settings(*parts, extra=[*flags, *sources, build.header_names, *headers]),
            editor_commands=lambda: dict.fromkeys(sources, flags),
        )


def _objects(steps: Sequence[Step]) -> list[Path]:
    return [step.outputs[0] for step in steps]
