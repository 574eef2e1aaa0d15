"""What the device is asked to run, and what it answers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from opsrepo.model.dtype import DType
from opsrepo.model.finding import Finding

Role = Literal["input", "output", "inout", "workspace", "tiling", "list", "shape", "scratch"]
MAX_BLOCKS = 65535


@dataclass(frozen=True)
class KernelArgument:
    name: str
    role: Role
    address: int
    """0 for an absent optional. A workspace starts with the system's part, which the kernel's pointer skips."""
    nbytes: int
    dtype: DType | None = None
    members: tuple["KernelArgument", ...] = ()
    """The tensors that a list points to."""
    has_init_value: bool = False
    padding: Callable[[int, int], Any] | None = None
    """Takes a first byte and a count, and tells for each whether it only pads a blocked format."""
    shape: tuple[int, ...] | None = None
    is_dropped: bool = False
    """Nothing will ever read this output, so the kernel may leave it alone."""


@dataclass(frozen=True)
class Launch:
    library: Path
    key: int
    block_dim: int
    arguments: list[KernelArgument]
    kernel_type: str | None = None
    """As KERNEL_TASK_TYPE spells it, such as KERNEL_TYPE_AIV_ONLY."""
    auto_sync: bool = True
    source_root: Path | None = None
    source: str = "<kernel>"
    """The kernel's file, for findings that have no line."""
    schedule_mode: int | None = None
    """As tiling set it. None if there is no tiling."""
    line: int = 1
    """That of the kernel's entry function in `source`."""
    addresses_only: bool = False
    """Then only the last vector core runs, no instruction moves data, and nothing is checked."""
    has_cube_code: bool = True
    """False if what the code offers to cube cores must not be used."""
    is_declared: bool = False
    """Whether a program's kernel has said how it wants to be launched."""
    ub_bytes: int | None = None
    """What tiling or <<<>>> declares that the kernel uses, besides its arrays."""
    grid: Sequence[int] | None = None
    threads: Sequence[int] | None = None
    """The three extents of the blocks and of each one's threads, for a kernel that is all SIMT."""
    name: str = ""
    """Of the kernel, if its file's name does not tell."""
    untouched_outputs: dict[tuple[int, int], Finding] | None = None
    """From a caller that sees later reads. An output that is left alone goes here, by its span, as no error yet."""

    @property
    def tiling(self) -> KernelArgument | None:
        return next((argument for argument in self.arguments if argument.role == "tiling"), None)


class LaunchAgain(Exception):
    """A program's kernel has begun by saying how it must be launched."""

    def __init__(self, launch: Launch) -> None:
        self.launch = launch


@dataclass(frozen=True)
class LaunchResult:
    findings: list[Finding] = field(default_factory=list)
    failed: bool = False
    """Whether any finding is an error."""
    completed: bool = True
    """Whether every core ran to its end, with or without findings."""

    def describe_failure(self) -> str:
        first = next(finding for finding in self.findings if finding.severity == "error")
        return f"kernel failed at {first.file}:{first.line} ({first.kind})."
