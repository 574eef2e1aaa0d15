"""Launch an operator once, and write a timeline and the cost of each source line.

Counts are exact. Times are estimates from published rates.
"""

import argparse
import sys
from pathlib import Path

from opsrepo.cli.device_options import add_device_options, device_variables
from opsrepo.cli.options import add_selection_options, build_context
from opsrepo.cli.progress import build_progress
from opsrepo.model.errors import OpsrepoError, UsageError

EXAMPLE = "profile add_custom --shape 8,262144 --dtype float16"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("operator", metavar="OP", help="the operator's folder name")
    parser.add_argument(
        "--shape", action="append", default=[], metavar="S", help="8,2048; or, as in check, x=M,N and N=64"
    )
    parser.add_argument("--dtype", metavar="D", help="default: the definition's first")
    parser.add_argument("--out", type=Path, metavar="DIR", help="default: build/profile/OP")
    add_device_options(parser)
    add_selection_options(parser)


def run(options: argparse.Namespace) -> int:
    from opsrepo.api.workbench import Workbench
    from opsrepo.cli.example_output import present_profile
    from opsrepo.verify.cases.result import Status
    from opsrepo.verify.cases.trial import Judge
    from opsrepo.verify.profile.report import recording, require_replaceable
    from opsrepo.verify.search.one_call import case_for

    variables = device_variables(options)
    context = build_context(options)
    operator = context.repository.find(options.operator.partition(":")[0], options.experimental)
    if operator.is_dsl:
        raise UsageError(f"{operator.name} is a TBE DSL operator. Its schedule is not emulated, so it has no profile.")
    folder = options.out or context.root / "build" / "profile" / operator.name
    require_replaceable(folder)
    with (
        recording() as recorded,
        Workbench(context, options.experimental, build_progress(), {**variables, **recorded.variables}) as bench,
    ):
        built = bench.op(options.operator).built
        result = Judge(built).judge(case_for(built, options.shape, options.dtype))
    print(result.printed, end="")
    for finding in result.findings:
        print(finding, file=sys.stderr)
    if recorded.longest is None:
        raise OpsrepoError(f"{operator.name} with {result.name}: no launch ran to its end: {result.message}")
    print(present_profile(recorded.longest, folder))
    return int(result.status == Status.FAILED)
