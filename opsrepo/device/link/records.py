"""Decodes the records that kernels write. sdk/kernel/include/opsrepo/link.h gives their layout."""

import functools
import os
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

import numpy as np

from opsrepo.device.isa.positions import POSITIONS
from opsrepo.device.link.code import Code
from opsrepo.device.link.code_sites import calling_site
from opsrepo.device.link.harness import Harness
from opsrepo.device.memory.spaces import SPACE_OF_POSITION, position_at
from opsrepo.device.signatures import parse_descriptor
from opsrepo.device.values import COMPLEX32, FLOAT4_E1M2, HIFLOAT8, INT4_PAIR, GlobalTensor, LocalTensor, Site, Variable
from opsrepo.model.dtype import DTYPE_BY_CODE, DTYPE_BY_NAME

_NUMBER, _TYPE, _ENUMERATOR, _LOCAL_TENSOR, _LOCAL_POINTER, _GLOBAL = range(6)
_ARRAY, _STRUCT, _TEXT, _VARIABLE, _LIVE_NUMBER = range(6, 11)
_OWN_DTYPES = {
    (DTYPE_BY_NAME["hifloat8"].code, 8): HIFLOAT8,
    (DTYPE_BY_NAME["complex32"].code, 32): COMPLEX32,
    (DTYPE_BY_NAME["float4_e1m2"].code, 4): FLOAT4_E1M2,
    (DTYPE_BY_NAME["int4"].code, 8): INT4_PAIR,
}
_KERNEL_MEMORY = 16
_LOW = 0xFFFF_FFFF
_BY_ADDRESS = 0xFFFF_FFFF
"""In place of a line: the instruction was called through a pointer, and its file is a return address."""


class Decoded:
    __slots__ = ("arguments", "descriptor", "overflows", "site")

    def __init__(self, descriptor: str, site: Site) -> None:
        self.descriptor = descriptor
        self.site = site
        self.arguments: dict[str, Any] = {}
        self.overflows: list[tuple[str, int]] = []
        """The uint8_t parameters that were given more than they hold, with what was meant."""


class Decoder:
    """Good for one library, because it remembers the strings that records point to."""

    def __init__(self, harness: Harness, library: Code, ub_bytes: int, source: Site) -> None:
        self.state = harness.state
        self._harness = harness
        self._addresses = harness.addresses
        self._ub_bytes = ub_bytes
        self._texts = {0: source.file}
        self.caller = functools.cache(lambda return_address: calling_site(library, return_address, source))

    def text(self, pointer: int) -> str:
        if pointer not in self._texts:
            self._texts[pointer] = os.fsdecode(self._harness.read_text(pointer))
        return self._texts[pointer]

    def read(self, address: int, nbytes: int) -> bytes:
        return self._harness.read(address, nbytes)

    def site(self, file: int, line: int) -> Site:
        return self.caller(file) if line == _BY_ADDRESS else Site(self.text(file), line)

    def dtype(self, word: int) -> np.dtype[Any]:
        return _dtype(word >> 8 & 0xFF, word >> 48)

    def decode(self, record: bytes) -> Decoded:
        words = iter(memoryview(record).cast("Q").tolist())
        values = zip(words, words, words, strict=False)
        descriptor, file, line = next(values)
        decoded = Decoded(self.text(descriptor), self.site(file, line))
        _, template_names, names = parse_descriptor(decoded.descriptor)
        decoded.arguments = {name: self._value(name, values, decoded) for name in template_names + names}
        return decoded

    def _value(self, name: str, values: Iterator[tuple[int, int, int]], decoded: Decoded) -> Any:
        head, first, second = next(values)
        kind = head & 0xFF
        if kind == _ENUMERATOR:
            return _enumerators(self.text(second)).get(first, first) if second else first
        if kind == _ARRAY:
            return [self._value(name, values, decoded) for _ in range(first)]
        if kind == _STRUCT:
            fields = parse_descriptor(self.text(first))[2]
            return SimpleNamespace(**{field: self._value(field, values, decoded) for field in fields})
        if kind == _KERNEL_MEMORY:
            return self
        if kind == _TEXT:
            return self._harness.read_text(first).decode("utf-8", "replace") if first else "(null)"

        dtype = _dtype(head >> 8 & 0xFF, head >> 48)
        if kind == _LOCAL_TENSOR:
            start, buffer, position = second & _LOW, head >> 32 & 0xFFFF, POSITIONS.get(head >> 16 & 0xFF, "MAX")
            tensor = LocalTensor(
                name, dtype, first & _LOW, first >> 32, position, buffer, start, start + (second >> 32)
            )
            return tensor if buffer else _in_its_space(tensor)
        if kind == _NUMBER:
            if second > 0xFF:
                decoded.overflows.append((name, second - (second >> 63 << 64)))
            return _number(first, dtype)
        if kind == _LOCAL_POINTER:
            # Kernels also spell a UB address as its bare offset.
            offset = first if first <= _LOW else first - second
            return LocalTensor(
                name, dtype, offset, self._ub_bytes - offset, position_at(offset), 0, 0, self._ub_bytes, True
            )
        if kind == _LIVE_NUMBER:
            return np.frombuffer(self._addresses, dtype, 1, 8 * first).reshape(())
        if kind == _GLOBAL:
            return GlobalTensor(name, dtype, first, 0, head >> 16 & 3)
        return Variable(dtype, first, self._addresses, self._harness.write) if kind == _VARIABLE else dtype


def _in_its_space(tensor: LocalTensor) -> LocalTensor:
    """An address that a kernel filled in by hand counts from the start of its memory, and may come with no length."""
    start = SPACE_OF_POSITION[tensor.position].start
    if tensor.offset >= start:
        return tensor
    low, high = tensor.buffer_start + start, tensor.buffer_end + start
    return tensor._replace(offset=tensor.offset + start, buffer_start=low, buffer_end=high, raw=low == high)


def _number(bits: int, dtype: np.dtype[Any]) -> Any:
    """Integers and bools are Python's; the floating types keep their width as NumPy scalars."""
    if dtype.kind == "u":
        return bits
    if dtype.kind == "i":
        return bits - (bits >> (8 * dtype.itemsize - 1) << 8 * dtype.itemsize)
    return bool(bits) if dtype.kind == "b" else np.frombuffer(bits.to_bytes(8, "little"), dtype, 1)[0]


@functools.cache
def _dtype(code: int, bits: int) -> np.dtype[Any]:
    if (code, bits) in _OWN_DTYPES:
        return _OWN_DTYPES[code, bits]
    try:
        dtype: np.dtype[Any] = np.dtype(DTYPE_BY_CODE[code].name)
    except (KeyError, TypeError):
        dtype = np.dtype(f"V{max(bits // 8, 1)}")
    return dtype if dtype.itemsize == max(bits // 8, 1) else np.dtype(f"V{bits // 8}")


@functools.cache
def _enumerators(descriptor: str) -> dict[int, str]:
    """Where two names share a value, the first."""
    pairs = (pair.split("=") for pair in reversed(descriptor.split(",")))
    return {int(value) % 2**64: name for name, value in pairs}
