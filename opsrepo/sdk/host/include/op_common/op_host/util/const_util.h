// Reading the value of an integer input. Each fails if the input has another type or its value is not known.
#pragma once

#include "op_common/log/log.h"

namespace opsrepo::host {
bool ReadIntegers(const gert::Tensor* tensor, std::vector<int64_t>& values);
}

namespace Ops::Base {

using namespace ge;

template <typename Stored, typename T>
bool GetValueToInteger(const gert::Tensor* tensor, T& value)
{
    const Stored* data = tensor->GetData<Stored>();
    if (data != nullptr) {
        value = static_cast<T>(*data);
    }
    return data != nullptr;
}

template <typename T>
bool GetValueToShape(const gert::Tensor* tensor, gert::Shape& shape)
{
    if (tensor->GetData<T>() == nullptr && tensor->GetShapeSize() != 0) {
        return false;
    }
    shape.SetDimNum(tensor->GetShapeSize());
    for (size_t i = 0; i < shape.GetDimNum(); ++i) {
        shape.SetDim(i, tensor->GetData<T>()[i]);
    }
    return true;
}

template <typename Context, typename T>
bool GetConstInt(Context* context, int64_t input, T& value)
{
    std::vector<int64_t> values;
    OP_CHECK_IF(!opsrepo::host::ReadIntegers(context->GetInputTensor(input), values) || values.empty(),
                OP_LOGW(context, "input %ld holds no known integer", input), return false);
    value = static_cast<T>(values[0]);
    return true;
}

template <typename Context>
bool GetConstIntToShape(Context* context, int64_t input, gert::Shape& shape)
{
    std::vector<int64_t> values;
    OP_CHECK_IF(!opsrepo::host::ReadIntegers(context->GetInputTensor(input), values) ||
                    values.size() > gert::Shape::kMaxDimNum,
                OP_LOGW(context, "input %ld holds no known shape", input), return false);
    shape.SetScalar();
    for (int64_t value : values) {
        shape.AppendDim(value);
    }
    return true;
}

}  // namespace Ops::Base
