"""Graph capture: each public method serves one function of sdk/acl/src/runtime/capture.cpp."""

import itertools
import json
import os
from dataclasses import dataclass, field
from pathlib import Path

from opsrepo.files import write_file
from opsrepo.model.errors import OpsrepoError
from opsrepo.runtime.ascendcl.captured_model import GLOBAL, RELAXED, CapturedModel, Mark, Task
from opsrepo.runtime.ascendcl.streams import Event, Handles, Stream, Streams
from opsrepo.runtime.session import Session
from opsrepo.runtime.status import CallError, Status


@dataclass
class _Model:
    captured: CapturedModel
    own_streams: dict[int, int] = field(default_factory=dict)
    """In place of the streams that joined the capture, which the program may destroy."""
    events: dict[Mark, Event] = field(default_factory=dict)


class CaptureService:
    def __init__(self, session: Session, streams: Streams) -> None:
        self._streams = streams
        self._models: Handles[_Model] = Handles("model", Status.RT_PARAM_INVALID)
        self._numbers = itertools.count(1)

    def begin(self, stream: int, mode: int) -> None:
        if not stream:
            raise CallError(Status.RT_FEATURE_NOT_SUPPORT, "the default stream cannot be captured. Create one.")
        captured = CapturedModel(stream, _checked(mode), self._streams.thread)
        self._streams.stream(stream).capture = captured
        self._models.add(_Model(captured))

    def exchange_mode(self, mode: int) -> int:
        modes, thread = self._streams.capture_modes, self._streams.thread
        before, modes[thread] = modes.get(thread, GLOBAL), _checked(mode)
        return before

    def model_of(self, stream: int) -> int:
        captured = self._streams.capture_of(stream)
        return next((handle for handle, model in self._models.items() if model.captured is captured), 0)

    def take(self, name: str, stream: int) -> int:
        """The task's number, or 0 if it is to run now."""
        if (captured := self._streams.capture_of(stream)) is None:
            return 0
        captured.add(task := Task(stream, name, next(self._numbers)))
        return task.number

    def end(self, stream: int) -> int:
        captured, handle = self._streams.capture_of(stream), self.model_of(stream)
        if captured is None:
            raise CallError(Status.RT_STREAM_NOT_CAPTURED, "the stream is not being captured.")
        if stream != captured.origin:
            raise CallError(Status.RT_STREAM_CAPTURE_UNMATCHED, "the capture began on another stream. End it there.")
        captured.is_open = False
        for each in self._streams.streams.values():
            each.capture = None if each.capture is captured else each.capture
        if unjoined := captured.unjoined():
            del self._models[handle]
            captured.is_destroyed = True
            message = f"this stream does not wait for {unjoined[0].name}, which was captured from another."
            raise CallError(Status.RT_STREAM_UNJOINED, f"{message} Record an event after it, and wait for that.")
        return handle

    def advance(self, model: int, stream: int, step: int) -> dict[str, int] | None:
        """Goes from `step` to the next task, which the program must run. None at the end."""
        running = self._finished(model)
        self._streams.stream(stream)
        for index, each in enumerate(running.captured.steps[step:], step):
            handle = stream if each.stream == running.captured.origin else self._own_stream(running, each.stream)
            if isinstance(each, Task):
                if each.run is None:
                    return {"task": each.number, "stream": handle, "next": index + 1}
                each.run(handle)
            elif isinstance(each, Mark):
                running.events[each] = Event().record(self._streams.stream(handle))
            else:
                self._streams.stream(handle).wait_for(running.events[each.mark])
        for own in running.own_streams.values():
            self._streams.streams[own].failure = None
        return None

    def describe(self, model: int, path: str | None) -> None:
        """In the Trace Event Format. Times only give the order."""
        captured = self._finished(model).captured
        events = [
            {
                "name": step.name if isinstance(step, Task) else "record" if isinstance(step, Mark) else "wait",
                "ph": "X",
                "ts": index,
                "dur": 1,
                "pid": 0,
                "tid": captured.streams.index(step.stream),
            }
            for index, step in enumerate(captured.steps)
        ]
        try:
            write_file(Path(os.readlink(f"/proc/{self._streams.thread}/cwd"), path or ""), json.dumps(events, indent=1))
        except (OSError, OpsrepoError) as error:
            raise CallError(Status.RT_PARAM_INVALID, str(error)) from None

    def destroy(self, model: int) -> list[int]:
        destroyed = self._finished(model)
        del self._models[model]
        destroyed.captured.is_destroyed = True
        for own in destroyed.own_streams.values():
            self._streams.streams.remove(own)
        return [step.number for step in destroyed.captured.steps if isinstance(step, Task)]

    def _finished(self, handle: int) -> _Model:
        if self._models[handle].captured.is_open:
            raise CallError(Status.RT_MODEL_CAPTURED, "the model is still being captured. Call aclmdlRICaptureEnd.")
        return self._models[handle]

    def _own_stream(self, model: _Model, captured: int) -> int:
        if captured not in model.own_streams:
            model.own_streams[captured] = self._streams.streams.add(Stream(self._streams.order))
        return model.own_streams[captured]


def _checked(mode: int) -> int:
    if not GLOBAL <= mode <= RELAXED:
        raise CallError(Status.RT_PARAM_INVALID, f"{mode} is no aclmdlRICaptureMode.")
    return mode
