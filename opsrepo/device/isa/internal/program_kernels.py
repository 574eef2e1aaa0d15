"""What a program's kernel says first: no definition or tiling tells the device how to launch it."""

from dataclasses import replace

from opsrepo.device.call import Call
from opsrepo.device.declarations import INTERNAL, instruction
from opsrepo.device.findings import Fault
from opsrepo.device.launch import LaunchAgain
from opsrepo.device.pipes import Pipe
from opsrepo.model.kernel import CUBE_CODE_PRESENT, cores_per_block


@instruction(
    "void DeclareKernel(const char* kernelType, int32_t scheduleMode, bool autoSync, const char* cubeCode)",
    pipe=Pipe.S,
    namespace=INTERNAL,
    bookkeeping=True,
)
def declare_kernel(call: Call) -> None:
    launch = call.context.launch
    if launch.is_declared:
        return
    kernel_type = launch.kernel_type or call.kernelType or None
    cubes, vectors = cores_per_block(call.soc, kernel_type)
    if cubes and call.cubeCode != CUBE_CODE_PRESENT and (call.cubeCode or not vectors):
        reason = call.cubeCode or "Mark it with __cube__, or put its code under `if ASCEND_IS_AIC`"
        raise Fault("unsupported", "the kernel is launched on cube cores, and has no code for them", reason)
    declared = replace(
        launch,
        kernel_type=kernel_type,
        auto_sync=call.autoSync,
        schedule_mode=None if call.scheduleMode < 0 else call.scheduleMode,
        has_cube_code=call.cubeCode == CUBE_CODE_PRESENT,
        source=call.plan.site.file,
        line=call.plan.site.line,
        is_declared=True,
    )
    raise LaunchAgain(declared)
