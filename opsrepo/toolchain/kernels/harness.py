"""The library through which the device runs kernels. A toolkit carries a copy, so its programs need no compiler."""

import os
from pathlib import Path

from opsrepo.fingerprints import fingerprint
from opsrepo.toolchain.compiler import Compiler
from opsrepo.toolchain.parts import SDK, Part, compile_sdk_sources

TOOLKIT_VARIABLE = "OPSREPO_TOOLKIT"
"""Set by a device launcher to the folder that it lies in."""

_INCLUDE = SDK / "kernel" / "include"
_SOURCES = [SDK / "kernel" / "src" / name for name in ("harness.cpp", "remote.cpp", "threads.cpp")]
_INPUTS = (Path(__file__), *_SOURCES, *sorted(_SOURCES[0].parent.glob("*.h")), _INCLUDE / "opsrepo" / "link.h")


def _library_in(folder: Path) -> Path:
    """Named for its sources, so that an upgraded opsrepo never loads the copy that an older one left."""
    return folder / "lib64" / f"libopsrepo_harness-{fingerprint(_INPUTS)[:16]}.so"


def _build(compiler: Compiler, folder: Path) -> None:
    # A fortified longjmp and a shadow stack both refuse a jump to another stack.
    flags = ["-O2", "-U_FORTIFY_SOURCE", "-fcf-protection=none", "-fno-exceptions", f"-I{_INCLUDE}"]
    objects = compile_sdk_sources(compiler, _SOURCES, folder, flags)
    compiler.link(["-shared", "-Wl,--as-needed", *objects, "-lrt"], _library_in(folder))


HARNESS = Part("harness", _INPUTS, _build)


def built_harness(compiler: Compiler) -> Path:
    return _library_in(HARNESS.ensure(compiler))


def find_harness() -> Path:
    """The copy in the toolkit that started this device process, else the cache's."""
    toolkit = os.environ.get(TOOLKIT_VARIABLE)
    if toolkit and (carried := _library_in(Path(toolkit))).is_file():
        return carried
    return built_harness(Compiler())
