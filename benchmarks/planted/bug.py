"""A bug, as edits to an operator's sources."""

from dataclasses import dataclass
from pathlib import Path

Edit = tuple[str, str, str]
"""A file of the operator, text in it, and what replaces that text."""


@dataclass(frozen=True)
class Bug:
    operator: str
    name: str
    edits: tuple[Edit, ...]
    fails_at: str
    """A dtype and a shape that show it, for whoever looks into a miss. `check` is never told."""

    def plant(self, folder: Path) -> None:
        for file, old, new in self.edits:
            text = (folder / file).read_text()
            assert old in text, f"{self.name}: {file} no longer holds {old!r}"
            (folder / file).write_text(text.replace(old, new))


def bug_in(operator: str, name: str, *edits: Edit, fails_at: str = "") -> Bug:
    return Bug(operator, name, edits, fails_at)
