#include <gtest/gtest.h>

#include "../../../op_api/aclnn_fold.h"
#include "opdev/op_executor.h"
#include "opdev/platform.h"
#include "tensors.h"

struct Fold : testing::Test {
    aclnnStatus Plan(const aclTensor* x, aclTensor* out)
    {
        return aclnnFoldGetWorkspaceSize(x, axes, out, &size, &executor);
    }

    ~Fold() override
    {
        delete executor;
        delete axes;
        op::Pretend(op::SocVersion::ASCEND910B);
    }

    const int64_t values[2] = {3, 7};
    aclIntArray* axes = new aclIntArray(values, 2);
    aclOpExecutor* executor = nullptr;
    uint64_t size = 1;
};

TEST_F(Fold, NeedsNoKernel) { EXPECT_EQ(Plan(Described({2, 4}), Described({4})), ACLNN_SUCCESS); }
TEST_F(Fold, NeedsNoAiCpuKernel) { EXPECT_EQ(Plan(Described({8}, ACL_INT64), Described({4})), ACLNN_SUCCESS); }
TEST_F(Fold, RefusesNull) { EXPECT_EQ(Plan(nullptr, Described({4})), ACLNN_ERR_PARAM_NULLPTR); }
TEST_F(Fold, ComparesTheInferredShape) { EXPECT_EQ(Plan(Described({8}), Described({8})), ACLNN_ERR_PARAM_INVALID); }
TEST_F(Fold, PassesOnWhatInferenceRefuses) { EXPECT_EQ(Plan(Described({9}), Described({4})), ACLNN_ERR_INNER); }

TEST_F(Fold, Crashes)
{
    int* volatile nowhere = nullptr;
    *nowhere = 1;  // crashes
}

TEST_F(Fold, FollowsTheStubbedSoc)
{
    op::Pretend(op::SocVersion::ASCEND310P);
    EXPECT_EQ(Plan(Described({8}), Described({4})), ACLNN_ERR_RUNTIME_ERROR);
}

// On a device, the result would lie in the workspace until it is cast.
TEST_F(Fold, WantsAWorkspace)
{
    ASSERT_EQ(Plan(Described({8}), Described({4}, ACL_FLOAT16)), ACLNN_SUCCESS);
    EXPECT_GT(size, 0u);
}

TEST_F(Fold, HasAnEmptySecondPhase)
{
    ASSERT_EQ(Plan(Described({8}), Described({4}, ACL_FLOAT16)), ACLNN_SUCCESS);
    EXPECT_EQ(aclnnFold(nullptr, 0, nullptr, nullptr), ACLNN_ERR_PARAM_NULLPTR);
    EXPECT_EQ(aclnnFold(nullptr, size, std::exchange(executor, nullptr), nullptr), ACLNN_SUCCESS);
}

TEST_F(Fold, IsRefusedOnlyByTheEmulator) { EXPECT_NE(Plan(Described({8}, ACL_BOOL), Described({4})), ACLNN_SUCCESS); }
