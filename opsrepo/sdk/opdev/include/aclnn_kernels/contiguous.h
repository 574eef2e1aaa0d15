#pragma once

#include "opsrepo/opdev/launch.h"

namespace l0op {

// A row-major tensor with the elements of x. It is a copy only if it has to be.
const aclTensor* Contiguous(const aclTensor* x, aclOpExecutor* executor);
// Puts x into y, which is the caller's tensor and may have any strides.
const aclTensor* ViewCopy(const aclTensor* x, const aclTensor* y, aclOpExecutor* executor);

// The built-in layer copies any view in one step, so it lacks the rest. They fail by name when they are called.
const aclTensor* PickViewAsContiguous(const aclTensor* x, aclOpExecutor* executor);
const aclTensor* ReViewToOut(const aclTensor* x, const aclTensor* y, aclOpExecutor* executor);

struct ContiguousParam {
    int64_t viewOffset;
    op::Shape transposeSrcShape, transposeDstShape, broadcastSrcShape, broadcastDstShape;
    op::Shape sliceSrcShape, sliceDstShape, stridedsliceSrcShape, stridedsliceDstShape;
    op::ShapeVector perm, shape, offset, size, begin, end, strides;
    bool mayBroadcast, mayTranspose, maySlice, mayStridedslice;
};
bool CanOptimizeContiguous(const op::Shape& shape, const op::Strides& strides, int64_t offset, int64_t storageSize,
                           ContiguousParam& plan);
bool CanOptimizeView(const op::Shape& shape, const op::Strides& strides, int64_t offset, ContiguousParam& plan);

}  // namespace l0op
