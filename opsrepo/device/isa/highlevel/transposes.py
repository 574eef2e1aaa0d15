"""The transposes of attention: between heads that are apart, [B, N, S, D], interleaved, and merged into H = N·D."""

from opsrepo.device.call import Call
from opsrepo.device.declarations import instruction
from opsrepo.device.isa.highlevel.composite import Composite, refuse
from opsrepo.device.isa.highlevel.forms import TMP, forms, supported
from opsrepo.device.isa.highlevel.lanewise import DST_SRC
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Index, Step
from opsrepo.device.values import BLOCK, LocalTensor, round_up

_SIDE = 16
"""Of the squares that the NZ format is made of."""
_MATRIX = "TRANSPOSE_ND2ND_ONLY"
_ARRANGEMENTS = {
    "TRANSPOSE_NZ2ND_0213": ("apart", "interleaved"),
    "TRANSPOSE_NZ2NZ_0213": ("apart", "interleaved"),
    "TRANSPOSE_NZ2NZ_012_WITH_N": ("merged", "apart"),
    "TRANSPOSE_NZ2ND_012_WITH_N": ("merged", "apart"),
    "TRANSPOSE_NZ2ND_012_WITHOUT_N": ("apart", "merged"),
    "TRANSPOSE_NZ2NZ_012_WITHOUT_N": ("apart", "merged"),
}
_INTERLEAVING = "TRANSPOSE_ND2NZ_WITH_INTLV"
_ON_950 = ("TRANSPOSE_ND2ND_021", "TRANSPOSE_ND2ND_102", "TRANSPOSE_ND2ND_210", _INTERLEAVING)
_WIDE = "int16 uint16 float16 int32 uint32 float32"
_PARAMETERS = f"{DST_SRC}, {TMP}, TransposeType transposeType, const ConfusionTransposeTiling& tiling"


def _sizes(call: Call) -> tuple[int, ...]:
    """B, N, S and D, or rows and columns, from where the toolkit's tiling has them. Some kernels fill it in."""
    kind, fields = call.transposeType, tuple(vars(call.tiling).values())
    if len(fields) == 4:
        # The first release's tiling is the shape itself.
        return fields
    if kind == _MATRIX:
        rows, columns, per_block = fields[1], fields[2], BLOCK // call.T.itemsize
        if fields[3:6] != (rows // _SIDE, rows, columns // per_block):
            raise refuse(call, f"tiling is not one for {rows:,} rows of {columns:,} {call.T} elements")
        call.check_range("param5, the blocks in a row,", fields[5], 0, 255)
        return rows, columns
    length = fields[4] if kind.endswith("0213") else _SIDE * fields[7 if kind == "TRANSPOSE_NZ2NZ_012_WITH_N" else 6]
    return fields[1], fields[2], length, fields[3]


def _places(api: Composite, tensor: LocalTensor, arrangement: str, is_nz: bool, sizes: tuple[int, ...]) -> Index:
    """Where each element of [B, N, S, D] lies. Rows are padded to 16 elements in either format."""
    b, n, s, d = sizes
    *outer, columns = {"apart": (b, n, s, d), "interleaved": (b, s, n, d), "merged": (b, s, n * d)}[arrangement]
    if is_nz:
        places = api.fractal(tensor, *outer, columns)
    else:
        places = api.grid(tensor, *outer, round_up(columns, _SIDE))[..., :columns]
    return places if arrangement == "apart" else places.reshape(b, s, n, d).swapaxes(1, 2)


def _take_work_space(api: Composite, length: int) -> None:
    """Two squares; or to interleave, a strip of as many squares as the tiling was given room for."""
    call, size = api.call, api.call.T.itemsize
    if not call.transposeType.endswith("0213"):
        api.fixed_work_bytes(2 * _SIDE**2 * size)
        return
    pitch = getattr(call.tiling, "param6", _SIDE**2) // _SIDE
    if not pitch:
        raise refuse(call, "tiling has room for no rows", "its tiling function was given too little work space")
    api.fixed_work_bytes(((_SIDE - 1) * pitch + min(pitch, length)) * size)


@instruction(
    *forms("Transpose", "typename T", _PARAMETERS),
    *forms("ConfusionTranspose", "typename T", _PARAMETERS),
    pipe=Pipe.V,
    dtypes=supported(_WIDE, ascend950=f"{_WIDE} bfloat16 int8 uint8"),
)
def confusion_transpose(call: Call) -> Step | None:
    api, kind = Composite(call), call.transposeType
    if kind in _ON_950 and call.soc.isa == "ascend950":
        return _permute(api, *tuple(vars(call.tiling).values())[:3])
    if call.T.name not in _WIDE.split():
        call.unsupported(f"{call.name} does not take {call.T} with {kind}")
    if kind != _MATRIX and kind not in _ARRANGEMENTS:
        call.unsupported(f"{call.name} with a tiling does not take {kind}")
    api.keeps_mask()
    sizes = _sizes(call)
    if kind == _MATRIX:
        return _transpose_matrix(api, *sizes[:2])
    if not all(sizes):
        raise refuse(call, f"shape {sizes} is empty")
    (before, after), (b, n, s, d) = _ARRANGEMENTS[kind], sizes
    # Whole squares are moved, with their padding.
    sizes = b, n, round_up(s, _SIDE), round_up(d, _SIDE) if after == "interleaved" else d
    origin = _places(api, call.srcTensor, before, True, sizes)
    target = _places(api, call.dstTensor, after, "2NZ" in kind, sizes)
    source = api.read(call.srcTensor, index=origin)
    api.write(call.dstTensor, index=target)
    api.spoil_padding(call.dstTensor, round_up(int(target.max()) + 1, _SIDE), target)
    _take_work_space(api, sizes[2])
    if api.on_a2 and (origin != target).any():
        api.needs_intact(source)
    if api.on_a2 and after == "merged" and n * d < _SIDE:
        message = f"{call.name} merges heads into rows of {n * d}, but the chip writes none of fewer than {_SIDE}"
        call.complain("truncated-count", message)
    return api.step(lambda x: x, exact=True)


def _permute(api: Composite, planes: int, rows: int, columns: int) -> Step | None:
    """The scene's digits are the order of the axes. The last interleaves pairs of rows, in strips of 16 columns."""
    call = api.call
    if call.transposeType != _INTERLEAVING:
        shape, axes = [planes, rows, columns], [*map(int, call.transposeType[-3:])]
    elif call.T.itemsize != 1 or rows % 2 or columns % BLOCK:
        raise refuse(call, f"shape ({rows}, {columns}) of {call.T} is not pairs of rows of bytes, in whole blocks")
    else:
        shape, axes = [rows // 2, 2, columns // _SIDE, _SIDE], [2, 0, 3, 1]
    api.needs_intact(api.read(call.srcTensor, *shape))
    api.write(call.dstTensor, *(shape[axis] for axis in axes))
    return api.step(lambda x: x.transpose(axes), flow=lambda marks: marks.transpose(axes), exact=True)


def _transpose_matrix(api: Composite, rows: int, columns: int) -> Step | None:
    call = api.call
    if not rows or not columns or rows % _SIDE or columns % _SIDE:
        raise refuse(call, f"shape ({rows}, {columns}) is not in multiples of {_SIDE}")
    source = api.read(call.srcTensor, rows, columns)
    api.write(call.dstTensor, columns, rows)
    if api.on_a2 and source.access.nbytes > _SIDE * BLOCK:
        # That takes more than one repeat.
        api.needs_intact(source)
    return api.step(lambda x: x.T, exact=True)
