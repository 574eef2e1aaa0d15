"""Serves the Python API, and the npu device of PyTorch."""
