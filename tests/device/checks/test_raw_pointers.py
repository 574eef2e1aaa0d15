"""What kernels do through `__gm__` and `__ubuf__` pointers is seen by every checker, under both compilers."""

import shutil

import numpy as np
import pytest

from opsrepo.toolchain.compiler import Compiler
from tests.support.kernels import Kernels, TilingData, inout, out

KERNELS = """
#define GM(T, pointer) reinterpret_cast<__gm__ T*>(pointer)
#define UB(tensor) reinterpret_cast<__ubuf__ int32_t*>(tensor.GetPhyAddr())

void Fill(__ubuf__ int32_t* at, int count) {
    for (int i = 0; i < count; ++i) at[i] = i;  // <- fill
}

KERNEL(doubled) {
    for (int i = 0; i < Int(d, 0); i += Int(d, 1)) {
        const int32_t value = GM(int32_t, a)[i];  // <- read
        GM(int32_t, b)[i] = 2 * value;  // <- write
    }
}
__attribute__((noinline)) half Next(half value) { return value + half(1); }
KERNEL(halves) {
    for (int i = 0; i < Int(d, 0); ++i) GM(half, b)[i] = Next(GM(half, a)[i]);  // <- halves
}
KERNEL(copied) {
    __builtin_memcpy(b, a, Int(d, 0));  // <- memcpy
}
KERNEL(incremented) {
    GM(int32_t, b)[0] += 1;  // <- increment
}
KERNEL(shared_line) {
    GM(int32_t, b)[GetBlockIdx() * Int(d, 0)] = 1;  // <- line
}
KERNEL(filled) {
    Bench t;
    auto first = t.New<int32_t>(64), second = t.New<int32_t>(64);
    Fill(UB(first), Int(d, 0));
    if (Int(d, 1) == 1) Fill(UB(second), 64), first = second;
    if (Int(d, 1) == 2) UB(second)[63] = 0;
    t.Out(b, first, 64);
}
KERNEL(unordered) {
    Bench t;
    auto x = t.New<int32_t>(64);
    DataCopy(x, Global<int32_t>(a), 64);
    if (Int(d, 0)) PipeBarrier<PIPE_ALL>();
    GM(int32_t, b)[0] = UB(x)[3];  // <- early
}
KERNEL(freed) {
    TPipe pipe;
    TQue<TPosition::VECIN, 1> queue;
    pipe.InitBuffer(queue, 1, 256);
    auto x = queue.AllocTensor<int32_t>();
    __ubuf__ int32_t* at = UB(x);
    queue.FreeTensor(x);
    at[0] = 1;  // <- freed
}
KERNEL(by_reference) {
    Bench t;
    auto x = t.New<int32_t>(8);
    if (Int(d, 0)) x(0) = 5;
    Global<int32_t>(b)(0) = x(0);  // <- reference
}
KERNEL(as_an_operand) {
    Bench t;
    auto x = t.New<int32_t>(8);
    Duplicate(x, GM(int32_t, a)[Int(d, 0)], 8);  // <- operand
    t.Out(b, x, 8);
}
"""
X = np.arange(64, dtype=np.int32)


@pytest.fixture(
    scope="module", params=[("g++", "-O0"), ("g++", "-O1"), ("g++", "-O3"), ("clang++", "-O1")], ids=" ".join
)
def kernels(request, tmp_path_factory):
    name, level = request.param
    if not shutil.which(name):
        pytest.skip(f"{name} is not installed")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CXX", name)
        return Kernels(Compiler(), tmp_path_factory.mktemp("kernels"), KERNELS, flags=[level])


def test_a_right_loop_is_silent(kernels):
    kernels.run("doubled", X, y := out(64, np.int32), None, [64, 1])
    assert y.tolist() == list(range(0, 128, 2))


@pytest.mark.parametrize(("count", "step", "missing"), [(1, 1, 63), (64, 2, 32)])
def test_skipped_elements_of_an_integer_output(kernels, count, step, missing):
    outcome = kernels.launch("doubled", X, out(64, np.int32), None, [count, step])
    assert outcome.places == [("unwritten-output", kernels.line("write"))]
    assert f"no core writes {missing} of the 64" in str(outcome)


def test_a_write_that_leaves_the_poisons_value_counts(kernels):
    kernels.run("copied", np.full(8, -1, np.int32), out(8, np.int32), None, [32])


def test_overruns_are_found_at_their_lines(kernels):
    outcome = kernels.launch("doubled", X, out(64, np.int32), None, [100, 1])
    assert {("gm-bounds", kernels.line("read")), ("gm-bounds", kernels.line("write"))} <= set(outcome.places)
    outcome = kernels.launch("halves", np.ones(128, np.float16), out(64, np.float16), None, [128])
    assert outcome.places == [("gm-bounds", kernels.line("halves"))]
    outcome = kernels.launch("halves", np.ones(64, np.float16), out(128, np.float16), None, [128])
    assert ("gm-bounds", kernels.line("halves")) in outcome.places
    outcome = kernels.launch("copied", X, out(8, np.int32), None, [200])
    assert outcome.places == [("gm-bounds", kernels.line("memcpy"))]


def test_an_update_reads_too(kernels):
    assert kernels.launch("incremented", None, out(1, np.int32)).places == [
        ("uninitialised", kernels.line("increment"))
    ]
    kernels.run("incremented", None, y := inout(np.int32([4])))
    assert y.tolist() == [5]


def test_cores_share_a_cache_line(kernels):
    kernels.run("shared_line", None, inout(X), None, [16], cores=2)
    assert kernels.launch("shared_line", None, inout(X), None, [1], cores=2).places == [
        ("core-overlap", kernels.line("line"))
    ]


@pytest.mark.parametrize("is_second_too", [0, 1])
def test_one_line_may_fill_neighbouring_buffers(kernels, is_second_too):
    kernels.run("filled", None, y := out(64, np.int32), None, [64, is_second_too])
    assert y.tolist() == X.tolist()


def test_a_loop_that_leaves_its_buffer_or_stops_short(kernels):
    outcome = kernels.launch("filled", None, out(64, np.int32), None, [65, 0])
    assert outcome.places == [("ub-bounds", kernels.line("fill"))]
    assert "a raw pointer covers bytes 0 to 260 of a buffer of 256" in str(outcome)
    assert "[uninitialised]" in str(kernels.launch("filled", None, out(64, np.int32), None, [63, 0]))


def test_a_short_overrun_into_another_buffer_that_is_pointed_at_is_a_warning(kernels):
    outcome = kernels.launch("filled", None, out(64, np.int32), None, [65, 2])
    assert (outcome.places, outcome.failed) == ([("ub-bounds", kernels.line("fill"))], False)


def test_a_read_races_with_a_copy(kernels):
    kernels.run("unordered", X, out(1, np.int32), None, [1], auto_sync=False)
    outcome = kernels.launch("unordered", X, out(1, np.int32), None, [0], auto_sync=False)
    assert outcome.places == [("pipe-race", kernels.line("early"))]


def test_a_pointer_outlives_its_tensor(kernels):
    assert kernels.launch("freed").places == [("queue", kernels.line("freed"))]


def test_a_reference_is_read_or_written_as_the_kernel_uses_it(kernels):
    kernels.run("by_reference", None, out(1, np.int32), None, [1])
    outcome = kernels.launch("by_reference", None, out(1, np.int32), None, [0])
    assert outcome.failed and outcome.places == [("uninitialised", kernels.line("reference"))]


def test_an_element_that_is_an_instructions_scalar(kernels):
    kernels.run("as_an_operand", X.view(TilingData), out(8, np.int32), None, [63])
    outcome = kernels.launch("as_an_operand", X, out(8, np.int32), None, [500])
    assert ("gm-bounds", kernels.line("operand")) in outcome.places
