"""Finds the source lines of addresses in a library or program, with binutils' addr2line."""

import os
import re
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

_PLACE = re.compile(r"(.+):(\d+)(?: \(discriminator \d+\))?")


@dataclass(frozen=True)
class Frame:
    file: str
    """As the compiler recorded it, normalised."""
    line: int
    function: str


def source_frames(library: Path, offsets: Iterable[int]) -> list[list[Frame]]:
    """For each offset, its line and then those of the calls that it was inlined through; empty where none is known.

    Subtract one from a return address first, because it may already belong to the next line.
    """
    addresses = [f"{offset:#x}" for offset in offsets]
    command = ["addr2line", "--addresses", "--inlines", "--functions", "--demangle", f"--exe={library}"]
    try:
        done = subprocess.run(command, input="\n".join([*addresses, ""]).encode(), capture_output=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return [[] for _ in addresses]
    answers = re.split(r"^0x[0-9a-f]+\n", os.fsdecode(done.stdout), flags=re.MULTILINE)[1:]
    return [_frames(answer.split("\n")) for answer in answers]


def _frames(lines: list[str]) -> list[Frame]:
    places = ((function, _PLACE.fullmatch(place)) for function, place in zip(lines[::2], lines[1::2], strict=False))
    return [
        Frame(os.path.normpath(place[1]), int(place[2]), function)
        for function, place in places
        if place and place[1] != "??" and place[2] != "0"
    ]
