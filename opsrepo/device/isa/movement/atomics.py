"""Atomic modes, which make later copies to global memory combine with what is there."""

from collections.abc import Callable
from typing import Any

import numpy as np

from opsrepo.device.call import Call
from opsrepo.device.declarations import DTypes, instruction
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Access
from opsrepo.device.values import Array

_OPERATIONS: dict[str, Callable[[Array, Array], Array]] = {
    "SetAtomicAdd": np.add,
    "SetAtomicMax": np.maximum,
    "SetAtomicMin": np.minimum,
}
_DTYPES = DTypes("int8 int16 int32 float16 bfloat16 float32", ascend310p="int16 float16 float32", kirin9020="")


def atomic_mode(call: Call, target: Access) -> tuple[Callable[[Array, Array], Array], np.dtype[Any]] | None:
    """The operation and the dtype that it works in, whatever the tensors' own. Marks the target with them."""
    if target.is_local or not (operation := call.register("atomic_operation", "")):
        return None
    dtype = call.register("atomic_dtype", np.dtype(np.float32))
    target.atomic = f"{operation}<{dtype}>"
    return _OPERATIONS[operation], dtype


@instruction(*(f"template <typename T> void {name}()" for name in _OPERATIONS), pipe=Pipe.S, dtypes=_DTYPES)
def set_atomic(call: Call) -> None:
    call.set_registers(atomic_operation=call.name, atomic_dtype=call.T, atomic_site=call.plan.site)


@instruction("template <typename T> void SetAtomicType()", pipe=Pipe.S, dtypes=_DTYPES)
def set_atomic_type(call: Call) -> None:
    call.set_registers(atomic_dtype=call.T)


@instruction(*(f"void set_atomic_{name}()" for name in ("add", "max", "min")), pipe=Pipe.S, namespace="")
def set_atomic_operation(call: Call) -> None:
    call.set_registers(atomic_operation=f"SetAtomic{call.name[-3:].title()}", atomic_site=call.plan.site)


@instruction("void SetAtomicNone()", "void DisableDmaAtomic()", pipe=Pipe.S)
def set_atomic_none(call: Call) -> None:
    call.set_registers(atomic_operation="")
