"""Builds one operator's folder, and tells whether any of its sources has changed since."""

import json
import os
import time
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from opsrepo.api.forks import delaying_forks, unlocked_cached_property
from opsrepo.build.context import toolkit_folders
from opsrepo.build.engine.runner import BuildFailed, Progress, run_steps
from opsrepo.build.engine.step import Step
from opsrepo.build.operators.checked_tiling import CheckedTiling
from opsrepo.build.operators.graph import GraphBuild, graph_steps
from opsrepo.build.operators.operator import OperatorBuild
from opsrepo.build.state import TaskFiles, headers_in
from opsrepo.fingerprints import stamp
from opsrepo.model.definition import OperatorDefinition
from opsrepo.model.kernel import KernelInfo
from opsrepo.model.tiling import TilingStruct
from opsrepo.package.manifest import PackagedOperator
from opsrepo.project.cmake_syntax import consulted_paths
from opsrepo.toolchain.header_search import ANYWHERE, forget_files
from opsrepo.toolchain.kernels.sdk import kernel_part

_SETTLED_NS = 2 * 10**9
"""A second change within a file system's tick leaves a folder's stamp as it was."""


class SourceTree:
    """Each part is built when it is first asked for."""

    def __init__(self, build: OperatorBuild, progress: Progress | None) -> None:
        self.build = build
        self.source, self.soc, self.folder = build.operator, build.context.soc, build.folder
        self._progress = progress
        folders = [each.folder for each in build.context.related(build.operator)]
        self._stamps = {path: stamp(path) for folder in folders for path in _folders_and_recipes(folder)}
        self._searched: dict[str, tuple[list[int] | None, str]] = {}
        """By folder: its stamp, and what `headers_in` gave."""
        self._telling: dict[str, list[int] | None] = {}
        """Most watched paths do not exist, and the stamps of a few folders tell that they still do not."""
        self._watch_folders(_shadowing_folders(build))
        self._kernels: set[Path] = set()
        self._libraries: dict[str, Sequence[Path]] = {}
        build.context.needs(kernel_part(build.context.soc))
        self._run([build.define_step()])

    @property
    def is_stale(self) -> bool:
        if not self.build.definitions_file.exists():
            return True
        if self._telling and all(stamp(path) == known for path, known in self._telling.items()):
            return self._has_new_headers(each for each in self._searched if ANYWHERE in each)
        paths = (*self._stamps, *(each for each in self._searched if ANYWHERE not in each))
        telling = {path: stamp(path) for path in set(map(_nearest_existing, paths))}
        changed = (each for each, (known, _) in self._searched.items() if ANYWHERE in each or stamp(each) != known)
        if any(stamp(path) != known for path, known in self._stamps.items()) or self._has_new_headers(changed):
            return True
        latest = max((known[0] for known in telling.values() if known), default=0)
        self._telling = telling if latest < time.time_ns() - _SETTLED_NS else {}
        return False

    def _has_new_headers(self, folders: Iterable[str]) -> bool:
        forget_files()
        return any(headers_in(folder) != self._searched[folder][1] for folder in folders)

    def build_for_calls(self) -> BuildFailed | None:
        """Returns why its inference does not build, if it does not: calls that state their outputs need none."""
        build, failure = self.build, None
        build.require_configured()
        inference = build.inference_steps()
        try:
            self._run([build.define_step(), *build.tiling_steps(), *inference])
        except BuildFailed as failed:
            if failed.failures.keys() - {step.name for step in inference}:
                raise
            failure = failed
        build.write_manifest()
        return failure

    def definition(self, op_type: str) -> OperatorDefinition:
        return self.build.packaged()[op_type].definition

    def build_columns(self, definition: OperatorDefinition, columns: Iterable[int]) -> None:
        if definition.type not in self._libraries:
            self._libraries[definition.type] = self.build.kernels.libraries(definition)
        self.build_kernels(self._libraries[definition.type][column] for column in columns)

    def kernel(self, definition: OperatorDefinition, column: int) -> KernelInfo:
        self.build_columns(definition, [column])
        return KernelInfo.from_json(
            json.loads(self._libraries[definition.type][column].with_suffix(".json").read_bytes())
        )

    def tiling_sources(self) -> Sequence[Path]:
        return self.build.sources_with_tiling()

    def checked_library(self) -> Path | None:
        return None if self.source.is_dsl else self.checked.library

    def structs(self) -> Sequence[tuple[str | None, TilingStruct]]:
        return () if self.source.is_dsl else self.checked.structs()

    def narrowing_lines(self) -> Sequence[tuple[Path, int]]:
        return self.checked.narrowing_lines()

    @property
    def graph_folder(self) -> Path:
        return self.graph.folder

    @delaying_forks()
    def build_kernels(self, libraries: Iterable[Path]) -> None:
        """Those of them that are this operator's."""
        if missing := set(libraries) - self._kernels:
            kernels = self.build.kernels
            if steps := kernels.column_steps(each for each in kernels.columns() if each.library in missing):
                self._run(steps)
            self._kernels |= missing

    @unlocked_cached_property
    @delaying_forks()
    def checked(self) -> CheckedTiling:
        """After `build_for_calls`."""
        checked = CheckedTiling(self.build)
        self._run([checked.step()])
        return checked

    @unlocked_cached_property
    @delaying_forks()
    def graph(self) -> GraphBuild:
        graph = GraphBuild(self.build)
        if not graph.has_kernels:
            self.build.require_configured()
        self._run(graph_steps([graph]))
        graph.write_manifest()
        return graph

    @unlocked_cached_property
    @delaying_forks()
    def graph_entries(self) -> dict[str, PackagedOperator]:
        return self.graph.packaged()

    def _run(self, steps: Sequence[Step]) -> None:
        # Before as well as after, or an edit during the build would pass for what was built.
        self._watch(steps)
        try:
            run_steps(self.build.context, steps, self._progress, keep_going=True)
        finally:
            self._watch(steps)

    def _watch(self, steps: Sequence[Step]) -> None:
        build_dir, self._telling = self.build.context.build_dir, {}
        state = TaskFiles(str(build_dir / "state"))
        for step in steps:
            remembered = state.remembered(step.name)
            for path in (*map(str, step.inputs), *remembered.get("inputs", ())):
                if not path.startswith(f"{build_dir}/"):
                    self._stamps.setdefault(path, stamp(path))
            self._watch_folders(remembered.get("searched", ()))
        root = self.build.context.root
        # Settings and CMake files, and those that they asked for in vain. Any program may write into the root.
        for path in [each for each in consulted_paths.copy() if each.startswith(f"{root}/")]:
            if not f"{path}/".startswith((f"{root}/build/", f"{root}/build_out/")):
                self._stamps.setdefault(path, stamp(path))

    def _watch_folders(self, folders: Iterable[str]) -> None:
        for folder in set(folders) - self._searched.keys():
            self._searched[folder] = stamp(folder), headers_in(folder)


def _nearest_existing(path: str) -> str:
    while not os.path.lexists(path) and path != os.path.dirname(path):
        path = os.path.dirname(path)
    return path


def _shadowing_folders(build: OperatorBuild) -> Iterator[str]:
    """Those in which a new header would take the place of the toolkit's."""
    for top in build.place("host").include_dirs:
        yield str(top)
        for name in toolkit_folders():
            yield from (folder for folder, _, _ in os.walk(top / name)) if (top / name).is_dir() else [str(top / name)]


def _folders_and_recipes(operator: Path) -> Iterator[str]:
    """A folder's stamp changes when a file is added to it."""
    for folder, subfolders, names in os.walk(operator):
        subfolders[:] = [name for name in subfolders if name not in ("tests", "docs", "examples", "build", "build_out")]
        yield folder
        yield from (os.path.join(folder, name) for name in names if name == "CMakeLists.txt")
