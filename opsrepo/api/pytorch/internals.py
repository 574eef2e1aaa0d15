"""Every private interface of PyTorch that opsrepo uses. Look here first when a version is added."""

import functools
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import torch
from torch.utils import _pytree

from opsrepo.toolchain.toolkits.torch_backend import Torch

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


@functools.cache
def schema_of(op: Any) -> Schema:
    def aliases(each: Any) -> set[str]:
        return set(each.alias_info.before_set) if each.alias_info else set()

    given = op._schema.arguments
    arguments = tuple(
        Argument(a.name, bool(a.alias_info and a.alias_info.is_write), a.is_out, str(a.type) == "Tensor") for a in given
    )
    returned = (next((a.name for a in given if aliases(a) & aliases(each)), None) for each in op._schema.returns)
    return Schema(arguments, tuple(returned))


def tensor_overloads(name: str) -> list[Any]:
    """Of an operator of aten. Those on plain numbers exist only for TorchScript."""
    packet = getattr(torch.ops.aten, name)
    every = (getattr(packet, each) for each in packet.overloads())
    return [op for op in every if torch._C._dispatch_has_kernel(op.name())]


def call_with_numbers(op: Any, arguments: Sequence[Any], keywords: Mapping[str, Any]) -> Any:
    """A number that PyTorch wrapped as a tensor reaches Python as a number again, which only another overload takes."""
    pairs = zip(schema_of(op).arguments, arguments, strict=False)
    has_number = any(each.is_tensor and isinstance(value, int | float | complex) for each, value in pairs)
    return (op.overloadpacket if has_number else op)(*arguments, **keywords)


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
