"""Starting a program that opsrepo linked, and reading what it and its device wrote to the journal."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from opsrepo.model import wire
from opsrepo.model.finding import Finding
from opsrepo.toolchain.host_side.faults import fault_finding

Event = Mapping[str, Any]
"""It has a "kind": the journal's own, or one that sdk/program/src/events.h recorded."""


def read_events(journal: Path) -> Iterator[Event]:
    for line in journal.read_bytes().splitlines(keepends=True):
        if line.endswith(b"\n"):
            kind, fields = json.loads(line)
            if kind == "program":
                yield wire.decode(bytes.fromhex(fields))
            elif kind == "finding":
                yield {"kind": kind, "finding": Finding.from_json(fields)}
            else:
                yield {**fields, "kind": kind}


def crash_finding(event: Event, activity: str, program: Path, root: Path, source: Path, seconds: float = 0) -> Finding:
    """For a "fault" event. The advice about tiling functions is left out, since this may be any code."""
    finding = fault_finding(event, activity, program, root, str(source), seconds=seconds)
    return replace(finding, details=tuple(line for line in finding.details if line.startswith("called from")))
