"""The aclrtlaunch_NAME.h headers that CANN's CMake rules generate, one for each kernel."""

import re
from collections.abc import Iterable
from pathlib import Path

from opsrepo.files import read_text, write_file


def launched_by_name(sources: Iterable[Path]) -> set[str]:
    """The kernels whose headers these name."""
    return {name for source in sources for name in re.findall(r"\baclrtlaunch_(\w+)\.h\b", read_text(source))}


def write_launch_headers(kernels: Iterable[str], folder: Path) -> None:
    for name in kernels:
        lines = f"OPSREPO_LAUNCHER({name});\n#define aclrtlaunch_{name} OPSREPO_BY_NAME({name})\n"
        write_file(folder / f"aclrtlaunch_{name}.h", f'#pragma once\n#include "opsrepo/launch_by_name.h"\n{lines}')
