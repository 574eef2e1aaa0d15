"""What shipped kernels use beyond the documented interface."""

import numpy as np
import pytest

from tests.support.kernels import inout, out

KERNELS = """
#include "basic_api/kernel_vec_intf.h"
#include "impl/dav_c220/kernel_operator_reg_others_impl.h"
#include "lib/math/kernel_operator_cos_intf.h"
#include "lib/softmax/kernel_operator_softmax_flashv2_intf.h"
#include "lib/matmul_intf.h"

template <class T> T* Raw(const LocalTensor<T>& tensor) { return (T*)tensor.GetPhyAddr(); }

KERNEL(raw_layer) {
    InitDump(false, 0);
    static_assert(ReduceLastND{1, 2, 3, 4, 5, 6}.srcK == 4);
    Bench t;
    float *x = Raw(t.New<float>(16)), *y = Raw(t.New<float>(16));
    DataCopyPadGm2UBImpl(x, (float*)a, {1, 13 * 4, 0, 0, 0}, DataCopyPadExtParams<float>{true, 0, 3, 7.f});
    PipeBarrier<PIPE_ALL>();
    MulsImpl(y, x, 2.f, 16);
    PipeBarrier<PIPE_V>();
    AscendCUtils::SetMask<float>(16);
    vaxpy(y, x, 3.f, 1, 1, 1, 8, 8);
    PipeBarrier<PIPE_V>();
    vmla(y, x, x, 1, 1, 1, 1, 8, 8, 8);
    PipeBarrier<PIPE_ALL>();
    if (Int(c)) set_atomic_f32(), set_atomic_add();
    DataCopyUB2GMImpl((float*)b, y, {1, 2, 0, 0});
    set_atomic_none();
}
KERNEL(raw_overrun) {
    Bench t;
    DataCopyUB2GMImpl((float*)b, Raw(t.In<float>(a, 16)), {1, 2, 0, 0});  // <- overrun
}
KERNEL(raw_transpose) {
    Bench t;
    auto x = t.In<half>(a, 256), y = t.New<half>(256);
    half *to[16], *from[16];
    for (int row = 0; row < 16; ++row) to[row] = Raw(y[16 * row]), from[row] = Raw(x[16 * row]);
    TransDataTo5HDImpl(to, from, TransDataTo5HDParams(false, false, 1, 0, 0));
    t.Out(b, y, 256);
}

using Unary = void(const LocalTensor<float>&, const LocalTensor<float>&, const int32_t&);
using Masked = void (*)(const LocalTensor<float>&, const LocalTensor<float>&, const LocalTensor<float>&, uint64_t,
                        uint8_t, const BinaryRepeatParams&);
template <Unary* function> void Apply(const LocalTensor<float>& y, const LocalTensor<float>& x, int count) {
    function(y, x, count);  // <- through a pointer
}
KERNEL(pointers) {
    Bench t;
    auto x = t.In<float>(a, 8), y = t.New<float>(8);
    Apply<Abs>(y, x, Int(c));
    Masked subtract = Sub<float, true>, multiply = Mul<float>;
    for (Masked each : {subtract, multiply}) PipeBarrier<PIPE_V>(), each(y, y, x, 8, 1, {});
    t.Out(b, y, 8);
}

constexpr TQueConfig config = GetTQueConfig(0);
KERNEL(handles) {
    Bench t;
    TQue<TPosition::VECIN, 1, &config> queue;
    t.pipe.InitBuffer(queue, 1, 32);
    auto x = queue.AllocTensor<float>();
    DataCopy(x, Global<float>(a), 8);
    queue.EnQue(x.GetBufferHandle());
    TBufHandle handle = queue.DeQue();
    LocalTensor<float> same, byHand;
    same.SetAddr(queue.GetBufferAddr(handle));
    byHand.address_.logicPos = uint8_t(TPosition::VECCALC);
    byHand.InitBuffer(1024, 8);
    ReduceSum(byHand, same, byHand, 8);
    PipeBarrier<PIPE_ALL>();
    uint64_t bits = GetAccVal();
    byHand.SetValue(1, *reinterpret_cast<float*>(&bits) + block_idx + block_num);
    queue.FreeBuffer(handle);
    t.Out(b, byHand, 2);
}

KERNEL(flags) {
    Bench t;
    t.Out(b + 32 * block_idx, t.In<float>(a + 32 * block_idx, 8), 8);
    ffts_cross_core_sync(PIPE_MTE3, GetffstMsg(0, 5));
    wait_flag_dev(5);
    t.Out(c + 32 * block_idx, t.In<float>(b + 32 * (1 - block_idx), 8), 8);
}
"""


@pytest.fixture(scope="module")
def kernels(build_kernels):
    return build_kernels(f"#include <initializer_list>{KERNELS}", flags=())


@pytest.mark.parametrize("atomic", [0, 1])
def test_the_raw_layer_computes_what_the_public_one_does(kernels, atomic):
    x, y = np.arange(13, dtype=np.float32), inout(np.full(16, 100, np.float32))
    kernels.run("raw_layer", x, y, atomic)
    padded = np.append(x, [7] * 3)
    np.testing.assert_array_equal(y, 5 * padded + padded**2 + 100 * atomic)


def test_and_is_checked_at_the_kernels_own_line(kernels):
    result = kernels.launch("raw_overrun", np.ones(16, np.float32), out(8))
    assert result.places == [("gm-bounds", kernels.line("overrun"))]


def test_lists_of_pointers_are_transposed(kernels):
    x, y = np.arange(256, dtype=np.float16).reshape(16, 16), out((16, 16), np.float16)
    kernels.run("raw_transpose", x, y)
    np.testing.assert_array_equal(y, x.T)


def test_an_instruction_can_be_a_function_pointer(kernels):
    x, y = np.arange(-4, 4, dtype=np.float32), out(8)
    kernels.run("pointers", x, y, 8)
    np.testing.assert_array_equal(y, (abs(x) - x) * x)
    assert ("ub-bounds", kernels.line("through a pointer")) in kernels.launch("pointers", x, y, 64).places


def test_buffer_handles_and_tensors_made_by_hand(kernels):
    y = out(2)
    kernels.run("handles", np.arange(8, dtype=np.float32), y)
    assert y.tolist() == [28, 29]


def test_the_intrinsic_flags_order_cores(kernels):
    x, swapped = np.arange(16, dtype=np.float32).reshape(2, 8), out((2, 8))
    kernels.run("flags", x, out(16), swapped, cores=2)
    np.testing.assert_array_equal(swapped, x[::-1])
