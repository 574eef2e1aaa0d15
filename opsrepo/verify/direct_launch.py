"""Builds and runs a program that launches its kernels itself, and judges the run."""

import os
import re
import signal
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from opsrepo.codegen.kernel_structs import DEFAULT_STRUCT
from opsrepo.device.options import DeviceOptions
from opsrepo.model.errors import UsageError
from opsrepo.model.finding import Finding
from opsrepo.model.soc import Soc
from opsrepo.package.installer.compatibility import SOC_VARIABLE
from opsrepo.runtime.environment import DEVICE_VARIABLE, WORKING_TREE_VARIABLE
from opsrepo.runtime.journal import JOURNAL_VARIABLE
from opsrepo.toolchain.compiler import Compiled, CompileError, Compiler
from opsrepo.toolchain.errors.missing_apis import MissingApi, advised, explain, full_text
from opsrepo.toolchain.programs.launch_headers import launched_by_name, write_launch_headers
from opsrepo.toolchain.programs.parts import SOURCE_SUFFIXES, link_program, program_parts
from opsrepo.toolchain.programs.prologues import Settings
from opsrepo.toolchain.programs.sources import SourceCompiler
from opsrepo.toolchain.toolkits.acl import write_device_launcher
from opsrepo.verify.launched_tiling import tiling_header
from opsrepo.verify.programs import crash_finding, read_events

_DEVICE_POINTER = "a pointer from aclrtMalloc is not for host code: copy the data with aclrtMemcpy"
_IDLE = (
    "no kernel stored or printed anything. Look at its lengths, "
    "and at TILING_KEY_IS, which sees 0 unless ICPU_SET_TILING_KEY has set a key"
)
_NO_TILING_STRUCT = (
    "GET_TILING_DATA needs to know its struct, which is generated only for a kernel in a project's op_kernel/. "
    "Declare a plain struct, and write REGISTER_TILING_DEFAULT(ThatStruct); before it."
)


@dataclass
class DirectRun:
    exit_status: int
    """Negative for a signal."""
    findings: list[Finding] = field(default_factory=list)
    launches: int = 0
    is_idle: bool = False
    """Kernels were given memory, and none stored or printed anything."""
    refused: str | None = None
    """The first call whose work was lost."""

    @property
    def problem(self) -> str | None:
        """Why this is no pass. An exit status of 0 is not enough."""
        if errors := sum(finding.severity == "error" for finding in self.findings):
            return f"{errors} error{'s' if errors > 1 else ''} found"
        if self.exit_status < 0:
            return f"it was ended by a signal: {signal.strsignal(-self.exit_status)}"
        if self.refused:
            return f"{self.refused} was refused"
        if self.exit_status:
            return f"it exited with {self.exit_status}"
        if self.is_idle:
            return _IDLE
        return None if self.launches else "it exited with 0, but launched no kernel"


@dataclass(frozen=True)
class DirectProgram:
    sources: Sequence[Path]
    mode: str
    soc: Soc
    flags: Sequence[str] = ()
    auto_sync: bool = True
    options: DeviceOptions = field(default_factory=DeviceOptions.from_environment)
    """For what is checked while compiling."""

    def __post_init__(self) -> None:
        for source in self.sources:
            if not source.is_file():
                raise UsageError(f"{source}: no such file.")
            if source.suffix.lower() not in SOURCE_SUFFIXES:
                raise UsageError(
                    f"{source}: not a C++ source ({', '.join(SOURCE_SUFFIXES)}). Headers are found through #include "
                    "and -I, and the program's own arguments go in --args."
                )

    def run(self, library: Path, arguments: Sequence[str], variables: Mapping[str, str]) -> DirectRun:
        """Runs what `build` made. In the working directory, to which only the program itself writes."""
        with tempfile.NamedTemporaryFile(prefix="opsrepo-journal-") as journal:
            environment = {name: value for name, value in os.environ.items() if name != WORKING_TREE_VARIABLE}
            environment |= {**variables, SOC_VARIABLE: self.soc.name, JOURNAL_VARIABLE: journal.name}
            # The cache's own launcher names the installation that built it, which may be another.
            environment[DEVICE_VARIABLE] = str(write_device_launcher(library.parent))
            done = subprocess.run([self.sources[0].stem, *arguments], executable=library, env=environment)
            return self._judge(done.returncode, library, Path(journal.name))

    def build(self, compiler: Compiler, library: Path) -> None:
        """`library` is the executable to write. The objects go beside it."""
        compiler.each(lambda part: part.ensure(compiler), program_parts(self.soc))
        given = [f"-I{library.parent}", *self.flags, *compiler.flags]
        sources = dict.fromkeys(Path(os.path.abspath(source)) for source in self.sources)
        objects = {source: library.with_name(f"{index}.o") for index, source in enumerate(sources)}
        write_launch_headers(by_name := launched_by_name(sources), library.parent)
        settings = Settings.of(given, self.auto_sync, has_launchers=bool(by_name))
        each = SourceCompiler(compiler, self.soc, Path.cwd(), self.mode == "cpu", settings, self.options)

        def compile_one(source: Path) -> Compiled:
            output, flags = objects[source], each.flags_for(source, given)
            try:
                return each.compile(source, output, flags)
            except CompileError as error:
                header = self._lacking_header(compiler, error, output.with_suffix(".tiling"))
            return each.compile(source, output, [*flags, "-include", str(header)])

        compiled = compiler.each(compile_one, objects)
        for warnings in filter(None, (one.warnings for one in compiled)):
            print(warnings, file=sys.stderr)
        # A file that another includes is in the program already.
        included = {path for source, one in zip(objects, compiled, strict=True) for path in one.inputs - {source}}
        try:
            link_program(compiler, self.soc, [objects[source] for source in objects if source not in included], library)
        except CompileError as error:
            told = explain(str(error), Path.cwd())
            raise advised(told, "" if isinstance(told, MissingApi) else self._link_advice(str(error))) from None

    def _lacking_header(self, compiler: Compiler, error: CompileError, folder: Path) -> Path:
        """With the struct that a project's kernel expects of its build. Any other fault is raised."""
        if DEFAULT_STRUCT not in full_text(error):
            raise error
        for named in dict.fromkeys(re.findall(r"^(.+?):\d+:\d+: (?:error|note)", full_text(error), re.MULTILINE)):
            if header := tiling_header(compiler, Path(os.path.abspath(named)), self.soc, folder):
                return header
        raise advised(error, _NO_TILING_STRUCT) from None

    def _link_advice(self, message: str) -> str:
        if "undefined " not in message:
            return ""
        other = "npu" if self.mode == "cpu" else "cpu"
        return f"Name every source. If the code is for the other style, pass --mode {other}."

    def _judge(self, status: int, library: Path, journal: Path) -> DirectRun:
        run = DirectRun(status)
        for event in read_events(journal):
            if event["kind"] == "finding":
                run.findings.append(event["finding"])
            elif event["kind"] == "launch":
                run.launches += 1
            elif event["kind"] == "effect":
                run.is_idle = not event["has_worked"]
            elif event["kind"] == "refusal" and event["fatal"]:
                run.refused = run.refused or event["function"]
            elif event["kind"] == "fault":
                crash = crash_finding(event, "the program", library, Path.cwd(), self.sources[0].absolute())
                if self.mode == "npu" and crash.message.startswith("invalid memory"):
                    crash = replace(crash, details=(*crash.details, _DEVICE_POINTER))
                print(crash, file=sys.stderr)
                run.findings.append(crash)
        return run
