"""Finds the aclnn code and the kernels that an operator uses from the rest of its repository.

With CANN they come from the installed built-in package, which is the main tree. So that is searched first, and the
operator's own tree only for what the built-in layer lacks too. The search is made anew from the text for each build.
"""

import os
import re
import weakref
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from opsrepo.build.context import BuildContext
from opsrepo.files import read_text
from opsrepo.project.operator import Operator, Tree
from opsrepo.toolchain.host_side.api_text import LEVEL0, ApiText, read_api_text

Source = tuple[Operator, Path]

_API_FOLDERS = ("op_api", "op_host/op_api")
_NEVER_BORROWED = (f"{LEVEL0}Contiguous", f"{LEVEL0}ViewCopy")
"""Nearly every operator calls these, and the repository's would bring a dozen other operators' kernels along."""


@dataclass
class Borrowed:
    sources: list[Source] = field(default_factory=list)
    kernels: list[Operator] = field(default_factory=list)
    """Other operators that all the code may launch, and that seem to be configured for the SoC."""


class ApiIndex:
    """Reads only the files that mention what is sought."""

    def __init__(self, context: BuildContext) -> None:
        self._repository, self._soc = context.repository, context.soc
        self._include_dirs = (*context.place("api").include_dirs, context.root / "common/stub/op_api")
        self._files: dict[tuple[Tree, str], list[tuple[Operator, Path, bytes]]] = {}
        self._texts: dict[Path, ApiText] = {}
        self._definers: dict[tuple[Tree, str], list[Source]] = {}
        self._kernels: dict[Tree, dict[str, Operator]] = {}

    def read_ahead(self) -> None:
        """For a process that forks many builds."""
        _built_in()
        self._configured("main")
        self._contents("main", ".cpp", _API_FOLDERS)
        for folder in {operator.folder.parent for operator in self._repository.operators()}:
            self._repository.system.inherited(folder, self._soc)

    def text(self, file: Path) -> ApiText:
        if file not in self._texts:
            self._texts[file] = read_api_text(read_text(file))
        return self._texts[file]

    def with_headers(self, source: Path) -> list[ApiText]:
        """Those of the repository's that it includes, directly or not."""
        files = [source]
        for file in files:
            for name in self.text(file).includes:
                folders = (file.parent, file.parent.parent, *self._include_dirs)
                found = next(filter(os.path.isfile, (os.path.join(each, name) for each in folders)), None)
                if found and (header := Path(os.path.normpath(found))) not in files:
                    files.append(header)
        return [*map(self.text, files)]

    def borrow(self, related: Sequence[Operator], linked: Sequence[Path], callers: Sequence[Path] = ()) -> Borrowed:
        """For the first operator, whose library has the sources `linked` already. `callers` are its programs."""
        tree, borrowed = related[0].tree, Borrowed()
        sources = [*linked, *callers]
        settled = {name for source in linked for name in self.text(source).exported}
        for source in sources:
            for name in sorted(self._needed_by(source) - settled):
                settled.add(name)
                for owner, found in self._chosen(name, tree):
                    if found not in sources:
                        sources.append(found)
                        borrowed.sources.append((owner, found))
        texts = [text for source in sources for text in self.with_headers(source)]
        own = {name for operator in related for file in operator.defining_files for name in _types(file.read_bytes())}
        launched = sorted({name for text in texts for name in text.op_types} - own)
        providers = (self._provider(name, tree) for name in launched)
        borrowed.kernels = [each for each in dict.fromkeys(providers) if each and each not in related]
        return borrowed

    def header_owner(self, name: str, tree: Tree) -> Operator | None:
        """The operator that ships an aclnn header."""
        operators = (each for searched in _trees(tree) for each in self._repository.operators(searched))
        having = (each for each in operators if any((each.folder / api / name).is_file() for api in _API_FOLDERS))
        return next((each for each in having if not each.problem), None)

    def _needed_by(self, source: Path) -> set[str]:
        texts = self.with_headers(source)
        declared = {name for text in texts for name in text.declared}
        called = {name for text in texts for name in text.called | (text.called_plainly & declared)}
        return called - {name for text in texts for name in text.defined}

    def _chosen(self, name: str, tree: Tree) -> list[Source]:
        """Several sources may hold overloads. None, if the built-in layer does the same with no kernel to run."""
        for searched in [] if name in _NEVER_BORROWED else _trees(tree):
            if found := self._defining(name, searched):
                launched = (op_type for _, source in found for op_type in self.text(source).op_types)
                has_kernel = searched == "main" and any(each in self._configured("main") for each in launched)
                return found if has_kernel or name.removeprefix(LEVEL0) not in _built_in()[0] else []
        return []

    def _defining(self, name: str, tree: Tree) -> list[Source]:
        if (tree, name) not in self._definers:
            may_define = re.compile(name.removeprefix(LEVEL0).encode() + rb"\s*\([^;{]*\{")
            self._definers[tree, name] = [
                (operator, file)
                for operator, file, content in self._contents(tree, ".cpp", _API_FOLDERS)
                if not (name.startswith(LEVEL0) and b"l0op" not in content)
                and may_define.search(content)
                and name in self.text(file).exported
                and not operator.problem
                and file in operator.api_sources
            ]
        return self._definers[tree, name]

    def _provider(self, op_type: str, tree: Tree) -> Operator | None:
        found = self._configured("main").get(op_type)
        return found or (None if op_type in _built_in()[1] else self._configured(tree).get(op_type))

    def _configured(self, tree: Tree) -> dict[str, Operator]:
        """By type, those whose definition names the SoC. Only compiling it tells for sure."""
        if tree not in self._kernels:
            self._kernels[tree] = {
                name: operator
                for operator, _, content in self._contents(tree, "_def.cpp", ("op_host",))
                if f'"{self._soc.name}"'.encode() in content
                for name in _types(content)
            }
        return self._kernels[tree]

    def _contents(self, tree: Tree, ending: str, folders: Iterable[str]) -> list[tuple[Operator, Path, bytes]]:
        if (tree, ending) not in self._files:
            self._files[tree, ending] = [
                (operator, file, file.read_bytes())
                for operator in self._repository.operators(tree)
                for folder in folders
                for file in sorted((operator.folder / folder).glob(f"[!.]*{ending}"))
                if file.is_file()
            ]
        return self._files[tree, ending]


_indexes: dict[int, ApiIndex] = {}


def api_index(context: BuildContext) -> ApiIndex:
    """The one of this build."""
    if id(context) not in _indexes:
        _indexes[id(context)] = ApiIndex(context)
        weakref.finalize(context, _indexes.pop, id(context))
    return _indexes[id(context)]


def _trees(own: Tree) -> list[Tree]:
    return ["main"] if own == "main" else ["main", own]


def _types(definition: bytes) -> list[str]:
    return [name.decode() for name in re.findall(rb"\bOP_ADD\s*\(\s*(\w+)", definition)]


def _built_in() -> tuple[Collection[str], Collection[str]]:
    """Its functions and its operator types. It is imported late, since it brings NumPy and the device."""
    from opsrepo.runtime.opdev import built_in, table  # noqa: F401

    return table.LEVEL0, table.KERNELS
