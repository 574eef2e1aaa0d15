"""Build, run and check every operator, and give each a verdict.

Each operator's examples run with all checks on, and what its kernels produced is compared with a reference. One with no
eager example is judged by its graph example, or else by its case files. The report ranks the causes that stop
operators. A survey that is started again keeps the verdicts that still hold.
"""

import argparse
import signal
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from opsrepo.cli.case_options import add_tolerance_options, tolerances
from opsrepo.cli.options import (
    add_compiler_options,
    add_ops_option,
    add_selection_options,
    build_context,
    positive_number,
)
from opsrepo.cli.progress import build_progress
from opsrepo.cli.report_files import ReportFiles
from opsrepo.cli.sharing_options import add_changed_option, add_shard_option, only_changed
from opsrepo.model.errors import UsageError

if TYPE_CHECKING:
    from opsrepo.project.operator import Operator
    from opsrepo.project.repository import Repository
    from opsrepo.verify.survey.report import Survey
    from opsrepo.verify.survey.verdict import Verdict

EXAMPLE = "survey --experimental --html survey.html"

_DEFAULT_SECONDS = 300
_FORMS = ("json", "junit", "html")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_ops_option(parser, "every operator of the tree")
    parser.add_argument("--mode", choices=["eager", "graph"], default="eager", help="whose examples (default: eager)")
    parser.add_argument("--references", type=Path, metavar="DIR", help="a folder of references, each named OP.py")
    parser.add_argument(
        "--timeout",
        type=positive_number,
        default=_DEFAULT_SECONDS,
        metavar="SECONDS",
        help=f"the limit for one operator, its build included (default: {_DEFAULT_SECONDS})",
    )
    add_tolerance_options(parser)
    parser.add_argument("--all-dtypes", action="store_true", help="compile the kernels that no example launches too")
    parser.add_argument("--fresh", action="store_true", help="run examples again even if nothing has changed")
    for form in _FORMS:
        text = f"write the report as {form.upper().replace('UNIT', 'Unit XML')} (default: standard output)"
        parser.add_argument(f"--{form}", nargs="?", const="-", metavar="FILE", help=text)
    add_shard_option(parser)
    add_changed_option(parser)
    add_selection_options(parser)
    add_compiler_options(parser)


def run(options: argparse.Namespace) -> int:
    from opsrepo.verify.survey.report import Survey

    files = ReportFiles(options)
    survey = Survey(options.soc or "", options.mode, narrowed=options.changed is not None)
    try:
        _fill(survey, options, files.stream)
    finally:
        # Also when stopped, so that CI never reads an earlier survey's.
        _write(survey, files)
    print(f"\n{survey.to_text()}", file=files.stream)
    if survey.vacuous:
        raise UsageError(f"every operator was skipped, so nothing was surveyed on {survey.soc}. See --soc and --mode.")
    return 0 if survey.passed else 1


def _fill(survey: "Survey", options: argparse.Namespace, stream: TextIO) -> None:
    from opsrepo.device.options import DeviceOptions
    from opsrepo.verify.shard import Shard
    from opsrepo.verify.survey.job import Settings
    from opsrepo.verify.survey.pool import Pool

    if options.references and not options.references.is_dir():
        raise UsageError(f"{options.references}: no such folder. --references takes a folder of OP.py files.")
    DeviceOptions.from_environment()
    overrides = tolerances(options)
    context = build_context(options)
    everyone = chosen_operators(context.repository, options)
    operators, others = (options.shard or Shard()).deal(everyone)
    settings = Settings(
        context.soc.name,
        options.mode,
        experimental=options.experimental,
        references=options.references and str(options.references.resolve()),
        rtol=dict(overrides.rtol),
        atol=dict(overrides.atol),
        compiler_flags=context.compiler.flags,
        all_dtypes=options.all_dtypes,
    )
    survey.soc, survey.selected = settings.soc, len(operators)
    survey.shard = options.shard and options.shard.of([settings.soc, settings.mode]).on(everyone)
    width = max((len(operator.name) for operator in everyone), default=0)

    def finished(verdict: "Verdict") -> None:
        survey.verdicts.append(verdict)
        if verdict.outcome != "skipped":
            print(_line(verdict, width), file=stream)

    # CI services end a job this way.
    signal.signal(signal.SIGTERM, signal.default_int_handler)

    def examine(chosen: list["Operator"]) -> None:
        Pool(context, settings, options.timeout, options.fresh).survey(chosen, build_progress(), finished)

    if operators:
        examine(operators)
    # A shard may neither pass on nothing, nor fail because all that it was dealt is for another SoC.
    while others and survey.vacuous:
        survey.selected += 1
        examine([others.pop(0)])


def chosen_operators(repository: "Repository", options: argparse.Namespace) -> list["Operator"]:
    """Without their dependencies, whose faults must stop only the operators that have them."""
    named = list(dict.fromkeys(repository.find(name, options.experimental) for name in options.ops))
    return only_changed(options, repository, named or repository.whole_tree(options.experimental))


def _line(verdict: "Verdict", width: int) -> str:
    from opsrepo.verify.survey.report import detail, headline

    line = f"{verdict.name:<{width}}  {verdict.stage:<10}  {verdict.outcome:<16}  {headline(verdict)}"
    return "\n".join([line, *(detail(verdict).splitlines()[:6] if verdict.failed else ())])


def _write(survey: "Survey", files: ReportFiles) -> None:
    files.write_json("json", survey.to_json())
    if "junit" in files:
        files.write("junit", survey.to_junit())
    if "html" in files:
        files.write("html", survey.to_html())
