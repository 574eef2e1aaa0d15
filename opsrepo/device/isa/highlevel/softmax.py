"""Softmax over the rows of a matrix, its streaming forms, and its gradient.

Statistics come from a row's first `oriSrcK` elements. In the ND format, the padding after them goes through the same
formula.
"""

import math
from typing import Any

import numpy as np

from opsrepo.device.call import Call
from opsrepo.device.core import Core
from opsrepo.device.declarations import enum, instruction, struct
from opsrepo.device.isa.highlevel.composite import Composite, Operand, padded, refuse
from opsrepo.device.isa.highlevel.forms import FLOATS, FLOATS_EVERYWHERE, FROM_A2, REUSE, TMP, config, forms, supported
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Index, Step
from opsrepo.device.values import Array, LocalTensor

enum("SoftmaxMode", "SOFTMAX_NORMAL SOFTMAX_OUTPUT_WITHOUT_BRC")
struct("SoftMaxShapeInfo", "uint32_t srcM; uint32_t srcK; uint32_t oriSrcM; uint32_t oriSrcK")
_CONFIG = config(
    "SoftmaxConfig",
    "bool isCheckTiling = true; uint32_t oriSrcM; uint32_t oriSrcK; SoftmaxMode mode",
    "SOFTMAX_DEFAULT_CFG",
    constructors=["isCheckTiling", "isCheckTiling oriSrcM oriSrcK", "isCheckTiling oriSrcM oriSrcK mode"],
)

_COMPACT = "SOFTMAX_OUTPUT_WITHOUT_BRC"
_STRIP = 16
_WHOLE_ROWS = ("SoftMax", "SoftmaxFlash", "SoftmaxFlashV2", "SoftmaxGradFront")
"""With isBasicBlock, these ignore oriSrcK."""
_NZ = "bool isDataFormatNZ = false"
_BASIC = "bool isBasicBlock = false"
_TILING = f"{TMP}, const SoftMaxTiling& tiling"
_SHAPE = "const SoftMaxShapeInfo& softmaxShapeInfo = {}, [[derived]] ShapeInfo carried = srcTensor.GetShapeInfo()"


def _mixed(name: str, template: str, parameters: str) -> list[str]:
    """`X:` is data and `S:` a statistic: both are T, or they are half and float."""
    return [
        signature
        for data, statistic in (("T:", "T:"), ("half:", "float:"))
        for signature in forms(name, template, parameters.replace("X:", data).replace("S:", statistic))
    ]


def _shape(call: Call) -> tuple[int, int, int, int]:
    """Rows and their length, then both without padding."""
    info = call.get("softmaxShapeInfo") or call.params
    if info.srcM and info.srcK:
        return info.srcM, info.srcK, info.oriSrcM, info.oriSrcK
    if call.has("carried") and call.carried.shapeDim:
        carried = call.carried
        *outer, columns = carried.shape[: carried.shapeDim]
        *original_outer, valid = carried.originalShape[: carried.originalShapeDim] or (*outer, columns)
        return math.prod(outer), columns, math.prod(original_outer), valid
    if call.has("tiling") and call.tiling.srcK:
        return call.tiling.srcM, call.tiling.srcK, call.tiling.srcM, call.tiling.srcK
    raise refuse(call, "shape is empty", "pass a SoftMaxShapeInfo, or call SetShapeInfo on the source")


def _floats_for_a_row(call: Call, columns: int) -> int:
    """Of work space: blocks for statistics, a repeat for reducing, and the row itself where it is copied."""
    is_half = call.srcTensor.dtype.itemsize == 2
    statistics = call.get("sumTensor") or call.get("inSumTensor")
    block = padded(1, statistics) if statistics else 8
    if call.name == "SoftmaxFlashV3":
        return columns + 96
    if call.name.startswith("SoftmaxGrad"):
        return 3 * columns + 96 if is_half else columns + (72 if call.get("isFront", True) else 80)
    if call.get("isDataFormatNZ"):
        return columns + (48 if call.name == "SoftmaxFlashV2" else 16)
    if call.name == "SoftmaxFlash" and call.isUpdate:
        return 4 * block + 2 * columns
    if call.name == "SoftmaxFlashV2" and is_half and not call.isBasicBlock:
        block *= 2
    return block + 64 + (columns if is_half else 0)


def _has_basic_blocks(call: Call) -> bool:
    """Whether this form has code of its own for isBasicBlock."""
    if call.get("isDataFormatNZ") or call.name == "SoftmaxFlashV3":
        return False
    return bool({"SoftMax": call.has("sumTensor"), "SoftmaxFlash": call.get("isUpdate")}.get(call.name, True))


def _skips_padding_rows(call: Call) -> bool:
    """Whether it takes only oriSrcM rows when it makes its own tiling."""
    if call.get("isDataFormatNZ"):
        return call.name in ("SoftMax", "LogSoftMax", "SimpleSoftMax", "SoftmaxFlashV2")
    return call.name in ("SoftMax", "LogSoftMax") or (
        call.name == "SimpleSoftMax" and call.srcTensor.dtype.itemsize == 2
    )


class _Rows(Composite):
    def __init__(self, call: Call, data: LocalTensor) -> None:
        super().__init__(call)
        self.rows, self.columns, valid_rows, self.valid = _shape(call)
        options, is_nd = call.get("config"), not call.get("isDataFormatNZ")
        mode = options.mode if call.name == "SoftmaxFlashV2" else None
        is_constant = bool(options and options.oriSrcM and options.oriSrcK)
        if is_constant and is_nd and call.name in ("SoftMax", "SoftmaxFlashV2") and mode != _COMPACT:
            self.valid = options.oriSrcK
        if call.name == "SimpleSoftMax":
            self.valid = self.columns
        if not 1 <= self.valid <= self.columns:
            raise refuse(call, f"oriSrcK is {self.valid:,}, outside the range 1..{self.columns:,} that srcK allows")
        self.whole_blocks("srcK", self.columns, data)
        if not is_constant and _has_basic_blocks(call):
            self.check_basic_block(self.rows, self.columns)
            if call.get("isBasicBlock") and self.on_a2 and call.name in _WHOLE_ROWS and mode != _COMPACT:
                self.valid = self.columns
        tiling = call.get("tiling")
        self.is_tiled = bool(tiling) and (tiling.srcM, tiling.srcK) == (self.rows, self.columns)
        """Whether the chip follows the tiling. If that is for another shape, it makes its own."""
        if call.name == "LogSoftMax" or (call.name == "SoftmaxFlashV2" and not is_nd):
            self.is_tiled = False
        if call.name == "SoftMax" and not is_nd and self.on_a2:
            # The tiling is held against oriSrcM, and then gives the strips their height.
            self.is_tiled = (tiling.srcM, tiling.srcK) == (valid_rows, self.columns)
            self.rows = valid_rows if self.is_tiled else self.rows
        self.index: Index | None = None if is_nd else self._strips(data)
        if self.on_a2 and not self.is_tiled and _skips_padding_rows(call):
            if not 1 <= valid_rows <= self.rows:
                raise refuse(call, f"oriSrcM is {valid_rows:,}, outside the range 1..{self.rows:,} that srcM allows")
            self.rows, self.index = valid_rows, None if self.index is None else self.index[:valid_rows]
        self.spreads = mode != _COMPACT and not (call.get("stepSizeMode") and is_nd)
        """Whether each statistic fills a block."""

    def _strips(self, data: LocalTensor) -> Index:
        """The NZ format's places. The Atlas A2 looks for padding only in the last strip, and in a gradient hardly."""
        call = self.call
        if self.columns % _STRIP:
            raise refuse(call, f"srcK is {self.columns:,}, but the NZ format needs a multiple of 16 columns")
        if self.on_a2:
            sums_all = call.name.startswith("SoftmaxGrad") and (call.get("isFront", True) or self.columns > _STRIP)
            self.valid = self.columns - (0 if sums_all else -self.valid % _STRIP)
        return self.fractal(data, self.rows, self.columns)

    def read_source(self, tensor: LocalTensor, *, extra_work: int = 0) -> Operand:
        """Also takes the work space."""
        call, row = self.call, 4 * _floats_for_a_row(self.call, self.columns)
        trusts = call.name == "SoftmaxFlashV2" and (call.has("outReduceMax") or not call.config.isCheckTiling)
        if (trusts or call.name == "SoftmaxFlashV3") and self.on_a2 and self.index is None and not self.is_tiled:
            raise refuse(call, "tiling is not for its shape", "this form follows the tiling without checking it")
        if not self.is_tiled:
            self.work_bytes(self.rows * row, failing=row)
        elif call.tiling.splitM or not self.on_a2:
            self.work_bytes(max(call.tiling.splitM, 1) * row, failing=1, least=call.tiling.splitM * row + extra_work)
        else:
            raise refuse(call, "tiling has a splitM of 0", "its tiling function was given too little work space")
        return self.read_data(tensor)

    def read_data(self, tensor: LocalTensor) -> Operand:
        return self.read(tensor, self.rows, self.columns, index=self.index)

    def write_data(self, tensor: LocalTensor) -> None:
        self.write(tensor, self.rows, self.columns, index=self.index)

    def read_statistics(self, *tensors: LocalTensor) -> list[Operand]:
        return [self.read(tensor, self.rows, padded(1, tensor) if self.spreads else 1) for tensor in tensors]

    def write_statistics(self, *tensors: LocalTensor) -> None:
        for tensor in tensors:
            self.write(tensor, self.rows, padded(1, tensor) if self.spreads else 1)

    def along_rows(self, statistics: Array) -> Array:
        """The chip repeats a row's block, and not its first element. In the ND format, that is eight elements."""
        if not self.on_a2:
            return statistics[:, :1]
        return statistics[:, np.arange(self.columns) % (8 if self.index is None else statistics.shape[1])]

    def keep_padding(self, result: Array, source: Array) -> Array:
        """In the NZ format, the Atlas A2 leaves the padding out of the formula."""
        if self.index is None or not self.on_a2:
            return result
        return np.where(np.arange(self.columns) < self.valid, result, source)

    def row_max(self, x: Array) -> Any:
        return x[:, : self.valid].max(1, keepdims=True)

    def row_sum(self, x: Array) -> Any:
        return x[:, : self.valid].sum(1, keepdims=True)


_WITH_STATISTICS = "X:dstTensor, S:sumTensor, S:maxTensor, X:srcTensor"


@instruction(
    *_mixed("SoftMax", f"{REUSE}, {_BASIC}, {_NZ}, {_CONFIG}", f"{_WITH_STATISTICS}, {_TILING}, {_SHAPE}"),
    *forms("SoftMax", f"{REUSE}, {_BASIC}, {_CONFIG}", f"T:dstTensor, T:srcTensor, {_TILING}, {_SHAPE}"),
    pipe=Pipe.V,
    dtypes=FLOATS_EVERYWHERE,
)
@instruction(
    *forms(
        "LogSoftMax",
        f"{REUSE}, {_NZ}",
        f"""T:dstTensor, T:sumTensor, T:maxTensor, T:srcTensor, uint8_t:sharedTmpBuffer,
        const LogSoftMaxTiling& tiling, {_SHAPE}""",
    ),
    pipe=Pipe.V,
    dtypes=FLOATS,
)
def softmax(call: Call) -> Step | None:
    api, logarithmic = _Rows(call, call.srcTensor), call.name == "LogSoftMax"
    source = api.read_source(call.srcTensor)
    width = api.columns
    if api.index is not None and api.on_a2 and not logarithmic and call.dstTensor.dtype == np.float32:
        # Floats are divided straight into dst, so its padding is not written at all.
        width = api.valid
    api.write(call.dstTensor, api.rows, width, index=None if api.index is None else api.index[:, :width])
    if call.has("sumTensor"):
        api.write_statistics(call.sumTensor, call.maxTensor)
    elif api.on_a2:
        api.spoil_if_reused(source)

    def compute(x: Array) -> tuple[Array, Array, Array]:
        largest = api.row_max(x)
        powers = np.exp(x - largest)
        total = api.row_sum(powers)
        shares = api.keep_padding(powers / total, x)[:, :width]
        # Base 10, as documented, and of a float: a share that is too small for one gives -inf.
        return np.log10(shares.astype(np.float32)) if logarithmic else shares, total, largest

    return api.step(compute, in_place=not logarithmic)


@instruction(
    *_mixed(
        "SimpleSoftMax",
        f"{REUSE}, {_BASIC}, {_NZ}, {_CONFIG}",
        f"X:dstTensor, S:inSumTensor, S:inMaxTensor, X:srcTensor, {_TILING}, {_SHAPE}",
    ),
    pipe=Pipe.V,
    dtypes=FLOATS_EVERYWHERE,
)
def simple_softmax(call: Call) -> Step | None:
    api = _Rows(call, call.srcTensor)
    if api.on_a2 and api.index is None and call.srcTensor.dtype == np.float32:
        # This goes straight to dst, all rows at once.
        api.read_data(call.srcTensor)
        api.work_bytes(0)
    else:
        api.read_source(call.srcTensor)
        if api.on_a2 and api.index is None and api.is_tiled and call.isBasicBlock and call.tiling.tailM:
            message = f"SimpleSoftMax's tiling has a tailM of {call.tiling.tailM}, rows that isBasicBlock leaves out"
            call.complain("truncated-count", message)
    api.read_statistics(call.inSumTensor, call.inMaxTensor)
    api.write_data(call.dstTensor)

    def compute(x: Array, total: Array, largest: Array) -> Any:
        return np.exp(x - api.along_rows(largest)) / api.along_rows(total)

    return api.step(compute, in_place=True)


_EARLIER = f"X:expMaxTensor, S:inSumTensor, S:inMaxTensor, {_TILING}"
_V2_TEMPLATE = f"typename T, bool isUpdate = false, bool isReuseSource = false, {_BASIC}, {_NZ}, {_CONFIG}"


@instruction(
    *_mixed("SoftmaxFlash", f"{REUSE}, {_BASIC}", f"{_WITH_STATISTICS}, {_EARLIER}, bool isUpdate = false, {_SHAPE}"),
    pipe=Pipe.V,
    dtypes=FLOATS,
)
@instruction(
    *_mixed("SoftmaxFlashV2", _V2_TEMPLATE, f"{_WITH_STATISTICS}, {_EARLIER}, {_SHAPE}"),
    *forms(
        "SoftmaxFlashV2",
        _V2_TEMPLATE,
        f"""T:dstTensor, T:outReduceMax, T:sumTensor, T:maxTensor, T:srcTensor, T:expMaxTensor, T:inSumTensor,
        T:inMaxTensor, {_TILING}, {_SHAPE}""",
    ),
    pipe=Pipe.V,
    dtypes=FLOATS_EVERYWHERE,
)
def softmax_flash(call: Call) -> Step | None:
    """One stretch of longer rows. The first version divides by the sum so far; the second leaves that to the caller."""
    api, divides = _Rows(call, call.srcTensor), call.name == "SoftmaxFlash"
    if call.has("outReduceMax") and api.spreads:
        raise refuse(call, "form with outReduceMax does nothing unless config.mode is SOFTMAX_OUTPUT_WITHOUT_BRC")
    if divides and api.on_a2 and call.isUpdate and call.sumTensor.dtype == np.float16:
        # This form takes the free UB even if it is given a buffer.
        api.work_buffer = None
    api.read_source(call.srcTensor)
    api.write_data(call.dstTensor)
    api.write_statistics(call.sumTensor, call.maxTensor)
    if call.isUpdate:
        api.read_statistics(call.inSumTensor, call.inMaxTensor)
        api.write_statistics(call.expMaxTensor, *([call.outReduceMax] if call.has("outReduceMax") else []))

    def compute(x: Array, old_total: Any = None, old_largest: Any = None) -> tuple[Any, ...]:
        own_largest = api.row_max(x)
        largest = own_largest if old_largest is None else np.maximum(own_largest, old_largest[:, :1])
        # The first version takes off the stretch's own maximum first, so a stretch of -inf gives NaN.
        powers = np.exp(x - own_largest + (own_largest - largest) if divides else x - largest)
        shrink = 0 if old_largest is None else np.exp(old_largest[:, :1] - largest)
        carried = 0 if old_total is None else shrink * old_total[:, :1]
        total = carried + api.row_sum(powers)
        if divides:
            return powers / total, total, largest, carried / total
        return api.keep_padding(powers, x), total, largest, shrink, own_largest

    return api.step(compute, in_place=True)


struct(
    "SoftMaxParams",
    """uint32_t srcM; uint32_t srcK; uint32_t oriSrcM; uint32_t oriSrcK; uint32_t loopCnt = 1;
    uint32_t splitMeanCnt = 8; float alpha = 0.9375f""",
)
_PARTS = 8


def _check_statistics(api: _Rows) -> tuple[bool, bool]:
    """Whether the earlier mean and maximum are overwritten before they are used, which the documentation denies."""
    call = api.call
    if api.rows % 8:
        message = f"SoftmaxFlashV3 has {api.rows:,} rows, but is documented only for multiples of 8"
        call.complain("misaligned", message, severity="warning")
    if api.on_a2 and not call.isUpdate and call.tiling.splitM > 8:
        message = f"SoftmaxFlashV3 takes {call.tiling.splitM} rows at once, but gives a mean and a maximum only for 8"
        call.complain("unsupported", message, "they are whole here; tile it with less room", severity="warning")
    mean, largest = (
        api.on_a2 and call.isUpdate and new.offset == old.offset
        for new, old in ((call.meanTensor, call.inMeanTensor), (call.maxTensor, call.inMaxTensor))
    )
    if mean or largest:
        message = (
            f"SoftmaxFlashV3 overwrites its {'inMaxTensor' if largest else 'inMeanTensor'} before it has done with it"
        )
        call.complain("ub-bounds", message, "give the new statistics tensors of their own", severity="warning")
    return mean, largest


@instruction(
    *forms(
        "SoftmaxFlashV3",
        _V2_TEMPLATE.replace("typename T", "typename T, typename U"),
        f"""T:dstTensor, U:meanTensor, U:expSumTensor, U:maxTensor, T:srcTensor, T:expMaxTensor, U:inMeanTensor,
        U:inExpSumTensor, U:inMaxTensor, {_TILING}, const SoftMaxParams& params""",
    ),
    pipe=Pipe.V,
    dtypes=supported("float16:float32", of="T:U", lacking=FROM_A2),
)
def softmax_flash_shifted(call: Call) -> Step | None:
    """Like the second version, for scores from which the caller has taken `alpha` times the mean of each part."""
    params, api = call.params, _Rows(call, call.srcTensor)
    if api.columns < 512 or api.columns % 64 or api.valid != api.columns or api.index is not None:
        message = f"shape is {api.rows:,} rows of {api.valid:,}"
        raise refuse(call, message, "it takes ND rows, unpadded, each a multiple of 64 from 512 up")
    if params.splitMeanCnt != _PARTS or (call.isUpdate and not params.loopCnt):
        raise refuse(call, f"splitMeanCnt must be {_PARTS}, and its loopCnt at least 1")
    api.read_source(call.srcTensor, extra_work=4 * api.columns)
    loses_mean, loses_largest = _check_statistics(api)
    api.write_data(call.dstTensor)
    api.write_statistics(call.meanTensor, call.expSumTensor, call.maxTensor)
    if call.isUpdate:
        api.read_statistics(call.inMeanTensor, call.inExpSumTensor, call.inMaxTensor)
        api.write_statistics(call.expMaxTensor)
    gain = np.float64(params.alpha) / (1 - np.float64(params.alpha))

    def compute(x: Array, *earlier: Array) -> tuple[Any, ...]:
        # The documented sums give each part 64 of the first 512 elements, and 8 of every later 64.
        sums = x[:, :512].reshape(len(x), _PARTS, 64).sum(2) + x[:, 512:].reshape(len(x), -1, _PARTS, 8).sum((1, 3))
        own_mean = x.mean(1, keepdims=True)
        x = x - np.repeat((own_mean - sums / (api.columns // _PARTS)) * gain, api.columns // _PARTS, 1)
        if not earlier:
            powers = np.exp(x - api.row_max(x))
            return powers, own_mean, api.row_sum(powers), api.row_max(x)
        old_mean, old_total, old_largest = (each[:, :1] for each in earlier)
        mean = (own_mean + old_mean * (params.loopCnt - 1)) / params.loopCnt
        x = x + (own_mean - mean) * gain
        old_largest = (api.row_max(x) if loses_largest else old_largest) + (0 if loses_mean else old_mean - mean) * gain
        largest = np.maximum(api.row_max(x), old_largest)
        powers, shrink = np.exp(x - largest), np.exp(old_largest - largest)
        return powers, mean, shrink * old_total + api.row_sum(powers), largest, shrink

    return api.step(compute, in_place=True)


_GRADIENT = f"T:dstTensor, T:gradTensor, T:srcTensor, {_TILING}"


@instruction(
    *forms("SoftmaxGrad", f"{REUSE}, {_NZ}", f"{_GRADIENT}, bool isFront = false, {_SHAPE}"),
    *forms("SoftmaxGradFront", f"typename T, {_BASIC}, {_NZ}", f"{_GRADIENT}, {_SHAPE}"),
    pipe=Pipe.V,
    dtypes=FLOATS_EVERYWHERE,
)
def softmax_gradient(call: Call) -> Step | None:
    api = _Rows(call, call.srcTensor)
    api.read_source(call.gradTensor)
    api.read_data(call.srcTensor)
    if call.get("isFront", True):
        api.write_statistics(call.dstTensor)
        return api.step(lambda gradient, y: api.row_sum(gradient * y), in_place=True)
    api.write_data(call.dstTensor)
    return api.step(lambda gradient, y: (gradient - api.row_sum(gradient * y)) * y, in_place=True)


@instruction(
    *forms(
        "AdjustSoftMaxRes",
        f"typename T1, typename T2, {_NZ}, uint8_t stepSizeMode = 0",
        "T1:softMaxRes, T2:maxTensor, uint32_t from, T1 to, const SoftMaxShapeInfo& softmaxShapeInfo",
        result="bool",
    ),
    pipe=Pipe.V,
    dtypes=supported("float16:float16 float16:float32 float32:float16 float32:float32", of="T1:T2"),
)
def adjust_softmax(call: Call) -> Step:
    """Fills the rows whose maximum has the bits `from`. Which rows those are decides the footprint."""
    call.volatile()
    api, bits = _Rows(call, call.softMaxRes), np.dtype(f"u{call.T2.itemsize}")
    [maxima] = api.read_statistics(call.maxTensor)
    chosen = maxima.load().view(bits)[:, 0] == call.get("from") % 256**bits.itemsize
    places = api.grid(call.softMaxRes, api.rows, api.columns) if api.index is None else api.index
    filled, value = call.write(call.softMaxRes, places[chosen], sources=()), call.to

    def run(core: Core) -> None:
        filled.store(value)
        core.order(Pipe.V, Pipe.S)
        core.reply(bool(chosen.any()))

    return run
