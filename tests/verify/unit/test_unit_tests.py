import json
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

from opsrepo.cli.main import main
from opsrepo.model.errors import UsageError
from opsrepo.model.soc import soc_named
from opsrepo.project.repository import Repository
from opsrepo.project.unit_tests import kernel_tests
from opsrepo.toolchain.compiler import Compiler
from opsrepo.toolchain.programs.unit_tests import TestKit, missing_package
from opsrepo.verify.unit.commands import command_problem
from opsrepo.verify.unit.session import matches_filter
from tests.support.cli import opsrepo, repository_with, succeeded

SAMPLE = Path(__file__).with_name("unit_repository")
TWICE = "experimental/math/twice"


@pytest.fixture(scope="module")
def googletest():
    try:
        TestKit.find(Compiler())
    except UsageError as error:
        pytest.skip(str(error))


def sources_of(root):
    return {
        path: path.read_bytes() for path in root.rglob("*") if path.is_file() and root / "build" not in path.parents
    }


@pytest.fixture(scope="module")
def root(googletest, tmp_path_factory):
    return shutil.copytree(SAMPLE, tmp_path_factory.mktemp("ut") / "单元 tests")


@pytest.fixture(scope="module")
def run(root):
    before = sources_of(root)
    done = opsrepo(root, "-u", "--gtest_filter=-Slow.*", "--json", "--junit", root / "build/ut.xml")
    assert sources_of(root) == before
    return done


@pytest.fixture(scope="module")
def cases(run):
    return {case["name"]: case for case in json.loads(run.stdout)["cases"]}


def place(root, file, mark):
    lines = (root / TWICE / file).read_text().splitlines()
    return f"{root / TWICE / file}:{next(n for n, line in enumerate(lines, 1) if mark in line)}:"


def test_each_case_gets_its_own_verdict(run, cases):
    assert run.returncode == 1
    assert {name: {p["cause"] for p in case["problems"]} or case["outcome"] for name, case in cases.items()} == {
        "Unbuilt.One": {"build"},
        "Tiling.Divides": {"crash"},
        "Tiling.FollowsThePlatform": "passed",
        "Tiling.Exits": {"crash"},
        "Tiling.IsWrong": {"assertion"},
        "Tiling.Skips": "skipped",
        "BrokenSetUp.First": {"crash"},
        "BrokenSetUp.Second": {"crash"},
        "Builders.CountOptionalAndDynamicInputs": "passed",
        "Builders.LetATestEmptyAnInput": "passed",
        "Kernel.Overruns": {"finding"},
        "Kernel.OverrunsAgain": {"finding"},
        "Kernel.FailsItsScript": {"script"},
        "Kernel.IsOnlyToldSo": {"script"},
        "Kernel.CrashesOnTheDevice": {"finding"},
        "Kernel.CrashesOnTheHost": {"crash"},
        "Kernel.FreesTwice": {"refusal"},
        "Kernel.Doubles": "passed",
        "Undeclared.One": "skipped",
    }


@pytest.mark.parametrize(
    ("name", "file", "mark", "words"),
    [
        ("Tiling.Divides", "op_host/twice_tiling.cpp", "// divides", "error: [host-fault] division by zero"),
        ("Tiling.IsWrong", "tests/ut/op_host/test_twice_tiling.cpp", "IsWrong", "Failure"),
        ("Kernel.Overruns", "op_kernel/twice.cpp", "// stores", "error: [gm-bounds] DataCopy"),
        ("Kernel.CrashesOnTheHost", "tests/ut/op_kernel/test_twice.cpp", "// crashes", "error: [host-fault] null"),
    ],
)
def test_a_failure_names_its_line(root, cases, name, file, mark, words):
    assert cases[name]["problems"][0]["text"].startswith(f"{place(root, file, mark)} {words}")


def test_the_report_holds_what_explains_a_failure(root, run, cases):
    assert "the length is unknown" in cases["Tiling.IsWrong"]["output"]
    assert "past the end of 'y'" in cases["Kernel.Overruns"]["problems"][0]["text"]
    assert "host code printed 42" in cases["Kernel.Doubles"]["output"]
    assert "[       OK ] Kernel.FailsItsScript" not in run.stderr
    assert "python3 data.py 3` exited with 3" in run.stderr
    assert "test_aclnn_twice.cpp" in run.stderr
    totals = ElementTree.parse(root / "build/ut.xml").getroot().attrib
    assert (totals["tests"], totals["failures"], totals["skipped"]) == ("19", "13", "2")


def test_a_hang_costs_one_case(root, run):
    done = opsrepo(root, "ut", "--ophost", "--gtest_filter=Slow.*", "--timeout=2")
    assert f"{place(root, 'op_host/twice_tiling.cpp', '// never ends')} error: [host-fault]" in done.stdout
    assert "[  FAILED  ] Slow.Hangs" in done.stdout
    assert "[       OK ] Slow.ComesAfter" in done.stdout


def test_our_own_operator_passes_and_is_built_once(googletest, tmp_path):
    root = repository_with(tmp_path, "arange", "hard_shrink")
    assert "[  PASSED  ] 5 tests." in succeeded(opsrepo(root, "-u", "--ops=arange")).stdout
    again = succeeded(opsrepo(root, "ut", "--ophost", "--noexec"))
    assert (again.stderr, Path(again.stdout.strip()).name) == ("", "test_arange_infershape")
    unmatched = opsrepo(root, "ut", "--ophost", "--gtest_filter=Nothing.*")
    assert (unmatched.returncode, "no test matches" in unmatched.stderr) == (2, True)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--opapi"], "no op_api tests"),
        (["--opgraph"], "fusion passes"),
        (["--opkernel_aicpu"], "AI CPU"),
        (["--cov", "--noexec"], "runs nothing"),
        (["--valgrind"], "needs --ophost"),
        (["--timeout=0"], "not a number above 0"),
        ([], "no op_host or op_kernel tests"),
    ],
)
def test_what_cannot_be_done_is_refused(tmp_path, capsys, flags, words):
    shutil.rmtree(repository_with(tmp_path, "add_custom") / "ops/experimental/math/add_custom/tests/ut")
    assert main(["-C", str(tmp_path), "-u", *flags]) == 2
    assert words in capsys.readouterr().err


def test_cmake_chooses_files_and_flags_by_soc(tmp_path):
    root = shutil.copytree(SAMPLE, tmp_path / "repository")
    folder = root / TWICE / "tests/ut/op_kernel"
    (folder / "twice_tiling.h").touch()
    (folder / "CMakeLists.txt").write_bytes(
        b'\xef\xbb\xbfAddOpsTestCase(OP_NAME twice SOC_VERSION Ascend910B1 OTHER_COMPILE_OPTIONS "-DA=1 -DB"\r\n'
        b"  UT_SRC_FILES test_twice.cpp)\r\n"
        b'AddOpTestCase(old "ascend950" "" "")\r\n'
        b"target_sources(twice_Ascend910B1_cases_obj PRIVATE more.cpp)\r\n"
        b"target_compile_definitions(twice_Ascend910B1_cases_obj PRIVATE C=2)\r\n"
        b"add_custom_command(OUTPUT x COMMAND cmake -E copy twice_data/data.py ${CMAKE_BINARY_DIR}/here DEPENDS y)\r\n"
    )
    tests = kernel_tests(Repository.open(root).find("twice"), soc_named("ascend910b"))
    (group,) = tests.groups
    assert not group.declared
    assert group.sources == [folder / "test_twice.cpp", folder / "more.cpp"]
    assert group.flags == ["-include", str(folder / "twice_tiling.h"), "-DA=1", "-DB", "-DC=2"]
    assert tests.copies == [(folder / "twice_data/data.py", Path("build/here/data.py"))]


@pytest.mark.parametrize(
    ("command", "status", "output", "words"),
    [
        ("cd d && rm -rf *.bin", 1, "", None),
        ("cd d && python3 compare.py", 0, "0 FAILED cases\nPASSED!", None),
        ("cmp a.bin b.bin", 1, "", "exited with 1"),
        ("cd d && python3 gen.py", 1, "ModuleNotFoundError: No module named 'torch'", "imports torch"),
        ("python3 compare.py; ls", 0, "File y.bin FAILED!", "printed: File y.bin FAILED!"),
    ],
)
def test_only_commands_that_make_or_compare_data_fail_a_case(command, status, output, words):
    problem = command_problem(command, status << 8, output)
    assert problem is None if words is None else words in problem.text


@pytest.mark.parametrize(("wanted", "matches"), [("*", True), ("B.*:A.?", True), ("-A.*", False), ("A.*-*.x", False)])
def test_filters_follow_googletest(wanted, matches):
    assert matches_filter("A.x", wanted) is matches


def test_a_missing_system_header_says_what_to_install():
    assert "apt install nlohmann-json3-dev" in missing_package("fatal error: nlohmann/json.hpp: No such file or dir")
    assert missing_package("fatal error: mine.h: No such file or directory") is None


def test_without_googletest_the_error_says_what_to_install(monkeypatch, capsys):
    monkeypatch.setattr("opsrepo.toolchain.programs.unit_tests._library", lambda *_: None)
    assert main(["-C", str(SAMPLE), "ut"]) == 2
    assert "apt install libgtest-dev" in capsys.readouterr().err


def test_coverage_outlives_crashes_and_holds_only_this_run(googletest, tmp_path):
    root = shutil.copytree(SAMPLE, tmp_path / "单元 tests")

    def never_ran(cases, status):
        done = opsrepo(root, "-u", "--cov", f"--gtest_filter={cases}", "--json", "--html", tmp_path / "ut.html")
        assert done.returncode == status, done.stderr
        return {Path(each["file"]).name: each["never_ran"] for each in json.loads(done.stdout)["coverage"]["files"]}

    missed = never_ran("Kernel.Doubles:Kernel.CrashesOnTheHost:Tiling.FollowsThePlatform:Tiling.Divides", 1)
    assert missed == {"twice.cpp": [], "twice_tiling.cpp": []}
    missed = never_ran("Tiling.Divides", 1)
    assert {7, 15, 19} <= set(missed["twice.cpp"]) and not {13, 14, 16} & set(missed["twice_tiling.cpp"])
    assert "<td>never</td><td>    GlobalTensor&lt;DTYPE_X&gt; input" in (tmp_path / "ut.html").read_text()
    assert "DA:19,0\n" in (root / "build/coverage.info").read_text()
