"""--shard, merge, and the same through pytest-xdist."""

import json
import sys
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from opsrepo.project.repository import Repository
from opsrepo.verify.shard import Shard
from tests.support.cli import replace_once, repository_with, run

CHECK = "check", "add_custom", "--dtype", "float32", "--effort", "0.2", "--skip", "graph"
HEADER = "testcase_name,op_name,input_shapes,input_dtypes,output_shapes,output_dtypes,is_enabled\n"


def case_file(folder, *enabled):
    row = "case{0},add_custom,\"(({0},),({0},))\",\"('float32','float32')\",ELEWISE,\"('float32',)\",{1}\n"
    (folder / "cases.csv").write_text(HEADER + "".join(row.format(*each) for each in enumerate(enabled, 1)))
    return folder / "cases.csv"


@pytest.fixture
def sharded(root, command, tmp_path):
    def run_all(count, *arguments):
        files = [tmp_path / f"{index}.json" for index in range(1, count + 1)]
        runs = [command("-C", root, *arguments, f"--shard={file.stem}/{count}", "--json", file) for file in files]
        return [each.status for each in runs], files

    return run_all


def merged(command, files):
    whole = files[0].with_name("whole.json")
    return command("merge", *files, "--json", whole), json.loads(whole.read_text())


@given(total=st.integers(0, 50), count=st.integers(1, 12))
def test_shards_cover_everything_once_and_evenly(total, count):
    shards, items = [Shard(index, count) for index in range(1, count + 1)], list(range(total))
    for parts in ([each.deal(items)[0] for each in shards], [each.stretch(total) for each in shards]):
        assert sorted(item for part in parts for item in part) == items
        assert max(map(len, parts)) - min(map(len, parts)) <= 1


def test_merged_shards_of_check_equal_one_run(root, command, sharded, tmp_path):
    assert command("-C", root, *CHECK, "--json", tmp_path / "one.json").status == 0
    (one,) = json.loads((tmp_path / "one.json").read_text())["reports"]
    statuses, files = sharded(3, *CHECK)
    done, whole = merged(command, files)
    assert (statuses, done.status, whole["passed"]) == ([0, 0, 0], 0, True)
    (report,) = whole["reports"]
    assert Counter(map(json.dumps, report["cases"])) == Counter(map(json.dumps, one["cases"]))
    assert {**report, "cases": None} == {**one, "cases": None}


def test_a_failed_shard_fails_the_whole(command, sharded, tmp_path):
    (tmp_path / "wrong.py").write_text("def f(a, b):\n    return a + b + (a.size == 2)\n")
    statuses, files = sharded(2, "st", case_file(tmp_path, True, True), "--reference", f"{tmp_path}/wrong.py:f")
    done, whole = merged(command, files)
    assert (statuses, done.status, whole["reports"][0]["counts"]) == ([0, 1], 1, {"passed": 1, "failed": 1})
    assert "--case=case2" in done.replay


@pytest.mark.parametrize(("enabled", "status"), [((False, True), 0), ((False, False), 1)])
def test_a_shard_with_only_skipped_cases_has_the_verdict_of_the_whole(command, sharded, tmp_path, enabled, status):
    statuses, files = sharded(2, "st", case_file(tmp_path, *enabled))
    done, whole = merged(command, files)
    assert (statuses, done.status) == ([status, status], status)
    assert [case["name"] for case in whole["reports"][0]["cases"]] == ["case1", "case2"]


def test_merge_takes_only_all_the_shards_of_one_run(root, command, sharded, tmp_path):
    cases = case_file(tmp_path, True, True)
    statuses, (first, second, third) = sharded(3, "st", cases)
    assert (statuses, command("merge", third, first, second).status) == ([0, 0, 0], 0)
    other, copy = tmp_path / "other.json", tmp_path / "copy.json"
    command("-C", root, "st", cases, "--seed=1", "--shard=2/3", "--json", other)
    copy.write_bytes(first.read_text().replace("\n", "\r\n").encode("utf-8-sig"))
    assert command("merge", copy, second, third).status == 0
    for files, complaint in [
        ((first, third), "shard 2/3 is missing"),
        ((first, other, third), "different runs"),
        ((first, copy, second, third), "both shard 1/3"),
        ((first, second, third, "--json", first), "a file of its own"),
        ((cases,), "cases.csv: is not a whole report"),
    ]:
        done = command("merge", *files)
        assert (done.status, complaint in done.err) == (2, True), done.err


def test_a_shard_from_before_an_edit_is_of_another_run(tmp_path):
    root = repository_with(tmp_path / "repository", "add_custom")
    operators = Repository.open(root).operators()
    before = Shard(1, 2).on(operators)
    assert Shard(2, 2).on(operators).work == before.work
    replace_once(operators[0].folder / "op_kernel/add_custom.h", "AscendC::Add(", "AscendC::Sub(")
    assert Shard(2, 2).on(operators).work != before.work


FIELDS = ["format", "shard", "index", "count", "work", "reports", "operators", "passed", "cases", "verdict"]
JUNK = st.recursive(
    st.none() | st.integers(-1, 2) | st.text(max_size=2),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(FIELDS), inner, max_size=4),
)


@given(junk=st.dictionaries(st.sampled_from(FIELDS), JUNK, max_size=3))
def test_any_json_gives_a_verdict_or_a_clear_error(command, tmp_path, junk):
    document = {"format": 1, "shard": {"index": 1, "count": 1, "work": ""}, "passed": False, "reports": [], **junk}
    (tmp_path / "shard.json").write_text(json.dumps(document))
    done = command("merge", tmp_path / "shard.json")
    assert done.status == 1 or (done.status == 2 and "shard" in done.err)


def test_xdist_spreads_commands(root, tmp_path):
    (tmp_path / "wrong.py").write_text("def f(a, b):\n    return a + b + (a.size == 2)\n")
    (tmp_path / "test_unrelated.py").write_text("def test_it():\n    assert False\n")
    case_file(tmp_path, True, True)
    plugins = "-p", "opsrepo.verify.pytest_plugin", "-p", "opsrepo.cli.pytest_commands", "-p", "xdist.plugin"
    commands = (
        "check add_custom --dtype float32 --shape 9",
        "st cases.csv --reference wrong.py:f",
        "survey --ops add_custom",
    )
    arguments = [*plugins, "-n2", "-rA", f"--opsrepo-root={root}", *(f"--opsrepo={each}" for each in commands)]
    done = run([sys.executable, "-m", "pytest", *arguments], tmp_path, PYTEST_DISABLE_PLUGIN_AUTOLOAD=1)
    assert "1 failed, 4 passed" in done.stdout, done.stdout + done.stderr
    assert "wrong.py:f[2/2]" in done.stdout
    assert "--case=case2" in done.stdout


def test_the_plugin_leaves_the_process_of_the_user_s_tests_as_it_was(tmp_path):
    state = "(sys.excepthook, gc.get_threshold())"
    code = f"import gc, sys, pytest; before = {state}; import opsrepo.cli.pytest_commands; print(before == {state})"
    assert run([sys.executable, "-c", code], tmp_path).stdout == "True\n"
