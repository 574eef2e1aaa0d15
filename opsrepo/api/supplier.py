"""Where the code of an operator comes from: the working tree, or an installed package."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Protocol

from opsrepo.build.engine.runner import BuildFailed
from opsrepo.model.definition import OperatorDefinition
from opsrepo.model.kernel import KernelInfo
from opsrepo.model.soc import Soc
from opsrepo.model.tiling import TilingStruct
from opsrepo.package.manifest import PackagedOperator
from opsrepo.project.operator import Operator


class Supplier(Protocol):
    source: Operator
    soc: Soc
    folder: Path
    """The package that the device loads for calls."""

    @property
    def graph_folder(self) -> Path: ...

    @property
    def graph_entries(self) -> Mapping[str, PackagedOperator]: ...

    def build_for_calls(self) -> BuildFailed | None: ...

    def definition(self, op_type: str) -> OperatorDefinition: ...

    def build_columns(self, definition: OperatorDefinition, columns: Iterable[int]) -> None: ...

    def build_kernels(self, libraries: Iterable[Path]) -> None: ...

    def kernel(self, definition: OperatorDefinition, column: int) -> KernelInfo: ...

    def tiling_sources(self) -> Sequence[Path]: ...

    def checked_library(self) -> Path | None:
        """Its tiling, built with the compiler's checks."""

    def structs(self) -> Sequence[tuple[str | None, TilingStruct]]: ...

    def narrowing_lines(self) -> Sequence[tuple[Path, int]]: ...
