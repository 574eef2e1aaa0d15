"""What `check`, `st` and `msopst` share: tolerances, limits, and where reports go."""

import argparse
import math
import os
import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from opsrepo.cli.device_options import add_device_options, device_variables
from opsrepo.cli.options import add_selection_options, build_context, number_or_nan
from opsrepo.cli.progress import build_progress
from opsrepo.cli.report_files import ReportFiles
from opsrepo.model.dtype import dtype_named
from opsrepo.model.errors import UsageError

if TYPE_CHECKING:
    from opsrepo.api import Workbench
    from opsrepo.verify.cases.compare import Tolerances
    from opsrepo.verify.reports.report import Report
    from opsrepo.verify.shard import Shard


def add_case_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--reference",
        metavar="R",
        help="numpy:sinh, library:sinh, FILE.py:FUNCTION or none (default: the operator's tests/assets/golden.py)",
    )
    parser.add_argument("--seed", type=_seed, default=0, metavar="N", help="for the data (default: 0)")
    add_tolerance_options(parser)
    parser.add_argument("--memory-limit", type=_size, metavar="SIZE", help="for one case's tensors (default: 1G)")
    add_selection_options(parser)
    add_device_options(parser)
    group = parser.add_argument_group("reports")
    for name in ("json", "junit", "html"):
        group.add_argument(f"--{name}", type=Path, metavar="FILE", help=f"also write {name.upper()}")


def add_tolerance_options(parser: argparse.ArgumentParser) -> None:
    for name, meaning in (("rtol", "relative"), ("atol", "absolute")):
        parser.add_argument(f"--{name}", action="append", default=[], metavar="[DTYPE=]X", help=f"{meaning} tolerance")


def _seed(text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,20}", text):
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number from 0 up")
    return int(text)


def _size(text: str) -> int:
    match = re.fullmatch(r"([0-9]{1,15}(?:\.[0-9]+)?) *([kmg])(?:i?b)?", text.strip().lower())
    if not match:
        raise argparse.ArgumentTypeError(f"'{text}' is not a size such as 512M or 4G")
    return int(float(match[1]) * 1024 ** ("kmg".index(match[2]) + 1))


def tolerances(options: argparse.Namespace) -> "Tolerances":
    from opsrepo.verify.cases.compare import Tolerances

    def parsed(flag: str) -> Iterator[tuple[str, float]]:
        for word in (word for text in getattr(options, flag) for word in text.split(",")):
            dtype, _, number = word.rpartition("=")
            if not 0 <= number_or_nan(number) < math.inf:
                raise UsageError(f"--{flag} {word}: write a number from 0 up, such as 1e-3 or float16=1e-3.")
            yield dtype and dtype_named(dtype).name, float(number)

    return Tolerances(dict(parsed("rtol")), dict(parsed("atol")))


@contextmanager
def open_workbench(
    options: argparse.Namespace, files: ReportFiles, variables: Mapping[str, str] | None = None
) -> Iterator["Workbench"]:
    """Wrong options are refused before anything is built. A run that stops leaves no earlier run's report."""
    from opsrepo.verify.reports.report import stopped_report

    try:
        tolerances(options)
        with workbench(options, variables) as bench:
            yield bench
    except BaseException as error:
        write_reports(files, [stopped_report("opsrepo", options.soc or "", "the run", str(error) or "interrupted")])
        raise


def workbench(options: argparse.Namespace, variables: Mapping[str, str] | None = None) -> "Workbench":
    from opsrepo.api import Workbench

    context, environment = build_context(options), {**device_variables(options), **(variables or {})}
    return Workbench(context, options.experimental, build_progress(), environment)


def replay_command(options: argparse.Namespace, bench: "Workbench", *command: str) -> list[str]:
    """With every option that bears on a case's result, and paths that hold in any folder."""
    from opsrepo.verify.cases.reference import split_reference

    words = ["opsrepo", "-C", str(bench.root), *command]
    if reference := options.reference:
        file, _ = split_reference(reference)
        is_file = file.lower().endswith(".py") and os.path.exists(file)
        words += ["--reference", os.path.abspath(file) + reference.removeprefix(file) if is_file else reference]
    words += [word for flag in ("rtol", "atol") for text in getattr(options, flag) for word in (f"--{flag}", text)]
    words += [f"--{flag}={text}" for flag in ("soc", "checks") if (text := getattr(options, flag))]
    words += [f"--memory-limit={-(-options.memory_limit // 1024)}K"] if options.memory_limit else []
    return words + ["--experimental"] * options.experimental + ["--trace-nan"] * options.trace_nan


def checker_notes(options: argparse.Namespace) -> list[str]:
    from opsrepo.device.options import CHECKS_VARIABLE, DeviceOptions, parse_checks

    chosen = os.environ.get(CHECKS_VARIABLE, "") if options.checks is None else options.checks
    return [] if parse_checks(chosen) == DeviceOptions().checks else [f"NOT ALL CHECKERS WERE ON: {chosen}"]


@contextmanager
def case_counter(label: str) -> Iterator[Callable[[int, int], None]]:
    """Counts cases on one line of a terminal, and says nothing elsewhere."""
    shown = sys.stderr.isatty() and os.environ.get("TERM") != "dumb"

    def show(text: str) -> None:
        if shown:
            print(f"\r\033[K{text}", end="", file=sys.stderr, flush=True)

    try:
        yield lambda done, total: show(f"{label}: case {done + 1} of {total}")
    finally:
        show("")


def write_reports(files: ReportFiles, reports: Sequence["Report"], shard: "Shard | None" = None) -> int:
    """Returns the exit status."""
    from opsrepo.verify.reports import data, html
    from opsrepo.verify.reports.report import exit_status

    if "json" in files:
        files.write("json", data.json_text(reports, shard))
    if "junit" in files:
        files.write("junit", data.junit_text(reports))
    if "html" in files:
        files.write("html", html.html_text(reports))
    return exit_status(reports)
