import numpy as np
import pytest

from tests.support.kernels import inout, out

KERNELS = """
KERNEL(settings) {
    uint16_t type = 9, operation = 9;
    GetStoreAtomicConfig(type, operation), printf("%d %d, ", type, operation);
    SetStoreAtomicConfig<AtomicDtype::ATOMIC_F16, AtomicOp::ATOMIC_SUM>();
    GetStoreAtomicConfig(type, operation), printf("%d %d, ", type, operation);
    SetStoreAtomicConfig<AtomicDtype::ATOMIC_BF16, AtomicOp::ATOMIC_SUM>();
    GetStoreAtomicConfig(type, operation), printf("%d %d", type, operation);
}

KERNEL(counted) {
    if (Int(b)) SetStoreAtomicConfig<AtomicDtype::ATOMIC_S32, AtomicOp::ATOMIC_SUM>();
    if (Int(b) == 2 && GetBlockIdx() == 0) return WriteGmByPassDCache((int32_t*)a, 0);
    for (int turn = 0; turn < 2; ++turn) st_atomic<int32_t>(GetBlockIdx() + 1, (int32_t*)a);  // <- add
}

KERNEL(others) {
    Bench t;
    SetStoreAtomicConfig<AtomicDtype::ATOMIC_S32, AtomicOp::ATOMIC_SUM>();
    t.Out(b, t.In<int32_t>(a, 8), 8);
    Global<int32_t>(c).SetValue(0, 7);
}
"""


@pytest.fixture(scope="module")
def kernels(build_kernels):
    return build_kernels(KERNELS)


def test_the_setting_reads_back_by_its_documented_number(kernels):
    assert kernels.run("settings").printed == "0 0, 2 0, 6 0"


def test_cores_add_to_one_word_without_a_race(kernels):
    total = inout(np.int32([100]))
    kernels.run("counted", total, 1, cores=8)
    assert total[0] == 100 + 2 * sum(range(1, 9))


@pytest.mark.parametrize(("mode", "kind"), [(0, "unsupported"), (2, "core-overlap")])
def test_mistakes(kernels, mode, kind):
    assert kernels.launch("counted", inout(np.int32([0])), mode, cores=2).places == [(kind, kernels.line("add"))]


def test_adding_to_an_output_that_was_never_written(kernels):
    assert ("uninitialised", kernels.line("add")) in kernels.launch("counted", out(1, np.int32), 1).places


def test_copies_and_ordinary_stores_do_not_heed_it(kernels):
    copied, stored = inout(np.ones(8, np.int32)), inout(np.int32([1]))
    kernels.run("others", np.full(8, 5, np.int32), copied, stored)
    assert (copied == 5).all() and stored[0] == 7
