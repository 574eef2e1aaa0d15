"""--changed and --shard, with which a CI job takes only part of the work."""

import argparse
import re
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from opsrepo.build.context import BuildContext
    from opsrepo.project.operator import Operator
    from opsrepo.project.repository import Repository
    from opsrepo.verify.shard import Shard


def add_changed_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--changed", metavar="REV", help="only operators affected by changes since a git revision")


def add_shard_option(
    parser: argparse.ArgumentParser, text: str = "the Ith of N parts; `merge` joins their JSON"
) -> None:
    parser.add_argument("--shard", type=_shard, metavar="I/N", help=text)


def _shard(text: str) -> "Shard":
    from opsrepo.verify.shard import Shard

    match = re.fullmatch(r"([0-9]{1,5})/([0-9]{1,5})", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise argparse.ArgumentTypeError(f"'{text}' is not a shard such as 1/4: they count from 1 to N")
    return Shard(int(match[1]), int(match[2]))


def only_changed(
    options: argparse.Namespace, repository: "Repository", operators: Sequence["Operator"]
) -> list["Operator"]:
    if (revision := vars(options).get("changed")) is None:
        return list(operators)
    from opsrepo.project.changes import affected_operators

    affected = affected_operators(repository, revision)
    kept = [each for each in operators if each in affected]
    print(f"opsrepo: note: changes since {revision} affect {len(kept)} of {len(operators)} operators.", file=sys.stderr)
    return kept


def changed_for_build(options: argparse.Namespace, context: "BuildContext") -> list[str]:
    """What to pass on as --ops. Of a whole tree, those for another SoC are left out, as they are without --changed."""
    from opsrepo.build.operators.graph import GraphBuild
    from opsrepo.build.runs.working_tree import define
    from opsrepo.cli.progress import build_progress

    repository = context.repository
    named = [repository.find(name, options.experimental) for name in options.ops]
    operators = only_changed(options, repository, named or repository.whole_tree(options.experimental))
    if operators and not named:
        builds = define(context, operators, build_progress())
        operators = [build.operator for build in builds if GraphBuild(build).has_kernels]
    return [each.relative_folder for each in operators]
