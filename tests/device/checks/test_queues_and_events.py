"""Misuse of queues and of event flags."""

import pytest

from tests.support.faults import PRELUDE, assert_found_and_twin_silent, each_fault

KERNELS = """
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
KERNEL(atomic_left_on) {
    Bench t;
    Finish(t, a, b);
    SetAtomicMax<float>();  // <- atomic_left_on
    if (!BAD) SetAtomicNone();
}
"""
FAULTS = [
    ("atomic_left_on", "event", "warning", "SetAtomicMax is still in force", {}),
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
]


@pytest.fixture(scope="module")
def kernels(build_kernels):
    return build_kernels(PRELUDE + KERNELS)


@each_fault(FAULTS)
def test_the_fault_is_found_at_its_line_and_its_twin_is_silent(kernels, fault):
    assert_found_and_twin_silent(kernels, *fault)
