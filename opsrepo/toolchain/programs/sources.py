"""Compiles one source of a program. It may hold host code, kernels and <<<>>>, and so may its headers and macros."""

import os
import re
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from opsrepo.device.options import DeviceOptions
from opsrepo.model.kernel import CUBE_CODE_PRESENT, HOST_CODE, Place, cores_per_block
from opsrepo.model.soc import Soc
from opsrepo.toolchain.compiler import Compiled, CompileError, Compiler
from opsrepo.toolchain.cpp_text import read_source
from opsrepo.toolchain.errors.missing_apis import MissingApi, explain
from opsrepo.toolchain.host_code.program import ProgramCheck
from opsrepo.toolchain.kernels.cube_branches import first_cube_branch, mentions_cube_cores, untyped_warning
from opsrepo.toolchain.kernels.derived_type import derived_type, may_use_cube_unit
from opsrepo.toolchain.kernels.leniency import compile_leniently
from opsrepo.toolchain.kernels.rewritten import compile_preprocessed, preprocess_program
from opsrepo.toolchain.kernels.sdk import cube_core_flags
from opsrepo.toolchain.kernels.simt_functions import PURE_SIMT, rewrite_thread_functions
from opsrepo.toolchain.kernels.ub_arrays import declares_ub_arrays, rewrite_ub_arrays
from opsrepo.toolchain.parts import own_files
from opsrepo.toolchain.programs import prologues
from opsrepo.toolchain.programs.definitions import Kernel, find_kernels, without_kept_words
from opsrepo.toolchain.programs.launches import NAMED_LAUNCHERS, with_launch_calls
from opsrepo.toolchain.programs.parts import CPU_STYLE_MACROS, merge_objects, program_flags, type_code_flags
from opsrepo.toolchain.programs.prelude import prelude_flags
from opsrepo.toolchain.symbols import make_private

_ON_EVERY_CORE = ("_ZN7opsrepo6deviceE", "_ZN7opsrepo11deviceLimitE")
"""opsrepo::device and opsrepo::deviceLimit."""
_NOT_COUNTED = ("-fno-profile-arcs", "-fno-test-coverage")


@dataclass(frozen=True)
class ProgramObject(Compiled):
    launchers: Sequence[str] = ()
    """The kernels that can be launched by name."""


@dataclass(frozen=True)
class SourceCompiler:
    compiler: Compiler
    soc: Soc
    cwd: Path
    is_cpu_style: bool
    settings: prologues.Settings = prologues.Settings()  # noqa: RUF009
    options: DeviceOptions = field(default_factory=DeviceOptions.from_environment)

    def flags_for(self, source: Path, given: Sequence[str]) -> list[str]:
        """The user's, among the toolkit's."""
        ours = [*program_flags(self.compiler, self.soc), *(CPU_STYLE_MACROS if self.is_cpu_style else ())]
        ours += [PURE_SIMT] * (PURE_SIMT in given)
        prelude = prelude_flags(self.compiler, self.soc, source, read_source(source), ours, given)
        folders = [flag for flag in given if flag.startswith("-I")]
        others = [flag for flag in given if not flag.startswith("-I")]
        return [*prelude, *folders, *ours, "-include", "opsrepo/program.h", *type_code_flags(given), *others]

    def compile(self, source: Path, output: Path, flags: Sequence[str]) -> ProgramObject:
        """`flags` are whole, as from `flags_for`. The object needs `support_for_kernels`."""
        read_source(source)
        headers = [NAMED_LAUNCHERS] * self.settings.has_launchers + ["opsrepo/kept_words.h"]
        flags = [*flags, *(word for header in headers for word in ("-include", header))]

        def compile_with(added: Sequence[str]) -> ProgramObject:
            with tempfile.TemporaryDirectory(prefix="opsrepo-compile-") as folder:
                unit = replace(self, settings=self.settings.for_unit(source, flags))
                return unit._compile(source, output, [*flags, *added], Path(folder))

        try:
            return compile_leniently(compile_with, source)
        except CompileError as error:
            raise explain(str(error), self.cwd) from None

    def _compile(self, source: Path, output: Path, flags: Sequence[str], folder: Path) -> ProgramObject:
        text, read = self._preprocess(source, flags, folder)
        host_code, cube = ProgramCheck(self.compiler, self.soc, self.cwd, source, folder), folder / "cube.o"
        host_code.note(text, flags)
        kernels, cube_code, warning = self._cube_side(text, own_files(read.inputs), source, flags, cube, host_code)
        warnings = [read.warnings, warning]
        if self.is_cpu_style and not cube_code and "<<<" not in text:
            # ICPU_RUN_KF starts one vector core for each block, unless SetKernelMode says otherwise.
            kernels = [replace(each, task_types={}) for each in kernels]
        text = prologues.for_vector_cores(text, kernels, self.settings, cube_code)
        vector = folder / "vector.o" if cube_code == CUBE_CODE_PRESENT else output
        warnings.append(self._translate(text, source, vector, flags, folder))
        # In the CPU style CANN too compiles kernels as host code.
        if not self.is_cpu_style and self.options.wants(HOST_CODE):
            warnings.append(host_code.warnings())
        if cube_code == CUBE_CODE_PRESENT:
            merge_objects(self.compiler, [vector, cube], output)
        launchers = prologues.launchable_by_name(kernels) if self.settings.has_launchers else []
        return ProgramObject(read.inputs, "\n".join(filter(None, warnings)), launchers)

    def _cube_side(
        self, text: str, own: Sequence[Path], source: Path, flags: Sequence[str], cube: Path, host_code: ProgramCheck
    ) -> tuple[Sequence[Kernel], str, str]:
        """Compiles `cube` if it is needed. Returns the kernels with their types, that code's state, and a warning."""
        kernels = find_kernels(text)
        if self.soc.unified_cores:
            return kernels, "", ""
        if any(map(self._starts_cube_cores, kernels)):
            return kernels, self._compile_for_cube_cores(source, cube, flags, host_code), ""
        branch = first_cube_branch(own, mentions_cube_cores(own))
        has_cube_words = bool(kernels) and may_use_cube_unit(own)
        # CANN derives a type only for a kernel that is alone in its source.
        is_alone = len(_untyped(kernels)) == len(kernels) == 1
        if is_alone and (has_cube_words or (branch and not self.is_cpu_style)):
            code_for = partial(self._code, text, source, flags, cube, host_code)
            if derived := derived_type(own, code_for):
                return [replace(kernels[0], task_types={None: derived})], CUBE_CODE_PRESENT, ""
        if self.is_cpu_style and kernels and (branch or has_cube_words):
            return kernels, self._try_for_cube_cores(source, cube, flags, branch or Place(str(source), 1)), ""
        return kernels, "", _skipped_branch(branch, kernels, has_cube_words) if branch else ""

    def _code(
        self, text: str, source: Path, flags: Sequence[str], cube: Path, host_code: ProgramCheck, is_cube: bool
    ) -> str:
        """The object of one kind of core, as text. That of the cube cores stays in `cube`."""
        compiled = cube if is_cube else cube.with_name("untyped.o")
        if is_cube:
            self._compile_for_cube_cores(source, compiled, flags, host_code)
        else:
            self._translate(text, source, compiled, [*flags, *_NOT_COUNTED, "-O0", "-w"], cube.parent)
        return compiled.read_text("latin-1")

    def _starts_cube_cores(self, kernel: Kernel) -> bool:
        if kernel.cores:
            return kernel.cores[0] != "0"
        # In the CPU style SetKernelMode has the last word, and such kernels are mostly run on vector cores.
        return not self.is_cpu_style and any(cores_per_block(self.soc, each)[0] for each in kernel.task_types.values())

    def _compile_for_cube_cores(
        self, source: Path, output: Path, flags: Sequence[str], host_code: ProgramCheck | None = None
    ) -> str:
        flags = [*flags, *cube_core_flags(self.soc), *_NOT_COUNTED, "-fdata-sections", "-w"]
        text, _ = self._preprocess(source, flags, output.parent)
        if host_code:
            host_code.note(text, flags)
        text = prologues.for_cube_cores(text, find_kernels(text), self.settings)
        self._translate(text, source, output, flags, output.parent)
        # g++ ignores a section that is named inside a template.
        entries = set(re.findall(rf"\.data[\w.]*{prologues.CUBE_ENTRY}\w*", output.read_text("latin-1")))
        gathering = [f"--rename-section={name}=opsrepo_cube_kernels" for name in sorted(entries)]
        # Only its kernels are wanted: the host's globals must not be constructed twice.
        make_private(self.compiler, output, "cube", _ON_EVERY_CORE, [*gathering, "--remove-section=.init_array*"])
        return CUBE_CODE_PRESENT

    def _try_for_cube_cores(self, source: Path, output: Path, flags: Sequence[str], branch: Place) -> str:
        """It may never be launched there."""
        try:
            return self._compile_for_cube_cores(source, output, flags)
        except CompileError as error:
            cause = explain(str(error), self.cwd)
        why = f": {cause.findings[0].message}" if isinstance(cause, MissingApi) else ""
        return f"its branch at {os.path.relpath(branch.file, self.cwd)}:{branch.line} does not compile{why}"

    def _preprocess(self, source: Path, flags: Sequence[str], folder: Path) -> tuple[str, Compiled]:
        text, read = preprocess_program(self.compiler, source, flags, self.cwd, folder / "unit.ii")
        text = rewrite_thread_functions(text, PURE_SIMT in flags) if self.soc.has_simt else text
        return rewrite_ub_arrays(text) if declares_ub_arrays(own_files(read.inputs)) else text, read

    def _translate(self, text: str, source: Path, output: Path, flags: Sequence[str], folder: Path) -> str:
        text = with_launch_calls(without_kept_words(text), flags)
        return compile_preprocessed(self.compiler, text, source, output, flags, self.cwd, folder / "unit.ii")


def _untyped(kernels: Sequence[Kernel]) -> list[Kernel]:
    return [each for each in kernels if not (each.cores or each.task_types)]


def _skipped_branch(branch: Place, kernels: Sequence[Kernel], has_cube_words: bool) -> str:
    """The warning, if any, for a branch for cube cores that is not compiled."""
    untyped = _untyped(kernels)
    if untyped and len(kernels) > 1 and has_cube_words:
        raise CompileError(
            f"{branch}: error: the kernel {untyped[0].name} has no type, and none is derived where a source has "
            "several kernels. Mark each with __cube__, __vector__ or __mix__(1, 2)."
        )
    if not kernels and "__aicore__" in read_source(Path(branch.file)):
        return f"{branch}: warning: opsrepo runs a branch for cube cores only in its kernel's own source."
    return untyped_warning(branch) if untyped else ""
