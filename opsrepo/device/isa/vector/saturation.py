"""The control register, which holds the saturation modes. At first floats overflow, and casts to integers saturate.

Before ascend950 only that is emulated. A kernel may still turn the saturation of floats on, as many do at their end.
On any SoC, `Call.write` refuses a result that this would change, unless its planner heeds the mode.
"""

from typing import Any

import numpy as np

from opsrepo.device.call import FLOATS_SATURATE, Call
from opsrepo.device.declarations import DTypes, enum, instruction, on_ascend950
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Step
from opsrepo.device.values import BFLOAT16, INT4

enum("SaturationMode", "FLOAT FLOAT8 INT CAST")
enum("OverrideStrategy", "USE_API USE_GLOBAL")

_SOCS = DTypes("*", ascend310b="", ascend310p="")
FLOATS_OVERFLOW = 48
"""The only bit that the Atlas A2 lets a kernel use."""
FLOAT8_KEEPS_NAN, INTEGERS_SATURATE, CASTS_WRAP, IS_GLOBAL = 50, 53, 59, 60
"""While IS_GLOBAL is 0, each cast chooses its own mode."""
_BITS = {"FLOAT": FLOATS_OVERFLOW, "FLOAT8": FLOAT8_KEEPS_NAN, "INT": INTEGERS_SATURATE, "CAST": CASTS_WRAP}

CONTROL, RESET_CONTROL = "control", 1 << IS_GLOBAL | 8
"""The register with the bits that have none of their own, and its first value on ascend950."""
_ATOMIC_DTYPES = [np.dtype(each) for each in (np.float32, np.float16, np.int16, np.int32, np.int8, BFLOAT16)]
_ATOMIC_OPERATIONS = ["SetAtomicAdd", "SetAtomicMax", "SetAtomicMin"]
_ATOMIC_BITS, _COUNTER_MODE = 0x7C0, 1 << 56
_SETTABLE = (
    _ATOMIC_BITS | _COUNTER_MODE | sum(1 << bit for bit in (FLOATS_OVERFLOW, FLOAT8_KEEPS_NAN, CASTS_WRAP, IS_GLOBAL))
)


def control_bit(call: Call, bit: int) -> bool:
    if bit == FLOATS_OVERFLOW:
        return not call.control(FLOATS_SATURATE, False)
    return bool(call.control(CONTROL, RESET_CONTROL) >> bit & 1)


def halves_saturate(call: Call) -> bool:
    """Whether ascend950's arithmetic on float16 does."""
    return control_bit(call, IS_GLOBAL) and not control_bit(call, FLOATS_OVERFLOW)


def cast_saturation(call: Call, target: np.dtype[Any], own_choice: bool = True) -> tuple[bool, bool]:
    """The last two arguments of `convert`, on ascend950. `own_choice` is whether the instruction asks to saturate."""
    bit = CASTS_WRAP if target.kind in "iu" or target == INT4 else FLOATS_OVERFLOW
    return not control_bit(call, bit) if control_bit(call, IS_GLOBAL) else own_choice, control_bit(
        call, FLOAT8_KEEPS_NAN
    )


def _read(call: Call) -> int:
    bits = (not call.register(FLOATS_SATURATE, False)) << FLOATS_OVERFLOW
    if call.soc.isa != "ascend950":
        return bits
    if operation := call.register("atomic_operation", ""):
        dtype = call.register("atomic_dtype", _ATOMIC_DTYPES[0])
        bits |= _ATOMIC_DTYPES.index(dtype) + 1 << 6 | _ATOMIC_OPERATIONS.index(operation) << 9
    else:
        bits |= call.register("idle_atomic_operation", 0) << 9
    return bits | call.register(CONTROL, RESET_CONTROL) | _COUNTER_MODE * call.register("counter_mode", False)


def _write(call: Call, field: int, value: int) -> None:
    """`field` has a 1 for each bit that is set from `value`."""
    old = _read(call)
    new = old & ~field | value
    changed = new ^ old
    if lacking := changed & ~(_SETTABLE if call.soc.isa == "ascend950" else 1 << FLOATS_OVERFLOW):
        bit = lacking.bit_length() - 1
        if bit == CASTS_WRAP:
            call.unsupported("opsrepo cannot turn CAST saturation off", "it can on ascend950")
        meaning = ", which makes integer arithmetic saturate" * (bit == INTEGERS_SATURATE)
        call.unsupported(f"{call.name} is not emulated for bit {bit} of the control register{meaning}")
    call.set_registers(**{FLOATS_SATURATE: not new >> FLOATS_OVERFLOW & 1})
    if call.soc.isa == "ascend950":
        own = new & ~(_ATOMIC_BITS | _COUNTER_MODE | 1 << FLOATS_OVERFLOW)
        call.set_registers(**{CONTROL: own}, counter_mode=bool(new & _COUNTER_MODE))
    if changed & _ATOMIC_BITS:
        _set_atomic_mode(call, new >> 6 & 7, new >> 9 & 3)


def _set_atomic_mode(call: Call, dtype: int, operation: int) -> None:
    if dtype > len(_ATOMIC_DTYPES) or operation >= len(_ATOMIC_OPERATIONS):
        call.unsupported(f"{call.name} sets atomic type {dtype} and operation {operation}, which do not both exist")
    call.set_registers(atomic_operation=_ATOMIC_OPERATIONS[operation] if dtype else "", idle_atomic_operation=operation)
    if dtype:
        call.set_registers(atomic_dtype=_ATOMIC_DTYPES[dtype - 1], atomic_site=call.plan.site)


def _bit_of_mode(call: Call) -> int:
    if call.mode not in ("FLOAT", "CAST") and call.soc.isa != "ascend950":
        call.unsupported(f"{call.soc.name} has no SaturationMode::{call.mode}")
    return _BITS[call.mode]


@instruction("template <SaturationMode mode> void SetSaturationFlag(bool enableSat)", pipe=Pipe.S, dtypes=_SOCS)
def set_saturation(call: Call) -> None:
    bit = _bit_of_mode(call)
    _write(call, 1 << bit, (call.enableSat == (bit == INTEGERS_SATURATE)) << bit)


@instruction("template <SaturationMode mode> bool GetSaturationFlag()", pipe=Pipe.S, dtypes=_SOCS)
def get_saturation(call: Call) -> Step:
    bit = _bit_of_mode(call)
    saturates = _read(call) >> bit & 1 == (bit == INTEGERS_SATURATE)
    return lambda core: core.reply(int(saturates))


@instruction(
    "template <OverrideStrategy strategy> void SetSaturationStrategy()",
    "OverrideStrategy GetSaturationStrategy()",
    pipe=Pipe.S,
    dtypes=on_ascend950(),
)
def strategy(call: Call) -> Step:
    if call.has("strategy"):
        _write(call, 1 << IS_GLOBAL, (call.strategy == "USE_GLOBAL") << IS_GLOBAL)
    is_global = _read(call) >> IS_GLOBAL & 1
    return lambda core: core.reply(is_global)


@instruction("template <int8_t startBit, int8_t endBit> void ResetCtrlSpr()", pipe=Pipe.S, dtypes=on_ascend950())
@instruction(
    "template <int8_t startBit, int8_t endBit> void SetCtrlSpr(int64_t value)",
    "template <int8_t startBit, int8_t endBit> int64_t GetCtrlSpr()",
    pipe=Pipe.S,
    dtypes=_SOCS,
)
def control_register(call: Call) -> Step:
    start, end = call.startBit, call.endBit
    if not 0 <= start <= end < 64:
        call.unsupported(f"{call.name} is given bits {start} to {end}, but the register has 0 to 63")
    if call.soc.isa != "ascend950" and (start, end) not in ((FLOATS_OVERFLOW, FLOATS_OVERFLOW), (0, 63)):
        call.unsupported(f"{call.name} is emulated only for bit {FLOATS_OVERFLOW}, which says whether floats saturate")
    field = (2 << end) - (1 << start)
    if call.name != "GetCtrlSpr":
        _write(call, field, (call.value << start) % 2**64 if call.has("value") else RESET_CONTROL & field)
    bits = (_read(call) & field) >> start
    return lambda core: core.reply(bits)
