"""The saturation modes. Only one of each is emulated: floats overflow to infinity, and casts to integers saturate.

A kernel may turn the saturation of floats on, as many do at their end. `Call.write` refuses what that would change.
"""

from opsrepo.device.call import FLOATS_SATURATE, Call
from opsrepo.device.declarations import DTypes, enum, instruction
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Step

enum("SaturationMode", "FLOAT CAST")

_SOCS = DTypes("*", ascend310b="", ascend310p="")
_FLOATS_OVERFLOW = 48
"""The bit of the control register, and the only one that Atlas A2 lets a kernel use."""


@instruction("template <SaturationMode mode> void SetSaturationFlag(bool enableSat)", pipe=Pipe.S, dtypes=_SOCS)
def set_saturation(call: Call) -> None:
    if call.mode == "FLOAT":
        call.set_registers(**{FLOATS_SATURATE: call.enableSat})
    elif not call.enableSat:
        call.unsupported("opsrepo cannot turn CAST saturation off")


@instruction("template <SaturationMode mode> bool GetSaturationFlag()", pipe=Pipe.S, dtypes=_SOCS)
def get_saturation(call: Call) -> Step:
    saturates = call.mode == "CAST" or call.register(FLOATS_SATURATE, False)
    return lambda core: core.reply(int(saturates))


@instruction(
    "template <int8_t startBit, int8_t endBit> void SetCtrlSpr(int64_t value)",
    "template <int8_t startBit, int8_t endBit> int64_t GetCtrlSpr()",
    pipe=Pipe.S,
    dtypes=_SOCS,
)
def control_register(call: Call) -> Step:
    if not call.startBit == call.endBit == _FLOATS_OVERFLOW or call.get("value", 1) not in (0, 1):
        call.unsupported(f"{call.name} is emulated only for bit {_FLOATS_OVERFLOW}, which says whether floats saturate")
    overflows = not call.register(FLOATS_SATURATE, False)
    if call.has("value"):
        call.set_registers(**{FLOATS_SATURATE: not call.value})
    return lambda core: core.reply(int(overflows))
