"""A profile in the Trace Event format, which Perfetto opens: a process for each core, a thread for each pipe."""

import os
from collections import Counter
from typing import Any

from opsrepo.model.profile import Profile

PIPE_LABELS = {
    "S": "S scalar",
    "MTE2": "MTE2 copy in",
    "V": "V vector",
    "MTE3": "MTE3 copy out",
    "MTE1": "MTE1 load to L0",
    "M": "M cube",
    "FIX": "FIX result out",
}


def trace_events(profile: Profile) -> dict[str, Any]:
    used = {(block.core, span.pipe) for block in profile.blocks for span in block.spans}
    threads = {pipe: number for number, pipe in enumerate({**PIPE_LABELS, **{pipe: "" for _, pipe in sorted(used)}}, 1)}

    def ids(core: int, pipe: str) -> dict[str, int]:
        # Perfetto takes 0 for the idle task, and wants thread ids to differ between processes.
        return {"pid": 100 * (core + 1), "tid": 100 * (core + 1) + threads[pipe]}

    events: list[dict[str, Any]] = []
    for core in sorted({core for core, _ in used}):
        events.append({"ph": "M", "name": "process_name", **ids(core, "S"), "args": {"name": profile.core_name(core)}})
    for core, pipe in sorted(used):
        events.append(
            {"ph": "M", "name": "thread_name", **ids(core, pipe), "args": {"name": PIPE_LABELS.get(pipe, pipe)}}
        )
    for block in profile.blocks:
        for span in block.spans:
            cost = profile.costs[span.cost]
            # Whole nanoseconds, so that no rounding makes one span reach into the next.
            start, end = (round(1000 * profile.microseconds(block.start + time)) for time in (span.start, span.end))
            source = f"{os.path.basename(cost.file)}:{cost.line}"
            events.append(
                {
                    "ph": "X",
                    "name": cost.instruction,
                    "cat": span.pipe,
                    "ts": start / 1000,
                    "dur": (end - start) / 1000,
                    **ids(block.core, span.pipe),
                    "args": {"source": source, "block": block.block, "estimated cycles": span.cycles},
                }
            )
    about = {"launch": profile.title, "soc": profile.soc, "times": "estimates", "microseconds": _times(profile)}
    return {"traceEvents": events, "displayTimeUnit": "ns", "otherData": about}


def _times(profile: Profile) -> dict[str, float]:
    """Of the launch, and of each pipe and instruction on an average core. The events may stop early."""
    cores, cycles = len({block.core for block in profile.blocks}), Counter[str]()
    for block in profile.blocks:
        cycles.update({PIPE_LABELS.get(pipe, pipe): busy for pipe, busy in block.busy.items()})
    for cost in profile.costs:
        cycles[cost.instruction] += cost.cycles
    shares = {name: profile.microseconds(total / cores) for name, total in cycles.items() if total}
    return {"Estimated time": profile.microseconds(profile.cycles), **shares}
