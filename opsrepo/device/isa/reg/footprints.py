"""Works out the bytes of UB that each line reaches, and the buffers that those were meant for."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from opsrepo.device.core import Buffer, Core
from opsrepo.device.findings import Fault
from opsrepo.device.isa.reg.pieces import Cause, Complaint, Doubt, Pieces, common_size, together
from opsrepo.device.isa.reg.schedule import Schedule
from opsrepo.device.isa.reg.sequences import Sequences
from opsrepo.device.isa.reg.tape import Tape, Use
from opsrepo.device.isa.reg.work import UNSIGNED, VL, Operand, Transfer
from opsrepo.device.memory.footprints import POINTER
from opsrepo.device.memory.spaces import Space
from opsrepo.device.plan import Access, Index, Layout, Rows
from opsrepo.device.values import BLOCK, LocalTensor

_FAR = 1 << 40
_NO_BUFFER = -1


def pieces_of(use: Use, transfer: Transfer, schedule: Schedule, sequences: Sequences, demand: Index) -> Pieces:
    """What decides them must be in the planes."""
    rows, span = use.rows, transfer.span
    addresses = sequences.addresses[rows]
    if transfer.is_counted:
        lengths = np.minimum(sequences.counts[rows], span or _FAR)
    elif transfer.stores:
        lengths = np.full(len(rows), span)
    else:
        lengths = np.where(demand[rows], span, 0) if transfer.spreads else -(-demand[rows] * span // VL)
    if transfer.active is None:
        return Pieces(rows, np.zeros_like(rows), addresses, lengths).pick(lengths > 0)
    batch = schedule.batch(use, rows)
    active = transfer.active(batch)
    size = span // active.shape[1]
    active = active & (np.arange(0, span, size) < lengths[:, None])
    if transfer.units:
        row, unit = np.nonzero(active)
        starts = (addresses[:, None] + transfer.units(batch))[active]
        return Pieces(rows[row], unit * size, starts, np.full(len(row), size))
    row, edges = np.nonzero(np.diff(active, axis=1, prepend=False, append=False))
    row, offsets = row[::2], edges[::2] * size
    return Pieces(rows[row], offsets, addresses[row] + offsets, edges[1::2] * size - offsets)


class Footprints:
    """A call is meant for the buffer that holds its address. A load may leave that, if nothing comes of it."""

    def __init__(self, tape: Tape, core: Core, reached: dict[Use, Pieces]) -> None:
        self._tape, self._core, self._ub_bytes = tape, core, core.context.soc.ub_bytes
        buffers = (each for each in core.buffers.values() if each.space is Space.UB and each.end > each.start)
        # Pools may share memory. The buffer that is in use comes last, and so wins.
        self._buffers = [*_static_buffers(tape), *sorted(buffers, key=lambda each: (each.state != "free", each.id))]
        self.was_free: dict[int, bool] = {}
        """By id, for the buffers of queues on whose states the footprints depend."""
        self.pieces: dict[Use, Pieces] = {}
        """Without what loads read outside their buffers."""
        self.accesses: list[tuple[Use, Access]] = []
        self.doubts: list[Doubt] = []
        self.complaints: list[Complaint] = []
        self.fault: Fault | None = None
        for use, pieces in reached.items():
            if len(pieces.rows) and use.work.transfer:
                self._check_alignment(use, use.work.transfer, pieces)
                parts = [self._place(use, use.work.transfer, *each) for each in self._by_buffer(use, pieces)]
                if len((inside := together(parts)).rows):
                    self.pieces[use] = inside

    def hold_for(self, core: Core) -> bool:
        return all((core.buffers[number].state == "free") == was for number, was in self.was_free.items())

    def _check_alignment(self, use: Use, transfer: Transfer, pieces: Pieces) -> None:
        is_of_blocks = transfer.units and pieces.lengths[0] == BLOCK
        excess = (pieces.starts if is_of_blocks else self._tape.addresses[pieces.rows]) % transfer.alignment
        if excess.any():
            message = f"{use.line.name}'s address is {excess.max()} bytes past a {transfer.alignment}-byte boundary"
            advice = f"use {'StoreUnAlign or Store' if transfer.stores else 'LoadUnAlign or Load'}"
            self.complaints.append(Complaint("misaligned", use.line.site, message, [] if transfer.units else [advice]))

    def _by_buffer(self, use: Use, pieces: Pieces) -> Iterator[tuple[Buffer | None, Pieces]]:
        addresses = self._tape.addresses[pieces.rows]
        owners = np.full(len(addresses), _NO_BUFFER)
        low, high = int(addresses.min()), int(addresses.max())
        met = []
        for number, buffer in enumerate(self._buffers):
            if buffer.start <= high and low < buffer.end:
                is_inside = (addresses >= buffer.start) & (addresses < buffer.end)
                owners[is_inside] = number
                met += [buffer] * bool(is_inside.any())
        if any(each.state == "free" for each in met) or any(map(_overlap, itertools.combinations(met, 2))):
            self.was_free.update({each.id: each.state == "free" for each in met if each.queued})
        if (owners == owners[0]).all():
            yield self._buffers[owners[0]] if owners[0] >= 0 else None, pieces
            return
        # What lies in no buffer has overrun the one that the line was in before.
        owners = owners[np.maximum.accumulate(np.where(owners >= 0, np.arange(len(owners)), 0))]
        self._warn_of_overrun(use, addresses, owners)
        for number in np.unique(owners).tolist():
            yield self._buffers[number] if number >= 0 else None, pieces.pick(owners == number)

    def _warn_of_overrun(self, use: Use, addresses: Index, owners: Index) -> None:
        """Only a warning: a function that is called for each of two neighbouring buffers leaves the same rows."""
        assert use.work.transfer
        inside, strides = int((owners == owners[0]).sum()), np.unique(np.diff(np.unique(addresses)))
        if use.work.transfer.stores and len(strides) == 1 and owners[0] >= 0 and len(owners) / 2 < inside < len(owners):
            own, other = (self._name(self._buffers[owners[at]]) for at in (0, -1))
            message = f"{use.line.name} goes on past the end of a buffer, into the next"
            places = f"they are {own} and {other}"
            self.complaints.append(Complaint("ub-bounds", use.line.site, message, [places], "warning"))

    def _name(self, buffer: Buffer) -> str:
        if buffer.id:
            return f"the buffer declared at {self._core.context.findings.where(buffer.site)}"
        return f"the tensor at UB bytes {buffer.start:,} to {buffer.end:,}"

    def _place(self, use: Use, transfer: Transfer, buffer: Buffer | None, pieces: Pieces) -> Pieces:
        line, low, high = use.line, 0, self._ub_bytes
        start, end = int(pieces.starts.min()), int(pieces.ends.max())
        if transfer.stores or use.work.role == "scalar":
            if start < low or end > high:
                message = f"{line.name} covers UB bytes {start:,} to {end:,}, but {self._core.context.soc} has {high:,}"
                self.fault = self.fault or Fault("ub-bounds", message, site=line.site)
                return pieces.between(low, high)
        else:
            what = f"{line.name} reads outside UB"
            if buffer:
                low, high = buffer.start, buffer.start if buffer.state == "free" else min(buffer.end, high)
                what = f"{line.name} reads {'past' if high > low else 'a freed tensor of'} {self._name(buffer)}"
            if start < low or end > high:
                outside = together([pieces.between(-_FAR, low), pieces.between(high, _FAR)])
                size = common_size(outside.offsets, outside.lengths, np.array([transfer.span]))
                kind = "ub-bounds" if high > low else "queue"
                self.doubts.append(Doubt(Cause(line.site, kind, what), outside.split(size)))
                pieces = pieces.between(low, high)
        if len(pieces.rows):
            self.accesses.append((use, self._access(use, transfer, buffer, pieces)))
        return pieces

    def _access(self, use: Use, transfer: Transfer, buffer: Buffer | None, pieces: Pieces) -> Access:
        start, layout, unit = _layout(pieces, bool(transfer.units))
        is_scalar = use.work.role == "scalar"
        name = POINTER if is_scalar else "dst" if transfer.stores else "src"
        dtype = _element(use.line.operands.values()) if isinstance(layout, Rows) else UNSIGNED[unit]
        if buffer:
            tensor = LocalTensor(name, dtype, start, 0, buffer.position, buffer.id, buffer.start, buffer.end)
        else:
            tensor = LocalTensor(name, dtype, start, 0, buffer_end=self._ub_bytes, raw=True)
        access = Access(tensor, layout, use.line.site, reads=not transfer.stores, writes=transfer.stores)
        access.alignment, access.is_scalar, access.instruction = 1, is_scalar, use.line.name
        access.attach(self._core.context.window, 0)
        return access


def _static_buffers(tape: Tape) -> list[Buffer]:
    """A pointer does not say which of several overlapping tensors it came from, so they count as one."""
    buffers: list[Buffer] = []
    for start, nbytes in sorted(tape.static_tensors):
        if buffers and start < buffers[-1].end:
            buffers[-1].end = max(buffers[-1].end, start + nbytes)
        else:
            buffers.append(Buffer(0, start, start + nbytes, "VECCALC", tape.line_of(0).site, queued=False))
    return buffers


def _overlap(pair: tuple[Buffer, Buffer]) -> bool:
    return max(each.start for each in pair) < min(each.end for each in pair)


def _element(operands: Iterable[Operand]) -> np.dtype[Any]:
    return next((each.dtype for each in operands if not each.is_mask), UNSIGNED[1])


def _layout(pieces: Pieces, is_scattered: bool) -> tuple[int, Layout, int]:
    """Where the union of the pieces starts, its layout, and the bytes in an element of that."""
    start = int(pieces.starts.min())
    if is_scattered and (size := int(pieces.lengths[0])) <= 8 and common_size(pieces.starts, pieces.lengths) >= size:
        covered = np.zeros((int(pieces.ends.max()) - start) // size, np.bool_)
        covered[(pieces.starts - start) // size] = True
        return (start, _dense(len(covered) * size), 1) if covered.all() else (start, np.flatnonzero(covered), size)
    order = np.argsort(pieces.starts, kind="stable")
    starts, reach = pieces.starts[order], np.maximum.accumulate(pieces.ends[order])
    gaps = np.flatnonzero(starts[1:] > reach[:-1])
    if not len(gaps):
        return start, _dense(int(reach[-1]) - start), 1
    starts = starts[np.append(0, gaps + 1)]
    lengths, pitches = reach[np.append(gaps, -1)] - starts, np.diff(starts)
    if (lengths == lengths[0]).all() and (pitches == pitches[0]).all():
        return start, Rows(len(starts), int(lengths[0]), int(pitches[0])), 1
    return start, Pieces(starts, starts, starts, lengths).split(1).starts - start, 1


def _dense(nbytes: int) -> Rows:
    """Rows have bytes for elements, and so keep the marks of each byte."""
    return Rows(1, nbytes, nbytes)
