#include <gtest/gtest.h>

#include "base/registry/op_impl_space_registry_v2.h"
#include "exe_graph/runtime/kernel_run_context.h"
#include "op_infer_datatype_context_builder.h"
#include "run_tiling.h"

TEST(Tiling, Divides) { RunTiling("Twice", 64, 0); }
TEST(Tiling, FollowsThePlatform)
{
    const Tiled tiled = RunTiling("Twice", 96, 3);
    EXPECT_EQ(tiled.blocks, 3u);
    EXPECT_EQ(tiled.key, 5u);
    EXPECT_EQ(*reinterpret_cast<const uint32_t*>(tiled.data.data()), 32u);
}
TEST(Tiling, Exits) { exit(0); }
TEST(Tiling, IsWrong) { EXPECT_TRUE(RunTiling("Twice", -1, 3).succeeded); }
TEST(Tiling, Skips) { GTEST_SKIP() << "not today"; }
TEST(Slow, Hangs) { RunTiling("Twice", 13, 1); }
TEST(Slow, ComesAfter) { EXPECT_EQ(gert::OpImplSpaceRegistryV2().GetOpImpl("Thrice"), nullptr); }

struct BrokenSetUp : testing::Test {
    static void SetUpTestSuite() { abort(); }
};
TEST_F(BrokenSetUp, First) {}
TEST_F(BrokenSetUp, Second) {}

TEST(Builders, CountOptionalAndDynamicInputs)
{
    gert::OpInferDataTypeContextBuilder builder;
    builder.IOInstanceNum({0, 2}, {1}).InputTensorDesc(1, ge::DT_INT8, ge::FORMAT_ND, ge::FORMAT_ND);
    auto holder = builder.AppendAttr(std::vector<ge::AscendString>{"ab", "c"}).Build();
    EXPECT_EQ(holder.GetContext()->GetOptionalInputDesc(0), nullptr);
    EXPECT_EQ(holder.GetContext()->GetDynamicInputDataType(1, 1), ge::DT_INT8);
    const auto* names = holder.GetContext()->GetAttrs()->GetAttrPointer<gert::ContinuousVector>(0);
    EXPECT_EQ(names->GetSize(), 2u);
    EXPECT_STREQ(static_cast<const char*>(names->GetData()) + 3, "c");
}

TEST(Builders, LetATestEmptyAnInput)
{
    gert::Tensor x({{2, 3}, {2, 3}}, {ge::FORMAT_ND, ge::FORMAT_ND, {}}, ge::DT_FLOAT);
    auto* onlyItsShape = reinterpret_cast<gert::Tensor*>(&x.GetShape());
    auto holder = gert::OpInferShapeContextBuilder().IONum(2, 1).InputTensors({onlyItsShape, &x}).Build();
    auto* raw = reinterpret_cast<KernelRunContext*>(holder.GetContext());
    ASSERT_EQ(raw->input_size, 2u);
    raw->values[1]->data.pointer = nullptr;
    EXPECT_EQ(holder.GetContext()->GetInputShape(0)->GetDim(1), 3);
    EXPECT_EQ(holder.GetContext()->GetInputTensor(1), nullptr);
    EXPECT_NE(holder.GetContext()->GetInputDesc(1), nullptr);
}
