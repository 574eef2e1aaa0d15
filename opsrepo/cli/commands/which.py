"""List the installed packages, or show which one supplies an operator, which others it shadows, and why.

Without OP, packages are listed in the order in which they are searched.
With OP, the status is 1 if a call to the operator would fail because no usable package has it.
"""

import argparse
import json
import os
import sys
import textwrap
from typing import TYPE_CHECKING, Any

from opsrepo.cli.options import device_soc, is_soc_chosen, open_repository

if TYPE_CHECKING:
    from opsrepo.package.resolution import Offer, Resolution

EXAMPLE = "which arange"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("operator", nargs="?", metavar="OP", help="a folder name, operator type or aclnn function")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument("--soc", help="the device's SoC (default: OPSREPO_SOC, else the repository's)")


def run(options: argparse.Namespace) -> int:
    from opsrepo.package.resolution import resolve
    from opsrepo.package.vendors import served_soc

    if options.operator is None:
        return _list_packages(options.json)
    soc = device_soc(options) if is_soc_chosen(options) else served_soc(os.environ)
    resolution = resolve(options.operator, os.environ, soc, open_repository(options).root)
    if options.json:
        print(json.dumps({"operator": resolution.op_type, "soc": soc.name, **_document(resolution)}, indent=2))
    else:
        _print(resolution)
    for problem in resolution.problems:
        print(f"opsrepo: error: {problem}", file=sys.stderr)
    return 1 if resolution.problems else 0


def _list_packages(as_json: bool) -> int:
    from opsrepo.package.listing import installed_packages

    packages = installed_packages(os.environ)
    if as_json:
        print(json.dumps({"packages": [vars(each) for each in packages]}, indent=2))
        return 0
    if not packages:
        print("No package is installed. `opsrepo pkg` builds one, and `opsrepo install FILE` installs it.")
    for each in packages:
        if each.ignored:
            print(f"ignored {each.path}: {each.ignored}")
            continue
        print(f"{each.name} {each.version} for {each.soc} ({each.kind})\n    path: {each.path}")
        operators = f"operators: {', '.join(each.operators) or 'none'}"
        print(textwrap.fill(operators, 120, initial_indent=" " * 4, subsequent_indent=" " * 8))
    return 0


def _document(resolution: "Resolution") -> dict[str, Any]:
    offers = [_offer(offer) for offer in resolution.offers]
    return {
        "winner": offers[0] if offers else None,
        "shadowed": offers[1:],
        "ignored": [{"path": str(each.folder), "reason": each.ignored} for each in resolution.ignored],
        "older_than_working_tree": None if resolution.changed is None else bool(resolution.changed),
        "changed_files": resolution.changed or [],
        "mixes": resolution.mixes,
        "problems": resolution.problems,
    }


def _offer(offer: "Offer") -> dict[str, str]:
    manifest, candidate = offer.manifest, offer.candidate
    return {
        "name": manifest.name,
        "kind": manifest.kind,
        "soc": manifest.soc,
        "path": str(candidate.folder),
        "rule": candidate.rule,
    }


def _print(resolution: "Resolution") -> None:
    for index, offer in enumerate(resolution.offers):
        manifest = offer.manifest
        print(f"{'shadowed' if index else 'winner':<9} {manifest.name}: {resolution.op_type} for {manifest.soc}")
        details = [f"path: {offer.candidate.folder}", f"rule: {offer.candidate.rule}"]
        if index == 0 and resolution.changed:
            details.append(f"older than the working tree: {', '.join(resolution.changed)} changed")
        elif index == 0 and resolution.changed is not None:
            details.append("built from the same sources as the working tree")
        print("\n".join(f"{'':<9} {detail}" for detail in details))
    for candidate in resolution.ignored:
        print(f"{'ignored':<9} {candidate.folder}: {candidate.ignored}")
    for mix in resolution.mixes:
        print(f"{'warning':<9} could mix two packages: {mix}")
