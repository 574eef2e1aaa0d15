#include <gtest/gtest.h>

#include "op_infer_shape_context_builder.h"

#include "../matmul_leaky_relu_call.h"

namespace MatmulLeakyReluTest {

TEST(MatmulLeakyReluInferShape, GivesTheOutputsTheirShapes)
{
    std::vector<gert::Tensor> inputs = Inputs(Call()), outputs = Outputs(Call());
    gert::OpInferShapeContextBuilder builder;
    SetNode(builder);
    builder.InputTensors(Pointers(inputs));
    for (size_t i = 0; i < outputs.size(); ++i) {
        builder.OutputTensorDesc(i, outputs[i].GetDataType(), outputs[i].GetOriginFormat(), outputs[i].GetStorageFormat());
    }
    auto holder = builder.Build();

    ASSERT_EQ(Functions()->infer_shape(holder.GetContext()), ge::GRAPH_SUCCESS);
    for (size_t i = 0; i < outputs.size(); ++i) {
        EXPECT_TRUE(*holder.GetContext()->GetOutputShape(i) == outputs[i].GetOriginShape()) << "output " << i;
    }
}

}  // namespace MatmulLeakyReluTest
