"""Transposes of 16 blocks, and between the NCHW and NHWC layouts."""

import math

import numpy as np

from opsrepo.device.call import Call
from opsrepo.device.declarations import DTypes, enum, instruction, struct, verbatim
from opsrepo.device.findings import Fault
from opsrepo.device.isa.operands import forbid_chaining, forbid_overlap, is_atlas_a2, work_buffer
from opsrepo.device.isa.vector.elementwise import DST, SRC
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Index, Step
from opsrepo.device.values import BLOCK, Array, LocalTensor

enum(
    "TransposeType",
    """TRANSPOSE_TYPE_NONE TRANSPOSE_NZ2ND_0213 TRANSPOSE_NZ2NZ_0213 TRANSPOSE_NZ2NZ_012_WITH_N
    TRANSPOSE_NZ2ND_012_WITH_N TRANSPOSE_NZ2ND_012_WITHOUT_N TRANSPOSE_NZ2NZ_012_WITHOUT_N TRANSPOSE_ND2ND_ONLY
    TRANSPOSE_ND_UB_GM TRANSPOSE_GRAD_ND_UB_GM TRANSPOSE_ND2ND_B16 TRANSPOSE_NCHW2NHWC TRANSPOSE_NHWC2NCHW
    TRANSPOSE_ND2ND_021 TRANSPOSE_ND2ND_102 TRANSPOSE_ND2ND_210 TRANSPOSE_ND2NZ_WITH_INTLV""",
)
struct(
    "TransposeParamsExt",
    """uint16_t nSize; uint16_t cSize; uint16_t hSize; uint16_t wSize;
    TransposeType transposeType = TransposeType::TRANSPOSE_ND2ND_B16""",
)
struct(
    "TransDataTo5HDParams",
    "bool dstHighHalf; bool srcHighHalf; uint8_t repeatTimes = 1; uint16_t dstRepStride; uint16_t srcRepStride",
)
verbatim("constexpr int32_t NCHW_CONV_ADDR_LIST_SIZE = 16;")

_ROWS = 16
_SHORTS = "float16 int16 uint16"
_UP_TO_WORDS = DTypes(
    f"{_SHORTS} int8 uint8 int32 uint32 float32",
    ascend950=f"{_SHORTS} bfloat16 int8 uint8 int32 uint32 float32 hifloat8 float8_e4m3fn float8_e5m2 complex32",
)


def _permute(call: Call, shape: tuple[int, ...], axes: tuple[int, ...], *, in_place: bool) -> Step:
    def rearrange(values: Array) -> Array:
        return values.reshape(shape).transpose(axes).flatten()

    src = call.read(call.src, math.prod(shape))
    dst = call.write(call.dst, src.count, flow=rearrange)
    if not (in_place and dst.start == src.start):
        forbid_overlap(call, dst, src)
    return lambda core: dst.store(rearrange(src.load()))


@instruction(f"template <typename T> void Transpose({DST}, {SRC})", pipe=Pipe.V, dtypes=DTypes(_SHORTS))
def transpose_square(call: Call) -> Step:
    return _permute(call, (_ROWS, _ROWS), (1, 0), in_place=True)


@instruction(
    f"""template <typename T> void Transpose({DST}, {SRC}, const LocalTensor<uint8_t>& sharedTmpBuffer,
    const TransposeParamsExt& transposeParams)""",
    pipe=Pipe.V,
    dtypes=_UP_TO_WORDS,
)
def transpose_layout(call: Call) -> Step | None:
    options = call.transposeParams
    kind, batch, channels = options.transposeType, options.nSize, options.cSize
    plane = options.hSize * options.wSize
    if kind == "TRANSPOSE_TYPE_NONE":
        return None
    if kind == "TRANSPOSE_ND2ND_B16":
        if call.T.itemsize != 2 or (options.hSize, options.wSize) != (_ROWS, _ROWS):
            call.unsupported(f"Transpose's {kind} takes only 16 by 16 elements of 16 bits")
        return transpose_square(call)
    if kind not in ("TRANSPOSE_NCHW2NHWC", "TRANSPOSE_NHWC2NCHW") or call.soc.isa == "ascend310b":
        call.unsupported(f"Transpose has no {kind} on {call.soc.name}")
    call.check_range("cSize", channels, 0, 4095)
    call.check_range("hSize * wSize", plane, 0, 4095)
    if plane * call.T.itemsize % BLOCK:
        call.complain("misaligned", f"Transpose's planes of {plane:,} {call.T} elements are not whole blocks")
    to_last = kind == "TRANSPOSE_NCHW2NHWC"
    if is_atlas_a2(call) and channels == 1:
        # The two layouts are then the same, and the toolkit only copies.
        return _permute(call, (batch * plane,), (0,), in_place=True)
    if is_atlas_a2(call) and to_last and 255 < channels <= 4095:
        message = f"Transpose's cSize is {channels:,}, but in {kind} it is a count of repeats, which has eight bits"
        call.complain("truncated-count", message, "transpose at most 255 channels in one call")
    if batch * channels * plane and call.soc.isa != "ascend310p":
        tile = BLOCK * (2 * _ROWS if call.T.itemsize == 1 else _ROWS)
        call.clobber(call.sharedTmpBuffer, (channels + 2 if to_last else 2 * channels + 1) * tile)
    shape = (batch, channels, plane) if to_last else (batch, plane, channels)
    return _permute(call, shape, (0, 2, 1), in_place=False)


@instruction(
    *(
        f"template <typename T> void TransDataTo5HD({operands}, const TransDataTo5HDParams& nchwconvParams)"
        for operands in (
            "const LocalTensor<T> dstList[16], const LocalTensor<T> srcList[16]",
            "const uint64_t dstList[16], const uint64_t srcList[16]",
            "const LocalTensor<uint64_t>& dstList, const LocalTensor<uint64_t>& srcList",
        )
    ),
    pipe=Pipe.V,
    dtypes=_UP_TO_WORDS,
)
def transpose_blocks(call: Call) -> Step:
    """Each repeat transposes 16 blocks, or with 8-bit elements one half of each."""
    options = call.nchwconvParams
    source, origin = _rows(call, "srcList", options.srcRepStride, options.srcHighHalf)
    target, place = _rows(call, "dstList", options.dstRepStride, options.dstHighHalf)
    src = call.read(source, origin.transpose(0, 2, 1).ravel())
    dst = call.write(target, place.ravel(), sources=[src])
    forbid_chaining(call, dst, src, options.repeatTimes)
    if not isinstance(call.dstList, LocalTensor) or not is_atlas_a2(call):
        return lambda core: dst.store(src.load())
    # The scalar unit packs each list into its own first block, so a list serves only one call.
    spoilers = [work_buffer(call, listed, BLOCK) for listed in (call.dstList, call.srcList)]
    call.setup.append(lambda core: core.order(Pipe.S, Pipe.V))

    def run(core: object) -> None:
        for spoil in spoilers:
            spoil()
        dst.store(src.load())

    return run


def _rows(call: Call, name: str, stride: int, high_half: bool) -> tuple[LocalTensor, Index]:
    """A tensor that holds all of a list's blocks, and its elements' indices by repeat, block and lane."""
    listed = call.get(name)
    if isinstance(listed, LocalTensor):
        call.volatile()
        listed = call.read(listed, _ROWS).load().tolist()
        if listed[0] == 2**64 - 1:
            message = f"{call.name}'s {name} holds no addresses"
            raise Fault("ub-bounds", message, "fill a list in UB before each call, because the call overwrites it")
    tensor = LocalTensor(name, call.T, 0, call.soc.ub_bytes, buffer_end=call.soc.ub_bytes, raw=True)
    if isinstance(listed[0], LocalTensor):
        if len({each.buffer for each in listed}) == 1:
            tensor = listed[0]._replace(offset=listed[0].buffer_start)
        listed = [each.offset for each in listed]
    starts = np.array([address % 2**32 for address in listed]) - tensor.offset
    if (starts % BLOCK).any():
        entry = int((starts % BLOCK != 0).argmax())
        call.complain("misaligned", f"entry {entry} of {call.name}'s {name} is not on a {BLOCK}-byte boundary")
    repeats = call.nchwconvParams.repeatTimes
    # A lone repeat starts one stride in, as the documentation warns.
    steps = np.arange(repeats) + (repeats == 1)
    lanes = np.arange(min(BLOCK // call.T.itemsize, _ROWS)) + _ROWS * (high_half and call.T.itemsize == 1)
    return tensor, (steps[:, None, None] * stride * BLOCK + starts[:, None]) // call.T.itemsize + lanes
