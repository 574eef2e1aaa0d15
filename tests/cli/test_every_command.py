"""Each command does its job once. test_NAME runs the command NAME, so the quick tier touches them all."""

import json
import shutil
from pathlib import Path

import pytest

from opsrepo.cli.commands import command_names
from opsrepo.cli.main import main
from tests.support.cli import ROOT, repository_with
from tests.support.packages import write_tree
from tests.support.tiers import QUICK
from tests.verify.unit.test_unit_tests import googletest  # noqa: F401

OPERATOR = "ops/experimental/math/add_custom"
CASES = """testcase_name,op_name,input_shapes,input_dtypes,output_shapes,output_dtypes
short,add_custom,"((3,),(3,))","('float32','float32')",ELEWISE,"('float32',)"
long,add_custom,"((999,),(999,))","('float32','float32')",ELEWISE,"('float32',)"
"""
PROGRAM = """#include "kernel_operator.h"
#include "acl/acl.h"
__global__ __aicore__ void answer(int32_t half) { AscendC::printf("%d\\n", 2 * half); }
int main() { aclInit(nullptr); aclrtSetDevice(0); answer<<<1, nullptr, nullptr>>>(21); aclrtSynchronizeDevice(); }
"""


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return write_tree(repository_with(tmp_path_factory.mktemp("commands"), "add_custom"), {"cases.csv": CASES})


@pytest.fixture
def opsrepo(request, root, capfd):
    """Runs a command that must succeed, and returns what it printed. The test fails unless it ran its own command."""
    ran = set()

    def run(name, *arguments, folder=root):
        ran.add(name)
        status = main(["-C", str(folder), name, *map(str, arguments)])
        printed = "".join(capfd.readouterr())
        assert status == 0, printed
        return printed

    yield run
    assert request.node.name.removeprefix("test_") in ran


@pytest.fixture(scope="module")
def package(root):
    assert main(["-C", str(root), "pkg", "--ops", "add_custom", "--vendor_name", "acme"]) == 0
    [package] = root.glob("build_out/*.run")
    return package


def test_no_command_is_left_out():
    assert [name for name in command_names() if f"test_{name}" not in globals()] == []
    assert Path(__file__) in QUICK and all(path.exists() for path in QUICK)


def test_doctor(opsrepo):
    assert "g++" in opsrepo("doctor")


def test_completion(opsrepo):
    assert "complete " in opsrepo("completion", "bash")


def test_init(opsrepo, tmp_path):
    opsrepo("init", tmp_path / "mine", "--vendor", "acme")
    assert "acme" in (tmp_path / "mine/pyproject.toml").read_text()


def test_genop(opsrepo, tmp_path):
    opsrepo("genop", "experimental/math/mine", folder=repository_with(tmp_path))
    assert [each["name"] for each in json.loads(opsrepo("ops", "--json", folder=tmp_path))] == ["mine"]


def test_ops(opsrepo):
    assert OPERATOR in opsrepo("ops")


def test_build(opsrepo, root):
    opsrepo("build", "--ophost", "--ops", "add_custom")
    assert [*root.glob("build/ascend910b/libophost_*.so")]


def test_run_example(opsrepo):
    assert "PASSED test_aclnn_add_custom.cpp" in opsrepo("run_example", "add_custom", "eager")
    assert "PASSED test_geir_add_custom.cpp" in opsrepo("run_example", "add_custom", "graph")


def test_check(opsrepo):
    assert "PASSED add_custom" in opsrepo("check", "add_custom", "--dtype", "float32", "--effort", "0.05")


def test_st(opsrepo, root):
    assert "PASSED add_custom: 2 " in opsrepo("st", root / "cases.csv")


def test_merge(opsrepo, root, tmp_path):
    for index in (1, 2):
        opsrepo("st", root / "cases.csv", f"--shard={index}/2", "--json", tmp_path / f"{index}.json")
    opsrepo("merge", tmp_path / "1.json", tmp_path / "2.json", "--json", tmp_path / "whole.json")
    assert all(name in (tmp_path / "whole.json").read_text() for name in ('"short"', '"long"'))


def test_msopst(opsrepo, root, tmp_path):
    opsrepo("msopst", "create", "-i", root / OPERATOR / "op_host/add_custom_def.cpp", "-out", tmp_path)
    [cases] = tmp_path.glob("AddCustom_case_*.json")
    assert "PASSED add_custom" in opsrepo("msopst", "run", "-i", cases, "-out", tmp_path)


def test_profile(opsrepo, tmp_path):
    opsrepo("profile", "add_custom", "--shape", "4096", "--dtype", "float32", "--out", tmp_path)
    assert [*tmp_path.rglob("*.html")]


def test_survey(opsrepo, tmp_path):
    opsrepo("survey", "--experimental", "--mode", "eager", "--json", tmp_path / "survey.json")
    assert [each["outcome"] for each in json.loads((tmp_path / "survey.json").read_text())["operators"]] == ["passed"]


def test_ut(googletest, opsrepo, tmp_path):  # noqa: F811
    source = "#include <gtest/gtest.h>\nTEST(Arithmetic, Adds) { EXPECT_EQ(1 + 1, 2); }\n"
    files = {"pyproject.toml": "[tool.opsrepo]\n", "math/plain/CMakeLists.txt": "add_all_modules_sources()\n"}
    write_tree(tmp_path, {**files, "math/plain/tests/ut/op_host/test_plain_tiling.cpp": source})
    assert "1 passed" in opsrepo("ut", "--ophost", folder=tmp_path)


def test_launch(opsrepo, tmp_path):
    assert "42\n" in opsrepo("launch", write_tree(tmp_path, {"main.asc": PROGRAM}) / "main.asc", "--mode", "npu")


def test_pkg(opsrepo, package):
    assert package.name in opsrepo("pkg", "--ops", "add_custom", "--vendor_name", "acme")


def test_install(opsrepo, package):
    opsrepo("install", package)
    assert "PASSED" in opsrepo("run_example", "add_custom", "eager", "cust", "--vendor_name", "acme")


def test_which(opsrepo, package):
    opsrepo("install", package)
    assert "acme" in opsrepo("which", "add_custom")


def test_uninstall(opsrepo, package, opsrepo_home):
    opsrepo("install", package)
    assert [*opsrepo_home.rglob("libcust_opapi.so")]
    opsrepo("uninstall", "acme")
    assert not [*opsrepo_home.rglob("acme*/**/libcust_opapi.so")]


def test_env(opsrepo, opsrepo_home):
    assert f"ASCEND_HOME_PATH={opsrepo_home}" in opsrepo("env")


def test_msopgen(opsrepo, tmp_path):
    prototype = ROOT / "tests/formats/samples/prototype.json"
    opsrepo("msopgen", "gen", "-i", prototype, "-c", "ai_core-Ascend910B", "-lan", "cpp", "-out", tmp_path / "Demo")
    assert "OP_ADD(Demo)" in (tmp_path / "Demo/op_host/demo.cpp").read_text()


def test_convert(opsrepo, tmp_path):
    project = shutil.copytree(ROOT / "tests/project/standalone/project", tmp_path / "project")
    (tmp_path / "new").mkdir()
    opsrepo("convert", project, "experimental/math", "--ops", "seven", folder=repository_with(tmp_path / "new"))
    assert [*tmp_path.glob("new/**/seven/op_host/seven_def.cpp")]


def test_make_clean(opsrepo, tmp_path):
    write_tree(repository_with(tmp_path, "add_custom"), {"build/ascend910b/state/old": ""})
    opsrepo("make_clean", folder=tmp_path)
    assert not (tmp_path / "build/ascend910b").exists() and (tmp_path / OPERATOR / "CMakeLists.txt").exists()


def test_cache(opsrepo, tmp_path, monkeypatch):
    monkeypatch.setenv("OPSREPO_CACHE", str(tmp_path))
    assert str(tmp_path) in opsrepo("cache", "show")


def test_test(opsrepo, tmp_path):
    files = {
        "pytest.ini": "[pytest]\ntestpaths = tests\n",
        "tests/support/tiers.py": (ROOT / "tests/support/tiers.py").read_text(),
        "tests/conftest.py": "from support.tiers import *\n",
        "tests/cli/test_every_command.py": "def test_one(): pass\n",
        "tests/cli/test_slow.py": "def test_long(): pass\ndef test_longer(): pass\n",
    }
    (write_tree(tmp_path, files) / "opsrepo").symlink_to(ROOT / "opsrepo")
    for words, count in {"-x": 1, "--all": 3, "-k long": 2, "tests/cli/test_slow.py": 2}.items():
        assert f" {count} passed" in opsrepo("test", "-j0", *words.split(), folder=tmp_path)
    assert " 2 passed" in opsrepo("test", "-j0", "--all", "-m", "not quick", folder=tmp_path)
