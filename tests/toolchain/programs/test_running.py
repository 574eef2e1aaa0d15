"""What bisheng builds, used by programs that it did not build."""

import json
import shutil
from pathlib import Path

import pytest

from tests.support.cli import succeeded

KERNELS = Path(__file__).with_name("kernels.asc")


def at(mark):
    return f"{KERNELS}:{next(n for n, line in enumerate(KERNELS.read_text().splitlines(), 1) if f'// {mark}' in line)}"


@pytest.fixture(scope="module")
def run(typed, tmp_path_factory):
    folder = tmp_path_factory.mktemp("kernels")
    (folder / "twice.asc").write_text("__aicore__ int32_t Twice(int32_t value) { return 2 * value; }")
    (folder / "main.cpp").write_text('extern "C" int Run(const char*); int main(int, char** words) { Run(words[1]); }')
    script = f"""
        bisheng -dc '{KERNELS}' twice.asc --npu-arch=dav-2201 -g -Wall -Wextra -Werror
        bisheng -shared kernels.o twice.o -o libkernels.so
        bisheng -lib kernels.o twice.o -o libkernels.a
        g++ main.cpp -no-pie libkernels.a -L"$ASCEND_HOME_PATH/lib64" -lascendcl -pthread -o demo"""
    assert succeeded(typed(script, folder)).stderr == ""
    return lambda line: typed(line, folder)


@pytest.mark.parametrize(
    ("word", "printed"),
    [
        ("add", "= 42 0"),
        ("mixed", "v0:7 v0:7 v1:7 v1:7 c0:7 c1:7 v0:8 c0:8 = 0 0"),
        ("keyed", "cube 64 = 0 0"),
        ("workspace", "16 = 0 0"),
        ("table", "220 = 1 21"),
        ("capture", "= 78 0"),
    ],
)
def test_a_clean_run(run, word, printed):
    done = succeeded(run(f"./demo {word}"))
    assert (done.stdout, done.stderr) == (f"constructed\n{printed}\n", "")


def test_threads_take_turns_even_on_one_processor(run):
    assert succeeded(run("taskset -c $(taskset -cp $$ | grep -o '[0-9]*$') ./demo threads")).stdout.endswith(
        "= 40 40\n"
    )


@pytest.mark.parametrize(("word", "finding"), [("overrun", ("adds", "gm-bounds")), ("spin", ("spins", "deadlock"))])
def test_an_error_fails_a_program_that_ignores_it(run, word, finding):
    done = run(f"OPSREPO_JOURNAL= OPSREPO_LOOP_SECONDS=0.2 ./demo {word}")
    assert done.returncode == 1 and done.stdout.endswith("= 0 0\n")
    assert f"{at(finding[0])}: error: [{finding[1]}]" in done.stderr


@pytest.mark.parametrize(("word", "status"), [("add", 0), ("overrun", 1)])
def test_python_loads_a_library_with_no_setting_up(run, word, status):
    code = f"import ctypes; print('got', ctypes.CDLL('./libkernels.so').Run(b'{word}'))"
    done = run(f'env -i PATH="$PATH" "$PYTHON" -c "{code}"')
    assert done.returncode == status and f"got {0 if status else 42}" in done.stdout
    assert (at("adds") in done.stderr) == bool(status)


def test_fetching_what_nothing_wrote_is_a_warning(run):
    warning = f"{at('fetches')}: warning: [unwritten-output] 28 of the 32 bytes"
    assert succeeded(run("./demo unwritten")).stderr.startswith(warning)


def test_a_device_of_another_architecture_refuses_the_launch(run):
    done = run("OPSREPO_SOC=ascend950 ./demo add")
    assert done.returncode == 1 and "was built for ascend910b, and the device is ascend950" in done.stderr


def test_a_capture_keeps_the_order_of_its_streams(run):
    events = json.loads(succeeded(run("./demo capture >log; cat model.json")).stdout)
    assert [event["tid"] for event in events if event["name"] == "add"] == [0, 0, 1]
    assert "[stream-order] add reads an output of add on another stream" in run("./demo capture-racing").stderr


@pytest.mark.parametrize(("word", "printed"), [("unjoined", "107025 = 0 0"), ("waiting", "107027 107030 = 78 0")])
def test_what_a_capture_forbids(run, word, printed):
    done = run(f"./demo capture-{word}")
    assert done.returncode == 1 and done.stdout.endswith(f"{printed}\n")


def test_the_sanitizer_finds_leaks_and_unused_memory_when_asked(run):
    assert succeeded(run("mssanitizer --tool=racecheck ./demo leak")).stderr == ""
    assert succeeded(run("mssanitizer ./demo table --leak-check=yes --check-unused-memory=yes")).stderr == ""
    done = run("mssanitizer ./demo leak --leak-check=yes --check-unused-memory=yes")
    assert done.returncode == 1
    assert f"{at('allocates')}: error: [leak] these 32 bytes" in done.stderr
    assert f"{at('allocates')}: warning: [unused-memory] no kernel touches 28 of these 32 bytes" in done.stderr
    assert run("mssanitizer --log-level=info ./demo add").returncode == 2


def test_the_profiler_runs_a_program(run):
    done = succeeded(run("msprof op simulator --application='./demo table'; ls OPPROF_opsrepo"))
    assert "Estimated time" in done.stdout and ".html" in done.stdout
    done = succeeded(run("OPSREPO_PROFILE_REPORT=own ./demo add; cat own/OpBasicInfo.csv"))
    assert "Estimated time" in done.stderr and "\nadd,vector," in done.stdout


@pytest.mark.skipif(not shutil.which("gdb"), reason="needs gdb")
def test_gdb_stops_in_a_kernel(run):
    done = succeeded(run(f"gdb -q -batch -ex 'break {at('adds')}' -ex run -ex 'print amount' --args ./demo add"))
    assert "$1 = 21" in done.stdout


@pytest.mark.parametrize(
    ("code", "told"),
    [
        ("__global__ __mix__(2, 1) void k() {}", "__mix__ takes (1, 0), (0, 1), (1, 1) or (1, 2)"),
        ("__global__ void k() { KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_1_2); }", "MIX_1_2 is not a kernel type"),
        ("__global__ int k() { return 1; }", "k.asc:1:"),
        ("__global__ void k(DTYPE_X* x) {}", "-DDTYPE_X="),
        ('#include "acl/acl.h"\nint main() { aclrtcCreateProg(); }', "k.asc:2: error: [unsupported]"),
    ],
)
def test_a_compile_error_is_short(run, code, told):
    done = run(f"cat >k.asc <<'END'\n{code}\nEND\nbisheng -c k.asc --npu-arch=dav-2201")
    assert done.returncode == 1 and told in done.stderr and done.stderr.count("\n") < 10
