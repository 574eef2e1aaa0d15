#pragma once

#include "exe_graph/runtime/shape.h"

namespace gert {

// Counted in elements.
struct Stride : private Shape {
    using Shape::kMaxDimNum;
    static constexpr int64_t kInvalidStrideValue = kInvalidDimValue;

    Stride() = default;
    Stride(const std::initializer_list<int64_t>& steps) : Shape(steps) {}

    using Shape::GetDimNum;
    using Shape::SetDimNum;
    using Shape::operator[];
    int64_t GetStride(size_t axis) const { return GetDim(axis); }
    void SetStride(size_t axis, int64_t step) { SetDim(axis, step); }
    Stride& AppendStride(int64_t step) { return static_cast<Stride&>(AppendDim(step)); }
    bool operator==(const Stride& other) const { return Shape::operator==(other); }
    bool operator!=(const Stride& other) const { return !(*this == other); }
};

}  // namespace gert
