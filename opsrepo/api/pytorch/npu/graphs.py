"""The graph capture of torch.npu. The public names here are those of that module."""

import contextlib
import ctypes
import itertools
import weakref
from collections.abc import Iterator
from typing import Any

from opsrepo.api.pytorch.npu import link, torch_module
from opsrepo.api.pytorch.npu.capture import Recording, recording
from opsrepo.model.errors import UsageError

_MODES = ("global", "thread_local", "relaxed")
"""In the order of aclmdlRICaptureMode."""
_pools = itertools.count(1)


def graph_pool_handle() -> tuple[int, int]:
    """Graphs that share a pool still get memory of their own here."""
    return 0, next(_pools)


def is_current_stream_capturing() -> bool:
    return recording() is not None


class NPUGraph:
    def __init__(self) -> None:
        self._model: int | None = None
        self._recording = Recording()
        self._pool = graph_pool_handle()
        self._destroy: Any = None

    def capture_begin(self, pool: Any = None, capture_error_mode: str = "global") -> None:
        if capture_error_mode not in _MODES:
            raise UsageError(f"'{capture_error_mode}' is no capture_error_mode. Choose from {', '.join(_MODES)}.")
        if self._model or Recording.open:
            raise UsageError("this graph holds a capture already, or another is being captured. Use a new NPUGraph.")
        if torch_module.current_stream() == torch_module.default_stream():
            raise UsageError("the default stream cannot be captured. Use torch.npu.graph, or a stream of your own.")
        link.acl("aclmdlRICaptureBegin", link.current_stream(), _MODES.index(capture_error_mode))
        Recording.open, self._pool = self._recording, pool or self._pool

    def capture_end(self) -> None:
        Recording.open, model = None, ctypes.c_void_p()
        link.acl("aclmdlRICaptureEnd", link.current_stream(), ctypes.byref(model))
        self._model = model.value
        self._destroy = weakref.finalize(self, link.destroy_later, model.value or 0)
        self._destroy.atexit = False

    def replay(self) -> None:
        if self._model is None:
            raise UsageError("this graph holds no capture, so it cannot be replayed.")
        try:
            link.acl("aclmdlRIExecuteAsync", self._model, link.current_stream())
        finally:
            self._recording.raise_error()
            link.check()

    def reset(self) -> None:
        if self._destroy:
            self._destroy()
        self._model, self._recording = None, Recording()

    def pool(self) -> Any:
        return self._pool


@contextlib.contextmanager
def graph(
    npu_graph: NPUGraph,
    pool: Any = None,
    stream: Any = None,
    capture_error_mode: str = "global",
    auto_dispatch_capture: bool = False,
) -> Iterator[None]:
    """`auto_dispatch_capture` concerns only torch_npu's attention operators, which are not emulated."""
    torch_module.synchronize()
    with torch_module.stream(stream or torch_module.Stream()):
        npu_graph.capture_begin(pool, capture_error_mode)
        try:
            yield
        finally:
            npu_graph.capture_end()
