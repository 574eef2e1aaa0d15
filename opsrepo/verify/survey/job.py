"""What the survey tells the process that examines one operator."""

from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class Settings:
    """Besides the sources, all that a verdict depends on."""

    soc: str
    mode: Literal["eager", "graph"] = "eager"
    experimental: bool = False
    references: str | None = None
    rtol: dict[str, float] = field(default_factory=dict)
    atol: dict[str, float] = field(default_factory=dict)
    compiler_flags: tuple[str, ...] = ()
    all_dtypes: bool = False


@dataclass(frozen=True)
class Job:
    root: str
    name: str
    folder: str
    settings: Settings
    launcher: tuple[str, ...]
    compilers: int
    seconds: float
    fresh: bool
    scratch: str
    """A folder that the survey removes. The worker keeps VERDICT_FILE there, and prints to LOG_FILE."""


VERDICT_FILE = "verdict.json"
LOG_FILE = "log"
OUT_OF_TIME = b"out of time\n"
"""A starter's answer for a worker that it had to end."""
