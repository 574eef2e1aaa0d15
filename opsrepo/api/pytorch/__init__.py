"""Operators as PyTorch operators, and the npu device. Nothing outside this package imports PyTorch."""

import importlib.util

from opsrepo.model.errors import UsageError

OLDEST, NEWEST = (2, 10), (2, 14)
"""The versions for which internals.py and sdk/torch were written."""


def require_torch() -> None:
    remedy = "Install one with: pip install 'torch>=2.10,<2.15'"
    if importlib.util.find_spec("torch") is None:
        raise UsageError(f"this needs PyTorch, and this Python has none. {remedy}")
    import torch

    if not OLDEST <= tuple(map(int, torch.__version__.split(".")[:2])) <= NEWEST:
        oldest, newest = (".".join(map(str, each)) for each in (OLDEST, NEWEST))
        raise UsageError(f"opsrepo works with PyTorch {oldest} to {newest}, and this is {torch.__version__}. {remedy}")
