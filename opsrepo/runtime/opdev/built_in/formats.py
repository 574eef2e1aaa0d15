"""TransData, between row-major matrices and FRACTAL_NZ."""

from dataclasses import replace
from functools import partial

from opsrepo.model.formats import FORMAT_NAMES, PLAIN_FORMATS
from opsrepo.runtime import fractals
from opsrepo.runtime.opdev.built_in.arguments import require
from opsrepo.runtime.opdev.program import BuiltInStep
from opsrepo.runtime.opdev.recorder import AI_CORE, Recorder
from opsrepo.runtime.opdev.table import level0
from opsrepo.runtime.opdev.tensors import Tensor
from opsrepo.runtime.operand import row_major_strides

_PRIMARY_FORMAT = 0xFF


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
