"""Serves the npu device of PyTorch: the memory of its tensors, their uses, and what happened in between."""

from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from opsrepo.device.memory.global_memory import OutOfDeviceMemory
from opsrepo.model.finding import Finding
from opsrepo.runtime.ascendcl.captured_model import CapturedModel
from opsrepo.runtime.ascendcl.stream_order import Span
from opsrepo.runtime.ascendcl.streams import Streams
from opsrepo.runtime.python_api.tensor_bytes import TensorBytes
from opsrepo.runtime.session import Session
from opsrepo.runtime.status import CallError, Status

_RESTING_BLOCKS, _RESTING_BYTES = 8, 256 << 20


class TensorService:
    """`dropped` are the addresses of tensors that have ended since the last such list."""

    def __init__(self, session: Session, streams: Streams) -> None:
        self._session, self._memory, self._streams = session, session.memory, streams
        self._sizes: dict[int, int] = {}
        self._resting: OrderedDict[int, int] = OrderedDict()
        """Extensions drop a workspace before its launch, since torch_npu's allocator would only hand it out again."""
        self._captured: dict[int, CapturedModel] = {}
        """A tensor that was made during a capture keeps its memory while that model can run."""
        self._held: dict[int, int] = {}
        """The sizes of those that have ended."""
        self._allocated = self._most_allocated = self._most_reserved = 0
        self._direct: Any = None
        self._untouched: dict[Span, Finding] = {}
        """Extensions pass outputs that only some modes fill. That is an error once something reads them."""
        session.untouched_outputs = self._untouched
        session.keep_news()

    def allocate(self, size: int, dropped: Sequence[int]) -> int:
        self._drop(dropped)
        is_short = self._memory.used + size > self._session.soc.memory_bytes
        self._release(0 if is_short else _RESTING_BLOCKS)
        try:
            address = self._memory.allocate(size)
        except OutOfDeviceMemory as error:
            raise CallError(Status.RT_MEMORY_ALLOCATION, str(error)) from None
        self._sizes[address] = size
        if capture := next((each.capture for each in self._streams.streams.values() if each.capture), None):
            self._captured[address] = capture
        self._allocated += size
        self._most_allocated = max(self._most_allocated, self._allocated)
        self._most_reserved = max(self._most_reserved, self._reserved)
        return address

    def memory(self, dropped: Sequence[int], empties: bool, resets_peaks: bool) -> dict[str, int]:
        self._drop(dropped)
        if empties:
            self._release(0)
        if resets_peaks:
            self._most_allocated, self._most_reserved = self._allocated, self._reserved
        total = self._session.soc.memory_bytes
        return {
            "allocated": self._allocated,
            "most_allocated": self._most_allocated,
            "reserved": self._reserved,
            "most_reserved": self._most_reserved,
            "free": total - self._memory.used,
            "total": total,
        }

    def soc(self) -> str:
        return self._session.soc.name

    def stream_of_host_function(self) -> int:
        return self._streams.of_host_function

    def is_capturing(self, stream: int) -> bool:
        return self._streams.capture_of(stream) is not None

    def launches(self) -> list[tuple[str, str, int]]:
        return [(*subject, count) for subject, count in self._session.journal.counts.items()]

    def use(
        self, name: str, stream: int, reads: Sequence[Any], writes: Sequence[Any], waits: bool, is_copy: bool = False
    ) -> dict[str, Any]:
        """Work that the CPU has done in the device's place. A read or write has the fields of a TensorBytes."""
        sources, targets = ([TensorBytes(*each) for each in side] for side in (reads, writes))
        written, queue = self._memory.written, self._streams.stream(stream)
        lacking = [each for each in sources if (is_copy or self._untouched) and not each.is_in(written)]
        for span in self._untouched_among([(each.start, each.end) for each in lacking]):
            self._session.report([replace(self._untouched.pop(span), details=(f"and {name} now reads it",))])
        for target in targets:
            if is_copy and lacking and target.shape and target.shape == lacking[0].shape:
                target.mark_as(lacking[0], written)
            else:
                target.mark(written)
        # With one stream nothing can race, so the gaps of a view do not matter.
        is_exact = len(self._streams.streams) > 1
        spans = (
            [span for each in side for span in (each.spans() if is_exact else [(each.start, each.end)])]
            for side in (sources, targets)
        )
        queue.queue(name, *spans)
        if waits:
            queue.drain()
        return self.news()

    def _untouched_among(self, spans: Sequence[Span]) -> list[Span]:
        return [each for each in self._untouched if any(start < each[1] and each[0] < end for start, end in spans)]

    def launch(
        self, operator: Sequence[Any], call: Any, reads: Sequence[Span], writes: Sequence[Span], stream: int
    ) -> dict[str, Any]:
        """`reads` has one entry for each input tensor, and `writes` one for each output."""
        from opsrepo.runtime.python_api.service import DirectService

        self._direct = self._direct or DirectService(self._session, self._streams)
        queue = self._streams.stream(stream)
        # repo.torch_op gives the verdicts of repo.op.
        self._session.untouched_outputs = None
        try:
            reply = self._direct.launch(operator, call, [start for start, _ in (*reads, *writes)], (), are_copies=False)
        finally:
            self._session.untouched_outputs = self._untouched
        queue.queue(operator[1], reads, writes)
        return {**reply, "news": self.news()}

    def synchronise(self) -> dict[str, Any]:
        for stream in self._streams.all_streams():
            stream.drain()
        return self.news()

    def news(self) -> dict[str, Any]:
        """Python raises the errors, so they no longer fail a stream or the process."""
        news = self._session.take_news()
        if news.findings or news.refusals:
            for stream in self._streams.all_streams():
                stream.failure = None
        return news.to_json()

    @property
    def _reserved(self) -> int:
        return self._allocated + sum(self._resting.values()) + sum(self._held.values())

    def _drop(self, dropped: Sequence[int]) -> None:
        for address in filter(None, dropped):
            size = self._sizes.pop(address)
            for span in self._untouched_among([(address, address + size)]):
                del self._untouched[span]
            (self._held if address in self._captured else self._resting)[address] = size
            self._allocated -= size
        for address in [each for each in self._held if self._captured[each].is_destroyed]:
            self._resting[address] = self._held.pop(address)
            del self._captured[address]

    def _release(self, kept: int) -> None:
        surplus = [self._resting.popitem(last=False)[0] for _ in range(len(self._resting) - kept)]
        while sum(self._resting.values()) > _RESTING_BYTES:
            surplus.append(self._resting.popitem(last=False)[0])
        self._streams.order.forget(set(surplus))
        for address in surplus:
            self._memory.free(address)
