"""A tape, ready to be executed any number of times."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from opsrepo.device.call import Call
from opsrepo.device.core import Core
from opsrepo.device.findings import Fault
from opsrepo.device.isa.reg.calls import SqueezedBytes
from opsrepo.device.isa.reg.demand import demand
from opsrepo.device.isa.reg.footprints import Footprints, pieces_of
from opsrepo.device.isa.reg.overlaps import Overlaps
from opsrepo.device.isa.reg.pieces import NO_PIECES, Cause, Complaint, Pieces
from opsrepo.device.isa.reg.schedule import Schedule
from opsrepo.device.isa.reg.sequences import KIND, SQUEEZING, Sequences
from opsrepo.device.isa.reg.tape import RESULTS, Tape, Unwritten, Use
from opsrepo.device.isa.reg.work import VL, Planes
from opsrepo.device.memory.footprints import gather, scatter
from opsrepo.device.plan import Access
from opsrepo.device.values import Array

_MOST_ATTEMPTS = 256
_KEPT_RESULTS = 64
"""Of a line's results, so many of the first and of the last outlive a tape that does not end its vector function."""


@dataclass
class _Kept:
    results: dict[int, tuple[Array, Array]] = field(default_factory=dict)
    """By handle: the values and their marks."""


class Program:
    """Where a gather or a store lands may depend on data, and so may the data that a later load gets.

    So it runs with the footprints that it last had, and again if it finds others. Each run gets further than the last.
    """

    def __init__(self, call: Call, core: Core) -> None:
        self.tape = tape = Tape(call)
        self._planes = call.context.shared(Planes)
        self._ub_bytes = call.soc.ub_bytes
        self._ub = call.context.window[: self._ub_bytes + 2 * VL]
        self._transfers = {use: use.work.transfer for use in tape.uses if use.work.transfer}
        self._moving = [use for use, each in self._transfers.items() if not tape.are_fixed(use, *each.controls)]
        self._squeezes = any(use.work.role in SQUEEZING for use in tape.uses)
        is_whole = tape.is_last and not tape.first
        self.is_steady = is_whole and not (self._moving or self._squeezes or any(use.work.doubt for use in tape.uses))
        """Whether its footprints and findings are the same at each execution."""
        self._schedule = Schedule(tape, self._planes, self._ub_bytes, (NO_PIECES.rows, NO_PIECES.rows))
        self._edges = NO_PIECES.rows
        self._demand = demand(tape, self._schedule)
        self._reached: dict[Use, Pieces] = {}
        self._sequences: Sequences
        self._footprints: Footprints
        self._overlaps: Overlaps
        self._is_placed = False
        self._written_marks: Array | None = None
        self.has_marked_inputs = False
        if self.is_steady:
            self._place(core)
            self._raise_fault()
            self.is_steady = not self._footprints.was_free
        self.cycles = sum(len(use.rows) * use.work.cycles for use in tape.uses)
        self.long_divisions = sum(len(use.rows) for use in tape.uses if use.work.is_long_division)

    @property
    def size(self) -> int:
        """Of its memory, roughly, in rows."""
        return self.tape.count + 8 * len(self._schedule.stages) + 32 * len(self.tape.uses)

    @property
    def accesses(self) -> list[tuple[Use, Access]]:
        return self._footprints.accesses

    @property
    def complaints(self) -> list[Complaint]:
        return [*self._sequences.complaints, *self._footprints.complaints, *self._overlaps.complaints]

    @property
    def causes(self) -> list[Cause]:
        """Of the undefined data that the tape itself makes. Unless it is steady, in its latest execution."""
        doubts = (each.cause for each in (*self._footprints.doubts, *self._overlaps.doubts))
        unwritten = (_unwritten(each) for each in self.tape.inputs if isinstance(each, Unwritten))
        raised = (_doubted(use) for use in self.tape.uses if use.line in self._planes.doubts)
        return list(dict.fromkeys([*doubts, *unwritten, *raised]))

    def compute(self, core: Core, scalars: Array) -> None:
        """Leaves UB and the core as they are."""
        self._planes.scalars, self._written_marks = scalars, None
        for _ in range(_MOST_ATTEMPTS):
            self._planes.doubts.clear()
            self._schedule.restore_fixed()
            if self.tape.inputs:
                self._fill_inputs(core)
            self._schedule.compute(self._ub)
            if self.is_steady or not self._place(core):
                return self._raise_fault()
        message = f"this vector function's addresses depend on its own stores more than {_MOST_ATTEMPTS} times over"
        raise Fault("unsupported", message, "split it into several")

    def _raise_fault(self) -> None:
        if self._footprints.fault:
            raise self._footprints.fault

    def _fill_inputs(self, core: Core) -> None:
        kept, planes = core.unit(_Kept).results, self._planes
        self.has_marked_inputs = False
        for slot, each in enumerate(self.tape.inputs):
            if isinstance(each, Unwritten):
                planes.values[slot] = core.context.poison & (1 if each.line[each.name].is_mask else 0xFF)
            elif each in kept:
                planes.values[slot], planes.marks[slot] = kept[each]
                self.has_marked_inputs |= bool(kept[each][1].any())
            else:
                raise Fault("unsupported", "a register keeps a result from the middle of a very long loop")

    def _place(self, core: Core) -> bool:
        """Returns whether the batches must be run again."""
        tape, reached = self.tape, dict(self._reached)
        if self._squeezes or not self._is_placed:
            self._sequences = Sequences(tape, self._schedule, core.unit(SqueezedBytes))
        for use in self._moving if self._is_placed and not self._squeezes else self._transfers:
            pieces = pieces_of(use, self._transfers[use], self._schedule, self._sequences, self._demand)
            if not (self._is_placed and pieces.equals(reached[use])):
                reached[use] = pieces
        is_unmoved = self._is_placed and all(reached[use] is self._reached[use] for use in reached)
        if is_unmoved and self._footprints.hold_for(core):
            return False
        forwarded = self._overlaps.forwards if self._is_placed else (NO_PIECES, NO_PIECES)
        self._reached, self._is_placed = reached, True
        self._footprints = footprints = Footprints(tape, core, reached)
        where = core.context.findings.where
        self._overlaps = overlaps = Overlaps(tape, self._schedule, self._sequences, footprints.pieces, where)
        has_changed = not all(map(Pieces.equals, forwarded, overlaps.forwards))
        if has_changed:
            edges = np.unique(overlaps.forwards[0].rows * tape.count + overlaps.forwards[1].rows)
            if not np.array_equal(edges, self._edges):
                self._edges = edges
                self._schedule = Schedule(tape, self._planes, self._ub_bytes, (edges // tape.count, edges % tape.count))
        self._schedule.connect(overlaps.forwards, [*footprints.doubts, *overlaps.doubts])
        stores = [
            each for use, each in footprints.pieces.items() if self._transfers[use].stores and self._transfers[use].span
        ]
        self._schedule.plan_stores(stores, overlaps.has_overwrites)
        return has_changed

    def marks_of(
        self, write: Access, reads: Sequence[Access], causes: Sequence[Cause], marks: Sequence[Array]
    ) -> Array:
        """A `flow`, after `compute`. `marks` are those of the reads, and then one for each cause."""
        if self._written_marks is None:
            numbers = {cause: int(each[0]) for cause, each in zip(causes, marks[len(reads) :], strict=True)}
            self._written_marks = self._follow(reads, marks, numbers)
        if write.tensor.offset >= self._ub_bytes:
            return np.zeros(1, np.uint8)
        written = gather(write, self._written_marks[write.start :])
        return written if write.dtype.itemsize == 1 else written.reshape(write.count, -1).max(1)

    def _follow(self, reads: Sequence[Access], marks: Sequence[Array], numbers: dict[Cause, int]) -> Array:
        planes, ub_marks = self._planes, np.zeros(len(self._ub), np.uint8)
        # Those of elements go first, since they may cover defined bytes.
        for access, each in sorted(zip(reads, marks, strict=False), key=lambda pair: -pair[0].dtype.itemsize):
            if each.any():
                scatter(access, ub_marks[access.start :], each.ravel().repeat(access.dtype.itemsize))
        # Scalar code has stored already.
        for _, access in self.accesses:
            if access.is_scalar and access.writes:
                scatter(access, ub_marks[access.start :], np.zeros(access.nbytes, np.uint8))
        for slot, source in enumerate(self.tape.inputs):
            if isinstance(source, Unwritten):
                planes.marks[slot] = numbers[_unwritten(source)]
        planes.doubts.update({use.line: numbers[_doubted(use)] for use in self.tape.uses if use.line in planes.doubts})
        self._schedule.follow(ub_marks, numbers)
        self._schedule.store(planes.marks, ub_marks)
        return ub_marks

    def finish(self, core: Core) -> None:
        self._schedule.store(self._planes.values, self._ub)
        if self._squeezes:
            vars(core.unit(SqueezedBytes)).update(vars(self._sequences.squeezed))
        if not self.is_steady:
            self._keep(core.unit(_Kept).results)

    def _keep(self, kept: dict[int, tuple[Array, Array]]) -> None:
        tape, planes = self.tape, self._planes
        if tape.is_last or not tape.first:
            kept.clear()
        for use in () if tape.is_last else tape.uses:
            rows = np.union1d(use.rows[:_KEPT_RESULTS], use.rows[-_KEPT_RESULTS:])
            results = (rows[:, None] * RESULTS + np.arange(sum(each.parts for each in use.results))).ravel()
            slots = self._schedule.slots[results]
            marks = planes.marks[slots] * (self._written_marks is not None)
            handles = (results + RESULTS * (tape.first + 1)).tolist()
            kept.update(zip(handles, zip(planes.values[slots], marks, strict=True), strict=True))


def _unwritten(source: Unwritten) -> Cause:
    what = f"{source.line.name}'s {source.name} is a register that this vector function has not written"
    return Cause(source.line.site, "uninitialised", what)


def _doubted(use: Use) -> Cause:
    return Cause(use.line.site, KIND, use.work.doubt)
