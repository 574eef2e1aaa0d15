"""Compiles kernels into the libraries that the device loads."""
