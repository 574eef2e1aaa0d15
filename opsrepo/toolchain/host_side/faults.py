"""Failures of an operator's host code, and the source lines of its crashes."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from opsrepo.device.link.source_lines import source_frames
from opsrepo.model.errors import OpsrepoError
from opsrepo.model.finding import Finding

TIME_LIMIT_SECONDS = 10.0

_NULL_PAGE_BYTES = 4096
_MAX_CALLERS = 4
_TOOLKIT_FILE = re.compile(r"(.*/)?opsrepo/sdk/|.*/include/c\+\+/|/usr/include/")

_CAUSES = {
    "division": "division by zero in {activity}",
    "arithmetic": "an integer division overflowed in {activity}",
    "undefined": "{detail}, in {activity}",
    "null": "null pointer dereferenced in {activity}",
    "memory": "invalid memory access in {activity}",
    "stack": "stack overflow in {activity}",
    "abort": "{activity} aborted",
    "trap": "{activity} ran into a trap, such as the end of a function that must return a value",
    "exception": "{activity} threw {detail}",
    "exit": "{activity} called exit({detail})",
    "timeout": "{activity} did not return within {seconds:g} s",
    "unsupported": "{detail}. It was called in {activity}",
    "thread": "no thread could be started for {activity}",
}
_ADVICE = {
    "division": "A count that comes from a shape is 0 for an empty tensor, and rounding down can give 0 too.",
    "null": "An absent optional input is null, and so is the data of an input with no ValueDepend or data dependency.",
}


class HostError(OpsrepoError):
    """Tiling or inference returned a failure, or crashed."""

    def __init__(self, message: str, finding: Finding | None = None, logged: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.finding = finding
        """Set for a crash."""
        self.logged = tuple(logged)
        """The operator's OP_LOGE lines. The message holds them too."""

    @classmethod
    def of(cls, finding: Finding, logged: Sequence[str] = ()) -> "HostError":
        return cls(str(finding), finding, logged)


def is_toolkit_file(file: str) -> bool:
    return _TOOLKIT_FILE.match(file) is not None


def fault_finding(
    fault: Mapping[str, Any],
    activity: str,
    binary: Path,
    source_root: Path | None,
    fallback_file: str,
    details: Sequence[str] = (),
    seconds: float = TIME_LIMIT_SECONDS,
) -> Finding:
    """Blames the innermost of the operator's own lines, from the report of sdk/host/src/guard.h."""
    cause = "null" if fault["cause"] == "memory" and fault["address"] < _NULL_PAGE_BYTES else fault["cause"]
    message = _CAUSES[cause].format(activity=activity, detail=fault["detail"], seconds=seconds)
    frames = (frame for inlined in source_frames(binary, fault["frames"]) for frame in inlined)
    places = dict.fromkeys(
        (os.path.normpath((source_root or Path()) / frame.file), frame.line)
        for frame in frames
        if not is_toolkit_file(frame.file)
    )
    (file, line), *callers = places or [(fallback_file, 0)]
    notes = [f"called from {caller}:{caller_line}" for caller, caller_line in callers[:_MAX_CALLERS]]
    advice = [_ADVICE[cause]] if cause in _ADVICE else []
    kind = "unsupported" if cause == "unsupported" else "host-fault"
    return Finding(file, line, "error", kind, message, (*notes, *details, *advice))
