"""The kernels that a program holds, in its executable and its libraries. They run in its process."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from opsrepo.device.link.code import Code
from opsrepo.device.link.harness import Harness
from opsrepo.device.link.remote import ProgramOutput, RemoteHarness


@dataclass(frozen=True)
class Module:
    file: Path
    bias: int
    """What the loader added to the file's addresses."""
    segments: tuple[range, ...]


class ProgramCode(Code):
    def __init__(self, harness: RemoteHarness, modules: Sequence[Module], entry: int) -> None:
        """`entry` calls the kernel of the launch in progress."""
        super().__init__([module.file for module in modules])
        self.harness = harness
        self.output = ProgramOutput(harness)
        self._segments = [(segment, module) for module in modules for segment in module.segments]
        self._entry = entry

    def entry(self, harness: Harness, key: int) -> int:
        return self._entry

    def cube_entry(self, key: int) -> int:
        return self._entry

    def locate(self, address: int) -> tuple[Path, int] | None:
        return next(((each.file, address - each.bias) for segment, each in self._segments if address in segment), None)

    def mapping_at(self, address: int) -> range:
        return next(segment for segment, _ in self._segments if address in segment)
