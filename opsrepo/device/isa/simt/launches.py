"""The start of a block of threads, and the limits on it."""

import math
from dataclasses import dataclass

from opsrepo.device.call import Call
from opsrepo.device.declarations import INTERNAL, instruction
from opsrepo.device.findings import Fault
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Step
from opsrepo.device.values import Site
from opsrepo.model.soc import KIB

STARTS_THREADS = "StartThreads"
MOST_THREADS = 2048
SMALLEST_CACHE, LARGEST_CACHE = 32 * KIB, 128 * KIB
RESERVED_UB = 8 * KIB


@dataclass
class StartedThreads:
    site: Site | None = None
    """Where the core first did."""


@instruction(
    f"template <bool isKernel> void {STARTS_THREADS}(uint32_t x, uint32_t y, uint32_t z)",
    pipe=Pipe.S,
    namespace=INTERNAL,
)
def start_threads(call: Call) -> None:
    started, count = call.volatile().unit(StartedThreads), math.prod((call.x, call.y, call.z))
    if call.context.launch.addresses_only:
        call.unsupported("threads cannot run without their data")
    if count > MOST_THREADS or (call.isKernel and not count):
        raise Fault("truncated-count", f"a block has {count:,} threads, outside the range 1..{MOST_THREADS:,}")
    started.site = started.site or call.plan.site


@instruction("uint32_t LaunchedExtent(bool ofBlocks, uint32_t axis)", pipe=Pipe.S, namespace=INTERNAL)
def launched_extent(call: Call) -> Step:
    launch = call.context.launch
    if launch.grid is None or launch.threads is None:
        call.unsupported(
            "this kernel is built with --enable-simt, and its launch is not", "build the source with <<<>>> with it too"
        )
    extent = (launch.grid if call.ofBlocks else launch.threads)[call.axis]
    return lambda core: core.reply(extent)


@instruction("void PassVariableToThreads()", pipe=Pipe.S, namespace=INTERNAL)
def pass_variable_to_threads(call: Call) -> None:
    # A pointer that was never set, and that the threads do not use, may point there too.
    call.complain(
        "unsupported",
        "threads are given a pointer to a variable of the kernel, which they cannot reach on the chip",
        "pass its value, or put it in UB or global memory",
        severity="warning",
    )


@instruction("void PassLaunchBound(uint32_t threads, uint32_t bound)", pipe=Pipe.S, namespace=INTERNAL)
def pass_launch_bound(call: Call) -> None:
    call.complain(
        "truncated-count",
        f"this function is started with {call.threads:,} threads, but its launch bound is {call.bound:,}",
        "set that with __launch_bounds__; without it, it is 1,024",
    )
