"""A profile as two of msProf's CSV tables, under its file and column names."""

import csv
import io
from collections.abc import Mapping, Sequence

from opsrepo.model.profile import BlockProfile, Profile

NAMES = ("OpBasicInfo.csv", "PipeUtilization.csv")
SOURCE = "estimated by opsrepo"
"""In a last column, so that nobody takes these for measurements."""

_PIPES = {
    "aic": {"cube": "M", "scalar": "S", "mte1": "MTE1", "mte2": "MTE2", "mte3": "MTE3", "fixpipe": "FIX"},
    "aiv": {"vec": "V", "scalar": "S", "mte2": "MTE2", "mte3": "MTE3"},
}


def tables(profile: Profile) -> dict[str, str]:
    cubes = [block for block in profile.blocks if block.is_cube]
    vectors = [block for block in profile.blocks if not block.is_cube]
    per_block = max(len(vectors) // len(cubes), 1) if cubes else 1
    basic = {
        # A spreadsheet would take a name that starts with = for a formula.
        "Op Name": profile.kernel.lstrip("=+-@"),
        "Op Type": "mix" if cubes and vectors else "cube" if cubes else "vector",
        "Task Duration(us)": f"{profile.microseconds(profile.cycles):.3f}",
        "Block Dim": len(cubes or vectors),
        "Mix Block Dim": len(vectors) if cubes and vectors else "NA",
        "Current Freq": profile.mhz,
    }
    places = [(at, 0, "cube0", block) for at, block in enumerate(cubes)]
    places += [(at // per_block, 1, f"vector{at % per_block}", block) for at, block in enumerate(vectors)]
    rows = [
        {"block_id": number, "sub_block_id": name, **_pipe_columns(profile, block)}
        for number, _, name, block in sorted(places, key=lambda place: place[:3])
    ]
    return dict(zip(NAMES, (_csv([basic]), _csv(rows)), strict=True))


def _pipe_columns(profile: Profile, block: BlockProfile) -> dict[str, object]:
    columns: dict[str, object] = {}
    for kind, pipes in _PIPES.items():
        own: dict[str, object] = {
            f"{kind}_time(us)": f"{profile.microseconds(block.cycles):.3f}",
            f"{kind}_total_cycles": block.cycles,
        }
        for name, pipe in pipes.items():
            own[f"{kind}_{name}_time(us)"] = f"{profile.microseconds(block.busy.get(pipe, 0)):.3f}"
            own[f"{kind}_{name}_ratio"] = f"{block.busy.get(pipe, 0) / max(block.cycles, 1):.3f}"
        columns |= own if block.is_cube == (kind == "aic") else dict.fromkeys(own, "NA")
    return columns


def _csv(rows: Sequence[Mapping[str, object]]) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, [*rows[0], "Source"], lineterminator="\n")
    writer.writeheader()
    writer.writerows({**row, "Source": SOURCE} for row in rows)
    return text.getvalue()
