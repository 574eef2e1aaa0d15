"""Work that Python does for the device, while a stream is being captured. It is kept, and done at each replay."""

import functools
from collections.abc import Callable
from typing import Any

import torch

from opsrepo.api.pytorch.npu import link


class Recording:
    """The host functions of one graph."""

    open: "Recording | None" = None

    def __init__(self) -> None:
        self._callbacks: list[Any] = []
        self._errors: list[BaseException] = []

    def add(self, work: Callable[[], object]) -> None:
        # Through `self` they would form a cycle, and hold the graph's tensors after it has gone.
        errors = self._errors

        def on_its_stream(_: object) -> None:
            if errors:
                return
            earlier = torch.accelerator.current_stream()
            try:
                number = link.call("stream_of_host_function")
                torch.accelerator.set_stream(torch.Stream(number, earlier.device_index, earlier.device_type))
                with torch.inference_mode():
                    work()
            except BaseException as error:
                # It cannot pass through the runtime's C frames.
                errors.append(error)
            finally:
                torch.accelerator.set_stream(earlier)

        self._callbacks.append(callback := link.HOST_FUNCTION(on_its_stream))
        link.acl("aclrtLaunchHostFunc", link.current_stream(), callback, None)

    def raise_error(self) -> None:
        if self._errors:
            raise self._errors.pop()


def as_one_task(function: Callable[..., None]) -> Callable[..., None]:
    """For work in place that looks at values, which no standard operator may do during a capture."""

    @functools.wraps(function)
    def call(*arguments: Any, **keywords: Any) -> None:
        work = functools.partial(function, *arguments, **keywords)
        if kept := recording():
            kept.add(work)
        else:
            work()

    return call


def recording() -> Recording | None:
    """That which takes the current stream's work."""
    return Recording.open if Recording.open and link.call("is_capturing", stream=link.current_stream()) else None
