import json
import os

import pytest

from opsrepo.cli.main import main
from opsrepo.doctor import installation, tools
from opsrepo.model.soc import DEFAULT_SOC
from opsrepo.package.installer import trees
from opsrepo.package.locations import toolkit_dir
from opsrepo.toolchain.toolkits.assembly import register_runtime, toolkit_environment
from tests.support.cli import ROOT
from tests.support.packages import fake_package, snapshot, write_tree


def problems(diagnoses):
    return [f"{each.text} {each.fix}" for each in diagnoses if each.level == "problem"]


def test_a_sound_computer_has_no_problem_and_nothing_is_written(capsys, opsrepo_home):
    assert main(["-C", str(ROOT), "doctor", "--json"]) == 0
    passed = {each["subject"] for each in json.loads(capsys.readouterr().out) if each["level"] == "ok"}
    assert passed >= {"python", "compiler", "home", "cache", "package", "environment", "repository"}
    assert snapshot(opsrepo_home) == {}


def test_every_fault_is_reported_in_one_run(capsys, monkeypatch, tmp_path):
    write_tree(tmp_path, {"file": "", "pyproject.toml": "[tool.opsrepo]\nvendr = 'a'\n"})
    monkeypatch.delenv("CXX", raising=False)
    for name, value in {"PATH": tmp_path, "OPSREPO_CACHE": tmp_path / "file/x", "OPSREPO_SOC": "npu"}.items():
        monkeypatch.setenv(name, str(value))
    assert main(["-C", str(tmp_path), "doctor"]) == 1
    report = capsys.readouterr().out
    for words in ("g++ was not found", "without sudo", "PATH lacks addr2line", "set OPSREPO_CACHE", "SoC 'npu'"):
        assert words in report
    assert "Did you mean 'vendor'?" in report
    assert report.endswith("5 problems.\n")


def test_a_compiler_that_is_too_old_is_found_by_trying_it(monkeypatch, tmp_path):
    script = '#!/bin/sh\n[ "$1" = --version ] && exec echo g++ 4.8.5\necho "error: no option -std=c++17"; exit 1\n'
    (write_tree(tmp_path, {"old": script}) / "old").chmod(0o755)
    monkeypatch.setenv("CXX", str(tmp_path / "old"))
    (found,) = problems(tools.examine_programs())
    assert "g++ 4.8.5 cannot build a C++17 program: error: no option" in found


def test_a_real_cann_that_comes_first_is_named_and_the_fix_works(monkeypatch, tmp_path):
    real = write_tree(tmp_path / "Ascend", {"opp/version.info": "", "lib64/libascendcl.so": ""})
    register_runtime(toolkit_dir())
    write_tree(toolkit_dir(), {"lib64/libascendcl.so": ""})
    for name, folder in {"ASCEND_HOME_PATH": "", "ASCEND_OPP_PATH": "opp", "LD_LIBRARY_PATH": "lib64"}.items():
        monkeypatch.setenv(name, str(real / folder))
    found = problems(installation.examine_environment())
    assert [each.split()[0] for each in found] == ["ASCEND_HOME_PATH", "ASCEND_OPP_PATH", "LD_LIBRARY_PATH"]
    assert all(str(real) in each and 'eval "$(opsrepo env)"' in each for each in found)
    for name, value in toolkit_environment(toolkit_dir(), DEFAULT_SOC, os.environ).items():
        monkeypatch.setenv(name, value)
    assert problems(installation.examine_environment()) == []


@pytest.mark.parametrize(
    ("facts", "words"), [({"files": ["lib64/a.so"]}, "has lost lib64/a.so"), ({"python": "/gone"}, "/gone, which is")]
)
def test_a_broken_toolkit_is_named(facts, words):
    register_runtime(toolkit_dir())
    marker = {**trees.toolkit_facts(toolkit_dir()), "files": [], **facts}
    (toolkit_dir() / trees.TOOLKIT_MARKER).write_text(json.dumps(marker))
    (found,) = problems(installation.examine_toolkit())
    assert words in found


def test_packages_that_would_not_load_are_named(monkeypatch, tmp_path):
    assert main(["-C", str(ROOT), "install", str(fake_package(tmp_path))]) == 0
    assert problems(installation.examine_packages()) == []
    next(toolkit_dir().rglob("Demo_1.o")).unlink()
    assert "Demo_1.o is missing" in problems(installation.examine_packages())[0]
    monkeypatch.setenv("OPSREPO_SOC", "ascend310p")
    assert "built for ascend910b, but the device is ascend310p" in problems(installation.examine_packages())[0]


_FOR_CANN = 'source "$ASCEND_HOME_PATH/bin/setenv.bash"\ncmake -B build\n'


@pytest.mark.parametrize(
    ("files", "is_canns"),
    [
        ({"build.sh": _FOR_CANN}, True),
        ({"build.sh": 'source "${HERE}/tools/steps.sh"\n', "tools/steps.sh": _FOR_CANN}, True),
        ({"build.sh": "# not for ASCEND_HOME_PATH\ncmake -B build\n"}, False),
        ({"build.sh": f'[ -n "$EMULATE" ] && exec opsrepo "$@"\n{_FOR_CANN}'}, False),
        ({"build.sh": _FOR_CANN, "op_host/a.cpp": ""}, False),
        ({}, False),
    ],
)
def test_init_and_doctor_say_what_to_type_in_place_of_canns_build_sh(tmp_path, capsys, files, is_canns):
    write_tree(tmp_path, files)
    advice = "type `opsrepo` in place of `bash build.sh`"
    assert main(["init", str(tmp_path)]) == 0
    assert (advice in capsys.readouterr().err) == is_canns
    assert any(advice in each.fix for each in installation.examine_repository(str(tmp_path))) == is_canns
    assert ("./build.sh" in (tmp_path / ".github/workflows/operators.yml").read_text()) != is_canns
    assert all((tmp_path / name).read_text() == text for name, text in files.items())
