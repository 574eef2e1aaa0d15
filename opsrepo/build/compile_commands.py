"""build/compile_commands.json, with which editors find the emulated toolkit's headers."""

import contextlib
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from opsrepo.build.context import BuildContext
from opsrepo.build.engine.step import Step
from opsrepo.files import write_file
from opsrepo.model.errors import OpsrepoError
from opsrepo.toolchain.compiler import COMMON_FLAGS, Argument

_ONLY_FOR_THE_COMPILER = ("-f", "--param", "-D__fp16=")
_CHANGE_THE_LANGUAGE = ("-fsigned-char", "-fno-exceptions", "-fPIC")


def update_compile_commands(context: BuildContext, executed: Iterable[Step], planned: Iterable[Step]) -> None:
    """Entries of operators outside this build are kept."""
    path = context.root / "build" / "compile_commands.json"
    entries = {}
    for step in executed if path.exists() else planned:
        # A kernel's flags need its definition, and that may be what failed to build.
        with contextlib.suppress(OpsrepoError, OSError):
            for source, flags in step.editor_commands().items():
                arguments = [*context.compiler.command, *_for_editors([*COMMON_FLAGS, *flags]), "-c", str(source)]
                entries[str(source)] = {"directory": str(context.root), "file": str(source), "arguments": arguments}
    if entries:
        entries = {**_earlier_entries(path), **entries}
        write_file(path, json.dumps([entries[file] for file in sorted(entries)], indent=1) + "\n")


def _for_editors(flags: Iterable[Argument]) -> Iterator[str]:
    """Editors read the code with clang, which calls some of g++'s options errors."""
    for flag in map(str, flags):
        if flag in _CHANGE_THE_LANGUAGE or not flag.startswith(_ONLY_FOR_THE_COMPILER):
            yield flag
    yield "-Wno-unknown-warning-option"


def _earlier_entries(path: Path) -> dict[str, Any]:
    try:
        return {entry["file"]: entry for entry in json.loads(path.read_bytes()) if Path(entry["file"]).exists()}
    except (OSError, ValueError, KeyError, TypeError):
        return {}
