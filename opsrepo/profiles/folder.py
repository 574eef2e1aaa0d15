"""The files of a profile."""

import json
from pathlib import Path

from opsrepo.files import write_file
from opsrepo.model.errors import UsageError
from opsrepo.model.profile import Profile
from opsrepo.profiles import msprof_tables
from opsrepo.profiles.page import page
from opsrepo.profiles.text import profile_text
from opsrepo.profiles.trace import trace_events

_OUR_MARKS = {
    "trace.json": b'"otherData": {"launch"',
    "report.html": b'<meta name="generator" content="opsrepo profile">',
    **dict.fromkeys(msprof_tables.NAMES, msprof_tables.SOURCE.encode()),
}


def require_replaceable(folder: Path) -> None:
    """An earlier profile may be replaced, and nothing else."""
    for name, mark in _OUR_MARKS.items():
        if (folder / name).exists() and mark not in (folder / name).read_bytes():
            raise UsageError(f"{folder / name} exists, and is not a profile of opsrepo's. Name another folder.")


def write_profile(profile: Profile, folder: Path) -> None:
    require_replaceable(folder)
    files = {"trace.json": json.dumps(trace_events(profile)), "report.html": page(profile)}
    for name, text in (files | msprof_tables.tables(profile)).items():
        write_file(folder / name, text)


def present_profile(profile: Profile, folder: Path) -> str:
    """Writes the files, and returns what to say."""
    write_profile(profile, folder)
    return f"{profile_text(profile)}\nWrote {folder / 'report.html'}, with trace.json and two CSV tables beside it."
