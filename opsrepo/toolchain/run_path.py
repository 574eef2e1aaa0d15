"""Tells a program where its libraries are."""

import os
from pathlib import Path

from opsrepo.model.errors import UsageError


def run_path_flags(folder: Path, program: Path) -> list[str]:
    """The loader splits the path at each ':' before it puts in $ORIGIN, so one that the two share does no harm."""
    entry = str(folder)
    if ":" in entry:
        entry = f"$ORIGIN/{os.path.relpath(folder.resolve(), program.parent.resolve())}"
    if ":" in entry:
        raise UsageError(
            f"{folder} holds ':', which separates the folders where a program looks for libraries. "
            "Move it, or if it is in the cache, set OPSREPO_CACHE to another folder."
        )
    return ["-Xlinker", f"-rpath={entry}"]


def runtime_libraries(lib64: Path, output: Path) -> list[str | Path]:
    """Ends the link line of a program or a library that calls ACL."""
    return [
        *(
            "-Wl,--push-state,--as-needed",
            lib64 / "libnnopbase.so",
            lib64 / "libascendcl.so",
            "-ldl",
            "-Wl,--pop-state",
        ),
        # RPATH, unlike RUNPATH, beats LD_LIBRARY_PATH, which may name a real CANN.
        *("-Wl,--disable-new-dtags", *run_path_flags(lib64, output), "-pthread"),
    ]
