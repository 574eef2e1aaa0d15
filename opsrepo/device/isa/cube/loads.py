"""LoadData and LoadDataWithTranspose in two dimensions: whole fractals, into L0A, L0B or L1."""

from typing import Any

import numpy as np

from opsrepo.device.call import Call
from opsrepo.device.declarations import instruction, struct, verbatim
from opsrepo.device.isa.cube.layouts import FRACTAL_BYTES, SIDE, c0_of, from_nz, pack_int4, to_nz, unpack_int4
from opsrepo.device.isa.cube.operands import cube_dtypes, is_950, is_four_bits, move, placed, read, take_route, write
from opsrepo.device.memory.access import space_of
from opsrepo.device.memory.spaces import Space
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Step, Strided
from opsrepo.device.values import BLOCK, INT4, Array, GlobalTensor, Tensor

struct(
    "LoadData2DParams",
    """uint16_t startIndex; uint16_t dstGap; uint16_t srcStride; bool ifTranspose; uint8_t repeatTimes; uint8_t sid;
    uint8_t addrMode""",
    constructors=["startIndex repeatTimes srcStride sid dstGap ifTranspose addrMode"],
)
verbatim("using LoadData2dParams = LoadData2DParams;")
struct(
    "LoadData2DParamsV2",
    """uint32_t mStartPosition; uint32_t kStartPosition; uint16_t mStep; uint16_t kStep; int32_t srcStride;
    uint16_t dstStride; bool ifTranspose; uint8_t sid""",
)
_SQUARES = "startIndex repeatTimes srcStride dstGap dstFracGap"
_SQUARE_FIELDS = "uint16_t startIndex; uint8_t repeatTimes; uint16_t srcStride; uint16_t dstGap; uint16_t dstFracGap"
struct(
    "LoadData2dTransposeParams", f"{_SQUARE_FIELDS}; uint8_t addrMode", constructors=[_SQUARES, f"{_SQUARES} addrMode"]
)
struct(
    "LoadData2dTransposeParamsV2",
    f"{_SQUARE_FIELDS}; uint16_t srcFracGap; uint8_t addrMode",
    constructors=[f"{_SQUARES} srcFracGap", f"{_SQUARES} srcFracGap addrMode"],
)

L0 = (Space.L0A, Space.L0B)
_FROM_L1 = "const LocalTensor<T>& dst, const LocalTensor<T>& src"
_FROM_GM = "const LocalTensor<T>& dst, const GlobalTensor<T>& src"


def _operands(call: Call) -> tuple[Tensor, Tensor]:
    if isinstance(call.src, GlobalTensor):
        return placed(call, call.dst, Space.L1, *L0), call.src
    return placed(call, call.dst, *L0), placed(call, call.src, Space.L1)


def load_fractals(call: Call, dst: Tensor, src: Tensor, given: Any, is_descending: bool = False) -> Step | None:
    repeats, lanes = given.repeatTimes, BLOCK // dst.dtype.itemsize
    size, turns = SIDE * lanes, given.ifTranspose and space_of(src) is Space.L1
    if given.ifTranspose and (not turns or lanes != SIDE):
        message = f"{call.name}'s ifTranspose works only on 16-bit elements that come from L1"
        if turns and dst.dtype != INT4:
            call.unsupported(message, "use LoadDataWithTranspose")
        call.complain("unsupported", message, "the data is loaded as it is", severity="warning")
        turns = False
    first = given.startIndex - is_descending * max(repeats - 1, 0) * given.srcStride
    origin = Strided((repeats, SIDE, lanes), (given.srcStride * size, lanes, 1), first * size)
    to = Strided((repeats, SIDE, lanes), ((given.dstGap + 1) * size, lanes, 1))
    if turns or is_descending:
        return move(call, dst, to, src, origin, lambda each: each.swapaxes(1, 2) if turns else each[::-1])
    return move(call, dst, to, src, origin)


@instruction(
    *(
        f"template <typename T> void LoadData({ends}, const LoadData2DParams& loadDataParams)"
        for ends in (_FROM_L1, _FROM_GM)
    ),
    pipe=Pipe.MTE1,
    dtypes=cube_dtypes("int4 int8 uint8 int16 uint16 float16 bfloat16 int32 uint32 float32", on_950="*"),
)
def load_2d(call: Call) -> Step | None:
    (dst, src), given = _operands(call), call.loadDataParams
    if is_950(call):
        _check_means_the_same_on_950(call, space_of(dst), given)
    return load_fractals(call, dst, src, given, is_descending=bool(given.addrMode) and space_of(dst) is Space.L1)


def _check_means_the_same_on_950(call: Call, target: Space, given: Any) -> None:
    """The toolkit turns these parameters into a window, which does not always hold the documented fractals."""
    differences = {
        "multiplies startIndex by srcStride": given.startIndex and given.srcStride != 1,
        "ignores startIndex when it transposes": given.startIndex and given.ifTranspose and target is Space.L0B,
        "takes srcStride for a count of fractals too": target is Space.L1 and given.srcStride != 1,
        "ignores addrMode": target is Space.L1 and given.addrMode,
    }
    for what, applies in differences.items():
        if applies and given.repeatTimes:
            message = f"on {call.soc.name}, LoadData into {target} with LoadData2DParams {what}"
            call.unsupported(message, "use LoadData2DParamsV2")


@instruction(
    *(
        f"template <typename T> void LoadData({ends}, const LoadData2DParamsV2& window)"
        for ends in (_FROM_L1, _FROM_GM)
    ),
    pipe=Pipe.MTE1,
    dtypes=cube_dtypes("", on_950="*"),
)
def load_window(call: Call) -> Step | None:
    """A part of an Nz matrix, or of its transpose, as another Nz matrix."""
    (dst, src), given, c0 = _operands(call), call.window, BLOCK // call.T.itemsize
    size, rows, turns = SIDE * c0, SIDE * given.mStep, given.ifTranspose and space_of(src) is Space.L1
    call.check_range("mStep", given.mStep, 0, 255)
    call.check_range("kStep", given.kStep, 0, 255)
    if given.srcStride < 0 or (turns and is_four_bits(call.T)):
        call.unsupported("LoadData is not emulated with a negative srcStride, nor to transpose 4-bit elements")
    first = (given.kStartPosition * given.srcStride + given.mStartPosition) * size
    origin = Strided((given.kStep, rows, c0), (given.srcStride * size, c0, 1), first)
    if not turns:
        return move(call, dst, Strided(origin.shape, (given.dstStride * size, c0, 1)), src, origin)
    if rows % c0 or given.kStep * c0 % SIDE:
        name = "mStep" if rows % c0 else "kStep"
        call.unsupported(f"LoadData transposes {call.T} in pairs of fractals, so its {name} must be even")
    to = Strided((rows // c0, given.kStep * c0, c0), (given.dstStride * size, c0, 1))
    return move(call, dst, to, src, origin, lambda groups: to_nz(from_nz(groups).T, c0))


def load_squares(call: Call, dst: Tensor, src: Tensor, given: Any) -> Step | None:
    """A square is one fractal, two side by side for 32 bits, or several one below the other."""
    c0, lanes = c0_of(dst.dtype), BLOCK // dst.dtype.itemsize
    parts, size = max(c0 // SIDE, SIDE // c0), FRACTAL_BYTES // dst.dtype.itemsize
    shape, is_int4 = (given.repeatTimes, parts, SIDE, lanes), dst.dtype == INT4
    if space_of(dst) is Space.L0A and (is_int4 or is_950(call)):
        call.unsupported(f"{call.name} loads {dst.dtype} only into L0B on {call.soc.name}")
    if hasattr(given, "srcFracGap") and (not is_950(call) or dst.dtype.itemsize == 4):
        call.unsupported(f"{call.name} with a srcFracGap is emulated only on ascend950, for 8 and 16 bits")
    # The second form counts in fractals, and its squares may have gaps.
    unit, gap = (size, given.srcFracGap) if hasattr(given, "srcFracGap") else (parts * size, 0)
    origin = Strided(shape, (given.srcStride * unit, (gap + 1) * size, lanes, 1), given.startIndex * unit)
    to = Strided(shape, ((given.dstGap + 1) * size, (given.dstFracGap + 1) * size, lanes, 1))

    def turn(squares: Array) -> Array:
        if c0 < SIDE:
            return to_nz(from_nz(squares).swapaxes(1, 2), c0)
        return squares.reshape(-1, c0, c0).swapaxes(1, 2).reshape(squares.shape)

    if not is_int4 or not to.count:
        return move(call, dst, to, src, origin, turn)
    take_route(call, dst, src)
    source = read(call, src.view(np.uint8), origin)
    target = write(
        call, dst.view(np.uint8), to, source, flow=lambda marks: turn(marks.repeat(2, -1)).reshape(-1, 2).max(-1)
    )
    return lambda core: target.store(pack_int4(turn(unpack_int4(source.load()))))


@instruction(
    *(
        f"""template <typename T> void LoadDataWithTranspose({_FROM_L1},
        const LoadData2dTransposeParams{form}& loadDataParams)"""
        for form in ("", "V2")
    ),
    pipe=Pipe.MTE1,
    dtypes=cube_dtypes("int4 int8 uint8 float16 bfloat16 int32 uint32 float32"),
)
def load_transposed(call: Call) -> Step | None:
    return load_squares(call, *_operands(call), call.loadDataParams)
