"""An error about an installed package names its cause."""

import os
import shutil
import sys

import pytest

from opsrepo.doctor import installation
from opsrepo.model.soc import DEFAULT_SOC
from opsrepo.package.installer.record import RECORD_NAME, read_record
from opsrepo.package.integrity import library_fault
from opsrepo.package.resolution import resolve
from opsrepo.runtime.registry import OperatorRegistry
from opsrepo.runtime.status import CallError
from tests.package.test_packages import exports_of
from tests.support.cli import opsrepo, run, succeeded
from tests.support.formats import FOLDER
from tests.support.packages import fake_package

STORED = FOLDER / "stored/package_1.run"


def registry(**variables):
    return OperatorRegistry.from_environment(DEFAULT_SOC, {**os.environ, **{k: str(v) for k, v in variables.items()}})


def diagnoses(level):
    return [each.text for each in installation.examine_packages() if each.level == level]


@pytest.fixture(params=["with checksums", "by its own old installer"])
def vendor(request, toolkit, install):
    if request.param == "with checksums":
        install(STORED, "--force")
    else:
        succeeded(run(["sh", STORED, "--force"]))
    folder = toolkit / "opp/vendors/stored_math"
    assert (folder / RECORD_NAME).exists() == (request.param == "with checksums")
    return folder


@pytest.mark.parametrize("part", ["kernel", "tiling"])
def test_a_library_that_is_cut_short_is_named_before_it_is_loaded(vendor, part):
    assert diagnoses("problem") == diagnoses("note") == []
    operator = registry().find("MyAdd")
    path = operator.entry.kernels[0] if part == "kernel" else operator.entry.tiling_library
    os.truncate(path, 5000)
    with pytest.raises(CallError, match=f"{path.name} is damaged: .*5,000 bytes"):
        operator.kernel(0) if part == "kernel" else operator.tiling_library
    (problem,) = diagnoses("problem")
    assert problem.startswith(f"{path} is damaged")


def test_doctor_finds_a_damaged_kernel_description(vendor):
    description = registry().find("MyAdd").entry.kernels[0].with_suffix(".json")
    os.truncate(description, 20)
    assert diagnoses("problem")[0].startswith(f"{description} is damaged")


def test_a_library_cut_at_any_length_is_damaged(tmp_path):
    path = shutil.copy(os.path.realpath(sys.executable), tmp_path / "a.so")
    assert library_fault(path) is None
    for length in (path.stat().st_size - 1, 4096, 64, 63, 4, 0):
        os.truncate(path, length)
        assert "is damaged" in library_fault(path)


def test_one_changed_bit_is_found_and_an_edited_header_is_only_a_note(toolkit, install):
    install(STORED, "--force")
    operator = registry().find("MyAdd")
    header = next(toolkit.rglob("aclnn_my_add.h")).resolve()
    header.write_text("// mine")
    assert (diagnoses("problem"), diagnoses("note")) == ([], [f"{header} has changed since it was installed"])
    content = bytearray(operator.entry.kernels[0].read_bytes())
    content[len(content) // 2] ^= 1
    operator.entry.kernels[0].write_bytes(content)
    with pytest.raises(CallError, match="its content is not what was installed"):
        operator.kernel(0)


@pytest.mark.parametrize("kind", ["custom", "full"])
def test_an_install_that_drops_an_operator_says_so_then_and_when_it_is_called(tmp_path, toolkit, install, capsys, kind):
    for op_type in ("First", "Second", "Third"):
        install(fake_package(tmp_path, kind=kind, op_type=op_type), "--full", "--quiet")
    warnings = capsys.readouterr().err.splitlines()
    assert ["no longer has First." in warnings[0], "no longer has Second." in warnings[1]] == [True, True]
    with pytest.raises(CallError, match="had First, until an install replaced it"):
        registry().find("First")
    assert "had Second" in resolve("aclnnSecond", os.environ, DEFAULT_SOC, tmp_path).problems[0]

    install(fake_package(tmp_path, kind=kind, op_type="First"), "--full")
    (record,) = toolkit.rglob(RECORD_NAME)
    assert read_record(record.parent).dropped == {"Second": "second", "Third": "third"}


def test_a_vendor_that_is_named_too_late_does_not_lose_in_silence(tmp_path, toolkit, install):
    install(fake_package(tmp_path, kind="full"), "--full")
    install(fake_package(tmp_path), "--install-path", tmp_path)
    operators, warnings = registry(), []
    operators.hear([str(tmp_path / "nothing")], warnings.append)
    operators.find("Demo")
    assert warnings == []
    operators.hear([str(tmp_path / "vendors/custom_math")], warnings.append)
    assert operators.find("Demo").package.kind == operators.find("Demo").package.kind == "full"
    (warning,) = warnings
    assert f"not from {tmp_path}/vendors/custom_math: the program changed ASCEND_CUSTOM_OPP_PATH" in warning


LATE = """
import ctypes, os, sys
acl, api = ctypes.CDLL("libascendcl.so", ctypes.RTLD_GLOBAL), ctypes.CDLL(sys.argv[1] + "/op_api/lib/libcust_opapi.so")
acl.aclInit(None), acl.aclrtSetDevice(0)
os.environ["ASCEND_CUSTOM_OPP_PATH"] = sys.argv[1]
results = [ctypes.byref(ctypes.c_uint64()) for _ in range(2)]
print(api.aclnnMyAddGetWorkspaceSize(None, None, None, *results))
"""


@pytest.mark.skipif(os.uname().machine != "x86_64", reason="the stored package holds x86_64 code")
def test_a_program_that_sets_the_search_path_too_late_is_told_so(tmp_path, install):
    install(STORED, "--install-path", tmp_path)
    done = run([sys.executable, "-c", LATE, tmp_path / "vendors/stored_math"], **exports_of(tmp_path))
    assert done.stdout.strip() == "561112"
    assert "the program changed ASCEND_CUSTOM_OPP_PATH after the search path was read" in done.stderr
    assert "opsrepo pkg" not in done.stderr


def test_a_vendor_whose_path_holds_a_colon_is_named(tmp_path, install):
    install(fake_package(tmp_path), "--extract", tmp_path / "10:30:00")
    folder = tmp_path / "10:30:00/vendors/custom_math"
    with pytest.raises(CallError, match=f"{folder} is ignored: its path holds ':'"):
        registry(ASCEND_CUSTOM_OPP_PATH=f"/other:{folder}:/last").find("Demo")


def test_env_mends_a_damaged_toolkit_that_doctor_names(tmp_path):
    library = f"{exports_of(tmp_path)['ASCEND_HOME_PATH']}/lib64/libascendcl.so"
    os.truncate(library, 5000)
    assert "libascendcl.so, or it is damaged" in next(installation.examine_toolkit()).text
    succeeded(opsrepo(tmp_path, "env"))
    assert next(installation.examine_toolkit()).level == "ok"
