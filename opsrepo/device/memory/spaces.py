"""The memory spaces, and the tensor positions that name them.

A core's own spaces lie at fixed places in one window, so that one number is an address in any of them.
"""

import enum

from opsrepo.model.soc import KIB, MIB, Soc

DATA_REGISTERS = ("sum", "extreme", "compare", "count")
"""Where instructions leave results for later ones."""
REGISTER_BYTES = 16

WINDOW_BYTES = 2 * MIB
"""As in harness.cpp."""


class Space(enum.Enum):
    """Each is its name in messages, and where it starts in the window. Stored kernels count on UB being at 0."""

    GM = "global memory", -1
    UB = "UB", 0
    REGISTERS = "registers", 384 * KIB
    L0A = "L0A", 512 * KIB
    L0B = "L0B", 576 * KIB
    BIAS = "the bias table", 640 * KIB
    FIXPIPE = "the Fixpipe buffer", 704 * KIB
    L0C = "L0C", 768 * KIB
    L1 = "L1", 1024 * KIB

    def __init__(self, label: str, start: int) -> None:
        self.label, self.start = label, start

    def __str__(self) -> str:
        return self.label

    def size(self, soc: Soc) -> int:
        return {
            Space.GM: soc.memory_bytes,
            Space.UB: soc.ub_bytes,
            Space.REGISTERS: len(DATA_REGISTERS) * REGISTER_BYTES,
            Space.L0A: soc.l0a_bytes,
            Space.L0B: soc.l0b_bytes,
            Space.BIAS: soc.bias_table_bytes,
            Space.FIXPIPE: soc.fixpipe_buffer_bytes,
            Space.L0C: soc.l0c_bytes,
            Space.L1: soc.l1_bytes,
        }[self]

    def in_window(self, soc: Soc) -> slice:
        return slice(self.start, self.start + self.size(soc))


CUBE_SPACES = (Space.L1, Space.L0A, Space.L0B, Space.L0C, Space.BIAS, Space.FIXPIPE)

SPACE_OF_POSITION = {
    position: space
    for space, positions in (
        # Kernels also leave a LocalTensor at MAX or GM, when they fill in its address by hand.
        (Space.UB, "VECIN VECOUT VECCALC CO2 MAX GM"),
        (Space.REGISTERS, "REGISTERS"),
        (Space.L1, "A1 B1 C1 SPM TSCM"),
        (Space.L0A, "A2"),
        (Space.L0B, "B2"),
        (Space.L0C, "CO1"),
        (Space.BIAS, "C2"),
        (Space.FIXPIPE, "C2PIPE2GM C2PIPE2LOCAL"),
    )
    for position in positions.split()
}
"""For a LocalTensor."""


def position_at(offset: int) -> str:
    """One that names the cube's space at this place in the window. Anything else is taken to be meant for UB."""
    inside = [space for space in CUBE_SPACES if space.start <= offset < WINDOW_BYTES]
    space = max(inside, key=lambda each: each.start, default=None)
    return next((position for position, each in SPACE_OF_POSITION.items() if each is space), "VECCALC")
