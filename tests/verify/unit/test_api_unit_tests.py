import json
import shutil
from pathlib import Path

import pytest

from opsrepo.model.soc import soc_named
from opsrepo.project.api_tests import ApiHelpers, api_test_files
from opsrepo.project.repository import Repository
from tests.support.cli import opsrepo, replace_once
from tests.verify.unit.test_unit_tests import googletest  # noqa: F401

SAMPLE = Path(__file__).with_name("api_repository")
FOLD = "experimental/math/fold"


@pytest.fixture(scope="module")
def root(googletest, tmp_path_factory):  # noqa: F811
    return shutil.copytree(SAMPLE, tmp_path_factory.mktemp("ut") / "接口 tests")


@pytest.fixture(scope="module")
def run(root):
    return opsrepo(root, "-u", "--opapi", "--json")


@pytest.fixture(scope="module")
def cases(run):
    return {case["name"]: case for case in json.loads(run.stdout)["cases"]}


def test_each_case_gets_the_verdict_of_a_build_with_stubs(run, cases):
    assert run.returncode == 1
    assert {name: {p["cause"] for p in case["problems"]} or case["outcome"] for name, case in cases.items()} == {
        "Broken.WouldPass": {"build"},
        "Fold.NeedsNoKernel": "passed",
        "Fold.NeedsNoAiCpuKernel": "passed",
        "Fold.RefusesNull": "passed",
        "Fold.ComparesTheInferredShape": "passed",
        "Fold.PassesOnWhatInferenceRefuses": "passed",
        "Fold.Crashes": {"crash"},
        "Fold.FollowsTheStubbedSoc": "passed",
        "Fold.WantsAWorkspace": {"assertion"},
        "Fold.HasAnEmptySecondPhase": "passed",
        "Fold.IsRefusedOnlyByTheEmulator": {"refusal"},
        "Old.IsInNoBuild": "skipped",
    }


def test_the_report_names_causes_and_what_was_not_run(root, run, cases):
    source = root / FOLD / "tests/ut/op_api/test_aclnn_fold.cpp"
    line = next(n for n, text in enumerate(source.read_text().splitlines(), 1) if "// crashes" in text)
    assert cases["Fold.Crashes"]["problems"][0]["text"].startswith(f"{source}:{line}: ")
    assert "aclnn_broken.cpp:1" in cases["Broken.WouldPass"]["problems"][0]["text"]
    assert "Unheard" in cases["Fold.IsRefusedOnlyByTheEmulator"]["problems"][0]["text"]
    assert "tests/ut/op_host/op_api" in cases["Old.IsInNoBuild"]["skipped"]
    assert "no kernel" in run.stderr.splitlines()[-1]


def test_shards_share_out_the_operators(root, run):
    second = opsrepo(root, "ut", "--opapi", "--shard=2/2", "--gtest_filter=*Needs*:Broken.*")
    assert (second.returncode, "[  PASSED  ] 2 tests." in second.stdout) == (0, True)
    assert opsrepo(root, "ut", "--opapi", "--shard=3/3").returncode == 0


def test_they_run_only_when_asked_for(root):
    done = opsrepo(root, "ut")
    assert (done.returncode, "--opapi" in done.stderr) == (2, True)


def test_an_edited_source_is_compiled_again_but_no_helper_is(root, run):
    replace_once(root / FOLD / "op_api/aclnn_fold.cpp", "x != nullptr, ACLNN_ERR_PARAM_NULLPTR", "x != nullptr, 1")
    done = opsrepo(root, "ut", "--opapi", "--ops=fold", "--gtest_filter=*Null")
    assert (done.returncode, "[  FAILED  ] Fold.RefusesNull" in done.stdout) == (1, True)
    assert ("aclnn_fold.cpp" in done.stderr, "tensors.cpp" in done.stderr) == (True, False)


def test_cases_fail_when_the_operators_inference_does_not_compile(root, run):
    inference = root / FOLD / "op_host/fold_infershape.cpp"
    inference.write_text(f"{inference.read_text()}\nnot C++;\n")
    done = opsrepo(root, "ut", "--opapi", "--ops=fold", "--json")
    assert (done.returncode, "fold_infershape.cpp" in done.stdout) == (1, True)
    assert "[       OK ]" not in done.stderr


def test_the_repository_decides_which_files_and_functions_count(tmp_path):
    root = shutil.copytree(SAMPLE, tmp_path / "repository")
    tests = root / FOLD / "tests/ut"
    for folder in ("arch22", "arch35"):
        (tests / "op_api" / folder).mkdir()
        (tests / "op_api" / folder / f"test_aclnn_{folder}.cpp").touch()
    repository = Repository.open(root)
    fold = repository.find("fold")

    def built():
        files = api_test_files(fold, soc_named("ascend910b"))
        return {path.stem for path in files if ApiHelpers(repository).builds(path, fold)}

    assert built() == {"test_aclnn_fold", "test_aclnn_arch22"}
    (tests / "op_host/op_api/CMakeLists.txt").write_text("add_modules_ut_sources(UT_NAME ${OP_API_MODULE_NAME})")
    assert "test_aclnn_old" in built()
    assert not ApiHelpers(repository).links_generated_functions
    (root / "tests/ut/op_api/CMakeLists.txt").write_text("  gen_aclnn_with_opdef()")
    assert ApiHelpers(repository).links_generated_functions
