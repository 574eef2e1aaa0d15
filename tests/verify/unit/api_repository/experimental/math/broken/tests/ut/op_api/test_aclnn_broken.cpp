#include <gtest/gtest.h>

TEST(Broken, WouldPass) { EXPECT_EQ(1 + 1, 2); }
