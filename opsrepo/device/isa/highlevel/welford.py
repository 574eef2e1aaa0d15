"""Welford's running mean and variance: lane by lane over the pieces of a long row, then across the lanes."""

import numpy as np

from opsrepo.device.call import Call
from opsrepo.device.declarations import instruction, struct
from opsrepo.device.isa.highlevel.composite import Composite, refuse
from opsrepo.device.isa.highlevel.forms import TMP, config, forms, supported
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Step
from opsrepo.device.values import REPEAT, Array, round_up

struct(
    "WelfordUpdateParam", "uint32_t rnLength; uint32_t abLength; uint32_t abComputeLength; float nRec", constructors=()
)
struct(
    "WelfordFinalizePara",
    """uint32_t rnLength; uint32_t abLength; uint32_t headCount; uint32_t headCountLength; uint32_t tailCount;
    uint32_t tailCountLength; float abRec; float rRec; float rRecWithCorrection""",
    constructors=(),
)
_UPDATE_CONFIG = config("WelfordUpdateConfig", "bool isInplace", "WFUPDATE_DEFAULT_CFG", constructors=None)
_FINALIZE_CONFIG = config("WelfordFinalizeConfig", "bool isCorrection", "WFFINALIZE_DEFAULT_CFG", constructors=None)
_INPUTS = "float16:float32 float32:float32"


@instruction(
    *forms(
        "WelfordUpdate",
        f"typename T, typename U, bool isReuseSource = false, {_UPDATE_CONFIG}",
        f"""U:outputMean, U:outputVariance, U:inputMean, U:inputVariance, T:inputX, {TMP},
        const WelfordUpdateParam& para""",
    ),
    pipe=Pipe.V,
    dtypes=supported(_INPUTS, of="T:U", ascend950=f"{_INPUTS} bfloat16:float32"),
)
def welford_update(call: Call) -> Step | None:
    api, para = Composite(call), call.para
    count = para.abComputeLength
    if para.rnLength != 1 or not 1 <= count <= para.abLength:
        raise refuse(call, f"rnLength must be 1, and abComputeLength ({count:,}) in the range 1..{para.abLength:,}")
    api.whole_blocks("abLength", para.abLength, call.inputX)
    source, kept = api.read(call.inputX, count), para.abLength if call.config.isInplace else count
    for old, new in ((call.inputMean, call.outputMean), (call.inputVariance, call.outputVariance)):
        api.read(old, kept)
        api.write(new, kept)
    copies = 3 if call.T.itemsize == 2 else 1 if call.isReuseSource else 2
    api.work_bytes(copies * round_up(4 * count, REPEAT), failing=copies * REPEAT)
    api.spoil_if_reused(source)

    def update(x: Array, mean: Array, squares: Array) -> tuple[Array, Array]:
        # Rounded at each step, as the toolkit's is. Programs compare its large sums exactly.
        x, mean, squares = (each.astype(np.float32) for each in (x, mean, squares))
        distance = x - mean[:count]
        mean[:count] += distance * para.nRec
        squares[:count] += distance * (x - mean[:count])
        return mean, squares

    return api.step(update, in_place=True)


@instruction(
    *forms(
        "WelfordFinalize",
        f"bool isReuseSource = false, {_FINALIZE_CONFIG}",
        f"""float:outputMean, float:outputVariance, float:inputMean, float:inputVariance, ?int32_t:counts, {TMP},
        const WelfordFinalizePara& para""",
    ),
    pipe=Pipe.V,
    dtypes=supported("*"),
)
def welford_finalize(call: Call) -> Step | None:
    api, para = Composite(call), call.para
    api.whole_blocks("abLength", para.abLength, call.inputMean)
    api.read(call.inputMean, para.abLength)
    api.work_bytes(2 * REPEAT + 2 * round_up(4 * para.abLength, REPEAT), failing=4 * REPEAT)
    api.read(call.inputVariance, para.abLength)
    # Each result is followed by zeros, to the end of its block.
    is_first = np.arange(8 if api.on_a2 else 1) == 0
    api.write(call.outputMean, len(is_first))
    api.write(call.outputVariance, len(is_first))
    even = not call.has("counts") and not (para.tailCountLength and (para.tailCount or not api.on_a2))
    if call.has("counts"):
        api.read(call.counts, para.abLength)
    elif not even and para.headCountLength + para.tailCountLength != para.abLength:
        raise refuse(call, f"headCountLength and tailCountLength do not add up to its abLength of {para.abLength:,}")
    by_lane = np.where(np.arange(para.abLength) < para.headCountLength, para.headCount, para.tailCount)
    scale = para.rRecWithCorrection if call.config.isCorrection else para.rRec

    def combine(means: Array, squares: Array, counts: Array | int = para.rnLength if even else by_lane) -> object:
        mean = means.sum() * para.abRec if even else np.sum(counts * means) * para.rRec
        variance = np.sum(squares + counts * (means - mean) ** 2) * scale
        return np.where(is_first, mean, 0), np.where(is_first, variance, 0)

    return api.step(combine)
