"""What a process of opsrepo's own does first, so that it starts and ends quickly."""

import atexit
import gc

from opsrepo import bytecode

_USUAL_THRESHOLDS = gc.get_threshold()


def prepare_process() -> None:
    bytecode.keep_in_cache()
    # Imports make many objects and no garbage, and by default they would be searched again and again.
    gc.set_threshold(20_000, 2, 2)
    atexit.register(gc.freeze)


def finish_starting() -> None:
    """For a process that goes on to make much garbage. What it has imported is never searched again."""
    gc.freeze()
    gc.set_threshold(*_USUAL_THRESHOLDS)
