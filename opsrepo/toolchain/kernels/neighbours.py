"""CANN compiles kernels from one folder that holds each operator's op_kernel/ under the operator's name.

So a kernel includes a dependency's header as "../other/x.h", or from a subfolder as "../../other/x.h".
"""

import shutil
from collections.abc import Mapping
from pathlib import Path

_DEPTHS = ("_", "_/_", "_/_/_")


def lay_out_neighbours(folder: Path, kernel_folders: Mapping[str, Path], root: Path) -> list[str]:
    """Builds that layout in `folder` from links, and returns the flags with which such includes resolve."""
    shutil.rmtree(folder, ignore_errors=True)
    if not kernel_folders:
        return []
    # Real folders to climb out of: ".." does not go back through a link.
    (folder / _DEPTHS[-1]).mkdir(parents=True)
    flags = [f"-iquote{folder / depth}" for depth in _DEPTHS]
    for name, target in kernel_folders.items():
        (folder / name).symlink_to(target)
        shown = str(target).removeprefix(f"{root}/")
        routes = (f"{folder}/{depth}/{depth.replace('_', '..')}/{name}" for depth in _DEPTHS)
        flags += [f"-ffile-prefix-map={route}/={shown}/" for route in routes]
    return flags
