import os
import shlex
import shutil
import subprocess
import sys

import pytest

from tests.support import blend
from tests.support.cli import ROOT, opsrepo, replace_once, repository_with, run, succeeded

KERNEL = "ops/experimental/math/add_custom/op_kernel/add_custom.h"
QUICK = ("--dtype=int32", "--effort=0.001")
needs_gdb = pytest.mark.skipif(not shutil.which("gdb"), reason="needs gdb")


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The vendor `wrong` subtracts; `right`, which is built with --jit, and the working tree add."""
    folder = tmp_path_factory.mktemp("installed")
    root, home = repository_with(folder / "a b", "add_custom"), folder / "home"
    for vendor, old, new, more in (("wrong", "Add(", "Sub(", []), ("right", "Sub(", "Add(", ["--jit"])):
        replace_once(root / KERNEL, f"AscendC::{old}", f"AscendC::{new}")
        succeeded(opsrepo(root, "pkg", "--ops=add_custom", f"--vendor_name={vendor}", *more, OPSREPO_HOME=home))
        succeeded(opsrepo(root, "install", *root.glob(f"build_out/*{vendor}*.run"), OPSREPO_HOME=home))
    return root, home


def debugged(arguments, commands, **variables):
    command = [sys.executable, "-m", "opsrepo", *map(str, arguments)]
    environment = {**os.environ, **variables}
    done = subprocess.run(
        command, input=commands, cwd=ROOT, env=environment, capture_output=True, text=True, timeout=300
    )
    assert "Traceback" not in done.stderr, done.stderr
    return done


def replay_of(done):
    (line,) = [line for line in done.stdout.splitlines() if line.startswith("replay:")]
    return shlex.split(line)[2:]


def test_the_named_package_is_tested_and_not_the_working_tree(installed):
    root, home = installed
    done = opsrepo(root, "check", "add_custom", "cust", "--vendor_name=wrong", *QUICK, OPSREPO_HOME=home)
    assert (done.returncode, "is older than the working tree" in done.stdout) == (1, True)
    again = run([sys.executable, "-m", "opsrepo", *replay_of(done)], OPSREPO_HOME=home)
    assert (again.returncode, "installed in wrong_" in again.stdout) == (1, True)
    done = opsrepo(root, "check", "add_custom", "cust", "--shape=999", "--dtype=half", OPSREPO_HOME=home)
    assert "installed in right_" in succeeded(done).stdout and "graph mode: agrees" in done.stdout


def test_without_the_sources_there_is_no_reference(installed, tmp_path):
    def check(*more):
        words = ["check", "add_custom", "cust", "--vendor_name=wrong", "--shape=9", "--dtype=float32", *more]
        return opsrepo(tmp_path, *words, OPSREPO_HOME=installed[1])

    assert "but values not compared" in succeeded(check()).stdout
    assert [check("--reference", f"numpy:{name}").returncode for name in ("add", "subtract")] == [1, 0]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["cust"], "no installed vendor provides add_custom"),
        (["builtin"], "no installed full package"),
        (["--vendor_name=x"], "needs `cust`"),
        (["cust", "--cov"], "do not go with `cust`"),
        (["--gdb", "--cov"], "one after the other"),
    ],
)
def test_what_cannot_be_tested_is_refused(command, root, words, message):
    done = command("-C", root, "check", "add_custom", *words)
    assert (done.status, message in done.err) == (2, True)


@needs_gdb
def test_gdb_stops_in_the_failing_case_and_so_does_its_replay(tmp_path):
    root = repository_with(tmp_path, "add_custom")
    replace_once(root / KERNEL, "AscendC::Add(", "if (sizeof(T) != 2 || count != 7) AscendC::Add(")
    line = blend.line_of((root / KERNEL).read_text(), "AscendC::Add(")
    commands = f"break add_custom.h:{line}\ncontinue\nprint count\ndelete\ncontinue\nquit\n"
    first = debugged(["-C", root, "check", "add_custom", "--gdb", "--shape=7", "--skip=graph"], commands)
    for done in (first, debugged(replay_of(first), commands)):
        assert done.returncode == 1
        assert "$1 = 7" in done.stdout and "Kernel<opsrepo::Float16" in done.stdout
    passing = debugged(["-C", root, "check", "add_custom", "--gdb", "--shape=8", "--skip=graph", "--dtype=half"], "")
    assert (passing.returncode, "gdb was not started" in passing.stderr) == (0, True)


@needs_gdb
def test_gdb_stops_in_a_package_and_may_be_left_at_once(installed):
    root, home = installed
    words = ["-C", root, "check", "add_custom", "cust", "--vendor_name=wrong", "--gdb", "--shape=3", "--dtype=half"]
    done = debugged(words, "quit\n", OPSREPO_HOME=str(home))
    assert (done.returncode, "op_kernel/add_custom.cpp:" in done.stdout) == (1, True), done.stdout


@needs_gdb
def test_gdb_reaches_a_crash_in_tiling(root):
    done = debugged(["-C", root, "check", "blend", "--gdb", "--shape=3", "--attr=mischief=divide"], DIVIDES)
    assert (done.returncode, "$1 = 3" in done.stdout) == (1, True), done.stdout


DIVIDES = f"break blend_tiling.cpp:{blend.line_of(blend.TILING, '// divides')}\ncontinue\nprint length\nquit\n"
