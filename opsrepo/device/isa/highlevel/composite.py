"""Plans a high-level API: shaped operands, one function over them, and the work space that it spoils."""

import math
from collections.abc import Callable, Sequence
from typing import Any, cast

import numpy as np

from opsrepo.device.call import Call, no_memory
from opsrepo.device.core import Core
from opsrepo.device.declarations import INTERNAL, instruction
from opsrepo.device.findings import Fault
from opsrepo.device.isa.operands import free_ub
from opsrepo.device.isa.vector.masks import FULL_MASK, leave_mask
from opsrepo.device.memory.footprints import share_bytes
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Access, Index, Layout, Step
from opsrepo.device.values import BLOCK, REPEAT, Array, LocalTensor, round_up
from opsrepo.model.high_level import LANEWISE_WORK, WORK

Function = Callable[..., Any]


def padded(count: int, tensor: LocalTensor) -> int:
    """The length of a row once it is filled up to whole blocks."""
    per_block = BLOCK // tensor.dtype.itemsize
    return round_up(count, per_block)


def refuse(call: Call, message: str, *details: str) -> Fault:
    """For arguments that the documentation rules out, and that leave no result to compute."""
    return Fault("truncated-count", f"{call.name}'s {message}", *details)


class Operand:
    __slots__ = ("access", "shape")

    def __init__(self, access: Access, shape: tuple[int, ...]) -> None:
        self.access, self.shape = access, shape

    def load(self) -> Array:
        return self.access.load().reshape(self.shape)

    def store(self, values: Any) -> None:
        if self.access.view is None:
            self.access.store(values)
        else:
            self.load()[...] = values


class Composite:
    """Declare the reads and writes in the order of the function's arguments and results, then call `step`."""

    def __init__(self, call: Call) -> None:
        self.call = call
        call.plan.is_high_level = True
        self._reads: list[Operand] = []
        self._writes: list[Operand] = []
        self._spoilt: list[Access] = []
        self._work_bytes = 0
        self._is_sequence = False
        self._is_work_fixed = False
        self.work_buffer: LocalTensor | None = call.get("sharedTmpBuffer") or call.get("tmpLocal")
        """None if the API works in the free UB."""
        self._works_on_itself = False
        self._reread: list[Access] = []
        self._least_work = 1
        """Bytes, as the API's helper would ask for."""
        self._failing_work = 0
        """With fewer bytes than this, it cannot run at all."""
        if call.soc.isa != "ascend950":
            call.set_registers(counter_mode=False, mask=FULL_MASK)

    def read(self, tensor: LocalTensor, *shape: int, pitch: int | None = None, index: Index | None = None) -> Operand:
        """`pitch` is the distance between rows, in elements; `index` gives any other layout, and its shape."""
        access = self.call.read(tensor, self._layout(tensor, shape, pitch) if index is None else index)
        self._reads.append(Operand(access, shape if index is None else index.shape))
        return self._reads[-1]

    def write(self, tensor: LocalTensor, *shape: int, pitch: int | None = None, index: Index | None = None) -> Operand:
        access = self.call.write(tensor, self._layout(tensor, shape, pitch) if index is None else index)
        self._writes.append(Operand(access, shape if index is None else index.shape))
        return self._writes[-1]

    def _layout(self, tensor: LocalTensor, shape: tuple[int, ...], pitch: int | None) -> Layout:
        if pitch is None or pitch == shape[-1] or math.prod(shape[:-1]) <= 1:
            return math.prod(shape)
        return self.grid(tensor, *shape)[..., :1] // max(shape[-1], 1) * pitch + np.arange(shape[-1])

    def grid(self, tensor: LocalTensor, *shape: int) -> Index:
        """The place of each element of a dense tensor, to rearrange into an `index`."""
        if math.prod(shape) > self.call.soc.ub_bytes:
            message = f"{self.call.name}'s {tensor.name} has {math.prod(shape):,} elements, far more than UB holds"
            raise Fault("ub-bounds", message)
        return np.arange(math.prod(shape)).reshape(shape)

    def fractal(self, tensor: LocalTensor, *shape: int) -> Index:
        """The same for the NZ format, which stores the first 16 columns of all rows, then the next 16."""
        *outer, rows, columns = shape
        strips = self.grid(tensor, *outer, -(-columns // 16), rows, 16).swapaxes(-3, -2)
        return strips.reshape(*outer, rows, -1)[..., :columns]

    def check_basic_block(self, rows: int, columns: int) -> None:
        if self.call.get("isBasicBlock") and (rows % 8 or columns % 64 or columns >= 2048):
            message = f"{self.call.name}'s isBasicBlock is set, but {rows:,} rows of {columns:,} are no basic block"
            self.call.complain("misaligned", message, "that is a multiple of 8 rows, each a multiple of 64 below 2,048")

    def whole_blocks(self, name: str, count: int, tensor: LocalTensor) -> None:
        if padded(count, tensor) != count:
            message = f"{self.call.name}'s {name} is {count:,}, which is not a whole number of {BLOCK}-byte blocks"
            self.call.complain("misaligned", message, f"pad it to {padded(count, tensor):,} elements")

    @property
    def on_a2(self) -> bool:
        """Details that the documentation leaves out are known for this SoC only."""
        return self.call.soc.isa == "ascend910b"

    def spoil(self, source: Operand) -> None:
        """The API works in this source, so it holds rubbish afterwards. Declare the results first."""
        self.spoil_places(cast(LocalTensor, source.access.tensor), source.access.layout)

    def spoil_places(self, tensor: LocalTensor, layout: Layout) -> None:
        size = tensor.dtype.itemsize
        if isinstance(layout, int | np.ndarray):
            for result in (operand.access for operand in self._writes):
                if result.start == tensor.offset:
                    places = np.arange(layout) if isinstance(layout, int) else layout
                    layout = places[places * size >= result.span]
            if not (layout if isinstance(layout, int) else layout.size):
                return
        self._spoil(tensor, layout)

    def spoil_padding(self, tensor: LocalTensor, count: int, used: Index) -> None:
        """Of a result's first `count` elements, those that are not `used` hold rubbish afterwards."""
        self._spoil(tensor, np.setdiff1d(np.arange(count), used))

    def _spoil(self, tensor: LocalTensor, layout: Layout) -> None:
        access = self.call.write(tensor.view(f"u{tensor.dtype.itemsize}"), layout, sources=())
        access.undefined = True
        self._spoilt.append(access)

    def spoil_if_reused(self, source: Operand, flag: str = "isReuseSource") -> None:
        """For the APIs that reuse only a float source."""
        if self.call.get(flag) and source.access.dtype == np.float32:
            self.spoil(source)

    def work(self, family: str, source: Operand) -> None:
        """Uses the work space that the host helpers of `family` ask for."""
        work, itemsize = WORK[family], source.access.dtype.itemsize
        if work.reuses and self.call.get("isReuseSource"):
            work = work._replace(wide=work.wide - 1)
        most = work.work_bytes(source.access.count, itemsize)
        self._work_bytes, self._is_sequence = most, bool(most)
        if work.narrow >= 1:
            self._least_work = work.work_bytes(0, itemsize) if family in LANEWISE_WORK else REPEAT
            self._failing_work = max(1, int(work.copies(itemsize) * work.least_elements * itemsize))

    def work_bytes(self, most: int, *, failing: int = 0, least: int = 0) -> None:
        """For an API that fits its rounds to its room. Below `failing` it cannot run; below `least` it may not."""
        self._work_bytes, self._is_sequence = max(most, failing, least) if most else 0, True
        if self.on_a2:
            self._failing_work, self._least_work = failing, max(failing, least, 1)

    def fixed_work_bytes(self, nbytes: int) -> None:
        """For an API that uses so many bytes, whatever size its work buffer claims."""
        self.work_bytes(nbytes, least=nbytes)
        self._is_work_fixed = self.on_a2

    def exact_work_bytes(self, nbytes: int) -> None:
        """For an API whose published helper asks for so many bytes, on whichever SoC has it."""
        self.work_bytes(nbytes)
        self._least_work = nbytes

    @property
    def room(self) -> int:
        """The bytes of work space, for an API that picks its method by them."""
        return (self.work_buffer or free_ub(self.call)).nbytes

    def reads_into_scalars(self, *, and_back: bool = False) -> None:
        """The API sets and awaits V_S inside itself, and perhaps S_V."""
        if self.on_a2:
            self.call.setup.append(lambda core: core.order(Pipe.V, Pipe.S))
            if and_back:
                self.call.setup.append(lambda core: core.order(Pipe.S, Pipe.V))

    def leaves_mask(self, mask: int, *, counter_mode: bool = False) -> None:
        """For the few APIs that do not restore the mask."""
        if self.on_a2:
            self.call.set_registers(counter_mode=counter_mode, mask=mask)

    def keeps_mask(self) -> None:
        """For an API that is made of instructions which take no mask."""
        if self.on_a2:
            leave_mask(self.call, None)

    def step(
        self, function: Function, *, in_place: bool = False, flow: Function | None = None, exact: bool = False
    ) -> Step | None:
        """`function` gets float64 arrays, or with `exact` the stored dtypes. Several results come as a tuple.

        `in_place` lets a result replace a source. `flow` maps the marks of never-written data as `function` maps
        values; without it, they go wherever a NaN would.
        """
        reads, writes, spoilt = self._reads, self._writes, self._spoilt
        if not any(result.access.count for result in writes):
            return None
        self._check_overlap(in_place)
        self._take_work_space()
        is_sequence = self._is_sequence
        for position, result in enumerate(writes):
            result.access.sources = [source.access for source in reads]
            result.access.flow = self._flow_to(position, flow or _as_nan_flows(function))

        def run(core: Core) -> None:
            results = function(*(np.array(source.load(), None if exact else np.float64) for source in reads))
            for access in spoilt:
                access.store(np.iinfo(access.dtype).max // 0xFF * core.context.poison)
            for result, values in zip(writes, _as_tuple(results), strict=False):
                result.store(values)
            if is_sequence:
                core.drain(Pipe.V)

        return run

    def _flow_to(self, position: int, flow: Function) -> Function:
        def marks_of_result(*marks: Array) -> Array:
            shaped = (each.reshape(source.shape) for each, source in zip(marks, self._reads, strict=True))
            return np.broadcast_to(_as_tuple(flow(*shaped))[position], self._writes[position].shape)

        return marks_of_result

    def works_on_itself(self) -> None:
        """A result may be exactly its source. Unlike with `in_place`, any other overlap remains an error."""
        self._works_on_itself = True

    def needs_intact(self, *sources: Operand) -> None:
        """For an API that writes its result, and then reads these sources again."""
        self._reread += [source.access for source in sources]

    def _check_overlap(self, in_place: bool) -> None:
        may_be_same = in_place or self._works_on_itself
        for result in (operand.access for operand in self._writes):
            for source in (operand.access for operand in self._reads):
                same, rereads = result.start == source.start, any(source is each for each in self._reread)
                is_allowed = same and ((may_be_same and not rereads) or result.tensor.name == source.tensor.name)
                if is_allowed or not share_bytes(result, source):
                    continue
                self.call.complain(
                    "ub-bounds",
                    f"{self.call.name}'s {result.tensor.name} {'is also' if same else 'partly overlaps'} "
                    f"its {source.tensor.name}",
                    f"{self.call.name} reads it again after it has begun to write, so the chip gives wrong values"
                    if rereads
                    else "the documentation does not allow that; the result here is as if they were apart",
                    severity="warning" if (same or in_place) and not rereads else "error",
                )

    def _take_work_space(self) -> None:
        call, wanted = self.call, self._work_bytes
        if not wanted:
            return
        given = self.work_buffer
        space = given or free_ub(call)
        if space.position == "MAX":
            raise no_memory(f"{call.name}'s {space.name}")
        # The first release's helpers asked for less, and its packages hold their answers.
        is_strict = not call.context.is_from_first_release
        room = wanted if given and self._is_work_fixed and is_strict else space.nbytes
        nbytes = min(wanted, room, max(call.soc.ub_bytes - space.offset, 0))
        if nbytes < self._least_work:
            what = f"its {space.name} has" if given else "the kernel's buffers leave"
            call.complain(
                "ub-bounds" if given else "ub-overflow",
                f"{call.name} needs work space, but {what} {nbytes} bytes",
                f"set aside what the API's Get...TmpSize helper asks for: here at least {self._least_work:,}",
                severity="error" if nbytes < self._failing_work and (is_strict or not nbytes) else "warning",
            )
        for access in (operand.access for operand in (*self._reads, *self._writes)):
            # An operand that runs on into the free UB has a finding of its own.
            if access.start < space.offset + nbytes and space.offset < (access.end if given else access.start + 1):
                # Whether the chip reaches an operand further on depends on how it cuts up the buffer.
                certain = access.start < space.offset + BLOCK
                message = f"{call.name}'s {space.name} overlaps its {access.tensor.name}"
                call.complain("ub-bounds", message, severity="error" if certain else "warning")
                nbytes = nbytes if certain else access.start - space.offset
        call.clobber(space, nbytes)


def _as_tuple(results: Any) -> Sequence[Any]:
    return results if isinstance(results, tuple) else (results,)


def _as_nan_flows(function: Function) -> Function:
    def flow(*marks: Array) -> tuple[Array, ...]:
        probes = (np.where(each, np.nan, np.linspace(1, 2, each.size).reshape(each.shape)) for each in marks)
        highest = max(each.max(initial=0) for each in marks)
        return tuple(np.isnan(result) * highest for result in _as_tuple(function(*probes)))

    return flow


@instruction("uint32_t FreeUbOffset()", pipe=Pipe.S, namespace=INTERNAL)
def free_ub_offset(call: Call) -> Step:
    offset = free_ub(call).offset
    return lambda core: core.reply(offset)
