"""The dtypes that NumPy lacks, and arrays of them as PyTorch's tensors."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np

_ONLY_BY_BITS = ("bfloat16", "float8_e4m3fn", "float8_e5m2", "float8_e8m0fnu")
"""PyTorch and ml_dtypes name these alike, but do not convert them."""


def _getter(package: str, name: str) -> Callable[[], Any]:
    return lambda: getattr(import_module(package), name)


numpy_bfloat16 = _getter("ml_dtypes", "bfloat16")
numpy_int4 = _getter("ml_dtypes", "int4")
numpy_float8_e4m3fn = _getter("ml_dtypes", "float8_e4m3fn")
numpy_float8_e5m2 = _getter("ml_dtypes", "float8_e5m2")
numpy_float8_e8m0 = _getter("en_dtypes", "float8_e8m0")
numpy_float4_e2m1 = _getter("en_dtypes", "float4_e2m1")
numpy_float4_e1m2 = _getter("en_dtypes", "float4_e1m2")
numpy_hifloat8 = _getter("en_dtypes", "hifloat8")


def numpy_to_torch_tensor(np_array: Any, is_complex32: bool = False) -> Any:
    if np_array is None:
        return None
    torch, name = import_module("torch"), np_array.dtype.name
    if name in _ONLY_BY_BITS:
        return torch.from_numpy(np_array.view(f"i{np_array.itemsize}")).view(getattr(torch, name))
    tensor = torch.from_numpy(np_array)
    return tensor.view(torch.complex32) if is_complex32 else tensor


def torch_to_numpy_tensor(torch_tensor: Any) -> Any:
    if torch_tensor is None:
        return None
    torch, name = import_module("torch"), str(torch_tensor.dtype).removeprefix("torch.")
    tensor = torch_tensor.resolve_conj()
    if name in _ONLY_BY_BITS:
        bits = tensor.view(torch.int16 if tensor.element_size() == 2 else torch.int8)
        return bits.numpy().view(np.dtype(getattr(import_module("ml_dtypes"), name)))
    return (tensor.view(torch.float16) if name == "complex32" else tensor).numpy()
