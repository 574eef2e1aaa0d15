"""Never-written data that reaches an output.

Each local byte has a mark: 0 if it is defined, FRESH if nothing wrote it, or else the number of the instruction that
first read the never-written data that it derives from. Marks travel with the data, lane by lane, and only those that
are in an output when the launch ends are reported. So padding that is computed and dropped is no finding.
"""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from opsrepo.device.checks import Checker
from opsrepo.device.context import LaunchContext
from opsrepo.device.core import Core, Parcel
from opsrepo.device.memory.access import FRESH
from opsrepo.device.memory.footprints import (
    Bytes,
    actor,
    all_bits,
    any_bit,
    describe,
    gather,
    read_bits,
    scatter,
    set_bits,
    share_bytes,
    write_bits,
)
from opsrepo.device.memory.global_memory import POISON
from opsrepo.device.memory.spaces import Space
from opsrepo.device.memory.thread_runs import REPLACES
from opsrepo.device.observer import Subject, Touching
from opsrepo.device.options import DeviceOptions
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Access, Plan, Step
from opsrepo.device.undefined_uses import UndefinedUse, note_undefined_use
from opsrepo.device.values import Array, Site
from opsrepo.model.finding import Severity

Marks = Bytes | None
"""One for each byte of an access; None if all are 0."""


@dataclass(frozen=True)
class _Origin:
    site: Site
    kind: str
    what: str
    severity: Severity = "error"


@dataclass
class _Stored:
    """Where in one allocation a line has stored data from one origin."""

    low: int
    high: int


@dataclass
class _SavedMarks:
    marks: Sequence[Bytes] = ()


@functools.cache
def _buffers(size: int) -> tuple[bytearray, memoryview]:
    """Marks, and as many zeros. Launches take turns, and fresh pages would cost a small one a tenth of its time."""
    return bytearray(size), memoryview(bytes(size))


class Uninitialised(Checker):
    kind = "uninitialised"
    subject = Subject.DATA
    wants = Touching.MEMORY

    @classmethod
    def is_wanted(cls, options: DeviceOptions) -> bool:
        return any(map(options.wants, (cls.kind, "ub-bounds", "register-use")))

    def __init__(self, context: LaunchContext) -> None:
        super().__init__(context)
        self._spaces = {kind: [each.in_window(context.soc) for each in kind.spaces] for kind in context.topology.kinds}
        # Compared as a bytearray, which is quickest; edited through NumPy.
        self._shadow, self._zeros = _buffers(max(part.stop for parts in self._spaces.values() for part in parts))
        self._marks = np.frombuffer(self._shadow, np.uint8)
        self._tainted = context.memory.new_bitmap()
        self._stored: dict[tuple[int, Site, int], _Stored] = {}
        self._origins: dict[_Origin, int] = {}
        self._travelling: dict[Access | Parcel, Marks] = {}
        self._version = 0
        """Goes up whenever a local mark may have been raised. Until it does, what was clean still is."""

    def core_started(self, core: Core) -> None:
        for part in self._spaces[core.place.kind]:
            self._marks[part] = FRESH
        self._version += 1

    def core_suspended(self, core: Core) -> None:
        core.unit(_SavedMarks).marks = [self._marks[part].copy() for part in self._spaces[core.place.kind]]

    def core_resumed(self, core: Core) -> None:
        for part, marks in zip(self._spaces[core.place.kind], core.unit(_SavedMarks).marks, strict=True):
            self._marks[part] = marks
        self._version += 1

    def before(self, plan: Plan) -> Step | None:
        if plan.is_scalar:
            return lambda core: self._follow_scalars(plan, plan.accesses)
        if plan.threads:
            return lambda core: self._follow_threads(plan)
        # Work buffers are spoilt first, in case a result is then written over one.
        accesses = [*plan.accesses, *plan.register_accesses]
        writes = sorted((access for access in accesses if access.writes), key=lambda access: not access.undefined)
        if not writes and not plan.returned:
            return None
        reads = [access for access in accesses if access.reads]
        if any(access.leaves_fresh or access.is_sent for access in writes):
            return lambda core: self._follow(plan, reads, writes)
        local_reads = [(self._zeros[: access.span], access.start) for access in reads if access.is_local]
        global_reads = [access for access in accesses if not access.is_local and (access.reads or access.atomic)]
        global_writes = [access for access in writes if not access.is_local]
        clean_in = -1
        low = high = 0
        """Global bytes that have been written. During a launch they stay so."""

        def follow(core: Core) -> None:
            nonlocal clean_in, low, high
            version = self._version
            for access in global_reads:
                if access.start < low or access.end > high or self._stored:
                    if not self._is_defined(access):
                        return self._follow(plan, reads, writes)
                    low, high = self.context.memory.written.range_around(access.start)
            if clean_in != version and not all(self._shadow.startswith(zeros, start) for zeros, start in local_reads):
                return self._follow(plan, reads, writes)
            for access in global_writes if clean_in == version else writes:
                if access.undefined:
                    self._spoil(plan, access)
                else:
                    self._define(access)
            clean_in = version

        return follow

    def _is_defined(self, access: Access) -> bool:
        return all_bits(self.context.memory.written, access) and not (self._stored and any_bit(self._tainted, access))

    def _define(self, access: Access) -> None:
        if not access.is_local:
            set_bits(self.context.memory.written, access)
            if self._stored and any_bit(self._tainted, access):
                write_bits(self._tainted, access, np.zeros(access.nbytes, np.bool_))
        elif not self._shadow.startswith(self._zeros[: access.span], access.start):
            if access.dense:
                self._shadow[access.start : access.end] = self._zeros[: access.span]
            else:
                scatter(access, self._marks[access.start :], np.zeros(access.nbytes, np.uint8))

    def _spoil(self, plan: Plan, access: Access) -> None:
        if plan.pipe is Pipe.MTE2 and plan.work is None:
            origin = _Origin(access.site, self.kind, f"{plan.name} pads with arbitrary values")
        else:
            origin = _Origin(access.site, "ub-bounds", f"{plan.name} leaves undefined data in its {access.tensor.name}")
        self._store(access, np.full(access.nbytes, self._number(origin), np.uint8))

    def _number(self, origin: _Origin) -> int:
        return self._origins.setdefault(origin, min(len(self._origins) + 1, FRESH - 1))

    def _follow(self, plan: Plan, reads: list[Access], writes: list[Access]) -> None:
        marks = {access: self._load(plan, access) for access in reads}
        if len(writes) > 1:
            # They may be views of the marks that the first write changes.
            marks = {access: None if each is None else each.copy() for access, each in marks.items()}
        for access in plan.returned:
            if (returned := marks.get(access)) is not None:
                # An instruction that also fills a tensor gives its count whether or not the kernel wants it.
                self._note_use(plan.name, access, int(returned.max()), warns=not writes)
        for access in writes:
            if access.undefined:
                self._spoil(plan, access)
                continue
            result = _derive(access, reads if access.sources is None else access.sources, marks)
            if result is not None and access.absorbing is not None:
                result = self._unabsorbed(result, access.absorbing, marks)
            if access.atomic and (old := self._load(plan, access)) is not None:
                result = old if result is None else np.maximum(result, old)
            if access.is_sent:
                self._travelling[access] = result
            else:
                self._store(access, result)

    def parcel_sent(self, core: Core, parcel: Parcel) -> None:
        self._travelling[parcel] = self._travelling.pop(parcel.access)

    def parcel_received(self, core: Core, parcel: Parcel) -> None:
        self._store(parcel.access, self._travelling.pop(parcel))

    def _unabsorbed(self, result: Bytes, absorbing: int, marks: dict[Access, Marks]) -> Bytes:
        """Kernels mask padding away with And."""
        for source, its_marks in marks.items():
            decides = gather(source, self.context.window[source.start :]) == absorbing
            result = np.where(decides if its_marks is None else decides & (its_marks == 0), np.uint8(0), result)
        return result

    def _load(self, plan: Plan, access: Access, trust_poison: bool = True) -> Marks:
        """Fresh bytes come back marked with this instruction, which is the first to read them."""
        if access.doubt:
            return np.full(access.nbytes, self._number(_Origin(access.site, *access.doubt)), np.uint8)
        if access.is_local:
            marks = gather(access, self._marks[access.start :])
        elif self._is_defined(access):
            return None
        else:
            marks = self._load_global(access)
        highest = marks.max()
        if highest != FRESH:
            return marks if highest else None
        fresh = marks == FRESH
        is_register = access.space is Space.REGISTERS
        if trust_poison and not is_register and self._was_written_unseen(access, fresh):
            marks = np.where(fresh, np.uint8(0), marks)
            return marks if marks.any() else None
        if access.atomic:
            what = f"{plan.name} accumulates onto {access.space} that was never written"
        elif is_register:
            what = f"{plan.name} reads the {access.tensor.name}, which no instruction has set"
        elif access.is_local:
            what = f"{describe(plan.name, access)} reads {access.space} that was never written"
        else:
            what = f"{actor(plan.name, access)} reads global memory that was never written"
        return np.where(fresh, np.uint8(self._number(_Origin(access.site, self.kind, what))), marks)

    def _was_written_unseen(self, access: Access, fresh: Array) -> bool:
        """A write through a raw pointer that is not seen leaves no footprint, but does not leave the poison either."""
        if access.is_local:
            return bool((gather(access, self.context.window[access.start :])[fresh] != POISON).any())
        memory = self.context.memory
        allocation = memory.allocation_at(access.start)
        if allocation is None or access.end > allocation.padded_end:
            return False
        values = gather(access, memory.view(access.start, access.span))[fresh]
        return bool(memory.differs_from_fresh(values, access.end).any())

    def _load_global(self, access: Access) -> Bytes:
        marks: Bytes = np.where(read_bits(self.context.memory.written, access), np.uint8(0), np.uint8(FRESH))
        for (number, _, _), stored in self._stored.items():
            if stored.low < access.end and access.start < stored.high:
                marks[read_bits(self._tainted, access)] = number
                break
        return marks

    def _store(self, access: Access, marks: Marks) -> None:
        if marks is None or not marks.any():
            self._define(access)
        elif access.is_local:
            self._version += 1
            scatter(access, self._marks[access.start :], marks)
        else:
            set_bits(self.context.memory.written, access)
            write_bits(self._tainted, access, marks != 0)
            allocation = self.context.tensors.changeable_around(access.start)[0]
            for number in np.flatnonzero(np.bincount(marks)[1:]).tolist():
                places = np.flatnonzero(marks == number + 1)
                places = places if access.dense else access.byte_offsets()[places]
                low, high = access.start + int(places.min()), access.start + int(places.max()) + 1
                stored = self._stored.setdefault((number + 1, access.site, allocation), _Stored(low, high))
                stored.low, stored.high = min(stored.low, low), max(stored.high, high)

    def _follow_threads(self, plan: Plan) -> None:
        updates = [access for access in plan.accesses if access.atomic and not access.thread_flags & REPLACES]
        self._follow_scalars(plan, [access for access in plan.accesses if access not in updates])
        for access in updates:
            self._store(access, self._load(plan, access, trust_poison=False))

    def _follow_scalars(self, plan: Plan, accesses: list[Access]) -> None:
        """What C++ does with a value cannot be seen. A loop that writes as many as it reads is taken to map them."""
        writes = [access for access in accesses if not access.reads]
        derived: dict[Access, Bytes] = {}
        for position, access in enumerate(accesses):
            if not access.reads or (
                access.is_local and self._shadow.startswith(self._zeros[: access.span], access.start)
            ):
                continue
            later = [other for other in accesses[position:] if other.writes and other.count == access.count]
            # Threads also reorder what they read, so only their updates in place are followed.
            later = [other for other in later if plan.is_scalar or other.start == access.start]
            marks = self._scalar_marks(plan, access, writes, later)
            if marks is None:
                continue
            elements = _by_element(access, marks)
            for other in later:
                derived[other] = np.maximum(derived.get(other, 0), np.repeat(elements, other.dtype.itemsize))
            # The writes may have nothing to do with it, so it is still noted.
            self._note_use(actor(plan.name, access), access, int(elements.max()), warns=not later)
        for access in writes:
            self._store(access, derived.get(access))

    def _scalar_marks(self, plan: Plan, read: Access, writes: list[Access], later: list[Access]) -> Marks:
        """The writes have happened too by now, and the log keeps only the order in which each line began."""
        meeting = [write for write in writes if share_bytes(write, read)]
        updates_in_place = bool(meeting) and all(w in later and w.start == read.start for w in meeting)
        if not updates_in_place:
            for write in meeting:
                self._define(write)
        return self._load(plan, read, trust_poison=not updates_in_place)

    def _note_use(self, reader: str, access: Access, number: int, warns: bool) -> None:
        origin = self._origin(number)
        note_undefined_use(
            self.context, UndefinedUse(origin.kind, origin.site, origin.what, reader, access.site), warns
        )

    def _origin(self, number: int) -> _Origin:
        return next(islice(self._origins, number - 1, None))

    def launch_finished(self) -> None:
        findings = self.context.findings
        results = [r for r in self.context.tensors.regions if r.argument.role in ("output", "inout")]
        for (number, site, _), stored in self._stored.items():
            for region in results:
                low, high = max(stored.low, region.start), min(stored.high, region.end)
                if low < high and self._tainted.any(low, high):
                    origin = self._origin(number)
                    address = low + int(np.argmax(self._tainted.read(low, high)))
                    detail = f"it is stored at {findings.where(site)}, from {self.context.tensors.describe(address)}"
                    message = f"{origin.what}, and it reaches {region}"
                    findings.add(origin.kind, origin.site, message, detail, severity=origin.severity)


def _by_element(access: Access, marks: Bytes) -> Bytes:
    size = access.dtype.itemsize
    return functools.reduce(np.maximum, (marks[byte::size] for byte in range(size)))


def _derive(write: Access, sources: Sequence[Access], marks: dict[Access, Marks]) -> Marks:
    if not write.leaves_fresh and all(marks.get(source) is None for source in sources):
        return None
    if write.bytewise or write.carries:
        joined = functools.reduce(np.maximum, (found for source in sources if (found := marks.get(source)) is not None))
        return np.maximum.accumulate(joined.reshape(-1, write.dtype.itemsize), 1).ravel() if write.carries else joined
    elements = [
        np.zeros(source.count, np.uint8) if (found := marks.get(source)) is None else _by_element(source, found)
        for source in sources
    ]
    if write.flow is not None:
        flowed = np.asarray(write.flow(*(e.reshape(s.shape) for e, s in zip(elements, sources, strict=True))), np.uint8)
        result = flowed.reshape(-1) if flowed.size == write.count else np.broadcast_to(flowed, write.shape).reshape(-1)
    else:
        result = np.zeros(write.count, np.uint8)
        for lanes in elements:
            if len(lanes) == write.count:
                np.maximum(result, lanes, out=result)
            elif len(lanes):
                np.maximum(result, lanes.max() if write.count == 1 else lanes.min(), out=result)
    return np.repeat(result, write.dtype.itemsize)
