"""The toolkit's `msprof` and `msopprof`: run a program, and show the estimated profile of its longest launch."""

import argparse
import os
import shlex
import subprocess
import sys
from collections.abc import Sequence
from itertools import dropwhile
from pathlib import Path

from opsrepo.cli.exits import guarded
from opsrepo.model.errors import OpsrepoError, UsageError
from opsrepo.profiles.folder import present_profile
from opsrepo.verify.profile.report import recording, require_replaceable


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    return guarded(lambda: _run(words), words, "msprof")


def _run(words: list[str]) -> int:
    parser = argparse.ArgumentParser("msprof", description=__doc__, allow_abbrev=False)
    parser.add_argument("--application", default="", help="the program and its arguments, as one word")
    parser.add_argument("--output", type=Path, default=Path(), help="the report goes in OUTPUT/OPPROF_opsrepo")
    parser.add_argument("--soc-version", help="no effect: the program was built for its SoC")
    parser.add_argument("program", nargs=argparse.REMAINDER)
    options = parser.parse_args([*dropwhile(("op", "simulator").__contains__, words)])
    if not (command := options.program or shlex.split(options.application)):
        raise UsageError("name the program, as in: msprof op ./demo")
    require_replaceable(folder := options.output / "OPPROF_opsrepo")
    with recording() as recorded:
        status = subprocess.run(command, env={**os.environ, **recorded.variables}).returncode
    if recorded.longest is None:
        raise OpsrepoError(f"{command[0]}: no launch ran to its end.")
    print(present_profile(recorded.longest, folder))
    return int(status != 0)
