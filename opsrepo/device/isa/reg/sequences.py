"""The calls that work only in sequence: unaligned loads and stores, and the stores that follow Squeeze.

An unaligned register holds the part of a block that lies before a load's address, or after a store's last whole block.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from opsrepo.device.isa.reg.calls import SqueezedBytes
from opsrepo.device.isa.reg.pieces import Complaint, Pieces
from opsrepo.device.isa.reg.schedule import Schedule
from opsrepo.device.isa.reg.tape import RESULTS, Tape
from opsrepo.device.plan import Index
from opsrepo.device.values import BLOCK, Array

KIND = "register-use"
SQUEEZING = ("squeeze", "store squeezed", "finish squeezed", "clear")
_STORING, _FINISHING = ("store", "store squeezed"), ("finish", "finish squeezed")
_NONE, _UNKNOWN = -1, -2


class Sequences:
    """Gives each row its address, and the number of bytes that a counted one moves."""

    def __init__(self, tape: Tape, schedule: Schedule, squeezed: SqueezedBytes) -> None:
        self._tape = tape
        self.addresses, self.counts = tape.addresses.copy(), tape.numbers.copy()
        self.complaints: list[Complaint] = []
        self.squeezed = replace(squeezed)
        """As the tape leaves it."""
        self._held_from, self._following = np.full((2, tape.count), _NONE)
        """For a store that holds bytes back: the address of those, and the call that takes them over."""
        self._check_counts()
        roles = {use.work.role for use in tape.uses}
        if not roles.isdisjoint(SQUEEZING):
            self._follow_squeezes(schedule)
        if "load" in roles:
            self._check_loads()
        if not roles.isdisjoint(_STORING):
            self._check_stores()

    def landings(self, stores: Pieces) -> Index:
        """The row at which each piece reaches UB. None may span the start of a block and end within it."""
        rows = stores.rows.copy()
        while (is_held := (self._held_from[rows] >= 0) & (stores.starts >= self._held_from[rows])).any():
            rows[is_held] = self._following[rows[is_held]]
        return rows

    def _check_counts(self) -> None:
        for use in self._tape.uses:
            transfer = use.work.transfer
            if use.line.name == "Store" and transfer and (most := int(self.counts[use.rows].max())) > transfer.span:
                message = f"Store is to move {most:,} bytes, but its register holds {transfer.span}"
                self._complain(int(use.rows[0]), message, "store a register at a time")

    def _follow_squeezes(self, schedule: Schedule) -> None:
        tape, state = self._tape, self.squeezed
        for use in tape.uses:
            if use.work.role == "squeeze":
                result = use.line["dstReg"]
                self.counts[use.rows] = (
                    schedule.batch(use, use.rows).chosen(result.lanes).sum(1) * result.dtype.itemsize
                )
        for row in np.flatnonzero(tape.rows_with(*SQUEEZING)).tolist():
            use = tape.uses[tape.use_of[row]]
            role, line = use.work.role, use.line
            if role == "clear":
                state.count = 0
            elif role == "squeeze":
                self._refuse_waiting()
                state.waiting = int(self.counts[row]), line.name, line.site
            else:
                if state.count is None:
                    message = f"{line.name} takes its place from AR, which has not been cleared"
                    self._complain(row, message, "call ClearSpr<SpecialPurposeReg::AR>() first")
                state.count = state.count or 0
                self.addresses[row] += state.count
                if role == "store squeezed":
                    if state.waiting is None:
                        message = f"{line.name} takes its count from a Squeeze with STORE_REG, and none is before it"
                        self._complain(row, message, "the two must alternate")
                    self.counts[row], state.waiting = state.waiting[0] if state.waiting else 0, None
                    state.count += int(self.counts[row]) * (line.postMode == "POST_MODE_UPDATE")
        if tape.is_last:
            self._refuse_waiting()

    def _refuse_waiting(self) -> None:
        if self.squeezed.waiting:
            _, name, site = self.squeezed.waiting
            message = f"{name} with STORE_REG is not followed by the StoreUnAlign that takes its count"
            self.complaints.append(Complaint(KIND, site, message, ["the two must alternate; or use NO_STORE_REG"]))
        self.squeezed.waiting = None

    def _previous(self) -> Index:
        """The row that last used each row's unaligned register."""
        tape = self._tape
        previous = np.full(tape.count, _NONE)
        for use in tape.uses:
            if "ureg" in use.line.operands:
                column = use.line["ureg"].column
                sources = tape.sources[use.rows, column]
                absent = np.where(tape.is_unwritten[use.rows, column], _NONE, _UNKNOWN)
                previous[use.rows] = np.where(sources >= 0, sources // RESULTS, absent)
        return previous

    def _check_loads(self) -> None:
        tape, previous, addresses = self._tape, self._previous(), self.addresses
        is_ready = (previous >= 0) & tape.rows_with("prepare", "load")[previous]
        is_ready &= (addresses + self.counts)[previous] // BLOCK == addresses // BLOCK
        for row in self._firsts(tape.rows_with("load") & (addresses % BLOCK != 0) & ~is_ready & (previous != _UNKNOWN)):
            state = "nothing has prepared" if previous[row] == _NONE else "was left at another address"
            message = f"{tape.line_of(row).name} takes its first bytes from an unaligned register that {state}"
            self._complain(row, message, "call LoadUnAlignPre with this address first")

    def _check_stores(self) -> None:
        tape, previous, addresses = self._tape, self._previous(), self.addresses
        is_store, is_finish = tape.rows_with(*_STORING), tape.rows_with(*_FINISHING)
        ends, following = addresses + self.counts, np.full(tape.count, _NONE)
        rows = np.flatnonzero((is_store | is_finish) & (previous >= 0))
        following[previous[rows]] = rows
        has_data = (self.counts > 0) | ((previous >= 0) & is_store[previous] & (ends[previous] == addresses))
        holds_back = is_store & has_data & (ends % BLOCK != 0)
        is_continued = np.where(
            is_finish[following], addresses[following] // BLOCK == ends // BLOCK, addresses[following] == ends
        )
        is_lost = holds_back & np.where(following == _NONE, tape.is_last, ~is_continued)
        self._held_from = np.where(holds_back & (following >= 0), ends // BLOCK * BLOCK, _NONE)
        self._following = following
        for row in self._firsts(is_lost):
            message = (
                f"{tape.line_of(row).name} holds its last {ends[row] % BLOCK} bytes back, and they are never stored"
            )
            advice = "call StoreUnAlignPost after the last store" + ", before the address jumps" * bool(
                following[row] >= 0
            )
            self._complain(row, message, advice)
        self.counts[is_lost] = np.maximum(ends[is_lost] // BLOCK * BLOCK - addresses[is_lost], 0)

    def _firsts(self, chosen: Array) -> Iterator[int]:
        """The first of each line's."""
        rows = np.flatnonzero(chosen)
        yield from rows[np.unique(self._tape.use_of[rows], return_index=True)[1]].tolist()

    def _complain(self, row: int, message: str, advice: str) -> None:
        complaint = Complaint(KIND, self._tape.line_of(row).site, message, (advice,))
        if complaint not in self.complaints:
            self.complaints.append(complaint)
