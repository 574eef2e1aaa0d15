"""Puts a stand-in for the toolkit's closed library of tilers beside a library that asks for it."""

from pathlib import Path

from opsrepo.build.engine.step import StepResult
from opsrepo.toolchain.compiler import Compiler
from opsrepo.toolchain.parts import SDK

_SOURCE = SDK / "acl" / "legacy" / "comm_legacy.cpp"
_NAME = "libophost_comm_legacy.so"


def legacy_library_of(library: Path) -> Path | None:
    """Where the stand-in lies, if the library asks for it."""
    return library.with_name(_NAME) if _NAME.encode() in library.read_bytes() else None


def add_legacy_library(compiler: Compiler, library: Path) -> StepResult:
    """Operators look for it near their own library, provided that has the name which CANN's build gives it."""
    if not (stand_in := legacy_library_of(library)):
        return StepResult()
    compiler.link(["-shared", "-fPIC", _SOURCE], stand_in)
    return StepResult(outputs=frozenset({stand_in}))
