"""What GoogleTest files are built with: precompiled headers, the context builders, and a listener that reports."""

import functools
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from opsrepo.model.errors import UsageError
from opsrepo.model.soc import Soc
from opsrepo.toolchain.compiler import Argument, CompileError, Compiler
from opsrepo.toolchain.host_side.library import HOST
from opsrepo.toolchain.kernels.sdk import kernel_part
from opsrepo.toolchain.parts import SDK, Part, compile_sdk_sources
from opsrepo.toolchain.programs.parts import (
    CPU_STYLE_MACROS,
    PROGRAM,
    PROGRAM_SOURCES,
    guarded_main,
    host_include_flags,
    link_program,
    program_flags,
    support_part,
)

_INCLUDE = SDK / "testing" / "include"
_HOST_HEADER = "opsrepo/testing/host_tests.h"
_KERNEL_HEADER = "opsrepo/testing/kernel_tests.h"
_ARCHIVE = "libopsrepo_testing.a"
_INCLUDES = (f"-I{_INCLUDE}", f"-I{SDK / 'host' / 'include' / 'base' / 'context_builder'}")

_TEST_FLAGS = ("-O0", "-w")
"""As in CANN's build. Optimising GoogleTest's macros would double the compile time."""

_SYSTEM_HEADERS = {
    "gtest/": ("GoogleTest", "libgtest-dev", "gtest-devel"),
    "gmock/": ("GoogleMock", "libgmock-dev", "gmock-devel"),
    "nlohmann/": ("nlohmann/json", "nlohmann-json3-dev", "nlohmann-json-devel"),
}


def how_to_install(folder: str) -> str:
    name, debian, euler = _SYSTEM_HEADERS[folder]
    return f"{name} is not installed. Debian, Ubuntu: apt install {debian}; openEuler: dnf install {euler}."


def missing_package(message: str) -> str | None:
    """What to install, if a compiler's message is about a header that the system should have."""
    found = re.search(rf"({'|'.join(_SYSTEM_HEADERS)})[\w./-]+(: No such file|' file not found)", message)
    return how_to_install(found[1]) if found else None


@dataclass(frozen=True)
class TestKit:
    __test__ = False

    compiler: Compiler
    googletest: Path
    """The library. It is in the parts' fingerprints, because a precompiled header does not notice an upgrade."""
    has_mocks: bool

    @classmethod
    def find(cls, compiler: Compiler) -> "TestKit":
        googletest = _library(compiler, "gtest")
        if googletest is None:
            raise UsageError(how_to_install("gtest/"))
        return cls(compiler, googletest, _library(compiler, "gmock") is not None)

    @functools.cached_property
    def host_part(self) -> Part:
        inputs = (Path(__file__), SDK / "testing", self.googletest, *PROGRAM.inputs, *HOST.inputs)
        return Part("host-tests", inputs, self._build_host_part)

    def kernel_part(self, soc: Soc) -> Part:
        base, build = kernel_part(soc), functools.partial(self._build_kernel_part, soc)
        return Part(f"{base.name}-tests", (*self.host_part.inputs, *support_part(soc).inputs), build, base.generated)

    def host_flags(self) -> list[str]:
        return [*self._host_flags(), "-include", _HOST_HEADER]

    def kernel_flags(self, soc: Soc) -> list[str]:
        return [*self._kernel_flags(soc), "-include", _KERNEL_HEADER]

    def link_host_test(self, inputs: Iterable[Argument], output: Path) -> None:
        self.compiler.link([*self._link_line(inputs), *guarded_main(self.compiler), "-ldl"], output)

    def link_kernel_test(self, soc: Soc, inputs: Iterable[Argument], output: Path) -> None:
        link_program(self.compiler, soc, self._link_line(inputs), output)

    def _link_line(self, inputs: Iterable[Argument]) -> list[Argument]:
        return [
            # A test may include one of the operator's sources. In CANN's build, too, the test's copy wins.
            "-Wl,--allow-multiple-definition",
            "-Wl,--wrap=system,--wrap=popen,--wrap=pclose,--undefined=__wrap_system",
            *inputs,
            self.host_part.folder(self.compiler) / _ARCHIVE,
            *(["-lgmock"] if self.has_mocks else []),
            "-lgtest",
        ]

    def _host_flags(self) -> list[str]:
        return [
            f"-I{self.host_part.folder(self.compiler) / 'include'}",
            *_INCLUDES,
            *host_include_flags(self.compiler),
            f"-I{SDK / 'base' / 'include'}",
            *self.host_part.prefix_maps(self.compiler),
            *("-gdwarf-4", "-g1", "-pthread", "-fvisibility=hidden", *_TEST_FLAGS),
        ]

    def _kernel_flags(self, soc: Soc) -> list[str]:
        return [
            f"-I{self.kernel_part(soc).folder(self.compiler) / 'include'}",
            *program_flags(self.compiler, soc),
            *self.kernel_part(soc).prefix_maps(self.compiler, "opsrepo/toolkit"),
            *_INCLUDES,
            *CPU_STYLE_MACROS,
            *_TEST_FLAGS,
        ]

    def _build_host_part(self, compiler: Compiler, folder: Path) -> None:
        HOST.ensure(compiler)
        self._precompile(_HOST_HEADER, folder, self._host_flags())
        sources = sorted((SDK / "testing" / "src").glob("*.cpp"))
        flags = [*self.host_flags(), "-g0", f"-I{PROGRAM_SOURCES}"]
        compiler.archive(compile_sdk_sources(compiler, sources, folder, flags), folder / _ARCHIVE)

    def _build_kernel_part(self, soc: Soc, compiler: Compiler, folder: Path) -> None:
        HOST.ensure(compiler)
        kernel_part(soc).ensure(compiler)
        self._precompile(_KERNEL_HEADER, folder, self._kernel_flags(soc))

    def _precompile(self, header: str, folder: Path, flags: Sequence[str]) -> None:
        try:
            self.compiler.compile(_INCLUDE / header, folder / "include" / f"{header}.gch", ["-c", *flags])
        except CompileError as error:
            if advice := missing_package(str(error)):
                raise UsageError(advice) from None
            raise


def _library(compiler: Compiler, name: str) -> Path | None:
    for file in (f"lib{name}.so", f"lib{name}.a"):
        printed = compiler.run([*compiler.command, f"-print-file-name={file}"], "cannot ask the compiler")
        candidates = [printed, *(os.path.join(folder, file) for folder in ("/usr/local/lib", "/usr/local/lib64"))]
        if found := next((path for path in candidates if os.path.isabs(path) and os.path.isfile(path)), None):
            return Path(found).resolve()
    return None
