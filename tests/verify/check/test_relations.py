"""Operators whose tensors differ in shape: what `check` is told, what it learns, and what it then claims."""

import json
import runpy
import shlex
import shutil

import pytest

from tests.support.cli import replace_once, repository_with

QUICK = ("--dtype", "float32", "--effort", "0.05", "--skip", "graph,overflow,special,wide")
KERNEL, TILING = "op_kernel/row_rms_norm.h", "op_host/row_rms_norm_tiling.cpp"
GOLDEN = "tests/assets/golden.py"
DECLARATION = '__shapes__ = {"x": "...,N", "gamma": "N"}'
GAMMA_CHECK = "context->GetInputShape(1)->GetStorageShape() != gert::Shape({x.GetDim(last)})"


@pytest.fixture(scope="module")
def pristine(tmp_path_factory):
    root = repository_with(tmp_path_factory.mktemp("relations"), "row_rms_norm")
    return root / "ops/experimental/math/row_rms_norm"


@pytest.fixture
def norm(pristine):
    originals = {path: path.read_bytes() for path in pristine.rglob("*.*")}
    yield pristine
    for path in pristine.rglob("*.*"):
        if path not in originals:
            path.unlink()
    for path, content in originals.items():
        path.parent.mkdir(exist_ok=True)
        if not path.exists() or path.read_bytes() != content:
            path.write_bytes(content)


@pytest.fixture
def check(command, norm, tmp_path):
    def run(*arguments):
        done = command("-C", norm, "check", "row_rms_norm", *arguments, "--json", tmp_path / "report.json")
        (done.report,) = json.loads((tmp_path / "report.json").read_text())["reports"]
        done.ran = [
            (tuple(case["inputs"][0][0]["shape"]), tuple(case["inputs"][1][0]["shape"]), case["block_dim"])
            for case in done.report["cases"]
            if case["status"] == "passed"
        ]
        done.last = done.out.rstrip().rpartition("\n")[2]
        return done

    return run


def undeclare(norm, with_example=False):
    replace_once(norm / GOLDEN, DECLARATION, "")
    if not with_example:
        shutil.rmtree(norm / "examples")


def test_the_golden_files_shapes_are_searched_one_dimension_at_a_time(check):
    done = check(*QUICK)
    assert done.status == 0, done.out
    assert all(gamma == x[-1:] for x, gamma, _ in done.ran)
    assert {1, 2, 3, 8} <= {len(x) for x, _, _ in done.ran}
    assert any(len(x) == 2 and x[0] > 96 and x[1] % 8 for x, _, _ in done.ran)
    assert "assumed" not in done.out


def test_options_replace_the_golden_file_and_keep_to_their_ranges(check):
    shapes = ("--shape", "x=M,2*H", "--shape", "gamma=2*H", "--shape", "H=8..40:8", "--shape", "M=2..60")
    done = check(*QUICK, *shapes, "--attr", "epsilon=1/H")
    assert done.status == 0, done.out
    assert {x[1] for x, _, _ in done.ran} == {16, 32, 48, 64, 80}
    assert min(x[0] for x, _, _ in done.ran) == 2 and max(x[0] for x, _, _ in done.ran) == 60
    assert {(c["inputs"][1][0]["shape"][0], c["attributes"][0]) for c in done.report["cases"]} >= {(16, "0.125")}
    assert "No case used" not in done.last.replace("No case used a second tile", "")


@pytest.mark.parametrize(
    "shapes",
    [
        ["7,33"],
        ["x=7,33", "gamma=33"],
        ["...=7", "N=33"],
        ["x=M,N", "gamma=N", "M=7", "N=33"],
        ["x=M,N", "gamma=N", "7,33"],
    ],
)
def test_ways_to_ask_for_one_call(check, shapes):
    done = check("--dtype", "float32", "--skip", "graph", *(f"--shape={each}" for each in shapes))
    assert (done.status, done.ran) == (0, [((7, 33), (33,), 7)]), done.out + done.err


def test_the_last_line_says_what_was_not_covered(check):
    one = ("--dtype", "float32", "--skip", "graph", "--shape")
    assert check(*one, "33").last.endswith("No case used a second core or a second tile, although the operator can.")
    assert check(*one, "5000").last.endswith("No case used a second core, although the operator can.")
    assert check(*one, "2,33").last.endswith("No case used a second tile, although the operator can.")
    assert check(*one, "2,5000").last.endswith("agrees with the reference.")
    assert "Most cases were refused" in check(*QUICK, "--shape", "x=M,N", "--shape", "gamma=K", "--shape", "M=1").last


def test_an_example_shows_how_the_shapes_relate(check, norm):
    undeclare(norm, with_example=True)
    done = check(*QUICK)
    assert (done.status, done.report["assumed"]) == (0, DECLARATION[:-1] + ', "epsilon": 1e-05}'), done.out
    assert "assumed, from test_aclnn_row_rms_norm.cpp" in done.out
    assert max(blocks for _, _, blocks in done.ran) == 48


def test_a_case_file_shows_it_too(check, norm):
    undeclare(norm)
    (norm / "tests/st").mkdir(exist_ok=True)
    inputs = [{"name": name, "type": "float", "shape": shape} for name, shape in (("x", [4, 24]), ("gamma", [24]))]
    outputs = [{"name": name, "type": "float", "shape": shape} for name, shape in (("y", [4, 24]), ("rstd", [4, 1]))]
    case = {"case_name": "one", "op": "RowRmsNorm", "input_desc": inputs, "output_desc": outputs}
    case["attr"] = [{"name": "epsilon", "type": "float", "value": 0.5}]
    (norm / "tests/st/norm_case.json").write_text(json.dumps([case]))
    done = check(*QUICK)
    assert (done.status, done.report["assumed"]) == (0, DECLARATION[:-1] + ', "epsilon": 0.5}'), done.out


def test_with_nothing_to_go_by_a_fault_that_needs_several_rows_is_found(check, command, norm):
    undeclare(norm)
    replace_once(norm / KERNEL, "rstdGlobal_[row]", "rstdGlobal_[AscendC::GetBlockIdx()]")
    done = check(*QUICK)
    assert (done.status, done.report["assumed"]) == (1, DECLARATION), done.out
    assert "inputs: x float32 [49, 1], gamma float32 [1]\nattributes: epsilon=1e-06\n" in done.out
    assert command(*shlex.split(done.replay)[2:]).status == 1
    named = check(*QUICK, "--shape", "x=M,N", "--shape", "gamma=N")
    assert "--shape x=M,N --shape gamma=N --shape M=49 --shape N=1 " in named.replay
    assert command(*shlex.split(named.replay)[2:]).replay == named.replay


def test_a_relation_that_tiling_lets_through_is_listed_apart(check, command, norm):
    undeclare(norm)
    replace_once(norm / TILING, GAMMA_CHECK, "false")
    done = check(*QUICK)
    assert (done.status, done.report["assumed"]) == (0, DECLARATION), done.out
    assert "failed on unvalidated input." in done.last
    repeats = [line.partition(": ")[2] for line in done.out.splitlines() if line.startswith("    to repeat it")]
    assert repeats and all(command(*shlex.split(each)[1:]).status == 1 for each in repeats)
    # What it assumed can be pasted, and then nothing is guessed.
    with (norm / GOLDEN).open("a") as golden:
        golden.write(f"\n{done.report['assumed']}\n")
    assert runpy.run_path(str(norm / GOLDEN))["__shapes__"]
    assert "unvalidated" not in check(*QUICK).out


def test_an_offset_that_wraps_at_32_bits_in_the_kernel(check, command, norm):
    last_core = ("--dtype", "float16", "--shape", "1310737,4096", "--last-core")
    assert check(*last_core).status == 0
    replace_once(norm / KERNEL, "const int64_t start = row", "const uint32_t start = row")
    done = check("--dtype", "float16", "--effort", "0.001", "--skip", "graph,special,wide")
    assert (done.status, "an offset wraps at 32 bits" in done.out, "--last-core" in done.replay) == (1, True, True)
    assert command(*shlex.split(done.replay)[2:]).status == 1
    replace_once(norm / KERNEL, "const uint32_t start = row", "const int32_t start = row")
    done = check("--dtype", "float16", "--shape", "655377,4096", "--last-core")
    assert (done.status, "wrap" in done.out) == (1, True), done.out


def test_a_share_that_is_zero_where_the_cores_divide_the_rows_is_no_overflow(check, norm):
    replace_once(norm / "op_kernel/row_rms_norm_tiling_data.h", "int64_t rows;", "int64_t rows; int64_t lastShare;")
    replace_once(norm / TILING, "tiling->rows = rows;", "tiling->rows = rows; tiling->lastShare = rows % rowsPerCore;")
    assert check("--dtype", "float32", "--shape", f"{48 * 350_912},64", "--tiling-only").status == 0


def test_errors_on_one_side_are_a_warning_inside_the_tolerance(check, norm):
    one = ("--dtype", "float16", "--skip", "graph", "--shape", "40,300")
    assert "one-sided" not in check(*one).out
    replace_once(norm / KERNEL, "CAST_RINT", "CAST_TRUNC")
    done = check(*one)
    assert done.status == 0
    assert "[one-sided] the errors of 'y' all have the same direction, nearer to zero than the reference" in done.out


def test_shape_inference_is_a_suspect_too(check, norm):
    source, one = (
        norm / "op_host/row_rms_norm_infershape.cpp",
        ("--dtype", "float32", "--skip", "graph", "--shape", "5,9"),
    )

    def infer(statements):
        source.write_text(
            '#include "register/op_impl_registry.h"\n'
            "static ge::graphStatus Infer(gert::InferShapeContext* context) {\n"
            "auto& x = *context->GetInputShape(0); auto& y = *context->GetOutputShape(0); y = x;\n"
            f"{statements} return ge::GRAPH_SUCCESS; }}\n"
            "IMPL_OP_INFERSHAPE(RowRmsNorm).InferShape(Infer);\n"
        )

    infer("")
    done = check(*one)
    assert (done.status, "gives 'rstd' no shape, so it got the reference's" in done.out) == (0, True), done.out

    rstd = "auto& r = *context->GetOutputShape(1); r = x; r.SetDim(r.GetDimNum() - 1, 1);"
    infer(f"{rstd} y.SetDim(0, static_cast<float>(x.GetDim(0)));")
    done = check("--dtype", "float32", "--tiling-only")
    assert (done.status, f"{source}:" in done.out, "shape inference gives 'y'" in done.out) == (1, True, True), done.out

    replace_once(norm / GOLDEN, "rstd.astype(np.float32)", "rstd[..., 0]")
    done = check(*one)
    assert (done.status, done.last) == (
        2,
        "NO VERDICT on row_rms_norm: its shape inference and the reference disagree. Either may be wrong.",
    )


def test_neither_an_example_nor_a_declaration_hides_wrong_inference(check, norm):
    one = ("--dtype", "float32", "--skip", "graph", "--shape", "5,9")
    replace_once(norm / GOLDEN, '"gamma": "N"}', '"gamma": "N", "y": "...,N", "rstd": "...,2"}')
    done = check(*one)
    assert (done.status, "its shape inference and the declared shapes disagree" in done.last) == (2, True), done.out
    replace_once(norm / GOLDEN, '"...,2"', '"...,1"')
    assert check(*one).status == 0
    replace_once(norm / GOLDEN, "__shapes__ =", "unused =")
    source = norm / "op_host/row_rms_norm_infershape.cpp"
    source.write_text(
        source.read_text().replace("return ge::GRAPH_SUCCESS;", "context->GetOutputShape(0)->AppendDim(2); return 0;")
    )
    assert check(*QUICK).status == 2


def test_a_replay_states_a_name_that_only_an_attribute_has(check, command, norm):
    replace_once(norm / GOLDEN, '"gamma": "N"}', '"gamma": "N", "epsilon": "K/4", "K": "1..3"}')
    replace_once(norm / GOLDEN, "+ epsilon)", "+ max(epsilon, 0.5))")
    done = check(*QUICK)
    assert (done.status, "--attr epsilon=0.25" in done.replay) == (1, True), done.out
    assert command(*shlex.split(done.replay)[2:]).status == 1


def test_a_shape_that_is_asked_for_is_the_one_that_runs(check, norm):
    replace_once(norm / GOLDEN, DECLARATION, '__shapes__ = {"x": "A*B", "gamma": "A*B"}')
    done = check("--dtype", "float32", "--skip", "graph", "--shape", "35")
    assert (done.ran, "do not allow this --shape" in done.out) == ([((35,), (35,), 1)], True), done.out


def test_profile_and_msopst_use_the_declaration(command, norm, tmp_path):
    done = command("-C", norm, "profile", "row_rms_norm", "--shape", "N=96", "--out", tmp_path / "profile")
    assert done.status == 0, done.err
    source = norm / "op_host/row_rms_norm_def.cpp"
    assert command("-C", norm, "msopst", "create", "-i", source, "-out", tmp_path, "--shape", "3,50").status == 0
    (case, _) = json.loads(next(tmp_path.glob("RowRmsNorm_case_*.json")).read_text())
    shapes = [each["shape"] for each in case["input_desc"] + case["output_desc"]]
    assert shapes == [[3, 50], [50], [3, 50], [3, 1]]


def test_genop_writes_the_shapes_into_the_golden_file_the_example_and_inference(command, tmp_path):
    def described(*names):
        return [{"name": name, "param_type": "required", "format": ["ND"], "type": ["float"]} for name in names]

    prototype = [{"op": "Pool", "input_desc": described("x", "w"), "output_desc": described("y", "z")}]
    (tmp_path / "op.json").write_text(json.dumps(prototype))
    shapes = ("--shape", "x=...,N", "--shape", "w=2*N", "--shape", "z=...,min(N//2,9)+1")
    assert command("-C", tmp_path, "genop", "math/pool", "--json", tmp_path / "op.json", *shapes).status == 0
    folder = next(tmp_path.glob("**/math/pool"))
    assert '__shapes__ = {"x": "...,N", "w": "2*N", "z": "...,min(N//2,9)+1"}' in (folder / GOLDEN).read_text()
    example = (folder / "examples/test_aclnn_pool.cpp").read_text()
    assert [each for each in ("xDevice({8, 2048}", "wDevice({4096}", "zDevice({8, 10}") if each not in example] == []
    # Without the declaration of z, its shape is the one that the generated inference gives.
    replace_once(folder / GOLDEN, ', "z": "...,min(N//2,9)+1"', "")
    done = command("-C", tmp_path, "check", "pool", "--shape", "2,3,11", "--skip", "graph", "--json", "-")
    (case,) = json.loads(done.out)["reports"][0]["cases"]
    assert (case["status"], [each[0]["shape"] for each in case["outputs"]]) == ("passed", [[2, 3, 11], [2, 3, 6]])
