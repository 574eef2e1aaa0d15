"""Generated aclnn functions, called from C++ with every kind of parameter."""

import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from opsrepo.build.context import BuildContext
from opsrepo.build.runs.working_tree import build_eager_examples
from opsrepo.model.soc import DEFAULT_SOC
from opsrepo.project.repository import Repository
from opsrepo.verify.example import device_environment
from tests.support.cli import run, succeeded

HERE = Path(__file__).parent
LAUNCHES = int(os.environ.get("TEST_LAUNCHES", 200))


@pytest.fixture(scope="module")
def program(compiler, tmp_path_factory):
    folder = tmp_path_factory.mktemp("aclnn") / "a 'quoted', 中文 folder"
    for name in ("repository", "programs"):
        shutil.copytree(HERE / name, folder / name)
    context = BuildContext(Repository.open(folder / "repository"), DEFAULT_SOC, compiler)
    operators = context.repository.select(["echo"])
    built = build_eager_examples(context, operators, operators[0].examples("eager"))
    (executable,) = built.executables.values()
    return executable, lambda packages=built.packages: device_environment(context, packages)


@pytest.fixture(scope="module")
def scenario(program):
    executable, environment = program
    return lambda name, *packages: succeeded(run([executable, name], **environment(*packages)))


def test_every_kind_of_parameter_arrives(scenario):
    done = scenario("every_kind")
    assert done.stdout.splitlines() == ["-9 0.5 1 34 6 0.75 1 -3 12 20 31 40 51 ", "1 2 103 4 ", "done"]
    assert done.stderr == ""


def test_absent_optionals_are_null_or_take_their_defaults(scenario):
    assert scenario("absent_optionals").stdout.splitlines()[0] == "-9 0.5 1 65 8 0.75 1 -3 12 -1 31 40 51 "


def test_what_only_a_later_version_takes_is_absent_or_has_its_default(scenario):
    assert scenario("first_version").stdout.splitlines()[0] == "-9 1 1 65 6 0.75 1 -3 12 -1 31 40 51 "


def test_a_kernel_decides_a_shape_and_an_executor_repeats(scenario):
    done = scenario("computed_shape_and_repeats")
    assert (done.stdout.splitlines(), done.stderr) == (["2 4 0 0 ", "5 6 7 0 ", "done"], "")


def test_empty_outputs_skip_tiling_and_launch(scenario):
    assert scenario("empty_output_skips_tiling").stderr == ""


def test_the_first_phase_says_what_it_refuses(scenario):
    messages = scenario("first_phase_refusals").stderr
    assert "'x' is null" in messages
    assert "'x' was destroyed" in messages
    assert "does not take x=int32, y=float32. It takes:\n    x=float32, y=float32" in messages
    assert "asked to fail" in messages
    assert "asks for 0 blocks" in messages
    assert "error: [tiling-key] tiling chose key 9" in messages


def test_the_second_phase_says_what_it_refuses(scenario):
    messages = scenario("second_phase_refusals").stderr
    assert "the operator needs 16,777,280" in messages
    assert "the executor is used up" in messages
    assert "'x' is not contiguous" in messages
    assert "host memory or was freed" in messages
    assert "the workspace is null" in messages
    assert "the executor is null" in messages


def test_a_call_before_initialisation_says_so(scenario):
    assert "called before aclInit" in scenario("before_initialisation").stderr


def test_threads_get_their_own_results_and_failures(scenario):
    done = scenario("threads_with_a_stream_each")
    assert done.stdout == "done\n"
    assert "warning" not in done.stderr


def holdings(process):
    """KiB of memory and of page tables, then the numbers of mappings and of open files."""
    fields = dict(line.split()[:2] for line in (process / "status").read_text().splitlines() if line.endswith("kB"))
    mappings, files = (process / "maps").read_bytes().count(b"\n"), len(os.listdir(process / "fd"))
    return int(fields["RssAnon:"]) + int(fields["RssShmem:"]), int(fields.get("VmPTE:", 0)), mappings, files


def test_launches_leave_nothing_behind(program):
    executable, environment = program
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([executable, "launches_on_demand"], env=os.environ | environment(), **pipes) as process:

        def after(launches):
            print(launches, file=process.stdin, flush=True)
            assert process.stdout.readline() == "launched\n"
            (device,) = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
            return [holdings(Path(f"/proc/{pid}")) for pid in (process.pid, device)]

        # The first launches go once round the addresses that the allocator uses.
        warm, later = np.array(after(200)), np.array(after(LAUNCHES))
        assert (later - warm <= (512, 64, 2, 0)).all(), (warm, later)


def test_a_crash_names_its_line_and_the_device_carries_on(scenario):
    done = scenario("crash_then_carry_on_without_synchronising")
    source = (HERE / "repository/math/positives/op_kernel/positives.cpp").read_text().splitlines()
    line = next(number for number, text in enumerate(source, 1) if "// the crash" in text)
    assert f"中文 folder/repository/math/positives/op_kernel/positives.cpp:{line}: error: [" in done.stderr
    assert "reads an output of Positives before aclrtSynchronizeStream" in done.stderr
    assert done.stdout == "1 2 \ndone\n"


def test_with_no_package_the_error_gives_the_command(scenario):
    assert "no package provides the operator Positives" in scenario("no_package", None).stderr
