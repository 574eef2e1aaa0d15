#include "tensors.h"

aclTensor* Described(const std::vector<int64_t>& shape, aclDataType type)
{
    return aclCreateTensor(shape.data(), shape.size(), type, nullptr, 0, ACL_FORMAT_ND, shape.data(), shape.size(), nullptr);
}
