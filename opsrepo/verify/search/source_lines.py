"""Finds a line to point at, for a fault in host code that no one call causes."""

import re
from collections.abc import Sequence
from pathlib import Path

from opsrepo.files import read_text


def last_mention(sources: Sequence[Path], member: str) -> tuple[str, int] | None:
    """`member` is a pattern for the name of a field or method."""
    mentions = [
        (str(source), number)
        for source in sources
        for number, line in enumerate(read_text(source).splitlines(), 1)
        if re.search(rf"(->|\.)(set_)?{member}\b", line)
    ]
    return mentions[-1] if mentions else None
