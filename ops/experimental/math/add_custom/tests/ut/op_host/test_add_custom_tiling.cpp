#include <gtest/gtest.h>

#include "../add_custom_call.h"

namespace AddCustomTest {

TEST(AddCustomTiling, UsesNoMoreCoresThanTheChipHas)
{
    const Tiled tiled = RunTiling(Call());
    ASSERT_TRUE(tiled.accepted);
    EXPECT_GE(tiled.blocks, 1U);
    EXPECT_LE(tiled.blocks, VECTOR_CORES);
}

TEST(AddCustomTiling, RefusesAnOutputThatIsTooLarge)
{
    Call call;
    call.y.push_back(2);
    EXPECT_FALSE(RunTiling(call).accepted);
}

}  // namespace AddCustomTest
