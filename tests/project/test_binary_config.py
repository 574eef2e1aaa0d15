import json

from opsrepo.model.definition import OperatorDefinition, Parameter
from opsrepo.model.dtype import DTYPE_BY_NAME
from opsrepo.model.soc import DEFAULT_SOC
from opsrepo.project.binary_config import unlisted_columns, with_listed_columns

DTYPES = tuple(DTYPE_BY_NAME[name] for name in ("float32", "float16", "int32"))
X, Y = (Parameter(name, "required", DTYPES, ("ND",) * 3) for name in "xy")
TWICE = OperatorDefinition("Twice", (X,), (Y,))


def gaps(tmp_path, *tensors, op_type="Twice"):
    binaries = [{"inputs": [tensor], "outputs": [tensor]} for tensor in tensors]
    config = tmp_path / "twice_binary.json"
    config.write_text(json.dumps({"op_type": op_type, "op_list": binaries}), encoding="utf-8-sig")
    finding = unlisted_columns(config, TWICE)
    return finding and finding.details[:-1]


def test_a_dtype_that_only_the_definition_has_is_named(tmp_path):
    assert gaps(tmp_path, {"dtype": "float32"}, [{"dtype": "int32"}]) == ("x=float16, y=float16",)


def test_a_file_that_may_cover_every_column_is_silent(tmp_path):
    assert gaps(tmp_path, *({"dtype": dtype.name} for dtype in DTYPES)) is None
    assert gaps(tmp_path, {"dtype": "int32", "dtype_match_mode": "DtypeByte"}) is None
    assert gaps(tmp_path, op_type="Another") is None


def test_a_damaged_file_is_a_warning(tmp_path):
    (tmp_path / "twice_binary.json").write_text("[")
    assert "expected a JSON object" in unlisted_columns(tmp_path / "twice_binary.json", TWICE).message


def test_a_listed_kernel_that_the_definition_lacks_becomes_a_column(tmp_path):
    half = {"dtype": "float16", "format": "ND"}
    inputs = [half, *[{**half, "format": "FRACTAL_NZ"}] * 2, {"dtype": "int8", "format": "FRACTAL_NZ"}]
    inputs.append({"dtype": "int8", "format": "ND"})
    listed = {"op_type": "Twice", "op_list": [{"inputs": [each], "outputs": [half]} for each in inputs]}
    (folder := tmp_path / "op_host/config" / DEFAULT_SOC.name).mkdir(parents=True)
    (folder / "twice_binary.json").write_text(json.dumps(listed))
    extended = with_listed_columns(tmp_path, DEFAULT_SOC, TWICE)
    added = [extended.describe_column(column) for column in range(3, extended.column_count)]
    assert added == [f"x={x}, y=float16" for x in ("int8", "float16/FRACTAL_NZ", "int8/FRACTAL_NZ")]
