"""Where the reports of a command go: the values of --json, --junit, --html, --sarif and --lcov."""

import argparse
import contextlib
import json
import os
import re
import shlex
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TextIO

from opsrepo.files import write_file
from opsrepo.model.errors import UsageError

_FORMS = ("json", "junit", "html", "sarif", "lcov")
_STANDARD_OUTPUT = ("-", "/dev/stdout")


class ReportFiles:
    def __init__(self, options: argparse.Namespace, inputs: Iterable[Path] = ()) -> None:
        """Refuses a place that would lose another report, or one of the command's `inputs`."""
        given = {form: str(place) for form in _FORMS if (place := vars(options).get(form)) is not None}
        self._paths = {
            form: None if place in _STANDARD_OUTPUT else Path(os.path.abspath(place)) for form, place in given.items()
        }
        self._directory = vars(options).get("directory", ".")
        taken: set[str | None] = set(map(os.path.realpath, inputs))
        for form, path in self._paths.items():
            if path and path.is_dir():
                raise UsageError(f"{given[form]}: is a folder, and --{form} takes a file.")
            if (place := os.path.realpath(path) if path else None) in taken:
                raise UsageError(
                    f"--{form} {given[form]}: an input or another report is in the same place. "
                    "Give each report a file of its own."
                )
            taken.add(place)

    def __contains__(self, form: str) -> bool:
        return form in self._paths

    def default(self, form: str, path: Path) -> None:
        self._paths.setdefault(form, path)

    def place(self, form: str) -> str:
        return str(self._paths[form] or "standard output")

    def clear(self, form: str) -> None:
        """Empties an earlier run's."""
        if (path := self._paths[form]) and path.is_file():
            self.write(form, "")

    @property
    def stream(self) -> TextIO:
        """For the text that people read, which makes way for a report on standard output."""
        return sys.stderr if None in self._paths.values() else sys.stdout

    def write(self, form: str, text: str) -> None:
        """Does nothing unless this form was asked for."""
        if form not in self._paths:
            return
        if form == "html":
            text = self._with_relative_paths(text)
        if (path := self._paths[form]) is None:
            sys.stdout.write(text)
        elif path.exists() and not path.is_file():
            # A pipe or a device must not be replaced.
            path.write_text(text, "utf-8", "replace")
        else:
            write_file(Path(os.path.realpath(path)), text)

    def _with_relative_paths(self, page: str) -> str:
        """A page is passed on, to readers whose checkout is elsewhere."""
        from markupsafe import escape  # as Jinja2 does

        from opsrepo.project.repository import Repository

        # A page may be the report that the repository cannot be opened.
        with contextlib.suppress(UsageError):
            root = str(Repository.open(self._directory).root)
            for spelling in dict.fromkeys((shlex.quote(root), root)) if root != "/" else ():
                whole = rf"(?<![\w.~/<-]){re.escape(escape(spelling))}"
                page = re.sub(rf"{whole}(?:(/)(?=[\w.])|(?![\w.+-]))", lambda found: "" if found[1] else ".", page)
        return page

    def write_json(self, form: str, document: object) -> None:
        self.write(form, json.dumps(document, indent=2) + "\n")
