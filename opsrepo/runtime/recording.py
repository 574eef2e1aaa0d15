"""Keeps what each kernel was given and what it produced, so that another process can judge the values."""

import json
import os
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from opsrepo.device.memory.global_memory import GlobalMemory
from opsrepo.files import write_file
from opsrepo.runtime.operand import Operands, specs_of
from opsrepo.runtime.python_api.calls import OperatorCall

RECORD_VARIABLE = "OPSREPO_RECORD"
"""A folder for the recordings."""
RECORD_BYTES_VARIABLE = "OPSREPO_RECORD_BYTES"
"""In place of MAX_BYTES."""
MAX_LAUNCHES = 1000
MAX_BYTES = 1 << 30

Contents = list[list[bytes]]
"""The elements of each tensor of each parameter, in row-major order."""


@dataclass(frozen=True)
class Recording:
    op_type: str
    call: OperatorCall
    """With the outputs' shapes as they turned out."""
    completed: bool
    data: Path | None
    """None if the kernel did not reach its end. Past the limits, only such launches are kept."""

    def contents(self) -> tuple[Contents, Contents]:
        """The inputs before the launch, and the outputs after it."""
        assert self.data is not None
        with self.data.open("rb") as file:
            inputs = [[file.read(spec.nbytes) for spec in members] for members in self.call.inputs]
            return inputs, [[file.read(spec.nbytes) for spec in members] for members in self.call.outputs]


def read_recordings(folder: Path) -> Iterator[Recording]:
    for path in sorted(folder.glob("[0-9]*.json")):
        op_type, call, completed = json.loads(path.read_bytes())
        data = path.with_suffix(".bin")
        yield Recording(op_type, OperatorCall.from_json(call), completed, data if data.exists() else None)


class Recorder:
    """Inputs are written before the launch, since an output may share their memory. No tensor is held twice."""

    def __init__(self, folder: Path, memory: GlobalMemory, max_bytes: int = MAX_BYTES) -> None:
        self._max_bytes = max_bytes
        self._folder = folder
        self._memory = memory
        self._count = self._bytes = 0
        self._unfinished = folder / f"{os.getpid()}.part"
        self._is_recording = False

    @classmethod
    def from_environment(cls, memory: GlobalMemory, environ: Mapping[str, str] = os.environ) -> "Recorder | None":
        max_bytes = int(environ.get(RECORD_BYTES_VARIABLE, MAX_BYTES))
        return cls(Path(environ[RECORD_VARIABLE]), memory, max_bytes) if environ.get(RECORD_VARIABLE) else None

    def before(self, inputs: Operands, outputs: Operands) -> None:
        size = sum(operand.spec.nbytes for members in (*inputs, *outputs) for operand in members)
        self._count += 1
        self._is_recording = self._count <= MAX_LAUNCHES and self._bytes + size <= self._max_bytes
        if self._is_recording:
            self._bytes += size
            self._folder.mkdir(parents=True, exist_ok=True)
            self._write(inputs, "wb")

    def after(
        self,
        op_type: str,
        column: int,
        attributes: Sequence[Any],
        inputs: Operands,
        outputs: Operands,
        shapes: Mapping[int, tuple[int, ...]] | None,
    ) -> None:
        """`shapes` are those that the kernel decided; None if it did not reach its end."""
        if not self._is_recording and shapes is not None:
            return
        outputs = list(outputs)
        for index, shape in (shapes or {}).items():
            outputs[index] = [replace(o, spec=replace(o.spec, shape=shape), strides=None) for o in outputs[index]]
        # Named by time, because a program may start its device more than once.
        path = self._folder / f"{time.monotonic_ns():020}.json"
        if shapes is not None:
            self._write(outputs, "ab")
            self._unfinished.rename(path.with_suffix(".bin"))
        call = OperatorCall(column, specs_of(inputs), specs_of(outputs), attributes)
        write_file(path, json.dumps([op_type, call.to_json(), shapes is not None]))

    def _write(self, operands: Operands, mode: str) -> None:
        with self._unfinished.open(mode) as file:
            for operand in (each for members in operands for each in members):
                if operand.address:
                    file.write(np.ascontiguousarray(operand.elements(self._memory)).reshape(-1).view(np.uint8).data)
                else:
                    file.write(operand.spec.value or b"")
