"""Each command on a kernel that gives right values here, and that the chip's compiler would refuse."""

import json
import shutil
import sys

import pytest

from tests.support.cli import ROOT, opsrepo, replace_once, repository_with, run, succeeded

FOLDER = "ops/experimental/math/add_custom"
KERNEL = f"{FOLDER}/op_kernel/add_custom.h"
PKG = ("pkg", "--experimental", "--ops", "add_custom")


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = repository_with(tmp_path_factory.mktemp("host_code") / "a b", "add_custom")
    replace_once(root / KERNEL, "queue.EnQue(tile);", "if (count == 123456) delete new int; queue.EnQue(tile);")
    return root


@pytest.fixture(scope="module")
def line(root):
    return (root / KERNEL).read_text().partition("delete new")[0].count("\n") + 1


def test_run_example_fails_and_its_reports_hold_the_line(root, line, tmp_path):
    done = opsrepo(root, "run_example", "add_custom", "eager", "--json", "--sarif", tmp_path / "out.sarif")
    assert done.returncode == 1
    assert f"{root / KERNEL}:{line}: error: [host-code] the device has no heap" in done.stderr
    assert "FAILED" in done.stderr
    assert [(each["kind"], each["line"]) for each in json.loads(done.stdout)["findings"]] == [("host-code", line)]
    assert json.loads((tmp_path / "out.sarif").read_text())["runs"][0]["results"][0]["ruleId"] == "host-code"


def test_the_kind_can_be_left_out(root):
    done = succeeded(opsrepo(root, "run_example", "add_custom", "eager", "--checks", "no-host-code"))
    assert "with no check for host-code" in done.stdout


def test_check_fails(root, line, tmp_path):
    done = opsrepo(root, "check", "add_custom", "--dtype", "float32", "--shape", "100", "--junit", tmp_path / "j.xml")
    assert done.returncode == 1
    assert f"add_custom.h:{line}: error: [host-code]" in done.stdout
    assert "[host-code]" in (tmp_path / "j.xml").read_text()


def test_pkg_refuses_even_after_a_build_without_the_check(root, line):
    succeeded(opsrepo(root, *PKG, OPSREPO_CHECKS="no-host-code"))
    done = opsrepo(root, *PKG)
    assert done.returncode == 1
    assert f"{root / KERNEL}:{line}: error: [host-code]" in done.stderr


def test_doit_refuses_to_package_it_too(root, line):
    for name in ("dodo.py", "pyproject.toml"):
        shutil.copy(ROOT / name, root)
    succeeded(opsrepo(root, "pkg", "--kind", "custom", OPSREPO_CHECKS="no-host-code"))
    done = run([sys.executable, "-m", "doit", "package"], cwd=root)
    assert done.returncode == 1
    assert f"{root / KERNEL}:{line}: error: [host-code]" in done.stdout + done.stderr


def test_pkg_can_leave_it_out_and_names_the_cause(root):
    succeeded(opsrepo(root, "genop", "experimental/math/plain"))
    done = succeeded(opsrepo(root, *PKG[:-1], "add_custom,plain", "--skip-unsupported"))
    assert "1  [host-code] the device has no heap" in done.stderr


def test_a_survey_names_it_where_nothing_launches_the_kernel(root, tmp_path):
    shutil.copytree(
        root, copy := tmp_path / "copy", ignore=shutil.ignore_patterns("build", "examples", "tests", "plain")
    )
    assert "[host-code]" in opsrepo(copy, "survey", "--experimental").stdout
