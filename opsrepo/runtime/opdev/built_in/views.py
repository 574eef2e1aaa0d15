"""Functions that only describe a tensor anew, and the copies into and out of strided views."""

import math
from collections.abc import Sequence
from dataclasses import replace

from opsrepo.model.formats import FORMAT_NAMES, PLAIN_FORMATS
from opsrepo.runtime.opdev.built_in.arguments import axes_of, require
from opsrepo.runtime.opdev.recorder import Recorder
from opsrepo.runtime.opdev.table import level0
from opsrepo.runtime.opdev.tensors import Tensor


@level0("Contiguous")
def contiguous(recorder: Recorder, x: Tensor) -> Tensor:
    if x.is_contiguous:
        is_plain = x.storage_shape == x.shape and not x.shows_strides
        return x if is_plain or x.format not in PLAIN_FORMATS else x.reshaped(x.shape)
    require(
        x.fits_storage,
        f"Contiguous is given {x}, whose strides {list(x.strides)} and offset {x.offset} lead outside its storage "
        f"shape {list(x.storage_shape)}",
    )
    require(x.storage.data is None, "Contiguous cannot follow the strides of a tensor on the host")
    return recorder.copy("Contiguous", x, recorder.program.allocate(x.dtype, x.shape, x.format))


@level0("ViewCopy")
def view_copy(recorder: Recorder, x: Tensor, y: Tensor) -> Tensor:
    require(y.storage.address is not None or y.storage.target, "ViewCopy must write to a tensor of the caller's")
    require(x.dtype == y.dtype, f"ViewCopy cannot put {x} into {y}. Call l0op::Cast first")
    require(x.shape == y.shape or x.size == y.size == 1, f"ViewCopy cannot put {x} into {y}")
    require(x.format in (y.format, "ND"), f"ViewCopy cannot put format {x.format} into {y.format}")
    whole = x.offset == 0 and recorder.program.sizes().get(x.storage) == x.end
    if x.is_contiguous and y.is_contiguous and whole:
        # As on the chip, what makes x writes straight into y. So the kernel of an in-place call reads what it writes.
        x.storage.target = y.storage.target or y.storage
        x.storage.offset = y.storage.offset + y.dtype.bytes_for(y.offset)
        return y
    return (
        y if (x.storage, x.offset, x.strides) == (y.storage, y.offset, y.strides) else recorder.copy("ViewCopy", x, y)
    )


@level0("CopyToNpu")
def copy_to_device(recorder: Recorder, x: Tensor) -> Tensor:
    return recorder.copy("CopyToNpu", x, recorder.program.allocate(x.dtype, x.shape, x.format))


@level0("CopyNpuToNpu", "TensorMove", "TensorMoveAiCore")
def move(recorder: Recorder, x: Tensor, y: Tensor) -> Tensor:
    require(x.spec.nbytes <= y.spec.nbytes, f"TensorMove cannot put {x} into {y}")
    require(x.is_contiguous and y.is_contiguous, "TensorMove needs contiguous tensors")
    recorder.copy("TensorMove", x, replace(y.reshaped(x.shape), dtype=x.dtype))
    return y


def _view(name: str, x: Tensor, shape: Sequence[int]) -> Tensor:
    require(x.is_contiguous, f"{name} needs a contiguous tensor. Call l0op::Contiguous first")
    return x.reshaped(shape)


@level0("Reshape")
def reshape(_: Recorder, x: Tensor, shape: list[int]) -> Tensor:
    """One extent may be -1."""
    known = math.prod(extent for extent in shape if extent != -1)
    full = [x.size // known if extent == -1 and known and shape.count(-1) == 1 else extent for extent in shape]
    require(min(full, default=0) >= 0 and math.prod(full) == x.size, f"Reshape cannot turn {x} into {shape}")
    return _view("Reshape", x, full)


@level0("Flatten")
def flatten(_: Recorder, x: Tensor, axis: int) -> Tensor:
    require(abs(axis) <= len(x.shape), f"Flatten is given axis {axis} for {x}")
    return _view("Flatten", x, [math.prod(x.shape[:axis]), math.prod(x.shape[axis:])])


@level0("UnsqueezeNd")
def unsqueeze(_: Recorder, x: Tensor, axes: list[int] | int) -> Tensor:
    """The axes are those of the result."""
    shape = list(x.shape)
    for axis in sorted(axes_of("UnsqueezeNd", axes, len(shape) + (1 if isinstance(axes, int) else len(axes)))):
        shape.insert(axis, 1)
    return _view("UnsqueezeNd", x, shape)


@level0("SqueezeNd")
def squeeze(_: Recorder, x: Tensor, axes: list[int] | int) -> Tensor:
    """No axes means all. One whose extent is not 1 stays."""
    chosen = axes_of("SqueezeNd", axes, len(x.shape)) or range(len(x.shape))
    return _view("SqueezeNd", x, [extent for axis, extent in enumerate(x.shape) if extent != 1 or axis not in chosen])


@level0("ReFormat")
def reformat(_: Recorder, x: Tensor, code: int) -> Tensor:
    require(code in FORMAT_NAMES, f"ReFormat is given {code}, which is no format")
    layout = FORMAT_NAMES[code]
    fits = layout == "ND" or layout not in PLAIN_FORMATS or len(layout) == len(x.shape)
    require(fits, f"ReFormat cannot name the axes of {x} {layout}")
    return replace(x, format=layout, is_view=True)
