"""Search for a shape, dtype or value that breaks an operator.

Cases come from the operator's definition and from probing its tiling function. Every checker is on, and values are
compared with a reference. A failure is shrunk, and a line starting `replay:` gives the command that repeats it.
"""

import argparse
from dataclasses import replace

from opsrepo.cli import case_options, package_options
from opsrepo.cli.coverage_options import add_coverage_options, measuring, with_lcov
from opsrepo.cli.gdb_option import debug_failure
from opsrepo.cli.options import build_compiler, name_list, open_repository, positive_number, wants_coverage
from opsrepo.cli.report_files import ReportFiles
from opsrepo.cli.sharing_options import add_changed_option, add_shard_option, only_changed
from opsrepo.cli.watching import add_watch_option, watch
from opsrepo.model.errors import UsageError, did_you_mean

EXAMPLE = "check add_custom --reference numpy:add"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("operator", metavar="OP", help="the operator's folder name")
    package_options.add_package_options(parser)
    parser.add_argument(
        "--gdb", action="store_true", help="then run the failing case under gdb, and stop in its kernel"
    )
    add_watch_option(parser)
    case_options.add_case_options(parser)
    group = parser.add_argument_group("cases")
    repeated = {"action": "append", "default": []}
    for flag, metavar, meaning in (
        (
            "--shape",
            "[NAME=]S",
            "one shape to run, such as 8,2048; a tensor's, such as x=M,N; or a dimension's, such as N=1..4096:16",
        ),
        ("--attr", "NAME=VALUE", "fix an attribute"),
        ("--range", "[NAME=]LOW,HIGH", "the values of every input, or of one; write --range=-1,1"),
        ("--elements", "NAME=A,B", "the elements of a small input, such as perm=1,0 or size=M,N"),
    ):
        group.add_argument(flag, metavar=metavar, help=meaning, **repeated)  # type: ignore[arg-type]
    group.add_argument("--dtype", metavar="D", help="only this dtype: float16, or x=float16,y=float32")
    group.add_argument("--values", choices=["ordinary", "wide", "special"], help="the data for --shape")
    group.add_argument("--tiler-variant", type=int, choices=range(4), help="the matmul tiler's variant for --shape")
    group.add_argument("--tiling-only", action="store_true", help="launch nothing, so a shape may have any size")
    group.add_argument("--last-core", action="store_true", help="follow only its addresses, for a shape of any size")
    group.add_argument(
        "--skip", type=name_list, default=[], metavar="PARTS", help="special,wide,empty,overflow,graph,variants"
    )
    group.add_argument("--effort", type=positive_number, default=1, metavar="X", help="run about X times as many cases")
    group.add_argument("--time-limit", type=positive_number, default=120, metavar="SECONDS", help="default: 120")
    add_coverage_options(parser)
    add_shard_option(parser)
    add_changed_option(parser)


def run(options: argparse.Namespace) -> int:
    modules = ["opsrepo.api.workbench", "opsrepo.verify.search.check", "opsrepo.verify.reports.text"]
    return watch(options, _run_once, modules) if options.watch else _run_once(options)


def _run_once(options: argparse.Namespace) -> int:
    from opsrepo.verify.cases.reference import find_reference
    from opsrepo.verify.cases.trial import MEMORY_LIMIT
    from opsrepo.verify.coverage.of_operator import operator_coverage
    from opsrepo.verify.reports.text import report_text
    from opsrepo.verify.search import spelling
    from opsrepo.verify.search.check import check_operator
    from opsrepo.verify.search.options import PARTS, CheckOptions
    from opsrepo.verify.search.request import read_request

    for part in set(options.skip) - set(PARTS):
        raise UsageError(f"--skip does not know '{part}'.{did_you_mean(part, PARTS)} It takes: {', '.join(PARTS)}.")
    _settle(options)
    files = ReportFiles(options)
    with (
        measuring(options, files) as measurement,
        case_options.open_workbench(options, files, measurement.variables if measurement else None) as bench,
    ):
        repository = open_repository(options)
        if not options.package and not only_changed(
            options, repository, [repository.find(options.operator, options.experimental)]
        ):
            return case_options.write_reports(files, [], options.shard)
        operator, notes = package_options.chosen_operator(options, bench)
        if (measurement or options.gdb) and operator.source.is_dsl:
            raise UsageError(f"{options.operator} is written in Python, and --cov and --gdb are for C++.")
        definition = operator.definition
        reference = find_reference(operator, options.reference)
        request = read_request(operator, reference, options.shape, options.attr, options.range, options.elements)
        for flag in ("--values", "--last-core", "--tiler-variant"):
            if getattr(options, flag[2:].replace("-", "_")) and not request.is_one_call(definition):
                raise UsageError(f"{flag} goes with a --shape that fixes every extent. A search tries every kind.")
        chosen = CheckOptions(
            columns=spelling.select_columns(definition, options.dtype),
            request=request,
            reference=reference,
            data=options.values or "ordinary",
            tiler_variant=options.tiler_variant or 0,
            tiling_only=options.tiling_only,
            last_core_only=options.last_core,
            seed=options.seed,
            effort=options.effort,
            skip=frozenset(options.skip),
            tolerances=case_options.tolerances(options),
            memory_limit=MEMORY_LIMIT if options.memory_limit is None else options.memory_limit,
            time_limit=options.time_limit,
            draw=options.html is not None,
            command=case_options.replay_command(
                options,
                bench,
                "check",
                options.operator,
                *package_options.package_words(options),
                *["--gdb"] * options.gdb,
            ),
            shard=options.shard,
            # A case that runs ahead may turn out not to count, but its lines would.
            jobs=1 if measurement else build_compiler(options).jobs,
        )
        with case_options.case_counter(options.operator) as on_case:
            report = check_operator(operator, chosen, on_case)
        if measurement:
            report = replace(report, coverage=with_lcov(operator_coverage(measurement, operator), files))
    report = replace(report, notes=[*notes, *report.notes, *case_options.checker_notes(options)])
    report = package_options.naming_package(options, report, operator)
    print(report_text(report), file=files.stream)
    status = case_options.write_reports(files, [report], report.shard)
    if options.gdb:
        debug_failure(options, bench, report.featured, files.stream)
    return status


def _settle(options: argparse.Namespace) -> None:
    from opsrepo.verify.debugger import find_gdb

    package_options.settle_package(options, f"check {options.operator}")
    if options.package and (wants_coverage(options) or options.changed is not None):
        raise UsageError(f"--cov and --changed are about the working tree, so they do not go with `{options.package}`.")
    if options.gdb and wants_coverage(options):
        raise UsageError("--gdb and --cov need different builds. Run them one after the other.")
    if options.gdb:
        find_gdb()
