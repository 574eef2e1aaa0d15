"""This process's connection to the device. It is libascendcl's, so extensions reach the same memory and streams."""

import ctypes
import functools
import os
import sys
import threading
import traceback
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from opsrepo.api.errors import FindingWarning, raise_findings
from opsrepo.files import decode_text
from opsrepo.model import wire
from opsrepo.model.errors import OpsrepoError
from opsrepo.model.finding import Finding
from opsrepo.runtime.status import CallError, Status

Span = tuple[int, int]
HOST_FUNCTION = ctypes.CFUNCTYPE(None, ctypes.c_void_p)

_functions: dict[str, Any] = {}
_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "OpsrepoExchange": (ctypes.c_char_p, ctypes.c_char_p),
    "OpsrepoHostView": (ctypes.c_void_p, ctypes.c_void_p),
    "OpsrepoHasStarted": (ctypes.c_bool,),
    "OpsrepoCurrentStream": (ctypes.c_void_p,),
    "OpsrepoTakeDropped": (ctypes.c_char_p,),
    "OpsrepoSetFormat": (None, ctypes.c_void_p, ctypes.c_int, ctypes.POINTER(ctypes.c_int64), ctypes.c_size_t),
    "aclGetRecentErrMsg": (ctypes.c_char_p,),
    "aclrtLaunchHostFunc": (ctypes.c_int, ctypes.c_void_p, HOST_FUNCTION, ctypes.c_void_p),
    "aclmdlRICaptureBegin": (ctypes.c_int, ctypes.c_void_p, ctypes.c_int),
    "aclmdlRICaptureEnd": (ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p),
    "aclmdlRIExecuteAsync": (ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p),
    "aclmdlRIDestroy": (ctypes.c_int, ctypes.c_void_p),
}
_ended_models: list[int] = []
_SEARCH_VARIABLES = ("ASCEND_CUSTOM_OPP_PATH", "ASCEND_OPP_PATH", "ASCEND_HOME_PATH")


def load(toolkit: Path, backend: Path) -> None:
    """The toolkit's libraries come first: the device is started from beside them."""
    for name in ("libascendcl.so", "libnnopbase.so"):
        ctypes.CDLL(str(toolkit / "lib64" / name), ctypes.RTLD_GLOBAL)
    library = ctypes.CDLL(str(backend))
    for name, (result, *arguments) in _SIGNATURES.items():
        _functions[name] = ctypes.CFUNCTYPE(result, *arguments)((name, library))


def has_started() -> bool:
    """Whether anything has used the device, from Python or from an extension."""
    return bool(_functions) and _functions["OpsrepoHasStarted"]()


def current_stream() -> int:
    """It starts the device."""
    if stream := _functions["OpsrepoCurrentStream"]():
        return int(stream)
    raise OpsrepoError(decode_text(_functions["aclGetRecentErrMsg"]()))


def acl(function: str, *arguments: Any) -> None:
    _destroy_ended_models()
    if _functions[function](*arguments):
        message = decode_text(_functions["aclGetRecentErrMsg"]())
        check()
        raise OpsrepoError(message)


def destroy_later(model: int) -> None:
    """The collector may call this in the middle of an exchange."""
    _ended_models.append(model)


def _destroy_ended_models() -> None:
    while _ended_models:
        _functions["aclmdlRIDestroy"](_ended_models.pop())


def call(method: str, **arguments: Any) -> Any:
    current_stream()
    name, search_path = f"tensors.{method}", list(map(os.environ.get, _SEARCH_VARIABLES))
    request = {"call": name, "function": name, "thread": threading.get_native_id(), "search_path": search_path}
    reply = wire.decode(_functions["OpsrepoExchange"](wire.encode({**request, "arguments": arguments})))
    if reply["status"] != Status.SUCCESS:
        raise CallError(Status(reply["status"]), reply["message"])
    return reply["value"]


@functools.cache
def soc_name() -> str:
    return str(call("soc"))


def host_address(address: int) -> int:
    """Where this process may read and write device memory."""
    return int(_functions["OpsrepoHostView"](address))


def memory(*, empties: bool = False, resets_peaks: bool = False) -> dict[str, int]:
    _destroy_ended_models()
    dropped = wire.decode(_functions["OpsrepoTakeDropped"]())
    return dict(call("memory", dropped=dropped, empties=empties, resets_peaks=resets_peaks))


def set_format(storage: int, code: int, shape: Sequence[int]) -> None:
    _functions["OpsrepoSetFormat"](storage, code, (ctypes.c_int64 * len(shape))(*shape), len(shape))


def use(name: str, reads: Sequence[Any], writes: Sequence[Any], waits: bool, is_copy: bool) -> None:
    work = {"name": name, "reads": reads, "writes": writes, "waits": waits, "is_copy": is_copy}
    raise_for_news(call("use", stream=current_stream(), **work))


def check() -> None:
    """Raises for whatever has gone wrong on the device since that was last done."""
    if has_started():
        raise_for_news(call("news"))


def raise_for_news(news: Mapping[str, Any]) -> None:
    raise_findings(list(map(Finding.from_json, news["findings"])))
    if news["refusals"]:
        raise OpsrepoError("\n".join(news["refusals"]))
    for message in news["warnings"]:
        warnings.warn(message, FindingWarning, stacklevel=_depth_of_caller())


def _depth_of_caller() -> int:
    """Of the first frame that is neither opsrepo's nor PyTorch's, as `warnings` counts."""
    frames = enumerate(traceback.walk_stack(sys._getframe(1)), 1)
    packages = ((depth, frame.f_globals.get("__name__", "").partition(".")[0]) for depth, (frame, _) in frames)
    return next((depth for depth, package in packages if package not in ("opsrepo", "torch")), 1)
