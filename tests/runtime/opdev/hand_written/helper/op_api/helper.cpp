// A level-0 function with a built-in's name, and another meaning: it makes ones.
#include "opdev/make_op_executor.h"

namespace l0op {

OP_TYPE_REGISTER(OnesLike);

const aclTensor* Neg(const aclTensor* x, aclOpExecutor* executor)
{
    aclTensor* y = executor->AllocTensor(x->GetViewShape(), x->GetDataType());
    return ADD_TO_LAUNCHER_LIST_AICORE(OnesLike, op::AI_CORE, OP_INPUT(x), OP_OUTPUT(y)) == ACLNN_SUCCESS ? y : nullptr;
}

}  // namespace l0op
