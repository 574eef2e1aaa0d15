#include <gtest/gtest.h>

#include "../matmul_leaky_relu_call.h"

namespace MatmulLeakyReluTest {

TEST(MatmulLeakyReluTiling, UsesNoMoreCoresThanTheChipHas)
{
    const Tiled tiled = RunTiling(Call());
    ASSERT_TRUE(tiled.accepted);
    EXPECT_GE(tiled.blocks, 1U);
    EXPECT_LE(tiled.blocks, VECTOR_CORES);
}

TEST(MatmulLeakyReluTiling, RefusesAnOutputThatIsTooLarge)
{
    Call call;
    call.y.push_back(2);
    EXPECT_FALSE(RunTiling(call).accepted);
}

}  // namespace MatmulLeakyReluTest
