"""The saturation modes. Only one of each is emulated: floats overflow to infinity, and casts to integers saturate."""

from opsrepo.device.call import Call
from opsrepo.device.declarations import DTypes, enum, instruction
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Step

enum("SaturationMode", "FLOAT CAST")

_SOCS = DTypes("*", ascend310b="", ascend310p="")
_SATURATES = {"FLOAT": False, "CAST": True}
_FLOATS_OVERFLOW = 48
"""The bit of the control register, and the only one that Atlas A2 lets a kernel use."""


@instruction("template <SaturationMode mode> void SetSaturationFlag(bool enableSat)", pipe=Pipe.S, dtypes=_SOCS)
def set_saturation(call: Call) -> None:
    if call.enableSat != _SATURATES[call.mode]:
        call.unsupported(f"opsrepo cannot turn {call.mode} saturation {'on' if call.enableSat else 'off'}")


@instruction("template <SaturationMode mode> bool GetSaturationFlag()", pipe=Pipe.S, dtypes=_SOCS)
def get_saturation(call: Call) -> Step:
    saturates = _SATURATES[call.mode]
    return lambda core: core.reply(int(saturates))


@instruction(
    "template <int8_t startBit, int8_t endBit> void SetCtrlSpr(int64_t value)",
    "template <int8_t startBit, int8_t endBit> int64_t GetCtrlSpr()",
    pipe=Pipe.S,
    dtypes=_SOCS,
)
def control_register(call: Call) -> Step:
    if not call.startBit == call.endBit == _FLOATS_OVERFLOW or call.get("value", 1) != 1:
        call.unsupported(f"{call.name} is emulated only for bit {_FLOATS_OVERFLOW} at 1, where floats do not saturate")
    return lambda core: core.reply(1)
