"""Finds how much of each load is used. A loop's last load passes its data, where other pipes may be at work."""

import numpy as np

from opsrepo.device.isa.reg.schedule import Schedule, Stage
from opsrepo.device.isa.reg.tape import RESULTS, Tape
from opsrepo.device.isa.reg.work import VL
from opsrepo.device.plan import Index


def demand(tape: Tape, schedule: Schedule) -> Index:
    """For each row, the bytes of its results after which nothing matters. The fixed results must be in the planes."""
    needed = np.full(tape.count + len(tape.inputs), 0 if tape.is_last else VL)
    # Long chains cost more to walk than they could save.
    if len(schedule.stages) > 4 * len(tape.uses) + 64:
        for use in tape.uses:
            if use.columns and not use.is_fixed:
                stage = Stage(use, use.rows, schedule.batch(use, use.rows), [], 0, slice(0))
                _pass_on(tape, stage, np.full(len(use.rows), VL), needed)
    else:
        for stage in reversed(schedule.stages):
            if stage.use.columns and not stage.use.is_fixed:
                _pass_on(tape, stage, needed[stage.rows], needed)
    return needed[: tape.count]


def _pass_on(tape: Tape, stage: Stage, own: Index, needed: Index) -> None:
    work, batch = stage.use.work, stage.batch
    transfer = work.transfer
    if transfer and transfer.is_counted and not work.role.endswith("squeezed"):
        own = np.minimum(-(-batch.numbers * VL // transfer.span), VL)
    elif (transfer and transfer.stores) or work.role == "squeeze":
        own = np.full(len(own), VL)
    elif not work.keeps_lanes:
        own = np.where(own, VL, 0)
    width = max(4, *(VL // each.lanes for each in stage.use.line.operands.values()))
    if work.is_masked and batch.masks_are_fixed:
        bits = batch.bits("mask")
        own = np.minimum(own, np.where(bits.any(1), VL - bits[:, ::-1].argmax(1), 0))
    own = -(-own // width) * width
    for column in stage.use.columns:
        np.maximum.at(needed, tape.sources[stage.rows, column] // RESULTS, own)
