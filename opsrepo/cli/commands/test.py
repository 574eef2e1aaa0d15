"""Run opsrepo's own tests. Other arguments go to pytest.

Without --all, this runs the quick tier, which touches every command. A path, -k or -m chooses among all tests.
"""

import argparse
import importlib.util
import subprocess
import sys
from pathlib import Path

from opsrepo.model.errors import UsageError

EXAMPLE = "test -k tiling_key"
FORWARDS_ARGUMENTS = True


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--all", action="store_true", help="run the whole suite")
    parser.add_argument("-j", "--jobs", default="auto", metavar="N", help="test processes (default: one per CPU)")


def run(options: argparse.Namespace) -> int:
    root = Path(options.directory).resolve()
    if not ((root / "opsrepo" / "cli").is_dir() and (root / "tests").is_dir()):
        raise UsageError(f"{root} is not a checkout of opsrepo, whose own tests this command runs.")
    if not all(map(importlib.util.find_spec, ("pytest", "xdist", "hypothesis"))):
        raise UsageError("the test tools are not installed. Run `pip install -e '.[test]'`, or `./build.sh test`.")
    command = [sys.executable, "-m", "pytest", "-n", options.jobs, "--dist", "loadfile", "--no-loadscope-reorder"]
    command += [*([] if options.all else ["--quick"]), *options.unknown]
    return 1 if subprocess.run(command, cwd=root).returncode else 0
