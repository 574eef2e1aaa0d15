"""Runs one high-level call at a time over a fixed set of buffers.

A call sees inputs x0..x5, results y0..y3 and `tmp`, and integers as `N(0)`, `N(1)`... Results start as UNTOUCHED.
"""

from dataclasses import dataclass

import numpy as np

from tests.support.kernels import inout

SIZE = 1024
UNTOUCHED = 77
_CPP = {"float16": "half", "float32": "float", "int32": "int32_t", "int16": "int16_t", "uint8": "uint8_t"}

_PRELUDE = f"""
#define N(index) uint32_t(Int(d, index))
#define OPERANDS(T) Bench t; auto x0 = t.In<T>(a, {6 * SIZE}), y0 = t.In<T>(b, {4 * SIZE}); \\
    auto x1 = x0[{SIZE}], x2 = x1[{SIZE}], x3 = x2[{SIZE}], x4 = x3[{SIZE}], x5 = x4[{SIZE}]; \\
    auto y1 = y0[{SIZE}], y2 = y1[{SIZE}], y3 = y2[{SIZE}]; auto tmp = t.New<uint8_t>(8192);
template <class To, class From> LocalTensor<To> As(const LocalTensor<From>& from) {{
    return from.template ReinterpretCast<To>();
}}
"""
_TILINGS = """
// Tilings of the normalisations, each for one round of all its elements.
template <class Tiling>
Tiling OneRound(uint32_t b, uint32_t s, uint32_t h, uint32_t original)
{
    Tiling made;
    made.bLength = b, made.sLength = s, made.hLength = h, made.originalHLength = original;
    const uint32_t all = b * s * h;
    if constexpr (std::is_same_v<Tiling, RmsNormTiling>) made.loopRound = 1, made.mainBshLength = all;
    else if constexpr (std::is_same_v<Tiling, LayerNormGradTiling>) made.loopNum = 1, made.oneCalSize = all;
    else if constexpr (std::is_same_v<Tiling, LayerNormGradBetaTiling>) made.loopRound = 1, made.oneCalSize = all;
    else made.loopRound = 1, made.inputRoundSize = all;
    return made;
}
inline LayerNormSeparateTiling OneRound(uint32_t rows, uint32_t pitch)
{
    LayerNormSeparateTiling made;
    return made.loopRound = 1, made.inputRoundSize = rows * pitch, made;
}
inline BatchNormTiling OneRound(BatchNormTiling made)
{
    return made.loopRound = 1, made.bshCurLength = made.originalBLength * made.meanVarSize, made;
}
inline GroupNormTiling OneRound(GroupNormTiling made)
{
    return made.loopRound = 1, made.inputRoundSize = made.n * made.c * AlignUp(made.hw, 8), made;
}
"""


@dataclass
class Calls:
    kernels: object
    calls: dict

    @classmethod
    def build(cls, build_kernels, prelude="", **calls_by_dtype):
        """Each keyword is a dtype, and maps names to statements."""
        source = _PRELUDE + _TILINGS + prelude
        for dtype, calls in calls_by_dtype.items():
            cases = "".join(f"case {number}: {{ {call}; }} break;\n" for number, call in enumerate(calls.values()))
            source += f"""KERNEL({dtype}) {{
                using T = {_CPP[dtype]}; OPERANDS(T)
                switch (Int(c)) {{\n{cases}}}
                t.Out(b, y0, {4 * SIZE});
            }}\n"""
        return cls(build_kernels(source), calls_by_dtype)

    def launch(self, name, *inputs, n=(0,), dtype="float32", **options):
        """The results and the outcome. Python numbers become `dtype`; an array of another dtype keeps its bytes."""
        x, y = np.zeros((6, SIZE), dtype), inout(np.full((4, SIZE), UNTOUCHED, dtype))
        for slot, values in zip(x, inputs, strict=False):
            keeps = isinstance(values, np.ndarray) and values.dtype not in (np.float64, np.int64)
            raw = np.ascontiguousarray(values, None if keeps else dtype).reshape(-1).view(np.uint8)
            slot.view(np.uint8)[: len(raw)] = raw
        outcome = self.kernels.launch(dtype, x, y, list(self.calls[dtype]).index(name), list(n), **options)
        return np.asarray(y), outcome

    def run(self, name, *inputs, **options):
        y, outcome = self.launch(name, *inputs, **options)
        assert not outcome.findings, str(outcome)
        return y

    def findings(self, name, *inputs, **options):
        return [(finding.severity, finding.kind) for finding in self.launch(name, *inputs, **options)[1].findings]


def assert_holds(result, expected, rtol=2e-6, atol=1e-7):
    """The result starts with `expected`, and nothing after that was written."""
    expected = np.ravel(expected)
    np.testing.assert_allclose(result[: len(expected)].astype(np.float64), expected, rtol, atol)
    assert (result[len(expected) :] == UNTOUCHED).all()
