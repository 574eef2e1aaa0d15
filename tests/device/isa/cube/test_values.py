"""What the cube unit's loads, products and Fixpipe compute, against NumPy."""

import numpy as np
import pytest

from opsrepo.device.isa.cube.product import Hf32, accumulate, product
from opsrepo.device.values import BFLOAT16
from tests.support.cube import CUBE, STEPS, joined, times, whole_numbers, word
from tests.support.kernels import inout, out

KERNELS = (
    STEPS
    + """
TYPED(plain, half, bfloat16_t, float, int8_t, int4b_t) { Steps<T> s(d); s.Product(a, b); s.Out(c); }
KERNEL(one_row) {
    Steps<half> s(d);
    DataCopy(s.a1, Global<half>(a), s.k), Settle();
    LoadData(s.a2, s.a1, LoadData2DParams(0, 1, 1, 0, 0, false, 0));
    s.LoadB(b), s.Multiply(), s.Out(c);
}
// B comes as k x n.
TYPED(squares, half, int8_t, int4b_t) {
    Steps<T> s(d);
    const int side = s.C0, parts = side / 16;
    s.LoadA(a), s.In(s.b1, b, s.k, s.n, side);
    for (int i = 0; i < Up(s.k, side); ++i) {
        LoadDataWithTranspose(s.b2[i * s.n * side], s.b1, LoadData2dTransposeParams(i, s.n / side, Up(s.k,
            side), parts - 1, 0));
    }
    Settle(), s.Multiply(), s.Out(c);
}
template <class T> LoadData3DParamsV2<T> Whole(uint16_t rows, uint16_t columns) {
    LoadData3DParamsV2<T> image;
    image.l1H = 1, image.l1W = Up(rows, 16) * 16, image.channelSize = Up(columns, 32 / sizeof(T)) * (32 / sizeof(T));
    image.mExtension = rows, image.kExtension = columns;
    return image;
}
// A comes as k x m, and B as k x n.
TYPED(turned, half, float) {
    Steps<T> s(d);
    s.In(s.a1, a, s.k, s.m), s.In(s.b1, b, s.k, s.n);
    auto left = Whole<T>(s.k, s.m);
    left.enTranspose = true;
    LoadData(s.a2, s.a1, left), LoadDataImpl(s.b2, s.b1, Whole<T>(s.k, s.n)), Settle();
    auto sizes = s.Sizes();
    sizes.kDirectionAlign = true;
    MmadImpl(s.c, s.a2, s.b2, sizes), s.Out(c);
}
constexpr IsResetLoad3dConfig BY_HAND = {false, false};
// A 3 x 2 filter on a 5 x 6 image, with strides 1 and 2, and a dilation of 2 across.
KERNEL(convolution) {
    Steps<half> s(d);
    const uint8_t pads[4] = {2, 1, 1, 0};
    const uint16_t channels = s.k / 6;
    DataCopy(s.a1, Global<half>(a), 32 * channels), Settle();
    if (channels > 16) SetSyncBaseAddr(0), Load3DSetFMatrixCal(5, 6, pads), Load3DSetPaddingCal(half(3));
    else SetFmatrix(5, 6, pads, FmatrixMode::FMATRIX_LEFT), SetLoadDataPaddingValue(half(3));
    LoadData<half, BY_HAND>(s.a2, s.a1, LoadData3DParamsV2<half>(pads, 0, 0, channels, s.k, s.m, 0, 0, 2, 1, 2,
        3, 2, 1, false, false, 0));
    s.LoadB(b), s.Multiply(), s.Out(c);
}
// The bias follows B. The product is added twice.
TYPED(biased, half, float) {
    Steps<half> s(d);
    LocalTensor<T> c1(TPosition::C1, 200000 / 32 * 32, 32);
    LocalTensor<float> c2(TPosition::C2, 128, 32);
    DataCopy(c1, Global<T>(b + s.n * s.k * 2), 32), s.LoadA(a), s.LoadB(b);
    DataCopy(c2, c1, DataCopyParams(1, sizeof(T) / 2, 0, 0)), Settle();
    Mmad(s.c, s.a2, s.b2, c2, s.Sizes(false)), Settle();
    Mmad(s.c, s.a2, s.b2, s.Sizes(false)), s.Out(c);
}
KERNEL(filled) {
    Steps<half> s(d);
    Fill(s.a2, InitConstValueParams<half>(1, 1, 0, 2)), InitConstValue(s.b1, InitConstValueParams<half>(16, 1,
        0, 3)), Settle();
    LoadData(s.b2, s.b1, LoadData2DParams(0, 1, 1, 0, 0, false, 0)), Settle(), s.Multiply(), s.Out(c);
}
KERNEL(hf32) {
    SetHF32Mode(HF32Mode::ENABLE), SetHF32TransMode(Int(d,
        3) ? HF32TransMode::NEAREST_ZERO : HF32TransMode::NEAREST_EVEN);
    Steps<float> s(d); s.Product(a, b); s.Out(c);
}
// B is dense, n x k/2, and its indices follow it.
KERNEL(sparse) {
    Steps<int8_t> s(d);
    LocalTensor<uint8_t> indices(TPosition::B1, 131072, 128);
    DataCopy(indices, Global<uint8_t>(b + 512), 128), s.LoadA(a), s.In(s.b1, b, s.n, s.k / 2);
    LoadDataWithSparse(s.b2, s.b1, indices, LoadData2DParams(0, 1, 0, 0, 0, false, 0)), Settle();
    MmadWithSparse(s.c, s.a2, s.b2, s.Sizes()), s.Out(c);
}
// Int(d, 3...) are the mode, the word, ReLU, and dstStride for Nz. Words for the columns follow B.
template <class In, class Out> void Narrowed(GM_ADDR a, GM_ADDR b, GM_ADDR c, GM_ADDR d, QuantMode_t scalar,
    QuantMode_t vector) {
    Steps<In> s(d);
    s.Product(a, b);
    auto rows = s.Rows();
    rows.quantPre = Int(d, 3) ? vector : scalar, rows.deqScalar = Int(d, 4), rows.reluEn = Int(d, 5);
    LocalTensor<uint64_t> words(TPosition::C1, 131072, 48), table(TPosition::C2PIPE2GM, 256, 48);
    if (Int(d, 3)) DataCopy(words, Global<uint64_t>(b + s.n * s.k * sizeof(In)), 48), Settle();
    if (Int(d, 6)) return rows.dstStride = Int(d, 6), rows.isChannelSplit = sizeof(Out) == 4, Fixpipe<Out,
        Total<In>, CFG_NZ>(Global<Out>(c), s.c, rows);
    if (Int(d, 3) == 0) Fixpipe(Global<Out>(c), s.c, rows);
    if (Int(d, 3) == 1) Fixpipe(Global<Out>(c), s.c, words, rows);
    if (Int(d, 3) == 3) DataCopy(table, words, 48), Settle(), SetFixPipeConfig(table);
    if (Int(d, 3) == 3) Fixpipe(Global<Out>(c), s.c, rows);
    if (Int(d, 3) == 2) {
        DataCopy(table, words, 48), Settle(), SetFixPipeConfig(table), SetFixpipeNz2ndFlag(1, 0, 0);
        DataCopy(Global<Out>(c), s.c, DataCopyCO12DstParams(s.n, s.m, s.n, rows.srcStride, vector, rows.reluEn,
            false, true));
    }
}
KERNEL(to_float) { Narrowed<half, float>(a, b, c, d, NoQuant, NoQuant); }
KERNEL(to_half) { Narrowed<half, half>(a, b, c, d, F322F16, F322F16); }
KERNEL(to_bfloat) { Narrowed<half, bfloat16_t>(a, b, c, d, F322BF16, F322BF16); }
KERNEL(dequantised) { Narrowed<int8_t, half>(a, b, c, d, DEQF16, VDEQF16); }
KERNEL(requantised) { Narrowed<int8_t, int8_t>(a, b, c, d, REQ8, VREQ8); }
KERNEL(quantised) { Narrowed<half, uint8_t>(a, b, c, d, QF322B8_PRE, VQF322B8_PRE); }
KERNEL(added) { Steps<half> s(d); s.Product(a, b); SetAtomicAdd<float>(); s.Out(c); SetAtomicNone(); }
// The product goes to L1, and is the left matrix of a second one. All are 16 x 16.
KERNEL(twice) {
    Steps<half> s(d);
    s.Product(a, b);
    Fixpipe<half, float, CFG_NZ>(s.a1, s.c, FixpipeParamsV220(16, 16, 16, 16, false, F322F16, 0, 1, 0, 0, 0)), Settle();
    LoadData(s.a2, s.a1, LoadData2DParams(0, 1, 1, 0, 0, false, 0)), Settle(), s.Multiply(), s.Out(c);
}
// 16 x 16 again, with bare offsets for pointers.
KERNEL(raw) {
    copy_gm_to_cbuf_multi_nd2nz_b16((__cbuf__ half*)64, (__gm__ half*)a, 0, 1, 16, 16, 0, 16, 16, 1, 0);
    copy_gm_to_cbuf((__cbuf__ half*)1024, (__gm__ half*)b, 0, 1, 16, 0, 0, PAD_NONE), Settle();
    load_cbuf_to_ca((__ca__ half*)512, (__cbuf__ half*)64, 0, 1, 1, 0, 0, false, inc);
    load_cbuf_to_cb((__cb__ half*)0, (__cbuf__ half*)1024, 0, 1, 1, 0, 0, true, inc), Settle();
    mad((__cc__ float*)0, (__ca__ half*)512, (__cb__ half*)0, 16, 16, 16, 0, false, false, true), Settle();
    set_nd_para(1);
    copy_matrix_cc_to_gm((__gm__ float*)c, (__cc__ float*)0, 0, 16, 16, 16, 16, 0, NoQuant, 0, false, true);
}
"""
)
DTYPES = {"half": np.float16, "bfloat16_t": BFLOAT16, "float": np.float32, "int8_t": np.int8, "int4b_t": np.int8}


@pytest.fixture(scope="module")
def kernels(build_kernels):
    return build_kernels(KERNELS, is_mixed=True)


def computed(kernels, name, a, b, sizes, dtype=None, shape=None):
    if "int4b_t" in name:
        a, b = (each[:, ::2] & 0xF | each[:, 1::2] << 4 for each in (a, b))
    result = out(shape or (sizes[0], sizes[2]), dtype or (np.int32 if a.dtype == np.int8 else np.float32))
    kernels.run(name, a, b, result, sizes, **CUBE)
    return result


@pytest.mark.parametrize("name", DTYPES)
def test_any_shape_in_every_dtype_and_its_padding_is_no_finding(kernels, name):
    for seed in range(8):
        m, half_k, n = np.random.default_rng(seed).integers((2, 1, 1), 50).tolist()
        a, b = whole_numbers(seed, DTYPES[name], (m, 2 * half_k), (n, 2 * half_k))
        assert np.array_equal(computed(kernels, f"plain<{name}>", a, b, [m, 2 * half_k, n]), times(a, b.T))


def test_a_single_row_is_a_plain_vector(kernels):
    a, b = whole_numbers(0, np.float16, (1, 48), (20, 48))
    assert np.array_equal(computed(kernels, "one_row", a, b, [1, 48, 20]), times(a, b.T))
    assert kernels.launch("plain<half>", a, b, out((1, 20)), [1, 48, 20], **CUBE).failed


@pytest.mark.parametrize("name", ["half", "int8_t", "int4b_t"])
def test_squares_are_transposed(kernels, name):
    a, b = whole_numbers(1, DTYPES[name], (20, 70), (70, 128))
    assert np.array_equal(computed(kernels, f"squares<{name}>", a, b, [20, 70, 128]), times(a, b))


@pytest.mark.parametrize("name", ["half", "float"])
def test_loads_in_three_dimensions_transpose(kernels, name):
    a, b = whole_numbers(2, DTYPES[name], (36, 20), (36, 40))
    assert np.array_equal(computed(kernels, f"turned<{name}>", a, b, [20, 36, 40]), times(a.T, b))


@pytest.mark.parametrize(("groups", "c0"), [(2, 16), (1, 4)])
def test_a_convolution(kernels, groups, c0):
    image, filters = whole_numbers(3, np.float16, (groups, 5, 6, c0), (16, groups, 3, 2, c0))
    framed = np.pad(image, [(0, 0), (1, 0), (2, 1), (0, 0)], constant_values=3).astype(np.float64)
    wanted = [
        (framed[:, y : y + 3, x : x + 3 : 2] * filters).sum((1, 2, 3, 4)) for y in range(4) for x in range(0, 7, 2)
    ]
    given = np.resize(image, 32 * groups * c0)
    assert np.array_equal(computed(kernels, "convolution", given, filters, [16, 6 * groups * c0, 16]), wanted)


@pytest.mark.parametrize("name", ["half", "float"])
def test_bias_and_accumulation(kernels, name):
    a, b, bias = whole_numbers(4, np.float16, (5, 16), (24, 16), 32)
    result = computed(kernels, f"biased<{name}>", a, joined(b, bias.astype(DTYPES[name])), [5, 16, 24])
    assert np.array_equal(result, 2 * times(a, b.T) + bias[:24])


def test_fills(kernels):
    assert (computed(kernels, "filled", np.zeros(1), np.zeros(1), [16, 16, 16]) == 2 * 3 * 16).all()


@pytest.mark.parametrize(("towards_zero", "wanted"), [(0, [0, 2, 1]), (1, [0, 1, 1])])
def test_hf32_keeps_eleven_bits(kernels, towards_zero, wanted):
    a = 1 + np.array([[0.5], [1.5], [0.75]], np.float32) * 2**-11
    result = computed(kernels, "hf32", a, np.ones((1, 1), np.float32), [3, 1, 1, towards_zero])
    assert ((result.ravel() - 1) * 2**11).tolist() == wanted


def test_a_sparse_matrix(kernels):
    a, dense = whole_numbers(5, np.int8, (16, 64), (16, 32))
    places = np.sort(np.random.default_rng(5).permuted(np.tile(np.arange(4), (16, 16, 1)), axis=2)[..., :2])
    full = np.zeros((16, 16, 4))
    np.put_along_axis(full, places, dense.reshape(16, 16, 2), 2)
    indices = ((places - [0, 1]).reshape(-1, 4) << [0, 2, 4, 6]).sum(1).astype(np.uint8)
    result = computed(kernels, "sparse", a, joined(dense, indices), [16, 64, 16])
    assert np.array_equal(result, times(a, full.reshape(16, 64).T))


@pytest.mark.parametrize(("name", "dtype"), [("to_half", np.float16), ("to_bfloat", BFLOAT16)])
def test_narrower_floats_after_relu(kernels, name, dtype):
    a, b = whole_numbers(6, np.float16, (9, 80), (20, 80))
    result = computed(kernels, name, 9 * a, b, [9, 80, 20, 0, 0, 1, 0], dtype)
    assert np.array_equal(result, np.maximum(times(9 * a, b.T), 0).astype(dtype))


@pytest.mark.parametrize("form", range(4), ids=["one word", "Fixpipe", "DataCopy", "Fixpipe by its register"])
@pytest.mark.parametrize(
    ("name", "source", "dtype"),
    [("dequantised", np.int8, np.float16), ("requantised", np.int8, np.int8), ("quantised", np.float16, np.uint8)],
)
def test_quantisation(kernels, name, source, dtype, form):
    a, b = whole_numbers(7, source, (9, 32), (40, 32))
    scales = np.arange(1, 49) / 16 if form else np.full(48, 0.75)
    # The low 13 bits of a scale are ignored.
    words = np.array([word(each, -5, dtype == np.int8) | 0x1FFF for each in scales], np.int64)
    result = computed(kernels, name, a, joined(b, words), [9, 32, 40, form, words[0], 0, 0], dtype)
    wanted = times(a, b.T) * scales[:40]
    if dtype != np.float16:
        wanted = np.clip(np.clip(np.rint(wanted), -256, 255) - 5, np.iinfo(dtype).min, np.iinfo(dtype).max)
    assert np.array_equal(result, wanted.astype(dtype))


def test_a_word_may_shift_first(kernels):
    a, b = whole_numbers(8, np.int8, (9, 32), (16, 32))
    result = computed(kernels, "dequantised", a, b, [9, 32, 16, 0, word(2, shift=3), 0, 0], np.float16)
    assert np.array_equal(result, times(a, b.T) // 8 * 2)


@pytest.mark.parametrize(
    ("name", "source", "dtype", "c0"),
    [
        ("to_half", np.float16, np.float16, 16),
        ("to_float", np.float16, np.float32, 8),
        ("requantised", np.int8, np.int8, 32),
    ],
)
def test_nz_results_with_channels_kept_split_and_merged(kernels, name, source, dtype, c0):
    a, b = whole_numbers(9, source, (5, 2), (48, 2))
    result = computed(kernels, name, a, b, [5, 2, 48, 0, word(1, signed=True), 0, 5], dtype, (240,))
    groups = [times(a, b.T)[:, first : first + c0].ravel() for first in range(0, 48, c0)]
    assert np.array_equal(result, np.concatenate(groups))


def test_cores_add_their_products_atomically(kernels):
    a, b = whole_numbers(10, np.float16, (9, 32), (20, 32))
    total = inout(np.ones((9, 20), np.float32))
    kernels.run("added", a, b, total, [9, 32, 20], cores=5, **CUBE)
    assert np.array_equal(total, 1 + 5 * times(a, b.T))


def test_a_result_goes_back_to_l1(kernels):
    a, b = whole_numbers(11, np.float16, (16, 16), (16, 16))
    assert np.array_equal(computed(kernels, "twice", a, b, [16, 16, 16]), times(times(a, b.T), b.T))


def test_the_intrinsics(kernels):
    a, b = whole_numbers(12, np.float16, (16, 16), (16, 16))
    assert np.array_equal(computed(kernels, "raw", a, b, [16, 16, 16]), times(a, b))


def test_vector_cores_leave_the_cubes_work_out(kernels):
    a, b = whole_numbers(13, np.float16, (9, 32), (20, 32))
    total = inout(np.zeros((9, 20), np.float32))
    kernels.run("added", a, b, total, [9, 32, 20], kernel_type="MIX_AIC_1_2")
    assert np.array_equal(total, times(a, b.T))
    assert "starts no cube cores" in str(kernels.launch("added", a, b, total, [9, 32, 20]))


@pytest.mark.parametrize("k", [1024, 1025, 4095])
def test_integers_are_exact_at_any_depth(k):
    a = np.full((3, k), -128, np.int8)
    a[:, -1] = 1
    assert (product(a, a.T) == 128**2 * (k - 1) + 1).all()


def test_integers_saturate_and_hf32_keeps_what_is_not_finite():
    assert accumulate(np.int32([2**31 - 2, -5]), np.int32([7, 7])).tolist() == [2**31 - 1, 2]
    strange = np.array([0x7F800001, 0x7F800000, 0xFFFFFFFF], np.uint32).view(np.float32)
    assert np.array_equal(Hf32(11).round(strange), strange, equal_nan=True)
