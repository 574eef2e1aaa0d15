"""Sorts a tape's rows into batches, each of one line, and puts those in an order that their data allows."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from opsrepo.device.isa.reg.tape import RESULTS, Tape, Use
from opsrepo.device.plan import Index

Edges = tuple[Index, Index]
"""Stores, and for each a load that reads some of its data."""


def batches(tape: Tape, through_memory: Edges) -> Iterator[tuple[Use, Index]]:
    """A line that does not depend on itself is one batch. The fixed ones come first."""
    count = len(tape.uses)
    before = [{other for others in use.earlier.values() for other in others if other >= 0} for use in tape.uses]
    stores, loads = through_memory
    for pair in np.unique(tape.use_of[loads] * count + tape.use_of[stores]).tolist():
        before[pair // count].add(pair % count)
    cycles: dict[int, list[int]] = defaultdict(list)
    for number, ancestors in enumerate(_ancestors(before)):
        cycles[ancestors].append(number)
    for ancestors in sorted(cycles, key=lambda bits: (not tape.uses[cycles[bits][0]].is_fixed, bits.bit_count())):
        first, *others = members = cycles[ancestors]
        if others or first in before[first]:
            yield from _by_depth(tape, [tape.uses[number] for number in members], through_memory)
        else:
            yield tape.uses[first], tape.uses[first].rows


def _ancestors(before: list[set[int]]) -> list[int]:
    """For each line, a bit for itself and for each that it depends on. The lines of a cycle have the same."""
    ancestors, has_grown = [1 << number for number in range(len(before))], True
    while has_grown:
        known = ancestors.copy()
        for number, others in enumerate(before):
            for other in others:
                ancestors[number] |= ancestors[other]
        has_grown = ancestors != known
    return ancestors


def _by_depth(tape: Tape, cycle: list[Use], through_memory: Edges) -> Iterator[tuple[Use, Index]]:
    """An accumulator's rows run one by one, in their order. Those of several accumulators still run together."""
    is_inside = np.zeros(tape.count + len(tape.inputs), np.bool_)
    for use in cycle:
        is_inside[use.rows] = True
    edges = [(tape.sources[use.rows, column] // RESULTS, use.rows) for use in cycle for column in use.columns]
    earlier, later = (np.concatenate(side) for side in zip(through_memory, *edges, strict=True))
    kept = np.flatnonzero(is_inside[earlier] & is_inside[later])
    kept = kept[np.argsort(later[kept], kind="stable")]
    depths = [0] * tape.count
    for source, row in zip(earlier[kept].tolist(), later[kept].tolist(), strict=True):
        if depths[source] >= depths[row]:
            depths[row] = depths[source] + 1
    rows = np.flatnonzero(is_inside)
    keys = np.array(depths)[rows] * len(tape.uses) + tape.use_of[rows]
    order = np.argsort(keys, kind="stable")
    rows, keys = rows[order], keys[order]
    starts = [0, *(np.flatnonzero(np.diff(keys)) + 1).tolist()]
    for start, end, number in zip(
        starts, [*starts[1:], len(rows)], (keys[starts] % len(tape.uses)).tolist(), strict=True
    ):
        yield tape.uses[number], rows[start:end]
