"""What a process has mapped, and where."""

import os
from pathlib import Path


def mappings_of(process: int | str) -> list[tuple[range, str]]:
    """Each mapping's addresses, with the name of its file if it has one."""
    rows = (line.split(maxsplit=5) for line in Path(f"/proc/{process}/maps").read_bytes().splitlines())
    return [(range(*(int(end, 16) for end in row[0].split(b"-"))), os.fsdecode(b"".join(row[5:]))) for row in rows]
