"""The toolkit's `mssanitizer`: run a program that launches kernels. The device's checks are on without it too."""

import argparse
import os
import sys
from collections.abc import Sequence

from opsrepo.cli.exits import guarded
from opsrepo.device.options import CHECKS_VARIABLE
from opsrepo.model.errors import UsageError
from opsrepo.runtime.ascendcl.memory_audit import LEAK, UNUSED
from opsrepo.runtime.environment import AUDIT_VARIABLE


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    return guarded(lambda: _run(words), words, "mssanitizer")


def _run(words: list[str]) -> int:
    parser = argparse.ArgumentParser("mssanitizer", description=__doc__, allow_abbrev=False)
    tools = ["memcheck", "racecheck", "initcheck", "synccheck"]
    parser.add_argument("-t", "--tool", choices=tools, action="append", help="all of them always run")
    parser.add_argument("--leak-check", choices=["yes", "no"], help="find device memory that is never freed")
    parser.add_argument("--check-unused-memory", choices=["yes", "no"], help="find what no kernel touches")
    options, command = parser.parse_known_args(words)
    command = command[1:] if command[:1] == ["--"] else command
    if not command or command[0].startswith("-"):
        problem = f"{command[0]} is not emulated. Leave it out" if command else "name the program"
        raise UsageError(f"{problem}, as in: mssanitizer --leak-check=yes ./demo")
    asked = {LEAK: options.leak_check, UNUSED: options.check_unused_memory}
    audit = " ".join(kind for kind, answer in asked.items() if answer == "yes")
    os.execvpe(command[0], command, {**os.environ, CHECKS_VARIABLE: "all", AUDIT_VARIABLE: audit})
