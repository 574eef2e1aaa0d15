"""Measures the emulator, as median ratios to baselines taken in the same run. speed.py includes these rows.

    python benchmarks/device_speed.py [--repeats N] [--only WORD]

docs/internals/performance.md gives the method and the current figures.
"""

import argparse
import ctypes
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

# As in the device's process. Idle threads of a BLAS spin, and their processor time would be charged to a launch.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np

import opsrepo
from opsrepo.device.device import Device, DeviceOptions, KernelArgument, Launch
from opsrepo.device.launch import Role
from opsrepo.device.memory.global_memory import GlobalMemory
from opsrepo.device.values import BFLOAT16, Array
from opsrepo.model.soc import DEFAULT_SOC, KIB, MIB, Soc, soc_named
from opsrepo.toolchain.compiler import Compiler
from opsrepo.toolchain.kernels.sdk import cube_core_flags, harness_library, kernel_flags, kernel_link_flags

HERE = Path(__file__).resolve().parent
ADD_CUSTOM = "ops/experimental/math/add_custom"
ELEMENTS = 16 * MIB
SIDE = 1024
"""As in cube_kernels.cpp."""
TILE_BYTES = 32 * KIB
KERNELS = ("float32", "float16", "bfloat16", "instruction", "scalars in UB", "scalars in global memory", "pointers")
KERNELS += ("new offsets",)
"""In the order of device_kernels.cpp's table."""
GROWTH = "× that at 1/10 the size"
ABOUT_TENFOLD = 11

Work = Callable[[], object]


@dataclass(frozen=True)
class Row:
    work: str
    seconds: float
    """Or MiB, in a row about memory."""
    baseline: float
    unit: str
    target: float


class Bench:
    def __init__(self, scratch: Path, repeats: int) -> None:
        self.scratch = scratch / "device"
        self.repeats = repeats
        self.compiler = Compiler()
        self.harness = harness_library(self.compiler)

    @cached_property
    def library(self) -> Path:
        flags = kernel_flags(self.compiler, DEFAULT_SOC)
        link_flags = kernel_link_flags(self.compiler, DEFAULT_SOC)
        self.compiler.compile(HERE / "device_kernels.cpp", self.scratch / "kernels.so", flags, None, link_flags)
        return self.scratch / "kernels.so"

    @cached_property
    def repository(self) -> Path:
        root = self.scratch / "repository"
        shutil.copytree(HERE.parent / ADD_CUSTOM, root / ADD_CUSTOM)
        shutil.copy(HERE / "test_aclnn_timed_add.cpp", root / ADD_CUSTOM / "examples")
        return root

    def compare(self, work: Work, baseline: Work) -> tuple[float, float]:
        """The processor times of the pair whose ratio is the median. The two alternate, so both meet the same load."""
        pairs = [(_processor_time(work), _processor_time(baseline)) for _ in range(2 * self.repeats + 2)][1:]
        return sorted(pairs, key=lambda pair: pair[0] / pair[1])[self.repeats]

    @contextmanager
    def launcher(
        self, kernel: str, x: Array, checks: str, *, tile: int, rounds: int = 1, cores: int = 1, soc: Soc = DEFAULT_SOC
    ) -> Iterator[Work]:
        """Launches of a kernel that adds `x` to a copy of it. Afterwards the sums are compared with NumPy's."""
        memory = GlobalMemory(soc)
        with ExitStack() as allocations:

            def place(role: Role, values: Array) -> KernelArgument:
                argument = _place(memory, role, values)
                allocations.callback(memory.free, argument.address)
                return argument

            numbers = np.array([len(x), rounds, tile], np.int64)
            arguments = [place("input", x), place("input", x), place("output", x), place("tiling", numbers)]
            device = Device(soc, memory, self.harness, DeviceOptions.from_environment({"OPSREPO_CHECKS": checks}))

            def launch() -> None:
                if findings := device.launch(Launch(self.library, KERNELS.index(kernel), cores, arguments)).findings:
                    sys.exit("\n".join(map(str, findings)))

            yield launch
            if not np.array_equal(memory.view(arguments[2].address, x.nbytes).view(x.dtype), x + x):
                sys.exit(f"the kernel '{kernel}' gives wrong sums.")

    def run_program(self, elements: int) -> tuple[float, float]:
        """The median seconds of a launch from a C++ program, and the MiB that it and its device took at most."""
        command = ["-m", "opsrepo", "-C", ".", "run_example", "add_custom", "eager", "--example_name", "timed_add"]
        variables = {"BENCH_ELEMENTS": str(elements), "BENCH_REPEATS": str(2 * self.repeats + 2)}
        environment = {**os.environ, **variables, "OPSREPO_CHECKS": "all"}
        done = subprocess.run(
            [sys.executable, *command], cwd=self.repository, env=environment, capture_output=True, text=True
        )
        if done.returncode:
            sys.exit(done.stdout + done.stderr)
        lines = [line.split() for line in done.stdout.splitlines()]
        seconds, peaks = (
            [float(words[1]) for words in lines if words[:1] == [tag]] for tag in ("seconds", "kibibytes")
        )
        return statistics.median(seconds[1:]), peaks[0] / KIB


def _place(memory: GlobalMemory, role: Role, values: Array) -> KernelArgument:
    address = memory.allocate(values.nbytes)
    if role != "output":
        memory.view(address, values.nbytes)[:] = values.view(np.uint8)
        memory.mark_written(address, values.nbytes)
    return KernelArgument(role, role, address, values.nbytes)


def _processor_time(work: Work) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def _values(count: int, dtype: Any = np.float32) -> Array:
    return np.resize(np.arange(1000).astype(dtype), count)


def large_add(bench: Bench) -> Iterator[Row]:
    # Only ascend950 adds in bfloat16.
    for dtype, soc, targets in (
        (np.dtype(np.float32), DEFAULT_SOC, {"off": 2, "all": 3.5}),
        (np.dtype(np.float16), DEFAULT_SOC, {"off": 2}),
        (BFLOAT16, soc_named("ascend950"), {"off": 2}),
    ):
        x, y, z = (_values(ELEMENTS, dtype) for _ in range(3))
        shape = {"tile": TILE_BYTES // dtype.itemsize, "cores": soc.kernel_cores, "soc": soc}
        for checks, target in targets.items():
            with bench.launcher(dtype.name, x, checks, **shape) as launch:
                times = bench.compare(launch, lambda x=x, y=y, z=z: np.add(x, y, out=z))
            yield Row(f"16M {dtype.name} add in 32 KiB tiles, checks {checks}", *times, "× `np.add`", target)


def bare_add(bench: Bench) -> Iterator[Row]:
    """The floor of `large_add`: only its copies and sums, with no kernel and no emulator."""
    x, y, z = (_values(ELEMENTS) for _ in range(3))
    memory = GlobalMemory(DEFAULT_SOC)
    a, b, c = (memory.view(_place(memory, "input", each).address, x.nbytes).data for each in (x, y, z))
    tiles = np.zeros((3, TILE_BYTES // 4), np.float32)
    (first, second, sums), (first_bytes, second_bytes, sums_bytes) = tiles, (each.data.cast("B") for each in tiles)

    def copy_and_add() -> None:
        for at in range(0, x.nbytes, TILE_BYTES):
            first_bytes[:], second_bytes[:] = a[at : at + TILE_BYTES], b[at : at + TILE_BYTES]
            np.add(first, second, out=sums)
            c[at : at + TILE_BYTES] = sums_bytes

    times = bench.compare(copy_and_add, lambda: np.add(x, y, out=z))
    yield Row("The copies and sums of the float32 add alone, in a Python loop", *times, "× `np.add`", 2)


def one_instruction(bench: Bench) -> Iterator[Row]:
    rounds = 50_000
    x, y, z = (_values(128) for _ in range(3))

    @ctypes.CFUNCTYPE(None)
    def callback() -> None:
        np.add(x, y, out=z)

    call_back = ctypes.CDLL(os.fspath(bench.library)).CallBack
    for checks, target in (("off", 4), ("all", 12)):
        with bench.launcher("instruction", x, checks, tile=len(x), rounds=rounds) as launch:
            times = bench.compare(launch, lambda: call_back(callback, ctypes.c_int64(rounds)))
        yield Row(f"One 128-element instruction, checks {checks}", *times, "× a callback with `np.add`", target)


def new_offsets(bench: Bench) -> Iterator[Row]:
    x, rounds = _values(128), 4000
    with (
        bench.launcher("new offsets", x, "all", tile=8, rounds=rounds) as moving,
        bench.launcher("new offsets", x, "all", tile=0, rounds=rounds) as staying,
    ):
        times = bench.compare(moving, staying)
    yield Row("An instruction at a UB offset not seen before, checks all", *times, "× a repeated one", 8)


def scalar_loop(bench: Bench) -> Iterator[Row]:
    total, tile = ELEMENTS // 4, TILE_BYTES // 4
    for loop, kernel, length, target in (
        ("`GetValue`/`SetValue` loop over a tile in UB", "scalars in UB", tile, 15),
        ("`GetValue`/`SetValue` loop over global memory", "scalars in global memory", total, 15),
        ("`GetValue`/`SetValue` loop with the copies and queues of 512 tiles", "scalars in UB", total, 12),
        ("raw-pointer loop over global memory", "pointers", total, 25),
    ):
        # Arrays that lie alike in their pages can slow the plain loop threefold, which would flatter the ratio.
        x, y, z = (_values(length + skew)[skew:] for skew in (0, 272, 544))
        sizes = ctypes.c_int64(length), ctypes.c_int64(total // length)
        pointers = (ctypes.c_void_p(array.ctypes.data) for array in (x, y, z))
        plain = partial(ctypes.CDLL(os.fspath(bench.library)).PlainLoop, *pointers, *sizes)
        with bench.launcher(kernel, x, "all", tile=tile, rounds=total // length) as launch:
            times = bench.compare(launch, plain)
        yield Row(f"A {loop}, checks all", *times, "× a plain loop", target)


def register_loop(bench: Bench) -> Iterator[Row]:
    soc, library = soc_named("ascend950"), bench.scratch / "registers.so"
    harness_library(bench.compiler, soc)
    flags, link_flags = kernel_flags(bench.compiler, soc), kernel_link_flags(bench.compiler, soc)
    bench.compiler.compile(HERE / "register_kernels.cpp", library, flags, None, link_flags)
    x, memory = _values(ELEMENTS), GlobalMemory(soc)
    arguments = [_place(memory, role, x) for role in ("input", "input", "output")]
    arguments.append(_place(memory, "tiling", np.array([ELEMENTS])))
    device = Device(soc, memory, bench.harness, DeviceOptions.from_environment({"OPSREPO_CHECKS": "all"}))

    def launch(key: int) -> None:
        if findings := device.launch(Launch(library, key, soc.kernel_cores, arguments)).findings:
            sys.exit("\n".join(map(str, findings)))

    launch(1)
    if not np.array_equal(memory.view(arguments[2].address, x.nbytes).view(x.dtype), abs((x * x + 1 - x) / 2) + x):
        sys.exit("the register loop gives wrong results.")
    times = bench.compare(partial(launch, 1), partial(launch, 0))
    yield Row("Six operations on 16M floats in registers, checks all", *times, "× classic instructions", 5)


def cube_product(bench: Bench) -> Iterator[Row]:
    yield from _product(bench, "cube", "the basic API", 20, DEFAULT_SOC.cube_cores, "AIC_ONLY")


def matmul_product(bench: Bench) -> Iterator[Row]:
    yield from _product(bench, "matmul", "Matmul", 6, 16, "MIX_AIC_1_2")


def _product(bench: Bench, stem: str, api: str, target: float, blocks: int, kernel_type: str) -> Iterator[Row]:
    soc, source = DEFAULT_SOC, HERE / f"{stem}_kernels.cpp"
    cube, library = bench.scratch / f"{stem}.o", bench.scratch / f"{stem}.so"
    flags = kernel_flags(bench.compiler, soc)
    bench.compiler.compile(source, cube, ["-c", *flags, *cube_core_flags(soc)], None)
    bench.compiler.compile(source, library, flags, None, [str(cube), *kernel_link_flags(bench.compiler, soc)])
    x, y = np.random.default_rng(0).integers(-4, 5, (2, SIDE, SIDE)).astype(np.float32)
    z, memory = np.empty_like(x), GlobalMemory(soc)
    arguments = [_place(memory, "input", each.astype(np.float16).ravel()) for each in (x, y)]
    arguments.append(_place(memory, "output", z))
    if stem == "matmul":
        arguments.append(_place(memory, "workspace", np.zeros(soc.system_workspace_bytes, np.uint8)))
    device = Device(soc, memory, bench.harness, DeviceOptions.from_environment({"OPSREPO_CHECKS": "all"}))

    def launch() -> None:
        if findings := device.launch(Launch(library, 0, blocks, arguments, kernel_type=kernel_type)).findings:
            sys.exit("\n".join(map(str, findings)))

    times = bench.compare(launch, lambda: np.matmul(x, y, out=z))
    if not np.array_equal(memory.view(arguments[2].address, z.nbytes).view(z.dtype), z.ravel()):
        sys.exit(f"the kernel for {api} gives a wrong product.")
    yield Row(f"1024³ float16 product through {api}, checks all", *times, "× `np.matmul` of float32", target)
    tensors = sum(each.nbytes for each in arguments[:3]) / MIB
    yield Row(
        "Heap and tensor MiB for it",
        _heap_peak(launch) + tensors,
        1.5 * tensors + 200,
        "× (1.5 × tensors + 200 MiB)",
        1,
    )


def growth_in_elements(bench: Bench) -> Iterator[Row]:
    (seconds, peak), (small_seconds, small_peak) = bench.run_program(ELEMENTS), bench.run_program(ELEMENTS // 10)
    allowed = 1.5 * 3 * ELEMENTS * 4 / MIB + 150
    yield Row("Peak MiB of a program and its device, 16M add", peak, allowed, "× (1.5 × tensors + 150 MiB)", 1)
    yield Row("Time for 16M elements", seconds, small_seconds, GROWTH, ABOUT_TENFOLD)
    yield Row("Peak MiB for 16M elements", peak, small_peak, GROWTH, ABOUT_TENFOLD)


def growth_in_instructions(bench: Bench) -> Iterator[Row]:
    # Tiles of one block: each has 15 instructions, and touches new global memory.
    with (
        bench.launcher("float32", _values(64_000), "all", tile=8, cores=2) as large,
        bench.launcher("float32", _values(6_400), "all", tile=8, cores=2) as small,
    ):
        yield Row("Time for 120,000 instructions", *bench.compare(large, small), GROWTH, ABOUT_TENFOLD)
        yield Row("Heap MiB for 120,000 instructions", _heap_peak(large), _heap_peak(small), GROWTH, ABOUT_TENFOLD)


def _heap_peak(work: Work) -> float:
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1] / MIB
    finally:
        tracemalloc.stop()


def growth_in_graph_nodes(bench: Bench) -> Iterator[Row]:
    (small_seconds, small_peak), (seconds, peak) = _run_chain(bench, 50), _run_chain(bench, 500)
    yield Row("Time to compile and run 500 graph nodes", seconds, small_seconds, GROWTH, ABOUT_TENFOLD)
    yield Row("Peak MiB of the device for 500 graph nodes", peak, small_peak, GROWTH, ABOUT_TENFOLD)


def _run_chain(bench: Bench, nodes: int) -> tuple[float, float]:
    x, times = _values(128), []
    with opsrepo.open(bench.repository, checks="all") as workbench:
        graph = workbench.graph()
        total = first = graph.input("x", x.shape, x.dtype)
        for _ in range(nodes):
            total = graph.add("add_custom", total, first)
        for _ in range(bench.repeats + 1):
            start = time.perf_counter()
            result = graph.run(total, x=x)
            times.append(time.perf_counter() - start)
        if not np.array_equal(result, x * (nodes + 1)):
            sys.exit("the chain of additions gives wrong sums.")
        status = Path(f"/proc/{workbench.device.pid}/status").read_text()
    return statistics.median(times[1:]), int(status.partition("VmHWM:")[2].split()[0]) / KIB


def simt_map(bench: Bench) -> Iterator[Row]:
    soc, library = soc_named("ascend950"), bench.scratch / "simt_kernels.so"
    harness, compiler, memory = harness_library(bench.compiler, soc), bench.compiler, GlobalMemory(soc)
    compiler.compile(
        HERE / "simt_kernels.cpp", library, kernel_flags(compiler, soc), None, kernel_link_flags(compiler, soc)
    )
    x, y = _values(ELEMENTS), _values(ELEMENTS)
    arguments = [_place(memory, "input", x), _place(memory, "output", y), _place(memory, "tiling", np.array([len(x)]))]
    device, loops, count = Device(soc, memory, harness, DeviceOptions()), ctypes.CDLL(os.fspath(library)), len(x)

    def launch() -> None:
        if findings := device.launch(Launch(library, 0, soc.kernel_cores, arguments)).findings:
            sys.exit("\n".join(map(str, findings)))

    plain_loop = partial(loops.PlainLoop, x.ctypes, y.ctypes, ctypes.c_int64(count))
    times = bench.compare(launch, plain_loop)
    if not np.array_equal(memory.view(arguments[1].address, y.nbytes).view(y.dtype), y):
        sys.exit("the SIMT map gives wrong values.")
    yield Row("16M float32 map by SIMT threads, checks all", *times, "× a plain C++ loop", 30)
    numbers = (arguments[0].address, arguments[1].address, count, soc.kernel_cores * 1024)
    times = bench.compare(partial(loops.ThreadByThread, *map(ctypes.c_int64, numbers)), plain_loop)
    yield Row("That map alone, in the order of its threads, in a C++ loop", *times, "× a plain C++ loop", 30)


GROUPS = (
    large_add,
    bare_add,
    one_instruction,
    new_offsets,
    scalar_loop,
    register_loop,
    cube_product,
    matmul_product,
    growth_in_elements,
    growth_in_instructions,
    growth_in_graph_nodes,
    simt_map,
)


def rows(scratch: Path, repeats: int, only: str = "") -> Iterator[Row]:
    """Those of the groups whose name holds `only`."""
    if chosen := [group for group in GROUPS if only in group.__name__]:
        bench = Bench(scratch, repeats)
        for group in chosen:
            yield from group(bench)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--only", default="", metavar="WORD", help=", ".join(group.__name__ for group in GROUPS))
    options = parser.parse_args()
    print("| Work | Measured | Target | Seconds or MiB |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        for row in rows(Path(scratch), options.repeats, options.only):
            ratio = f"{row.seconds / row.baseline:.2f} {row.unit}"
            print(f"| {row.work} | {ratio} | {row.target:g} | {row.seconds:.3f} |", flush=True)


if __name__ == "__main__":
    main()
