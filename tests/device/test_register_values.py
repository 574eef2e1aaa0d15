"""Each function of AscendC::Reg against its documented formula."""

from fractions import Fraction

import ml_dtypes
import numpy as np
import pytest

from tests.support.registers import BYTES, PRELUDE, SOC, launch, run

TYPES = {
    **{f"{sign}int{bits}_t": np.dtype(f"{sign}int{bits}") for sign in ("", "u") for bits in (8, 16, 32, 64)},
    "half": np.dtype(np.float16),
    "float": np.dtype(np.float32),
    "bfloat16_t": np.dtype(ml_dtypes.bfloat16),
    "complex64": np.dtype(np.complex64),
}


def wide(function):
    return lambda *operands: function(*(each.astype(np.float64) for each in operands))


# u and v are loaded from x and y, w starts as v, and m leaves the last 5 lanes out.
# The third entry gives w's active lanes.
LANEWISE = {
    "Add(w, u, v, m)": ("float half bfloat16_t int8_t uint64_t int64_t*2 complex64 complex64*2", np.add),
    "Sub(w, u, v, m)": ("float uint16_t", np.subtract),
    "Mul(w, u, v, m)": ("half int32_t int64_t*2 complex64*2", np.multiply),
    "Div(w, u, v, m)": ("half", np.divide),
    "Div<T, &EXACT>(w, u, v, m)": ("float", np.divide),
    "Div<T>(w, u, v, m)": ("int32_t int16_t", lambda u, v: np.trunc(u / v)),
    "Max(w, u, v, m)": ("float int8_t", np.maximum),
    "Min(w, u, v, m)": ("uint32_t", np.minimum),
    "Adds(w, u, 3, m)": ("half int64_t*2", lambda u, v: u + 3),
    "Muls(w, u, -2.5f, m)": ("float", lambda u, v: u * -2.5),
    "Maxs(w, u, 1, m)": ("int16_t", lambda u, v: np.maximum(u, 1)),
    "Mins(w, u, 1, m)": ("bfloat16_t", lambda u, v: np.minimum(u, 1)),
    "LeakyRelu(w, u, 0.25f, m)": ("float", lambda u, v: np.where(u > 0, u, u / 4)),
    "Prelu(w, u, v, m)": ("half", lambda u, v: np.where(u > 0, u, u * v)),
    "Abs(w, u, m)": ("float int8_t", lambda u, v: abs(u)),
    "Neg(w, u, m)": ("half int64_t", lambda u, v: -u),
    "Relu(w, u, m)": ("int32_t", lambda u, v: np.maximum(u, 0)),
    "Exp(w, u, m)": ("float half", wide(lambda u, v: np.exp(u))),
    "Abs(u, u, m); Sqrt(w, u, m)": ("float", lambda u, v: np.sqrt(abs(u))),
    "Abs(u, u, m); Ln(w, u, m)": ("float", wide(lambda u, v: np.log(abs(u)))),
    "Abs(u, u, m); Log2(w, u, m)": ("half", wide(lambda u, v: np.log2(abs(u)))),
    "Abs(u, u, m); Log10(w, u, m)": ("float", wide(lambda u, v: np.log10(abs(u)))),
    "FusedAbsSub(w, u, v, m)": ("float", lambda u, v: abs(u - v)),
    "ExpSub(w, u, v, m)": ("float", lambda u, v: np.exp((u - v).astype(np.float64))),
    "MulAddDst(w, u, u, m)": ("half bfloat16_t", wide(lambda u, v: u * u + v)),
    "Mula<T>(w, u, u, m)": ("int32_t", lambda u, v: u * u + v),
    "MulDstAdd(w, u, u, m)": ("half", wide(lambda u, v: v * u + u)),
    "Axpy(w, u, 3, m)": ("half", wide(lambda u, v: 3 * u + v)),
    "Truncate<T, RoundMode::CAST_FLOOR>(w, u, m)": ("float bfloat16_t", wide(lambda u, v: np.floor(u))),
    "And(w, u, v, m)": ("uint8_t int64_t*2", np.bitwise_and),
    "Or(w, u, v, m)": ("int16_t", np.bitwise_or),
    "Xor(w, u, v, m)": ("uint32_t", np.bitwise_xor),
    "Not(w, u, m)": ("int32_t", lambda u, v: ~u),
    "ShiftLefts(w, u, int16_t(3), m)": ("uint8_t int64_t", lambda u, v: u << 3),
    "ShiftRights(w, u, int16_t(200), m)": ("int8_t int32_t", lambda u, v: -(u < 0).astype(int)),
    "Arange(v, 0); ShiftRight(w, u, v, m)": ("int16_t", lambda u, v: u >> np.minimum(np.arange(len(u)) % 128, 15)),
    "Duplicate(w, 7, m)": ("half uint64_t*2", lambda u, v: np.full_like(u, 7)),
    "Duplicate(w, u, m)": ("float", lambda u, v: u[::64].repeat(64)),
    "Arange(v, 5); Adds(w, v, 0, m)": ("half int8_t", lambda u, v: 5 + np.arange(len(u)) % (256 // u.itemsize)),
    "Arange<T, IndexOrder::DECREASE_ORDER>(v, 5); Adds(w, v, 0, m)": (
        "int32_t",
        lambda u, v: 68 - np.arange(len(u)) % 64,
    ),
    "Compare<T, CMPMODE::LT>(k, u, v, m); Select(w, u, v, k); Max(w, w, w, m)": ("float int64_t int64_t*2", np.minimum),
    "CompareScalar<T, CMPMODE::GE>(k, u, 0, m); Duplicate(w, 1, k)": ("half int8_t", lambda u, v: u >= 0),
}
MERGING = {
    "Add<T, MERGING>(w, u, v, m)": ("float int64_t", np.add),
    "Move(w, u, m)": ("uint8_t int64_t*2", lambda u, v: u),
    "Duplicate<T, MERGING>(w, 2, m)": ("half", lambda u, v: np.full_like(u, 2)),
}
CASES = [
    (code, *[*type_.split("*"), "1"][:2], formula, table is MERGING)
    for table in (LANEWISE, MERGING)
    for code, (types, formula) in table.items()
    for type_ in types.split()
]

ROUNDED = "RoundMode::CAST_"
# Source, target, layout, rounding, inputs and results.
CASTS = [
    ("float", "half", 1, "RINT", [1 + 2**-11, 1 + 3 * 2**-11, 7e4], [1, 1 + 2**-9, np.inf]),
    ("float", "half", 0, "ODD", [1 + 2**-12, 2], [1 + 2**-10, 2]),
    ("float", "bfloat16_t", 0, "CEIL", [1.001, -1.001], [1 + 2**-7, -1]),
    ("half", "float", 1, "NONE", [1.5, -3], [1.5, -3]),
    ("bfloat16_t", "float", 0, "NONE", [1.5, np.inf], [1.5, np.inf]),
    ("float", "int32_t", -1, "ROUND", [2.5, -2.5, 3e9, np.nan], [3, -3, 2**31 - 1, 0]),
    ("half", "int8_t", 1, "FLOOR", [-0.5, 300], [-1, 127]),
    ("int32_t", "uint8_t", 3, "NONE", [-1, 256, 7], [0, 255, 7]),
    ("int8_t", "int32_t", 2, "NONE", [-128, 5], [-128, 5]),
    ("int32_t", "float", -1, "TRUNC", [2**24 + 1, -3], [2**24, -3]),
    ("int64_t", "float", 0, "RINT", [2**40 + 1, -3], [2**40, -3]),
    ("int32_t", "int64_t", 1, "NONE", [-5, 6], [-5, 6]),
]
LAYOUTS = {-1: "UNKNOWN", 0: "ZERO", 1: "ONE", 2: "TWO", 3: "THREE"}

# The load, and which bytes of x the register gets. -1 is a zero.
BYTE = np.arange(256)
LOADS = {
    "BRC_B8": 0 * BYTE,
    "BRC_B32": BYTE % 4,
    "US_B16": BYTE // 4 * 2 + BYTE % 2,
    "DS_B8": 2 * BYTE,
    "UNPACK_B16": np.where(BYTE % 4 < 2, BYTE // 4 * 2 + BYTE % 2, -1),
    "UNPACK_B32": np.where(BYTE % 8 < 4, BYTE // 8 * 4 + BYTE % 4, -1),
    "UNPACK4_B8": np.where(BYTE % 4 == 0, BYTE // 4, -1),
    "BLK": BYTE % 32,
    "E2B_B16": BYTE // 32 * 2 + BYTE % 2,
}
# The store under a mask of 40 bytes, and which bytes of the register it writes.
STORES = {
    "NORM_B16": BYTE[:40],
    "FIRST_ELEMENT_B32": BYTE[:4],
    "PACK_B16": BYTE[:40:2],
    "PACK_B32": BYTE[:40][BYTE[:40] % 4 < 2],
    "PACK_B64": BYTE[:40][BYTE[:40] % 8 < 4],
    "PACK4_B32": BYTE[:40:4],
}

SOURCE = (
    PRELUDE
    + "constexpr DivSpecificMode EXACT = {MaskMergeMode::ZEROING, true};\n"
    + "".join(
        f"""KERNEL(case{number}) {{ using T = {type_}; VF(T, T, T)
    R<T, {count}> u, v, w; MaskReg k, all = CreateMask<T, MaskPattern::ALL, R<T, {count}>::trait>();
    constexpr uint32_t lanes = 256 * {count} / sizeof(T);
    for (int i = 0; i < 2; ++i) {{
        uint32_t n = lanes - 5;
        MaskReg m = UpdateMask<T, R<T, {count}>::trait>(n);
        LoadAlign(u, x + i * lanes); LoadAlign(v, y + i * lanes); w = v;
        {code};
        StoreAlign(z + i * lanes, w, all);
    }} END }}\n"""
        for number, (code, type_, count, _, _) in enumerate(CASES)
    )
    + "".join(
        f"""KERNEL(cast{number}) {{ VF({source}, char, {target})
    static constexpr CastTrait trait = {{RegLayout::{LAYOUTS[layout]}, SatMode::NO_SAT, MaskMergeMode::ZEROING,
        {ROUNDED}{mode}}};
    R<{source}> u; R<{target}> w; MaskReg m = ALL(uint8_t);
    LoadAlign(u, x); Cast<{target}, {source}, trait>(w, u, m); StoreAlign(z, w, m); END }}\n"""
        for number, (source, target, layout, mode, _, _) in enumerate(CASTS)
    )
    + "".join(
        f"""KERNEL(load_{dist}) {{ VF(uint8_t, char, uint8_t) R<uint8_t> u; MaskReg m = ALL(uint8_t);
    LoadAlign<uint8_t, LoadDist::DIST_{dist}>(u, x); StoreAlign(z, u, m); END }}\n"""
        for dist in LOADS
    )
    + "".join(
        f"""KERNEL(store_{dist}) {{ VF(uint8_t, char, uint8_t) R<uint8_t> u; uint32_t n = 40;
    MaskReg m = UpdateMask<uint8_t>(n); DataCopy(u, x); DataCopy<uint8_t, StoreDist::DIST_{dist}>(z, u, m); END }}\n"""
        for dist in STORES
    )
    + """
// The trait is a static member of a class template, which g++ 12 cannot bind to a reference.
template <class T> struct Narrower {
    static constexpr CastTrait trait = {RegLayout::ZERO, SatMode::NO_SAT, MaskMergeMode::ZEROING,
        RoundMode::CAST_TRUNC};
    static void Run(void* x, void*, void* z);
};
template <class T> void Narrower<T>::Run(void* x, void*, void* z) {
    R<T> u; R<uint8_t> w; MaskReg m = ALL(T);
    LoadAlign(u, (T*)x); Cast<uint8_t, int32_t, trait>(w, u, m);
        StoreAlign<uint8_t, StoreDist::DIST_PACK4_B32>((uint8_t*)z, w, m);
}
KERNEL(own_saturation) { VF(char, char, char) SetCtrlSpr<60, 60>(0); Narrower<int32_t>::Run(x, y, z); END }
KERNEL(global_saturation) { Vf(a, b, c, Narrower<int32_t>::Run); }
KERNEL(saturating_halves) { VF(half, half, half) SetCtrlSpr<48, 48>(0); R<half> u; MaskReg m = ALL(half);
    LoadAlign(u, x); Add(u, u, u, m); StoreAlign(z, u, m); END }
KERNEL(wide_cast) { VF(float, char, int64_t)
    static constexpr CastTrait trait = {RegLayout::ZERO, SatMode::SAT, MaskMergeMode::ZEROING, RoundMode::CAST_RINT};
    R<float> u; R<int64_t, 2> w; MaskReg m = ALL(float);
    LoadAlign(u, x); Cast<int64_t, float, trait>(w, u, m); StoreAlign(z, w, m);
    StoreAlign((uint32_t*)z + 128, (R<uint32_t>&)w.reg[1], m); END }
KERNEL(nibbles) { VF(int4x2_t, char, half)
    static constexpr CastTrait trait = {RegLayout::ONE, SatMode::SAT, MaskMergeMode::ZEROING, RoundMode::CAST_RINT};
    R<int4x2_t> u; R<half> w; MaskReg m = ALL(uint8_t);
    LoadAlign(u, x); Cast<half, int4x2_t, trait>(w, u, m); StoreAlign(z, w, m);
    Cast<int4x2_t, half, trait>(u, w, m); StoreAlign((int4x2_t*)z + 256, u, m); END }
KERNEL(float8) { VF(float, char, fp8_e4m3fn_t)
    static constexpr CastTrait trait = {RegLayout::ZERO, SatMode::SAT, MaskMergeMode::ZEROING, RoundMode::CAST_RINT};
    R<float> u; R<fp8_e4m3fn_t> w; MaskReg m = ALL(float);
    LoadAlign(u, x); Cast<fp8_e4m3fn_t, float, trait>(w, u, m);
        StoreAlign<fp8_e4m3fn_t, StoreDist::DIST_PACK4_B32>(z, w, m); END }
KERNEL(fused) { VF(float, float, float) R<float> u, v, w; MaskReg m = ALL(float);
    LoadAlign(u, x); LoadAlign(v, x + 64); LoadAlign(w, y); MulAddDst(w, u, v, m); StoreAlign(z, w, m); END }
KERNEL(long_numbers) { VF(uint32_t, uint32_t, uint32_t) R<uint32_t> u, v, s, t, low, high;
    MaskReg m = ALL(float), carry;
    LoadAlign<uint32_t, LoadDist::DIST_DINTLV_B32>(u, v, x); LoadAlign<uint32_t, LoadDist::DIST_DINTLV_B32>(s, t, y);
    Add(carry, low, u, s, m); AddC(carry, high, v, t, carry, m);
        StoreAlign<uint32_t, StoreDist::DIST_INTLV_B32>(z, low, high, m);
    Sub(carry, low, u, s, m); SubC(carry, high, v, t, carry, m);
        StoreAlign<uint32_t, StoreDist::DIST_INTLV_B32>(z + 128, low, high, m);
    AddCarryOut(carry, low, u, s, m); SubCarryOuts(carry, high, v, t, carry, m); StoreAlign(z + 384, high, m);
    Mull(low, high, u, s, m); StoreAlign<uint32_t, StoreDist::DIST_INTLV_B32>(z + 256, low, high, m); END }
KERNEL(reductions) { VF(float, float, float) R<float> u, w; uint32_t n = 50;
    MaskReg m = UpdateMask<float>(n), all = ALL(float);
    LoadAlign(u, x);
    Reduce<ReduceType::SUM>(w, u, m); StoreAlign(z, w, all);
    Reduce<ReduceType::MAX>(w, u, m); StoreAlign(z + 64, w, all);
    ReduceMin(w, u, m); StoreAlign(z + 128, w, all);
    ReduceDataBlock<ReduceType::MAX>(w, u, all); StoreAlign(z + 192, w, all);
    PairReduceElem(w, u, m); StoreAlign(z + 256, w, all); END }
KERNEL(histogram) { VF(uint8_t, char, uint16_t) R<uint8_t> u; R<uint16_t> low, high; MaskReg m = ALL(uint8_t);
    Duplicate(low, 0); Duplicate(high, 0);
    for (int i = 0; i < 3; ++i) {
        LoadAlign<uint8_t, UPDATE>(u, x, 256);
        Histograms<uint8_t, uint16_t, HistogramsBinType::BIN0, HistogramsType::FREQUENCY>(low, u, m);
        Histograms<uint8_t, uint16_t, HistogramsBinType::BIN1, HistogramsType::ACCUMULATE>(high, u, m);
    }
    StoreAlign(z, low, m); StoreAlign(z + 128, high, m); END }
KERNEL(rearranged) { VF(int16_t, uint16_t, int16_t) R<int16_t> u, v, s, t; R<uint16_t> i; R<int32_t> w;
    MaskReg m = ALL(half);
    LoadAlign(u, x); LoadAlign(v, x + 128); LoadAlign(i, y);
    Interleave(s, t, u, v); StoreAlign(z, s, m); StoreAlign(z + 128, t, m);
    DeInterleave(s, t, u, v); StoreAlign(z + 256, t, m);
    Gather(s, u, i); StoreAlign(z + 384, s, m);
    UnPack<int32_t, int16_t, HighLowPart::HIGHEST>(w, u); StoreAlign((int32_t*)(z + 512), w, m);
    Pack<uint16_t, int32_t, HighLowPart::HIGHEST>(i, w); StoreAlign(z + 640, (R<int16_t>&)i, m);
    MaskReg k = CreateMask<half, MaskPattern::M3>();
    Squeeze(s, u, k); StoreAlign(z + 768, s, m);
    Unsqueeze(s, k); StoreAlign(z + 896, s, m); END }
KERNEL(masks) { VF(uint32_t, char, uint32_t) SetVectorMask<float>(0, 0b101); MaskReg j, k, l, n, all = ALL(uint8_t);
    LoadAlign(j, x); LoadAlign(k, x + 8);
    auto put = [&](MaskReg& mask) { StoreAlign<uint32_t, UPDATE>(z, mask, 32); };
    Xor(l, j, k, all); put(l);
    MaskNot(l, j, k); put(l);
    Select(l, j, all, k); put(l);
    Pack(l, j); put(l);
    MaskUnPack<HighLowPart::HIGHEST>(l, j); put(l);
    Interleave<half>(l, n, j, k); put(n);
    LoadAlign<uint32_t, MaskDist::DIST_US>(l, x); put(l);
    R<uint32_t> u; LoadAlign(u, x); MaskGenWithRegTensor<uint32_t, 1>(l, u); put(l);
    l = MoveMask<float>(); put(l);
    l = CreateMask<int64_t, MaskPattern::Q>(); put(l);
    UnalignReg ureg; StoreUnAlign(z, j, ureg); StoreUnAlign(z, k, ureg); StoreUnAlignPost(z, ureg, 0); END }
KERNEL(scattered) { VF(float, uint32_t, float) R<float> u; R<uint32_t> i; uint32_t n = 60;
    MaskReg m = UpdateMask<float>(n), all = ALL(float);
    LoadAlign(i, y); Gather(u, x, i, m); StoreAlign(z, u, all);
    LoadAlign(u, x); Scatter(z + 64, u, i, m);
    LoadAlign<float, DataCopyMode::DATA_BLOCK_COPY>(u, x, 3, m); StoreAlign(z + 192, u, all);
    StoreAlign<float, DataCopyMode::DATA_BLOCK_COPY>(z + 256, u, 2, m);
    ShiftRights(i, i, int16_t(2), all); Muls(i, i, 32, all); GatherB(u, x, i, all); StoreAlign(z + 384, u, all); END }
KERNEL(scattered_bytes) { VF(uint8_t, uint16_t, uint8_t) R<uint16_t> u, i; MaskReg m = ALL(half);
    LoadAlign(i, y); DataCopyGather(u, x, i, m); StoreAlign((uint16_t*)z, u, m);
    DataCopyScatter(z + 256, (R<uint8_t>&)u, i, m); END }
KERNEL(unaligned) { VF(half, char, half) R<half> u; UnalignRegForLoad in; UnalignRegForStore held; x += 3; z += 5;
    LoadUnAlignPre(in, x);
    for (int i = 0; i < 5; ++i) { LoadUnAlign(u, in, x, 100); StoreUnAlign(z, u, held, 100); }
    StoreUnAlignPost(z, held, 0);
    Load(u, x); Store(z, u, 7); END }
KERNEL(transposed) { VF(float, char, float) R<float> u; MaskReg m = ALL(float);
    for (uint16_t i = 0; i < 2; ++i) for (uint16_t j = 0; j < 3; ++j) {
        LoadAlign(u, x, CreateAddrReg<float>(i, 192, j, 64)); StoreAlign(z, u, CreateAddrReg<float>(i, 64, j, 128), m);
    } END }
KERNEL(compacted) { VF(float, char, float) R<float> u; MaskReg k, m = ALL(float); UnalignRegForStore held;
    Reg::ClearSpr<SpecialPurposeReg::AR>();
    for (int i = 0; i < 7; ++i) {
        LoadAlign<float, UPDATE>(u, x, 64); Compares<float, CMPMODE::GT>(k, u, 0, m);
        Squeeze<float, Reg::GatherMaskMode::STORE_REG>(u, u, k); StoreUnAlign(z, u, held);
    }
    StoreUnAlignPost(z, held); END
    PRINTF("%d", int(Reg::GetSpr<SpecialPurposeReg::AR>())); }
#define PUT(...) __VA_ARGS__; StoreAlign<T, UPDATE>(z, w, 256 / sizeof(T), m)
#define PAIRS VF(T, T, T) R<T> u, v, w; MaskReg m = ALL(T); LoadAlign(u, x); LoadAlign(v, y);
constexpr DivSpecificMode FINE_DIV = {MaskMergeMode::ZEROING, false, DivAlgo::PRECISION_1ULP_FTZ_FALSE};
constexpr SqrtSpecificMode FINE_SQRT = {MaskMergeMode::ZEROING, false, SqrtAlgo::PRECISION_1ULP_FTZ_FALSE};
constexpr ExpSpecificMode FINE_EXP = {MaskMergeMode::ZEROING, ExpAlgo::PRECISION_1ULP_FTZ_FALSE};
constexpr LnSpecificMode FINE_LN = {MaskMergeMode::ZEROING, LnAlgo::PRECISION_1ULP_FTZ_FALSE};
TYPED(subnormals, half, float) { PAIRS
    PUT(Div(w, u, v, m)); PUT(Sqrt(w, u, m)); PUT(Exp(w, v, m)); PUT(Ln(w, u, m));
    PUT(Div<T, &FINE_DIV>(w, u, v, m)); PUT(Sqrt<T, &FINE_SQRT>(w, u, m)); PUT(Exp<T, &FINE_EXP>(w, v, m));
    PUT(Ln<T, &FINE_LN>(w, u, m)); END }
TYPED(zeros, half, float) { PAIRS PUT(Relu(w, u, m)); PUT(Prelu(w, u, v, m)); END }
KERNEL(saturating_or_not) { using T = half; SetCtrlSpr<48, 48>(0); PAIRS
    static constexpr CastTrait trait = {RegLayout::UNKNOWN, SatMode::UNKNOWN, MaskMergeMode::ZEROING,
        RoundMode::CAST_RINT};
    PUT(Truncate<T, RoundMode::CAST_RINT>(w, u, m)); PUT(Arange(w, 65504));
    PUT(Cast<bfloat16_t, T, trait>((R<bfloat16_t>&)w, u, m)); END }
KERNEL(exponents) { VF(bfloat16_t, char, fp8_e8m0_t) R<bfloat16_t> u; R<fp8_e8m0_t> w; MaskReg m = ALL(half);
    static constexpr CastTrait trait = {RegLayout::ZERO, SatMode::UNKNOWN, MaskMergeMode::ZEROING, RoundMode::UNKNOWN};
    LoadAlign(u, x); Cast<fp8_e8m0_t, bfloat16_t, trait>(w, u, m);
    StoreAlign<fp8_e8m0_t, StoreDist::DIST_PACK_B16>(z, w, m); END }
KERNEL(moduli) { VF(complex64, char, float) R<complex64> u; R<float> w; MaskReg m = ALL(complex64), all = ALL(float);
    LoadAlign(u, x); Abs(w, u, m); StoreAlign(z, w, all); END }
"""
)


@pytest.fixture(scope="module")
def kernels(build_kernels):
    return build_kernels(SOURCE, soc=SOC)


def numbers(count, dtype, seed=0):
    rng, dtype = np.random.default_rng(seed), np.dtype(dtype)
    if dtype.kind in "iu":
        return np.frombuffer(rng.bytes(count * dtype.itemsize), dtype) | 1
    if dtype.kind == "c":
        return rng.integers(-9, 9, 2 * count).astype(np.float32).view(dtype)
    return rng.uniform(-4, 4, count).astype(dtype)


@pytest.mark.parametrize("number", range(len(CASES)), ids=[" ".join(each[:3]) for each in CASES])
def test_lane_by_lane(kernels, number):
    _, type_, count, formula, merges = CASES[number]
    dtype = TYPES[type_]
    lanes = 256 * int(count) // dtype.itemsize
    u, v = numbers(2 * lanes, dtype), numbers(2 * lanes, dtype, 1)
    is_active = np.arange(2 * lanes) % lanes < lanes - 5
    expected = np.where(is_active, formula(u, v).astype(dtype), v if merges else dtype.type(0))
    np.testing.assert_array_equal(run(kernels, f"case{number}", u, v, dtype)[: 2 * lanes], expected)


@pytest.mark.parametrize("number", range(len(CASTS)), ids=[f"{each[0]} to {each[1]}" for each in CASTS])
def test_the_narrower_type_of_a_cast_lies_where_the_layout_says(kernels, number):
    source, target, layout, _, inputs, results = CASTS[number]

    def laid_out(values, dtype, other):
        step = max(other.itemsize // dtype.itemsize, 1)
        lanes = np.zeros(256 // dtype.itemsize, dtype)
        lanes[max(layout, 0) % step :: step][: len(values)] = values
        return lanes

    source, target = TYPES[source], TYPES[target]
    z = run(kernels, f"cast{number}", laid_out(inputs, source, target), dtype=target)
    np.testing.assert_array_equal(z[: 256 // target.itemsize], laid_out(results, target, source))


def test_a_traits_saturation_counts_only_when_the_control_register_lets_it(kernels):
    x = np.array([257, -1, 5], np.int32)
    assert run(kernels, "own_saturation", x, dtype=np.uint8)[:3].tolist() == [1, 255, 5]
    assert run(kernels, "global_saturation", x, dtype=np.uint8)[:3].tolist() == [255, 0, 5]
    halves = np.array([60000, np.nan, 1], np.float16)
    assert run(kernels, "saturating_halves", halves, dtype=np.float16)[:3].tolist() == [65504, 0, 2]


def test_two_registers_hold_the_low_and_the_high_halves(kernels):
    x = (np.arange(64, dtype=np.float32) - 9) * 2**31
    z = run(kernels, "wide_cast", x, dtype=np.int64)
    assert z[:64].tolist() == x.tolist()
    assert z[64:96].view(np.int32).tolist() == (x // 2**32).tolist()


def test_casts_of_types_with_few_bits(kernels):
    x = numbers(256, np.uint8)
    z = run(kernels, "nibbles", x, dtype=np.uint8)
    assert z[:256].view(np.float16).tolist() == [
        (n ^ 8) - 8 for byte in x[1::4].tolist() for n in (byte % 16, byte // 16)
    ]
    np.testing.assert_array_equal(z[256:512], np.where(BYTE % 4 == 1, x, 0))
    assert run(kernels, "float8", np.float32([1, -2.1, 448]), dtype=np.uint8)[:3].tolist() == [0x38, 0xC0, 0x7E]


def test_a_fused_product_is_rounded_once(kernels):
    # The exact sum lies just below the middle of two floats, by less than a double can tell.
    left, right, addend = np.float32(1 + 2**-23), np.float32(2**-24 - 2**-47), np.float32(1 + 2**-23)
    assert Fraction(float(left)) * Fraction(float(right)) + Fraction(float(addend)) < 1 + Fraction(3, 2**24)
    assert run(kernels, "fused", np.repeat([left, right], 64), np.full(64, addend))[0] == addend


def test_carries_and_long_products(kernels):
    x, y = numbers(64, np.uint64), numbers(64, np.uint64, 1)
    z = run(kernels, "long_numbers", x, y, np.uint64)
    np.testing.assert_array_equal(z[:192], np.concatenate([x + y, x - y, (x % 2**32) * (y % 2**32)]))
    borrowed = x % 2**32 + y % 2**32 < 2**32
    np.testing.assert_array_equal(z[192:224].view(np.uint32), ((x >> 32) - (y >> 32) - borrowed) % 2**32)


def test_reductions(kernels):
    x = np.random.default_rng(0).integers(-9, 9, 64).astype(np.float32)
    sums, largest, least, blocks, pairs = run(kernels, "reductions", x)[:320].reshape(5, 64)
    assert sums.tolist() == [x[:50].sum()] + [0] * 63
    assert (largest[0], largest.view(np.int32)[1]) == (x[:50].max(), x[:50].argmax())
    assert (least[0], least.view(np.int32)[1]) == (x[:50].min(), x[:50].argmin())
    assert blocks.tolist() == x.reshape(8, 8).max(1).tolist() + [0] * 56
    assert pairs.tolist() == x[:50].reshape(25, 2).sum(1).tolist() + [0] * 39


def test_sums_add_neighbours_and_zeros_have_an_order(kernels):
    assert run(kernels, "reductions", np.float32([2**24, 0, 1, 1]))[0] == 2**24 + 2
    z = run(kernels, "reductions", np.float32([-0.0, 0.0, -0.0, *[0.0] * 61]))
    assert z.view(np.uint32)[[64, 65, 128, 129]].tolist() == [0, 1, 2**31, 0]


def test_histograms(kernels):
    x = np.random.default_rng(0).integers(0, 256, 768).astype(np.uint8)
    counts = np.bincount(x, minlength=256)
    assert run(kernels, "histogram", x, dtype=np.uint16)[:256].tolist() == [*counts[:128], *counts.cumsum()[128:]]


def test_moves_between_lanes(kernels):
    x, index = numbers(256, np.int16), numbers(128, np.uint16, 1)
    u, v = x[:128], x[128:]
    expected = [
        np.stack([u, v], 1).ravel(),
        x[1::2],
        u[index % 128],
        u[64:].astype(np.int32).view(np.int16),
        np.pad(u[64:], (64, 0)),
        np.pad(u[::3], (0, 85)),
        (np.arange(128) + 2) // 3,
    ]
    np.testing.assert_array_equal(run(kernels, "rearranged", x, index, np.int16), np.concatenate(expected))


def test_masks(kernels):
    x = numbers(256, np.uint8)
    bits = np.unpackbits(x, bitorder="little")
    j, k = bits[:256], bits[256:512]
    expected = [
        j ^ k,
        (1 - j) & k,
        np.where(k, j, 1),
        np.pad(j[::2], (0, 128)),
        np.kron(j[128:], [1, 0]),
        np.stack([j.reshape(-1, 2), k.reshape(-1, 2)], 1).ravel()[256:],
        j[:128].repeat(2),
        j[64:128].repeat(4),
        np.isin(BYTE // 4, [0, 2]),
        (BYTE % 8 == 0) & (BYTE < 64),
        j[::4],
        k[::4],
    ]
    z = np.unpackbits(run(kernels, "masks", x, dtype=np.uint8), bitorder="little")
    np.testing.assert_array_equal(z[:2688], np.concatenate(expected))


@pytest.mark.parametrize("dist", LOADS)
def test_distributions_of_loads(kernels, dist):
    x = numbers(512, np.uint8)
    np.testing.assert_array_equal(run(kernels, f"load_{dist}", x, dtype=np.uint8)[:256], np.append(x, 0)[LOADS[dist]])


@pytest.mark.parametrize("dist", STORES)
def test_distributions_of_stores(kernels, dist):
    x = numbers(256, np.uint8)
    assert np.trim_zeros(run(kernels, f"store_{dist}", x, dtype=np.uint8), "b").tolist() == x[STORES[dist]].tolist()


def test_gathers_scatters_and_strides(kernels):
    x, index = numbers(512, np.float32), np.random.default_rng(0).permutation(128)[:64].astype(np.uint32)
    expected, blocks = np.zeros(512, np.float32), x.reshape(-1, 8)
    expected[:60] = x[index[:60]]
    expected[64 + index[:60]] = x[:60]
    expected[192:256] = blocks[:24:3].ravel()
    expected[256:384].reshape(8, 16)[:, :8] = np.where(np.arange(64) < 60, blocks[:24:3].ravel(), 0).reshape(8, 8)
    expected[384:448] = blocks[index[:8] // 4].ravel()
    np.testing.assert_array_equal(run(kernels, "scattered", x, index), expected)


def test_gathered_bytes_are_widened_and_scattered_ones_come_from_even_lanes(kernels):
    x, index = numbers(256, np.uint8), np.random.default_rng(0).permutation(256)[:128].astype(np.uint16)
    z = run(kernels, "scattered_bytes", x, index, np.uint8)
    np.testing.assert_array_equal(z[:256].view(np.uint16), x[index])
    np.testing.assert_array_equal(z[256:512], np.where(np.isin(BYTE, index), x, 0))


def test_unaligned_sequences(kernels):
    x = numbers(BYTES // 2, np.float16)
    np.testing.assert_array_equal(run(kernels, "unaligned", x, dtype=np.float16), np.pad(x[3:510], (5, 512)))


def test_address_registers(kernels):
    x = numbers(384, np.float32)
    np.testing.assert_array_equal(run(kernels, "transposed", x)[:384], x.reshape(2, 3, 64).transpose(1, 0, 2).ravel())


def test_squeezed_lanes_are_stored_without_gaps(kernels):
    x = numbers(448, np.float32)
    outcome, z = launch(kernels, "compacted", x)
    assert (outcome.findings, outcome.printed) == ([], str(4 * (x > 0).sum()))
    np.testing.assert_array_equal(np.trim_zeros(z), x[x > 0])


@pytest.mark.parametrize("name", ["half", "float"])
def test_only_some_algorithms_keep_subnormals(kernels, name):
    dtype = TYPES[name]
    least = float(np.finfo(dtype).smallest_normal)
    x, y = np.array([least / 4, least, 1], dtype), np.array([np.log(least) - 1, 2, -least / 2], dtype)
    flushed, kept = run(kernels, f"subnormals<{name}>", x, y, dtype).reshape(2, 4, -1)[..., :3]
    u, v = x.astype(np.float64), y.astype(np.float64)
    np.testing.assert_array_equal(kept, np.array([u / v, np.sqrt(u), np.exp(v), np.log(u)], dtype))
    assert flushed[0].tolist() == [0, 0, -np.inf]
    assert flushed[1:, 0].tolist() == [0, 0, -np.inf]
    np.testing.assert_array_equal(flushed[1:, 1:], kept[1:, 1:])


@pytest.mark.parametrize("name", ["half", "float"])
def test_the_sign_of_a_zero_decides_in_rectifiers(kernels, name):
    dtype = TYPES[name]
    x, slopes = np.array([-0.0, 0, 0, np.nan], dtype), np.array([-1, np.inf, -1, 1], dtype)
    for each in run(kernels, f"zeros<{name}>", x, slopes, dtype).reshape(8, -1)[:2]:
        assert each[:3].tobytes() == bytes(3 * dtype.itemsize)
        assert np.isnan(each[3])


def test_which_results_saturate(kernels):
    z = run(kernels, "saturating_or_not", np.float16([np.inf]), dtype=np.float16)
    assert (z[0], z[255], z[256:].view(ml_dtypes.bfloat16)[0]) == (np.inf, 65504, np.inf)


def test_a_cast_to_e8m0_keeps_the_exponents_bits(kernels):
    x = np.array([1, -7, np.inf], ml_dtypes.bfloat16)
    assert run(kernels, "exponents", x, dtype=np.uint8)[:3].tolist() == [127, 129, 255]


def test_moduli(kernels):
    assert run(kernels, "moduli", np.complex64([3 + 4j, -5 - 12j]))[:3].tolist() == [5, 13, 0]
