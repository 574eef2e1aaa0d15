"""What a process of opsrepo's own does first, so that it starts and ends quickly."""

import atexit
import gc

from opsrepo import bytecode


def prepare_process() -> None:
    bytecode.keep_in_cache()
    # Imports make many objects and no garbage, and by default they would be searched again and again.
    gc.set_threshold(20_000, 2, 2)
    atexit.register(gc.freeze)
