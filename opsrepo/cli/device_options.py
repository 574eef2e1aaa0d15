"""The options of commands that run kernels."""

import argparse
from collections.abc import Iterable

from opsrepo.device.options import CHECKS_VARIABLE, KINDS, TRACE_NAN_VARIABLE, DeviceOptions, parse_checks
from opsrepo.model.finding import Finding


def add_device_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("checks")
    group.add_argument("--checks", metavar="KINDS", help="`off`, kinds between commas, or no-KIND (default: all)")
    group.add_argument(
        "--trace-nan", action="store_true", help="report the instruction that makes the first NaN or infinity"
    )


def device_variables(options: argparse.Namespace) -> dict[str, str]:
    """For the device process. Wrong settings are refused here, before anything is built."""
    DeviceOptions.from_environment()
    variables = {TRACE_NAN_VARIABLE: "1"} if options.trace_nan else {}
    if options.checks is not None:
        parse_checks(options.checks)
        variables[CHECKS_VARIABLE] = options.checks
    return variables


def chosen_checks(options: argparse.Namespace) -> list[str]:
    """The kinds that are looked for, by the flag or else by the environment."""
    chosen = DeviceOptions.from_environment().checks if options.checks is None else parse_checks(options.checks)
    return [kind for kind in KINDS if kind in chosen]


def reservations(options: argparse.Namespace, findings: Iterable[Finding]) -> str:
    """What follows PASSED when it does not mean that every check was silent."""
    checks, notes = chosen_checks(options), []
    if warnings := sum(finding.severity == "warning" for finding in findings):
        notes.append(f"{warnings} warning{'s' if warnings > 1 else ''}")
    if len(checks) == len(KINDS) - 1:
        notes.append(f"no check for {', '.join(set(KINDS) - set(checks))}")
    elif len(checks) < len(KINDS):
        notes.append(f"checks narrowed to {', '.join(checks)}" if checks else "checks off")
    return f", with {' and '.join(notes)}" if notes else ""
