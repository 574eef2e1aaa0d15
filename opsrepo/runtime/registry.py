"""Finds the package that provides an operator, and loads its libraries on first use."""

import json
import os
from collections.abc import Callable, Iterable, Mapping
from functools import cache, cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar, cast

from opsrepo.device.declarations import instruction_set
from opsrepo.files import read_text
from opsrepo.model.errors import OpsrepoError, did_you_mean
from opsrepo.model.kernel import KernelInfo
from opsrepo.model.soc import Soc, soc_named
from opsrepo.package import vendors
from opsrepo.package.installer.record import operators_in
from opsrepo.package.integrity import InstalledFiles
from opsrepo.package.manifest import Manifest, PackagedOperator
from opsrepo.runtime.environment import KERNEL_SERVER_VARIABLE, WORKING_TREE_VARIABLE
from opsrepo.runtime.host.guarded_library import GuardedLibrary
from opsrepo.runtime.host.library import HostLibrary
from opsrepo.runtime.kernel_requests import request_kernel
from opsrepo.runtime.search_path import SearchPath
from opsrepo.runtime.status import CallError, Status

if TYPE_CHECKING:
    from opsrepo.runtime.host.dsl_operator import DslOperator

Library = TypeVar("Library", bound=GuardedLibrary)
OpenLibrary = Callable[[type[GuardedLibrary], Path], GuardedLibrary]


class LoadedOperator:
    """Its definition, tiling and kernels all come from one package."""

    def __init__(
        self,
        entry: PackagedOperator,
        package: Manifest,
        open_library: OpenLibrary,
        fetch: Callable[[Path], None] | None = None,
        files: InstalledFiles | None = None,
    ) -> None:
        self.entry = entry
        self.package = package
        self.definition = entry.definition
        self._open_library = open_library
        self._fetch = fetch
        self._files = files
        self._sound: set[Path] = set()
        self._kernels: dict[int, tuple[Path, KernelInfo]] = {}

    @cached_property
    def dsl(self) -> "DslOperator | None":
        if not self.entry.is_dsl:
            return None
        from opsrepo.runtime.host.dsl_operator import DslOperator

        return DslOperator(self)

    @property
    def tiling_library(self) -> "HostLibrary | DslOperator | None":
        return self.dsl or self.library(HostLibrary, self.entry.tiling_library)

    @property
    def inference_library(self) -> HostLibrary | None:
        return self.library(HostLibrary, self.entry.inference_library)

    def library(self, kind: type[Library], path: Path | None) -> Library | None:
        if path is None:
            return None
        if self._fetch and path not in self._sound:
            self._fetch(path)
        return cast(Library, self._open_library(kind, self._checked(path)))

    def _checked(self, path: Path, is_library: bool = True) -> Path:
        if self._files and path not in self._sound:
            try:
                self._files.require_sound(path, is_library)
            except OpsrepoError as error:
                raise CallError(Status.FIND_KERNEL_ERROR, str(error)) from None
            self._sound.add(path)
        return path

    def kernel(self, column: int) -> tuple[Path, KernelInfo]:
        if column not in self._kernels:
            library = self._kernel_library(column)
            description = library.with_suffix(".json")
            try:
                self._kernels[column] = library, KernelInfo.from_json(json.loads(read_text(description)))
            except (OpsrepoError, ValueError, KeyError, TypeError) as error:
                message = f"{description}: unusable ({error}). Install the package again."
                raise CallError(Status.FIND_KERNEL_ERROR, message) from None
        return self._kernels[column]

    def _kernel_library(self, column: int) -> Path:
        if self.entry.jit:
            from opsrepo.toolchain.kernels.jit import jit_kernel

            try:
                return jit_kernel(self.entry.jit, self.definition, column, soc_named(self.package.soc))
            except (OpsrepoError, OSError) as error:
                message = f"{self.package.name} was built with --jit, and compiles its kernels on first use: {error}"
                raise CallError(Status.FIND_KERNEL_ERROR, message) from None
        if column >= len(self.entry.kernels):
            raise CallError(Status.FIND_KERNEL_ERROR, f"{self.package.name} has no kernel for {self.definition.type}.")
        if self._fetch:
            self._fetch(self.entry.kernels[column])
        library = self._checked(self.entry.kernels[column], not self.entry.is_dsl)
        self._checked(library.with_suffix(".json"), is_library=False)
        return library


class OperatorRegistry:
    def __init__(self, soc: Soc, folders: Iterable[Path], kernel_server: str | None = None) -> None:
        """The packages' folders, best first. One is read only when the better ones lack an operator."""
        self.kernel_server = kernel_server
        self._soc = soc
        self._folders = list(folders)
        self._search_path: SearchPath | None = None
        self._warn: Callable[[str], None] = lambda message: None
        self._packages: dict[Path, Manifest] = {}
        self._files = cache(InstalledFiles)
        self._operators: dict[str, LoadedOperator] = {}
        self._libraries: dict[tuple[type[GuardedLibrary], Path], GuardedLibrary] = {}
        self.embedded: dict[str, dict[str, LoadedOperator]] = {}
        """What the program's static libraries have sent, by its id and then by type. `find` never looks here."""

    @classmethod
    def from_environment(cls, soc: Soc, environ: Mapping[str, str] = os.environ) -> "OperatorRegistry":
        """A working-tree run sees no installed package, so that nothing stale can stand in for its code."""
        if folders := environ.get(WORKING_TREE_VARIABLE):
            return cls(soc, map(Path, json.loads(folders)), environ.get(KERNEL_SERVER_VARIABLE))
        search_path = SearchPath(environ)
        registry = cls(soc, search_path.folders)
        registry._search_path = search_path
        return registry

    def hear(self, variables: list[str | None], warn: Callable[[str], None]) -> None:
        """What the program's search path is now. It changes nothing but the messages."""
        if self._search_path:
            self._search_path.hear(variables)
            self._warn = warn

    def find(self, op_type: str) -> LoadedOperator:
        if op_type not in self._operators:
            try:
                folder = self._provider(op_type)
            except OpsrepoError as error:
                raise CallError(Status.KERNEL_PKG_NOT_FOUND, str(error)) from None
            package = self._package(folder)
            open_library = partial(self._open_library, package.source_root)
            self._operators[op_type] = LoadedOperator(
                package.operators[op_type], package, open_library, self._fetch, self._files(folder)
            )
        self._warn_if_late(op_type)
        return self._operators[op_type]

    def find_for_graph(self, op_type: str) -> LoadedOperator:
        """A static library tells the device of itself only at an eager call, so its absence proves nothing."""
        try:
            return self.find(op_type)
        except CallError as error:
            if any(op_type in package.operators for package in self._packages.values()):
                raise
            is_embedded = any(op_type in operators for operators in self.embedded.values())
            subject = f"The program's static package has {op_type}, but" if is_embedded else "A static package"
            raise CallError(error.status, f"{error} {subject} serves only eager calls, not graphs.") from None

    def provides(self, op_type: str) -> bool:
        self._warn_if_late(op_type)
        return self._first_with(op_type, self._folders) is not None

    def embed(self, package_id: str, text: bytes) -> None:
        from opsrepo.package.embedded import embedded_folder, unpack_embedded
        from opsrepo.toolchain.part_folder import hold

        hold(embedded_folder(text))
        try:
            package = unpack_embedded(text)
            vendors.require_compatible(package, package.name, self._soc)
        except OpsrepoError as error:
            raise CallError(Status.KERNEL_PKG_NOT_FOUND, str(error)) from None
        open_library = partial(self._open_library, None)
        entries = package.operators.items()
        self.embedded[package_id] = {name: LoadedOperator(entry, package, open_library) for name, entry in entries}

    def _fetch(self, library: Path) -> None:
        if self.kernel_server:
            if library.suffix != ".so":
                # The kernel may be compiling meanwhile.
                instruction_set()
            request_kernel(self.kernel_server, library)

    def _package(self, folder: Path) -> Manifest:
        if folder not in self._packages:
            self._packages[folder] = Manifest.read(folder)
        return self._packages[folder]

    def _first_with(self, op_type: str, folders: Iterable[Path]) -> Path | None:
        return next((folder for folder in folders if op_type in self._package(folder).operators), None)

    def _provider(self, op_type: str) -> Path:
        if (folder := self._first_with(op_type, self._folders)) is None:
            raise OpsrepoError(self._explain_late(op_type) or self._explain_missing(op_type))
        vendors.require_compatible(self._packages[folder], folder, self._soc)
        return folder

    def _explain_late(self, op_type: str) -> str | None:
        """Only if the change would have given this operator another package."""
        if not self._search_path or not (meant := self._search_path.meant()):
            return None
        folder = next((each.folder for each in meant if op_type in operators_in(each.folder)), None)
        used = self._first_with(op_type, self._folders)
        if folder is None or (used and used.resolve() == folder.resolve()):
            return None
        result = f"comes from {used}, and not from {folder}" if used else f"is in {folder}, which is not searched"
        return f"{op_type} {result}: {self._search_path.explain_change()}"

    def _warn_if_late(self, op_type: str) -> None:
        if self._search_path and self._search_path.is_news_for(op_type) and (late := self._explain_late(op_type)):
            self._warn(late)

    def _open_library(self, source_root: Path | None, kind: type[GuardedLibrary], path: Path) -> GuardedLibrary:
        if (kind, path) not in self._libraries:
            self._libraries[kind, path] = kind(path, self._soc, source_root)
        return self._libraries[kind, path]

    def _explain_missing(self, op_type: str) -> str:
        known = [name for package in self._packages.values() for name in package.operators]
        searched = ", ".join(dict.fromkeys(package.name for package in self._packages.values())) or "none is installed"
        advice = "Build one with `opsrepo pkg`, install it, and source its set_env.bash if it has one."
        advice = self._search_path.explain_missing(op_type, advice) if self._search_path else advice
        hint = did_you_mean(op_type, known)
        return f"no package provides the operator {op_type} (packages: {searched}).{hint} {advice}"
