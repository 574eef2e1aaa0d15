"""Run case files: ttk_kernel_*.csv, and msopst's JSON.

With no FILE, those under each operator's tests/st are run.
"""

import argparse
import itertools
import os
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from opsrepo.cli import case_options
from opsrepo.cli.options import add_ops_option, build_compiler, open_repository
from opsrepo.cli.report_files import ReportFiles
from opsrepo.cli.sharing_options import add_changed_option, add_shard_option, only_changed
from opsrepo.model.errors import OpsrepoError, UsageError

if TYPE_CHECKING:
    from opsrepo.api import Workbench
    from opsrepo.verify.case_files.shares import Share
    from opsrepo.verify.reports.report import Report

    Outcomes = Iterator[tuple[Report, int]]
    """Each report, with the exit status of the error that stopped its file, or else 0."""

EXAMPLE = "st --ops add_custom"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE", help="a case file, anywhere")
    add_ops_option(parser, "all that have case files")
    parser.add_argument("--case", action="append", default=[], metavar="NAME", help="only this case; may be repeated")
    parser.add_argument("--threshold", metavar="ERROR,SHARE", help="overrides the error_threshold of msopst cases")
    parser.add_argument("--max-elements", type=_count, metavar="N", help="skip cases with a larger tensor")
    parser.add_argument("--max-cases", type=_count, metavar="N", help="run at most N of a file, spread evenly")
    case_options.add_case_options(parser)
    add_shard_option(parser)
    add_changed_option(parser)


def _count(text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 20 and int(text) > 0):
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number above 0")
    return int(text)


def run(options: argparse.Namespace) -> int:
    return run_files(options)[0]


def run_files(options: argparse.Namespace) -> tuple[int, list["Report"]]:
    """A file or operator that is unusable does not stop the others."""
    from opsrepo.verify.case_files.shares import share_out
    from opsrepo.verify.reports.text import report_text

    reports: list[Report] = []
    statuses = []
    files = ReportFiles(options, options.files)
    with case_options.open_workbench(options, files) as bench:
        jobs = list(_jobs(options, bench))
        shares, shard = share_out(jobs, options.case, options.seed, bench.soc, vars(options).get("shard"))
        if shard:
            folders = {folder for _, folder in jobs}
            operators = open_repository(options).operators()
            shard = shard.on(each for each in operators if {None, each.relative_folder} & folders)
        for report, status in _outcomes(options, bench, shares, alone=len(jobs) == 1):
            reports.append(report)
            statuses.append(status)
            if status:
                print(f"opsrepo: error: {report.results[0].message}", file=sys.stderr)
            else:
                print(("\n" if len(reports) > 1 else "") + report_text(report), file=files.stream)
        needs_one = not reports and vars(options).get("changed") is None
        if needs_one and not any(folder is None or bench.is_configured(folder) for _, folder in jobs):
            raise UsageError(f"no operator with case files is configured for {bench.soc}. Pass another --soc.")
    if len(reports) > 1:
        passed = sum(not report.verdict.exit_status for report in reports)
        print(f"\n{passed} of {len(reports)} case files passed.", file=files.stream)
    return max([case_options.write_reports(files, reports, shard), *statuses]), reports


def _jobs(options: argparse.Namespace, bench: "Workbench") -> Iterator[tuple[Path, str | None]]:
    """Each file, with its operator's folder unless its cases are to name that."""
    from opsrepo.verify.case_files.run import case_files

    repository = open_repository(options)
    named = [repository.find(name, options.experimental) for name in options.ops]
    if options.files:
        if vars(options).get("changed") is not None:
            raise UsageError("--changed selects operators, so it does not go with a FILE.")
        if len(named) > 1:
            raise UsageError("with a FILE, --ops names the one operator that runs it.")
        yield from ((path, named[0].relative_folder if named else None) for path in options.files)
        return
    every = named or repository.operators("experimental" if options.experimental else None)
    files = {operator: case_files(operator, bench.soc) for operator in every}
    lacking = [operator.folder / "tests" / "st" for operator in named if not files[operator]]
    if lacking or not any(files.values()):
        raise UsageError(
            f"{lacking[0] if lacking else repository.root}: holds no ttk_kernel_*.csv and no msopst JSON. "
            "`opsrepo msopst create` writes one, and `opsrepo check` needs none."
        )
    chosen = only_changed(options, repository, [operator for operator, paths in files.items() if paths])
    yield from ((path, operator.relative_folder) for operator in chosen for path in files[operator])


def _outcomes(options: argparse.Namespace, bench: "Workbench", shares: list["Share"], alone: bool) -> "Outcomes":
    """Each of several operators has a process, since a golden may change its libraries' state, or crash."""
    from opsrepo.verify.apart import each_apart

    groups = [list(group) for _, group in itertools.groupby(shares, lambda share: share.folder or share.path)]
    if len(groups) < 2:
        yield from _in_turn(options, bench, shares, alone)
        return
    jobs = build_compiler(options).jobs
    own = argparse.Namespace(**{**vars(options), "jobs": max(jobs // len(groups), 1)})

    def work(group: list["Share"]) -> list[tuple["Report", int]]:
        os.environ["TERM"] = "dumb"  # Several progress bars cannot share a terminal.
        with case_options.workbench(own) as its_bench:
            return list(_in_turn(own, its_bench, group, alone=False))

    ended = "the process that ran it ended early. Its reference may have crashed, or used up the memory."
    for group, outcomes in zip(groups, each_apart(work, groups, jobs), strict=True):
        lost = [(_stopped(bench, share, f"{share.path}: {ended}"), 1) for share in group]
        yield from lost if outcomes is None else outcomes


def _in_turn(options: argparse.Namespace, bench: "Workbench", shares: list["Share"], alone: bool) -> "Outcomes":
    for share in shares:
        try:
            for report in _reports(options, bench, share):
                yield replace(report, notes=[*report.notes, *case_options.checker_notes(options)]), 0
        except OpsrepoError as error:
            if alone:
                raise
            yield _stopped(bench, share, str(error)), error.exit_status


def _stopped(bench: "Workbench", share: "Share", message: str) -> "Report":
    from opsrepo.verify.reports.report import stopped_report

    return stopped_report(Path(share.folder or share.path).name, bench.soc.name, str(share.path), message)


def _reports(options: argparse.Namespace, bench: "Workbench", share: "Share") -> Iterator["Report"]:
    from opsrepo.verify.case_files import run as files
    from opsrepo.verify.case_files.msopst import read_threshold
    from opsrepo.verify.case_files.shares import thinned
    from opsrepo.verify.cases.trial import MEMORY_LIMIT

    chosen = files.FileOptions(
        reference=options.reference,
        seed=options.seed,
        tolerances=case_options.tolerances(options),
        threshold=None if options.threshold is None else read_threshold(options.threshold),
        memory_limit=MEMORY_LIMIT if options.memory_limit is None else options.memory_limit,
        draw=options.html is not None,
        command=case_options.replay_command(options, bench, "st"),
        error_reports=vars(options).get("error_reports"),
    )
    path, folder = share.path, share.folder
    if folder and not (options.ops or options.files) and not bench.is_configured(folder):
        print(f"skipped {folder}: it is not configured for {bench.soc}.", file=sys.stderr)
        return
    if share.error:
        raise share.error
    cases = thinned(share.cases, bench.soc, vars(options).get("max_elements"), vars(options).get("max_cases"))
    repository = open_repository(options)
    by_name = {case.operator: case for case in reversed(cases)}
    folders = {
        n: folder or files.operator_for(repository, case, path, options.experimental) for n, case in by_name.items()
    }
    for each in dict.fromkeys(folders[cases[at].operator] for at in share.own):
        its = [at for at, case in enumerate(cases) if folders[case.operator] == each]
        own = {place for place, at in enumerate(its) if at in share.own}
        operator = bench.op(each).built
        with case_options.case_counter(path.name) as on_case:
            report = files.run_cases(operator, path, [cases[at] for at in its], chosen, on_case, own)
        yield replace(report, shard=vars(options).get("shard"))
