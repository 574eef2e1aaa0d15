"""Words a kernel's crash or endless loop, at the operator's own line."""

import signal

from opsrepo.device.findings import Fault, Findings
from opsrepo.device.link.code import Code
from opsrepo.device.link.code_sites import operator_sites
from opsrepo.device.link.harness import Harness
from opsrepo.device.options import LOOP_SECONDS_VARIABLE, DeviceOptions

_CAUSES = {
    signal.SIGFPE: "divided an integer by zero",
    signal.SIGABRT: "aborted",
    signal.SIGILL: "reached a trap, such as the end of a function that should return a value",
    # aarch64 has one trap for both.
    signal.SIGTRAP: "divided an integer by zero, or reached a trap such as the end of a function with no return",
}
_CALLERS_SHOWN = 4


def crash_fault(harness: Harness, library: Code, options: DeviceOptions, findings: Findings) -> Fault:
    state = harness.state
    frames = state.frames[: state.frame_count]
    # All but the faulting instruction are return addresses, which may belong to the line after the call.
    sites = operator_sites(library, [frame if frame == frames[0] else frame - 1 for frame in dict.fromkeys(frames)])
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
