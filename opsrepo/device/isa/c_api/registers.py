"""Special registers that the tensor API reaches in another way, or not at all."""

from opsrepo.device.call import Call
from opsrepo.device.declarations import instruction
from opsrepo.device.isa.scalar import atomic_stores
from opsrepo.device.isa.vector.masks import in_counter_mode
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Step

_FLOATS_OVERFLOW, _COUNTER_MODE = 1 << 48, 1 << 56


@instruction("int64_t asc_get_ctrl()", pipe=Pipe.S, namespace="")
def get_control(call: Call) -> Step:
    bits = _FLOATS_OVERFLOW | _COUNTER_MODE * in_counter_mode(call)
    return lambda core: core.reply(bits)


@instruction("void asc_set_ctrl(uint64_t config)", pipe=Pipe.S, namespace="")
def set_control(call: Call) -> None:
    if call.config & ~_COUNTER_MODE != _FLOATS_OVERFLOW:
        message = f"asc_set_ctrl is not emulated with {call.config:#x}"
        call.unsupported(message, "bit 48 must stay 1, so that floats do not saturate, and only bit 56 may change")
    call.set_registers(counter_mode=bool(call.config & _COUNTER_MODE))


@instruction("void asc_set_ffts_base_addr(uint64_t config)", pipe=Pipe.S, namespace="")
def set_flags_address(call: Call) -> None:
    call.set_registers(flags_address=call.config)


@instruction("int64_t asc_get_ffts_base_addr()", pipe=Pipe.S, namespace="")
def get_flags_address(call: Call) -> Step:
    if (address := call.register("flags_address", -1)) < 0:
        call.unsupported("asc_get_ffts_base_addr is emulated only after asc_set_ffts_base_addr")
    return lambda core: core.reply(address)


@instruction("void asc_set_store_atomic_config_v1(uint16_t type, uint16_t op)", pipe=Pipe.S, namespace="")
def set_atomic_stores(call: Call) -> None:
    settings = list(atomic_stores.DTYPE.values)
    if call.type >= len(settings) or call.op:
        call.unsupported(f"{call.name} has no type {call.type} with op {call.op}", "type is 0 to 6, and op is 0")
    call.set_registers(atomic_store=settings[call.type])
