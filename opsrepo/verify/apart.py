"""Does each piece of work in a forked process of its own, so that users' code in one cannot disturb the next."""

import multiprocessing
from collections.abc import Callable, Iterator, Sequence
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import TypeVar, cast

Item = TypeVar("Item")
Result = TypeVar("Result")


def each_apart(work: Callable[[Item], Result], items: Sequence[Item], jobs: int) -> Iterator[Result | None]:
    """In the items' order, `jobs` at a time. None where the process ended without a result."""
    running: dict[Connection, tuple[int, BaseProcess]] = {}
    results: dict[int, Result | None] = {}
    waiting = list(enumerate(items))
    try:
        for place in range(len(items)):
            while place not in results:
                while waiting and len(running) < jobs:
                    (at, item), (reader, writer) = waiting.pop(0), multiprocessing.Pipe(duplex=False)
                    with writer:
                        process = multiprocessing.get_context("fork").Process(target=_answer, args=(work, item, writer))
                        process.start()
                    running[reader] = at, process
                for reader in cast("list[Connection]", wait(list(running))):
                    at, finished = running.pop(reader)
                    results[at] = _received(reader)
                    finished.join()
            yield results.pop(place)
    finally:
        for _, unfinished in running.values():
            unfinished.terminate()
            unfinished.join()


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
