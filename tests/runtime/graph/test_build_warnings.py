"""One operator with every disagreement at once."""

import pytest

from tests.support.cli import opsrepo, replace_once, repository_with, succeeded
from tests.support.packages import write_tree

OPERATOR = "ops/experimental/math/add_custom"
ATTRIBUTES = ".ATTR(alpha, Float, 0.1).ATTR(beta, Int, 2).ATTR(mode, Int, 0).ATTR(extra, Int, 0).OP_END"
DEFINED = 'Attr("alpha").AttrType(OPTIONAL).Float(0.1); Attr("beta").AttrType(OPTIONAL).Int(3); Attr("mode").Bool();'
SECOND = """
struct Second : OpDef {
    explicit Second(const char* name) : OpDef(name)
    {
        Input("x").DataType({ge::DT_FLOAT});
        Output("y").DataType({ge::DT_BOOL});
        AICore().AddConfig("ascend910b");
    }
};
OP_ADD(Second);
"""


@pytest.fixture(scope="module")
def warnings(tmp_path_factory):
    root = repository_with(tmp_path_factory.mktemp("disagreeing"), "add_custom")
    folder = root / OPERATOR
    prototype, definition = folder / "op_graph/add_custom_proto.h", folder / "op_host/add_custom_def.cpp"
    replace_once(prototype, "x1, TensorType({DT_FLOAT, DT_FLOAT16, ", "x1, TensorType({DT_FLOAT, DT_INT8, ")
    replace_once(prototype, ".INPUT(x2", ".OPTIONAL_INPUT(other")
    replace_once(prototype, ".OP_END", ATTRIBUTES)
    replace_once(prototype, '#include "graph/operator_reg.h"', "// It is read though it includes nothing.")
    replace_once(definition, 'this->Output("y")', f'{DEFINED} this->Output("y")')
    replace_once(definition, "OP_ADD(AddCustom);", f"OP_ADD(AddCustom);{SECOND}")
    replace_once(folder / "op_host/add_custom_infershape.cpp", "INFERSHAPE(AddCustom)", "INFERSHAPE(AddCustm)")
    inference = folder / "op_graph/add_custom_graph_infer.cpp"
    replace_once(inference, "IMPL_OP(", "IMPL_OP(Second).InferDataType(InferDataTypeForAddCustom);\nIMPL_OP(")
    write_tree(
        folder,
        {
            "op_host/add_custom_infer.cpp": "// IMPL_OP(Commented)\n\nIMPL_OP_INFERSHAPE(AddCustom).InferShape(F);\n",
            "op_host/helper.cpp": "int helper;\n",
            "op_host/arch99/add_custom_tiling.cpp": "IMPL_OP_OPTILING(AddCustom);\n",
            "op_graph/fusion_pass/add_fusion_pass.cpp": '#include "only/in/cann.h"\n',
            "tests/ut/stub.cpp": "IMPL_OP(Stub);\n",
        },
    )
    lines = succeeded(opsrepo(root, "build", "--opgraph")).stderr.splitlines()
    return [line.removeprefix(f"{folder}/") for line in lines if ": warning: " in line]


EXPECTED = [
    ("op_graph/add_custom_proto.h:11", "has the inputs (x1, optional other) here, but (x1, x2) in the definition"),
    ("op_graph/add_custom_proto.h:11", "'x1' of AddCustom takes float16 in the definition, but not here"),
    ("op_graph/add_custom_proto.h:11", "attributes (alpha, beta, mode, extra) here, but (alpha, beta, mode) in"),
    ("op_graph/add_custom_proto.h:11", "'beta' of AddCustom defaults to 2 here, but to 3"),
    ("op_graph/add_custom_proto.h:11", "'mode' of AddCustom has type int here, but bool"),
    ("op_graph/add_custom_proto.h:1", "is of Second, which has no REG_OP"),
    ("op_host/add_custom_infershape.cpp:17", "names AddCustm, which is not defined here. Did you mean 'AddCustom'?"),
    ("op_graph/add_custom_proto.h:11", "no shape inference, which graphs need; IMPL_OP_INFERSHAPE(AddCustom) is"),
    (
        "op_graph/add_custom_graph_infer.cpp:11",
        "of Second gives (float32) for (float32), but the definition has (bool)",
    ),
    ("op_host/add_custom_infer.cpp:3", "[unbuilt] this file is in no build"),
]


@pytest.mark.parametrize(("place", "words"), EXPECTED)
def test_each_disagreement_is_reported_at_its_line(warnings, place, words):
    assert any(line.startswith(f"{place}: warning: ") and words in line for line in warnings), warnings


def test_nothing_else_is(warnings):
    assert len(warnings) == len(EXPECTED), warnings


def test_operators_that_agree_get_no_warning(tree):
    reported = [line for line in tree.runs["probe"].stderr.splitlines() if "warning: [" in line]
    assert len(reported) == 2 and "NoShape has no shape" in reported[0] and "NoDtype has no dtype" in reported[1]
