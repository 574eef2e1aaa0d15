"""What tests of aclnn functions are built with: a precompiled header, and an executor that launches nothing."""

import functools
import sysconfig
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from opsrepo.toolchain.compiler import Argument, Compiler
from opsrepo.toolchain.host_side.library import HOST
from opsrepo.toolchain.host_side.opdev import OPDEV, opdev_flags, support_objects, toolkit_flags
from opsrepo.toolchain.parts import SDK, Part, compile_sdk_sources
from opsrepo.toolchain.programs.parts import PROGRAM
from opsrepo.toolchain.programs.unit_tests import TestKit
from opsrepo.toolchain.run_path import run_path_flags
from opsrepo.toolchain.toolkits.acl import ACL, acl_libraries

_SDK = SDK / "testing" / "api"
_HEADER = "opsrepo/testing/api_tests.h"


@dataclass(frozen=True)
class ApiKit:
    kit: TestKit

    @functools.cached_property
    def part(self) -> Part:
        return Part("api-tests", (Path(__file__), _SDK, self.kit.googletest, *OPDEV.inputs), self._build)

    @property
    def link_parts(self) -> tuple[Part, ...]:
        return HOST, ACL, OPDEV, PROGRAM, self.kit.host_part, self.part

    def flags(self, compiler: Compiler, root: Path, stub_dir: Path, include_dirs: Iterable[Path]) -> list[str]:
        """For tests, helpers and the operator's sources alike: a stub may number the SoCs in its own way."""
        return [
            f"-I{self.part.folder(compiler) / 'include'}",
            *("-include", _HEADER),
            *opdev_flags(compiler, root, [_SDK / "include", stub_dir, *include_dirs]),
            *self.part.prefix_maps(compiler),
            # The helpers of ops-math include Python.h.
            *("-idirafter", sysconfig.get_path("include")),
            # As in CANN's build.
            *("-w", "-fno-access-control"),
        ]

    def link(self, objects: Sequence[Path], output: Path) -> None:
        """Of two definitions the earlier wins, so a repository's stubs take the place of the toolkit's functions."""
        compiler = self.kit.compiler
        libraries = acl_libraries(compiler)
        with tempfile.TemporaryDirectory(prefix="opsrepo-link-") as work_dir:
            inputs: list[Argument] = [
                "-Wl,--wrap=OpsrepoAskV1,--wrap=OpsrepoRunExecutor",
                *objects,
                *support_objects(compiler, objects, Path(work_dir)),
                self.part.folder(compiler) / "objects" / "no_launches.o",
                *libraries,
                # RPATH, unlike RUNPATH, beats LD_LIBRARY_PATH, which may name a real CANN.
                *("-Wl,--gc-sections,--disable-new-dtags", *run_path_flags(libraries[0].parent, output)),
            ]
            self.kit.link_host_test(inputs, output)

    def _build(self, compiler: Compiler, folder: Path) -> None:
        flags = [f"-I{_SDK / 'include'}", *toolkit_flags(compiler, folder), *self.part.prefix_maps(compiler)]
        compiler.compile(_SDK / "include" / _HEADER, folder / "include" / f"{_HEADER}.gch", ["-c", *flags])
        compile_sdk_sources(compiler, sorted((_SDK / "src").glob("*.cpp")), folder, flags)
