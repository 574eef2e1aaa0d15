"""The rows of speed.py about an author's loop: edit, run, check, call from Python."""

import re
import shutil
import signal
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from device_speed import ADD_CUSTOM, ELEMENTS, HERE, Row

import opsrepo

FIRST_RELEASE = "94e9393"
_KERNEL = f"{ADD_CUSTOM}/op_kernel/add_custom.h"
_ADD = "AscendC::Add(y, x1, x2, static_cast<int32_t>(count));"
_THREE = f"{_ADD} AscendC::Mul(y, y, x1, count); AscendC::Sub(y, y, x2, count);"
_SMALL_CALLS = """
import sys, time, numpy, opsrepo
add, x = opsrepo.open(".").op("add_custom"), numpy.ones(128, "float32")
for _ in sys.stdin:
    start = time.perf_counter()
    for _ in range(100):
        add(x, x)
    print((time.perf_counter() - start) / 100, flush=True)
"""


def _repository(folder: Path) -> Path:
    shutil.copytree(HERE.parent / ADD_CUSTOM, folder / ADD_CUSTOM)
    return folder


def commands(scratch: Path, row: Callable[..., Row]) -> Iterator[Row]:
    root = _repository(scratch / "loop")
    start, kernel = [sys.executable, "-m", "opsrepo", "-C", str(root)], root / _KERNEL
    source = root / ADD_CUSTOM / "examples/test_aclnn_add_custom.cpp"
    source.write_text(re.sub(r" *passed &= RunCase.*\n", "", source.read_text()))
    example = [*start, "run_example", "add_custom", "eager"]

    def run(command: list[str]) -> None:
        subprocess.run(command, check=True, capture_output=True)

    def edit() -> None:
        kernel.write_text("\n" + kernel.read_text())

    run(example)
    yield row(
        "Edit `add_custom`'s kernel, then `run_example` to its verdict: one dtype", 1.2, lambda: run(example), edit
    )
    with subprocess.Popen(
        [*example, "--watch"], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as watching:

        def read_to(word: str) -> None:
            if not any(line.startswith(word) for line in watching.stdout):
                sys.exit("--watch has ended.")

        name = "The same under `--watch`, from the save to the verdict"
        yield row(name, 0.7, lambda: (edit(), read_to("PASSED")), lambda: read_to("Watching"))
        watching.send_signal(signal.SIGINT)
    run(check := [*start, "check", "add_custom"])
    yield row("A full `check add_custom`, already built", 4, lambda: run(check), repeats=3)


def large_call(scratch: Path, repeats: int) -> Iterator[Row]:
    root = _repository(scratch / "three")
    (root / _KERNEL).write_text((root / _KERNEL).read_text().replace(_ADD, _THREE))
    x, y = (np.resize(np.arange(count, dtype=np.float32), ELEMENTS) for count in (1000, 777))
    ready, pairs = np.zeros_like(x), []
    with opsrepo.open(root) as repo:
        three = repo.op("add_custom")
        for _ in range(2 * repeats + 2):
            start = time.perf_counter()
            result = three(x, y)
            middle = time.perf_counter()
            np.subtract(np.multiply(np.add(x, y, out=ready), x, out=ready), y, out=ready)
            pairs.append((middle - start, time.perf_counter() - middle))
    if not np.array_equal(result, ready):
        sys.exit("the three instructions give wrong results.")
    times = sorted(pairs[1:], key=lambda pair: pair[0] / pair[1])[repeats]
    yield Row("A Python call of three instructions on 16M floats, checks all", *times, "× three NumPy calls", 14)


def small_call(scratch: Path, repeats: int) -> Iterator[Row]:
    """It needs the project's history."""
    first = scratch / "first_release"
    if subprocess.run(["git", "clone", "-q", "--shared", HERE.parent, first], capture_output=True).returncode:
        return
    subprocess.run(["git", "-C", first, "checkout", "-q", FIRST_RELEASE], check=True)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    # Python looks in its working directory first.
    with (
        subprocess.Popen([sys.executable, "-c", _SMALL_CALLS], cwd=_repository(scratch / "small"), **pipes) as today,
        subprocess.Popen([sys.executable, "-c", _SMALL_CALLS], cwd=first, **pipes) as then,
    ):

        def seconds(process: subprocess.Popen) -> float:
            print(file=process.stdin)
            return float(process.stdout.readline())

        pairs = [(seconds(today), seconds(then)) for _ in range(2 * repeats + 1)][1:]
    times = map(statistics.median, zip(*pairs, strict=True))
    yield Row("A Python call on 128 elements, checks all", *times, "× the first release", 0.3)
