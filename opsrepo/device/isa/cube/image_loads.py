"""LoadData in three dimensions. It unfolds an NC1HWC0 image into a matrix, and loads a window of that.

The matrix has a row for each place of the filter, and a column for each channel and tap. With a filter of one tap, it
is the image itself, read as an Nz matrix.
"""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numpy as np

from opsrepo.device.call import Call
from opsrepo.device.declarations import enum, instruction, struct, verbatim
from opsrepo.device.isa.cube.layouts import SIDE, c0_of, from_nz, padded, to_nz, to_zz
from opsrepo.device.isa.cube.loads import L0
from opsrepo.device.isa.cube.operands import cube_dtypes, is_950, placed, read, write
from opsrepo.device.isa.operands import ceil_div
from opsrepo.device.memory.access import FRESH, space_of
from opsrepo.device.memory.spaces import Space
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Access, Index, Step, Strided
from opsrepo.device.values import BLOCK, INT4, Array, LocalTensor, round_up

enum("FmatrixMode", "FMATRIX_LEFT FMATRIX_RIGHT")
struct("IsResetLoad3dConfig", "bool isSetFMatrix = true; bool isSetPadding = true")
verbatim("inline constexpr IsResetLoad3dConfig IS_RESER_LOAD3D_DEFAULT_CONFIG = {true, true};")

_SIZES = ("l1H", "l1W", "channelSize", "kExtension", "mExtension", "kStartPt", "mStartPt")
_FILTER = ("strideW", "strideH", "filterW", "filterH", "dilationFilterW", "dilationFilterH")
_FIELDS = [
    *(f"uint16_t {name}" for name in _SIZES),
    *(f"uint8_t {name} = 1" for name in _FILTER),
    *("bool enTranspose", "bool enSmallK", "T padValue"),
    *("bool filterSizeW = false", "bool filterSizeH = false", "bool fMatrixCtrl = false"),
]
_NAMES = [field.split()[1] for field in _FIELDS]
struct(
    "LoadData3DParamsV2",
    "; ".join(["uint8_t padList[4]", *_FIELDS]),
    template="template <typename T>",
    members=f"""LoadData3DParamsV2() = default;
    LoadData3DParamsV2(const uint8_t pads[4], {", ".join(field.replace(" = 1", "") for field in _FIELDS)})
        : padList{{pads[0], pads[1], pads[2], pads[3]}}, {", ".join(f"{name}({name})" for name in _NAMES)} {{}}""",
)
struct(
    "LoadData3DParamsV2Pro",
    """uint16_t channelSize; bool enTranspose; bool enSmallK; bool filterSizeW; bool filterSizeH; bool fMatrixCtrl;
    uint64_t extConfig; uint64_t filterConfig = 0x10101010101""",
)
_REPEAT = "uint16_t repeatStride; uint8_t repeatTime = 1; uint8_t repeatMode"
struct("LoadDataRepeatParam", f"{_REPEAT}; uint8_t reserved", constructors=["repeatStride repeatTime repeatMode"])
struct("LoadDataRepeatParamWithStride", f"{_REPEAT}; uint16_t dstStride")

WINDOW_PARAMETERS = """uint16_t kExtension, uint16_t mExtension, uint16_t kStartPt, uint16_t mStartPt, uint8_t strideW,
    uint8_t strideH, uint8_t filterW, uint8_t filterH, uint8_t dilationFilterW, uint8_t dilationFilterH,
    bool filterSizeW, bool filterSizeH, bool enTranspose, bool fMatrixCtrl, uint16_t channelSize"""
"""Of the forms on raw pointers."""
_ENDS = "const LocalTensor<T>& dst, const LocalTensor<T>& src"
_CONFIGURED = """template <typename T, const IsResetLoad3dConfig& defaultConfig = IS_RESER_LOAD3D_DEFAULT_CONFIG,
    typename U = PrimT<T>>"""
_ELEMENTS = "int8 uint8 float16 bfloat16 int32 uint32 float32"
_DTYPES = cube_dtypes(f"int4 {_ELEMENTS}", on_950=f"{_ELEMENTS} float8_e4m3fn float8_e5m2")
_IMAGES = ("left_image", "right_image")
"""The registers that hold an image's width, its height, and its left, right, top and bottom padding."""

Unfold = Callable[[Array, Any], Array]
"""Gives the window from what was read, and the value of the image's padding."""


@instruction(
    "void SetFmatrix(uint16_t l1H, uint16_t l1W, const uint8_t padList[4], FmatrixMode fmatrixMode)",
    pipe=Pipe.S,
    dtypes=cube_dtypes(),
)
def set_image(call: Call) -> None:
    call.set_registers(**{_IMAGES[call.fmatrixMode == "FMATRIX_RIGHT"]: (call.l1W, call.l1H, *call.padList)})


def _padding_bytes(value: Any, dtype: np.dtype[Any]) -> bytes:
    return (np.array(value).astype(dtype).tobytes() * (2 if dtype.itemsize == 1 else 1)).ljust(4, b"\0")


@instruction("template <typename T> void SetLoadDataPaddingValue(T padValue)", pipe=Pipe.S, dtypes=cube_dtypes())
def set_padding(call: Call) -> None:
    call.set_registers(image_padding=_padding_bytes(call.padValue, call.T))


@instruction("void SetLoadDataBoundary(uint32_t boundaryValue)", pipe=Pipe.S, dtypes=cube_dtypes(on_950=""))
def set_boundary(call: Call) -> None:
    if call.boundaryValue:
        call.check_range("boundaryValue", call.boundaryValue, 1024, call.soc.l1_bytes)
    call.set_registers(image_boundary=call.boundaryValue)


@instruction(
    "void SetLoadDataRepeat(const LoadDataRepeatParam& repeatParams)",
    "void SetLoadDataRepeatWithStride(const LoadDataRepeatParamWithStride& repeatParams)",
    pipe=Pipe.S,
    dtypes=cube_dtypes(),
)
def set_repeat(call: Call) -> None:
    given = call.repeatParams
    call.check_range("repeatMode", given.repeatMode, 0, 1)
    repeat = given.repeatStride, given.repeatTime, given.repeatMode
    call.set_registers(image_repeat=repeat, image_dst_stride=getattr(given, "dstStride", 0))


@instruction(
    f"{_CONFIGURED} void LoadData({_ENDS}, const LoadData3DParamsV2<U>& image)", pipe=Pipe.MTE1, dtypes=_DTYPES
)
@instruction(
    f"{_CONFIGURED} void LoadDataWithStride({_ENDS}, const LoadData3DParamsV2<U>& image)",
    pipe=Pipe.MTE1,
    dtypes=cube_dtypes("", on_950=f"{_ELEMENTS} float8_e4m3fn float8_e5m2"),
)
def load_3d(call: Call) -> Step | None:
    given = call.image
    settings: dict[str, Any] = {}
    if call.defaultConfig.isSetFMatrix:
        settings["left_image"] = (given.l1W, given.l1H, *given.padList)
    if call.defaultConfig.isSetPadding:
        settings["image_padding"] = _padding_bytes(given.padValue, call.T)
    call.assume_registers(**settings)
    call.set_registers(**settings)
    if call.name == "LoadDataWithStride":
        given.dstStride = call.register("image_dst_stride", 0)
    elif is_950(call):
        given.dstStride = ceil_div(given.kExtension if given.enTranspose else given.mExtension, SIDE)
    return load_image(call, placed(call, call.dst, *L0), placed(call, call.src, Space.L1), given)


@instruction(
    f"template <typename T> void LoadData({_ENDS}, const LoadData3DParamsV2Pro& packedImage)",
    pipe=Pipe.MTE1,
    dtypes=_DTYPES,
)
def load_3d_packed(call: Call) -> Step | None:
    given = call.packedImage
    window = {name: given.extConfig >> 16 * at & 0xFFFF for at, name in enumerate(_SIZES[3:])}
    taps = {name: given.filterConfig >> 8 * at & 0xFF for at, name in enumerate(_FILTER)}
    unpacked = SimpleNamespace(**vars(given), **window, **taps)
    if is_950(call):
        unpacked.dstStride = call.register("image_dst_stride", 0)
    return load_image(call, placed(call, call.dst, *L0), placed(call, call.src, Space.L1), unpacked)


def load_image(call: Call, dst: LocalTensor, src: LocalTensor, given: Any) -> Step | None:
    """What the window leaves of its edge fractals is undefined."""
    to_l0b = space_of(dst) is Space.L0B
    turns = to_l0b or given.enTranspose
    if turns and (dst.dtype == INT4 or (dst.dtype.itemsize == 1 and not is_950(call))):
        call.unsupported(f"{call.name} in three dimensions cannot transpose {dst.dtype}, as it always does into L0B")
    _check_image(call, dst, given)
    if dst.dtype == INT4:
        dst, src = dst.view(np.uint8), src.view(np.uint8)
        for name in ("channelSize", "kStartPt", "kExtension"):
            setattr(given, name, ceil_div(getattr(given, name), 2))
    c0 = BLOCK // dst.dtype.itemsize
    image = call.register(_IMAGES[given.fMatrixCtrl], ())
    if not image:
        call.unsupported(f"{call.name} takes the image's shape from SetFmatrix, which was not called")
    given.filterW, given.filterH = given.filterW + 256 * given.filterSizeW, given.filterH + 256 * given.filterSizeH
    rows, columns = _window(call, given, c0)
    if not all((len(rows), len(columns), *image[:2], given.channelSize, given.filterW, given.filterH)):
        return None
    if given.kStartPt % c0:
        call.complain("misaligned", f"{call.name}'s kStartPt is {given.kStartPt:,}, which is not whole blocks")
    source, unfold = _plain(call, src, given, image, rows, columns) or _unfolded(call, src, given, image, rows, columns)
    height, width = (len(columns), len(rows)) if turns else (len(rows), len(columns))
    to, fold = _folded(height, width, c0, given, is_zz=not to_l0b and not is_950(call), turns=turns)
    padding = np.frombuffer(call.register("image_padding", bytes(4)), dst.dtype, 1)[0]
    poison = np.full(dst.dtype.itemsize, call.context.poison, np.uint8).view(dst.dtype)[0]

    def arrange(elements: Array, padding: Any, undefined: Any) -> Array:
        window = padded(unfold(elements, padding), len(rows), len(columns), undefined)
        return fold(window.T if turns else window, undefined)

    target = write(call, dst, to, source, flow=lambda marks: arrange(marks, 0, FRESH))
    target.leaves_fresh = to.count != source.count
    return lambda core: target.store(arrange(source.load(), padding, poison))


def _check_image(call: Call, dst: LocalTensor, given: Any) -> None:
    for name, most in (("l1H", 32767), ("l1W", 32767), ("mStartPt", 32767), ("strideW", 63), ("strideH", 63)):
        call.check_range(name, getattr(given, name, 0), 0, most)
    c0 = c0_of(dst.dtype)
    rests = [0, *(rest for rest in ((8, 16, 32) if dst.dtype == INT4 else (4, 8, 16)) if rest < c0)]
    if given.channelSize % c0 not in rests:
        message = f"{call.name}'s channelSize is {given.channelSize:,}, which the chip does not take for {dst.dtype}"
        call.complain("truncated-count", message, f"round it up to a multiple of {c0}")


def _window(call: Call, given: Any, c0: int) -> tuple[Index, Index]:
    """The rows and columns of the unfolded matrix that are loaded. Repeats make one larger window."""
    stride, repeats, along_k = call.register("image_repeat", (0, 1, 0))
    rows, columns = given.mStartPt + np.arange(given.mExtension), given.kStartPt + np.arange(given.kExtension)
    starts = np.arange(repeats)[:, None] * stride
    return (rows, (starts * c0 + columns).ravel()) if along_k else ((starts * SIDE + rows).ravel(), columns)


def _folded(height: int, width: int, c0: int, given: Any, is_zz: bool, turns: bool) -> tuple[Strided, Unfold]:
    bands, groups, size = ceil_div(height, SIDE), ceil_div(width, c0), SIDE * c0
    if is_zz:
        # Transposed floats come in squares, which is why Mmad has kDirectionAlign.
        pitch = round_up(width, max(c0, SIDE) if turns else c0) // c0
        to = Strided((bands, groups, SIDE, c0), (pitch * size, size, c0, 1))
        return to, lambda matrix, undefined: to_zz(matrix, c0, undefined)
    to = Strided((groups, bands * SIDE, c0), (getattr(given, "dstStride", bands) * size, c0, 1))
    return to, lambda matrix, undefined: to_nz(padded(matrix, bands * SIDE, 0, undefined), c0, undefined)


def _plain(
    call: Call, src: LocalTensor, given: Any, image: tuple[int, ...], rows: Index, columns: Index
) -> tuple[Access, Unfold] | None:
    """The usual case needs no index: a filter of one tap, and a window that lies inside the image."""
    c0, places = BLOCK // src.dtype.itemsize, image[0] * image[1]
    is_one_tap = given.filterW == given.filterH == given.strideW == given.strideH == 1 and not any(image[2:])
    is_whole = all((np.diff(each) == 1).all() for each in (rows, columns)) and not columns[0] % c0
    is_inside = rows[-1] < places and columns[-1] < given.channelSize - _narrow_channels(given, c0)
    if not (is_one_tap and is_whole and is_inside) or call.register("image_boundary", 0):
        return None
    first = (int(columns[0]) // c0 * places + int(rows[0])) * c0
    origin = Strided((ceil_div(len(columns), c0), len(rows), c0), (places * c0, c0, 1), first)
    return read(call, src, origin), lambda groups, padding: from_nz(groups, len(columns))


def _narrow_channels(given: Any, c0: int) -> int:
    """The last few channels may be stored, and unfolded, without padding to a block."""
    rest: int = given.channelSize % c0
    return rest if rest in (4, 8, 16) else 0


def _unfolded(
    call: Call, src: LocalTensor, given: Any, image: tuple[int, ...], rows: Index, columns: Index
) -> tuple[Access, Unfold]:
    width, height, left, right, top, bottom = image
    itemsize, taps, c0 = src.dtype.itemsize, given.filterW * given.filterH, BLOCK // src.dtype.itemsize
    stride_w, stride_h = max(given.strideW, 1), max(given.strideH, 1)
    across = max((width + left + right - (given.filterW - 1) * given.dilationFilterW - 1) // stride_w + 1, 0)
    down = max((height + top + bottom - (given.filterH - 1) * given.dilationFilterH - 1) // stride_h + 1, 0)
    narrow = _narrow_channels(given, c0)
    groups = ceil_div(given.channelSize - narrow, c0)
    rows, columns = rows[rows < across * down, None], columns[columns < taps * (groups * c0 + narrow)]
    group, rest = np.divmod(columns, taps * c0)
    lanes = np.where(group < groups, c0, narrow)
    tap, lane = np.divmod(rest, lanes)
    y = rows // max(across, 1) * stride_h + tap // given.filterW * given.dilationFilterH - top
    x = rows % max(across, 1) * stride_w + tap % given.filterW * given.dilationFilterW - left
    inside = (y >= 0) & (y < height) & (x >= 0) & (x < width)
    index = (group * height * width * c0 + (y * width + x) * lanes + lane)[inside]
    if boundary := call.register("image_boundary", 0):
        start = (src.offset - Space.L1.start) // itemsize
        index = (start + index) % (boundary // itemsize) - start
        src = src._replace(raw=True)

    def unfold(elements: Array, padding: Any) -> Array:
        window = np.full(inside.shape, padding, elements.dtype)
        window[inside] = elements
        return window

    return read(call, src, index), unfold
