"""A core's pipes, which run concurrently on the chip."""

import enum


class Pipe(enum.IntEnum):
    S = 0
    """The scalar unit, which also issues every other pipe's instructions."""
    V = 1
    MTE2 = 2
    """Copies from global memory."""
    MTE3 = 3
    """Copies to global memory."""
    M = 4
    MTE1 = 5
    FIX = 6


DEPTH = 128
"""A pipe is not expected to overlap two of its own instructions that are further apart than this."""
