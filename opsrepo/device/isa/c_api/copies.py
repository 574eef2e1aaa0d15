"""Copies between global memory and UB, and within UB. A size is in bytes."""

from opsrepo.device.call import Call
from opsrepo.device.declarations import DTypes
from opsrepo.device.isa.c_api.spelling import FIRST, T, function
from opsrepo.device.isa.internal import intrinsics
from opsrepo.device.isa.operands import COPYABLE
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Step
from opsrepo.device.values import BLOCK

_ROUTES = {
    "gm2ub": "__ubuf__ {0}* dst, __gm__ {0}* src",
    "ub2ub": "__ubuf__ {0}* dst, __ubuf__ {0}* src",
    "ub2gm": "__gm__ {0}* dst, __ubuf__ {0}* src",
}
_BLOCKS = "uint16_t n_burst, uint16_t len_burst, uint16_t src_gap, uint16_t dst_gap"
_BYTES = """uint16_t n_burst, uint32_t len_burst, uint8_t left_padding_num, uint8_t right_padding_num, uint32_t src_gap,
    uint32_t dst_gap"""
_MAX_BLOCKS = 2**16 - 1


def size_in_blocks(call: Call) -> None:
    """Gives a form with a size the arguments of one with bursts."""
    if call.has("size"):
        blocks, rest = divmod(call.size, BLOCK)
        call.check_range("size", call.size - rest, 0, _MAX_BLOCKS * BLOCK)
        if rest:
            call.complain(
                "truncated-count",
                f"{call.name} of {call.size:,} bytes moves only {call.size - rest:,}, "
                f"because the chip rounds down to whole {BLOCK}-byte blocks",
                f"use {call.name}_align" if call.name.endswith(("gm2ub", "ub2gm")) else "round the size up",
            )
        call.give(nBurst=1, lenBurst=blocks & _MAX_BLOCKS, srcGap=0, dstGap=0)


def copy_blocks(call: Call) -> Step | None:
    size_in_blocks(call)
    return intrinsics.copy_blocks(call)


def copy_bytes(call: Call) -> Step | None:
    if call.has("size"):
        call.give(nBurst=1, lenBurst=call.size, leftPadding=0, rightPadding=0, srcGap=0, dstGap=0)
    call.give(padding_bytes=call.T.itemsize)
    return intrinsics.copy_bytes(call)


for _route, _operands in _ROUTES.items():
    _head = f"void asc_copy_{_route}({_operands.format('void')}"
    function(f"{_head}, uint32_t size)", f"{_head}, {_BLOCKS})", pipe=Pipe.MTE2, sync=FIRST)(copy_blocks)

for _route, _wide in (("gm2ub", ""), ("ub2gm", " float64 int64 uint64")):
    _head = f"{T} asc_copy_{_route}_align({_ROUTES[_route].format('T')}"
    function(
        f"{_head}, uint32_t size)",
        f"{_head}, {_BYTES})",
        dtypes=DTypes(f"int8 uint8 {COPYABLE}{_wide}"),
        pipe=Pipe.MTE2,
        sync=FIRST,
    )(copy_bytes)
