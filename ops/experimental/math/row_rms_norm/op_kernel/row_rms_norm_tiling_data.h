// What the tiling function tells the kernel. Host and device both compile this file.
#ifndef ROW_RMS_NORM_TILING_DATA_H
#define ROW_RMS_NORM_TILING_DATA_H

#include <cstdint>

struct RowRmsNormTilingData {
    int64_t rows;         // the product of all axes of x but the last
    int64_t rowLength;    // the last axis
    int64_t rowsPerCore;  // the last core may have fewer
    float meanFactor;     // 1 / rowLength
    float epsilon;
};

#endif  // ROW_RMS_NORM_TILING_DATA_H
