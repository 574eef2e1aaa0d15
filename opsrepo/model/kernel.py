"""What one built kernel library holds. It is stored beside the library, in packages too."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

from opsrepo.model.errors import UsageError
from opsrepo.model.finding import Finding
from opsrepo.model.soc import Soc
from opsrepo.model.tiling_key import INVALID_KEY, KeyLayout

KERNEL_INFO_FORMAT = 1
HOST_CODE = "host-code"
CUBE_CODE_PRESENT = "present"
"""What a program's kernel says if it has code for cube cores. Else it says why not, or nothing if it needs none."""
_LISTED_KEYS = 16
_CORES_PER_BLOCK = {"AIC_ONLY": (1, 0), "MIX_AIC_1_0": (1, 0), "MIX_AIC_1_1": (1, 1), "MIX_AIC_1_2": (1, 2)}


def cores_per_block(soc: Soc, kernel_type: str | None) -> tuple[int, int]:
    """How many cube cores and vector cores each block starts. A core with both units counts as a vector core."""
    return (0, 1) if soc.unified_cores else _CORES_PER_BLOCK.get(kernel_type or "", (0, 1))


class Place(NamedTuple):
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


@dataclass(frozen=True)
class KernelInfo:
    source: str
    """The entry function's file, relative to the repository."""
    keys: tuple[int, ...]
    line: int = 1
    function: str = ""
    column: str = ""
    """The dtypes that this library serves, as `describe_column` words them."""
    layout: KeyLayout | None = None
    """None unless the operator uses tiling-key templates."""
    kernel_types: Mapping[int, str] = field(default_factory=dict)
    keys_at: Place | None = None
    """Where the source says which keys exist; None if it names none."""
    host_code: tuple[Finding, ...] = ()
    """What the chip's compiler would refuse in it. The files are relative to the repository."""

    def kernel_type(self, key: int) -> str | None:
        """AIV_ONLY, MIX_AIV_1_0 and so on; None where the source leaves it to the compiler."""
        return self.kernel_types.get(key)

    def describe_key(self, key: int) -> str:
        return f"{key} ({self.layout.describe(key)})" if self.layout else str(key)

    def missing_key_finding(self, key: int) -> Finding:
        if key == INVALID_KEY and self.layout:
            chosen = f"the invalid key {key:#x}"
            declared = "; ".join(f"{f.name}: {f.values}" for f in self.layout.fields if f.kind == "uint")
            fix = f"GET_TPL_TILING_KEY returns it for a value that ASCENDC_TPL_UINT_DECL does not list ({declared})"
        else:
            chosen = f"key {self.describe_key(key)}"
            if self.layout:
                fix = "add these values to ASCENDC_TPL_SEL, or make tiling choose a key that exists"
            else:
                fix = f"add a TILING_KEY_IS({key}) branch to the kernel, or make tiling choose a key that exists"
        details = [f"dtypes: {self.column}"] if self.column else []
        details.append("keys that exist:" if self.keys else "no key exists for these dtypes")
        details += [f"  {self.describe_key(existing)}" for existing in self.keys[:_LISTED_KEYS]]
        if len(self.keys) > _LISTED_KEYS:
            details.append(f"  and {len(self.keys) - _LISTED_KEYS} more")
        file, line = self.keys_at or (self.source, self.line)
        message = f"tiling chose {chosen}, for which {self.function or 'the operator'} has no kernel"
        return Finding(file, line, "error", "tiling-key", message, (*details, f"fix: {fix}"))

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "KernelInfo":
        if data["format"] > KERNEL_INFO_FORMAT:
            raise UsageError("a kernel was built by a newer opsrepo. Upgrade opsrepo, or rebuild the package.")
        return cls(
            source=data["source"],
            keys=tuple(data["keys"]),
            line=data["line"],
            function=data["function"],
            column=data["column"],
            layout=None if data["layout"] is None else KeyLayout.from_json(data["layout"]),
            kernel_types={int(key): name for key, name in data["kernel_types"].items()},
            keys_at=None if data["keys_at"] is None else Place(*data["keys_at"]),
            host_code=tuple(map(Finding.from_json, data.get("host_code", ()))),
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "format": KERNEL_INFO_FORMAT,
            **{name: value for name, value in vars(self).items() if name != "host_code"},
            "keys": list(self.keys),
            "layout": self.layout.to_json() if self.layout else None,
            "kernel_types": {str(key): name for key, name in self.kernel_types.items()},
            "keys_at": list(self.keys_at) if self.keys_at else None,
            **({"host_code": [asdict(each) for each in self.host_code]} if self.host_code else {}),
        }


@dataclass(frozen=True)
class Instance:
    """The kernel that one key runs."""

    key: int
    template_arguments: tuple[str, ...] = ()
    kernel_type: str | None = None
    tiling_struct: str | None = None


@dataclass(frozen=True)
class KernelPlan:
    """What to build from a kernel's source for one column."""

    entry: Place
    instances: tuple[Instance, ...]
    layout: KeyLayout | None = None
    keys_at: Place | None = None
    default_struct: str | None = None
    conditional_structs: tuple[tuple[str, str], ...] = ()
    """REGISTER_TILING_FOR_TILINGKEY: a condition on TILING_KEY_VAR, and the struct for keys that meet it."""
    needs_constant_key: bool = False
    """The source means something different under each key, so each is compiled apart."""
