import numpy as np
import pytest

from tests.support.kernels import out

KERNELS = """
// Blocks 2 and 3 of x are watched. `c` is a bit for each kind of access, the block to touch, and whether to reset.
KERNEL(watched) {
    Bench t;
    auto y = t.In<float>(a, 8), x = t.In<float>(a, 48);
    const int64_t kinds = Int(c, 0);
    const uint32_t first = x.GetPhyAddr() / 32;
    auto part = x[8 * Int(c, 1)];
    const auto has = [&](int kind) -> bool { return kinds >> kind & 1; };
    for (int turn = 0; turn < 3; ++turn) {
        CheckLocalMemoryIAParam w{1, first + 1, first + 3, has(0), has(1), has(2), has(3), has(4), has(5), turn == 1};
        if (w.isEnable || Int(c, 2)) CheckLocalMemoryIA(w);  // <- watch
        const float value = part.GetValue(0);  // <- 0
        part.SetValue(7, value);  // <- 1
        Abs(y, part, 8), PipeBarrier<PIPE_ALL>();  // <- 2
        Abs(part, y, 8), PipeBarrier<PIPE_ALL>();  // <- 3
        DataCopy(Global<float>(b), part, 8), PipeBarrier<PIPE_ALL>();  // <- 4
        DataCopy(part, Global<float>(a), 8), PipeBarrier<PIPE_ALL>();  // <- 5
    }
}

KERNEL(version) { uint32_t version = 0; GetArchVersion(version); printf("%x", version); }
KERNEL(stamped) { PrintTimeStamp(65577); }
"""
WITH_MACROS = """
#include <string>

KERNEL(stamped) { PrintTimeStamp(65577); PrintTimeStamp(65578); }

KERNEL(printed) {
    Bench t;
    t.In<int32_t>(a, 16).Print();
    t.In<half>(b, 16).Print(3);
}

KERNEL(saved) {
    Bench t;
    auto x = t.In<int32_t>(a, 16);
    printf("%d ", x.ToFile("whole.bin"));
    printf("%d ", x[8].ToFile(std::string("part") + ".bin"));
    printf("%d", x.ToFile("absent/x.bin") != 0);
}

KERNEL(based) {
    Bench t;
    t.New<float>(24);
    auto x = t.In<float>(a, 8);
    float* pointer = x.GetPhyAddr();
    uint8_t* base = GetTPipePtr()->GetBaseAddr(static_cast<int8_t>(TPosition::VECCALC));
    printf("%ld %g", (uint8_t*)pointer - base, *(float*)(base + 100));
}
"""
X = np.arange(48, dtype=np.float32)


@pytest.fixture(scope="module")
def kernels(build_kernels):
    return build_kernels(KERNELS)


@pytest.fixture(scope="module")
def debugged(build_kernels):
    return build_kernels(WITH_MACROS, flags=("-O0", "-DASCENDC_CPU_DEBUG=1", "-DASCENDC_TIME_STAMP_ON"))


@pytest.mark.parametrize("kind", range(6))
def test_a_watch_finds_only_its_kind_of_access(kernels, kind):
    outcome = kernels.launch("watched", X, out(8), [1 << kind, 2, 1])
    assert outcome.failed and outcome.places == [("ub-bounds", kernels.line(kind))]


@pytest.mark.parametrize(("block", "is_watched"), [(1, False), (2, True), (3, True), (4, False)])
def test_its_range_has_the_end_and_not_the_start(kernels, block, is_watched):
    assert len(kernels.launch("watched", X, out(8), [63, block, 1]).findings) == 6 * is_watched


def test_one_that_is_left_on_is_a_warning(kernels):
    outcome = kernels.launch("watched", X, out(8), [63, 0, 0])
    assert not outcome.failed and outcome.places == [("ub-bounds", kernels.line("watch"))]


@pytest.mark.parametrize(("soc", "version"), [("ascend910b", "220"), ("ascend310p", "200")])
def test_the_version_is_the_architecture_in_hexadecimal(kernels, soc, version):
    assert kernels.run("version", soc=soc).printed == version


def test_time_stamps_are_printed_only_if_the_build_asks(kernels, debugged):
    assert kernels.run("stamped").printed == ""
    lines = debugged.run("stamped").printed.splitlines()
    first, second = (dict(field.split(" is ") for field in line.rstrip(".").split(", ")) for line in lines)
    assert list(first) == ["descId", "rsv", "timeStamp", "pcPtr", "entry"]
    assert (first["descId"], second["descId"]) == ("65577", "65578")
    assert int(first["entry"]) < int(first["timeStamp"]) < int(second["timeStamp"])


def test_print_gives_a_line_to_each_block(debugged):
    printed = debugged.run("printed", np.arange(16, dtype=np.int32), np.arange(16, dtype=np.float16) / 2).printed
    assert printed == "0000: 0 1 2 3 4 5 6 7\n0008: 8 9 10 11 12 13 14 15\n0000: 0 0.5 1\n"


def test_to_file_writes_the_bytes_and_says_when_it_cannot(debugged, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    x = np.arange(16, dtype=np.int32)
    assert debugged.run("saved", x).printed == "0 0 1"
    assert [(tmp_path / name).read_bytes() for name in ("whole.bin", "part.bin")] == [x.tobytes(), x[8:].tobytes()]


def test_the_base_address_is_that_of_ub(debugged):
    assert debugged.run("based", X[5:13]).printed == "96 6"
