"""Bugs in row_rms_norm. Its example has 32 aligned rows, one to a core, and then a single row of two tiles."""

from functools import partial

from .bug import bug_in

TILING, KERNEL = "op_host/row_rms_norm_tiling.cpp", "op_kernel/row_rms_norm.h"

ROW_LOOP = "for (int64_t row = first; row < end; ++row) {"
LOAD_GAMMA = "Load(weights, gammaGlobal_[column], count);"

bug = partial(bug_in, "row_rms_norm")

BUGS = (
    bug(
        "sums_cleared_once_for_all_rows",
        (KERNEL, "AscendC::Duplicate(sums, 0.0f, Count(0));", ""),
        (KERNEL, ROW_LOOP, f"AscendC::Duplicate(sums_.Get<float>(), 0.0f, Count(0)); {ROW_LOOP}"),
        fails_at="float32 96,64",
    ),
    bug(
        "rows_per_core_rounded_down",
        (TILING, "DivideUp(rows, cores)", "rows / cores"),
        (TILING, "DivideUp(rows, rowsPerCore)", "std::min(rows, cores)"),
        fails_at="float32 50,64",
    ),
    bug(
        "last_core_runs_a_full_share",
        (KERNEL, "Smaller(first + tiling_.rowsPerCore, tiling_.rows)", "first + tiling_.rowsPerCore"),
        fails_at="float32 49,64",
    ),
    bug(
        "rstd_indexed_by_core",
        (KERNEL, "rstdGlobal_[row]", "rstdGlobal_[AscendC::GetBlockIdx()]"),
        fails_at="float32 96,64",
    ),
    bug(
        "gamma_kept_from_the_first_row",
        (
            KERNEL,
            LOAD_GAMMA,
            f"if (start == AscendC::GetBlockIdx() * tiling_.rowsPerCore * tiling_.rowLength) {{ {LOAD_GAMMA} }}",
        ),
        fails_at="float32 49,5000",
    ),
    bug(
        "rows_taken_as_padded_to_blocks",
        (KERNEL, "row * tiling_.rowLength", "row * ((tiling_.rowLength * sizeof(T) + 31) / 32 * 32 / sizeof(T))"),
        fails_at="float32 3,100",
    ),
    bug(
        "rows_counted_from_batch_and_sequence",
        (
            TILING,
            "x.GetShapeSize() / rowLength",
            "(x.GetDimNum() > 1 ? x.GetDim(0) : 1) * (x.GetDimNum() > 2 ? x.GetDim(1) : 1)",
        ),
        fails_at="float32 2,3,4,64",
    ),
    bug(
        "second_pass_steps_rows_by_a_tile",
        (KERNEL, "Scale(start, StoreRstd(row));", "Scale(row * Count(0), StoreRstd(row));"),
        fails_at="float32 2,5000",
    ),
    bug(
        "second_tile_takes_the_rest_of_the_row",
        (
            KERNEL,
            "Smaller(tiling_.rowLength - column, TILE_LENGTH)",
            "column == 0 ? Smaller(tiling_.rowLength, TILE_LENGTH) : tiling_.rowLength - column",
        ),
        fails_at="float32 9000",
    ),
    bug(
        "rstd_reused_while_it_is_copied_out",
        (KERNEL, "TQue<AscendC::TPosition::VECOUT, 1> rstdQueue_", "TBuf<AscendC::TPosition::VECCALC> rstd_"),
        (KERNEL, "InitBuffer(rstdQueue_, 1,", "InitBuffer(rstd_,"),
        (KERNEL, "rstdQueue_.AllocTensor<float>()", "rstd_.Get<float>()"),
        (KERNEL, "rstdQueue_.EnQue(rstd);", "AscendC::SetFlag<AscendC::HardEvent::V_MTE3>(EVENT_ID7);"),
        (KERNEL, "rstd = rstdQueue_.DeQue<float>();", "AscendC::WaitFlag<AscendC::HardEvent::V_MTE3>(EVENT_ID7);"),
        (KERNEL, "rstdQueue_.FreeTensor(rstd);", ""),
        fails_at="float32 96,64",
    ),
)
