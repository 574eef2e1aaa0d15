"""Times the compilation of ATVOSS kernels, and its add beside the classic one. speed.py includes these rows."""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import device_speed
import numpy as np
from device_speed import ELEMENTS, TILE_BYTES, Row, _place

from opsrepo.device.device import Device, DeviceOptions, KernelArgument, Launch
from opsrepo.device.memory.global_memory import GlobalMemory
from opsrepo.model.definition import OperatorDefinition, Parameter
from opsrepo.model.dtype import dtype_named
from opsrepo.model.soc import soc_named
from opsrepo.toolchain.compiler import Compiler
from opsrepo.toolchain.kernels.library import build_kernel

SOURCES = Path(__file__).resolve().parent / "atvoss"
SOC = soc_named("ascend950")


def rows(scratch: Path, repeats: int, in_units: Callable[[str, float, Callable[[], object]], Row]) -> Iterator[Row]:
    library = _build(scratch, "Add", "float32")
    for op_type, what in (("Add", "broadcast, with its 14 keys"), ("Sum", "reduction, with its 59 keys")):
        yield in_units(f"Compile one dtype of an ATVOSS {what}", 1.5, partial(_build, scratch, op_type, "float16"))
    yield _add(device_speed.Bench(scratch, repeats), library)


def _build(scratch: Path, op_type: str, dtype: str) -> Path:
    x, y, z = (Parameter(name, "required", (dtype_named(dtype),), ("ND",)) for name in "xyz")
    name, work = op_type.lower(), scratch / "atvoss"
    definition, library = OperatorDefinition(op_type, (x, y), (z,), ()), work / f"{name}_{dtype}.so"
    build_kernel(Compiler(), Path(f"{name}.cpp"), definition, 0, SOC, library, work, SOURCES, [])
    return library


def _add(bench: device_speed.Bench, library: Path) -> Row:
    """Both have the same tiles. The tiling data is a BroadcastTiles, with one axis."""
    x, memory = np.resize(np.arange(1000, dtype=np.float32), ELEMENTS), GlobalMemory(SOC)
    tile, cores = TILE_BYTES // x.itemsize, 64
    share, padding = ELEMENTS // tile // cores, [0] * 7
    tiling = np.array([1, 0, tile, share, share, cores, tile, ELEMENTS, *padding, 0, 0, *[1, *padding] * 2])
    arguments = [_place(memory, role, x) for role in ("input", "input", "output")]
    arguments += [KernelArgument("workspace", "workspace", 0, 0), _place(memory, "tiling", tiling)]
    device = Device(SOC, memory, bench.harness, DeviceOptions())

    def launch() -> None:
        if findings := device.launch(Launch(library, 0, cores, arguments)).findings:
            sys.exit("\n".join(map(str, findings)))

    with bench.launcher("float32", x, "all", tile=tile, cores=cores, soc=SOC) as classic:
        times = bench.compare(launch, classic)
    if not np.array_equal(memory.view(arguments[2].address, x.nbytes).view(x.dtype), x + x):
        sys.exit("the ATVOSS add gives wrong sums.")
    return Row("16M float32 add by ATVOSS, checks all", *times, "× the classic add", 1.5)
