"""Does each piece of work in a forked process of its own, so that users' code in one cannot disturb the next."""

import multiprocessing
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import TypeVar, cast

from opsrepo.toolchain.processes import tied_fork

Item = TypeVar("Item")
Result = TypeVar("Result")


def each_apart(work: Callable[[Item], Result], items: Sequence[Item], jobs: int) -> Iterator[Result | None]:
    """In the items' order, `jobs` at a time. None where the process ended without a result."""
    running: dict[Connection, tuple[int, BaseProcess, ExitStack]] = {}
    results: dict[int, Result | None] = {}
    waiting = list(enumerate(items))
    with ExitStack() as ties:
        for place in range(len(items)):
            while place not in results:
                while waiting and len(running) < jobs:
                    (at, item), (reader, writer) = waiting.pop(0), multiprocessing.Pipe(duplex=False)
                    tie = ties.enter_context(ExitStack())
                    with writer:
                        running[reader] = at, tie.enter_context(tied_fork(partial(_answer, work, item, writer))), tie
                for reader in cast("list[Connection]", wait(list(running))):
                    at, finished, tie = running.pop(reader)
                    with tie:
                        results[at] = _received(reader)
                        finished.join()
            yield results.pop(place)


def _answer(work: Callable[[Item], object], item: Item, writer: Connection) -> None:
    try:
        writer.send(work(item))
    except KeyboardInterrupt:
        return  # The parent says so.


def _received(reader: Connection) -> "Result | None":
    with reader:
        try:
            return cast("Result", reader.recv())
        except EOFError:
            return None
