"""What the device needs of the code that it launches, whether that is a kernel library or a part of a program."""

from abc import ABC, abstractmethod
from pathlib import Path

from opsrepo.device.link.harness import Harness
from opsrepo.device.values import Site


class Code(ABC):
    logs_pointers = True

    def __init__(self, files: list[Path]) -> None:
        self._files = files
        self._instructions: dict[str, bool] = {}
        self.callers: dict[int, Site | None] = {}
        """The lines of the return addresses that have been looked up."""

    @abstractmethod
    def entry(self, harness: Harness, key: int) -> int | None: ...

    @abstractmethod
    def cube_entry(self, key: int) -> int | None:
        """What cube cores run, if there is code for them."""

    @abstractmethod
    def locate(self, address: int) -> tuple[Path, int] | None:
        """The file that holds an address, and the address in that file. None if it is not part of this code."""

    @abstractmethod
    def mapping_at(self, address: int) -> range:
        """The readable addresses around one that `locate` knows."""

    def has_instruction(self, name: str) -> bool:
        if name not in self._instructions:
            self._instructions[name] = any(f"{name}<".encode() in file.read_bytes() for file in self._files)
        return self._instructions[name]
