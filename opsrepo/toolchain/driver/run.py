"""Carries out a command of `bisheng`."""

import os
import re
import sys
import tempfile
from pathlib import Path

from opsrepo.files import write_file
from opsrepo.model.errors import UsageError
from opsrepo.model.soc import Soc
from opsrepo.toolchain.compiler import AS_C, Argument, Compiled, Compiler
from opsrepo.toolchain.driver.arguments import Command, Source, for_make

_LINES = ("-gdwarf-4", "-g1")
"""For findings about a host source's calls."""
_OLDER_STANDARD = re.compile(r"-std=(?:c|gnu)\+\+(?:98|0.|1[14y])")
"""Ascend C is C++17 at least, whatever a project sets for its host code."""


class Driver:
    def __init__(self, command: Command, compiler: Compiler, toolkit: Path) -> None:
        self._command = command
        self._compiler = compiler
        self._toolkit = toolkit

    def run(self) -> None:
        command = self._command
        is_linked = command.product in ("program", "shared", "archive")
        if not (command.sources or (is_linked and any(word[:1] != "-" for word in map(str, command.link_line)))):
            raise UsageError("no source is named. For example: bisheng add.asc -o demo --npu-arch=dav-2201")
        if command.output and len(command.sources) > 1 and not is_linked:
            raise UsageError("-o names one file, but there are several sources. Compile each by itself.")
        if command.output and any(os.path.abspath(command.output) == str(each.path) for each in command.sources):
            raise UsageError(f"-o {command.output} would overwrite a source. Name another file.")
        with tempfile.TemporaryDirectory(prefix="opsrepo-bisheng-") as name:
            objects = {each: Path(name, f"{at}-{each.path.stem}.o") for at, each in enumerate(command.sources)}
            read = self._compiler.each(lambda source: self._compile(source, objects[source]), objects)
            for warnings in filter(None, (each.warnings for each in read)):
                print(warnings, file=sys.stderr)
            if is_linked:
                output = command.output or Path("a.out")
                self._link([objects[each] if isinstance(each, Source) else each for each in command.link_line], output)
                self._write_dependencies(output, {path for each in read for path in each.inputs})
            else:
                for (source, made), each in zip(objects.items(), read, strict=True):
                    self._deliver(source, made, each)

    def _deliver(self, source: Source, made: Path, read: Compiled) -> None:
        product, output = self._command.product, self._command.output
        if product == "text" and output is None:
            sys.stdout.buffer.write(made.read_bytes())
        elif product in ("text", "object") and str(output) != os.devnull:
            output = output or Path(f"{source.path.stem}.o")
            # Make goes by the time, so an equal object must be written too.
            output.unlink(missing_ok=True)
            write_file(output, made.read_bytes())
            self._write_dependencies(output, set(read.inputs))

    def _compile(self, source: Source, output: Path) -> Compiled:
        # The toolkit's copies of our headers would be read beside the originals.
        ours = (
            f"{flag}{folder}/" for flag in ("-I", "-isystem") for folder in {self._toolkit, self._toolkit.resolve()}
        )
        copies, vendors = tuple(ours), f"{self._toolkit}/opp/"
        flags = [each for each in self._command.compile_flags if not each.startswith(copies) or vendors in each]
        if not self._compiler.is_clang:
            # The chip's compiler is a clang, and g++ warns of other things.
            flags = [each for each in flags if not each.startswith("-Werror")]
        return (self._compile_ascend_c if source.is_ascend_c else self._compile_host)(source.path, output, flags)

    def _compile_host(self, source: Path, output: Path, flags: list[str]) -> Compiled:
        self._refresh_toolkit()
        stage = "-E" if self._command.product == "text" else "-c"
        folders = [f"-idirafter{self._toolkit / 'include' / name}" for name in ("", "aclnn")]
        return self._compiler.compile(
            source, output, [stage, *[AS_C] * (source.suffix == ".c"), *_LINES, *flags, *folders]
        )

    def _compile_ascend_c(self, source: Path, output: Path, flags: list[str]) -> Compiled:
        from opsrepo.toolchain.programs.launch_headers import write_launch_headers
        from opsrepo.toolchain.programs.parts import merge_objects, parts_for_sources, support_for_kernels
        from opsrepo.toolchain.programs.prologues import Settings
        from opsrepo.toolchain.programs.sources import SourceCompiler

        command, compiler, soc = self._command, self._compiler, self._soc(source)
        flags = [each for each in flags if not _OLDER_STANDARD.fullmatch(each)]
        compiler.each(lambda part: part.ensure(compiler), parts_for_sources(soc))
        settings = Settings.of(flags, command.auto_sync, has_launchers=command.launch_headers is not None)
        each = SourceCompiler(compiler, soc, Path.cwd(), command.is_cpu_style, settings)
        if command.product == "text":
            return compiler.compile(source, output, ["-E", *each.flags_for(source, flags)])
        bare = output.with_suffix(".bare")
        compiled = each.compile(source, bare, each.flags_for(source, flags))
        # Then any linker can take the object, and needs only libascendcl.
        merge_objects(compiler, [bare, *support_for_kernels(compiler, soc)], output)
        if command.launch_headers:
            write_launch_headers(compiled.launchers, command.launch_headers)
        return compiled

    def _soc(self, source: Path) -> Soc:
        if self._command.soc is None:
            raise UsageError(f"{source} is Ascend C, so name its architecture, as in --npu-arch=dav-2201.")
        return self._command.soc

    def _link(self, line: list[Argument], output: Path) -> None:
        from opsrepo.toolchain.run_path import runtime_libraries

        if self._command.product == "archive":
            self._compiler.archive([Path(each) for each in line if str(each).endswith(".o")], output)
            return
        self._refresh_toolkit()
        lib64 = self._toolkit / "lib64"
        kind = ["-shared"] * (self._command.product == "shared")
        ending = [f"-L{lib64}", lib64 / "libtiling_api.a", *runtime_libraries(lib64, output)]
        self._compiler.link([*kind, *line, *ending], output)

    def _refresh_toolkit(self) -> None:
        """After an upgrade its libraries would be older than our headers."""
        from opsrepo.toolchain.toolkits.assembly import ensure_toolkit, is_current

        if not is_current(self._compiler, self._toolkit):
            ensure_toolkit(self._compiler, self._toolkit)

    def _write_dependencies(self, output: Path, read: set[Path]) -> None:
        from opsrepo.toolchain.parts import own_files

        command = self._command
        if command.writes_dependencies and read:
            names = [for_make(str(path)) for path in sorted(own_files(read))]
            rules = [f"{' '.join(command.dependency_targets) or for_make(str(output))}: {' '.join(names)}"]
            rules += [f"{name}:" for name in names if command.has_phony_targets]
            write_file(command.dependency_file or output.with_suffix(".d"), os.fsencode("\n".join([*rules, ""])))
