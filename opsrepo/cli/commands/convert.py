"""Make repository operators of a standalone project's. The project is only read.

Each host source is split into def, tiling, infershape and graph inference, and the kernel gains a key template. What
cannot be done safely is listed, and the operator works without it.
"""

import argparse
import shlex
from typing import TYPE_CHECKING

from opsrepo.cli.options import (
    add_ops_option,
    add_selection_options,
    build_compiler,
    chosen_soc,
    open_repository,
)
from opsrepo.model.errors import UsageError

if TYPE_CHECKING:
    from opsrepo.project.repository import Repository
    from opsrepo.project.standalone import StandaloneProject

EXAMPLE = "convert ../SinhCustom experimental/math"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("project", metavar="PROJECT", help="the folder that holds op_host/ and op_kernel/")
    parser.add_argument(
        "place",
        nargs="?",
        default="experimental/math",
        metavar="[experimental/]CLASS",
        help="default: experimental/math",
    )
    add_ops_option(parser)
    add_selection_options(parser)


def run(options: argparse.Namespace) -> int:
    from pathlib import Path

    from opsrepo.project.standalone_operator import StandaloneOperator
    from opsrepo.scaffold.conversion.project import Conversion
    from opsrepo.scaffold.naming import operator_folder
    from opsrepo.scaffold.operator import write_operators

    repository = open_repository(options)
    project = _project(options.project, repository)
    soc, compiler = chosen_soc(options, project), build_compiler(options)
    operators, left_to_do = {}, {}
    for operator in project.select(options.ops):
        if not isinstance(operator, StandaloneOperator):
            raise UsageError(f"{operator.name} is not written in Ascend C, which a repository's operators are.")
        place = options.place.rstrip("/").removesuffix(f"/{operator.name}")
        folder = operator_folder(repository.operators_root, f"{place}/{operator.name}")
        converted = Conversion(compiler, project, operator, soc).run()
        operators[folder] = {Path(path): text for path, text in converted.files.items()}
        left_to_do[folder] = converted.left_to_do
    for generated in write_operators(repository.operators_root, operators, "convert"):
        for verb, paths in (("wrote", generated.created), ("extended", generated.extended)):
            for path in paths:
                print(f"{verb} {path.relative_to(repository.root)}")
    for folder, tasks in left_to_do.items():
        if tasks:
            print(f"Left to do in {folder.relative_to(repository.root)}:", *(f"  - {task}" for task in tasks), sep="\n")
        flag = "" if soc == repository.settings.soc else f" --soc {soc}"
        print(f"Try it: opsrepo -C {shlex.quote(options.directory)} check {folder.name}{flag}")
    return 0


def _project(path: str, repository: "Repository") -> "StandaloneProject":
    from opsrepo.project.repository import Repository
    from opsrepo.project.standalone import StandaloneProject

    project = Repository.open(path)
    if not isinstance(project, StandaloneProject):
        raise UsageError(f"{path}: not a standalone project, which has op_host/ and op_kernel/ at its top.")
    if isinstance(repository, StandaloneProject) or repository.root.is_relative_to(project.root):
        raise UsageError(
            f"{repository.root} is a standalone project or is inside one. Name the repository that is to get the "
            f"operator, which may be an empty folder: opsrepo -C REPOSITORY convert {shlex.quote(path)}"
        )
    return project
