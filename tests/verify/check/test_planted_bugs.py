"""The benchmark is too slow for the suite. These keep it in step with the operators that it edits."""

import runpy
import shutil

import pytest

from tests.support.cli import ROOT

PLANTED = runpy.run_path(str(ROOT / "benchmarks/planted_bugs.py"))
BUGS = PLANTED["BUGS"]


@pytest.mark.parametrize("operator", sorted({bug.operator for bug in BUGS}))
def test_the_edits_of_every_bug_still_apply(operator, tmp_path):
    clean = PLANTED["new_repository"](tmp_path / "clean", operator)
    for bug in (bug for bug in BUGS if bug.operator == operator):
        # Each bug has a folder of its own, so a name that is used twice fails too.
        copy = shutil.copytree(clean, tmp_path / bug.name)
        bug.plant(copy)
        assert all((copy / file).read_text() != (clean / file).read_text() for file, _, _ in bug.edits), bug.name


def test_undeclared_removes_the_shapes_and_keeps_the_reference(tmp_path):
    folder = PLANTED["new_repository"](tmp_path, "row_rms_norm")
    before = runpy.run_path(str(folder / "tests/assets/golden.py"))
    PLANTED["undeclare_shapes"](folder)
    assert before.keys() - runpy.run_path(str(folder / "tests/assets/golden.py")).keys() == {"__shapes__"}


def test_a_misspelt_name_is_no_pass(capsys):
    with pytest.raises(SystemExit, match="2"):
        PLANTED["main"](["sum_all", "sum_al"])
    assert "no bug or operator is called sum_al;" in capsys.readouterr().err
