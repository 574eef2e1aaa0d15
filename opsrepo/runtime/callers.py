"""The line of the user's program that made a request."""

import contextlib
import os
from collections.abc import Sequence
from pathlib import Path

from opsrepo.device.link.source_lines import source_frames
from opsrepo.device.memory.mappings import mappings_of
from opsrepo.model.kernel import Place
from opsrepo.toolchain.host_side.faults import is_toolkit_file

_FIXED_ADDRESSES = b"\x02"
"""An ELF file's type, at byte 16."""


def calling_line(thread: int, return_addresses: Sequence[int]) -> Place | None:
    """None if the program was built without -g."""
    with contextlib.suppress(OSError):
        mappings = mappings_of(thread)
        for address in return_addresses:
            if name := next((name for place, name in mappings if address in place), None):
                binary = Path(name)
                with binary.open("rb") as file:
                    is_fixed = file.read(17).endswith(_FIXED_ADDRESSES)
                base = 0 if is_fixed else min(place.start for place, other in mappings if other == name)
                for frame in source_frames(binary, [address - 1 - base])[0]:
                    if not is_toolkit_file(frame.file):
                        return Place(os.path.abspath(frame.file), frame.line)
    return None
