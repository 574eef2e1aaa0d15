"""Write a complete, working operator: elementwise, row-wise, a reduction or a matrix product."""

import argparse
from pathlib import Path

from opsrepo.cli.options import open_repository
from opsrepo.model.errors import UsageError
from opsrepo.scaffold.kinds import KINDS, Kind

EXAMPLE = "genop experimental/math/add_custom"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("operator", metavar="[experimental/]CLASS/NAME")
    kinds = parser.add_mutually_exclusive_group()
    kinds.add_argument(
        "--kind",
        choices=KINDS,
        help="what to start from (default: elementwise). rowwise and reduction work along the last axis",
    )
    kinds.add_argument("--matmul", action="store_true", help="the same as --kind matmul")
    kinds.add_argument("--aicpu", action="store_true", help="an AI CPU operator: plain C++, called from graphs")
    parser.add_argument("--json", type=Path, metavar="PROTO", help="take parameters and dtypes from msopgen's JSON")
    parser.add_argument(
        "--shape", action="append", default=[], metavar="NAME=S", help="with --json: a tensor's shape, such as x=M,N"
    )


def run(options: argparse.Namespace) -> int:
    from opsrepo.project.standalone import StandaloneProject
    from opsrepo.scaffold.from_prototype import prototype_files
    from opsrepo.scaffold.naming import operator_folder
    from opsrepo.scaffold.operator import generate_operator, write_operators

    repository = open_repository(options)
    root, settings = repository.operators_root, repository.settings
    if isinstance(repository, StandaloneProject):
        raise UsageError(
            f"{root} is a standalone project. Add to it with `msopgen gen -m 1`, or name a repository with -C."
        )
    if options.shape and not options.json:
        raise UsageError(
            "--shape goes with --json. Without a prototype, genop writes an operator with shapes of its own."
        )
    if options.json and options.aicpu:
        raise UsageError("--json does not go with --aicpu. Leave out one of them.")
    kind: Kind = "matmul" if options.matmul else options.kind or "elementwise"
    if options.json:
        folder = operator_folder(root, options.operator)
        prototype = options.json if options.json.exists() else options.directory / options.json
        files = prototype_files(prototype, folder.name, settings.soc, options.shape, kind)
        [generated] = write_operators(root, {folder: files})
    else:
        generated = generate_operator(root, options.operator, options.aicpu, settings.name, kind=kind)
    if generated.already_identical:
        print(f"{generated.folder} exists already, identical to what genop writes. Nothing was changed.")
        return 0
    for verb, paths in (("wrote", generated.created), ("extended", generated.extended)):
        for path in paths:
            print(f"{verb} {path.relative_to(repository.root)}")
    mode = "graph" if options.aicpu else "eager"
    print(f"Try it: opsrepo run_example {generated.folder.relative_to(repository.operators_root)} {mode}")
    return 0
