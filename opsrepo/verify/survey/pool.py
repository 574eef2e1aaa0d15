"""Examines operators in parallel, each in its own process and within a time limit."""

import contextlib
import json
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import asdict, replace
from pathlib import Path

from opsrepo.build.context import BuildContext
from opsrepo.build.engine.runner import Progress, run_steps
from opsrepo.project.operator import Operator
from opsrepo.toolchain.host_side.graph import GRAPH
from opsrepo.toolchain.host_side.library import HOST
from opsrepo.toolchain.host_side.opdev import OPDEV
from opsrepo.toolchain.kernels.sdk import kernel_part
from opsrepo.toolchain.parts import PACKAGE
from opsrepo.toolchain.processes import tied
from opsrepo.toolchain.toolkits.acl import ACL
from opsrepo.verify.survey.evidence import fallback_for, reason_to_skip
from opsrepo.verify.survey.job import LOG_FILE, OUT_OF_TIME, VERDICT_FILE, Job, Settings
from opsrepo.verify.survey.verdict import Cause, Verdict
from opsrepo.verify.survey.worker import log_tail

_START = (
    "import os, sys; os.setpgid(0, 0); sys.path[0] = sys.argv[1]; from opsrepo import startup; "
    "startup.prepare_process(); from opsrepo.verify.survey.starter import main; main()"
)
"""A process group, and not a session, which Linux would schedule apart and so undo the user's `nice`."""


class Pool:
    def __init__(self, context: BuildContext, settings: Settings, seconds: float, fresh: bool) -> None:
        self._context = context
        self._settings = settings
        self._seconds = seconds
        self._fresh = fresh
        self._lock = threading.Lock()
        self._starters: dict[int, subprocess.Popen[bytes]] = {}
        """One for each thread."""
        self._ties = contextlib.ExitStack()
        self._stopped = False

    def survey(
        self, operators: Sequence[Operator], progress: Progress | None, finished: Callable[[Verdict], None]
    ) -> None:
        context, mode = self._context, self._settings.mode
        reasons = {each: reason_to_skip(each, mode, context.soc) for each in operators}
        for operator, reason in reasons.items():
            if reason:
                finished(Verdict(operator.name, operator.relative_folder, cause=Cause("skipped", reason)))
        if not (operators := [each for each in operators if not reasons[each]]):
            return
        # First, so that it counts against no operator's time.
        context.needs(HOST, kernel_part(context.soc), ACL)
        if mode == "graph" or any(fallback_for(each, context.soc) == "graph example" for each in operators):
            context.needs(GRAPH)
        if mode == "eager" and any(not each.problem and each.api_sources for each in operators):
            context.needs(OPDEV)
        run_steps(self._context, [], progress)
        jobs = self._context.compiler.jobs
        threads = ThreadPoolExecutor(jobs)
        try:
            pending = [threads.submit(self._examine, each, max(jobs // len(operators), 1)) for each in operators]
            for future in as_completed(pending):
                finished(future.result())
        finally:
            with self._lock:
                self._stopped = True
            with self._ties:
                for starter in self._starters.values():
                    starter.kill()
                threads.shutdown(cancel_futures=True)

    def _examine(self, operator: Operator, compilers: int) -> Verdict:
        context, started = self._context, time.monotonic()
        with tempfile.TemporaryDirectory(prefix="opsrepo-survey-", ignore_cleanup_errors=True) as name:
            scratch = Path(name)
            job = Job(
                root=str(context.root),
                name=operator.name,
                folder=operator.relative_folder,
                settings=self._settings,
                launcher=context.compiler.launcher,
                compilers=compilers,
                seconds=self._seconds,
                fresh=self._fresh,
                scratch=name,
            )
            is_late = self._runs_out_of_time(job)
            activity, verdict = "starting", Verdict(operator.name, operator.relative_folder)
            if (scratch / VERDICT_FILE).exists():
                activity, fields = json.loads((scratch / VERDICT_FILE).read_bytes())
                verdict = Verdict.from_json(fields)
            if activity and is_late:
                message = f"Not finished after {self._seconds:g} s. --timeout changes the limit."
                verdict.cause = Cause("undecided", f"out of time {activity}", message)
            elif activity:
                verdict.cause = Cause("undecided", f"the survey's process ended {activity}", log_tail(scratch))
        return _relative(replace(verdict, seconds=round(time.monotonic() - started, 3)), context.root)

    def _runs_out_of_time(self, job: Job) -> bool:
        Path(job.scratch, LOG_FILE).touch()
        with self._lock:
            if self._stopped:
                return True
            starter = self._starters.get(threading.get_ident())
            if starter is None or starter.poll() is not None:
                command = [sys.executable, "-c", _START, str(PACKAGE.parent)]
                starting = tied(command, bufsize=0, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
                starter = self._starters[threading.get_ident()] = self._ties.enter_context(starting)
            assert starter.stdin is not None
            assert starter.stdout is not None
            starter.stdin.write(f"{json.dumps(asdict(job))}\n".encode())
        return starter.stdout.readline() == OUT_OF_TIME


def _relative(verdict: Verdict, root: Path) -> Verdict:
    """Reports from different checkouts should compare equal."""
    prefix = f"{root}/"
    verdict.findings = [
        replace(each, file=each.file.removeprefix(prefix), details=tuple(d.replace(prefix, "") for d in each.details))
        for each in verdict.findings
    ]
    if cause := verdict.cause:
        verdict.cause = replace(cause, file=cause.file.removeprefix(prefix), message=cause.message.replace(prefix, ""))
    return verdict
