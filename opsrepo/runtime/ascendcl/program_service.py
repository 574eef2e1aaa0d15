"""Allocations and launches of a program that holds its own kernels."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from opsrepo.device.context import LaunchContext
from opsrepo.device.launch import KernelArgument, Launch, LaunchResult
from opsrepo.device.link.library import LINK_VERSION
from opsrepo.device.link.program_code import Module, ProgramCode
from opsrepo.device.link.remote import RemoteHarness
from opsrepo.device.memory.global_memory import BadDeviceAddress, OutOfDeviceMemory
from opsrepo.model import wire
from opsrepo.model.finding import Finding, Severity
from opsrepo.model.kernel import HOST_CODE
from opsrepo.model.soc import SOC_VARIABLE, find_soc
from opsrepo.runtime.ascendcl.launch_effect import WrittenAllocations
from opsrepo.runtime.ascendcl.streams import Stream, Streams
from opsrepo.runtime.environment import TEST_ROOT_VARIABLE
from opsrepo.runtime.journal import LaunchRecord
from opsrepo.runtime.session import Session
from opsrepo.runtime.status import CallError, Status
from opsrepo.toolchain.cpp_text import join_template_arguments, split_arguments
from opsrepo.toolchain.kernels.harness import find_harness

_KERNEL_TYPES = {"AIV": "MIX_AIV_1_0", "AIC": "AIC_ONLY", "MIX": "MIX_AIC_1_2"}
"""By what SetKernelMode was given."""
_COME_AND_RUN_KERNELS = wire.EMPTY_FRAME


class ProgramService:
    """Each public method serves one function of sdk/acl/src/runtime/launches.cpp."""

    def __init__(self, session: Session, streams: Streams) -> None:
        assert session.connection is not None
        self._session = session
        self._connection = session.connection
        self._memory = session.memory
        self._streams = streams
        self._test_root = os.environ.get(TEST_ROOT_VARIABLE)
        self._root = Path(self._test_root or Path.cwd())
        self._library = find_harness()
        self._harness = RemoteHarness(self._library, self._memory.fd, self._memory.size, self._connection.fileno())
        self._code: tuple[object, ProgramCode] | None = None
        self._has_worked = False

    def open(self) -> dict[str, Any]:
        return {"harness": str(self._library), "offset": self._memory.size}

    def allocate(self, size: int) -> int:
        try:
            address = self._memory.allocate(size)
        except OutOfDeviceMemory as error:
            raise CallError(Status.RT_MEMORY_ALLOCATION, str(error)) from None
        self._memory.view(address, size)[:] = 0
        self._memory.mark_written(address, size)
        return address

    def free(self, address: int) -> None:
        try:
            if address:
                self._memory.free(address)
        except BadDeviceAddress as error:
            raise CallError(Status.RT_PARAM_INVALID, str(error)) from None

    def launch(
        self,
        modules: list[Mapping[str, Any]],
        entry: int,
        file: str,
        line: int,
        is_cpu_style: bool,
        kernel: str,
        spelling: str,
        pointers: list[int],
        blocks: int,
        key: int,
        mode: str | None,
        stream: int | None,
        ub_bytes: int | None = None,
        extents: list[int] | None = None,
    ) -> None:
        """`stream` is None for ICPU_RUN_KF. `extents` are those of the grid and then of a block, if all is SIMT."""
        session, code = self._session, self._code_in(modules, entry)
        queue = None if stream is None or (is_cpu_style and not stream) else self._streams.stream(stream)
        names = join_template_arguments(split_arguments(f"{spelling})", 0)[0])
        if len(names) != len(pointers):
            names = [f"argument {number}" for number in range(1, len(pointers) + 1)]
        arguments, complaints = self._arguments(names, pointers, is_cpu_style)
        findings = [Finding(os.path.normpath(self._root / file), line, *complaint) for complaint in complaints]
        written: set[int] = set()
        if not _any_error(findings):
            kernel_type = None if session.soc.unified_cores else _KERNEL_TYPES.get(mode or "")
            launch = Launch(
                Path(file), key, blocks, arguments, kernel_type, True, self._root, file, line=line, has_cube_code=False
            )
            grid, threads = (extents[:3], extents[3:]) if extents else (None, None)
            launch = replace(launch, ub_bytes=ub_bytes, grid=grid, threads=threads, name=kernel)
            session.journal.launch(LaunchRecord(kernel, "the program", key, blocks, ""))
            needs_mark = stream is not None and not is_cpu_style
            findings += self._run(launch, code, written, needs_mark).findings
            session.journal.end_of_launch()
        self._report(findings)
        if queue is not None:
            given = {each.address for each in arguments}
            # A kernel may write through a pointer that it found in a struct or a list.
            self._leave_on(queue, kernel, set() if is_cpu_style else given | written, written, _any_error(findings))

    def _code_in(self, modules: Sequence[Mapping[str, Any]], entry: int) -> ProgramCode:
        if self._code is None or self._code[0] != modules:
            self._code = modules, ProgramCode(self._harness, list(map(self._module, modules)), entry)
        return self._code[1]

    def _module(self, told: Mapping[str, Any]) -> Module:
        file, built_for, soc = told["file"], find_soc(told["soc"]), self._session.soc
        if told["link_version"] > LINK_VERSION or built_for is None:
            raise CallError(
                Status.RT_PARAM_INVALID, f"{file} was built by a later opsrepo. Upgrade, or build it again."
            )
        if built_for.isa != soc.isa:
            message = f"{file} was built for {built_for}, and the device is {soc}."
            raise CallError(Status.RT_PARAM_INVALID, f"{message} Build it for that, or set {SOC_VARIABLE}={built_for}.")
        return Module(Path(file), told["bias"], tuple(range(*segment) for segment in told["segments"]))

    def _run(self, launch: Launch, code: ProgramCode, written: set[int], needs_mark: bool) -> LaunchResult:
        printed, runs = code.output.characters, list[Launch]()

        def watch(context: LaunchContext) -> WrittenAllocations:
            runs.append(context.launch)
            return WrittenAllocations(context, written)

        self._session.has_direct_launches = True
        self._connection.sendall(_COME_AND_RUN_KERNELS)
        with self._harness.serving():
            result = self._session.device.launch(launch, [watch, *self._session.audit.observers()], code)
        place = str(self._root / launch.source), launch.line
        if launch.kernel_type == _KERNEL_TYPES["AIC"] and not runs[-1].is_declared:
            message = "AIC_MODE needs a function that is marked __global__. This one ran on vector cores"
            result.findings.append(Finding(*place, "error", "unsupported", message))
        elif needs_mark and result.completed and not runs[-1].is_declared:
            message = "this launches a function whose definition is not marked __global__"
            result.findings.append(Finding(*place, "warning", HOST_CODE, message, ("it ran on vector cores",)))
        if launch.arguments and not self._has_worked:
            self._has_worked = bool(written) or code.output.characters > printed
            self._session.journal.effect_of_launch(self._has_worked)
        return result

    def _arguments(
        self, names: Sequence[str], pointers: Sequence[int], on_cpu: bool
    ) -> tuple[list[KernelArgument], list[tuple[Severity, str, str]]]:
        """No definition says which are inputs and which outputs, so the kernel may read and write them all."""
        memory, arguments = self._memory, []
        complaints: list[tuple[Severity, str, str]] = []
        for name, pointer in zip(names, pointers, strict=True):
            if allocation := memory.allocation_at(pointer):
                # The kernel may reach back from a pointer into the middle, so the argument is the whole allocation.
                arguments.append(KernelArgument(_without_cast(name), "inout", allocation.address, allocation.size))
            elif 0 <= pointer - memory.base < memory.size:
                complaints.append(("error", "gm-bounds", f"'{name}' points to device memory that is not allocated"))
            elif pointer:
                message = f"'{name}' points to host memory, not to memory from {'GmAlloc' if on_cpu else 'aclrtMalloc'}"
                complaints.append(("warning" if on_cpu else "error", "gm-bounds", message))
        return arguments, complaints

    def _report(self, findings: Sequence[Finding]) -> None:
        if not self._test_root:
            self._session.report(findings)
            return
        # Each case of a test program answers for its own findings, though an earlier one had the same.
        for finding in findings:
            self._session.journal.finding(finding)

    def _leave_on(self, queue: Stream, kernel: str, used: set[int], written: set[int], failed: bool) -> None:
        spans = [(each.address, each.end) for each in map(self._memory.allocation_at, sorted(used)) if each]
        queue.queue(kernel, spans, [span for span in spans if span[0] in written])
        if failed:
            queue.fail(self._session.soc, kernel)


def _any_error(findings: Sequence[Finding]) -> bool:
    return any(finding.severity == "error" for finding in findings)


def _without_cast(name: str) -> str:
    last = name.rstrip(") ").replace("(", ")").rpartition(")")[2].strip()
    return last if last.isidentifier() else name
