"""ascend950's copies between global memory and UB. All lengths are in bytes, and a stride is from start to start."""

from opsrepo.device.call import Call
from opsrepo.device.isa.c_api.spelling import FIRST, T, function
from opsrepo.device.isa.movement import copies
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Step
from opsrepo.device.values import BLOCK, GlobalTensor, round_up

_IN, _OUT = "__ubuf__ {0}* dst, __gm__ {0}* src", "__gm__ {0}* dst, __ubuf__ {0}* src"
_ROWS = "uint16_t n_burst, uint32_t len_burst"
_PADDING = "uint8_t left_padding_num, uint8_t right_padding_num, bool enable_constant_pad"

_NOT_ALLOCATED = 4
"""The first of the L2 cache modes that take no room there."""


def copy_rows(call: Call) -> Step:
    if call.has("bytes"):
        call.give(nBurst=1, lenBurst=call.bytes, src_stride=0, dst_stride=0)
    call.check_range("len_burst", call.lenBurst, 0, copies.MAX_PADDED_BLOCK_BYTES)
    rows, nbytes = call.nBurst, call.lenBurst & copies.MAX_PADDED_BLOCK_BYTES
    is_out = isinstance(call.dst, GlobalTensor)
    mode = call.get("l2_cache_mode", 0)
    if mode.startswith("NOTALLOC") if isinstance(mode, str) else mode >= _NOT_ALLOCATED:
        side = "dst" if is_out else "src"
        call.give(**{side: call.get(side)._replace(bypasses_l2=3)})
    local_stride = call.src_stride if is_out else call.dst_stride
    is_packed = rows > 1 and local_stride == nbytes
    if rows > 1 and local_stride % BLOCK and not is_packed:
        message = f"{call.name}'s stride in UB is {local_stride:,} bytes: neither whole blocks, nor the rows' length"
        call.complain("misaligned", message)
    if is_out or is_packed or (rows > 1 and local_stride % BLOCK):
        return copies.copy_rows(call, call.dst, call.src, rows, nbytes, call.dst_stride, call.src_stride)
    itemsize = call.dst.dtype.itemsize
    left, right = (call.get(name, 0) * itemsize for name in ("leftPadding", "rightPadding"))
    gaps = (call.dst_stride - round_up(left + nbytes + right)) // BLOCK, call.src_stride - nbytes
    fills = call.get("enable_constant_pad", False)
    value = call.register("pad_value", None) if fills or left or right else None
    dst = call.dst.view(f"u{itemsize}")
    return copies.copy_padded(call, dst, call.src, rows, nbytes, *gaps, left, right, value, fills)


for _name, _operands, _strides in (
    ("gm2ub", _IN, "uint16_t src_stride, uint16_t dst_stride"),
    ("ub2gm", _OUT, "uint16_t dst_stride, uint16_t src_stride"),
):
    _head = f"void asc_copy_{_name}({_operands.format('void')}"
    function(f"{_head}, uint32_t bytes)", f"{_head}, {_ROWS}, {_strides})", pipe=Pipe.MTE2, sync=FIRST)(copy_rows)

for _name, _operands, _padding, _cache, _strides in (
    ("gm2ub", _IN, f", {_PADDING}", "asc_load_l2_cache_mode", "uint64_t src_stride, uint32_t dst_stride"),
    ("ub2gm", _OUT, "", "asc_store_l2_cache_mode", "uint64_t dst_stride, uint32_t src_stride"),
):
    _head = f"{T} asc_copy_{_name}_align({_operands.format('T')}"
    function(
        f"{_head}, uint32_t bytes)",
        *(f"{_head}, {_ROWS}{_padding}, {kind} l2_cache_mode, {_strides})" for kind in ("uint8_t", _cache)),
        pipe=Pipe.MTE2,
        sync=FIRST,
    )(copy_rows)
