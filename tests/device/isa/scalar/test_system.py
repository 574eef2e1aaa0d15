"""Scalar helpers, tensor lists, and the instructions that bypass UB."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from opsrepo.runtime.kernel_arguments import _tensor_list_table
from tests.support.kernels import inout, out

KERNELS = """
#include "basic_api/kernel_operator_vec_binary_intf.h"
#include "kernel_operator_list_tensor_intf.h"
#include "op_kernel/math_util.h"
#include "op_kernel/platform_util.h"

static_assert(Ops::Base::CeilAlign(33u, Ops::Base::GetUbBlockSize()) == 64 && Ops::Base::FloorAlign(63, 32) == 32);
static_assert(Cast(Cast(3.14159f)) == 3.140625f);
constexpr auto mixed = Std::make_tuple(1, 2.5f, 'c');
static_assert(Std::get<1>(mixed) == 2.5f && Std::tuple_size_v<decltype(mixed)> == 3);
static_assert(Std::is_same_v<Std::tuple_element<2, Std::tuple<int, float, char>>::type, char>);
static_assert(Std::is_same_v<Std::make_index_sequence<3>, Std::index_sequence<0, 1, 2>>);

KERNEL(bits) {
    const uint64_t value = Int(a);
    int64_t* z = (int64_t*)b;
    z[0] = GetBitCount<1>(value), z[1] = ScalarGetCountOfValue<0>(value);
    z[2] = GetSFFValue<1>(value), z[3] = ScalarGetSFFValue<0>(value);
    z[4] = ScalarCountLeadingZero(value), z[5] = CountBitsCntSameAsSignBit(value);
}
KERNEL(casts) {
    const float x = *(float*)a;
    float* z = (float*)b;
    z[0] = Cast<float, int32_t, RoundMode::CAST_ROUND>(x), z[1] = Cast<float, int32_t, RoundMode::CAST_CEIL>(x);
    z[2] = Cast<float, int32_t, RoundMode::CAST_FLOOR>(x), z[3] = ScalarCast<float, int32_t, RoundMode::CAST_RINT>(x);
    z[4] = Cast<float, half, RoundMode::CAST_ODD>(x);
}
KERNEL(fill) {
    auto z = Global<float>(a);
    InitGlobalMemory(z, 3, 1.5f), InitOutput<float>(z[3], 2);
    Fill(z[5], Int(b), 4.0f);  // <- fill
}
KERNEL(uncached) {
    WriteGmByPassDCache<int32_t>((int32_t*)b + GetBlockIdx(), 2 * ReadGmByPassDCache((int32_t*)a + GetBlockIdx()));
}
KERNEL(list) {
    ListTensorDesc list(a);
    uint64_t room[4], *z = (uint64_t*)c;
    TensorDesc<half> desc;
    desc.SetShapeAddr(room);
    list.GetDesc(desc, Int(b));  // <- index
    z[0] = list.GetSize(), z[1] = desc.GetIndex(), z[2] = (uint64_t)desc.GetDataPtr();
    z[3] = desc.GetDataObj().GetSize(), z[4] = desc.GetDim();
    for (uint32_t axis = 0; axis < desc.GetDim(); ++axis) z[5 + axis] = desc.GetShape(axis);
}
KERNEL(coordinates) {
    constexpr auto flat = MakeLayout(MakeShape(3, 4, 5), MakeStride(20, 5, 1));
    auto nested = MakeLayout(MakeShape(MakeShape(2, 4), MakeShape(3, 5)),
                             MakeStride(MakeStride(3, 6), MakeStride(1, 24)));
    static_assert(is_layout<decltype(nested)>::value && !is_layout<Shape<int>>::value);
    printf("%d %d", int(flat(MakeCoord(1, 2, 3))), int(Crd2Idx(MakeCoord(11, 12), nested.layout())));
}
static void Say(int number) { printf("%d", number); }
KERNEL(engines) {
    WaitPreTaskEnd();
    Async<EngineType::AIC, Say>(1), Async<EngineType::AIV, Say>(2);
    SetNextTaskStart();
}
KERNEL(saturation) {
    SetSaturationFlag<SaturationMode::CAST>(Int(a) != 1);
    SetCtrlSpr<48, 48>(Int(a) != 2);
    printf("%d %d %d", GetSaturationFlag<SaturationMode::FLOAT>(), GetSaturationFlag<SaturationMode::CAST>(),
           int(GetCtrlSpr<48, 48>()));
    LocalTensor<float> wide(TPosition::VECCALC, 0, 16);
    Duplicate(wide, 1e6f, 16);
    if (Int(b)) Cast(LocalTensor<half>(TPosition::VECCALC, 64, 16), wide, RoundMode::CAST_NONE, 16);
}
// x is -2, 1, 4 and so on to 19, and b holds eight fives.
KERNEL(atomic_minimum) {
    Bench t;
    auto x = t.New<int32_t>(8);
    Arange(x, -2, 3, 8), PipeBarrier<PIPE_ALL>();
    SetAtomicMin<float>(), SetAtomicType<int32_t>();
    DataCopy(Global<int32_t>(b), x, 8), DataSyncBarrier<MemDsbT::ALL>();
    DisableDmaAtomic();
    DataCopy(Global<int32_t>(b)[8], x, 8);
}
KERNEL(registers) {
    Bench t;
    auto x = t.New<float>(64), z = t.New<float>(64);
    Arange(x, 9.0f, -1.0f, 64);
    SetVectorMask<float>(3), ResetMask();
    Abs<float, false>(x, x, MASK_PLACEHOLDER, 1, {1, 1, 8, 8});
    WholeReduceMax(z, x, 64, 1, 1, 1, 8);
    float most, place;
    GetReduceRepeatMaxMinSpr(most, place);
    printf("%d %d", int(most), __builtin_bit_cast(int, place));
}
// Merging stops when a list runs out: 9 8 7 6 has then given 9 and 8, and 7.5 its one.
KERNEL(merged_counts) {
    Bench t;
    auto x = t.New<float>(16), z = t.New<float>(16);
    Duplicate(x, 0.0f, 16), PipeBarrier<PIPE_ALL>();
    for (int i = 0; i < 4; ++i) x.SetValue(2 * i, 9 - i);
    x.SetValue(8, 7.5f);
    const uint16_t lengths[4] = {4, 1, 0, 0};
    MrgSort(z, MrgSortSrcList<float>(x, x[8], x, x), MrgSort4Info(lengths, true, 3, 1));
    uint16_t counts[4];
    GetMrgSortResult(counts[0], counts[1], counts[2], counts[3]);
    printf("%d %d %d %d", counts[0], counts[1], counts[2], counts[3]);
}
KERNEL(dump_then_trap) {
    DumpAccChkPoint(Global<int32_t>(a), 77, 8, 3);
    Trap();  // <- trap
}
KERNEL(without_a_pipe) {
    SetAtomicAdd<float>(), SetMaskCount(), SetVectorMask<float, MaskMode::COUNTER>(1);
    InitSocState();
    LocalMemAllocator<> allocator;
    auto first = allocator.Alloc<float, 64>(), second = allocator.Alloc<TPosition::VECOUT, float>(64);
    const int64_t start = GetSystemCycle();
    while (GetSystemCycle() < start + 5) Barrier();
    Duplicate<float, false>(first, allocator.GetCurAddr(), MASK_PLACEHOLDER, 1, 1, 8);
    Adds(second, first, 1.0f, 64), PipeBarrier<PIPE_ALL>();
    DataCopy(Global<float>(a), second, 64);
}
"""


@pytest.fixture(scope="module")
def kernels(build_kernels):
    return build_kernels(KERNELS)


@given(st.integers(0, 2**64 - 1) | st.sampled_from([0, 2**64 - 1, 0x00F0000000000000, 0x0100000000000020]))
def test_bit_counts(kernels, value):
    z, text = inout(np.zeros(6, np.int64)), f"{value:064b}"
    kernels.run("bits", np.uint64([value]), z)
    like_sign = len(text) - len(text.lstrip(text[0])) - 1
    counts, firsts = [text.count(bit) for bit in "10"], [text[::-1].find(bit) for bit in "10"]
    assert z.tolist() == [*counts, *firsts, 64 - value.bit_length(), -1 if like_sign == 63 else like_sign]


@pytest.mark.parametrize(
    ("value", "expected"), [(1.5, [2, 2, 1, 2, 1.5]), (2.5, [3, 3, 2, 2, 2.5]), (3.14159, [3, 4, 3, 3, 3.142578125])]
)
def test_documented_scalar_casts(kernels, value, expected):
    z = inout(np.zeros(5, np.float32))
    kernels.run("casts", np.float32([value]), z)
    assert z.tolist() == expected


def test_global_memory_is_filled_to_the_element(kernels):
    z = out(7)
    kernels.run("fill", z, 2)
    assert z.tolist() == [1.5, 1.5, 1.5, 0, 0, 4, 4]
    assert kernels.launch("fill", z, 100).places == [("gm-bounds", kernels.line("fill"))]


def test_cores_may_share_a_cache_line_that_they_bypass(kernels):
    z = out(4, np.int32)
    kernels.run("uncached", np.int32([1, 2, 3, -4]), z, cores=4)
    assert z.tolist() == [2, 4, 6, -8]


@given(st.lists(st.lists(st.integers(0, 9), max_size=4), min_size=1, max_size=5), st.integers(0, 5))
def test_a_tensor_list_gives_back_its_shapes_and_pointers(kernels, shapes, index):
    table = np.frombuffer(_tensor_list_table(shapes, range(100, 100 + len(shapes))), np.uint64)
    z = inout(np.zeros(9, np.int64))
    outcome = kernels.launch("list", table, index, z)
    if index >= len(shapes):
        assert outcome.places == [("kernel-fault", kernels.line("index"))]
    else:
        shape = shapes[index]
        assert z[: 5 + len(shape)].tolist() == [len(shapes), index, 100 + index, np.prod(shape), len(shape), *shape]


def test_a_kernel_without_a_pipe_resets_its_state_and_cuts_its_own_tensors(kernels):
    z = inout(np.ones(64, np.float32))
    kernels.run("without_a_pipe", z)
    assert z.tolist() == [513] * 64


def test_coordinates_give_the_documented_indices(kernels):
    assert kernels.run("coordinates").printed == "33 129"


def test_only_the_vector_engines_work_runs(kernels):
    assert kernels.run("engines").printed == "2"


def test_a_saturation_mode_that_is_not_emulated_is_refused(kernels):
    assert kernels.run("saturation", 0, 1).printed == "0 1 1"
    assert "[unsupported] opsrepo cannot turn CAST saturation off" in str(kernels.launch("saturation", 1, 0))
    assert kernels.run("saturation", 2, 0).printed == "1 1 0"
    assert "[unsupported] Cast computes float16 while floats saturate" in str(kernels.launch("saturation", 2, 1))


def test_an_atomic_minimum_in_a_type_that_is_set_later(kernels):
    y = inout(np.full(16, 5, np.int32))
    kernels.run("atomic_minimum", None, y)
    assert y.tolist() == [-2, 1, 4, 5, 5, 5, 5, 5, *range(-2, 20, 3)]


def test_a_reset_mask_and_the_registers_that_vector_instructions_leave(kernels):
    assert kernels.run("registers").printed == "54 63"
    assert kernels.run("merged_counts").printed == "2 1 0 0"


def test_a_dump_from_an_offset_is_printed_before_a_trap(kernels):
    outcome = kernels.launch("dump_then_trap", np.arange(100, 116, dtype=np.int32))
    assert outcome.places == [("kernel-fault", kernels.line("trap"))]
    assert "108, 109, 110" in outcome.printed
