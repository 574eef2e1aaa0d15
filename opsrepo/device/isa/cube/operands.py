"""Rules about operands that the cube unit's instructions share, and the one way in which they move data."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np

from opsrepo.device.call import Call, no_memory
from opsrepo.device.declarations import DTypes
from opsrepo.device.isa.cube.layouts import FRACTAL_BYTES
from opsrepo.device.isa.sync.parcels import sender
from opsrepo.device.memory.access import space_of
from opsrepo.device.memory.spaces import SPACE_OF_POSITION, Space, position_at
from opsrepo.device.plan import Access, Step, Strided
from opsrepo.device.routes import ROUTES
from opsrepo.device.values import BLOCK, Array, LocalTensor, Tensor

ALIGNMENT = {
    Space.GM: 1,
    Space.UB: BLOCK,
    Space.L1: BLOCK,
    Space.L0A: FRACTAL_BYTES,
    Space.L0B: FRACTAL_BYTES,
    Space.L0C: 64,
    Space.BIAS: 64,
    Space.FIXPIPE: 128,
}
_NOT_ON_950 = {(Space.GM, Space.L0A), (Space.GM, Space.L0B), (Space.L1, Space.GM)}
_NO_ADDRESS = 2**31
"""That of a LocalTensor that was never assigned."""
_ONLY_ON_950 = {(Space.UB, Space.L1), (Space.L0C, Space.UB)}


def cube_dtypes(default: str = "*", *, of: str = "T", on_950: str | None = None) -> DTypes:
    """The cube unit of the SoCs with unified cores is not emulated."""
    others = dict.fromkeys(("ascend310p", "ascend310b", "ascend310", "kirin9020"), "")
    return DTypes(default, of=of, ascend950=default if on_950 is None else on_950, **others)


def is_950(call: Call) -> bool:
    return call.soc.isa == "ascend950"


def is_four_bits(dtype: np.dtype[Any]) -> bool:
    """NumPy has no name for one of them."""
    return dtype.name.startswith(("int4", "float4")) or dtype == np.dtype("V1")


def placed(call: Call, tensor: Any, *spaces: Space) -> Any:
    """The tensor, which must be in one of the spaces. A raw pointer may be a bare offset in the first of them."""
    if isinstance(tensor, LocalTensor):
        if tensor.position == "MAX" and spaces == (Space.L0C,):
            tensor = _start_of_l0c(call, tensor)
        if tensor.position == "MAX":
            raise no_memory(f"{call.name}'s {tensor.name}")
        if tensor.raw and tensor.offset < spaces[0].size(call.soc):
            offset = spaces[0].start + tensor.offset
            tensor = tensor._replace(offset=offset, position=position_at(offset))
    if space_of(tensor) not in spaces:
        positions = [name for name, space in SPACE_OF_POSITION.items() if space in spaces]
        message = (
            f"{call.name}'s {tensor.name} is in {space_of(tensor)}, and must be in {' or '.join(map(str, spaces))}"
        )
        call.unsupported(message, *[f"give it TPosition::{positions[0]}"] * bool(positions))
    return tensor


def _start_of_l0c(call: Call, tensor: LocalTensor) -> LocalTensor:
    """Shipped kernels leave their one L0C tensor unassigned, and rely on its address being 0."""
    message = f"{call.name}'s {tensor.name} was never given memory, and is taken to start at the beginning of L0C"
    call.complain("queue", message, "C++ leaves its address undefined: assign it", severity="warning")
    return pointer_into(Space.L0C, tensor.name, tensor.dtype, tensor.offset % _NO_ADDRESS)


def pointer_into(space: Space, name: str, dtype: np.dtype[Any], address: int) -> LocalTensor:
    """For an address that travels as a number: a pointer's, or a bare offset."""
    offset = address % 2**32
    offset += space.start * (offset < space.start)
    return LocalTensor(name, dtype, offset, 0, position_at(offset), raw=True)


def take_route(call: Call, dst: Tensor, src: Tensor) -> None:
    route = space_of(src), space_of(dst)
    # Matmul's server takes copies from UB into TSCM on any SoC.
    is_relayed = route == (Space.UB, Space.L1) and call.get("is_relayed")
    if route not in ROUTES or (route in (_NOT_ON_950 if is_950(call) else _ONLY_ON_950) and not is_relayed):
        call.unsupported(f"{call.name} from {route[0]} to {route[1]} is not emulated on {call.soc.name}")
    call.runs_on(ROUTES[route])


def read(call: Call, tensor: Tensor, layout: Any) -> Access:
    return call.read(tensor, layout, alignment=ALIGNMENT[space_of(tensor)])


def write(call: Call, tensor: Tensor, layout: Strided, *sources: Access, flow: Any = None) -> Access:
    access = call.write(tensor, layout, alignment=ALIGNMENT[space_of(tensor)], sources=sources, flow=flow)
    if layout.overlaps_itself():
        call.complain(
            "ub-bounds" if access.is_local else "gm-bounds",
            f"{call.name}'s strides make it write some of its {tensor.name} twice",
            "the chip says nothing, and either value may stay",
        )
    return access


def move(
    call: Call, dst: Tensor, to: Strided, src: Tensor, origin: Strided, arrange: Callable[[Array], Array] | None = None
) -> Step | None:
    """`arrange` gives the destination's shape to the source's elements, and to their marks too."""
    take_route(call, dst, src)
    if not to.count or not origin.count:
        return None
    source = read(call, src, origin)
    target = write(call, dst, to, source, flow=arrange)
    if target.space not in call.context.core_kind.spaces:
        send = sender(call, target)
        return lambda core: send(core, (arrange or np.asarray)(source.load()))
    if arrange is not None:
        return lambda core: target.store(arrange(source.load()))
    if source.view is None or target.view is None:
        return lambda core: target.store(source.load())
    here, there = _in_runs(target, source)
    return lambda core: np.copyto(here, there)


def _in_runs(*accesses: Access) -> list[Array]:
    """Views whose elements are the innermost rows, since NumPy copies short rows slowly."""
    views = [cast(Array, access.view) for access in accesses]
    if all(view.strides[-1] == view.itemsize for view in views):
        return [view.view(f"V{view.shape[-1] * view.itemsize}") for view in views]
    return views
