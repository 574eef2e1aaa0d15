"""torch_npu.testing.testcase"""

import unittest
from typing import Any

import numpy as np
import torch

from opsrepo.api.pytorch.npu import link

run_tests = unittest.main


class TestCase(unittest.TestCase):
    precision = 1e-5

    def run(self, result: unittest.TestResult | None = None) -> unittest.TestResult | None:
        # Or a kernel whose result the test never looks at could not fail it.
        self.addCleanup(link.check)
        return super().run(result)

    def assertEqual(self, first: Any, second: Any, prec: Any = None, message: str = "", **options: Any) -> None:  # type: ignore[override]
        """`prec` is an absolute tolerance, or else unittest's message."""
        message, prec = (prec, None) if isinstance(prec, str) else (options.get("msg", message), prec)
        if not any(isinstance(each, torch.Tensor | np.ndarray | float) for each in _leaves((first, second))):
            super().assertEqual(first, second, message)
            return
        if isinstance(first, list | tuple) and isinstance(second, list | tuple):
            super().assertEqual(len(first), len(second), message)
            for one, other in zip(first, second, strict=True):
                self.assertEqual(one, other, prec, message)
            return
        loose = {"rtol": 0, "atol": self.precision if prec is None else prec, "equal_nan": True, "check_dtype": False}
        pair = _tensor(first), _tensor(second)
        if any(isinstance(each, int | float) for each in (first, second)):
            pair = torch.broadcast_tensors(*pair)
        torch.testing.assert_close(*pair, msg=lambda found: f"{found}\n{message}".strip(), **loose)

    def assertNotEqual(self, first: Any, second: Any, prec: Any = None, message: str = "") -> None:
        try:
            self.assertEqual(first, second, prec)
        except AssertionError:
            return
        self.fail(f"the two are equal. {prec if isinstance(prec, str) else message}".strip())

    def assertRtolEqual(
        self,
        x: Any,
        y: Any,
        prec: float = 1e-4,
        prec16: float = 1e-3,
        auto_trans_dtype: bool = False,
        message: str = "",
    ) -> None:
        """It fails if more than that share of the elements are further apart than that, absolutely and relatively.

        NaNs must be in the same places. In bfloat16 every element must be close.
        """
        if isinstance(x, list | tuple) and isinstance(y, list | tuple):
            super().assertEqual(len(x), len(y), message)
            for one, other in zip(x, y, strict=True):
                self.assertRtolEqual(one, other, prec, prec16, auto_trans_dtype, message)
            return
        x, y = _tensor(x), _tensor(y)
        x = x.to(y.dtype) if auto_trans_dtype else x
        super().assertEqual((x.shape, x.dtype), (y.shape, y.dtype), message)
        if x.dtype == torch.bfloat16:
            torch.testing.assert_close(x.float(), y.float(), rtol=prec16, atol=prec16, equal_nan=True)
            return
        limit = 0 if x.dtype == torch.bool else prec16 if x.dtype == torch.float16 else prec
        x, y = (each.to(torch.complex128 if each.is_complex() else torch.float64) for each in (x, y))
        if unmatched := int((x.isnan() != y.isnan()).sum()):
            self.fail(f"{unmatched:,} of {x.numel():,} elements are NaN on one side only. {message or ''}".strip())
        distance = torch.where((x == y) | x.isnan(), 0, (x - y).abs())
        relative = torch.where(distance == 0, 0, distance / torch.maximum(x.abs(), y.abs()))
        beyond = min(int((~(each <= limit)).sum()) for each in (distance, relative))
        if beyond > limit * x.numel():
            self.fail(f"{beyond:,} of {x.numel():,} elements differ by more than {limit:g}. {message or ''}".strip())


def _tensor(value: Any) -> Any:
    return torch.as_tensor(np.array(value) if isinstance(value, np.ndarray | float) else value).detach().cpu()


def _leaves(value: Any) -> list[Any]:
    return [leaf for each in value for leaf in _leaves(each)] if isinstance(value, list | tuple) else [value]
