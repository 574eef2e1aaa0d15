"""What the kernel and the host side of the high-level APIs must agree on: work space, and the names of headers.

Lane-by-lane functions have the sizes of the published tiling sources, for the Atlas A2. The other multiples
are our model; see docs/reference/high-level-api.md. An API whose work space is no multiple of
its input has its formula in its planner, and in its host helper.
"""

import math
from typing import NamedTuple


class Copies(NamedTuple):
    """The work space that an API can use, as a multiple of its input's bytes."""

    narrow: float
    """For 16-bit elements, which most APIs widen first."""
    wide: float
    least_elements: int = 0
    """It works on whole multiples of so many, and divides by zero if it has room for fewer."""
    reuses: bool = False
    """Whether isReuseSource saves one copy."""

    def copies(self, itemsize: int) -> float:
        return self.wide if itemsize >= 4 else self.narrow

    def work_bytes(self, count: int, itemsize: int) -> int:
        """opsrepo/host/work_space.h has the same formula."""
        return math.ceil(self.copies(itemsize) * max(count * itemsize, 256) / 32) * 32


def _each(names: str, narrow: float, wide: float, least_elements: int = 0, reuses: bool = False) -> dict[str, Copies]:
    return dict.fromkeys(names.split(), Copies(narrow, wide, least_elements, reuses))


LANEWISE_WORK = {
    **_each("Log Log10", 0, 0),
    **_each("Floor Log2", 2, 0, 32),
    **_each("Frac", 4, 0),
    **_each("Fmod", 6, 0),
    **_each("Acosh", 2, 1),
    **_each("Asinh", 3, 3),
    **_each("Atanh", 4, 1),
    **_each("Axpy", 4, 0, 16),
    **_each("Exp", 8, 3),
    **_each("Ceil Trunc", 2, 1, 32),
    **_each("Sign", 3, 3, 32),
    **_each("Tanh Sinh", 4, 1, 32),
    **_each("Cosh Asin Acos", 6, 2, 32),
    **_each("Erf", 8, 3, 32),
    **_each("Tan", 10, 4, 32),
    **_each("Atan", 12, 5, 32),
    **_each("Erfc", 16, 7, 32),
    **_each("Sin Cos", 8, 3, 32, reuses=True),
    **_each("Digamma", 16, 7, 32, reuses=True),
    **_each("Lgamma", 26, 8, 32, reuses=True),
    **_each("Clamp Sigmoid", 1, 1),
    **_each("Xor", 1, 1, 32),
    **_each("GeGLU", 4, 0, 16),
    **_each("SwiGLU", 6, 0, 16),
    **_each("ReGlu", 6, 0, 32),
}
"""APIs whose host helpers all have the same two signatures."""

WORK = {
    **LANEWISE_WORK,
    **_each("Basic Silu Swish", 0, 0),
    **_each("Round", 2, 0, 32),
    **_each("Gelu", 6, 3),
    **_each("Pad", 1, 1),
    **_each("Norm", 6, 3),
}
"""`Basic` is for an API that is one basic instruction."""

HEADER_STEMS = {
    "math": """acos acosh asin asinh atan atanh axpy ceil clamp cos cosh cumsum digamma erf erfc exp floor fmod frac
        lgamma log power round sign sin sinh tan tanh trunc xor""",
    "activation": """geglu gelu logsoftmax reglu sigmoid silu simplesoftmax softmax softmaxflash softmaxflashv2
        softmaxflashv3 softmaxgrad swiglu swish""",
    "normalization": """batchnorm deepnorm groupnorm layernorm layernorm_grad layernorm_grad_beta layernormgrad
        layernormgradbeta normalize rmsnorm welfordfinalize""",
    "reduce": "mean reduce reduce_xor_sum sum",
    "pad": "broadcast pad",
    "sort": "sort topk",
    "select": "selectwithbytesmask",
    "filter": "dropout",
    "index": "arithprogression",
    "quantization": "ascend_antiquant ascend_dequant ascend_quant",
    "transpose": "confusion_transpose transdata",
    "utils": "init_global_memory",
}
"""The toolkit has a header for each API, in a folder for each family. Ours all lead to one."""

SHARED_HEADERS = "math/cos_utils math/sin_utils sort/sort_utils_constants sort/topk_utils_constants"
"""These hold only types that the host and the kernel both name."""
