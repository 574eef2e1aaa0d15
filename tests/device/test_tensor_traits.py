import numpy as np
import pytest

from opsrepo.toolchain.compiler import CompileError
from tests.support.kernels import out

KERNELS = """
template <class T> using Lite = TensorTrait<T>;
template <uint32_t Value> using Fixed = Std::integral_constant<uint32_t, Value>;

static_assert(is_tensorTrait<Lite<half>>::value && !is_tensorTrait<half>::value && !is_tensorTrait<Shape<int>>::value);
static_assert(std::is_same<PrimT<Lite<half>>, half>::value && std::is_same<PrimT<int>, int>::value);
static_assert(std::is_same<LocalTensor<Lite<float>>::PrimType, float>::value);
static_assert(!std::is_convertible<LocalTensor<Lite<float>>, LocalTensor<float>>::value);
static_assert(!std::is_assignable<GlobalTensor<Lite<float>>&, GlobalTensor<float>>::value);

template <class T>
GlobalTensor<Lite<T>> LiteGlobal(GM_ADDR at) { return Global<T>(at).template ReinterpretCast<Lite<T>>(); }

KERNEL(queued) {
    TPipe pipe;
    TQue<TPosition::VECIN, 1> in;
    TQue<TPosition::VECOUT, 1> results;
    TBuf<> spare;
    pipe.InitBuffer(in, 1, 512), pipe.InitBuffer(results, 1, 256), pipe.InitBuffer(spare, 512);
    GlobalTensor<Lite<float>> from;
    from.SetGlobalBuffer((float*)a, 136);
    auto x = in.AllocTensor<Lite<float>>();
    DataCopy(x, from[8], 128);
    in.EnQue(x);
    x = in.DeQue<Lite<float>>();
    auto work = spare.Get<Lite<float>>();
    uint64_t all[2] = {~0ull, 0};
    Adds(work, x, 3.0f, x.GetSize());
    Muls(work, work, 2.0f, 64, 2, {1, 1, 8, 8});
    Maxs(work, work, 0.0f, all, 2, {1, 1, 8, 8});
    Sub(work, work, x, Int(c));  // <- difference
    auto y = results.AllocTensor<Lite<half>>();
    Cast(y, work, RoundMode::CAST_NONE, 128);
    in.FreeTensor(x), results.EnQue(y);
    y = results.DeQue<Lite<half>>();
    DataCopy(LiteGlobal<half>(b), y, 128);
    results.FreeTensor(y);
}

KERNEL(scalars) {
    Bench t;
    auto x = t.New<int32_t>(8).ReinterpretCast<Lite<int32_t>>();
    DataCopyPad(x, LiteGlobal<int32_t>(a), {1, 20, 0, 0, 0}, DataCopyPadExtParams<int32_t>(true, 0, 3, 6));
    PipeBarrier<PIPE_ALL>();
    x.SetValue(0, x[1].GetValue(0) + x(2) + LiteGlobal<int32_t>(a).GetValue(4));
    ShiftLeft(x, x, 3, 8);
    ShiftRight(x, x, 1, 8, 1, {1, 1, 8, 8});
    t.Out(b, x.ReinterpretCast<int32_t>(), 8);
}

// Only compiled: one of each family that the documentation lists.
void Listed(LocalTensor<Lite<half>> h, LocalTensor<Lite<float>> f, LocalTensor<Lite<uint8_t>> bits,
            LocalTensor<Lite<int32_t>> i, LocalTensor<uint32_t> offsets)
{
    Exp(f, f, 8), Ln(f, f, 8), Abs(f, f, 64, 1, {}), Reciprocal(f, f, 8), Relu(f, f, 8);
    Div(f, f, f, 8), And(i, i, i, 8);
    Mins(f, f, 1.0f, 8), LeakyRelu(h, h, half(1), 8), Adds<Lite<float>, float, false>(f, f, 1.0f, 8);
    AddRelu(f, f, f, 8), MulAddDst(f, h, h, 8), FusedMulAdd(f, f, f, 8), AddReluCast(h, f, f, 8);
    AddDeqRelu(h, i, i, 8);
    Copy(f, f, 64, 1, {1, 1, 8, 8}), DataCopy(f, f, 8), Transpose(h, h), Brcb(f, f, 1, {1, 8});
    Compare(bits, f, f, CMPMODE::LT, 64), Select(f, bits, f, f, SELMODE::VSEL_CMPMASK_SPR, 64), GetCmpMask(bits);
    ReduceSum(f, f, f, 8), ReduceMax(f, f, f, 8), WholeReduceSum(f, f, 64, 1, 1, 1, 8);
    Gather(f, f, offsets, 0, 8), Sort32(f, f, offsets, 1);
    uint64_t kept;
    GatherMask(f, f, 1, false, 0, {1, 1, 8, 8}, kept);
    LocalTensor<Lite<half>> list[16];
    TransDataTo5HD(list, list, {});
    h.SetAddrWithOffset(f, 8);
}

KERNEL(layouts) {
    const auto layout = MakeLayout(MakeShape(10, 20), MakeStride(20, 1));
    auto trait = MakeTensorTrait<float, TPosition::VECIN>(layout);
    LocalTensor<decltype(trait)> tensor;
    tensor.SetTensorTrait(trait);
    trait.SetLayout(MakeLayout(MakeShape(3, 4), MakeStride(1, 3)));
    const auto cast = tensor[8].ReinterpretCast<TensorTrait<half, TPosition::VECIN, decltype(trait)::LiteLayoutType>>();
    printf("%d %d %d", Std::get<1>(trait.GetLayout().GetShape()), Std::get<1>(cast.GetTensorTrait().GetShape()),
           Std::get<0>(tensor.GetStride()));
}

KERNEL(placed) {
    using Cube = Layout<Shape<Fixed<16>, Fixed<16>, Fixed<16>>, Stride<Fixed<0>, Fixed<0>, Fixed<0>>>;
    using Padded = Layout<Shape<Fixed<4>, Fixed<6>>, Stride<Fixed<8>, Fixed<1>>>;
    LocalMemAllocator<> memory;
    auto first = memory.Alloc<TensorTrait<float, TPosition::VECIN, Cube>>();
    auto second = memory.Alloc<TensorTrait<float, TPosition::VECOUT, Padded>>();
    printf("%d %d %d", first.GetSize(), second.GetSize(), memory.GetCurAddr());
    LocalTensor<TensorTrait<float, TPosition::VECCALC, Padded>> third(32768);
    Duplicate(third.ReinterpretCast<float>(), 1.0f, 33);  // <- beyond
}
"""


@pytest.fixture(scope="module")
def kernels(build_kernels):
    return build_kernels(KERNELS)


def test_they_pass_through_queues_copies_and_arithmetic(kernels):
    x, y = np.arange(-68, 68, dtype=np.float32), out(128, np.float16)
    kernels.run("queued", x, y, 128)
    np.testing.assert_array_equal(y, np.maximum((x[8:] + 3) * 2, 0) - x[8:])


def test_they_are_checked_as_other_tensors_are(kernels):
    outcome = kernels.launch("queued", np.zeros(136, np.float32), out(128, np.float16), 136)
    assert ("ub-bounds", kernels.line("difference")) in outcome.places


def test_scalar_access_padding_and_shifts(kernels):
    y = out(8, np.int32)
    kernels.run("scalars", np.int32([1, 2, 3, 4, 5]), y)
    assert y.tolist() == [4 * each for each in (10, 2, 3, 4, 5, 6, 6, 6)]


def test_a_tensor_keeps_its_own_copy_of_the_layout(kernels):
    assert kernels.run("layouts").printed == "4 20 20"


def test_a_constant_layout_gives_the_size(kernels):
    outcome = kernels.launch("placed")
    assert outcome.printed == f"4096 32 {4 * (4096 + 32)}"
    assert outcome.places == [("ub-bounds", kernels.line("beyond"))]


def test_what_the_toolkit_does_not_take_does_not_compile(build_kernels):
    source = """KERNEL(k) { LocalTensor<TensorTrait<float>> x; LocalTensor<float> plain;
Add(x, x, plain, 8);
x.GetShapeInfo();
Tanh(x, x, 8); }"""
    with pytest.raises(CompileError, match="a high-level API takes no TensorTrait") as raised:
        build_kernels(source)
    assert all(f"kernels.cpp:{line}:" in str(raised.value) for line in (2, 3))
