"""Each kind of generated operator passes as it is written. tests/ops runs the examples of the two that are in ops/."""

import ast
import csv
import json
import shutil
from pathlib import Path

import pytest

from opsrepo.cli.main import main
from opsrepo.model.errors import UsageError
from opsrepo.project.prototype_json import read_prototypes
from opsrepo.shapes.reading import Entry, read_named
from opsrepo.toolchain.compiler import Compiler
from opsrepo.toolchain.programs.unit_tests import TestKit
from tests.support.cli import opsrepo, replace_once, run, succeeded


def described(*parameters):
    """Each is "NAME DTYPE [PRESENCE]"."""
    rows = [[*each.split(), "required"] for each in parameters]
    return [
        {"name": name, "type": [dtype], "format": ["ND"], "param_type": presence} for name, dtype, presence, *_ in rows
    ]


def prototype(op, inputs, outputs, attributes=()):
    return {"op": op, "input_desc": described(*inputs), "output_desc": described(*outputs), "attr": list(attributes)}


PROTOTYPES = [
    prototype(
        "Norm",
        ["x bfloat16", "Dims float16", "beta float optional"],
        ["y float16", "rstd float", "index int64 optional"],
        [{"name": "epsilon", "type": "float"}, {"name": "lambda", "type": "listInt"}, {"name": "rows", "type": "bool"}],
    ),
    prototype(
        "Pick",
        ["x float16", "bias float optional", "parts int8 dynamic"],
        ["y float16", "index int32 optional", "pieces float dynamic"],
        [
            {"name": "label", "type": "str"},
            {"name": "note", "type": "str", "param_type": "optional", "default_value": '")'},
        ],
    ),
    prototype("Product", ["x1 bfloat16", "x2 bfloat16"], ["c float"]),
]
FLAGS = {
    "add": [],
    "row_sum": ["--kind", "reduction"],
    "activated": ["--matmul"],
    "norm": ["--json", "ops.json", "--kind", "rowwise"],
    "pick": ["--json", "ops.json", "--shape", "x=M,N", "--shape", "bias=none", "--shape", "index=M,N//2"],
    "product": ["--json", "ops.json", "--kind", "matmul"],
}


def generate(root, name, *flags):
    (root / "ops.json").write_text(json.dumps(PROTOTYPES))
    return main(["-C", str(root), "genop", f"math/{name}", *flags])


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kinds")
    for name, flags in FLAGS.items():
        assert generate(folder, name, *flags) == 0
    return folder


@pytest.fixture(scope="module")
def googletest():
    try:
        TestKit.find(Compiler())
    except UsageError as error:
        pytest.skip(str(error))


def passed(root, *words):
    done = succeeded(opsrepo(root, *words))
    assert "warning" not in done.stdout + done.stderr
    return done.stdout


# A row holds 0, 1, 2, 3 over and over, so the mean of its squares is 3.5, and 1 / sqrt(3.5) is 0.534522.
@pytest.mark.parametrize(
    ("name", "mode", "line"),
    [("norm", "eager", "rstd = 0.534522 "), ("norm", "graph", "y = 0 0.534"), ("pick", "graph", "y = 0 1 2 3 0")],
)
def test_the_examples_run(root, name, mode, line):
    assert line in passed(root, "run_example", name, mode)


@pytest.mark.parametrize(
    ("name", "more", "count"), [("norm", [], 4), ("pick", ["--opkernel"], 1), ("activated", ["--opkernel"], 1)]
)
def test_the_unit_tests_pass(googletest, root, name, more, count):
    assert f"[  PASSED  ] {count} test" in passed(root, "ut", "--ops", name, *more)


def test_the_unit_test_of_a_kernel_sees_a_wrong_value(googletest, tmp_path):
    assert generate(tmp_path, "add") == 0
    replace_once(
        tmp_path / "math/add/op_kernel/add.h",
        "AscendC::Add(y, x1, x2, static_cast<int32_t>(count));",
        "AscendC::Add(y, x1, x2, static_cast<int32_t>(count));\nif (count < tileLength_) AscendC::Sub(y, x1, x2, 1);",
    )
    done = opsrepo(tmp_path, "ut", "--opkernel")
    # The test's 999 elements are cut into tiles of 128, so the short one starts at 896.
    assert (done.returncode, "y[896]" in done.stdout) == (1, True), done.stdout


@pytest.mark.parametrize("name", ["norm", "pick", "product"])
def test_the_case_file_passes(root, name):
    assert "2 cases on an emulated ascend910b agree" in passed(root, "st", "--ops", name)


@pytest.mark.parametrize(("name", "dtype"), [("norm", "bfloat16"), ("row_sum", "float16")])
def test_check_passes_with_rows_of_several_tiles_on_every_core(root, name, dtype):
    assert "agree" in passed(root, "check", name, "--dtype", dtype, "--shape", "51,4099")


@pytest.mark.skipif(not shutil.which("clangd"), reason="needs clangd")
@pytest.mark.parametrize("name", ["add", "row_sum", "pick", "product"])
def test_clangd_finds_no_error(root, name):
    succeeded(opsrepo(root, "check", name, "--shape", "2,16", "--dtype", "bfloat16" if name == "product" else "half"))
    for file in (f"op_kernel/{name}.cpp", f"op_host/{name}_tiling.cpp"):
        # The whole file is diagnosed. The lines are those on which clangd also tries its refactorings.
        done = run(["clangd", "--check-lines=1", f"--check={root / 'math' / name / file}"])
        assert "Compile command from CDB" in done.stderr
        assert "All checks completed, 0 errors" in done.stderr, done.stderr


@pytest.mark.parametrize(
    "flags",
    [
        "norm --kind rowwise",
        "norm --kind rowwise --shape x=B,S,H --shape H=64..256:64 --shape rstd=B,S --shape beta=none",
        "norm --kind reduction --shape x=M,128",
        "pick --shape x=N --shape parts=N+2,N+3,N",
        "product --kind matmul --shape x1=R,T --shape T=16..:16",
    ],
)
def test_the_cases_follow_the_declared_shapes(tmp_path, flags):
    name, *words = flags.split()
    assert generate(tmp_path, name, "--json", "ops.json", *words) == 0
    [definition] = (each.definition for each in read_prototypes(tmp_path / "ops.json") if each.name == name)
    tests = Path(tmp_path, "math", name, "tests")
    declared = ast.literal_eval((tests / "assets/golden.py").read_text().partition("__shapes__ = ")[2].split("\n")[0])
    named = read_named(definition, [Entry("shape", *each) for each in declared.items()])
    rows = list(csv.DictReader((tests / f"st/ttk_kernel_{name}.csv").read_text().splitlines()))
    assert len(rows) == 2
    for row in rows:
        given = zip(
            definition.parameters,
            ast.literal_eval(row["input_shapes"]) + ast.literal_eval(row["output_shapes"]),
            strict=True,
        )
        shapes = {p.name: shape if p.presence == "dynamic" else [shape] * (shape is not None) for p, shape in given}
        assert named.match(shapes) is not None, shapes


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("norm --kind matmul", "one output of its own"),
        ("norm --kind rowwise --shape x=...", "Name it, as in --shape x=...,N"),
        ("norm --kind rowwise --shape y=...,2*N", "y to have the shape of x"),
        ("norm --kind reduction --shape y=N", "one element for each row of x"),
        ("product --kind matmul --shape x2=K", "needs shapes like"),
        ("pick --aicpu", "does not go with --aicpu"),
    ],
)
def test_a_prototype_that_does_not_suit_the_kind_is_refused(tmp_path, capsys, flags, words):
    name, *more = flags.split()
    assert generate(tmp_path, name, "--json", "ops.json", *more) == 2
    assert words in capsys.readouterr().err
    assert not (tmp_path / "math").exists()
