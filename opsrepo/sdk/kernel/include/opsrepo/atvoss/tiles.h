// A tile of an array, and how it comes into UB.
#pragma once

namespace opsrepo::atvoss {

constexpr int MAX_RANK = 9;
inline constexpr int64_t DENSE[] = {1};

struct Tile {
    int rank = 0;
    int64_t first[MAX_RANK] = {};
    uint32_t shape[MAX_RANK] = {};
    int64_t count = 1;
    int64_t start = 0;  // of its first element, in a dense array of the axes that were added first

    static Tile Flat(int64_t start, int64_t count);

    // Adds axes, for the tile of this number. It has one index of each axis before `cut`, `length` indices of that
    // one, and all of those after it.
    void AddAxes(const int64_t* dims, int axes, int cut, int64_t length, int64_t number);

    // Elements have `bits` each. An axis whose stride is 0 is repeated, or else left at one index.
    void Load(const AscendC::LocalTensor<uint8_t>& to, uint8_t* from, const int64_t* strides, int bits, bool repeats, Site site) const;
};

}  // namespace opsrepo::atvoss
