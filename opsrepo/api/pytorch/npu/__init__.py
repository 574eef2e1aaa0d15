"""The npu device of PyTorch, and the torch_npu package that brings it."""

from collections import Counter

launch_counts: Counter[tuple[str, str]] = Counter()
"""Work on npu tensors that the device has not seen, by "kernel", "built-in" or "fallback", and its name."""
