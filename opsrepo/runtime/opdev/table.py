"""The built-in layer's two tables, which the modules of built_in/ fill."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from opsrepo.runtime.opdev.tensors import Tensor

Function = TypeVar("Function", bound=Callable[..., Any])


@dataclass(frozen=True)
class Kernel:
    compute: Callable[..., Any]
    """Takes the output's Tensor, an array for each input, and the attributes. Its result is cast to the output."""
    elementwise: bool = False
    """The output has the inputs' broadcast shape."""
    shape: Callable[..., Sequence[int]] | None = None
    """For INFER_SHAPE of any other: takes the inputs' Tensors and the attributes."""
    outputs: int = 1
    """With several, `compute` takes and returns a list, and `shape` is that of each."""
    optional: str | None = None
    """The parameter of `compute` for an input that may be null."""


KERNELS: dict[str, Kernel] = {}
"""By operator type. They run in the second phase."""

LEVEL0: dict[str, Callable[..., Tensor | list[Tensor] | bool]] = {}
"""By the name after l0op::. They run in the first phase, and take the Recorder and then the C++ arguments.
codegen/level0.py must know each that returns a list, which stands for a tensor list or a std::tuple."""


def kernel(
    *op_types: str,
    elementwise: bool = False,
    shape: Callable[..., Sequence[int]] | None = None,
    outputs: int = 1,
    optional: str | None = None,
) -> Callable[[Function], Function]:
    def register(compute: Function) -> Function:
        KERNELS.update(dict.fromkeys(op_types, Kernel(compute, elementwise, shape, outputs, optional)))
        return compute

    return register


def level0(*names: str) -> Callable[[Function], Function]:
    def register(function: Function) -> Function:
        LEVEL0.update(dict.fromkeys(names, function))
        return function

    return register
