"""Finds what the host's compiler takes in a kernel, and the chip's compiler refuses."""
