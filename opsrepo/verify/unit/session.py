"""Finds, builds and runs the unit tests of some operators. What fails to build costs only its own cases."""

import re
from collections.abc import Collection, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

from opsrepo.build.context import BuildContext
from opsrepo.build.engine.runner import BuildFailed, Progress, run_steps
from opsrepo.build.engine.step import Step
from opsrepo.build.runs.api_tests import ApiTestBuild
from opsrepo.build.runs.unit_tests import Helpers, UnitProgram, UnitTestBuild
from opsrepo.files import read_text
from opsrepo.model.errors import OpsrepoError, UsageError
from opsrepo.project.api_tests import ApiHelpers, api_test_files
from opsrepo.project.operator import Operator
from opsrepo.project.unit_tests import all_test_files, unit_test_folder
from opsrepo.toolchain.cpp_text import code_only
from opsrepo.toolchain.programs.unit_tests import TestKit
from opsrepo.verify.coverage.lines import Coverage
from opsrepo.verify.coverage.measurement import Measurement
from opsrepo.verify.unit.results import CaseResult, Problem, ProgramResult
from opsrepo.verify.unit.runner import Runner

_CASE = re.compile(r"^\s*(?:TYPED_)?TEST(?:_[FP])?\s*\(\s*(\w+)\s*,\s*(\w+)\s*\)", re.MULTILINE)


class UnitTests:
    def __init__(self, context: BuildContext, operators: Sequence[Operator], kinds: Collection[str]) -> None:
        self._context = context
        self._operators = [operator for operator in operators if all_test_files(operator)]
        self.programs: list[UnitProgram] = []
        self.unreadable: list[ProgramResult] = []
        """Operators whose CMake files cannot be used."""
        self.passed_over: dict[Path, Operator] = {}
        """The op_api files that the repository's own build never compiles."""
        self.errors: dict[Path, OpsrepoError] = {}
        """By program, once they are built."""
        self.warnings: dict[Path, str] = {}
        """By package, once they are built."""
        if self._operators:
            kit = TestKit.find(context.compiler)
            self._helpers = Helpers(context, kit)
            self._api_helpers = ApiHelpers(context.repository)
            self._api = ApiTestBuild(context, kit, self._api_helpers)
            for operator in self._operators:
                self._collect(operator, kit, kinds)

    def _collect(self, operator: Operator, kit: TestKit, kinds: Collection[str]) -> None:
        for kind in kinds:
            try:
                if kind == "op_api":
                    self._collect_api_tests(operator)
                elif (unit_test_folder(operator) / kind).is_dir():
                    build = UnitTestBuild(self._context, kit, self._helpers, operator)
                    self.programs += build.host_programs() if kind == "op_host" else build.kernel_programs()
            except UsageError as error:
                case = CaseResult("(configuration)", [Problem("build", str(error))])
                self.unreadable.append(ProgramResult(operator.relative_folder, kind, kind, [case]))

    def _collect_api_tests(self, operator: Operator) -> None:
        files = api_test_files(operator, self._context.soc)
        built = [path for path in files if self._api_helpers.builds(path, operator)]
        self.passed_over |= {path: operator for path in files if path not in built}
        self.programs += [self._api.program(operator, built)] if built else []

    @property
    def tested(self) -> list[str]:
        """The folders of the operators that will be in the report."""
        operators = (*(program.operator for program in self.programs), *self.passed_over.values())
        return sorted({*(each.relative_folder for each in operators), *(each.operator for each in self.unreadable)})

    def left_out(self) -> list[Path]:
        """The test files that are in no program."""
        used = {source for program in self.programs for source in program.sources} | self.passed_over.keys()
        return [path for operator in self._operators for path in all_test_files(operator) if path not in used]

    def build(self, progress: Progress | None) -> None:
        if not self.programs:
            return
        helpers = [self._helpers.step()] if any(each.kind != "op_api" for each in self.programs) else []
        steps = [step for program in self.programs for step in program.steps]
        steps += [step for program in self.programs for package in program.packages for step in package.steps]
        try:
            # First, since no test can do without these.
            run_steps(self._context, helpers, progress)
            run_steps(self._context, [*helpers, *steps], progress, keep_going=True)
        except BuildFailed as failed:
            if not failed.failures.keys() <= {step.name for step in steps}:
                raise
            self.programs = [self._after(failed, program) for program in self.programs]

    def _after(self, failed: BuildFailed, program: UnitProgram) -> UnitProgram:
        """Notes the program's errors, and takes away the packages that have some, which may be there but stale."""

        def first_error(steps: Sequence[Step]) -> OpsrepoError | None:
            return next((failed.failures[step.name] for step in steps if step.name in failed.failures), None)

        if error := first_error(program.steps):
            self.errors[program.file] = error
        for package in program.packages:
            if (error := first_error(package.steps)) and package.is_under_test:
                self.errors.setdefault(program.file, error)
            elif error:
                self.warnings[package.folder] = f"the op_api tests run without {package.title}: {error}"
        return replace(program, packages=[each for each in program.packages if each.folder not in self.warnings])

    def run(self, runner: Runner) -> Generator[ProgramResult, None, None]:
        """In order, each as soon as it is known."""

        def result_of(program: UnitProgram) -> ProgramResult:
            cases = self.unbuilt_cases(program, runner.filter) if program.file in self.errors else runner.run(program)
            return ProgramResult(program.operator.relative_folder, program.kind, program.name, cases)

        yield from self.unreadable
        for path, operator in self.passed_over.items():
            reason = f"the repository's CMake files collect no tests from {path.parent.relative_to(operator.folder)}"
            names = (name for name in _case_names([path]) if matches_filter(name, runner.filter))
            skipped = [CaseResult(name, skipped=reason) for name in names]
            yield ProgramResult(operator.relative_folder, "op_api", f"op_api/{path.stem}", skipped)
        pool = ThreadPoolExecutor(self._context.compiler.jobs)
        try:
            yield from pool.map(result_of, self.programs)
        finally:
            runner.stopped.set()
            pool.shutdown(cancel_futures=True)

    def coverage(self, measurement: Measurement) -> Coverage:
        """After `run`. What did not build may be there from an earlier build, and is left out."""
        built = [program for program in self.programs if program.file not in self.errors]
        outputs = (
            path for each in built for package in each.packages for step in package.steps for path in step.outputs
        )
        binaries = [*(program.file for program in built), *(path for path in outputs if path.suffix == ".so")]
        operators = [each for each in self._operators if each.relative_folder in self.tested]
        return measurement.read(binaries, operators, self._context.root, self._context.soc)

    def unbuilt_cases(self, program: UnitProgram, wanted: str = "*") -> list[CaseResult]:
        names = _case_names(program.sources)
        error = str(self.errors[program.file])
        if program.declared:
            # A macro may hide the very case that the filter asks for, so the failure is never filtered away.
            chosen = [name for name in names if matches_filter(name, wanted)] or ["(build)"]
            return [CaseResult(name, [Problem("build", error)]) for name in chosen]
        reason = f'it does not build, and no AddOpTestCase call declares it for "{self._context.soc}" (-v shows why)'
        return [CaseResult(name, skipped=reason, output=error) for name in names if matches_filter(name, wanted)]


def _case_names(sources: Sequence[Path]) -> list[str]:
    """From the text, for when there is no program to ask."""
    texts = (code_only(read_text(source)) for source in sources if source.is_file())
    return [f"{suite}.{case}" for text in texts for suite, case in _CASE.findall(text)]


def matches_filter(name: str, wanted: str) -> bool:
    """GoogleTest's: patterns between colons, then a minus and those to leave out."""
    included, _, excluded = wanted.partition("-")
    return any(fnmatchcase(name, pattern) for pattern in (included or "*").split(":")) and not any(
        fnmatchcase(name, pattern) for pattern in excluded.split(":")
    )
