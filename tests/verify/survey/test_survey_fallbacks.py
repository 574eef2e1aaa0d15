"""What `survey` runs when an operator has no eager example for the SoC, in a checkout whose path holds ':'."""

import shutil

import pytest

from opsrepo.verify.merge import merged_survey
from opsrepo.verify.survey.report import Survey
from opsrepo.verify.survey.verdict import Verdict
from tests.support.cli import opsrepo
from tests.verify.survey.test_survey import EXP, add_operator, surveyed

CASES = """testcase_name,op_name,input_shapes,input_dtypes,output_shapes,output_dtypes,attributes
one,NAME,"((16,),)","('float32',)","((16,),)","('float32',)","{'scale': 0.5}"
"""
GOLDEN = "import numpy as np\n\ndef golden(x, scale):\n    return np.exp(x * scale)\n"


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("survey") / "at 10:30"
    for name, body in (("listed", EXP), ("listed_wrong", "")):
        add_operator(root, name, body)
        folder = root / "math" / name
        (folder / "examples").rename(folder / "arch35")
        (folder / "examples").mkdir()
        (folder / "arch35").rename(folder / "examples/arch35")
        for path, text in (("st/ttk_kernel_a.csv", CASES.replace("NAME", name)), ("assets/golden.py", GOLDEN)):
            (folder / "tests" / path).parent.mkdir(parents=True)
            (folder / "tests" / path).write_text(text)
    add_operator(root, "exp_custom", EXP)
    examples = root / "math/exp_custom/examples"
    for architecture in ("arch22", "arch35"):
        (examples / architecture).mkdir()
    (examples / "test_aclnn_exp_custom.cpp").rename(examples / "arch22/test_aclnn_ours.cpp")
    (examples / "arch35/test_aclnn_theirs.cpp").write_text("not C++")
    add_operator(root, "elsewhere", EXP)
    (root / "math/elsewhere/examples/arch35").mkdir()
    for example in (root / "math/elsewhere/examples").glob("*.cpp"):
        example.rename(example.parent / "arch35" / example.name)
    add_operator(root, "bad_example")
    (root / "math/bad_example/examples/test_aclnn_bad_example.cpp").write_text("int main() { aclnnBadExample(); }")
    add_operator(root, "api_only")
    for part in ("op_host", "op_kernel"):
        shutil.rmtree(root / "math/api_only" / part)
    (root / "math/api_only/op_api").mkdir()
    (root / "math/api_only/CMakeLists.txt").write_text("some_other_macro()\n")
    (root / "pyproject.toml").write_text("[tool.opsrepo]\n")
    assert opsrepo(root, "genop", "math/graph_only").returncode == 0
    (root / "math/graph_only/examples/test_aclnn_graph_only.cpp").unlink()
    assert opsrepo(root, "genop", "math/idle").returncode == 0
    (root / "math/idle/examples/test_aclnn_idle.cpp").write_text("int main() {}")
    return root


def test_each_operator_is_judged_by_what_it_has_for_the_soc(root):
    done, _, verdicts = surveyed(root)
    assert {name: (each["stage"], each["outcome"], each["fallback"]) for name, each in verdicts.items()} == {
        "exp_custom": ("compared", "passed", None),
        "elsewhere": ("clean", "not compared", "example for another chip"),
        "graph_only": ("compared", "passed", "graph example"),
        "idle": ("compared", "passed", "graph example"),
        "listed": ("compared", "passed", "case files"),
        "listed_wrong": ("compared", "operator's fault", "case files"),
        "bad_example": ("compiled", "operator's fault", None),
        "api_only": ("found", "skipped", None),
    }, done.stderr
    assert verdicts["listed"]["values"]["elements"] == 16
    assert verdicts["api_only"]["seconds"] == 0
    assert "judged by its graph example" in done.stderr


def test_run_example_takes_another_socs_examples_if_there_are_no_others(root):
    done = opsrepo(root, "run_example", "listed", "eager")
    assert done.returncode == 0
    assert "for ascend910b, so those in arch35 are run" in done.stderr


def test_a_survey_that_has_not_started_is_neither_complete_nor_a_pass():
    survey = Survey("ascend910b", "eager")
    assert (survey.complete, survey.vacuous, survey.passed) == (False, False, False)
    assert "Not started" in survey.to_html()
    assert "before it had chosen" in survey.to_junit()


def test_a_merged_survey_states_no_total_if_a_shard_ended_early():
    shard = Survey("ascend910b", "eager", 5, [Verdict("a", "math/a")]).to_json()
    survey = merged_survey([shard])
    assert (survey.complete, survey.passed) == (False, False)
    assert "a shard ended before" in survey.to_html() and "1 of " not in survey.to_html()


def test_a_verdict_from_before_fallbacks_loads():
    stored = {"name": "a", "folder": "math/a", "outcome": "passed", "cause": None, "values": None, "findings": []}
    assert Verdict.from_json(stored).fallback is None
