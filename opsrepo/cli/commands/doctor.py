"""Examine the compiler, the toolkit, installed packages and the environment, and say how to fix them.

It changes nothing. The exit status is 1 if there is a problem; a note is about something that only some commands need.
"""

import argparse
import json
from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING

from opsrepo.model.errors import OpsrepoError

if TYPE_CHECKING:
    from opsrepo.doctor.diagnosis import Diagnosis

EXAMPLE = "doctor"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print a JSON list of level, subject, text and fix")


def run(options: argparse.Namespace) -> int:
    found = list(_examine(options.directory))
    problems = sum(each.level == "problem" for each in found)
    if options.json:
        print(json.dumps([vars(each) for each in found], indent=2))
    else:
        for each in found:
            print(f"{each.level:<8} {each.subject:<12} {each.text}")
            if each.fix:
                print(f"{'':<21} fix: {each.fix}")
        print(f"\n{problems or 'No'} problem{'' if problems == 1 else 's'}.")
    return int(problems > 0)


def _examine(directory: str) -> Iterator["Diagnosis"]:
    from opsrepo.doctor import installation, tools
    from opsrepo.doctor.diagnosis import Diagnosis

    examinations: dict[str, Callable[[], Iterator[Diagnosis]]] = {
        "python": tools.examine_python,
        "compiler": tools.examine_programs,
        "home": installation.examine_folders,
        "toolkit": installation.examine_toolkit,
        "package": installation.examine_packages,
        "environment": installation.examine_environment,
        "repository": partial(installation.examine_repository, directory),
    }
    for subject, examine in examinations.items():
        try:
            yield from examine()
        except (OpsrepoError, OSError, ImportError) as error:
            yield Diagnosis("problem", subject, str(error))
