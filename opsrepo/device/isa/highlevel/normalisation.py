"""The normalisations, and the gradient of LayerNorm. Variances are those of the population."""

from typing import Any

import numpy as np

from opsrepo.device.call import Call
from opsrepo.device.declarations import instruction, struct, verbatim
from opsrepo.device.isa.highlevel.composite import Composite, padded, refuse
from opsrepo.device.isa.highlevel.forms import FLOATS, FROM_A2, REUSE, TMP, config, forms, supported
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Step
from opsrepo.device.values import BLOCK, Array, LocalTensor, round_up

_BASIC = "bool isBasicBlock = false"
_MOMENTS = "T:output, T:outputMean, T:outputVariance, T:inputX, T:gamma, T:beta"
_EPSILON = f"{TMP}, T epsilon"


def _moments(x: Array, axis: Any = -1) -> tuple[Any, Any]:
    return x.mean(axis, keepdims=True), x.var(axis, keepdims=True)


def _padded_moments(x: Array, valid: int) -> tuple[Any, Any]:
    """Sums over all of each row, divided by the length without padding."""
    mean = x.sum(1, keepdims=True) / valid
    return mean, np.sum((x - mean) ** 2, 1, keepdims=True) / valid


def _filled(call: Call, *sizes: int) -> None:
    if not all(sizes):
        raise refuse(call, "tiling is empty", "fill it with the API's tiling function, and pass it to the kernel")


_ROUNDS = {
    "RmsNorm": "loopRound mainBshLength tailBshLength",
    "BatchNorm": "loopRound bshCurLength inputTailSize",
    "LayerNormGrad": "loopNum oneCalSize tailSize",
    "LayerNormGradBeta": "loopRound oneCalSize inputTailSize",
}
"""The tiling's fields for the number of rounds, the elements of each, and those of the tail."""


def _check_rounds(api: Composite, elements: int) -> None:
    """We go by the shape, but the chip goes by the rounds. Kernels that were built before those existed send none."""
    call = api.call
    fields = _ROUNDS.get(call.name, "loopRound inputRoundSize inputTailSize").split()
    if api.on_a2 and hasattr(call.tiling, fields[0]):
        rounds, size, tail = (getattr(call.tiling, field) for field in fields)
        if (covered := rounds * size + tail) < elements:
            message = f"{call.name}'s tiling covers {covered:,} of its {elements:,} elements"
            cause = "the chip computes only {} * {} + {} of them".format(*fields)
            call.complain("truncated-count", message, cause, "fill the tiling with the API's tiling function")


def _rows(api: Composite, data: LocalTensor) -> tuple[int, int, int]:
    """B·S, H, and H without its padding."""
    tiling = api.call.tiling
    rows, columns, valid = tiling.bLength * tiling.sLength, tiling.hLength, tiling.originalHLength
    _filled(api.call, rows, columns, valid)
    api.whole_blocks("H", columns, data)
    api.check_basic_block(rows, columns)
    _check_rounds(api, rows * columns)
    return rows, columns, valid


@instruction(
    *forms("LayerNorm", REUSE, f"{_MOMENTS}, {_EPSILON}, const LayerNormTiling& tiling"),
    *forms(
        "DeepNorm",
        f"{REUSE}, {_BASIC}",
        f"""T:output, T:outputMean, T:outputVariance, T:inputX, T:gx, T:beta, T:gamma, {TMP}, T alpha, T epsilon,
        const DeepNormTiling& tiling""",
    ),
    pipe=Pipe.V,
    dtypes=FLOATS,
)
def layer_norm(call: Call) -> Step | None:
    """DeepNorm's third result is called rstd, but its worked example shows the variance."""
    api, epsilon, alpha = Composite(call), float(call.epsilon), float(call.get("alpha", 1))
    rows, columns, valid = _rows(api, call.inputX)
    source = api.read(call.inputX, rows, columns)
    api.read(call.gamma, columns)
    api.read(call.beta, columns)
    if call.has("gx"):
        api.read(call.gx, rows, columns)
    api.write(call.output, rows, columns)
    api.write(call.outputMean, rows, 1)
    api.write(call.outputVariance, rows, 1)
    if call.name == "LayerNorm":
        row = (2 if call.isReuseSource and call.T.name == "float32" else 3) * 4 * columns
        moments = 2 * round_up(4 * rows, BLOCK)
        api.work_bytes(rows * row + moments, failing=row, least=row + (call.T.name != "float32") * moments)
    else:
        api.work("Norm", source)
        if not call.isBasicBlock:
            api.reads_into_scalars()
    api.spoil_if_reused(source)
    summed = columns if api.on_a2 and call.get("isBasicBlock", True) else valid

    def compute(x: Array, gamma: Array, beta: Array, residual: Any = 0) -> tuple[Array, Array, Array]:
        x = alpha * x + residual
        mean, variance = _padded_moments(x[:, :summed], valid)
        return (x - mean) / np.sqrt(variance + epsilon) * gamma + beta, mean, variance

    return api.step(compute, in_place=call.name == "LayerNorm" or call.isReuseSource)


@instruction(
    *forms(
        "RmsNorm",
        f"typename T, {_BASIC}",
        f"T:dstLocal, T:srcLocal, T:gammaLocal, {_EPSILON}, const RmsNormTiling& tiling",
    ),
    pipe=Pipe.V,
    dtypes=FLOATS,
)
def rms_norm(call: Call) -> Step | None:
    api, epsilon = Composite(call), float(call.epsilon)
    rows, columns, valid = _rows(api, call.srcLocal)
    api.read(call.srcLocal, rows, columns)
    row = columns * (4 if call.T.name == "float32" else 8)
    api.work_bytes(rows * row + round_up(4 * rows, BLOCK), failing=row + BLOCK)
    api.read(call.gammaLocal, columns)
    api.write(call.dstLocal, rows, columns)
    if not call.isBasicBlock:
        api.reads_into_scalars()
    summed = columns if api.on_a2 and call.isBasicBlock else valid

    def compute(x: Array, gamma: Array) -> Any:
        return x / np.sqrt(np.sum(x[:, :summed] ** 2, 1, keepdims=True) / valid + epsilon) * gamma

    return api.step(compute, in_place=True)


@instruction(
    *forms("BatchNorm", f"{REUSE}, {_BASIC}", f"{_MOMENTS}, {_EPSILON}, const BatchNormTiling& tiling"),
    pipe=Pipe.V,
    dtypes=FLOATS,
)
def batch_norm(call: Call) -> Step | None:
    """Statistics are over the batch, and so are gamma and beta: one for each sample."""
    api, batch, features = Composite(call), call.tiling.originalBLength, call.tiling.meanVarSize
    _filled(call, batch, features)
    api.whole_blocks("S*H", features, call.inputX)
    api.check_basic_block(batch, features)
    _check_rounds(api, batch * features)
    api.work("Norm", api.read(call.inputX, batch, features))
    api.read(call.gamma, batch, 1)
    api.read(call.beta, batch, 1)
    api.write(call.output, batch, features)
    api.write(call.outputMean, 1, features)
    api.write(call.outputVariance, 1, features)
    epsilon = float(call.epsilon)

    def compute(x: Array, gamma: Array, beta: Array) -> tuple[Array, Array, Array]:
        mean, variance = _moments(x, 0)
        return (x - mean) / np.sqrt(variance + epsilon) * gamma + beta, mean, variance

    return api.step(compute, in_place=True)


@instruction(
    *forms("GroupNorm", REUSE, f"{_MOMENTS}, {_EPSILON}, const GroupNormTiling& tiling"),
    pipe=Pipe.V,
    dtypes=supported(lacking=FROM_A2),
)
def group_norm(call: Call) -> Step | None:
    """The sums take in the padding of each plane, so it must be zeros."""
    api, tiling, epsilon = Composite(call), call.tiling, float(call.epsilon)
    _filled(call, tiling.n, tiling.c, tiling.hw, tiling.g)
    if tiling.c % tiling.g:
        raise refuse(call, f"{tiling.c:,} channels do not make {tiling.g:,} equal groups")
    shape = (tiling.n, tiling.g, tiling.c // tiling.g, padded(tiling.hw, call.inputX))
    _check_rounds(api, tiling.n * tiling.c * shape[3])
    source = api.read(call.inputX, *shape)
    api.read(call.gamma, *shape[1:3], 1)
    api.read(call.beta, *shape[1:3], 1)
    api.write(call.output, *shape)
    api.write(call.outputMean, *shape[:2], 1, 1)
    api.write(call.outputVariance, *shape[:2], 1, 1)
    api.work("Norm", source)
    api.spoil_if_reused(source)
    api.reads_into_scalars()
    is_float, is_data, count = call.T.name == "float32", np.arange(shape[3]) < tiling.hw, shape[2] * tiling.hw
    if is_float and api.on_a2:
        api.needs_intact(source)

    def compute(x: Array, gamma: Array, beta: Array) -> tuple[Array, Array, Array]:
        x = x if api.on_a2 else np.where(is_data, x, 0)
        mean = x.sum((2, 3), keepdims=True) / count
        centred = np.where(is_data, x - mean, 0 if is_float else x)
        variance = np.sum(centred**2, (2, 3), keepdims=True) / count
        normal = centred / np.sqrt(variance + epsilon)
        return np.where(is_data, normal * gamma + beta, normal), mean, variance

    return api.step(compute, in_place=True)


for _name in ("LayerNormPara", "NormalizePara"):
    struct(_name, "uint32_t aLength; uint32_t rLength; uint32_t rLengthWithPadding", constructors=())
_OPTIONS = "bool isNoBeta; bool isNoGamma; bool isOnlyOutput"
_LAYER_NORM_CONFIG = config("LayerNormConfig", f"{_OPTIONS}; bool isOutputRstd = true", "LNCFG_NORM")
_NORMALIZE_CONFIG = config(
    "NormalizeConfig", f"ReducePattern reducePattern; int32_t aLength = -1; {_OPTIONS}", "NLCFG_NORM"
)
for _name, _flags in (("NOBETA", "true, false"), ("NOGAMMA", "false, true"), ("NOOPT", "true, true")):
    verbatim(f"inline constexpr NormalizeConfig NLCFG_{_name} = {{ReducePattern::AR, -1, {_flags}}};")
_TWO_TYPES = "typename U, typename T, bool isReuseSource = false"
_SCALED = "T:inputX, U:gamma, U:beta"
_NO_NARROWER = "float16:float16 float16:float32 float32:float32"


@instruction(
    *forms(
        "LayerNorm",
        f"{_TWO_TYPES}, {_LAYER_NORM_CONFIG}",
        f"""T:output, float:outputMean, float:outputRstd, {_SCALED}, float epsilon, {TMP}, const LayerNormPara& para,
        const LayerNormSeparateTiling& tiling""",
    ),
    *forms(
        "Normalize",
        f"{_TWO_TYPES}, {_NORMALIZE_CONFIG}",
        f"""T:output, float:outputRstd, float:inputMean, float:inputVariance, {_SCALED}, {TMP}, float epsilon,
        const NormalizePara& para""",
    ),
    pipe=Pipe.V,
    dtypes=supported(_NO_NARROWER, of="T:U", ascend950=f"{_NO_NARROWER} bfloat16:bfloat16 bfloat16:float32"),
)
def normalise(call: Call) -> Step | None:
    """Normalize is given the moments that LayerNorm works out."""
    api, options, epsilon, given = Composite(call), call.config, float(call.epsilon), call.has("inputMean")
    rows, columns, pitch = call.para.aLength, call.para.rLength, call.para.rLengthWithPadding
    if not 1 <= columns <= pitch:
        raise refuse(call, f"rLength is {columns:,}, outside the range 1..{pitch:,} that rLengthWithPadding allows")
    if options.isOnlyOutput:
        call.unsupported(f"{call.name} takes only false for config.isOnlyOutput")
    api.whole_blocks("rLengthWithPadding", pitch, call.inputX)
    # LayerNorm clears the padding by multiplying it by zero, which a NaN or an infinity survives.
    sums_padding = api.on_a2 and not given
    api.read(call.inputX, rows, pitch if sums_padding else columns, pitch=pitch)
    row, widened = 8 * pitch, (call.U.name != "float32") * 8 * pitch
    variances = (not given) * round_up(4 * rows, BLOCK)
    api.work_bytes(rows * row + widened + variances, failing=row + widened + variances, least=4 * rows)
    api.reads_into_scalars(and_back=True)
    api.read(call.gamma, 0 if options.isNoGamma else columns)
    api.read(call.beta, 0 if options.isNoBeta else columns)
    api.write(call.output, rows, columns, pitch=pitch)
    api.write(call.outputRstd, rows, 1)
    if given:
        api.read(call.inputMean, rows, 1)
        api.read(call.inputVariance, rows, 1)
    else:
        _check_rounds(api, rows * pitch)
        api.write(call.outputMean, rows, 1)
    if pitch != columns and api.on_a2:
        api.spoil_places(call.output, api.grid(call.output, rows, pitch)[:, columns:])

    def compute(x: Array, gamma: Array, beta: Array, *moments: Array) -> tuple[Array, Array, Array]:
        x = x[:, :columns] + np.sum(0 * x[:, columns:], 1, keepdims=True)
        mean, variance = moments or _moments(x)
        rstd = 1 / np.sqrt(variance + epsilon)
        y = (x - mean) * rstd * (gamma if gamma.size else 1) + (beta if beta.size else 0)
        return y, rstd if given or options.isOutputRstd else variance, mean

    return api.step(compute)


struct("LayerNormGradShapeInfo", "DataFormat dataFormat", constructors=())


@instruction(
    *forms(
        "LayerNormGrad",
        REUSE,
        f"""T:outputPdX, T:resForGamma, T:inputDy, T:inputX, T:inputVariance, T:inputMean, T:inputGamma, {_EPSILON},
        const LayerNormGradTiling& tiling, const LayerNormGradShapeInfo& shapeInfo = {{}}""",
    ),
    pipe=Pipe.V,
    dtypes=FLOATS,
)
def layer_norm_gradient(call: Call) -> Step | None:
    api, epsilon = Composite(call), float(call.epsilon)
    if call.shapeInfo.dataFormat != "ND":
        call.unsupported(f"LayerNormGrad takes the ND format, not {call.shapeInfo.dataFormat}")
    rows, pitch, valid = _rows(api, call.inputX)
    columns = pitch if api.on_a2 else valid
    sources = [api.read(tensor, rows, columns, pitch=pitch) for tensor in (call.inputDy, call.inputX)]
    api.work("Norm", sources[0])
    api.read(call.inputVariance, rows, 1)
    api.read(call.inputMean, rows, 1)
    api.read(call.inputGamma, columns)
    api.write(call.outputPdX, rows, columns, pitch=pitch)
    api.write(call.resForGamma, rows, columns, pitch=pitch)
    for source in sources:
        api.spoil_if_reused(source)

    def average(values: Array) -> Any:
        return values.sum(1, keepdims=True) / valid

    def compute(dy: Array, x: Array, variance: Array, mean: Array, gamma: Array) -> tuple[Array, Array]:
        rstd = 1 / np.sqrt(variance + epsilon)
        normal, scaled = (x - mean) * rstd, dy * gamma
        return (scaled - average(scaled) - average(scaled * normal) * (normal - average(normal))) * rstd, normal

    return api.step(compute, in_place=True)


@instruction(
    *forms(
        "LayerNormGradBeta",
        REUSE,
        f"T:outputPdGamma, T:outputPdBeta, T:resForGamma, T:inputDy, {TMP}, const LayerNormGradBetaTiling& tiling",
    ),
    pipe=Pipe.V,
    dtypes=FLOATS,
)
def layer_norm_parameter_gradients(call: Call) -> Step | None:
    api = Composite(call)
    rows, pitch, columns = _rows(api, call.inputDy)
    source = api.read(call.resForGamma, rows, columns, pitch=pitch)
    api.read(call.inputDy, rows, columns, pitch=pitch)
    api.write(call.outputPdGamma, columns)
    api.write(call.outputPdBeta, columns)
    api.spoil_if_reused(source)
    if not (call.isReuseSource and call.T.name == "float32"):
        api.work("Norm", source)
    return api.step(lambda normal, dy: ((normal * dy).sum(0), dy.sum(0)), in_place=True)
