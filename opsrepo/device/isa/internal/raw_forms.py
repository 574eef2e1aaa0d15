"""The toolkit's internal layer, which takes raw pointers where the public APIs take tensors.

Kernels call it although it is not documented. Each function issues the public instruction that it lies under.
"""

from opsrepo.device.declarations import raw_form
from opsrepo.device.isa.movement import copies, layout_copies
from opsrepo.device.isa.vector import (
    arithmetic,
    cast,
    compare,
    fill,
    fused,
    logic,
    moves,
    reductions,
    select,
    sorting,
    transposes,
)

_DECLARED_FIRST = (
    arithmetic, cast, compare, copies, fill, fused, layout_copies, logic, moves, reductions, select, sorting, transposes
)  # fmt: skip

_SAME_STEM = """Add Sub Mul Div Max Min And Or AddRelu SubRelu FusedMulAdd FusedMulAddRelu MulAddDst Adds Muls Maxs Mins
    ShiftLeft ShiftRight LeakyRelu Relu Exp Ln Abs Reciprocal Rsqrt Sqrt Not Axpy Cast AddReluCast SubReluCast
    Duplicate Copy Brcb BlockReduceSum BlockReduceMax BlockReduceMin PairReduceSum RepeatReduceSum WholeReduceSum
    WholeReduceMax WholeReduceMin GetCmpMask SetCmpMask"""
for _name in _SAME_STEM.split():
    raw_form(f"{_name}Impl", _name)

_IN, _OUT, _WITHIN = (
    rf"\(const {dst}Tensor<T>& dst, const {src}Tensor<T>& src, "
    for dst, src in (("Local", "Global"), ("Global", "Local"), ("Local", "Local"))
)
_PLAIN = r"const DataCopyParams& repeatParams\)"
raw_form("DataCopyGM2UBImpl", "DataCopy", _IN + _PLAIN)
raw_form("DataCopyUB2GMImpl", "DataCopy", _OUT + _PLAIN)
raw_form("DataCopyUB2UBImpl", "DataCopy", _WITHIN + _PLAIN)
raw_form("DataCopyGM2UBND2NZImpl", "DataCopy", _IN + "const Nd2NzParams")
raw_form("DataCopyUB2GMNZ2NDImpl", "DataCopy", "Nz2NdParamsFull")
raw_form("DataCopyPadGm2UBImpl", "DataCopyPad", _IN)
raw_form("DataCopyPadUB2GMImpl", "DataCopyPad", _OUT)
raw_form("VcmpvImpl", "Compare", " dst,")
raw_form("VcmpImpl", "Compare", r"\(const LocalTensor<T>& src0")
raw_form("VcmpvsImpl", "CompareScalar")
raw_form("VselImpl", "Select", "selMode,")
raw_form("TransposeImpl", "Transpose", r" src\)")
raw_form("Sort32Impl", "Sort32")
