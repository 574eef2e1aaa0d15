"""Renders the Jinja2 templates in codegen/templates."""

import functools
import os
import re
import threading
from pathlib import Path
from typing import TYPE_CHECKING

from opsrepo.model.errors import UsageError

if TYPE_CHECKING:
    import jinja2

TEMPLATES = Path(__file__).parent / "templates"

_rendering = threading.RLock()
"""Else threads that start together each compile the same templates."""


def c_string(text: str | bytes | Path) -> str:
    """A C++ string literal that holds exactly `text`, spelt as a file's name would be."""
    plain = frozenset(range(32, 127)) - frozenset(b'"\\?')
    return '"' + "".join(chr(byte) if byte in plain else f"\\{byte:03o}" for byte in os.fsencode(text)) + '"'


def header_name(name: str) -> str:
    """What follows #include, where nothing can be escaped."""
    if any(character in name for character in '"\n\r') or name.endswith("\\"):
        raise UsageError(f"{name!r}: no #include can name a file with a quote or a line break in it. Rename it.")
    return f'"{name}"'


def with_settings(template: str) -> str:
    """A template's head, with the macro of record.h for each reference to a constant struct."""
    return re.sub(r"\bconst (\w+)& ", r"OPSREPO_SETTINGS(\1) ", template)


@functools.cache
def _environment(folder: Path) -> "jinja2.Environment":
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(folder),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["c_string"] = c_string
    environment.filters["header_name"] = header_name
    environment.filters["with_settings"] = with_settings
    return environment


def render(template: str, folder: Path = TEMPLATES, /, **values: object) -> str:
    with _rendering:
        return _environment(folder).get_template(template).render(**values)
