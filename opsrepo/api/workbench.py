"""An operator repository, open for calls from Python."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from types import TracebackType
from typing import Any

from opsrepo.api.built import BuiltOperator
from opsrepo.api.forks import delaying_forks
from opsrepo.api.graph import Graph
from opsrepo.api.operator import Operator
from opsrepo.api.process import DeviceProcess
from opsrepo.api.source_tree import SourceTree
from opsrepo.api.supplier import Supplier
from opsrepo.build.context import BuildContext
from opsrepo.build.engine.runner import Progress
from opsrepo.build.operators.dsl import operator_build
from opsrepo.device.options import CHECKS_VARIABLE, parse_checks
from opsrepo.model.errors import UsageError
from opsrepo.model.names import snake_case
from opsrepo.model.prototype import Prototype
from opsrepo.model.soc import soc_named
from opsrepo.package.installer.compatibility import SOC_VARIABLE
from opsrepo.project.repository import Repository
from opsrepo.runtime.environment import WORKING_TREE_VARIABLE
from opsrepo.runtime.journal import JOURNAL_VARIABLE
from opsrepo.toolchain.compiler import Compiler
from opsrepo.toolchain.toolkits.acl import write_device_launcher


def open(
    path: str | os.PathLike[str] = ".",
    soc: str | None = None,
    *,
    experimental: bool = False,
    checks: str | None = None,
    jobs: int | None = None,
) -> "Workbench":
    """The repository that holds `path`. `checks` is "all", "off", or kinds of finding between commas."""
    repository = Repository.open(path)
    context = BuildContext(repository, repository.settings.soc if soc is None else soc_named(soc), Compiler(jobs))
    if checks is not None:
        parse_checks(checks, "checks")
    return Workbench(context, experimental, environment={} if checks is None else {CHECKS_VARIABLE: checks})


class Workbench:
    """Owns one device process, which serves all its operators."""

    def __init__(
        self,
        context: BuildContext,
        experimental: bool = False,
        progress: Progress | None = None,
        environment: Mapping[str, str] | None = None,
    ) -> None:
        """`environment` is added to the device process's."""
        self.root: Path = context.root
        self.soc = context.soc
        self._context = context
        self._experimental = experimental
        self._progress = progress
        self._environment = environment or {}
        self._trees: dict[tuple[str, bool], SourceTree] = {}
        self._built: dict[tuple[str, bool], BuiltOperator] = {}
        self._registered: dict[object, Any] = {}
        inherited = {name: value for name, value in os.environ.items() if name != JOURNAL_VARIABLE}
        own = {SOC_VARIABLE: context.soc.name, WORKING_TREE_VARIABLE: "[]"}
        self.device = DeviceProcess(
            lambda: write_device_launcher(context.build_dir), {**inherited, **own, **self._environment}
        )

    def op(self, name: str, *, experimental: bool | None = None) -> Operator:
        """Builds the operator in the folder of this name. `folder:Type` picks one of several in a folder."""
        key = name, self._experimental if experimental is None else experimental
        self._current(*key)
        return Operator(lambda: self._current(*key))

    def torch_op(
        self, name: str, *, aclnn: bool | str = False, out: Callable[..., Any] | None = None, namespace: str = "opsrepo"
    ) -> Any:
        """Builds an operator and registers it with PyTorch.

        `aclnn` calls its hand-written aclnn function, or the one so named. `out` makes `out=` from a call's arguments.
        """
        from opsrepo.api.aclnn_function import AclnnFunction
        from opsrepo.api.pytorch import require_torch

        require_torch()
        from opsrepo.api.pytorch.aclnn import ByAclnn
        from opsrepo.api.pytorch.operator import ByDefinition
        from opsrepo.api.pytorch.registration import register

        if (key := (name, aclnn, out, namespace)) not in self._registered:
            if aclnn:
                chosen = aclnn if isinstance(aclnn, str) else None
                function = AclnnFunction(self._fresh_context, (name, self._experimental), chosen, self._environment)
                self._registered[key] = register(ByAclnn(function, out), namespace)
            else:
                self._registered[key] = register(ByDefinition(self.op(name), out), namespace)
        return self._registered[key]

    def installed(self, name: str, built_in: bool, vendor: str | None) -> tuple[BuiltOperator, list[str]]:
        """An operator of an installed package, with warnings about it. The repository need not hold its sources."""
        from opsrepo.api.package_tree import PackageTree
        from opsrepo.build.runs.installed import find_installed, namesake

        source = namesake(self._context.repository, name.partition(":")[0], self._experimental)
        found = find_installed(self._context, source, built_in, vendor)
        tree = PackageTree(source, self.soc, found.package.folder)
        op_type = _chosen_type(name, tree, found.op_types)
        if not tree.definition(op_type).column_count:
            raise UsageError(f"{tree.folder}: has no AI Core kernel for {op_type}. `run_example` runs AI CPU kernels.")
        return BuiltOperator(tree, op_type, self.device), found.warnings

    def graph(self) -> Graph:
        """A new, empty graph."""
        return Graph(self._for_graph, self.device)

    def operators(self) -> list[str]:
        return list(dict.fromkeys(operator.name for operator in Repository.open(self.root).operators()))

    def is_configured(self, name: str) -> bool:
        """Whether an operator has an AI Core kernel for this SoC. Only its definition is built."""
        with self.device.lock, delaying_forks():
            return bool(self._tree(name, self._experimental).build.definitions())

    def close(self) -> None:
        """Ends the device process. A later call starts another."""
        self.device.stop()

    def __enter__(self) -> "Workbench":
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<operators of {self.root} on an emulated {self.soc}>"

    def _current(self, name: str, experimental: bool) -> BuiltOperator:
        with self.device.lock, delaying_forks():
            tree, known = self._tree(name, experimental), self._built.get((name, experimental))
            if known is None or known.tree is not tree:
                tree.build.require_configured()
                op_type = _chosen_type(name, tree, [each.definition.type for each in tree.build.definitions()])
                known = self._built[name, experimental] = BuiltOperator(tree, op_type, self.device)
            return known

    def _for_graph(self, name: str) -> tuple[SourceTree, Prototype]:
        with self.device.lock, delaying_forks():
            tree = self._tree(name, self._experimental)
            entries = tree.graph_entries
            entry = entries[_chosen_type(name, tree, list(entries))]
            return tree, entry.prototype or Prototype.of(entry.definition)

    def _tree(self, name: str, experimental: bool) -> SourceTree:
        key = name.partition(":")[0], experimental
        if key in self._trees and not self._trees[key].is_stale:
            return self._trees[key]
        if stale := [each for each, tree in self._trees.items() if tree.is_stale]:
            # The process holds the old libraries.
            self.device.stop()
            self._trees = {each: tree for each, tree in self._trees.items() if each not in stale}
        context = self._fresh_context()
        self._trees[key] = SourceTree(operator_build(context, context.repository.find(*key)), self._progress)
        return self._trees[key]

    def _fresh_context(self) -> BuildContext:
        """What was read from CMake files may be out of date too."""
        return BuildContext(Repository.open(self.root), self.soc, self._context.compiler)


def _chosen_type(name: str, tree: Supplier, types: list[str]) -> str:
    operator, asked = tree.source, name.partition(":")[2]
    usual = [each for each in types if len(types) == 1 or snake_case(each) == operator.name]
    if asked in types or (usual and not asked):
        return asked or usual[0]
    choices = " or ".join(f"{operator.name}:{each}" for each in types)
    raise UsageError(f"{operator.folder}: defines {', '.join(types)}. Ask for {choices}.")
