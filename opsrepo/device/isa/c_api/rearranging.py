"""What the vector unit moves, gathers, transposes and sorts."""

from types import SimpleNamespace

import numpy as np

from opsrepo.device.call import Call
from opsrepo.device.declarations import DTypes
from opsrepo.device.findings import Fault
from opsrepo.device.isa.c_api.spelling import ALL, T, counted, function, pointer, strides
from opsrepo.device.isa.internal import intrinsics
from opsrepo.device.isa.operands import COPYABLE
from opsrepo.device.isa.vector import gathers, moves, sorting, transposes
from opsrepo.device.plan import Step
from opsrepo.device.values import LocalTensor

_ONE = "__ubuf__ T* dst, __ubuf__ T* src"
_OFFSETS = f"{_ONE}, __ubuf__ uint32_t* src_offset"
_UNSIGNED, _FLOATS = DTypes("uint16 uint32"), DTypes("float16 float32")


@counted(f"{T} asc_copy({_ONE}", strides("dst src", "uint16_t"), dtypes=DTypes("int16 uint16 int32 uint32"))
def copy(call: Call) -> Step | None:
    options = SimpleNamespace(
        dstStride=call.get("dstBlkStride", 1),
        srcStride=call.srcBlkStride,
        dstRepeatSize=call.get("dstRepStride", 8),
        srcRepeatSize=call.srcRepStride,
    )
    call.give(count=None, copyParams=options)
    return moves.copy(call)


function(
    f"{T} asc_brcb({_ONE}, uint16_t dst_block_stride, uint16_t dst_repeat_stride, uint8_t repeat)",
    dtypes=_UNSIGNED,
    sync=ALL,
)(moves.broadcast_to_blocks)


@counted(
    f"{T} asc_gather({_OFFSETS}", "uint16_t dst_repeat_stride, uint8_t repeat", spells="Gather", dtypes=DTypes(COPYABLE)
)
def gather(call: Call) -> Step:
    return gathers.gather_elements(call, call.src, 0)


@function(
    f"{T} asc_gather_datablock({_OFFSETS}, uint16_t dst_repeat_stride, uint8_t dst_block_stride, uint8_t repeat)",
    dtypes=_UNSIGNED,
    sync=ALL,
)
def gather_blocks(call: Call) -> Step | None:
    call.give(offset=call.srcOffset, repeatParams=SimpleNamespace(**call.plan.arguments))
    return gathers.gather_blocks(call)


@counted(
    f"{T} asc_reduce(__ubuf__ T* dst, __ubuf__ T* src0, __ubuf__ std::common_type_t<T>* src1",
    """uint16_t repeat, uint8_t src0_block_stride, uint8_t pattern_mode, uint16_t src0_repeat_stride,
    uint8_t src1_repeat_stride""",
    dtypes=_UNSIGNED,
)
def keep_lanes(call: Call) -> Step | None:
    if call.has("count"):
        call.give(src0BlkStride=1, pattern=0, src0RepStride=8, src1RepStride=8)
    return intrinsics.keep_lanes(call)


function(f"{T} asc_transpose({_ONE})", dtypes=DTypes("int16 uint16"), sync=ALL)(transposes.transpose_square)


@function(
    f"{T} asc_set_va_reg(ub_addr8_t addr, __ubuf__ T* src_array[8])",
    dtypes=DTypes("int8 uint8 int16 uint16 float16 int32 uint32 float32"),
)
def set_addresses(call: Call) -> None:
    call.set_registers(**{f"VA{call.addr}": tuple(call.src_array)})


def _blocks(call: Call, name: str) -> list[LocalTensor]:
    """Two registers in a row hold the 16 addresses."""
    addresses: list[int] = []
    for register in (f"VA{call.get(name) + step}" for step in range(2)):
        if not (held := call.register(register, ())):
            message = f"{call.name} takes eight addresses of its {name} from {register}, which was not set"
            raise Fault("uninitialised", message, "call asc_set_va_reg first")
        addresses += held
    return [pointer(call, name, address) for address in addresses]


def transpose_blocks(call: Call) -> Step | None:
    options = SimpleNamespace(
        repeatTimes=call.repeatTime,
        dstRepStride=call.dst_stride,
        srcRepStride=call.src_stride,
        dstHighHalf=call.get("dst_high_half", False),
        srcHighHalf=call.get("src_high_half", False),
    )
    call.give(dstList=_blocks(call, "dst"), srcList=_blocks(call, "src"), nchwconvParams=options)
    return transposes.transpose_blocks(call)


for _bits in (8, 16, 32):
    function(
        f"""void asc_transto5hd_b{_bits}(ub_addr8_t dst, ub_addr8_t src, uint8_t repeat, uint16_t dst_stride,
        uint16_t src_stride{", bool dst_high_half, bool src_high_half" * (_bits == 8)})""",
        sync=ALL,
        T=np.dtype(f"uint{_bits}"),
    )(transpose_blocks)

function(
    f"{T} asc_bitsort(__ubuf__ T* dst, __ubuf__ T* src0, __ubuf__ uint32_t* src1, int32_t repeat)",
    spells="Sort32",
    dtypes=_FLOATS,
    sync=ALL,
)(sorting.sort32)

_LENGTHS = [f"element_length_{number}" for number in range(4)]


@function(
    f"""{T} asc_mrgsort4(__ubuf__ T* dst, __ubuf__ T* src[4], uint8_t repeat,
    {", ".join(f"uint16_t {name}" for name in _LENGTHS)}, bool if_exhausted_suspension, uint8_t valid_bit)""",
    spells="MrgSort",
    dtypes=_FLOATS,
    sync=ALL,
)
def merge(call: Call) -> Step | None:
    lists = {f"src[{number}]": address for number, address in enumerate(call.src)}
    options = SimpleNamespace(
        elementLengths=[call.get(name) for name in _LENGTHS],
        ifExhaustedSuspension=call.if_exhausted_suspension,
        validBit=call.valid_bit,
        repeatTimes=call.repeatTime,
    )
    call.give(src=SimpleNamespace(**{name: pointer(call, name, at) for name, at in lists.items()}), params=options)
    return sorting.merge(call)
