"""torch.autocast("npu"), with the choices that PyTorch documents for an accelerator."""

import functools
from typing import Any

import torch

from opsrepo.api.pytorch import internals
from opsrepo.api.pytorch.npu.host_views import DEVICE, is_npu

_KEY = "AutocastPrivateUse1"
_NARROWED = """addbmm addmm addmv addr baddbmm bmm conv1d conv2d conv3d conv_transpose1d conv_transpose2d
conv_transpose3d einsum gru_cell linear lstm_cell matmul mm mv prelu scaled_dot_product_attention"""
_WIDENED = """acos asin binary_cross_entropy_with_logits cdist cosh cosine_similarity cumprod cumsum dist erfinv exp
expm1 group_norm huber_loss kl_div l1_loss layer_norm linalg_vector_norm log log10 log1p log2 log_softmax logsumexp
mse_loss nll_loss nll_loss2d pdist pow prod reciprocal renorm rsqrt sinh smooth_l1_loss softmax softplus sum tan"""


def register(everything: Any, aten: Any) -> None:
    everything.fallback(torch.library.fallthrough_kernel, _KEY)
    for names, is_narrowed in ((_NARROWED, True), (_WIDENED, False)):
        for op in (op for name in names.split() for op in internals.tensor_overloads(name)):
            if not any(each.is_written for each in internals.schema_of(op).arguments):
                aten.impl(op, functools.partial(_cast_first, op, is_narrowed), _KEY)


def _cast_first(op: Any, is_narrowed: bool, *arguments: Any, **keywords: Any) -> Any:
    dtype = torch.get_autocast_dtype(DEVICE) if is_narrowed else torch.float32

    def cast(tensor: Any) -> Any:
        return (
            tensor.to(dtype)
            if is_npu(tensor) and tensor.is_floating_point() and tensor.dtype != torch.float64
            else tensor
        )

    torch.set_autocast_enabled(DEVICE, False)
    try:
        return internals.call_with_numbers(op, *internals.map_tensors(cast, (arguments, keywords)))
    finally:
        torch.set_autocast_enabled(DEVICE, True)
