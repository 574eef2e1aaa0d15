"""Finds an operator's examples, and tells which of them are for a SoC."""

import re
from pathlib import Path
from typing import Literal

from opsrepo.model.soc import Soc
from opsrepo.project.recipe import matching

Mode = Literal["eager", "graph"]

_PREFIXES: dict[Mode, str] = {"eager": "test_aclnn_", "graph": "test_geir_"}

_ARCHITECTURE_FOLDERS = {2201: ("arch22", "arch32")}
"""Where the folder's name is not just the first two digits."""


def find_examples(operator_folder: Path, mode: Mode) -> list[Path]:
    """For every SoC."""
    found = matching(operator_folder / "examples", f"**/{_PREFIXES[mode]}*.cpp")
    if not found and mode == "eager":
        # A few operators' functions begin with acl alone, and their examples are named after them.
        found = matching(operator_folder / "examples", "**/test_acl_*.cpp")
    return [path for path in found if "CMakeFiles" not in path.parts]


def is_for_another_chip(path: Path, soc: Soc) -> bool:
    """A file in a folder such as arch35 is for the SoCs of that architecture. Any other is for all."""
    ours = _ARCHITECTURE_FOLDERS.get(soc.npu_arch, (f"arch{soc.npu_arch // 100}",))
    return re.fullmatch(r"arch\d+", path.parent.name) is not None and path.parent.name not in ours
