"""What a tiling function decides, and the layout of the data that it hands to the kernel."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Tiling:
    key: int
    block_dim: int
    """0 if the function set none."""
    data: bytes
    workspace_sizes: tuple[int, ...]
    """Empty if the function asked for none. The system workspace is included only if it was asked for."""
    schedule_mode: int = 0
    local_memory_size: int = 0
    need_atomic: bool = False
    """Outputs that have an InitValue are filled before the launch only if this is set."""
    tiler_variants: int = 0
    """How many answers the matmul tiler can give to what this tiling asked it. 0 if it asked nothing."""
    views_read: tuple[int, ...] = ()
    """The inputs whose strides it asked for, counted among the tensors that were given."""

    @property
    def workspace_bytes(self) -> int:
        return sum(self.workspace_sizes)


@dataclass(frozen=True)
class TilingField:
    name: str
    type: "str | TilingStruct"
    """A fixed-width C++ name such as uint32_t, or a nested struct."""
    offset: int
    length: int
    """0 unless the field is an array."""


@dataclass(frozen=True)
class TilingStruct:
    """A BEGIN_TILING_DATA_DEF class. Numbers are naturally aligned, nested structs to 8 bytes; nothing pads the end."""

    name: str
    size: int
    fields: tuple[TilingField, ...]

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "TilingStruct":
        fields = (
            TilingField(**{**f, "type": f["type"] if isinstance(f["type"], str) else cls.from_json(f["type"])})
            for f in data["fields"]
        )
        return cls(data["name"], data["size"], tuple(fields))
