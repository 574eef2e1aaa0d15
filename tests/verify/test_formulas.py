"""The shipped references, against values worked by hand and against mathematical identities."""

import math
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from opsrepo.model.definition import Attribute, OperatorDefinition, Parameter
from opsrepo.model.dtype import dtype_named
from opsrepo.model.errors import UsageError
from opsrepo.model.tensor import TensorSpec
from opsrepo.runtime.python_api.calls import OperatorCall
from opsrepo.verify.cases.reference import find_reference, matching_formula
from opsrepo.verify.cases.user_code import ReferenceFault
from opsrepo.verify.formulas.table import FORMULAS

INF, NAN, PI, E = math.inf, math.nan, math.pi, math.e
GRID = [[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]
IMAGE = np.arange(9.0).reshape(1, 3, 3)
WINDOWS = [[0.0, 1, 3, 4], [1, 2, 4, 5], [3, 4, 6, 7], [4, 5, 7, 8]]


def definition(op_type, inputs=1, attributes=(), outputs=1, lists=False):
    def parameters(prefix, count, presence="required"):
        return tuple(Parameter(f"{prefix}{index}", presence, (), ()) for index in range(count))

    declared = tuple(Attribute(name, "int", False) for name in attributes)
    given_inputs = parameters("x", inputs, "dynamic" if lists else "required")
    return OperatorDefinition(op_type, given_inputs, parameters("y", outputs), declared)


def computed(op_type, inputs, like, **attributes):
    """`like` gives the outputs' dtypes and shapes. A tuple among the inputs is a tensor list."""
    lists = any(isinstance(each, tuple) for each in inputs)
    operator = definition(op_type, len(inputs), attributes, len(like), lists)
    arrays = [[np.asarray(member) for member in (each if isinstance(each, tuple) else [each])] for each in inputs]
    outputs = [[TensorSpec(dtype_named(each.dtype.name), each.shape)] for each in like]
    call = OperatorCall(0, [], outputs, list(attributes.values()))
    return [
        array for (array,) in matching_formula(operator).expected(SimpleNamespace(definition=operator), call, arrays)
    ]


def case(op_type, *inputs, gives, **attributes):
    return pytest.param(op_type, inputs, attributes, gives, id=op_type)


CASES = [
    case("Rsqrt", [4.0, 0.0], gives=[0.5, INF]),
    case("Reciprocal", [4], gives=[0.25]),
    case("Erf", [0.5], gives=[0.5204998778]),
    case("ErfInv", [-0.5204998778, 0.0, 1.0, 2.0], gives=[-0.5, 0, INF, NAN]),
    case("Sigmoid", [0.0, -1000.0, math.log(3)], gives=[0.5, 0, 0.75]),
    case("LogSigmoid", [0.0, -1000.0], gives=[-math.log(2), -1000]),
    case("Swish", [1.0], scale=math.log(3), gives=[0.75]),
    case("SoftplusV2", [0.0, 1.0], beta=2.0, threshold=1.0, gives=[math.log(2) / 2, 1]),
    case("HardSigmoid", [-4.0, 1.5, 4.0], gives=[0, 0.75, 1]),
    case("HardSwish", [-4.0, 1.5, 4.0], gives=[0, 1.125, 4]),
    case("LeakyRelu", [-2.0, 3.0], negativeSlope=0.25, gives=[-0.5, 3]),
    case("Elu", [-math.log(2), 3.0], alpha=4.0, scale=2.0, input_scale=2.0, gives=[-6.0, 6]),
    case("Celu", [-2 * math.log(2), 3.0], alpha=2.0, gives=[-1.0, 3]),
    case("Selu", [-INF, 1.0], gives=[-1.7580993408, 1.0507009874]),
    case("GeluV2", [1.0, -1.0], approximate="none", gives=[0.8413447461, -0.1586552539]),
    case("GeluV2", [1.0], approximate="tanh", gives=[0.8411919906]),
    case("Mish", [math.log(2)], gives=[0.8 * math.log(2)]),
    case("HardShrink", [-1.0, 0.5, 0.75], lambd=0.5, gives=[-1, 0, 0.75]),
    case("Softshrink", [-1.0, 0.5, 0.75], lambd=0.5, gives=[-0.5, 0, 0.25]),
    case("LogSoftmaxV2", [0.0, math.log(3)], axes=[-1], gives=[math.log(0.25), math.log(0.75)]),
    case("Relu6", [-1.0, 2.0, 7.0], gives=[0.0, 2, 6]),
    case("Softsign", [-3.0], gives=[-0.75]),
    case("Exp", [1.0], base=2.0, scale=2.0, shift=1.0, gives=[8.0]),
    case("Exp", [1.0], base=-1.0, gives=[E]),
    case("Log", [3.0], base=2.0, scale=2.0, shift=2.0, gives=[3.0]),
    case("Round", [0.5, 1.5, -2.5], gives=[0.0, 2.0, -2.0]),
    case("Cast", [-1.7, 2.9], dstType=3, gives=[-1, 2]),
    case("IsNegInf", [-INF, INF, NAN], gives=[True, False, False]),
    case("Div", [-7, 2**62 + 1], [2, 1], gives=[-3, 2**62 + 1]),
    case("Div", [-7.0], [2.0], mode=0, gives=[-3.5]),
    case("Div", [-7.0], [2.0], mode=1, gives=[-3.0]),
    case("Div", [-7.0], [2.0], mode=2, gives=[-4.0]),
    case("FloorMod", [-7, 7], [2, -2], gives=[1, -1]),
    case("TruncateMod", [-7, 7], [2, -2], gives=[-1, 1]),
    case("Pow", [2, 2, -1, 1], [3, -1, -3, -2], gives=[8, 0, -1, 1]),
    case("Gcd", [12.7, 0.0], [-18.0, 5.0], gives=[6.0, 5.0]),
    case("RightShift", [-8, -8, 8, 8], [1, 64, -1, 2], gives=[-4, -1, 0, 2]),
    case("Polar", [2.0], [PI / 2], gives=[2j]),
    case("Complex", [1.0], [INF], gives=[complex(1, INF)]),
    case("IsClose", [1.0, 1.2, NAN], [1.05, 1.0, NAN], rtol=0.1, equal_nan=True, gives=[True, False, True]),
    case("NanToNum", [NAN, INF, -INF], nan=1.0, posinf=2.0, gives=np.float16([1, 2, -65504])),
    case("ClipByValueV2", [-5.0, 0.5, 5.0], [0.0], [1.0], gives=[0, 0.5, 1]),
    case("SelectV2", [True, False], [1, 2], [3, 4], gives=[1, 4]),
    case("MaskedFill", [1, 2], [0, 1], [9], gives=[1, 9]),
    case("MaskedScale", [2.0, 3.0], [1, 0], scale=0.5, gives=[1.0, 0.0]),
    case("Lerp", [2.0], [6.0], [0.25], gives=[3.0]),
    case("Addcmul", [1.0], [2.0], [4.0], [3.0], gives=[25.0]),
    case("Addcdiv", [1.0], [2.0], [4.0], [3.0], gives=[2.5]),
    case("AxpyV2", [1.0], [2.0], [3.0], gives=[7.0]),
    case("FusedMulAddN", [1.0], [2.0], [3.0], gives=[5.0]),
    case("AccumulateNv2", ([1], [2], [4]), N=3, gives=[7]),
    case("BiasAdd", np.zeros((1, 2, 1, 2)), [1.0, 2.0], data_format="NCHW", gives=[[[[1.0, 1]], [[2, 2]]]]),
    case("BiasAdd", np.zeros((1, 2, 1, 2)), [1.0, 2.0], data_format="NHWC", gives=[[[[1.0, 2]], [[1, 2]]]]),
    case("ReduceSumV2", GRID, axes=0, keepdims=1, gives=[[5.0, 7, 9]]),
    case("ReduceMean", GRID, [1], keep_dims=False, gives=[2.0, 5]),
    case("ArgMaxWithValue", [[1, 7, 7], [9, 0, 1]], dimension=1, gives=([1, 0], [7, 9])),
    case("Slogdet", [[0.0, 2], [3, 0]], gives=(-1.0, math.log(6))),
    case("Logdet", [[[0.0, 2], [3, 0]], [[E, 0], [0, 1]]], gives=[NAN, 1]),
    case("Softmax", [0, math.log(3)], gives=[0.25, 0.75]),
    case("Bincount", [2, 0, 2], [4], [0.5, 1.0, 2.0], gives=[1, 0, 2.5, 0]),
    case("SortWithIndex", [1, 3, 1], [7, 8, 9], descending=True, stable=True, gives=([3, 1, 1], [8, 7, 9])),
    case("KLDivV2", [[-1.0, 5.0]], [[1.0, 0.0]], reduction="mean", gives=0.5),
    case("KLDivV2", [[-1.0, -2.0]], [[0.0, 0.0]], reduction="batchmean", log_target=True, gives=3.0),
    case("Pdist", [[0.0, 0], [3, 4], [3, 0]], p=2.0, gives=[5.0, 3, 4]),
    case("Pdist", [[0.0, 0], [3, 4], [3, 0]], p=0.0, gives=[2.0, 1, 1]),
    case("Cross", [[1.0, 0, 0]], [[0.0, 1, 0]], gives=[[0.0, 0, 1]]),
    case("AddrV2", [[1.0, 1]], [2.0], [3.0, 4], [10.0], [0.5], gives=[[13.0, 14]]),
    case("GerV2", [2.0], [3.0, 4], [[1.0, 1]], alpha=0.5, gives=[[4.0, 5]]),
    case("Expandv", [[1], [2]], shape=[-1, 2], gives=[[1, 1], [2, 2]]),
    case("ConcatV2", [[1]], [[2]], d=1, gives=[[1, 2]]),
    case("ConcatD", ([[1]], [[2]]), concat_dim=0, N=2, gives=[[1], [2]]),
    case("PackV2", [1, 2], [3, 4], d=1, gives=[[1, 3], [2, 4]]),
    case("Split", [1, 2, 3, 4], indices_or_sections=[2], axis=0, gives=([1, 2], [3, 4])),
    case("SplitV", [1, 2, 3, 4], [-1, 1], [0], gives=([1, 2, 3], [4])),
    case("SliceV3", GRID, [1, 1], [1, -1], gives=[[5.0, 6]]),
    case("AsStrided", GRID, [2, 2], [1, 3], [1], gives=[[2.0, 5], [3, 6]]),
    case("ViewCopy", [0, 0, 0, 0], [2], [2], [1], [7, 8, 9], [2], [1], [1], gives=[0, 8, 0, 9]),
    case("Roll", GRID, shifts=[1], dims=[], gives=[[6.0, 1, 2], [3, 4, 5]]),
    case("DiagPart", [[1, 2], [3, 4]], gives=[1, 4]),
    case("ReflectionPad1dV2", [1, 2, 3], [2, 1], gives=[3, 2, 1, 2, 3, 2]),
    case("Im2col", IMAGE, ksizes=[2, 2], strides=[1], dilations=[1], pads=[0], gives=WINDOWS),
    case("Im2col", IMAGE, ksizes=[1, 2], strides=[4, 9], dilations=[1, 2], pads=[0, 1], gives=[[0.0], [1]]),
    case(
        "Col2im",
        WINDOWS,
        [3, 3],
        kernel_size=[2, 2],
        stride=[1, 1],
        dilation=[1, 1],
        padding=[0, 0],
        gives=[[[0.0, 2, 2], [6, 16, 10], [6, 14, 8]]],
    ),
    case("MatMulV3", GRID, [[1.0, 0, -1]], [10.0], transpose_x2=True, opImplMode=0x40, gives=[[8.0], [8]]),
    case("Matmul", np.int8([[100], [100]]), np.int8([[100], [1]]), transpose_x1=True, gives=[[10100]]),
    case("BatchMatMulV2", [[[1.0, 2]], [[3.0, 4]]], [[[1.0, 10]]], adj_x2=True, gives=[[[21.0]], [[43]]]),
    case("GemmV3", [[1.0], [2]], [[3.0], [4]], [[1.0]], alpha=2.0, beta=-1.0, transpose_a=True, gives=[[21.0]]),
    case("Fill", [2], [7], gives=[7, 7]),
    case("Onehot", [2, -1], depth=3, gives=[[0, 0, 1], [0, 0, 0]]),
    case("Range", [5], [0], [-2], gives=[5, 3, 1]),
    case("Arange", [INF], [INF], [1.0], gives=[INF, INF]),
    case("LinSpaceD", [0.0], [1.0], [3], gives=[0, 0.5, 1]),
    case("LogSpace", start=0.0, end=2.0, steps=3, base=10.0, gives=[1.0, 10, 100]),
]


@pytest.mark.parametrize(("op_type", "inputs", "attributes", "gives"), CASES)
def test_known_answers(op_type, inputs, attributes, gives):
    wanted = [np.asarray(each) for each in (gives if isinstance(gives, tuple) else [gives])]
    for actual, expected in zip(computed(op_type, inputs, wanted, **attributes), wanted, strict=True):
        if expected.dtype.kind in "ib":
            np.testing.assert_array_equal(actual, expected, strict=True)
        else:
            np.testing.assert_allclose(actual, expected, rtol=1e-8, atol=1e-12, strict=True)


@pytest.mark.parametrize("name", [name for name in FORMULAS if name.endswith("_grad")])
@given(st.floats(0.1, 0.9))
def test_gradients_are_the_slopes_of_their_functions(name, x):
    forward, gradient = FORMULAS[name.removesuffix("_grad")][0], FORMULAS[name][0]
    x = np.array([x + (name == "acosh_grad")])
    slope = (forward(x + 1e-6) - forward(x - 1e-6)) / 2e-6
    saved = x if name in ("asin_grad", "acos_grad", "atan_grad") else forward(x)
    np.testing.assert_allclose(gradient(saved, np.array([3.0])), 3 * slope, rtol=1e-6)


def test_an_attribute_beyond_the_definition_gives_cross_its_axis():
    operator, x, y = definition("Cross", 2), np.eye(3), np.array([[0.0, 1, 0]] * 3)
    call = OperatorCall(0, [], [[TensorSpec(dtype_named("float64"), (3, 3))]], [1])
    [[product]] = matching_formula(operator).expected(SimpleNamespace(definition=operator), call, [[x], [y]])
    assert product.tolist() == [[0, 0, 1], [0, 0, 0], [-1, 0, 0]]


def test_half_precision_is_rounded_only_once():
    ones = np.ones(4096, np.float16)
    assert computed("ReduceSum", [ones.reshape(-1, 1)], [ones[:1]], axes=0)[0] == 4096


@pytest.mark.parametrize(
    ("operator", "name"),
    [
        (definition("SinhV2"), "library:sinh"),
        (definition("AddCustom", 2), "library:add"),
        (definition("Log2"), "library:log2"),
        (definition("MaskedSoftmax"), None),
        (definition("Pow2", 2), None),
        (definition("Sinh", 2), None),
        (definition("Sinh", lists=True), None),
        (definition("Add", 2, ["alpha"]), None),
        (definition("Tril", 1, ["x"]), None),
        (definition("ReduceSum"), None),
    ],
)
def test_a_formula_matches_only_with_its_name_inputs_and_attributes(operator, name):
    assert getattr(matching_formula(operator), "name", None) == name


def test_a_formula_refuses_what_it_does_not_cover():
    with pytest.raises(ReferenceFault, match="no condition"):
        computed("SelectV3", [[1.0], [2.0], [1]], [np.zeros(1)])
    with pytest.raises(ReferenceFault, match="not complex"):
        computed("ComplexV2", [[1.0], [2.0]], [np.zeros(1)])
    with pytest.raises(ReferenceFault, match="HF32 would round"):
        computed("MatMul", [[[0.1]], [[1.0]]], [np.zeros((1, 1))], enable_hf32=True)
    with pytest.raises(ReferenceFault, match="any order"):
        computed("SortWithIndex", [[1, 1], [0, 1]], [np.zeros(2)] * 2)


def test_a_user_names_a_formula():
    operator = SimpleNamespace(definition=definition("Anything"), source=None)
    assert find_reference(operator, "library:sinh").name == "library:sinh"
    with pytest.raises(UsageError, match="Did you mean 'sinh'"):
        find_reference(operator, "library:sinhh")
    with pytest.raises(UsageError, match=r"takes \(start, end, weight\), but Anything has \(x0\)"):
        find_reference(operator, "library:lerp")


def test_of_references_for_several_levels_the_kernels_is_taken(tmp_path):
    (assets := tmp_path / "tests/assets").mkdir(parents=True)
    source = SimpleNamespace(name="anything", folder=tmp_path, root=tmp_path)
    for name in ("any_kernel_golden.py", "golden.py"):
        for each in (name, "any_aclnn_golden.py"):
            (assets / each).write_text("def golden(x):\n    return x\n")
        found = find_reference(SimpleNamespace(definition=definition("Anything"), source=source))
        assert found.name == f"tests/assets/{name}:golden"


def test_the_manual_lists_every_formula():
    manual = (Path(__file__).parents[2] / "docs/reference/survey.md").read_text()
    assert [name for name in FORMULAS if f"`{name}`" not in manual] == []
