"""Plants bugs, one at a time, in a copy of an operator, and counts how many `check` finds with its defaults.

    python benchmarks/planted_bugs.py [--undeclared] [NAME ...]

One set is in a fresh `genop` operator, called `planted`. The other is in the teaching operators, and needs several
rows, cores or tiles. A bug counts only if the operator's own example, with every checker on, still passes. It is found
if `check` exits with 1 and the command on its `replay:` line does too. Each unmodified operator must pass.
"""

import argparse
import ast
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

# Python does this for a script, but not for the tests that load this file.
sys.path.insert(0, str(Path(__file__).parent))

from planted import genop, row_rms_norm, squared_diff, sum_all
from planted.bug import Bug

CHECKOUT = Path(__file__).resolve().parents[1]
OPERATORS = "ops/experimental/math"
DEFINITION = genop.DEFINITION
SETS = {
    "genop": genop.BUGS,
    "rows, cores and tiles": row_rms_norm.BUGS + sum_all.BUGS + squared_diff.BUGS,
}
BUGS = tuple(bug for bugs in SETS.values() for bug in bugs)


def opsrepo(*arguments: object) -> "subprocess.CompletedProcess[str]":
    return subprocess.run([sys.executable, "-m", "opsrepo", *map(str, arguments)], capture_output=True, text=True)


def new_repository(root: Path, operator: str = genop.OPERATOR) -> Path:
    """Returns the folder of its one operator."""
    root.mkdir(parents=True, exist_ok=True)
    (root / "pyproject.toml").write_text("[tool.opsrepo]\n")
    if operator != genop.OPERATOR:
        return shutil.copytree(CHECKOUT / OPERATORS / operator, root / OPERATORS / operator)
    opsrepo("-C", root, "genop", f"experimental/math/{operator}").check_returncode()
    return next(root.glob(f"**/math/{operator}"))


def undeclare_shapes(folder: Path) -> None:
    golden = folder / "tests/assets/golden.py"
    module = ast.parse(golden.read_text())
    module.body = [statement for statement in module.body if not ast.unparse(statement).startswith("__shapes__")]
    golden.write_text(ast.unparse(module))


def verdict(root: Path, bug: Bug) -> tuple[bool, str]:
    example = opsrepo("-C", root, "run_example", bug.operator, "eager")
    if example.returncode:
        return False, f"does not count, since the example fails:\n{example.stderr}"
    check = opsrepo("-C", root, "check", bug.operator)
    replays = [shlex.split(line)[2:] for line in check.stdout.splitlines() if line.startswith("replay:")]
    if check.returncode != 1 or not replays:
        return False, f"MISSED, though {bug.fails_at} shows it" if bug.fails_at else "MISSED"
    if opsrepo(*replays[0]).returncode != 1:
        return False, "found, but its replay does not fail"
    return True, "found: " + shlex.join(replays[0][replays[0].index("--dtype") :])


def found_in(root: Path, operator: str, bugs: list[Bug], undeclared: bool) -> list[Bug] | None:
    """None if the unmodified operator does not pass, since a failure then says nothing of a bug."""
    folder = new_repository(root, operator)
    if undeclared:
        undeclare_shapes(folder)
    check = opsrepo("-C", root, "check", operator)
    outcome = (
        f"DOES NOT PASS, so its bugs do not count:\n{check.stdout}{check.stderr}" if check.returncode else "passes"
    )
    print(f"{operator + ', unmodified':<42} {outcome}", flush=True)
    if check.returncode:
        return None
    found = []
    for bug in bugs:
        clean = {file: (folder / file).read_text() for file, _, _ in bug.edits}
        bug.plant(folder)
        caught, text = verdict(root, bug)
        if caught:
            found.append(bug)
        print(f"  {bug.name:<40} {text}", flush=True)
        for file, original in clean.items():
            (folder / file).write_text(original)
    return found


def run_set(title: str, bugs: list[Bug], undeclared: bool) -> bool:
    """One bug in 20 may be missed."""
    results = []
    for operator in dict.fromkeys(bug.operator for bug in bugs):
        with tempfile.TemporaryDirectory() as root:
            results.append(
                found_in(Path(root), operator, [bug for bug in bugs if bug.operator == operator], undeclared)
            )
    found = sum(len(each) for each in results if each)
    print(f"{title}: {found} of {len(bugs)} found\n", flush=True)
    return None not in results and found >= len(bugs) - len(bugs) // 20


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", metavar="NAME", help="a bug, or an operator for all of its bugs")
    parser.add_argument("--undeclared", action="store_true", help="remove __shapes__ from golden.py first")
    options = parser.parse_args(arguments)
    names = set(options.names) or {bug.operator for bug in BUGS}
    if unknown := names - {name for bug in BUGS for name in (bug.name, bug.operator)}:
        parser.error(f"no bug or operator is called {', '.join(sorted(unknown))}; they are in benchmarks/planted")
    chosen = {title: [bug for bug in bugs if names & {bug.name, bug.operator}] for title, bugs in SETS.items()}
    passed = [run_set(title, bugs, options.undeclared) for title, bugs in chosen.items() if bugs]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
