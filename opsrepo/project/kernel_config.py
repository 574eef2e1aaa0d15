"""The repository-wide table of kernel compiler options, ascendc_config.json."""

import json
from collections.abc import Iterable
from pathlib import Path

from opsrepo.files import read_text
from opsrepo.model.errors import UsageError
from opsrepo.model.names import folded
from opsrepo.model.soc import Soc
from opsrepo.project.cmake_syntax import consult
from opsrepo.project.kernel_options import GivenOptions, KernelOptions

KERNEL_CONFIG = Path("scripts/kernel/binary_config/ascendc_config.json")


class KernelConfig:
    def __init__(self, root: Path) -> None:
        self.path = root / KERNEL_CONFIG
        self._table: dict[tuple[str, str], tuple[str, ...]] | None = None

    def options(self, names: Iterable[str], soc: Soc) -> list[GivenOptions]:
        """Those in the entries of `names`, which are operator types or their snake-case stems."""
        if self._table is None:
            consult(self.path)
            self._table = self._read() if self.path.exists() else {}
        entries = ((name, self._table.get((folded(name), unit))) for name in names for unit in (soc.name, *soc.aliases))
        return [GivenOptions(name, words, str(self.path), self.path.parent) for name, words in entries if words]

    def auto_sync(self, names: Iterable[str], soc: Soc) -> bool:
        return KernelOptions.of(self.options(names, soc)).auto_sync

    def _read(self) -> dict[tuple[str, str], tuple[str, ...]]:
        table = {}
        try:
            for entry in json.loads(read_text(self.path)):
                for unit in entry["compute_units"]:
                    sync, options = (_for_unit(entry.get(key), unit) for key in ("auto_sync", "compile_options"))
                    words = ["--cce-auto-sync=off"] if str(sync).lower() == "false" else []
                    words += map(str, options if isinstance(options, list) else filter(None, [options]))
                    table[folded(entry["name"]), unit.lower()] = tuple(words)
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
            raise UsageError(
                f"{self.path}: expected a JSON list of objects, each with a name and compute_units ({error})."
            ) from None
        return table


def _for_unit(setting: object, unit: str) -> object:
    return setting.get(unit) if isinstance(setting, dict) else setting
