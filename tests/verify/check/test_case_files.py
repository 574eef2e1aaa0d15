import csv
import io
import json
import math
import shlex
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from opsrepo.model.definition import OperatorDefinition, Parameter
from opsrepo.model.dtype import DTYPE_BY_NAME
from opsrepo.model.errors import UsageError
from opsrepo.model.soc import SOCS
from opsrepo.verify.case_files.binding import bind
from opsrepo.verify.case_files.listed import ListedTolerance
from opsrepo.verify.case_files.msopst import read_msopst
from opsrepo.verify.case_files.ttk import read_ttk
from opsrepo.verify.literals import LiteralError, read_literal

HEADER = [
    "testcase_name", "op_name", "input_shapes", "input_dtypes", "output_shapes", "output_dtypes", "attributes",
    "input_data_ranges", "precision_tolerances", "absolute_precision", "is_enabled", "remark",
]  # fmt: skip
ROWS = [
    ["小", "add_custom", "((3, 5), (3, 5))", "('float16', 'float16')", "((3, 5),)", "('float16',)", "{}",
     "((-1, 1), (2, 3, inf))", "((0.001, 0.01),)", "0.0001", "True", "备注; a, b"],
    ["whole", "add_custom", "[[999], [999]]", "['int32', 'int32']", "ELEWISE", "('int32')", "", "", "", "", "1", ""],
    ["off", "add_custom", "", "", "", "", "", "", "", "", "False", ""],
]  # fmt: skip


def table(rows=ROWS, header=HEADER, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows([header, *rows])
    return text.getvalue()


def with_cell(column, text, row=ROWS[0]):
    return [text if name == column else cell for name, cell in zip(HEADER, row, strict=True)]


def read(tmp_path, content, reader=read_ttk):
    (tmp_path / "cases").write_bytes(content if isinstance(content, bytes) else content.encode())
    return [replace(case, place="") for case in reader(tmp_path / "cases")]


def test_a_clean_table(tmp_path):
    small, whole, off = read(tmp_path, table())
    (x1,), (x2,) = small.inputs
    assert (small.name, x1.shape, x1.dtype.name) == ("小", (3, 5), "float16")
    assert (x2.values.low, x2.values.high, x2.values.planted) == (2, 3, (math.inf,))
    assert small.tolerances == [ListedTolerance(0.001, 0.0001, 0.01)]
    assert (whole.outputs[0][0].shape, whole.skipped, off.skipped) == (None, "", "it is not enabled")


def test_an_input_among_the_attributes_gets_a_dtype_that_the_operator_takes(tmp_path):
    half, index = (DTYPE_BY_NAME[name] for name in ("float16", "int32"))
    x, axis = Parameter("x", "required", (half,), ("ND",)), Parameter("axis", "required", (index,), ("ND",))
    [listed] = read(tmp_path, table([with_cell("attributes", "{'axis': 1}")]))
    call = bind(listed, OperatorDefinition("Scan", (x, axis), (replace(x, name="y"),)), 0, 1 << 20).case.call
    assert [members[0].dtype for members in call.inputs] == [half, index]


def test_a_remark_may_hold_bare_commas(tmp_path):
    assert read(tmp_path, table([[*ROWS[0], "more"]])) == read(tmp_path, table(ROWS[:1]))


@pytest.mark.parametrize(
    "content",
    [
        table(lineterminator="\r\n").encode("utf-8-sig"),
        table().encode("gbk"),
        table(delimiter="\t").encode("utf-16"),
        "sep=;\n" + table(delimiter=";").replace("0.0001", "1,00E-04"),
        "Cases,,\n\n" + table([[""] * 12, ROWS[0], [], *ROWS[1:], [" "] * 14]),
        table().replace("True", "TRUE").replace("False", "false"),
        table(header=[name.replace("_", " ").title() for name in HEADER], quoting=csv.QUOTE_ALL),
        table([row[::-1] for row in ROWS], HEADER[::-1]).replace("'float16'", "‘float16’"),
    ],
    ids=["bom-crlf", "gbk", "utf16-tabs", "semicolons", "title-and-gaps", "capitals", "headings", "order-quotes"],
)
def test_a_table_from_a_spreadsheet_reads_like_a_clean_one(tmp_path, content):
    assert read(tmp_path, content) == read(tmp_path, table())


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no header row"),
        (table([]), "no case"),
        (table(header=[*HEADER[:-1], "op_name"]), "op_name twice"),
        (table(delimiter="\t").replace("备注", '"备注'), "cases:2: .* a missing quote"),
        (table([["x", "add_custom", "((3", *ROWS[0][2:]]]), r"cases:2: has 13 cells"),
        (table([ROWS[0], with_cell("input_shapes", "((3, 5)")]), "cases:3: input_shapes .* not a well-formed"),
        (table([with_cell("input_shapes", "((-1,), (2,))")]), "is no shape"),
        (table([with_cell("input_dtypes", "('flaot16',)")]), "Did you mean 'float16'"),
        (table([with_cell("is_enabled", "maybe")]), "True or False"),
        (table([with_cell("absolute_precision", "nan")]), "from 0 up"),
        (table([with_cell("attributes", "open('x', 'w')")]), "holds an expression"),
    ],
)
def test_a_bad_table_names_the_line_and_the_cause(tmp_path, content, message):
    with pytest.raises(UsageError, match=message):
        read(tmp_path, content)


@given(st.recursive(st.integers() | st.floats(allow_nan=False) | st.booleans() | st.none(), st.lists, max_leaves=8))
def test_literals_round_trip(value):
    assert read_literal(repr(value)) == read_literal(json.dumps(value)) == value


@pytest.mark.parametrize(
    "text", ["__import__('os')", "2**99", "(" * 500, "-" * 9000 + "1", "[1] * 9", "a.b", "{[]: 1}"]
)
def test_expressions_are_never_evaluated(text):
    with pytest.raises(LiteralError):
        read_literal(text)


def tensor(name, **fields):
    return {"name": name, "format": ["ND"], "type": ["float"], "shape": [10, 10], **fields}


def entry(**fields):
    inputs = [tensor(name, data_distribute=["uniform"], value_range=[[1.0, 2.0]]) for name in ("x1", "x2")]
    return {"case_name": "T", "op": "AddCustom", "input_desc": inputs, "output_desc": [tensor("y")], **fields}


def test_msopst_lists_expand_together(tmp_path):
    lists = {"type": ["float", "int32"], "format": ["ND", "ND"], "shape": [[1], [2, 3]]}
    text = json.dumps(
        [entry(input_desc=[tensor("x1", **lists), tensor("x2", **lists)], output_desc=[tensor("y", **lists)])]
    )
    cases = read(tmp_path, f"// 用例 \r\n{text[:-1]}, /* 末 */ ]".encode("gbk"), read_msopst)
    assert [(case.name, case.inputs[1][0].dtype.name, case.outputs[0][0].shape) for case in cases] == [
        ("T_001", "float32", (1,)),
        ("T_002", "float32", (2, 3)),
        ("T_003", "int32", (1,)),
        ("T_004", "int32", (2, 3)),
    ]


def test_msopst_fuzz_function(tmp_path):
    (tmp_path / "f.py").write_text(
        "import random\ndef fuzz_branch():\n    return {'output_desc': {'y': {'shape': [random.randint(1, 999)]}}}"
    )
    text = json.dumps(entry(fuzz_impl="f.py", fuzz_case_num=3, output_desc=[tensor("y", shape="fuzz")]))
    shapes = [[case.outputs[0][0].shape for case in read(tmp_path, text, read_msopst)] for _ in range(2)]
    assert (len(set(shapes[0])), shapes[0]) == (3, shapes[1])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[\n{]", "cases:2: is not JSON"),
        ("[]", "no case"),
        ("[" * 100_000, "nested too deeply"),
        ("[3]", "case 1: a case must be an object"),
        ('{"op": "A", "op": "B"}', "two values for 'op'"),
        (entry(calc_expect_fun_file="a.py"), "Did you mean 'calc_expect_func_file'"),
        (entry(error_threshold=[0.1, 5]), "two numbers from 0 to 1"),
        (entry(output_desc=[tensor("y", shape=[-1])]), "typical_shape"),
        (entry(input_desc=[tensor("a", type=["int8"] * 2), tensor("b", type=["int8"] * 3)]), "as many as the others"),
        (entry(input_desc=[tensor("a", shape=[[1]] * 99, value_range=[[0, 1]] * 99)]), "combinations"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_msopst_file_names_the_case_and_the_cause(tmp_path, content, message):
    with pytest.raises(UsageError, match=message):
        read(tmp_path, content if isinstance(content, str) else json.dumps([content]), read_msopst)


def statuses(path):
    return {
        case["name"]: case["status"] for report in json.loads(path.read_text())["reports"] for case in report["cases"]
    }


def test_st_finds_and_runs_an_operators_files(command, root, tmp_path):
    folder = root / "ops/experimental/math"
    huge = with_cell("input_shapes", "((99999, 99999), (99999, 99999))", with_cell("testcase_name", "huge", ROWS[1]))
    ramp = [
        "ramp",
        "arange",
        "((), (), ())",
        "('int32',)",
        "((4,),)",
        "('int32',)",
        "{'start': 2, 'end': 9, 'step': 2}",
    ]
    blend = ["list", "blend", "(((7,), (7,), (7,)), (7,), (1,), None)", "(('float32',), 'float32', 'float32', None)",
             "((7,), (1,), (7,))", "('float32', 'int32', 'float32')", "{'negate': TRUE}"]  # fmt: skip
    files = {"add_custom": [*ROWS, huge], "add_custom/arch35": [["not read"]], "arange": [ramp], "blend": [blend]}
    for place, rows in files.items():
        name, _, arch = place.partition("/")
        (folder / name / "tests/st" / arch).mkdir(parents=True, exist_ok=True)
        (folder / name / "tests/st" / arch / f"ttk_kernel_{name}_st.csv").write_text(table(rows))
    done = command("-C", root, "st", "--json", tmp_path / "r.json")
    assert done.status == 0, done.out + done.err
    generated = [f"{dtype}_{size}" for dtype in ("float32", "float16", "int32") for size in ("aligned", "ragged")]
    passed = dict.fromkeys(["小", "whole", "ramp", "list", *generated], "passed")
    assert statuses(tmp_path / "r.json") == {**passed, "off": "skipped", "huge": "too large"}


def test_st_fails_on_wrong_values_and_on_a_refused_case(command, root, tmp_path):
    path = tmp_path / "any name.csv"
    path.write_text(table())
    done = command("-C", root, "st", path, "--reference", "numpy:subtract")
    again = command(*shlex.split(done.replay)[2:])
    assert (done.status, again.status, "1 of 1 cases failed" in again.out) == (1, 1, True)
    path.write_text(table([ROWS[1], with_cell("input_dtypes", "('int8', 'int8')")]))
    done = command("-C", root, "st", path)
    assert (done.status, "x1=int32, x2=int32, y=int32" in done.out) == (1, True)
    path.write_text(table([with_cell("input_shapes", "((3,),)")]))
    done = command("-C", root, "st", path)
    assert (done.status, "any name.csv:2: it gives no shape for 'x2'" in done.err) == (2, True)


def test_msopst_lists_the_wrong_elements_of_failed_cases(command, root, tmp_path, monkeypatch):
    monkeypatch.setattr("opsrepo.verify.case_files.error_report.ROWS_IN_A_FILE", 2)
    (tmp_path / "expect.py").write_text("def calc_expect_func(x1, x2, y):\n    return [0 * x1['value'] + 4]\n")

    def adding_to_one(name, values):
        inputs = [tensor("x1", shape=[3], value=values), tensor("x2", shape=[3], value=[1, 1, 1])]
        outputs = [tensor("y", shape=[3])]
        return entry(case_name=name, input_desc=inputs, output_desc=outputs, calc_expect_func_file="expect.py")

    cases = [adding_to_one(*each) for each in {"right": [3, 3, 3], "one": [3, 7, 3], "many": [0, 1, 2]}.items()]
    (tmp_path / "cases.json").write_text(json.dumps(cases))
    generate = ("-C", root, "msopst", "mi", "gen", "-i", tmp_path / "cases.json", "-out", tmp_path)
    assert (command(*generate, "--error_report", "true").status, command(*generate).status) == (2, 0)
    compare, folder = ("msopst", "mi", "compare", "-i", tmp_path / "st_report.json"), tmp_path / "st_error_reports"
    assert command(*compare, "-err_report", "false").status == 1 and not folder.exists()
    assert command(*compare, "--error_report", "true").status == 1
    listed = {path.name.replace("_001", ""): path.read_text().splitlines()[1:] for path in folder.iterdir()}
    assert listed == {
        "one_error_report.csv": ["00000002,4.0,8.0,4,0.5,y"],
        "many_error_report0.csv": ["00000001,4.0,1.0,3,0.75,y", "00000002,4.0,2.0,2,0.5,y"],
        "many_error_report1.csv": ["00000003,4.0,3.0,1,0.25,y"],
    }
    (folder / "my_error_report.csv").write_text("mine")
    assert command(*compare, "--error_report=true", "-c", "right").status == 0
    assert [path.name for path in folder.iterdir()] == ["my_error_report.csv"]


def test_msopst_thresholds_values_and_expected_failures(command, root, tmp_path):
    (tmp_path / "expect.py").write_text(
        "def calc_expect_func(x1, x2, y):\n    z = x1['value'] + x2['value']\n    z.flat[:4] *= 1.1\n    return [z]\n"
        "def five(x, y, z):\n    return [(0 * x['value'] + 5).reshape(z['shape'])]\n"
    )
    np.array([4, 3], np.float32).tofile(tmp_path / "x2.bin")
    off = {"calc_expect_func_file": "/home/elsewhere/expect.py:calc_expect_func"}
    given = [tensor("x1", shape=[2], value=[1, 2]), tensor("x2", shape=[2], value="x2.bin")]
    entries = {
        "default": entry(**off),
        "share": entry(**off, error_threshold=[0.01, 0.04]),
        "error": entry(**off, error_threshold="[0.2, 0]"),
        "given": entry(input_desc=given, output_desc=[tensor("y", shape=[2])], calc_expect_func_file="expect.py:five"),
        "refused": entry(input_desc=given, expect="failed"),
        "accepted": entry(expect="failed"),
    }
    path = tmp_path / "cases.json"
    path.write_text(json.dumps([{**each, "case_name": name} for name, each in entries.items()]))
    assert command("-C", root, "msopst", "run", "-i", path, "-soc", "Ascend910B3", "-out", tmp_path).status == 1
    (report,) = tmp_path.glob("*/st_report.json")
    assert list(statuses(report).values()) == ["passed", "failed", "passed", "passed", "refused", "failed"]
    assert (
        command("-C", root, "msopst", "run", "-i", path, "-c", "default,error", "-err_thr", "[0.01,0.01]").status == 1
    )


@pytest.mark.parametrize("name", ["arange", "blend"])
def test_msopst_create_writes_a_file_that_runs(command, root, tmp_path, name):
    source = root / f"ops/experimental/math/{name}/op_host/{name}_def.cpp"
    assert command("msopst", "create", "-i", source, "-out", tmp_path).status == 0
    (written,) = tmp_path.glob(f"{name.title()}_case_*.json")
    done = command("-C", root, "msopst", "run", "-i", written)
    assert (done.status, f"PASSED {name}: " in done.out) == (0, True), done.out + done.err


def for_chips(*cells):
    rows = [[*with_cell("testcase_name", f"case{at}", ROWS[1]), cell] for at, cell in enumerate(cells)]
    return table(rows, [*HEADER, "soc_series"])


EVERY_CHIP = {soc.name for soc in SOCS}


@pytest.mark.parametrize(
    ("cell", "chips"),
    [
        *((cell, EVERY_CHIP) for cell in ("", "None", "()", "all", "('ALL',)", "('-Ascend910A',)")),
        *(
            (cell, EVERY_CHIP - {"ascend310p"})
            for cell in ("('-Ascend310P',)", "-ascend310p", "（‘all’，‘−Ascend310P’）")
        ),
        ("('Ascend910B', '-Ascend310P')", {"ascend910b"}),
        ("('Ascend910B', '-Ascend910B', 'Ascend310')", {"ascend310"}),
        ("['Ascend910', 'Ascend910D', 'Ascend910_93', 'Ascend910_95']", {"ascend910_93", "ascend950"}),
        ("('Ascend910A', '-Ascend310P')", set()),
        ("-all", set()),
    ],
)
def test_soc_series_includes_and_excludes(tmp_path, cell, chips):
    (case,) = read(tmp_path, for_chips(cell))
    assert {soc.name for soc in SOCS if soc in case.socs} == chips


@pytest.mark.parametrize("cell", ["('Ascned910B',)", "('all', '-Ascend31P')", "!Ascend310P", "- Ascend310P", "910"])
def test_an_unknown_chip_is_an_error(tmp_path, cell):
    with pytest.raises(UsageError, match=r"cases:3: soc_series is .* is no known chip"):
        read(tmp_path, for_chips("all", cell))


def test_a_run_that_skips_every_case_is_no_pass(command, root, tmp_path):
    path, report = tmp_path / "chips.csv", tmp_path / "r.json"
    path.write_text(for_chips("-Ascend910B", "-Ascend310P"))
    assert command("-C", root, "st", path, "--json", report).status == 0
    assert statuses(report) == {"case0": "skipped", "case1": "passed"}
    assert [command("-C", root, "st", path, "--shard", f"{at}/3").status for at in (1, 2, 3)] == [0, 0, 0]
    path.write_text(for_chips("-Ascend910B", "Ascend950"))
    for more in ([], ["--shard", "1/2"]):
        done = command("-C", root, "st", path, *more)
        assert (done.status, "nothing was checked" in done.out) == (1, True)
