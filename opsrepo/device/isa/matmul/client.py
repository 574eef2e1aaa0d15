"""A Matmul object on a vector core. It gathers what it is told, and sends that with the next call that computes."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field

from opsrepo.device.core import Core
from opsrepo.device.findings import Fault
from opsrepo.device.isa.matmul import staging
from opsrepo.device.isa.matmul.batches import INTERLEAVED, Axes, Batches, iterate_batch, loop_offset, reduced_group
from opsrepo.device.isa.matmul.direct import Idle, set_hf32
from opsrepo.device.isa.matmul.iterating import check_order_is_known, get_tile, iterate, iterate_all
from opsrepo.device.isa.matmul.messages import (
    arrive,
    await_arrivals,
    await_flag,
    clients_of,
    exchange_of,
    hold,
    post,
    raise_flag,
)
from opsrepo.device.isa.matmul.multiplier import Multiplier, Writing
from opsrepo.device.isa.matmul.objects import MISUSE, Given, Original
from opsrepo.device.isa.matmul.settings import Settings, Tiling, lacking
from opsrepo.device.isa.matmul.stages import Job, Stage, Work
from opsrepo.device.isa.operands import ceil_div
from opsrepo.device.memory.access import space_of
from opsrepo.device.memory.spaces import Space
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Rows
from opsrepo.device.values import GlobalTensor, LocalTensor, Tensor, round_up

_Request = Callable[[Core, Multiplier], Work[object] | None]

_ANNOUNCED = 14
"""A flag counts to 15, so only the first results of an asynchronous call are announced singly, and then the rest."""
_MESSAGE_BYTES = 128
_MODES = {"Iterate": 1, "IterateAll": 2, "IterateBatch": 4, "IterateNBatch": 8}
"""The bits of iterateMode."""


@dataclass
class _Gathered:
    """Any message empties it, whether or not the cube core takes it in."""

    given: dict[str, Given] = field(default_factory=dict)
    tail: tuple[int, int, int] | None = None
    quant_word: int | None = None

    @property
    def starts_anew(self) -> bool:
        return "A" in self.given or "B" in self.given


class Client(Idle):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._gathered = _Gathered()
        self._rings: defaultdict[str, staging.Ring] = defaultdict(staging.Ring)
        self._is_paired = settings.is_paired
        """Then the first vector core speaks for both."""
        self._share = [0, 0, 0]
        self._scalar: float | None = None
        self._data_word = self._workspace = self._iterated = self._taken = self.found_count = 0
        self._is_async = False

    def init(self, core: Core, tiling: Tiling | None, registers: bool) -> None:
        if not registers and tiling is not None and self.settings.options.enableInit:
            self._post(core, lambda cube, mm: mm.init(cube, tiling))
        self.tiling, self._gathered, self._workspace = tiling, _Gathered(), 0
        if tiling is not None:
            self._share = [tiling.singleCoreM, tiling.singleCoreN, tiling.singleCoreK]

    @property
    def _tiling(self) -> Tiling:
        if self.tiling is None:
            raise Fault(MISUSE, "this Matmul has no tiling", "pass one to REGIST_MATMUL_OBJ, or to Init")
        return self.tiling

    @property
    def _place(self) -> int:
        if self.place is None:
            advice = "MatmulImpl, or Matmul under ASCENDC_CUBE_ONLY, needs only Init"
            raise Fault(MISUSE, "this Matmul was not given to REGIST_MATMUL_OBJ, so no cube core serves it", advice)
        return self.place

    def _post(self, core: Core, request: _Request) -> None:
        key, self._gathered = (core.place.sub_block, self._place), _Gathered()
        if self.settings.options.enableMixDualMaster or (self._is_paired and core.place.sub_block):
            return
        # ascend950 writes its messages with the scalar unit, and waits for copies only if an operand came from UB.
        operands = (self.settings.a, self.settings.b, self.settings.bias)
        follows_copies = any(each.comes_from_ub or each.space is not Space.GM for each in operands)
        pipe = Pipe.MTE3 if follows_copies or not self.settings.is_950 else Pipe.S
        post(core, lambda cube: request(cube, exchange_of(cube).served[key]), pipe)

    def _post_alone(self, core: Core, name: str, request: _Request) -> None:
        lost = self._gathered
        if (lost.given or lost.tail) and not self.settings.options.enableMixDualMaster:
            what = "the tensors that were set" if lost.given else "the shape that SetTail or SetSingleShape set"
            core.complain(
                MISUSE,
                f"{name} sends a message of its own to the cube core, which discards {what}",
                f"call {name} first",
                severity="error" if lost.given else "warning",
            )
        self._post(core, request)

    def set_original(self, core: Core, original: Original) -> None:
        if self.settings.options.enableSetOrgShape:
            self._post_alone(core, "SetOrgShape", lambda cube, mm: setattr(mm, "original", original))

    def set_hf32(self, core: Core, is_on: bool, ties_to_even: bool) -> None:
        self._post_alone(core, "SetHF32", lambda cube, mm: set_hf32(cube, is_on, ties_to_even))

    def set_user_word(self, core: Core, which: int, word: int) -> None:
        if not self.settings.options.enableSetDefineData:
            name = core.plan.name
            core.complain(MISUSE, f"{name} is called, but this Matmul's config turns enableSetDefineData off")
        elif which:
            self._data_word = word
        else:
            self._post_alone(core, "SetUserDefInfo", lambda cube, mm: mm.user_words.__setitem__(0, word))

    def set_tail(self, m: int, n: int, k: int) -> None:
        self._gathered.tail = (m, n, k)
        self._share = [old if new == -1 else new for old, new in zip(self._share, (m, n, k), strict=True)]

    def give(self, role: str, given: Given) -> None:
        self._gathered.given[role] = given

    def give_local(self, core: Core, role: str, tensor: LocalTensor, transposed: bool) -> Job:
        # The id of a buffer in TSCM means nothing to the cube core.
        source: Tensor = tensor._replace(buffer=0)
        if space_of(tensor) is Space.UB:
            source = yield from staging.send(core, self._rings[role], tensor)
        self.give(role, Given(source, transposed))
        return None

    def set_scalar(self, value: float) -> None:
        self._scalar = value

    def disable_bias(self) -> None:
        self._gathered.given.pop("bias", None)

    def set_quant_word(self, word: int) -> None:
        self._gathered.quant_word = word
        self._gathered.given.pop("quantTensor", None)

    def set_workspace(self, address: int) -> None:
        self._workspace = address

    def end(self, core: Core) -> None:
        if not self._is_async and self.place is not None:
            self._post(core, lambda cube, mm: mm.end(cube))

    def _compute(self, core: Core, request: Callable[[Core, Multiplier], Work[object]]) -> Work[None]:
        """Sends what was gathered, and then the request."""
        gathered, options, scalar, data_word = self._gathered, self.settings.options, self._scalar, self._data_word
        if not options.iterateMode & _MODES[name := core.plan.name]:
            raise Fault(MISUSE, f"{name} is called, but the iterateMode of this Matmul's config leaves it out")

        def carry_out(cube: Core, mm: Multiplier) -> Work[None]:
            if gathered.starts_anew:
                # A bias holds for one product only.
                mm.given.pop("bias", None)
                for role, given in gathered.given.items():
                    if role != "quantTensor" or options.enableQuantVector:
                        mm.give(role, given)
                if gathered.tail and options.enableSetTail:
                    mm.set_tail(*gathered.tail)
                if gathered.quant_word is not None and options.enableQuantVector:
                    mm.set_quant_word(gathered.quant_word)
                mm.scalar, mm.user_words[1] = scalar, data_word
            yield from request(cube, mm)

        yield from self._spoil_message_bytes(core)
        self._post(core, carry_out)

    def _spoil_message_bytes(self, core: Core) -> Work[None]:
        """Messages are put together at the very end of UB."""
        start = core.context.soc.ub_bytes - _MESSAGE_BYTES
        if not self.settings.is_950 and any(start < each.end <= 2 * start for each in core.buffers.values()):
            message = LocalTensor("message", self.settings.c.dtype, start, _MESSAGE_BYTES, raw=True)
            yield Stage(Pipe.MTE3, lambda call: call.clobber(message))

    def _clients(self, core: Core) -> range:
        own = core.place.sub_block
        return clients_of(core) if self._is_paired else range(own, own + 1)

    def _announcer(self, core: Core) -> Callable[[Core], None]:
        clients, place = self._clients(core), self._place
        return lambda cube: raise_flag(cube, place, clients)

    def await_result(self, core: Core) -> Job:
        yield from await_flag(core, self._place)
        return None

    def _check_starts_anew(self, core: Core) -> None:
        if not self._gathered.starts_anew:
            message = f"{core.plan.name} has no new operand, so the cube core has nothing to start"
            raise Fault(MISUSE, message, "call SetTensorA or SetTensorB before each product")

    def _target(self, core: Core, c: Tensor) -> Work[Tensor]:
        """Where the cube core is to write. That of ascend950 reaches UB itself."""
        if isinstance(c, LocalTensor) and space_of(c) is Space.UB and not self.settings.is_950:
            return (yield from self._rings["C"].take(core, c))
        return c._replace(buffer=0) if isinstance(c, LocalTensor) else c

    def _meet(self, core: Core, target: Tensor) -> range:
        """Returns the vector cores that the cube core must wait for, before it writes there."""
        is_ub = space_of(target) is Space.UB
        if not (is_ub or self._is_paired or self.settings.options.enableMixDualMaster):
            return range(0)
        arrive(core, Pipe.V if is_ub else Pipe.MTE3)
        return self._clients(core)

    def _receive(self, core: Core, c: Tensor, target: Tensor) -> Work[None]:
        if isinstance(c, LocalTensor) and isinstance(target, GlobalTensor):
            yield from self._fetch(core, c, target)

    def _fetch(self, core: Core, c: LocalTensor, source: GlobalTensor, waits: bool = True) -> Work[None]:
        operand, t = self.settings.c, self._tiling
        if operand.format != "ND_ALIGN":
            yield from staging.fetch(c, source)
        else:
            # As in the toolkit, the rows are taken to have been written one after the other.
            row, height = operand.bytes_of(t.singleCoreN), t.singleCoreM
            if self.settings.is_950 and row != round_up(row):
                lacking("ND_ALIGN rows that need padding and reach UB through global memory, on ascend950")
            size = height * round_up(row)
            for number in range(c.nbytes // size if operand.layout != "NONE" else 1):
                rows = Rows(height, row, row)
                yield from staging.fetch_rows(c.skip(number * size), source.skip(number * size), rows, round_up(row))
        if waits:
            core.order(Pipe.MTE2, Pipe.V)

    def iterate(self, core: Core, sync: bool, partial: bool, into: LocalTensor | None = None) -> Job:
        settings, t = self.settings, self._tiling
        if into is not None or (self._is_paired and not settings.is_950) or settings.options.enableMixDualMaster:
            raise Fault(
                MISUSE, "a vector core cannot call Iterate with a tensor in L0C, or on a Matmul that cores share"
            )
        # With no workspace, ascend950 hands each tile over as GetTensorC asks for it.
        sync = sync or (settings.is_950 and not self._workspace)
        if self._gathered.starts_anew:
            self._iterated = self._taken = 0
        else:
            self._iterated += 1
            bases = (t.baseM, t.baseN, t.baseK if settings.options.isPartialOutput else self._share[2])
            down, across, deep = (
                ceil_div(length, max(base, 1)) for length, base in zip(self._share, bases, strict=True)
            )
            if self._iterated >= down * across * deep or not sync:
                return self._iterated < down * across * deep
        self._is_async = not sync
        if sync:
            yield from self._compute(core, lambda cube, mm: _one_tile(cube, mm, partial))
            return True
        if partial:
            lacking("partial sums in an asynchronous Iterate")
        cache, stride, counter = self._cache(core), self._tile_bytes(), _Counter(self._announcer(core))

        def all_tiles(cube: Core, mm: Multiplier) -> Work[None]:
            yield from iterate_all(cube, mm, cache, 0, stride, lambda: counter.count(cube))
            counter.finish(cube)
            mm.end(cube)

        yield from self._compute(core, all_tiles)
        return True

    def _cache(self, core: Core) -> GlobalTensor:
        if not self._workspace:
            raise Fault(MISUSE, f"{core.plan.name} has nowhere to keep its results", "call SetWorkspace first")
        return staging.at(self._workspace, "workspace")

    def _tile_bytes(self) -> int:
        return self.settings.c.bytes_of(self.settings.options.baseMN or self._tiling.baseM * self._tiling.baseN)

    def _next_result(self, core: Core) -> Work[int]:
        """Its number, once it is there."""
        if self._taken < _ANNOUNCED:
            yield from self.await_result(core)
        self._taken += 1
        return self._taken - 1

    def find_tile(self, core: Core) -> Work[int]:
        self.found_count = self._tile_bytes() // self.settings.c.dtype.itemsize
        return self._cache(core).offset + (yield from self._next_result(core)) * self._tile_bytes()

    def fetch_tile(self, core: Core, c: LocalTensor, waits: bool) -> Job:
        yield from self._fetch(core, c, staging.at((yield from self.find_tile(core)), "workspace"), waits)
        return None

    def get_tile(self, core: Core, c: Tensor, writing: Writing) -> Job:
        if self._is_async:
            if not isinstance(c, LocalTensor):
                raise Fault(MISUSE, "after an asynchronous call, GetTensorC gives a tile in UB or in the workspace")
            return (yield from self.fetch_tile(core, c, waits=True))
        if not self.settings.options.enableGetTensorC:
            raise Fault(MISUSE, "GetTensorC is called, but this Matmul's config turns enableGetTensorC off")
        target, announce = (yield from self._target(core, c)), self._announcer(core)
        waits, clients = writing.sync or isinstance(c, LocalTensor), self._meet(core, target)

        def carry_out(cube: Core, mm: Multiplier) -> Work[None]:
            yield from await_arrivals(cube, clients)
            yield from get_tile(cube, mm, target, writing.atomic, writing.sequential)
            hold(cube, mm)
            if waits:
                announce(cube)

        self._post(core, carry_out)
        if waits:
            yield from self.await_result(core)
            yield from self._receive(core, c, target)
        return None

    def get_tile_twice(self, core: Core, c: GlobalTensor, copy: LocalTensor, writing: Writing) -> Job:
        yield from self.get_tile(core, c, writing)
        yield from self._fetch(core, copy, c)
        return None

    def _whole(
        self, core: Core, c: Tensor, writing: Writing, make: Callable[[Core, Multiplier, Tensor], Work[None]]
    ) -> Job:
        """A call after which the cube core ends the product by itself."""
        if space_of(c) is Space.UB and (self._is_paired or not writing.sync) and not self.settings.is_950:
            raise Fault(MISUSE, "an asynchronous or a shared IterateAll or IterateBatch cannot put its result in UB")
        target, announce = (yield from self._target(core, c)), self._announcer(core)
        clients = self._meet(core, target)

        def carry_out(cube: Core, mm: Multiplier) -> Work[None]:
            yield from await_arrivals(cube, clients)
            yield from make(cube, mm, target)
            mm.end(cube)
            if writing.sync or writing.willWait:
                announce(cube)

        yield from self._compute(core, carry_out)
        self._is_async = not writing.sync
        if writing.sync:
            yield from self.await_result(core)
            yield from self._receive(core, c, target)
        return None

    def iterate_all(self, core: Core, c: Tensor, writing: Writing, is_fake: bool) -> Job:
        settings = self.settings
        if settings.a.is_shared != settings.b.is_shared:
            exchange_of(core).turns[core.place.sub_block].append(core.plan.site)
        if is_fake and settings.a.is_shared != settings.b.is_shared:
            announce = self._announcer(core)
            self._post(core, lambda cube, mm: announce(cube))
            return (yield from self.await_result(core)) if writing.sync else None
        if not settings.options.enableMixDualMaster and not (self._is_paired and core.place.sub_block):
            self._check_starts_anew(core)
        stride = self._tile_bytes() if writing.sequential else 0
        return (
            yield from self._whole(
                core, c, writing, lambda cube, mm, to: iterate_all(cube, mm, to, writing.atomic, stride)
            )
        )

    def iterate_batch(self, core: Core, c: Tensor, writing: Writing, batches: Batches) -> Job:
        self._check_starts_anew(core)
        return self._whole(core, c, writing, lambda cube, mm, to: _batch(cube, mm, to, writing, batches))

    def iterate_batches(self, core: Core, loops: int, writing: Writing, batches: Batches) -> Job:
        settings, cache, announce = self.settings, self._cache(core), self._announcer(core)
        if not settings.options.isNBatch:
            raise Fault(MISUSE, "IterateNBatch does nothing unless this Matmul's config has isNBatch")
        self._check_starts_anew(core)
        counter, announces_once = _Counter(announce), writing.sync or writing.willWait

        def carry_out(cube: Core, mm: Multiplier) -> Work[None]:
            first, t, results = dict(mm.given), mm.tiling, max(batches.a, batches.b) // reduced_group(mm)
            for loop in range(loops):
                offsets = {
                    "A": loop_offset(t, settings.a, loop * batches.a),
                    "B": loop_offset(t, settings.b, loop * batches.b),
                    "bias": settings.bias.bytes_of(loop * results * t.CLayoutInfoS2),
                }
                for role in offsets.keys() & first.keys():
                    mm.give(role, first[role]._replace(tensor=first[role].tensor.skip(offsets[role])))
                yield from _batch(cube, mm, cache.skip(loop_offset(t, settings.c, loop * results)), writing, batches)
                if not announces_once:
                    counter.count(cube)
            (announce if announces_once else counter.finish)(cube)

        yield from self._compute(core, carry_out)
        self._taken, self._is_async = 0, not writing.sync
        return (yield from self.await_result(core)) if writing.sync else None

    def find_batch(self, core: Core, a: int, b: int) -> Work[int]:
        self.found_count = max(a, b) * self._tiling.singleCoreM * self._tiling.singleCoreN
        number = yield from self._next_result(core)
        return self._cache(core).offset + self.settings.c.bytes_of(number * self.found_count)

    def fetch_batch(self, core: Core, c: LocalTensor, a: int, b: int) -> Job:
        """The matrices keep their distances."""
        operand, t = self.settings.c, self._tiling
        groups = [Axes.of(t, name).g for name in "ABC"]
        count = max(a, b) // (max(*groups, 1) if groups[2] == 1 else 1)
        source = self._cache(core).skip(loop_offset(t, operand, (yield from self._next_result(core)) * count))
        row = operand.bytes_of(t.singleCoreN)
        width = round_up(row) if operand.format == "ND_ALIGN" else row
        if operand.layout in INTERLEAVED:
            pitch = Axes.of(t, "C").matrices_in_a_row(operand.layout) * width
            yield staging.copy(Pipe.MTE2, c, source, Rows(t.singleCoreM, count * width, pitch))
        elif operand.format == "ND_ALIGN":
            yield from staging.fetch_rows(c, source, Rows(count * t.singleCoreM, row, width), width)
        else:
            yield staging.copy(Pipe.MTE2, c, source, count * t.singleCoreM * row)
        core.order(Pipe.MTE2, Pipe.V)
        return None


class _Counter:
    """Announces the results of an asynchronous call."""

    def __init__(self, announce: Callable[[Core], None]) -> None:
        self._announce, self._done = announce, 0

    def count(self, cube: Core) -> None:
        self._done += 1
        if self._done < _ANNOUNCED:
            self._announce(cube)

    def finish(self, cube: Core) -> None:
        if self._done >= _ANNOUNCED:
            self._announce(cube)


def _one_tile(cube: Core, mm: Multiplier, partial: bool) -> Work[bool]:
    check_order_is_known(mm)
    hold(cube, mm)
    return iterate(cube, mm, partial)


def _batch(cube: Core, mm: Multiplier, c: Tensor, writing: Writing, batches: Batches) -> Work[None]:
    mm.batches = (batches.a, batches.b)
    return iterate_batch(cube, mm, c, writing, batches)
