"""What a kernel's build needs from outside its own folder."""

import re
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from opsrepo.build.context import BuildContext
from opsrepo.build.engine.step import StepTask
from opsrepo.build.state import HEADER_SUFFIXES
from opsrepo.model.errors import UsageError
from opsrepo.model.tiling import TilingStruct
from opsrepo.project.operator import Operator
from opsrepo.toolchain.compiler import Compiled
from opsrepo.toolchain.host_side.library import describe_tiling_structs

if TYPE_CHECKING:
    from opsrepo.build.operators.operator import OperatorBuild

_FROM_NEIGHBOUR = re.compile(rb'#\s*include\s*"(?:\./)?(?:\.\./)+(\w+)/')


def kernel_folders(context: BuildContext, operator: Operator) -> dict[str, Path]:
    """What lies beside the kernel in CANN's build: other operators' op_kernel/, and the repository's as `inc`."""
    places = (base / "common" / "inc" / "op_kernel" for base in (context.repository.operators_root, context.root))
    shared = next(filter(Path.is_dir, places), None)
    operators = {each.folder.name: each for each in reversed(context.related(operator))}
    # A whole repository is built at once, so a kernel may include from an operator that is no dependency.
    pending, asked = [operator], {"inc", "common", "op_host", "op_kernel"}
    for each in pending:
        for name in sorted(_named_neighbours(each.folder / "op_kernel") - asked):
            asked.add(name)
            if found := operators.get(name) or _operator_named(context, name, operator):
                operators[name] = found
                pending.append(found)
    is_alone = len(operators) == 1 and len(pending) == 1
    folders = {} if is_alone else {name: each.folder / "op_kernel" for name, each in operators.items()}
    return ({"inc": shared} if shared else {}) | dict(sorted(folders.items()))


def _named_neighbours(folder: Path) -> set[str]:
    files = [path for path in folder.rglob("*") if path.suffix in (".cpp", *HEADER_SUFFIXES) and path.is_file()]
    own = {path.parent.name for path in files}
    return {name.decode() for path in files for name in _FROM_NEIGHBOUR.findall(path.read_bytes())} - own


def _operator_named(context: BuildContext, name: str, beside: Operator) -> Operator | None:
    try:
        return context.repository.find(name, beside.tree == "experimental")
    except UsageError:
        return None


class HostStructs:
    """The structs that host code registers. Most kernels bring their own, so it is compiled only when one asks."""

    def __init__(self, build: "OperatorBuild", folder: Path) -> None:
        self._build = build
        self._steps = [build.define_step(), *build.registering_steps("tiling")]
        self._folder = folder
        self._lock = threading.Lock()
        self._structs: Mapping[str, TilingStruct] | None = None
        self.compiled: list[Compiled] = []

    @property
    def key(self) -> str:
        """For the `settings` of a step that may ask."""
        return " ".join([*(step.name for step in self._steps), self._build.place("host").key])

    def __call__(self) -> Mapping[str, TilingStruct]:
        context = self._build.context
        with self._lock:
            if self._structs is None:
                self.compiled = [StepTask(step, {}, context.build_dir).run_inside() for step in self._steps]
                objects = [path for step in self._steps for path in step.outputs if path.suffix == ".o"]
                self._structs = describe_tiling_structs(context.compiler, objects, self._folder, context.root)
            return self._structs
