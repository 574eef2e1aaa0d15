"""The basic instructions behind each high-level API, counted from the usual way to compute its formula."""

import math

from opsrepo.device.plan import Access
from opsrepo.device.values import REPEAT
from opsrepo.device.workload import Workload

_PASSES = {
    (1, 0, 0): "Ceil Floor Round Trunc Axpy Broadcast BroadCast Pad UnPad Extract AscendDequant",
    (0, 1, 0): "Exp Log",
    (1, 1, 0): "Log2 Log10",
    (3, 0, 0): "Frac Xor ClampMax ClampMin Select SelectWithBytesMask DropOut AscendQuant AscendAntiQuant",
    (2, 2, 0): "Sigmoid Silu Swish Sinh Cosh SimpleSoftMax",
    (4, 2, 0): "SwiGLU FasterGelu Tanh Atanh Acosh Hypot",
    (6, 2, 0): "Gelu GeGLU FasterGeluV2 Fmod Asinh",
    (6, 0, 0): "Sign WelfordUpdate Normalize CumSum",
    (20, 0, 0): "Sin Cos",
    (20, 2, 0): "Tan Asin Acos Atan Erf Erfc Power",
    (60, 8, 0): "Lgamma Digamma",
    (0, 0, 1): "Sum Mean ReduceSum ReduceMax ReduceMin ReduceMean ReduceProd ReduceAny ReduceAll ReduceXorSum",
    (3, 0, 1): "RmsNorm SoftmaxGrad SoftmaxGradFront",
    (1, 2, 2): "SoftMax LogSoftMax SoftmaxFlash SoftmaxFlashV2 SoftmaxFlashV3",
    (6, 0, 2): "LayerNorm BatchNorm DeepNorm GroupNorm LayerNormGrad LayerNormGradBeta WelfordFinalize",
}
"""By how many passes over the data they make: simple ones, slow ones and reductions."""
_BY_NAME = {name: passes for passes, names in _PASSES.items() for name in names.split()}
_OTHERS = (2, 0, 0)
_SORTED_AT_ONCE, _MERGED_AT_ONCE = 32, 4


def high_level_workload(name: str, accesses: list[Access], is_fused: bool) -> Workload:
    widest = max(accesses, key=lambda each: each.count)
    if name in ("Sort", "TopK"):
        passes = 1 + math.ceil(math.log(max(widest.count / _SORTED_AT_ONCE, 1), _MERGED_AT_ONCE))
        return Workload(vector_starts=passes, sorted_elements=passes * widest.count)
    simple, slow, reductions = _BY_NAME.get(name, _OTHERS)
    # Longer formulas are computed in float32, between two casts.
    is_widened = widest.dtype.itemsize == 2 and simple + slow + reductions > 3
    repeats = math.ceil(widest.count * (4 if is_widened else widest.dtype.itemsize) / REPEAT)
    simple += 2 * is_widened
    # A reduction adds repeats up element by element, and folds only the last.
    work = Workload(
        vector_starts=simple + slow + 2 * reductions,
        repeats=(simple + reductions) * repeats,
        slow_elements=slow * widest.count,
        reduced_repeats=reductions,
    )
    if not is_fused:
        return work
    # One load and one store serve all the steps.
    return work._replace(
        vector_starts=1 + 2 * reductions, repeats=0, register_operations=int(work.repeats) + 2 * repeats
    )
