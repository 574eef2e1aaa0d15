"""The Python side of the binary interface to a kernel library."""
