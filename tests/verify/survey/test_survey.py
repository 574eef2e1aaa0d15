"""`survey` on a repository in which each operator ends differently."""

import json
import os
import signal
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from opsrepo.model.names import pascal_case
from opsrepo.verify.survey import causes
from opsrepo.verify.survey.worker import would_recur
from tests.support.cli import opsrepo, replace_once

DEFINITION = """
#include "register/op_def_registry.h"
namespace ops {
struct TYPE : OpDef {
    explicit TYPE(const char* name) : OpDef(name)
    {
        Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        Output("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        Attr("scale").AttrType(REQUIRED).Float();
        AICore().AddConfig("SOC");
    }
};
OP_ADD(TYPE);
}
"""
TILING = """
#include "register/op_impl_registry.h"
static ge::graphStatus Tile(gert::TilingContext* context)
{
    *context->GetTilingData<float>() = *context->GetAttrs()->GetFloat(0);
    context->SetBlockDim(1);
    return ge::GRAPH_SUCCESS;
}
IMPL_OP_OPTILING(TYPE).Tiling(Tile);
"""
KERNEL = """#include "kernel_operator.h"
using namespace AscendC;
extern "C" __global__ __aicore__ void NAME(GM_ADDR in, GM_ADDR out, GM_ADDR workspace, GM_ADDR tiling)
{
    TPipe pipe;
    TBuf<> buffer;
    pipe.InitBuffer(buffer, 64);
    LocalTensor<float> tile = buffer.Get<float>();
    GlobalTensor<float> x, y;
    x.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(in));
    y.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(out));
    DataCopy(tile, x, 16);
    PipeBarrier<PIPE_ALL>();
    Muls(tile, tile, *reinterpret_cast<__gm__ float*>(tiling), 16);
    PipeBarrier<PIPE_ALL>();
    BODY;
    DataCopy(y, tile, 16);
}
"""
BODY_LINE = 16
# It works in place, twice, and exits with 0 whatever happens.
EXAMPLE = """
#include "acl/acl.h"
#include "aclnn_NAME.h"
int main()
{
    float values[16];
    for (int i = 0; i < 16; ++i) values[i] = i / 8.0f;
    const int64_t shape = 16, stride = 1;
    void* memory;
    aclInit(nullptr);
    aclrtSetDevice(0);
    aclrtMalloc(&memory, 64, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemcpy(memory, 64, values, 64, ACL_MEMCPY_HOST_TO_DEVICE);
    aclTensor* x = aclCreateTensor(&shape, 1, ACL_FLOAT, &stride, 0, ACL_FORMAT_ND, &shape, 1, memory);
    for (int call = 0; call < 2; ++call) {
        uint64_t size;
        aclOpExecutor* executor;
        aclnnTYPEGetWorkspaceSize(x, 0.5 - 0.25 * call, x, &size, &executor);
        aclnnTYPE(nullptr, 0, executor, nullptr);
    }
}
"""
EXP = "Exp(tile, tile, 16); PipeBarrier<PIPE_ALL>()"


def add_operator(root, name, body="", soc="ascend910b"):
    files = {
        "CMakeLists.txt": "add_all_modules_sources(OPTYPE NAME ACLNNTYPE aclnn)\n",
        f"op_host/{name}_def.cpp": DEFINITION,
        f"op_host/{name}_tiling.cpp": TILING,
        f"op_kernel/{name}.cpp": KERNEL,
        f"examples/test_aclnn_{name}.cpp": EXAMPLE,
    }
    for path, text in files.items():
        text = text.replace("TYPE", pascal_case(name)) if path.endswith(".cpp") else text
        (root / "math" / name / path).parent.mkdir(parents=True, exist_ok=True)
        (root / "math" / name / path).write_text(text.replace("NAME", name).replace("SOC", soc).replace("BODY", body))


def surveyed(root, *arguments, **environment):
    done = opsrepo(root, "survey", "--json", "-", *arguments, **environment)
    report = json.loads(done.stdout)
    return done, report, {each["name"]: each for each in report["operators"]}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("survey") / "算子 <b>"
    add_operator(root, "exp_custom", EXP)
    add_operator(root, "exp_v2", EXP.replace("16", "15"))
    add_operator(root, "racing", "Duplicate(tile, 1.0f, 16)")
    add_operator(root, "scaled")
    add_operator(root, "simt_a", "AscendC::Simt::VF_CALL(tile)")
    add_operator(root, "simt_b", "AscendC::Simt::VF_CALL(tile)")
    add_operator(root, "elsewhere", soc="ascend310p")
    add_operator(root, "misspelt")
    replace_once(root / "math/misspelt/CMakeLists.txt", "aclnn)", "aclnn")
    (root / "math/exp_custom/examples/test_aclnn_idle.cpp").write_text("int main() {}")
    (root / "pyproject.toml").write_text("[tool.opsrepo]\n")
    return root


@pytest.fixture(scope="module")
def whole(root):
    return surveyed(root, "--junit", root / "junit.xml", "--html", root / "page.html", OPSREPO_CHECKS="off")


def test_each_operator_gets_its_stage_and_outcome(whole):
    done, report, verdicts = whole
    assert done.returncode == 1
    assert {name: (each["stage"], each["outcome"]) for name, each in verdicts.items()} == {
        "exp_custom": ("compared", "passed"),
        "exp_v2": ("compared", "operator's fault"),
        "racing": ("ran", "operator's fault"),
        "scaled": ("clean", "not compared"),
        "simt_a": ("configured", "our gap"),
        "simt_b": ("configured", "our gap"),
        "elsewhere": ("found", "skipped"),
        "misspelt": ("found", "operator's fault"),
    }
    assert report["stages"] == {"found": 8, "configured": 6, "compiled": 4, "ran": 4, "clean": 3, "compared": 2}
    assert report["causes"][0]["operators"] == ["simt_a", "simt_b"]
    assert "Simt" in report["causes"][0]["summary"]


def test_skipped_operators_are_printed_as_a_count(whole):
    assert "Skipped 1: not configured for ascend910b" in whole[0].stderr
    assert "elsewhere" not in whole[0].stderr


def test_every_launch_is_compared_with_its_own_inputs_and_attributes(whole):
    values = whole[2]["exp_custom"]["values"]
    assert values == {"references": ["library:exp"], "launches": 2, "elements": 32, "wrong": 0, "uniform_inputs": False}


def test_faults_are_located(whole):
    verdicts = whole[2]
    assert "y[15] is 0.9375, expected 2.55" in verdicts["exp_v2"]["cause"]["message"]
    cause = verdicts["racing"]["cause"]
    assert (cause["summary"], cause["file"]) == ("[pipe-race]", "math/racing/op_kernel/racing.cpp")
    assert (cause["line"], verdicts["simt_a"]["cause"]["line"]) == (BODY_LINE + 1, BODY_LINE)


def test_junit_and_html(root, whole):
    suite = ElementTree.parse(root / "junit.xml").getroot()
    assert suite.attrib.items() >= {"tests": "8", "failures": "3", "errors": "2", "skipped": "2"}.items()
    page = (root / "page.html").read_text()
    assert "library:exp" in page
    assert "TQue&lt;VECOUT&gt;" in page


def test_verdicts_are_kept_until_something_changes(root, whole, tmp_path):
    reference = tmp_path / "scaled.py"
    arguments = "--ops", "scaled", "--references", tmp_path
    reference.write_text("def scaled(x, scale):\n    return x * scale\n")
    done, _, first = surveyed(root, *arguments)
    assert (done.returncode, first["scaled"]["outcome"], first["scaled"]["reused"]) == (0, "passed", False)
    assert surveyed(root, *arguments)[2]["scaled"]["reused"]

    replace_once(root / "math/scaled/op_kernel/scaled.cpp", "Muls", "Adds")
    assert surveyed(root, *arguments)[2]["scaled"]["outcome"] == "operator's fault"

    reference.write_text("def scaled(x, scale):\n    return x[:3]\n")
    done, _, last = surveyed(root, *arguments)
    assert (done.returncode, last["scaled"]["outcome"]) == (1, "not compared")
    assert last["scaled"]["cause"]["summary"] == "the reference's fault"


def test_an_exit_status_of_0_is_no_evidence(root, whole):
    (root / "math/exp_v2/examples/test_aclnn_exp_v2.cpp").write_text("int main() {}")
    done, _, verdicts = surveyed(root, "--ops", "exp_v2")
    assert (done.returncode, verdicts["exp_v2"]["stage"]) == (1, "compiled")
    assert verdicts["exp_v2"]["cause"]["summary"] == causes.NO_LAUNCH


def test_the_time_limit_stops_one_operator_only(root, whole, tmp_path):
    (tmp_path / "racing.py").write_text("import time\ntime.sleep(3600)\n")
    verdicts = surveyed(root, "--ops", "racing,misspelt", "--references", tmp_path, "--timeout", "4")[2]
    assert verdicts["racing"]["outcome"] == "undecided"
    assert verdicts["racing"]["cause"]["summary"].startswith("out of time")
    assert len(verdicts) == 2


def test_a_verdict_is_kept_only_if_another_run_would_give_it_again():
    assert would_recur("passed", False, 0.0)
    assert not would_recur("undecided", False, 0.9)
    assert would_recur("undecided", True, 0.8)
    assert not would_recur("operator's fault", True, 0.1)


def test_an_interrupted_survey_ends_its_workers_and_says_that_it_is_incomplete(root, whole, tmp_path):
    os.mkfifo(tmp_path / "started")
    (tmp_path / "racing.py").write_text(
        f"import time\nheld = open({str(tmp_path / 'started')!r}, 'w')\ntime.sleep(300)\n"
    )
    arguments = ["survey", "--ops", "racing", "--references", tmp_path, "--json", tmp_path / "report.json"]
    with (
        subprocess.Popen([sys.executable, "-m", "opsrepo", "-C", root, *arguments]) as survey,
        (tmp_path / "started").open() as held_by_worker,
    ):
        survey.send_signal(signal.SIGTERM)
        assert survey.wait(120) == 130
        assert held_by_worker.read() == ""
    report = json.loads((tmp_path / "report.json").read_text())
    assert (report["complete"], report["passed"]) == (False, False)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--ops", "scaeld"], "Did you mean 'scaled'"),
        (["--references", "absent"], "no such folder"),
        (["--timeout", "nan"], "not a number above 0"),
        (["--json", "a", "--html", "./a"], "same place"),
        (["--ops", "elsewhere"], "nothing was surveyed"),
    ],
)
def test_wrong_usage(root, tmp_path, arguments, words):
    earlier = tmp_path / "survey.xml"
    earlier.write_text("<testsuites/>")
    done = opsrepo(root, "survey", "--junit", earlier, *arguments)
    assert done.returncode == 2
    assert words in done.stderr
    if arguments[0] in ("--ops", "--references"):
        assert "<error" in earlier.read_text()


def test_shards_merge_into_the_whole_survey(root, whole, tmp_path):
    """The second shard is dealt only an operator for another SoC."""
    files = [tmp_path / "1.json", tmp_path / "2.json"]
    for file in files:
        done = opsrepo(root, "survey", "--ops=exp_custom,elsewhere", f"--shard={file.stem}/2", "--json", file)
        assert done.returncode == 0, done.stdout + done.stderr
    assert opsrepo(root, "merge", *files, "--json", tmp_path / "all.json").returncode == 0
    report = json.loads((tmp_path / "all.json").read_text())
    outcomes = [(each["name"], each["outcome"]) for each in report["operators"]]
    assert (outcomes, report["complete"]) == ([("elsewhere", "skipped"), ("exp_custom", "passed")], True)


def test_all_dtypes_finds_a_kernel_that_no_example_launches(root, whole):
    add_operator(root, "exp_d", f'static_assert(sizeof(DTYPE_X) == 4, "float32 only"); {EXP}')
    definition = root / "math/exp_d/op_host/exp_d_def.cpp"
    text = definition.read_text().replace("{ge::DT_FLOAT}", "{ge::DT_FLOAT, ge::DT_FLOAT16}")
    definition.write_text(text.replace("{ge::FORMAT_ND}", "{ge::FORMAT_ND, ge::FORMAT_ND}"))
    assert surveyed(root, "--ops", "exp_d")[2]["exp_d"]["outcome"] == "passed"
    done, _, verdicts = surveyed(root, "--ops", "exp_d", "--all-dtypes")
    assert (done.returncode, verdicts["exp_d"]["stage"]) == (1, "configured")
    assert "float32 only" in verdicts["exp_d"]["cause"]["message"]
