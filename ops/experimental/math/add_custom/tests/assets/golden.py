"""What AddCustom should compute. Parameters follow the definition's inputs, and arrive as NumPy arrays."""

import numpy as np

__golden__ = {"kernel": {"add_custom": "add_custom_golden"}}
# How the shapes relate: "..." is any shape. A row and its bias would be {"x1": "...,N", "x2": "N"}.
__shapes__ = {"x1": "...", "x2": "..."}


def add_custom_golden(x1, x2, **kwargs):
    return np.add(x1, x2)
