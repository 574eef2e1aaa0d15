"""The scalar unit's atomic operations on global memory. Each gives the old value, and bypasses the scalar cache."""

from collections.abc import Callable
from typing import Any

import numpy as np

from opsrepo.device.call import Call
from opsrepo.device.core import Core
from opsrepo.device.declarations import instruction, on_ascend950
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Step

_OPERATIONS: dict[str, Callable[..., Any]] = {
    "AtomicAdd": np.add,
    "AtomicMax": np.maximum,
    "AtomicMin": np.minimum,
    "AtomicExch": lambda old, new: new,
    "AtomicCas": lambda old, expected, new: new if old == expected else old,
}


def _form(name: str, values: str = "value") -> str:
    parameters = ", ".join(f"[[live]] T {each}" for each in values.split())
    return f"template <typename T> T {name}(__gm__ T* address, {parameters})"


@instruction(
    *map(_form, ("AtomicAdd", "AtomicMax", "AtomicMin")),
    pipe=Pipe.S,
    dtypes=on_ascend950("int32 uint32 float32 int64 uint64"),
)
@instruction(
    _form("AtomicExch"), _form("AtomicCas", "value1 value2"), pipe=Pipe.S, dtypes=on_ascend950("uint32 uint64")
)
def update(call: Call) -> Step:
    target, operation = call.write(call.address, 1, alignment=call.T.itemsize), _OPERATIONS[call.name]
    target.atomic = f"scalar atomics<{call.T}>"
    values = [call.value] if call.has("value") else [call.value1, call.value2]

    def run(core: Core) -> None:
        old = target.load()[0]
        target.store(operation(old, *values))
        core.reply(old)

    return run
