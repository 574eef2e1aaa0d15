"""Forks a worker for each job, after importing and reading once what every operator needs.

Each line of standard input is a job, and is answered with a line.
"""

import contextlib
import importlib
import json
import os
import select
import signal
import sys
import tempfile
import traceback
from pathlib import Path

from opsrepo.build.context import BuildContext
from opsrepo.build.operators.borrowing import api_index
from opsrepo.device.options import CHECKS_VARIABLE
from opsrepo.fingerprints import fingerprint
from opsrepo.model.errors import OpsrepoError
from opsrepo.model.soc import soc_named
from opsrepo.project.repository import Repository
from opsrepo.toolchain.compiler import Compiler
from opsrepo.toolchain.host_side.library import HOST
from opsrepo.toolchain.kernels.sdk import kernel_part
from opsrepo.toolchain.parts import PACKAGE
from opsrepo.toolchain.processes import tied_fork
from opsrepo.toolchain.toolkits.acl import ACL
from opsrepo.verify.survey.job import LOG_FILE, OUT_OF_TIME, Job, Settings
from opsrepo.verify.survey.worker import Examination


def main() -> None:
    # "Clean" must mean the same in every survey.
    os.environ.pop(CHECKS_VARIABLE, None)
    context = None
    for fields in map(json.loads, sys.stdin):
        job = Job(**{**fields, "settings": Settings(**fields["settings"])})
        context = context or _prepared_context(job)
        with contextlib.suppress(BrokenPipeError):
            os.write(1, b"ended\n" if _ends_in_time(job, context) else OUT_OF_TIME)


def _prepared_context(job: Job) -> BuildContext:
    compiler = Compiler(job.compilers, job.settings.compiler_flags, job.launcher)
    context = BuildContext(Repository.open(job.root), soc_named(job.settings.soc), compiler)
    importlib.import_module("opsrepo.verify.survey.values")
    fingerprint((PACKAGE,))
    # A worker meets the same error again, and makes it its verdict.
    with contextlib.suppress(OpsrepoError, OSError):
        for part in (HOST, ACL, kernel_part(context.soc)):
            context.has_part(part)
        context.settings()
        api_index(context).read_ahead()
    return context


def _ends_in_time(job: Job, context: BuildContext) -> bool:
    with tied_fork(lambda: _work(job, context), group=True) as worker:
        return bool(select.select([worker.sentinel], [], [], min(job.seconds, 2**31))[0])


def _work(job: Job, context: BuildContext) -> None:
    try:
        log = os.open(Path(job.scratch, LOG_FILE), os.O_WRONLY | os.O_APPEND)
        for number, target in enumerate((os.open(os.devnull, os.O_RDONLY), log, log)):
            os.dup2(target, number)
        os.environ["TMPDIR"] = tempfile.tempdir = job.scratch
        Examination(job, context).run()
    except BaseException:
        traceback.print_exc()
    finally:
        # A thread or a fork that a reference has left running would keep the starter waiting.
        os.killpg(0, signal.SIGKILL)
