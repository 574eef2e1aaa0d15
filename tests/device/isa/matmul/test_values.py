"""What Matmul computes, in each way of running."""

import numpy as np
import pytest

from opsrepo.device.profiling.profiler import Profiler
from opsrepo.device.values import BFLOAT16
from opsrepo.model.soc import DEFAULT_SOC, soc_named
from tests.support.cube import CUBE, word
from tests.support.kernels import inout, out
from tests.support.matmul import HEADER, HELPERS, MIXED, ONE_TO_ONE, fractals, numbers, setting, times

KERNELS = (
    HELPERS
    + """
TYPED(whole, half, bfloat16_t, float, int8_t) {
    using Sum = typename GetMmDstType<T>::Type;
    ON_CUBE(MatmulImpl<InGm<T, true>, InGm<T, true>, InGm<Sum>>);
    mm.Init(&t, &pipe), mm.SetHF32(SWITCH(3));
    Give(mm, a, b, SWITCH(0), SWITCH(1));
    if (t.isBias) mm.SetBias(Global<Sum>(BIAS));
    mm.IterateAll(Global<Sum>(c), SWITCH(2)), mm.End();
}
KERNEL(tiles) {
    ON_CUBE(MatmulImpl<Half, Half, Float>);
    mm.Init(&t), Give(mm, a, b);
    for (int at = 0; mm.Iterate(); at += SWITCH(0) * t.baseM * t.baseN)
        mm.GetTensorC(Global<float>(c)[at], 0, SWITCH(0));
}
KERNEL(partial_sums) {
    ON_CUBE(MatmulImpl<Half, Half, Float>);
    mm.Init(&t), mm.SetBias(Global<float>(BIAS));
    for (int k = 0; k < t.Ka; k += t.singleCoreK) Give(mm, a + 2 * k, b + 2 * k * t.N), mm.Iterate(k > 0);
    mm.GetTensorC(Global<float>(c));
}
KERNEL(fractal) {
    using Nz = InGm<half, true, CubeFormat::NZ>;
    ON_CUBE(MatmulImpl<Nz, Nz, InGm<half, false, CubeFormat::NZ>, Float, CFG_MDL>);
    mm.Init(&t), Give(mm, a, b, SWITCH(0), SWITCH(0)), mm.IterateAll(Global<half>(c));
}
KERNEL(nibbles) {
    ON_CUBE(MatmulImpl<InGm<int4b_t>, InGm<int4b_t, true>, InGm<int32_t>>);
    mm.Init(&t), Give(mm, a, b, false, true), mm.IterateAll(Global<int32_t>(c));
}
KERNEL(scaled) {
    ON_CUBE(MatmulImpl<InGm<int8_t>, InGm<int8_t>, Half, InGm<int32_t>>);
    mm.Init(&t), Give(mm, a, b);
    SWITCH(0) ? mm.SetQuantScalar(SWITCH(0)) : mm.SetQuantVector(Global<uint64_t>(SCALES));
    mm.IterateAll(Global<half>(c));
}
KERNEL(sparse) {
    using Kept = SparseMatmulType<TPosition::GM, TPosition::GM, CubeFormat::ND, int8_t, true>;
    ON_CUBE(MatmulImpl<InGm<int8_t>, Kept, InGm<int32_t>, InGm<int32_t>, CFG_MDL>);
    mm.Init(&t), Give(mm, a, b, false, true), mm.SetSparseIndex(Global<uint8_t>(SCALES));
    mm.IterateAll(Global<int32_t>(c));
}
KERNEL(in_l0c) {
    ON_CUBE(MatmulImpl<Half, Half, MatmulType<TPosition::CO1, CubeFormat::NZ, float>>);
    mm.Init(&t), Give(mm, a, b);
    LocalTensor<float> sums(TPosition::CO1, 0, t.M * t.N);
    for (int at = 0; mm.Iterate(false, sums[at]);) at += t.baseM * t.baseN;
    PipeBarrier<PIPE_ALL>(), Fixpipe(Global<float>(c), sums, FixpipeParamsV220(t.N, t.M, t.M, t.N, false));
}
KERNEL(upper) {
    ON_CUBE(MatmulImpl<Half, Half, Float, Float, CFG_NORM, MatmulCallBackFunc<>, Impl::Detail::TrianUpperMatmulPolicy>);
    mm.Init(&t), Give(mm, a, b), mm.IterateAll(Global<float>(c));
}
constexpr auto FIXED = GetMatmulApiTiling<Half, Half, Float, Float>(
    GetMMConfig<MatmulConfigMode::CONFIG_MDL>(MatmulShapeParams{32, 64, 96, 16, 32, 32}));
KERNEL(fixed) {
    ON_CUBE(MatmulImpl<Half, Half, Float, Float, FIXED>);
    mm.Init(nullptr), Give(mm, a, b), mm.IterateAll(Global<float>(c));
}
template <int Rows>  // A template, which nothing else instantiates.
inline void LoadFromTheEnd(const LocalTensor<int8_t>& tile, const void* a, int row, int column, int m, int k,
                           uint64_t pitch, uint64_t last) {
    DataCopy(tile.ReinterpretCast<half>(), Global<half>((GM_ADDR)a)[(last - row) * Rows * pitch + column * 32],
             Nd2NzParams(1, m, k, 0, pitch, 16, 1, 0));
}
void StoreWithRelu(const void* c, const LocalTensor<int8_t>& tile, const void* given, uint64_t, uint64_t) {
    auto* p = static_cast<const DataCopyOutParams*>(given);
    Fixpipe(Global<float>((GM_ADDR)c), tile.ReinterpretCast<float>(),
            FixpipeParamsV220(p->oriNSize, p->burstLen / 2, 16, p->dstStride, true));
}
KERNEL(callbacks) {
    TPipe pipe; TCubeTiling t = TilingOf(d);
    Matmul<Half, Half, Float, Float, CFG_NORM, MatmulCallBackFunc<StoreWithRelu, LoadFromTheEnd<16>>> mm;
    REGIST_MATMUL_OBJ(&pipe, SYSTEM, mm, &t);
    mm.SetUserDefInfo(t.Ka), mm.SetSelfDefineData(t.M / 16 - 1), Give(mm, a, b), mm.IterateAll(Global<float>(c));
}

KERNEL(shares) {
    TPipe pipe; TCubeTiling t = TilingOf(d);
    Matmul<Half, Half, Float> mm;
    REGIST_MATMUL_OBJ(&pipe, SYSTEM, mm, &t);
    const int row = GetBlockIdx() * t.singleCoreM;
    if (row >= t.M) return;
    Give(mm, a + 2 * row * t.Ka, b), mm.SetTail(row + t.singleCoreM > t.M ? t.M - row : -1);
    mm.IterateAll(Global<float>(c)[row * t.N]), mm.End();
}
KERNEL(through_ub) {
    Bench bench; TCubeTiling t = TilingOf(d);
    Matmul<FromUb, Half, ToUb> mm;
    REGIST_MATMUL_OBJ(&bench.pipe, SYSTEM, mm, &t);
    const int size = t.baseM * t.baseN;
    auto tile = bench.New<float>(size);
    mm.SetWorkspace(CACHE, 0), mm.SetTensorA(bench.In<half>(a, t.M * t.Ka)), mm.SetTensorB(Global<half>(b));
    for (int at = 0; SWITCH(0) ? mm.Iterate<false>() : mm.Iterate(); at += size) {
        mm.GetTensorC(tile, 0, true), Muls(tile, tile, 2.0f, size), bench.Out(c + 4 * at, tile, size);
    }
    mm.End();
}
KERNEL(other_ways_out) {
    Bench bench; TCubeTiling t = TilingOf(d);
    Matmul<Half, Half, ToUb> mm;
    REGIST_MATMUL_OBJ(&bench.pipe, SYSTEM, mm);
    auto tile = bench.New<float>(512);
    mm.Init(&t), mm.SetWorkspace(CACHE, 0), Give(mm, a, b);
    if (SWITCH(0) == 0) mm.IterateAll(tile);
    if (SWITCH(0) == 1) mm.Iterate(), mm.GetTensorC(Global<float>(CACHE), tile), mm.End();
    if (SWITCH(0) == 2) mm.Iterate<false>(), mm.AsyncGetTensorC(tile), mm.WaitGetTensorC();
    if (SWITCH(0) == 3) mm.Iterate<false>(), DataCopy(tile, mm.GetTensorC<false>(), 512), PipeBarrier<PIPE_ALL>();
    Abs(tile, tile, 512), bench.Out(c, tile, 512);
}
KERNEL(column_sums) {
    ON_CUBE(MatmulImpl<InGm<half, false, CubeFormat::SCALAR>, Half, Float>);
    mm.Init(&t), mm.SetTensorA(half(2)), mm.SetTensorB(Global<half>(b)), mm.IterateAll(Global<float>(c));
}
template <TPosition From>
void ThroughTscm(GM_ADDR a, GM_ADDR b, GM_ADDR c, GM_ADDR d) {
    Bench bench; TCubeTiling t = TilingOf(d);
    Matmul<MatmulType<TPosition::TSCM, CubeFormat::NZ, half>, Half, Float> mm;
    REGIST_MATMUL_OBJ(&bench.pipe, SYSTEM, mm, &t);
    const int size = t.M * t.Ka;
    TSCM<From> queue;
    bench.pipe.InitBuffer(queue, 1, 2 * size);
    auto left = queue.template AllocTensor<half>();
    if (From == TPosition::GM) DataCopy(left, Global<half>(a)[GetBlockIdx() * size], size);
    else DataCopy(left, bench.In<half>(a + 2 * GetBlockIdx() * size, size), size);
    queue.EnQue(left), left = queue.template DeQue<half>();
    mm.SetTensorA(left), mm.SetTensorB(Global<half>(b)), mm.IterateAll(Global<float>(c)[GetBlockIdx() * t.M * t.N]);
    queue.FreeTensor(left);
}
KERNEL(tscm) { SWITCH(0) ? ThroughTscm<TPosition::VECOUT>(a, b, c, d) : ThroughTscm<TPosition::GM>(a, b, c, d); }
constexpr MatmulConfig DUAL = GetMDLConfig(false, false, 0, false, false, false, false, true, true, false, true);
KERNEL(dual_master) {
    TPipe pipe; TCubeTiling t = TilingOf(d);
    using Shared = MatmulType<TPosition::GM, CubeFormat::ND, half, false, LayoutMode::NONE, true>;
    Matmul<Shared, Shared, Float, Float, DUAL> mm;
    REGIST_MATMUL_OBJ(&pipe, SYSTEM, mm, &t);
    Give(mm, a, b), mm.IterateAll(Global<float>(c));
}

constexpr MatmulConfig LOOPED = GetNormalConfig(false, true);
template <LayoutMode In, LayoutMode Out>
void Batches(GM_ADDR a, GM_ADDR b, GM_ADDR c, GM_ADDR d) {
    TPipe pipe; TCubeTiling t = TilingOf(d);
    using Operand = InGm<half, true, CubeFormat::ND, In>;
    Matmul<Operand, Operand, InGm<float, false, CubeFormat::ND, Out>, Float, LOOPED> mm;
    REGIST_MATMUL_OBJ(&pipe, SYSTEM, mm, &t);
    Give(mm, a, b, false, true), mm.SetWorkspace(c, 0);
    if (t.isBias) mm.SetBias(Global<float>(BIAS));
    SWITCH(2) ? mm.IterateNBatch(SWITCH(2), SWITCH(0), SWITCH(1), false)
              : mm.IterateBatch(Global<float>(c), SWITCH(0), SWITCH(1), false);
}
KERNEL(batches_into_ub) {
    Bench bench; TCubeTiling t = TilingOf(d);
    using Operand = InGm<half, false, CubeFormat::ND, LayoutMode::BNGS1S2>;
    using Result = MatmulType<TPosition::VECIN, CubeFormat::ND, float, false, LayoutMode::BNGS1S2>;
    Matmul<Operand, Operand, Result, Float, LOOPED> mm;
    REGIST_MATMUL_OBJ(&bench.pipe, SYSTEM, mm, &t);
    auto pair = bench.New<float>(512);
    Give(mm, a, b), mm.SetWorkspace(CACHE, 0), mm.IterateNBatch<false>(2, 2, 2, false);
    for (int at : {0, 2048}) mm.GetBatchTensorC<false>(pair, 2, 2), bench.Out(c + at, pair, 512);
}
KERNEL(normal) { Batches<LayoutMode::NORMAL, LayoutMode::NORMAL>(a, b, c, d); }
KERNEL(heads) { Batches<LayoutMode::BSNGD, LayoutMode::BNGS1S2>(a, b, c, d); }
KERNEL(sequences) { Batches<LayoutMode::SBNGD, LayoutMode::SBNGD>(a, b, c, d); }
"""
)
M, N, K = 32, 64, 96
A, B = numbers((M, K)), numbers((K, N))
TYPES = {"half": np.float16, "bfloat16_t": BFLOAT16, "float": np.float32, "int8_t": np.int8}


@pytest.fixture(scope="module")
def kernels(build_kernels):
    return build_kernels(KERNELS, is_mixed=True, flags=HEADER)


@pytest.mark.parametrize("seed", range(16))
def test_a_share_of_a_larger_product_with_tails_transposes_and_a_bias(kernels, seed):
    rng, (name, dtype) = np.random.default_rng(seed), list(TYPES.items())[seed % 4]
    (m, n, k), turned = rng.integers(1, 80, 3), rng.integers(0, 2, 2)
    a, b, sums = (
        numbers((m + 3, k + 5), dtype),
        numbers((k + 5, n + 7), dtype),
        np.int32 if seed % 4 == 3 else np.float32,
    )
    bias, c = numbers(n, sums), inout(np.full((m + 3, n + 7), 99, sums))
    d = setting(m + 3, n + 7, k + 5, *turned, bias=bias, singleCoreM=m, singleCoreN=n, singleCoreK=k)
    kernels.run(f"whole<{name}>", a.T if turned[0] else a, b.T if turned[1] else b, c, d, **CUBE)
    expected = np.full(c.shape, 99.0)
    expected[:m, :n] = times(a[:m, :k], b[:k, :n]) + bias
    np.testing.assert_array_equal(c, expected)


@pytest.mark.parametrize(("mode", "combine"), [(1, np.add), (2, np.maximum), (3, np.minimum)])
def test_atomics(kernels, mode, combine):
    c = inout(old := numbers((M, N), np.float32))
    kernels.run("whole<half>", A, B, c, setting(M, N, K, 0, 0, mode), **CUBE)
    np.testing.assert_array_equal(c, combine(old, times(A, B)))


@pytest.mark.parametrize(("hf32", "expected"), [(0, 1 + 2**-14), (1, 1)])
def test_hf32_rounds_the_inputs(kernels, hf32, expected):
    c = out((1, 1))
    kernels.run("whole<float>", np.float32([1 + 2**-14]), np.float32([1]), c, setting(1, 1, 1, 0, 0, 0, hf32), **CUBE)
    assert c == expected


@pytest.mark.parametrize(
    ("fields", "order"),
    [({}, "00 10 01 11"), ({"iterateOrder": 1}, "00 01 10 11"), ({"stepN": 2, "depthB1": 2}, "00 01 10 11")],
)
def test_tiles_come_in_the_order_of_the_tiling(kernels, fields, order):
    c, tiles = out((4, 16, 32)), times(A, B).reshape(2, 16, 2, 32)
    kernels.run("tiles", A, B, c, setting(M, N, K, 1, **fields), **CUBE)
    np.testing.assert_array_equal(c, [tiles[int(row), :, int(column)] for row, column in order.split()])


def test_tiles_with_tails_go_to_their_places(kernels):
    a, b, c = numbers((37, 21)), numbers((21, 45)), out((37, 45))
    kernels.run("tiles", a, b, c, setting(37, 45, 21, 0), **CUBE)
    np.testing.assert_array_equal(c, times(a, b))


def test_partial_sums_take_the_bias_once(kernels):
    c, bias = out((M, N)), numbers(N, np.float32)
    kernels.run("partial_sums", A, B, c, setting(M, N, K, bias=bias, baseM=M, baseN=N, singleCoreK=32), **CUBE)
    np.testing.assert_array_equal(c, times(A, B) + bias)


@pytest.mark.parametrize("turned", [0, 1])
def test_nz(kernels, turned):
    a, b, c = fractals(A.T if turned else A, 16), fractals(B.T if turned else B, 16), out((4, M, 16), np.float16)
    kernels.run("fractal", a, b, c, setting(M, N, K, turned), **CUBE)
    np.testing.assert_array_equal(c, fractals(times(A, B), 16))


def test_int4(kernels):
    a, b = ((x[:, ::2] & 15 | x[:, 1::2] << 4) for x in (A.astype(np.int8), B.T.astype(np.int8)))
    kernels.run("nibbles", a, b, c := out((M, N), np.int32), setting(M, N, K, baseK=64), **CUBE)
    np.testing.assert_array_equal(c, times(A, B))


@pytest.mark.parametrize("scale", [0.25, 2.0 ** (np.arange(N) % 3)])
def test_dequantisation(kernels, scale):
    is_one = np.isscalar(scale)
    words = np.array([word(each) for each in np.atleast_1d(scale)], np.uint64)
    d, c = setting(M, N, K, int(words[0]) * is_one, scales=words), out((M, N), np.float16)
    kernels.run("scaled", A.astype(np.int8), B.astype(np.int8), c, d, **CUBE)
    np.testing.assert_array_equal(c, times(A, B) * scale)


def test_a_sparse_b(kernels):
    a, kept, c = numbers((M, 128), np.int8), numbers((N, 64), np.int8), out((M, N), np.int32)
    first = np.random.default_rng(0).integers(0, 3, (N, 32))
    second = np.maximum(first, np.random.default_rng(1).integers(0, 3, (N, 32)))
    whole, (row, group) = np.zeros((N, 32, 4)), np.indices((N, 32))
    whole[row, group, first], whole[row, group, second + 1] = kept[:, ::2], kept[:, 1::2]
    pairs = (first | second << 2).astype(np.uint8)
    index = fractals(pairs[:, ::2] | pairs[:, 1::2] << 4, 8)
    kernels.run("sparse", a, kept, c, setting(M, N, 128, scales=index, baseK=64), **CUBE)
    np.testing.assert_array_equal(c, times(a, whole.reshape(N, 128).T))


def test_results_in_the_kernels_own_l0c(kernels):
    kernels.run("in_l0c", A, B, c := out((M, N)), setting(M, N, K, baseM=M), **CUBE)
    np.testing.assert_array_equal(c, times(A, B))


def test_a_triangular_policy_leaves_the_other_tiles_alone(kernels):
    kernels.run("upper", A, B, c := inout(np.zeros((M, N), np.float32)), setting(M, N, K), **CUBE)
    np.testing.assert_array_equal(c, times(A, B) * np.kron([[1, 1], [0, 1]], np.ones((16, 32))))


@pytest.mark.parametrize(("name", "kind"), [("fixed", CUBE), ("dual_master", MIXED)])
def test_static_tiling_and_dual_master(kernels, name, kind):
    kernels.run(name, A, B, c := out((M, N)), setting(M, N, K), **kind)
    np.testing.assert_array_equal(c, times(A, B))


def test_callbacks_run_on_the_cube_core(kernels):
    kernels.run("callbacks", A, B, c := out((M, N)), setting(M, N, K), **ONE_TO_ONE)
    np.testing.assert_array_equal(c, np.maximum(times(np.roll(A, 16, 0), B), 0))


def test_vector_cores_share_a_product_and_the_profile_shows_the_cubes_work(kernels):
    a, c, profilers = numbers((70, K)), out((70, N)), []
    watch = [lambda context: profilers.append(Profiler(context)) or profilers[-1]]
    kernels.run("shares", a, B, c, setting(70, N, K, singleCoreM=16, usedCoreNum=5), cores=3, observers=watch, **MIXED)
    np.testing.assert_array_equal(c, times(a, B))
    cubes = [block.busy for block in profilers[-1].profile.blocks if block.is_cube]
    latency = DEFAULT_SOC.timing.cube_latency
    assert [busy["M"] for busy in cubes] == [48 + 2 * latency, 48 + 2 * latency, 24 + latency]
    assert all({"MTE2", "MTE1", "FIX"} <= busy.keys() for busy in cubes)


@pytest.mark.parametrize("is_async", [0, 1])
def test_operands_and_results_in_ub(kernels, is_async):
    a, b, c = numbers((96, 32)), numbers((32, 96)), out((3, 6, 16, 32))
    kernels.run("through_ub", a, b, c, setting(96, 96, 32, is_async), **ONE_TO_ONE)
    np.testing.assert_array_equal(c, 2 * times(a, b).reshape(6, 16, 3, 32).transpose(2, 0, 1, 3))


@pytest.mark.parametrize("way", range(4))
def test_the_other_ways_into_ub(kernels, way):
    a, b = numbers((16, 40)), numbers((40, 32))
    kernels.run("other_ways_out", a, b, c := out((16, 32)), setting(16, 32, 40, way), **ONE_TO_ONE)
    np.testing.assert_array_equal(c, abs(times(a, b)))


def test_a_scalar_a_sums_the_columns(kernels):
    kernels.run("column_sums", None, B, c := out(N), setting(1, N, K), **CUBE)
    np.testing.assert_array_equal(c, 2 * B.sum(0))


@pytest.mark.parametrize("from_ub", [0, 1])
def test_each_vector_core_has_its_own_tscm(kernels, from_ub):
    a, c = numbers((2, M, K)), out((2, M, N))
    kernels.run("tscm", np.stack([fractals(each, 16) for each in a]), B, c, setting(M, N, K, from_ub), **MIXED)
    np.testing.assert_array_equal(c, times(a, B))


def layouts(a, b, c):
    names = {"A": "B S N G D", "B": "B S N G D", "C": "B S1 N G S2"}
    sizes = zip(names.items(), (a, b, c), strict=True)
    return {
        f"{x}LayoutInfo{axis}": n for (x, axes), shape in sizes for axis, n in zip(axes.split(), shape, strict=True)
    }


def test_a_batch_broadcasts_and_has_a_bias_for_each_result(kernels):
    a, b, bias, c = numbers((4, 5, 7)), numbers((2, 9, 7)), numbers((4, 1, 9), np.float32), out((4, 5, 9))
    kernels.run("normal", a, b, c, setting(5, 9, 7, 4, 2, bias=bias, BatchNum=4), **ONE_TO_ONE)
    np.testing.assert_array_equal(c, times(a, b.repeat(2, 0).swapaxes(1, 2)) + bias)


def test_heads_in_a_loop_of_batches(kernels):
    a, b, c = numbers((2, 5, 2, 3, 16)), numbers((2, 9, 2, 1, 16)), out((2, 2, 3, 5, 9))
    d = setting(5, 9, 16, 3, 1, 4, BatchNum=3, **layouts(a.shape, b.shape, (2, 5, 2, 3, 9)))
    kernels.run("heads", a, b, c, d, **ONE_TO_ONE)
    np.testing.assert_array_equal(c, np.einsum("bsngd,btnd->bngst", a, b[:, :, :, 0], dtype=float))


def test_batches_are_taken_as_they_come(kernels):
    a, b = numbers((2, 4, 16, 16))
    d = setting(16, 16, 16, BatchNum=2, **layouts(*[(1, 16, 4, 1, 16)] * 3))
    kernels.run("batches_into_ub", a, b, c := out(a.shape), d, **ONE_TO_ONE)
    np.testing.assert_array_equal(c, times(a, b))


def test_sequences_with_groups_summed(kernels):
    a, b, c = numbers((5, 1, 2, 3, 16)), numbers((9, 1, 2, 3, 16)), inout(np.zeros((5, 1, 2, 9), np.float32))
    d = setting(5, 9, 16, 6, 6, BatchNum=6, **layouts((1, 5, 2, 3, 16), (1, 9, 2, 3, 16), (1, 5, 2, 1, 9)))
    kernels.run("sequences", a, b, c, d, **ONE_TO_ONE)
    np.testing.assert_array_equal(c, np.einsum("sbngd,tbngd->sbnt", a, b, dtype=float))


@pytest.fixture(scope="module")
def kernels_950(build_kernels):
    source = """
KERNEL(columns) {
    using Columns = InGm<fp8_e4m3fn_t, false, CubeFormat::COLUMN_MAJOR>;
    ON_CUBE(MatmulImpl<Columns, Columns, InGm<float, false, CubeFormat::COLUMN_MAJOR>>);
    mm.Init(&t), Give(mm, a, b), mm.IterateAll(Global<float>(c));
}
KERNEL(into_ub) {
    Bench bench; TCubeTiling t = TilingOf(d);
    Matmul<Half, Half, ToUb> mm;
    REGIST_MATMUL_OBJ(&bench.pipe, nullptr, mm, &t);
    auto whole = bench.New<float>(t.M * t.N);
    for (Give(mm, a, b); mm.Iterate();) mm.GetTensorC(whole);
    mm.End(), bench.Out(c, whole, t.M * t.N);
}
KERNEL(halves) {
    Bench bench; TCubeTiling t = TilingOf(d);
    using Shared = MatmulType<TPosition::GM, CubeFormat::ND, half, false, LayoutMode::NONE, true>;
    Matmul<Shared, Shared, ToUb, Float, CFG_NORM, MatmulCallBackFunc<>, Impl::Detail::SplitMMatmulPolicy> mm;
    REGIST_MATMUL_OBJ(&bench.pipe, nullptr, mm, &t);
    const int size = t.M * t.N / 2;
    auto own = bench.New<float>(size);
    Give(mm, a, b), mm.IterateAll(own), bench.Out(c + 4 * size * GetSubBlockIdx(), own, size);
}
KERNEL(padded_rows) {
    Bench bench; TCubeTiling t = TilingOf(d);
    using Rows = MatmulType<TPosition::VECOUT, CubeFormat::ND, half, true>;
    Matmul<Rows, Rows, Float> mm;
    REGIST_MATMUL_OBJ(&bench.pipe, nullptr, mm, &t);
    mm.SetTensorA(bench.In<half>(a, 32 * 32), SWITCH(0)), mm.SetTensorB(bench.In<half>(b, 32 * 32), SWITCH(0));
    mm.IterateAll(Global<float>(c));
}
KERNEL(aligned_tile) {
    Bench bench; TCubeTiling t = TilingOf(d);
    Matmul<Half, Half, MatmulType<TPosition::VECIN, CubeFormat::ND_ALIGN, float>> mm;
    REGIST_MATMUL_OBJ(&bench.pipe, nullptr, mm, &t);
    auto tile = bench.New<float>(t.M * 24);
    if (SWITCH(0)) mm.SetWorkspace(CACHE, 0);
    Give(mm, a, b), SWITCH(0) ? mm.Iterate<false>() : mm.Iterate(), mm.GetTensorC(tile, 0, true), mm.End();
    for (int row = 0; row < t.M; ++row) bench.Out(c + 64 * row, tile[24 * row], 16);
}
KERNEL(kept) {
    static constexpr auto config = [] { auto c = CFG_NORM; c.isCO1Shared = true; return c; }();
    ON_CUBE(MatmulImpl<Half, Half, Float, Float, config>);
    int count = 0;
    for (mm.Init(&t), Give(mm, a, b); mm.Iterate();) ++count;
    while (count--) mm.GetTensorC(Global<float>(c));
}"""
    return build_kernels(HELPERS + source, soc=soc_named("ascend950"), is_mixed=True, flags=HEADER)


@pytest.mark.parametrize("turned", [0, 1])
def test_on_ascend950_each_row_of_an_operand_in_ub_starts_on_a_block(kernels_950, turned):
    a, b = numbers((2, 32, 32))
    given = (a.T, b.T) if turned else (a, b)
    kernels_950.run("padded_rows", *given, c := out((19, 27)), setting(19, 27, 21, turned), **ONE_TO_ONE)
    np.testing.assert_array_equal(c, times(a[:19, :21], b[:21, :27]))


def test_on_ascend950_each_row_of_an_aligned_tile_starts_on_a_block(kernels_950):
    a, b = numbers((5, 16)), numbers((16, 19))
    kernels_950.run("aligned_tile", a, b, c := out((5, 16)), setting(5, 19, 16), **ONE_TO_ONE)
    np.testing.assert_array_equal(c, times(a, b)[:, :16])
    refused = kernels_950.launch("aligned_tile", a, b, c, setting(5, 19, 16, 1), **ONE_TO_ONE)
    assert refused.failed and "ND_ALIGN rows that need padding" in str(refused)


def test_ascend950(kernels_950):
    kernels = kernels_950
    a, b = (each.T.astype("float8_e4m3fn") for each in (A, B))
    kernels.run("columns", a, b, turned := out((N, M)), setting(M, N, K), **CUBE)
    kernels.run("into_ub", A, B, c := out((M, N)), setting(M, N, K), **ONE_TO_ONE)
    np.testing.assert_array_equal([turned.T, c], [times(A, B)] * 2)
    kernels.run("kept", A, B, c := out((M, N)), setting(M, N, K), **CUBE)
    np.testing.assert_array_equal(c, times(A, B))
    kernels.run("halves", A, B, c := out((2, 2, 8, N)), setting(M, N, K), **MIXED)
    np.testing.assert_array_equal(c, times(A, B).reshape(2, 2, 8, N).swapaxes(0, 1))
