"""Mmad: the product of L0A and L0B, into L0C.

Whole fractals are computed along M and N, so the padding of the result comes from the padding of the inputs. Along K
the padding is left out.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from opsrepo.device.call import Call
from opsrepo.device.core import Core
from opsrepo.device.declarations import enum, instruction, struct
from opsrepo.device.isa.cube import loads
from opsrepo.device.isa.cube.layouts import FRACTAL_BYTES, SIDE, c0_of, from_nz, from_zz, nz, to_nz, unpack_int4
from opsrepo.device.isa.cube.operands import cube_dtypes, is_950, placed, pointer_into, read, write
from opsrepo.device.isa.cube.product import Hf32, accumulate, product, product_marks, widen
from opsrepo.device.isa.cube.unit_flags import L0C_FRACTAL_BYTES, heed_unit_flag
from opsrepo.device.isa.operands import ceil_div
from opsrepo.device.memory.access import space_of
from opsrepo.device.memory.spaces import Space
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Access, Step, Strided
from opsrepo.device.values import BLOCK, INT4, Array, LocalTensor, round_up
from opsrepo.model.soc import KIB

_DECLARED_FIRST = loads

enum("HF32Mode", "ENABLE DISABLE", base="int32_t")
enum("HF32TransMode", "NEAREST_ZERO NEAREST_EVEN", base="int32_t")
struct(
    "MmadParams",
    """uint16_t m; uint16_t n; uint16_t k; bool isBias; int32_t fmOffset; bool enSsparse; bool enWinogradA;
    bool enWinogradB; uint8_t unitFlag; bool kDirectionAlign; bool cmatrixSource; bool cmatrixInitVal = true;
    bool disableGemv""",
    constructors=[
        "m n k isBias fmOffset enSsparse enWinogradA enWinogradB",
        "m n k unitFlag cmatrixSource cmatrixInitVal",
    ],
)

_COMMON = "int32:int8:int8 float32:float16:float16 float32:bfloat16:bfloat16 float32:float32:float32"
_FP8 = ("float8_e4m3fn", "float8_e5m2")
TYPES_OF_A2 = f"{_COMMON} int32:int4:int4"
TYPES_OF_950 = " ".join([_COMMON, "float32:hifloat8:hifloat8", *(f"float32:{a}:{b}" for a in _FP8 for b in _FP8)])
DTYPES = cube_dtypes(TYPES_OF_A2, of="T:U:S", on_950=TYPES_OF_950)
_OPERANDS = "const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter"
_SELF_ORDERING_SUMS = 10 * SIDE * SIDE
"""An Mmad with so many, not counting padding, is done with each before the next Mmad comes to it."""
_INDEX_BYTES = FRACTAL_BYTES // 4

Matrix = Callable[[Array], Array]


@instruction("void SetHF32Mode(HF32Mode mode)", "void SetHF32Mode(bool mode)", pipe=Pipe.S, dtypes=cube_dtypes())
def set_hf32(call: Call) -> None:
    call.set_registers(hf32=call.mode in (True, "ENABLE"))


@instruction(
    "void SetHF32TransMode(HF32TransMode mode)", "void SetHF32TransMode(bool mode)", pipe=Pipe.S, dtypes=cube_dtypes()
)
def set_hf32_rounding(call: Call) -> None:
    call.set_registers(hf32_ties_to_even=call.mode in (False, "NEAREST_EVEN"))


@instruction(
    "void SetMMRowMajor()",
    "void SetMMColumnMajor()",
    "void SetMMLayoutTransform(bool mmLayoutMode)",
    pipe=Pipe.S,
    dtypes=cube_dtypes(),
)
def set_direction(call: Call) -> None:
    """The order in which the fractals are computed changes only the speed."""


@instruction(
    f"template <typename T, typename U, typename S> void Mmad({_OPERANDS}, const MmadParams& mmadParams)",
    f"""template <typename T, typename U, typename S, typename V> void Mmad({_OPERANDS}, const LocalTensor<V>& bias,
    const MmadParams& mmadParams)""",
    pipe=Pipe.M,
    dtypes=DTYPES,
)
def mmad(call: Call) -> Step | None:
    given, bias = call.mmadParams, None
    if call.has("bias"):
        bias = placed(call, call.bias, Space.BIAS, Space.L0C)
        if call.V != call.T:
            call.unsupported(f"Mmad's bias is {call.V}, and must be {call.T} like its dst")
        if call.U == INT4 and space_of(bias) is Space.BIAS and bias.offset != Space.BIAS.start:
            call.unsupported("Mmad of int4 is not told where its bias is", "put that at the start of the bias table")
        given.cmatrixSource = space_of(bias) is Space.BIAS
    elif given.isBias:
        given.cmatrixInitVal = False
    return multiply(call, call.dst, call.fm, call.filter, given, bias)


def multiply(
    call: Call, dst: LocalTensor, fm: LocalTensor, weights: LocalTensor, given: Any, bias: LocalTensor | None = None
) -> Step | None:
    dst, fm, weights = placed(call, dst, Space.L0C), placed(call, fm, Space.L0A), placed(call, weights, Space.L0B)
    for name in "mnk":
        call.check_range(name, getattr(given, name), 0, 4095)
    if not given.m * given.n * given.k:
        return None
    if fm.dtype == INT4 and given.k % 2:
        call.complain("truncated-count", f"{call.name}'s k is {given.k:,}, and must be even for int4")
    is_sparse = call.name == "MmadWithSparse"
    is_vector = given.m == 1 and not is_sparse and not (is_950(call) and getattr(given, "disableGemv", False))
    rows, columns = round_up(given.m, SIDE), round_up(given.n, SIDE)
    left, left_matrix = _left(call, fm, given, is_vector)
    depth = round_up(given.k, 4) // 2 if is_sparse else given.k
    lanes, groups = BLOCK // weights.dtype.itemsize, ceil_div(depth, c0_of(weights.dtype))
    right = read(call, weights, nz(columns, groups * lanes, lanes, columns))
    to = nz(1 if is_vector else rows, columns, SIDE, rows)
    start, spread = _start(call, dst, bias, given, to)
    pairs = 2 if fm.dtype == INT4 else 1

    def matrices(a: Array, b: Array) -> tuple[Array, Array]:
        return left_matrix(a)[:, : given.k], from_nz(b, depth).T

    def flow(a: Array, b: Array, *earlier: Array) -> Array:
        marks = to_nz(product_marks(*matrices(a.repeat(pairs, -1), b.repeat(pairs, -1))), SIDE)
        return np.maximum(marks, spread(*earlier)) if earlier else marks

    target = write(call, dst, to, left, right, *filter(None, [start]), flow=flow)
    target.alignment = L0C_FRACTAL_BYTES
    heed_unit_flag(call, given.unitFlag, target)
    if given.m * given.n >= _SELF_ORDERING_SUMS:
        call.order_after.append(lambda core: core.drain(Pipe.M))
    hf32 = None
    if fm.dtype == np.float32 and call.register("hf32", False):
        hf32 = Hf32.on(call.soc, call.register("hf32_ties_to_even", True))
    values: Matrix = unpack_int4 if pairs == 2 else lambda plain: plain
    is_float, results = dst.dtype.kind == "f", target.load()

    def run(core: Core) -> None:
        a, b = matrices(values(left.load()), values(right.load()))
        if is_sparse:
            b = core.unit(_SparseIndices).spread(b, right)[: given.k]
        sums = product(a, b, hf32)
        if is_float:
            warn_of_nan(core, sums[: given.m, : given.n], fm=a[: given.m], filter=b[:, : given.n])
        if start is None:
            results[...] = to_nz(sums, SIDE)
        else:
            accumulate(spread(start.load()), to_nz(sums, SIDE), out=results)

    return run


def _left(call: Call, fm: LocalTensor, given: Any, is_vector: bool) -> tuple[Access, Matrix]:
    lanes, groups = BLOCK // fm.dtype.itemsize, ceil_div(given.k, c0_of(fm.dtype))
    rows, size = round_up(given.m, SIDE), SIDE * lanes
    if is_vector:
        return read(call, fm, ceil_div(given.k, 2) if fm.dtype == INT4 else given.k), lambda vector: vector[None]
    if is_950(call):
        return read(call, fm, nz(rows, groups * lanes, lanes, rows)), from_nz
    pitch = round_up(groups, 2) if given.kDirectionAlign and fm.dtype == np.float32 else groups
    return read(call, fm, Strided((rows // SIDE, groups, SIDE, lanes), (pitch * size, size, lanes, 1))), from_zz


def _start(
    call: Call, dst: LocalTensor, bias: LocalTensor | None, given: Any, to: Strided
) -> tuple[Access | None, Matrix]:
    """What the product is added to, and how that spreads over the result."""
    if given.cmatrixInitVal:
        if bias is not None or given.cmatrixSource:
            message = f"{call.name} starts from zero and ignores its bias, because cmatrixInitVal is true"
            call.complain("unsupported", message, "set cmatrixInitVal to false", severity="warning")
        return None, np.asarray
    if not given.cmatrixSource:
        if bias is not None and bias.offset != dst.offset:
            call.unsupported(f"{call.name} is not emulated with a bias in L0C that is not its dst")
        return read(call, dst, to), np.asarray
    # Only n values need exist. The columns beyond them are padding, whatever is added there.
    row = read(call, bias or pointer_into(Space.BIAS, "bias", dst.dtype, 0), given.n)
    return row, lambda values: to_nz(values[None], SIDE)


def warn_of_nan(core: Core, sums: Array, **inputs: Array) -> None:
    """Poison is NaN too, but a kernel may well multiply padding that it then drops."""
    # A NaN spoils a whole row or a whole column.
    if not np.isnan(sums[0].sum() + sums[:, 0].sum()):
        return
    for name, matrix in inputs.items():
        bits = matrix.view(f"u{matrix.itemsize}")
        if (np.isnan(widen(matrix)) & (bits != np.iinfo(bits.dtype).max)).any():
            core.complain(
                "nan", f"{core.plan.name}'s {name} holds NaN", "the chip may raise an exception", severity="warning"
            )


@dataclass
class _SparseIndices:
    """A memory beside L0B, with two bits for each of its bytes."""

    packed: Array = field(default_factory=lambda: np.zeros(64 * KIB // 4, np.uint8))

    def beside(self, l0b: Access) -> Array:
        return self.packed[(l0b.start - Space.L0B.start) // 4 :][: l0b.span // 4]

    def spread(self, dense: Array, l0b: Access) -> Array:
        """The full matrix. Of each four rows, an index picks one of the first three, and the next one of the last."""
        indices = self.beside(l0b)[:, None] >> np.arange(0, 8, 2, dtype=np.uint8) & 3
        picks = from_nz(indices.reshape(l0b.shape), len(dense)).T
        row, column = np.indices(dense.shape)
        full = np.zeros((2 * len(dense) + 1, dense.shape[1]), np.int8)
        np.add.at(full, (row // 2 * 4 + row % 2 + picks, column), dense)
        return full


@instruction(
    """template <typename T = int8_t, typename U = uint8_t> void LoadDataWithSparse(const LocalTensor<T>& dst,
    const LocalTensor<T>& src, const LocalTensor<U>& idx, const LoadData2DParams& loadDataParam)""",
    pipe=Pipe.MTE1,
    dtypes=cube_dtypes("int8:uint8", of="T:U", on_950=""),
)
def load_sparse(call: Call) -> Step | None:
    first, count = call.loadDataParam.startIndex, call.loadDataParam.repeatTimes
    weights, indices = (
        read(call, placed(call, tensor, Space.L1), Strided((count * size,), (1,), first * size))
        for tensor, size in ((call.src, FRACTAL_BYTES), (call.idx, _INDEX_BYTES))
    )
    dst, to = placed(call, call.dst, Space.L0B), Strided(weights.shape, (1,))
    target = write(call, dst, to, weights, indices, flow=lambda marks, more: np.maximum(marks, more.repeat(4)))

    def run(core: Core) -> None:
        target.store(weights.load())
        core.unit(_SparseIndices).beside(target)[:] = indices.load()

    return run


@instruction(
    """template <typename T = int32_t, typename U = int8_t> void MmadWithSparse(const LocalTensor<T>& dst,
    const LocalTensor<U>& fm, const LocalTensor<U>& filter, const MmadParams& mmadParams)""",
    pipe=Pipe.M,
    dtypes=cube_dtypes("int32:int8", of="T:U", on_950=""),
)
def mmad_sparse(call: Call) -> Step | None:
    return multiply(call, call.dst, call.fm, call.filter, call.mmadParams)
