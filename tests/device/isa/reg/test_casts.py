"""The casts of AscendC::Reg: layouts, rounding and saturation."""

import ml_dtypes
import numpy as np
import pytest

from tests.support.registers import BYTE, PRELUDE, SOC, TYPES, numbers, run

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

SOURCE = (
    PRELUDE
    + "".join(
        f"""KERNEL(cast{number}) {{ VF({source}, char, {target})
    static constexpr CastTrait trait = {{RegLayout::{LAYOUTS[layout]}, SatMode::NO_SAT, MaskMergeMode::ZEROING,
        {ROUNDED}{mode}}};
    R<{source}> u; R<{target}> w; MaskReg m = ALL(uint8_t);
    LoadAlign(u, x); Cast<{target}, {source}, trait>(w, u, m); StoreAlign(z, w, m); END }}\n"""
        for number, (source, target, layout, mode, _, _) in enumerate(CASTS)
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
KERNEL(exponents) { VF(bfloat16_t, char, fp8_e8m0_t) R<bfloat16_t> u; R<fp8_e8m0_t> w; MaskReg m = ALL(half);
    static constexpr CastTrait trait = {RegLayout::ZERO, SatMode::UNKNOWN, MaskMergeMode::ZEROING, RoundMode::UNKNOWN};
    LoadAlign(u, x); Cast<fp8_e8m0_t, bfloat16_t, trait>(w, u, m);
    StoreAlign<fp8_e8m0_t, StoreDist::DIST_PACK_B16>(z, w, m); END }
"""
)


@pytest.fixture(scope="module")
def kernels(build_kernels):
    return build_kernels(SOURCE, soc=SOC)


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


def test_a_cast_to_e8m0_keeps_the_exponents_bits(kernels):
    x = np.array([1, -7, np.inf], ml_dtypes.bfloat16)
    assert run(kernels, "exponents", x, dtype=np.uint8)[:3].tolist() == [127, 129, 255]
