"""Registers an operator with torch.library, and what the ways of serving one share."""

import itertools
from collections.abc import Iterable, Sequence
from typing import Any, Protocol

import torch

from opsrepo.api.arrays import members_of
from opsrepo.api.pytorch.tensors import Tensor
from opsrepo.model.errors import UsageError


class Served(Protocol):
    name: str
    schema: str
    changed: list[str]
    """The arguments that it updates in place."""

    def run(self, /, *positional: Any, **named: Any) -> Any: ...

    def fake(self, /, *positional: Any, **named: Any) -> Any: ...


def register(served: Served, namespace: str) -> Any:
    if not namespace.isidentifier() or not namespace.isascii():
        raise UsageError(f"'{namespace}' is no namespace of PyTorch. Use letters, digits and underscores.")
    # An operator that is there may be another repository's, or another SoC's, and must go on working.
    names = (served.name + f"_{number}" * (number > 1) for number in itertools.count(1))
    name = next(each for each in names if not hasattr(getattr(torch.ops, namespace), each))
    op = torch.library.custom_op(f"{namespace}::{name}", served.run, mutates_args=served.changed, schema=served.schema)
    op.register_fake(served.fake)
    return op


def tensors_in(arguments: Iterable[Any]) -> list[Tensor]:
    return [each for value in arguments for each in members_of(value) if isinstance(each, torch.Tensor)]


def device_of(tensors: Sequence[Tensor]) -> Any:
    if len(devices := {tensor.device for tensor in tensors}) > 1:
        names = " and ".join(sorted(map(str, devices)))
        raise UsageError(f"the tensors of one call are on {names}. Move them to one device.")
    return devices.pop() if devices else torch.device("cpu")


def packed(results: Sequence[Any]) -> Any:
    """As a kernel of PyTorch returns them."""
    return tuple(results) if len(results) > 1 else results[0] if results else None
