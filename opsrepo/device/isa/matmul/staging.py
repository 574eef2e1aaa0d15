"""Tensors in UB reach a cube core through global memory, and results come back that way."""

import numpy as np

from opsrepo.device.call import Call
from opsrepo.device.core import Core
from opsrepo.device.isa.matmul.messages import await_flag, post, raise_flag
from opsrepo.device.isa.matmul.stages import Stage, Work
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Layout, Rows, Step
from opsrepo.device.values import BLOCK, GlobalTensor, LocalTensor, Tensor, round_up

_BYTE = np.dtype(np.uint8)
_FENCE = -1
"""In place of an object, for the flag that says that all earlier messages have been served."""


def at(address: int, name: str) -> GlobalTensor:
    return GlobalTensor(name, _BYTE, 0, address)


class Ring:
    """It stands in for a part of the system's workspace, in which the checkers would take padding for a result."""

    def __init__(self) -> None:
        self._start = self._top = 0

    def take(self, core: Core, tensor: LocalTensor) -> Work[GlobalTensor]:
        size, nbytes = core.context.soc.ub_bytes, round_up(tensor.nbytes)
        self._start = self._start or core.context.tensors.add_scratch("Matmul's copy of a tensor in UB", size)
        if self._top + nbytes > size:
            client = core.place.sub_block
            core.order(Pipe.MTE2, Pipe.MTE3)
            core.order(Pipe.V, Pipe.MTE3)
            post(core, lambda cube: _fence(cube, client))
            yield from await_flag(core, _FENCE)
            self._top = 0
        self._top += nbytes
        return at(self._start + self._top - nbytes, tensor.name)


def _fence(cube: Core, client: int) -> None:
    cube.order(Pipe.MTE2, Pipe.FIX)
    raise_flag(cube, _FENCE, range(client, client + 1))


def copy(pipe: Pipe, target: Tensor, source: Tensor, layout: Layout) -> Stage:
    def plan(call: Call) -> Step:
        read, written = call.read(source.view(_BYTE), layout), call.write(target.view(_BYTE), layout)
        return lambda core: written.store(read.load())

    return Stage(pipe, plan)


def send(core: Core, ring: Ring, tensor: LocalTensor) -> Work[GlobalTensor]:
    """The whole tensor goes, in whole blocks."""
    staged = yield from ring.take(core, tensor)
    core.order(Pipe.V, Pipe.MTE3)
    yield copy(Pipe.MTE3, staged, tensor, tensor.nbytes // BLOCK * BLOCK)
    return staged


def fetch(target: LocalTensor, source: GlobalTensor) -> Work[None]:
    """The whole tensor is filled, whatever the result's size."""
    yield copy(Pipe.MTE2, target, source, target.nbytes // BLOCK * BLOCK)


def fetch_rows(target: LocalTensor, source: GlobalTensor, rows: Rows, pitch: int) -> Work[None]:
    """Each row is completed to whole blocks with zeros."""

    def plan(call: Call) -> Step:
        read, width = call.read(source, rows), round_up(rows.nbytes)

        def padded(data: np.ndarray) -> np.ndarray:
            return np.pad(data, ((0, 0), (0, width - rows.nbytes)))

        written = call.write(target, Rows(rows.count, width, pitch), flow=padded)
        return lambda core: written.store(padded(read.load()))

    yield Stage(Pipe.MTE2, plan)
