"""Which pipe moves data between two memory spaces, and which works on each. All else about pipes follows from it."""

from opsrepo.device.memory.spaces import Space
from opsrepo.device.pipes import Pipe

ROUTES = {
    (Space.GM, Space.UB): Pipe.MTE2,
    (Space.GM, Space.L1): Pipe.MTE2,
    (Space.GM, Space.L0A): Pipe.MTE2,
    (Space.GM, Space.L0B): Pipe.MTE2,
    (Space.UB, Space.UB): Pipe.V,
    (Space.UB, Space.GM): Pipe.MTE3,
    (Space.UB, Space.L1): Pipe.MTE3,
    (Space.L1, Space.GM): Pipe.MTE3,
    (Space.L1, Space.L0A): Pipe.MTE1,
    (Space.L1, Space.L0B): Pipe.MTE1,
    (Space.L1, Space.BIAS): Pipe.MTE1,
    (Space.L1, Space.FIXPIPE): Pipe.FIX,
    (Space.L0C, Space.GM): Pipe.FIX,
    (Space.L0C, Space.L1): Pipe.FIX,
    (Space.L0C, Space.UB): Pipe.FIX,
}

USERS = {
    Space.UB: Pipe.V,
    Space.L1: Pipe.MTE1,
    Space.L0A: Pipe.M,
    Space.L0B: Pipe.M,
    Space.L0C: Pipe.M,
    Space.BIAS: Pipe.M,
    Space.FIXPIPE: Pipe.FIX,
}
"""The pipe that computes with the data in each space, or takes it on to where that is done."""


def pipes_for(spaces: tuple[Space, ...]) -> tuple[Pipe, ...]:
    """Those of a core that has these spaces."""
    moving = (pipe for ends, pipe in ROUTES.items() if set(ends) <= {Space.GM, *spaces})
    return tuple(sorted({Pipe.S, *moving, *(USERS[space] for space in spaces if space in USERS)}))


def queue_pipes(source: Space, target: Space) -> tuple[Pipe, Pipe] | None:
    """The pipe that fills a queue's buffers, and the one that takes them. None if there is no such route."""
    if source is target and {(Space.GM, source), (source, Space.GM)} <= ROUTES.keys():
        return ROUTES[Space.GM, source], ROUTES[source, Space.GM]
    if (source, target) not in ROUTES:
        return None
    if ROUTES[source, target] is Pipe.FIX:
        return USERS[source], Pipe.FIX
    return (USERS[source], ROUTES[source, target]) if target is Space.GM else (ROUTES[source, target], USERS[target])
