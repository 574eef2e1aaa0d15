"""Declares a function of the C API, and turns its call into one of the instruction that it spells."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from opsrepo.device.call import Call
from opsrepo.device.declarations import ANY_DTYPE, DTypes, Planner, instruction
from opsrepo.device.isa.sync.pools import ub_arrays
from opsrepo.device.isa.vector.masks import leave_mask
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Step
from opsrepo.device.values import LocalTensor

T = "template <typename T> void"
TU = "template <typename T, typename U> void"


class SyncForm(NamedTuple):
    form: str
    """The overload that it calls."""
    waits: bool
    """Whether a barrier on all pipes follows. The toolkit leaves it out of a few."""


SYNC_FORMS: list[SyncForm] = []

_RENAMED = {
    "repeat": "repeatTime", "value": "scalarValue", "src_offset": "srcOffset", "pattern_mode": "pattern",
    "n_burst": "nBurst", "len_burst": "lenBurst", "src_gap": "srcGap", "dst_gap": "dstGap",
    "left_padding_num": "leftPadding", "right_padding_num": "rightPadding",
}  # fmt: skip
_ONE_DENSE_REPEAT = {"repeatTime": 1, "srcBlkStride": 1, "srcRepStride": 8}


def strides(operands: str, type_: str) -> str:
    """What follows the operands in a repeat form."""
    names = (f"{operand}_{kind}_stride" for kind in ("block", "repeat") for operand in operands.split())
    return ", ".join(["uint8_t repeat", *(f"{type_} {name}" for name in names)])


def function(
    *forms: str,
    spells: str = "",
    dtypes: DTypes = ANY_DTYPE,
    pipe: Pipe = Pipe.V,
    sync: slice = slice(0),
    waits: bool = True,
    **fixed: Any,
) -> Callable[[Planner], Planner]:
    """The planner gets the arguments under the names that the tensor API has for them, and `fixed` beside them.

    `spells` is the instruction, for planners that serve several. `sync` picks the forms that have a `_sync` twin.
    """

    def declare(planner: Planner) -> Planner:
        def plan(call: Call) -> Step | None:
            call.plan.operation = spells or call.name
            call.give(**fixed, **{_renamed(name): in_array(call, value) for name, value in call.plan.arguments.items()})
            if (count := call.get("count")) is not None:
                call.assume_registers(counter_mode=True, mask=count)
                call.give(**_ONE_DENSE_REPEAT)
            step = planner(call)
            # Only a count form touches the mask. It goes back to normal mode, where its count stays behind as bits.
            leave_mask(call, count)
            if count is not None:
                call.set_registers(counter_mode=False)
            return step

        instruction(*forms, pipe=pipe, dtypes=dtypes, namespace="")(plan)
        SYNC_FORMS.extend(SyncForm(form, waits) for form in forms[sync])
        return planner

    return declare


FIRST, ALL = slice(1), slice(None)


def counted(head: str, repeats: str, **options: Any) -> Callable[[Planner], Planner]:
    """The usual three: with a count, with a count and a barrier, and with repeats. `head` ends in the operands."""
    return function(f"{head}, uint32_t count)", f"{head}, {repeats})", sync=FIRST, **options)


def _renamed(name: str) -> str:
    return _RENAMED.get(name) or re.sub("_repeat_stride$", "RepStride", re.sub("_block_stride$", "BlkStride", name))


def in_array(call: Call, value: Any) -> Any:
    """A pointer into a `__ubuf__` array must stay in that array, as a tensor must in its buffer."""
    if isinstance(value, LocalTensor):
        for buffer, start, end in ub_arrays(call):
            if start <= value.offset < end:
                return LocalTensor(*value[:3], end - value.offset, value.position, buffer, start, end)
    return value


def pointer(call: Call, name: str, address: int) -> LocalTensor:
    """An entry of an array of pointers to T. The low half of an address is its offset in UB."""
    offset, ub_bytes = address % 2**32, call.soc.ub_bytes
    tensor: LocalTensor = in_array(
        call, LocalTensor(name, call.T, offset, ub_bytes - offset, buffer_end=ub_bytes, raw=True)
    )
    return tensor
