"""Contexts, streams and events. Work runs when it is queued; these keep what a program may observe of the order."""

import itertools
import time
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TypeVar

from opsrepo.model.soc import Soc
from opsrepo.runtime.ascendcl.captured_model import RELAXED, CapturedModel, Mark
from opsrepo.runtime.ascendcl.stream_order import Span, StreamOrder, Work
from opsrepo.runtime.status import CallError, Status

Handled = TypeVar("Handled")

_next_handle = itertools.count(0x10000, 0x10)
"""Shared and never reused, so a stale handle, or one of another kind, is recognised."""


class Handles(dict[int, Handled]):
    def __init__(self, noun: str, status: Status) -> None:
        self._noun = noun
        self._status = status

    def add(self, value: Handled) -> int:
        handle = next(_next_handle)
        self[handle] = value
        return handle

    def __missing__(self, handle: int) -> Handled:
        state = "null" if handle == 0 else "used up or destroyed already, or was never created"
        raise CallError(self._status, f"the {self._noun} is {state}.")

    def remove(self, handle: int) -> Handled:
        value = self[handle]
        del self[handle]
        return value


@dataclass
class Stream:
    order: StreamOrder
    context: int = 0
    """The handle of the one in which it was created."""
    failure: CallError | None = None
    """Of a kernel, until a synchronisation has returned it."""
    work: Work = field(default_factory=Work)
    capture: CapturedModel | None = None
    """The model that takes what is queued, in place of its being run."""

    def queue(self, name: str, reads: Iterable[Span], writes: Iterable[Span]) -> None:
        self.order.queue(self.work, name, reads, writes)

    def wait_for(self, event: "Event") -> None:
        """Synchronising this stream then covers the other's work too."""
        if event.stream is not None and event.stream is not self:
            self.failure = self.failure or event.stream.failure
            self.work.clock |= event.clock

    def drain(self) -> None:
        """A wait inside some other call, which does not report a kernel's failure."""
        self.order.waited_for(self.work.clock)

    def fail(self, soc: Soc, kernel: str) -> None:
        status = Status.RT_AICORE_EXCEPTION if soc.unified_cores else Status.RT_VECTOR_CORE_EXCEPTION
        self.failure = CallError(status, f"the kernel {kernel} failed on this stream.")

    def synchronise(self) -> None:
        self.refuse_capture()
        self.drain()
        self.raise_failure()

    def refuse_capture(self) -> None:
        if self.capture:
            message = "the stream is being captured, so it takes only work that is queued, and nobody can wait for it."
            raise CallError(Status.RT_STREAM_CAPTURED, message)

    def raise_failure(self) -> None:
        failure, self.failure = self.failure, None
        if failure:
            raise failure


@dataclass
class Event:
    stream: Stream | None = None
    recorded_at: float | None = None
    clock: Counter[Work] = field(default_factory=Counter)
    captured: Mark | None = None

    def record(self, stream: Stream) -> "Event":
        self.stream, self.recorded_at, self.clock = stream, time.perf_counter(), stream.work.clock.copy()
        self.captured = None
        return self


@dataclass
class Context:
    default_stream: Stream


class Streams:
    def __init__(self, order: StreamOrder) -> None:
        self.order = order
        self.contexts: Handles[Context] = Handles("context", Status.RT_CONTEXT_NULL)
        self.streams: Handles[Stream] = Handles("stream", Status.RT_STREAM_CONTEXT)
        self.events: Handles[Event] = Handles("event", Status.RT_PARAM_INVALID)
        self.context_of_thread: dict[int, int] = {}
        self.capture_modes: dict[int, int] = {}
        self.thread = 0
        """The host thread whose call is being served."""
        self.of_host_function = 0
        """The stream on which one was last begun."""

    def current_context(self) -> int:
        handle = self.context_of_thread.get(self.thread, 0)
        if handle not in self.contexts:
            raise CallError(
                Status.RT_CONTEXT_NULL,
                "this thread has no context. Call aclrtSetDevice, aclrtCreateContext or aclrtSetCurrentContext in it.",
            )
        return handle

    def stream(self, handle: int) -> Stream:
        """A null handle is the default stream of the thread's context."""
        stream = self.streams[handle] if handle else self.contexts[self.current_context()].default_stream
        stream.refuse_capture()
        return stream

    def capture_of(self, handle: int) -> CapturedModel | None:
        return self.streams[handle].capture if handle else None

    def refuse_during_capture(self) -> None:
        """For a copy or a fill that is done at once."""
        captures = (stream.capture for stream in self.streams.values() if stream.capture)
        if self.capture_modes.get(self.thread) != RELAXED and any(each.binds(self.thread) for each in captures):
            message = "a stream is being captured. Queue the work on it, or capture in the relaxed mode."
            raise CallError(Status.RT_CAPTURE_MODE_NOT_SUPPORT, message)

    def add_context(self) -> int:
        return self.contexts.add(Context(Stream(self.order)))

    def remove_context(self, handle: int) -> None:
        """Its streams go with it, once their work is done."""
        self.contexts.remove(handle).default_stream.drain()
        for stream in [key for key, stream in self.streams.items() if stream.context == handle]:
            self.streams.remove(stream).drain()

    def all_streams(self) -> list[Stream]:
        return [*self.streams.values(), *(context.default_stream for context in self.contexts.values())]
