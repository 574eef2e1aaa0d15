"""Calls add_custom on small npu tensors. speed.py runs this after `opsrepo env`."""

import json
import os
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

import torch
import torch_npu  # noqa: F401

import opsrepo


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def mebibytes() -> float:
    """Resident, of this process and its devices."""
    own = os.getpid()
    pids = [own, *Path(f"/proc/{own}/task/{own}/children").read_text().split()]
    return (
        sum(int(Path(f"/proc/{pid}/statm").read_text().split()[1]) for pid in pids) * os.sysconf("SC_PAGE_SIZE") / 2**20
    )


def main(root: str, result: str) -> None:
    repo, x = opsrepo.open(root), torch.ones(128)
    add, plain, on_npu, array = repo.torch_op("add_custom"), repo.op("add_custom"), x.npu(), x.numpy()
    pairs = [(seconds(lambda: add(on_npu, on_npu)), seconds(lambda: plain(array, array))) for _ in range(1000)]
    earlier = mebibytes()
    for _ in range(9000):
        y = add(on_npu, on_npu)
    assert y.tolist() == [2] * 128
    Path(result).write_text(json.dumps([*map(statistics.median, zip(*pairs, strict=True)), mebibytes(), earlier]))


if __name__ == "__main__":
    main(*sys.argv[1:])
