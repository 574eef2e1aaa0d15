"""A case as a file lists it, before it is matched with an operator's definition."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from opsrepo.model.dtype import DType, dtype_named
from opsrepo.model.errors import UsageError
from opsrepo.model.formats import format_named
from opsrepo.model.tensor import MAX_RANK
from opsrepo.verify.case_files.soc_series import SocSeries
from opsrepo.verify.cases.values import Values

MAX_CASES = 100_000
Shape = tuple[int, ...]


@dataclass(frozen=True)
class ListedTensor:
    dtype: DType
    shape: Shape | None
    """None for an output whose shape is to be inferred."""
    format: str = "ND"
    original_shape: Shape | None = None
    values: Values = field(default_factory=Values)
    data_file: Path | None = None
    name: str = ""


@dataclass(frozen=True)
class ListedTolerance:
    """None keeps the dtype's default."""

    rtol: float | None = None
    atol: float | None = None
    outliers: float = 0


@dataclass(frozen=True)
class ListedCase:
    name: str
    place: str
    """For messages: the file, and the line or number of the case."""
    operator: str
    inputs: Sequence[Sequence[ListedTensor]]
    """An entry has no tensor for an absent optional, and may have several for a list."""
    outputs: Sequence[Sequence[ListedTensor]]
    attributes: Mapping[str, Any] = field(default_factory=dict)
    tolerances: Sequence[ListedTolerance] = ()
    """By output. The last serves the rest."""
    threshold: tuple[float, float] | None = None
    """msopst's: the error that makes an element wrong, and the share of wrong ones that fails the case."""
    is_msopst: bool = False
    expectation: str = ""
    """msopst's FILE.py:FUNCTION."""
    expects_failure: bool = False
    skipped: str = ""
    """Why it is not to be run."""
    socs: SocSeries = field(default_factory=SocSeries)
    family: str = ""
    """The name in the file, if that stands for several cases."""


def read_shape(value: Any) -> Shape:
    extents = value if isinstance(value, list) else [value]
    whole = all(is_number(each) and 0 <= each < 2**63 and each == int(each) for each in extents)
    if not whole or len(extents) > MAX_RANK or math.prod(max(int(each), 1) for each in extents) >= 2**63:
        raise UsageError(f"{value!r:.80} is no shape: it needs at most {MAX_RANK} whole numbers, none negative.")
    return tuple(map(int, extents))


def read_dtype(value: Any) -> DType:
    return dtype_named(str(value)[:80])


def read_format(value: Any) -> str:
    return format_named(str(value or "ND"))


def as_list(value: Any) -> list[Any]:
    """Files give one value for a list of one, and none for an empty list."""
    return value if isinstance(value, list) else [] if value is None else [value]


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)
