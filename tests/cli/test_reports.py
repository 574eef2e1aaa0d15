"""run_example's switches, on an operator whose fault its own example cannot see."""

import json
import re
import shutil
import subprocess
import sys
from argparse import Namespace

import pytest

from opsrepo.cli.device_options import reservations
from opsrepo.model.finding import Finding
from tests.support.cli import ROOT, opsrepo, replace_once, repository_with, succeeded

KERNEL = "ops/experimental/math/add_custom/op_kernel/add_custom.h"


@pytest.fixture(scope="module")
def racy(tmp_path_factory):
    """Adds in place before the copy has arrived. Run in order, the values are right."""
    root = repository_with(tmp_path_factory.mktemp("reports") / "a b", "add_custom")
    replace_once(root / KERNEL, "queue.EnQue(tile);", "AscendC::Adds(tile, tile, T(0), count); queue.EnQue(tile);")
    return root


def line_of(path, text):
    return next(number for number, line in enumerate(path.read_text().splitlines(), 1) if text in line)


def run_example(repository, *arguments):
    return opsrepo(repository, "run_example", "add_custom", "eager", *arguments)


def test_a_finding_fails_the_run_and_reaches_json_and_sarif(racy, tmp_path):
    done = run_example(racy, "--sarif", tmp_path / "out.sarif", "--json")
    line = line_of(racy / KERNEL, "Adds(")
    assert done.returncode == 1
    assert f"{racy / KERNEL}:{line}: error: [pipe-race]" in done.stderr
    report = json.loads(done.stdout)
    assert (report["passed"], report["findings"][0]["kind"], report["findings"][0]["line"]) == (
        False,
        "pipe-race",
        line,
    )
    result = json.loads((tmp_path / "out.sarif").read_text())["runs"][0]["results"][0]
    assert (result["ruleId"], result["level"]) == ("pipe-race", "error")
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": KERNEL, "uriBaseId": "SRCROOT"},
        "region": {"startLine": line},
    }


def test_checks_can_be_narrowed_and_the_run_profiled(racy, tmp_path):
    done = succeeded(run_example(racy, "--checks=gm-bounds,queue", "--profile", tmp_path))
    assert "on an emulated ascend910b, with checks narrowed to gm-bounds, queue.\n" in done.stdout
    assert "Estimated time" in done.stdout
    assert "AscendC::Add(y, x1, x2" in (tmp_path / "report.html").read_text()


def test_a_pass_says_that_the_environment_turned_checks_off(racy):
    done = succeeded(opsrepo(racy, "run_example", "add_custom", "eager", "--json", OPSREPO_CHECKS="off"))
    assert "on an emulated ascend910b, with checks off.\n" in done.stderr
    assert json.loads(done.stdout)["checks"] == []


@pytest.mark.parametrize(
    ("checks", "count", "text"),
    [(None, 0, ""), ("all", 1, ", with 1 warning"), ("off", 2, ", with 2 warnings and checks off")],
)
def test_a_pass_counts_its_warnings(checks, count, text):
    warnings = [Finding("k.h", line, "warning", "queue", "never freed") for line in range(count)]
    assert reservations(Namespace(checks=checks), warnings) == text


def test_an_unknown_check_is_refused(racy):
    done = run_example(racy, "--checks", "pipe-races")
    assert (done.returncode, "Did you mean 'pipe-race'?" in done.stderr) == (2, True)


def test_a_run_that_never_began_replaces_an_earlier_report(racy, tmp_path):
    (tmp_path / "out.json").write_text('{"passed": true}')
    assert run_example(racy, "--example_name=none", "--json", tmp_path / "out.json").returncode == 2
    report = json.loads((tmp_path / "out.json").read_text())
    assert (report["passed"], "test_aclnn_none.cpp" in report["error"]) == (False, True)


@pytest.mark.skipif(not shutil.which("gdb"), reason="needs gdb")
def test_gdb_stops_in_the_operators_source(racy):
    line = line_of(racy / KERNEL, "AscendC::Add(")
    done = subprocess.run(
        [sys.executable, "-m", "opsrepo", "-C", racy, "run_example", "add_custom", "eager", "--gdb", "--checks=off"],
        input=f"break add_custom.h:{line}\ncontinue\nprint count == this->length_\ndelete\ncontinue\nquit\n",
        cwd=ROOT,
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert f"at {KERNEL}:{line}" in succeeded(done).stdout
    assert "$1 = true" in done.stdout


def test_profile_runs_one_shape_and_still_reports_findings(racy, tmp_path):
    done = opsrepo(racy, "profile", "add_custom", "--shape", "8,2048", "--dtype=float16", "--out", tmp_path)
    assert (done.returncode, "[pipe-race]" in done.stderr) == (1, True)
    assert "Bytes in, out: 64 KiB, 32 KiB" in done.stdout and "x1 float16[8, 2048]" in done.stdout
    assert json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    page = (tmp_path / "report.html").read_text()
    assert f'title="{KERNEL}"' in page and str(racy) not in page
    again = ["profile", "add_custom", "--shape", "64,2048", "--dtype=float16", "--out", tmp_path, "--compare", tmp_path]
    assert re.search(
        r"(?s)Before: [^\n]*\[8, 2048\].*Estimated time +[\d.]+ +[\d.]+ +\+\d+%", opsrepo(racy, *again).stdout
    )
    assert "holds no profile" in opsrepo(racy, "profile", "--compare", racy, "--out", tmp_path).stderr
