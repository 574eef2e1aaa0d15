"""Fills of global memory, scalar access that bypasses the cache, scalar casts, and the state of the core."""

from dataclasses import dataclass

from opsrepo.device.call import Call
from opsrepo.device.core import Core
from opsrepo.device.declarations import INTERNAL, DTypes, instruction
from opsrepo.device.findings import Fault
from opsrepo.device.isa.movement import loop_mode
from opsrepo.device.isa.operands import COPYABLE, free_ub
from opsrepo.device.isa.vector.masks import FULL_MASK
from opsrepo.device.isa.vector.rounding import convert
from opsrepo.device.isa.vector.saturation import CONTROL, RESET_CONTROL
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Step
from opsrepo.device.topology import CUBE
from opsrepo.device.undefined_uses import UndefinedUse, note_undefined_use
from opsrepo.device.values import BLOCK, REPEAT

_INTEGERS = DTypes("int8 uint8 int16 uint16 int32 uint32 int64 uint64", ascend310p="", ascend310b="")
_SCALAR_MODES = {"float16": ("CAST_ODD",), "int32": ("CAST_ROUND", "CAST_CEIL", "CAST_FLOOR", "CAST_RINT")}


@instruction(
    *(
        f"template <typename T> void {name}(const GlobalTensor<T>& gm, uint64_t size, std::common_type_t<T> value)"
        for name in ("InitGlobalMemory", "Fill")
    ),
    "template <typename T> void InitOutput(const GlobalTensor<T>& gm, uint32_t size, std::common_type_t<T> value = 0)",
    pipe=Pipe.MTE3,
    dtypes=DTypes(COPYABLE, ascend950="*"),
)
def fill_global_memory(call: Call) -> Step:
    """It fills the start of the free UB, however little `size` is, and copies that out again and again."""
    space = free_ub(call).view(call.T)
    nbytes = min(space.nbytes, 255 * (BLOCK if call.name == "InitOutput" else REPEAT))
    if not nbytes:
        message = f"{call.name} needs some free UB to copy from, but the kernel's buffers leave none"
        raise Fault("ub-overflow", message, "call it before InitBuffer")
    dst, pattern, value = call.write(call.gm, call.size), call.write(space, nbytes // call.T.itemsize), call.value
    call.setup.append(lambda core: core.order(Pipe.V, Pipe.MTE3))
    call.cleanup.append(lambda core: core.drain(Pipe.MTE3))

    def run(core: Core) -> None:
        pattern.store(value)
        dst.store(value)

    return run


@instruction("template <typename T> T ReadGmByPassDCache(const __gm__ T* addr)", pipe=Pipe.S, dtypes=_INTEGERS)
def read_uncached(call: Call) -> Step:
    src = call.read(call.addr, 1, alignment=call.T.itemsize)
    call.returns(src)
    return lambda core: core.reply(src.load()[0])


@instruction(
    "template <typename T> void WriteGmByPassDCache(__gm__ T* addr, [[live]] T value)", pipe=Pipe.S, dtypes=_INTEGERS
)
def write_uncached(call: Call) -> Step:
    dst, value = call.write(call.addr, 1, alignment=call.T.itemsize), call.value
    return lambda core: dst.store(value)


@instruction(
    *(
        f"template <typename T, typename U, RoundMode roundMode> U {name}([[live]] T valueIn)"
        for name in ("ScalarCast", "Cast")
    ),
    pipe=Pipe.S,
    dtypes=DTypes("float32:float16 float32:int32", of="T:U"),
)
def cast_scalar(call: Call) -> Step:
    value, target, mode = call.valueIn.reshape(1), call.U, call.roundMode
    if mode not in _SCALAR_MODES[target.name]:
        modes = " or ".join(_SCALAR_MODES[target.name])
        call.unsupported(f"{call.name} of a float to {target} has no {mode}", f"use {modes}")
    return lambda core: core.reply(convert(value, target, mode)[0])


@instruction("uint8_t ReadPastTiling(uint64_t end)", pipe=Pipe.S, namespace=INTERNAL)
def read_past_tiling(call: Call) -> Step:
    """Gives the byte that stands for what is missing. The chip loads only the fields that the kernel goes on to use."""
    context, site = call.volatile().context, call.plan.site
    given = context.launch.tiling.nbytes if context.launch.tiling else 0
    what = f"the kernel reads {call.end:,} bytes of tiling data, but tiling set only {given:,}"

    def run(core: Core) -> None:
        note_undefined_use(context, UndefinedUse("uninitialised", site, what, "GET_TILING_DATA", site))
        core.reply(context.poison)

    return run


@instruction("void InitSocState()", pipe=Pipe.S)
def init_soc_state(call: Call) -> None:
    call.set_registers(atomic_operation="", counter_mode=False, mask=FULL_MASK)
    if call.context.core_kind is CUBE:
        call.set_registers(image_boundary=0, image_padding=bytes(4))
    if call.soc.isa == "ascend950":
        call.set_registers(atomic_store="ATOMIC_NONE", dequantisation_scale=1.0, **{CONTROL: RESET_CONTROL})
        call.set_registers(**dict.fromkeys(loop_mode.REGISTERS.values()))


@instruction("void GetArchVersion(uint32_t& coreVersion)", pipe=Pipe.S, dtypes=DTypes("*", ascend310b=""))
def get_arch_version(call: Call) -> Step:
    """Three hexadecimal digits, which are not documented. They are taken to be the first three of `__NPU_ARCH__`."""
    variable, version = call.coreVersion, int(str(call.soc.npu_arch)[:3], 16)
    return lambda core: variable.assign(version)


@dataclass
class Clock:
    """No time passes here, but a kernel that waits for the counter must see it rise."""

    ticks: int = 0

    def read(self) -> int:
        self.ticks += 1
        return self.ticks


@instruction("int64_t GetSystemCycle()", pipe=Pipe.S)
def get_system_cycle(call: Call) -> Step:
    return lambda core: core.reply(core.unit(Clock).read())
