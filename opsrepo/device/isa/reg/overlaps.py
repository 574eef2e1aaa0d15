"""Finds the loads and stores of a tape that share bytes, and whether anything on the chip would keep them in order.

They keep it if they move the same register, if a LocalMemBar stands between them, or if a store waits for the load's
data. Else the data is undefined, which matters only if it reaches an output: loads often read more than they need.
"""

import functools
import itertools
from collections.abc import Callable, Iterator
from typing import cast

import numpy as np

from opsrepo.device.isa.reg.pieces import NO_PIECES, Cause, Complaint, Doubt, Pieces, common_size, together
from opsrepo.device.isa.reg.schedule import Schedule
from opsrepo.device.isa.reg.tape import RESULTS, Tape, Use
from opsrepo.device.isa.reg.work import Line
from opsrepo.device.pipes import DEPTH
from opsrepo.device.plan import Index
from opsrepo.device.values import Array, Site
from opsrepo.model.finding import Severity


class Overlaps:
    def __init__(self, tape: Tape, schedule: Schedule, pieces: dict[Use, Pieces], where: Callable[[Site], str]) -> None:
        self._tape, self._schedule, self._where = tape, schedule, where
        self.forwards = NO_PIECES, NO_PIECES
        """Pieces of stores, and the pieces of loads that read them."""
        self.has_overwrites = False
        self.doubts: list[Doubt] = []
        self.complaints: list[Complaint] = []
        if meeting := {use: pieces[use] for use in _meeting(pieces)}:
            spans = np.array([use.work.transfer.span for use in meeting if use.work.transfer])
            size = common_size(spans, *(numbers for each in meeting.values() for numbers in each[1:]))
            stores, loads = (
                together([each for use, each in meeting.items() if _stores(use) == wanted]).split(size)
                for wanted in (True, False)
            )
            self._compare(stores, loads)

    def _compare(self, stores: Pieces, loads: Pieces) -> None:
        count = self._tape.count
        stores = stores.pick(np.argsort(stores.starts * count + stores.rows, kind="stable"))
        again = np.flatnonzero(stores.starts[1:] == stores.starts[:-1])
        self._overwrite(stores.pick(again), stores.pick(again + 1))
        later = np.searchsorted(stores.starts * count + stores.rows, loads.starts * count + loads.rows)
        starts = np.append(stores.starts, -1)
        follows, precedes = starts[later - 1] == loads.starts, starts[later] == loads.starts
        self._read_after_write(stores.pick(later[follows] - 1), loads.pick(follows))
        self._write_after_read(loads.pick(precedes), stores.pick(later[precedes]))

    def _read_after_write(self, stores: Pieces, loads: Pieces) -> None:
        stores, loads = self._between_vectors(stores, loads, "STORE", "LOAD")
        self.forwards = stores, loads
        barriers = self._barriers(lambda line: line.src != "VEC_LOAD" and line.dst != "VEC_STORE")
        self._doubt(stores, loads, self._is_unordered(stores, loads, barriers), "STORE", "LOAD")

    def _write_after_read(self, loads: Pieces, stores: Pieces) -> None:
        loads, stores = self._between_vectors(loads, stores, "LOAD", "STORE")
        if (is_unordered := self._is_unordered(loads, stores, self._barriers())).any():
            is_unordered &= self._latest_loads[stores.rows] < loads.rows
        self._doubt(loads, stores, is_unordered, "LOAD", "STORE")

    def _overwrite(self, earlier: Pieces, later: Pieces) -> None:
        earlier, later = self._between_vectors(earlier, later, "STORE", "STORE")
        self.has_overwrites = bool(len(later.rows))
        for chosen, line, _ in self._by_lines(earlier, later, earlier.rows == later.rows):
            what = f"{line.name} sends different values to one place, where any of them may end up"
            self.doubts.append(Doubt(Cause(line.site, "register-use", what), later.pick(chosen), earlier.pick(chosen)))
        self._doubt(earlier, later, self._is_unordered(earlier, later, self._barriers()), "STORE", "STORE")

    def _doubt(self, earlier: Pieces, later: Pieces, is_unordered: Array, src: str, dst: str) -> None:
        """An error if a load soon follows a store. Shipped kernels rely on a store not passing an earlier access."""
        is_near = (later.rows - earlier.rows < DEPTH) & (dst == "LOAD")
        for severity, apart in (("error", is_near), ("warning", ~is_near)):
            for chosen, first, second in self._by_lines(earlier, later, is_unordered & apart):
                what = (
                    f"{second.name} {'reads' if dst == 'LOAD' else 'overwrites'} what {first.name} {src.lower()}s at "
                    f"{self._where(first.site)}, with no LocalMemBar<VEC_{src}, VEC_{dst}> between them"
                )
                pieces = (earlier if src == "LOAD" else later).pick(chosen)
                cause = Cause(second.site, "pipe-race", what, cast(Severity, severity))
                self.doubts.append(Doubt(cause, pieces, earlier.pick(chosen) if src == dst else None))

    def _between_vectors(self, earlier: Pieces, later: Pieces, src: str, dst: str) -> tuple[Pieces, Pieces]:
        """Reports the others. A barrier for scalar code ends the tape, so there is none between these."""
        is_scalar = self._tape.rows_with("scalar")
        if not is_scalar.any():
            return earlier, later
        first, second = is_scalar[earlier.rows], is_scalar[later.rows]
        # A scalar load is over before any later call is issued with its value.
        is_unordered = (first != second) & ~(first & (src == "LOAD"))
        for chosen, *lines in self._by_lines(earlier, later, is_unordered):
            kinds = ("SCALAR", "VEC") if first[chosen[0]] else ("VEC", "SCALAR")
            names = ["scalar code" if kind == "SCALAR" else each.name for kind, each in zip(kinds, lines, strict=True)]
            verbs = {"LOAD": "reads", "STORE": "writes"}
            message = f"{names[1]} {verbs[dst]} UB that {names[0]} {verbs[src]} earlier in the same vector function"
            barrier = f"LocalMemBar<MemType::{kinds[0]}_{src}, MemType::{kinds[1]}_{dst}>()"
            details = [f"that is at {self._where(lines[0].site)}", f"missing between them: {barrier}"]
            self.complaints.append(Complaint("pipe-race", lines[1].site, message, details))
        return earlier.pick(~first & ~second), later.pick(~first & ~second)

    def _barriers(self, counts: Callable[[Line], bool] = lambda line: True) -> Index:
        """How many there are up to each row."""
        tape = self._tape
        return np.cumsum(np.array([use.work.role == "barrier" and counts(use.line) for use in tape.uses])[tape.use_of])

    def _is_unordered(self, earlier: Pieces, later: Pieces, barriers: Index) -> Array:
        variables = self._tape.variables
        is_unordered: Array = variables[earlier.rows] != variables[later.rows]
        is_unordered &= barriers[earlier.rows] == barriers[later.rows]
        return is_unordered

    @functools.cached_property
    def _latest_loads(self) -> Index:
        """For each row, the last load whose data it waits for. Loads end in their order."""
        tape = self._tape
        latest = np.full(tape.count + len(tape.inputs), -1)
        for stage in self._schedule.stages:
            if stage.use.work.transfer and not _stores(stage.use):
                latest[stage.rows] = stage.rows
            elif stage.use.columns:
                latest[stage.rows] = latest[tape.sources[stage.rows[:, None], stage.use.columns] // RESULTS].max(1)
        return latest

    def _by_lines(self, earlier: Pieces, later: Pieces, chosen: Array) -> Iterator[tuple[Index, Line, Line]]:
        tape, places = self._tape, np.flatnonzero(chosen)
        pairs = tape.use_of[earlier.rows[places]] * len(tape.uses) + tape.use_of[later.rows[places]]
        for pair in np.unique(pairs).tolist():
            first, second = divmod(pair, len(tape.uses))
            yield places[pairs == pair], tape.uses[first].line, tape.uses[second].line


def _stores(use: Use) -> bool:
    return bool(use.work.transfer and use.work.transfer.stores)


def _meeting(pieces: dict[Use, Pieces]) -> list[Use]:
    """The lines that may share bytes with a store."""
    spans = {use: (each.starts.min(), each.ends.max()) for use, each in pieces.items()}
    found = {use for use, each in pieces.items() if _stores(use) and _overlaps_itself(each)}
    for first, second in itertools.combinations(pieces, 2):
        if (
            (_stores(first) or _stores(second))
            and spans[first][0] < spans[second][1]
            and spans[second][0] < spans[first][1]
        ):
            found |= {first, second}
    return [use for use in pieces if use in found]


def _overlaps_itself(pieces: Pieces) -> bool:
    order = np.argsort(pieces.starts, kind="stable")
    return bool((pieces.starts[order][1:] < pieces.ends[order][:-1]).any())
