"""The instructions that the methods in sdk/kernel/include/opsrepo/matmul issue. They touch no data: their stages do.

The rest of this package is imported when a kernel first has a Matmul, so that other launches start sooner.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from opsrepo.device.call import Call
from opsrepo.device.core import Core
from opsrepo.device.declarations import DTypes, internal_bookkeeping
from opsrepo.device.isa.matmul.objects import Given, Objects, Original
from opsrepo.device.isa.matmul.settings import TILING_FIELDS, Settings, Tiling, lacking
from opsrepo.device.isa.matmul.stages import Job, begin, pinned
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Step
from opsrepo.device.topology import CUBE
from opsrepo.device.values import LocalTensor

if TYPE_CHECKING:
    from opsrepo.device.isa.matmul.direct import Idle

_GLOBAL, _LOCAL = "__gm__ uint8_t*", "const AscendC::LocalTensor<uint8_t>&"
_SPLIT_CORES = DTypes("*", ascend310p="", ascend310b="", kirin9020="")


_Method = Callable[[Call, Core, Any], Job | None]


def _method(name: str, parameters: str = "", for_clients: bool = False) -> Callable[[_Method], None]:
    """Declares Matmul<name>. `TENSOR` is either kind of tensor. One `for_clients` does nothing on a cube core."""
    tensors = (_GLOBAL, _LOCAL) if "TENSOR" in parameters else ("",)
    listed = ", ".join(filter(None, ["uint32_t handle", parameters]))
    forms = [f"void Matmul{name}({listed.replace('TENSOR', each)})" for each in tensors]

    def declare(carry_out: _Method) -> None:
        @internal_bookkeeping(*forms)
        def plan(call: Call) -> Step:
            call.plan.name = name

            def run(core: Core) -> None:
                target = core.unit(Objects)[call.handle]
                is_left_out = for_clients and core.place.kind is CUBE
                begin(core, (None if is_left_out else carry_out(call, core, target)) or _nothing(), name)

            return run

    return declare


def _nothing() -> Job:
    yield from ()
    return None


@internal_bookkeeping("uint32_t MatmulOpen(uint32_t handle, const MatmulSettings& settings)", dtypes=_SPLIT_CORES)
def open_object(call: Call) -> Step:
    from opsrepo.device.isa.matmul.registration import new_object

    core = call.volatile()
    by_handle, handle = core.unit(Objects).by_handle, call.handle
    if handle not in by_handle:
        handle = len(by_handle) + 1
        by_handle[handle] = new_object(core, Settings(call.settings, call.soc))
    return lambda core: core.reply(handle)


@_method("Init", f"const int32_t tiling[{len(TILING_FIELDS)}], bool registers")
def init(call: Call, core: Core, mm: "Idle") -> None:
    tiling = Tiling(**dict(zip(TILING_FIELDS, call.tiling, strict=True))) if call.tiling else None
    if call.registers and mm.settings.is_client:
        registered = core.unit(Objects).registered
        mm.place = len(registered)
        registered.append(mm)
    mm.init(core, tiling, call.registers)


@internal_bookkeeping(f"void MatmulRegister({_GLOBAL} workspace)")
def register_objects(call: Call) -> Step:
    from opsrepo.device.isa.matmul.registration import register

    return lambda core: begin(core, register(core, pinned(call.workspace, core)), "REGIST_MATMUL_OBJ")


@internal_bookkeeping("void MatmulQuit()")
def quit_serving(call: Call) -> Step:
    from opsrepo.device.isa.matmul.registration import leave

    return leave


@internal_bookkeeping("void MatmulLeave()", dtypes=_SPLIT_CORES)
def leave_to_cube_cores(call: Call) -> Step:
    """Under ASCENDC_CUBE_ONLY, vector cores return at REGIST_MATMUL_OBJ."""
    from opsrepo.device.isa.matmul.registration import check_has_cube_cores

    return check_has_cube_cores


@internal_bookkeeping("void MatmulLacks(const char* what)")
def refuse(call: Call) -> None:
    lacking(call.what)


@internal_bookkeeping("void MatmulWaitGetTensorC()")
def wait_for_copy(call: Call) -> Step:
    return lambda core: core.order(Pipe.MTE2, Pipe.V) if Pipe.V in core.place.kind.pipes else None


@internal_bookkeeping("uint64_t MatmulFoundCount(uint32_t handle)")
def found_count(call: Call) -> Step:
    return lambda core: core.reply(getattr(core.unit(Objects)[call.handle], "found_count", 0))


@_method("SetTensor", "MatmulRole role, TENSOR tensor, bool transposed")
def set_tensor(call: Call, core: Core, mm: "Idle") -> Job | None:
    tensor = pinned(call.tensor, core)._replace(name=call.role)
    if isinstance(tensor, LocalTensor):
        return mm.give_local(core, call.role, tensor, call.transposed)
    mm.give(call.role, Given(tensor, call.transposed))
    return None


_method("SetOrgShape", "int32_t m, int32_t n, int32_t ka, int32_t kb, int32_t kc")(
    lambda call, core, mm: mm.set_original(core, Original(call.m, call.n, call.ka, call.kb, call.kc))
)
_method("SetTail", "int32_t m, int32_t n, int32_t k")(lambda call, core, mm: mm.set_tail(call.m, call.n, call.k))
_method("SetHF32", "bool enable, int32_t rounding")(
    lambda call, core, mm: mm.set_hf32(core, call.enable, call.rounding != 1)
)
_method("SetScalarA", "float value")(lambda call, core, mm: mm.set_scalar(float(call.value)))
_method("DisableBias")(lambda call, core, mm: mm.disable_bias())
_method("SetQuantScalar", "uint64_t word")(lambda call, core, mm: mm.set_quant_word(call.word))
_method("SetUserDefInfo", "uint64_t word")(lambda call, core, mm: mm.set_user_word(core, 0, call.word))
_method("SetSelfDefineData", "uint64_t word")(lambda call, core, mm: mm.set_user_word(core, 1, call.word))
_method("SetBatchNum", "int32_t a, int32_t b")(lambda call, core, mm: mm.set_batches(call.a, call.b))
_method("SetNBatchOutNum", "int32_t count")(lambda call, core, mm: mm.set_results_in_l0c(call.count))
_method("SetWorkspace", f"{_GLOBAL} workspace")(
    lambda call, core, mm: mm.set_workspace(pinned(call.workspace, core).offset)
)
_method("SetSubBlockIdx", "uint32_t index")(lambda call, core, mm: mm.set_receiver(call.index))
_method("End")(lambda call, core, mm: mm.end(core))

_method("Iterate", "bool sync, bool partialSum")(lambda call, core, mm: mm.iterate(core, call.sync, call.partialSum))
_method("IterateInto", f"bool partialSum, {_LOCAL} C")(
    lambda call, core, mm: mm.iterate(core, True, call.partialSum, call.C)
)
_method("GetTensorC", "TENSOR C, const MatmulWriting& writing")(
    lambda call, core, mm: mm.get_tile(core, pinned(call.C, core), call.writing)
)
_method("IterateAll", "TENSOR C, const MatmulWriting& writing, bool isFake")(
    lambda call, core, mm: mm.iterate_all(core, pinned(call.C, core), call.writing, call.isFake)
)
_method("IterateBatch", "TENSOR C, const MatmulWriting& writing, const MatmulBatches& batches")(
    lambda call, core, mm: mm.iterate_batch(core, pinned(call.C, core), call.writing, call.batches)
)


@_method("GetTensorCTwice", f"{_GLOBAL} C, {_LOCAL} copy, const MatmulWriting& writing")
def get_tile_twice(call: Call, core: Core, mm: "Idle") -> Job:
    from opsrepo.device.isa.matmul.client import Client

    c = pinned(call.C, core)
    if not isinstance(mm, Client) or isinstance(c, LocalTensor):
        lacking("GetTensorC into both global memory and UB, unless a vector core calls it")
    return mm.get_tile_twice(core, c, call.copy, call.writing)


_method(
    "IterateNBatch", "uint32_t loops, const MatmulWriting& writing, const MatmulBatches& batches", for_clients=True
)(lambda call, core, mm: mm.iterate_batches(core, call.loops, call.writing, call.batches))
_method("FindTile", for_clients=True)(lambda call, core, mm: mm.find_tile(core))
_method("FindBatch", "uint32_t a, uint32_t b", for_clients=True)(
    lambda call, core, mm: mm.find_batch(core, call.a, call.b)
)
_method("AsyncGetTensorC", f"{_LOCAL} C", for_clients=True)(
    lambda call, core, mm: mm.fetch_tile(core, call.C, waits=False)
)
_method("GetBatchTensorC", f"{_LOCAL} C, uint32_t a, uint32_t b", for_clients=True)(
    lambda call, core, mm: mm.fetch_batch(core, call.C, call.a, call.b)
)
_method("WaitIterateAll", for_clients=True)(lambda call, core, mm: mm.await_result(core))
_method("WaitIterateBatch", for_clients=True)(lambda call, core, mm: mm.await_result(core))
