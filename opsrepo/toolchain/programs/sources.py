"""Compiles one source of a program. It may hold host code, kernels and <<<>>>, and so may its headers and macros."""

import os
import re
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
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
        kernels = find_kernels(text)
        own = own_files(read.inputs)
        branch = None if self.soc.unified_cores else first_cube_branch(own, mentions_cube_cores(own))
        warnings, cube_code, cube = [read.warnings], "", folder / "cube.o"
        host_code = ProgramCheck(self.compiler, self.soc, self.cwd, source, folder)
        host_code.note(text, flags)
        is_asked_for = not self.soc.unified_cores and any(map(self._starts_cube_cores, kernels))
        untyped = [each for each in kernels if not (each.cores or each.task_types)]
        has_cube_words = bool(kernels) and not self.soc.unified_cores and not is_asked_for and may_use_cube_unit(own)
        derived = None
        # CANN derives a type only for a kernel that is alone in its source.
        if len(untyped) == len(kernels) == 1 and (has_cube_words or (branch and not self.is_cpu_style)):
            derived = derived_type(own, lambda is_cube: self._code(text, source, flags, cube, is_cube, host_code))
        if derived:
            kernels, cube_code = [replace(kernels[0], task_types={None: derived})], CUBE_CODE_PRESENT
        elif is_asked_for:
            cube_code = self._compile_for_cube_cores(source, cube, flags, host_code)
        elif (branch or has_cube_words) and kernels and self.is_cpu_style:
            cube_code = self._try_for_cube_cores(source, cube, flags, branch or Place(str(source), 1))
        elif branch and len(kernels) > 1 and untyped and has_cube_words:
            raise CompileError(
                f"{branch}: error: the kernel {untyped[0].name} has no type, and none is derived where a source has "
                "several kernels. Mark each with __cube__, __vector__ or __mix__(1, 2)."
            )
        elif branch and untyped:
            warnings.append(untyped_warning(branch))
        elif branch and not kernels and "__aicore__" in read_source(Path(branch.file)):
            warnings.append(f"{branch}: warning: opsrepo runs a branch for cube cores only in its kernel's own source.")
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

    def _code(
        self, text: str, source: Path, flags: Sequence[str], cube: Path, is_cube: bool, host_code: ProgramCheck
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
