"""The instructions by which a kernel has its tape executed. The rest of this package is imported when one does."""

from dataclasses import dataclass

from opsrepo.device.call import Call
from opsrepo.device.core import Core
from opsrepo.device.declarations import INTERNAL, enum, instruction, on_ascend950
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Step
from opsrepo.device.values import Site

enum("SpecialPurposeReg", "AR")


@dataclass
class SqueezedBytes:
    """The AR register: how far the stores that follow Squeeze have come. None until it is cleared."""

    count: int | None = None
    waiting: tuple[int, str, Site] | None = None
    """The count of a Squeeze that no store has taken yet, with its name and line."""


@instruction(
    """void RunTape(::opsrepo::KernelMemory memory, uint64_t rows, uint32_t rowCount, uint32_t firstRow, bool isLast,
    uint64_t hash0, uint64_t hash1, uint64_t scalars, uint32_t scalarCount, uint64_t tensors, uint32_t tensorCount)""",
    pipe=Pipe.V,
    dtypes=on_ascend950(),
    namespace=INTERNAL,
)
def run_tape(call: Call) -> Step:
    from opsrepo.device.isa.reg.planning import plan_tape

    return plan_tape(call)


@instruction("template <SpecialPurposeReg spr> int64_t GetSpr()", pipe=Pipe.S, dtypes=on_ascend950())
def get_squeezed_bytes(call: Call) -> Step:
    def run(core: Core) -> None:
        count = core.unit(SqueezedBytes).count
        if count is None:
            core.complain("register-use", "GetSpr reads AR, which ClearSpr has not cleared")
        core.reply(count or 0)

    # The scalar unit waits for the vector function that counts.
    call.order_before.append(lambda core: core.order(Pipe.V, Pipe.S))
    return run


@instruction("template <SpecialPurposeReg spr> void ClearSpr()", pipe=Pipe.S, dtypes=on_ascend950())
def clear_squeezed_bytes(call: Call) -> Step:
    return lambda core: setattr(core.unit(SqueezedBytes), "count", 0)
