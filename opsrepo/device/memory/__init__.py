"""The memories, and what is known about their bytes."""

from opsrepo.device.memory.global_memory import GlobalMemory

__all__ = ["GlobalMemory"]
