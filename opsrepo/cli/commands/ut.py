"""Build and run operators' own GoogleTest files.

It runs tests/ut/op_host and tests/ut/op_kernel, or with --opapi the tests of aclnn functions. A case fails if an
assertion does, if a data or compare script fails, if the device finds an error in its kernel, or if it crashes
or hangs.
"""

import argparse
import os
import shutil
import sys
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from opsrepo.cli.coverage_options import add_coverage_options, measuring, with_lcov
from opsrepo.cli.device_options import add_device_options, device_variables
from opsrepo.cli.options import (
    add_compiler_options,
    add_ops_option,
    add_selection_options,
    build_context,
    positive_number,
    wants_coverage,
)
from opsrepo.cli.progress import build_progress
from opsrepo.cli.report_files import ReportFiles
from opsrepo.cli.sharing_options import add_changed_option, add_shard_option, only_changed
from opsrepo.model.errors import OpsrepoError, UsageError

if TYPE_CHECKING:
    from opsrepo.build.context import BuildContext
    from opsrepo.verify.unit.results import ProgramResult
    from opsrepo.verify.unit.session import UnitTests

EXAMPLE = "ut --ops arange --ophost"

_REFUSED = {
    "opgraph": "those tests are of fusion passes, which opsrepo's graph engine does not run",
    "opkernel_aicpu": "those tests need the toolkit's node builder and Eigen. `run_example` runs AI CPU kernels",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_ops_option(parser, "the whole tree")
    parser.add_argument("--ophost", action="store_true", help="the tests of tiling and inference")
    parser.add_argument("--opkernel", action="store_true", help="the tests of kernels (default: these two)")
    parser.add_argument("--opapi", action="store_true", help="the tests of aclnn functions, which launch nothing")
    parser.add_argument("--gtest_filter", metavar="PATTERNS", help="only these cases, such as 'AddTiling.*-*large*'")
    parser.add_argument("--noexec", action="store_true", help="build, but do not run")
    parser.add_argument("--valgrind", action="store_true", help="with --ophost: run under Valgrind")
    parser.add_argument(
        "--timeout", type=positive_number, metavar="S", help="for each case (default: 60; 600 for kernels)"
    )
    parser.add_argument("--json", nargs="?", const="-", metavar="FILE", help="write every case's result as JSON")
    parser.add_argument("--junit", type=Path, metavar="FILE", help="write the results as JUnit XML")
    parser.add_argument("--html", type=Path, metavar="FILE", help="write the results, and any coverage, as a web page")
    for name in _REFUSED:
        parser.add_argument(f"--{name}", action="store_true", help=argparse.SUPPRESS)
    add_coverage_options(parser)
    add_device_options(parser)
    add_changed_option(parser)
    add_shard_option(parser, "the Ith of N parts of the operators that have such tests")
    add_selection_options(parser)
    add_compiler_options(parser)


def run(options: argparse.Namespace) -> int:
    from opsrepo.verify.unit import reports

    _refuse(options)
    files = ReportFiles(options)
    variables = device_variables(options)
    context = build_context(options)
    results: list[ProgramResult] = []
    stopped_by: str | None = "interrupted"
    coverage = None
    try:
        with measuring(options, files) as measurement:
            tests = _build(context, options)
            if options.noexec:
                return _list_programs(tests) if tests else 0
            if tests:
                variables |= measurement.variables if measurement else {}
                _run(context, tests, options, variables, results, files.stream)
                coverage = with_lcov(tests.coverage(measurement), files) if measurement else None
                lines = [*(coverage.text_lines() if coverage else ()), *reports.summary_lines(results)]
                print("\n".join(lines), file=files.stream)
        stopped_by = None
    except OpsrepoError as error:
        stopped_by = str(error)
        raise
    finally:
        # Also after a failure, so that CI never reads an earlier run's.
        files.write_json("json", reports.json_report(results, context.soc.name, stopped_by, coverage))
        files.write("junit", reports.junit_report(results, stopped_by))
        if "html" in files:
            files.write("html", reports.html_report(results, context.soc.name, stopped_by, coverage))
    return 0 if not tests or reports.all_passed(results) else 1


def _refuse(options: argparse.Namespace) -> None:
    for name, reason in _REFUSED.items():
        if getattr(options, name):
            raise UsageError(f"--{name} is not supported in unit tests: {reason}.")
    if options.valgrind and (options.opkernel or options.opapi or not options.ophost):
        raise UsageError("--valgrind needs --ophost alone: the other tests use the device, which it does not follow.")
    if options.valgrind and shutil.which("valgrind") is None:
        raise UsageError("valgrind was not found on PATH. Install it (apt install valgrind), or leave --valgrind out.")
    if options.noexec and (options.json or options.junit or options.html or wants_coverage(options)):
        raise UsageError("--noexec runs nothing, so it does not go with --json, --junit, --html or --cov.")


def _build(context: "BuildContext", options: argparse.Namespace) -> "UnitTests | None":
    """None if --changed or --shard leaves nothing to test."""
    from opsrepo.verify.unit.session import UnitTests

    repository = context.repository
    named = [repository.find(name, options.experimental) for name in options.ops]
    operators = list(dict.fromkeys(named)) or repository.select([], options.experimental)
    operators = [each for each in operators if named or each.tree == operators[0].tree]
    asked = {"op_host": options.ophost, "op_kernel": options.opkernel, "op_api": options.opapi}
    kinds = [kind for kind, given in asked.items() if given] or ["op_host", "op_kernel"]
    operators = only_changed(options, repository, operators)
    tests = UnitTests(context, operators, kinds)
    tested = tests.tested
    if options.shard:
        own, _ = options.shard.deal(tested)
        tests = UnitTests(context, [each for each in operators if each.relative_folder in own], kinds)
    left_out = [path for path in tests.left_out() if len(kinds) > 1 or kinds[0] in path.parts]
    if left_out:
        shown = [os.path.relpath(path, context.root) for path in left_out[: None if options.verbose else 5]]
        more = f" and {len(left_out) - len(shown)} more" if len(left_out) > len(shown) else ""
        print(
            f"opsrepo: note: not run, because they are for another SoC or of another kind: {', '.join(shown)}{more}.",
            file=sys.stderr,
        )
    if not options.opapi and any(path.name.startswith("test_aclnn_") for path in left_out):
        print("opsrepo: note: the tests of aclnn functions run with --opapi.", file=sys.stderr)
    lacks = f"no {' or '.join(kinds)} tests for {context.soc} in tests/ut"
    if not tested and options.changed is not None:
        return None
    if not tested:
        raise UsageError(f"{', '.join(str(each.folder) for each in named) or context.root}: {lacks}.")
    for operator in named:
        if operator.relative_folder not in tested:
            print(f"opsrepo: note: {operator.name} has {lacks}.", file=sys.stderr)
    tests.build(build_progress())
    for warning in tests.warnings.values():
        print(f"opsrepo: warning: {warning}", file=sys.stderr)
    return tests if tests.tested else None


def _list_programs(tests: "UnitTests") -> int:
    errors = [problem.text for result in tests.unreadable for problem in result.cases[0].problems]
    for program in tests.programs:
        if program.file not in tests.errors:
            print(program.file)
        elif program.declared:
            errors.append(str(tests.errors[program.file]))
    if errors:
        raise OpsrepoError("\n".join(dict.fromkeys(errors)))
    return 0


def _run(
    context: "BuildContext",
    tests: "UnitTests",
    options: argparse.Namespace,
    variables: dict[str, str],
    results: list["ProgramResult"],
    stream: TextIO,
) -> None:
    from contextlib import closing

    from opsrepo.build.runs.program_environment import device_environment
    from opsrepo.verify.unit.reports import program_lines
    from opsrepo.verify.unit.runner import Runner
    from opsrepo.verify.unit.workspace import script_environment

    # GoogleTest's own variables could repeat, shard or hide cases.
    inherited = {
        name: value for name, value in device_environment(context, []).items() if not name.startswith("GTEST_")
    }
    environment = {"ASCEND_SLOG_PRINT_TO_STDOUT": "1", **script_environment(inherited), **variables}
    wanted = options.gtest_filter or os.environ.get("GTEST_FILTER") or "*"
    runner = Runner(context.repository, environment, wanted, options.timeout, options.valgrind)
    with closing(tests.run(runner)) as running:
        for result in running:
            results.append(result)
            for line in program_lines(result, options.verbose):
                print(line, file=stream)
    if not any(result.cases for result in results):
        raise UsageError(f"no test matches '{wanted}'. A test's name is Suite.case; * and ? are wildcards.")
