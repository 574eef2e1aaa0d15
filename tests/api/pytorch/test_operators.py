"""repo.torch_op with CPU tensors, and PyTorch's tensors in repo.op."""

import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import opsrepo
from opsrepo.api import pytorch
from opsrepo.api.aclnn_signature import find_signature
from opsrepo.model.errors import UsageError
from opsrepo.project.repository import Repository
from tests.support.blend import KERNEL, line_of, shared_repository
from tests.support.cli import ROOT, replace_once, repository_with
from tests.support.packages import write_tree

torch = pytest.importorskip("torch")


@pytest.fixture(scope="module")
def repo(tmp_path_factory):
    with opsrepo.open(shared_repository(tmp_path_factory)) as opened:
        yield opened


def blend_outputs(parts, state, scale, bias, **attributes):
    return state.shape, (1,), state.shape


def test_the_schema_follows_the_definition(repo):
    blend = repo.torch_op("blend", out=blend_outputs, namespace="schemas")
    assert blend is repo.torch_op("blend", out=blend_outputs, namespace="schemas")
    assert str(torch.ops.schemas.blend.default._schema) == (
        "schemas::blend(Tensor[] parts, Tensor(a1!) state, Scalar scale, Tensor? bias=None, *, "
        'float gain=2., bool negate=False, str mischief="none") -> (Tensor, Tensor)'
    )


def test_a_list_a_scalar_an_optional_input_and_an_update_in_place(repo):
    blend, state = repo.torch_op("blend", out=blend_outputs), torch.zeros(3, 2)
    total, count = blend([torch.ones(3), torch.full((3,), 2.0)], state[:, 1], 10, torch.arange(3.0), gain=0.5)
    assert (total.tolist(), count.tolist(), state.tolist()) == ([30, 30.5, 31], [2], [[0, 1]] * 3)
    torch.library.opcheck(blend, ([torch.ones(3)], torch.zeros(3), 2.0), {"negate": True})


@pytest.mark.parametrize("dtype", ["float32", "float16", "int32"])
def test_tensors_come_and_go_in_their_dtype_with_any_strides(repo, dtype):
    x = torch.arange(12).reshape(3, 4).to(getattr(torch, dtype)).t()
    torch.testing.assert_close(repo.torch_op("add_custom")(x, x[:1].expand(4, 3)), x + x[:1])


@given(
    st.sampled_from(["bool", "uint16", "bfloat16", "float8_e4m3fn", "float8_e5m2", "complex64", "float64"]),
    st.lists(st.integers(0, 3), max_size=3),
)
def test_a_tensor_and_its_array_hold_the_same_numbers(dtype, shape):
    from opsrepo.api.pytorch.tensors import as_numpy, from_numpy

    numbers = np.arange(np.prod(shape, dtype=int)).reshape(shape) % 2
    tensor = torch.tensor(numbers).to(getattr(torch, dtype)).permute(list(reversed(range(len(shape)))))
    array = as_numpy(tensor, "x")
    assert array.dtype.name == dtype and np.array_equal(array.astype(complex), numbers.T)
    assert ((back := from_numpy(array)).dtype == tensor.dtype and back.stride() == tensor.stride()) or not array.size


def test_it_passes_opcheck_and_compiles(repo):
    add, x = repo.torch_op("add_custom"), torch.arange(6.0).reshape(2, 3)
    torch.library.opcheck(add, (x, x))
    compiled = torch.compile(lambda y: add(y, y).sin() + 1, backend="aot_eager", fullgraph=True)
    for y in (x, torch.ones(5, 2), torch.ones(7, 2)):
        torch.testing.assert_close(compiled(y), (2 * y).sin() + 1)


def test_scalars_decide_a_shape_while_a_model_is_traced(repo):
    arange = repo.torch_op("arange")
    assert arange(1.0, 7.0, 2.0).tolist() == [1, 3, 5]
    torch.library.opcheck(arange, (1.0, 7.0, 2.0))


def test_another_operator_may_be_its_backward(repo):
    add = repo.torch_op("add_custom", namespace="learning")
    add.register_autograd(lambda context, gradient: (add(gradient, torch.zeros_like(gradient)), gradient))
    x = torch.nn.Parameter(torch.arange(4.0))
    add(x, x).square().sum().backward()
    assert x.grad.tolist() == [0, 8, 16, 24]


def test_a_finding_is_raised_with_its_line(repo):
    with pytest.raises(opsrepo.FindingsError) as raised:
        repo.torch_op("blend", out=blend_outputs)([torch.ones(3)], torch.ones(3), 1, mischief="null")
    assert (raised.value.findings[0].kind, raised.value.findings[0].line) == (
        "kernel-fault",
        line_of(KERNEL, "crashes"),
    )


def test_the_same_name_in_another_repository_leaves_the_first_alone(repo, tmp_path):
    first, x = repo.torch_op("add_custom", namespace="twins"), torch.full((8,), 3.0)
    root = repository_with(tmp_path, "add_custom")
    replace_once(root / "ops/experimental/math/add_custom/op_kernel/add_custom.h", "AscendC::Add(", "AscendC::Mul(")
    with opsrepo.open(root) as other:
        second = other.torch_op("add_custom", namespace="twins")
        assert (first(x, x)[0], second(x, x)[0], torch.ops.twins.add_custom_2(x, x)[0]) == (6, 9, 9)


def test_a_plain_call_takes_a_parameter_and_fills_a_tensor(repo):
    x, out = torch.nn.Parameter(torch.ones(2, 3, dtype=torch.float16)), torch.zeros(3, 2, dtype=torch.float16).t()
    assert repo.op("add_custom")(x, x, out=out) is out and out.tolist() == [[2] * 3] * 2
    with pytest.raises(UsageError, match="needs a gradient"):
        repo.op("add_custom")(x, x, out=x)


def test_the_hand_written_layer_casts_and_broadcasts(tmp_path):
    with opsrepo.open(repository_with(tmp_path, "squared_diff")) as repo:
        squared = repo.torch_op("squared_diff", aclnn=True)
        x, y = torch.arange(6.0).reshape(3, 2).t(), torch.tensor([1, 2, 3], dtype=torch.int32)
        torch.testing.assert_close(squared(x, y), (x - y) ** 2)
        torch.library.opcheck(squared, (x, y), test_utils="test_faketensor")
        with pytest.raises(opsrepo.Refused, match="aclnnSquaredDiffGetWorkspaceSize returned 161002"):
            repo.torch_op("squared_diff", aclnn=True, out=lambda x, y: (5,))(x, y)


@pytest.mark.parametrize(
    ("parameters", "roles"),
    [
        ("aclTensor* self, const aclIntArray *dims, bool keep, const aclTensor* out", "iiio"),
        ("aclTensor* self, int64_t k, aclTensor* values, aclTensor* indices", "iioo"),
        ("aclTensor* selfRef, aclTensor* other", "pi"),
        ("const aclTensor* gradOutput, const aclTensorList* all, aclDataType type, aclTensor* gradOut", "iiio"),
    ],
)
def test_which_parameters_of_an_aclnn_function_are_outputs(tmp_path, parameters, roles):
    header = f"aclnnStatus aclnnOwnGetWorkspaceSize({parameters}, uint64_t* size, aclOpExecutor** executor);"
    write_tree(
        repository_with(tmp_path, "squared_diff"), {"ops/experimental/math/squared_diff/op_api/aclnn_own.h": header}
    )
    operator = Repository.open(tmp_path).find("squared_diff", True)
    letters = {"input": "i", "output": "o", "in place": "p"}
    assert "".join(letters[each.role] for each in find_signature(operator, "aclnnOwn").parameters) == roles
    with pytest.raises(UsageError, match="declares aclnnOwn, aclnnSquaredDiff"):
        find_signature(operator, "aclnnOther")


def test_an_unsupported_version_is_named(repo, monkeypatch):
    monkeypatch.setattr(torch, "__version__", "1.13.1+cpu")
    with pytest.raises(UsageError, match=r"this is 1\.13\.1\+cpu.*torch>=2"):
        repo.torch_op("add_custom")


def test_the_extra_asks_for_the_supported_versions():
    (major, oldest), (_, newest) = pytorch.OLDEST, pytorch.NEWEST
    assert f'"torch>={major}.{oldest},<{major}.{newest + 1}"' in (ROOT / "pyproject.toml").read_text()


def test_nothing_else_imports_pytorch():
    code = "import sys, opsrepo.api, opsrepo.cli.main, opsrepo.verify.pytest_npu; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT).returncode == 0
