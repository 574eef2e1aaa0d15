"""Tells whether a repository's build.sh is one that needs a real CANN. The script is read, and never run."""

import re
from dataclasses import dataclass
from pathlib import Path

from opsrepo.files import read_text
from opsrepo.model.errors import OpsrepoError
from opsrepo.project.repository import is_standalone

_COMMENT = re.compile(r"(?:^|\s)#.*")
_SOURCED = re.compile(r"""^\s*(?:source|\.)\s+["']?(?:\$\{?\w+\}?["']?/|\$\(.*\)["']?/)?([\w./-]+)""", re.MULTILINE)
_USES_THE_TOOLKIT = re.compile(r"\bASCEND_\w*(?:PATH|HOME|DIR)\b|\bbisheng\b|/Ascend/")
_CALLS_OPSREPO = re.compile(r"(?<![\w/.-])opsrepo(?![\w/])|-m opsrepo|/bin/opsrepo")


@dataclass(frozen=True)
class CannScript:
    text: str
    instead: str


def cann_script(root: Path) -> CannScript | None:
    """None for a standalone project, whose script finds the emulated toolkit's cmake."""
    path = root / "build.sh"
    code = _code(path)
    code += "".join(_code(root / name.lstrip("/")) for name in _SOURCED.findall(code))
    if _CALLS_OPSREPO.search(code) or not (_USES_THE_TOOLKIT.search(code) and "cmake" in code) or is_standalone(root):
        return None
    return CannScript(
        f"{path} is CANN's: it builds for a real NPU with CANN's toolkit, and does not use opsrepo",
        "type `opsrepo` in place of `bash build.sh`, as in `opsrepo --pkg --ops=NAME` "
        "or `opsrepo --run_example NAME eager`",
    )


def _code(script: Path) -> str:
    try:
        return _COMMENT.sub("", read_text(script)) + "\n" if script.is_file() else ""
    except (OpsrepoError, OSError):
        return ""
