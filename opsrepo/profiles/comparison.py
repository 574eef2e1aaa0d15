"""Two profiles side by side. Each is read from its trace.json, which every release has written."""

import json
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from opsrepo.files import read_text
from opsrepo.model.errors import UsageError
from opsrepo.profiles.trace import PIPE_LABELS

_TIME = "Estimated time"
_LISTED = 8


@dataclass(frozen=True)
class Figures:
    title: str
    soc: str
    times: dict[str, float]
    """In µs: of the launch, and of each pipe and instruction on an average core."""
    is_of_first_model: bool


def read_figures(folder: Path) -> Figures:
    path = folder / "trace.json"
    if not path.is_file():
        raise UsageError(f"{folder} holds no profile. Write one there first, with --out or --profile.")
    try:
        return figures_of(json.loads(read_text(path, limit=1 << 30)))
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
        raise UsageError(f"{path} is damaged, or is no profile of opsrepo's. Write that profile again.") from None


def figures_of(trace: Any) -> Figures:
    about = trace["otherData"]
    times = {str(name): float(value) for name, value in (about.get("microseconds") or _from_events(trace)).items()}
    return Figures(str(about["launch"]), str(about["soc"]), {_TIME: times[_TIME], **times}, "microseconds" not in about)


def _from_events(trace: Any) -> dict[str, float]:
    spans = [event for event in trace["traceEvents"] if event["ph"] == "X"]
    cores, times = len({span["pid"] for span in spans}), Counter[str]()
    for span in spans:
        for name in (PIPE_LABELS.get(span["cat"], span["cat"]), span["name"]):
            times[name] += span["dur"] / cores
    return {_TIME: max((span["ts"] + span["dur"] for span in spans), default=0), **times}


def comparison(before: Figures, after: Figures) -> str:
    def change(name: str) -> float:
        return after.times.get(name, 0) - before.times.get(name, 0)

    present = list({**before.times, **after.times})
    first = [name for name in (_TIME, *PIPE_LABELS.values()) if name in present]
    others = sorted(
        (name for name in present if name not in first and change(name)), key=lambda name: -abs(change(name))
    )
    lines = [
        f"Before: {before.title}",
        f"After:  {after.title}",
        f"  {'µs':<24}{'before':>12}{'after':>12}{'change':>9}",
    ]
    for name in (*first, *others[:_LISTED]):
        old, new = (each.times.get(name, 0) for each in (before, after))
        lines.append(f"  {name:<24}{old:>12,.2f}{new:>12,.2f}{f'{change(name) / old:+.0%}' if old else 'new':>9}")
    if before.soc != after.soc:
        lines.append(f"The first is for {before.soc}, and the second for {after.soc}.")
    if before.is_of_first_model != after.is_of_first_model:
        lines.append("One is from opsrepo's first release, whose times were far too low. Write that profile again.")
    return "\n".join(lines)
