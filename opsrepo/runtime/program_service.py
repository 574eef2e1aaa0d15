"""Allocations and launches of a program that holds its own kernels."""

import argparse
import os
from collections.abc import Sequence

from opsrepo.device.launch import KernelArgument, Launch, LaunchResult
from opsrepo.device.memory.global_memory import BadDeviceAddress, OutOfDeviceMemory
from opsrepo.model.finding import Finding, Severity
from opsrepo.runtime.journal import LaunchRecord
from opsrepo.runtime.launch_effect import launch_watched
from opsrepo.runtime.session import Session
from opsrepo.runtime.status import CallError, Status
from opsrepo.runtime.streams import Stream, Streams
from opsrepo.toolchain.cpp_text import join_template_arguments, split_arguments


class ProgramService:
    """Each public method serves one function of sdk/program/src/launches.cpp."""

    def __init__(self, session: Session, streams: Streams, settings: argparse.Namespace) -> None:
        self._session = session
        self._memory = session.memory
        self._streams = streams
        self._settings = settings
        self._has_worked = False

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
        file: str,
        line: int,
        kernel: str,
        spelling: str,
        pointers: list[int],
        blocks: int,
        key: int,
        mode: str | None,
        stream: int | None,
    ) -> None:
        """`stream` is None for ICPU_RUN_KF."""
        session, root = self._session, self._settings.root
        queue = (
            None if stream is None or (self._settings.mode == "cpu" and not stream) else self._streams.stream(stream)
        )
        names = join_template_arguments(split_arguments(f"{spelling})", 0)[0])
        if len(names) != len(pointers):
            names = [f"argument {number}" for number in range(1, len(pointers) + 1)]
        arguments, complaints = self._arguments(names, pointers)
        if mode == "AIC" and not session.soc.unified_cores:
            complaints.append(("error", "unsupported", "AIC_MODE is for the cube unit, which opsrepo does not emulate"))
        findings = [Finding(os.path.normpath(root / file), line, *complaint) for complaint in complaints]
        written: set[int] = set()
        if not _any_error(findings):
            kernel_type = "MIX_AIC_1_2" if mode == "MIX" and not session.soc.unified_cores else None
            program, auto_sync = self._settings.program, self._settings.auto_sync
            launch = Launch(program, key, blocks, arguments, kernel_type, auto_sync, root, file, line=line)
            session.journal.launch(LaunchRecord(kernel, "the program", key, blocks, ""))
            findings += self._run(launch, written).findings
            session.journal.end_of_launch()
        self._report(findings)
        if queue is not None:
            self._leave_on(queue, kernel, arguments, written, _any_error(findings))

    def _run(self, launch: Launch, written: set[int]) -> LaunchResult:
        result, has_worked = launch_watched(self._session.device, launch, written)
        if launch.arguments and not self._has_worked:
            self._has_worked = has_worked
            self._session.journal.effect_of_launch(has_worked)
        return result

    def _arguments(
        self, names: Sequence[str], pointers: Sequence[int]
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
                on_cpu = self._settings.mode == "cpu"
                message = f"'{name}' points to host memory, not to memory from {'GmAlloc' if on_cpu else 'aclrtMalloc'}"
                complaints.append(("warning" if on_cpu else "error", "gm-bounds", message))
        return arguments, complaints

    def _report(self, findings: Sequence[Finding]) -> None:
        if not self._settings.quiet:
            self._session.report(findings)
            return
        # Each case of a test program answers for its own findings, though an earlier one had the same.
        for finding in findings:
            self._session.journal.finding(finding)

    def _leave_on(
        self, queue: Stream, kernel: str, arguments: Sequence[KernelArgument], written: set[int], failed: bool
    ) -> None:
        if self._settings.mode == "npu":
            spans = [(each.address, each.address + each.nbytes) for each in arguments]
            queue.queue(kernel, spans, [span for span in spans if span[0] in written])
        if failed:
            queue.fail(self._session.soc, kernel)


def _any_error(findings: Sequence[Finding]) -> bool:
    return any(finding.severity == "error" for finding in findings)


def _without_cast(name: str) -> str:
    last = name.rstrip(") ").replace("(", ")").rpartition(")")[2].strip()
    return last if last.isidentifier() else name
