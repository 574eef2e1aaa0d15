"""The memory spaces, and the tensor positions that name them.

A core's own spaces lie at fixed places in one window, so that one number is an address in any of them.
"""

import enum

from opsrepo.model.soc import KIB, MIB, Soc

DATA_REGISTERS = ("sum", "extreme", "compare", "count", "vector")
"""Where instructions leave results for later ones."""
REGISTER_BYTES = 16

WINDOW_BYTES = 2 * MIB
"""As in harness.cpp."""


class Space(enum.Enum):
    """Its name in messages, its start in the window, and the SoC's field for its size. Stored kernels need UB at 0."""

    GM = "global memory", -1, "memory_bytes"
    UB = "UB", 0, "ub_bytes"
    REGISTERS = "registers", 384 * KIB
    L0A = "L0A", 512 * KIB, "l0a_bytes"
    L0B = "L0B", 576 * KIB, "l0b_bytes"
    BIAS = "the bias table", 640 * KIB, "bias_table_bytes"
    FIXPIPE = "the Fixpipe buffer", 704 * KIB, "fixpipe_buffer_bytes"
    L0C = "L0C", 768 * KIB, "l0c_bytes"
    L1 = "L1", 1024 * KIB, "l1_bytes"

    def __init__(self, label: str, start: int, size_field: str = "") -> None:
        self.label, self.start, self._size_field = label, start, size_field

    __hash__ = object.__hash__
    """Enum's own is written in Python, and planning asks for it often."""

    def __str__(self) -> str:
        return self.label

    def size(self, soc: Soc) -> int:
        if self is Space.REGISTERS:
            return len(DATA_REGISTERS) * REGISTER_BYTES
        size: int = getattr(soc, self._size_field)
        return size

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
