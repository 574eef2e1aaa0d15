"""Runs one case of `check` again, with the device process under gdb."""

import contextlib
import sys
from pathlib import Path
from typing import TextIO

from opsrepo.api.built import BuiltOperator
from opsrepo.api.process import DeviceDied, DeviceProcess
from opsrepo.runtime.environment import DEVICE_VARIABLE
from opsrepo.runtime.host.guarded_library import HOST_ENTRY_POINT
from opsrepo.verify.cases.result import CaseResult
from opsrepo.verify.debugger import under_gdb


def debug_case(operator: BuiltOperator, case: CaseResult, terminal: TextIO) -> None:
    """Stops at the kernel's entry, or before the host code of a case that failed there. Returns when gdb has quit."""
    in_kernel = case.launched or any(finding.kind == "kernel-fault" for finding in case.findings)
    prepared = case.prepare() if in_kernel and case.prepare else None
    if isinstance(prepared, tuple):
        function = operator.kernel(prepared[0].column).function
    elif case.call:
        function = HOST_ENTRY_POINT
        print(
            "opsrepo: note: no kernel is at fault, so gdb stops before the host code. Set a breakpoint in it.",
            file=sys.stderr,
        )
    else:
        print("opsrepo: note: the case never reached the operator, so gdb was not started.", file=sys.stderr)
        return
    # Asked of the ordinary device, or gdb would stop for these questions.
    infers = operator.infers_shapes
    ordinary = operator.device
    variables = {**ordinary.environment, DEVICE_VARIABLE: str(ordinary.launcher())}
    with under_gdb(variables, operator.source.root, [function]) as environment, contextlib.suppress(DeviceDied):
        operator.device = DeviceProcess(lambda: Path(environment[DEVICE_VARIABLE]), environment, terminal)
        try:
            if isinstance(prepared, tuple):
                operator.run(*prepared)
            elif case.call:
                operator.probe([case.call], infer=infers)
        finally:
            operator.device.stop()
            operator.device = ordinary
