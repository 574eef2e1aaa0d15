"""Runs one test program. After a crash or a hang it starts again with the cases that are left."""

import contextlib
import json
import shutil
import signal
import subprocess
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from opsrepo.build.runs.unit_tests import UnitProgram
from opsrepo.files import write_file
from opsrepo.locks import locked
from opsrepo.project.repository import Repository
from opsrepo.runtime.environment import TEST_ROOT_VARIABLE, WORKING_TREE_VARIABLE
from opsrepo.runtime.journal import JOURNAL_VARIABLE
from opsrepo.toolchain.processes import tied
from opsrepo.verify.programs import crash_finding, read_events
from opsrepo.verify.unit.results import CaseResult, Problem
from opsrepo.verify.unit.transcript import Transcript
from opsrepo.verify.unit.workspace import lay_out

DEFAULT_SECONDS = {"op_host": 60.0, "op_kernel": 600.0, "op_api": 60.0}

_POLL_SECONDS = 0.02
_TRIES_FOR_A_LINE = 25
_VALGRIND_STATUS = 97
_CASE_STARTS = b'"kind":"case"'.hex().encode()


@dataclass(frozen=True)
class Runner:
    repository: Repository
    environment: Mapping[str, str]
    filter: str = "*"
    seconds: float | None = None
    """For each case."""
    valgrind: bool = False
    stopped: threading.Event = field(default_factory=threading.Event)
    """Set it to end every running program."""

    def run(self, program: UnitProgram) -> list[CaseResult]:
        """The program's folder stays if a case failed, for a look at the data."""
        folder = program.file.with_name(f"{program.file.stem}.run")
        with locked(Path(f"{folder}.lock")):
            working = lay_out(folder, program, self.repository)
            cases: list[CaseResult] = []
            wanted = self.filter
            while wanted and not self.stopped.is_set():
                transcript = self._start(program, wanted, folder, working)
                cases += transcript.cases
                done = {case.name for case in cases}
                wanted = ":".join(name for name in transcript.planned or () if name not in done)
            if not any(case.problems for case in cases):
                shutil.rmtree(folder, ignore_errors=True)
        return cases

    def _start(self, program: UnitProgram, wanted: str, folder: Path, working: Path) -> Transcript:
        root, seconds = self.repository.root, self.seconds or DEFAULT_SECONDS[program.kind]
        journal, log, flags = (folder / name for name in ("journal.txt", "output.txt", "flags.txt"))
        journal.write_bytes(b"")
        log.write_bytes(b"")
        write_file(flags, f"--gtest_filter={wanted}\n")
        command = [str(program.file), f"--gtest_flagfile={flags}"]
        if self.valgrind and program.kind != "op_kernel":
            checks = ["--undef-value-errors=no", "--leak-check=full", "--errors-for-leak-kinds=definite"]
            command[:0] = [
                "valgrind",
                "-q",
                *checks,
                "--show-leak-kinds=definite",
                f"--error-exitcode={_VALGRIND_STATUS}",
            ]
        variables = {
            "PWD": str(working),
            WORKING_TREE_VARIABLE: json.dumps([str(each.folder) for each in program.packages]),
        }
        if program.kind == "op_kernel":
            variables[TEST_ROOT_VARIABLE] = str(root)
        status = self._supervise(command, variables, journal, log, seconds)
        transcript = Transcript(
            read_events(journal),
            log,
            root,
            lambda event: crash_finding(event, "the test", program.file, root, program.sources[0], seconds),
        )
        transcript.close(transcript.fault or self._ending(status, transcript, seconds))
        return transcript

    def _supervise(
        self, command: Sequence[str], variables: Mapping[str, str], journal: Path, log: Path, seconds: float
    ) -> int | None:
        """The exit status, or None if a case ran out of time."""
        environment = {**self.environment, JOURNAL_VARIABLE: str(journal), **variables}
        options: dict[str, Any] = {"cwd": variables["PWD"], "env": environment, "stdin": subprocess.DEVNULL}
        with (
            log.open("ab") as output,
            journal.open("rb") as progress,
            # The whole group, so that no script outlives its test.
            tied(command, group=True, stdout=output, stderr=output, **options) as process,
        ):
            deadline = time.monotonic() + seconds
            while not self.stopped.is_set():
                if _ends_soon(process):
                    return process.returncode
                if _CASE_STARTS in progress.read():
                    deadline = time.monotonic() + seconds
                elif time.monotonic() > deadline:
                    # The signal yields a line only when it finds the program in its own code.
                    for _ in range(_TRIES_FOR_A_LINE):
                        process.send_signal(signal.SIGXCPU)
                        if _ends_soon(process):
                            break
                    break
            return None

    def _ending(self, status: int | None, transcript: Transcript, seconds: float) -> Problem | None:
        if status is None:
            return Problem("timeout", f"it did not end within {seconds:g} s. If it is only slow, raise --timeout.")
        if status < 0:
            return Problem("crash", f"the program was ended by a signal: {signal.strsignal(-status)}.")
        if transcript.interrupted:
            return Problem("crash", f"the program exited with {status} before GoogleTest had finished.")
        if self.valgrind and status == _VALGRIND_STATUS:
            return Problem("crash", "Valgrind found errors in this program.")
        if status != 0 and not (status == 1 and transcript.assertion_failed):
            return Problem("crash", f"the program exited with {status}.")
        return None


def _ends_soon(process: "subprocess.Popen[bytes]") -> bool:
    with contextlib.suppress(subprocess.TimeoutExpired):
        process.wait(_POLL_SECONDS)
    return process.returncode is not None
