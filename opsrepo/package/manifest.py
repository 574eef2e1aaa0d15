"""The one file through which the runtime reads a package, an installed vendor tree or a working-tree build."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from opsrepo.files import read_text, write_file
from opsrepo.model.definition import OperatorDefinition
from opsrepo.model.errors import UsageError
from opsrepo.model.prototype import AiCpuInfo, Prototype
from opsrepo.model.version import VERSION
from opsrepo.package.installer.trees import MANIFEST_NAME as MANIFEST_NAME

MANIFEST_FORMAT = 1
MAX_MANIFEST_BYTES = 256 * 1024 * 1024
RUNTIME_NEEDED = f">={VERSION}"
"""What a package built now asks of the runtime. There is no upper bound: later releases load it."""

PackageKind = Literal["custom", "full", "static", "working-tree"]


@dataclass(frozen=True)
class KernelSources:
    """What a --jit package holds in place of kernel libraries."""

    root: Path
    """Stands for the repository's root. The other paths are relative to it."""
    entry: str
    include_dirs: tuple[str, ...]
    files: tuple[str, ...]
    flags: tuple[str, ...]
    neighbours: Mapping[str, str]
    """The op_kernel folders of the operator and its dependencies, by name."""
    tiling_structs: Mapping[str, Any]
    """As JSON, those that host code registers, if the kernel has none of its own."""
    whole_api_tilings: bool = True
    """Whether the host code's RmsNormTiling and its kin have all the toolkit's fields. The first release's had few."""

    def to_json(self, root: str | None) -> dict[str, Any]:
        return {**vars(self), "root": root}

    @classmethod
    def from_json(cls, entry: Mapping[str, Any], folder: Path) -> "KernelSources":
        include_dirs, files, flags = (tuple(entry[key]) for key in ("include_dirs", "files", "flags"))
        tables = dict(entry["neighbours"]), dict(entry["tiling_structs"])
        is_whole = bool(entry.get("whole_api_tilings"))
        return cls(folder / entry["root"], entry["entry"], include_dirs, files, flags, *tables, is_whole)


@dataclass(frozen=True)
class AiCpuKernel:
    library: Path
    source: str
    """The kernel's file in its repository, for findings that have no line."""
    info: AiCpuInfo

    def to_json(self, library: str | None) -> dict[str, Any]:
        return {"library": library, "source": self.source, "info": self.info.to_json()}

    @classmethod
    def from_json(cls, entry: Mapping[str, Any], folder: Path) -> "AiCpuKernel":
        return cls(
            Path(os.path.normpath(folder / entry["library"])), entry["source"], AiCpuInfo.from_json(entry["info"])
        )


@dataclass(frozen=True)
class PackagedOperator:
    """Paths are absolute here, and relative to the manifest in the file."""

    definition: OperatorDefinition
    folder: str
    """Where the operator's sources are in their repository."""
    tiling_library: Path | None
    inference_library: Path | None
    kernels: tuple[Path, ...]
    """One library for each column of the definition, with its description beside it in a .json file."""
    auto_sync: bool = True
    jit: KernelSources | None = None
    prototype: Prototype | None = None
    ai_cpu: AiCpuKernel | None = None
    """An operator that has only this kernel has a definition with no columns."""
    is_dsl: bool = False
    """Its kernels are files of Python sources, and it has no tiling library."""
    any_format: tuple[int, ...] = ()
    """The parameters, by place, whose format a level-0 launch does not look at."""


@dataclass(frozen=True)
class Manifest:
    kind: PackageKind
    name: str
    soc: str
    operators: Mapping[str, PackagedOperator]
    """By operator type."""
    source_root: Path | None = None
    """Known only for a working tree: a package must not depend on where it was built."""
    runtime: str = RUNTIME_NEEDED
    left_out: Mapping[str, str] = field(default_factory=dict)
    """Why `pkg --skip-unsupported` could not build an operator, by its source folder."""

    def write(self, folder: Path) -> None:
        write_file(folder / MANIFEST_NAME, self.text(folder))

    def text(self, folder: Path) -> str:
        """The file's content, were it kept in `folder`."""

        def relative(path: Path | None) -> str | None:
            return None if path is None else os.path.relpath(path, folder)

        operators = {
            op_type: {
                "definition": operator.definition.to_json(),
                "folder": operator.folder,
                "tiling_library": relative(operator.tiling_library),
                "inference_library": relative(operator.inference_library),
                "kernels": [relative(kernel) for kernel in operator.kernels],
                "auto_sync": operator.auto_sync,
                "is_dsl": operator.is_dsl,
                "jit": operator.jit and operator.jit.to_json(relative(operator.jit.root)),
                "prototype": operator.prototype and operator.prototype.to_json(),
                "ai_cpu": operator.ai_cpu and operator.ai_cpu.to_json(relative(operator.ai_cpu.library)),
                **({"any_format": operator.any_format} if operator.any_format else {}),
            }
            for op_type, operator in self.operators.items()
        }
        document = {
            "format": MANIFEST_FORMAT,
            "kind": self.kind,
            "name": self.name,
            "soc": self.soc,
            "runtime": self.runtime,
            "source_root": relative(self.source_root),
            "operators": operators,
            **({"left_out": dict(self.left_out)} if self.left_out else {}),
        }
        return json.dumps(document, sort_keys=True) + "\n"

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        path = folder / MANIFEST_NAME
        try:
            document = json.loads(read_text(path, MAX_MANIFEST_BYTES))
            if document["format"] > MANIFEST_FORMAT:
                raise UsageError(f"{path}: written by a newer opsrepo. Upgrade opsrepo, or rebuild the package.")
            operators = {name: _read_operator(entry, folder) for name, entry in document["operators"].items()}
            if unsound := next((name for name, operator in operators.items() if not _is_sound(operator)), None):
                raise ValueError(f"the entry of {unsound} contradicts itself")
            source_root = _absolute(document["source_root"], folder)
            kind, name, soc, runtime = (document[key] for key in ("kind", "name", "soc", "runtime"))
            left_out = {source: str(cause) for source, cause in document.get("left_out", {}).items()}
            return cls(kind, str(name), str(soc), operators, source_root, str(runtime), left_out)
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
            raise UsageError(f"{path}: damaged ({error!r}). Install the package again.") from None


def _is_sound(operator: PackagedOperator) -> bool:
    """What the runtime relies on without looking."""
    definition, columns = operator.definition, range(operator.definition.column_count)
    texts = (operator.folder, definition.type, *definition.config.values(), *(p.name for p in definition.parameters))
    return (
        all(isinstance(text, str) for text in texts)
        and all(len(p.dtypes) == len(p.formats) == len(columns) for p in definition.parameters)
        and len(definition.binary_columns) in (0, len(columns))
        and all(isinstance(column, int) and column in columns for column in definition.binary_columns)
    )


def _absolute(relative: str | None, folder: Path) -> Path | None:
    return None if relative is None else Path(os.path.normpath(folder / relative))


def _read_operator(entry: Mapping[str, Any], folder: Path) -> PackagedOperator:
    return PackagedOperator(
        definition=OperatorDefinition.from_json(entry["definition"]),
        folder=entry["folder"],
        tiling_library=_absolute(entry["tiling_library"], folder),
        inference_library=_absolute(entry["inference_library"], folder),
        kernels=tuple(folder / kernel for kernel in entry["kernels"]),
        auto_sync=entry["auto_sync"],
        is_dsl=bool(entry.get("is_dsl")),
        any_format=tuple(map(int, entry.get("any_format", ()))),
        jit=KernelSources.from_json(entry["jit"], folder) if entry.get("jit") else None,
        prototype=Prototype.from_json(entry["prototype"]) if entry.get("prototype") else None,
        ai_cpu=AiCpuKernel.from_json(entry["ai_cpu"], folder) if entry.get("ai_cpu") else None,
    )
