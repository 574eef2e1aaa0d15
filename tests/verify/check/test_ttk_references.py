"""Case files and references in the forms that the vendor's test kit takes."""

import json

import ml_dtypes
import numpy as np
import pytest

from opsrepo.model.dtype import dtype_named
from opsrepo.model.tensor import TensorSpec
from opsrepo.verify.cases.calling import joined, rounded
from opsrepo.verify.cases.compare import DEFAULT_TOLERANCES, compare
from opsrepo.verify.cases.values import Values

HEADER = (
    "testcase_name,op_name,input_shapes,input_dtypes,output_shapes,output_dtypes,input_formats,absolute_precision\n"
)
needs_complex32 = pytest.mark.skipif(not hasattr(ml_dtypes, "complex32"), reason="ml_dtypes is too old")


def row(name="case", shape=(4, 6), dtype="float32", layout="ND", atol=""):
    return (
        f'{name},add_custom,"({shape}, {shape})","(\'{dtype}\',)","({shape},)","(\'{dtype}\',)",\'{layout}\',{atol}\n'
    )


@pytest.fixture
def st(command, root, tmp_path):
    def run(golden, rows=None, *options):
        (tmp_path / "golden.py").write_text(f"import numpy as np\n{golden}")
        (tmp_path / "cases.csv").write_text(HEADER + "".join(rows or [row()]))
        files = tmp_path / "cases.csv", "--reference", tmp_path / "golden.py", "--json", tmp_path / "r.json"
        return command("-C", root, "st", *files, *options)

    return run


def spec(*members):
    return "class AddCustomTestSpec:\n" + "".join(f"    {line}\n" for member in members for line in member.splitlines())


@pytest.mark.parametrize(
    "golden",
    [
        'golden = "numpy.{}"',
        "def golden(a, b, **more): return [np.{}(a, b)]",
        "class golden:\n  def __init__(self, output_dtypes): self.to = output_dtypes[0]\n"
        "  def __call__(self, a, b): return np.{}(a, b).astype(self.to)",
    ],
    ids=["text", "function", "class"],
)
def test_each_form_of_a_classes_golden_is_compared(st, golden):
    assert [st(spec(golden.format(name))).status for name in ("add", "subtract")] == [0, 1]


def test_customised_inputs_are_used_and_repeat(st, tmp_path):
    inputs = f"""def customize_inputs(a, b, input_ranges):
    drawn = np.random.uniform(*input_ranges[0], a.shape)
    print(drawn.min(), file=open({str(tmp_path / "drawn")!r}, "a"), flush=True)
    return drawn, np.zeros_like(b)"""
    assert [st(spec("def golden(a, b): return a", inputs)).status for _ in range(2)] == [0, 0]
    first, second = (tmp_path / "drawn").read_text().split()
    assert first == second and -2 <= float(first) < 0


@pytest.mark.parametrize("body", ["return [np.sort(each) for each in both]", "for each in both: each.sort()"])
def test_pre_compare_rearranges_both_sides(st, body):
    backwards = "def golden(a, b): return (a + b)[:, ::-1]"
    assert st(spec(backwards)).status == 1
    assert st(spec(backwards, f"def pre_compare(*both):\n    {body}")).status == 0


def test_a_references_own_compare_decides_and_is_named(st):
    rule = "def compare(ours, theirs): return {'pass': (ours < theirs).all(), 'error_info': 'not below'}"
    above, below = (st(spec(f"def golden(a, b): return a + b + {shift}", rule)) for shift in (1, -1))
    assert (above.status, "own compare function" in above.out) == (0, True)
    assert (below.status, "not below" in below.out) == (1, True)
    silent = st(spec('golden = "numpy.add"', "def compare(*both): return []"))
    assert (silent.status, "returned no verdict" in silent.out) == (2, True)


def test_quantised_integers_may_be_one_off_and_no_more(st):
    rule = "tolerance = {'int32': {'standard': 'quant'}}"
    runs = (st(spec(f"def golden(a, b): return a + b + {n}", rule), [row(dtype="int32")]) for n in (1, 2))
    assert [each.status for each in runs] == [0, 1]


def test_ttks_helpers_can_be_imported_and_a_missing_one_is_named(st):
    golden = "def golden(a, b):\n    from ttk.utilities import numpy_bfloat16\n"
    golden += "    return a + b + np.dtype(numpy_bfloat16()).itemsize - 2\n"
    assert st(golden, [row(dtype="int32")]).status == 0
    assert "'pack_nibbles'" in st("from ttk.utilities.dtypes import pack_nibbles").err


def test_a_result_of_another_shape_is_compared_flat_if_its_size_is_right(st):
    statuses = [st(f"def golden(a, b): return (a + b){end}").status for end in (".ravel()", ".T", "[1:]")]
    assert statuses == [0, 1, 2]


def test_a_parameter_that_is_only_nd_takes_any_format(st):
    assert st(spec('golden = "numpy.add"'), [row(shape=(1, 1, 2, 2, 16), layout="NC1HWC0")]).status == 0


def test_only_the_default_absolute_precision_counts_as_unstated(st):
    golden = spec("def golden(a, b): return a + b + 1e-6", "def customize_inputs(a, b): return a, -a")
    golden = golden.replace("return a, -a", "return a, np.where(np.arange(6), b, -a)")
    assert [st(golden, [row(atol=atol)]).status for atol in ("1e-08", "1e-07")] == [0, 1]


def test_limits_thin_a_file_evenly_and_the_verdict_counts_the_rest(st, tmp_path):
    rows = [row(f"n{size}", (size,)) for size in range(1, 11)]
    done = st(spec('golden = "numpy.add"'), rows, "--max-elements", 9, "--max-cases", 3)
    (report,) = json.loads((tmp_path / "r.json").read_text())["reports"]
    assert [case["name"] for case in report["cases"] if case["status"] == "passed"] == ["n1", "n4", "n7"]
    assert (done.status, "7 more were not run" in done.out) == (0, True)
    assert "kernels ran for 1 of its" in done.out


@needs_complex32
def test_complex32_has_imaginary_parts_that_are_drawn_and_compared():
    drawn = Values().make(TensorSpec(dtype_named("complex32"), (64,)), (0,))
    assert np.abs(drawn.astype(np.complex64).imag).max() > 1
    conjugate = drawn.astype(np.complex64).conj().astype(drawn.dtype)
    assert not compare("y", drawn, conjugate, DEFAULT_TOLERANCES["complex32"]).agrees


@needs_complex32
def test_complex32_is_read_from_pairs_or_from_complex_numbers():
    dtype, wanted = np.dtype(ml_dtypes.complex32), [1 + 2j, 3 + 4j]
    assert joined(np.array([[1.0, 2], [3, 4]]), dtype).astype(np.complex64).tolist() == wanted
    assert rounded(np.array(wanted), dtype).astype(np.complex64).tolist() == wanted


def test_a_reference_cannot_disturb_another_operators(command, tmp_path):
    """Each sees whether another has been in its process, and the third ends its own."""
    root = tmp_path / "repository"
    assert command("init", root).status == 0
    honest = "def golden(a, b):\n    assert vars(sys).setdefault('visitor', __file__) == __file__\n    return a + b"
    for name, golden in (("first", honest), ("second", honest), ("third", "os._exit(3)")):
        assert command("-C", root, "genop", f"math/{name}").status == 0
        tests = next(root.glob(f"**/math/{name}/tests"))
        (tests / "assets/golden.py").write_text(f"import os, sys\n{golden}\n")
        (tests / f"st/ttk_kernel_{name}.csv").unlink()
        (tests / "st/ttk_kernel_cases.csv").write_text(HEADER + row().replace("add_custom", name))
    done = command("-C", root, "st", "-j1")
    assert done.out.index("PASSED first") < done.out.index("PASSED second")
    assert "2 of 3 case files passed" in done.out
    assert done.status == 1 and "third/tests/st/ttk_kernel_cases.csv: the process that ran it ended early" in done.err
