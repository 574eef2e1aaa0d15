"""How a command is told to use an installed package, and not the working tree."""

import argparse
import os
from dataclasses import replace
from typing import TYPE_CHECKING

from opsrepo.cli.options import device_soc
from opsrepo.model.errors import UsageError

if TYPE_CHECKING:
    from opsrepo.api import Workbench
    from opsrepo.api.built import BuiltOperator
    from opsrepo.verify.reports.report import Report


def add_package_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("package", nargs="?", choices=["cust", "builtin"], help="default: the working tree")
    parser.add_argument("--vendor_name", metavar="V", help="with cust (default: the first vendor that has OP)")


def settle_package(options: argparse.Namespace, command: str) -> None:
    """`command` is what comes before `cust`. An installed package follows the shell's SoC."""
    if options.vendor_name is not None and options.package != "cust":
        raise UsageError(f"--vendor_name needs `cust`: {command} cust.")
    if options.package:
        options.soc = device_soc(options).name


def package_words(options: argparse.Namespace) -> list[str]:
    return [options.package] * bool(options.package) + [f"--vendor_name={options.vendor_name}"] * bool(
        options.vendor_name
    )


def chosen_operator(options: argparse.Namespace, bench: "Workbench") -> tuple["BuiltOperator", list[str]]:
    """With the notes for its report."""
    if not options.package:
        return bench.op(options.operator).built, []
    operator, warnings = bench.installed(options.operator, options.package == "builtin", options.vendor_name)
    unchecked = "a package's tiling has no checks for undefined behaviour, so overflow is seen only in its data"
    return operator, [f"tested {operator.tree.folder}, and not the working tree", *warnings, unchecked]


def naming_package(options: argparse.Namespace, report: "Report", operator: "BuiltOperator") -> "Report":
    """Also in a shard's hash, so that it is never merged with shards of other code."""
    from opsrepo.files import read_text
    from opsrepo.package.provenance import PROVENANCE_NAME

    if not options.package:
        return report
    folder = operator.tree.folder
    sources = read_text(folder / PROVENANCE_NAME) if os.path.isfile(folder / PROVENANCE_NAME) else ""
    shard = report.shard and report.shard.of([report.shard.work, folder.name, sources])
    return replace(report, subject=f"{report.subject}, installed in {folder.name}", shard=shard)
