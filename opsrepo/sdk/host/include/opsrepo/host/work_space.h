// Our model of the work space that a high-level API needs. The numbers are in opsrepo/model/high_level.py.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "graph/shape.h"

namespace opsrepo::work {

inline uint32_t Count(int64_t elements) { return std::clamp<int64_t>(elements, 0, UINT32_MAX); }
inline uint32_t Elements(const ge::Shape& shape) { return Count(shape.GetShapeSize()); }
inline uint32_t Dim(const ge::Shape& shape, size_t axis) { return Count(shape.GetDim(axis)); }
inline uint32_t Columns(const ge::Shape& shape) { return Dim(shape, shape.GetDimNum() - 1); }
inline uint32_t Rows(const ge::Shape& shape) { return Columns(shape) ? Elements(shape) / Columns(shape) : 0; }
inline uint32_t WholeBlocks(double bytes) { return std::min(std::ceil(bytes / 32) * 32, UINT32_MAX - 31.0); }
inline uint32_t Padded(uint32_t count, uint32_t typeSize = 4) { return WholeBlocks(1.0 * count * typeSize) / std::max(typeSize, 1u); }

// The shapes for which an API's isBasicBlock may be set.
inline bool IsBasicBlock(uint32_t rows, uint32_t columns) { return rows && rows % 8 == 0 && columns % 64 == 0 && columns < 2048; }

// A multiple of the input's bytes, for elements of up to 16 bits and for wider ones.
struct Copies {
    double narrow;
    double wide;

    double Of(uint32_t typeSize) const { return typeSize >= 4 ? wide : narrow; }
    uint32_t Bytes(double count, uint32_t typeSize) const { return WholeBlocks(Of(typeSize) * std::max(count * typeSize, 256.0)); }
    uint32_t Most(const ge::Shape& shape, uint32_t typeSize) const { return Bytes(Elements(shape), typeSize); }
    uint32_t OneRow(const ge::Shape& shape, uint32_t typeSize) const { return Bytes(Columns(shape), typeSize); }

    // From `least` elements at a time, or one repeat, to all at once.
    bool Range(double count, double least, uint32_t typeSize, uint32_t& maxValue, uint32_t& minValue) const
    {
        maxValue = Bytes(count, typeSize), minValue = Bytes(std::min(least, count), typeSize);
        return count && typeSize;
    }
    bool Range(const ge::Shape& shape, uint32_t typeSize, uint32_t& maxValue, uint32_t& minValue) const
    {
        return Range(Elements(shape), 0, typeSize, maxValue, minValue);
    }
    bool RowRange(const ge::Shape& shape, uint32_t typeSize, uint32_t& maxValue, uint32_t& minValue) const
    {
        return Range(Elements(shape), Columns(shape), typeSize, maxValue, minValue);
    }
    void Factor(uint32_t typeSize, uint32_t& liveNodes, uint32_t& extraBytes) const
    {
        liveNodes = std::ceil(Of(typeSize)), extraBytes = 0;
    }
};

}  // namespace opsrepo::work
