#pragma once

#include <cstdint>
#include <string>

struct Tiled {
    bool succeeded;
    uint64_t key;
    uint32_t blocks;
    std::string data;
};

Tiled RunTiling(const char* type, int64_t length, int cores);
