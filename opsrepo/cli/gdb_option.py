"""`check --gdb`: runs the case that failed once more, under gdb."""

import argparse
import sys
from typing import TYPE_CHECKING, TextIO

from opsrepo.cli.options import build_context
from opsrepo.cli.package_options import chosen_operator
from opsrepo.cli.progress import build_progress

if TYPE_CHECKING:
    from opsrepo.api import Workbench
    from opsrepo.verify.cases.result import CaseResult


def debug_failure(options: argparse.Namespace, bench: "Workbench", case: "CaseResult | None", terminal: TextIO) -> None:
    """The search ran on the ordinary build, so that its verdict is that of a run without --gdb."""
    from opsrepo.api import Workbench
    from opsrepo.verify.cases.result import Status
    from opsrepo.verify.debug_case import debug_case

    if case is None or case.status != Status.FAILED:
        print("opsrepo: note: no case failed, so gdb was not started.", file=sys.stderr)
        return
    terminal.flush()
    context = build_context(argparse.Namespace(**{**vars(options), "build_type": "Debug"}))
    with bench, Workbench(context, options.experimental, build_progress(), bench.device.environment) as debugging:
        debug_case(chosen_operator(options, debugging)[0], case, terminal)
