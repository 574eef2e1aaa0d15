"""`check` on matrix products: the tiler's variants, the data, the tolerance, and tensors in fractals."""

import json
import shlex

import ml_dtypes
import numpy as np
import pytest

import opsrepo
from opsrepo.model.dtype import dtype_named
from opsrepo.model.errors import UsageError
from opsrepo.model.tensor import TensorSpec
from opsrepo.runtime import fractals
from opsrepo.verify.cases.compare import DEFAULT_TOLERANCES, compare
from opsrepo.verify.cases.values import Values
from opsrepo.verify.search.products import factor_values
from tests.support.cli import replace_once, repository_with

NAME = "matmul_leaky_relu"
KERNEL, TILING = f"op_kernel/{NAME}.h", f"op_host/{NAME}_tiling.cpp"
QUICK = ("--dtype", "float16", "--effort", "0.05", "--skip", "overflow,graph")


@pytest.fixture
def folder(tmp_path):
    return repository_with(tmp_path, NAME) / "ops/experimental/math" / NAME


def test_a_right_product_passes_with_every_variant(folder, command):
    done = command("-C", folder, "check", NAME, *QUICK, "--json", folder / "report.json")
    assert done.status == 0, done.out
    cases = json.loads((folder / "report.json").read_text())["reports"][0]["cases"]
    passed = {case["name"] for case in cases if case["status"] == "passed"}
    assert {f"float16 [270, 300] b=300,130 bias=130 tiler variant {variant}" for variant in (1, 2, 3)} <= passed


def test_a_kernel_that_assumes_our_tilers_order_fails_with_a_variant(folder, command):
    replace_once(folder / KERNEL, "tiling_.iterateOrder == 0", "true")
    done = command("-C", folder, "check", NAME, *QUICK)
    assert (done.status, "the matmul tiler gave its variant 1" in done.out) == (1, True)
    words = shlex.split(done.replay)[2:]
    assert command(*words).status == 1
    at = words.index("--tiler-variant")
    assert command(*words[:at], *words[at + 2 :]).status == 0


def test_a_kernel_that_drops_the_last_terms_of_a_long_sum_fails(folder, command):
    whole = "static_cast<int>(share.columns))"
    replace_once(folder / KERNEL, whole, f"{whole[:-1]}, tiling_.Ka > 60000 ? tiling_.Ka - 16 : tiling_.Ka)")
    for terms, status in ((60000, 0), (60016, 1)):
        shapes = ("--shape", "M=16", "--shape", f"K={terms}", "--shape", "N=16")
        assert command("-C", folder, "check", NAME, "--dtype", "float16", *shapes).status == status


@pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16"])
@pytest.mark.parametrize("terms", [16, 1000, 65536])
@pytest.mark.parametrize("is_narrowed", [True, False])
def test_the_tolerance_allows_another_order_of_adding_and_no_missing_part(dtype, terms, is_narrowed):
    values = factor_values(Values(-4, 4), terms, False) if is_narrowed else Values(-4, 4)
    a, b = (values.make(TensorSpec(dtype_named(dtype), (24, terms)), (seed,)).astype(np.float32) for seed in (1, 2))
    tiles = np.einsum("mtk,ntk->tmn", a[:, : terms // 8 * 8].reshape(24, -1, 8), b.reshape(24, -1, 8))
    kind = np.dtype(getattr(ml_dtypes, dtype, dtype))
    expected = (a.astype(np.float64) @ b.T.astype(np.float64)).astype(kind)

    def agrees(sums):
        return compare("y", sums.astype(kind), expected, DEFAULT_TOLERANCES[dtype], a.size, terms=terms).agrees

    running = np.cumsum(tiles, axis=0, dtype=np.float32)
    assert agrees(running[-1])
    assert not agrees(running[-1] - tiles[0] - tiles[1])
    assert not agrees(running[-1] * (np.arange(24) != 5)[:, None])
    assert not is_narrowed or 1 < np.abs(running[-1]).max() < 40


@pytest.mark.parametrize(("dtype", "width"), [("int8", 32), ("float16", 16), ("float32", 8)])
@pytest.mark.parametrize("shape", [(5,), (16, 32), (17, 33), (2, 3, 40), (0, 4)])
def test_each_element_of_a_matrix_has_its_place_in_the_fractals(dtype, width, shape):
    spec = fractals.stored(TensorSpec(dtype_named(dtype), shape, "FRACTAL_NZ"), is_output=False)
    plain = np.random.default_rng(0).integers(1, 100, shape).astype(dtype)
    stored = fractals.to_fractals(plain, spec)
    for (*batch, row, column), value in np.ndenumerate(np.atleast_2d(plain)):
        assert stored[(*batch, column // width, row // 16, row % 16, column % width)] == value
    assert np.array_equal(fractals.is_padding(spec, 0, spec.nbytes)[:: plain.itemsize], stored.ravel() == 0)
    np.testing.assert_array_equal(fractals.from_fractals(stored, spec), plain, strict=True)


DEFINITION = """#include "register/op_def_registry.h"
namespace ops {
struct Strips : OpDef {
    explicit Strips(const char* name) : OpDef(name)
    {
        Input("x").DataType({ge::DT_FLOAT16, ge::DT_FLOAT16}).Format({ge::FORMAT_ND, ge::FORMAT_FRACTAL_NZ});
        Output("y").DataType({ge::DT_FLOAT16, ge::DT_FLOAT16}).Format({ge::FORMAT_FRACTAL_NZ, ge::FORMAT_ND});
        AICore().AddConfig("ascend910b");
    }
};
OP_ADD(Strips);
}
"""
HOST = """static ge::graphStatus Tile(gert::TilingContext* context)
{
    const gert::Shape& x = context->GetInputShape(0)->GetOriginShape();
    const bool unpacks = context->GetInputDesc(0)->GetStorageFormat() == ge::FORMAT_FRACTAL_NZ;
    const gert::Shape& nz = (unpacks ? context->GetInputShape(0) : context->GetOutputShape(0))->GetStorageShape();
    *context->GetTilingData<std::array<int64_t, 4>>() = {x[0], x[1], nz[1] * nz[2], unpacks};
    return context->SetBlockDim(1);
}
static ge::graphStatus Infer(gert::InferShapeContext* context)
{
    *context->GetOutputShape(0) = *context->GetInputShape(0);
    return ge::GRAPH_SUCCESS;
}
IMPL_OP(Strips).Tiling(Tile).InferShape(Infer);
"""
COPY = """#include "kernel_operator.h"
struct Sizes { int64_t rows, columns, height, unpacks; };
extern "C" __global__ __aicore__ void strips(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{
    REGISTER_TILING_DEFAULT(Sizes);
    GET_TILING_DATA(t, tiling);
    for (int64_t i = 0; i < t.rows * t.columns; ++i) {
        const int64_t row = i / t.columns, column = i % t.columns;
        const int64_t nz = (column / 16 * t.height + row) * 16 + column % 16;
        ((__gm__ half*)y)[t.unpacks ? i : nz] = ((__gm__ half*)x)[t.unpacks ? nz : i];
    }
}
"""
PROGRAM = """#include "acl/acl.h"
#include "aclnn_strips.h"
int main()
{
    aclFloat16 values[512];
    for (int i = 0; i < 512; ++i) values[i] = i;
    void *from, *to;
    aclInit(nullptr), aclrtSetDevice(0);
    aclrtMalloc(&from, 1024, ACL_MEM_MALLOC_HUGE_FIRST), aclrtMalloc(&to, 120, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemcpy(from, 1024, values, 1024, ACL_MEMCPY_HOST_TO_DEVICE);
    const int64_t shape[] = {3, 20}, strides[] = {20, 1}, storage[] = {2, 1, 16, 16};
    aclTensor* x = aclCreateTensor(shape, 2, ACL_FLOAT16, strides, 0, ACL_FORMAT_FRACTAL_NZ, storage, 4, from);
    aclTensor* y = aclCreateTensor(shape, 2, ACL_FLOAT16, strides, 0, ACL_FORMAT_ND, shape, 2, to);
    uint64_t size;
    aclOpExecutor* executor;
    if (aclnnStripsGetWorkspaceSize(x, y, &size, &executor) || aclnnStrips(nullptr, 0, executor, nullptr)) return 1;
    aclrtSynchronizeStream(nullptr), aclrtMemcpy(values, 120, to, 120, ACL_MEMCPY_DEVICE_TO_HOST);
    return values[2 * 20 + 17] != 256 + 2 * 16 + 1;
}
"""


@pytest.fixture
def strips(tmp_path):
    """An operator that copies a matrix into fractals, or out of them. It writes no padding."""
    files = {
        "CMakeLists.txt": "add_all_modules_sources(OPTYPE strips ACLNNTYPE aclnn)\n",
        "op_host/strips_def.cpp": DEFINITION,
        "op_host/strips_tiling.cpp": f"#include <array>\n{HOST}",
        "op_kernel/strips.cpp": COPY,
        "examples/test_aclnn_strips.cpp": PROGRAM,
        "tests/assets/golden.py": '__shapes__ = {"x": "M,N", "M": "1..40", "N": "1..40"}\ngolden = lambda x: x\n',
    }
    folder = repository_with(tmp_path) / "ops/math/strips"
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def test_python_and_aclnn_pass_tensors_in_fractals(strips, command):
    x = np.arange(17 * 33, dtype=np.float16).reshape(17, 33)
    with opsrepo.open(strips) as repo:
        copy = repo.op("strips")
        for y in (copy(x), copy(opsrepo.Nz(x)), copy(x, out=opsrepo.Nz(x.shape))):
            np.testing.assert_array_equal(y, x, strict=True)
        assert [copy.tiling(each).data[24] for each in (x, opsrepo.Nz(x))] == [0, 1]
        with pytest.raises(UsageError, match="does not take x=float16/FRACTAL_NZ"):
            copy(opsrepo.Nz(x), out=opsrepo.Nz(x.shape))
    assert command("-C", strips, "run_example", "strips", "eager").status == 0


def test_check_lays_tensors_out_and_sees_a_wrong_layout(strips, command):
    done = command("-C", strips, "check", "strips", "--effort", "0.1")
    assert (done.status, "not tried" in done.out) == (0, False), done.out
    replace_once(strips / "op_kernel/strips.cpp", "t.height", "t.rows")
    for column in ("x=float16/ND", "x=float16/FRACTAL_NZ"):
        assert command("-C", strips, "check", "strips", "--dtype", column, "--shape", "17,33").status == 1
