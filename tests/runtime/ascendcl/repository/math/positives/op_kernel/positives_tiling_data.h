#pragma once

enum Fault { NO_FAULT, TILING_FAILS, NO_BLOCKS, UNKNOWN_KEY, KERNEL_CRASHES };

struct PositivesTilingData {
    int length;
    int fault;
};
