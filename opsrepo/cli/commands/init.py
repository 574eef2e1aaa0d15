"""Make an operator repository: pyproject.toml, dodo.py, build.sh and a CI workflow.

opsrepo is on no package index, so requirements-opsrepo.txt records where this copy came from, for build.sh to install.
Files that exist are kept, and an existing pyproject.toml only gains the tables that it lacks.
"""

import argparse
import os
import shlex
import sys
from pathlib import Path

from opsrepo.cli.commands import command_names
from opsrepo.model.errors import UsageError

EXAMPLE = "init my-operators --vendor acme"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="a new folder, or one that already holds operators")
    parser.add_argument("--name", metavar="NAME", help="the `math` in package and library names (default: math)")
    parser.add_argument("--vendor", "--vendor_name", metavar="V", help="the default vendor (default: custom)")
    parser.add_argument("--soc", help="the default SoC (default: ascend910b)")
    parser.add_argument("--source", metavar="URL", help="where build.sh gets opsrepo: a git+ URL, a wheel or a folder")


def run(options: argparse.Namespace) -> int:
    from opsrepo.project.build_script import cann_script
    from opsrepo.scaffold import origin
    from opsrepo.scaffold.repository import REQUIREMENTS, generate_repository

    if not options.folder.strip():
        raise UsageError("init needs a folder. Give `.` for this one.")
    root = Path(os.path.abspath(os.path.expanduser(options.folder)))
    source = origin.of_this_copy() if options.source is None else origin.from_setting(options.source)
    settings = {key: value for key in ("name", "vendor", "soc") if (value := getattr(options, key)) is not None}
    made = generate_repository(root, settings, source, [name for name in command_names() if name != "test"])
    for verb, paths in (("wrote", made.created), ("extended", made.extended), ("kept your own", made.kept)):
        for path in paths:
            print(f"{verb} {path.relative_to(root)}")
    if root / REQUIREMENTS in made.created and (source is None or origin.is_local(source)):
        known = (
            f"opsrepo comes from {source}, which only this computer has" if source else "opsrepo's origin is unknown"
        )
        print(f"opsrepo: note: {known}. For CI and colleagues, put a URL in {REQUIREMENTS}.", file=sys.stderr)
    if script := cann_script(root):
        print(f"opsrepo: note: {script.text}. For the emulator, {script.instead}.", file=sys.stderr)
    print(f"Try it: cd {shlex.quote(str(root))} && opsrepo genop experimental/math/my_add")
    return 0
