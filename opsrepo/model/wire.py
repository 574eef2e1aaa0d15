"""JSON in the dialect of sdk/base/include/opsrepo/json.h. On the device's socket, a message follows its length."""

import json
import struct
from collections.abc import Callable
from typing import Any

_LENGTH = struct.Struct("=Q")
EMPTY_FRAME = _LENGTH.pack(0)


def encode(message: object) -> bytes:
    return json.dumps(message, ensure_ascii=False, separators=(",", ":")).encode("utf-8", "surrogateescape")


def decode(data: bytes) -> Any:
    return json.loads(data.decode("utf-8", "surrogateescape"))


def frame(message: object) -> bytes:
    data = encode(message)
    return _LENGTH.pack(len(data)) + data


def read_frame(read: Callable[[int], bytes]) -> Any:
    """`read` gives at most that many bytes. Where it gives none, this raises ConnectionError."""
    return decode(_exactly(read, *_LENGTH.unpack(_exactly(read, _LENGTH.size))))


def _exactly(read: Callable[[int], bytes], count: int) -> bytes:
    pieces = []
    while count:
        if not (piece := read(min(count, 1 << 20))):
            raise ConnectionError
        pieces.append(piece)
        count -= len(piece)
    return b"".join(pieces)
