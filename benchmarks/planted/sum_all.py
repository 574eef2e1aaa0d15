"""Bugs in sum_all. Its example has 163 tiles of float32 on all cores, and two of float16 on two."""

from functools import partial

from .bug import bug_in

TILING, KERNEL = "op_host/sum_all_tiling.cpp", "op_kernel/sum_all.h"

MORE_TILES = "offset < totalLength_;"
OWN_SLOT = "AscendC::LocalTensor<float> slot = Reduce(sums, TILE_LENGTH);"

bug = partial(bug_in, "sum_all")

BUGS = (
    bug(
        "float16_tile_replaces_the_sums",
        (KERNEL, "AscendC::Cast(work_.Get<float>(), tile,", "AscendC::Cast(sums, tile,"),
        (KERNEL, "AscendC::Add(sums, sums, work_.Get<float>(), count);", ""),
        fails_at="float16 450000",
    ),
    bug(
        "folding_the_slots_drops_an_odd_one",
        (
            KERNEL,
            "AscendC::LocalTensor<float> total = Reduce(slots, count);",
            "const int32_t pairs = AscendC::GetBlockNum() / 2 * SLOT_LENGTH;"
            "if (pairs > 0) { AscendC::Add(slots, slots, slots[pairs], pairs); AscendC::PipeBarrier<PIPE_V>(); }"
            "AscendC::LocalTensor<float> total = Reduce(slots, pairs > 0 ? pairs : count);",
        ),
        fails_at="float32 18000",
    ),
    bug(
        "more_blocks_than_cores_at_the_barrier",
        (
            TILING,
            "std::clamp<int64_t>(tiles, 1, platform.GetCoreNumAiv())",
            "tiles / platform.GetCoreNumAiv() > 1 ? platform.GetCoreNumAiv() : std::max<int64_t>(tiles, 1)",
        ),
        fails_at="float32 450000",
    ),
    bug(
        "tile_count_kept_in_8_bits",
        (
            KERNEL,
            "for (int64_t offset =",
            "const uint8_t tiles = (totalLength_ + TILE_LENGTH - 1) / TILE_LENGTH; for (int64_t offset =",
        ),
        (KERNEL, MORE_TILES, "offset < tiles * TILE_LENGTH;"),
        fails_at="float32 2000000",
    ),
    bug(
        "tail_has_no_owner_after_full_rounds",
        (KERNEL, MORE_TILES, "offset + TILE_LENGTH <= totalLength_;"),
        (
            KERNEL,
            OWN_SLOT,
            "const int64_t cores = AscendC::GetBlockNum(), tail = totalLength_ % TILE_LENGTH;"
            "const int64_t tiles = totalLength_ / TILE_LENGTH + 1;"
            "const int64_t owner = tiles > cores ? tiles % cores - 1 : tiles - 1;"
            "if (tail > 0 && AscendC::GetBlockIdx() == owner) { AddTile(sums, totalLength_ - tail, tail); }"
            f"{OWN_SLOT}",
        ),
        fails_at="float32 588000",
    ),
)
