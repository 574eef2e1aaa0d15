"""Bugs in a fresh `genop` operator, which adds two tensors."""

from functools import partial

from .bug import Edit, bug_in

OPERATOR = "planted"
TILING, DEFINITION, KERNEL = "op_host/planted_tiling.cpp", "op_host/planted_def.cpp", "op_kernel/planted.h"

LENGTH = "const int64_t totalLength = shape.GetShapeSize();"
STORED_LENGTH = "tiling->totalLength = totalLength;"
TILE = "std::max(alignment, std::min(evenShare, longestTile))"
WHOLE_BLOCKS = "totalLength % (BLOCK_BYTES / elementBytes) == 0"
COUNT = "Smaller(tileLength_, length_ - offset)"
ADD = "AscendC::Add(y, x1, x2, static_cast<int32_t>(count));"

bug = partial(bug_in, OPERATOR)


def for_type(condition: str, code: str) -> Edit:
    return KERNEL, ADD, f"if constexpr ({condition}) {{ {code} }} else {{ {ADD} }}"


IS_HALF = "AscendC::IsSameType<T, half>::value"

BUGS = (
    bug(
        "tail_vanishes_at_multiple_of_odd_tile",
        (TILING, TILE, "std::min<int64_t>(255 * 16, longestTile)"),
        (
            KERNEL,
            "tileLength_ = tiling.tileLength;",
            "tileLength_ = tiling.tileLength; left_ = tiling.totalLength - first;",
        ),
        (KERNEL, "int64_t length_ = 0;", "int64_t length_ = 0, left_ = 0;"),
        (KERNEL, COUNT, "offset + tileLength_ < left_ ? tileLength_ : left_ % tileLength_"),
    ),
    bug(
        "block_lost_when_24_cores_leave_one",
        (
            TILING,
            STORED_LENGTH,
            "const int64_t blocks = DivideUp(totalLength, 16), each = blocks / 24;"
            "tiling->totalLength = each == 0 || blocks % 24 != 1 ? totalLength : each * 24 * 16;",
        ),
    ),
    bug(
        "wrong_offset_on_the_last_core",
        (KERNEL, "(x2) + first, length_", "(x2) + (AscendC::GetBlockIdx() == 47 ? first - share : first), length_"),
    ),
    bug(
        "wrong_dtype_branch",
        (DEFINITION, "ge::DT_INT32}", "ge::DT_INT32, ge::DT_INT16}"),
        (DEFINITION, "ge::FORMAT_ND}", "ge::FORMAT_ND, ge::FORMAT_ND}"),
        for_type("AscendC::IsSameType<T, int16_t>::value", "AscendC::Max(y, x1, x2, count);"),
    ),
    bug("length_kept_in_32_bits", (TILING, LENGTH, "const uint32_t totalLength = shape.GetShapeSize();")),
    bug(
        "byte_count_overflows_int",
        (
            TILING,
            WHOLE_BLOCKS,
            "static_cast<int>(totalLength) * static_cast<int>(elementBytes) % static_cast<int>(BLOCK_BYTES) == 0",
        ),
    ),
    bug("alignment_assumes_four_bytes", (TILING, WHOLE_BLOCKS, "totalLength % 8 == 0")),
    bug(
        "zero_divisor_for_an_empty_tensor",
        (TILING, "totalTiles == 0 ? 1 : static_cast<uint32_t>", "static_cast<uint32_t>"),
    ),
    bug(
        "scalar_has_no_elements",
        (TILING, LENGTH, "const int64_t totalLength = shape.GetDimNum() == 0 ? 0 : shape.GetShapeSize();"),
    ),
    bug(
        "dimensions_past_the_fourth_ignored",
        (
            TILING,
            LENGTH,
            "int64_t totalLength = 1;"
            "for (size_t i = 0; i < std::min<size_t>(shape.GetDimNum(), 4); ++i) totalLength *= shape.GetDim(i);",
        ),
    ),
    bug(
        "longest_float16_tile_overflows_ub",
        (TILING, "bufferBytes / TILE_ALIGNMENT_BYTES * alignment", "elementBytes == 2 ? 20480 : 4096"),
    ),
    bug(
        "repeat_count_kept_in_8_bits",
        for_type(
            IS_HALF,
            "const uint8_t repeats = (count + 15) / 16; AscendC::Add(y, x1, x2, 16, repeats, {1, 1, 1, 1, 1, 1});",
        ),
    ),
    bug(
        "aligned_path_rereads_its_first_tile",
        (KERNEL, "x2Global_[offset]", "x2Global_[schMode == ELEMENTWISE_TPL_SCH_MODE_0 ? 0 : offset]"),
    ),
    bug(
        "int32_added_as_float",
        for_type(
            "AscendC::IsSameType<T, int32_t>::value",
            "auto a = x1.template ReinterpretCast<float>(), b = x2.template ReinterpretCast<float>();"
            "AscendC::Cast(a, x1, AscendC::RoundMode::CAST_RINT, count);"
            "AscendC::Cast(b, x2, AscendC::RoundMode::CAST_RINT, count);"
            "AscendC::Add(a, a, b, count); AscendC::Cast(y, a, AscendC::RoundMode::CAST_RINT, count);",
        ),
    ),
    bug("infinity_is_clamped", for_type(IS_HALF, f"{ADD} AscendC::Mins(y, y, half(65504), count);")),
    bug(
        "less_than_a_block_taken_as_whole",
        (TILING, WHOLE_BLOCKS, f"totalLength * elementBytes < BLOCK_BYTES || {WHOLE_BLOCKS}"),
    ),
    bug(
        "float16_copy_races_with_compute",
        (
            KERNEL,
            "AscendC::DataCopy(tile, source, count);",
            f"if constexpr ({IS_HALF}) {{ queue.EnQue(tile); AscendC::DataCopy(tile, source, count); return; }}"
            "AscendC::DataCopy(tile, source, count);",
        ),
    ),
    bug(
        "nearly_full_tile_read_whole",
        (KERNEL, "x1Global_[offset], count", "x1Global_[offset], count > tileLength_ * 15 / 16 ? tileLength_ : count"),
    ),
    bug(
        "last_core_dropped_when_it_has_one_tile",
        (TILING, "DivideUp(totalTiles, tileNum)", "(totalTiles + std::max<int64_t>(tileNum - 2, 0)) / tileNum"),
    ),
    bug(
        "chunk_lost_at_a_constant_of_the_kernel",
        (
            KERNEL,
            ADD,
            "constexpr uint32_t CHUNK = 1488; const uint32_t full = (count - 1) / CHUNK * CHUNK;"
            "for (uint32_t i = 0; i < full; i += CHUNK) AscendC::Add(y[i], x1[i], x2[i], CHUNK);"
            "AscendC::Add(y[full], x1[full], x2[full], count % CHUNK);",
        ),
    ),
)
