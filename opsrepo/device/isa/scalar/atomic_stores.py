"""Atomic stores by the scalar unit. Their setting governs only `st_atomic`: SetValue and copies do not heed it."""

import numpy as np

from opsrepo.device.call import Call
from opsrepo.device.core import Core
from opsrepo.device.declarations import DTypes, enum, instruction
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Step

_NONE = "ATOMIC_NONE"
_SETTINGS = {
    "float32": "ATOMIC_F32",
    "float16": "ATOMIC_F16",
    "int16": "ATOMIC_S16",
    "int32": "ATOMIC_S32",
    "int8": "ATOMIC_S8",
    "bfloat16": "ATOMIC_BF16",
}
DTYPE = enum("AtomicDtype", " ".join([_NONE, *_SETTINGS.values()]), base="int32_t")
_OPERATION = enum("AtomicOp", "ATOMIC_SUM", base="int32_t")
_SOCS = DTypes("*", ascend310p="")


@instruction("template <AtomicDtype type, AtomicOp op> void SetStoreAtomicConfig()", pipe=Pipe.S, dtypes=_SOCS)
def set_config(call: Call) -> None:
    call.set_registers(atomic_store=call.type)


@instruction("void GetStoreAtomicConfig(uint16_t& atomicType, uint16_t& atomicOp)", pipe=Pipe.S, dtypes=_SOCS)
def get_config(call: Call) -> Step:
    code = DTYPE.values[call.register("atomic_store", _NONE)]

    def run(core: Core) -> None:
        call.atomicType.assign(code)
        call.atomicOp.assign(_OPERATION.values["ATOMIC_SUM"])

    return run


@instruction(
    "template <typename T> void st_atomic([[live]] std::common_type_t<T> value, __gm__ T* address)",
    pipe=Pipe.S,
    dtypes=DTypes(" ".join(_SETTINGS), ascend310p=""),
    namespace="",
)
def store_atomically(call: Call) -> Step:
    setting, wanted = call.register("atomic_store", _NONE), _SETTINGS[call.T.name]
    if setting != wanted:
        call.unsupported(
            f"what st_atomic of {call.T} does under {setting} is not documented",
            f"call SetStoreAtomicConfig<AtomicDtype::{wanted}, AtomicOp::ATOMIC_SUM>() first",
        )
    target, value = call.write(call.address, 1, alignment=call.T.itemsize), call.value
    # Nothing says that it is atomic against a copy's additions too, so it is a kind of its own.
    target.atomic = f"st_atomic<{call.T}>"
    return lambda core: target.store(np.add(target.load(), value))
