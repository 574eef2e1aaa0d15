"""The rules of vector functions: for each a kernel that breaks it, and a twin that keeps it."""

import numpy as np
import pytest

from opsrepo.device.pipes import Pipe
from opsrepo.device.profiling.profiler import Profiler
from opsrepo.model.timing import ASCEND_950
from tests.support.kernels import out
from tests.support.registers import PRELUDE, SOC, filled, launch, run

SOURCE = (
    PRELUDE
    + """
struct wrong { static constexpr bool is = true; };
struct right { static constexpr bool is = false; };
#define FLOATS VF(float, uint32_t, float) R<float> u, v; R<uint32_t> i; MaskReg m = ALL(float); UnalignReg ureg;
#define BAR(a, b) if (!T::is) LocalMemBar<MemType::a, MemType::b>()
constexpr auto COUNTING = Reg::GatherMaskMode::STORE_REG;

TYPED(load_alignment, wrong, right) { FLOATS
    LoadAlign(u, x + (T::is ? 4 : 8));  // <- load_alignment
    StoreAlign(z, u, m); END }
TYPED(store_alignment, wrong, right) { FLOATS LoadAlign<float, LoadDist::DIST_BRC_B32>(u, x + 1);
    StoreAlign(z + (T::is ? 1 : 16), u, m);  // <- store_alignment
    END }
TYPED(unprepared, wrong, right) { FLOATS if (!T::is) LoadUnAlignPre(ureg, x + 1);
    LoadUnAlign(u, ureg, x + 1);  // <- unprepared
    StoreAlign(z, u, m); END }
TYPED(jumping_load, wrong, right) { FLOATS LoadUnAlignPre(ureg, x + 1);
    for (int n = 0; n < 2; ++n) LoadUnAlign(u, ureg, x + 1 + n * (T::is ? 100 : 64));  // <- jumping_load
    StoreAlign(z, u, m); END }
TYPED(unfinished, wrong, right) { FLOATS LoadAlign(u, x);
    for (int n = 0; n < 2; ++n) StoreUnAlign(z, u, ureg, 10);  // <- unfinished
    if (!T::is) StoreUnAlignPost(z, ureg, 0); END }
TYPED(jumping_store, wrong, right) { FLOATS LoadAlign(u, x);
    for (int n = 0; n < 2; ++n) {
        float* row = z + 40 * n;
        StoreUnAlign(row, u, ureg, 10);  // <- jumping_store
        if (!T::is || n) StoreUnAlignPost(row, ureg, 0);
    } END }
TYPED(read_after_write, wrong, right) { FLOATS LoadAlign(u, x); StoreAlign(z, u, m); BAR(VEC_STORE, VEC_LOAD);
    LoadAlign(v, z);  // <- read_after_write
    StoreAlign(z + 64, v, m); END }
TYPED(other_barrier, wrong, right) { FLOATS LoadAlign(u, x); StoreAlign(z, u, m);
    LocalMemBar<MemType::VEC_LOAD, MemType::VEC_STORE>();
    LoadAlign(T::is ? v : u, z);  // <- other_barrier
    StoreAlign(z + 64, T::is ? v : u, m); END }
TYPED(write_after_read, wrong, right) { FLOATS Duplicate(v, 1); LoadAlign(u, x); BAR(VEC_LOAD, VEC_STORE);
    StoreAlign(x, v, m);  // <- write_after_read
    StoreAlign(z, u, m); END }
TYPED(write_after_write, wrong, right) { FLOATS Duplicate(u, 1); Duplicate(v, 2); StoreAlign(z, u, m);
    BAR(VEC_STORE, VEC_STORE);
    StoreAlign(z + 32, v, m);  // <- write_after_write
    END }
TYPED(barrier_for_loads, wrong, right) { FLOATS Duplicate(v, 1); LoadAlign(u, x);
    LocalMemBar<MemType::VEC_STORE, MemType::VEC_LOAD>(); BAR(VEC_ALL, VEC_ALL);
    StoreAlign(x, v, m);  // <- barrier_for_loads
    StoreAlign(z, u, m); END }
TYPED(chained_read, wrong, right) { FLOATS Duplicate(v, 1); LoadAlign(u, x); if (!T::is) StoreAlign(z, u, m);
    LocalMemBar<MemType::VEC_STORE, MemType::VEC_STORE>();
    StoreAlign(x, v, m);  // <- chained_read
    StoreAlign(z, u, m); END }
TYPED(write_after_chain, wrong, right) { FLOATS Duplicate(u, 1); LoadAlign(v, x); StoreAlign(z, u, m);
    LocalMemBar<MemType::VEC_STORE, MemType::VEC_LOAD>(); if (!T::is) LoadAlign(v, x);
    StoreAlign(z, v, m);  // <- write_after_chain
    END }
TYPED(barrier_for_scalars, wrong, right) { FLOATS LoadAlign(u, x); StoreAlign(z, u, m);
    LocalMemBar<MemType::SCALAR_STORE, MemType::VEC_LOAD>(); BAR(VEC_STORE, VEC_LOAD);
    LoadAlign(v, z);  // <- barrier_for_scalars
    StoreAlign(z + 64, v, m); END }
TYPED(barrier_for_scalar_loads, wrong, right) { FLOATS x[1] = 9;
    LocalMemBar<MemType::SCALAR_LOAD, MemType::VEC_STORE>(); BAR(SCALAR_ALL, VEC_ALL);
    LoadAlign(u, x);  // <- barrier_for_scalar_loads
    StoreAlign(z, u, m); END }
// Both registers have one address on the stack.
void Put(float* to, float* from, MaskReg& m) { R<float> u; LoadAlign(u, from); StoreAlign(to, u, m); }
void Get(float* to, float* from, MaskReg& m) { R<float> v; LoadAlign(v, from); StoreAlign(to, v, m); }  // <- helpers
TYPED(helpers, wrong, right) { FLOATS Put(z, x, m); BAR(VEC_STORE, VEC_LOAD); Get(z + 64, z, m); END }
TYPED(bare_offset, wrong, right) { FLOATS float* volatile first = nullptr; Duplicate(u, 1); StoreAlign(first, u, m);
    BAR(VEC_STORE, VEC_LOAD);
    LoadAlign(v, first);  // <- bare_offset
    StoreAlign(z, v, m); END }
TYPED(held_back, wrong, right) { FLOATS float* to = z; LoadAlign(u, x); StoreUnAlign(to, u, ureg, 10);
    StoreUnAlign(to, u, ureg, T::is ? 2 : 7); LocalMemBar<MemType::VEC_STORE, MemType::VEC_LOAD>();
    LoadAlign<float, LoadDist::DIST_BRC_B32>(v, z + 9);  // <- held_back
    StoreUnAlignPost(to, ureg, 0); StoreAlign(z + 64, v, m); END }
TYPED(early_barrier, wrong, right) { FLOATS float* to = z; LoadAlign(u, x); StoreUnAlign(to, u, ureg, 10);
    LocalMemBar<MemType::VEC_STORE, MemType::VEC_LOAD>(); StoreUnAlignPost(to, ureg, 0); BAR(VEC_STORE, VEC_LOAD);
    LoadAlign(v, z);  // <- early_barrier
    StoreAlign(z + 64, v, m); END }
TYPED(long_count, wrong, right) { FLOATS LoadAlign(u, x);
    Store(z, u, 64 + T::is);  // <- long_count
    END }
TYPED(past_allocated, wrong, right) { LocalMemAllocator<> ub; auto x = ub.Alloc<float>(40), y = ub.Alloc<float>(64);
    float *p = (float*)x.GetPhyAddr(), *q = (float*)y.GetPhyAddr();
    __VEC_SCOPE__ { R<float> u; uint32_t n = 40 + T::is; MaskReg k = UpdateMask<float>(n); Duplicate(u, 1);
        StoreAlign(p, u, k);  // <- past_allocated
        StoreAlign(q + 8, u, k); }
    PipeBarrier<PIPE_ALL>(); Bench t; t.Out(c, t.In<char>(a, BYTES), BYTES); }
TYPED(past_static, wrong, right) { LocalTensor<float> x(TPosition::VECIN, 0, 512), part(TPosition::VECIN, 0, 8);
    LocalTensor<float> z(TPosition::VECOUT, BYTES, 512);
    DataCopy(x, Global<float>(a), 512); DataCopy(z, Global<float>(a), 512); PipeBarrier<PIPE_ALL>();
    __VEC_SCOPE__ { R<float> u; uint32_t n = 32 + T::is; MaskReg k = UpdateMask<float>(n);
        LoadAlign(u, (float*)part.GetPhyAddr()); StoreAlign((float*)z.GetPhyAddr(64), u, k);
        LoadAlign(u, (float*)x[480].GetPhyAddr());  // <- past_static
        StoreAlign((float*)z.GetPhyAddr(), u, k); }
    PipeBarrier<PIPE_ALL>(); DataCopy(Global<float>(c), z, 512); }
TYPED(scalar_read, wrong, right) { FLOATS LoadAlign(u, x); StoreAlign(z, u, m); BAR(VEC_STORE, SCALAR_LOAD);
    const float first = z[0];  // <- scalar_read
    Adds(u, u, first, m); StoreAlign(z + 64, u, m); END }
TYPED(scalar_write, wrong, right) { FLOATS x[1] = 9; BAR(SCALAR_STORE, VEC_LOAD);
    LoadAlign(u, x);  // <- scalar_write
    StoreAlign(z, u, m); END }
TYPED(negative_shifts, wrong, right) { FLOATS R<int32_t> by; LoadAlign(i, y); Arange(by, T::is ? -1 : 0);
    ShiftRight(i, i, by, m);  // <- negative_shifts
    StoreAlign((uint32_t*)z, i, m); END }
TYPED(negative_shift, wrong, right) { FLOATS LoadAlign(i, y);
    ShiftLefts(i, i, int16_t(T::is ? -1 : 1), m);  // <- negative_shift
    StoreAlign((uint32_t*)z, i, m); END }
TYPED(equal_indices, wrong, right) { FLOATS LoadAlign(u, x); LoadAlign(i, y); ShiftRights(i, i, int16_t(T::is), m);
    Scatter(z, u, i, m);  // <- equal_indices
    END }
TYPED(two_squeezes, wrong, right) { FLOATS LoadAlign(u, x); Reg::ClearSpr<SpecialPurposeReg::AR>();
    Squeeze<float, T::is ? COUNTING : Reg::GatherMaskMode::NO_STORE_REG>(v, u, m);  // <- two_squeezes
    Squeeze<float, COUNTING>(v, v, m); StoreUnAlign(z, v, ureg); StoreUnAlignPost(z, ureg); END }
TYPED(two_stores, wrong, right) { FLOATS LoadAlign(u, x); Reg::ClearSpr<SpecialPurposeReg::AR>();
    Squeeze<float, COUNTING>(v, u, m); StoreUnAlign(z, v, ureg);
    if (!T::is) Squeeze<float, COUNTING>(v, u, m);
    StoreUnAlign(z, v, ureg);  // <- two_stores
    StoreUnAlignPost(z, ureg); END }
TYPED(uncleared, wrong, right) { if (!T::is) AscendC::ClearSpr<SpecialPurposeReg::AR>(); FLOATS LoadAlign(u, x);
    Squeeze<float, COUNTING>(v, u, m);
    StoreUnAlign(z, v, ureg);  // <- uncleared
    StoreUnAlignPost(z, ureg); END }
TYPED(long_store, wrong, right) { FLOATS uint32_t n = T::is ? 33 : 32; m = UpdateMask<float>(n); Duplicate(u, 1);
    StoreAlign(x + 480, u, m);  // <- long_store
    END }
TYPED(long_loop, wrong, right) { FLOATS Duplicate(u, 1);
    for (int n = 0; n < 8 + T::is; ++n) StoreAlign(z + 64 * n, u, m);  // <- long_loop
    END }
TYPED(long_load, wrong, right) { FLOATS uint32_t n = T::is ? 33 : 32; MaskReg k = UpdateMask<float>(n);
    LoadAlign(u, x + 480);  // <- long_load
    Interleave(u, v, u, u); DeInterleave(u, v, u, v); StoreAlign(z, u, k); END }
TYPED(far_gather, wrong, right) { FLOATS LoadAlign(i, y); Muls(i, i, T::is ? 9 : 8, m);
    Gather(u, x, i, m);  // <- far_gather
    StoreAlign(z, u, m); END }
TYPED(outside_ub, wrong, right) { FLOATS LoadAlign(u, x); LoadAlign(i, y); Muls(i, i, T::is ? 2000 : 2, m);
    Scatter(z, u, i, m);  // <- outside_ub
    END }
TYPED(unwritten_register, wrong, right) { FLOATS uint32_t n = 60; MaskReg k = UpdateMask<float>(n); LoadAlign(u, x);
    Add<float, MERGING>(v, u, u, k);  // <- unwritten_register
    StoreAlign(z, v, T::is ? m : k); END }
TYPED(unwritten_lanes, wrong, right) { Bench t; auto x = t.New<float>(64), z = t.New<float>(64);
    AscendC::Duplicate(x, 1.f, 50);
    __VEC_SCOPE__ { R<float> u; uint32_t n = 50 + T::is; MaskReg k = UpdateMask<float>(n), m = ALL(float);
        LoadAlign(u, (float*)x.GetPhyAddr());  // <- unwritten_lanes
        Exp(u, u, m); Reduce(u, u, k); StoreAlign((float*)z.GetPhyAddr(), u, m); }
    t.Out(c, z, 8); t.Out(c + 32, t.In<char>(a, BYTES - 32), BYTES - 32); }
TYPED(stale_register, wrong, right) { FLOATS LoadAlign(u, x); StoreAlign(z, u, m); END
    static R<float>* kept; R<float> own; kept = &own;
    __VEC_SCOPE__ { Duplicate(own, 1); }
    FLOATS if (!T::is) Duplicate(*kept, 1);
    StoreAlign(z, *kept, m);  // <- stale_register
    END }
TYPED(no_flag, wrong, right) { Bench t; auto x = t.New<float>(40), y = t.New<float>(512);
    AscendC::Duplicate(x, 1.f, 40);
    DataCopy(y, Global<float>(a), 512);
    // The load runs on into y, which is still being copied.
    __VEC_SCOPE__ { R<float> u; uint32_t n = 40; MaskReg k = UpdateMask<float>(n);
        LoadAlign(u, (float*)(T::is ? y : x).GetPhyAddr());  // <- no_flag
        StoreAlign((float*)x.GetPhyAddr(), u, k); }
    t.Out(c, y, 512); }
TYPED(merging, wrong, right) { FLOATS LoadAlign(u, x);
    Mul<float, T::is ? MERGING : MaskMergeMode::ZEROING>(u, u, u, m);  // <- merging
    END }
TYPED(dtype, wrong, right) { FLOATS R<std::conditional_t<T::is, int32_t, float>> w; Duplicate(w, 1);
    Sqrt(w, w, m);  // <- dtype
    END }

KERNEL(scalar_over_padding) { Bench t; auto x = t.New<float>(64), z = t.New<float>(512); Exp(x, x, 64);
    AscendC::Duplicate(z, 0.f, 512); PipeBarrier<PIPE_ALL>();
    __VEC_SCOPE__ { R<float> u; MaskReg m = ALL(float); float* p = (float*)x.GetPhyAddr(); p[0] = 7;
        LocalMemBar<MemType::SCALAR_STORE, MemType::VEC_LOAD>();
        LoadAlign<float, LoadDist::DIST_BRC_B32>(u, p); StoreAlign((float*)z.GetPhyAddr(), u, m); }
    t.Out(c, z, 512); }
__attribute__((noinline)) void Fill(const LocalTensor<float>& x) {
    __VEC_SCOPE__ { R<float> u; MaskReg m = ALL(float); Duplicate(u, 7); StoreAlign((float*)x.GetPhyAddr(), u, m); } }
KERNEL(shared_pools) { Bench t; TBufPool<TPosition::VECCALC> pools[2]; TQue<TPosition::VECOUT, 1> queues[2];
    t.pipe.InitBufPool(pools[0], 256); t.pipe.InitBufPool(pools[1], 256, pools[0]);
    for (int n = 0; n < 2; ++n) pools[n].InitBuffer(queues[n], 1, 256);
    for (int n = 0; n < 8; ++n) { auto x = queues[n % 2].AllocTensor<float>(); Fill(x); t.Out(c + 256 * n, x, 64);
        queues[n % 2].FreeTensor(x); } }
KERNEL(into_spare_ub) { LocalMemAllocator<> ub; auto z = ub.Alloc<float>(512), next = ub.Alloc<float>(8);
    DataCopy(z, Global<float>(a), 512); if (Int(d)) DataCopy(next, Global<float>(a), 8);
    PipeBarrier<PIPE_ALL>(); Fill(z[480]); PipeBarrier<PIPE_ALL>(); DataCopy(Global<float>(c), z, 512); }
KERNEL(in_place) { FLOATS uint32_t n = 500;
    for (int row = 0; row < 12; ++row) { n = 40; m = UpdateMask<float>(n); LoadAlign(u, x + 40 * row);
        Adds(v, u, 1, m); StoreAlign(x + 40 * row, v, m); }
    LocalMemBar<MemType::VEC_STORE, MemType::VEC_LOAD>(); m = ALL(float);
    for (int row = 0; row < 8; ++row) { LoadAlign<float, UPDATE>(u, x, 64); StoreAlign<float, UPDATE>(z, u, 64, m);
        } END }
KERNEL(distant) { FLOATS LoadAlign(u, x); StoreAlign(z, u, m); for (int n = 0; n < 128; ++n) Abs(u, u, m);
    LoadAlign(v, z); StoreAlign(z + 64, v, m); END }
KERNEL(equal_values) { FLOATS Duplicate(u, 3); Duplicate(i, 5); Scatter(z, u, i, m); END }
KERNEL(long_function) { FLOATS R<float> one; Duplicate(one, 1); LoadAlign(u, x);
    for (int n = 0; n < 20000; ++n) { Adds(v, one, n, m); Sub(v, v, one, m); }
    Add(u, u, v, m); PRINTF("%d", 1); Add(u, u, one, m); StoreAlign(z, u, m); END }
KERNEL(marks_outlive_a_print) { FLOATS
    Add(u, v, v, m);  // <- marks_outlive_a_print
    PRINTF("%d", 1); StoreAlign(z, u, m); END }

__simd_vf__ inline void Scale(float* x, float factor, uint16_t repeats) { R<float> u, v; MaskReg m = ALL(float);
    for (uint16_t n = 0; n < repeats; ++n) { LoadAlign(u, x + 64 * n); Muls(v, u, factor, m);
        StoreAlign(x + 64 * n, v, m); } }
KERNEL(ways_to_call) { Bench t; auto x = t.In<float>(a, 512); float* p = (float*)x.GetPhyAddr();
    asc_vf_call<Scale>(p, 2, 8); VF_CALL<Scale>(p, 3, 8); Scale(p, 5, 8); Scale(p, 7, 8);
    x.SetValue(0, x.GetValue(1));
    t.Out(c, x, 512); }
KERNEL(each_core) { Bench t; const int core = GetBlockIdx(); auto x = t.In<float>(a + 256 * core, 64);
    asc_vf_call<Scale>((float*)x.GetPhyAddr(), core, 1); t.Out(c + 256 * core, x, 64); }
"""
)

# The toolkit does not compile these. l and k are 64-bit registers, and w is two of those.
REFUSED = [
    "LocalMemBar<MemType::VEC_LOAD, MemType::VEC_LOAD>()",
    "LocalMemBar<MemType::VEC_ALL, MemType::VEC_LOAD>()",
    "LocalMemBar<MemType::SCALAR_STORE, MemType::SCALAR_LOAD>()",
    "LoadAlign(w, p, CreateAddrReg<int64_t>(0, 64))",
    "Load(w, p)",
    "LoadAlign<int64_t, DataCopyMode::DATA_BLOCK_COPY>(l, p, 1, m)",
    "StoreAlign<int64_t, StoreDist::DIST_PACK_B64>(p, w, m)",
    "LoadUnAlign<float, PostLiteral::POST_MODE_NORMAL>(u, ureg, x, 64)",
    "Interleave(l, k, l, k)",
    "Interleave<int64_t>(m, m, m, m)",
    "Arange<int64_t, IndexOrder::DECREASE_ORDER>(l, 0)",
    "ShiftLefts(i, i, 1, m)",
    "Reduce((R<int16_t>&)h, (R<int16_t>&)h, m)",
    "static constexpr DivSpecificMode exact = {MaskMergeMode::ZEROING, true}; Div<half, &exact>(h, h, h, m)",
    "Cast(u, (R<int32_t>&)i, m)",
    "TRAIT(ZERO, ZEROING, CAST_NONE); Cast<bfloat16_t, float, trait>((R<bfloat16_t>&)h, u, m)",
    "TRAIT(ZERO, ZEROING, UNKNOWN); Cast<half, float, trait>(h, u, m)",
    "TRAIT(ZERO, ZEROING, CAST_FLOOR); Cast<fp8_e5m2_t, float, trait>((R<fp8_e5m2_t>&)h, u, m)",
    "TRAIT(ONE, MERGING, CAST_RINT); Cast<half, float, trait>(h, u, m)",
]
SOURCE += """
#define TRAIT(layout, merging, rounding) \\
    static constexpr CastTrait trait = {RegLayout::layout, SatMode::SAT, MaskMergeMode::merging, RoundMode::rounding}
KERNEL(refused) { static int number; number = Int(d);
    FLOATS R<half> h; R<int64_t> l, k; R<int64_t, 2> w;
    { int64_t* p = (int64_t*)z;
"""
SOURCE += "".join(f"if (number == {n}) {{ {code}; }}  // <- refused {n}\n" for n, code in enumerate(REFUSED))
SOURCE += "} END }"

RULES = {
    "load_alignment": "misaligned",
    "store_alignment": "misaligned",
    **dict.fromkeys(["unprepared", "jumping_load", "unfinished", "jumping_store"], "register-use"),
    **dict.fromkeys(["read_after_write", "other_barrier", "write_after_read", "write_after_write"], "pipe-race"),
    **dict.fromkeys(["scalar_read", "scalar_write", "no_flag"], "pipe-race"),
    **dict.fromkeys(["barrier_for_loads", "barrier_for_scalars", "barrier_for_scalar_loads"], "pipe-race"),
    **dict.fromkeys(["chained_read", "write_after_chain", "helpers", "bare_offset", "early_barrier"], "pipe-race"),
    **dict.fromkeys(["held_back", "long_count"], "register-use"),
    **dict.fromkeys(["past_allocated", "past_static"], "ub-bounds"),
    **dict.fromkeys(["negative_shifts", "negative_shift", "equal_indices"], "register-use"),
    **dict.fromkeys(["two_squeezes", "two_stores", "uncleared"], "register-use"),
    **dict.fromkeys(["long_store", "long_loop", "long_load", "far_gather", "outside_ub"], "ub-bounds"),
    **dict.fromkeys(["unwritten_register", "unwritten_lanes", "stale_register"], "uninitialised"),
    **dict.fromkeys(["merging", "dtype"], "unsupported"),
}
X, INDICES = np.arange(1, 513, dtype=np.float32), np.arange(64, dtype=np.uint32)


@pytest.fixture(scope="module")
def kernels(build_kernels):
    return build_kernels(SOURCE, soc=SOC)


@pytest.mark.parametrize(("name", "kind"), RULES.items())
def test_a_broken_rule_is_found_at_its_line(kernels, name, kind):
    outcome, _ = launch(kernels, f"{name}<wrong>", X, INDICES)
    assert outcome.places == [(kind, kernels.line(name))], str(outcome)
    assert outcome.failed != (name in ("write_after_write", "write_after_chain"))


@pytest.mark.parametrize("name", RULES)
def test_its_twin_is_clean(kernels, name):
    run(kernels, f"{name}<right>", X, INDICES)


@pytest.mark.parametrize("number", range(len(REFUSED)), ids=REFUSED)
def test_what_the_toolkit_lacks_is_refused(kernels, number):
    outcome = kernels.launch("refused", filled(X), filled(X), out(512), number)
    assert outcome.places == [("unsupported", kernels.line(f"refused {number}"))], str(outcome)


@pytest.mark.parametrize(("is_used", "severity"), [(0, "warning"), (1, "error")])
def test_a_store_past_a_static_tensor_is_a_warning_if_nothing_uses_that_memory(kernels, is_used, severity):
    outcome = kernels.launch("into_spare_ub", X, None, out(512), is_used)
    assert [(each.kind, each.severity) for each in outcome.findings] == [("ub-bounds", severity)]


def test_a_scalar_store_replaces_undefined_data(kernels):
    assert run(kernels, "scalar_over_padding")[63] == 7


def test_a_function_serves_whichever_of_two_shared_buffers_is_in_use(kernels):
    assert (run(kernels, "shared_pools") == 7).all()


def test_bytes_that_are_held_back_are_lost(kernels):
    assert np.trim_zeros(launch(kernels, "unfinished<wrong>", X)[1]).tolist() == [*X[:10], *X[:6]]


def test_scalar_code_sees_what_was_stored_before_its_barrier(kernels):
    np.testing.assert_array_equal(run(kernels, "scalar_read<right>", X)[64:128], X[:64] + 1)
    assert run(kernels, "scalar_write<right>", X)[:3].tolist() == [1, 9, 3]


def test_rows_shorter_than_a_register_can_be_updated_in_place(kernels):
    np.testing.assert_array_equal(run(kernels, "in_place", X), X + (np.arange(512) < 480))


def test_a_missing_barrier_is_a_warning_if_much_work_lies_between(kernels):
    assert [(each.kind, each.severity) for each in launch(kernels, "distant", X)[0].findings] == [
        ("pipe-race", "warning")
    ]


def test_equal_values_may_be_scattered_to_one_place(kernels):
    assert run(kernels, "equal_values")[5] == 3


def test_registers_outlast_a_full_tape_and_a_print(kernels):
    np.testing.assert_array_equal(run(kernels, "long_function", X)[:64], X[:64] + 20000)
    outcome, _ = launch(kernels, "marks_outlive_a_print")
    assert outcome.places == [("uninitialised", kernels.line("marks_outlive_a_print"))]


def test_a_function_ends_however_it_was_called(kernels):
    assert run(kernels, "ways_to_call", X).tolist() == [420, *(210 * X[1:])]


def test_cores_share_a_plan_but_not_their_scalars(kernels):
    z = out(512)
    kernels.run("each_core", X, None, z, cores=8)
    np.testing.assert_array_equal(z, X * np.arange(8).repeat(64))


def test_the_profiler_counts_it_as_the_vector_pipes_work(kernels):
    profilers = []

    def make(context):
        profilers.append(Profiler(context))
        return profilers[0]

    kernels.run("ways_to_call", filled(X), None, out(512), observers=[make])
    [cost] = [each for each in profilers[0].profile.costs if each.instruction == "vector function"]
    cycles = 4 * (ASCEND_950.vector_start + (1 + 8 * 3) * ASCEND_950.register_operation)
    assert (cost.pipe, cost.calls, cost.cycles) == (Pipe.V.name, 4, round(cycles))
