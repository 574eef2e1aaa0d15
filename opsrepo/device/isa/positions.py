"""Where tensors live."""

from opsrepo.device.declarations import enum

_POSITION = enum(
    "TPosition",
    "GM A1 A2 B1 B2 C1 C2 CO1 CO2 VECIN VECOUT VECCALC LCM=VECCALC SPM SHM=SPM TSCM C2PIPE2GM C2PIPE2LOCAL MAX",
)
POSITIONS = {value: name for name, value in reversed(_POSITION.values.items())}
UB_POSITIONS = ("VECIN", "VECOUT", "VECCALC")

enum("CacheMode", "CACHE_MODE_DISABLE CACHE_MODE_NORMAL CACHE_MODE_LAST CACHE_MODE_PERSISTENT=4")
enum("CacheRwMode", "READ=1 WRITE RW")
