"""Comparisons, the register that holds their bits, and selection by it."""

import numpy as np

from opsrepo.device.call import Call
from opsrepo.device.core import Core
from opsrepo.device.declarations import DTypes
from opsrepo.device.isa.c_api.spelling import ALL, T, counted, function, strides
from opsrepo.device.isa.internal import intrinsics
from opsrepo.device.isa.vector import compare, select
from opsrepo.device.isa.vector.lanes import Lanes
from opsrepo.device.memory.spaces import REGISTER_BYTES
from opsrepo.device.plan import Step

_UNARY, _BINARY = strides("dst src", "uint16_t"), strides("dst src0 src1", "uint8_t")
_BITS = "__ubuf__ uint8_t* dst"
_SOURCES = "__ubuf__ T* src0, __ubuf__ T* src1"
_FLOATS = "float16 float32"


def compare_into_register(call: Call) -> Step:
    """A masked lane's bit stays as it was."""
    lanes, step = Lanes(call, call.T.itemsize, repeats=1), compare.compare_into_register(call)
    assert step is not None
    masked = np.frombuffer((lanes.mask ^ (1 << lanes.per_repeat) - 1).to_bytes(REGISTER_BYTES, "little"), np.uint8)

    def run(core: Core) -> None:
        register = core.unit(compare.CompareRegister).bytes
        kept = register & masked
        step(core)
        register |= kept

    return run


for _mode in compare.TESTS:
    _name = f"asc_{_mode.lower()}"
    _dtypes = DTypes(_FLOATS + " int32" * (_mode == "EQ"))
    function(
        f"{T} {_name}({_BITS}, {_SOURCES}, {_BINARY})",
        f"{T} {_name}_scalar({_BITS}, __ubuf__ T* src, [[live]] std::common_type_t<T> src1Scalar, {_UNARY})",
        dtypes=_dtypes,
        sync=ALL,
        cmpMode=_mode,
    )(intrinsics.compare_into_memory)
    function(f"{T} {_name}({_SOURCES}, {_BINARY})", dtypes=DTypes(_FLOATS), sync=ALL, cmpMode=_mode)(
        compare_into_register
    )

function("void asc_set_cmp_mask(__ubuf__ void* src)")(compare.set_compare_register)
function("void asc_get_cmp_mask(__ubuf__ void* dst)")(compare.get_compare_register)


@counted(f"{T} asc_select(__ubuf__ T* dst, {_SOURCES}", _BINARY, dtypes=DTypes(_FLOATS))
def select_lanes(call: Call) -> Step:
    """Every repeat uses the same bits."""
    return select.select_by_mode(call, select.REUSED_BITS, None)
