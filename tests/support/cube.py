"""What the cube unit's tests share: a small product in steps, each of which ends with a full barrier."""

import numpy as np

CUBE = {"kernel_type": "AIC_ONLY"}

STEPS = """
template <class T>
using Total = std::conditional_t<std::is_integral_v<T> || std::is_same_v<T, int4b_t>, int32_t, float>;
static uint16_t Up(int value, int unit) { return (value + unit - 1) / unit; }
static void Settle() { PipeBarrier<PIPE_ALL>(); }

// A is m x k, and B is given as n x k. Int(d, 0), Int(d, 1) and Int(d, 2) are m, k and n.
template <class T>
struct Steps {
    static constexpr int PER_BYTE = std::is_same_v<T, int4b_t> ? 2 : 1, C0 = 32 / sizeof(T) * PER_BYTE;
    uint16_t m, k, n;
    LocalTensor<T> a1{TPosition::A1, 0, 16384}, b1{TPosition::B1, 65536, 16384};
    LocalTensor<T> a2{TPosition::A2, 0, 16384}, b2{TPosition::B2, 0, 16384};
    LocalTensor<Total<T>> c{TPosition::CO1, 0, 16384};

    explicit Steps(GM_ADDR d) : m(Int(d, 0)), k(Int(d, 1)), n(Int(d, 2)) {}
    void In(LocalTensor<T> l1, GM_ADDR from, uint16_t rows, uint16_t columns, int unit = 16) {
        const uint16_t width = columns / PER_BYTE;
        DataCopy(l1, Global<T>(from), Nd2NzParams(1, rows, width, 0, width, Up(rows, unit) * unit, 1, 0));
        Settle();
    }
    void LoadA(GM_ADDR a) {
        In(a1, a, m, k);
#if __NPU_ARCH__ == 3510
        LoadData(a2, a1, LoadData2DParamsV2(0, 0, Up(m, 16), Up(k, C0), Up(m, 16), Up(m, 16), false, 0));
#else
        for (int i = 0; i < Up(m, 16); ++i) {
            LoadData(a2[i * Up(k, C0) * 16 * C0], a1, LoadData2DParams(i, Up(k, C0), Up(m, 16), 0, 0, false, 0));
        }
#endif
        Settle();
    }
    void LoadB(GM_ADDR b) {
        In(b1, b, n, k);
        LoadData(b2, b1, LoadData2DParams(0, Up(k, C0) * Up(n, 16), 1, 0, 0, false, 0));
        Settle();
    }
    MmadParams Sizes(bool fromZero = true, uint8_t unitFlag = 0) { return {m, n, k, unitFlag, false, fromZero}; }
    FixpipeParamsV220 Rows() { return {n, m, uint16_t(Up(m, 16) * 16), n, false}; }
    void Multiply() { Mmad(c, a2, b2, Sizes()), Settle(); }
    void Product(GM_ADDR a, GM_ADDR b) { LoadA(a), LoadB(b), Multiply(); }
    void Out(GM_ADDR to) { Settle(), Fixpipe(Global<Total<T>>(to), c, Rows()); }
};
"""


def whole_numbers(seed, dtype, *shapes):
    """So small that every product of them is exact."""
    random = np.random.default_rng(seed)
    return [random.integers(-8, 8, shape).astype(dtype) for shape in shapes]


def times(left, right):
    return left.astype(np.float64) @ right.astype(np.float64)


def joined(*arrays):
    """For a kernel that needs more than four arguments."""
    return np.concatenate([np.ascontiguousarray(each).reshape(-1).view(np.uint8) for each in arrays])


def word(scale, offset=0, signed=False, shift=0):
    """A quantisation word."""
    shifting = (16 | shift - 1) << 32 if shift else 0
    return int(np.float32(scale).view(np.uint32)) | shifting | offset % 512 << 37 | signed << 46
