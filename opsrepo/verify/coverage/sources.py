"""Which files count as an operator's own."""

import re
from collections.abc import Collection
from pathlib import Path

from opsrepo.files import read_text
from opsrepo.model.soc import Soc
from opsrepo.project.examples import is_for_another_chip
from opsrepo.project.operator import Operator
from opsrepo.toolchain.cpp_text import code_only

_LEFT_OUT = ("tests", "examples", "op_graph", "build", "build_out")
_FUNCTION_BODY = re.compile(r"\)\s*(?:const\s*)?\{[^}]*;")


def is_measured(path: Path, operator: Operator) -> bool:
    """`path` is resolved. A definition runs while the operator is built, and not in a case."""
    folder = operator.folder.resolve()
    is_inside = path.is_relative_to(folder) and path.relative_to(folder).parts[0] not in _LEFT_OUT
    return is_inside and not path.name.endswith("_def.cpp")


def unmeasured_sources(operator: Operator, soc: Soc, measured: Collection[Path]) -> list[Path]:
    """Those of its kernel and its tiling. The compiler says nothing of one whose templates are never used."""
    kernel = (path for path in (operator.folder / "op_kernel").rglob("*") if path.suffix in (".h", ".hpp", ".cpp"))
    paths = {*(path for path in kernel if not is_for_another_chip(path, soc)), *operator.tiling_sources(soc)}
    texts = {
        path: code_only(read_text(path)) for path in paths if path.is_file() and is_measured(path.resolve(), operator)
    }
    entries = {path for path, text in texts.items() if "__global__" in text}
    # Beside an entry that was compiled, the others are for other chips.
    foreign = entries if any(path.resolve() in measured for path in entries) else set()
    lacking = (path for path in texts.keys() - foreign if path.resolve() not in measured)
    return sorted(path for path in lacking if _FUNCTION_BODY.search(texts[path]))
