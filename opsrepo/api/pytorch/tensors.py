"""Between PyTorch's CPU tensors and NumPy's arrays, in every dtype that both hold. They share their memory."""

from typing import Any

import numpy as np
import torch

from opsrepo.api.arrays import Array, array_type
from opsrepo.model.dtype import DTYPE_BY_NAME, DType
from opsrepo.model.errors import UsageError

Tensor = Any

_CARRIERS = {1: "uint8", 2: "int16", 4: "int32", 8: "int64", 16: "complex128"}
"""By size: a dtype that both libraries know."""


def dtype_of_tensor(tensor: Tensor, name: str) -> DType:
    if tensor.layout != torch.strided or (found := DTYPE_BY_NAME.get(str(tensor.dtype).removeprefix("torch."))) is None:
        raise UsageError(
            f"'{name}' is a tensor of {tensor.dtype} in the layout {tensor.layout}, which no operator takes."
        )
    return found


def torch_type(dtype: DType) -> Any:
    if not isinstance(found := getattr(torch, dtype.name, None), torch.dtype) or dtype.bits < 8:
        raise UsageError(f"PyTorch has no tensor of {dtype} as the device lays it out.")
    return found


def as_numpy(tensor: Tensor, name: str) -> Array:
    if tensor.device.type != "cpu":
        raise UsageError(f"'{name}' is not in the CPU's memory. Copy it there first, or use repo.torch_op.")
    wanted = array_type(dtype_of_tensor(tensor, name))
    plain = tensor.detach().resolve_conj().resolve_neg()
    array: Array = plain.view(getattr(torch, _CARRIERS[wanted.itemsize])).numpy().view(wanted)
    return array


def from_numpy(array: Array) -> Tensor:
    carried = torch.from_numpy(np.asarray(array).view(_CARRIERS[array.dtype.itemsize]))
    # Detached, or it would count as a view, which may not be changed in place under autograd.
    return carried.view(torch_type(DTYPE_BY_NAME[array.dtype.name])).detach()
