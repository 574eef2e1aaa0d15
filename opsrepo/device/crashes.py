"""Words a kernel's crash or endless loop, at the operator's own line."""

import signal

from opsrepo.device.findings import Fault, Findings
from opsrepo.device.harness import Harness, KernelLibrary
from opsrepo.device.options import LOOP_SECONDS_VARIABLE, DeviceOptions
from opsrepo.device.source_lines import source_frames
from opsrepo.device.values import Site

_CAUSES = {
    signal.SIGFPE: "divided an integer by zero",
    signal.SIGABRT: "aborted",
    signal.SIGILL: "reached a trap, such as the end of a function that should return a value",
    # aarch64 has one trap for both.
    signal.SIGTRAP: "divided an integer by zero, or reached a trap such as the end of a function with no return",
}
_CALLERS_SHOWN = 4


def crash_fault(harness: Harness, library: KernelLibrary, options: DeviceOptions, findings: Findings) -> Fault:
    state = harness.state
    sites = _operator_sites(library, state.frames[: state.frame_count])
    details = [f"called from {findings.where(site)}" for site in sites[1 : 1 + _CALLERS_SHOWN]]
    if not sites:
        details = ["the line is that of the last instruction before it; addr2line, from binutils, found no other"]
    site = sites[0] if sites else None
    if state.signal == signal.SIGVTALRM:
        message = f"a loop ran for {options.loop_seconds:g} seconds without issuing an instruction"
        return Fault("deadlock", message, *details, f"if it is only slow, raise {LOOP_SECONDS_VARIABLE}", site=site)
    if state.signal in _CAUSES:
        cause = _CAUSES[signal.Signals(state.signal)]
    elif state.in_stack_guard:
        cause = "overflowed its stack"
    elif state.fault_address < 2**20:
        cause = "used a null pointer"
    else:
        cause = "used a pointer to memory that does not exist"
    return Fault("kernel-fault", f"the kernel {cause} ({signal.Signals(state.signal).name})", *details, site=site)


def calling_site(library: KernelLibrary, return_address: int) -> Site | None:
    return next(iter(_operator_sites(library, [return_address - 1])), None)


def _operator_sites(library: KernelLibrary, frames: list[int]) -> list[Site]:
    # All but the faulting instruction are return addresses, which may belong to the line after the call.
    offsets = (library.offset_of(frame if frame == frames[0] else frame - 1) for frame in dict.fromkeys(frames))
    known = [offset for offset in offsets if offset is not None]
    lines = (line for inlined in source_frames(library.path, known) for line in inlined)
    ours = ("opsrepo/sdk/", "opsrepo/toolkit/", "opsrepo/generated/", "/usr/")
    sites = (Site(line.file, line.line) for line in lines if line.line and not any(part in line.file for part in ours))
    return list(dict.fromkeys(sites))
