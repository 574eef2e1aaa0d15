"""The SPM buffer: a piece of global memory in which a TPipe parks data that UB has no room for."""

import functools
from dataclasses import dataclass

from opsrepo.device.call import Call
from opsrepo.device.core import Core
from opsrepo.device.declarations import INTERNAL, DTypes, instruction
from opsrepo.device.findings import Fault
from opsrepo.device.isa.movement.copies import MAX_BLOCK_COUNT, copy_rows
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Step
from opsrepo.device.values import BLOCK

_instruction = functools.partial(instruction, namespace=INTERNAL, dtypes=DTypes("*", ascend310b=""))

_FLAGS = {
    "WriteSpmBuffer": ([(Pipe.V, Pipe.MTE3), (Pipe.MTE2, Pipe.MTE3)], [(Pipe.MTE3, Pipe.MTE2), (Pipe.MTE3, Pipe.V)]),
    "ReadSpmBuffer": ([(Pipe.V, Pipe.MTE2)], [(Pipe.MTE2, Pipe.V), (Pipe.MTE2, Pipe.MTE3)]),
}
"""Those that each sets and awaits before its copy, and after it."""


@dataclass
class _Spm:
    address: int | None = None
    nbytes: int = 0


@_instruction(
    "template <typename T> void InitSpmBuffer(const AscendC::GlobalTensor<T>& workspace, int32_t bufferSize)",
    "void InitSpmBuffer(int32_t bufferSize)",
    pipe=Pipe.S,
)
def init_spm(call: Call) -> Step:
    if not call.has("workspace"):
        if not call.soc.unified_cores:
            call.unsupported(f"{call.soc.name} cannot keep an SPM buffer in L1", "give InitSpmBuffer a workspace")
        call.unsupported("InitSpmBuffer with no workspace keeps the buffer in L1, which is not emulated")
    slot, nbytes = call.workspace.slot, call.bufferSize

    def run(core: Core) -> None:
        spm = core.unit(_Spm)
        spm.address, spm.nbytes = core.addresses[slot], nbytes

    return run


@_instruction("uint8_t* FindSpmBuffer()", pipe=Pipe.S)
def find_spm(call: Call) -> Step:
    """The copies take its address as an argument, so that one plan serves every core."""

    def run(core: Core) -> None:
        if (address := core.unit(_Spm).address) is None:
            raise Fault("queue", "this TPipe has no SPM buffer: InitSpmBuffer was not called for it")
        core.reply(address)

    return run


def _rows(call: Call) -> tuple[int, int, int, int]:
    """Their number and length, and the pitches in the target and the source."""
    if call.has("copyParams"):
        blocks = call.copyParams
        call.check_range("blockCount", blocks.blockCount, 1, MAX_BLOCK_COUNT)
        nbytes = blocks.blockLen * BLOCK
        dst_pitch, src_pitch = (nbytes + gap * BLOCK for gap in (blocks.dstStride, blocks.srcStride))
        return blocks.blockCount & MAX_BLOCK_COUNT, nbytes, dst_pitch, src_pitch
    count, per_block = call.size or call.shapeSize, BLOCK // call.T.itemsize
    call.check_range("size", count, 0, 2**16 * per_block - 1)
    if count % per_block:
        call.complain(
            "truncated-count",
            f"{call.name} of {count:,} {call.T} elements moves only {count - count % per_block:,}, "
            f"because the chip rounds down to whole {BLOCK}-byte blocks",
            f"round the count up to a multiple of {per_block}",
        )
    nbytes = count // per_block % 2**16 * BLOCK
    return 1, nbytes, nbytes, nbytes


@_instruction(
    *(
        f"""template <typename T>
        void {name}(const AscendC::LocalTensor<T>& tensor, __gm__ T* spm, int32_t offset, {amount})"""
        for name in _FLAGS
        for amount in (
            "const AscendC::DataCopyParams& copyParams",
            "int32_t size, [[derived]] int shapeSize = AscendC::GetShapeSize(tensor.GetShapeInfo())",
        )
    ),
    pipe=Pipe.MTE2,
)
def copy_spm(call: Call) -> Step:
    """The offset is in elements, as in the toolkit's headers. The documentation says bytes."""
    name, is_write, start = call.name, call.name == "WriteSpmBuffer", call.offset * call.T.itemsize
    rows, nbytes, dst_pitch, src_pitch = _rows(call)
    dst, src = (call.spm.skip(start), call.tensor) if is_write else (call.tensor, call.spm.skip(start))
    copy = copy_rows(call, dst, src, rows, nbytes, dst_pitch, src_pitch)
    span = max((access.span for access in call.plan.accesses if not access.is_local), default=0)
    advice = [f"the offset of {call.offset:,} counts {call.T} elements, and not bytes"] if start != call.offset else []
    before, after = _FLAGS[name]

    def begin(core: Core) -> None:
        room = core.unit(_Spm).nbytes
        if span and not 0 <= start <= room - span:
            message = f"{name} covers bytes {start:,} to {start + span:,} of an SPM buffer of {room:,}"
            core.complain("gm-bounds", message, *advice)
        for pipes in before:
            core.order(*pipes)

    def end(core: Core) -> None:
        for pipes in after:
            core.order(*pipes)

    call.setup.append(begin)
    call.cleanup.append(end)
    return copy
