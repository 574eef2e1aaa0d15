"""Random masks and numbers. A seed and an offset always give the same values, but not the ones that the chip draws."""

from typing import Any

import numpy as np

from opsrepo.model.dtype import DTYPE_BY_NAME
from opsrepo.model.tensor import TensorSpec
from opsrepo.runtime.opdev.built_in.arguments import host_integers, on_host
from opsrepo.runtime.opdev.recorder import DSA, Launch, Recorder
from opsrepo.runtime.opdev.table import kernel, level0
from opsrepo.runtime.opdev.tensors import Tensor
from opsrepo.runtime.opdev.values import Array


def _uniform(count: int, seed: Array, offset: Array) -> Array:
    key = np.array([seed.item() % 2**64, offset.item() % 2**64], np.uint64)
    return np.random.Generator(np.random.Philox(key=key)).random(count, np.float32)


@kernel("DSAGenBitMask")
def _bit_mask(out: Tensor, count: Array, seed: Array, offset: Array, dropout: Array, algorithm: int = 0) -> Array:
    """A bit is set for each element that is kept, lowest bit first."""
    kept = _uniform(count.item(), seed, offset) >= dropout.item()
    return np.packbits(np.pad(kept, (0, 8 * out.size - kept.size)), bitorder="little")


@level0("StatelessBernoulli")
def bernoulli(recorder: Recorder, like: Tensor, probability: Tensor, seed: int, offset: int) -> Tensor:
    shape, seeds, offsets = (host_integers(recorder, values) for values in (like.shape, [seed], [offset]))
    return recorder.apply(
        "StatelessBernoulli", [shape, probability, seeds, offsets], like.dtype, like.shape, like.dtype
    )


@kernel("StatelessBernoulli")
def _bernoulli(out: Tensor, shape: Array, probability: Array, seed: Array, offset: Array) -> Array:
    return _uniform(out.size, seed, offset).reshape(out.shape) < probability


@level0("StatelessRandomUniformV2")
def uniform(recorder: Recorder, like: Tensor, seed: int, offset: int, algorithm: int) -> Tensor:
    """From 0 up to 1, as float32 unless `like` is float16."""
    inputs = [host_integers(recorder, values) for values in (like.shape, [seed], [offset], [algorithm])]
    dtype = like.dtype if like.dtype.name == "float16" else DTYPE_BY_NAME["float32"]
    return recorder.apply("StatelessRandomUniformV2", inputs, dtype, like.shape)


@kernel("StatelessRandomUniformV2")
def _unit_interval(out: Tensor, shape: Array, seed: Array, offset: Array, algorithm: Array) -> Array:
    drawn = _uniform(out.size, seed, offset.sum())
    # Cut to float16's ten bits, since rounding could give 1.
    return np.floor(drawn * 1024) / 1024 if out.dtype.name == "float16" else drawn


@level0("DSARandomUniform")
def uniform_between(
    recorder: Recorder, shape: list[int], seed: int, offset: int, low: TensorSpec, high: TensorSpec
) -> Tensor:
    output = recorder.program.allocate(low.dtype, shape)
    numbers = [host_integers(recorder, [value]) for value in (output.size, seed, offset)]
    recorder.built_in(
        Launch("DSARandomUniform", [*numbers, on_host(recorder, low), on_host(recorder, high)], [output]), DSA
    )
    return output


@kernel("DSARandomUniform")
def _between(out: Tensor, count: Array, seed: Array, offset: Array, low: Array, high: Array, algorithm: int = 0) -> Any:
    values = low.item() + (high.item() - low.item()) * _uniform(out.size, seed, offset).astype(np.float64)
    return np.floor(values) if low.dtype.kind in "iu" else values
