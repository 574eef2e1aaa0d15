"""Executes a tape's batches, on the values or on their marks.

Every load reads UB as it was before the tape, with the data of the stores that it follows patched in. The stores reach
UB together at the end. So nothing changes until then, and the batches can be run again.
"""

import functools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from opsrepo.device.isa.reg import batching
from opsrepo.device.isa.reg.pieces import Cause, Doubt, Pieces, common_size, together
from opsrepo.device.isa.reg.tape import RESULTS, Tape, Use
from opsrepo.device.isa.reg.work import UNSIGNED, VL, Batch, Operand, Planes, Results, Selector, Transfer
from opsrepo.device.plan import Index
from opsrepo.device.values import Array

_FEW_COPIES = 12


@dataclass(eq=False, slots=True)
class Stage:
    use: Use
    rows: Index
    batch: Batch
    results: list[tuple[Operand, int]]
    """With the first of the slots that it fills: one for each row, and as many again for a second register."""
    data: int
    """For a store, where in the planes its rows' data begins, in bytes."""
    addresses: Selector
    patches: list[tuple[int, Index, Index]] = field(default_factory=list)
    """A size, places in a load's data, and the places in the planes from which they are filled, in units of that."""
    doubts: list[tuple[int, Index, Cause, Index | None]] = field(default_factory=list)


class Schedule:
    def __init__(self, tape: Tape, planes: Planes, ub_bytes: int, through_memory: batching.Edges) -> None:
        self._tape, self._planes, self._ub_bytes = tape, planes, ub_bytes
        self.slots = np.zeros(RESULTS * tape.count + len(tape.inputs), np.int64)
        """Of each result, in the planes. The inputs come first, and then the fixed results."""
        self.slots[RESULTS * tape.count :] = np.arange(len(tape.inputs))
        self._data = np.zeros(tape.count, np.int64)
        self._stage_of, self._place_in_stage = np.zeros((2, tape.count), np.int64)
        self._fixed_masks = {use: "mask" in use.line.operands and tape.are_fixed(use, "mask") for use in tape.uses}
        self._size = len(tape.inputs)
        self.stages: list[Stage] = []
        fixed_size = self._size
        for use, rows in batching.batches(tape, through_memory):
            if use.results or (use.work.transfer and use.work.transfer.span):
                self.stages.append(self._stage(use, rows))
                fixed_size = self._size if use.is_fixed else fixed_size
        self._varying = [stage for stage in self.stages if not stage.use.is_fixed]
        self._copies: list[tuple[int, Selector, Selector]] = []
        planes.reserve(self._size)
        for stage in self.stages:
            if stage.use.is_fixed:
                _put(planes.values, stage, stage.use.work.compute(stage.batch))
        self._fixed_slots = slice(len(tape.inputs), fixed_size)
        self._fixed = planes.values[self._fixed_slots].copy()

    def _stage(self, use: Use, rows: Index) -> Stage:
        count, transfer = len(rows), use.work.transfer
        places = np.arange(count)
        self._stage_of[rows], self._place_in_stage[rows] = len(self.stages), places
        results, part = [], 0
        for operand in use.results:
            results.append((operand, self._size))
            for _ in range(operand.parts):
                self.slots[rows * RESULTS + part] = self._size + places
                self._size, part = self._size + count, part + 1
        data = self._size * VL
        addresses: Selector = slice(0)
        if transfer and transfer.stores:
            self._data[rows] = data + places * transfer.span
            self._size += -(-count * transfer.span // VL)
        elif transfer:
            inside = np.clip(self._tape.addresses[rows], 0, self._ub_bytes)
            addresses = inside if transfer.units else _selector(inside)
        return Stage(use, rows, self.batch(use, rows), results, data, addresses)

    def batch(self, use: Use, rows: Index) -> Batch:
        tape = self._tape
        sources = {column: _selector(self.slots[tape.sources[rows, column]]) for column in use.columns}
        scalars = _selector(tape.scalar_places[rows]) if use.has_scalar else slice(0)
        batch = Batch(use.line, self._planes, sources, tape.numbers[rows], scalars)
        batch.masks_are_fixed = self._fixed_masks[use]
        return batch

    def connect(self, forwards: tuple[Pieces, Pieces], doubts: Sequence[Doubt]) -> None:
        """`forwards` are pieces of stores, and the pieces of loads that read them."""
        for stage in self._varying:
            stage.patches, stage.doubts = [], []
        stores, loads = forwards
        for stage, size, chosen, places in self._by_stage(loads):
            stage.patches.append((size, places, self.places(stores.pick(chosen)) // size))
        for cause, pieces, rivals in doubts:
            for stage, size, chosen, places in self._by_stage(pieces):
                stage.doubts.append((size, places, cause, rivals and self.places(rivals.pick(chosen)) // size))

    def places(self, stores: Pieces) -> Index:
        """Of their data, in the planes."""
        return self._data[stores.rows] + stores.offsets

    def _by_stage(self, pieces: Pieces) -> Iterator[tuple[Stage, int, Index, Index]]:
        """The pieces must be of one size, which divides the spans."""
        if not len(pieces.rows):
            return
        size, stages = int(pieces.lengths[0]), self._stage_of[pieces.rows]
        order = np.argsort(stages, kind="stable")
        for chosen in np.split(order, np.flatnonzero(np.diff(stages[order])) + 1):
            stage = self.stages[stages[chosen[0]]]
            assert stage.use.work.transfer
            starts = self._place_in_stage[pieces.rows[chosen]] * stage.use.work.transfer.span
            yield stage, size, chosen, (starts + pieces.offsets[chosen]) // size

    def plan_stores(self, stores: Sequence[Pieces], overlap: bool) -> None:
        pieces = together(stores)
        pieces = pieces.pick(np.argsort(pieces.rows, kind="stable")) if overlap else pieces
        pieces = pieces._replace(offsets=self.places(pieces))
        _, places, starts, lengths = pieces
        breaks = np.flatnonzero((np.diff(starts) != lengths[:-1]) | (np.diff(places) != lengths[:-1]))
        if not len(starts):
            self._copies = []
        elif len(breaks) < _FEW_COPIES:
            runs = zip([0, *(breaks + 1).tolist()], [*breaks.tolist(), -1], strict=True)
            self._copies = [
                (1, slice(starts[a], starts[b] + lengths[b]), slice(places[a], places[b] + lengths[b])) for a, b in runs
            ]
        else:
            size = common_size(places, starts, lengths)
            pieces = pieces.split(size)
            self._copies = [(size, pieces.starts // size, pieces.offsets // size)]

    def restore_fixed(self) -> None:
        self._planes.values[self._fixed_slots] = self._fixed

    def compute(self, ub: Array) -> None:
        values = self._planes.values
        for stage in self._varying:
            work = stage.use.work
            if work.transfer and not work.transfer.stores:
                stage.batch.data = self._fetch(stage, work.transfer, ub, values)
            _put(values, stage, work.compute(stage.batch))

    def follow(self, ub_marks: Array, numbers: Mapping[Cause, int]) -> None:
        """After `compute`."""
        marks, values = self._planes.marks, self._planes.values
        marks[self._fixed_slots] = 0
        for stage in self._varying:
            transfer = stage.use.work.transfer
            if transfer and not transfer.stores:
                stage.batch.data = self._fetch(stage, transfer, ub_marks, marks)
                for size, places, cause, _ in stage.doubts:
                    _mark(stage.batch.data.reshape(-1, size), places, np.uint8(numbers[cause]))
            _put(marks, stage, stage.use.work.follow(stage.batch))
            for size, places, cause, rivals in stage.doubts if transfer and transfer.stores else ():
                assert rivals is not None
                own, stored = places + stage.data // size, values.reshape(-1, size)
                _mark(marks.reshape(-1, size), own, (stored[own] != stored[rivals]) * np.uint8(numbers[cause]))

    def _fetch(self, stage: Stage, transfer: Transfer, ub: Array, plane: Array) -> Array:
        data: Array
        if transfer.units:
            assert isinstance(stage.addresses, np.ndarray)
            addresses = stage.addresses[:, None] + transfer.units(stage.batch)
            size = transfer.span // addresses.shape[1]
            data = ub.view(_unit(size)).take(addresses // size, mode="clip").view(np.uint8)
        else:
            data = np.ndarray((self._ub_bytes + 1, transfer.span), np.uint8, ub, 0, (1, 1))[stage.addresses]
        if stage.patches or stage.doubts:
            data = np.broadcast_to(data, (len(stage.rows), transfer.span)).copy()
        for size, places, sources in stage.patches:
            data.reshape(-1).view(_unit(size))[places] = plane.reshape(-1).view(_unit(size)).take(sources)
        return data

    def store(self, plane: Array, ub: Array) -> None:
        data = plane.reshape(-1)
        for size, places, sources in self._copies:
            if size == 1:
                ub[places] = data[sources]
            else:
                ub.view(_unit(size))[places] = data.view(_unit(size))[sources]


def _mark(marks: Array, places: Index, new: Array | np.uint8) -> None:
    marks[places] = np.where(marks[places], marks[places], new)


@functools.cache
def _unit(size: int) -> np.dtype[np.generic]:
    return UNSIGNED[size] if size in UNSIGNED else np.dtype(f"V{size}")


def _selector(places: Index) -> Selector:
    """A slice, if one picks these. If all are the same it picks that one once."""
    first = int(places[0])
    if len(places) == 1:
        return slice(first, first + 1)
    step = int(places[1]) - first
    if step < 0 or (places[1:] - places[:-1] != step).any():
        return places
    return slice(first, int(places[-1]) + 1, step or 1)


def _put(plane: Array, stage: Stage, results: Results) -> None:
    count, transfer = len(stage.rows), stage.use.work.transfer
    if transfer and transfer.stores:
        assert isinstance(results, np.ndarray)
        _fill(plane.reshape(-1)[stage.data : stage.data + count * transfer.span].reshape(count, -1), results)
        return
    for (operand, slot), result in zip(
        stage.results, [results] if isinstance(results, np.ndarray) else results, strict=True
    ):
        if operand.parts == 1:
            _fill(plane[slot : slot + count], result)
        else:
            half = UNSIGNED[operand.dtype.itemsize // 2]
            _fill(both := np.empty((count, 2 * VL), np.uint8), result)
            plane[slot : slot + 2 * count].view(half).reshape(2, count, -1)[...] = (
                both.view(half).reshape(count, -1, 2).transpose(2, 0, 1)
            )


def _fill(target: Array, result: Array) -> None:
    """Marks of lanes are repeated for their bytes."""
    if (repeats := target.shape[1] // (result.shape[1] * result.itemsize)) > 1:
        result = result.repeat(repeats, 1)
    target.view(result.dtype)[...] = result
