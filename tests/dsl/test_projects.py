"""DSL projects, from msopgen to a package, a graph node and msopst."""

import json
import re
import shutil

import numpy as np
import pytest

import opsrepo
from opsrepo.cli.main import main
from opsrepo.dsl.support import SUPPORT
from opsrepo.model.errors import OpsrepoError, UsageError
from opsrepo.project.op_info import definition_of, read_sections
from tests.support.cli import ROOT, replace_once, succeeded
from tests.support.packages import write_tree
from tests.support.shell import commands_of, shell

PAGE = (ROOT / "docs/guides/tbe-dsl.md").read_text()


def test_the_documented_commands(tmp_path):
    home = tmp_path / "home"
    folder = shutil.copytree(ROOT / "docs/examples/dsl", tmp_path / "双曲 it's")
    source = folder / "sinh.py"
    source.write_bytes(b"\xef\xbb\xbf" + "# 双曲正弦\r\n".encode() + source.read_bytes().replace(b"\n", b"\r\n"))
    printed = succeeded(shell(commands_of("guides/tbe-dsl.md")[0], folder, OPSREPO_HOME=home)).stdout
    assert str(np.sinh(3))[:7] in printed.partition("debug exit")[0]
    assert printed.count("PASSED sinh: 1 case on an emulated ascend310 agrees with the reference.") == 2
    # e and 1/e are 2.71875 and 0.367919921875 in float16, and their difference rounds to 2.3515625.
    assert printed.endswith("sinh(-1) = -1.176\nsinh(0) = 0.000\nsinh(1) = 1.176\n")
    recorded = json.loads((home / "cann/opp/vendors/customize/framework/sinh_mappings.json").read_text())
    assert [(m["op_type"], m["framework"], m["origin_op_type"]) for m in recorded["mappings"]] == [
        ("Sinh", "tensorflow", "Sinh")
    ]

    chosen = shell('eval "$(opsrepo env --soc ascend910b)"; ./graph || Sinh/build_out/*.run', folder, OPSREPO_HOME=home)
    assert chosen.returncode == 2 and chosen.stderr.count("built for ascend310, but the device is ascend910b") >= 2

    compare = ["msopst", "mi", "compare", "-i", str(folder / "results/st_report.json"), "--error_threshold"]
    assert main([*compare, "[0.00001,0.05]"]) == 1
    replace_once(folder / "Sinh_case.json", '"calc_expect_func_file": "expect.py:calc_expect_func",', "")
    assert main([*compare, "[0.01,0.05]"]) == 0
    replace_once(folder / "Sinh/tbe/impl/sinh.py", "tbe.vsub", "tbe.vadd")
    assert main([*compare, "[0.01,0.05]"]) == 1


def test_the_page_has_the_table_of_dtypes():
    rows = re.findall(r"^\| ((?:`\w+` )+)\| (.*) \| (.*) \|$", PAGE, re.MULTILINE)
    listed = {n: (old, new.replace("those, and", old)) for names, old, new in rows for n in re.findall(r"\w+", names)}
    assert listed == {name: dtypes for names, dtypes in SUPPORT.items() for name in names.split()}


def tensor(name, presence, *dtypes):
    return {"name": name, "param_type": presence, "format": ["ND", "ND"], "type": dtypes}


def test_a_scaffold_runs_as_generated(tmp_path):
    prototype = {
        "op": "Busy",
        "input_desc": [
            tensor("x", "required", "int8", "float"),
            tensor("lambda", "optional", "fp16", "fp16"),
            tensor("tvm", "dynamic", "int32", "int32"),
        ],
        "output_desc": [tensor("y", "required", "int8", "float"), tensor("res", "required", "bool", "int32")],
        "attr": [
            {"name": "axes", "param_type": "optional", "type": "listInt", "default_value": [1, 2]},
            {"name": "mode", "param_type": "optional", "type": "str", "default_value": 'a #b\n"'},
            {"name": "scale", "param_type": "required", "type": "float"},
        ],
    }
    (tmp_path / "op.json").write_text(json.dumps(prototype))
    generate = ["msopgen", "gen", "-i", "op.json", "-c", "ai_core-Ascend910B", "-lan", "py", "-out", "busy"]
    assert main(["-C", str(tmp_path), *generate]) == 0
    x, members = np.int8([[-128, 127, 3]]), [np.int32([1]), np.int32([2, 3])]
    with opsrepo.open(tmp_path / "busy") as project:
        operator = project.op("Busy")
        assert [each.default for each in operator.built.definition.attributes] == [[1, 2], 'a #b\n"', None]
        y, zeros = operator(x, None, members, scale=2.0)
        assert (y.dtype, y.tolist(), zeros.dtype, zeros.tolist()) == (np.int8, x.tolist(), bool, [[False] * 3])
        graph = project.graph()
        y, _ = graph.add("busy", graph.input("x", [-1], "float32"), np.float16([1]), members, scale=2.0)
        assert graph.run(y, x=np.float32([0.1, 7])).tolist() == np.float32([0.1, 7]).tolist()


INFORMATION = """[Shift]
input0.name=x
input0.dtype=float16,float
output0.name=y
output0.dtype=float16,float
op.pattern=formatAgnostic
attr.list=by
attr_by.type=float
attr_by.paramType=optional
attr_by.defaultValue=2048
"""
SHIFT = """from tbe import dsl, tvm
from impl.parts.steps import there_and_back

def shift(x, y, by, kernel_name):
    data = tvm.placeholder(x["shape"], x["dtype"])
    res = there_and_back(data, by)
    dsl.build(dsl.auto_schedule(res), {"name": kernel_name, "tensor_list": [data, res]})
"""
STEPS = "from tbe import dsl\nthere_and_back = lambda x, by: dsl.vadds(dsl.vadds(x, by), -by)\n"
X = np.float16([0.5, 3, 5])


@pytest.fixture(scope="module")
def shift(tmp_path_factory):
    """It has no op_proto, so nothing is compiled."""
    root = tmp_path_factory.mktemp("shift")
    write_tree(root, {"tbe/op_info_cfg/ai_core/ascend310/shift.ini": INFORMATION, "tbe/impl/parts/steps.py": STEPS})
    with opsrepo.open(root) as project:

        def call(source=SHIFT, x=X, **attributes):
            (root / "tbe/impl/shift.py").write_text(source)
            return project.op("shift")(x, out=np.zeros_like(x), **attributes)

        yield call


def test_a_built_operator_rounds_at_each_step(shift):
    # From 2048 up, float16 holds only even numbers, and a tie goes to a multiple of 4.
    assert shift().tolist() == [0, 4, 4]
    assert shift(by=1.0).tolist() == shift(x=X.astype(np.float32)).tolist() == [0.5, 3, 5]


def test_a_result_that_was_converted_gets_its_dtype_back(shift):
    with pytest.warns(Warning, match="shift.py:6: .* vsqrt has no float32 on ascend310"):
        roots = shift(SHIFT.replace("there_and_back(data, by)", "dsl.vsqrt(data)"), np.float32([2]))
    assert (roots.dtype, roots[0]) == (np.float32, np.float16(2**0.5))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("there_and_back(data, by)", "dsl.conv(data)", r"shift.py:6: error: \[unsupported\] .* tbe.dsl.conv"),
        ("there_and_back(data, by)", "dsl.vadd(data, 1)", "shift.py:6: vadd takes a tensor"),
        ("there_and_back(data, by)", "exit(0)", r"shift.py:6: error: \[host-fault\] shift raised"),
        ("there_and_back(data, by)", "dsl.sum(data, 0)", r"shift.py:7: .* in the place of 'y', which is float16\[3\]"),
        ("there_and_back(data, by)", "dsl.cast_to(data, 'float32')", r"float32\[3\]\) in the place of 'y'"),
        ("[data, res]", "[res, data]", "in the place of the input 'x'"),
        ("    dsl.build", "    # ", "shift.py:4: .* calls tbe.dsl.build 0 times"),
        ("y, by, ", "y, ", r"is called with \(x, y, by, kernel_name\)"),
        ("def shift", "def shifts", "has no function shift.*Did you mean 'shifts'"),
        ("def shift", "def def", "shift.py:4: error: invalid syntax"),
    ],
)
def test_faults_name_their_line(shift, old, new, message):
    with pytest.raises(OpsrepoError, match=message):
        shift(SHIFT.replace(old, new))


def definition_in(path, content):
    path.write_bytes(content)
    (section,) = read_sections(path)
    return definition_of(section)


def test_information_as_users_save_it(tmp_path):
    typed = "# 说明\n" + INFORMATION.replace("=", " = ").replace("float16,", "fp16, ").replace("paramType", "paramtype")
    clean = definition_in(tmp_path / "a.ini", INFORMATION.encode())
    assert (clean.describe_column(1), clean.attributes[0].default) == ("x=float32, y=float32", 2048)
    for encoding in ("utf-8-sig", "gbk", "utf-16"):
        assert definition_in(tmp_path / "a.ini", typed.replace("\n", "\r\n").encode(encoding)) == clean


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[Shift]", "Shift", ":1: expected"),
        ("input0.dtype=float16,float", "input0.dtype=float16", ":3: input0.dtype has 1 entries"),
        ("input0.dtype=float16", "input0.dtype=flaot16", ":3: .*Did you mean 'float16'"),
        ("op.pattern=formatAgnostic", "input0.format=ND,ND,ND", ":6: input0.format has 3 entries"),
        ("op.pattern=formatAgnostic", "input0.name=z", ":6: .* on line 2"),
        ("op.pattern=formatAgnostic", "opFile.value=../x", ":6: opFile.value"),
        ("input0", "input1", "input0 is missing"),
        ("=2048", "=many", ":10: .* no float"),
    ],
)
def test_bad_information_is_refused_at_its_line(tmp_path, old, new, message):
    with pytest.raises(UsageError, match=message):
        definition_in(tmp_path / "a.ini", INFORMATION.replace(old, new).encode())


def test_msopst_mi_never_passes_with_nothing_to_compare(tmp_path, capsys):
    described = {"type": "float16", "shape": [4]}
    case = {"op": "Shift", "input_desc": [described], "output_desc": [described]}
    files = {"tbe/op_info_cfg/ai_core/ascend310/shift.ini": INFORMATION, "tbe/impl/parts/steps.py": STEPS}
    write_tree(
        tmp_path, {**files, "tbe/impl/shift.py": SHIFT, "case.json": json.dumps(case), "mine/st_report.json": "{}"}
    )
    generate = ["msopst", "mi", "gen", f"-i={tmp_path / 'case.json'}"]
    assert main([*generate, f"-out={tmp_path / 'mine'}"]) == 2
    assert (tmp_path / "mine/st_report.json").read_text() == "{}"
    assert main([*generate, f"-out={tmp_path}"]) == 0
    assert main(["msopst", "mi", "compare", "-i", str(tmp_path / "st_report.json")]) == 1
    assert "nothing to compare with" in capsys.readouterr().err


def test_msopst_finds_the_project_around_the_case_file(tmp_path, monkeypatch, capsys):
    described = {"type": "float16", "shape": [4]}
    case = json.dumps({"op": "Shift", "input_desc": [described], "output_desc": [described]})
    files = {
        "op_info_cfg/ai_core/ascend310/shift.ini": INFORMATION,
        "impl/parts/steps.py": STEPS,
        "impl/shift.py": SHIFT,
    }
    write_tree(tmp_path / "course/Shift/tbe", files)
    write_tree(tmp_path, {"course/st/case.json": case, "far/away/case.json": case})
    monkeypatch.chdir(tmp_path / "far")
    assert main(["msopst", "run", "-i", "../course/st/case.json", "-out", "results"]) == 0
    assert main(["msopst", "run", "-i", "away/case.json", "-out", "results"]) == 2
    assert "has shift. msopst runs an operator from its sources" in capsys.readouterr().err
