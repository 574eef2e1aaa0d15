"""Builds programs and libraries that hold kernels and launch them: for `launch`, `ut` and `bisheng`."""
