"""Each kernel is run twice: with BAD true it has one fault, and with BAD false it is repaired."""

import gc
import sys
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from opsrepo.device.checks import pipe_race
from opsrepo.device.device import DeviceOptions
from opsrepo.device.observer import Observer
from tests.support.kernels import Workspace, inout, out

MIB = 2**20

KERNELS = """
#define BAD Int(d)
#define X Global<float>(a)
#define Y Global<float>(b)
#define ALL PipeBarrier<PIPE_ALL>()
template <HardEvent event> void Order() { SetFlag<event>(0); WaitFlag<event>(0); }
static void Finish(Bench& t, GM_ADDR a, GM_ADDR b) { t.Out(b, t.In<float>(a, 72), 72); }

KERNEL(last_tile) {
    Bench t;
    auto x = t.New<float>(32);
    for (int at = 0; at < 72; at += 32) {
        DataCopy(x, X[at], BAD ? 32 : min(32, 72 - at));  // <- last_tile
        t.Out(b + 4 * at, x, min(32, 72 - at));
    }
}
KERNEL(into_padding) {
    Bench t;
    auto x = t.In<float>(a, 72);
    Duplicate(t.New<float>(8), 0.0f, 8), ALL;
    DataCopyPad(Y, t.In<float>(a, 72), {1, 288, 0, 0, 0}), ALL;
    if (BAD) DataCopy(Y[72], x, 8);  // <- into_padding
}
KERNEL(scalar_before) {
    for (int i = 0; i < 72; ++i) Y.SetValue(i, X.GetValue(i));
    if (BAD) Y.SetValue(-1, 0);  // <- scalar_before
}
KERNEL(workspace_overrun) {
    Bench t;
    auto x = t.In<float>(a, 72);
    DataCopy(Global<float>(c)[BAD ? 64 : 0], x, 72);  // <- workspace_overrun
    t.Out(b, x, 72);
}
KERNEL(too_many_bytes) {
    Bench t;
    Finish(t, a, b);
    TQue<QuePosition::VECIN, 2> queue;
    t.pipe.InitBuffer(queue, 2, BAD ? 96 * 1024 : 95 * 1024);  // <- too_many_bytes
}
KERNEL(past_buffer) {
    Bench t;
    auto x = t.New<float>(BAD ? 64 : 72);
    Duplicate(x, 1.0f, 72);  // <- past_buffer
    ALL, Finish(t, a, b);
}
KERNEL(scalar_past_buffer) {
    Bench t;
    auto x = t.New<float>(8);
    for (int i = 0; i < 8 + BAD; ++i) x.SetValue(i, i);  // <- scalar_past_buffer
    Finish(t, a, b);
}
KERNEL(shifted_overlap) {
    Bench t;
    auto x = t.New<float>(256);
    Duplicate(x, 1.0f, 256);
    Adds(x[BAD ? 64 : 128], x, 1.0f, 128);  // <- shifted_overlap
    t.Out(b, x, 72);
}
KERNEL(off_boundary) {
    Bench t;
    auto x = t.In<float>(a, 72);
    Abs(x[BAD ? 3 : 8], x[32], 8);  // <- off_boundary
    t.Out(b, x, 72);
}
KERNEL(odd_global) {
    Bench t;
    DataCopy(t.New<float>(8), Global<float>(a + (BAD ? 2 : 4)), 8);  // <- odd_global
    Finish(t, a, b);
}
KERNEL(many_repeats) {
    Bench t;
    auto x = t.New<float>(300 * 64);
    int repeats = BAD ? 300 : 255;
    Duplicate(x, 1.0f, 64, repeats, 1, 8);  // <- many_repeats
    t.Out(b, x, 72);
}
KERNEL(repeats_in_a_byte) {
    Bench t;
    auto x = t.New<float>(300 * 64);
    uint8_t repeats = 300 - 45 * !BAD;
    Duplicate(x, 1.0f, 64, repeats, 1, 8), ALL;
    DataCopy(Y, x[250 * 64], 72);  // <- repeats_in_a_byte
}
KERNEL(long_mask) {
    Bench t;
    auto x = t.New<float>(128);
    Duplicate(x, 1.0f, BAD ? 128 : 64, 2, 1, 8);  // <- long_mask
    t.Out(b, x, 72);
}
KERNEL(wide_padding) {
    Bench t;
    DataCopyPad(t.New<float>(32), X, {1, 4, 0, 0, 0}, {true, 0, uint8_t(8 + BAD), 0});  // <- wide_padding
    Finish(t, a, b);
}
KERNEL(sum_from_nothing) {
    Bench t;
    auto x = t.In<float>(a, 72), sum = t.New<float>(72);
    if (!BAD) Duplicate(sum, 0.0f, 72);
    Add(sum, sum, x, 72);  // <- sum_from_nothing
    Muls(x, sum, 2.0f, 72);
    t.Out(b, x, 72);
}
KERNEL(padding_lanes) {
    Bench t;
    auto x = t.New<float>(128), y = t.New<float>(128);
    auto narrow = t.New<half>(128);
    DataCopy(x, X, BAD ? 64 : 72), ALL;
    Cast(narrow, x, RoundMode::CAST_NONE, 128);  // <- padding_lanes
    Cast(y, narrow, RoundMode::CAST_NONE, 128);
    t.Out(b, y, 72);
}
KERNEL(combined_masks) {
    Bench t;
    auto x = t.New<float>(128), y = t.New<float>(72);
    auto low = t.New<uint16_t>(16), high = t.New<uint16_t>(16);
    DataCopy(x, X, BAD ? 64 : 72), Duplicate(y, 1.0f, 72), ALL;
    const LocalTensor<uint8_t> bits[] = {high.ReinterpretCast<uint8_t>(), low.ReinterpretCast<uint8_t>()};
    for (int i = 0; i < 2; ++i) CompareScalar(bits[i], x, 9.0f, CMPMODE::LT, 128);  // <- combined_masks
    And(low, low, high, 8), Not(low, low, 8), Or(low, low, high, 8);
    Select(y, low, y, 0.0f, SELMODE::VSEL_TENSOR_SCALAR_MODE, 72);
    t.Out(b, y, 72);
}
// Nine bytes of the masks are defined, which ends within a lane of the sum.
KERNEL(added_masks) {
    Bench t;
    auto x = t.New<float>(128), y = t.New<float>(72);
    auto low = t.New<int32_t>(8), high = t.New<int32_t>(8);
    DataCopy(x, X, BAD ? 64 : 72), Duplicate(y, 1.0f, 72), ALL;
    const LocalTensor<uint8_t> bits[] = {high.ReinterpretCast<uint8_t>(), low.ReinterpretCast<uint8_t>()};
    for (int i = 0; i < 2; ++i) CompareScalar(bits[i], x, 9.0f, i ? CMPMODE::LT : CMPMODE::GE, 128);  // <- added_masks
    Add(low, low, high, 4);
    Select(y, bits[1], y, 0.0f, SELMODE::VSEL_TENSOR_SCALAR_MODE, 72);
    t.Out(b, y, 72);
}
KERNEL(through_workspace) {
    Bench t;
    auto x = t.New<float>(72), y = t.New<float>(72);
    DataCopy(x, X, BAD ? 64 : 72), ALL;
    DataCopy(Global<float>(c), x, 72), ALL;  // <- through_workspace
    DataCopy(y, Global<float>(c), 72);
    t.Out(b, y, 72);
}
KERNEL(atomic_onto_nothing) {
    Bench t;
    auto x = t.In<float>(a, 72);
    if (!BAD) t.Out(b, x, 72);
    SetAtomicAdd<float>();
    DataCopy(Y, x, 72);  // <- atomic_onto_nothing
    SetAtomicNone();
}
KERNEL(cleared_by_arithmetic) {
    Bench t;
    auto x = t.New<int32_t>(72);
    Sub(x, x, x, 40), Muls(x[40], x[40], 0, 32);
    if (BAD) { auto y = t.New<float>(8); Sub(x.ReinterpretCast<float>(), y, y, 8); }  // <- cleared_by_arithmetic
    t.Out(b, x, 72);
}
KERNEL(scalar_map) {
    Bench t;
    auto x = t.New<float>(80), y = t.New<float>(80);
    DataCopy(x, X, BAD ? 64 : 72), ALL;
    for (int i = 0; i < 80; ++i) y.SetValue(i, 2 * x.GetValue(i));  // <- scalar_map
    t.Out(b, y, 72);
}
KERNEL(scalar_histogram) {
    Bench t;
    auto bins = t.New<int32_t>(72);
    if (!BAD) for (int i = 0; i < 72; ++i) bins.SetValue(i, 0);
    for (int i = 0; i < 144; ++i) bins.SetValue(i * 5 % 72, bins.GetValue(i * 5 % 72) + 1);  // <- scalar_histogram
    t.Out(b, bins, 72);
}
KERNEL(forgotten_tail) {
    Bench t;
    DataCopy(Y, t.In<float>(a, 72), BAD ? 64 : 72);  // <- forgotten_tail
}
KERNEL(compute_too_soon) {
    Bench t;
    auto x = t.New<float>(72);
    DataCopy(x, X, 72);
    BAD ? Order<HardEvent::V_MTE2>() : Order<HardEvent::MTE2_V>();
    Abs(x, x, 72);  // <- compute_too_soon
    t.Out(b, x, 72);
}
KERNEL(write_during_copy_out) {
    Bench t;
    auto y = t.New<float>(8);
    for (int at = 0; at < 72; at += 8) {
        Duplicate(y, float(at), 8);  // <- write_during_copy_out
        Order<HardEvent::V_MTE3>();
        DataCopy(Y[at], y, 8);  // <- the copy-out
        if (!BAD) Order<HardEvent::MTE3_V>();
    }
}
template <class Queue> void PassThrough(GM_ADDR a, GM_ADDR b) {
    TPipe pipe;
    Queue queue;
    pipe.InitBuffer(queue, 1, 288);
    auto x = queue.template AllocTensor<float>();
    DataCopy(x, X, 72);
    queue.EnQue(x), x = queue.template DeQue<float>();
    DataCopy(Y, x, 72);  // <- wrong_queue
    queue.FreeTensor(x);
}
KERNEL(wrong_queue) {
    if (BAD) return PassThrough<TQue<TPosition::VECIN, 1>>(a, b);
    PassThrough<TQueBind<TPosition::VECIN, TPosition::VECOUT, 1>>(a, b);
}
KERNEL(overlapping_copies) {
    Bench t;
    auto x = t.In<float>(a, 72);
    DataCopy(Y, x, 40);
    if (!BAD) PipeBarrier<PIPE_MTE3>();
    DataCopy(Y[32], x, 40);  // <- overlapping_copies
}
KERNEL(columns) {
    Bench t;
    auto x = t.In<float>(a, 72);
    DataCopyPad(Y, x, {3, 48, 0, 48, 0});
    DataCopyPad(Y[12 - BAD], x, {3, uint32_t(48 + 4 * BAD), 0, uint32_t(48 - 4 * BAD), 0});  // <- columns
}
KERNEL(vector_after_vector) {
    Bench t;
    auto x = t.In<float>(a, 72);
    Abs(x, x, 72);
    if (!BAD) PipeBarrier<PIPE_V>();
    Sqrt(x, x, 72);  // <- vector_after_vector
    t.Out(b, x, 72);
}
KERNEL(scalar_after_vector) {
    Bench t;
    auto x = t.In<float>(a, 72);
    Abs(x, x, 72);
    if (!BAD) Order<HardEvent::V_S>();
    PRINTF("%f", x.GetValue(3));  // <- scalar_after_vector
    t.Out(b, x, 72);
}
KERNEL(copy_after_scalar_write) {
    Bench t;
    auto x = t.New<float>(72);
    for (int i = 0; i < 72; ++i) Global<float>(c).SetValue(i, i);
    if (!BAD) DataCacheCleanAndInvalid<float, CacheLine::ENTIRE_DATA_CACHE>(Global<float>(c));
    DataCopy(x, Global<float>(c), 72);  // <- copy_after_scalar_write
    t.Out(b, x, 72);
}
KERNEL(stale_scalar) {
    Bench t;
    Finish(t, a, b);
    PRINTF("%f", Y.GetValue(0));
    Finish(t, a, b);
    if (!BAD) DataCacheCleanAndInvalid<float, CacheLine::SINGLE_CACHE_LINE>(Y);
    PRINTF("%f", Y.GetValue(0));  // <- stale_scalar
}
KERNEL(cores_share_a_tail) {
    Bench t;
    auto x = t.New<float>(40);
    Duplicate(x, float(GetBlockIdx()), 40), ALL;
    uint32_t bytes = BAD && GetBlockIdx() == 0 ? 160 : 144;
    DataCopyPad(Y[36 * GetBlockIdx()], x, {1, bytes, 0, 0, 0});  // <- cores_share_a_tail
}
KERNEL(cores_agree) {
    Bench t;
    auto x = t.In<float>(a, 72);
    if (BAD || GetBlockIdx() == 0) DataCopy(Y, x, 72);  // <- cores_agree
}
KERNEL(read_without_barrier) {
    Bench t;
    auto x = t.In<float>(a, 72);
    if (GetBlockIdx() == 0) t.Out(c, x, 72);
    if (!BAD) SyncAll();
    if (GetBlockIdx() == 1) DataCopy(x, Global<float>(c), 72), t.Out(b, x, 72);  // <- read_without_barrier
}
KERNEL(clear_then_accumulate) {
    Bench t;
    auto x = t.In<float>(a, 72);
    if (GetBlockIdx() == 0) t.Out(b, x, 72);
    if (!BAD) SyncAll();
    SetAtomicAdd<float>(), DataCopy(Y, x, 72), SetAtomicNone();  // <- clear_then_accumulate
}
KERNEL(shared_cache_line) {
    int split = BAD ? 36 : 32;
    int end = GetBlockIdx() ? 72 : split;
    for (int i = GetBlockIdx() * split; i < end; ++i) Y.SetValue(i, i);  // <- shared_cache_line
}
KERNEL(unflushed_scalar) {
    Bench t;
    auto mailbox = Global<float>(c);
    if (GetBlockIdx() == 0) mailbox.SetValue(0, 1), Finish(t, a, b);
    if (!BAD) DataCacheCleanAndInvalid<float, CacheLine::SINGLE_CACHE_LINE>(mailbox);
    SyncAll();
    PRINTF("%f", mailbox.GetValue(0));  // <- unflushed_scalar
}
struct Queued : Bench {
    TQue<QuePosition::VECIN, 1> queue;
    Queued(GM_ADDR a, GM_ADDR b, int buffers) { Finish(*this, a, b), pipe.InitBuffer(queue, buffers, 32); }
    LocalTensor<float> Take() { return queue.AllocTensor<float>(); }  // <- none_free
    void Drop() { queue.FreeTensor(queue.DeQue<float>()); }  // <- empty_queue
};
KERNEL(none_free) {
    Queued t(a, b, BAD ? 1 : 2);
    auto x = t.Take(), y = t.Take();
    t.queue.FreeTensor(x), t.queue.FreeTensor(y);
}
KERNEL(empty_queue) {
    Queued t(a, b, 1);
    if (!BAD) t.queue.EnQue(t.Take());
    t.Drop();
}
KERNEL(full_queue) {
    Queued t(a, b, 2);
    t.queue.EnQue(t.Take());
    if (!BAD) t.Drop();
    t.queue.EnQue(t.Take());  // <- full_queue
    while (t.queue.HasTensorInQue()) t.Drop();
}
KERNEL(use_after_free) {
    Queued t(a, b, 1);
    auto x = t.Take();
    if (BAD) t.queue.FreeTensor(x);
    Duplicate(x, 0.0f, 8);  // <- use_after_free
    if (!BAD) t.queue.FreeTensor(x);
}
KERNEL(double_free) {
    Queued t(a, b, 1);
    auto x = t.Take();
    for (int i = 0; i <= BAD; ++i) t.queue.FreeTensor(x);  // <- double_free
}
KERNEL(leak) {
    Queued t(a, b, 1);
    auto x = t.queue.AllocTensor<float>();  // <- leak
    if (!BAD) t.queue.FreeTensor(x);
}
KERNEL(left_in_queue) {
    Queued t(a, b, 1);
    t.queue.EnQue(t.Take());  // <- left_in_queue
    if (!BAD) t.Drop();
}
KERNEL(no_init_buffer) {
    Queued t(a, b, 1);
    TQue<QuePosition::VECIN, 1> forgotten;
    auto& queue = BAD ? forgotten : t.queue;
    queue.FreeTensor(queue.AllocTensor<float>());  // <- no_init_buffer
}
KERNEL(last_double_buffered_iteration) {
    Bench t;
    auto y = t.New<float>(16);
    for (int i = 0; i < 9; ++i) {
        if (i >= 2) WaitFlag<HardEvent::MTE3_V>(i % 2);
        Duplicate(y[i % 2 * 8], 1.0f, 8), Order<HardEvent::V_MTE3>();
        DataCopy(Y[8 * i], y[i % 2 * 8], 8);
        SetFlag<HardEvent::MTE3_V>(i % 2);  // <- last_double_buffered_iteration
    }
    WaitFlag<HardEvent::MTE3_V>(1);
    if (!BAD) WaitFlag<HardEvent::MTE3_V>(0);
}
KERNEL(set_twice) {
    Queued t(a, b, 1);
    TEventID first = BAD ? t.pipe.FetchEventID(HardEvent::V_S) : t.pipe.AllocEventID<HardEvent::V_S>();
    TEventID second = GetTPipePtr()->FetchEventID(HardEvent::V_S);
    SetFlag<HardEvent::V_S>(first);
    SetFlag<HardEvent::V_S>(second);  // <- set_twice
    WaitFlag<HardEvent::V_S>(first);
    if (!BAD) WaitFlag<HardEvent::V_S>(second);
}
KERNEL(wait_alone) {
    Queued t(a, b, 1);
    if (!BAD) set_flag(PIPE_MTE2, PIPE_V, EVENT_ID1);
    wait_flag(PIPE_MTE2, PIPE_V, EVENT_ID1);  // <- wait_alone
}
KERNEL(ids_exhausted) {
    Queued t(a, b, 1);
    for (int i = 0; i < 9; ++i) {
        TEventID id = t.pipe.AllocEventID<HardEvent::V_S>();  // <- ids_exhausted
        if (!BAD) t.pipe.ReleaseEventID<HardEvent::V_S>(id);
    }
}
KERNEL(early_return) {
    Bench t;
    if (GetBlockIdx() == 0) Finish(t, a, b);
    if (BAD && GetBlockIdx() == 1) return;
    SyncAll();  // <- early_return
}
KERNEL(more_blocks_than_cores) {
    Bench t;
    if (GetBlockIdx() == 0) Finish(t, a, b);
    if (BAD) SyncAll();  // <- more_blocks_than_cores
}
KERNEL(dirty_counters) {
    Bench t;
    auto zeros = t.New<int32_t>(16);
    Duplicate(zeros, 0, 16);
    if (GetBlockIdx() == 0) Finish(t, a, b), t.Out(c, zeros, BAD ? 8 : 16);
    SyncAll(Global<int32_t>(c), zeros);  // <- dirty_counters
}
KERNEL(scripted) {
    Bench t;
    auto x = t.In<float>(a, 72);
    pipe_t pipes[] = {PIPE_V, PIPE_MTE2, PIPE_MTE3};
    for (int i = 1; i < Int(d); i += 3) {
        int64_t what = Int(d, i), first = Int(d, i + 1), second = Int(d, i + 2);
        if (what == 0) Abs(x[8 * first], x[8 * second], 8);
        if (what == 1) DataCopy(x[8 * first], X, 8);
        if (what == 2) DataCopy(Y[8 * first], x[8 * second], 8);
        if (what == 3) set_flag(pipes[first], pipes[second], 0), wait_flag(pipes[first], pipes[second], 0);
        if (what == 4) pipe_barrier(pipes[first]);
    }
}
KERNEL(integer_exp) {
    Bench t;
    auto x = t.In<float>(a, 72);
    if (BAD) Exp(x.ReinterpretCast<int32_t>(), x.ReinterpretCast<int32_t>(), 72);  // <- integer_exp
    t.Out(b, x, 72);
}
KERNEL(empty_tensor) {
    Queued t(a, b, 1);
    volatile int64_t length = !BAD, total = 7;
    PRINTF("%d", total / length);  // <- empty_tensor
}

KERNEL(legal_habits) {
    TPipe pipe;
    TBuf<> nothing;
    TQue<QuePosition::VECIN, 2> in;
    TQue<QuePosition::VECOUT, 2> results;
    pipe.InitBuffer(nothing, 0), pipe.InitBuffer(in, 2, 32), pipe.InitBuffer(results, 2, 32);
    for (int at = 8 * GetBlockIdx(); at < 72; at += 8 * GetBlockNum()) {
        auto x = in.AllocTensor<float>();
        DataCopy(x, X[at], 8), DataCopy(nothing.Get<float>(), X[1000], 0);
        DataCopyPad(nothing.Get<float>(), X[1000], {1, 0, 0, 0, 0}, {});
        in.EnQue(x), x = in.DeQue<float>();
        TBuf<> late;
        pipe.InitBuffer(late, 32);
        auto y = results.AllocTensor<float>();
        Abs(late.Get<float>(), x, 8), Adds(y, late.Get<float>(), 1.0f, 8), Abs(nothing.Get<float>(), x, 0);
        in.FreeTensor(x), results.EnQue(y), y = results.DeQue<float>();
        DataCopy(Y[at], y, 8);
        results.FreeTensor(y);
    }
}
KERNEL(rubbish_overwritten) {
    Bench t;
    t.Out(b, t.New<float>(72), 72);
    Finish(t, a, b);
}
KERNEL(raw_pointers) {
    Bench t;
    auto x = t.New<int32_t>(64);
    for (int i = 0; i < 64; ++i) reinterpret_cast<__ubuf__ int32_t*>(x.GetPhyAddr())[i] = -i;
    t.Out(b, x, 64);
    for (int i = 64; i < 72; ++i) reinterpret_cast<__gm__ float*>(b)[i] = 1;
}
KERNEL(raw_loop) {
    for (int i = 0; i < Int(d); ++i) reinterpret_cast<__gm__ float*>(b)[i] = i;
}
KERNEL(ordered_by_a_scalar_read) {
    Bench t;
    auto x = t.New<float>(72);
    DataCopy(x, X, 72);
    Muls(x, x, x.GetValue(0), 72);
    t.Out(b, x, 72);
}
KERNEL(recurrence) {
    Bench t;
    auto x = t.New<float>(72);
    for (int i = 0; i < 72; ++i) x(i) = i ? x.GetValue(i - 1) + 1 : 0;
    t.Out(b, x, 72);
}
KERNEL(long_loop) {
    Bench t;
    auto x = t.New<float>(16);
    for (int i = 0; i < Int(d); ++i) {
        DataCopy(x, X[i % 9 * 8], 8), Order<HardEvent::MTE2_V>();
        Muls(x, x, float(i), 16), Order<HardEvent::V_MTE3>();
        DataCopy(Global<float>(c)[16 * GetBlockIdx()], x, 16), Order<HardEvent::MTE3_MTE2>();
    }
    if (GetBlockIdx() == 0) ALL, Finish(t, a, b);
}
KERNEL(long_loop_with_no_waits) {
    Bench t;
    auto x = t.In<float>(a, 72), y = t.New<float>(8);
    for (int i = 0; i < Int(d); ++i) {
        DataCopy(Global<float>(c)[8 * (Int(d) * GetBlockIdx() + i)], x, 8);
        Abs(y, x, 8), PipeBarrier<PIPE_V>();
        if (i % 150 == 0) Order<HardEvent::MTE3_MTE2>();
    }
    if (GetBlockIdx() == 0) ALL, Finish(t, a, b);
}
// Between the first copy and its rival lie 1,000 others. BAD is 2 for a rival on the same pipe.
KERNEL(distant) {
    Bench t;
    auto x = t.New<float>(72), others = t.New<float>(8000), y = t.New<float>(72);
    DataCopy(x, X, 72);
    if (!BAD) SetFlag<HardEvent::MTE2_V>(0);
    for (int i = 0; i < 1000; ++i) DataCopy(others[8 * i], X, 8);
    if (!BAD) WaitFlag<HardEvent::MTE2_V>(0);
    if (BAD == 2) DataCopy(x, X, 72), ALL;  // <- distant_on_one_pipe
    Abs(y, x, 72);  // <- distant
    t.Out(b, y, 72);
}
KERNEL(atomic_left_on) {
    Bench t;
    Finish(t, a, b);
    SetAtomicMax<float>();  // <- atomic_left_on
    if (!BAD) SetAtomicNone();
}
KERNEL(makes_nan) {
    Bench t;
    auto x = t.New<float>(128);
    DataCopy(x, X, 72), ALL;  // <- brings
    Adds(x, x, -3.0f, 128);
    Sqrt(x, x, 128);  // <- makes_nan
    Ln(x, x, 128);  // <- makes_infinity
    t.Out(b, x, 72);
}
"""

TWO_CORES = {"cores": 2}
MANUAL = {"auto_sync": False}
FAULTS = [
    ("last_tile", "gm-bounds", "error", "reads up to 96 bytes past the end of 'a'", {}),
    ("into_padding", "gm-bounds", "warning", "inside aclrtMalloc's padding", {}),
    ("scalar_before", "gm-bounds", "error", "SetValue writes up to 4 bytes before the start of 'b'", {}),
    ("workspace_overrun", "gm-bounds", "error", "256 bytes past the end of the workspace", {}),
    ("distant", "pipe-race", "error", "Abs reads UB that an earlier DataCopy may still be writing", {}),
    ("atomic_left_on", "event", "warning", "SetAtomicMax is still in force", {}),
    ("too_many_bytes", "ub-overflow", "error", "   98,592    98,304  VECIN ", {}),
    ("past_buffer", "ub-bounds", "error", "dst covers bytes 0 to 288 of a buffer of 256", {}),
    ("scalar_past_buffer", "ub-bounds", "error", "SetValue covers bytes 0 to 36 of a buffer of 32", {}),
    ("shifted_overlap", "ub-bounds", "error", "one repeat reads what an earlier one wrote", {}),
    ("off_boundary", "misaligned", "error", "Abs's dst starts 12 bytes past a 32-byte boundary", {}),
    ("odd_global", "misaligned", "error", "2 bytes past a 4-byte boundary", {}),
    ("many_repeats", "truncated-count", "error", "repeatTime is 300, but the parameter has eight bits, so 44", {}),
    ("repeats_in_a_byte", "uninitialised", "error", "reads UB that was never written", {}),
    ("long_mask", "truncated-count", "error", "mask is 128, outside its range 0..64", {}),
    ("wide_padding", "truncated-count", "error", "rightPadding is 9", {}),
    ("sum_from_nothing", "uninitialised", "error", "Add's src0 reads UB that was never written", {}),
    ("padding_lanes", "uninitialised", "error", "from byte 256 of 'b'", {}),
    ("combined_masks", "uninitialised", "error", "from byte 256 of 'b'", {}),
    ("added_masks", "uninitialised", "error", "from byte 256 of 'b'", {}),
    ("through_workspace", "uninitialised", "error", "it reaches 'b'", {}),
    ("atomic_onto_nothing", "uninitialised", "error", "accumulates onto global memory", {}),
    ("cleared_by_arithmetic", "uninitialised", "error", "reads UB that was never written", {}),
    ("scalar_map", "uninitialised", "error", "GetValue reads UB", {}),
    ("scalar_histogram", "uninitialised", "error", "GetValue reads UB", {}),
    ("forgotten_tail", "unwritten-output", "error", "8 of the 72 elements of 'b'\n    the first is element 64", {}),
    ("compute_too_soon", "pipe-race", "error", "HardEvent::MTE2_V", {}),
    ("write_during_copy_out", "pipe-race", "error", "HardEvent::MTE3_V", {}),
    ("wrong_queue", "pipe-race", "error", "HardEvent::MTE2_MTE3", {}),
    ("overlapping_copies", "pipe-race", "error", "PipeBarrier<PIPE_MTE3>", {}),
    ("columns", "pipe-race", "error", "writes global memory", {}),
    ("vector_after_vector", "pipe-race", "error", "PipeBarrier<PIPE_V>() (auto-sync is off)", MANUAL),
    ("scalar_after_vector", "pipe-race", "error", "HardEvent::V_S", MANUAL),
    ("copy_after_scalar_write", "pipe-race", "error", "this core's scalar cache", {}),
    ("stale_scalar", "pipe-race", "warning", "old value from the scalar cache", {}),
    ("cores_share_a_tail", "core-overlap", "error", "writes byte 144 of 'b', which core 0 writes", TWO_CORES),
    ("cores_agree", "core-overlap", "warning", "the same values", TWO_CORES),
    ("read_without_barrier", "core-overlap", "error", "reads byte 0 of the workspace", TWO_CORES),
    ("clear_then_accumulate", "core-overlap", "error", "with no SyncAll between", TWO_CORES),
    ("shared_cache_line", "core-overlap", "error", "cache line of byte 144 of 'b'", TWO_CORES),
    ("unflushed_scalar", "core-overlap", "error", "another core's scalar cache", TWO_CORES),
    ("none_free", "queue", "error", "would wait for ever", {}),
    ("empty_queue", "queue", "error", "DeQue on an empty queue", {}),
    ("full_queue", "queue", "error", "its depth is 1", {}),
    ("use_after_free", "queue", "error", "after FreeTensor", {}),
    ("double_free", "queue", "error", "already free", {}),
    ("leak", "queue", "warning", "never freed", {}),
    ("left_in_queue", "queue", "error", "never dequeued", {}),
    ("no_init_buffer", "queue", "error", "InitBuffer was not called", {}),
    ("last_double_buffered_iteration", "event", "error", "SetFlag on MTE3_V id 0 has no WaitFlag", {}),
    ("set_twice", "event", "error", "set again", {}),
    ("wait_alone", "event", "error", "MTE2_V id 1 has no SetFlag", {}),
    ("ids_exhausted", "event", "error", "all 8 ids of V_S", {}),
    ("early_return", "deadlock", "error", "only 2 of 3 cores reach this SyncAll; missing: 1", {"cores": 3}),
    ("more_blocks_than_cores", "deadlock", "error", "runs only 48 at once", {"cores": 49}),
    ("dirty_counters", "deadlock", "warning", "not zeroed", TWO_CORES),
    ("integer_exp", "unsupported", "error", "Exp does not take int32", {}),
    ("empty_tensor", "kernel-fault", "error", "divided an integer by zero", {}),
]


@pytest.fixture(scope="module")
def kernels(build_kernels):
    return build_kernels(KERNELS)


def launch(kernels, name, bad=False, x=None, y=None, workspace=16 * MIB + 288, **options):
    x = np.arange(72, dtype=np.float32) if x is None else x
    return kernels.launch(name, x, out(72) if y is None else y, Workspace(workspace), int(bad), **options)


@pytest.mark.parametrize(("name", "kind", "severity", "words", "options"), FAULTS, ids=[fault[0] for fault in FAULTS])
def test_the_fault_is_found_at_its_line_and_its_twin_is_silent(kernels, name, kind, severity, words, options):
    faulty = launch(kernels, name, True, **options)
    assert faulty.places == [(kind, kernels.line(name))], str(faulty)
    assert (faulty.findings[0].severity, faulty.failed) == (severity, severity == "error")
    assert words in str(faulty)
    assert str(launch(kernels, name, False, **options)) == ""


@pytest.mark.parametrize("cores", [1, 4, 100])
def test_legal_habits_are_silent(kernels, cores):
    y = out(72)
    assert str(launch(kernels, "legal_habits", y=y, cores=cores)) == ""
    assert y.tolist() == list(range(1, 73))


@pytest.mark.parametrize("name", ["rubbish_overwritten", "raw_pointers", "ordered_by_a_scalar_read", "recurrence"])
def test_what_only_looks_wrong_is_silent(kernels, name):
    assert str(launch(kernels, name)) == ""


@pytest.mark.parametrize("name", ["vector_after_vector", "scalar_after_vector"])
def test_auto_sync_supplies_these_orders(kernels, name):
    assert str(launch(kernels, name, True)) == ""


@pytest.mark.parametrize(
    ("count", "failed", "words"),
    [
        (70, True, "[unwritten-output] no core writes 2 of the 72 elements of 'b'"),
        (73, False, "[gm-bounds] a raw pointer writes up to 4 bytes past the end of 'b'"),
        (100, True, "[gm-bounds] a raw pointer writes up to 112 bytes past the end of 'b'"),
    ],
)
def test_a_raw_pointer_loop_of_the_wrong_length_is_found(kernels, count, failed, words):
    outcome = launch(kernels, "raw_loop", count)
    assert (len(outcome.findings), outcome.failed, words in str(outcome)) == (1, failed, True), str(outcome)
    assert str(launch(kernels, "raw_loop", 72)) == ""


def test_a_race_names_both_lines(kernels):
    other = f"that is on MTE3, at kernels.cpp:{kernels.line('the copy-out')}"
    assert other in str(launch(kernels, "write_during_copy_out", True))


def test_an_overrun_leaves_the_outputs_right(kernels):
    y = out(72)
    assert launch(kernels, "workspace_overrun", True, y=y).failed
    assert y.tolist() == list(range(72))


@pytest.mark.parametrize("asked", [0, 288])
def test_a_workspace_without_the_systems_part_has_no_room(kernels, asked):
    outcome = launch(kernels, "workspace_overrun", workspace=asked)
    assert outcome.places == [("gm-bounds", kernels.line("workspace_overrun"))]
    assert f"tiling asked for {asked} bytes" in str(outcome)


def test_repeats_across_cores_and_iterations_are_one_finding(kernels):
    [finding] = launch(kernels, "last_tile", True, cores=5, options=DeviceOptions(frozenset(["gm-bounds"]))).findings
    assert finding.details[-1] == "on core 0 and 4 more"


def test_checks_can_be_narrowed_or_turned_off(kernels):
    for checks in ("off", "queue, Pipe-Race"):
        options = DeviceOptions.from_environment({"OPSREPO_CHECKS": checks})
        assert not launch(kernels, "last_tile", True, options=options).findings
        assert not launch(kernels, "many_repeats", True, options=options).findings
        assert launch(kernels, "wrong_queue", True, options=options).failed == (checks != "off")


def test_a_tensor_that_is_updated_need_not_be_filled(kernels):
    assert str(launch(kernels, "forgotten_tail", True, y=inout(np.zeros(72, np.float32)))) == ""


def test_the_first_nan_is_traced_past_poisoned_padding(kernels):
    tracing = DeviceOptions(trace_nan=True)
    assert not launch(kernels, "makes_nan").findings
    made = launch(kernels, "makes_nan", options=tracing)
    assert made.places == [("nan", kernels.line(mark)) for mark in ("makes_nan", "makes_infinity")]
    assert "Sqrt makes the first nan\n    in element 0, from -3" in str(made)
    brought = launch(kernels, "makes_nan", x=np.full(72, np.inf, np.float32), options=tracing)
    assert brought.places == [("nan", kernels.line("brings"))]


def test_a_distant_race_within_one_pipe_is_a_warning(kernels):
    outcome = launch(kernels, "distant", 2)
    assert (outcome.places, outcome.failed) == ([("pipe-race", kernels.line("distant_on_one_pipe"))], False)


@pytest.mark.parametrize("auto_sync", [True, False])
@pytest.mark.parametrize("kernel", ["long_loop", "long_loop_with_no_waits"])
def test_history_does_not_grow_with_a_loop(kernels, kernel, auto_sync):
    def live_objects(iterations):
        counts = []

        class Census(Observer):
            def core_finished(self, core):
                counts.append(sys.getallocatedblocks())

        options = {"cores": 2, "auto_sync": auto_sync, "workspace": 17 * MIB, "observers": [Census]}
        gc.collect()
        before = sys.getallocatedblocks()
        assert str(launch(kernels, kernel, iterations, **options)) == ""
        return max(counts) - before

    live_objects(320)
    assert live_objects(3200) - live_objects(320) < 300


def has_race(script):
    """By sets of predecessors. Steps 0 to 2 are an instruction on V, MTE2 or MTE3; 3 is a flag; 4 is a barrier."""
    issued, done_before = [], [set(), set(), set()]
    for what, first, second in script:
        if what >= 3:
            finished = done_before[first] | {number for number, (pipe, _, _) in enumerate(issued) if pipe == first}
            done_before[second if what == 3 else first] |= finished
            continue
        written, read = ("gm" if what == 2 else "ub", first), None if what == 1 else ("ub", second)
        for number, (pipe, its_written, its_read) in enumerate(issued):
            conflict = its_written in (written, read) or (its_read == written and pipe != what)
            if conflict and number not in done_before[what]:
                return True
        issued.append((what, written, read))
    return False


@settings(max_examples=200)
@given(st.lists(st.tuples(st.sampled_from([0, 1, 2, 3, 3, 3, 4]), st.integers(0, 2), st.integers(0, 2)), min_size=4))
def test_races_are_those_of_the_happens_before_graph(kernels, script):
    words = [3 * len(script), *(word for step in script for word in step)]
    only_races = DeviceOptions(frozenset(["pipe-race"]))
    arguments = np.zeros(72, np.float32), out(72), None, words
    outcome = kernels.launch("scripted", *arguments, auto_sync=False, options=only_races)
    assert outcome.failed == has_race(script)
    with mock.patch.multiple(pipe_race, DEPTH=0, _FOLD_EVERY=1):
        folded = kernels.launch("scripted", *arguments, auto_sync=False, options=only_races)
    assert bool(folded.findings) == has_race(script)
