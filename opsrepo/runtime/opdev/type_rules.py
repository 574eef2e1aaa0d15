"""op::PromoteType and op::CanCast. Both follow PyTorch, with the differences that CANN documents."""

from opsrepo.model import promotion
from opsrepo.model.dtype import DTYPE_BY_NAME, UNDEFINED, DType
from opsrepo.model.promotion import FLOATING, KINDS

_KNOWN = {dtype for dtype, kind in KINDS.items() if dtype.bits >= (16 if kind == FLOATING else 8)}
_MIXING = _KNOWN - {DTYPE_BY_NAME[name] for name in ("uint16", "uint32", "uint64")}
"""The others combine only with themselves."""


def promote(first: DType, second: DType) -> DType:
    """`undefined` if there is no common type."""
    common = promotion.promote((first, second)) if first == second or {first, second} <= _MIXING else None
    return common or UNDEFINED


def can_cast(source: DType, target: DType) -> bool:
    """A result may go to an output of its own kind, or of a later one: bool, integer, floating, complex."""
    return KINDS[source] <= KINDS[target] if {source, target} <= _KNOWN else source == target != UNDEFINED
