"""Runs the host's C++ compiler."""

import contextvars
import copy
import os
import re
import shlex
import sys
import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import TypeVar

from opsrepo.files import decode_text, replacing
from opsrepo.model.errors import OpsrepoError, UsageError
from opsrepo.toolchain.header_search import AmbiguousHeader, folder_of_missing, record_misses, refuse_lucky_finds
from opsrepo.toolchain.launcher import LAUNCHER_VARIABLE, find_compiler, launched, launcher_from
from opsrepo.toolchain.processes import end_tools, run_tool

Argument = str | Path
Item = TypeVar("Item")
Result = TypeVar("Result")

VERBOSE_VARIABLE = "OPSREPO_VERBOSE"

AS_C = "-xc"
"""Among the flags of a compilation: the source is C."""
COMMON_FLAGS = (
    *("-std=c++17", "-fPIC", "-pipe"),
    *("-ffp-contract=off", "-fsigned-char"),  # or results would depend on the host's processor
    "-fno-strict-aliasing",  # real kernels pun pointers
    "-gno-column-info",  # columns differ under distcc, which compiles preprocessed text
)
_CLANG_FLAGS = ("-Wno-invalid-source-encoding", "-Wno-unknown-warning-option")
"""Else clang++ warns of every GBK string, __FILE__ included, and of each warning that only g++ knows."""

_KNOWN_SUFFIXES = (".cpp", ".cc", ".cxx", ".c", ".h")
_SEARCH_VARIABLES = ("CPATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "COMPILER_PATH", "GCC_EXEC_PREFIX")
_SYSTEM_HEADER = re.compile(r"/usr/include/|/include/c\+\+/|/lib\w*/(?:gcc|clang)/|/lib/llvm-\d+/")
"""The compiler's own idea is too wide: it takes in CPLUS_INCLUDE_PATH, and all below `#pragma GCC system_header`."""
_STARVED = re.compile(
    r"No space left on device|Disk quota exceeded|File too large|signal terminated program|terminated with signal"
    r"|virtual memory exhausted|out of memory allocating"
)


class ToolFailed(OpsrepoError):
    """A build tool was killed, or ran out of disk or memory. That says nothing about the source."""


class CompileError(OpsrepoError):
    """The compiler or linker refused. The message holds what it printed."""


@dataclass(frozen=True)
class Compiled:
    inputs: frozenset[Path]
    """Every file that the compiler read, outside the system's folders."""
    warnings: str = ""


class Compiler:
    """One compiler, and a limit on how many copies of it run at once. Safe to share between threads."""

    def __init__(
        self,
        jobs: int | None = None,
        flags: Sequence[str] = (),
        launcher: Sequence[str] | None = None,
        verbose: bool = False,
    ) -> None:
        self.command, implied = find_compiler()
        self.jobs = jobs or len(os.sched_getaffinity(0))
        self.flags = tuple(flags)
        """The user's extra flags for operator sources, such as -O3. The toolkit's own parts are built without."""
        if launcher is None:
            launcher = launcher_from(os.environ.get(LAUNCHER_VARIABLE, ""), LAUNCHER_VARIABLE) or implied
        self.launcher = tuple(launcher)
        self.verbose = verbose
        self._slots = threading.BoundedSemaphore(self.jobs)
        self._repository: Path | None = None

    def for_repository(self, root: Path) -> "Compiler":
        """One that looks through `root` for a header that is on no include path. It shares the job slots."""
        other = copy.copy(self)
        other._repository = root
        return other

    def with_flags(self, flags: Iterable[str]) -> "Compiler":
        """One with further flags for operator sources. It shares the job slots."""
        other = copy.copy(self)
        other.flags = (*self.flags, *flags)
        return other

    @cached_property
    def identity(self) -> str:
        """Changes when the compiler is upgraded or swapped, and costs no process to compute."""
        binary = Path(self.command[0]).resolve()
        status = binary.stat()
        variables = "".join(f" {name}={os.environ[name]}" for name in _SEARCH_VARIABLES if os.environ.get(name))
        return f"{binary} {status.st_size} {status.st_mtime_ns} {shlex.join(self.command[1:])}{variables}"

    @cached_property
    def is_clang(self) -> bool:
        return "clang" in os.path.basename(os.path.realpath(self.command[0]))

    @property
    def own_flags(self) -> tuple[str, ...]:
        """What this make of compiler needs."""
        return _CLANG_FLAGS if self.is_clang else ()

    @property
    def major_version(self) -> int:
        return _major_version(tuple(self.command))

    def compile(
        self,
        source: Path,
        output: Path,
        flags: Iterable[Argument],
        cwd: Path | None = None,
        link_flags: Sequence[Argument] = (),
    ) -> Compiled:
        """Compiles one file. `flags` holds -c, -S or -E unless it is linked. `output` appears whole or not at all."""
        flags, found = list(flags), list[Path]()
        while cwd and cwd == self._repository:
            try:
                compiled = self._compile(source, output, flags, cwd, link_flags)
                record_misses(flags, compiled.inputs, cwd)
                refuse_lucky_finds(found, compiled.inputs, cwd)
                return compiled
            except AmbiguousHeader as ambiguity:
                output.unlink()
                raise CompileError(f"cannot compile {source}: {ambiguity}") from None
            except CompileError as error:
                try:
                    folder = folder_of_missing(str(error), cwd)
                except AmbiguousHeader as ambiguity:
                    raise CompileError(f"{error}\n{ambiguity}") from None
                if folder is None or f"-idirafter{folder}" in flags:
                    raise
                flags.append(f"-idirafter{folder}")
                found.append(folder)
        return self._compile(source, output, flags, cwd, link_flags)

    def _compile(
        self, source: Path, output: Path, flags: list[Argument], cwd: Path | None, link_flags: Sequence[Argument]
    ) -> Compiled:
        if self.is_clang:
            _refuse_ambiguous_maps(flags)
            flags = _without_quoted_includes(flags)
        with replacing(output) as temporary:
            depfile, compiled = (temporary.with_name(f"{temporary.name}.{suffix}") for suffix in "do")
            arguments: list[Argument] = [*COMMON_FLAGS, _level_macro(flags), "-MD", "-MT", "out", "-MF", depfile]
            if AS_C in flags:
                arguments = [AS_C, *(each for each in arguments if not str(each).startswith("-std="))]
                flags = [each for each in flags if each != AS_C]
            elif source.suffix not in _KNOWN_SUFFIXES:
                arguments.append("-xc++")
            arguments += [source, *flags, *self.own_flags]
            failure = f"cannot compile {source}"
            try:
                if link_flags:
                    # Launchers leave a command that also links to the local compiler, and it would link a sanitizer.
                    warnings = self.launch([*arguments, "-c", "-o", compiled], failure, cwd)
                    self.run([*self.command, compiled, *self.flags, *link_flags, "-o", temporary], failure, cwd)
                elif ("-c" in flags or "-S" in flags) and output.suffix != ".gch":
                    warnings = self.launch([*arguments, "-o", temporary], failure, cwd)
                else:
                    warnings = self.run([*self.command, *arguments, "-o", temporary], failure, cwd)
                names = _prerequisites(os.fsdecode(depfile.read_bytes()))
            finally:
                depfile.unlink(missing_ok=True)
                compiled.unlink(missing_ok=True)
        folder = str(cwd or Path.cwd())
        own = (name for name in names if not is_system_header(name, folder))
        return Compiled(frozenset(_plain_path(os.path.join(folder, name)) for name in own), warnings)

    def launch(self, arguments: Sequence[Argument], failure: str, cwd: Path | None = None) -> str:
        """Runs the compiler through the launcher, if there is one."""
        command, environment = launched(self.launcher, self.command) if self.launcher else (self.command, None)
        return self.run([*command, *arguments], failure, cwd, environment)

    def link(self, arguments: Iterable[Argument], output: Path) -> None:
        with replacing(output) as temporary:
            self.run([*self.command, *arguments, "-o", temporary], f"cannot link {output.name}")

    def archive(self, objects: Iterable[Path], output: Path) -> None:
        with replacing(output) as temporary:
            self.run(["ar", "rcsD", temporary, *objects], f"cannot write {output.name}")

    def run(
        self,
        command: Sequence[Argument],
        failure: str,
        cwd: Path | None = None,
        environment: dict[str, str] | None = None,
    ) -> str:
        """Runs a build tool in one of the job slots, and returns what it printed."""
        with self._slots:
            if self.verbose:
                sys.stderr.write(f"{shlex.join(map(str, command))}\n")
            try:
                status, output = run_tool(command, cwd, environment)
            except OSError as error:
                raise ToolFailed(f"{failure}: cannot run {command[0]}: {error.strerror}.") from None
        printed = decode_text(output).rstrip()
        if status != 0:
            kind = ToolFailed if status < 0 or _STARVED.search(printed) else CompileError
            raise kind(f"{failure}:\n{printed or f'{command[0]} ended with status {status}.'}")
        return printed

    def each(self, work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        """Maps `work` over `items` in parallel. The first failure is raised, and work not yet begun is dropped."""
        items = list(items)
        if len(items) < 2:
            return [*map(work, items)]
        from concurrent.futures import ThreadPoolExecutor

        pool = ThreadPoolExecutor(self.jobs)
        try:
            context = contextvars.copy_context()
            return list(pool.map(lambda item: context.copy().run(work, item), items))
        except KeyboardInterrupt:
            pool.shutdown(wait=False, cancel_futures=True)
            end_tools()
            raise
        finally:
            pool.shutdown(cancel_futures=True)


def is_system_header(name: str, project: str) -> bool:
    return not name.startswith(f"{project}/") and _SYSTEM_HEADER.search(name) is not None


@cache
def _major_version(command: tuple[str, ...]) -> int:
    found = re.match(rb"\d+", run_tool([*command, "-dumpversion"], None, None)[1])
    return int(found[0]) if found else 0


def _refuse_ambiguous_maps(flags: Iterable[Argument]) -> None:
    """clang++ ends the folder at its first '=', and findings would then name files that do not exist."""
    for flag in map(str, flags):
        folder = flag.removeprefix("-ffile-prefix-map=").rpartition("=")[0]
        if flag.startswith("-ffile-prefix-map=") and "=" in folder:
            raise UsageError(f"{folder}: clang++ garbles a path that holds '='. Rename the folder, or use g++.")


def _without_quoted_includes(flags: Sequence[Argument]) -> list[Argument]:
    """clang++ turns -include into an #include line, which a quote in a folder's name would end."""
    changed: list[Argument] = []
    for flag in flags:
        if changed[-1:] == ["-include"] and '"' in str(flag):
            changed[-1:] = [f"-iquote{Path(flag).parent}", "-include", Path(flag).name]
        else:
            changed.append(flag)
    return changed


def _level_macro(flags: Sequence[Argument]) -> str:
    """Makes g++ refuse a header that was precompiled at another level. It would take -O1's at -O2, and may crash."""
    levels = [flag[2:] for flag in map(str, flags) if flag.startswith("-O")]
    return f"-DOPSREPO_OPTIMISATION={levels[-1] if levels else 0}"


def _plain_path(name: str) -> Path:
    """Without "..", which after a symbolic link does not lead back to the folder that holds the link."""
    plain = os.path.normpath(name)
    if "/../" in name and (real := os.path.realpath(name)) != os.path.realpath(plain):
        return Path(real)
    return Path(plain)


def _prerequisites(rule: str) -> list[str]:
    """The file names after the colon of the Makefile rule that -MD writes."""
    names = re.findall(r"(?:\\[ \t#]|[^ \t\n])+", rule.removeprefix("out:").replace("\\\n", " "))
    return [re.sub(r"\\([ \t#])", r"\1", name).replace("$$", "$") for name in names]
