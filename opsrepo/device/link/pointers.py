"""Works out which buffers an access through a raw pointer was meant for. The pointer itself does not say."""

import numpy as np

from opsrepo.device.core import Buffer, Core
from opsrepo.device.memory.access import Access
from opsrepo.device.values import Array, LocalTensor


def by_buffer(core: Core, access: Access, pointed_at: int) -> list[Access]:
    """A piece for each buffer. `pointed_at` has a bit for each that the kernel has taken a pointer into.

    What lies in none of those has overrun the one before it, unless there is a pointer into no buffer too (bit 0).
    """
    buffers = [each for each in core.buffers.values() if pointed_at >> each.id % 64 & 1]
    # Pools may share memory. The buffer that is in use comes last, and so wins.
    buffers.sort(key=lambda each: (each.state != "free", each.id))
    for buffer in reversed(buffers):
        if buffer.start <= access.start and access.end <= buffer.end:
            return [_piece(core, access, buffer, None)]
    if not buffers:
        return [access]
    starts = access.start + access.indexed()[1] * access.dtype.itemsize
    owners = np.full(len(starts), -1)
    if not pointed_at & 1:
        order = np.argsort([each.start for each in buffers], kind="stable")
        before = np.searchsorted([buffers[number].start for number in order], starts, "right") - 1
        owners = order[np.maximum(before, 0)]
    for number, buffer in enumerate(buffers):
        owners[(starts >= buffer.start) & (starts < buffer.end)] = number
    pieces = [
        _piece(core, access, buffers[number] if number >= 0 else None, starts[owners == number])
        for number in np.unique(owners).tolist()
    ]
    if access.dense and len(pieces) == 2:
        _warn_of_overrun(core, *sorted(pieces, key=lambda piece: piece.start))
    return pieces


def _warn_of_overrun(core: Core, first: Access, second: Access) -> None:
    """Only a warning: a function that is called for each of two neighbouring buffers leaves the same run."""
    assert isinstance(first.tensor, LocalTensor) and isinstance(second.tensor, LocalTensor)
    own, other = core.buffers.get(first.tensor.buffer), core.buffers.get(second.tensor.buffer)
    if own and other and second.span < min(first.span, other.end - other.start):
        findings = core.context.findings
        message = f"a raw pointer goes on {second.span:,} bytes past the end of a buffer, into the next"
        places = f"they are declared at {findings.where(own.site)} and {findings.where(other.site)}"
        findings.add("ub-bounds", first.site, message, places, severity="warning")


def _piece(core: Core, whole: Access, buffer: Buffer | None, starts: Array | None) -> Access:
    tensor, layout = whole.tensor, whole.layout
    assert isinstance(tensor, LocalTensor)
    if buffer is not None:
        tensor = tensor._replace(buffer=buffer.id, buffer_start=buffer.start, buffer_end=buffer.end, raw=False)
    if starts is not None:
        tensor = tensor._replace(offset=int(starts[0]))
        index = (starts - starts[0]) // whole.dtype.itemsize
        layout = len(index) if index[-1] == len(index) - 1 else index
    piece = Access(tensor, layout, whole.site, reads=whole.reads, writes=whole.writes)
    piece.alignment, piece.is_scalar = 1, True
    piece.attach(core.context.window, 0)
    return piece
