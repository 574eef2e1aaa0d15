import numpy as np
import pytest

from tests.support.kernels import out

KERNELS = """
constexpr __gm__ int32_t SQUARES[16] = {0, 1, 4, 9, 16, 25, 36, 49, 64, 81, 100, 121, 144, 169, 196, 225};
template <class T> struct Odd { static constexpr __gm__ T values[8] = {1, 3, 5, 7, 9, 11, 13, 15}; };

KERNEL(next_squares) {
    Bench t;
    const int half = GetBlockIdx() % 2;
    auto x = t.In<int32_t>((GM_ADDR)(SQUARES + 8 * half), 8), y = t.In<int32_t>((GM_ADDR)Odd<int32_t>::values, 8);
    Add(x, x, y, 8), Adds(x, x, 16 * half, 8);
    t.Out(b + 32 * GetBlockIdx(), x, 8);
}
KERNEL(by_scalar) {
    int32_t sum = 0;
    for (int i = 0; i < 16; ++i) sum += Global<int32_t>((GM_ADDR)SQUARES).GetValue(i);
    Global<int32_t>(b).SetValue(0, sum);
}
KERNEL(misuse) {
    Bench t;
    auto table = Global<int32_t>((GM_ADDR)SQUARES);
    auto x = t.New<int32_t>(32768);
    int32_t on_the_stack[8] = {};
    if (Int(a) == 0) DataCopy(table, x, 8);  // <- write
    if (Int(a) == 1) DataCopy(x, table, 32768);  // <- far
    if (Int(a) == 2) DataCopy(x, Global<int32_t>((GM_ADDR)on_the_stack), 8);  // <- stack
}
"""


@pytest.fixture(scope="module")
def kernels(build_kernels):
    return build_kernels(KERNELS)


def test_every_core_copies_from_the_tables(kernels):
    y = out((3, 16), np.int32)
    kernels.run("next_squares", None, y, cores=6)
    assert (y == np.arange(1, 17) ** 2).all()


def test_scalar_code_reads_a_table(kernels):
    y = out(1, np.int32)
    kernels.run("by_scalar", None, y)
    assert y[0] == 15 * 16 * 31 // 6


@pytest.mark.parametrize(("way", "mark"), list(enumerate(["write", "far", "stack"])))
def test_nothing_else_of_the_program_is_global_memory(kernels, way, mark):
    assert kernels.launch("misuse", way).places == [("gm-bounds", kernels.line(mark))]
