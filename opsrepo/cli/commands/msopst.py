"""Write or run an msopst case file, with the flags of CANN's msopst.

`create` takes a file or the folder of an operator. `run` is `st` for one file, and also writes st_report.json.
`mi gen` and `mi compare` are its two halves: the first runs the cases, and the second judges their values.
"""

import argparse
import json
import os
import shlex
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from opsrepo.cli import case_options
from opsrepo.cli.options import open_repository
from opsrepo.cli.report_files import ReportFiles
from opsrepo.files import read_text, write_file
from opsrepo.model.errors import OpsrepoError, UsageError

if TYPE_CHECKING:
    from opsrepo.project.operator import Operator
    from opsrepo.verify.reports.report import Report

EXAMPLE = "msopst run -i AddCustom_case.json -soc Ascend910B1 -out results"

REPORT_NAME = "st_report.json"
REPLAY_FORMAT = 1
_MAX_REPORT_BYTES = 1 << 28


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", choices=["create", "run", "mi"])
    parser.add_argument("half", nargs="?", choices=["gen", "compare"], help="after mi")
    parser.add_argument(
        "-i", "--input", type=Path, required=True, help="the operator's source, the case file, or the report"
    )
    parser.add_argument("-out", "--output", type=Path, metavar="DIR", help="default: here for create, else build/st")
    parser.add_argument("-soc", "--soc_version", dest="soc", help="the same as --soc")
    parser.add_argument("-c", "--case_name", default="all", metavar="A,B", help="only these cases")
    parser.add_argument("-err_thr", "--error_threshold", dest="threshold", metavar="[ERROR,SHARE]")
    parser.add_argument(
        "-err_report",
        "--error_report",
        type=str.lower,
        choices=["true", "false"],
        nargs="?",
        const="true",
        help="for run and mi compare: write each failed case's wrong elements as CSV",
    )
    parser.add_argument("--shape", action="append", default=[], metavar="[NAME=]S", help="for create: as in check")
    parser.add_argument("-d", "--device_id", choices=["0"], help="the emulator has only device 0")
    parser.add_argument("-conf", "--config_file", metavar="FILE", help="accepted, and has no effect")
    parser.add_argument("-q", "--quiet", action="store_true", help="accepted: nothing is ever asked")
    case_options.add_case_options(parser)


def run(options: argparse.Namespace) -> int:
    if (options.action == "mi") != (options.half is not None):
        raise UsageError("write `msopst create`, `msopst run`, `msopst mi gen` or `msopst mi compare`.")
    if options.error_report == "true" and (options.action == "create" or options.half == "gen"):
        raise UsageError("--error_report goes with `msopst run` or `msopst mi compare`, which compare values.")
    if not options.input.exists():
        raise UsageError(f"{options.input}: no such file.")
    if options.output and options.output.exists() and not options.output.is_dir():
        raise UsageError(f"{options.output}: is a file, but -out names a folder.")
    if options.config_file:
        print(f"opsrepo: warning: {options.config_file} has no effect on the emulator.", file=sys.stderr)
    if options.half == "compare":
        return _compare(options)
    if options.action != "create" and options.input.suffix.lower() != ".json":
        raise UsageError(f"{options.input}: msopst runs a .json case file. `opsrepo st FILE` also reads CSV.")
    if options.directory == ".":
        options.directory = str(next(_meant_roots(options), "."))
    return _create(options) if options.action == "create" else _run(options)


def _meant_roots(options: argparse.Namespace) -> Iterator[Path]:
    """msopst is run from anywhere, often from the folder that holds the project, so the input says which is meant."""
    from opsrepo.model.names import snake_case
    from opsrepo.project.repository import Repository, is_standalone
    from opsrepo.verify.case_files.msopst import read_msopst

    around = Repository.open(options.input if options.input.is_dir() else options.input.parent)
    if any(options.input.resolve().is_relative_to(each.folder) for each in around.operators()):
        yield around.root
    if options.action == "create" or open_repository(options).operators():
        return
    wanted = {snake_case(case.operator) for case in read_msopst(options.input, options.seed)}
    places = dict.fromkeys([Path.cwd(), *options.input.resolve().parents[:2]])
    for place in places:
        folders = [each for each in sorted(place.glob("*")) if os.access(each, os.R_OK | os.X_OK)]
        projects = [Repository.open(folder) for folder in folders if is_standalone(folder)]
        roots = [each.root for each in projects if wanted <= {operator.name for operator in each.operators()}]
        if len(roots) > 1:
            raise UsageError(f"{roots[0]} and {roots[1]} both have this operator. Choose one with -C DIR.")
        yield from roots
    raise UsageError(
        f"{options.input}: no project in {' or '.join(map(str, places))} has {', '.join(sorted(wanted))}. "
        "msopst runs an operator from its sources: name its project or repository with -C DIR."
    )


def _holder(options: argparse.Namespace) -> "Operator":
    """The operators of a standalone project share its folder, so there the file's name decides."""
    path = options.input.resolve()
    holders = [each for each in open_repository(options).operators() if path.is_relative_to(each.folder)]
    if not holders:
        raise UsageError(
            f"{options.input}: is not in an operator's folder. Name its op_host/*_def.cpp, or its .ini file."
        )
    named = [each for each in holders if each.name == path.stem or path in each.defining_files]
    if len(holders) > 1 and len(named) != 1:
        raise UsageError(f"{options.input}: name the file that defines one of {', '.join(e.name for e in holders)}.")
    return (named or holders)[0]


def _create(options: argparse.Namespace) -> int:
    from opsrepo.model.soc import find_soc
    from opsrepo.verify.case_files.msopst_template import template
    from opsrepo.verify.cases.reference import find_reference

    holder = _holder(options)
    if options.soc is None and options.input.suffix.lower() == ".ini":
        options.soc = (soc := find_soc(options.input.resolve().parent.name)) and soc.name
    with case_options.open_workbench(options, ReportFiles(options, [options.input])) as bench:
        operator = bench.op(holder.relative_folder).built
        path = _new_path(options.output or Path(), f"{operator.definition.type}_case_", ".json")
        write_file(path, template(operator, find_reference(operator, options.reference), options.shape))
    print(f"Wrote {path}. `opsrepo msopst run -i FILE` runs it.")
    return 0


def _run(options: argparse.Namespace) -> int:
    folder = options.output or open_repository(options).root / "build" / "st"
    path = (folder if options.half else _new_path(folder)) / REPORT_NAME
    if path.exists():
        _replay_in(path, "so it is not replaced. Choose another -out")
    replay = {
        "format": REPLAY_FORMAT,
        "directory": str(open_repository(options).root),
        "input": str(options.input.resolve()),
        **{name: getattr(options, name) for name in ("case_name", "seed", "reference", "threshold", "experimental")},
    }
    if options.half:
        options.reference = "none"
    status, _ = _run_cases(options, replay, path)
    if options.half and not status:
        print(f"`mi gen` uses no reference. Compare the values with: msopst mi compare -i {shlex.quote(str(path))}")
    return status


def _compare(options: argparse.Namespace) -> int:
    """Data is seeded, so running the cases again gives what `gen` got, with no tensors to store."""
    from opsrepo.verify.reports.report import Verdict

    path, replay = options.input, _replay_in(options.input, "or is damaged. Run `msopst mi gen` again")
    options.directory, options.input, options.seed = replay["directory"], Path(replay["input"]), replay["seed"]
    options.case_name = replay["case_name"] if options.case_name == "all" else options.case_name
    for name in ("soc", "reference", "threshold", "experimental"):
        setattr(options, name, getattr(options, name) or replay[name])
    status, reports = _run_cases(options, replay, path)
    if not status and any(report.verdict == Verdict.NOT_COMPARED for report in reports):
        raise OpsrepoError(
            f"{options.input}: nothing to compare with. Add a calc_expect_func_file, or pass --reference."
        )
    return status


def _run_cases(options: argparse.Namespace, replay: dict[str, Any], path: Path) -> tuple[int, list["Report"]]:
    from opsrepo.cli.commands.st import run_files
    from opsrepo.verify.case_files.error_report import FOLDER, ErrorReports
    from opsrepo.verify.reports.data import json_text

    options.files, options.ops = [options.input], []
    options.case = [name.strip() for name in options.case_name.split(",") if name.strip() not in ("", "all")]
    if options.error_report == "true":
        folder = options.output if options.half and options.output else path.parent
        options.error_reports = ErrorReports(folder / FOLDER)
    status, reports = run_files(options)
    replay = {**replay, "soc": reports[0].soc if reports else options.soc}
    write_file(path, json.dumps({**json.loads(json_text(reports)), "msopst": replay}, indent=1) + "\n")
    print(f"The report is in {path}.")
    if listed := vars(options).get("error_reports"):
        where = f"The wrong elements are listed in {listed.folder}."
        print(where if listed.written else "No case failed by its values, so there is no error report.")
    return status, reports


def _replay_in(report: Path, otherwise: str) -> dict[str, Any]:
    """What a report says about the run that it is of."""
    optional = (str, type(None))
    kinds = {"directory": str, "input": str, "case_name": str, "seed": int, "experimental": bool}
    try:
        replay = json.loads(read_text(report, _MAX_REPORT_BYTES))["msopst"]
        fields: dict[str, Any] = kinds | dict.fromkeys(("soc", "reference", "threshold"), optional)
        if replay["format"] == REPLAY_FORMAT and all(isinstance(replay[name], kind) for name, kind in fields.items()):
            return dict(replay)
    except (ValueError, KeyError, TypeError, RecursionError):
        pass
    raise UsageError(f"{report}: is not a report that this msopst wrote, {otherwise}.")


def _new_path(folder: Path, prefix: str = "", suffix: str = "") -> Path:
    """Named by the time, as msopst does, and never that of an existing file."""
    stamp = int(time.strftime("%Y%m%d%H%M%S"))
    while (path := folder / f"{prefix}{stamp}{suffix}").exists():
        stamp += 1
    return path
