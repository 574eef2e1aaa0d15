"""Initialisation, devices, contexts, streams and events: each public method serves one ACL function."""

import os

from opsrepo.runtime.ascendcl.streams import Event, Stream, Streams
from opsrepo.runtime.session import Session
from opsrepo.runtime.status import CallError, Status

_ACL_HOST = 1
_DETERMINISTIC, _OPTION_COUNT = 0, 4
"""Of aclSysParamOpt."""
_STREAM_COMPLETE = 0


class AclService:
    def __init__(self, session: Session, streams: Streams) -> None:
        self._session = session
        self._streams = streams
        self._users: set[str] = set()
        """Which of acl and aclnn are initialised. The runtime works without either."""
        self._is_finalised = False
        self._default_context = 0
        self._device_references = 0
        self._options = dict.fromkeys(range(_OPTION_COUNT), 0)

    def initialise(self, user: str, config: str | None) -> None:
        if user == "acl" and user in self._users:
            raise CallError(Status.REPEAT_INITIALIZE, "called twice without aclFinalize between.")
        if config and not os.path.isfile(config):
            raise CallError(Status.INVALID_FILE, f"{config}: no such file. Pass null for no configuration.")
        self._users.add(user)
        self._is_finalised &= user != "acl"

    def finalise(self, user: str) -> None:
        if user == "acl" and self._is_finalised:
            raise CallError(Status.REPEAT_FINALIZE, "called twice without aclInit between.")
        self._is_finalised |= user == "acl"
        self._users.discard(user)

    def soc_name(self) -> str:
        return self._session.soc.chip

    def run_mode(self) -> int:
        return _ACL_HOST

    def device_count(self) -> int:
        return 1

    def option(self, option: int) -> int:
        if option not in self._options:
            raise CallError(Status.RT_PARAM_INVALID, f"{option} is no aclSysParamOpt.")
        return self._options[option]

    def set_option(self, option: int, value: int) -> None:
        self.option(option)
        if value < 0:
            raise CallError(Status.RT_PARAM_INVALID, f"the value is {value}. Pass 0 for off, or 1 for on.")
        self._options[option] = value
        self._session.deterministic = self._options[_DETERMINISTIC]

    def device_figure(self, device: int, kind: str, code: int) -> int:
        """By aclrtDevAttr, aclDeviceInfo or aclrtDevResLimitType."""
        self._check_device(device)
        soc = self._session.soc
        cube, vector = soc.cube_cores, soc.vector_cores
        figures = {
            "attribute": {101: cube, 102: cube, 201: vector, 204: soc.ub_bytes, 302: soc.l2_bytes, 601: soc.npu_arch},
            "capability": {0: cube, 1: vector, 2: soc.l2_bytes},
            "limit": {0: cube, 1: vector},
        }[kind]
        if code not in figures:
            raise CallError(Status.RT_PARAM_INVALID, f"opsrepo does not emulate the {kind} with the number {code}.")
        return figures[code]

    def set_device(self, device: int) -> None:
        self._check_device(device)
        if self._default_context not in self._streams.contexts:
            self._default_context = self._streams.add_context()
        self._device_references += 1
        self.set_context(self._default_context)

    def reset_device(self, device: int, force: bool = False) -> None:
        self._check_device(device)
        self._device_references = 0 if force else max(self._device_references - 1, 0)
        if self._device_references == 0 and self._default_context in self._streams.contexts:
            self._streams.remove_context(self._default_context)

    def current_device(self) -> int:
        self._streams.current_context()
        return 0

    def synchronise_device(self) -> None:
        self._streams.current_context()
        for stream in sorted(self._streams.all_streams(), key=lambda stream: stream.failure is not None):
            stream.synchronise()

    def create_context(self, device: int) -> int:
        self._check_device(device)
        context = self._streams.add_context()
        self.set_context(context)
        return context

    def destroy_context(self, context: int) -> None:
        if _not_null(context, "context") == self._default_context:
            raise CallError(Status.RT_PARAM_INVALID, "the default context is released by aclrtResetDevice.")
        self._streams.remove_context(context)
        for thread, current in self._streams.context_of_thread.items():
            if current == context:
                self._streams.context_of_thread[thread] = self._default_context

    def set_context(self, context: int) -> None:
        self._streams.contexts[context]
        self._streams.context_of_thread[self._streams.thread] = context

    def current_context(self) -> int:
        return self._streams.current_context()

    def create_stream(self) -> int:
        return self._streams.streams.add(Stream(self._streams.order, self._streams.current_context()))

    def destroy_stream(self, stream: int) -> None:
        self._streams.streams.remove(_not_null(stream, "stream")).drain()

    def synchronise(self, stream: int) -> None:
        self._streams.stream(stream).synchronise()

    def stream_status(self, stream: int) -> int:
        """A program that is told that the work is complete may read its results."""
        self.synchronise(stream)
        return _STREAM_COMPLETE

    def begin_host_function(self, stream: int) -> None:
        self._streams.stream(stream)
        self._streams.of_host_function = stream

    def create_event(self) -> int:
        self._streams.current_context()
        return self._streams.events.add(Event())

    def destroy_event(self, event: int) -> None:
        self._streams.events.remove(_not_null(event, "event"))

    def record_event(self, event: int, stream: int) -> None:
        recorded = self._streams.events[event]
        if capture := self._streams.capture_of(stream):
            recorded.captured = capture.record(stream)
        else:
            recorded.record(self._streams.stream(stream))

    def synchronise_event(self, event: int) -> None:
        recorded = self._streams.events[event]
        if recorded.captured:
            raise CallError(
                Status.RT_EVENT_CAPTURED, "the event was recorded in a capture, so the host cannot wait for it."
            )
        self._streams.order.waited_for(recorded.clock)
        if recorded.stream:
            recorded.stream.raise_failure()

    def wait_event(self, event: int, stream: int) -> None:
        awaited, capture = self._streams.events[event], self._streams.capture_of(stream)
        if awaited.captured and awaited.captured.capture.is_open and capture in (None, awaited.captured.capture):
            self._streams.streams[stream].capture = awaited.captured.capture
            awaited.captured.capture.wait(stream, awaited.captured)
        elif capture or awaited.captured:
            message = (
                "the event and the stream must both be in the same capture, or the event in none and the stream too."
            )
            raise CallError(Status.RT_CAPTURE_DEPENDENCY, message)
        else:
            self._streams.stream(stream).wait_for(awaited)

    def elapsed_time(self, start: int, end: int) -> float:
        first, last = self._streams.events[start].recorded_at, self._streams.events[end].recorded_at
        if first is None or last is None:
            raise CallError(Status.RT_PARAM_INVALID, "both events must have been recorded with aclrtRecordEvent.")
        return (last - first) * 1000

    def _check_device(self, device: int) -> None:
        if self._is_finalised and not self._users:
            raise CallError(Status.UNINITIALIZE, "called after aclFinalize. Call aclInit again.")
        if device != 0:
            raise CallError(Status.RT_INVALID_DEVICEID, f"there is no device {device}. The emulator has only device 0.")


def _not_null(handle: int, noun: str) -> int:
    if not handle:
        raise CallError(Status.INVALID_PARAM, f"the {noun} is null.")
    return handle
