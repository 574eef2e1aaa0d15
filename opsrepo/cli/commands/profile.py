"""Launch an operator once, and write a timeline and the cost of each source line.

Counts are exact. Times are estimates. With --compare and no OP, nothing is launched, and --out names the later profile.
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
    parser.add_argument("operator", nargs="?", metavar="OP", help="the operator's folder name")
    parser.add_argument(
        "--shape", action="append", default=[], metavar="S", help="8,2048; or, as in check, x=M,N and N=64"
    )
    parser.add_argument("--dtype", metavar="D", help="default: the definition's first")
    parser.add_argument("--attr", action="append", default=[], metavar="NAME=VALUE", help="set an attribute")
    parser.add_argument("--compare", type=Path, metavar="DIR", help="an earlier profile, to show before and after")
    parser.add_argument("--out", type=Path, metavar="DIR", help="default: build/profile/OP")
    add_device_options(parser)
    add_selection_options(parser)


def run(options: argparse.Namespace) -> int:
    from opsrepo.profiles.comparison import comparison, read_figures

    # It is read first, as the new profile may replace it.
    before = options.compare and read_figures(options.compare)
    if not (options.operator or (before and options.out)):
        raise UsageError("name the operator to profile, or two profiles: --compare EARLIER --out LATER.")
    status, folder = _profile(options) if options.operator else (0, options.out)
    if before:
        print(comparison(before, read_figures(folder)))
    return status


def _profile(options: argparse.Namespace) -> tuple[int, Path]:
    from opsrepo.api.workbench import Workbench
    from opsrepo.profiles.folder import present_profile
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
        result = Judge(built).judge(case_for(built, options.shape, options.dtype, attributes=options.attr))
    print(result.printed, end="")
    for finding in result.findings:
        print(finding, file=sys.stderr)
    if recorded.longest is None:
        raise OpsrepoError(f"{operator.name} with {result.name}: no launch ran to its end: {result.message}")
    print(present_profile(recorded.longest, folder))
    return int(result.status == Status.FAILED), folder
