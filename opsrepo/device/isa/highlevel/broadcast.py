"""Broadcast, along one axis of a vector or a matrix."""

import math

from opsrepo.device.call import Call
from opsrepo.device.declarations import instruction
from opsrepo.device.isa.highlevel.composite import Composite, refuse
from opsrepo.device.isa.highlevel.forms import TMP, forms, supported
from opsrepo.device.isa.operands import vector_barrier
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Step
from opsrepo.device.values import BLOCK, round_up

_DOCUMENTED = "int8 uint8 float16 float32"
_TEMPLATE = "typename T, int32_t dim, int32_t axis, bool isReuseSource = false"
_PARAMETERS = f"T:dstLocal, T:srcLocal, const uint32_t dstShape[dim], const uint32_t srcShape[dim], {TMP}"


@instruction(
    *forms("Broadcast", _TEMPLATE, _PARAMETERS),
    *forms("BroadCast", _TEMPLATE, _PARAMETERS),
    pipe=Pipe.V,
    dtypes=supported(f"{_DOCUMENTED} bool bfloat16 int16 uint16 int32 uint32", ascend950="*"),
)
def broadcast(call: Call) -> Step | None:
    api, source, target, axis = Composite(call), tuple(call.srcShape), tuple(call.dstShape), call.axis
    if call.dim not in (1, 2) or not 0 <= axis < call.dim:
        call.unsupported(f"{call.name} takes 1 or 2 dimensions and one of their axes, not {call.dim} and axis {axis}")
    if source not in (target, (1,) * call.dim, (*target[:axis], 1, *target[axis + 1 :])):
        raise refuse(call, f"srcShape {source} does not grow to {target} along axis {axis}")
    if call.T.name not in _DOCUMENTED.split() and call.soc.isa != "ascend950":
        message = f"{call.name} is not documented for {call.T.name} on {call.soc.name}"
        call.complain("unsupported", message, "it is moved like a documented type of its width", severity="warning")
    api.read(call.srcLocal, *source)
    api.write(call.dstLocal, *target)
    count, result_count = math.prod(source), math.prod(target)
    if count == 1 < result_count:
        api.reads_into_scalars(and_back=True)
    spreads_columns = axis == 1 and 1 < count < result_count
    if call.dim == 2 and 1 < count < result_count and axis == 0 and call.soc.isa != "ascend950":
        api.whole_blocks("srcShape[1]", target[1], call.srcLocal)
    if call.soc.isa != "ascend950":
        _plan_work(api, count, target, spreads_columns)
    if not spreads_columns:
        api.works_on_itself()
        vector_barrier(call, call.cleanup)
    return api.step(lambda x: x, exact=True)


def _plan_work(api: Composite, count: int, target: tuple[int, ...], spreads_columns: bool) -> None:
    call, result_count = api.call, math.prod(target)
    size = max(call.T.itemsize, 2)
    # Bytes are moved as halves, so both sides are copied.
    copies = (call.T.itemsize == 1) * 2 * (round_up(count, 16) + round_up(result_count, 16))
    if spreads_columns:
        # A block for each row, and the row itself if it is not whole blocks; so many rows at a time as a block holds.
        rows, row_bytes = target[0], target[1] * size
        per_row = BLOCK + (round_up(row_bytes, BLOCK) if row_bytes % BLOCK else 0)
        least = copies + BLOCK // size * per_row
        most = copies + max(rows * per_row, round_up(rows, 8) * BLOCK)
        # How much UB the chip's own allocator leaves free is not certain.
        api.work_bytes(most, least=least, failing=least if call.has("sharedTmpBuffer") else 0)
    elif 1 < count < result_count:
        # Rows are copied by an Or with a block of zeros.
        api.fixed_work_bytes(copies + BLOCK)
    elif copies:
        api.fixed_work_bytes(copies)
