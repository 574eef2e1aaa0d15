"""Loads a library of an operator's host code into this process, and calls it."""

import ctypes
import os
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, ClassVar

from opsrepo.device.link.counts import LineCounts
from opsrepo.files import decode_text
from opsrepo.model import wire
from opsrepo.model.errors import OpsrepoError
from opsrepo.model.finding import Finding
from opsrepo.model.platform_info import platform_sections
from opsrepo.model.soc import Soc
from opsrepo.toolchain.host_side.faults import TIME_LIMIT_SECONDS, HostError, fault_finding, is_toolkit_file

HOST_ENTRY_POINT = "opsrepo_host_call_v1"
"""Every such library has this one, whatever others it has."""

_lock = threading.Lock()
"""One call at a time in the whole process: each swaps the signal handlers."""
_loaded: dict[str, dict[tuple[int, int], Any]] = {}
"""Each version of a file that has been loaded."""


class GuardedLibrary:
    """Operator code behind one exported function, which takes and returns JSON, and survives the code's crashes."""

    ENTRY_POINT: ClassVar[str]

    def __init__(
        self, path: Path, soc: Soc, source_root: Path | None = None, time_limit: float = TIME_LIMIT_SECONDS
    ) -> None:
        self.path = path
        self.source_root = source_root
        self.time_limit = time_limit
        self._platform = platform_sections(soc)
        with _lock:
            library = _load(path)
        self._entry: Any = getattr(library, self.ENTRY_POINT, None)
        self._counts = LineCounts(library)
        if self._entry is not None:
            self._entry.argtypes, self._entry.restype = [ctypes.c_char_p], ctypes.c_char_p

    @property
    def has_entry_point(self) -> bool:
        return self._entry is not None

    def _exchange(self, request: dict[str, Any]) -> Any:
        if not self.has_entry_point:
            raise OpsrepoError(f"{self.path}: has no {self.ENTRY_POINT}. Build or install its package again.")
        message = wire.encode({**request, "platform": self._platform, "seconds": self.time_limit})
        with _lock:
            self._counts.touch()
            return wire.decode(self._entry(message))

    def _call(self, request: dict[str, Any], activity: str, arguments: Callable[[], str] | None = None) -> Any:
        reply = self._exchange(request)
        if "fault" in reply:
            called = [f"called with {arguments()}"] if arguments else []
            raise HostError.of(self._finding(reply, activity, called), self._logged(reply))
        return reply

    def _finding(self, reply: Any, activity: str, details: Sequence[str] = (), fallback_file: str = "") -> Finding:
        places = self.path, self.source_root, fallback_file or str(self.path)
        return fault_finding(reply["fault"], activity, *places, (*details, *self._logged(reply)), self.time_limit)

    def _refusal(self, reply: Any, head: str, macro: str) -> HostError:
        logged = self._logged(reply)
        reasons = logged or (f"it gave no reason; {macro} lines would be shown here",)
        return HostError("\n    ".join((head, *reasons)), logged=logged)

    def _logged(self, reply: Any) -> tuple[str, ...]:
        def place(file: str, line: int) -> str:
            return "" if is_toolkit_file(file) else f"{os.path.normpath((self.source_root or Path()) / file)}:{line}: "

        def readable(text: str) -> str:
            """A message has the encoding that its source file was saved in."""
            return decode_text(text.encode("utf-8", "surrogateescape"))

        return tuple(place(error["file"], error["line"]) + readable(error["text"]) for error in reply["errors"])


def _load(path: Path) -> Any:
    folder, name = os.path.split(os.path.abspath(path))
    versions = _loaded.setdefault(os.path.join(folder, name), {})
    try:
        status = path.stat()
        version = (status.st_ino, status.st_mtime_ns)
        if version not in versions:
            # The loader answers a name that it has seen with the old library, so each rebuild gets a new spelling.
            library = ctypes.CDLL(f"{folder}/{'./' * len(versions)}{name}")
            getattr(library, HOST_ENTRY_POINT)
            versions[version] = library
    except (OSError, AttributeError) as error:
        raise OpsrepoError(
            f"{path}: not a host library that opsrepo can load ({error}). Build or install its package again."
        ) from None
    return versions[version]
