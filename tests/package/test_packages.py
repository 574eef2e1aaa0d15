"""Real packages of one operator. For (12, 3) the built-in one gives 15, vendor minus 9, and vendor times 36."""

import json
import os
import shlex
import shutil
import tarfile
import zipfile
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.support.cli import ROOT, opsrepo, replace_once, repository_with, run, succeeded
from tests.support.packages import fake_package, snapshot, write_tree

ARCH = os.uname().machine
OPERATOR = "ops/experimental/math/add_custom"
KERNEL = f"{OPERATOR}/op_kernel/add_custom.h"
TBE = "op_impl/ai_core/tbe"
HEADERS_ELSEWHERE = {
    "ops/math/helper/CMakeLists.txt": "add_all_modules_sources()",
    "ops/math/helper/op_kernel/helper.h": '#include "kernel_operator.h"\n#include "times.h"\n',
    "common/inc/times.h": "#define TIMES Mul\n",
}
CONSUMER = Path(__file__).parent / "consumer"


def exports_of(repository, *arguments, **variables):
    text = succeeded(opsrepo(repository, "env", *arguments, **variables)).stdout
    return dict(word.split("=", 1) for word in shlex.split(text) if word != "export")


def pack(repository, into, *arguments):
    written = succeeded(opsrepo(repository, "--pkg", *arguments)).stdout.splitlines()
    return [Path(shutil.copy(path, into)) for path in written]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """The packages. The tree that they were built in is gone."""
    out = tmp_path_factory.mktemp("packages")
    repository = repository_with(out / "源 tree", "add_custom")
    full, static = pack(repository, out, "--static")
    again = succeeded(opsrepo(repository, "pkg", "--kind", "static"))
    replace_once(repository / KERNEL, "AscendC::Add(", "AscendC::Sub(")
    (minus,) = pack(repository, out, "--vendor_name=minus", "--ops=add_custom", "--soc=ascend910b", "-j2")
    replace_once(repository / KERNEL, "AscendC::Sub(", "AscendC::TIMES(")
    replace_once(repository / KERNEL, '#include "kernel_operator.h"', '#include "../helper/helper.h"')
    replace_once(repository / OPERATOR / "CMakeLists.txt", "ACLNNTYPE", "DEPENDENCIES helper ACLNNTYPE")
    write_tree(repository, HEADERS_ELSEWHERE)
    (repository / "build_out/notes.txt").write_text("mine")
    (times,) = pack(repository, out, "--vendor_name=times", "--jit", "--experimental")
    left = sorted(os.listdir(repository / "build_out"))
    shutil.rmtree(repository)
    with tarfile.open(static) as archive:
        archive.extractall(out, **({"filter": "data"} if hasattr(tarfile, "data_filter") else {}))
    unpacked = out / static.name.removesuffix(".tar.gz")
    return SimpleNamespace(
        full=full, static=static, unpacked=unpacked, minus=minus, times=times, again=again, left=left
    )


@pytest.fixture(scope="module")
def programs(built, tmp_path_factory):
    """One program, built by CMake against each kind of package, in a toolkit that is then deleted."""
    if shutil.which("cmake") is None:
        pytest.skip("needs cmake")
    folder = tmp_path_factory.mktemp("programs")
    variables = exports_of(folder, OPSREPO_HOME=folder / "home")
    succeeded(run([built.full, "--full"], **variables))
    succeeded(run([built.minus], **variables))
    options = [f"-DSTATIC_PACKAGE={built.unpacked}", "-DCMAKE_CXX_COMPILER_WORKS=ON"]
    succeeded(run(["cmake", "-S", CONSUMER, "-B", folder, *options], **variables))
    succeeded(run(["cmake", "--build", folder], **variables))
    shutil.rmtree(folder / "home")
    return folder


@pytest.fixture
def shell(tmp_path):
    """Runs commands as after `eval "$(opsrepo env)"`, with a toolkit in an awkward folder."""
    variables = exports_of(tmp_path, OPSREPO_HOME=tmp_path / '工具 it\'s "here"')

    def call(*command, **more):
        return run(command, **{**variables, **more})

    call.variables = variables
    call.opsrepo = lambda *arguments, **more: opsrepo(tmp_path, *arguments, **{**variables, **more})
    return call


def test_names_and_build_out(built):
    assert built.full.name == f"cann-910b-ops-math_1.0.0_linux-{ARCH}.run"
    assert built.static.name == f"cann-910b-ops-math-static_1.0.0_linux-{ARCH}.tar.gz"
    assert built.minus.name == f"cann-ops-math-minus_linux-{ARCH}.run"
    assert built.left == [built.times.name, "notes.txt"]


def test_a_second_pkg_does_nothing(built):
    assert [line for line in built.again.stderr.splitlines() if not line.startswith("Install it")] == []


def test_the_vendor_tree_has_canns_files(built, tmp_path, install):
    install(built.minus, "--install-path", tmp_path)
    files = snapshot(tmp_path / "vendors/minus_math")
    assert {
        "version.info",
        "scripts/uninstall.sh",
        "bin/set_env.bash",
        "op_api/include/aclnn_add_custom.h",
        "op_api/include/aclnn_ops_math_minus.h",
        "op_api/lib/libcust_opapi.so",
        "op_proto/inc/add_custom_proto.h",
        f"op_proto/lib/linux/{ARCH}/libcust_opsproto_rt2.0.so",
        f"{TBE}/op_tiling/liboptiling.so",
        f"{TBE}/kernel/config/ascend910b/add_custom.json",
        f"{TBE}/minus_math_impl/ascendc/add_custom/add_custom.cpp",
    } <= files.keys()
    info = json.loads(files[f"{TBE}/config/ascend910b/aic-ascend910b-ops-info.json"])["AddCustom"]
    assert info["input1"]["dtype"] == "float32,float16,int32"
    binaries = json.loads(files[f"{TBE}/kernel/config/ascend910b/binary_info_config.json"])["AddCustom"]["binaryList"]
    assert binaries[1]["simplifiedKey"] == ["AddCustom/d=0,p=0/1,2/1,2/1,2"]
    assert {files[f"{TBE}/kernel/{binary['binPath']}"][:4] for binary in binaries} == {b"\x7fELF"}


def test_a_jit_package_holds_sources_and_no_kernel(built, tmp_path, install):
    install(built.times, "--extract", tmp_path / "x")
    assert not list(tmp_path.rglob("*.o"))
    assert "AscendC::TIMES(" in next(tmp_path.rglob("ascendc/add_custom/add_custom.h")).read_text()


def test_one_executable_shows_each_step_of_the_order(built, programs, shell, tmp_path):
    def value(**more):
        return succeeded(shell(programs / "full", **more)).stdout.strip()

    succeeded(shell(built.full, "--full"))
    assert value() == "15"
    succeeded(shell(built.minus))
    assert value() == "9"
    succeeded(shell.opsrepo("install", built.times))
    assert value() == "36"

    which = json.loads(succeeded(shell.opsrepo("which", "add_custom", "--json")).stdout)
    assert [each["name"] for each in (which["winner"], *which["shadowed"])] == ["times_math", "minus_math", "ops_math"]
    assert "place 1 of load_priority" in which["winner"]["rule"]

    succeeded(shell(built.minus, f"--install-path={tmp_path}"))
    sourced = {"ASCEND_CUSTOM_OPP_PATH": tmp_path / "vendors/minus_math"}
    assert value(**sourced) == "9"
    succeeded(shell(tmp_path / "vendors/minus_math/scripts/uninstall.sh"))
    assert value(**sourced) == "36"
    succeeded(shell.opsrepo("uninstall", "times"))
    assert value() == "9"
    succeeded(shell(built.minus, "--uninstall"))
    assert value() == "15"


def test_a_program_without_rpath_finds_a_vendor_installed_after_env(built, programs, shell, tmp_path):
    succeeded(shell(built.minus))
    # Another vendor, with a library of the same name and none of these functions, goes ahead of it.
    succeeded(shell(fake_package(tmp_path, vendor="other")))
    other = Path(shell.variables["ASCEND_OPP_PATH"], "vendors/other_math/op_api/lib/libcust_opapi.so")
    succeeded(run(["g++", "-shared", "-x", "c++", os.devnull, "-Wl,-soname,libcust_opapi.so", "-o", other]))
    assert succeeded(shell(programs / "custom")).stdout == "9\n"

    refused = shell(programs / "custom", OPSREPO_SOC="ascend310p")
    assert refused.returncode == 1
    assert "built for ascend910b, but the device is ascend310p" in refused.stderr


def test_a_static_program_needs_no_package_and_heeds_none(built, programs, shell):
    assert succeeded(shell(programs / "static", "twice")).stdout == "15\n15\n"
    succeeded(shell(built.minus))
    assert succeeded(shell(programs / "static")).stdout == "15\n"


def test_a_program_runs_with_no_compiler_and_no_cache(built, programs, shell, tmp_path):
    succeeded(shell(built.minus))
    done = shell(programs / "custom", PATH=tmp_path, OPSREPO_CACHE=tmp_path / "pruned")
    assert succeeded(done).stdout == "9\n"
    assert not (tmp_path / "pruned").exists()


def test_a_script_written_for_cann_builds_and_runs(built, shell, tmp_path):
    script = """
        set -eu
        source "$1/bin/setenv.bash"
        g++ -std=c++11 "$2" -I"$3/include" -I"$DDK_PATH/runtime/include" -L"$3/lib64" -L"$NPU_HOST_LIB" \\
            -lcann_math_static -lcann_legacy_static -lacl_op_compiler -lascendcl -lplatform -lnnopbase -lruntime -o main
        ./main
        LD_LIBRARY_PATH=$DDK_PATH/compiler/lib64/stub ./main
    """
    arguments = [shell.variables["ASCEND_HOME_PATH"], CONSUMER / "main.cpp", built.unpacked]
    assert succeeded(run(["bash", "-c", script, "run.sh", *arguments], cwd=tmp_path)).stdout == "15\n15\n"


def test_same_sources_give_the_same_bytes_elsewhere_and_later(built, tmp_path):
    repository = repository_with(tmp_path / "elsewhere", "add_custom")
    for path in repository.rglob("*"):
        os.utime(path, (10**9, 10**9))
    previous = os.umask(0o077)
    try:
        full, static = pack(repository, tmp_path, "--static", "-j1")
    finally:
        os.umask(previous)
    assert full.read_bytes() == built.full.read_bytes()
    assert static.read_bytes() == built.static.read_bytes()
    with zipfile.ZipFile(full) as archive:
        folders = os.fsencode(ROOT), os.fsencode(os.environ["OPSREPO_CACHE"])
        assert [name for name in archive.namelist() for folder in folders if folder in archive.read(name)] == []

    replace_once(repository / KERNEL, "AscendC::Add(", "AscendC::Add(oops, ")
    failed = opsrepo(repository, "pkg", "--vendor_name", "broken")
    assert failed.returncode == 1
    assert sorted(os.listdir(repository / "build_out")) == sorted([full.name, static.name])


def test_examples_run_from_the_installed_package_that_is_asked_for(built, tmp_path, toolkit, install):
    repository = repository_with(tmp_path, "add_custom")
    missing = opsrepo(repository, "run_example", "add_custom", "eager", "cust")
    assert missing.returncode == 2
    assert "no installed vendor provides add_custom" in missing.stderr
    install(built.full, "--full")
    install(built.minus)
    header = toolkit / "opp/vendors/minus_math/op_api/include/aclnn_add_custom.h"
    header.write_text(f"{header.read_text()}#warning of minus\n")

    right = succeeded(opsrepo(repository, "run_example", "add_custom", "eager", "builtin"))
    assert "other programs get add_custom from" in right.stderr
    wrong = opsrepo(repository, "--experimental", "--run_example", "add_custom", "eager", "cust", "--vendor_name=minus")
    assert wrong.returncode == 1
    assert "FAILED" in wrong.stderr and "of minus" in wrong.stderr
    assert f"older than the working tree: {KERNEL} changed" in wrong.stderr
    assert not list(repository.rglob("libcust_opmaster_rt2.0.so"))
