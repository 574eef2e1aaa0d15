"""TransData, between row-major matrices and FRACTAL_NZ."""

from dataclasses import replace
from functools import partial

from opsrepo.model.formats import FORMAT_NAMES, PLAIN_FORMATS
from opsrepo.runtime import fractals
from opsrepo.runtime.opdev.built_in.arguments import require
from opsrepo.runtime.opdev.built_in.views import contiguous
from opsrepo.runtime.opdev.program import BuiltInStep
from opsrepo.runtime.opdev.recorder import AI_CORE, Recorder
from opsrepo.runtime.opdev.table import level0
from opsrepo.runtime.opdev.tensors import Tensor
from opsrepo.runtime.operand import row_major_strides

_PRIMARY_FORMAT = 0xFF
_FRACTAL_NZ = 29
_WEIGHTS = ("float16", "bfloat16", "int8", "uint8", "float8_e4m3fn", "hifloat8")


def _convert(recorder: Recorder, x: Tensor, code: int, is_special: bool) -> Tensor:
    """The special form makes strips of at least 16 columns."""
    layout, program = FORMAT_NAMES.get(code & _PRIMARY_FORMAT, str(code)), recorder.program
    if layout == x.format:
        return x
    require(x.is_contiguous, "TransData needs a contiguous tensor. Call l0op::Contiguous first")
    if fractals.is_nz(layout) and x.format in PLAIN_FORMATS:
        spec = fractals.stored(replace(x.spec, format=layout, value=None), is_special)
        source, made = x.reshaped(x.shape), program.allocate(x.dtype, spec.storage_shape or ())
        result = replace(made, shape=x.shape, strides=row_major_strides(x.shape), format=layout)
        compute = partial(fractals.to_fractals, spec=spec)
    else:
        require(
            fractals.is_nz(x.format) and layout == "ND",
            f"opsrepo's TransData converts only between ND and FRACTAL_NZ, and not {x.format} to {layout}",
        )
        require(fractals.strip_width(x.spec) > 0, f"{list(x.storage_shape)} is no FRACTAL_NZ storage shape of {x}")
        source = replace(x.reshaped(x.storage_shape), format="ND")
        result = made = program.allocate(x.dtype, x.shape)
        compute = partial(fractals.from_fractals, spec=x.spec)
    if made.size:
        program.steps.append(BuiltInStep([source], [made], "TransData", AI_CORE, compute))
    return result


@level0("TransData")
def trans_data(recorder: Recorder, x: Tensor, code: int, _groups: int) -> Tensor:
    return _convert(recorder, x, code, is_special=False)


@level0("TransDataSpecial")
def trans_data_special(recorder: Recorder, x: Tensor, code: int, _groups: int) -> Tensor:
    return _convert(recorder, x, code, is_special=True)


@level0("TransMatmulWeight")
def trans_matmul_weight(recorder: Recorder, weight: Tensor) -> Tensor:
    """In place, so the caller's memory must have room for the padding. The result describes the new layout."""
    require(weight.format == "ND", f"the weight must have the format ND, and not {weight.format}")
    require(weight.dtype.name in _WEIGHTS, f"{weight} is not of {', '.join(_WEIGHTS)}")
    require(2 <= len(weight.shape) <= 6, f"{weight} does not have 2 to 6 dimensions")
    converted = _convert(recorder, contiguous(recorder, weight), _FRACTAL_NZ, is_special=False)
    stored = converted.storage_shape
    recorder.copy("TensorMove", replace(converted.reshaped(stored), format="ND"), weight.reshaped(stored))
    return converted
