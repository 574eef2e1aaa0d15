"""A vector core's copies into its cube core's L1, which kernels call TSCM."""

from opsrepo.device.call import Call
from opsrepo.device.core import Core
from opsrepo.device.declarations import Planner
from opsrepo.device.isa.matmul.buffers import Room
from opsrepo.device.isa.matmul.messages import post
from opsrepo.device.isa.matmul.stages import Stage, Work, pinned, take_over
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Step
from opsrepo.device.values import GlobalTensor, LocalTensor


def relay(planner: Planner, call: Call) -> Step | None:
    """The cube core makes a copy from global memory. One from UB arrives with the next message."""
    core, target = call.volatile(), call.dst._replace(buffer=0)
    if isinstance(call.get("src"), LocalTensor):
        call.give(is_relayed=True)
        call.cleanup.append(lambda core: post(core, lambda cube: _check_room(cube, target)))
        return planner(call)
    arguments = {
        name: pinned(value, core) if isinstance(value, GlobalTensor) else value
        for name, value in (call.plan.arguments | {"dst": target}).items()
    }

    def plan(on_cube: Call) -> Step | None:
        on_cube.give(**arguments)
        return planner(on_cube)

    def copy(cube: Core) -> Work[None]:
        _check_room(cube, target)
        take_over(cube, Pipe.MTE1, Pipe.MTE2)
        yield Stage(Pipe.MTE2, plan)
        cube.drain(Pipe.MTE2)
        cube.order(Pipe.MTE2, Pipe.MTE1)

    return lambda core: post(core, copy)


def _check_room(cube: Core, target: LocalTensor) -> None:
    end = max((each.end for each in cube.unit(Room).taken.get("A1", ())), default=0)
    if target.buffer_start < end:
        message = f"this buffer in TSCM reaches {end - target.buffer_start:,} bytes into the L1 that Matmul has taken"
        cube.complain("ub-overflow", message, "each of a block's vector cores has such a buffer, from the top of L1")
