"""The dtype that operands of several dtypes share, as in PyTorch. runtime/opdev/type_rules.py has the exceptions."""

from collections.abc import Collection

from opsrepo.model.dtype import DTYPE_BY_NAME, DTYPES, DType

BOOL, INTEGER, FLOATING, COMPLEX = range(4)
_PREFIXES = {BOOL: ("bool",), INTEGER: ("int", "uint"), FLOATING: ("float", "bfloat"), COMPLEX: ("complex",)}
KINDS = {dtype: kind for kind, prefixes in _PREFIXES.items() for dtype in DTYPES if dtype.name.startswith(prefixes)}


def promote(dtypes: Collection[DType]) -> DType | None:
    """The narrowest type of the highest kind present that holds all of that kind."""
    if (kind := max((KINDS[dtype] for dtype in dtypes if dtype in KINDS), default=None)) is None:
        return next(iter(dtypes)) if len(set(dtypes)) == 1 else None
    highest = {dtype for dtype in dtypes if KINDS.get(dtype) == kind}
    widest = max(highest, key=lambda dtype: (dtype.bits, dtype.name.startswith("u")))
    if kind == COMPLEX:
        parts = [2 * dtype.bits for dtype in dtypes if KINDS.get(dtype) == FLOATING]
        return DTYPE_BY_NAME[f"complex{max([widest.bits, *parts])}"]
    if widest.name.startswith("uint") and any(dtype.name.startswith("int") for dtype in highest):
        return DTYPE_BY_NAME.get(f"int{2 * widest.bits}")
    ties = sum(dtype.bits == widest.bits for dtype in highest)
    return DTYPE_BY_NAME.get(f"float{2 * widest.bits}") if ties > 1 else widest
