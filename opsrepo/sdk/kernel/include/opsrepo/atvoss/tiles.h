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

    static OPSREPO_OUTLINE Tile Flat(int64_t start, int64_t count)
    {
        return {1, {start}, {static_cast<uint32_t>(count)}, count, start};
    }

    // Adds axes, for the tile of this number. It has one index of each axis before `cut`, `length` indices of that
    // one, and all of those after it.
    OPSREPO_OUTLINE void AddAxes(const int64_t* dims, int axes, int cut, int64_t length, int64_t number)
    {
        int64_t step = 1;
        for (int axis = axes - 1; axis >= 0; step *= dims[axis--]) {
            const int64_t most = axis > cut ? dims[axis] : axis == cut ? length : 1, pieces = (dims[axis] - 1) / most + 1;
            const int64_t from = first[rank + axis] = number % pieces * most;
            count *= shape[rank + axis] = dims[axis] - from < most ? dims[axis] - from : most;
            start += rank ? 0 : from * step;
            number /= pieces;
        }
        rank += axes;
    }

    // Elements have `bits` each. An axis whose stride is 0 is repeated, or else left at one index.
    OPSREPO_OUTLINE void Load(const AscendC::LocalTensor<uint8_t>& to, uint8_t* from, const int64_t* strides, int bits,
                              bool repeats, Site site) const
    {
        uint32_t sizes[MAX_RANK];
        int64_t steps[MAX_RANK], offset = 0, elements = 1;
        bool isDense = true;
        for (int axis = rank - 1; axis >= 0; --axis) {
            sizes[axis] = strides[axis] || repeats ? shape[axis] : 1;
            isDense &= sizes[axis] == 1 || strides[axis] == elements;
            steps[axis] = elements;
            offset += first[axis] * strides[axis], elements *= sizes[axis];
        }
        AscendC::GlobalTensor<uint8_t> source;
        source.SetGlobalBuffer(from + offset * bits / 8);
        if (isDense) return AscendC::DataCopyPad(to, source, {1, static_cast<uint32_t>(elements * bits / 8), 0, 0, 0}, {}, site);
        isa::CopyInBrc(to, source.address_, bits, rank, sizes, steps, strides, site);
    }
};

}  // namespace opsrepo::atvoss
