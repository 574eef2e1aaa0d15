"""Faults that a search can miss although it reaches every tiling key."""

import shlex
import sys

import numpy as np
import pytest

import opsrepo
from opsrepo.api import FindingWarning
from opsrepo.cli.main import main
from opsrepo.verify.search.maker import CaseMaker
from opsrepo.verify.search.plan import Planner
from tests.support.cli import replace_once, run

ADD = "AscendC::Add(y, x1, x2, static_cast<int32_t>(count));"
QUICK = ("--dtype", "float32", "--skip", "graph,overflow")


@pytest.fixture(scope="module")
def faulty(tmp_path_factory):
    """Three faults that do not meet, so that the kernel is compiled once."""
    root = tmp_path_factory.mktemp("blind_spots")
    (root / "pyproject.toml").write_text("[tool.opsrepo]\n")
    assert main(["-C", str(root), "genop", "math/faulty"]) == 0
    folder = next(root.glob("**/math/faulty"))
    definition, kernel = folder / "op_host/faulty_def.cpp", folder / "op_kernel/faulty.h"
    text = definition.read_text().replace(", ge::DT_FLOAT16, ge::DT_INT32", "")
    definition.write_text(text.replace(", ge::FORMAT_ND, ge::FORMAT_ND", ""))
    late_tail = "offset >= 2 * tileLength_ && count < tileLength_ && count > 1"
    replace_once(kernel, "Compute(count);", f"Compute({late_tail} ? count - 1 : count);")
    clamp = "AscendC::PipeBarrier<PIPE_V>(); AscendC::Mins(y, y, 3e38f, count);"
    replace_once(kernel, ADD, f"{ADD} if constexpr (schMode == 1) {{ {clamp} }}")
    free = "yQueue_.FreeTensor(tile);"
    spoil = "AscendC::DataCopyPad(x2Global_, tile, AscendC::DataCopyExtParams{1, 4, 0, 0, 0});"
    replace_once(kernel, free, f"if (length_ == 7) {{ {spoil} }} {free}")
    return folder


def test_a_ragged_tile_ends_a_long_loop(command, faulty):
    """Only the plan's largest case is run, since shrinking it would take long."""
    with opsrepo.open(faulty) as repo:
        largest = Planner(CaseMaker(repo.op("faulty").built), 0.3).plan([0])[-1]
    done = command("-C", faulty, "check", "faulty", *QUICK, "--shape", largest.size)
    assert (done.status, f"at index {largest.size - 1:,}" in done.out) == (1, True), done.out


def test_special_values_meet_every_key(command, faulty):
    done = command("-C", faulty, "check", "faulty", *QUICK, "--effort", "0.001")
    assert (done.status, "--values special" in done.replay, "tiling: key 1" in done.out) == (1, True, True), done.out


def test_a_changed_input_is_a_warning_that_the_verdict_counts(command, faulty):
    done = command("-C", faulty, "check", "faulty", *QUICK, "--shape", "7")
    assert "warning: [changed-input] the kernel changes its input 'x2'" in done.out
    assert done.out.endswith("There is 1 warning.\n")
    assert "warning" not in command("-C", faulty, "check", "faulty", *QUICK, "--shape", "9").out.partition("DTYPES")[2]
    ones = np.ones(14, np.float32)[::2]
    with opsrepo.open(faulty) as repo, pytest.warns(FindingWarning, match="changed-input"):
        assert repo.op("faulty")(ones, ones).tolist() == [2] * 7


def test_imaginary_parts_are_not_dropped_from_a_reference(command, faulty, tmp_path):
    (tmp_path / "r.py").write_text("def f(a, b): return a + b + 1j")
    done = command("-C", faulty, "check", "faulty", "--shape", "8", "--reference", f"{tmp_path}/r.py:f")
    assert (done.status, "float32 cannot hold its imaginary parts" in done.out) == (2, True), done.out


def test_the_fixture_takes_what_python_users_write(faulty):
    test = faulty / "tests/test_mine.py"
    test.write_text(
        "import numpy as np\n"
        "def test_int(opsrepo_op, opsrepo_check): opsrepo_check(opsrepo_op, np.add, np.float32, 9)\n"
        "def test_text(opsrepo_check): opsrepo_check('faulty', shape='3,9')\n"
        "def test_named(opsrepo_check): opsrepo_check('faulty', shapes={'x1': 'N', 'x2': ['N'], 'N': 9})\n"
        "def test_unary(opsrepo_op, opsrepo_check): opsrepo_check(opsrepo_op, np.sinh, shape=[9])\n"
        "def test_lambda(opsrepo_op, opsrepo_check): opsrepo_check(opsrepo_op, lambda a, b: a - b, shape=9)\n"
    )
    words = [sys.executable, "-m", "pytest", "-q", "-p", "opsrepo.verify.pytest_plugin", test]
    out = run(words, cwd=str(faulty), PYTEST_DISABLE_PLUGIN_AUTOLOAD=1).stdout
    assert "2 failed, 3 passed" in out, out
    assert "it takes 1 inputs, but Faulty has 2" in out
    assert f"replay: {shlex.join(['pytest', f'{test}::test_lambda'])}" in out
