"""An installed package as the supplier of an operator. Nothing of the working tree is built or run."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from opsrepo.model.definition import OperatorDefinition
from opsrepo.model.kernel import KernelInfo
from opsrepo.model.soc import Soc
from opsrepo.model.tiling import TilingStruct
from opsrepo.package.manifest import Manifest
from opsrepo.project.operator import Operator
from opsrepo.runtime.registry import OperatorRegistry


class PackageTree:
    def __init__(self, source: Operator, soc: Soc, folder: Path) -> None:
        """`source` is where a reference is looked for. Its folder need not exist."""
        self.source, self.soc = source, soc
        self.folder = self.graph_folder = folder
        self.graph_entries = Manifest.read(folder).operators
        self._registry = OperatorRegistry(soc, [folder])

    def build_for_calls(self) -> None:
        return None

    def definition(self, op_type: str) -> OperatorDefinition:
        return self.graph_entries[op_type].definition

    def build_columns(self, definition: OperatorDefinition, columns: Iterable[int]) -> None:
        """Finds a damaged kernel before a case is blamed for it, and compiles those of a --jit package."""
        for column in columns:
            self.kernel(definition, column)

    def build_kernels(self, libraries: Iterable[Path]) -> None:
        return None

    def kernel(self, definition: OperatorDefinition, column: int) -> KernelInfo:
        return self._registry.find(definition.type).kernel(column)[1]

    def tiling_sources(self) -> Sequence[Path]:
        return ()

    def checked_library(self) -> None:
        return None

    def structs(self) -> Sequence[tuple[str | None, TilingStruct]]:
        return ()

    def narrowing_lines(self) -> Sequence[tuple[Path, int]]:
        return ()
