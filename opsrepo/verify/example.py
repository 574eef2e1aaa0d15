"""Runs a built example on the emulated device, and judges the run."""

import signal
import subprocess
import tempfile
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

from opsrepo.build.runs.program_environment import device_environment as device_environment
from opsrepo.files import decode_text
from opsrepo.runtime.journal import JOURNAL_VARIABLE, Journal
from opsrepo.toolchain.processes import tied


@dataclass(frozen=True)
class ExampleRun:
    exit_status: int | None
    """Negative for a signal; None if the time ran out."""
    journal: Journal
    output: str = ""
    """Only if it was captured."""

    def problem(self, op_types: Collection[str]) -> str | None:
        """Why this is no pass for the operator with these types. An exit status of 0 is not enough."""
        journal = self.journal
        errors = [finding for finding in journal.findings if finding.severity == "error"]
        fatal = [refusal for refusal in journal.refusals if refusal.fatal]
        if errors:
            return f"{len(errors)} error{'s' if len(errors) > 1 else ''} found in the operator"
        if self.exit_status is None:
            return "it ran out of time"
        if self.exit_status < 0:
            return f"it was ended by a signal: {signal.strsignal(-self.exit_status)}"
        if journal.unfinished:
            return "the device process ended during a launch"
        if fatal or (self.exit_status and journal.refusals):
            refusal = (fatal or journal.refusals)[0]
            return f"{refusal.function} returned {refusal.status}, and the example exited with {self.exit_status}"
        if self.exit_status:
            return f"it exited with {self.exit_status}"
        if not any(launch.op_type in op_types for launch in journal.launches):
            return f"it exited with 0, but no kernel of {', '.join(op_types)} ran"
        return None

    def launches_text(self) -> str:
        """Which work was done by operators' own kernels, and which by NumPy in place of the toolkit's."""
        kernels = Counter(launch.op_type for launch in self.journal.launches)
        kernels.update(f"{launch.op_type} (AI CPU fall-back)" for launch in self.journal.fallbacks)
        built_ins = Counter(map(str, self.journal.built_ins))
        return "\n".join(
            f"  {title}: " + (", ".join(name + f" x{count}" * (count > 1) for name, count in counts.items()) or "none")
            for title, counts in (("kernels", kernels), ("built-in, in NumPy", built_ins))
        )


def run_example(
    executable: Path,
    environment: Mapping[str, str],
    cwd: Path,
    capture: bool = False,
    timeout: float | None = None,
    stdout: TextIO | None = None,
    meanwhile: Callable[[], None] = lambda: None,
) -> ExampleRun:
    """`meanwhile` is called once the program has started. If it raises, the program is ended."""
    with tempfile.NamedTemporaryFile(prefix="opsrepo-journal-") as journal:
        streams = (subprocess.DEVNULL, subprocess.PIPE, subprocess.STDOUT) if capture else (None, stdout, None)
        options: dict[str, Any] = dict(zip(("stdin", "stdout", "stderr"), streams, strict=True))
        variables = {**environment, JOURNAL_VARIABLE: journal.name}
        with tied([executable], cwd=cwd, env=variables, **options) as process:
            meanwhile()
            try:
                output, status = process.communicate(timeout=timeout)[0], process.poll()
            except subprocess.TimeoutExpired as expired:
                output, status = expired.stdout or b"", None
        return ExampleRun(status, Journal.read(Path(journal.name)), decode_text(output or b""))
