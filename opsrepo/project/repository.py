"""An operator repository: its root, its settings and the operators in its three trees."""

import os
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

from opsrepo.files import read_text
from opsrepo.model.errors import UsageError, did_you_mean
from opsrepo.model.names import snake_case
from opsrepo.model.soc import Soc
from opsrepo.project.build_system import BuildSystem
from opsrepo.project.cmake import CMAKE_LISTS
from opsrepo.project.cmake_syntax import consult
from opsrepo.project.compile_settings import CompileSettings
from opsrepo.project.operator import SOURCE_FOLDERS, Operator, Tree
from opsrepo.project.recipe import MODULE_CALL
from opsrepo.project.settings import Settings, read_settings

TREES: tuple[Tree, ...] = ("main", "experimental", "examples")
RESERVED_FOLDERS = frozenset(
    {"build", "build_out", "cmake", "common", "docs", "scripts", "template", "templates", "tests", "third_party"}
)
"""Never a class, and never an operator."""
DSL_INFORMATION = "tbe/op_info_cfg"
"""Holds the .ini files of a TBE DSL project."""

_MODULE_CALL = rf"^[ \t]*{MODULE_CALL}[ \t]*\("
_CLASS_CODE = "common"
_SHARED_INCLUDES = ("common/inc", "common/inc/op_api", "common/inc/common", "common/inc/external")


class Repository:
    def __init__(self, root: Path, settings: Settings) -> None:
        self.root = root
        self.settings = settings
        self.system = BuildSystem(root, self._is_shared)
        self._known: dict[Path, Operator] = {}

    @classmethod
    def open(cls, path: str | os.PathLike[str] = ".") -> "Repository":
        """The repository that holds `path`. A folder that lies in none is the root of its own."""
        start = Path(path).resolve()
        if not start.is_dir():
            raise UsageError(f"{path}: no such folder.")
        root = _find_root(start)
        if is_standalone(root):
            from opsrepo.project.dsl_project import DslProject
            from opsrepo.project.standalone import StandaloneProject
            from opsrepo.project.standalone_options import ProjectOptions

            is_dsl = (root / DSL_INFORMATION).is_dir() and not (root / "op_host").is_dir()
            return (DslProject if is_dsl else StandaloneProject)(ProjectOptions(root))
        return cls(root, read_settings(root))

    @cached_property
    def operators_root(self) -> Path:
        """ops/ if it holds class folders; otherwise the root, where `ops` may itself be a class."""
        nested = self.root / "ops"
        is_class = any(_holds_operator(nested / name) for name in _subfolders(nested))
        return nested if nested.is_dir() and not is_class else self.root

    @cached_property
    def include_dirs(self) -> tuple[Path, ...]:
        bases = dict.fromkeys((self.operators_root, self.root))
        shared = [base / folder for base in bases for folder in _SHARED_INCLUDES]
        consult(*shared)
        return tuple(dict.fromkeys((*self.settings.include_dirs, *bases, *filter(Path.is_dir, shared))))

    def compile_settings(self, soc: Soc) -> CompileSettings:
        """What the root's CMake files give to all host code."""
        return self.system.inherited(self.root, soc).settings

    def operators(self, tree: Tree | None = None) -> list[Operator]:
        """Those of every tree, or of one. No CMake file is evaluated, so a broken operator hides no other."""
        return [
            self._operator(folder, each)
            for each in ((tree,) if tree else TREES)
            for category in self._classes(each)
            for folder in _operator_folders(category)
        ]

    def find(self, name: str, experimental: bool = False) -> Operator:
        """By name or by folder. `experimental` prefers that tree; a name in one tree only needs no flag."""
        operator = self._lookup(name, experimental)
        if operator is None:
            raise UsageError(self._explain_unknown(name))
        return operator

    def select(self, names: Iterable[str] = (), experimental: bool = False) -> list[Operator]:
        """The named operators, then their transitive dependencies. No names: the main or the experimental tree."""
        return self.with_dependencies(self.chosen(names, experimental), experimental)

    def chosen(self, names: Iterable[str], experimental: bool) -> list[Operator]:
        """As `select`, without the dependencies."""
        by_name: dict[str, Operator] = {}
        for operator in [self.find(name, experimental) for name in names] or self.whole_tree(experimental):
            if by_name.setdefault(operator.name, operator) != operator:
                raise UsageError(_ambiguous([by_name[operator.name], operator]))
        return list(by_name.values())

    def with_dependencies(self, operators: Iterable[Operator], experimental: bool) -> list[Operator]:
        selected = {operator.name: operator for operator in operators}
        pending = list(selected.values())
        for operator in pending:
            # A broken operator is reported when it is built, so that it does not hide the others here.
            for name in () if operator.problem else self.dependencies_of(operator):
                if name not in selected:
                    dependency = self._lookup(name, experimental or operator.tree == "experimental")
                    if dependency is None:
                        unknown = self._explain_unknown(name)
                        raise UsageError(f"{operator.folder / CMAKE_LISTS}: in DEPENDENCIES: {unknown}")
                    selected[name] = dependency
                    pending.append(dependency)
        return pending

    def dependencies_of(self, operator: Operator) -> tuple[str, ...]:
        """Its DEPENDENCIES, and its class's shared sources, which ops-nn's build adds to every operator."""
        folder = operator.folder.parent / _CLASS_CODE
        shared = _has_sources(folder) and self._class_code(operator.category, operator.tree == "experimental")
        if not shared or shared == operator or shared.folder != folder:
            return operator.dependencies
        return tuple(dict.fromkeys([*operator.dependencies, shared.name]))

    def whole_tree(self, experimental: bool) -> list[Operator]:
        """A repository that has only experimental operators needs no flag."""
        found = ([] if experimental else self.operators("main")) or self.operators("experimental")
        if not found:
            kind = "experimental operators" if experimental else "operators"
            raise UsageError(
                f"{self.operators_root} holds no {kind}. Make one with `opsrepo genop experimental/math/NAME`, "
                "or name a repository with -C DIR."
            )
        return found

    def _lookup(self, name: str, experimental: bool) -> Operator | None:
        *parents, name = Path(name).parts or ("",)
        if name == _CLASS_CODE and parents:
            name = f"{parents.pop()}.{name}"
        if name.endswith(f".{_CLASS_CODE}"):
            return self._class_code(name.rpartition(".")[0], experimental or "experimental" in parents[-1:])
        if not _is_candidate(name):
            return None
        for tree in ("experimental", "main", "examples") if experimental and not parents else TREES:
            found = [
                self._operator(category / name, tree)
                for category in self._classes(tree)
                if (not parents or list(category.parts[-len(parents) :]) == parents)
                and _holds_operator(category / name)
            ]
            if len(found) > 1:
                raise UsageError(_ambiguous(found))
            if found:
                return found[0]
        wanted = (*parents, name)
        return next((each for each in self._in_groups if each.folder.parts[-len(wanted) :] == wanted), None)

    @cached_property
    def _in_groups(self) -> list[Operator]:
        classes = {category for tree in TREES for category in self._classes(tree)}
        return [each for each in self.operators() if each.folder.parent not in classes]

    def _class_code(self, category: str, experimental: bool) -> Operator | None:
        """A class's shared sources are built like an operator, which DEPENDENCIES names as `matmul.common`."""
        trees: tuple[Tree, ...] = ("experimental", "main") if experimental else ("main",)
        folders = (
            (each / _CLASS_CODE, tree) for tree in trees for each in self._classes(tree) if each.name == category
        )
        return next((self._operator(folder, tree) for folder, tree in folders if _holds_operator(folder)), None)

    def _is_shared(self, folder: Path) -> bool:
        """Whether it is one of the root's folders that hold no operators, such as common/."""
        is_tree = folder.name in (*TREES, "ops", "third_party")
        is_class = folder.name not in RESERVED_FOLDERS and any(_operator_folders(folder))
        return folder.parent == self.root and not is_tree and not is_class

    def _explain_unknown(self, name: str) -> str:
        name = Path(name).name if "/" in name else name
        for category in (category for tree in TREES for category in self._classes(tree)):
            if name in _subfolders(category) and not (category / name / CMAKE_LISTS).is_file():
                return f"{category / name} is not an operator: it has no {CMAKE_LISTS}."
        names = {operator.name for operator in self.operators()}
        hint = did_you_mean(snake_case(name.removeprefix("aclnn")), names)
        return f"no operator named '{name}' in {self.operators_root}.{hint} `opsrepo ops` lists them."

    def _classes(self, tree: Tree) -> list[Path]:
        base = self.operators_root
        if tree == "examples":
            return [parent / "examples" for parent in dict.fromkeys((base, self.root))]
        if tree == "experimental":
            return [base / tree / name for name in _subfolders(base / tree)]
        return [base / name for name in _subfolders(base) if name not in TREES[1:]]

    def _operator(self, folder: Path, tree: Tree) -> Operator:
        if folder not in self._known:
            name = f"{folder.parent.name}.{folder.name}" if folder.name == _CLASS_CODE else folder.name
            self._known[folder] = Operator(name, folder, tree, folder.parent.name, self.root, self.system)
        return self._known[folder]


def _ambiguous(operators: list[Operator]) -> str:
    folders = " and ".join(operator.relative_folder for operator in operators)
    return f"'{operators[0].name}' names more than one operator: {folders}. Give one folder, or rename one."


def _is_candidate(name: str) -> bool:
    return bool(name) and not name.startswith(".") and name not in RESERVED_FOLDERS


def _subfolders(folder: Path) -> list[str]:
    try:
        with os.scandir(folder) as entries:
            return sorted(entry.name for entry in entries if _is_candidate(entry.name) and entry.is_dir())
    except OSError:
        return []


def _operator_folders(category: Path) -> Iterator[Path]:
    """A folder with a CMakeLists.txt and no sources of its own may group several."""
    for folder in (category / name for name in _subfolders(category)):
        if _holds_operator(folder):
            yield folder
        elif os.path.isfile(folder / CMAKE_LISTS) and category.name != "examples":
            yield from filter(_is_layout_operator, (folder / name for name in _subfolders(folder)))


def _holds_operator(folder: Path) -> bool:
    lists = os.path.join(folder, CMAKE_LISTS)
    if not os.path.isfile(lists):
        return _matches(folder / "op_host" / CMAKE_LISTS, _MODULE_CALL)
    return _has_sources(folder) or _matches(Path(lists), _MODULE_CALL)


def _has_sources(folder: Path) -> bool:
    return any(os.path.isdir(os.path.join(folder, name)) for name in SOURCE_FOLDERS)


def _matches(path: Path, pattern: str) -> bool:
    try:
        return re.search(pattern, read_text(path), re.IGNORECASE | re.MULTILINE) is not None
    except UsageError:
        return False


def is_standalone(folder: Path) -> bool:
    """Whether it is a project such as msopgen writes. A repository's operator has no build of its own."""
    if os.path.isdir(folder / DSL_INFORMATION) or _packs_itself(folder):
        return True
    if not os.path.isdir(folder / "op_host") or _is_layout_operator(folder):
        return False
    own_build = any(os.path.isfile(folder / name) for name in ("CMakePresets.json", "build.sh"))
    return own_build or _matches(folder / CMAKE_LISTS, r"^[ \t]*project[ \t]*\(") or _is_bare_project(folder)


def _packs_itself(folder: Path) -> bool:
    """The newer CMake functions allow a project of a few files in one folder."""
    calls = (rf"^[ \t]*npu_op_{name}[ \t]*\(" for name in ("code_gen", "package"))
    return all(_matches(folder / CMAKE_LISTS, call) for call in calls) and not (folder / "version.cmake").exists()


def _is_bare_project(folder: Path) -> bool:
    """Projects are often published as their two folders of sources alone. A class folder has a CMakeLists.txt."""
    lists = (folder / CMAKE_LISTS, folder.parent / CMAKE_LISTS)
    return (folder / "op_kernel").is_dir() and not any(map(os.path.exists, lists))


def _find_root(start: Path) -> Path:
    for folder in _upwards(start):
        if is_standalone(folder):
            return folder
        if (folder / "version.cmake").is_file() or _matches(folder / "pyproject.toml", r"tool\.opsrepo"):
            return folder
    # With no settings, the layout decides: the folder above the class of the operator that `start` lies in.
    for folder in _upwards(start):
        if _is_candidate(folder.name) and _is_candidate(folder.parent.name) and _is_layout_operator(folder):
            base = folder.parent.parent
            base = base.parent if base.name == "experimental" else base
            return base.parent if base.name == "ops" else base
    return start


def _is_layout_operator(folder: Path) -> bool:
    if folder.name in SOURCE_FOLDERS or not _has_sources(folder):
        return False
    return any(_matches(each / CMAKE_LISTS, _MODULE_CALL) for each in (folder, folder / "op_host"))


def _upwards(start: Path) -> Iterator[Path]:
    """Stops at a checkout's top, and at a folder that holds operators: a repository may be kept inside another."""
    for folder in (start, *start.parents):
        yield folder
        if folder.name != "ops" and any(os.path.exists(folder / name) for name in (".git", "ops", "experimental")):
            return
