import numpy as np
import pytest

import opsrepo
from opsrepo import Spec
from opsrepo.model.errors import UsageError
from tests.support.cli import replace_once, repository_with

X = np.arange(12, dtype=np.float32).reshape(3, 4)


@pytest.mark.parametrize("out", [np.zeros(2, np.float32), (12,), Spec((4, 3)), (3, 4, 1), ()])
def test_a_shape_that_contradicts_inference_is_refused(repo, out):
    op = repo.op("add_custom")
    for call in (op, op.tiling):
        with pytest.raises(UsageError, match=r"out= gives 'y' the shape .* gives \[3, 4\]"):
            call(X, X, out=out)


def test_only_what_inference_sets_is_binding(tmp_path):
    """The first element of the input's shape picks what inference does."""
    source = repository_with(tmp_path, "add_custom") / "ops/experimental/math/add_custom/op_host"
    choices = """
        if (x1->GetDim(0) == 2) *y = gert::Shape();
        if (x1->GetDim(0) == 3) *y = gert::Shape({-1, 4});
        if (x1->GetDim(0) == 4) *y = gert::Shape({-2});
        if (x1->GetDim(0) == 5) return ge::GRAPH_FAILED;
    """
    replace_once(source / "add_custom_infershape.cpp", "*y = *x1;", choices)
    with opsrepo.open(tmp_path) as repo:
        op = repo.op("add_custom")

        def takes(first, out):
            try:
                return op.tiling(*[Spec((first, 4), "float32")] * 2, out=out).output_shapes == (out,)
            except (UsageError, opsrepo.Refused) as error:
                return "shape inference of AddCustom gives" not in str(error)

        assert [takes(first, (first, 4)) for first in (1, 2, 3, 4, 5)] == [True, False, True, True, True]
        assert [takes(2, ()), takes(2, (1,)), takes(3, (3, 5)), takes(3, (12,))] == [True, True, False, False]
