"""torch_npu's functions for a storage's format. A tensor keeps its shape and values, whichever that is."""

import math

import torch

from opsrepo.api.pytorch.npu.host_views import DEVICE, is_npu, layout_of, set_layout
from opsrepo.api.pytorch.tensors import Tensor, dtype_of_tensor
from opsrepo.model.errors import UsageError
from opsrepo.model.formats import FORMAT_CODES, FORMAT_NAMES, PLAIN_FORMATS
from opsrepo.model.tensor import TensorSpec
from opsrepo.runtime import fractals


def get_npu_format(tensor: Tensor) -> int:
    if not is_npu(tensor):
        raise UsageError(f"only an npu tensor has a format, and this one is on {tensor.device}.")
    return FORMAT_CODES[layout.format if (layout := layout_of(tensor)) else "ND"]


def npu_format_cast(tensor: Tensor, acl_format: int) -> Tensor:
    """Every plain format counts as ND."""
    name = FORMAT_NAMES.get(int(acl_format), str(acl_format))
    if name not in PLAIN_FORMATS and not fractals.is_nz(name):
        raise UsageError(f"opsrepo does not emulate npu_format_cast to {name}. It has ND and FRACTAL_NZ.")
    if get_npu_format(tensor) == FORMAT_CODES["ND" if name in PLAIN_FORMATS else name]:
        return tensor
    if name in PLAIN_FORMATS:
        return tensor.clone()
    layout = fractals.stored(TensorSpec(dtype_of_tensor(tensor, "tensor"), tuple(tensor.shape), name), is_output=False)
    cast = torch.empty(math.prod(layout.storage_shape or ()), dtype=tensor.dtype, device=DEVICE).resize_(tensor.shape)
    set_layout(cast, layout, FORMAT_CODES[name])
    return cast.copy_(tensor)
