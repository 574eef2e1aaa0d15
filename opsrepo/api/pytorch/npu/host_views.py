"""CPU tensors over the memory of npu tensors, so that PyTorch's own kernels can work on them where they lie."""

import ctypes
from collections.abc import Sequence
from typing import Any

import torch

from opsrepo.api.arrays import array_type, reach_of
from opsrepo.api.pytorch import internals
from opsrepo.api.pytorch.npu import link
from opsrepo.api.pytorch.tensors import Tensor, as_numpy, from_numpy
from opsrepo.model.tensor import TensorSpec
from opsrepo.runtime import fractals

DEVICE = "npu"
_LAYOUT = "opsrepo_layout"


def is_npu(value: object) -> bool:
    return isinstance(value, torch.Tensor) and value.device.type == DEVICE


def layout_of(tensor: Tensor) -> TensorSpec | None:
    """For a tensor whose storage is in fractals: the matrices that it holds."""
    return getattr(tensor.untyped_storage(), _LAYOUT, None)


def set_layout(tensor: Tensor, layout: TensorSpec, code: int) -> None:
    storage = tensor.untyped_storage()
    setattr(storage, _LAYOUT, layout)
    link.set_format(internals.storage_handle(storage), code, layout.storage_shape or ())


def span_of(tensor: Tensor) -> link.Span:
    """From its first byte to its last."""
    return tensor.data_ptr(), tensor.data_ptr() + reach_of(tensor.shape, tensor.stride()) * tensor.element_size()


class HostViews:
    """For one piece of work. `finish` tells the device of it."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._storages: dict[int, Any] = {}
        self._reads: list[Sequence[Any]] = []
        self._writes: list[Sequence[Any]] = []
        """Each as the fields of a TensorBytes."""
        self._to_lay_out: dict[int, tuple[Tensor, TensorSpec, Tensor]] = {}

    def view(self, tensor: Tensor, is_written: bool = False) -> Tensor:
        view, storage, layout = self.peek(tensor), tensor.untyped_storage(), layout_of(tensor)
        start, uses = storage.data_ptr(), self._writes if is_written else self._reads
        if tensor.numel() and layout:
            uses.append((start, start + storage.nbytes()))
            if is_written:
                raw, elements = self._storages[start]
                self._to_lay_out[start] = raw, layout, elements
        elif tensor.numel():
            uses.append((*span_of(tensor), tensor.element_size(), tuple(tensor.shape) or (1,), tensor.stride() or (1,)))
        return view

    def peek(self, tensor: Tensor) -> Tensor:
        """A view that counts as no use."""
        if not tensor.numel():
            return torch.empty(tensor.shape, dtype=tensor.dtype, device="cpu")
        storage, layout = tensor.untyped_storage(), layout_of(tensor)
        start = storage.data_ptr()
        if start not in self._storages:
            raw = torch.frombuffer(
                (ctypes.c_char * storage.nbytes()).from_address(link.host_address(start)), dtype=torch.uint8
            )
            self._storages[start] = (raw, raw if layout is None else _row_major(raw, layout))
        elements = self._storages[start][1]
        view = torch.empty(0, dtype=tensor.dtype, device="cpu")
        view.set_(elements.untyped_storage(), tensor.storage_offset(), tensor.shape, tensor.stride())
        return internals.with_lazy_bits_of(tensor, view)

    def to_device(self, tensor: Tensor) -> Tensor:
        moved = torch.empty_like(tensor, device=DEVICE)
        self.view(moved, is_written=True).copy_(tensor)
        return moved

    def finish(self, waits: bool = False, is_copy: bool = False) -> None:
        """It raises for an error of any earlier kernel. `waits` if the host has seen a value."""
        for raw, layout, elements in self._to_lay_out.values():
            raw.copy_(
                from_numpy(fractals.to_fractals(as_numpy(elements, self._name), layout).ravel()).view(torch.uint8)
            )
        link.use(self._name, self._reads, self._writes, waits, is_copy)


def _row_major(raw: Tensor, layout: TensorSpec) -> Tensor:
    stored = raw.numpy().view(array_type(layout.dtype)).reshape(layout.storage_shape)
    return from_numpy(fractals.from_fractals(stored, layout).copy())
