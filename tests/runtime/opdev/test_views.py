"""Inputs that hand-written aclnn code hands to an ascend950 kernel with their strides."""

import shutil
from pathlib import Path

from opsrepo.build.context import BuildContext
from opsrepo.build.runs.working_tree import build_eager_examples
from opsrepo.model.soc import soc_named
from opsrepo.project.repository import Repository
from opsrepo.verify.example import device_environment, run_example
from tests.support.cli import replace_once, repository_with

CALLER = """
#include "aclnn_probe.h"
#include "opdev/make_op_executor.h"
OP_TYPE_REGISTER(SquaredDiff);
aclnnStatus aclnnProbeGetWorkspaceSize(const char*, const aclTensor* x, aclTensor* out, uint64_t* size,
                                       aclOpExecutor** made)
{
    auto recording = CREATE_EXECUTOR();
    aclOpExecutor* executor = recording.get();
    const aclTensor* transposed = executor->CreateView(x, {2, 3}, {3, 2}, {1, 2}, 0);
    ADD_TO_LAUNCHER_LIST_AICORE(SquaredDiff, OP_INPUT(x, transposed), OP_OUTPUT(out));
    *size = recording->GetWorkspaceSize();
    recording.ReleaseTo(made);
    return 0;
}
aclnnStatus aclnnProbe(void* workspace, uint64_t size, aclOpExecutor* executor, aclrtStream stream)
{
    return CommonOpExecutorRun(workspace, size, executor, stream);
}
"""
READING = """
    OP_CHECK_IF(context->InputIsView(0) || !context->RequiredInputIsView(1) || context->GetInputStride(0),
                OP_LOGE(context, "only x2 is a view"), return ge::GRAPH_FAILED);
    OP_CHECK_IF(context->DynamicInputIsView(0, 0) || !context->DynamicInputIsView(1, 0),
                OP_LOGE(context, "x2 is its parameter's only member"), return ge::GRAPH_FAILED);
    OP_CHECK_IF(READS && *context->GetDynamicInputStride(1, 0) != gert::Stride({1, 2}),
                OP_LOGE(context, "x2 is transposed"), return ge::GRAPH_FAILED);
    OP_CHECK_IF(context->GetInputShape(1)->GetStorageShape() != gert::Shape({6}) ||
                    context->GetInputShape(1)->GetOriginShape() != gert::Shape({2, 3}),
                OP_LOGE(context, "a view's storage shape is flat"), return ge::GRAPH_FAILED);
    OP_CHECK_IF(context->GetAttrs()->GetAttrNum(), OP_LOGE(context, "the launch gives none"), return ge::GRAPH_FAILED);
    static_assert(std::is_standard_layout<gert::TilingContext>::value);
    auto* tiling"""


def test_a_view_stays_in_place_and_tiling_must_read_its_strides(tmp_path, compiler):
    root = repository_with(tmp_path, "squared_diff")
    folder = root / "ops/experimental/math/squared_diff"
    probe = Path(__file__).parent / "hand_written/probe"
    shutil.copytree(probe, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("*aicpu*", "*weight*"))
    (folder / "op_api/aclnn_probe.cpp").write_text(CALLER)
    configured = 'AddConfig("ascend950");\nthis->Attr("n").Int();'
    replace_once(folder / "op_host/squared_diff_def.cpp", 'AddConfig("ascend910_93");', configured)
    tiling = folder / "op_host/squared_diff_tiling.cpp"
    replace_once(tiling, "\n    auto* tiling", READING)
    replace_once(tiling, "(input)->GetStorageShape()", "(input)->GetOriginShape()")
    # The kernel reads its inputs in order, whatever tiling has asked.
    for before, reads, expected in [("READS", "false", ["not-contiguous"]), ("false", "true", [])]:
        replace_once(tiling, f"({before} &&", f"({reads} &&")
        repository = Repository.open(root)
        context = BuildContext(repository, soc_named("ascend950"), compiler)
        operators = repository.select(["squared_diff"])
        examples = build_eager_examples(context, operators, [folder / "examples/test_aclnn_probe.cpp"])
        environment = {**device_environment(context, examples.packages), "PROBE": ""}
        done = run_example(*examples.executables.values(), environment, root, capture=True)
        assert done.output.endswith("out 0 0 0 0 0 0\n"), done.output
        assert [finding.kind for finding in done.journal.findings] == expected
