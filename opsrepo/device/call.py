"""What a planner is given: one call's arguments, and the means to say which bytes it touches."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, NoReturn, TypeVar, cast

import numpy as np

from opsrepo.device.core import Core
from opsrepo.device.findings import Fault
from opsrepo.device.memory.spaces import CUBE_SPACES, DATA_REGISTERS, REGISTER_BYTES, Space
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import Access, Layout, Plan, Step
from opsrepo.device.values import Array, GlobalTensor, LocalTensor, Tensor, dtype_name
from opsrepo.model.finding import Severity
from opsrepo.model.soc import KIB, Soc

Setting = TypeVar("Setting", bound=Hashable)

SCRATCH_BYTES = 8 * KIB

FLOATS_SATURATE = "floats_saturate"
_SETS_CONTROL = ("SetCtrlSpr", "ResetCtrlSpr", "SetSaturationFlag", "SetSaturationStrategy")


class Call:
    """Arguments and template arguments are attributes, under their C++ names: `call.dst`, `call.T`.

    A plan is kept and used again for every equal call, on any core. So a planner may depend only on the arguments and
    on `register`; everything else belongs in the step that it returns, unless it calls `volatile`.
    """

    def __init__(self, plan: Plan, core: Core) -> None:
        self.__dict__.update(plan.arguments)
        self.plan = plan
        self.name = plan.name
        self.context = core.context
        self.soc = core.context.soc
        self.is_volatile = False
        self.heeds_saturation = False
        """Set by a planner whose 16-bit floats are right in every saturation mode, so that `write` does not refuse."""
        self.setup: list[Step] = []
        self.cleanup: list[Step] = []
        self.order_before: list[Step] = []
        self.order_after: list[Step] = []
        """Flags and barriers inside the instruction that depend on no data. They do not keep a core from retracing."""
        self.new_registers: dict[str, Hashable] = {}
        self._assumed: dict[str, Hashable] = {}
        self._core = core

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"this form of {self.plan.name} has no parameter '{name}'")

    def has(self, name: str) -> bool:
        return name in self.plan.arguments

    def get(self, name: str, default: Any = None) -> Any:
        """An argument that only some of the forms have."""
        return self.plan.arguments.get(name, default)

    def give(self, **arguments: Any) -> None:
        """Adds or replaces arguments, before the call is handed to another instruction's planner."""
        self.plan.arguments.update(arguments)
        self.__dict__.update(arguments)

    def runs_on(self, pipe: Pipe) -> None:
        """For an instruction whose pipe depends on its operands."""
        self.plan.pipe = pipe

    def volatile(self) -> Core:
        """Has this call planned anew each time, so that the planner may look at the core and load data from UB."""
        self.is_volatile = True
        return self._core

    def register(self, name: str, default: Setting) -> Setting:
        """Reads one of the core's lasting settings. All readers of a register must agree on its default."""
        if name in self._assumed:
            return cast(Setting, self._assumed[name])
        self.context.register_defaults[name] = default
        value = self.plan.guard[name] = self._core.registers.setdefault(name, default)
        return cast(Setting, value)

    def assume_registers(self, **values: Hashable) -> None:
        """For an API that sets them before it issues its instruction."""
        self._assumed.update(values)

    def set_registers(self, **values: Hashable) -> None:
        """Sets them after each execution."""
        self.new_registers.update(values)

    def read(self, tensor: Tensor, layout: Layout, *, alignment: int | None = None) -> Access:
        return self._access(Access(tensor, layout, self.plan.site, reads=True, writes=False), alignment)

    def write(
        self,
        tensor: Tensor,
        layout: Layout,
        *,
        alignment: int | None = None,
        sources: Sequence[Access] | None = None,
        flow: Callable[..., Array] | None = None,
    ) -> Access:
        """`sources` and `flow` say how never-written data spreads; see `Access`.

        By default an element depends on the same element of each read that has as many, and on the whole of any
        other read only if none of that was ever written. A single result depends on everything.
        """
        access = Access(tensor, layout, self.plan.site, reads=False, writes=True)
        access.sources, access.flow = sources, flow
        if tensor.dtype.itemsize == 2 and "float" in dtype_name(tensor.dtype) and not self.heeds_saturation:
            self._refuse_saturation(tensor)
        return self._access(access, alignment)

    def control(self, name: str, default: Setting) -> Setting:
        """`register` for a saturation setting. A plan that reads one is slower to reuse, and few kernels set these."""
        return self.register(name, default) if any(map(self.context.may_issue, _SETS_CONTROL)) else default

    def _refuse_saturation(self, tensor: Tensor) -> None:
        if self.control(FLOATS_SATURATE, False):
            is_atomic = isinstance(tensor, GlobalTensor) and self.register("atomic_operation", "")
            if self.plan.pipe in (Pipe.V, Pipe.FIX) or is_atomic:
                self.unsupported(f"{self.name} computes {tensor.dtype} while floats saturate, which is not emulated")

    def read_register(self, name: str) -> Access:
        """One of `DATA_REGISTERS`, as bytes. Only never-written data is followed through these: they hold no values."""
        return self._register_access(name, writes=False)

    def write_register(self, name: str, sources: Sequence[Access], flow: Callable[..., Array] | None = None) -> None:
        """Without a `flow`, all of it depends on all of the sources."""
        access = self._register_access(name, writes=True)
        access.sources, access.flow = sources, flow or (lambda *marks: max(each.max(initial=0) for each in marks))

    def _register_access(self, name: str, writes: bool) -> Access:
        offset = Space.REGISTERS.start + DATA_REGISTERS.index(name) * REGISTER_BYTES
        tensor = LocalTensor(f"{name} register", np.dtype(np.uint8), offset, REGISTER_BYTES, "REGISTERS", raw=True)
        access = Access(tensor, REGISTER_BYTES, self.plan.site, reads=not writes, writes=writes)
        self.plan.register_accesses.append(access)
        return access

    def returns(self, source: Access) -> None:
        """What scalar code is given depends on this read."""
        self.plan.returned.append(source)

    def clobber(self, tensor: LocalTensor, nbytes: int | None = None) -> None:
        """Declares a work buffer, or its first `nbytes`. It holds poison before the instruction's own step runs."""
        access = self.write(tensor.view(np.uint8), tensor.nbytes if nbytes is None else nbytes, sources=())
        access.undefined = True
        self.setup.append(lambda core: access.store(core.context.poison))

    def clobber_scratch(self, nbytes: int = SCRATCH_BYTES) -> None:
        """Declares use of the scratch space that the SoC keeps at a fixed place in UB, if it has any."""
        if self.soc.scratch_offset is not None:
            start = self.soc.scratch_offset
            self.clobber(LocalTensor("scratch", np.dtype(np.uint8), start, nbytes, buffer_end=start + nbytes, raw=True))

    def complain(self, kind: str, message: str, *details: str, severity: Severity = "error") -> None:
        """A finding each time that this call is made. The instruction still runs, as it would on the chip."""
        about = len(self.setup)
        self.setup.append(lambda core: core.complain(kind, message, *details, severity=severity, about=about))

    def check_range(self, name: str, value: int, low: int, high: int) -> None:
        if not low <= value <= high:
            self.complain("truncated-count", f"{self.name}'s {name} is {value:,}, outside its range {low}..{high:,}")

    def unsupported(self, message: str, *details: str) -> NoReturn:
        raise Fault("unsupported", message, *details)

    def _access(self, access: Access, alignment: int | None) -> Access:
        context = self.context
        if alignment is not None:
            access.alignment = alignment
        if isinstance(access.tensor, GlobalTensor):
            access.attach(context.memory.bytes, context.memory.base)
            self.setup.append(context.tensors.placer(access, self.name, self._core.addresses))
        else:
            if access.span:
                self._check_inside(access, access.tensor)
            access.attach(context.window, 0)
        if access.span:
            self.plan.accesses.append(access)
        return access

    def _check_inside(self, access: Access, tensor: LocalTensor) -> None:
        subject, space = f"{self.name}'s {tensor.name}", access.space
        if tensor.position == "MAX":
            raise no_memory(subject)
        if space in CUBE_SPACES and self.soc.unified_cores:
            raise no_cube_unit(f"{subject} is in {space}", self.soc)
        if space in CUBE_SPACES and self.plan.pipe is Pipe.V:
            self.unsupported(f"{subject} is in {space}, which the vector unit cannot reach")
        start, end, size = access.start - space.start, access.end - space.start, space.size(self.soc)
        if access.span < 0 or start < 0 or end > size:
            message = f"{subject} covers {space} bytes {start:,} to {end:,}, but {self.soc.name} has {size:,}"
            raise Fault("ub-bounds", message)


def no_cube_unit(what: str, soc: Soc) -> Fault:
    return Fault("unsupported", f"{what}, but the cube unit of {soc.name} is not emulated")


def no_memory(subject: str) -> Fault:
    return Fault(
        "queue",
        f"{subject} is a tensor with no memory",
        "it was never assigned, or it comes from a TBuf that InitBuffer was not called for",
    )
