#pragma once

#include <memory>
#include <string>

#include "cpu_tensor_shape.h"

namespace aicpu {

class Tensor {
public:
    std::shared_ptr<TensorShape> GetTensorShape() const { return shape_; }  // the tensor's own, not a copy
    bool SetTensorShape(const TensorShape* shape) { return shape != nullptr && (*shape_ = *shape, true); }
    DataType GetDataType() const { return type_; }
    void SetDataType(DataType type) { type_ = type; }
    void* GetData() const { return data_; }
    void SetData(void* data) { data_ = data; }
    uint64_t GetDataSize() const { return size_; }
    void SetDataSize(uint64_t size) { size_ = size; }
    int64_t NumElements() const { return shape_->NumElements(); }
    int64_t CalcDataSizeByShape() const;

private:
    friend class CpuKernelUtils;
    std::string name_;
    std::shared_ptr<TensorShape> shape_{new TensorShape};
    DataType type_ = DT_FLOAT;
    void* data_ = nullptr;
    uint64_t size_ = 0;
};

}  // namespace aicpu
