import ctypes
import os
import select
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from opsrepo.toolchain.toolkits.acl import ACL, write_device_launcher
from tests.support.cli import run, succeeded


@pytest.fixture(scope="module")
def toolkit(compiler):
    folder = ACL.ensure(compiler)
    write_device_launcher(folder)
    return folder


@pytest.fixture(scope="module")
def program(compiler, toolkit, tmp_path_factory):
    executable = tmp_path_factory.mktemp("acl") / "acl_calls"
    flags = [f"-I{toolkit}/include", f"-L{toolkit}/lib64", f"-Wl,-rpath,{toolkit}/lib64", "-lascendcl", "-lnnopbase"]
    compiler.compile(Path(__file__).parent / "programs/acl_calls.cpp", executable, [*flags, "-pthread"])
    return executable


@pytest.mark.parametrize(
    "scenario",
    ["aclnn_alone", "copies", "options_and_figures", "a_block_takes_its_bytes_to_another_address", "host_functions"],
)
def test_correct_programs_hear_nothing(program, scenario):
    done = succeeded(run([program, scenario]))
    assert (done.stdout, done.stderr) == ("done\n", "")


@pytest.mark.parametrize(
    ("scenario", "message"),
    [
        ("contexts_streams_and_events", "aclrtCreateStream failed with status 107002: this thread has no context"),
        ("memory_misuse", "the destination ends at byte 256 of an allocation of 100"),
        ("memory_misuse", "the source ends at byte 17 of a host allocation of 16"),
        ("virtual_memory_misuse", "memory is still mapped there"),
        ("descriptors", "aclDestroyTensor failed with status 161002: the object was destroyed already"),
    ],
)
def test_misuse_gets_a_status_and_a_message(program, scenario, message):
    assert message in succeeded(run([program, scenario])).stderr


def test_initialisation_on_the_chosen_soc(program):
    assert succeeded(run([program, "initialisation"], OPSREPO_SOC="ascend310p")).stdout == "Ascend310P3\ndone\n"


def test_a_device_that_cannot_start_says_why(program):
    assert "unknown SoC 'ascend1'" in run([program, "copies"], OPSREPO_SOC="ascend1").stderr
    assert "cannot start /no/such/device" in run([program, "copies"], OPSREPO_DEVICE="/no/such/device").stderr


def test_the_host_cannot_dereference_a_device_pointer(program):
    assert run([program, "dereference_device_pointer"]).returncode == -signal.SIGSEGV


def test_modules_in_the_working_directory_do_not_reach_the_device(program, tmp_path):
    (tmp_path / "numpy.py").write_text("raise SystemExit(9)")
    assert succeeded(run([program, "copies"], cwd=tmp_path)).stdout == "done\n"


def test_the_device_dies_with_its_program(program):
    with subprocess.Popen([program, "wait_to_be_killed"], stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"started\n"
        mappings = Path(f"/proc/{process.pid}/maps").read_text().splitlines()
        process.kill()
        # Memory with no name goes with the last process that maps it.
        assert [line.split()[5] for line in mappings if " rw-s " in line] == ["/memfd:opsrepo-global-memory"]
        # The device shares this pipe, so it closes only when both processes are gone.
        assert select.select([process.stdout], [], [], 60)[0]
        assert os.read(process.stdout.fileno(), 1) == b""


@pytest.fixture(scope="module")
def ascendcl(toolkit):
    library = ctypes.CDLL(str(toolkit / "lib64/libascendcl.so"))
    library.aclFloat16ToFloat.argtypes, library.aclFloat16ToFloat.restype = [ctypes.c_uint16], ctypes.c_float
    library.aclFloatToFloat16.argtypes, library.aclFloatToFloat16.restype = [ctypes.c_float], ctypes.c_uint16
    return library


def test_every_float16_widens_as_in_numpy(ascendcl):
    bits = np.arange(1 << 16, dtype=np.uint16)
    widened = np.array([ascendcl.aclFloat16ToFloat(value) for value in bits.tolist()], np.float32)
    np.testing.assert_array_equal(widened, bits.view(np.float16).astype(np.float32))


def test_every_tie_between_two_float16_rounds_to_even(ascendcl):
    finite = np.append(np.arange(0x7C00, dtype=np.uint16).view(np.float16).astype(np.float32), np.float32(65536))
    ties = (finite[:-1] + finite[1:]) / 2
    with np.errstate(over="ignore"):
        assert [ascendcl.aclFloatToFloat16(tie) for tie in ties.tolist()] == ties.astype(np.float16).view(
            np.uint16
        ).tolist()


@given(value=st.floats(width=32, allow_nan=False) | st.floats(-70000, 70000, width=32))
def test_floats_narrow_as_in_numpy(ascendcl, value):
    with np.errstate(over="ignore"):
        assert ascendcl.aclFloatToFloat16(value) == np.float32(value).astype(np.float16).view(np.uint16)
