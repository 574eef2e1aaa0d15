"""Checks that the built-in functions share."""

from collections.abc import Sequence

import numpy as np

from opsrepo.model.dtype import DTYPE_BY_NAME
from opsrepo.model.tensor import TensorSpec
from opsrepo.runtime.opdev.recorder import Recorder
from opsrepo.runtime.opdev.tensors import Tensor
from opsrepo.runtime.opdev.values import from_bytes
from opsrepo.runtime.status import CallError, Status


def require(holds: object, problem: str) -> None:
    if not holds:
        raise CallError(Status.PARAM_INVALID, f"l0op::{problem}.")


def axes_of(name: str, axes: Sequence[int] | int, rank: int) -> list[int]:
    """Counted from the front. A scalar has the one axis 0."""
    given, limit = [axes] if isinstance(axes, int) else list(axes), max(rank, 1)
    require(all(-limit <= axis < limit for axis in given), f"{name} is given axes {given} for rank {rank}")
    counted = [axis % limit for axis in given]
    require(len(set(counted)) == len(counted), f"{name} is given an axis twice: {given}")
    return counted


def host_integers(recorder: Recorder, values: Sequence[int]) -> Tensor:
    return recorder.program.allocate(DTYPE_BY_NAME["int64"], [len(values)], data=np.array(values, np.int64).tobytes())


def on_host(recorder: Recorder, scalar: TensorSpec) -> Tensor:
    return recorder.program.allocate(scalar.dtype, scalar.shape, data=scalar.value)


def integers_of(name: str, tensor: Tensor) -> list[int]:
    require(tensor.spec.value is not None, f"{name} needs {tensor} on the host, from executor->ConvertToTensor")
    return [int(value) for value in from_bytes(tensor.spec.value or b"", tensor.dtype)]
