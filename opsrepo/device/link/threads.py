"""Turns the log of SIMT threads into a plan, so that observers see their accesses as one instruction's."""

import math
from collections.abc import Iterator

import numpy as np

from opsrepo.device.core import Core
from opsrepo.device.findings import Fault
from opsrepo.device.isa.simt.launches import MOST_THREADS
from opsrepo.device.link.pointers import by_buffer
from opsrepo.device.link.records import Decoder
from opsrepo.device.memory import thread_runs as logged
from opsrepo.device.memory.footprints import POINTER
from opsrepo.device.memory.spans import Spans, numbered
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Access, Index, Layout, Plan, Rows
from opsrepo.device.values import BLOCK, Array, GlobalTensor, LocalTensor, Site

THREAD = "a thread"
_ATOMIC = "a thread's atomic function"
_FEW_SPANS = 4
_LONG_SPAN = 16 << 10


def plan_threads(core: Core, decoder: Decoder, log: logged.ThreadLog) -> Plan:
    """One access for each line and tensor, in the order in which a thread comes to them."""
    plan = Plan(THREAD, Pipe.V, core.plan.site)
    plan.threads, plan.site_at = log, decoder.caller
    _report_events(core, decoder, log)
    if not len(runs := log.runs):
        return plan
    _mark_unfenced(log)
    starts, ends, owners = logged.ranges(runs)
    _, firsts, lines = np.unique(runs["caller"] << 16 | runs["flags"], return_index=True, return_inverse=True)
    lines = lines[owners]
    for line in np.argsort(runs["tick"][firsts], kind="stable").tolist():
        first, chosen = runs[firsts[line]], lines == line
        site, flags = decoder.caller(int(first["caller"])), int(first["flags"])
        if flags & logged.MISALIGNED:
            _report_misaligned(core, site, first)
        if flags & logged.IN_GLOBAL:
            accesses = _in_global_memory(core, site, flags, starts[chosen], ends[chosen])
        else:
            spans = Spans.union(starts[chosen] - decoder.state.ub, ends[chosen] - decoder.state.ub)
            accesses = _in_ub(core, site, flags, spans, int(first["size"]), decoder.state.pointed_at)
        for access in accesses:
            access.alignment, access.is_scalar, access.thread_flags = 1, False, flags
            access.atomic = _ATOMIC if flags & logged.ATOMIC else ""
            plan.accesses.append(access)
    return plan


def _mark_unfenced(log: logged.ThreadLog) -> None:
    runs, flags = log.runs, log.runs["flags"]
    is_write = flags & (logged.WRITES | logged.IN_GLOBAL) == logged.WRITES | logged.IN_GLOBAL
    if not (is_write & (flags & logged.AFTER_FENCE != 0)).any():
        return
    sent, fenced = log.of_kind(logged.SENT), np.zeros(MOST_THREADS // logged.WARP, np.int64)
    np.maximum.at(fenced, sent["thread"] // logged.WARP, sent["count"])
    last_sent = np.zeros(MOST_THREADS, np.int64)
    np.maximum.at(last_sent, sent["thread"], sent["turn"])
    # The first write after a fence is taken for the flag, unless another follows.
    is_flag = (flags & logged.SENDS != 0) & (runs["turn"] >= last_sent[runs["thread"]])
    is_late = is_write & (flags & logged.ATOMIC == 0) & ~is_flag
    for later in (0, runs["threads"] - 1):
        is_late &= runs["turn"] + later >= fenced[(runs["thread"] + later) // logged.WARP]
    flags[is_late] |= logged.UNFENCED


def _report_misaligned(core: Core, site: Site, run: Array) -> None:
    size = int(run["size"])
    message = f"thread {run['thread']} uses {size} bytes that start {run['start'] % size} past a {size}-byte boundary"
    core.context.findings.add("misaligned", site, message, "use a narrower type for that address")


def _in_global_memory(core: Core, site: Site, flags: int, starts: Index, ends: Index) -> Iterator[Access]:
    context = core.context
    while len(starts):
        chosen = starts < context.tensors.next_border(int(starts.min()))
        for start, unit, layout in _layouts(Spans.union(starts[chosen], ends[chosen])):
            access = _access(GlobalTensor(POINTER, np.dtype(f"V{unit}"), 0, start), layout, site, flags)
            context.tensors.reach(access, THREAD)
            access.attach(context.memory.bytes, context.memory.base)
            yield access
        starts, ends = starts[~chosen], ends[~chosen]


def _in_ub(core: Core, site: Site, flags: int, spans: Spans, size: int, pointed_at: int) -> Iterator[Access]:
    ub_bytes = core.context.soc.ub_bytes
    if (end := int(spans.ends[-1])) > ub_bytes:
        raise Fault("ub-bounds", f"{THREAD} reaches byte {end - 1:,} of a UB of {ub_bytes:,}", site=site)
    unit, layout = _indexed(spans, math.gcd(size, BLOCK))
    tensor = LocalTensor(POINTER, np.dtype(f"V{unit}"), int(spans.starts[0]), 0, "VECCALC", 0, 0, ub_bytes, True)
    access = _access(tensor, layout, site, flags)
    access.attach(core.context.window, 0)
    yield from by_buffer(core, access, pointed_at)


def _access(tensor: GlobalTensor | LocalTensor, layout: Layout, site: Site, flags: int) -> Access:
    return Access(tensor, layout, site, reads=bool(flags & logged.READS), writes=bool(flags & logged.WRITES))


def _layouts(spans: Spans) -> Iterator[tuple[int, int, Layout]]:
    """Each with its start and the size of its elements."""
    starts, lengths = spans.starts, spans.ends - spans.starts
    if len(starts) > _FEW_SPANS:
        # A loop that strides over the grid leaves rows, the last of which may be short.
        count, pitches = len(starts) - int(lengths[-1] != lengths[0]), np.diff(starts)
        if (lengths[:count] == lengths[0]).all() and (pitches[: count - 1] == pitches[0]).all():
            yield int(starts[0]), 1, Rows(count, int(lengths[0]), int(pitches[0]))
            starts, lengths = starts[count:], lengths[count:]
        elif lengths.mean() < _LONG_SPAN:
            yield int(starts[0]), *_indexed(spans, 2 * BLOCK)
            return
    for start, length in zip(starts.tolist(), lengths.tolist(), strict=True):
        yield start, 1, length


def _indexed(spans: Spans, largest_unit: int) -> tuple[int, Layout]:
    offsets, lengths = spans.starts - spans.starts[0], spans.ends - spans.starts
    unit = math.gcd(largest_unit, int(np.bitwise_or.reduce(offsets | lengths)))
    if len(offsets) == 1:
        return unit, int(lengths[0]) // unit
    if lengths.max() == unit:
        return unit, offsets // unit
    owners, numbers = numbered(lengths // unit)
    return unit, (offsets // unit)[owners] + numbers


def _report_events(core: Core, decoder: Decoder, log: logged.ThreadLog) -> None:
    findings = core.context.findings

    def pairs(event: int) -> Iterator[tuple[Site, int, Site | None, int]]:
        rows: Array = log.of_kind(event)[["caller", "size", "thread"]]
        for (file, line, thread), (other_file, other_line, other) in zip(
            rows[::2].tolist(), rows[1::2].tolist(), strict=True
        ):
            elsewhere = Site(decoder.text(other_file), other_line) if other_file else None
            yield Site(decoder.text(file), line), thread, elsewhere, other

    for site, thread, elsewhere, other in pairs(logged.WAITS_AT) if len(log.events) else ():
        instead = f"waits at the barrier at {findings.where(elsewhere)}" if elsewhere else "has ended"
        message = f"thread {thread} waits at this barrier, but thread {other} {instead}"
        findings.add("deadlock", site, message, "every thread of the block must reach it; here the others go on")
    for site, _, elsewhere, _ in pairs(logged.GOES_FIRST) if len(log.events) else ():
        message = f"some lanes of a warp wait here, and others at {findings.where(elsewhere or site)}"
        guess = "opsrepo cannot tell which are behind, and lets these go first"
        findings.add("unsupported", site, message, guess, severity="warning")
