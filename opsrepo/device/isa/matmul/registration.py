"""REGIST_MATMUL_OBJ, and which kind of object a core gets."""

import numpy as np

from opsrepo.device.call import Call
from opsrepo.device.core import Core
from opsrepo.device.findings import Fault
from opsrepo.device.isa.matmul.client import Client
from opsrepo.device.isa.matmul.direct import Direct, DualMaster, Idle
from opsrepo.device.isa.matmul.messages import clients_of, exchange_of, post, serve
from opsrepo.device.isa.matmul.multiplier import Multiplier
from opsrepo.device.isa.matmul.objects import MISUSE, Objects
from opsrepo.device.isa.matmul.settings import Settings
from opsrepo.device.isa.matmul.stages import Job, Stage
from opsrepo.device.isa.matmul.tscm import relay
from opsrepo.device.memory.spaces import Space
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Step
from opsrepo.device.topology import CUBE
from opsrepo.device.values import GlobalTensor, Tensor

MOST_OBJECTS = 4
_MESSAGE_AREA_BYTES = 32 * 1024
"""Each block's, at the start of the system's workspace."""


def new_object(core: Core, settings: Settings) -> Idle:
    check_has_cube_cores(core)
    if core.place.kind is not CUBE:
        return Client(settings) if settings.is_client else Idle(settings)
    if not settings.is_client:
        return Direct(settings)
    return DualMaster(settings) if settings.options.enableMixDualMaster else Idle(settings)


def check_has_cube_cores(core: Core) -> None:
    if not core.context.topology.cube_cores:
        advice = "give the kernel a type that has them, such as KERNEL_TYPE_MIX_AIC_1_2"
        raise Fault("unsupported", "Matmul needs cube cores, and this launch starts none", advice)


def register(core: Core, workspace: Tensor) -> Job:
    """Returns whether this core has served the others, and must now leave the kernel."""
    objects = core.unit(Objects)
    objects.site, all_settings = core.plan.site, [each.settings for each in objects.registered]
    _check(core, objects.registered)
    if all_settings[0].options.enableMixDualMaster:
        return False
    if core.place.kind is not CUBE:
        core.relay = relay
        return False
    if not all_settings[0].is_950:
        yield Stage(Pipe.MTE3, lambda call: _clear_messages(call, workspace, core.place.block))
    for place, each in enumerate(objects.registered):
        for client in clients_of(core):
            mm = exchange_of(core).served[client, place] = Multiplier(each.settings)
            mm.place, mm.client, mm.receiver = place, client, client
            if each.tiling is not None:
                mm.init(core, each.tiling)
    yield from serve(core)
    return True


def _check(core: Core, registered: list[Idle]) -> None:
    if not core.context.topology.vector_cores or not all(each.settings.is_client for each in registered):
        message = (
            "without ASCENDC_CUBE_ONLY, REGIST_MATMUL_OBJ takes Matmul objects, and needs vector cores to call them"
        )
        raise Fault(MISUSE, message, "define that before the header is included, or give the kernel a mixed type")
    if len(registered) > MOST_OBJECTS:
        core.complain(MISUSE, f"REGIST_MATMUL_OBJ is given {len(registered)} objects, and takes {MOST_OBJECTS}")
    first = registered[0].settings
    if (
        len({(each.settings.options.enableMixDualMaster, each.settings.options.isA2B2Shared) for each in registered})
        > 1
    ):
        raise Fault(MISUSE, "all of a kernel's Matmul objects must agree on enableMixDualMaster and isA2B2Shared")
    if first.options.enableMixDualMaster and len(clients_of(core)) > 1 and not first.is_paired:
        message = "with two vector cores in a block, enableMixDualMaster needs IBShare on both A and B"
        core.complain(MISUSE, message, "or use KERNEL_TYPE_MIX_AIC_1_1")
    # Buffers in UB do no harm, and shipped kernels make them first.
    early = [each for each in core.buffers.values() if each.space is not Space.UB]
    if early and not first.options.enableMixDualMaster:
        core.complain(
            MISUSE,
            f"REGIST_MATMUL_OBJ comes after an InitBuffer in {early[0].space}, and must come first",
            f"that is at {core.context.findings.where(early[0].site)}",
        )


def _clear_messages(call: Call, workspace: Tensor, block: int) -> Step:
    """No flag follows this pipe, so whatever else uses these bytes is found to race with it."""
    assert isinstance(workspace, GlobalTensor)
    if not workspace.offset:
        advice = "mark the kernel's parameter with __kfc_workspace__, or call SetSysWorkspace"
        raise Fault("gm-bounds", "REGIST_MATMUL_OBJ is given a null system workspace", advice)
    own = workspace.view(np.uint8).skip(block % call.soc.cube_cores * _MESSAGE_AREA_BYTES)
    area = call.write(own, _MESSAGE_AREA_BYTES * (block < call.soc.cube_cores))
    return lambda core: area.store(0)


def leave(core: Core) -> None:
    objects = core.unit(Objects)
    is_served = objects.site and not objects.registered[0].settings.options.enableMixDualMaster
    if is_served and core.place.kind is not CUBE:
        client = core.place.sub_block
        post(core, lambda cube: exchange_of(cube).gone.add(client), Pipe.S)
    objects.site, objects.registered, core.relay = None, [], None
