"""What a planner is given: one call's arguments, and the means to say which bytes it touches."""

from collections.abc import Callable, Hashable, Sequence
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar, cast

import numpy as np

from opsrepo.device.findings import Fault
from opsrepo.device.pipes import Pipe
from opsrepo.device.plan import DATA_REGISTERS, REGISTER_BYTES, Access, Layout, Plan, Step
from opsrepo.device.values import Array, GlobalTensor, LocalTensor, Tensor
from opsrepo.model.finding import Severity
from opsrepo.model.soc import KIB

if TYPE_CHECKING:
    from opsrepo.device.core import Core

Setting = TypeVar("Setting", bound=Hashable)

SCRATCH_BYTES = 8 * KIB
_CUBE_POSITIONS = frozenset({"A1", "A2", "B1", "B2", "C1", "C2", "CO1", "SPM", "TSCM", "C2PIPE2GM", "C2PIPE2LOCAL"})


class Call:
    """Arguments and template arguments are attributes, under their C++ names: `call.dst`, `call.T`.

    A plan is kept and used again for every equal call, on any core. So a planner may depend only on the arguments and
    on `register`; everything else belongs in the step that it returns, unless it calls `volatile`.
    """

    def __init__(self, plan: Plan, core: "Core") -> None:
        self.__dict__.update(plan.arguments)
        self.plan = plan
        self.name = plan.name
        self.machine = core.machine
        self.soc = core.machine.soc
        self.is_volatile = False
        self.setup: list[Step] = []
        self.cleanup: list[Step] = []
        self.new_registers: dict[str, Hashable] = {}
        self._core = core

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"this form of {self.plan.name} has no parameter '{name}'")

    def has(self, name: str) -> bool:
        return name in self.plan.arguments

    def get(self, name: str, default: Any = None) -> Any:
        """An argument that only some of the forms have."""
        return self.plan.arguments.get(name, default)

    def runs_on(self, pipe: Pipe) -> None:
        """For an instruction whose pipe depends on its operands."""
        self.plan.pipe = pipe

    def volatile(self) -> "Core":
        """Has this call planned anew each time, so that the planner may look at the core and load data from UB."""
        self.is_volatile = True
        return self._core

    def register(self, name: str, default: Setting) -> Setting:
        """Reads one of the core's lasting settings. All readers of a register must agree on its default."""
        self.machine.register_defaults[name] = default
        value = self.plan.guard[name] = self._core.registers.setdefault(name, default)
        return cast(Setting, value)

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
        return self._access(access, alignment)

    def read_register(self, name: str) -> Access:
        """One of `DATA_REGISTERS`, as bytes. Only never-written data is followed through these: they hold no values."""
        return self._register_access(name, writes=False)

    def write_register(self, name: str, sources: Sequence[Access], flow: Callable[..., Array] | None = None) -> None:
        """Without a `flow`, all of it depends on all of the sources."""
        access = self._register_access(name, writes=True)
        access.sources, access.flow = sources, flow or (lambda *marks: max(each.max(initial=0) for each in marks))

    def _register_access(self, name: str, writes: bool) -> Access:
        offset = self.soc.ub_bytes + DATA_REGISTERS.index(name) * REGISTER_BYTES
        tensor = LocalTensor(f"{name} register", np.dtype(np.uint8), offset, REGISTER_BYTES, raw=True)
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
        self.setup.append(lambda core: access.store(core.machine.poison))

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
        machine = self.machine
        if alignment is not None:
            access.alignment = alignment
        if isinstance(access.tensor, GlobalTensor):
            access.attach(machine.memory.bytes, machine.memory.base)
            self.setup.append(machine.tensors.placer(access, self.name))
        else:
            if access.span:
                self._check_inside_ub(access, access.tensor)
            access.attach(machine.ub, 0)
        if access.span:
            self.plan.accesses.append(access)
        return access

    def _check_inside_ub(self, access: Access, tensor: LocalTensor) -> None:
        if tensor.position == "MAX":
            raise no_memory(f"{self.name}'s {tensor.name}")
        if tensor.position in _CUBE_POSITIONS:
            subject = f"{self.name}'s {tensor.name} is at TPosition::{tensor.position}"
            self.unsupported(f"{subject}, which is for the cube unit, and that is not emulated")
        if access.span < 0 or access.start < 0 or access.end > self.soc.ub_bytes:
            raise Fault(
                "ub-bounds",
                f"{self.name}'s {tensor.name} covers UB bytes {access.start:,} to {access.end:,}, "
                f"but {self.soc.name} has {self.soc.ub_bytes:,}",
            )


def no_memory(subject: str) -> Fault:
    return Fault(
        "queue",
        f"{subject} is a tensor with no memory",
        "it was never assigned, or it comes from a TBuf that InitBuffer was not called for",
    )
