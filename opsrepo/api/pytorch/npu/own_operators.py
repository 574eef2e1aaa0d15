"""Those of torch_npu's own operators that tests use to prepare or judge a kernel's data, in standard operators."""

import torch

from opsrepo.api.pytorch.npu.capture import as_one_task
from opsrepo.api.pytorch.tensors import Tensor
from opsrepo.model.errors import UsageError


def npu_swiglu(input: Tensor, dim: int = -1) -> Tensor:
    gate, linear = input.float().chunk(2, dim)
    return (torch.nn.functional.silu(gate) * linear).to(input.dtype)


def npu_rms_norm(input: Tensor, gamma: Tensor, epsilon: float = 1e-6) -> tuple[Tensor, Tensor]:
    wide = input.float()
    rstd = torch.rsqrt(wide.square().mean(list(range(-gamma.dim(), 0)), keepdim=True) + epsilon)
    return (wide * rstd * gamma.float()).to(input.dtype), rstd


def npu_add_rms_norm(x1: Tensor, x2: Tensor, gamma: Tensor, epsilon: float = 1e-6) -> tuple[Tensor, Tensor, Tensor]:
    total = x1 + x2
    return *npu_rms_norm(total, gamma, epsilon), total


def npu_dynamic_quant(input: Tensor, *, smooth_scales: Tensor | None = None) -> tuple[Tensor, Tensor]:
    """To int8, with a scale for each row."""
    wide = input.float() if smooth_scales is None else input.float() * smooth_scales.float()
    scale = wide.abs().amax(-1) / 127
    return (wide / scale.unsqueeze(-1)).nan_to_num().round().to(torch.int8), scale


def npu_scatter_nd_update_(input: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
    return input.index_put_(indices.long().unbind(-1), updates)


def npu_scatter_nd_update(input: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
    return npu_scatter_nd_update_(input.clone(), indices, updates)


@as_one_task
def npu_scatter_pa_kv_cache(
    key: Tensor,
    value: Tensor,
    key_cache: Tensor,
    value_cache: Tensor,
    slot_mapping: Tensor,
    *,
    cache_mode: str = "PA_NZ",
) -> None:
    """A token whose slot is negative is left out."""
    _require_plain(cache_mode)
    kept = slot_mapping >= 0
    slots = slot_mapping[kept].long()
    for tokens, cache in ((key, key_cache), (value, value_cache)):
        cache[slots // cache.shape[1], slots % cache.shape[1]] = tokens[kept]


@as_one_task
def npu_gather_pa_kv_cache(
    key_cache: Tensor,
    value_cache: Tensor,
    block_tables: Tensor,
    seq_lens: Tensor,
    key: Tensor,
    value: Tensor,
    *,
    seq_offset: Tensor | None = None,
    cache_mode: str = "Norm",
) -> None:
    _require_plain(cache_mode)
    block, done = key_cache.shape[1], 0
    offsets = [0] * len(seq_lens) if seq_offset is None else seq_offset.tolist()
    if any(offset % block for offset in offsets):
        raise UsageError("opsrepo does not emulate a seq_offset that lies inside a block.")
    for table, length, offset in zip(block_tables, seq_lens.tolist(), offsets, strict=True):
        places = torch.arange(offset, offset + length, device=table.device)
        for tokens, cache in ((key, key_cache), (value, value_cache)):
            tokens[done : done + length] = cache[table[places // block].long(), places % block]
        done += length


def _require_plain(cache_mode: str) -> None:
    if cache_mode != "Norm":
        raise UsageError(f"opsrepo does not emulate the cache_mode '{cache_mode}'. It has 'Norm'.")
