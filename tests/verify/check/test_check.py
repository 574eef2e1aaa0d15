import json
import os
import runpy
import shlex
import sys
from xml.etree import ElementTree

import pytest

import opsrepo
from opsrepo.model.errors import UsageError
from opsrepo.verify.search.spelling import parse_shape
from tests.support.cli import ROOT, replace_once, run

PLANTED = runpy.run_path(str(ROOT / "benchmarks/planted_bugs.py"))
BUGS = {bug.name: bug for bug in PLANTED["BUGS"]}
QUICK = ("--dtype", "float32", "--effort", "0.001", "--skip", "graph,overflow")


@pytest.fixture
def check(command, root):
    return lambda *arguments: command("-C", root, "check", *arguments)


def test_arange_passes_and_reaches_every_key(check, tmp_path):
    done = check("arange", "--effort", "0.001", "--json", tmp_path / "r.json")
    assert done.status == 0, done.out
    assert "tiling keys: 5 of 5 reached" in done.out
    assert "agrees with eager mode in 5 of 5" in done.out
    (report,) = json.loads((tmp_path / "r.json").read_text())["reports"]
    assert (report["verdict"], report["keys"]) == ("passed", {"reached": [0, 1, 3, 9, 27], "never_reached": []})


def test_an_input_that_host_code_reads_is_never_made_huge(check):
    done = check("arange", "--dtype", "float32", "--shape", f"start={2**32}", "--shape", "9", "--tiling-only")
    assert (done.status, "too large to make" in done.out) == (1, True), done.out + done.err


def test_a_run_repeats_exactly(check, tmp_path):
    for name in "ab":
        check("blend", "--effort", "0.02", "--skip", "graph", "--seed", "7", "--json", tmp_path / name)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


def test_boundaries_are_found_to_the_element(check, tmp_path):
    done = check("add_custom", "--dtype", "float32", "--effort", "0.3", "--json", tmp_path / "a")
    assert done.status == 0, done.out
    cases = json.loads((tmp_path / "a").read_text())["reports"][0]["cases"]
    blocks = {tuple(case["inputs"][0][0]["shape"]): case["block_dim"] for case in cases}
    # A block takes 512 bytes; a core's longest tile is 8,064 elements.
    assert [blocks[(size,)] for size in (128, 129, 47 * 128 + 1, 48 * 8064 + 1)] == [1, 2, 48, 25]
    assert {(), (0,), (7,), (8,), (9,), (127,)} <= blocks.keys()


def test_refusals_optionals_attributes_and_unreached_keys(check, tmp_path):
    done = check("blend", "--effort", "0.1", "--json", tmp_path / "r.json")
    assert done.status == 0, done.out
    assert "never reached: 7" in done.out
    assert "at most 200 elements" in done.out
    cases = {
        case["name"]: case["status"] for case in json.loads((tmp_path / "r.json").read_text())["reports"][0]["cases"]
    }
    tried = ["float32 [64] bias=none", "float32 [64] negate=true", "float32 [64] gain=3.0", "float32 [64] parts=64"]
    assert [cases[name] for name in tried] == ["passed"] * 4
    assert cases["float32 [201]"] == "refused"


def test_a_run_that_launches_nothing_is_no_pass(check, tmp_path):
    for arguments in (("blend", "--shape", "300"), ("add_custom", "--shape", "0")):
        done = check(*arguments, "--junit", tmp_path / "r.xml")
        assert (done.status, "nothing was checked" in done.out) == (1, True)
        assert ElementTree.parse(tmp_path / "r.xml").getroot().get("failures") == "1"


def test_cases_that_the_time_limit_drops_are_counted_in_the_verdict(check):
    done = check("blend", "--time-limit", "1e-9", "--skip", "graph")
    assert "would pass the --time-limit" in done.out
    assert done.out.endswith("more were not run.\n")


def test_without_a_reference_the_verdict_says_so(check):
    done = check("add_custom", "--shape", "5", "--reference", "none")
    assert done.status == 0
    assert "values not compared" in done.out.splitlines()[-1]


def test_wrong_values_shrink_replay_and_fill_every_report(check, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "it's <b>.py").write_bytes(
        "# 参考\r\ndef off(a, b):\r\n    y = a + b\r\n    y.reshape(-1)[300:] += 1\r\n    return y\r\n".replace(
            "y = a + b", "import numpy; y = numpy.asarray(a + b)"
        ).encode("gbk")
    )
    done = check("add_custom", *QUICK, "--reference", "it's <b>.py:off", "--html", "r.html", "--junit", "r.xml")
    assert done.status == 1
    assert "1 of 301 elements of y differs from the reference, at index 300" in done.out
    page = (tmp_path / "r.html").read_text()
    assert "<b>" not in page
    assert "replay: opsrepo -C . check add_custom" in page
    assert "element 300: " in page
    assert page.count('class="core"') == 3
    assert "replay: " in ElementTree.parse("r.xml").find("*/testcase/failure").text
    monkeypatch.chdir(ROOT)
    again = command(*shlex.split(done.replay)[2:])
    assert (again.status, again.replay) == (1, done.replay)
    assert command(*shlex.split(done.replay)[2:], "--atol", "1.5").status == 0
    assert not list(tmp_path.rglob("__pycache__"))


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("def f(a, b):\n    raise KeyError('no')", "raised KeyError: 'no' (at "),
        ("def f(a, b): return (a + b)[1:]", "returned shape [4] for y"),
        ("def f(a, b): return (a + b)[None]", "returned shape [1, 5] for y"),
        ("def f(a, b): return a, b", "returned 2 arrays"),
        ("def f(a, b): pass", "returned 0 arrays"),
        ("def f(a, b): exit(0)", "raised SystemExit"),
        ("def g(a, b): pass", "has no function 'f'"),
        ("import no_such_module", "cannot be loaded: ModuleNotFoundError"),
        ("def f(:", "cannot be loaded: SyntaxError"),
    ],
)
def test_a_broken_reference_is_the_references_fault(check, tmp_path, source, message):
    (tmp_path / "r.py").write_text(source)
    done = check("add_custom", "--shape", "5", "--dtype", "half", "--reference", f"{tmp_path}/r.py:f")
    assert done.status == 2
    assert "the reference" in done.out + done.err
    assert message in done.out + done.err
    assert "PASSED" not in done.out.partition("LARGEST")[2]


def test_library_references(check):
    assert check("add_custom", "--shape", "3x5", "--dtype", "half", "--reference", "numpy:add").status == 0
    assert check("add_custom", "--shape", "3x5", "--reference", "numpy:subtract").status == 1
    assert "takes 1 inputs, but AddCustom has 2" in check("add_custom", "--shape", "3", "--reference", "numpy:sinh").out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--dtype", "int8"], "x1=float16, x2=float16, y=float16"),
        (["--shape", "1000000,1000000"], "the limit for a case is 1,024 MiB"),
        (["--shape", "4,-1"], "is no shape"),
        (["--shape", "x3=4"], "It has: x1, x2, y"),
        (["--shape", "x2=none"], "not optional"),
        (["--attr", "alpha=2"], "no attribute 'alpha'"),
        (["--range", "2,1"], "lower number first"),
        (["--reference", "sinh"], "MODULE:FUNCTION"),
        (["--reference", "numpy:sinhh"], "Did you mean 'sinh'"),
        (["--rtol", "nan"], "a number from 0 up"),
        (["--seed", "x"], "whole number"),
        (["--skip", "overflows"], "Did you mean 'overflow'"),
        (["--json", "."], "is a folder"),
    ],
)
def test_bad_options(check, arguments, message):
    done = check("add_custom", *arguments)
    assert (done.status, message in done.err) == (2, True), done.err


@pytest.mark.parametrize("text", ["8,2048", "8x2048", "[8, 2048]", "(8，2048,)", " 8 X 2048"])
def test_spellings_of_a_shape(text):
    assert parse_shape(text) == (8, 2048)
    with pytest.raises(UsageError):
        parse_shape(f"{text}.5")


@pytest.fixture(scope="module")
def fresh_operator(tmp_path_factory):
    """A new `genop` operator, cut down to one dtype so that it rebuilds quickly."""
    operator = PLANTED["new_repository"](tmp_path_factory.mktemp("planted"))
    definition = operator / PLANTED["DEFINITION"]
    text = definition.read_text().replace(", ge::DT_FLOAT16, ge::DT_INT32", "")
    definition.write_text(text.replace(", ge::FORMAT_ND, ge::FORMAT_ND", ""))
    return operator


@pytest.fixture
def planted(fresh_operator):
    originals = {path: path.read_bytes() for path in fresh_operator.rglob("*.*")}
    yield fresh_operator
    for path, content in originals.items():
        if path.read_bytes() != content:
            path.write_bytes(content)


@pytest.mark.parametrize(
    ("name", "options", "shape", "message"),
    [
        ("block_lost_when_24_cores_leave_one", ["--effort", "0.05"], "385", "[unwritten-output]"),
        ("length_kept_in_32_bits", ["--tiling-only"], str(2**32), "totalLength is 0"),
        ("byte_count_overflows_int", ["--tiling-only"], str(2**29), "overflows 'int', in tiling"),
    ],
)
def test_planted_bugs_are_found_at_their_smallest(command, planted, name, options, shape, message):
    BUGS[name].plant(planted)
    done = command("-C", planted, "check", "planted", "--skip", "graph", *options)
    assert (done.status, message in done.out, f"--shape {shape} " in done.replay) == (1, True, True), done.out
    assert command(*shlex.split(done.replay)[2:]).status == 1


def test_a_scalar_counts_only_where_the_declaration_allows_one(command, planted):
    BUGS["scalar_has_no_elements"].plant(planted)
    declared = command("-C", planted, "check", "planted", *QUICK)
    assert (declared.status, "--shape scalar " in declared.replay) == (1, True), declared.out
    PLANTED["undeclare_shapes"](planted)
    done = command("-C", planted, "check", "planted", *QUICK)
    assert (done.status, "float32 [] (a scalar): [unwritten-output]" in done.out) == (0, True), done.out
    assert "1 case failed on unvalidated input." in done.out.splitlines()[-1]


def test_an_invented_attribute_is_listed_apart_and_the_search_goes_on(command, planted):
    config = "this->AICore()"
    definition = planted / PLANTED["DEFINITION"]
    definition.write_text(
        definition.read_text().replace(config, f'this->Attr("parts").AttrType(OPTIONAL).Int(1); {config}', 1)
    )
    replace_once(
        planted / "op_host/planted_tiling.cpp",
        "shape.GetShapeSize();",
        "shape.GetShapeSize() / (*context->GetAttrs()->GetInt(0) != 0);",
    )
    done = command("-C", planted, "check", "planted", *QUICK)
    assert (done.status, "parts=0 and 1 more (an invented parts): [host-fault]" in done.out) == (0, True), done.out
    assert "    attributes: parts=0\n" in done.out
    assert command("-C", planted, "check", "planted", "--shape", "64", "--attr", "parts=0").status == 1


def test_a_required_attribute_does_not_excuse_a_kernel_that_works_only_for_one_element(command, planted):
    definition, config = planted / PLANTED["DEFINITION"], "this->AICore()"
    required = f'this->Attr("gain").AttrType(REQUIRED).Float(); {config}'
    definition.write_text(definition.read_text().replace(config, required, 1))
    replace_once(planted / "op_kernel/planted.h", "x2, static_cast<int32_t>(count))", "x2, 1)")
    done = command("-C", planted, "check", "planted", *QUICK)
    assert (done.status, "unvalidated" in done.out) == (1, False), done.out


def test_a_finding_in_a_graph_raises(planted):
    BUGS["scalar_has_no_elements"].plant(planted)
    with opsrepo.open(planted) as repo, pytest.raises(opsrepo.FindingsError, match="unwritten-output"):
        graph = repo.graph()
        graph.run(graph.add("planted", 1.0, 2.0))


def test_wrong_dtype_inference_is_a_disagreement_with_graph_mode(command, planted):
    replace_once(planted / "op_graph/planted_graph_infer.cpp", "context->GetInputDataType(0)", "ge::DT_INT32")
    done = command("-C", planted, "check", "planted", "--shape", "9")
    assert done.status == 1
    assert "eager and graph mode disagree: dtype inference makes y int32" in done.out


def test_a_crash_in_dtype_inference_fails_the_check(command, planted):
    source = planted / "op_graph/planted_graph_infer.cpp"
    replace_once(source, "context->GetInputDataType(0)", "*static_cast<volatile ge::DataType*>(nullptr)")
    done = command("-C", planted, "check", "planted", "--shape", "9")
    assert (done.status, f"{source}:8: error: [host-fault]" in done.out) == (1, True), done.out


def test_tiling_alone_is_no_pass_without_a_tiling_function(command, planted):
    (planted / "op_host/planted_tiling.cpp").rename(aside := planted / "tiling.txt")
    done = command("-C", planted, "check", "planted", "--shape", "9", "--tiling-only")
    aside.rename(planted / "op_host/planted_tiling.cpp")
    assert (done.status, "refused: float32 [9] tiling only" in done.out) == (1, True), done.out + done.err


def test_the_pytest_plugin(root):
    test = root / "ops/experimental/math/add_custom/tests/test_mine.py"
    test.write_text(
        "import numpy as np\n"
        "def test_call(opsrepo_op): assert opsrepo_op(np.int32([1]), np.int32([2])) == 3\n"
        "def test_other(opsrepo_repo): assert opsrepo_repo.op('arange')(0, 2, 1).tolist() == [0, 1]\n"
        "def test_right(opsrepo_op, opsrepo_check): opsrepo_check(opsrepo_op, np.add, shape=(9,))\n"
        "def test_wrong(opsrepo_op, opsrepo_check): opsrepo_check(opsrepo_op, np.subtract, shape=(9,))\n"
    )
    pytest_command = [sys.executable, "-m", "pytest", "-q", "-p", "opsrepo.verify.pytest_plugin", test]
    done = run(pytest_command, cwd=os.fspath(root), PYTEST_DISABLE_PLUGIN_AUTOLOAD=1)
    assert "1 failed, 3 passed" in done.stdout, done.stdout
    assert "replay: opsrepo " in done.stdout
