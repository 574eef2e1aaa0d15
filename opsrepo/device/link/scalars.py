"""Turns the log of GetValue, SetValue and raw pointers into a plan, so that observers see them as instructions."""

import functools
from collections.abc import Iterator

import numpy as np

from opsrepo.device.call import no_memory
from opsrepo.device.core import Core
from opsrepo.device.findings import Fault
from opsrepo.device.link.pointers import by_buffer
from opsrepo.device.link.records import Decoder
from opsrepo.device.memory.footprints import POINTER, scalar_name
from opsrepo.device.memory.spaces import CUBE_SPACES, position_at
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Access, Index, Layout, Plan
from opsrepo.device.values import GlobalTensor, LocalTensor, Site, Tensor

_READS, _WRITES, _IN_GLOBAL, _THROUGH_POINTER = 1, 2, 4, 8
_NO_MEMORY = 1 << 31
_FEW_RUNS = 8


def plan_scalars(core: Core, decoder: Decoder, runs: Index) -> Plan:
    """One access for each line and tensor, in the order in which each was first made."""
    if len(runs) <= _FEW_RUNS:
        accesses = [_access(core, decoder, run) for run in runs.tolist()]
    else:
        accesses = [_access(core, decoder, *group) for group in _grouped(core, runs)]
    plan = Plan("scalar access", Pipe.S, accesses[-1].site)
    plan.accesses = [piece for access in accesses for piece in _as_seen(core, decoder, access)]
    plan.is_scalar = True
    return plan


def _as_seen(core: Core, decoder: Decoder, access: Access) -> list[Access]:
    tensor = access.tensor
    is_reference = core.context.sees_pointers and not (access.reads or access.writes)
    if not isinstance(tensor, LocalTensor):
        return [] if is_reference else [access]
    if access.space not in core.place.kind.spaces:
        return []
    if tensor.name == POINTER:
        return by_buffer(core, access, decoder.state.pointed_at)
    if is_reference:
        # What is done with the reference is logged too. Only here is it known which buffer that was meant for.
        decoder.state.pointed_at |= 1 << tensor.buffer % 64
        return [] if tensor.buffer_start <= access.start and access.end <= tensor.buffer_end else [access]
    return [access]


def _grouped(core: Core, runs: Index) -> Iterator[tuple[list[int], Index, Index]]:
    """Each group's first run, and the starts and ends of all its runs."""
    starts, ends, _, tags, files = np.ascontiguousarray(runs.T)
    unclaimed = np.ones(len(runs), np.bool_)
    while unclaimed[first := int(unclaimed.argmax())]:
        start, _, _, tag, file = leader = runs[first].tolist()
        members = unclaimed & (tags == tag) & (files == file)
        if tag >> 8 & _IN_GLOBAL:
            low, high, _ = core.context.tensors.changeable_around(start)
            members &= (starts >= low) & (starts < high)
        size, distances = tag & 0xFF or 1, starts - start
        members &= distances // size * size == distances
        unclaimed &= ~members
        yield leader, starts[members], ends[members]


def _access(
    core: Core, decoder: Decoder, run: list[int], starts: Index | None = None, ends: Index | None = None
) -> Access:
    context = core.context
    start, end, _, tag, file = run
    size, flags, buffer_id = tag & 0xFF or 1, tag >> 8 & 0xFF, tag >> 16 & 0xFFFF
    layout: Layout = -((start - end) // size)
    if starts is not None and ends is not None and len(starts) > 1:
        start = int(starts.min())
        layout = _elements((starts - start) // size, -((start - ends) // size))
    dtype = _element(size)
    name = POINTER if flags & _THROUGH_POINTER else "tensor"
    tensor: Tensor
    if flags & _IN_GLOBAL:
        tensor = GlobalTensor(name, dtype, 0, start % 2**64)
    else:
        buffer = core.buffers.get(buffer_id)
        low, high = (buffer.start, buffer.end) if buffer else (0, context.soc.ub_bytes)
        offset = start - decoder.state.ub
        tensor = LocalTensor(name, dtype, offset, 0, position_at(offset), buffer_id, low, high, raw=buffer is None)
    site = decoder.caller(file) if name == POINTER else Site(decoder.text(file), tag >> 32)
    access = Access(tensor, layout, site, reads=bool(flags & _READS), writes=bool(flags & _WRITES))
    access.alignment, access.is_scalar = 1, True
    if not access.is_local:
        context.tensors.reach(access, scalar_name(access))
        access.attach(context.memory.bytes, context.memory.base)
    elif access.end <= context.soc.ub_bytes:
        access.attach(context.window, 0)
    else:
        raise _outside_ub(core, access)
    return access


@functools.cache
def _element(size: int) -> np.dtype[np.void]:
    return np.dtype(f"V{size}")


def _elements(starts: Index, ends: Index) -> Layout:
    """The union of runs of elements. The first starts at 0."""
    span = int(ends.max())
    if span <= 16 * len(starts) and (ends - starts == 1).all():
        # Single elements close together, as a strided loop or a gather touches. Marking them is quicker than sorting.
        touched = np.zeros(span, np.bool_)
        touched[starts] = True
        return span if touched.all() else np.flatnonzero(touched)
    order = np.argsort(starts, kind="stable")
    starts, reach = starts[order], np.maximum.accumulate(ends[order])
    gaps = np.flatnonzero(starts[1:] > reach[:-1])
    if not len(gaps):
        return int(reach[-1])
    firsts = starts[np.concatenate([[0], gaps + 1])]
    lengths = reach[np.concatenate([gaps, [-1]])] - firsts
    index: Index = np.repeat(firsts - (np.cumsum(lengths) - lengths), lengths) + np.arange(lengths.sum())
    return index


def _outside_ub(core: Core, access: Access) -> Fault:
    ub_bytes = core.context.soc.ub_bytes
    assert isinstance(access.tensor, LocalTensor)
    own = core.buffers.get(access.tensor.buffer)
    if access.space in CUBE_SPACES and (own is None or own.space is access.space):
        fault = Fault(
            "unsupported", f"{scalar_name(access)}'s operand is in {access.space}, which scalar code cannot reach"
        )
    elif not access.tensor.buffer and access.start >= _NO_MEMORY:
        fault = no_memory(f"{scalar_name(access)}'s operand")
    else:
        fault = Fault("ub-bounds", f"{scalar_name(access)} reaches byte {access.end - 1:,} of a UB of {ub_bytes:,}")
    fault.site = access.site
    return fault
