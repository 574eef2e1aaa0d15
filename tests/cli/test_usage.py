import json

import pytest
import tomli

from opsrepo.cli.commands import command_names
from opsrepo.cli.main import main
from tests.support.cli import ROOT


@pytest.fixture
def cli(capsys):
    def call(*arguments):
        status = main(["-C", str(ROOT), *arguments])
        return status, *capsys.readouterr()

    return call


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run_exmple"], "Did you mean 'run_example'?"),
        (["run_example", "arnage", "eager"], "Did you mean 'arange'?"),
        (["run_example", "--soc", "ascend910x", "arange", "eager"], "unknown SoC 'ascend910x'. Did you mean"),
        (["run_example", "arange", "eager", "--experimantal"], "Did you mean '--experimental'?"),
        (["run_example", "arange", "eager", "-j0"], "not a number from 1"),
        (["run_example", "arange", "eager", "--example_name=arang"], "holds no test_aclnn_arang.cpp. Did you mean"),
        (["run_example", "arange"], "run_example --help"),
        (["ops", "-C", "/no/such/folder"], "no such folder"),
    ],
)
def test_wrong_usage_exits_with_2_and_shows_the_way_out(cli, arguments, message):
    status, out, err = cli(*arguments)
    assert (status, out) == (2, "")
    assert message in err


def test_help_may_come_before_the_action(cli, capsys):
    with pytest.raises(SystemExit, match="0"):
        cli("--help", "--pkg")
    assert "usage: opsrepo pkg" in capsys.readouterr().out


def test_a_missing_compiler_is_named(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("CXX", raising=False)
    status, _, err = cli("run_example", "arange", "eager")
    assert status == 2
    assert "g++ was not found on PATH. Install it" in err


@pytest.mark.parametrize("variable", ["OPSREPO_HOME", "OPSREPO_CACHE"])
def test_an_unusable_folder_names_its_variable(cli, monkeypatch, tmp_path, variable):
    (tmp_path / "file").write_text("")
    monkeypatch.setenv(variable, str(tmp_path / "file"))
    status, _, err = cli("env")
    assert status == 1
    assert f"Not a directory. Fix that, or set {variable} to" in err


def test_ops_lists_our_operators(cli):
    listed = {entry["name"]: entry for entry in json.loads(cli("ops", "--json")[1])}
    assert listed["arange"]["folder"] == "ops/experimental/math/arange"
    assert "ops/experimental/math/add_custom" in cli("ops")[1]


def test_genop_of_our_own_operator_changes_nothing(cli):
    status, out, _ = cli("genop", "experimental/math/add_custom")
    assert status == 0
    assert "identical" in out


@pytest.mark.parametrize("name", command_names())
def test_every_command_has_help_with_an_example(capsys, name):
    with pytest.raises(SystemExit) as ended:
        main([name, "--help"])
    assert ended.value.code == 0
    assert f"example:\n  opsrepo {name}" in capsys.readouterr().out


def test_every_command_is_a_doit_command():
    plugins = tomli.loads((ROOT / "pyproject.toml").read_text())["tool"]["doit"]["plugins"]["command"]
    assert plugins == {name: f"opsrepo.cli.doit_commands:{name}" for name in command_names()}
