"""Finds the loads and stores of a tape that share bytes, and whether anything on the chip would keep them in order.

They keep it if they move the same register, if the right LocalMemBar stands between them, or if a store waits for the
load's data. Else the data is undefined, which matters only if it reaches an output: loads often read more than they
need.
"""

import functools
import itertools
from collections.abc import Callable, Iterator

import numpy as np

from opsrepo.device.isa.reg.pieces import NO_PIECES, Cause, Complaint, Doubt, Pieces, common_size, together
from opsrepo.device.isa.reg.schedule import Schedule
from opsrepo.device.isa.reg.sequences import KIND, Sequences
from opsrepo.device.isa.reg.tape import RESULTS, Tape, Use
from opsrepo.device.isa.reg.work import Line
from opsrepo.device.pipes import DEPTH
from opsrepo.device.plan import Index
from opsrepo.device.values import Array, Site
from opsrepo.model.finding import Severity


class Overlaps:
    def __init__(
        self,
        tape: Tape,
        schedule: Schedule,
        sequences: Sequences,
        pieces: dict[Use, Pieces],
        where: Callable[[Site], str],
    ) -> None:
        self._tape, self._schedule, self._sequences, self._where = tape, schedule, sequences, where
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
        landings, barriers = self._sequences.landings(stores), self._barriers("VEC_STORE", "VEC_LOAD")
        for chosen, store, load in self._by_lines(stores, loads, landings > loads.rows):
            what = f"{load.name} reads bytes that {store.name} at {self._where(store.site)} still holds back"
            self.doubts.append(Doubt(Cause(load.site, KIND, what), loads.pick(chosen)))
        is_unordered = self._in_other_registers(stores, loads) & (barriers[landings] == barriers[loads.rows])
        self._doubt(stores, loads, is_unordered, "STORE", "LOAD")

    def _write_after_read(self, loads: Pieces, stores: Pieces) -> None:
        loads, stores = self._between_vectors(loads, stores, "LOAD", "STORE")
        if (is_unordered := self._is_unordered(loads, stores, "VEC_LOAD")).any():
            # A store also waits for the loads that those before a barrier between stores have waited for.
            waited = np.full(self._tape.count, -1)
            for use in filter(_stores, self._tape.uses):
                waited[use.rows] = self._latest_loads[use.rows]
            is_barrier = np.diff(self._barriers("VEC_STORE", "VEC_STORE"), prepend=0) > 0
            fenced = np.maximum.accumulate(np.where(is_barrier, np.maximum.accumulate(waited), -1))
            is_unordered &= np.maximum(waited, fenced)[stores.rows] < loads.rows
        self._doubt(loads, stores, is_unordered, "LOAD", "STORE")

    def _overwrite(self, earlier: Pieces, later: Pieces) -> None:
        earlier, later = self._between_vectors(earlier, later, "STORE", "STORE")
        self.has_overwrites = bool(len(later.rows))
        for chosen, line, _ in self._by_lines(earlier, later, earlier.rows == later.rows):
            what = f"{line.name} sends different values to one place, where any of them may end up"
            self.doubts.append(Doubt(Cause(line.site, KIND, what), later.pick(chosen), earlier.pick(chosen)))
        if (is_unordered := self._is_unordered(earlier, later, "VEC_STORE")).any():
            # It is also in order if it waits for a load that a barrier keeps behind the earlier store.
            barriers, loads = self._barriers("VEC_STORE", "VEC_LOAD"), self._latest_loads[later.rows]
            is_unordered &= (loads < 0) | (barriers[loads] <= barriers[earlier.rows])
        self._doubt(earlier, later, is_unordered, "STORE", "STORE")

    def _doubt(self, earlier: Pieces, later: Pieces, is_unordered: Array, src: str, dst: str) -> None:
        """An error if a load and a store are near each other. Shipped kernels rely on stores keeping their order."""
        is_near = (later.rows - earlier.rows < DEPTH) & (src != dst)
        severities: dict[Severity, Array] = {"error": is_near, "warning": ~is_near}
        for severity, apart in severities.items():
            for chosen, first, second in self._by_lines(earlier, later, is_unordered & apart):
                what = (
                    f"{second.name} {'reads' if dst == 'LOAD' else 'overwrites'} what {first.name} {src.lower()}s at "
                    f"{self._where(first.site)}, with no LocalMemBar<VEC_{src}, VEC_{dst}> between them"
                )
                pieces = (earlier if src == "LOAD" else later).pick(chosen)
                cause = Cause(second.site, "pipe-race", what, severity)
                self.doubts.append(Doubt(cause, pieces, earlier.pick(chosen) if src == dst else None))

    def _between_vectors(self, earlier: Pieces, later: Pieces, src: str, dst: str) -> tuple[Pieces, Pieces]:
        """Reports the others. A barrier that scalar code waits at ends the tape, so none of those is between these."""
        is_scalar = self._tape.rows_with("scalar")
        if not is_scalar.any():
            return earlier, later
        first, second = is_scalar[earlier.rows], is_scalar[later.rows]
        # A scalar load is over before any later call is issued with its value.
        is_unordered = (first != second) & ~(first & (src == "LOAD"))
        # A store is given the benefit of a barrier for loads, since it usually waits for one of those.
        barriers = self._barriers("SCALAR_STORE", "VEC_LOAD", f"VEC_{dst}")
        is_unordered &= ~first | (barriers[earlier.rows] == barriers[later.rows])
        for chosen, *lines in self._by_lines(earlier, later, is_unordered):
            kinds = ("SCALAR", "VEC") if first[chosen[0]] else ("VEC", "SCALAR")
            names = ["scalar code" if kind == "SCALAR" else each.name for kind, each in zip(kinds, lines, strict=True)]
            verbs = {"LOAD": "reads", "STORE": "writes"}
            message = f"{names[1]} {verbs[dst]} UB that {names[0]} {verbs[src]} earlier in the same vector function"
            barrier = f"LocalMemBar<MemType::{kinds[0]}_{src}, MemType::{kinds[1]}_{dst}>()"
            details = [f"that is at {self._where(lines[0].site)}", f"missing between them: {barrier}"]
            self.complaints.append(Complaint("pipe-race", lines[1].site, message, details))
        return earlier.pick(~first & ~second), later.pick(~first & ~second)

    def _barriers(self, src: str, *dsts: str) -> Index:
        """How many there are up to each row that make one of `dsts` wait for `src`."""
        pairs = {(f"{src.partition('_')[0]}_ALL", "VEC_ALL"), *((src, dst) for dst in dsts)}
        counts = [use.work.role == "barrier" and (use.line.src, use.line.dst) in pairs for use in self._tape.uses]
        return np.cumsum(np.array(counts)[self._tape.use_of])

    def _in_other_registers(self, earlier: Pieces, later: Pieces) -> Array:
        differ: Array = self._tape.variables[earlier.rows] != self._tape.variables[later.rows]
        return differ

    def _is_unordered(self, earlier: Pieces, stores: Pieces, src: str) -> Array:
        barriers = self._barriers(src, "VEC_STORE")
        is_unfenced: Array = barriers[earlier.rows] == barriers[stores.rows]
        return self._in_other_registers(earlier, stores) & is_unfenced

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
