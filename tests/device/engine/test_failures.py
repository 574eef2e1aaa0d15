"""Whatever a kernel does, the launch returns, and the device can run the next one."""

import numpy as np
import pytest

from opsrepo.device.declarations import c_api_instructions, instruction_set
from opsrepo.device.device import Device, DeviceOptions, Launch
from opsrepo.device.memory.global_memory import GlobalMemory
from opsrepo.device.observer import Observer
from opsrepo.model.errors import OpsrepoError
from tests.support.kernels import out

KERNELS = r"""
KERNEL(healthy) { Bench t; t.Out(b, t.In<int64_t>(a, 1), 1); }
KERNEL(null_pointer) {
    *reinterpret_cast<volatile int*>(Int(a)) = 1;  // <- null_pointer
}
static int64_t Tiles(int64_t length, int64_t tile) {
    return length / tile;  // <- division
}
KERNEL(division) { PRINTF("%d", Tiles(Int(a) + 5, Int(a))); }
static int Deep(volatile long* n) { volatile long m[64] = {*n + 1}; return *m ? Deep(m) + m[1] : 0; }  // <- recursion
KERNEL(recursion) { Deep(reinterpret_cast<long*>(a)); }
KERNEL(aborts) {
    if (!Int(a)) __builtin_abort();  // <- aborts
}
KERNEL(silent_loop) {
    for (volatile uint8_t i = 0; i < 300 + Int(a); i = i + 1) {}  // <- silent_loop
}
KERNEL(busy_loop) {
    while (!Int(a)) PipeBarrier<PIPE_V>();  // <- busy_loop
}
KERNEL(assertion) {
    ascendc_assert(Int(a) > 0, "got %d", Int(a));  // <- assertion
}
KERNEL(far_read) {
    Bench t;
    DataCopy(t.New<float>(8), Global<float>(a)[1ull << 40], 8);  // <- far_read
}
KERNEL(unset_global) {
    PRINTF("%f", GlobalTensor<float>().GetValue(3));  // <- unset_global
}
KERNEL(scalar_runaway) {
    for (uint64_t i = 0;; ++i) Global<int64_t>(a).SetValue(i, 0);  // <- scalar_runaway
}
KERNEL(past_ub) {
    Bench t;
    Duplicate(t.New<float>(8), 0.0f, 1 << 30);  // <- past_ub
}
KERNEL(scalar_past_ub) {
    Bench t;
    t.New<float>(8).SetValue(-1, 0);  // <- scalar_past_ub
}
KERNEL(no_buffer) {
    TBuf<> forgotten;
    Duplicate(forgotten.Get<float>(), 0.0f, 8);  // <- no_buffer
}
KERNEL(cube) {
    TPipe pipe;
    TBuf<TPosition::CO2> buffer;
    pipe.InitBuffer(buffer, 512);  // <- cube
}
KERNEL(prints) {
    printf("core %d/%ld: %5.2f %f %s %x %u%%\n", GetBlockIdx(), GetBlockNum(), half(1.5), 2.0f, "文字", -1, uint8_t(7));
}
KERNEL(dumps) {
    Bench t;
    uint32_t shape[] = {2, 2};
    DumpTensor(t.In<half>(a, 4), 5, 4, ShapeInfo(2, shape));
    DumpTensor(Global<half>(a), 6, 2);
}
KERNEL(built_ins) { PRINTF("%g %d %g %d %d", sqrt(2.25f), abs(-3), abs(-0.0f), min(2, 5u), max(Int(a), -1)); }
struct Tiling { int64_t length; int64_t tiles[2]; };
KERNEL(tiling) {
    REGISTER_TILING_DEFAULT(Tiling);
    GET_TILING_DATA(whole, a);
    GET_TILING_DATA_MEMBER(Tiling, tiles, tiles, a);
    GET_TILING_DATA_PTR_WITH_STRUCT(Tiling, pointer, a);
    PRINTF("%d %d %d %d", whole.length, tiles[1], pointer->tiles[0], TILING_KEY_IS(0));
}
"""
LIMITS = DeviceOptions(checks=frozenset(), loop_seconds=0.1, instruction_budget=1000)


@pytest.fixture(scope="module")
def kernels(build_kernels):
    return build_kernels(KERNELS, flags=())


@pytest.mark.parametrize(
    ("name", "kind", "words"),
    [
        ("null_pointer", "kernel-fault", "null pointer"),
        ("division", "kernel-fault", "divided an integer by zero"),
        ("recursion", "kernel-fault", "overflowed its stack"),
        ("aborts", "kernel-fault", "aborted"),
        ("assertion", "kernel-fault", "assertion failed: Int(a) > 0\n    got 0"),
        ("silent_loop", "deadlock", "without issuing an instruction"),
        ("busy_loop", "deadlock", "1,000 instructions"),
        ("far_read", "gm-bounds", "in no tensor"),
        ("unset_global", "gm-bounds", "SetGlobalBuffer"),
        ("scalar_runaway", "gm-bounds", "SetValue writes"),
        ("past_ub", "ub-bounds", "ascend910b has 196,608"),
        ("scalar_past_ub", "ub-bounds", "SetValue"),
        ("no_buffer", "queue", "InitBuffer"),
        ("cube", "unsupported", "TPosition::CO2"),
    ],
)
def test_a_fatal_fault_names_its_line_even_with_checks_off(kernels, name, kind, words):
    outcome = kernels.launch(name, 0, cores=2, options=LIMITS)
    assert outcome.places == [(kind, kernels.line(name))]
    assert words in str(outcome)
    assert outcome.failed
    assert not outcome.completed
    copied = out(1, np.int64)
    kernels.run("healthy", 41, copied)
    assert copied == 41


def test_a_python_exception_fails_the_launch_and_stops_the_kernel(kernels):
    class Broken(Observer):
        def before(self, plan):
            return lambda core: 1 / 0

    outcome = kernels.launch("prints", observers=[Broken])
    assert [finding.kind for finding in outcome.findings] == ["internal-error"]
    assert (outcome.failed, outcome.printed) == (True, "")


def test_no_blocks_is_an_error(kernels):
    assert "SetBlockDim" in str(kernels.launch("healthy", 1, out(1, np.int64), cores=0))


def test_printf_runs_core_by_core(kernels):
    lines = [f"core {core}/2:  1.50 2.000000 文字 ffffffff 7%" for core in (0, 1)]
    assert kernels.run("prints", cores=2).printed.splitlines() == lines


def test_dump_tensor(kernels):
    assert kernels.run("dumps", np.float16([1, 2.5, 3, 4])).printed.splitlines() == [
        "DumpTensor: desc=5, block=0, dtype=float16, position=UB",
        "[[1.0, 2.5],",
        " [3.0, 4.0]]",
        "DumpTensor: desc=6, block=0, dtype=float16, position=GM",
        "[1.0, 2.5]",
    ]


def test_scalar_functions_need_no_header(kernels):
    assert kernels.run("built_ins", -4).printed == "1.5 3 0 2 -1"


def test_tiling_macros(kernels):
    assert kernels.run("tiling", [3, 4, 5]).printed == "3 5 4 0"


@pytest.mark.parametrize("content", [None, b"not a library"])
def test_a_library_that_cannot_be_loaded_is_named(kernels, tmp_path, content):
    path = tmp_path / "kernel.o"
    if content:
        path.write_bytes(content)
    with pytest.raises(OpsrepoError, match=r"kernel\.o: cannot"):
        Device(kernels.soc, GlobalMemory(kernels.soc), kernels.harness).launch(Launch(path, 0, 1, []))


def test_every_declared_form_leads_back_to_its_own_instruction():
    declared = instruction_set()
    for instruction in (*declared.instructions(), *c_api_instructions()):
        for signature in instruction.signatures:
            assert declared.find(signature.descriptor) is instruction
