"""Puts a stand-in for the toolkit's closed library of tilers beside a library that asks for it."""

from pathlib import Path

from opsrepo.build.step import StepResult
from opsrepo.toolchain.compiler import Compiler
from opsrepo.toolchain.parts import SDK

_SOURCE = SDK / "acl" / "legacy" / "comm_legacy.cpp"
_NAME = "libophost_comm_legacy.so"


def add_legacy_library(compiler: Compiler, library: Path) -> StepResult:
    """Operators look for it near their own library, provided that has the name which CANN's build gives it."""
    if _NAME.encode() not in library.read_bytes():
        return StepResult()
    stand_in = library.with_name(_NAME)
    compiler.link(["-shared", "-fPIC", _SOURCE], stand_in)
    return StepResult(outputs=frozenset({stand_in}))
