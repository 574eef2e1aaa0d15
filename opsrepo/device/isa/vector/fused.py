"""Arithmetic that is fused with Relu, a cast or a scale. A cast rounds to nearest, and saturates."""

from collections.abc import Callable
from typing import Any

import numpy as np

from opsrepo.device.call import Call
from opsrepo.device.declarations import DTypes, instruction, struct
from opsrepo.device.isa.operands import MASKS, is_atlas_a2, vector_barrier, work_buffer
from opsrepo.device.isa.vector.arithmetic import fused_multiply_add, multiply_add
from opsrepo.device.isa.vector.cast import dequantisation_scale
from opsrepo.device.isa.vector.elementwise import BINARY_STRIDES, DST, SRC0_SRC1, UNARY_STRIDES, binary, lanewise
from opsrepo.device.isa.vector.gathers import read_blocks
from opsrepo.device.isa.vector.lanes import Lanes, vector_forms
from opsrepo.device.isa.vector.rounding import convert
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Index, Step
from opsrepo.device.values import BLOCK, Array, LocalTensor

_FLOATS = "float16 float32"
_CONVERTING = f"{DST}, {SRC0_SRC1.replace('<T>', '<U>')}"
_SCALES = 16
"""One for each 16-bit lane of a block."""
_PIECE = 2048
"""The elements that AddDeqRelu takes at a time."""


def _relu(values: Array) -> Array:
    return np.maximum(values, 0)


_RELU_DTYPES = DTypes(f"{_FLOATS} int16", ascend950=f"{_FLOATS} int16 int64 uint64", ascend310b=_FLOATS)
binary("AddRelu", lambda left, right: _relu(left + right), _RELU_DTYPES)
binary("SubRelu", lambda left, right: _relu(left - right), _RELU_DTYPES)
instruction(
    *(
        form
        for name in ("MulAddRelu", "FusedMulAddRelu")
        for form in vector_forms(name, f"{DST}, {SRC0_SRC1}", BINARY_STRIDES)
    ),
    pipe=Pipe.V,
    dtypes=DTypes(_FLOATS, ascend950=f"{_FLOATS} int64 uint64"),
)(
    lanewise(
        lambda *operands: _relu(multiply_add(*operands)),
        "src0",
        "dst",
        "src1",
        on_950=lambda *operands: _relu(fused_multiply_add(*operands)),
    )
)


def _converting(call: Call, function: Callable[[Array, Array], Array]) -> Step | None:
    """Floats are rounded in the sources' type before the cast. Integers do not wrap on the way."""
    wide, target = call.U if call.U.kind == "f" else np.int64, call.T

    def compute(left: Array, right: Array) -> Array:
        return convert(function(left.astype(wide), right.astype(wide)), target, "CAST_RINT")

    return lanewise(compute, "src0", "src1")(call)


def _converting_forms(*names: str) -> list[str]:
    return [
        form for name in names for form in vector_forms(name, _CONVERTING, BINARY_STRIDES, "typename T, typename U")
    ]


_WIDE_950 = "int64:float32 int64:int32"
_NARROWING = "float16:int8 float32:float16"


@instruction(
    *_converting_forms("AddReluCast", "SubReluCast"),
    pipe=Pipe.V,
    dtypes=DTypes(
        f"{_NARROWING} int16:int8", of="U:T", ascend950=f"{_NARROWING} int16:int8 {_WIDE_950}", ascend310b=_NARROWING
    ),
)
def relu_cast(call: Call) -> Step | None:
    combine = np.add if call.plan.operation == "AddReluCast" else np.subtract
    return _converting(call, lambda left, right: _relu(combine(left, right)))


@instruction(
    *_converting_forms("MulCast"),
    pipe=Pipe.V,
    dtypes=DTypes("float16:int8 float16:uint8", of="U:T", ascend950=f"float16:int8 float16:uint8 {_WIDE_950}"),
)
def multiply_cast(call: Call) -> Step | None:
    return _converting(call, np.multiply)


@instruction(
    *vector_forms("AddDeqRelu", _CONVERTING, BINARY_STRIDES, "typename T, typename U"),
    *(
        f"""template <bool isSetMask> void AddDeqRelu(const LocalTensor<half>& dst, const LocalTensor<int32_t>& src0,
        const LocalTensor<int32_t>& src1, {mask}, uint8_t repeatTime, {BINARY_STRIDES})"""
        for mask in MASKS
    ),
    pipe=Pipe.V,
    dtypes=DTypes("int32:float16", of="U:T", ascend310b=""),
)
def add_dequantise_relu(call: Call) -> Step | None:
    scale = dequantisation_scale(call)
    if not is_atlas_a2(call):
        call.clobber_scratch(4 * min(call.get("count", _PIECE), _PIECE))
        return lanewise(lambda left, right: _relu((left + right) * scale), "src0", "src1")(call)
    lanes = Lanes(call, call.src0.dtype.itemsize)
    if not lanes.count:
        return None
    call.clobber_scratch(4 * min(lanes.total or lanes.repeats * lanes.per_repeat, _PIECE))
    left, right = lanes.read(call.src0), lanes.read(call.src1)
    # The Atlas A2 keeps the scaled sums in src0, and their halves in src1.
    spoil_left = work_buffer(call, call.src0, _intermediate_bytes(lanes, call.src0, 4))
    spoil_right = work_buffer(call, call.src1, _intermediate_bytes(lanes, call.src1, 2))
    dst = lanes.write(call.dst, sources=[left, right])
    lanes.check_overlap(dst, left, right)
    vector_barrier(call, call.cleanup)

    def run(core: object) -> None:
        scaled = (left.load() + right.load()).astype(np.float32) * np.float32(scale)
        spoil_left()
        spoil_right()
        dst.store(_relu(scaled))

    return run


def _intermediate_bytes(lanes: Lanes, tensor: LocalTensor, itemsize: int) -> Index:
    """Each piece's results lie densely from where that piece of the source starts, whatever its strides."""
    repeat, lane = lanes.positions()
    per_piece = _PIECE // lanes.per_repeat
    piece, repeat = np.divmod(repeat, per_piece)
    starts = piece * per_piece * lanes.strides(tensor)[1] * BLOCK + (repeat * lanes.per_repeat + lane) * itemsize
    places: Index = (starts[:, None] + np.arange(itemsize)).ravel()
    return places


struct(
    "VdeqInfo",
    f"float vdeqScale[{_SCALES}]; int16_t vdeqOffset[{_SCALES}]; bool vdeqSignMode[{_SCALES}]",
    members="""VdeqInfo() = default;
    VdeqInfo(const float scales[16], const int16_t offsets[16], const bool signs[16])
    {
        for (int i = 0; i < 16; ++i) vdeqScale[i] = scales[i], vdeqOffset[i] = offsets[i], vdeqSignMode[i] = signs[i];
    }""",
)


def _quantisation_word(scale: Any, offset: int, signed: bool) -> int:
    """The scale is in bits 0 to 31, the offset in 37 to 45, and whether the result is signed in 46."""
    return int(np.float32(scale).view(np.uint32)) | offset % 512 << 37 | signed << 46


def _quantise(values: Array, words: Array) -> Array:
    # Only ten bits of the scale's fraction count.
    scale = (words & 0xFFFF_E000).astype(np.uint32).view(np.float32).astype(np.float64)
    offset = ((words >> 37 & 0x1FF).astype(np.int64) ^ 256) - 256
    low = np.where(words >> 46 & 1, -128, 0)
    quantised: Array = np.clip(np.rint(values * scale + offset), low, low + 255).astype(np.int64).astype(np.uint8)
    return quantised


@instruction("void SetDeqScale(float scale, int16_t offset, bool signMode)", pipe=Pipe.S)
def set_quantisation(call: Call) -> None:
    call.set_registers(quantisation=_quantisation_word(call.scale, call.offset, call.signMode))


@instruction(
    "template <typename T> void SetDeqScale(const LocalTensor<T>& vdeq, const VdeqInfo& vdeqInfo)", pipe=Pipe.S
)
def set_quantisation_table(call: Call) -> Step:
    words = [_quantisation_word(*lane) for lane in zip(*vars(call.vdeqInfo).values(), strict=True)]
    table = call.write(call.vdeq.view(np.uint64), _SCALES)
    call.set_registers(quantisation=table.tensor)
    return lambda core: table.store(words)


_DEQUANTISING = f"({DST}, const LocalTensor<U>& src"
_BYTES = "int16:int8 int16:uint8"


@instruction(
    *(
        f"template <typename T, typename U, {set_mask}bool isVecDeq = true, bool halfBlock = true> "
        f"void {name}{_DEQUANTISING}, {tail})"
        for name in ("CastDeq", "CastDequant")
        for set_mask, tail in (
            ("", "uint32_t count"),
            *(("bool isSetMask = true, ", f"{mask}, uint8_t repeatTime, {UNARY_STRIDES}") for mask in MASKS),
        )
    ),
    pipe=Pipe.V,
    dtypes=DTypes(f"{_BYTES} int32:float16", of="U:T", ascend310p=_BYTES, ascend310b=""),
)
def cast_dequantise(call: Call) -> Step | None:
    if call.T.kind == "f":
        scale = dequantisation_scale(call)
        return lanewise(lambda values: values * scale, "src")(call)
    setting: Any = call.register("quantisation", None)
    if setting is None or isinstance(setting, LocalTensor) != call.isVecDeq:
        wanted = "a tensor and a VdeqInfo" if call.isVecDeq else "a scale, an offset and a sign mode"
        call.unsupported(f"{call.name} with isVecDeq {str(call.isVecDeq).lower()} needs SetDeqScale with {wanted}")
    lanes = Lanes(call, call.U.itemsize)
    src, table = lanes.read(call.src), call.read(setting, _SCALES) if call.isVecDeq else None
    # A block of 16 results fills one half of a block of dst.
    block_stride, repeat_stride = (1, 8) if lanes.is_count_form else lanes.strides(call.dst)
    repeat, lane = lanes.positions()
    block, lane = repeat * repeat_stride + lane // _SCALES * block_stride, lane % _SCALES
    dst = call.write(call.dst.view(np.uint8), block * BLOCK + _SCALES * call.halfBlock + lane, sources=[src])
    return lambda core: dst.store(
        _quantise(src.load(), table.load()[lane] if table else np.array([setting], np.uint64))
    )


@instruction(
    *(
        f"""template <typename T> void BilinearInterpolation({DST}, const LocalTensor<T>& src0,
        const LocalTensor<uint32_t>& src0Offset, const LocalTensor<T>& src1, {mask}, uint8_t hRepeat, bool repeatMode,
        uint16_t dstBlkStride, uint16_t vROffset, uint8_t vRepeat, const LocalTensor<uint8_t>& sharedTmpBuffer)"""
        for mask in MASKS
    ),
    pipe=Pipe.V,
    dtypes=DTypes("float16", ascend310b=""),
)
def bilinear_interpolation(call: Call) -> Step:
    """Each of vRepeat results sums hRepeat gathered repeats, weighted as a whole or block by block."""
    rows, terms, per_block = call.vRepeat, call.hRepeat, BLOCK // call.T.itemsize
    for name, value, low, high in (("hRepeat", terms, 1, 255), ("vRepeat", rows, 1, 255)):
        call.check_range(name, value, low, high)
    call.check_range("vROffset", call.vROffset, 128 if rows > 1 else 0, 2**16 - 2)
    lanes = Lanes(call, call.T.itemsize, repeats=rows if terms else 0)
    row, lane = lanes.positions()
    blocks = read_blocks(call, call.src0, call.read(call.src0Offset, rows * terms * 8))
    per_term = 8 if call.repeatMode else 1
    weights = call.read(call.src1, rows * terms * per_term)
    if call.soc.isa != "ascend950":
        needed = 4 * rows * terms * 8 if call.soc.isa == "ascend310p" else blocks.nbytes + weights.count * BLOCK
        if is_atlas_a2(call):
            needed = blocks.nbytes + _spread_weights(call, weights.count) * BLOCK
            call.check_range("hRepeat * vRepeat", rows * terms, 0, 255)
            call.set_registers(counter_mode=False)
        call.clobber(call.sharedTmpBuffer, needed)

    def combine(values: Array, factors: Array, product: np.ufunc, total: np.ufunc) -> Array:
        products = product(values.reshape(rows, terms, 8, per_block), factors.reshape(rows, terms, per_term, 1))
        sums: Array = total.accumulate(products, axis=1)[:, -1:].reshape(rows, -1)[row, lane]
        return sums

    dst = call.write(
        call.dst,
        row * call.vROffset + lane // per_block * call.dstBlkStride * per_block + lane % per_block,
        sources=[blocks, weights],
        flow=lambda values, factors: combine(values, factors, np.maximum, np.maximum),
    )
    return lambda core: dst.store(combine(blocks.load(), weights.load(), np.multiply, np.add))


def _spread_weights(call: Call, used: int) -> int:
    """The Atlas A2 spreads each weight over a block. It goes by src1's size, in eights, and not by how many it uses."""
    spread: int = call.src1.nbytes // call.T.itemsize // 8 % 256 * 8
    if spread < used:
        message = f"BilinearInterpolation uses {used:,} weights, but the size of src1 lets it prepare only {spread:,}"
        call.complain("truncated-count", message, "make that size a multiple of 8, and at most 2,040")
    return spread
