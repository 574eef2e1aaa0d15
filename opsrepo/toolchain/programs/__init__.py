"""Builds users' programs: those that hold kernels and launch them, unit tests and examples."""
