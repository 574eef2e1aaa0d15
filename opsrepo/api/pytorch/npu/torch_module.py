"""What programs see as torch.npu and torch_npu.npu. Its public names are those of that module."""

import contextlib
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

import torch

from opsrepo.api.pytorch.npu import link
from opsrepo.api.pytorch.npu.host_views import DEVICE
from opsrepo.model.errors import UsageError
from opsrepo.model.soc import soc_named

config = SimpleNamespace(allow_internal_format=False)
"""Only npu_format_cast changes a format here, whatever this says."""


def _require_ours(device: Any) -> None:
    named = torch.device(DEVICE, device) if isinstance(device, int) and device >= 0 else device
    if isinstance(named, str | torch.device) and (torch.device(named).type != DEVICE or torch.device(named).index):
        raise UsageError(f"there is no device {named}: one is emulated, {DEVICE}:0.")


def is_available() -> bool:
    return True


def is_initialized() -> bool:
    return link.has_started()


def init() -> None:
    link.current_stream()


def device_count() -> int:
    return 1


def current_device() -> int:
    return 0


def set_device(device: Any) -> None:
    _require_ours(device)


class device(contextlib.nullcontext[None]):
    def __init__(self, device: Any) -> None:
        _require_ours(device)
        super().__init__()


def get_device_properties(device: Any = None) -> SimpleNamespace:
    _require_ours(device)
    soc = soc_named(link.soc_name())
    cores = {"cube_core_num": soc.cube_cores, "vector_core_num": soc.vector_cores}
    return SimpleNamespace(name=soc.chip, total_memory=soc.memory_bytes, L2_cache_size=soc.l2_bytes, **cores)


def get_device_name(device: Any = None) -> str:
    return str(get_device_properties(device).name)


def is_bf16_supported() -> bool:
    return soc_named(link.soc_name()).isa in ("ascend910b", "ascend950")


def get_amp_supported_dtype() -> list[Any]:
    return [torch.float16, torch.bfloat16]


def set_compile_mode(jit_compile: bool = False) -> None:
    if jit_compile:
        raise UsageError("opsrepo does not emulate jit_compile=True: standard operators run on the CPU.")


def synchronize(device: Any = None) -> None:
    _require_ours(device)
    link.raise_for_news(link.call("synchronise"))


class Stream(torch.Stream):
    def __new__(cls, device: Any = None, priority: int = 0, **identity: Any) -> Any:
        _require_ours(device)
        return super().__new__(cls, **identity) if identity else super().__new__(cls, DEVICE, priority=priority)

    def synchronize(self) -> None:
        link.check()
        super().synchronize()

    @property
    def npu_stream(self) -> int:
        """The aclrtStream."""
        with stream(self):
            return link.current_stream()


class Event(torch.Event):
    def __new__(cls, enable_timing: bool = False, blocking: bool = False, interprocess: bool = False) -> Any:
        return super().__new__(cls, DEVICE, enable_timing=enable_timing, blocking=blocking, interprocess=interprocess)

    def synchronize(self) -> None:
        link.check()
        super().synchronize()


def _stream_numbered(number: int) -> Any:
    current = torch.accelerator.current_stream()
    return Stream(stream_id=number, device_index=current.device_index, device_type=current.device_type)


def current_stream(device: Any = None) -> Any:
    _require_ours(device)
    return _stream_numbered(torch.accelerator.current_stream().stream_id)


def default_stream(device: Any = None) -> Any:
    _require_ours(device)
    return _stream_numbered(0)


def set_stream(stream: Any) -> None:
    torch.accelerator.set_stream(stream)


@contextlib.contextmanager
def stream(stream: Any) -> Iterator[None]:
    earlier = current_stream()
    set_stream(earlier if stream is None else stream)
    try:
        yield
    finally:
        set_stream(earlier)


def empty_cache() -> None:
    link.memory(empties=True)


def reset_peak_memory_stats(device: Any = None) -> None:
    link.memory(resets_peaks=True)


def memory_allocated(device: Any = None) -> int:
    return link.memory()["allocated"]


def max_memory_allocated(device: Any = None) -> int:
    return link.memory()["most_allocated"]


def memory_reserved(device: Any = None) -> int:
    return link.memory()["reserved"]


def max_memory_reserved(device: Any = None) -> int:
    return link.memory()["most_reserved"]


def mem_get_info(device: Any = None) -> tuple[int, int]:
    figures = link.memory()
    return figures["free"], figures["total"]


def manual_seed(seed: int) -> None:
    """Random numbers come from the CPU's generator."""
    torch.default_generator.manual_seed(int(seed))


def get_rng_state(device: Any = None) -> Any:
    return torch.get_rng_state()


def set_rng_state(new_state: Any, device: Any = None) -> None:
    torch.set_rng_state(new_state)


def _is_in_bad_fork() -> bool:
    """PyTorch asks before it seeds, which needs no device here."""
    return False


manual_seed_all = manual_seed
reset_max_memory_allocated = reset_peak_memory_stats
