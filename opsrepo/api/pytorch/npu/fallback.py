"""PyTorch's standard operators on npu tensors. The CPU's kernels compute them. A custom operator is never served so."""

import functools
import math
from collections.abc import Sequence
from typing import Any

import torch

from opsrepo.api.arrays import members_of, reach_of
from opsrepo.api.pytorch import internals
from opsrepo.api.pytorch.npu import autocast, launch_counts, recurrent
from opsrepo.api.pytorch.npu.capture import Recording, recording
from opsrepo.api.pytorch.npu.host_views import DEVICE, HostViews, is_npu, layout_of
from opsrepo.api.pytorch.registration import packed
from opsrepo.api.pytorch.tensors import Tensor

_KEY = "PrivateUse1"
_STANDARD = ("aten", "prims")
_TAKE_CPU_TENSORS = ("index", "_index_put", "_unsafe_index", "_pack_padded", "_ctc_loss")
"""As on a card: indices and lengths."""
_ASK_THE_BACKEND = ("convolution", "convolution_backward")
"""PyTorch's general forms of these only look for a kernel of the device's own."""
_libraries: list[Any] = []


def register() -> None:
    everything, aten = torch.library.Library("_", "IMPL"), torch.library.Library("aten", "IMPL")
    everything.fallback(_fall_back, _KEY)
    for name in _ASK_THE_BACKEND:
        aten.impl(name, functools.partial(_fall_back, getattr(torch.ops.aten, name).default), _KEY)
    aten.impl("_copy_from", _copy, _KEY)
    for lazy_bit in ("Conjugate", "Negative"):
        # PyTorch would resolve the bit with another copy, and so on without end.
        aten.impl("_copy_from", torch.library.fallthrough_kernel, lazy_bit)
    aten.impl("resize_", _resize, _KEY)
    aten.impl("set_", lambda tensor: tensor.set_(tensor.new_empty(0)), _KEY)
    aten.impl("set_.source_Storage_storage_offset", _set_storage, _KEY)
    for op in (torch.ops.aten.set_.source_Storage, torch.ops.aten.set_.source_Tensor, torch.ops.aten.is_set_to.default):
        aten.impl(op, functools.partial(internals.as_on_cpu, op), _KEY)
    # Its memory is not handed out again while queued work may use it, whichever stream that is on.
    aten.impl("record_stream", lambda tensor, stream: None, _KEY)
    autocast.register(everything, aten)
    recurrent.register(aten)
    _libraries.extend((everything, aten))


def _fall_back(op: Any, *arguments: Any, **keywords: Any) -> Any:
    name = op.name().partition(".")[0]
    if op.namespace not in _STANDARD:
        raise NotImplementedError(
            f"{name} has no kernel for npu tensors, and a custom operator never falls back to the CPU. "
            "Register one for PrivateUse1, or load the library that does."
        )
    if op.is_view:
        return internals.as_on_cpu(op, *arguments, **keywords)
    schema, views = internals.schema_of(op), HostViews(name)
    given = {**{each.name: value for each, value in zip(schema.arguments, arguments, strict=False)}, **keywords}
    if kept := recording():
        return _record(kept, op, arguments, keywords, given)
    on_cpu = {
        each.name: _on_cpu(given[each.name], each, name, views) for each in schema.arguments if each.name in given
    }
    launch_counts["fallback", name] += 1
    shows_values = True
    try:
        results = _call(op, on_cpu, len(arguments))
        for out in (each.name for each in schema.arguments if each.is_out):
            for target, result in zip(members_of(given[out]), members_of(on_cpu[out]), strict=True):
                views.view(target if target.shape == result.shape else target.resize_(result.shape), True).copy_(result)
        entries = results if len(schema.returned) > 1 else [results] * len(schema.returned)
        shows_values = any(isinstance(each, int | float | complex) for each in entries)
        moved = [
            given[source] if source else internals.map_tensors(views.to_device, entry)
            for source, entry in zip(schema.returned, entries, strict=True)
        ]
    finally:
        # If the CPU's kernel fails on what a faulty one left, that fault is the error to see.
        views.finish(shows_values)
    return packed(moved)


def _call(op: Any, values: dict[str, Any], positional: int) -> Any:
    return internals.call_with_numbers(op, list(values.values())[:positional], dict(list(values.items())[positional:]))


def _record(kept: Recording, op: Any, arguments: Any, keywords: Any, given: dict[str, Any]) -> Any:
    """Nothing is computed yet, so PyTorch's meta kernel tells the results' shapes."""

    def without_data(value: Any) -> Any:
        if isinstance(value, list | tuple):
            return list(map(without_data, value))
        if isinstance(value, torch.device):
            return torch.device("meta")
        return torch.empty_like(value, device="meta") if is_npu(value) else value

    schema, shapes = internals.schema_of(op), {name: without_data(value) for name, value in given.items()}
    try:
        results = _call(op, shapes, len(arguments))
    except (RuntimeError, NotImplementedError) as error:
        raise RuntimeError(f"{op.name()} cannot be captured in a graph, which knows no values yet: {error}") from None
    for out in (each.name for each in schema.arguments if each.is_out):
        for target, shaped in zip(members_of(given[out]), members_of(shapes[out]), strict=True):
            target.resize_(shaped.shape)
    entries = results if len(schema.returned) > 1 else [results] * len(schema.returned)
    allocate = functools.partial(torch.empty_like, device=DEVICE)
    placed = [
        given[source] if source else internals.map_tensors(allocate, entry)
        for source, entry in zip(schema.returned, entries, strict=True)
    ]
    # Aliases of their own, as the caller may go on to reshape these tensors in place.
    arguments, keywords, targets = internals.map_tensors(torch.Tensor.detach, (arguments, keywords, placed))

    def replay() -> None:
        results = _fall_back(op, *arguments, **keywords)
        entries = results if len(targets) > 1 else [results] * len(targets)
        for source, target, entry in zip(schema.returned, targets, entries, strict=True):
            for member, value in zip(*map(members_of, (target, entry)), strict=True) if source is None else ():
                _copy(value, member)

    kept.add(replay)
    return packed(placed)


def _on_cpu(value: Any, argument: internals.Argument, op_name: str, views: HostViews) -> Any:
    if isinstance(value, list | tuple):
        return [_on_cpu(each, argument, op_name, views) for each in value]
    if isinstance(value, torch.device):
        return torch.device("cpu")
    if is_npu(value):
        # The kernel may resize what it is given as out=.
        return views.peek(value).clone() if argument.is_out else views.view(value, argument.is_written)
    is_stray = isinstance(value, torch.Tensor) and (value.dim() > 0 or argument.is_written)
    if is_stray and not op_name.partition("::")[2].startswith(_TAKE_CPU_TENSORS):
        raise RuntimeError(
            f"Expected all tensors to be on the same device, but '{argument.name}' of {op_name} is on {value.device} "
            f"and another is on {DEVICE}:0."
        )
    return value


def _copy(source: Tensor, target: Tensor, non_blocking: bool = False) -> Tensor:
    if kept := recording():
        if not (non_blocking or is_npu(source) == is_npu(target)):
            raise RuntimeError("a copy that the host waits for cannot be captured in a graph. Pass non_blocking=True.")
        kept.add(functools.partial(_copy, source.detach(), target.detach(), non_blocking))
        return target
    views = HostViews("a copy of a tensor")
    try:
        written = views.view(target, is_written=True) if is_npu(target) else target
        written.copy_(views.view(source) if is_npu(source) else source)
    finally:
        views.finish(waits=is_npu(source) != is_npu(target) and not non_blocking, is_copy=True)
    return target


def _make_room(storage: Any, elements: int, tensor: Tensor) -> None:
    """Or the CPU's kernel would, and would read device memory to do so."""
    if elements * tensor.element_size() > storage.nbytes():
        storage.resize_(elements * tensor.element_size())


def _resize(tensor: Tensor, size: Sequence[int], memory_format: Any = None) -> Tensor:
    if layout_of(tensor) and tuple(size) != tensor.shape:
        raise RuntimeError("a tensor in the format FRACTAL_NZ cannot be resized. Cast it to ND first.")
    _make_room(tensor.untyped_storage(), math.prod(size) and tensor.storage_offset() + math.prod(size), tensor)
    return internals.as_on_cpu(torch.ops.aten.resize_.default, tensor, size, memory_format=memory_format)


def _set_storage(tensor: Tensor, storage: Any, offset: int, size: Sequence[int], stride: Sequence[int] = ()) -> Tensor:
    reach = reach_of(size, stride) if stride else math.prod(size)
    _make_room(storage, math.prod(size) and offset + reach, tensor)
    return internals.as_on_cpu(torch.ops.aten.set_.source_Storage_storage_offset, tensor, storage, offset, size, stride)
