"""Bugs in squared_diff. Its example has four tiles of float32, one to a core, and a few elements of float16."""

from functools import partial

from .bug import bug_in

KERNEL = "op_kernel/squared_diff.cpp"

TILE_LOOP = "for (int64_t first = GetBlockIdx() * TILE;"
COUNT = "sizes.length - first < TILE ? sizes.length - first : TILE"

bug = partial(bug_in, "squared_diff")

BUGS = (
    bug(
        "x2_stays_at_the_first_tile_of_its_core",
        (KERNEL, "Load(rights, x2, first, count)", "Load(rights, x2, GetBlockIdx() * TILE, count)"),
        fails_at="float32 300000",
    ),
    bug(
        "offset_in_bytes_assumes_float32",
        (KERNEL, "Element*>(tensor) + first", "Element*>(tensor + first * sizeof(float))"),
        fails_at="float16 10000",
    ),
    bug(
        "count_worked_out_before_the_loop",
        (KERNEL, COUNT, "own < TILE ? own : TILE"),
        (KERNEL, TILE_LOOP, f"const int64_t own = sizes.length - GetBlockIdx() * TILE; {TILE_LOOP}"),
        fails_at="float32 300000",
    ),
    bug(
        "result_freed_after_the_loop",
        (KERNEL, TILE_LOOP, f"LocalTensor<Element> result; {TILE_LOOP}"),
        (KERNEL, "LocalTensor<Element> result = results", "result = results"),
        (KERNEL, "results.FreeTensor(result);\n    }", "}\nif (sizes.length > 0) { results.FreeTensor(result); }"),
        fails_at="float32 400000",
    ),
    bug(
        "short_tail_joins_a_full_tile",
        (KERNEL, COUNT, "sizes.length - first < TILE + 32 / sizeof(Element) ? sizes.length - first : TILE"),
        (
            "op_host/squared_diff_tiling.cpp",
            "tiling->length + SQUARED_DIFF_TILE_LENGTH - 1",
            "tiling->length + SQUARED_DIFF_TILE_LENGTH -"
            " 32 / ge::GetSizeByDataType(context->GetInputDesc(0)->GetDataType())",
        ),
        fails_at="float32 8195",
    ),
)
