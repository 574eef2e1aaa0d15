"""Every private interface of PyTorch that opsrepo uses. Look here first when a version is added."""

from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import torch
from torch.utils import _pytree

from opsrepo.toolchain.torch_backend import Torch

_CPU = torch._C.DispatchKeySet(torch._C.DispatchKey.CPU)


class Argument(NamedTuple):
    name: str
    is_written: bool
    is_out: bool
    is_tensor: bool


class Schema(NamedTuple):
    arguments: tuple[Argument, ...]
    returned: tuple[str | None, ...]
    """For each result, the argument that it is, if any."""


def schema_of(op: Any) -> Schema:
    def aliases(each: Any) -> set[str]:
        return set(each.alias_info.before_set) if each.alias_info else set()

    given = op._schema.arguments
    arguments = tuple(
        Argument(a.name, bool(a.alias_info and a.alias_info.is_write), a.is_out, str(a.type) == "Tensor") for a in given
    )
    returned = (next((a.name for a in given if aliases(a) & aliases(each)), None) for each in op._schema.returns)
    return Schema(arguments, tuple(returned))


def installation() -> Torch:
    def include_dirs() -> list[str]:
        from torch.utils.cpp_extension import include_paths

        return list(include_paths())

    return Torch(Path(torch.__file__).parent, str(torch.__version__), torch._C._GLIBCXX_USE_CXX11_ABI, include_dirs)


def backend_name() -> str:
    return str(torch._C._get_privateuse1_backend_name())


def register_device_module(name: str, module: ModuleType) -> None:
    torch._register_device_module(name, module)


def as_on_cpu(op: Any, *arguments: Any, **keywords: Any) -> Any:
    """Runs the CPU's kernel on the tensors as they are. For operators that touch no element."""
    return op.redispatch(_CPU, *arguments, **keywords)


def map_tensors(function: Callable[[Any], Any], tree: Any) -> Any:
    return _pytree.tree_map_only(torch.Tensor, function, tree)


def storage_handle(storage: Any) -> int:
    """The address of its c10::StorageImpl."""
    return int(storage._cdata)


def with_lazy_bits_of(source: Any, tensor: Any) -> Any:
    torch._C._set_conj(tensor, source.is_conj())
    torch._C._set_neg(tensor, source.is_neg())
    return tensor


def map_symbols(tree: Any) -> Any:
    """Symbolic numbers become the plain ones that they stand for."""
    for symbolic, concrete in ((torch.SymInt, int), (torch.SymFloat, float), (torch.SymBool, bool)):
        tree = _pytree.tree_map_only(symbolic, concrete, tree)
    return tree
