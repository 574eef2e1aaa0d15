"""The three ways in which an aligned load or store is told its address."""

from collections.abc import Callable

import numpy as np

from opsrepo.device.isa.reg.forms import SINGLE, Form
from opsrepo.device.isa.reg.work import Batch, Line
from opsrepo.device.plan import Index
from opsrepo.device.values import BLOCK

ON = "::opsrepo::reg::BytesOn"
UPDATES = "postMode == PostLiteral::POST_MODE_UPDATE"
POST_UPDATE = "PostLiteral postMode = PostLiteral::POST_MODE_UPDATE"


def addressed(text: str, pointer: str, stride_unit: str = "sizeof(T)", can_update: bool = True) -> list[Form]:
    """In `text`, {post} is where the template has its PostLiteral, {pointer} the pointer and {offset} the offset."""
    plain, by_reference = f"__ubuf__ T* {pointer}", f"__ubuf__ T*& {pointer}"
    moved = f"{ON}({pointer}, stride * static_cast<int64_t>({stride_unit}))"
    updating = Form(
        text.format(post="PostLiteral postMode, ", pointer=by_reference, offset=", int32_t stride"),
        at=f"{UPDATES} ? {pointer} : {moved}",
        then=f"if ({UPDATES}) {pointer} = {moved}",
    )
    return [
        Form(text.format(post="", pointer=plain, offset=""), at=pointer),
        Form(
            text.format(post="", pointer=plain, offset=", AddrReg offset"),
            at=f"{ON}({pointer}, offset.bytes)",
            given=SINGLE,
        ),
        *[updating] * can_update,
    ]


def in_blocks(text: str, pointer: str) -> list[Form]:
    """The forms with a stride between blocks. `text` has {post}, {pointer} and {offset} as for `addressed`."""
    moved = f"{ON}({pointer}, {BLOCK} * static_cast<int16_t>(repeatStride))"
    stride = "static_cast<uint16_t>(dataBlockStride)"
    return [
        Form(text.format(post="", pointer=f"__ubuf__ T* {pointer}", offset=""), at=pointer, number=stride),
        Form(
            text.format(
                post="PostLiteral postMode, ", pointer=f"__ubuf__ T*& {pointer}", offset=", uint32_t repeatStride"
            ),
            at=f"{UPDATES} ? {pointer} : {moved}",
            number=stride,
            then=f"if ({UPDATES}) {pointer} = {moved}",
        ),
    ]


def lanes_in_blocks(line: Line, name: str) -> int:
    if line[name].dtype.itemsize == 8 or line[name].parts == 2:
        line.unsupported(f"{line.name} with a stride between blocks takes only one register, of up to 32-bit elements")
    return line[name].lanes


def element_places(line: Line, lanes: int, size: int) -> Callable[[Batch], Index]:
    """For a gather or a scatter: how many bytes from the base each lane's element lies. Addresses have 32 bits."""
    if line["index"].lanes < lanes:
        line.unsupported(f"{line.name} has {lanes} elements, but only {line['index'].lanes} indices")
    return lambda batch: (
        (batch.bits("index")[:, :lanes].astype(np.uint32) * np.uint32(size)).view(np.int32).astype(np.int64)
    )
