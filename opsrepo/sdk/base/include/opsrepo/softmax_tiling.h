// How softmax splits its rows over the work space. Host and kernel both have a tiling function for it.
#pragma once

#include <cstdint>

namespace opsrepo {

// As many rows as fit, in whole groups unless they all do. 0 if none fits.
constexpr uint32_t SoftmaxRowsAtOnce(uint32_t rows, uint64_t rowBytes, uint32_t workBytes, uint32_t group = 8)
{
    const uint32_t fit = workBytes / rowBytes;
    return fit >= rows ? rows : fit > group ? fit / group * group : fit;
}

template <class Tiling>
constexpr Tiling SoftmaxInRounds(uint32_t rows, uint32_t columns, uint32_t statisticSize, uint32_t split)
{
    const uint32_t block = statisticSize ? 32 / statisticSize : 0;
    const uint32_t rounds = split ? rows / split : 0, tail = split ? rows % split : 0;
    return {rows,  columns, rows * columns, rows,   block, rows * block,   split,       columns, split * columns,
            split, block,   split * block,  rounds, tail,  tail * columns, tail * block};
}

// For a kernel. It allows each row what the widest form of SoftmaxFlashV2 takes.
template <class Tiling>
constexpr Tiling SplitSoftmax(uint32_t rows, uint32_t columns, uint32_t statisticSize, uint32_t workBytes)
{
    const uint32_t split = SoftmaxRowsAtOnce(rows, 4ull * columns + 384, workBytes);
    return SoftmaxInRounds<Tiling>(rows, columns, statisticSize, split ? split : 1);
}

}  // namespace opsrepo
