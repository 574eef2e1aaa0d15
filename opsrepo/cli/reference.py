"""Writes the command reference from the parsers: `python -m opsrepo.cli.reference docs/reference/commands.md`."""

import argparse
import inspect
import sys
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from opsrepo.cli.commands import command_names, load_command, summary_of
from opsrepo.cli.main import parser_for
from opsrepo.files import write_file

_SHARED_FROM = 3
"""An option that so many commands have is described once."""

_INTRODUCTION = """\
# Commands

`opsrepo [-C DIR] COMMAND` works in any operator repository. In a repository that `init` made, `doit COMMAND` and
`./build.sh COMMAND` do the same, and [the flags of CANN's build.sh](build-sh.md) work too. Options may come before or
after other arguments, as `--flag value` or `--flag=value`.

The exit status is 0 for success, 1 when a build, run or check failed, and 2 for wrong usage or unusable input.

This page is `COMMAND --help` for every command. `python -m opsrepo.cli.reference docs/reference/commands.md` writes it.
"""

Row = tuple[str, str]


def reference() -> str:
    rows = {name: _rows(parser_for(name, "opsrepo")) for name in command_names()}
    counts = Counter(row for each in rows.values() for row in each if row[0].startswith("-"))
    shared = [row for row, count in counts.items() if count >= _SHARED_FROM]
    overview = [f"| [`{name}`](#{name}) | {summary_of(name)} |" for name in rows]
    parts = [_INTRODUCTION.rstrip(), "\n".join(["| Command | Does |", "|---|---|", *overview])]
    parts += ["## Shared options", _table(sorted(shared, key=lambda row: row[0].lstrip("-").lower()))]
    for name, own in rows.items():
        command = load_command(name)
        parts += [f"## {name}", inspect.cleandoc(command.__doc__ or "").replace("<", "&lt;")]
        parts += [f"    opsrepo {command.EXAMPLE}", _table(row for row in own if row not in shared)]
        if flags := [f"`{row[0].split()[0].rstrip(',')}`" for row in own if row in shared]:
            parts.append(f"[Shared options](#shared-options): {', '.join(flags)}.")
    return "\n\n".join(filter(None, parts)) + "\n"


def _rows(parser: argparse.ArgumentParser) -> list[Row]:
    shown = (
        each for each in parser._actions if each.dest not in ("help", "directory") and each.help != argparse.SUPPRESS
    )
    return [(_spelling(action), (action.help or "").replace("%%", "%")) for action in shown]


def _spelling(action: argparse.Action) -> str:
    value = action.metavar or "|".join(map(str, action.choices or ())) or action.dest.upper()
    return f"{', '.join(action.option_strings)} {value if action.nargs != 0 else ''}".strip()


def _table(rows: Iterable[Row]) -> str:
    cells = [[text.replace("|", "\\|") for text in row] for row in rows]
    lines = [f"| `{spelling}` | {meaning.replace('<', '&lt;')} |" for spelling, meaning in cells]
    return "\n".join(["| Argument | Meaning |", "|---|---|", *lines]) if lines else ""


if __name__ == "__main__":
    write_file(Path(sys.argv[1]), reference())
